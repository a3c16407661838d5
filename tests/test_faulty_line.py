"""The search for the faulty line, through real children. Each edit that it gives is made in the
file's own text, and that is graded anew."""

import json
import shutil
import subprocess
from dataclasses import replace

import jsonschema
import pytest
from support import GRADE, ROOT, notebook

from grader import Judge
from grader.formats import text
from grader.locating import search
from grader.model.report import Location, Report, Verdict

SLUG = "noise-distribution"
HEAD = "import os, time, torch\n\ndef noise_distribution(counts, alpha=0.75):\n"
AFFINE = """\
import numpy as np

def unused(x):
    return x.sum(0, keepdims=True)

def affine_forward(x, w, b):
\t# größe
\treturn x.reshape(len(x), -1) @ w + b, (x, w)

def affine_backward(dout, cache):
\tx, w = cache
\tdx = dout @ w.T
\tdw = x.reshape(len(x), -1).T @ dout
\tdb = dout.mean(axis=0)
\treturn dx, dw, db"""


def noise(*lines):
    return HEAD + "".join(f"    {line}\n" for line in lines)


WRONG = noise("weights = counts ** alpha", "return weights / weights.mean()")


def repaired(source, location, file=None):
    lines = source.splitlines(keepends=True)
    for each in reversed(location.edit):
        if file in (None, each.file):
            count = len(each.old.splitlines())
            assert "".join(lines[each.line - 1 :][:count]).split() == each.old.split()
            lines[each.line - 1 : each.line - 1 + count] = [each.new]
    return "".join(lines)


def lines_of(report):
    return [each.line for each in (report.location, *report.location.others)]


@pytest.fixture(scope="module")
def examples(runner):
    return Judge(ROOT / "docs/example-pack", seed=7, runner=runner)


def test_it_marks_the_faulty_part_and_changes_nothing_else(judge):
    plain = judge.grade(WRONG)
    report = judge.locate(WRONG, plain)
    location = report.location
    assert plain.location is None and replace(report, location=None) == plain
    assert (location.line, location.code[slice(*location.columns)]) == (5, "mean")
    assert "sum" not in location.message
    assert judge.grade(repaired(WRONG, location)).verdict == "AC"
    schema = json.loads((ROOT / "grader/model/schemas/report.json").read_text())
    jsonschema.validate(report.to_dict(), schema)


def test_a_learner_sees_the_edit_only_by_asking(judge):
    report = judge.grade(WRONG, locate=True)
    assert "weights.sum" not in json.dumps(report.for_learner().to_dict())
    assert "weights.sum" not in text.render(report.for_learner()).plain
    assert (
        "+ return weights / weights.sum()" in text.render(report.for_learner(with_edit=True)).plain
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_two_mistakes_in_a_pair_that_a_driver_calls(examples, newline):
    source = AFFINE.replace("\n", newline)
    report = examples.grade(source.encode("utf-8-sig"), "affine-layer", locate=True)
    assert lines_of(report) == [12, 14]
    assert examples.grade(repaired(source, report.location), "affine-layer").verdict == "AC"


@pytest.mark.parametrize("slug", ["batch-norm", "dropout"])
def test_one_wrong_belief_on_many_lines(judge, slug):
    code = (ROOT / f"tests/samples/one-belief-{slug}.txt").read_text()  # "#!" marks a faulty line.
    source = f"import numpy as np\n{code}"
    faulty = {at for at, line in enumerate(source.split("\n"), start=1) if line.endswith("#!")}
    report = judge.locate(source, judge.grade_on(judge.suite(slug), source, diagnose=False))
    assert len(lines_of(report)) > 1 and set(lines_of(report)) <= faulty
    assert judge.grade(repaired(source, report.location), slug).verdict == "AC"


def test_it_reaches_a_notebooks_cell(judge):
    cells = (
        "import torch",
        "def share(w):\n    return w / w.mean()",
        noise("return share(counts ** alpha)"),
    )
    location = judge.grade(notebook(*cells), filename="work.ipynb", locate=True).location
    assert (location.file, location.cell, location.line) == ("work.ipynb", 2, 2)


def test_it_reaches_a_method_in_another_file(judge):
    files = {
        "answer.py": "from tools import Flat\n"
        "def noise_distribution(counts, alpha=0.75):\n    return Flat(alpha)(counts)\n",
        "tools.py": "import torch\nclass Flat(torch.nn.Module):\n"
        "    def __init__(self, alpha):\n        super().__init__()\n"
        "        self.__alpha = -alpha\n"
        "    @torch.no_grad()\n    def forward(self, x):\n"
        "        return x ** self.__alpha / sum(each ** self.__alpha for each in x)\n",
    }
    location = judge.grade(files, locate=True).location
    assert (location.file, location.line, location.others) == ("tools.py", 5, ())
    assert judge.grade(files | {"tools.py": repaired(files["tools.py"], location)}).verdict == "AC"


def test_it_reaches_a_default(judge):
    source = WRONG.replace("mean", "sum").replace("0.75", "0.25")
    assert lines_of(judge.grade(source, locate=True)) == [3]


@pytest.mark.parametrize(
    "trap",
    [
        "while tries == 0: pass",
        "while tries == 0: time.sleep(9)",
        "if tries == 0: os.abort()",
        "if tries == 0: sum(range(10**12))",
        "if tries == 0: torch.ones(10**11)",
        "if tries == 0: os.write(1, b'x' * 10**6), exit()",
    ],
)
@pytest.mark.slow
def test_an_edit_that_loops_crashes_or_hogs_costs_only_itself(judge, trap):
    """To turn the comparison round is tried before the edit that fixes it."""
    source = noise("tries = 1", trap, "w = counts ** alpha", "return w / w.sum() + 0.25")
    assert lines_of(judge.grade(source, locate=True)) == [7]


def test_an_edit_that_passes_only_more_cases_is_not_shown(judge, monkeypatch):
    monkeypatch.setattr(search, "MOST_WORK", 500_000)
    source = noise("w = counts.sqrt() * counts.sqrt().sqrt()", "return w / w.mean()")
    report = judge.grade(source, locate=True)
    assert report.passed < judge.grade(source.replace("mean", "sum")).passed < report.total
    assert (report.location.basis, report.location.edit) == ("value", ())


def test_hidden_cases_take_no_part(judge):
    suite = judge.suite(SLUG)
    longest = max(len(each.case.input["counts"].data) for each in suite.cases if not each.hidden)
    source = noise("w = counts ** alpha", f"return w / w.sum() * (len(w) <= {longest})")
    report = judge.grade(source, locate=True)
    assert (report.verdict, report.location) == ("WA", None)


def test_an_edit_obeys_the_problems_rules(judge_of, tmp_path):
    for folder in ("problem", "testcases"):
        shutil.copytree(ROOT / folder / SLUG, tmp_path / folder / SLUG)
    (tmp_path / "testcases" / SLUG / "generate.py").unlink()  # as in a student's pack
    toml = tmp_path / "problem" / SLUG / "problem.toml"
    toml.write_text('forbid = { calls = ["torch.sum"] }\n' + toml.read_text())
    strict = judge_of(tmp_path)
    location = strict.grade(WRONG, locate=True).location
    assert ".sum(" not in location.edit[0].new
    assert strict.grade(repaired(WRONG, location)).verdict == "AC"


def test_the_line_does_not_depend_on_the_seed(judge, judge_of):
    source = noise("weights = counts ** (1 - alpha)", "return weights / weights.mean()")
    found = judge.grade(source, locate=True).location
    assert found and judge_of(seed=8).grade(source, locate=True).location == found


def test_a_fault_in_the_search_costs_only_the_line(judge, monkeypatch):
    monkeypatch.setattr("grader.locating.proved_edit.EditSearch", None)
    report = judge.grade(WRONG, locate=True)
    assert (report.verdict, report.location) == ("WA", None) and "TypeError" in report.detail


def test_a_line_is_shown_as_text_however_long_or_odd():
    code = f"\ty = '\x1b[2J漢' + {'x + ' * 40}oops + 1"
    start = code.index("oops")
    location = Location("a\x1b.py", 2, 7, "Think.", code, (start, start + 4))
    page = text.render(Report(verdict=Verdict.WA, message="", location=location), 60).plain
    line, carets = page.split("\n")[3:5]
    assert "\x1b" not in page and len(line) <= 60
    assert line[carets.index("^") : len(carets)] == "oops"


def test_the_command_shows_the_line_after_the_verdict(tmp_path):
    (file := tmp_path / "a.py").write_text(WRONG)
    shown = subprocess.run([GRADE, file], capture_output=True, text=True).stdout
    assert shown.index("Failing groups") < shown.index("a.py, line 5") < shown.index("^^^^")
    assert "weights.sum" not in shown
