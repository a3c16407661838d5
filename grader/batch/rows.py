"""One row for each file and problem, as JSON Lines or CSV."""

import csv
import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from grader.batch.run import Result
from grader.formats.parts import rounded
from grader.formats.terminal import one_line
from grader.report import Report, Verdict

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
# Where a spreadsheet would start a formula. In many countries it splits cells at semicolons.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])')


def rows_of(result: Result, feedback: str | None, *, full: bool) -> Iterator[Row]:
    blank = dict.fromkeys(COLUMNS) | {
        "id": result.id,
        "feedback": feedback,
        "number": result.number,
    }
    if not result.reports:
        yield blank | {"message": result.reason}
    for report in result.reports:
        if full:
            yield blank | _cells(report) | {"report": report}
        else:
            yield blank | _cells(report.for_learner())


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


def write_header() -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerow(COLUMNS)


def write_csv(row: Row) -> None:
    cells = (row[column] for column in COLUMNS)
    csv.writer(sys.stdout, lineterminator="\n").writerow(
        _FORMULA.sub("'", one_line(cell)) if isinstance(cell, str) else cell for cell in cells
    )


def write_jsonl(row: Row) -> None:
    sys.stdout.write(json.dumps(row, allow_nan=False, default=Report.to_dict) + "\n")
