"""Write reports as Gradescope's `results.json`, with a test for each group of cases."""

from collections.abc import Sequence
from typing import Any

from grader.formats import text
from grader.formats.escaping import one_line
from grader.formats.fallback import with_fallback
from grader.formats.parts import Part, bounded_json, earned, judge_errors, rounded, titled_parts
from grader.model.report import Report, Verdict

_Test = dict[str, Any]

# A difference in points up to this size is taken for the error of rounding each test's points.
_NEGLIGIBLE_POINTS = 1e-4
# Gradescope's visibilities for a withheld test, in words.
_WHEN = {"after_due_date": "after the due date", "after_published": "when grades are published"}
_SETTINGS = {
    # Gradescope renders the output as HTML unless told otherwise.
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "visibility": "visible",  # A test that is not visible would hide the total too.
    "stdout_visibility": "hidden",
}


@with_fallback
def render(reports: Sequence[Report]) -> str:
    """Return `results.json` for these reports. If any is a judge error, it has no score."""
    if fault := judge_errors(reports):
        # The format has no "not graded". Any score, or a list of tests, would stand as a grade.
        return bounded_json({"output": fault, **_SETTINGS})
    output = text.render_all(reports).plain
    if len(reports) > 1:
        # `render_all` gives only the heading of an accepted report, so its adjustments go here.
        accepted = [report for report in reports if report.verdict is Verdict.AC]
        notes = [f"{r.title}: {each.words}" for r in accepted for each in r.adjustments]
        output = "\n\n".join([output, *map(one_line, notes)])
    return _results(earned(reports), output, _tests_of(reports))


def render_withheld(reports: Sequence[Report], shown: Sequence[Report], until: str) -> str:
    """Return a `results.json` that withholds the hidden groups' results until later.

    Gradescope hides the total for as long as any test is withheld.

    reports: the report on all the cases, for each problem.
    shown: the report on the shown cases alone, for each problem. All that a student sees at once
        comes from these.
    until: Gradescope's visibility for the withheld tests, "after_due_date" or "after_published".
    """
    if faults := [report for report in (*shown, *reports) if report.verdict is Verdict.JE]:
        return render(faults[:1])
    tests = []
    for whole, seen in zip(reports, shown, strict=True):
        tests += _withheld_tests(whole, seen, until)
    score = rounded(sum(map(_score, reports, shown)))
    preface = f"These are the shown cases. The rest, and your total, appear {_WHEN[until]}."
    return _results(score, f"{preface}\n\n{text.render_all(shown).plain}", tests)


def _score(whole: Report, seen: Report) -> float:
    """Return the higher points of the two reports, so that points once shown are not taken back."""
    return max(earned([whole]), earned([seen]))


def _withheld_tests(whole: Report, seen: Report, until: str) -> list[_Test]:
    """Return one problem's tests: the visible ones from `seen`, then withheld ones from `whole`."""
    visible = _tests_of([seen])
    hidden = {one_line(f"{whole.title}: {g.name}") for g in whole.groups if g.hidden}
    later = [test for test in _tests_of([whole]) if test["name"] in hidden]
    # A last test holds the whole report, and whatever points make the tests add up to the total.
    # They may not do so otherwise, if a run was cut short or the two runs chose different files.
    rest = _test(
        f"{whole.title}: the whole report",
        Part("", whole.verdict, 0, text.render_all([whole]).plain),
    )
    for key, due in {"score": _score(whole, seen), "max_score": whole.points}.items():
        left = due - sum(test[key] for test in (*visible, *later))
        rest[key] = rounded(left) if abs(left) > _NEGLIGIBLE_POINTS else 0
    return [*visible, *(test | {"visibility": until} for test in (*later, rest))]


@with_fallback
def _tests_of(reports: Sequence[Report]) -> list[_Test]:
    return [_test(name, part) for name, part in titled_parts(reports)]


def _test(name: str, part: Part) -> _Test:
    return {
        "name": one_line(name),
        "score": part.points,
        "max_score": part.max_points,
        "status": "passed" if part.verdict is Verdict.AC else "failed",
        "output": part.text,
    }


def _results(score: float, output: str, tests: Sequence[_Test]) -> str:
    return bounded_json({"score": score, "output": output, **_SETTINGS, "tests": tests})
