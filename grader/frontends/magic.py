"""The IPython magic `%%grade`, which runs a notebook's cell as usual and then grades it.

The judge lives in the learner's kernel. It is given a notebook that is rebuilt from the kernel's
history, and runs that in a child, like any other submission.
"""

import ast
import json
import os
import re
import shlex
import warnings
from contextlib import suppress
from pathlib import Path
from traceback import walk_tb
from typing import Any

import click

from grader.formats import html, text
from grader.formats.escaping import escape_controls, one_line
from grader.frontends.cli import common
from grader.grading import name_matching
from grader.judge import Judge
from grader.loader.child.program import Cell, Program, attempted_names
from grader.locating.faulty_line import is_worth_searching
from grader.model.errors import GraderError
from grader.model.submission import Submission

_FIRST_LINE = re.compile(r"\s*%%grade(?!\S)([^\n]*)")


@click.command(add_help_option=False)
@click.argument("slug", required=False)
@click.option("--examples", is_flag=True)
@click.option("--locate/--no-locate", default=True)
@click.option("--fix", is_flag=True)
@common.pack_option
def _options() -> None:
    """Declare the options of `%%grade`. This command only parses them, and is never invoked."""


class GradeMagic:
    """The magic in one IPython shell. It hides the `%%grade` line, and grades after the cell runs.

    An ordinary cell magic would have to run the cell itself, and then the cell's value, its
    errors and its `await`s would not behave as those of any other cell.
    """

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._judges: dict[Path | None, Judge] = {}  # by pack; None is the default pack
        self._failed_at: dict[int, int] = {}  # the line at which a cell raised, by cell number

    def load(self) -> None:
        """Register the magic and its hooks with the shell."""
        self._judge(None)  # Start early, so that torch is imported while the learner types.
        self._shell.input_transformers_cleanup.append(_without_magic)
        self._shell.events.register("post_run_cell", self._after_cell)
        self._shell.register_magic_function(self.grade, "cell")

    def unload(self) -> None:
        """Undo `load`, and close the judges."""
        self._shell.input_transformers_cleanup.remove(_without_magic)
        self._shell.events.unregister("post_run_cell", self._after_cell)
        del self._shell.magics_manager.magics["cell"]["grade"]
        for judge in self._judges.values():
            judge.close()

    def grade(self, line: str, cell: str) -> None:
        """%%grade [SLUG] [--examples] [--fix] [--no-locate] [--pack DIR]

        Run the cell as usual, then grade the function that it defines. It may use what earlier
        cells imported and defined. --examples runs the examples alone, and shows what is printed.
        The faulty line follows the verdict, and --fix shows the edit that fixes it.
        """
        self._shell.run_cell(f"%%grade {line}\n{cell}")

    def _after_cell(self, result: Any) -> None:
        """Record where any cell raised, and grade it if it begins with `%%grade`."""
        if result is None:
            return
        if (error := result.error_in_exec) and result.info.store_history:
            # The outermost frame that has the learner's globals is the cell's own top level.
            frames = walk_tb(error.__traceback__)
            lines = (line for frame, line in frames if frame.f_globals is self._shell.user_ns)
            cell_number = len(self._shell.history_manager.input_hist_raw) - 1
            self._failed_at[cell_number] = next(lines, 1)
        if isinstance(error, KeyboardInterrupt):
            return
        cell = result.info.raw_cell
        if not (magic := _FIRST_LINE.match(cell)):
            return
        try:
            # POSIX rules would take the backslashes of a Windows path for escapes.
            words = shlex.split(magic[1], posix=os.name == "posix")
            options = _options.make_context("%%grade", [word.strip('"') for word in words]).params
            self._grade(cell, result.info.store_history, **options)
        except click.ClickException as error:
            self._shell.show_usage_error(escape_controls(error.format_message()))
        except (GraderError, ValueError) as error:
            self._shell.show_usage_error(escape_controls(str(error)))

    def _grade(
        self,
        cell: str,
        is_in_history: bool,
        slug: str | None,
        examples: bool,
        locate: bool,
        fix: bool,
        pack: Path | None,
    ) -> None:
        """Grade the cell and display the feedback. Then search for the faulty line, and show it.

        is_in_history: whether IPython has stored this cell as the last entry of its history.
        The later arguments are the magic's options.
        """
        judge = self._judge(pack and pack.resolve())
        notebook, slug = self._notebook(judge, cell, is_in_history, slug)
        graded = judge.grade(
            notebook, slug, examples=examples, on_slow=lambda s: print(one_line(s))
        )
        report = graded.for_learner()
        forms = {
            "text/html": html.render_styled(report, every_case=examples),
            "text/plain": text.render_all([report], every_case=examples).plain,
        }
        self._shell.display_pub.publish(forms)
        if locate and is_worth_searching(report):
            with suppress(KeyboardInterrupt):  # The learner has the verdict, and may skip this.
                located = judge.locate(notebook, graded).for_learner(with_edit=fix)
                if line := text.render_location(located).plain.strip("\n"):
                    has_edit = located.location and located.location.basis == "edit"
                    advice = "\n  To see the change, write `%%grade --fix`."
                    line += advice if has_edit and not fix else ""
                    self._shell.display_pub.publish({"text/plain": line})

    def _notebook(
        self, judge: Judge, cell: str, is_in_history: bool, slug: str | None
    ) -> tuple[Submission, str | None]:
        """Return a notebook of the earlier cells and this one, and the problem's slug if known."""
        history = self._shell.history_manager.input_hist_raw[1:]
        earlier = history[:-1] if is_in_history else history
        # Detect the problem from this cell alone, since earlier cells may answer other problems.
        found = name_matching.candidates(judge.pack.listings, self._definitions(cell))
        if slug is None and len(found) == 1:
            slug = found[0].slug
        # If this cell does not parse, an earlier answer must not be graded in its place. So the
        # earlier cells are then blank, as they are if the problem is unknown. They are not removed,
        # so that each cell keeps its number.
        with_earlier = slug and self._parse(cell)
        cells = [
            self._executed_part(n, code) if with_earlier else ""
            for n, code in enumerate(earlier, 1)
        ]
        notebook = {"cells": [{"cell_type": "code", "source": code} for code in (*cells, cell)]}
        return Submission.of(json.dumps(notebook), "notebook"), slug

    def _executed_part(self, number: int, cell: str) -> str:
        """Return the code of an earlier cell, without the statement that raised or any after it."""
        if not (tree := self._parse(cell)):
            return ""
        if number not in self._failed_at:
            return cell
        done = (node for node in tree.body if (node.end_lineno or 0) < self._failed_at[number])
        return ast.unparse(ast.Module(list(done), []))

    def _judge(self, pack: Path | None) -> Judge:
        """Return the judge for this pack, which is started on first use."""
        if pack not in self._judges:
            self._judges[pack] = Judge(pack, sandbox="auto")
        return self._judges[pack]

    def _definitions(self, cell: str) -> name_matching.Uses:
        """Return each name that the cell defines, with the names that its code mentions."""
        if not (tree := self._parse(cell)):
            return dict.fromkeys(attempted_names(cell), ())
        program = Program("", [Cell("", None, cell)])
        program.cells[0].body = tree.body
        return {name: program.reach(name)[1] for name in program.definitions}

    def _parse(self, cell: str) -> ast.Module | None:
        """Return the syntax tree of a cell, which may use IPython's syntax, or else None."""
        try:
            with warnings.catch_warnings(action="ignore"):
                code: str = self._shell.input_transformer_manager.transform_cell(cell)
                return ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _without_magic(lines: list[str]) -> list[str]:
    """Blank a leading `%%grade` line, so that the cell runs as usual and keeps its line numbers."""
    return ["\n", *lines[1:]] if lines and _FIRST_LINE.match(lines[0]) else lines


# IPython's terminal skips a transformer with this flag when it checks if the input is complete.
# So it still sees a cell magic, and waits for the rest of the cell after the first line.
_without_magic.has_side_effects = True  # type: ignore[attr-defined]

_loaded: dict[Any, GradeMagic] = {}  # by shell


def load(shell: Any) -> None:
    """Add `%%grade` to an IPython shell, unless it has it already."""
    if shell not in _loaded:
        _loaded[shell] = GradeMagic(shell)
        _loaded[shell].load()


def unload(shell: Any) -> None:
    """Remove `%%grade` from an IPython shell, if it has it."""
    if shell in _loaded:
        _loaded.pop(shell).unload()
