"""The installed command, as a learner runs it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from click.testing import CliRunner
from hosts import needs_sandbox
from support import GRADE, RIGHT, ROOT, SGNS, WRONG, grade, notebook, sgns, wait_for, write

from grader.formats import text
from grader.formats.statement import with_plain_maths
from grader.frontends.cli import command
from grader.grading.compare import tell_apart
from grader.model import schemas
from grader.pack import Pack


@needs_sandbox
def test_a_right_file_in_an_awkward_place(tmp_path):
    folder = tmp_path / "mes données"
    folder.mkdir()
    for name in ("random.py", "torch.py", "numpy.py", "json.py"):
        (folder / name).write_text("raise SystemExit('shadowed')")
    (folder / "My Solution (1).PY").write_text("import random\n" + RIGHT)
    done = grade("My Solution (1).PY", cwd=folder, env={"PYTHONOPTIMIZE": "1"})
    assert (done.returncode, done.stderr) == (0, "")
    assert re.fullmatch(r"SGNS Step: Accepted \((\d+) of \1 cases\)\n", done.stdout)


@needs_sandbox
def test_the_readme_shows_a_real_failure(tmp_path):
    readme = (ROOT / "README.md").read_text()
    shown = re.search(r"\$ grade submission.py\n(.*?)```", readme, re.DOTALL)[1]
    (tmp_path / "submission.py").write_text((SGNS / "wrong/repeats-overwritten.py").read_text())
    done = grade(tmp_path / "submission.py", "--seed", 1)
    assert (done.returncode, done.stdout) == (1, shown)


def test_json_of_a_notebook(tmp_path):
    (tmp_path / "work.ipynb").write_text(notebook("print('noise')", WRONG))
    done = grade(tmp_path / "work.ipynb", "--format", "json", "--full", "--seed", 7)
    report = json.loads(done.stdout)
    assert schemas.violation("report", report) is None
    assert (done.returncode, report["verdict"], report["seed"]) == (1, "WA", 7)
    assert report["diagnosis"]["id"] == "repeats-overwritten"
    assert len(report["cases"]) == report["total"]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.slow
def test_examples_show_what_was_printed_as_text(tmp_path, encoding):
    source = sgns(r"print('σ [red]\x1b[2J', lr)" + "\nreturn right(*args)")
    (tmp_path / "a.py").write_text(source, encoding="utf-8")
    done = grade(tmp_path / "a.py", "--examples", env={"PYTHONIOENCODING": encoding})
    assert done.returncode == 0 and "(3 of 3 cases)" in done.stdout
    assert r"| \u03c3 [red]\x1b[2J 0.05" in done.stdout


def test_a_track_gives_one_report_for_each_step(run, tmp_path):
    steps = [ROOT / "solutions" / slug / "reference.py" for slug in ("subsampling", "sgns-step")]
    (tmp_path / "a.py").write_text("\n".join(path.read_text() for path in steps))
    reports = json.loads(run("a.py", "--track", "word2vec", "--format", "json", status=1))
    assert [report["verdict"] for report in reports] == ["AC", "CE", "CE", "CE", "CE", "AC"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py"], "no file called missing.py"),
        (["lst"], "Did you mean `grade list`"),
        ([SGNS / "reference.py", "--problem", "sgns"], "Did you mean sgns-step"),
        ([SGNS / "reference.py", "--time-limit", "nan"], "not a time"),
        ([SGNS / "reference.py", "--problem", "a", "--track", "b"], "not both"),
        ([SGNS / "reference.py", "--problem", "a", "--problem=b"], "--problem takes one value"),
        (["--seed", 1, SGNS / "reference.py", "--seed", 2], "--seed takes one value"),
        (["batch", SGNS, "--track", "a", "--track", "b"], "--track takes one value"),
        (["export", "student", "--output", "a", "--output", "b"], "--output takes one value"),
        (["show", "sgns-step", "--hint", "--hint", 2], "--hint takes one value"),
        (["list", "nothing-like-it"], "The tracks: Tensors, Losses"),
        (["show", "../sgns-step"], "no problem called"),
        (["show", "sgns-step", "--hint", 4], "has 3 hints"),
    ],
)
@pytest.mark.slow
def test_wrong_usage(arguments, message):
    done = grade(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_an_option_may_repeat_its_value():
    assert "Hint 1 of 3" in grade("show", "sgns-step", "--hint", "--hint", "01").stdout


@pytest.mark.parametrize(
    ("closed", "file", "status"),
    [
        ("<&-", "reference.py", 0),
        ("2>&-", "wrong/repeats-overwritten.py", 1),
        ("<&- >&- 2>&-", "reference.py", 0),
    ],
)
@pytest.mark.slow
def test_a_closed_stream_changes_no_verdict(closed, file, status):
    done = grade(SGNS / file, before=["sh", "-c", f'exec "$@" {closed}', "sh"])
    assert (done.returncode, done.stderr) == (status, "")
    assert done.stdout.startswith("SGNS Step: ") == (" >&-" not in closed)


def test_a_reader_that_leaves_changes_no_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([GRADE, SGNS / "reference.py"], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_start_leaves_no_file_where_it_cannot_write(tmp_path):
    no_room = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"]
    done = grade("start", "sgns-step", cwd=tmp_path, before=no_room)
    assert done.returncode == 3 and "too large" in done.stderr
    assert not list(tmp_path.iterdir())


def test_list_shows_tracks_and_steps():
    listed = grade("list").stdout
    assert re.search(r"Word2Vec.*\n +1 +subsampling(.*\n){5} +6 +sgns-step +SGNS Step", listed)
    assert re.search(r"\n\nLikelihood.*\n +1 +logistic-nll", listed)


@pytest.mark.parametrize(
    ("words", "slugs"),
    [
        (["word2vec"], Pack().steps("Word2Vec")),
        (["SGNS"], ["sgns-loss", "sgns-step"]),
        (["sgd_step", "word2vec"], ["sgns-step"]),
    ],
)
def test_list_takes_a_track_or_words(words, slugs):
    listed = CliRunner().invoke(command, ["list", *words]).stdout
    assert re.findall(r"^ +\d+  (\S+)", listed, re.MULTILINE) == slugs


def test_list_marks_what_a_learner_has_solved_in_this_folder(run, tmp_path):
    loss = (ROOT / "solutions/sgns-loss/reference.py").read_text()
    write(tmp_path, {"other.py": loss, "sgns-step.py": RIGHT})

    def solved_after(*arguments):
        run(*arguments)
        return re.findall(r"\d  (\S+).* solved\n", run("list", "sgns"))

    assert solved_after("other.py") == []
    assert solved_after("sgns-step.py", "--examples") == []
    assert len(list(tmp_path.iterdir())) == 2
    assert solved_after("sgns-step.py") == ["sgns-step"]
    assert solved_after("other.py") == ["sgns-loss", "sgns-step"]


def test_show_gives_the_solution_where_the_pack_has_it(pack):
    asked = ["show", "sgns-step", "--solution", "--pack", str(pack)]
    assert CliRunner().invoke(command, asked).stdout == RIGHT
    shutil.rmtree(pack / "solutions")
    done = CliRunner().invoke(command, asked)
    assert (done.exit_code, done.stdout) == (1, "") and "no solution" in done.stderr


def test_list_names_a_broken_problem_and_lists_the_others(pack):
    (pack / "problem/typo").mkdir()
    (pack / "problem/typo/problem.toml").write_text("title = ")
    done = grade("list", "--pack", pack)
    assert done.returncode == 0 and "sgns-step" in done.stdout
    assert "typo is left out. problem/typo/problem.toml" in done.stderr


def test_show_gives_hints_one_at_a_time():
    statement, hint = grade("show", "sgns-step").stdout, grade("show", "sgns-step", "--hint", 2)
    assert "sgns_sgd_step" in statement and "σ(" in statement
    assert "\\" not in statement and "Total the output" not in statement
    assert "Total the output" in " ".join(hint.stdout.split()) and "two phases" not in hint.stdout


def test_maths_reads_as_text_and_code_is_left_alone():
    written = with_plain_maths(r"$\frac{1}{1 + e^{-s}}$ and $\lVert x \rVert$ cost `$5 or $6`")
    assert written == "1/(1 + e^(-s)) and ‖x‖ cost `$5 or $6`"
    written = with_plain_maths(r"$\frac{1}{N} \sum_i y_{ic} \log p \le \lambda \cdot a$")
    assert written == r"(1/N) ∑\_i y\_ic log p ≤ λ · a"
    written = with_plain_maths(r"$\begin{cases} x + 1 & x > 0 \\ e^x & \text{else} \end{cases}$")
    assert written == r"x + 1 (x \> 0); e^x (else)"
    assert with_plain_maths(r"$a = b \qquad c = d$") == "a = b \u00a0\u00a0\u00a0 c = d"


def test_two_numbers_never_print_alike():
    assert len(set(tell_apart(0.436376449, 0.4363764524))) == 2
    assert len(set(tell_apart(1.0, 1 + 2e-16))) == 2


def test_start_never_overwrites(tmp_path):
    assert grade("start", "sgns-step", cwd=tmp_path).returncode == 0
    draft = tmp_path / "sgns-step.py"
    assert draft.read_text() == (ROOT / "problem/sgns-step/starter.py").read_text()
    draft.write_text("mine")
    again = grade("start", "sgns-step", cwd=tmp_path)
    assert (again.returncode, draft.read_text()) == (1, "mine")


def test_a_broken_pack_is_a_judge_error(pack):
    shutil.copy(SGNS / "reference.py", pack / "testcases/sgns-step/cases.json")
    done = grade(SGNS / "reference.py", "--pack", pack)
    assert done.returncode == 3 and "testcases/sgns-step/cases.json" in done.stdout


@pytest.mark.parametrize(
    "body",
    ["return {'W_in': -W_in, 'W_out': -W_out}", "print('x\\n' * 999)\nraise OSError('y' * 9999)"],
)
def test_a_failure_fits_one_screen(judge, body):
    lines = text.render(judge.grade(sgns(body)).for_learner(), 80).plain.splitlines()
    assert len(lines) <= 32 and max(map(len, lines)) <= 80


@pytest.mark.slow
def test_watch_grades_every_kind_of_save(tmp_path):
    file, backup = tmp_path / "a.py", tmp_path / "a.py~"

    def by_renaming(source):
        backup.write_text(source)
        backup.replace(file)

    def by_moving_away(source):
        file.replace(backup)
        time.sleep(0.1)
        file.write_text(source)

    def has_begun(process):
        with suppress(psutil.NoSuchProcess):
            return process.num_threads() > 1

    def after_a_loop(source):
        starts_a_thread = "import threading\nthreading.Thread(target=time.sleep, args=[99]).start()"
        file.write_text(sgns("while True: pass", starts_a_thread))
        family = psutil.Process(command.pid).children
        wait_for(lambda: any(map(has_begun, family(recursive=True))))
        file.write_text(source)

    file.write_text("def (")
    with subprocess.Popen(
        [GRADE, file, "--watch", "--format", "json", "--time-limit", "1000"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        verdicts = [json.loads(command.stdout.readline())["verdict"]]
        saves = [
            (file.write_text, RIGHT),
            (by_renaming, WRONG),
            (by_moving_away, RIGHT),
            (after_a_loop, WRONG),
        ]
        for save, source in saves:
            save(source)
            verdicts.append(json.loads(command.stdout.readline())["verdict"])
        command.send_signal(signal.SIGINT)
        assert command.stdout.read() == b""
    assert (verdicts, command.returncode) == (["CE", "AC", "WA", "AC", "WA"], 130)


def test_the_judge_imports_no_torch():
    verdict = "grader.Judge(sandbox='auto').grade(sys.argv[1]).verdict"
    check = f"import sys, grader\nprint({verdict}, *sys.modules)"
    done = subprocess.run([sys.executable, "-c", check, WRONG], capture_output=True, text=True)
    verdict, *modules = done.stdout.split()
    assert verdict == "WA" and "numpy" in modules and "torch" not in modules
