"""Repeat one student's grade, and compare it with the record. Nothing is written."""

from collections.abc import Iterator, Mapping, Sequence

from grader.frontends.course.changes import causes, moved
from grader.frontends.course.download import Student
from grader.frontends.course.names import letters
from grader.frontends.course.record import Mark, Row
from grader.frontends.course.sheets import spelled
from grader.frontends.files.archive import BadSource


def find_student(students: Sequence[Student], asked: str) -> Student:
    """By id, name, or the name of their page. Raises `BadSource`."""
    found = [each for each in students if asked in (each.id, each.key)]
    found = found or [each for each in students if letters(each.name) == letters(asked)]
    if not found:
        raise BadSource(f"No one in SOURCE has the name or id {asked!r}.")
    if len(found) > 1:
        keys = ", ".join(each.key for each in found)
        raise BadSource(f"Several students answer to {asked!r}. Give one of these: {keys}.")
    return found[0]


def comparison(marks: Mapping[str, Mark], recorded: Row | None) -> Iterator[str]:
    for slug, mark in marks.items():
        points = f"{spelled(mark.points)} points" if mark.points is not None else "not graded"
        if not recorded or not (was := recorded.marks.get(slug)):
            yield f"{slug}: {points}. The record has no grade for it."
        elif was.points != mark.points:
            yield f"{slug}: differs from the record, from {moved(was, mark)}."
        else:
            though = " and ".join(causes(was, mark))
            yield f"{slug}: {points}, as recorded{though and ', though '}{though}."
