"""The HTML pages: the tracks, and one problem."""

from collections.abc import Collection, Mapping, Sequence

import jinja2

from grader.frontends.practice import inputs, pictures, prose
from grader.frontends.practice.address import Address
from grader.judge import Judge
from grader.model.values import to_json
from grader.pack import Pack
from grader.pack.problem import Problem

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.frontends.practice"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"prose": prose.to_html, "python": prose.highlighted}


def tracks(pack: Pack, solved: Collection[str], edited: Mapping[str, float], home: str) -> str:
    """`edited` gives the time of each draft."""
    problems = _in_order(pack)
    return _TEMPLATES.get_template("tracks.html").render(
        tracks=pack.tracks(),
        problems=problems,
        solved=solved,
        edited=edited,
        resume=_left_off(problems, solved, edited),
        home=home,
    )


def problem(
    judge: Judge, problem: Problem, solved: Collection[str], address: Address, place: str
) -> str:
    problems = _in_order(judge.pack)
    later = problems[problems.index(problem) + 1 :]
    steps = next(track.problems for track in judge.pack.tracks() if problem in track.problems)
    index = steps.index(problem)
    example = judge.suite(problem.slug, examples=True).cases[0].case
    return _TEMPLATES.get_template("problem.html").render(
        problem=problem,
        steps=steps,
        previous=steps[index - 1] if index else None,
        following=steps[index + 1] if steps[index + 1 :] else None,
        onward=later[0] if later else None,
        solved=solved,
        has_picture=pictures.hook_of(problem).exists(),
        has_solutions=problem.reference.exists(),
        example=inputs.as_toml(to_json(example.input)),
        no_own_input=inputs.unavailable(problem),
        address=address,
        home=address.home,
        place=place,
    )


def solutions(problem: Problem) -> str:
    files = [problem.reference, *problem.solutions("accepted")]
    named = [(file.path.stem.replace("-", " "), file.text()) for file in files]
    return _TEMPLATES.get_template("solutions.html").render(solutions=named)


def fault(heading: str, message: str, home: str | None) -> str:
    """`home` holds the secret, so it is None for whoever has not shown it."""
    return _TEMPLATES.get_template("fault.html").render(heading=heading, message=message, home=home)


def _in_order(pack: Pack) -> list[Problem]:
    return [problem for track in pack.tracks() for problem in track.problems]


def _left_off(
    problems: Sequence[Problem], solved: Collection[str], edited: Mapping[str, float]
) -> Problem | None:
    """The problem that was edited last or, if that is solved, the next one that is not."""
    last = max(range(len(problems)), key=lambda i: edited.get(problems[i].slug, 0), default=0)
    return next((p for p in (*problems[last:], *problems[:last]) if p.slug not in solved), None)
