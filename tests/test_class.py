"""`grade class`, on the assignment of docs/example-pack."""

import csv
import io
import json
import os
import re
import shlex
import shutil
import zipfile
from functools import partial
from types import SimpleNamespace

import pytest
from classifier import FEATURES, PACK, SOLVED, SUMMED, UNSCALED
from hosts import NO_LANDLOCK, needs_root
from support import ROOT, grade, notebook, write, zipped

from grader.frontends.course import marking
from grader.frontends.course.download import students_in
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


@pytest.fixture
def first_step(run, tmp_path):
    """Grades the folder `in` on one problem of a copy of the pack."""
    shutil.copytree(PACK, tmp_path / "pack")
    words = "class in --problem standardize --pack pack --output out"
    return partial(run, *words.split())


def table(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8"))))


def totals(folder):
    return {row[0]: row[-1] for row in table(folder / "out/grades.csv")[1:]}


def found_in(source):
    with students_in(source) as students:
        return [(each.name, each.id, each.late, sorted(each.files())) for each in students]


def test_the_walk_through_the_docs(run, tmp_path):
    shutil.copytree(PACK, tmp_path / "docs/example-pack")
    download = {
        "leeann_11_501_hw.zip": zipped({f"hw/{name}": text for name, text in SOLVED.items()}),
        "leeann_LATE_12_502_hw-1.zip": zipped(SUMMED),
        "núñezjosé_13_503_features-1.py": FEATURES,
        "núñezjosé_13_504_report.pdf": "%PDF",
    }
    write(tmp_path, {"submissions.zip": zipped(download), "export.csv": CANVAS})
    write(tmp_path / "classifier", SOLVED)
    page = (ROOT / "docs/class.md").read_text("utf-8")
    blocks = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL)).replace("\\\n", "")
    steps = re.findall(r"^\$ grade (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.MULTILINE)
    assert len(steps) >= 5
    for words, shown in steps:
        if "--student" in words:  # as the page tells
            download["leeann_LATE_12_502_hw-1.zip"] = zipped(SOLVED)
        said = run(*shlex.split(words))
        assert all(part.strip() in said for part in shown.split("...\n")), said
        write(tmp_path, {"submissions.zip": zipped(download)})
        if "--gradebook" in words and "Since" not in said:
            first = {p.name: p.read_text("utf-8") for p in (tmp_path / "graded").rglob("*.*")}

    assert first["grades.csv"] in page
    assert first["gradebook.csv"] == CANVAS.replace(",,90", ",30,90").replace(",,60", ",22.5,60")
    own = first["leeann_12.html"]
    assert "Mistake: summed" in own and "22.5 of 30" in own and "handed in late" in own
    assert str(json.loads(first["run.json"])["seed"]) not in own + first["overview.html"]
    assert "random-2" not in own and "núñez" not in own
    assert re.search(r"summed.*?leeann_12\.html.*?<h2>", first["overview.html"], re.DOTALL)
    assert not (tmp_path / "graded/record").stat().st_mode & 0o077


def test_canvas_names(tmp_path):
    names = [
        "lee_ann_LATE_11_501_layers-1.py",
        "lee_ann_LATE_11_502_table-2.npy",
        "kim_12_503_hw_2_1_final.py",
        "kim_12_504_part-1.py",
        "kim_12_505_part-2.py",
        "ng_13_506_a.py",
        "ng_13_507_a-1.py",
        "park_14_text.html",
        "LATE_anon_Ab3xZ_508_a.py",
        "by mail.zip",
    ]
    assert found_in(write(tmp_path, dict.fromkeys(names, ""))) == [
        ("anon_Ab3xZ", "anon_Ab3xZ", True, ["a.py"]),
        ("by mail", "", None, ["by mail.zip"]),
        ("kim", "12", False, ["hw_2_1_final.py", "part-1.py", "part-2.py"]),
        ("lee_ann", "11", True, ["layers.py", "table-2.npy", "table.npy"]),
        ("ng", "13", False, ["a (upload 506).py", "a.py"]),
        ("park", "14", False, ["park_14_text.html"]),
    ]


@pytest.mark.parametrize("form", ["folder", "zip", "zip of the folder", "folder in a folder"])
def test_moodle_names(tmp_path, form):
    names = [
        "Ann Lee_11_assignsubmission_file_/hw/a.py",
        "Ann Lee_11_assignsubmission_onlinetext_/onlinetext.html",
        "Ann Lee_12_assignsubmission_file/a-1.py",
        "José Núñez_13_assignsubmission_file_a_1.py",
        "__MACOSX/._a",
    ]
    files = {f"all/{name}" if " " in form else name: "" for name in names}
    source = write(tmp_path, {"a.zip": zipped(files)} if form.startswith("zip") else files)
    assert found_in(source / "a.zip" if form.startswith("zip") else source) == [
        ("Ann Lee", "11", None, ["hw/a.py", "onlinetext.html"]),
        ("Ann Lee", "12", None, ["a-1.py"]),
        ("José Núñez", "13", None, ["a_1.py"]),
    ]


def test_a_name_in_utf8_without_the_flag(tmp_path):
    name = "nu\u0301n\u0303ez".encode()
    data = zipped({f"{'x' * len(name)}_1_2_a.py": ""}).replace(b"x" * len(name), name)
    assert not zipfile.ZipFile(io.BytesIO(data)).infolist()[0].flag_bits & 0x800
    assert found_in(write(tmp_path, {"a.zip": data}) / "a.zip") == [("núñez", "1", False, ["a.py"])]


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
    assert (tmp_path / "out/gradebook.csv").read_text("utf-8") == CANVAS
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


def test_a_teachers_edits_stay(first_step, tmp_path):
    write(tmp_path / "in", {"007.py": UNSCALED, "bob.py": UNSCALED, "cy.py": UNSCALED})
    first_step()
    grades, page = tmp_path / "out/grades.csv", tmp_path / "out/feedback/bob.html"
    # As a spreadsheet saves it, sorted, with a new column.
    edited = "\ufeffstudent;id;late;standardize;total;why\r\n"
    edited += "cy;;;0;1;\r\nbob;;;0,00;0;\r\n7;;;7,5;0;effort\r\n"
    grades.write_bytes(edited.encode())
    page.write_text("See me.")
    for _ in range(2):
        assert "007, standardize: your 7.5 stands, in place of 0" in first_step()
        assert table(grades)[1:] == [
            ["007", "", "", "7.5", "7.5", "effort"],
            ["bob", "", "", "0", "0", ""],
            ["cy", "", "", "0", "1", ""],
        ]
    assert page.read_text() == "See me."
    assert "set by the course staff" in page.with_name("007.html").read_text("utf-8")
    assert (tmp_path / "out/edited/grades.1.csv").read_bytes() == edited.encode()

    write(tmp_path / "in", {"007.py": FEATURES, "bob.py": FEATURES})
    grades.write_text(grades.read_text().replace("cy,,,0,1", "cy,,,0,") + "dee,,,5,5\n")
    said = first_step()
    assert "your 7.5 stands, in place of 10" in said and "bob.html had been edited" in said
    assert "added for 'dee' is left out" in said
    assert [row[4] for row in table(grades)[1:]] == ["7.5", "10", "0"]
    assert (tmp_path / "out/edited/bob.1.html").read_text() == "See me."

    grades.write_text("my notes")
    assert "has lost its student" in first_step(status=2) and grades.read_text() == "my notes"


def filled(tmp_path, export, entries, column=None):
    """With 1 point for the first student, 2 for the second, and so on."""
    write(tmp_path, {"export.csv": export} | {f"in/{name}": "" for name in entries})
    with students_in(tmp_path / "in") as students:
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
