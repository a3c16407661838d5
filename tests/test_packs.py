"""A fault of the pack is a judge error that names the file, and never the learner's."""

import json
import shutil

import pytest
from support import RIGHT, ROOT, WRONG, sgns

from grader import Judge, PackError, UnknownProblem
from grader.authoring import lint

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


def test_a_check_that_fails_is_a_judge_error_only_for_a_right_file(pack, judge_of):
    with (pack / RULES).open("a") as rules:
        rules.write(
            "def check(inputs, expected, actual):\n"
            "    round(actual['W_in'].sum())\n"
            "    assert inputs['lr'] != 0.05 or (actual['W_in'] == expected['W_in']).all()\n"
        )
    judge = judge_of(pack)
    report = judge.grade(RIGHT.replace("lr * grad_in", "torch.nan"))
    assert report.verdict == "WA" and "check() failed" in report.detail
    nudged = "return right(*args[:5], lr + 1e-13)"
    assert judge.grade(sgns(nudged)).verdict == "JE"
    assert judge.grade(sgns(f"if lr == 10: return None\n{nudged}")).verdict == "WA"


@pytest.mark.parametrize("examples", [False, True])
def test_stale_answers_grade_nobody(pack, judge_of, examples):
    edited = RIGHT.replace("lr * grad_in", "lr * grad_in * (1 + (lr == 10))")
    (pack / REFERENCE).write_text(edited)
    for source in (RIGHT, edited):
        report = judge_of(pack).grade(source, examples=examples).for_learner()
        assert report.verdict == "JE" and "grade cases sgns-step" in report.message


@pytest.mark.parametrize(
    "form", ["def (", "import absent", "while True: pass", sgns("while True: pass")], ids=range(4)
)
@pytest.mark.slow
def test_a_faulty_wrong_solution_costs_only_the_name(pack, judge_of, form):
    (pack / "solutions/sgns-step/wrong/faulty.py").write_text(form)
    judge = judge_of(pack, time_limit=1000)
    for _ in range(2):
        report = judge.grade(WRONG)
        assert (report.verdict, report.diagnosis) == ("WA", None)
        assert "wrong/faulty.py" in report.detail and not report.for_learner().detail


@pytest.mark.parametrize(
    ("right", "wrong"), [("points = ", "points "), ("points", "pointz"), ("function", "functon")]
)
def test_a_faulty_problem_affects_only_itself(pack, judge_of, right, wrong):
    written = (ROOT / "problem/sgns-loss/problem.toml").read_text()
    (pack / "problem/sgns-loss").mkdir()
    (pack / "problem/sgns-loss/problem.toml").write_text(written.replace(right, wrong, 1))
    judge, loss = judge_of(pack), "def sgns_loss(): ...\n"
    assert judge.grade(RIGHT).verdict == judge.grade(RIGHT + loss).verdict == "AC"
    report = judge.grade(loss)
    assert report.verdict == "JE" and "problem/sgns-loss/problem.toml" in report.message


def test_a_reference_may_import_its_answer(pack, judge_of):
    module = "import sys\nsys.modules['mine'] = sys.modules[__name__]\n"
    source = module + RIGHT.replace("sgns_sgd_step", "f") + "from mine import f as sgns_sgd_step"
    (pack / REFERENCE).write_text(source)
    assert judge_of(pack).grade(source).verdict == "AC"


@pytest.mark.parametrize(
    ("check", "told"),
    [
        ("round(actual['W_in'].sum())", "check() fails on a wrong result"),
        ("if inputs['lr'] < 0: return 'unheard-of', 'Hm.'", "check() names unheard-of"),
    ],
)
def test_verify_tries_the_problems_own_check(pack, judge_of, check, told):
    rules = pack / "testcases/sgns-step/rules.py"
    rules.write_text(rules.read_text().partition("def check")[0])
    with rules.open("a") as file:
        file.write(f"def check(inputs, expected, actual):\n    {check}\n")
    judge = judge_of(pack)
    (fault,) = lint.in_files(judge, judge.pack.problem("sgns-step"))
    assert told in str(fault)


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
    source = sgns("len(table)\nreturn right(*args)", "table = torch.ones(50_000_000)")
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


def test_a_faulty_generator_keeps_no_other_problems_cases_from_being_written(pack, run):
    for folder in ("problem", "solutions", "testcases"):
        shutil.copytree(pack / folder / "sgns-step", pack / folder / "a-faulty-one")
    (pack / "testcases/a-faulty-one/generate.py").write_text("= (")
    said = run("cases", "--pack", pack, status=3)
    assert "a-faulty-one/generate.py" in said and f"{CASES}: " in said
