"""`tolerance = "auto"` passes honest float32, and no more."""

import shutil

import pytest
from declaring import write_problem
from support import ROOT

from grader.authoring.cases import regenerate, write
from grader.frontends.export.student import write_student_pack
from grader.judge import Judge
from grader.model.errors import PackError

EXAMPLE = ROOT / "docs/example-pack"
SLUG = "gram-matrix"


def gram(expression):
    return f"import torch\ndef gram_matrix(x):\n    return {expression}\n"


EXACT = gram("(x.double() @ x.double().T).float()")
OFF = gram("x @ x.T * 1.0001")


@pytest.fixture(scope="module")
def example(runner):
    return Judge(EXAMPLE, seed=3, runner=runner)


@pytest.fixture
def copy(tmp_path):
    for folder in ("problem", "solutions", "testcases"):
        shutil.copytree(EXAMPLE / folder / SLUG, tmp_path / folder / SLUG)
    return tmp_path


@pytest.mark.parametrize(
    "source", [EXACT, gram("(x[:, None] * x).flip(-1).cumsum(-1)[..., -1]")], ids=["exact", "back"]
)
def test_other_roundings_pass(example, source):
    report = example.grade(source, SLUG)
    assert (report.verdict, report.total) == ("AC", 7)


def test_a_small_error_fails_at_every_magnitude_and_float32_is_not_blamed(example):
    report = example.grade(OFF, SLUG)
    assert (report.passed, report.diagnosis.id) == (0, "precision-lost")
    assert "float32" not in report.diagnosis.message


def test_a_students_pack_has_the_tolerances(example, tmp_path, judge_of):
    write_student_pack(tmp_path, [example.pack.problem(SLUG)], with_rules=False)
    judge = judge_of(tmp_path)
    assert [judge.grade(source, SLUG).verdict for source in (EXACT, OFF)] == ["AC", "WA"]


def test_a_wrong_file_among_the_accepted_does_not_pass_by_that(copy, judge_of):
    wrong = gram("x @ x.T * 1.01")
    (copy / "solutions" / SLUG / "accepted/wrong.py").write_text(wrong)
    judge = judge_of(copy)
    write(problem := judge.pack.problem(SLUG), regenerate(judge, problem))
    assert judge_of(copy).grade(wrong, SLUG).passed == 0


def test_a_reference_that_asks_for_float32_is_run_in_float64(copy, judge_of):
    (copy / "solutions" / SLUG / "reference.py").write_text(gram("x.float() @ x.float().T"))
    judge = judge_of(copy)
    problem = judge.pack.problem(SLUG)
    assert regenerate(judge, problem).text == problem.cases.text()


def test_the_reference_must_follow_its_arguments_dtype(copy, judge_of):
    (copy / "solutions" / SLUG / "reference.py").write_text(gram("(x @ x.T).half()"))
    judge = judge_of(copy)
    with pytest.raises(PackError, match="must follow the dtype of its arguments"):
        regenerate(judge, judge.pack.problem(SLUG))


def test_the_truth_is_from_float64_for_a_module_and_its_gradients(tmp_path, judge_of):
    manifest = """
    function = "Shift"
    arguments = [{ name = "x", type = "float32 [1]" }]
    result = "float32 [1]"
    gradients = ["x"]
    tolerance = "auto"
    class.parameters = { by = "float32 [1]" }
    """
    cases = """
def stored(rng):
    yield "examples", "one", {"x": [0.25], "parameters": {"by": [1e8]}, "dout": [3]}
"""
    reference = """
import torch
class Shift(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.by = torch.nn.Parameter(torch.zeros(1))
    def forward(self, x):
        return x + self.by - self.by
"""
    write_problem(tmp_path, "shift", manifest, cases, reference)
    judge = judge_of(tmp_path)
    (case,) = regenerate(judge, judge.pack.problem("shift")).cases
    assert case.expected["out"].data == [0.25]  # in float32 it is 0
    assert case.tolerance["out"] == 3
    assert case.tolerance["grads['x']"] < 1e-5


def test_work_in_blocks_is_not_charged_for_the_blocks_that_it_freed(tmp_path, judge_of):
    manifest = """
    function = "mix"
    arguments = [{ name = "x", type = "float32 [N, 4]" }]
    result = "float32 [N, 4]"
    tolerance = "auto"
    limits = { memory_mib = 96 }
    """
    cases = """
def stored(rng):
    yield "examples", "small", {"x": rng.normal(size=(3, 4))}
def fresh(rng):
    yield "more", "large", {"x": rng.normal(size=(6000, 4))}
"""
    source = """
import torch
def mix(x):
    return torch.cat([(rows @ x.T / 2).softmax(-1) @ x for rows in x.split({})])
"""
    write_problem(tmp_path, "mix", manifest, cases, source.format(64))
    judge = judge_of(tmp_path)
    write(problem := judge.pack.problem("mix"), regenerate(judge, problem))
    verdicts = [judge.grade(source.format(rows), "mix").verdict for rows in (8, 16, 100, 6000)]
    assert verdicts == ["AC", "AC", "AC", "MLE"]
