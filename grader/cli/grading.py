"""`grade FILE`."""

import json
import sys
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import common
from grader.errors import GraderError, UnknownProblem
from grader.formats.terminal import inert, one_line
from grader.report import Report, Verdict

if TYPE_CHECKING:
    from grader.runner.pool import Sandbox

_SCORING_PLATFORMS = ("gradescope", "prairielearn")
_PLATFORMS = ("junit", *_SCORING_PLATFORMS)  # each is a module of `formats`


class _FileCommand(click.Command):
    """Has no name of its own on the command line."""

    class context_class(click.Context):
        @property
        def command_path(self) -> str:
            return super().command_path.rstrip()


@click.command(cls=_FileCommand, context_settings={"ignore_unknown_options": False})
@click.argument("file", type=click.Path(path_type=Path))
@common.problem_option
@common.track_option
@common.pack_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", *_PLATFORMS]),
    default="text",
    help="The output.",
)
@common.full_option
@common.seed_option
@click.option("--examples", is_flag=True, help="Run the examples alone, and show what is printed.")
@common.time_limit_option
@common.no_sandbox_option
def grade_file(
    file: Path,
    problem: str | None,
    track: str | None,
    pack: Path | None,
    form: str,
    full: bool,
    seed: int | None,
    examples: bool,
    time_limit: float | None,
    no_sandbox: bool,
) -> None:
    """Grade a Python file or a notebook."""
    common.refuse_both(problem, track)
    if examples and form in _SCORING_PLATFORMS:
        raise click.UsageError(f"--format {form} gives a grade, which --examples cannot earn.")
    _check_exists(file)
    source = common.read_submission(file)

    from grader.judge import Judge

    # A platform runs other people's code.
    sandbox: Sandbox = "off" if no_sandbox else "require" if form in _PLATFORMS else "auto"
    try:
        with Judge(pack, seed=seed, time_limit=time_limit, sandbox=sandbox) as judge:
            slugs = [step.slug for step in judge.pack.track(track)] if track else [problem]
            graded = [
                judge.grade(source, slug, filename=file.name, examples=examples) for slug in slugs
            ]
    except GraderError as error:
        if form not in _PLATFORMS or isinstance(error, UnknownProblem):
            raise
        # The platform still needs its document, to tell the student that this is no zero.
        graded = [Report(verdict=Verdict.JE, message=str(error), detail=error.detail)]

    reports = graded if full else [report.for_learner() for report in graded]
    if form in _PLATFORMS:
        click.echo(import_module(f"grader.formats.{form}").render(reports))
        for report in reports:
            if report.verdict is Verdict.JE:
                click.echo(f"Error: {inert(report.message)}", err=True)
    elif form == "json":
        documents = [report.to_dict() for report in reports]
        click.echo(json.dumps(documents if track else documents[0], allow_nan=False))
    else:
        from grader.formats import text

        console = common.console()
        console.print(text.render_all(reports, console.width, every_case=examples), soft_wrap=True)
        if not full and any(_has_more_to_say(report) for report in graded):
            console.print("\n  The pack's author can see the details with --full.", style="dim")
    sys.exit(common.exit_status(reports))


def _has_more_to_say(report: Report) -> bool:
    return report.verdict is Verdict.JE and bool(report.detail)


def _check_exists(file: Path) -> None:
    if not file.exists():
        root = click.get_current_context().find_root().command
        commands = list(root.commands) if isinstance(root, click.Group) else []
        near = get_close_matches(str(file), commands, n=1)
        advice = f" Did you mean `grade {near[0]}`?" if near else ""
        raise click.UsageError(f"There is no file called {one_line(str(file))}.{advice}")
