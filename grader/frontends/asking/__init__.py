"""Run and Submit, as the practice page, the service and the worker all offer them.

*Submit* grades code on every case. *Run* tries it on the examples, or on the learner's *own input*:
a text that `notation.py` reads, and of which `own_input.py` makes a case.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.formats.fallback import with_fallback
from grader.frontends.asking import own_input
from grader.frontends.asking.own_input import BadInput
from grader.frontends.fault_log import log_report
from grader.judge import Judge
from grader.model.errors import PackError
from grader.model.report import Report, Verdict


@dataclass(frozen=True)
class GradeRequest:
    """The code to grade, and how. docs/service.md describes each field."""

    source: str | bytes | None = None
    files: Mapping[str, str | bytes] | None = None
    problem: str | None = None
    filename: str | None = None
    examples: bool = False
    input: str | None = None
    locate: bool = False
    full: bool = False


def grade(judge: Judge, request: GradeRequest) -> Report:
    """Return the full report. Raises as `Judge.grade` does, and `BadInput` for a bad own input."""
    source = request.source if request.source is not None else request.files or {}
    filename = request.filename
    if request.input is None:
        return judge.grade(
            source,
            request.problem,
            filename=filename,
            examples=request.examples,
            locate=request.locate,
        )
    if request.problem is None:
        raise BadInput("An input needs the problem to be named.")
    suite, remark = own_input.suite_of(judge.load(request.problem), request.input)
    # No mistake is named, because a single case cannot tell mistakes apart.
    report = judge.grade_on(suite, source, filename=filename, diagnose=False)
    return report.with_note(remark) if remark else report


def grade_to_json(judge: Judge, request: GradeRequest) -> str:
    """Grade for a judge site: log any fault, and return the view that was asked for, as JSON.

    An own input that cannot be run gives the verdict CE.
    """
    try:
        report = grade(judge, request)
    except BadInput as error:
        report = Report(
            verdict=Verdict.CE, message=str(error), problem=request.problem, partial=True
        )
    except PackError as error:
        report = Report(
            verdict=Verdict.JE, message=str(error), detail=error.detail, problem=request.problem
        )
    log_report(report)
    return as_json([report], full=request.full)


@with_fallback
def as_json(reports: Sequence[Report], *, full: bool) -> str:
    """Return one report as JSON text. It comes in a list because `with_fallback` requires that.

    The text is ASCII, whose escapes can represent a lone surrogate. UTF-8 cannot encode one.
    """
    shown = reports[0] if full else reports[0].for_learner()
    return json.dumps(shown.to_dict(), allow_nan=False, separators=(",", ":"))
