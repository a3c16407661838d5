"""Cut reports into the scored parts that a course platform lists: one for each group of cases."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from grader.formats import text
from grader.model.report import GroupResult, Report, Verdict

NOT_GRADED = (
    "This submission was not graded, through a fault of the grader and not of your code. "
    "Please tell the course staff."
)
# PrairieLearn's limit on the results file. Gradescope states none, so it gets the same.
MOST_BYTES = 1_000_000
# In characters: every string is cut to the first length, which is halved until the file fits.
# Halving stops at the second, where little would be left even of a test's name.
_LONGEST_TEXT = 1 << 16
_SHORTEST_CUT = 16


@dataclass(frozen=True)
class Part:
    """One line of a platform's results. It earns all of its points or none."""

    name: str
    verdict: Verdict | None  # None if the run ended before this group
    max_points: float
    text: str  # the feedback to show with it
    share: float = 1  # its fraction of the cases that ran, by which JUnit divides up the time

    @property
    def points(self) -> float:
        return self.max_points if self.verdict is Verdict.AC else 0


def parts(report: Report) -> list[Part]:
    """Return a part for each group, or a single one if the file failed before any case ran."""
    if report.verdict is not Verdict.AC and not any(group.failed for group in report.groups):
        # No case ran. A list of skipped groups would hide the failure.
        return [Part("the file", report.verdict, report.points, text.render(report).plain)]
    total_weight = sum(group.weight for group in report.groups) or 1
    cases_run = sum(group.total for group in report.groups if group.verdict) or 1
    return [
        Part(
            name=group.name,
            verdict=group.verdict,
            max_points=rounded(report.points * group.weight / total_weight),
            text=_group_feedback(group, report),
            share=group.total / cases_run if group.verdict else 0,
        )
        for group in report.groups
    ]


def titled_parts(reports: Sequence[Report]) -> Iterator[tuple[str, Part]]:
    """Yield each part of each report, with a name that includes its problem's title."""
    for report in reports:
        for part in parts(report):
            yield f"{report.title}: {part.name}" if report.title else part.name, part


def rounded(points: float) -> float:
    """Round points, to hide the floating-point error in adding or dividing them."""
    return round(points, 6)


def earned(reports: Sequence[Report]) -> float:
    """Return the total points that the reports have earned."""
    return rounded(sum(report.score * report.points for report in reports))


def judge_errors(reports: Sequence[Report]) -> str:
    """Return the text to show in place of a score if any report is a judge error, or else "".

    The other reports get no score either, since part of a total would mislead.
    """
    faults = [text.render(report).plain for report in reports if report.verdict is Verdict.JE]
    return "\n\n".join([NOT_GRADED, *faults]) if faults else ""


def bounded_json(document: dict[str, Any]) -> str:
    """Return the document as JSON, with its longest strings cut to bring it under `MOST_BYTES`."""
    longest = _LONGEST_TEXT
    while (
        len(written := json.dumps(_with_strings_cut(document, longest), allow_nan=False))
        >= MOST_BYTES
    ):
        if longest <= _SHORTEST_CUT:
            break
        longest //= 2
    return written


def _with_strings_cut(value: Any, longest: int) -> Any:
    if isinstance(value, dict):
        return {key: _with_strings_cut(item, longest) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_strings_cut(item, longest) for item in value]
    return f"{value[:longest]} ..." if isinstance(value, str) and len(value) > longest else value


def _group_feedback(group: GroupResult, report: Report) -> str:
    """Return the text for one group: its smallest failure, if that is shown, and its counts."""
    if group.verdict is None:
        return "Not run: the code was stopped on an earlier case."
    count = f"{group.passed} of {group.total} cases are right."
    if not group.failed:
        return count
    cases = tuple(case for case in report.cases if case.group == group.name)
    alone = Report(
        verdict=group.verdict, message="The cases of this group are hidden.", cases=cases
    )
    return f"{text.render(alone).plain}\n\n  {count}"
