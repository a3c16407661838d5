"""Renders the practice page's HTML from the files in `templates/`."""

from collections.abc import Collection, Mapping, Sequence

import jinja2

from grader.frontends.asking import own_input
from grader.frontends.practice import pictures, prose
from grader.frontends.practice.address import Address
from grader.judge import Judge
from grader.model.values import to_json
from grader.pack import Pack
from grader.pack.problem import Problem
from grader.pack.search import searchable

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.frontends.practice"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"prose": prose.to_html, "python": prose.highlighted, "words": searchable}


def tracks(
    pack: Pack, solved: Collection[str], edited: Mapping[str, float], home: str, place: str
) -> str:
    """Render the home page, which lists the tracks and their problems.

    solved: the slugs of the solved problems.
    edited: when each draft was last changed, by slug.
    home: the path of the home page, with which every link begins.
    place: the prefix of this folder's keys in the browser's storage, from `address.folder_id`.
    """
    problems = _in_order(pack)
    return _TEMPLATES.get_template("tracks.html").render(
        tracks=pack.tracks(),
        problems=problems,
        solved=solved,
        edited=edited,
        resume=_problem_to_resume(problems, solved, edited),
        home=home,
        place=place,
    )


def problem(
    judge: Judge, problem: Problem, solved: Collection[str], address: Address, place: str
) -> str:
    """Render a problem's page. `place` is as for `tracks`."""
    problems = _in_order(judge.pack)
    later = problems[problems.index(problem) + 1 :]
    steps = next(track.problems for track in judge.pack.tracks() if problem in track.problems)
    index = steps.index(problem)
    example = judge.suite(problem.slug, examples=True).cases[0].case
    return _TEMPLATES.get_template("problem.html").render(
        problem=problem,
        steps=steps,
        # Prev and Next stay within the track. `onward`, shown once solved, may start the next one.
        previous=steps[index - 1] if index else None,
        following=steps[index + 1] if steps[index + 1 :] else None,
        onward=later[0] if later else None,
        solved=solved,
        has_picture=pictures.hook_of(problem).exists(),
        has_solutions=problem.reference.exists(),
        example=own_input.as_toml(to_json(example.input)),
        no_own_input=own_input.unavailable(problem),
        address=address,
        home=address.home,
        place=place,
    )


def solutions(problem: Problem) -> str:
    """Render the Solutions tab's contents: the reference, then the other accepted solutions."""
    files = [problem.reference, *problem.solutions("accepted")]
    named = [(file.path.stem.replace("-", " "), file.text()) for file in files]
    return _TEMPLATES.get_template("solutions.html").render(solutions=named)


def error(heading: str, message: str, home: str | None) -> str:
    """Render an error page.

    home: the path of the home page. It holds the secret, so pass None if the request lacked that.
    """
    return _TEMPLATES.get_template("fault.html").render(heading=heading, message=message, home=home)


def _in_order(pack: Pack) -> list[Problem]:
    return [problem for track in pack.tracks() for problem in track.problems]


def _problem_to_resume(
    problems: Sequence[Problem], solved: Collection[str], edited: Mapping[str, float]
) -> Problem | None:
    """Return the problem that was edited last or, if that is solved, the next unsolved one.

    The search wraps round to the first problem. If all are solved, the result is None.
    """
    last = max(range(len(problems)), key=lambda i: edited.get(problems[i].slug, 0), default=0)
    return next((p for p in (*problems[last:], *problems[:last]) if p.slug not in solved), None)
