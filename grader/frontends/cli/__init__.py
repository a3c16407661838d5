"""The `grade` command line, built with click.

`grade PATH` grades one submission, and is in `grading.py`. Start reading there. The subcommands are
grouped by who uses them, in modules that each list theirs in `COMMANDS`: `learners.py`,
`practising.py`, `new.py`, `authors.py`, `teachers.py` (with `classes.py`) and `backends.py`. This
file joins them into one command, and turns exceptions into messages and exit statuses.

All of this runs in the judge's process. Each command imports what it needs only when it runs, so
that every command starts quickly. A command's docstring is its `--help` text.
"""

import io
import sys
from typing import Any

import click

from grader import __version__
from grader.formats.escaping import escape_controls
from grader.frontends.cli import (
    authors,
    backends,
    grading,
    learners,
    new,
    practising,
    repeats,
    teachers,
)
from grader.frontends.cli.common import Exit, print_error
from grader.model.errors import GraderError, UnknownProblem

_HELP = ("-h", "--help")


class _Commands(repeats.NoRepeatsGroup):
    """The top-level group. If the first argument is not a subcommand, it is a path to grade."""

    def choose_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in self.commands:
            return super().choose_command(ctx, args)
        return "", grading.grade_file, args

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage(ctx.command_path, "PATH [OPTIONS]")
        formatter.write_usage(ctx.command_path, "COMMAND [ARGS]...", prefix="       ")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        grading.grade_file.format_options(ctx, formatter)
        self.format_commands(ctx, formatter)

    def main(self, *args: Any, **options: Any) -> Any:
        # A character that the terminal cannot encode must not crash the command.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and turn expected errors into messages and exit statuses."""
        try:
            return super().invoke(ctx)
        except UnknownProblem as error:
            raise click.UsageError(escape_controls(str(error))) from None
        except GraderError as error:
            print_error(error.in_full())
            ctx.exit(Exit.JUDGE_ERROR)
        except BrokenPipeError:  # click deals with this itself, quietly.
            raise
        except OSError as error:
            print_error(str(error))
            ctx.exit(Exit.JUDGE_ERROR)
        except KeyboardInterrupt:
            ctx.exit(Exit.INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[
        command
        for module in (learners, practising, new, authors, teachers, backends)
        for command in module.COMMANDS
    ],
    context_settings={"help_option_names": _HELP, "ignore_unknown_options": True},
)
@click.version_option(__version__, message="tensorgrade %(version)s")
def command() -> None:
    """Grade a Python file, a notebook, or one person's folder or zip, against a PyTorch problem.

    The problem is found from the function that the code defines. Exit status: 0 accepted, 1 not
    accepted, 2 wrong usage, 3 judge error.
    """
