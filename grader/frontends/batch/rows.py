"""Format a batch's results as JSON Lines or CSV, with one row for each file and problem."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from grader.formats.escaping import csv_text, escape_csv_cell
from grader.formats.fallback import with_fallback
from grader.formats.parts import rounded
from grader.frontends.batch.run import BatchResult
from grader.model.report import Report, Verdict

Row = dict[str, Any]  # by column. docs/integration.md describes the columns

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
    """Return a result's rows as text: one for each report, or one that says why there is none.

    feedback: the name of the result's feedback file, if one was written.
    line: formats one row. It is `csv_line` or `json_line`.
    full: use the full reports, hidden cases included, in place of the learner's view.
    """
    blank = dict.fromkeys(COLUMNS) | {
        "id": result.id,
        "feedback": feedback,
        "number": result.number,
    }

    @with_fallback
    def lines(reports: Sequence[Report]) -> str:
        if full:
            cells = (_cells(report) | {"report": report} for report in reports)
        else:
            cells = (_cells(report.for_learner()) for report in reports)
        return "".join(line(blank | each) for each in cells)

    return lines(result.reports) if result.reports else line(blank | {"message": result.reason})


def _cells(report: Report) -> Row:
    """Return the cells of a row that come from the report."""
    cells: Row = {
        "problem": report.problem,
        "verdict": report.verdict.value,
        "max_points": report.points or None,
        "mistake": report.diagnosis and report.diagnosis.id,
        "failing_groups": ", ".join(group.name for group in report.groups if group.failed) or None,
        "message": f"{report.message}\n{report.detail}".rstrip(),
    }
    # After a judge error these stay empty, because a 0 would look like the student's own result.
    if report.verdict is not Verdict.JE:
        cells |= {"points": rounded(report.score * report.points), "score": rounded(report.score)}
        cells |= {"passed": report.passed, "total": report.total, "partial": report.partial}
    return cells


def csv_header() -> str:
    """Return the first line of the CSV output."""
    return csv_text([COLUMNS])


def csv_line(row: Row) -> str:
    """Return a row as a line of CSV, escaped so that a spreadsheet runs no cell as a formula."""
    cells = (row[column] for column in COLUMNS)
    return csv_text([[escape_csv_cell(cell) if isinstance(cell, str) else cell for cell in cells]])


def json_line(row: Row) -> str:
    """Return a row as a line of JSON."""
    return json.dumps(row, allow_nan=False, default=Report.to_dict) + "\n"
