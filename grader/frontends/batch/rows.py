"""One row for each file and problem, as JSON Lines or CSV."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from grader.formats.escaping import as_text, csv_text
from grader.formats.fallback import or_bare
from grader.formats.parts import rounded
from grader.frontends.batch.run import BatchResult
from grader.model.report import Report, Verdict

Row = dict[str, Any]

COLUMNS = (
    "id",
    "problem",
    "verdict",
    "points",
    "max_points",
    "score",
    "passed",
    "total",
    "partial",
    "mistake",
    "failing_groups",
    "message",
    "feedback",
    "number",
)


def render(
    result: BatchResult, feedback: str | None, line: Callable[[Row], str], *, full: bool
) -> str:
    """The result's rows, each written by `line`."""
    blank = dict.fromkeys(COLUMNS) | {
        "id": result.id,
        "feedback": feedback,
        "number": result.number,
    }

    @or_bare
    def lines(reports: Sequence[Report]) -> str:
        cells = (_cells(r) | {"report": r} if full else _cells(r.for_learner()) for r in reports)
        return "".join(line(blank | each) for each in cells)

    return lines(result.reports) if result.reports else line(blank | {"message": result.reason})


def _cells(report: Report) -> Row:
    cells: Row = {
        "problem": report.problem,
        "verdict": report.verdict.value,
        "max_points": report.points or None,
        "mistake": report.diagnosis and report.diagnosis.id,
        "failing_groups": ", ".join(group.name for group in report.groups if group.failed) or None,
        "message": f"{report.message}\n{report.detail}".rstrip(),
    }
    if report.verdict is not Verdict.JE:  # left empty, since it is not the student's zero
        cells |= {"points": rounded(report.score * report.points), "score": rounded(report.score)}
        cells |= {"passed": report.passed, "total": report.total, "partial": report.partial}
    return cells


def csv_header() -> str:
    return csv_text([COLUMNS])


def csv_line(row: Row) -> str:
    cells = (row[column] for column in COLUMNS)
    return csv_text([[as_text(cell) if isinstance(cell, str) else cell for cell in cells]])


def json_line(row: Row) -> str:
    return json.dumps(row, allow_nan=False, default=Report.to_dict) + "\n"
