"""Fill in a gradebook: Canvas's export, Moodle's grading worksheet, or Moodle's export."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.formats.escaping import as_text, csv_text
from grader.frontends.course.download import Student
from grader.frontends.course.grades import Line
from grader.frontends.course.names import letters
from grader.frontends.course.sheets import Sheet, is_same, number, read_sheet, spelled, title
from grader.frontends.files.archive import BadSource

FILE = "gradebook.csv"

_FIRST_NAME, _LAST_NAME = ("first name", "firstname"), ("last name", "lastname", "surname")
_NAMES = ("student", "full name", "group", *_FIRST_NAME, *_LAST_NAME)
_LOGINS = ("sis user id", "sis login id", "id number", "username", "email address")
_CANVAS_COLUMN = re.compile(r"(.+?)\s*\(\d+\)")
_MOODLE_COLUMN = re.compile(r"(?!.* total \()(?:[^:]+:\s*)?(.+?)\s*\(real\)")
_NOT_A_PERSON = ("", "student, test", "test student")  # Canvas lists its Student View
_ID = re.compile(r"(?:\D*\s)?0*(\d+)(?:[.,]0+)?")
_LACKING = (
    "is not a gradebook that Canvas or Moodle has exported as CSV, in English. Its header needs "
    "Student, ID and Section; or Identifier and Grade; or First name and Last name."
)


@dataclass
class Filled:
    text: str = ""
    missing: list[str] = field(default_factory=list)  # who handed in nothing
    remarks: list[str] = field(default_factory=list)


class Gradebook:
    """column: the one to fill. titles: what the assignment is called, if that is not given.

    Raises `BadSource`.
    """

    def __init__(
        self, path: Path, column: str | None, titles: Sequence[str], students: Sequence[Student]
    ) -> None:
        sheet = self._sheet = read_sheet(path, _is_header, _LACKING)
        self._is_worksheet = sheet.column("identifier") is not None
        self._has_ids = self._is_worksheet or sheet.column("section") is not None
        self._column = _column_to_fill(sheet, path, column, titles)
        self.title = sheet.header[self._column].strip()
        self._people = list(filter(self._is_a_person, sheet.rows))
        self._rows = self._match(students)
        if not any(self._rows.values()):
            raise BadSource(
                f"No one in SOURCE is in {path}. Is it of the same course and platform?"
            )

    @property
    def out_of(self) -> float | None:
        sheet = self._sheet
        if self._is_worksheet:
            cells = [sheet.cell(row, "maximum grade") for row in self._people]
        else:
            cells = [r[self._column] for r in sheet.rows if "points possible" in map(title, r)]
        return next(filter(None, map(number, cells)), None)

    def is_late(self, student: Student) -> bool | None:
        """Moodle's download does not say, but its worksheet does."""
        rows = self._rows[student]
        if student.late is not None or not rows or self._sheet.column("status") is None:
            return student.late
        return bool(re.search(r"\blate\b", self._sheet.cell(rows[0], "status")))

    def fill(self, lines: Sequence[Line], scale: float) -> Filled:
        filled = Filled()
        for line in lines:
            if not self._rows[line.student]:
                cause = "fits no row, or not just one. Enter the points by hand"
                filled.remarks.append(f"{line.student}: {cause}")
            for row in self._rows[line.student]:
                if remark := self._enter(row, number(line.cell("total")), scale):
                    filled.remarks.append(f"{line.student}: {remark}")
        filled.missing = [self._name(row) for row in self._people if id(row) not in self._claimed]
        header = self._sheet.header
        names = [index for index, cell in enumerate(header) if title(cell) in _NAMES]
        rows = (
            [as_text(c) if i in names else c for i, c in enumerate(r)] for r in self._sheet.rows
        )
        filled.text = csv_text([header, *rows])
        return filled

    def _enter(self, row: list[str], total: float | None, scale: float) -> str:
        old = row[self._column].strip()
        if total is None:
            return "has no total, so the cell is left as it was"
        if title(old) in ("ex", "excused"):
            return "is excused, and stays so"
        if title(self._sheet.cell(row, "grade can be changed")) == "no":
            return "Moodle has locked this grade, so it is left as it was"
        new = row[self._column] = spelled(total * scale)
        return "" if old in ("", "-") or is_same(old, new) else f"{new} replaces the {old} there"

    def _match(self, students: Sequence[Student]) -> dict[Student, list[list[str]]]:
        """By id where both sides have one. A name or a login counts only if it is one person's."""
        sheet = self._sheet
        by_id, by_name, by_group = (defaultdict[str, list[list[str]]](list) for _ in range(3))
        for row in self._people:
            by_id[_id_in(sheet.cell(row, "identifier", "id"))].append(row)
            by_group[letters(sheet.cell(row, "group"))].append(row)
            for name in self._spellings(row):
                by_name[name].append(row)
        found, claims = {}, defaultdict(list)
        for student in students:
            name = letters(student.name)
            # A group's id is no participant's, though the two may be equal.
            group = by_group[name] if name else []
            is_by_id = self._has_ids and student.id
            rows = group or (by_id[_id_in(student.id) or student.id] if is_by_id else by_name[name])
            found[student] = rows if group or is_by_id or len(rows) == 1 else []
            for row in rows:
                claims[id(row)].append(student)
        self._claimed = set(claims)
        return {s: [r for r in rows if len(claims[id(r)]) == 1] for s, rows in found.items()}

    def _is_a_person(self, row: list[str]) -> bool:
        has_id = not self._has_ids or _id_in(self._sheet.cell(row, "identifier", "id"))
        return bool(has_id) and title(self._name(row)) not in _NOT_A_PERSON

    def _name(self, row: list[str]) -> str:
        cell = self._sheet.cell
        parts = f"{cell(row, *_FIRST_NAME)} {cell(row, *_LAST_NAME)}".strip()
        return cell(row, "student", "full name") or parts or cell(row, "identifier", "id")

    def _spellings(self, row: list[str]) -> set[str]:
        cell, name = self._sheet.cell, self._name(row)
        last, comma, first = name.partition(",")
        if not comma:
            first, last = cell(row, *_FIRST_NAME), cell(row, *_LAST_NAME)
        logins = [cell(row, column) for column in (*_LOGINS, "id")]
        logins += [login.partition("@")[0] for login in logins]
        return set(map(letters, [name, first + last, last + first, *logins])) - {""}


def _id_in(cell: str) -> str:
    """Moodle writes "Participant 12", and a spreadsheet may write 12.0."""
    return match[1] if (match := _ID.fullmatch(cell)) else ""


def _is_header(titles: Collection[str]) -> bool:
    has_names = all(any(name in titles for name in names) for names in (_FIRST_NAME, _LAST_NAME))
    wanted = ({"student", "id", "section"}, {"identifier", "grade"})
    return has_names or any(each.issubset(titles) for each in wanted)


def _column_to_fill(sheet: Sheet, path: Path, asked: str | None, titles: Sequence[str]) -> int:
    if sheet.column("identifier") is not None and (grade := sheet.column("grade")) is not None:
        return grade
    pattern = _MOODLE_COLUMN if sheet.column("section") is None else _CANVAS_COLUMN
    matches = {index: pattern.fullmatch(title(cell)) for index, cell in enumerate(sheet.header)}
    assignments = {index: match[1] for index, match in matches.items() if match}
    if asked and (exact := sheet.column(title(asked))) is not None and exact in assignments:
        return exact
    wanted = set(map(letters, [asked] if asked else titles))
    found = [index for index, name in assignments.items() if letters(name) in wanted]
    if len(found := found or ([] if asked else list(assignments))) == 1:
        return found[0]
    if not assignments:
        raise BadSource(f"{path} has no assignment's column. Add the assignment, and export again.")
    listed = ", ".join(repr(sheet.header[index]) for index in found or assignments)
    raise BadSource(f"Say which column of {path} to fill, with --column. There are: {listed}.")
