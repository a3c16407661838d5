"""Logs faults of the judge or the pack, for the operator of `grade serve` or `grade worker`.

The learner's view of a report leaves out their details, so the operator must find them here.
"""

import logging

from grader.formats.escaping import escape_controls
from grader.model.errors import GraderError
from grader.model.report import Report, Verdict

_log = logging.getLogger(__name__)


def log_report(report: Report) -> None:
    """Log the report's judge error, or a fault that cost it only its explanation, if it has one."""
    if report.verdict is Verdict.JE:
        _write(f"Judge error: {report.message}\n{report.detail}")
    elif report.detail:
        _write(f"Fault beside a verdict of {report.verdict} on {report.problem}:\n{report.detail}")


def log_error(consequence: str, error: GraderError) -> None:
    """Log an error with its details, after its `consequence`, such as "Nothing was graded"."""
    _write(f"{consequence}: {error.in_full()}")


def _write(text: str) -> None:
    """Log the text with its control characters escaped, since it may quote a submission."""
    _log.error("%s", escape_controls(text.rstrip()))
