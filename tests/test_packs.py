"""A fault of the pack is a judge error that names the file, and never the learner's."""

import json

import pytest
from support import RIGHT

from grader import Judge, PackError, UnknownProblem

TOML = "problem/sgns-step/problem.toml"
CASES = "testcases/sgns-step/cases.json"
RULES = "testcases/sgns-step/rules.py"
GENERATOR = "testcases/sgns-step/generate.py"
REFERENCE = "solutions/sgns-step/reference.py"

FAULTS = {
    "toml-syntax": (TOML, "step = 6", "step = ", "line 4"),
    "unknown-key": (TOML, "points =", "pointz =", "pointz"),
    "later-format": (TOML, "format = 1", "format = 2", "$.format"),
    "unknown-dtype": (TOML, "int64 [K]", "long [K]", "long"),
    "json-syntax": (CASES, '"pos_id": 1,', '"pos_id": 1', "line"),
    "bare-nan": (CASES, '"lr": 0.1', '"lr": NaN', "in quotes"),
    "twice-a-key": (CASES, '"pos_id": 1,', '"pos_id": 1, "pos_id": 2,', "twice"),
    "ragged": (CASES, "[[0.1, 0.2], [-0.3", "[[0.1], [-0.3", "$.cases[0]: W_in"),
    "sizes-differ": (CASES, "[[0.3, -0.2], [0.1, 0.4], ", "[[0.3, -0.2], ", "$.cases[0]: W_out"),
    "fraction-for-an-id": (CASES, '"neg_ids": [2]', '"neg_ids": [1.5]', "$.cases[0]: neg_ids"),
    "unknown-group": (CASES, '"group": "examples"', '"group": "x"', "not declared"),
    "check-fails": (RULES, "    touched = ", "    touched = 1 / 0, ", "check() failed at line"),
    "check-rejects-all": (RULES, "if np.count_nonzero(moved)", "if True", "an expected answer"),
    "generator-fails": (GENERATOR, "def fresh(", "def fresh(a, ", "fresh() failed"),
    "reference-fails": (REFERENCE, "torch.outer", "torch.absent", "failed on a case"),
    "reference-exits": (REFERENCE, "    return {", "    __import__('os').abort()\n    {", "failed"),
    "reference-shape": (REFERENCE, '"W_in": W_in - lr * grad_in', '"W_in": v', "the declared"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_of_the_pack(pack, judge_of, name):
    file, right, wrong, cause = FAULTS[name]
    written = (pack / file).read_text()
    assert right in written
    (pack / file).write_text(written.replace(right, wrong, 1))
    report = judge_of(pack).grade(RIGHT).for_learner()
    assert report.verdict == "JE"
    assert report.message.startswith(file) and cause in report.message


def test_a_check_that_fails_on_a_submissions_values_is_not_a_wrong_answer(pack, judge_of):
    with (pack / RULES).open("a") as rules:
        rules.write("def check(inputs, expected, actual): int(actual['W_in'].sum())")
    assert judge_of(pack).grade(RIGHT.replace("lr * grad_in", "torch.nan")).verdict == "JE"


def test_files_as_editors_save_them(pack, judge_of, judge):
    written = (pack / CASES).read_text()
    assert ".0]" in written
    (pack / CASES).write_text(written.replace(".0]", "]").replace(".0,", ","))
    for file in (TOML, CASES, RULES, GENERATOR, REFERENCE):
        text = (pack / file).read_text()
        (pack / file).write_text(text, encoding="utf-8-sig", newline="\r\n")
    report = judge_of(pack).grade(RIGHT)
    assert (report.verdict, report.total) == ("AC", judge.grade(RIGHT).total)


def test_a_print_in_the_rules_stays_out_of_stdout(pack, judge_of, capsys):
    with (pack / RULES).open("a") as rules:
        rules.write("def check(inputs, expected, actual): print('trace')")
    assert judge_of(pack).grade(RIGHT).verdict == "AC"
    printed = capsys.readouterr()
    assert printed.out == "" and "trace" in printed.err


def test_stored_cases_alone(pack, judge_of):
    for file in (GENERATOR, REFERENCE):
        (pack / file).unlink()
    report = judge_of(pack).grade(RIGHT)
    stored = json.loads((pack / CASES).read_text())["cases"]
    assert (report.verdict, report.total, report.score) == ("AC", len(stored), 1)


def test_the_seed_decides_the_fresh_cases(pack, judge_of):
    def drawn(seed):
        return [batch.request for batch in judge_of(pack, seed=seed).suite("sgns-step").batches]

    assert drawn(1) == drawn(1) != drawn(2)


def test_a_memory_ceiling(pack, judge_of):
    source = RIGHT + "table = torch.ones(50_000_000)"
    assert judge_of(pack).grade(source).verdict == "AC"
    assert judge_of(pack, memory_limit=100).grade(source).verdict == "MLE"


def test_what_a_caller_gets_wrong_is_raised(judge, tmp_path):
    with pytest.raises(UnknownProblem, match="Did you mean sgns-step"):
        judge.grade(RIGHT, "sgns")
    with pytest.raises(PackError, match="not a pack"):
        Judge(tmp_path)
    for options in ({"sandbox": "on"}, {"seed": -1}, {"time_limit": 0}, {"memory_limit": 0.5}):
        with pytest.raises(ValueError, match=next(iter(options))):
            Judge(**options)
