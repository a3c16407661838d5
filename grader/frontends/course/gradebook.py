"""Fill in a gradebook: Canvas's export, Moodle's grading worksheet, or Moodle's export."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.formats.escaping import csv_text, escape_csv_cell
from grader.frontends.course.download import Student
from grader.frontends.course.grades import Line
from grader.frontends.course.names import normalised_name
from grader.frontends.course.sheets import (
    Sheet,
    format_points,
    is_same,
    normalised,
    parse_number,
    read_sheet,
)
from grader.frontends.files.archive import BadSource

FILE = "gradebook.csv"

# The titles of the columns that identify a person, as `normalised` gives them.
_FIRST_NAME = ("first name", "firstname")
_LAST_NAME = ("last name", "lastname", "surname")
_NAMES = ("student", "full name", "group", *_FIRST_NAME, *_LAST_NAME)
_LOGINS = ("sis user id", "sis login id", "id number", "username", "email address")
_IDENTIFYING = (*_NAMES, *_LOGINS, "id", "integration id", "root account", "section")
# The title of an assignment's column, whose name is group 1. Canvas writes "Classifier (123)".
# Moodle writes "Assignment: Classifier (Real)", and also has columns of totals, which are excluded.
_CANVAS_COLUMN = re.compile(r"(.+?)\s*\(\d+\)")
_MOODLE_COLUMN = re.compile(r"(?!.* total \()(?:[^:]+:\s*)?(.+?)\s*\(real\)")
_NOT_A_PERSON = ("", "student, test", "test student")  # Canvas lists a dummy, for Student View
_NO_HEADER = (
    "is not a gradebook that Canvas or Moodle has exported as CSV, in English. Its header needs "
    "Student, ID and Section; or Identifier and Grade; or First name and Last name."
)


@dataclass
class FilledGradebook:
    """The result of filling in a gradebook."""

    text: str = ""  # the CSV file to import
    missing: list[str] = field(default_factory=list)  # the names of those who handed in nothing
    remarks: list[str] = field(default_factory=list)  # for the teacher


class Gradebook:
    """A platform's gradebook, with its rows matched to the students in the download.

    column: the name of the column to fill, if the teacher gave one.
    titles: names that the assignment may have in the gradebook, for when `column` is None.
    Raises `BadSource` if the file is no gradebook, the column is unclear, or no student matches.
    """

    def __init__(
        self, path: Path, column: str | None, titles: Sequence[str], students: Sequence[Student]
    ) -> None:
        sheet = self._sheet = read_sheet(path, _is_header, _NO_HEADER)
        # Only Moodle's worksheet has an Identifier column, and only Canvas has a Section column.
        self._is_worksheet = sheet.column("identifier") is not None
        self._has_ids = self._is_worksheet or sheet.column("section") is not None
        self._column = _column_to_fill(sheet, path, column, titles)
        self.title = sheet.header[self._column].strip()
        self._people = list(filter(self._is_a_person, sheet.rows))
        self._rows = self._match(students)
        if not any(self._rows.values()):
            if any(student.id.startswith("anon_") for student in students):
                raise BadSource(
                    f"SOURCE has Canvas's anonymous ids, which cannot be matched with {path}. "
                    "Leave out --gradebook, or download again once the grading is not anonymous."
                )
            raise BadSource(
                f"No one in SOURCE is in {path}. Is it of the same course and platform?"
            )

    @property
    def out_of(self) -> float | None:
        """Return the maximum points of the column to fill, or None if the gradebook gives none."""
        sheet = self._sheet
        if self._is_worksheet:
            cells = [sheet.cell(row, "maximum grade") for row in self._people]
        else:
            rows = [row for row in sheet.rows if "points possible" in map(normalised, row)]
            cells = [row[self._column] for row in rows]
        return next(filter(None, map(parse_number, cells)), None)

    def is_late(self, student: Student) -> bool | None:
        """Say whether a student's work was late, or return None if that is unknown.

        Canvas's download says so itself. Moodle's does not, but its worksheet does.
        """
        rows = self._rows[student]
        if student.late is not None or not rows or self._sheet.column("status") is None:
            return student.late
        return bool(re.search(r"\blate\b", self._sheet.cell(rows[0], "status")))

    def fill(self, lines: Sequence[Line], scale: float) -> FilledGradebook:
        """Enter each student's total, multiplied by `scale`, and return the filled-in gradebook."""
        filled = FilledGradebook()
        for line in lines:
            if not self._rows[line.student]:
                cause = "fits no row, or not just one. Enter the points by hand"
                filled.remarks.append(f"{line.student}: {cause}")
            for row in self._rows[line.student]:
                if remark := self._enter(row, parse_number(line.cell("total")), scale):
                    filled.remarks.append(f"{line.student}: {remark}")
        filled.missing = [self._name(row) for row in self._people if id(row) not in self._claimed]
        filled.text = self._text()
        return filled

    def _text(self) -> str:
        """Return the file to import: the columns that identify people, and the one that is filled.

        Importing another assignment's column would overwrite any grades entered since the export.
        Moodle's worksheet is of one assignment, and is kept whole.
        """
        titles = [normalised(cell) for cell in self._sheet.header]
        kept = [
            index
            for index, title in enumerate(titles)
            if self._is_worksheet or index == self._column or title in _IDENTIFYING
        ]
        # Names are escaped, so that a spreadsheet cannot run one as a formula.
        rows = (
            [escape_csv_cell(row[i]) if titles[i] in _NAMES else row[i] for i in kept]
            for row in self._sheet.rows
        )
        return csv_text([[self._sheet.header[i] for i in kept], *filter(any, rows)])

    def _enter(self, row: list[str], total: float | None, scale: float) -> str:
        """Put a total in a row, if it may be changed. Return a remark for the teacher, or ""."""
        old = row[self._column].strip()
        if total is None:
            return "has no total, so the cell is left as it was"
        if normalised(old) in ("ex", "excused"):
            return "is excused, and stays so"
        if normalised(self._sheet.cell(row, "status")).startswith("draft"):
            return f"is a draft that was never submitted, so its {total:g} points are not entered"
        if normalised(self._sheet.cell(row, "grade can be changed")) == "no":
            return "Moodle has locked this grade, so it is left as it was"
        new = row[self._column] = format_points(total * scale)
        return "" if old in ("", "-") or is_same(old, new) else f"{new} replaces the {old} there"

    def _match(self, students: Sequence[Student]) -> dict[Student, list[list[str]]]:
        """Return each student's rows: one for a person, several for a group, or none if in doubt.

        A group's name is tried first. Otherwise the id is used if both sides have one, or else a
        name or a login, which must fit just one row. A row that several students fit goes to none.

        This also sets `_claimed`, the `id()` of every row that some student may own.
        """
        sheet = self._sheet
        by_id, by_name, by_group = (defaultdict[str, list[list[str]]](list) for _ in range(3))
        for row in self._people:
            by_id[_id_in(sheet.cell(row, "identifier", "id"))].append(row)
            by_group[normalised_name(sheet.cell(row, "group"))].append(row)
            for name in self._spellings(row):
                by_name[name].append(row)
        found, claims = {}, defaultdict(list)
        for student in students:
            name = normalised_name(student.name)
            # Groups go by name, because a group's id may happen to equal some participant's.
            group = by_group[name] if name else []
            is_by_id = self._has_ids and student.id
            if group:
                rows = group
            elif is_by_id:
                rows = by_id[_id_in(student.id) or student.id]
            else:
                rows = by_name[name]
            found[student] = rows if group or is_by_id or len(rows) == 1 else []
            for row in rows:
                claims[id(row)].append(student)
        self._claimed = set(claims)
        return {
            student: [row for row in rows if len(claims[id(row)]) == 1]
            for student, rows in found.items()
        }

    def _is_a_person(self, row: list[str]) -> bool:
        """Say whether a row is a real student's, unlike Canvas's "Points Possible" row."""
        has_id = not self._has_ids or _id_in(self._sheet.cell(row, "identifier", "id"))
        return bool(has_id) and normalised(self._name(row)) not in _NOT_A_PERSON

    def _name(self, row: list[str]) -> str:
        """Return the name in a row or, if it has none, the id."""
        cell = self._sheet.cell
        parts = f"{cell(row, *_FIRST_NAME)} {cell(row, *_LAST_NAME)}".strip()
        return cell(row, "student", "full name") or parts or cell(row, "identifier", "id")

    def _spellings(self, row: list[str]) -> set[str]:
        """Return every normalised name, login and id by which a download may refer to this row."""
        cell, name = self._sheet.cell, self._name(row)
        last, comma, first = name.partition(",")
        if not comma:
            first, last = cell(row, *_FIRST_NAME), cell(row, *_LAST_NAME)
        logins = [cell(row, column) for column in (*_LOGINS, "id")]
        logins += [login.partition("@")[0] for login in logins]
        return set(map(normalised_name, [name, first + last, last + first, *logins])) - {""}


def _id_in(cell: str) -> str:
    """Return the numeric id in a cell, without leading zeros, or "" if there is none.

    Moodle writes "Participant 12", and a spreadsheet may write 12.0.
    """
    number = parse_number(cell.rpartition(" ")[2])
    return str(int(number)) if number is not None and number.is_integer() else ""


def _is_header(titles: Collection[str]) -> bool:
    """Say whether a row with these normalised cells is the header of a known kind of gradebook."""
    has_names = all(any(name in titles for name in names) for names in (_FIRST_NAME, _LAST_NAME))
    wanted = ({"student", "id", "section"}, {"identifier", "grade"})
    return has_names or any(each.issubset(titles) for each in wanted)


def _column_to_fill(sheet: Sheet, path: Path, asked: str | None, titles: Sequence[str]) -> int:
    """Return the index of the column that gets the totals. Raises `BadSource` if that is unclear.

    In Moodle's worksheet it is Grade. Elsewhere it is the assignment that `asked` names or, without
    `asked`, the one that has one of `titles`, or else the only one.
    """
    if sheet.column("identifier") is not None and (grade := sheet.column("grade")) is not None:
        return grade
    pattern = _MOODLE_COLUMN if sheet.column("section") is None else _CANVAS_COLUMN
    matches = {
        index: pattern.fullmatch(normalised(cell)) for index, cell in enumerate(sheet.header)
    }
    assignments = {index: match[1] for index, match in matches.items() if match}
    if asked and (exact := sheet.column(normalised(asked))) is not None and exact in assignments:
        return exact
    wanted = set(map(normalised_name, [asked] if asked else titles))
    found = [index for index, name in assignments.items() if normalised_name(name) in wanted]
    if not found and not asked:
        found = list(assignments)
    if len(found) == 1:
        return found[0]
    if not assignments:
        raise BadSource(f"{path} has no assignment's column. Add the assignment, and export again.")
    listed = ", ".join(repr(sheet.header[index]) for index in found or assignments)
    raise BadSource(f"Say which column of {path} to fill, with --column. There are: {listed}.")
