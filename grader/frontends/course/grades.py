"""grades.csv. The cells that a teacher has changed, and the columns that they have added, stay."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.formats.escaping import as_text, csv_text
from grader.frontends.course.download import Student
from grader.frontends.course.record import Mark, Row
from grader.frontends.course.sheets import Sheet, is_same, number, read_sheet, spelled, title

FILE = "grades.csv"
OWN_COLUMNS = ("student", "id", "late", "total")


@dataclass
class Line:
    student: Student
    late: bool | None
    marks: dict[str, Mark]  # by slug
    edits: dict[str, str] = field(default_factory=dict)  # by the title of a column of ours
    extras: list[str] = field(default_factory=list)  # in the teacher's own columns

    def cell(self, column: str) -> str:
        return self.edits.get(column) or self.unedited(column)

    def unedited(self, column: str) -> str:
        if column == "late":
            return "" if self.late is None else "yes" if self.late else "no"
        if column == "total":
            return _sum([self.cell(slug) for slug in self.marks])
        return spelled(self.marks[column].points)

    def as_row(self) -> Row:
        late, total = self.unedited("late"), self.unedited("total")
        return Row(self.student.name, self.student.id, late, total, self.marks)


def read_grades(output: Path) -> Sheet | None:
    """Raises `BadSource`."""
    if not (output / FILE).exists():
        return None
    lacking = "has lost its student, id or total column. Restore it, or move the file away."
    return read_sheet(output / FILE, {"student", "id", "total"}.issubset, lacking)


class Grades:
    """before: the rows that `sheet`, the file as the teacher has left it, was made from."""

    def __init__(self, lines: list[Line], sheet: Sheet | None, before: Mapping[str, Row]) -> None:
        self.lines = lines
        self._columns = ["late", *lines[0].marks, "total"]
        self._extras: list[str] = []
        self._strangers: list[str] = []
        if sheet and before:
            self._keep_edits(sheet, before)

    def text(self) -> str:
        rows = [
            [as_text(line.student.name), line.student.id, *map(line.cell, self._columns)]
            + (line.extras or [""] * len(self._extras))
            for line in self.lines
        ]
        return csv_text([["student", "id", *self._columns, *self._extras], *rows])

    def edits(self) -> Iterator[str]:
        for line in self.lines:
            for column, cell in line.edits.items():
                ours = line.unedited(column) or "nothing"
                yield f"{line.student}, {column}: your {cell} stands, in place of {ours}"
        for name in self._strangers:
            yield f"The row that you added for {name!r} is left out. Add an entry to SOURCE instead"

    def _keep_edits(self, sheet: Sheet, before: Mapping[str, Row]) -> None:
        slugs = {slug for row in before.values() for slug in row.marks}
        ours = {*OWN_COLUMNS, *map(title, [*slugs, *self._columns])}
        extras = [index for index, cell in enumerate(sheet.header) if title(cell) not in ours]
        self._extras = [sheet.header[index] for index in extras]
        rows: dict[tuple[str, str], list[list[str]]] = {}
        for row in sheet.rows:
            person = _person(sheet.cell(row, "student"), sheet.cell(row, "id"))
            rows.setdefault(person, []).append(row)
        written = Counter(_person(as_text(row.student), row.id) for row in before.values())
        for person, found in rows.items():
            self._strangers += [sheet.cell(row, "student") for row in found[written[person] :]]
        for line in self.lines:
            name, old = as_text(line.student.name), before.get(line.student.key)
            found = rows.get(_person(name, line.student.id), [])
            if len(found) > 1:
                found = [row for row in found if sheet.cell(row, "student") == name]
            found = found[:1] if written[_person(name, line.student.id)] == 1 else found
            if old and len(found) == 1:
                line.extras = [found[0][index] for index in extras]
                _find_edits(line, {c: sheet.cell(found[0], title(c)) for c in self._columns}, old)


def _find_edits(line: Line, cells: Mapping[str, str], old: Row) -> None:
    """An emptied cell is the grader's again."""
    written = {slug: spelled(mark.points) for slug, mark in old.marks.items()}
    written |= {"late": old.late, "total": old.total}
    for column, cell in cells.items():  # the total comes last, so it follows the other edits
        unedited = ["", written.get(column, ""), line.unedited(column)]
        if column == "total":
            unedited.append(_sum([cells[slug] for slug in line.marks]))
        if not any(is_same(cell, each) for each in unedited):
            line.edits[column] = cell if number(cell) is None else spelled(number(cell))


def _person(name: str, id: str) -> tuple[str, str]:
    """A spreadsheet may drop zeros, and garble the accents of a name."""
    return ("", id.lstrip("0")) if id else (name.strip().lstrip("'0"), "")


def _sum(cells: Sequence[str]) -> str:
    points = [each for each in map(number, cells) if each is not None]
    return spelled(sum(points)) if len(points) == len(cells) else ""
