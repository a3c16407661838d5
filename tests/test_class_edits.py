"""What a teacher enters in grades.csv, and all that it must outlive."""

import errno
import os
import shutil
from itertools import count

import pytest
from classifier import FEATURES, UNSCALED, table, totals
from support import write

from grader.frontends.course.record import Record

GRADEBOOK = "Student,ID,Section,HW (7)\nPoints Possible,,,15\nA,11,S,\nB,12,S,\n"


@pytest.fixture
def grades(first_step, tmp_path):
    """The grades.csv of a first run, in which Ann has 10 points and Bob has none."""
    write(tmp_path / "in", {"ann_11_501_a.py": FEATURES, "bob_12_502_a.py": UNSCALED})
    first_step()
    return tmp_path / "out/grades.csv"


def change(path, *pairs):
    text = path.read_text()
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)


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


def test_edits_outlive_absence_agreement_a_new_name_and_the_file(first_step, grades, tmp_path):
    change(grades, ("total", "total,why"), ("bob,12,no,0,0", "bob,12,no,10,0,appeal"))
    (tmp_path / "in/bob_12_502_a.py").unlink()
    assert "bob (12): not in SOURCE. Your entries are kept" in first_step()
    assert [row[0] for row in table(grades)] == ["student", "ann"]
    write(tmp_path / "in", {"bob_12_503_a.py": FEATURES})
    first_step()
    (tmp_path / "in/bob_12_503_a.py").unlink()
    write(tmp_path / "in", {"rob_12_504_a.py": UNSCALED})
    first_step()
    grades.unlink()
    first_step()
    assert table(grades)[2] == ["rob", "12", "no", "10", "10", "appeal"]


def test_a_spreadsheets_numbers_are_read_as_before(first_step, grades):
    change(grades, ("11,no,10,10", "11.0,no,1.0E+01,1E1"), ("12,no,0,", "1.2E+01,no,2.5E+00,"))
    said = first_step()
    assert table(grades)[1:] == [["ann", "11", "no", "10", "10"], ["bob", "12", "no", "2.5", "2.5"]]
    assert "ann" not in said


@pytest.mark.parametrize(
    ("row", "cause"), [("bob,1.2E+07", "no row for bob (12)"), ("ann,11", "two rows for ann")]
)
def test_a_row_whose_owner_is_in_doubt_is_refused(first_step, grades, row, cause):
    change(grades, ("bob,12,no,0", f"{row},no,5"))
    before = grades.read_text()
    assert cause in " ".join(first_step(status=2).split()) and grades.read_text() == before


@pytest.mark.slow
@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_failure_at_any_write_confuses_no_edit(first_step, grades, tmp_path, is_first_run):
    out, start, real = tmp_path / "out", tmp_path / "start", os.replace
    change(grades, ("ann,11,no,10", "ann,11,no,8"))
    out.rename(start)
    for allowed in count():
        renames = count()

        def failing(old, new, renames=renames, allowed=allowed):
            if next(renames) >= allowed:
                raise OSError(errno.ENOSPC, "No space left on device")
            real(old, new)

        shutil.rmtree(out, ignore_errors=True)
        if not is_first_run:
            shutil.copytree(start, out)
        write(tmp_path / "in", {"bob_12_502_a.py": FEATURES})
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "replace", failing)
            if "No space" not in first_step(status=None):
                break
        if is_first_run and grades.exists():
            change(grades, ("ann,11,no,10", "ann,11,no,8"))
        ann = "8" if grades.exists() else "10"
        write(tmp_path / "in", {"bob_12_502_a.py": UNSCALED})
        first_step()
        assert totals(tmp_path) == {"ann": ann, "bob": "0"}, allowed
    assert allowed > 6


def test_an_entry_that_is_no_number_is_pointed_out(first_step, grades):
    change(grades, ("bob,12,no,0", "bob,12,no,7 pts"))
    assert "'7 pts' is not a number, so there is no total" in first_step()


def test_one_run_at_a_time(first_step, grades):
    record = Record(grades.parent)
    with record.started(record.load_run(), record.load_run()):
        assert "Another run is using" in first_step(status=2)
    first_step()


def test_manual_marks_and_a_comment(first_step, grades, tmp_path):
    write(tmp_path, {"export.csv": GRADEBOOK})
    first_step("--manual", "Report=5")
    said = first_step("--manual", "penalty=0")
    assert "Report: ann (11) and 1 more" in said and totals(tmp_path) == {"ann": "", "bob": ""}
    change(
        grades,
        ("total", "total,Comment"),
        ("ann,11,no,10,,,", "ann,11,no,10,4.5,\N{MINUS SIGN}2,,<b>Good</b>"),
        ("bob,12,no,0,,,", "bob,12,no,0,50,,"),
    )
    said = first_step("--gradebook", "export.csv")
    assert "your 50 counts, though it is out of 5" in said and "penalty: bob (12)" in said
    assert table(grades) == [
        ["student", "id", "late", "standardize", "Report", "penalty", "total", "Comment"],
        ["ann", "11", "no", "10", "4.5", "-2", "12.5", "<b>Good</b>"],
        ["bob", "12", "no", "0", "50", "", "", ""],
    ]
    assert [row[-1] for row in table(tmp_path / "out/gradebook.csv")[1:]] == ["15", "12.5", ""]
    page = tmp_path / "out/feedback/ann_11.html"
    assert all(part in page.read_text() for part in ("4.5 of 5", "12.5 of 15", "&lt;b&gt;Good"))

    grades.write_text("student,id,total\nann,11,12.5\n")
    first_step()
    assert totals(tmp_path)["ann"] == "12.5" and "Good" not in page.read_text()


@pytest.mark.parametrize("option", ["late=0", "Standardize=1", "report", "report=-1", "=cmd=1"])
def test_a_bad_manual_mark_is_refused(first_step, tmp_path, option):
    write(tmp_path / "in", {"ann.py": FEATURES})
    first_step("--manual", option, status=2)
    assert not (tmp_path / "out").exists()
