"""Find what a teacher has entered in grades.csv since the last run.

The record keeps those entries as data of their own, and each run writes the file anew from the
record. So the file is only ever compared with what the last run wrote: a cell that differs is a new
entry, an emptied cell withdraws one, and anything else leaves the record as it is.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from grader.formats.escaping import escape_csv_cell
from grader.frontends.course.download import Student
from grader.frontends.course.grades import OWN_COLUMNS, Line, total_of
from grader.frontends.course.names import with_id
from grader.frontends.course.record import GRADES, RecordedRow, RunSettings, StudentEdits
from grader.frontends.course.sheets import (
    Sheet,
    comparable,
    format_points,
    is_same,
    normalised,
    parse_number,
    read_sheet,
)
from grader.frontends.files.archive import BadSource


@dataclass
class Edits:
    """All that the teacher has entered, in this run and in earlier ones."""

    students: dict[str, StudentEdits]  # by key
    columns: list[str]  # as in `RunSettings.teachers_columns`
    remarks: list[str] = field(default_factory=list)


def read_edits(output: Path, run: RunSettings, lines: Sequence[Line] = ()) -> Edits:
    """Return the record's edits, brought up to date with grades.csv. Raises `BadSource`.

    lines: this run's results. The teacher may already have added a row for a new student.
    """
    edits = Edits(deepcopy(run.edits), list(run.teachers_columns))
    if not (output / GRADES).exists():
        return edits
    no_header = "has lost its student, id or total column. Restore it, or move the file away."
    sheet = read_sheet(output / GRADES, {"student", "id", "total"}.issubset, no_header)
    written = {line.student.key: line.as_row() for line in lines} | run.rows
    rows, strangers = _rows_by_student(sheet, written)
    if strangers and (missing := [row for key, row in run.rows.items() if key not in rows]):
        raise BadSource(
            f"{output / GRADES} has no row for {with_id(missing[0].student, missing[0].id)}, and "
            f"has one for {strangers[0]}, who is unknown. Restore the name and the id, or delete "
            "that row."
        )
    edits.remarks += [
        f"The row that you added for {name!r} is left out. Add an entry to SOURCE instead"
        for name in strangers
    ]
    slugs = {slug for row in run.rows.values() or written.values() for slug in row.marks}
    ours = {*OWN_COLUMNS, *map(normalised, slugs)}
    titles = _distinct_titles(sheet.header)
    edits.columns = [title for title in titles if normalised(title) not in ours]
    # To delete a column that one has added is to empty it. Any other column is just put back.
    added = set(map(normalised, run.teachers_columns)) - set(map(normalised, run.manual)) - ours
    for key, row in rows.items():
        old = written[key]
        own = edits.students.setdefault(key, StudentEdits(old.student, old.id))
        cells = {normalised(title): cell for title, cell in zip(titles, row, strict=True)}
        _update(own.cells, dict.fromkeys(added, "") | cells, old, run.manual)
    edits.students = {key: own for key, own in edits.students.items() if own.cells}
    return edits


def follow_renamed(edits: Edits, students: Sequence[Student], known: Collection[str]) -> None:
    """Move an absent student's edits to a new student who has their id, under another name.

    known: the keys of the students in the last run.
    """
    present = {student.key for student in students}
    absent = {own.id: key for key, own in edits.students.items() if own.id and key not in present}
    for student in students:
        is_new = student.key not in known and student.key not in edits.students
        if is_new and student.id in absent:
            cells = edits.students.pop(absent.pop(student.id)).cells
            edits.students[student.key] = StudentEdits(student.name, student.id, cells)


def _update(
    entered: dict[str, str], cells: Mapping[str, str], old: RecordedRow, manual: Mapping[str, float]
) -> None:
    """Bring one student's entries up to date with the cells of their row.

    cells: by the column's normalised title.
    old: the grader's part of the row, as it was written.
    """
    graded = {normalised(slug): format_points(mark.points) for slug, mark in old.marks.items()}
    counted = [*graded, *map(normalised, manual)]
    written = graded | {"late": old.late, "total": old.total} | entered
    for column, cell in cells.items():
        if column in ("student", "id"):
            continue
        is_points = column in counted or column == "total"
        if not cell.strip():
            entered.pop(column, None)
        elif not is_points and column != "late":
            entered[column] = cell
        elif is_same(cell, written.get(column, "")):
            continue
        elif column == "total" and is_same(cell, total_of(cells.get(c, "") for c in counted)):
            entered.pop(column, None)  # The teacher has only added up the row again.
        else:
            entered[column] = format_points(parse_number(cell)) or cell.strip()


def _rows_by_student(
    sheet: Sheet, written: Mapping[str, RecordedRow]
) -> tuple[dict[str, list[str]], list[str]]:
    """Return each student's row, by key, and the names in the rows that are nobody's.

    A spreadsheet may garble accents, so the name is used only if the id does not settle it. Raises
    `BadSource` if a student has two rows.
    """
    known = defaultdict(list)
    for key, old in written.items():
        known[_identity(escape_csv_cell(old.student), old.id)].append(key)
    rows, strangers = {}, []
    for row in sheet.rows:
        name, id = sheet.cell(row, "student"), sheet.cell(row, "id")
        keys = known[_identity(name, id)]
        if len(keys) > 1:
            keys = [key for key in keys if escape_csv_cell(written[key].student) == name]
        if len(keys) != 1:
            strangers.append(with_id(name, id))
        elif keys[0] in rows:
            raise BadSource(f"{GRADES} has two rows for {with_id(name, id)}. Delete one of them.")
        else:
            rows[keys[0]] = row
    return rows, strangers


def _identity(name: str, id: str) -> tuple[str, str | float]:
    return ("id", comparable(id)) if id else ("name", comparable(name))


def _distinct_titles(header: Sequence[str]) -> list[str]:
    """Return the header, with the column's number added to any title that is blank or repeated."""
    titles: dict[str, str] = {}
    for number, cell in enumerate(header, start=1):
        title = cell.strip()
        if not title or normalised(title) in titles:
            title = f"{title} (column {number})".strip()
        titles[normalised(title)] = title
    return list(titles.values())
