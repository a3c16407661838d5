"""Problems that a check decides, and random ones."""

import json
import shutil

import pytest
from support import ROOT

from grader import Judge
from grader.authoring.cases import regenerate, write
from grader.authoring.stress import stress
from grader.authoring.verify import verify
from grader.formats import html, text
from grader.frontends.export.student import write_student_pack
from grader.grading import seeds
from grader.model.submission import Submission
from grader.runner import wire
from grader.runner.errors import Stopped

EXAMPLES = ROOT / "docs/example-pack"
IMPORTS = "import random, numpy as np, torch, torch.nn.functional as F\n"


@pytest.fixture(scope="module")
def examples(runner):
    return Judge(EXAMPLES, seed=7, runner=runner)


def eraser(uniform, top=""):
    return f"{IMPORTS}{top}\ndef erase(x, p):\n    return x * (torch.as_tensor({uniform}) >= p)"


def eigen(result):
    body = f"v = torch.linalg.eigh(A)[1][:, -1]; return {result}"
    return f"{IMPORTS}def top_eigenvector(A): {body}"


def copy_of(slug, root):
    for folder in ("problem", "solutions", "testcases"):
        shutil.copytree(EXAMPLES / folder / slug, root / folder / slug)
    return root


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    "source",
    [
        eraser("torch.rand_like(x)"),
        eraser("np.random.rand(*x.shape)", "np.random.seed(231)"),
        eraser("np.random.default_rng().random(x.shape)"),
        eraser("rng.random(x.shape)", "rng = np.random.default_rng(0)"),
        eraser("[[random.random() for _ in row] for row in x.tolist()]"),
        f"{IMPORTS}def erase(x, p): return x.mul_(F.dropout(torch.ones_like(x), p) != 0)",
    ],
)
def test_every_honest_generator_passes(examples, source):
    report = examples.grade(source)
    assert report.verdict == "AC", report.message


@pytest.mark.parametrize(
    "source",
    [
        eraser("torch.manual_seed(0) and torch.rand_like(x)"),
        eraser("np.random.default_rng(1).random(x.shape)"),
        eraser("torch.rand(x.shape, generator=torch.Generator())"),
        eraser("kept.setdefault(x.shape, torch.rand_like(x))", "kept = {}"),
    ],
)
def test_one_mask_for_every_call_is_refused(examples, source):
    report = examples.grade(source)
    assert (report.verdict, report.diagnosis.id, report.passed) == ("WA", "not-random", 0)


def test_that_needs_no_rule_of_the_authors(judge_of, tmp_path):
    edit(
        copy_of("random-erasing", tmp_path) / "testcases/random-erasing/rules.py",
        "check_draws",
        "_",
    )
    judge = judge_of(tmp_path)
    assert judge.grade(eraser("torch.rand_like(x)")).verdict == "AC"
    assert (
        judge.grade(eraser("np.random.default_rng(1).random(x.shape)")).diagnosis.id == "not-random"
    )


def test_a_seed_repeats_a_grade_and_no_two_streams_are_alike(examples, judge_of):
    source = f"""{IMPORTS}
def erase(x, p):
    bits = torch.empty(1, dtype=torch.int32).random_(256).item(), np.random.randint(256)
    raise ValueError(torch.initial_seed(), bits, random.random(), np.random.default_rng().random())
"""

    def drawn(judge):
        messages = [case.message.split("\n")[0] for case in judge.grade(source).cases]
        return [eval(message.removeprefix("ValueError: ")) for message in messages]

    first, again, other = map(
        drawn, (examples, judge_of(EXAMPLES, seed=7), judge_of(EXAMPLES, seed=8))
    )
    assert first == again
    for values in zip(*first, *other, strict=True):
        assert len(set(values)) == len(values)
    assert any(torchs != numpys for _, (torchs, numpys), *_ in first)


def test_shown_seeds_cannot_single_out_the_judges(examples):
    problem, cases = examples.pack.problem("random-erasing"), examples.suite("random-erasing").cases

    def count(is_hidden):
        chosen = [each.case for each in cases if each.hidden == is_hidden]
        return len({tuple(seeds.repeats(problem, c, seed) for c in chosen) for seed in range(2000)})

    assert count(False) <= 256
    assert count(True) == 2000


def test_a_reply_cannot_escape_the_statistics_with_fewer_draws(examples):
    case = examples.suite("random-erasing").cases[0]
    encoder = wire.Encoder()
    one = wire.pack({"value": encoder.tree(case.case.expected)}, encoder.chunks)
    honest = {"draws": [len(one)], "order": [0] * 32}
    case.mark_reply(wire.pack(honest, [one]))
    odd = [{"order": [0]}, {"order": [1] * 32}, {"draws": [1]}, {"draws": None}, {"order": "x"}]
    for reply in [one, *(wire.pack(honest | change, [one]) for change in odd)]:
        with pytest.raises(Stopped, match="garbled"):
            case.mark_reply(reply)


@pytest.mark.parametrize(
    ("result", "mistake"),
    [
        ("-v", None),
        ("v * (1 + 1e-5)", "not-unit"),  # not precision-lost
        ("v * torch.nan", "not-finite"),
        ("v.float()", "wrong-dtype"),
        ("v[None]", "wrong-shape"),
    ],
)
def test_the_form_and_then_the_check_decide(examples, result, mistake):
    report = examples.grade(eigen(result))
    assert (report.diagnosis and report.diagnosis.id) == mistake
    assert report.verdict == ("WA" if mistake else "AC")
    assert not any(case.evidence.wrong for case in report.cases if case.evidence)
    for page in (text.render(report).plain, html.render(report)):
        assert ("ne right answer" in page) == bool(mistake)


def test_a_result_that_breaks_the_check_is_wrong(judge_of, tmp_path):
    rules = copy_of("top-eigenvector", tmp_path) / "testcases/top-eigenvector/rules.py"
    edit(rules, "np.linalg.norm(actual)", "1 / float(np.linalg.norm(actual))")
    report = judge_of(tmp_path).grade(eigen("0 * v"))
    assert report.verdict == "WA"
    assert "ZeroDivisionError" in report.detail


def test_stored_answers_go_stale_only_when_the_check_says_so(judge_of, tmp_path):
    reference = copy_of("top-eigenvector", tmp_path) / "solutions/top-eigenvector/reference.py"
    edit(reference, "return vectors", "return -vectors")
    judge = judge_of(tmp_path)
    assert judge.grade(eigen("v")).verdict == "AC"
    problem = judge.pack.problem("top-eigenvector")
    assert not write(problem, regenerate(judge, problem))
    edit(reference, "-1]", "0]")
    report = judge_of(tmp_path).grade(eigen("v"))
    assert report.verdict == "JE"
    assert "grade cases" in report.message


def test_verify_holds_a_statements_example_to_the_check(judge_of, tmp_path):
    statement = copy_of("top-eigenvector", tmp_path) / "problem/top-eigenvector/statement.md"
    shutil.rmtree(tmp_path / "solutions/top-eigenvector/accepted")
    (tmp_path / "testcases/top-eigenvector/generate.py").write_text(
        'def stored(rng): yield "examples", "example-1", {"A": [[2, 0], [0, -3]]}\n'
        "def fresh(rng): return []"
    )

    def faults():
        found = verify(judge_of(tmp_path), "top-eigenvector", [1], print, effort=0).faults
        return [str(fault) for fault in found if "statement.md" in str(fault)]

    edit(statement, "[1, 0]", "[-1, 0]")
    assert not faults()
    edit(statement, "[-1, 0]", "[0, 1]")
    assert "check() refuses" in faults()[0]


def test_a_students_pack_carries_the_check_or_judges_nothing(examples, judge_of, tmp_path):
    problems = [examples.pack.problem(slug) for slug in ("top-eigenvector", "random-erasing")]
    for with_rules in (True, False):
        write_student_pack(tmp_path / str(with_rules), problems, with_rules=with_rules)
    whole, bare = judge_of(tmp_path / "True"), judge_of(tmp_path / "False")
    assert whole.grade(eigen("-v")).verdict == "AC"
    assert whole.grade(eraser("torch.rand_like(x)")).verdict == "AC"
    assert whole.grade(eraser("torch.ones_like(x)")).diagnosis.id == "not-random"
    for source in (eigen("v"), eigen("0 * v"), eraser("torch.ones_like(x)")):
        report = bare.grade(source).for_learner()
        assert report.verdict == "JE"
        assert "cannot be judged here" in report.message


def test_stress_follows_the_check(examples):
    problem = examples.pack.problem("random-erasing")
    right = stress(examples, problem, Submission.of(eraser("np.random.rand(*x.shape)")), 0, print)
    wrong = stress(examples, problem, Submission.of(eraser("torch.rand(len(x), 1)")), 0, print)
    assert right.tried and not right.case
    assert "neighbours" in wrong.message


def test_a_result_of_varying_length(judge_of, tmp_path):
    answer = "import torch\ndef run(n):\n    return torch.arange(int(torch.randint(n, ())) + 1)"
    cases = [{"name": "three", "group": "examples", "input": {"n": 3}}]
    files = {
        "problem/run/problem.toml": """
            format = 1
            title = "Run"
            function = "run"
            compare = "check"
            free_sizes = true
            random = true
            arguments = [{ name = "n", type = "int" }]
            result = "int64 [K]"
            groups = [{ name = "examples", draws = 600 }]
        """,
        "solutions/run/reference.py": answer,
        "testcases/run/cases.json": json.dumps({"format": 1, "cases": cases}),
        "testcases/run/rules.py": "from grader import chance\n"
        "def check_draws(inputs, expected, draws):\n"
        "    return chance.wrong_frequencies([len(each) - 1 for each in draws], [1 / 3] * 3)",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    judge = judge_of(tmp_path)
    problem = judge.pack.problem("run")
    assert write(problem, regenerate(judge, problem))
    assert not write(problem, regenerate(judge, problem))
    assert judge.grade(answer).verdict == "AC"
    assert judge.grade(answer.replace("(n, ", "(n - 1, ")).verdict == "WA"
    assert judge.grade(f"{answer}[None]").diagnosis.id == "wrong-shape"
    assert judge.grade(f"{answer}.int()").diagnosis.id == "wrong-dtype"
