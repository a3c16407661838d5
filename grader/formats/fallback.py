"""Keep a bug in showing a report from losing its verdict. Only the explanation is lost."""

import logging
import traceback
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from grader.formats.escaping import escape_controls
from grader.model.report import Report

P = ParamSpec("P")
T = TypeVar("T")

NOT_SHOWN = "The verdict stands, but a fault of the grader keeps its details from being shown."


def with_fallback(
    show: Callable[Concatenate[Sequence[Report], P], T],
) -> Callable[Concatenate[Sequence[Report], P], T]:
    """Decorate a function that shows reports, so that it falls back to bare ones if it raises.

    A bare report has its verdict and scores, but no details. The exception is logged, and then each
    report is tried alone, so that only those that cause a failure are shown bare.
    """

    @wraps(show)
    def guarded(reports: Sequence[Report], /, *args: P.args, **options: P.kwargs) -> T:
        def showable(report: Report) -> Report:
            try:
                show([report], *args, **options)
            except Exception:
                return _without_details(report)
            return report

        try:
            return show(reports, *args, **options)
        except Exception:
            cause = escape_controls(traceback.format_exc())
            logging.getLogger("grader").error("A report is shown without its details:\n%s", cause)
        return show([showable(report) for report in reports], *args, **options)

    return guarded


def _without_details(report: Report) -> Report:
    """Return a copy with nothing that the submission wrote, or that a learner may not see."""
    return Report(
        verdict=report.verdict,
        message=NOT_SHOWN,
        problem=report.problem,
        title=report.title,
        points=report.points,
        passed=report.passed,
        total=report.total,
        score=report.score,
        partial=report.partial,
        isolation=report.isolation,
        versions=report.versions,
        digest=report.digest,
        groups=report.groups,
    )
