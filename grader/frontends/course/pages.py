"""Render each student's feedback page and the teacher's overview, as self-contained HTML."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2

from grader.formats import html
from grader.formats.parts import NOT_GRADED
from grader.frontends.course.course import Course
from grader.frontends.course.grades import COMMENT, Line
from grader.frontends.course.record import Mark
from grader.frontends.course.sheets import format_points, parse_number
from grader.model.report import Verdict

OVERVIEW = "overview.html"
_BANDS = 10  # bars in the overview's histogram of totals


@dataclass(frozen=True)
class CommonIssue:
    """A mistake, or a failure to grade, on one problem, and the students who had it."""

    slug: str
    name: str  # the mistake's id, or the verdict JE or CE
    about: str  # the explanation
    lines: list[Line]  # one for each student


def page_of(line: Line) -> str:
    """Return the path of a student's feedback page, within the output folder."""
    return f"feedback/{line.student.key}.html"


def feedback(course: Course, line: Line, parts: Mapping[str, str]) -> str:
    """Return a student's feedback page.

    parts: the feedback on each problem as HTML, by slug.
    """
    template = _templates().get_template("feedback.html")
    return template.render(
        course=course, line=line, parts=parts, not_graded=NOT_GRADED, comment=line.cell(COMMENT)
    )


def overview(course: Course, lines: Sequence[Line], missing: Sequence[str]) -> str:
    """Return the teacher's overview page.

    missing: the names of those in the gradebook who handed in nothing.
    """
    out_of = course.out_of
    bands = Counter(_band(total, out_of) for total in points_in(lines, "total"))
    # Each bar of the histogram has its lower bound, its upper bound and its count.
    spread = [(out_of * n / _BANDS, out_of * (n + 1) / _BANDS, bands[n]) for n in range(_BANDS)]
    used = {mark.verdict for line in lines for mark in line.marks.values() if not mark.rivals}
    return (
        _templates()
        .get_template("overview.html")
        .render(
            course=course,
            lines=lines,
            spread=spread,
            mistakes=mistakes(lines),
            judge_errors=failures(lines, "JE"),
            undecided=undecided(lines),
            unrunnable=failures(lines, "CE"),
            missing=missing,
            verdicts=[each for each in Verdict if each in used and each is not Verdict.AC],
        )
    )


def _band(total: float, out_of: float) -> int:
    """Return the index of the histogram's bar for a total, or of the nearest bar."""
    band = int(_BANDS * total / (out_of or 1))
    return max(0, min(band, _BANDS - 1))


def points_in(lines: Sequence[Line], column: str) -> list[float]:
    """Return everyone's points in a column of grades.csv, skipping cells that are not numbers."""
    return [points for line in lines if (points := parse_number(line.cell(column))) is not None]


def mistakes(lines: Sequence[Line]) -> list[CommonIssue]:
    """Return the named mistakes, the commonest first, each with its most frequent explanation."""
    makers = defaultdict(list)
    for line in lines:
        for slug, mark in line.marks.items():
            for mistake in mark.mistakes:
                makers[slug, mistake].append(line)
    found = []
    for (slug, name), who in makers.items():
        explanation = statistics.mode(line.marks[slug].mistakes[name] for line in who)
        found.append(CommonIssue(slug, name, explanation, who))
    return sorted(found, key=lambda each: (-len(each.lines), each.slug, each.name))


def failures(lines: Sequence[Line], verdict: str) -> list[CommonIssue]:
    """Group the marks that have this verdict, which is JE or CE, by problem and message.

    The largest group comes first.
    """
    affected = defaultdict(list)
    for line in lines:
        for slug, mark in line.marks.items():
            if mark.verdict == verdict and not mark.rivals:
                affected[slug, mark.trouble].append(line)
    found = [CommonIssue(slug, verdict, about, who) for (slug, about), who in affected.items()]
    return sorted(found, key=lambda each: -len(each.lines))


def undecided(lines: Sequence[Line]) -> list[tuple[Line, str]]:
    """Return each student and slug whose rival answers are waiting for the teacher."""
    return [
        (line, slug)
        for line in lines
        for slug, mark in line.marks.items()
        if mark.rivals and not line.cell(slug) and not line.cell("total")
    ]


def describe_rivals(mark: Mark) -> str:
    """Return a phrase such as "answers.py earns 0, solutions.py earns 10"."""
    return ", ".join(
        f"{file} earns {format_points(points)}" for file, points in mark.rivals.items()
    )


@cache
def _templates() -> jinja2.Environment:
    environment = html.new_environment()
    environment.loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment.filters |= {"format_points": format_points, "page": page_of, "points_in": points_in}
    environment.filters |= {"mean": statistics.mean, "median": statistics.median}
    environment.filters["rivals"] = describe_rivals
    environment.globals["report_styles"] = html.STYLESHEET.read_text(encoding="utf-8")
    return environment
