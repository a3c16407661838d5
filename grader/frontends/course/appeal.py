"""For `--student`: find one student, and compare their new marks with the recorded ones."""

from collections.abc import Iterator, Mapping, Sequence

from grader.frontends.course.changes import causes, describe_change
from grader.frontends.course.download import Student
from grader.frontends.course.names import normalised_name
from grader.frontends.course.pages import describe_rivals
from grader.frontends.course.record import Mark, RecordedRow
from grader.frontends.course.sheets import format_points
from grader.frontends.files.archive import BadSource


def find_student(students: Sequence[Student], asked: str) -> Student:
    """Return the student with this id or key or, failing that, this name.

    Raises `BadSource` unless exactly one student matches.
    """
    found = [each for each in students if asked in (each.id, each.key)]
    found = found or [
        each for each in students if normalised_name(each.name) == normalised_name(asked)
    ]
    if not found:
        raise BadSource(f"No one in SOURCE has the name or id {asked!r}.")
    if len(found) > 1:
        keys = ", ".join(each.key for each in found)
        raise BadSource(f"Several students answer to {asked!r}. Give one of these: {keys}.")
    return found[0]


def comparison(marks: Mapping[str, Mark], recorded: RecordedRow | None) -> Iterator[str]:
    """Yield a sentence for each problem that says whether its points agree with the record.

    marks: the new marks, by slug.
    recorded: the student's row from the last finished run, if they had one.
    """
    for slug, mark in marks.items():
        points = f"{format_points(mark.points)} points" if mark.points is not None else "not graded"
        if mark.rivals:
            points = describe_rivals(mark)
        if not recorded or not (was := recorded.marks.get(slug)):
            yield f"{slug}: {points}. The record has no grade for it."
        elif was.rivals and not mark.rivals and was.file_hash == mark.file_hash:
            yield f"{slug}: {points}, from a file that is another student's rival answer."
        elif was.points != mark.points:
            yield f"{slug}: differs from the record, from {describe_change(was, mark)}."
        else:
            changed = " and ".join(causes(was, mark))
            though = f", though {changed}" if changed else ""
            yield f"{slug}: {points}, as recorded{though}."
