"""Give a report the learner's line at which their code raised, did not parse or ran out of time.

The line is read from the failure's message, where a child has already written it for the learner.
"""

import re
from dataclasses import replace

from grader.model.report import Location, Report, Verdict
from grader.model.submission import Submission

# A frame of a traceback, or the start of a syntax error, and the line of code below it, if any.
_PLACE = re.compile(
    r"^(?:  )?(?P<file>[^\n]{1,400}?)(?:, cell (?P<cell>\d{1,9}))?, line (?P<line>\d{1,9})"
    r"(?:(?:, in |: )[^\n]*)?$(?:\n    (?P<code>[^\n]*))?",
    re.MULTILINE,
)
_UNNAMED = ("submission.py", "submission.ipynb")  # what a child calls a file that has no name
_MESSAGES = {Verdict.TLE: "This line was running when the time ran out."}


def with_error_line(report: Report, submission: Submission) -> Report:
    """Return the report with a location, if its message names a line of the submission.

    A hidden case gives none, since the submission could choose the line so as to reveal the case.
    """
    if report.location or report.verdict not in (Verdict.RTE, Verdict.CE, Verdict.TLE):
        return report
    seen = report.for_learner()
    failure = seen.smallest_failure()
    text = failure.message if failure else seen.message
    names = {file.name for file in submission.files.values()}
    names |= set(_UNNAMED) if "" in names else set()
    places = [place for place in _PLACE.finditer(text) if place["file"] in names]
    if not places:
        return report
    innermost = places[-1]
    cell = int(innermost["cell"]) if innermost["cell"] else None
    summary = text.partition("\n")[0].rpartition(f"line {innermost['line']}: ")[2]
    message = _MESSAGES.get(report.verdict, summary)
    code = innermost["code"] or ""
    location = Location(
        innermost["file"], cell, int(innermost["line"]), message, code, basis="error"
    )
    return replace(report, location=location)
