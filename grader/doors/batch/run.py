"""Grade each entry on each problem."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from grader.doors.batch.entries import Entry, Skipped
from grader.doors.crowd import on_threads, report_on
from grader.judge import Judge
from grader.model.errors import UnknownProblem
from grader.model.report import Report
from grader.model.submission import Submission


class Result(NamedTuple):
    number: int  # the entry's place in the source, from 1
    id: str | int
    reports: Sequence[Report] = ()  # in full
    reason: str = ""  # why there are none


def grade_all(
    judge: Judge,
    entries: Iterator[Entry],
    slugs: Sequence[str | None],
    jobs: int,
    record: Callable[[Result], None],
    *,
    locate: bool,
    with_values: bool,
) -> None:
    def report(submission: Submission, slug: str | None) -> Report:
        graded = report_on(judge, submission, slug, with_values=with_values)
        return judge.locate(submission, graded) if locate else graded

    def result(numbered: tuple[int, Entry]) -> Result:
        number, entry = numbered
        if isinstance(entry, Skipped):
            return Result(number, entry.id, reason=entry.reason)
        submission = Submission.of(entry.source, entry.filename)
        wanted = [entry.problem] if entry.problem else slugs
        try:
            return Result(number, entry.id, [report(submission, slug) for slug in wanted])
        except UnknownProblem as error:
            return Result(number, entry.id, reason=str(error))

    on_threads(judge, enumerate(entries, start=1), jobs, result, record)
