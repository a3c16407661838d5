"""What the service and the workers tell their operator, and the learner's view leaves out."""

import logging

from grader.formats.escaping import inert
from grader.model.errors import GraderError
from grader.model.report import Report, Verdict

_log = logging.getLogger(__name__)


def log_report(report: Report) -> None:
    """A judge error, or a fault that cost the report only its explanation."""
    if report.verdict is Verdict.JE:
        _write(f"Judge error: {report.message}\n{report.detail}")
    elif report.detail:
        _write(f"Fault beside a verdict of {report.verdict} on {report.problem}:\n{report.detail}")


def log_error(consequence: str, error: GraderError) -> None:
    _write(f"{consequence}: {error.in_full()}")


def _write(text: str) -> None:
    _log.error("%s", inert(text.rstrip()))
