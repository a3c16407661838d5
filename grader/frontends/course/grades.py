"""Build grades.csv, keeping the cells that a teacher has edited and the columns that they added.

An edit is detected by comparing the file with the record of what the last run wrote.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.formats.escaping import csv_text, escape_csv_cell
from grader.frontends.course.download import Student
from grader.frontends.course.record import Mark, RecordedRow
from grader.frontends.course.sheets import (
    Sheet,
    format_points,
    is_same,
    normalised,
    parse_number,
    read_sheet,
)

FILE = "grades.csv"
OWN_COLUMNS = ("student", "id", "late", "total")  # besides one for each problem, named by its slug


@dataclass
class Line:
    """One student's row of grades.csv in this run: the grader's results and any edits."""

    student: Student
    late: bool | None
    marks: dict[str, Mark]  # by slug
    edits: dict[str, str] = field(default_factory=dict)  # edited cells, by column
    extras: list[str] = field(default_factory=list)  # the cells of columns that the teacher added

    def cell(self, column: str) -> str:
        """Return the cell for a slug, "late" or "total", as edited by the teacher if it was."""
        return self.edits.get(column) or self.unedited(column)

    def unedited(self, column: str) -> str:
        """Return the grader's own cell. The total still includes edits to the problems' cells."""
        if column == "late":
            if self.late is None:
                return ""
            return "yes" if self.late else "no"
        if column == "total":
            return _sum([self.cell(slug) for slug in self.marks])
        return format_points(self.marks[column].points)

    def as_row(self) -> RecordedRow:
        """Return what the record keeps of this line."""
        late, total = self.unedited("late"), self.unedited("total")
        return RecordedRow(self.student.name, self.student.id, late, total, self.marks)


def read_grades(output: Path) -> Sheet | None:
    """Return the output folder's grades.csv, or None if it has none. Raises `BadSource`."""
    if not (output / FILE).exists():
        return None
    no_header = "has lost its student, id or total column. Restore it, or move the file away."
    return read_sheet(output / FILE, {"student", "id", "total"}.issubset, no_header)


class Grades:
    """The new grades.csv. Creating it fills in each line's `edits` and `extras`.

    sheet: the existing file, as the teacher has left it.
    before: the rows that the last run wrote to that file, by the student's key.
    """

    def __init__(
        self, lines: list[Line], sheet: Sheet | None, before: Mapping[str, RecordedRow]
    ) -> None:
        self.lines = lines
        self._columns = ["late", *lines[0].marks, "total"]
        self._extras: list[str] = []  # the titles of columns that the teacher added
        self._added_names: list[str] = []  # the names in rows that the teacher added
        if sheet and before:
            self._keep_edits(sheet, before)

    def text(self) -> str:
        """Return the contents of the file."""
        rows = [
            [escape_csv_cell(line.student.name), line.student.id, *map(line.cell, self._columns)]
            + (line.extras or [""] * len(self._extras))
            for line in self.lines
        ]
        return csv_text([["student", "id", *self._columns, *self._extras], *rows])

    def edits(self) -> Iterator[str]:
        """Yield a remark for each edited cell that is kept, and each added row that is dropped."""
        for line in self.lines:
            for column, cell in line.edits.items():
                ours = line.unedited(column) or "nothing"
                yield f"{line.student}, {column}: your {cell} stands, in place of {ours}"
        for name in self._added_names:
            yield f"The row that you added for {name!r} is left out. Add an entry to SOURCE instead"

    def _keep_edits(self, sheet: Sheet, before: Mapping[str, RecordedRow]) -> None:
        """Copy the edits and extra cells of each student's row in the sheet to their line."""
        slugs = {slug for row in before.values() for slug in row.marks}
        ours = {*OWN_COLUMNS, *map(normalised, [*slugs, *self._columns])}
        extras = [index for index, cell in enumerate(sheet.header) if normalised(cell) not in ours]
        self._extras = [sheet.header[index] for index in extras]
        rows: dict[tuple[str, str], list[list[str]]] = {}
        for row in sheet.rows:
            person = _person_key(sheet.cell(row, "student"), sheet.cell(row, "id"))
            rows.setdefault(person, []).append(row)
        # Students can share a `_person_key` key. Any rows beyond those written are the teacher's.
        written = Counter(
            _person_key(escape_csv_cell(row.student), row.id) for row in before.values()
        )
        for person, found in rows.items():
            self._added_names += [sheet.cell(row, "student") for row in found[written[person] :]]
        for line in self.lines:
            name, old = escape_csv_cell(line.student.name), before.get(line.student.key)
            person = _person_key(name, line.student.id)
            found = rows.get(person, [])
            if len(found) > 1:
                found = [row for row in found if sheet.cell(row, "student") == name]
            if written[person] == 1:
                found = found[:1]
            if old and len(found) == 1:
                row = found[0]
                line.extras = [row[index] for index in extras]
                cells = {column: sheet.cell(row, normalised(column)) for column in self._columns}
                _find_edits(line, cells, old)


def _find_edits(line: Line, cells: Mapping[str, str], old: RecordedRow) -> None:
    """Add to `line.edits` each cell that differs from what the grader wrote, and would write now.

    An empty cell is no edit, so a teacher can empty one to get the grader's value back. Nor is a
    total that is just the sum of its row.

    cells: the student's cells in the existing file, by column.
    """
    written = {slug: format_points(mark.points) for slug, mark in old.marks.items()}
    written |= {"late": old.late, "total": old.total}
    for column, cell in cells.items():  # The total comes last, as it depends on the other edits.
        unedited = ["", written.get(column, ""), line.unedited(column)]
        if column == "total":
            unedited.append(_sum([cells[slug] for slug in line.marks]))
        if not any(is_same(cell, each) for each in unedited):
            line.edits[column] = (
                cell if parse_number(cell) is None else format_points(parse_number(cell))
            )


def _person_key(name: str, id: str) -> tuple[str, str]:
    """Return a key that identifies a student's row even after a spreadsheet has saved the file.

    A spreadsheet may drop leading zeros and garble accents, so the name is used only without an id.
    """
    return ("", id.lstrip("0")) if id else (name.strip().lstrip("'0"), "")


def _sum(cells: Sequence[str]) -> str:
    """Return the sum of the cells, formatted as points, or "" if any of them is not a number."""
    points = [each for each in map(parse_number, cells) if each is not None]
    return format_points(sum(points)) if len(points) == len(cells) else ""
