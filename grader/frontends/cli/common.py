"""The options, exit statuses and helpers that several commands share."""

import math
import sys
from collections.abc import Iterable
from enum import IntEnum
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.formats.escaping import escape_controls, one_line
from grader.model.errors import GraderError
from grader.model.report import Report, Verdict
from grader.model.submission import Submission
from grader.runner.launch import CORES

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

# Each job holds a few file descriptors, so many more would pass the usual limit of 1,024.
_MOST_JOBS = 128
SEED_BITS = 52  # of a random seed, so that any JSON reader holds it exactly, even as a float
_LONGEST_SECONDS = 24 * 60 * 60  # the most that any option for a time accepts
_PAGE_WIDTH = 100  # columns of output that is not to a terminal, and the most for `print_trimmed`


class Exit(IntEnum):
    """The command's exit statuses. click itself exits with 2 for wrong usage."""

    DONE = 0
    NOT_ACCEPTED = 1
    JUDGE_ERROR = 3
    INTERRUPTED = 130


class Seconds(click.FloatRange):
    """The type of an option that takes a time: more than 0 seconds, and at most a day."""

    name = "seconds"

    def __init__(self) -> None:
        super().__init__(0, _LONGEST_SECONDS, min_open=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        return self.fail("nan is not a time.", param, ctx) if math.isnan(seconds) else seconds


pack_option = click.option(
    "--pack",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="An author's own pack, in place of the bundled one.",
)
problem_option = click.option("--problem", metavar="SLUG", help="The problem to grade against.")
track_option = click.option("--track", metavar="NAME", help="Grade every step of this track.")
# `seed_setting` and `jobs_setting` make an option, given its help and any other arguments.
# The seed can also come from the environment, as every user of a machine can read a command line.
seed_setting = partial(
    click.option,
    "--seed",
    type=click.IntRange(0, (1 << 64) - 1),
    envvar="TENSORGRADE_SEED",
    show_envvar=True,
    metavar="N",
)
seed_option = seed_setting(help="The seed of the fresh cases. Random unless given.")
jobs_setting = partial(click.option, "--jobs", type=click.IntRange(1, _MOST_JOBS), metavar="N")
jobs_option = jobs_setting(
    default=min(CORES, _MOST_JOBS),
    help="How many submissions run at once. One for each core unless given.",
)
# One extra job keeps the cores busy while a job's judge and child are waiting for each other.
bulk_jobs_option = jobs_setting(
    default=min(CORES + 1, _MOST_JOBS),
    help="How many submissions run at once. One more than there are cores, unless given.",
)
time_limit_option = click.option(
    "--time-limit", type=Seconds(), help="CPU time for a whole submission."
)
no_sandbox_option = click.option("--no-sandbox", is_flag=True, help="Do not confine the code.")
full_option = click.option("--full", is_flag=True, help="Include the hidden cases and the seed.")


def console(*, stderr: bool = False) -> "Console":
    """Return a rich console that prints text literally, with no markup, emoji or highlighting."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PAGE_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def print_trimmed(*parts: "RenderableType") -> None:
    """Print without the spaces that rich pads its lines with."""
    screen = console()
    screen.width = min(screen.width, _PAGE_WIDTH)
    with screen.capture() as captured:
        for part in parts:
            is_text = hasattr(part, "plain")  # A rich `Text` is printed without being wrapped.
            screen.print(part, soft_wrap=is_text)
    sys.stdout.write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))
    sys.stdout.flush()


def print_error(message: str) -> None:
    """Print an error to stderr. Its control characters are escaped, since it may quote a user."""
    click.echo(f"Error: {escape_controls(message)}", err=True)


def require_extra(extra: str, *modules: str) -> None:
    """Raise `GraderError`, naming the pip extra to install, if any of the modules is missing."""
    if not all(find_spec(module) for module in modules):
        install = f'pip install ".[{extra}]"'
        raise GraderError(f"This needs the {extra} extra. In tensorgrade's checkout: {install}")


def is_pack(folder: Path) -> bool:
    """Say whether a folder is a pack with at least one problem."""
    return any(folder.glob("problem/*/problem.toml"))


def refuse_problem_with_track(problem: str | None, track: str | None) -> None:
    """Raise a usage error if both --problem and --track were given."""
    if problem and track:
        raise click.UsageError("Give --problem or --track, not both.")


def read_submission(path: Path) -> Submission:
    """Open a file, a folder or a zip as a submission, which stays open until the command ends."""
    from grader.frontends.files import submissions

    try:
        return click.get_current_context().with_resource(submissions.opened(path))
    except OSError as error:
        raise click.UsageError(f"Cannot read {one_line(str(path))}: {error.strerror}.") from None


def exit_status(reports: Iterable[Report]) -> Exit:
    """Return the exit status for these reports. A judge error outranks any other verdict."""
    verdicts = {report.verdict for report in reports}
    if Verdict.JE in verdicts:
        return Exit.JUDGE_ERROR
    return Exit.DONE if verdicts == {Verdict.AC} else Exit.NOT_ACCEPTED
