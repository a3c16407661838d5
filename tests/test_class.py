"""`grade class`, on the assignment of docs/example-pack."""

import csv
import io
import json
import os
import re
import shlex
import shutil
from types import SimpleNamespace

import pytest
from classifier import FEATURES, PACK, RINGS, SOLVED, SUMMED, UNSCALED, table, totals
from hosts import NO_LANDLOCK, needs_root
from support import ROOT, grade, notebook, write, zipped

from grader.frontends.course import download, marking
from grader.frontends.course.gradebook import Gradebook
from grader.frontends.course.grades import Line
from grader.frontends.course.record import Mark
from grader.frontends.files.archive import BadSource

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Classifier (71),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,30.00,(read only)
"Lee, Ann",11,007,alee,A,4.50,,90.00
"Lee, Ann",12,008,alee2,A,3.00,,60.00
"Núñez, José",13,009,jn,A,,EX,
"Park, Dee",14,010,dp,A,5.00,,100.00
"Student, Test",99,,4f1c,A,,,
"""
WORKSHEET = """\
\ufeffIdentifier,"Full name",Status,Group,Grade,"Maximum Grade","Last modified (grade)"
"Participant 11","Ann Lee","Submitted for grading - 2 hours 5 mins late",Red,,100.00,-
"Participant 12","Ann Lee","Submitted for grading",Red,,100.00,-
"Participant 13","=1+1 Park","No submission",Blue,,100.00,-
"""
MOODLE = """\
"First name","Last name","ID number","Email address","Assignment: HW 1 (Real)","Course total (Real)"
Ann,Lee,1,a@example.org,-,-
Ann,Lee,2,b@example.org,-,-
José,Núñez,3,jn@example.org,-,-
"""


def test_the_walk_through_the_docs(run, tmp_path):
    shutil.copytree(PACK, tmp_path / "docs/example-pack")
    uploads = {
        "leeann_11_501_hw.zip": zipped({f"hw/{name}": text for name, text in SOLVED.items()}),
        "leeann_LATE_12_502_hw-1.zip": zipped(SUMMED),
        "núñezjosé_13_503_features-1.py": FEATURES,
        "núñezjosé_13_504_report.pdf": "%PDF",
    }
    write(tmp_path, {"submissions.zip": zipped(uploads), "export.csv": CANVAS})
    write(tmp_path / "classifier", SOLVED)
    models = {
        "leeann_11_601_hw.zip": zipped(RINGS),
        "parkdee_LATE_14_602_model.py": RINGS["model.py"],
    }
    write(tmp_path, {"rings.zip": zipped(models)})
    page = (ROOT / "docs/class.md").read_text("utf-8")
    blocks = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL)).replace("\\\n", "")
    steps = re.findall(r"^\$ grade (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.MULTILINE)
    assert len(steps) >= 7
    for words, shown in steps:
        if "--student" in words:  # as the page tells
            uploads["leeann_LATE_12_502_hw-1.zip"] = zipped(SOLVED)
        said = run(*shlex.split(words))
        assert all(part.strip() in said for part in shown.split("...\n")), said
        write(tmp_path, {"submissions.zip": zipped(uploads)})
        if "--manual" in words:
            marked = re.findall(r"```csv\n(.*?)```", page, re.DOTALL)[-1]
            write(tmp_path, {"rings-graded/grades.csv": marked})
        if "--gradebook" in words and "Since" not in said:
            first = {p.name: p.read_text("utf-8") for p in (tmp_path / "graded").rglob("*.*")}

    assert first["grades.csv"] in page
    assert first["gradebook.csv"].splitlines()[:5:3] == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Classifier (71)",
        '"Lee, Ann",11,007,alee,A,30',
    ]
    own = first["leeann_12.html"]
    assert "Mistake: summed" in own and "22.5 of 30" in own and "handed in late" in own
    assert str(json.loads(first["run.json"])["seed"]) not in own + first["overview.html"]
    assert "random-2" not in own and "núñez" not in own
    assert re.search(r"summed.*?leeann_12\.html.*?<h2>", first["overview.html"], re.DOTALL)
    late = (tmp_path / "rings-graded/feedback/parkdee_14.html").read_text("utf-8")
    assert "needs your model.pth" in late and "Your checkpoint is missing." in late
    assert not (tmp_path / "graded/record").stat().st_mode & 0o077


def test_everyone_has_a_row_and_a_page_and_text_stays_text(first_step, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    entries = {
        "ann.py": FEATURES,
        "ann.pdf": "",
        "Ann/hw.ipynb": notebook(FEATURES),
        "=cmd().py": UNSCALED,
        f"{markup}.py": f"def standardize(x):\n    raise ValueError({markup!r})",
        "broken.zip": "PK",
        "rar.rar": "Rar!",
        ".dot/a.py": FEATURES,
        ".git/config": "",
    }
    write(tmp_path / "in", entries)
    (tmp_path / "in/empty").mkdir()
    (tmp_path / "in/link").symlink_to(tmp_path / "in/Ann")
    assert "link, standardize: The download cannot be read" in first_step(status=3)
    assert totals(tmp_path) == {"ann": "10", "Ann": "10", ".dot": "10", "link": ""} | dict.fromkeys(
        ["'=cmd()", markup, "broken", "rar", "empty"], "0"
    )
    pages = {p.name.casefold(): p.read_text("utf-8") for p in tmp_path.glob("out/feedback/*")}
    assert (
        len(pages) == 9 and "not a zip" in pages["broken.html"] and "rar.rar" in pages["rar.html"]
    )
    assert "<img" not in "".join(pages.values()) + (tmp_path / "out/overview.html").read_text()


def test_a_judge_error_leaves_the_cell_and_the_total_empty_until_it_is_fixed(first_step, tmp_path):
    write(tmp_path, {"in/leeann_11_1_a.zip": zipped(SOLVED), "export.csv": CANVAS})
    cases = tmp_path / "pack/testcases/class-scores/cases.json"
    sound = cases.read_text()
    cases.write_text("{")
    more = "--problem", "class-scores", "--gradebook", "export.csv", "--column", "quiz"
    assert "class-scores/cases.json" in first_step(*more, status=3)
    assert table(tmp_path / "out/grades.csv")[1] == ["leeann", "11", "no", "10", "", ""]
    assert [row[-1] for row in table(tmp_path / "out/gradebook.csv")][:3] == [
        "Quiz (70)",
        "5.00",
        "4.50",
    ]
    assert "not of your code" in (tmp_path / "out/feedback/leeann_11.html").read_text("utf-8")
    cases.write_text(sound)
    said = first_step(*more, "--scale")
    assert "not graded to 10, as the problem changed" in said and "5 replaces the 4.50" in said


def test_a_second_run_grades_only_what_changed_and_says_why(first_step, tmp_path):
    write(tmp_path / "in", {"ann.py": UNSCALED, "bob.py": FEATURES, "cy.py": FEATURES})
    first_step()
    record = tmp_path / "out/record/run.json"
    seed = json.loads(record.read_text())["seed"]
    said = first_step()
    assert "Graded 0, and kept 3" in said and "No one's points have moved" in said
    assert "another seed" in first_step("--seed", seed + 1, status=2)

    write(tmp_path / "in", {"ann.py": FEATURES, "dee.py": FEATURES})
    (tmp_path / "in/cy.py").unlink()
    assert "differs from the record, from 0 to 10" in first_step("--student", "Ann")
    said = first_step()
    assert "Graded 2, and kept 1" in said and "bob" not in said
    assert "ann, standardize: 0 to 10, as their files changed" in said
    assert "dee: new" in said and "cy: no longer in SOURCE" in said
    assert not (tmp_path / "out/feedback/cy.html").exists()

    with (tmp_path / "pack/problem/standardize/problem.toml").open("r+") as manifest:
        text = manifest.read()
        manifest.seek(0)
        manifest.write(f"points = 4\n{text}")
    assert "bob, standardize: 10 to 4, as the problem changed" in first_step()
    assert json.loads(record.read_text())["seed"] == seed
    record.write_text("{")
    assert "damaged" in first_step(status=2)


def test_a_second_ending_is_passed_over(first_step, tmp_path):
    write(tmp_path / "in", {"a_1_5_a.ipynb.json": notebook(FEATURES), "b_2_6_a.py.txt": FEATURES})
    first_step()
    assert totals(tmp_path) == {"a": "10", "b": "10"}


def test_rival_answers_wait_for_the_teacher(first_step, run, tmp_path):
    for name, own in {"ann": UNSCALED, "bob": UNSCALED, "cy": FEATURES}.items():
        write(tmp_path / "in" / name, {"answers.py": own, "Solutions (1).py": FEATURES})
    said = first_step(status=1)
    assert "ann, standardize: Solutions (1).py earns 10, answers.py earns 0" in said
    assert totals(tmp_path) == {"ann": "", "bob": "", "cy": "10"}
    page = (tmp_path / "out/feedback/ann.html").read_text("utf-8")
    assert "Wrong answer" in page and "staff decide" in page and "fault of the grader" not in page
    assert "answers.py earns 0" in first_step("--student", "ann")
    assert "counts is Solutions (1).py" in run("in/ann", "--pack", "pack").splitlines()[2]

    grades = tmp_path / "out/grades.csv"
    grades.write_text(grades.read_text().replace("ann,,,,", "ann,,,3,"))
    said = first_step(status=1)
    assert "Graded 0" in said and "ann, standardize: Sol" not in said
    assert "not graded to 0, as --ignore changed" in first_step("--ignore", "solutions.py")
    first_step()
    assert totals(tmp_path) == {"ann": "3", "bob": "0", "cy": "10"}


def test_the_courses_file_earns_nothing_by_default_even_alone(first_step, tmp_path):
    write(tmp_path / "in/ann", {"answers.py": UNSCALED, "solutions.py": FEATURES})
    write(tmp_path / "in/bob", {"answers.py": "", "solutions.py": FEATURES})
    write(tmp_path / "in/cy", {"solutions.py": f"{FEATURES}# my own"})
    assert "bob, standardize: solutions.py earns 10" in first_step(status=1)
    assert totals(tmp_path) == {"ann": "", "bob": "", "cy": "10"}


def test_a_page_can_show_the_faulty_line(first_step, tmp_path):
    write(tmp_path / "in/ann", SOLVED | {"tinynet/features.py": FEATURES.replace("x - m", "x + m")})
    first_step("--locate")
    assert "features.py, line 8" in (tmp_path / "out/feedback/ann.html").read_text("utf-8")


def test_an_interrupted_run_goes_on(first_step, tmp_path, monkeypatch):
    write(tmp_path / "in", {f"{name}.py": f"{FEATURES}# {name}" for name in "abc"})
    grades, real = [], marking.grade_or_judge_error

    def stopping(judge, *rest):
        grades.append(judge.seed)
        if len(grades) == 3:
            raise KeyboardInterrupt
        return real(judge, *rest)

    monkeypatch.setattr(marking, "grade_or_judge_error", stopping)
    first_step("--jobs", 1, status=130)
    assert not (tmp_path / "out/grades.csv").exists()
    first_step()
    assert totals(tmp_path) == dict.fromkeys("abc", "10") and grades == [grades[0]] * 4


def filled(tmp_path, export, entries, column=None):
    """With 1 point for the first student, 2 for the second, and so on."""
    write(tmp_path, {"export.csv": export} | {f"in/{name}": "" for name in entries})
    with download.opened(tmp_path / "in", download.AnswerSearch(["f"])) as found:
        students = found.students
        book = Gradebook(tmp_path / "export.csv", column, ["Classifier"], students)
    lines = [Line(s, None, {"a": Mark(None, "AC", n)}) for n, s in enumerate(students, start=1)]
    done = book.fill(lines, scale=1)
    rows = list(csv.DictReader(io.StringIO(done.text)))
    late = [book.is_late(student) for student in students]
    return SimpleNamespace(**vars(done), cells=[row[book.title] for row in rows], late=late)


@pytest.mark.parametrize(
    "saved",
    [
        CANVAS,
        CANVAS.replace("\n", "\r\n").encode("utf-8-sig"),
        re.sub(r",(?! [A-Z])", ";", CANVAS).replace(".", ","),
        re.sub(r",(?! [A-Z])", "\t", CANVAS).encode("utf-16"),
        CANVAS.replace(",12,", ",12.0,"),
        f"My class\n\n{CANVAS},,,\n",
    ],
)
def test_canvas_is_matched_by_id_or_login_however_it_was_saved(tmp_path, saved):
    book = filled(tmp_path, saved, ["alee.py", "leeann_12_1_a.py", "x_13_2_a.py", "y_15_3_a.py"])
    assert book.cells[2:] == ["1", "2", "EX", "", ""] and book.missing == ["Park, Dee"]
    assert [remark.partition(":")[0] for remark in book.remarks] == ["x (13)", "y (15)"]


def test_moodles_worksheet_tells_namesakes_apart_and_gives_lateness(tmp_path):
    book = filled(tmp_path, WORKSHEET, [f"Ann Lee_{n}_assignsubmission_file_/a" for n in (11, 12)])
    assert (book.cells, book.late, book.missing) == (["1", "2", ""], [True, False], ["=1+1 Park"])
    assert "'=1+1 Park" in book.text and book.text.count(",-\n") == 3


def test_a_moodle_draft_is_listed_and_not_filled(tmp_path):
    export = WORKSHEET.replace('"Submitted for grading",', '"Draft (not submitted)",')
    book = filled(tmp_path, export, [f"Ann Lee_{n}_assignsubmission_file_/a" for n in (11, 12)])
    assert book.cells == ["1", "", ""] and "Ann Lee (12): is a draft" in book.remarks[0]


def test_a_gradebook_keeps_no_other_grades(tmp_path):
    book = filled(tmp_path, MOODLE, ["Jose Nunez_13_assignsubmission_file_/a"])
    assert book.text.splitlines()[::3] == [
        "First name,Last name,ID number,Email address,Assignment: HW 1 (Real)",
        "José,Núñez,3,jn@example.org,1",
    ]


def test_anonymous_ids_cannot_be_matched(tmp_path):
    with pytest.raises(BadSource, match="anonymous ids, which cannot be matched"):
        filled(tmp_path, CANVAS, ["anon_Ab3xZ_801_a.py"])


def test_a_moodle_groups_id_is_no_participants(tmp_path):
    book = filled(tmp_path, WORKSHEET, ["Red_13_assignsubmission_file/a"])
    assert book.cells == ["1", "1", ""]


def test_namesakes_in_a_gradebook_without_ids_are_never_guessed(tmp_path):
    entries = ["Ann Lee_11_assignsubmission_file_/a", "Jose Nunez_13_assignsubmission_file_/a"]
    book = filled(tmp_path, MOODLE, entries)
    assert book.cells == ["-", "-", "2"] and "Ann Lee (11): fits no row" in book.remarks[0]


@pytest.mark.parametrize(
    ("export", "column", "cause"),
    [
        (CANVAS.replace("Classifier", "HW"), None, r"--column. There are: 'Quiz \(70\)', 'HW"),
        (CANVAS, "Current Score", "--column"),
        (CANVAS.encode("cp1252"), None, "UTF-8"),
        (CANVAS.replace('"Park, Dee"', "Park, Dee"), None, "more cells"),
        (CANVAS.replace(",11,", ",21,"), None, "No one in SOURCE"),
        ("name,points\n", None, "not a gradebook"),
    ],
)
def test_a_gradebook_that_would_take_a_guess_is_refused(tmp_path, export, column, cause):
    with pytest.raises(BadSource, match=cause):
        filled(tmp_path, export, ["leeann_11_1_a.py"], column)


@needs_root
def test_without_landlock_a_source_that_anyone_can_read_is_refused(tmp_path):
    words = "class", ROOT / "docs/example-pack/solutions", "--problem", "sgns-step"
    if not all(folder.stat().st_mode & os.X_OK for folder in words[1].parents):
        pytest.skip("the checkout is private")
    refused = grade(*words, "--output", tmp_path / "out", before=NO_LANDLOCK)
    assert refused.returncode == 3 and "chmod go-rwx" in refused.stderr
    assert not (tmp_path / "out").exists()
