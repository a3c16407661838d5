"""The commands for learners: `grade list`, `grade show` and `grade start`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.formats.escaping import escape_controls, one_line
from grader.frontends.cli import common
from grader.model.errors import PackError

if TYPE_CHECKING:
    from grader.pack.problem import Problem
    from grader.pack.tracks import Track


@click.command("list")
@click.argument("words", metavar="[TRACK | WORD...]", nargs=-1)
@common.pack_option
def list_problems(words: tuple[str, ...], pack: Path | None) -> None:
    """List the problems, and mark those solved in this folder.

    A track's name lists that track. Other words are looked for in slugs, titles, functions, topics,
    tracks and difficulties.
    """
    from grader.frontends.progress import Progress
    from grader.pack import Pack

    whole = Pack(pack)
    for slug in whole.slugs:
        try:
            whole.problem(slug)
        except PackError as error:
            click.echo(one_line(f"{slug} is left out. {error}"), err=True)
    tracks, sought = whole.tracks(), " ".join(words)
    found = _matching(tracks, sought)
    if sought and not found:
        names = ", ".join(track.name for track in tracks if track.name) or "none"
        raise click.UsageError(one_line(f"No problem matches {sought!r}. The tracks: {names}."))
    _print_tracks(found, Progress(Path()).solved())
    click.echo("Read one with `grade show SLUG`, and begin it with `grade start SLUG`.")


def _matching(tracks: Sequence["Track"], sought: str) -> list["Track"]:
    """Return the track named `sought`, or else the tracks cut down to the problems that match it.

    sought: words, all of which a problem must match.
    """
    from grader.pack import search

    def matches(problem: "Problem") -> bool:
        return search.matches(problem, sought)

    named = [track for track in tracks if track.name and track.name.casefold() == sought.casefold()]
    narrowed = (replace(track, problems=list(filter(matches, track.problems))) for track in tracks)
    return named or [track for track in narrowed if track.problems]


def _print_tracks(tracks: Sequence["Track"], solved: Collection[str]) -> None:
    problems = [problem for track in tracks for problem in track.problems]
    slug_width = max((len(problem.slug) for problem in problems), default=0)
    title_width = max((len(problem.title) for problem in problems), default=0)
    for track in tracks:
        about = f": {one_line(track.about)}" if track.about else ""
        click.echo(click.style(one_line(track.name or "In no track"), bold=True) + about)
        for problem in track.problems:
            step = problem.step if track.name else ""
            names = f"{problem.slug:<{slug_width}}  {problem.title:<{title_width}}"
            row = one_line(f"  {step:>2}  {names}  {problem.difficulty:<6}")
            mark = click.style("  solved", fg="green") if problem.slug in solved else ""
            click.echo(f"{row}{mark}".rstrip())
        click.echo()


@click.command()
@click.argument("slug")
@click.option(
    "--hint",
    type=click.IntRange(min=1),
    is_flag=False,
    flag_value=1,
    metavar="[N]",
    help="Show one hint: the first, unless N is given.",
)
@click.option("--solution", is_flag=True, help="Show the reference solution.")
@common.pack_option
def show(slug: str, hint: int | None, solution: bool, pack: Path | None) -> None:
    """Show a problem's statement, one of its hints, or its solution."""
    from rich.markdown import Markdown

    from grader.formats.statement import with_plain_maths
    from grader.pack import Pack

    problem = Pack(pack).problem(slug)
    if solution:
        if hint is not None:
            raise click.UsageError("Give --hint or --solution, not both.")
        return _print_solution(problem)
    count = len(problem.hints)
    if hint is None:
        place = f"{problem.track}, step {problem.step}, " if problem.track else ""
        page = f"# {problem.title}\n\n*{place}{problem.difficulty}*\n\n"
        page += problem.statement_with_rules()
    elif hint <= count:
        page = f"**Hint {hint} of {count}.** {problem.hints[hint - 1]}"
    else:
        noun = "hint" if count == 1 else "hints"
        raise click.UsageError(f"{one_line(slug)} has {count} {noun}.")
    next_hint = (hint or 0) + 1
    if next_hint <= count:
        ask = f"grade show {slug}{_pack_argument(pack)} --hint {next_hint}"
        page += f"\n\nFor {'another' if hint else 'a'} hint: `{ask}`"

    # Other encodings would print mathematical symbols as escapes, which read worse than LaTeX.
    if common.console().encoding.startswith("utf"):
        page = with_plain_maths(page)
    common.print_trimmed(Markdown(escape_controls(page), code_theme="ansi_dark", hyperlinks=False))


def _pack_argument(pack: Path | None) -> str:
    """Return what a suggested command needs at its end in order to use the same pack."""
    return f" --pack {pack}" if pack else ""


def _print_solution(problem: "Problem") -> None:
    from rich.syntax import Syntax

    if not problem.reference.exists():
        raise click.ClickException(f"This pack has no solution to {one_line(problem.slug)}.")
    code = escape_controls(problem.reference.text())
    highlighted = Syntax(code, "python", theme="ansi_dark").highlight(code)
    highlighted.rstrip()
    common.print_trimmed(highlighted)


@click.command()
@click.argument("slug")
@common.pack_option
def start(slug: str, pack: Path | None) -> None:
    """Write a problem's starter to SLUG.py in this folder. Never overwrites a file."""
    from grader.model.files import write_new
    from grader.pack import Pack

    starter = Pack(pack).problem(slug).starter.text()
    name = f"{slug}.py"
    try:
        write_new(Path(name), starter)
    except FileExistsError:
        raise click.ClickException(
            f"{one_line(name)} exists already, and was left as it is."
        ) from None
    grade = f"grade {name}{_pack_argument(pack)}"
    click.echo(one_line(f"Wrote {name}. Fill it in, then run `{grade}`."))


COMMANDS = [list_problems, show, start]
