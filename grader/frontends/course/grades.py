"""The rows of grades.csv: the grader's points, with whatever the teacher has entered over them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from grader.formats.escaping import csv_text, escape_csv_cell
from grader.frontends.course.download import Student
from grader.frontends.course.record import Mark, RecordedRow
from grader.frontends.course.sheets import format_points, normalised, parse_number

COMMENT = "comment"  # the title of the one added column that the student's page shows
OWN_COLUMNS = ("student", "id", "late", "total")  # besides one for each problem, named by its slug


@dataclass
class Line:
    """One student's row of grades.csv in this run."""

    student: Student
    late: bool | None
    marks: dict[str, Mark]  # by slug
    manual: Mapping[str, float] = field(default_factory=dict)  # each manual mark's maximum, by name
    entered: Mapping[str, str] = field(default_factory=dict)  # as in `StudentEdits.cells`

    @property
    def columns(self) -> list[str]:
        """The titles of the columns that the grader lays out, after the name and the id."""
        return ["late", *self.marks, *self.manual, "total"]

    def cell(self, column: str) -> str:
        """Return the teacher's entry in a column or, if there is none, the grader's."""
        return self.entered.get(normalised(column)) or self.unedited(column)

    def unedited(self, column: str) -> str:
        """Return the grader's own cell. The total still includes the teacher's other entries."""
        if column == "late" and self.late is not None:
            return "yes" if self.late else "no"
        if column == "total":
            return total_of(map(self.cell, [*self.marks, *self.manual]))
        return format_points(self.marks[column].points) if column in self.marks else ""

    def is_edited(self, column: str) -> bool:
        """Say whether the teacher has entered something in place of the grader's cell."""
        return column not in self.manual and normalised(column) in self.entered

    def as_row(self) -> RecordedRow:
        """Return what the record keeps of the grader's part of this line."""
        late, total = self.unedited("late"), self.unedited("total")
        return RecordedRow(self.student.name, self.student.id, late, total, self.marks)


def as_csv(lines: Sequence[Line], teachers_columns: Sequence[str]) -> str:
    """Return the contents of grades.csv. The columns that the teacher has added come last."""
    own = lines[0].columns
    taken = set(map(normalised, own))
    columns = own + [title for title in teachers_columns if normalised(title) not in taken]
    rows = (
        [escape_csv_cell(line.student.name), line.student.id, *map(line.cell, columns)]
        for line in lines
    )
    return csv_text([["student", "id", *columns], *rows])


def remarks(lines: Sequence[Line]) -> Iterator[str]:
    """Yield a remark for each edit that stands, and each entry that may be a slip."""
    for line in lines:
        for column in filter(line.is_edited, line.columns):
            ours = line.unedited(column) or "nothing"
            yield f"{line.student}, {column}: your {line.cell(column)} stands, in place of {ours}"
        for column in (*line.marks, *line.manual):
            if (cell := line.cell(column)) and parse_number(cell) is None:
                yield f"{line.student}, {column}: {cell!r} is not a number, so there is no total"
        for name, most in line.manual.items():
            if (parse_number(cell := line.cell(name)) or 0) > most:
                yield f"{line.student}, {name}: your {cell} counts, though it is out of {most:g}"


def total_of(cells: Iterable[str]) -> str:
    """Return the sum of the cells, formatted as points, or "" if any of them is not a number."""
    numbers = [parse_number(cell) for cell in cells]
    points = [each for each in numbers if each is not None]
    return format_points(sum(points)) if len(points) == len(numbers) else ""
