"""A student's page of feedback, and the teacher's overview. Each stands alone."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2

from grader.formats import html
from grader.formats.parts import NOT_GRADED
from grader.frontends.course.grades import Line
from grader.frontends.course.marking import Task
from grader.frontends.course.sheets import number, spelled

OVERVIEW = "overview.html"
_BANDS = 10


@dataclass(frozen=True)
class SharedProblem:
    """Something that befell several students on one problem."""

    slug: str
    name: str
    about: str
    lines: list[Line]


def page_of(line: Line) -> str:
    return f"feedback/{line.student.key}.html"


def feedback(title: str, tasks: Sequence[Task], line: Line, parts: Mapping[str, str]) -> str:
    template = _templates().get_template("feedback.html")
    return template.render(title=title, tasks=tasks, line=line, parts=parts, not_graded=NOT_GRADED)


def overview(
    title: str, tasks: Sequence[Task], lines: Sequence[Line], missing: Sequence[str], command: str
) -> str:
    totals, out_of = points_in(lines, "total"), sum(task.points for task in tasks)
    bands = Counter(max(0, min(int(_BANDS * each / (out_of or 1)), _BANDS - 1)) for each in totals)
    spread = [(out_of * n / _BANDS, out_of * (n + 1) / _BANDS, bands[n]) for n in range(_BANDS)]
    return (
        _templates()
        .get_template("overview.html")
        .render(
            title=title,
            tasks=tasks,
            lines=lines,
            spread=spread,
            mistakes=mistakes(lines),
            troubles=troubles(lines, "JE") + troubles(lines, "CE"),
            missing=missing,
            command=command,
        )
    )


def points_in(lines: Sequence[Line], column: str) -> list[float]:
    return [points for line in lines if (points := number(line.cell(column))) is not None]


def mistakes(lines: Sequence[Line]) -> list[SharedProblem]:
    """The commonest first."""
    makers = defaultdict(list)
    for line in lines:
        for slug, mark in line.marks.items():
            for mistake in mark.mistakes:
                makers[slug, mistake].append(line)
    found = [
        SharedProblem(
            slug, name, statistics.mode(each.marks[slug].mistakes[name] for each in who), who
        )
        for (slug, name), who in makers.items()
    ]
    return sorted(found, key=lambda each: (-len(each.lines), each.slug, each.name))


def troubles(lines: Sequence[Line], verdict: str) -> list[SharedProblem]:
    sufferers = defaultdict(list)
    for line in lines:
        for slug, mark in line.marks.items():
            if mark.verdict == verdict:
                sufferers[slug, mark.trouble].append(line)
    found = [SharedProblem(slug, verdict, about, who) for (slug, about), who in sufferers.items()]
    return sorted(found, key=lambda each: -len(each.lines))


@cache
def _templates() -> jinja2.Environment:
    environment = html.new_environment()
    environment.loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment.filters |= {"spelled": spelled, "page": page_of, "points_in": points_in}
    environment.filters |= {"mean": statistics.mean, "median": statistics.median}
    environment.globals["report_styles"] = html.STYLESHEET.read_text(encoding="utf-8")
    return environment
