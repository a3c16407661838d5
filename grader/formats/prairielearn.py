"""Write reports as PrairieLearn's `results.json`.

PrairieLearn escapes HTML itself, but would act on terminal codes, so those are escaped here.
"""

from collections.abc import Sequence

from grader.formats import text
from grader.formats.escaping import escape_controls, one_line
from grader.formats.fallback import with_fallback
from grader.formats.parts import NOT_GRADED, bounded_json, judge_errors, titled_parts
from grader.model.report import Report, Verdict


@with_fallback
def render(reports: Sequence[Report]) -> str:
    """Return `results.json` for these reports.

    The submission is "not gradable" if any report is a judge error, or if every one is `CE`.
    """
    # A submission that is not gradable does not use up one of the student's attempts.
    if fault := judge_errors(reports):
        return bounded_json({"gradable": False, "format_errors": [NOT_GRADED], "message": fault})
    if all(report.verdict is Verdict.CE for report in reports):
        causes = list(dict.fromkeys(escape_controls(report.message) for report in reports))
        return bounded_json({"gradable": False, "format_errors": causes})
    tests = [
        {
            "name": one_line(name),
            "points": part.points,
            "max_points": part.max_points,
            "output": part.text,
        }
        for name, part in titled_parts(reports)
    ]
    score = sum(r.score * r.points for r in reports) / sum(r.points for r in reports)
    message = text.render_all(reports).plain
    return bounded_json({"gradable": True, "score": score, "message": message, "tests": tests})
