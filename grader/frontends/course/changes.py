"""Describe whose points have changed since the last run, and why."""

from collections.abc import Iterator, Mapping, Sequence

from grader.frontends.course.grades import Line
from grader.frontends.course.names import with_id
from grader.frontends.course.record import Mark, RecordedRow
from grader.frontends.course.sheets import format_points


def changes(lines: Sequence[Line], before: Mapping[str, RecordedRow]) -> Iterator[str]:
    """Yield a line for each problem or student added or removed, and for each change of points.

    before: the last run's rows, by the student's key. If there are none, nothing is yielded.
    """
    if not before:
        return
    # Within a run, every student has marks for the same problems.
    slugs = lines[0].marks.keys()
    old_slugs = next(iter(before.values())).marks.keys()
    yield from (f"Everyone: {slug} is added" for slug in slugs if slug not in old_slugs)
    yield from (f"Everyone: {slug} no longer counts" for slug in old_slugs if slug not in slugs)
    for line in lines:
        if not (old := before.get(line.student.key)):
            yield f"{line.student}: new, with {line.cell('total') or 'no'} points"
            continue
        for slug, mark in line.marks.items():
            if (was := old.marks.get(slug)) and was.points != mark.points:
                yield f"{line.student}, {slug}: {describe_change(was, mark)}"
    present = {line.student.key for line in lines}
    for key, row in before.items():
        if key not in present:
            person = with_id(row.student, row.id)
            yield f"{person}: no longer in SOURCE, and had {row.total or 'no'} points"


def describe_change(was: Mark, now: Mark) -> str:
    """Return a phrase such as "2.5 to 10, as their files changed"."""
    points = " to ".join(format_points(mark.points) or "not graded" for mark in (was, now))
    return f"{points}, as {' and '.join(causes(was, now)) or _fallback_cause(was, now)}"


def causes(was: Mark, now: Mark) -> list[str]:
    """Return a phrase for each difference between two marks' bases that could change the points."""
    old, new = was.basis, now.basis
    # The hash of the files is "" if they could not be read, which is no evidence of a change.
    differences = {
        "their files changed": old.files != new.files and "" not in (old.files, new.files),
        "the problem changed": old.problem != new.problem,
        "--ignore changed": old.ignore != new.ignore,
        "the time limit changed": old.time_limit != new.time_limit,
        f"the versions changed from {old.versions}": old.versions != new.versions,
    }
    return [cause for cause, differs in differences.items() if differs]


def _fallback_cause(was: Mark, now: Mark) -> str:
    """Explain a change of points for which `causes` has found no reason."""
    if was.rivals or now.rivals:
        return "it has, or had, a rival answer"
    if None in (was.points, now.points):
        return "the judge error has gone" if was.points is None else "the judge failed"
    return "the same code ran differently: it is random, or near a limit"
