"""Grade each item of a batch on each problem."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from grader.frontends.batch.entries import BatchItem, SkippedFile
from grader.frontends.bulk_grading import grade_on_threads, grade_or_judge_error
from grader.judge import Judge
from grader.model.errors import UnknownProblem
from grader.model.report import Report
from grader.model.submission import Submission


class BatchResult(NamedTuple):
    """The outcome for one item: a report for each problem, or the reason why it was not graded."""

    number: int  # the item's position in the batch, from 1
    id: str | int
    reports: Sequence[Report] = ()  # full reports, hidden cases included
    reason: str = ""  # why there are no reports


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
    """Grade the items on `jobs` threads, and call `record` with each result as it is finished.

    slugs: the problems for an item that does not name its own. A slug of None has the judge detect
        the problem.
    locate: also look for the faulty line.
    with_values: keep the inputs and results of failing cases in the reports, as feedback needs.
    """

    def report(submission: Submission, slug: str | None) -> Report:
        graded = grade_or_judge_error(judge, submission, slug, with_values=with_values)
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

    grade_on_threads(judge, enumerate(entries, start=1), jobs, result, record)
