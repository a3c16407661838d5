"""Finding a file's problem, in a pack whose names collide."""

import pytest
from support import ROOT

from grader.grading import name_matching
from grader.pack import Pack

TOML = """
format = 1
title = "{name}"
function = "{name}"
track = "{track}"
step = {step}
common_helper = {helper}
arguments = []
result = "int"
groups = [{{ name = "examples" }}]
"""
CASES = '{"format": 1, "cases": [{"name": "a", "group": "examples", "input": {}, "expected": 1}]}'


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    root = tmp_path_factory.mktemp("crowded")
    for name, track, step, helper in [
        ("positions", "A", 1, "false"),
        ("softmax", "A", 2, "true"),
        ("class_loss", "B", 1, "false"),
        ("whole_loop", "C", 1, "false"),
        ("norm", "D", 1, "true"),
    ]:
        for folder, file, text in [
            (
                "problem",
                "problem.toml",
                TOML.format(name=name, track=track, step=step, helper=helper),
            ),
            ("testcases", "cases.json", CASES),
        ]:
            (root / folder / name).mkdir(parents=True)
            (root / folder / name / file).write_text(text)
    return root


@pytest.mark.parametrize(
    ("bodies", "slug"),
    [
        ({"softmax": "1"}, "softmax"),
        ({"softmax": "1", "class_loss": "1"}, "class_loss"),
        ({"softmax": "class_loss()", "class_loss": "1"}, "class_loss"),
        ({"positions": "1", "softmax": "1"}, "softmax"),
        ({"class_loss": "1", "once": "class_loss()", "whole_loop": "once()"}, "whole_loop"),
        ({"norm": "softmax()", "softmax": "1"}, "norm"),
        ({"class_loss": "1", "whole_loop": "1"}, None),
    ],
)
def test_a_helper_gives_way(judge_of, crowded, bodies, slug):
    source = "".join(f"def {name}(): return {body}\n" for name, body in bodies.items())
    for given in (source, {"a.py": source, "b.py": ""}):
        report = judge_of(crowded).grade(given)
        assert (report.problem, report.verdict) == (slug, "AC" if slug else "CE")


def test_a_file_with_no_answer_gets_the_nearest_few_names(judge_of, crowded):
    message = judge_of(crowded).grade("def loop_over_it(): ...").message
    assert "nearest names wanted are whole_loop, " in message
    assert sum(path.name in message for path in (crowded / "problem").iterdir()) == 3


def test_a_misspelt_answer_is_not_passed_over_for_its_helper(judge_of, crowded):
    judge, source = judge_of(crowded), "def softmax(): return 1\ndef class_los(): return 1\n"
    report = judge.grade(source)
    assert report.verdict == "CE" and "name wanted is class_loss" in report.message
    assert judge.grade(source, "softmax").verdict == "AC"
    assert judge.grade(source.replace("class_los", "_norm")).verdict == "AC"


def test_an_imported_helper_is_not_taken_for_the_answer(judge_of, crowded):
    source = "from torch import softmax\ndef class_los(): return 1\n"
    for given in (source, {"a.py": source}):
        message = judge_of(crowded).grade(given).message
        assert message == "The file defines class_los, but the name wanted is class_loss."
    report = judge_of(crowded).grade({"a.py": source, "b.py": ""})
    assert (report.problem, report.verdict) == (None, "CE")


@pytest.mark.parametrize("helpers", [["softmax"], ["cross_entropy"], ["softmax", "cross_entropy"]])
@pytest.mark.parametrize("is_used", [False, True])
def test_the_released_problems_are_found_beside_a_softmax(helpers, is_used):
    listings = Pack().listings
    released = [each for each in listings if each.track in ("Word2Vec", "Likelihood")]
    assert len(released) == 12
    for problem in released:
        defined = dict.fromkeys(helpers, ()) | dict.fromkeys(problem.functions, helpers * is_used)
        assert name_matching.candidates(listings, defined) == [problem]


def test_the_basics_take_no_file_from_an_older_problem_unless_they_call_its_answer():
    listings = Pack().listings
    basics = [each for each in listings if each.gives_way]
    assert len(basics) == 39
    for basic in basics:
        helper = dict.fromkeys(basic.functions, ())
        assert name_matching.candidates(listings, helper) == [basic]
        for older in set(listings) - set(basics):
            for uses in ((), basic.functions):
                own = dict.fromkeys(older.functions, uses)
                found = name_matching.candidates(listings, own | helper)
                assert found == name_matching.candidates(listings, own)
    defined = {"softmax": (), "distillation_loss": ["softmax"]}
    assert [each.slug for each in name_matching.candidates(listings, defined)] == ["distillation"]


def test_a_bundled_problem_is_graded_beside_its_helpers(judge):
    answer = (ROOT / "solutions/cbow-forward/reference.py").read_text("utf-8")
    helpers = [ROOT / "solutions" / slug / "reference.py" for slug in ("softmax", "cross-entropy")]
    report = judge.grade(
        answer + "".join(each.read_text("utf-8") for each in helpers), examples=True
    )
    assert (report.problem, report.verdict) == ("cbow-forward", "AC")


@pytest.mark.parametrize(
    ("source", "slug", "words"),
    [
        ("if __name__ == '__main__':\n def train_bpe(): ...", "bpe", "not at the top level"),
        ("class Mine:\n def train_bpe(): ...\nMine.train_bpe", None, "not at the top level"),
        ("def sgns_sgd_step(): ...\ntrain_bpe = lambda: 1", None, "several problems"),
        # Code after a return leaves no trace in the bytecode.
        ("def relu_forward():\n return\n def relu_backward(): ...", "relu", "top level"),
        ("def softmax(): ...\ndef f():\n return\n def train_bpee(): ...", None, "is train_bpe"),
    ],
)
def test_one_name_at_the_top_level_hides_nothing_that_matters(judge, source, slug, words):
    report = judge.grade(source)
    assert (report.verdict, report.problem) == ("CE", slug) and words in report.message
