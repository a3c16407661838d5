"""An author's way from an empty folder to a proved problem, and what `verify` refuses."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import ROOT, grade
from support import write as write_files

from grader import PackError
from grader.authoring.cases import regenerate, write
from grader.authoring.verify import verify

SLUG = "row-means"
CASES = f"testcases/{SLUG}/cases.json"
SOLUTIONS = f"solutions/{SLUG}"
MISTAKES = f"{SOLUTIONS}/mistakes.toml"
GENERATOR = f"testcases/{SLUG}/generate.py"
FRESH = "rng.normal(size=rng.integers(20, 60, size=2))"
HEAD = "import torch\ndef row_means(x):\n    return "


@pytest.fixture(scope="module")
def scaffold(tmp_path_factory):
    root = tmp_path_factory.mktemp("author") / "my pack"
    assert grade("new", SLUG, "--pack", root).returncode == 0
    return root


@pytest.fixture
def pack(scaffold, tmp_path):
    return Path(shutil.copytree(scaffold, tmp_path / "pack"))


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def rewrite_cases(judge):
    problem = judge.pack.problem(SLUG)
    return write(problem, regenerate(judge, problem))


def edit_cases(pack, change):
    document = json.loads((pack / CASES).read_text())
    change(document["cases"])
    (pack / CASES).write_text(json.dumps(document))


@pytest.mark.slow
def test_the_manual_can_be_followed(tmp_path):
    walkthrough = (ROOT / "docs/authoring.md").read_text().partition("## Where next")[0]
    outputs = []
    for _, kind, name, body in re.findall(r"(?ms)^(```+)(\w+) ?(\S*)\n(.*?)^\1$", walkthrough):
        if kind != "console":
            write_files(tmp_path, {name: body})
            continue
        for _, program, *arguments in map(shlex.split, body.splitlines()):
            assert program == "grade"
            outputs.append(grade(*arguments, cwd=tmp_path))
    assert [done.returncode for done in outputs] == [0, 0, 0, 1]
    assert "unit-rows: proved" in outputs[2].stdout
    assert "A row of zeros came out as NaN" in outputs[3].stdout


def test_the_scaffold_is_proved_and_its_cases_are_steady(pack, judge_of):
    judge = judge_of(pack)
    assert not rewrite_cases(judge)
    proof = verify(judge, SLUG, [1, 2], print)
    assert not proof.faults
    assert proof.mistakes["not-divided"].margin > 1e6
    assert "examples" in proof.mistakes["not-divided"].groups


def test_an_example_that_is_off_is_printed_ready_to_paste(pack, judge_of):
    statement = pack / f"problem/{SLUG}/statement.md"
    replace(statement, "result = [3.0, 1.0]", "result = 3")
    (fault,) = verify(judge_of(pack), SLUG, [1], print, effort=0).faults
    statement.write_text(fault.detail)
    assert not verify(judge_of(pack), SLUG, [1], print, effort=0).faults


def test_new_overwrites_nothing(pack):
    (pack / SOLUTIONS / "reference.py").write_text("mine")
    assert grade("new", SLUG, "--pack", pack).returncode == 1
    assert (pack / SOLUTIONS / "reference.py").read_text() == "mine"


@pytest.mark.parametrize(("shift", "kept"), [(1e-13, True), (1e-11, False)])
def test_a_stored_answer_within_a_hundredth_of_the_tolerance_is_kept(pack, judge_of, shift, kept):
    (pack / SOLUTIONS / "reference.py").write_text(f"{HEAD}x.mean(1) + {shift}")
    assert rewrite_cases(judge_of(pack)) != kept


def test_a_case_added_by_hand_is_answered_and_survives(pack, judge_of):
    added = {"name": "mine", "group": "sizes of one", "input": {"x": [[2, 5]]}}
    edit_cases(pack, lambda cases: cases.append(added))
    rewrite_cases(judge_of(pack))
    replace(pack / f"problem/{SLUG}/problem.toml", "points = 10", "seed = 5")
    assert rewrite_cases(judge_of(pack))
    assert added | {"expected": [3.5]} in json.loads((pack / CASES).read_text())["cases"]


def test_a_failing_generator_shows_the_authors_frames_and_keeps_the_cases(pack):
    before = (pack / CASES).read_bytes()
    replace(pack / f"testcases/{SLUG}/generate.py", "rng.normal(size=(1, 3))", "rng.absent()")
    done = grade("cases", cwd=pack)
    assert done.returncode != 0 and (pack / CASES).read_bytes() == before
    assert re.search(r"generate.py, line \d+, in stored\n.*rng.absent", done.stderr)
    assert "grader" not in done.stderr


WRITTEN = {
    "starter": (f"problem/{SLUG}/starter.py", f"{HEAD}x.mean(1)", "accepted as it stands"),
    "right-is-wrong": (f"{SOLUTIONS}/accepted/a.py", f"{HEAD}x.sum(1)", "gets WA"),
    "right-is-close": (f"{SOLUTIONS}/accepted/a.py", f"{HEAD}x.mean(1) + 5e-11", "tolerance"),
    "wrong-only-when-large": (
        f"{SOLUTIONS}/wrong/cap.py",
        f'"""A cap."""\n{HEAD}x[:, :15].mean(1)',
        "passes every stored case",
    ),
    "starters-arguments": (f"problem/{SLUG}/starter.py", "def row_means(y): ...", "(x)"),
    "misnamed": (f"testcases/{SLUG}/rule.py", "", "never used"),
    "no-docstring": (f"{SOLUTIONS}/wrong/zero.py", f"{HEAD}x.sum(1) * 0", "no docstring"),
    "twins": (f"{SOLUTIONS}/wrong/sum.py", f'"""A sum."""\n{HEAD}x.sum(1)', "behaves like"),
}
EDITED = {
    "edit-matches-nothing": (
        MISTAKES,
        '"mean"',
        '"meen"',
        "form 1: in reference.py, 'meen' matches",
    ),
    "edit-is-ambiguous": (MISTAKES, '"mean"', '"x"', "matches 2 places"),
    "edit-is-not-python": (MISTAKES, '"sum"', '"sum("', "form 1: gives code that is not Python"),
    "edit-is-harmless": (MISTAKES, '"sum"', '"nanmean"', "form 1: passes every stored case"),
    "answer": (CASES, '"expected": [3.0', '"expected": [3.1', "not the reference's"),
    "constraint": (CASES, "[[1.0, 2.0", '[["inf", 2.0', "x must be finite"),
    "unlucky-seed": (
        f"testcases/{SLUG}/generate.py",
        "    for _ in range(3):",
        "    assert rng.random() > 0.08\n    for _ in range(3):",
        "fresh() failed",
    ),
    "fixed-fresh": (
        GENERATOR,
        FRESH,
        FRESH.replace("rng", "__import__('numpy').random.default_rng(0)"),
        "alike",
    ),
    "loose-fresh": (
        GENERATOR,
        FRESH,
        FRESH + " + __import__('time').time_ns() % 10**9",
        "for the same seed",
    ),
    "endless-fresh": (
        GENERATOR,
        FRESH,
        "[[1]]}\n    while 1: yield 'random', 'a', {'x': 1",
        "10,000",
    ),
    "schema": (f"problem/{SLUG}/problem.toml", "points", "pints", "pints"),
    "statement": (f"problem/{SLUG}/statement.md", "result = [3", "result = [4", "example-1"),
}


@pytest.mark.parametrize("name", WRITTEN | EDITED)
@pytest.mark.slow
def test_verify_names_the_file_and_the_cause(pack, judge_of, name):
    file, *change, cause = (WRITTEN | EDITED)[name]
    if name in EDITED:
        replace(pack / file, *change)
    else:
        (pack / file).parent.mkdir(exist_ok=True)
        (pack / file).write_text(*change)
    faults = [fault.in_full() for fault in verify(judge_of(pack), SLUG, [1], print).faults]
    assert any(fault.startswith(file) and cause in fault for fault in faults), faults


@pytest.mark.parametrize(
    ("old", "new", "body", "cause"),
    [
        ('"float64 [N]"', '"float32 [N]"', "(x): return x.mean(1).float()", "finer than float32"),
        ("points", "points", "(x): return x.mean(1) + (0, float('nan'))[len(x) == 1]", "NaN"),
        (
            '"float64 [N, D]" },',
            '"float64 [N, D]" }, { name = "k", type = "float", default = 2 },',
            "(x, k=1): return x.mean(1) * k",
            "its default",
        ),
    ],
)
def test_verify_refuses_answers_that_right_code_would_miss(pack, judge_of, old, new, body, cause):
    replace(pack / f"problem/{SLUG}/problem.toml", old, new)
    (pack / SOLUTIONS / "reference.py").write_text(f"def row_means{body}")
    rewrite_cases(judge := judge_of(pack))
    assert any(cause in str(fault) for fault in verify(judge_of(pack), SLUG, [1], print).faults)
    assert judge.grade(f"def row_means{body}").verdict == "AC"


def test_a_missing_generator_erases_no_case(pack, judge_of):
    (pack / GENERATOR).unlink()
    with pytest.raises(PackError, match="is missing"):
        rewrite_cases(judge_of(pack))


@pytest.mark.slow
def test_stress_finds_a_case_that_verify_then_wants(pack, judge_of):
    rare = pack / SOLUTIONS / "wrong/cap.py"
    rare.parent.mkdir()
    rare.write_text(WRITTEN["wrong-only-when-large"][1])
    assert grade("verify", "--seeds", 1, cwd=pack).returncode == 1

    done = grade("stress", rare, "--budget", 1, cwd=pack, env={"TENSORGRADE_SEED": "987654321"})
    assert done.returncode == 1 and "9876543" not in done.stdout + done.stderr
    edit_cases(pack, lambda cases: cases.append(json.loads(done.stdout)))
    assert not verify(judge_of(pack), SLUG, [1], print).faults


@pytest.mark.slow
def test_stress_finds_nothing_in_a_right_file(pack):
    done = grade("stress", f"{SOLUTIONS}/accepted/loop.py", "--budget", 0.3, cwd=pack)
    assert (done.returncode, done.stdout) == (0, "")
    assert "No disagreement" in done.stderr
