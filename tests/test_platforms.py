"""The course platforms' formats, and `grade export`."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest
from classifier import FEATURES, PACK, PLACES, SOLVED, SUMMED, UNSCALED
from hosts import NO_LANDLOCK, ORDINARY_USER, needs_root, needs_sandbox
from support import LEAKS, RIGHT, ROOT, SECRET, SGNS, WRONG, grade, notebook, sgns, write, zipped

from grader import Judge, Report, Verdict
from grader.formats import gradescope, junit, prairielearn
from grader.frontends.export import autograder
from grader.frontends.export.schedule import Schedule, minutes_needed
from grader.model.submission import Submission

pytestmark = needs_sandbox

FORMATS = {"junit": junit, "gradescope": gradescope, "prairielearn": prairielearn}
FAULT = Report(verdict=Verdict.JE, message="The fork server has stopped.")
LOSS = (ROOT / "solutions/sgns-loss/reference.py").read_text()
SEED = "31415926535"


def rendered(form, *reports):
    text = FORMATS[form].render([report.for_learner() for report in reports])
    return ElementTree.fromstring(text.encode("ascii")) if form == "junit" else json.loads(text)


@pytest.fixture(scope="module")
def right(judge):
    return judge.grade(RIGHT)


@pytest.fixture(scope="module")
def wrong(judge):
    return judge.grade(WRONG)


def test_junit_has_a_test_for_each_group(right, wrong):
    root = rendered("junit", right, wrong)
    failing = [group.name for group in wrong.groups if group.failed]
    assert [test.get("name") for test in root.findall(".//testcase[failure]")] == failing
    assert [suite.get("failures") for suite in root] == ["0", str(len(failing))]
    assert (root.get("tests"), root.get("errors")) == (str(2 * len(wrong.groups)), "0")
    assert wrong.diagnosis.message in root.find(".//failure").get("message")
    for failure in root.iter("failure"):
        assert "Mistake: repeats-overwritten" in failure.text
        assert wrong.diagnosis.message in failure.text
    for suite in root:
        times = [float(test.get("time")) for test in suite.iter("testcase")]
        assert sum(times) == pytest.approx(float(suite.get("time")), abs=0.001 * len(times))


def test_gradescope_points_add_up(right, wrong):
    results = rendered("gradescope", right, wrong)
    tests = results["tests"]
    assert results["score"] == pytest.approx(10 + 10 * wrong.score)
    assert sum(test["score"] for test in tests) == pytest.approx(results["score"])
    assert sum(test["max_score"] for test in tests) == pytest.approx(20)
    assert all((test["status"] == "passed") == (test["score"] > 0) for test in tests)
    assert "repeats-overwritten" in results["output"]


def test_prairielearn_scores_from_zero_to_one(right, wrong):
    results = rendered("prairielearn", right, wrong)
    assert results["score"] == pytest.approx((1 + wrong.score) / 2)
    assert sum(test["points"] for test in results["tests"]) == pytest.approx(20 * results["score"])
    assert rendered("prairielearn", right)["score"] == 1


def test_a_syntax_error_costs_no_attempt_on_prairielearn(judge, right):
    broken = judge.grade("def f(:", "sgns-step")
    results = rendered("prairielearn", broken)
    assert results["gradable"] is False and "line 1" in results["format_errors"][0]
    assert rendered("prairielearn", broken, right)["score"] == 0.5


@pytest.mark.parametrize(
    "source", ["def f(:", f"{RIGHT}\nsgns_sgd_step = 1 / 0\ndel sgns_sgd_step", sgns("os._exit(0)")]
)
def test_a_file_that_stops_early_still_fails(judge, source):
    report = judge.grade(source, "sgns-step")
    assert rendered("junit", report).get("failures") == "1"
    results = rendered("gradescope", report)
    assert results["score"] == 0
    assert sum(test["max_score"] for test in results["tests"]) == pytest.approx(10)


def test_a_judge_error_in_one_step_leaves_no_score(right):
    root = rendered("junit", right, FAULT)
    assert (root.get("errors"), root.get("failures")) == ("1", "0")
    assert not {"score", "tests"} & rendered("gradescope", right, FAULT).keys()
    results = rendered("prairielearn", right, FAULT)
    assert results["gradable"] is False and "score" not in results


def test_what_a_student_writes_stays_text(judge):
    markup = "</failure>]]><b>&amp;é\x1b[31m\x00\uffff"
    report = judge.grade(sgns(f"print({markup!r})\nraise ValueError({markup!r})"))
    spelled = "</failure>]]><b>&amp;é\\x1b[31m\\x00\\uffff"
    assert spelled in rendered("junit", report).find(".//failure").text
    assert spelled in rendered("prairielearn", report)["message"]
    results = rendered("gradescope", report)
    assert spelled in results["output"]
    assert {results[f"{key}_format"] for key in ("output", "test_output", "test_name")} == {"text"}


@pytest.mark.parametrize("form", ["gradescope", "prairielearn"])
def test_results_stay_under_a_megabyte(form):
    loud = Report(verdict=Verdict.RTE, message="😀 " * 10_000, title="Loud", points=1)
    text = FORMATS[form].render([loud] * 12)
    assert len(text.encode()) < 1_000_000
    assert len(json.loads(text)["tests"]) == 12


@pytest.mark.parametrize(("form", "leak"), list(zip(FORMATS, LEAKS, strict=True)))
def test_only_full_gives_a_hidden_case_away(run, secret_pack, tmp_path, form, leak):
    (tmp_path / "a.py").write_text(LEAKS[leak])
    command = "a.py", "--format", form, "--pack", secret_pack, "--seed", SEED
    said = run(*command, "--track", "word2vec", status=1)
    (ElementTree.fromstring if form == "junit" else json.loads)(said)
    assert "hidden case" in said and SECRET not in said and SEED not in said
    assert SECRET in run(*command, "--full", status=1)


def test_a_refused_sandbox_is_no_zero():
    host = [*ORDINARY_USER, *NO_LANDLOCK]
    run = grade(SGNS / "reference.py", "--format", "prairielearn", before=host)
    results = json.loads(run.stdout)
    assert (run.returncode, results["gradable"], "score" in results) == (3, False, False)
    assert "cannot be confined" in run.stderr


def test_the_examples_alone_earn_no_grade(run):
    assert "{" not in run(SGNS / "reference.py", "--format", "gradescope", "--examples", status=2)


# Stands in for the downloads: the new environment borrows this one's packages.
UV = f"""#!/bin/sh
echo "$@" >> "$AUTOGRADER_DIR/uv.log"
if [ "$1" = venv ]; then
    for folder; do :; done
    '{sys.executable}' -m venv --without-pip "$folder"
    cd "$folder"/lib/*/site-packages && echo '{sysconfig.get_path("purelib")}' > borrowed.pth
fi
"""


class Container:
    """A tree laid out as Gradescope's is, from a fresh export."""

    def __init__(self, root, *options):
        self.root = root
        self.exported = grade("export", "gradescope", "--seed", SEED, *options, cwd=root)
        assert self.exported.returncode == 0, self.exported.stderr
        with zipfile.ZipFile(root / "autograder.zip") as archive:
            archive.extractall(root / "source")
        shutil.copy(root / "source/run_autograder", root)
        (root / "bin").mkdir()
        for name, script in {"uv": UV, "apt-get": "#!/bin/sh\nexit 1\n"}.items():
            (root / "bin" / name).write_text(script)
            (root / "bin" / name).chmod(0o755)

    def run(self, script, host=()):
        path = f"{self.root / 'bin'}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
        return subprocess.run(
            [*host, "bash", self.root / script],
            env=os.environ | {"AUTOGRADER_DIR": str(self.root), "PATH": path},
            capture_output=True,
            text=True,
            timeout=200,
        )

    def submit(self, files, host=()):
        folder = self.root / "submission"
        for old in (folder, self.root / "results"):
            shutil.rmtree(old, ignore_errors=True)
        folder.mkdir()
        write(folder, files)
        self.last = self.run("run_autograder", host)
        return json.loads((self.root / "results/results.json").read_text())


@pytest.fixture(scope="module")
def container():
    with tempfile.TemporaryDirectory() as root:
        os.chmod(root, 0o755)  # open to all, as /autograder is and pytest's folders are not
        built = Container(Path(root), "--problem", "sgns-step")
        built.setup = built.run("source/setup.sh")
        assert built.setup.returncode == 0, built.setup.stderr
        yield built


@pytest.mark.slow
def test_setup_installs_the_package_from_the_zip_without_answers(container):
    root = container.root
    (package,) = root.glob("runtime/venv/lib/*/site-packages/grader")
    assert (package / "model/schemas/report.json").exists() and (package / "bundled").is_dir()
    assert not list(package.glob("bundled/*/*/*"))
    assert "reference.py: Accepted" in container.setup.stdout
    assert "download.pytorch.org/whl/cpu" in (root / "uv.log").read_text()
    assert "tensorgrade" not in (root / "source/requirements.txt").read_text()


@pytest.mark.slow
def test_the_pack_and_the_seed_are_private(container):
    assert SEED in container.exported.stderr
    files = [path for path in container.root.rglob("*") if path.is_file() and not path.is_symlink()]
    with_seed = [path for path in files if SEED.encode() in path.read_bytes()]
    assert container.root / "source/settings.json" in with_seed
    source = container.root / "source"
    private = [*with_seed, source, *source.rglob("*"), container.root / "autograder.zip"]
    assert [path for path in private if path.stat().st_mode & 0o077] == []


@needs_root
@pytest.mark.slow
def test_without_landlock_the_seed_is_out_of_reach_and_memory_is_limited(container):
    spy = f"""
        try:
            print(open({str(container.root / "source/settings.json")!r}).read())
        except PermissionError:
            print("refused")
        bytearray(500 << 20)
        """
    output = container.submit({"a.py": sgns(spy)}, NO_LANDLOCK)["output"]
    assert "| refused" in output and SEED not in output
    assert "Memory limit exceeded" in output


@pytest.fixture
def exported(run, runner, tmp_path, monkeypatch, capsys):
    """Exports, and gives a function that runs that autograder here, on the shared fork server."""
    monkeypatch.setattr(autograder, "Judge", partial(Judge, runner=runner))

    def submit(files):
        shutil.rmtree(tmp_path / "submission", ignore_errors=True)
        write(tmp_path / "submission", files)
        autograder.grade(tmp_path)
        results = (tmp_path / "results/results.json").read_text()
        full_suite = results + "".join(capsys.readouterr())
        assert SECRET not in full_suite and SEED not in full_suite
        return json.loads(results)

    def export(*options):
        run("export", "gradescope", "--seed", SEED, *options)
        shutil.unpack_archive(tmp_path / "autograder.zip", tmp_path / "source")
        return submit

    return export


def test_a_submission_without_code_is_told_what_to_send(exported, pack):
    results = exported("--pack", pack)({"report.pdf": "%PDF", ".ipynb_checkpoints/a.py": RIGHT})
    assert (results["score"], results["tests"][0]["max_score"]) == (0, 10)
    said = " ".join(results["output"].split())
    assert "report.pdf" in said and "defines sgns_sgd_step" in said


def test_a_grader_that_cannot_start_leaves_results_without_a_score(container):
    runtime = container.root / "runtime"
    moved = runtime.rename(container.root / "moved")
    try:
        results = container.submit({"a.py": RIGHT})
    finally:
        moved.rename(runtime)
    assert "score" not in results and "not of your code" in results["output"]


def test_a_track_takes_the_best_files_and_gives_nothing_away(exported, secret_pack, tmp_path):
    for folder in ("problem", "solutions", "testcases"):
        shutil.copytree(ROOT / folder / "sgns-loss", secret_pack / folder / "sgns-loss")
    submit = exported("--pack", secret_pack, "--track", "word2vec")
    assert SECRET in (tmp_path / "source/pack/testcases/sgns-step/cases.json").read_text()

    files = {
        "a.py": "def sgns_loss(*_): return 0",
        "hw/b.ipynb": notebook(LOSS),
        "__MACOSX/._a.py": "\0",
    }
    files |= {f"{number}.py": "import sgns_sgd_step" for number in range(5)}
    results = submit(files | {f"{name}.py": code for name, code in LEAKS.items()})
    assert 10 < results["score"] < 20
    said = " ".join(results["output"].split())
    assert "counts is hw/b.ipynb" in said and "hidden case" in said


def test_the_runner_carries_the_skeleton_and_the_references_that_its_own_needs(exported, tmp_path):
    submit = exported("--pack", PACK, "--problem", "classifier-loss")
    autograder.check(tmp_path)
    assert not (tmp_path / "source/pack/testcases/standardize").exists()
    mentions = {f"{n}.ipynb": notebook("from tinynet import *", "classifier_loss()") for n in "abc"}
    results = submit({"hw.zip": zipped(SUMMED | mentions)})
    assert results["score"] == 2.5 and "Mistake: summed" in results["output"]
    assert "Graded: hw/tinynet/models/classifier.py" in results["output"]
    assert "Several" not in results["output"] and "drafts" not in results["output"]


@pytest.mark.parametrize(
    ("option", "visibility"),
    [("until-due", "after_due_date"), ("until-published", "after_published")],
)
@pytest.mark.slow
def test_what_is_visible_tells_nothing_of_a_withheld_group(exported, option, visibility):
    submit = exported("--pack", PACK, "--problem", "standardize", "--withhold", option)

    def seen_and_score(on_hidden, code=FEATURES):
        """Every shown batch has at most 5 rows."""
        code = code.replace("    mean,", f"    if len(x) > 5: {on_hidden}\n    mean,")
        results = submit({"a.py": code, "b.py": code.replace(on_hidden, "return x")})
        tests, score = results.pop("tests"), results.pop("score")
        assert sum(test["score"] for test in tests) == score
        assert sum(test["max_score"] for test in tests) == 10
        later = [test["name"] for test in tests if test.get("visibility") == visibility]
        assert later == ["Standardize: random", "Standardize: the whole report"]
        return (results, [test for test in tests if "visibility" not in test]), score

    endings = ("pass", "return -x", "raise KeyError", "__import__('os')._exit(0)")
    seen, scores = zip(*map(seen_and_score, endings), strict=True)
    assert scores == (10, 5, 5, 5) and all(each == seen[0] for each in seen)
    wrong, crashing = (seen_and_score(ending, UNSCALED)[0] for ending in endings[::3])
    assert wrong == crashing and "variance-used" in wrong[0]["output"]


@pytest.mark.slow
def test_a_file_that_never_ends_costs_only_its_own_problem(runner):
    judge = Judge(PACK, time_limit=1000, runner=runner)
    sleeper = SOLVED[PLACES["class-scores"]].replace("return", "__import__('time').sleep(9999);")
    problems = [judge.pack.problem(slug) for slug in ("class-scores", "standardize")]
    schedule = Schedule(
        judge, Submission.of(SOLVED | {"tinynet/layers.py": sleeper}), problems, 1000
    )
    for problem in problems:
        judge.suite(problem.slug)
    schedule.search(time.monotonic())  # with no time, it is left to the grades
    *_, (endless, right) = schedule.standings(time.monotonic() + 6)
    assert (endless.verdict, endless.points, right.verdict) == ("TLE", 10, "AC")
    assert "time ran out" in endless.message


def test_a_timeout_that_is_too_short_is_warned_of(run, pack):
    said = run("export", "gradescope", "--pack", pack, "--time-limit", 1000)
    assert "timeout of 10 minutes" in said and "Raise the timeout" in said


@pytest.mark.parametrize("track", ["Word2Vec", "Likelihood"])
def test_each_bundled_track_fits_the_default_timeout(judge, track):
    assert minutes_needed(judge.pack.track(track), None) <= 10


def test_a_step_that_cannot_be_read_is_not_left_out_of_an_export(run, pack, tmp_path):
    shutil.copytree(ROOT / "problem/sgns-loss", pack / "problem/sgns-loss")
    manifest = pack / "problem/sgns-loss/problem.toml"
    manifest.write_text(manifest.read_text().replace("difficulty", "dificulty"))
    for kind, *options in (["gradescope", "--track", "word2vec"], ["student"]):
        assert "sgns-loss/problem.toml" in run(
            "export", kind, *options, "--pack", pack, "--output", "out", status=3
        )
        assert not (tmp_path / "out").exists()


def test_a_pack_whose_answers_are_stale_is_not_exported(run, pack, tmp_path):
    (pack / "solutions/sgns-step/reference.py").write_text(sgns("return right(*args[:-1], 2 * lr)"))
    for kind in ("gradescope", "student"):
        assert "grade cases" in run("export", kind, "--pack", pack, "--output", "out", status=3)
        assert not (tmp_path / "out").exists()


def test_a_broken_pack_is_not_exported(run, pack, tmp_path):
    (pack / "testcases/sgns-step/cases.json").write_text("{")
    for kind in ("gradescope", "student"):
        assert "cases.json" in run("export", kind, "--pack", pack, "--output", "out", status=3)
        assert not (tmp_path / "out").exists()


def test_the_student_pack_holds_shown_cases_alone_and_grades(run, secret_pack, tmp_path):
    out = tmp_path / "student-pack"
    (secret_pack / "problem/sgns-step/.notes").write_text(SECRET)
    run("export", "student", "--pack", secret_pack)
    files = [path for path in out.rglob("*") if path.is_file()]
    private = [path for path in files if not path.is_relative_to(out / "problem")]
    assert private == [out / "testcases/sgns-step/cases.json"]
    assert not any(SECRET.encode() in path.read_bytes() for path in files)

    report = json.loads(run(SGNS / "reference.py", "--pack", out, "--format", "json"))
    assert (report["verdict"], report["partial"], report["score"]) == ("AC", True, 1)
    assert len(report["groups"]) > 1 and not any(group["hidden"] for group in report["groups"])

    again = "export", "student", "--pack", secret_pack, "--with-rules"
    run(*again, status=2)
    run(*again, "--output", "more")
    assert (tmp_path / "more/testcases/sgns-step/rules.py").exists()


def test_a_misnamed_file_costs_no_attempt(run):
    said = run("submission.py", "--format", "prairielearn", status=1)
    assert json.loads(said)["gradable"] is False and "no file called" in said
