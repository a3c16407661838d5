"""Grade each entry on each problem."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from grader.frontends.batch.entries import BatchItem, SkippedFile
from grader.frontends.bulk_grading import on_threads, report_on
from grader.judge import Judge
from grader.model.errors import UnknownProblem
from grader.model.report import Report
from grader.model.submission import Submission


class BatchResult(NamedTuple):
    number: int  # the entry's place in the source, from 1
    id: str | int
    reports: Sequence[Report] = ()  # in full
    reason: str = ""  # why there are none


def grade_all(
    judge: Judge,
    entries: Iterator[BatchItem],
    slugs: Sequence[str | None],
    jobs: int,
    record: Callable[[BatchResult], None],
    *,
    locate: bool,
    with_values: bool,
) -> None:
    def report(submission: Submission, slug: str | None) -> Report:
        graded = report_on(judge, submission, slug, with_values=with_values)
        return judge.locate(submission, graded) if locate else graded

    def result(numbered: tuple[int, BatchItem]) -> BatchResult:
        number, entry = numbered
        if isinstance(entry, SkippedFile):
            return BatchResult(number, entry.id, reason=entry.reason)
        submission = Submission.of(entry.source, entry.filename)
        wanted = [entry.problem] if entry.problem else slugs
        try:
            return BatchResult(number, entry.id, [report(submission, slug) for slug in wanted])
        except UnknownProblem as error:
            return BatchResult(number, entry.id, reason=str(error))

    on_threads(judge, enumerate(entries, start=1), jobs, result, record)
