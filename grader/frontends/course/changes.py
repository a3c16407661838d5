"""Whose points have moved since the last run, and why."""

from collections.abc import Iterator, Mapping, Sequence

from grader.frontends.course.grades import Line
from grader.frontends.course.record import Mark, Row
from grader.frontends.course.sheets import spelled


def changes(lines: Sequence[Line], before: Mapping[str, Row]) -> Iterator[str]:
    if not before:
        return
    now, then = lines[0].marks.keys(), next(iter(before.values())).marks.keys()
    yield from (f"Everyone: {slug} is added" for slug in now if slug not in then)
    yield from (f"Everyone: {slug} no longer counts" for slug in then if slug not in now)
    for line in lines:
        if not (old := before.get(line.student.key)):
            yield f"{line.student}: new, with {line.cell('total') or 'no'} points"
            continue
        for slug, mark in line.marks.items():
            if (was := old.marks.get(slug)) and was.points != mark.points:
                yield f"{line.student}, {slug}: {moved(was, mark)}"
    present = {line.student.key for line in lines}
    for key, row in before.items():
        if key not in present:
            person = f"{row.student} ({row.id})" if row.id else row.student
            yield f"{person}: no longer in SOURCE, and had {row.total or 'no'} points"


def moved(was: Mark, now: Mark) -> str:
    points = " to ".join(spelled(mark.points) or "not graded" for mark in (was, now))
    return f"{points}, as {' and '.join(causes(was, now)) or _no_cause(was, now)}"


def causes(was: Mark, now: Mark) -> list[str]:
    old, new = was.basis, now.basis
    differences = {
        "their files changed": old.files != new.files and "" not in (old.files, new.files),
        "the problem changed": old.problem != new.problem,
        "the time limit changed": old.time_limit != new.time_limit,
        f"the versions changed from {old.versions}": old.versions != new.versions,
    }
    return [cause for cause, differs in differences.items() if differs]


def _no_cause(was: Mark, now: Mark) -> str:
    if None in (was.points, now.points):
        return "the fault has passed" if was.points is None else "the judge failed"
    return "the same code ran differently: it is random, or near a limit"
