"""`%%grade`: run a notebook's cell as usual, then grade it."""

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
from grader.formats.escaping import inert, one_line
from grader.frontends.cli import common
from grader.grading import name_matching
from grader.judge import Judge
from grader.loader.child.program import Cell, Program, attempted_names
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
    """What may follow `%%grade`. It is parsed, and never run."""


class Grading:
    """Hides the magic's line from IPython, and grades once the cell has run.

    An ordinary cell magic would have to run the cell itself, and then the cell's value, its
    errors and its `await`s would not behave as those of any other cell.
    """

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._judges: dict[Path | None, Judge] = {}
        self._failed_at: dict[int, int] = {}  # the line at which a cell stopped, by its number

    def load(self) -> None:
        self._judge(None)  # it imports torch while the learner writes
        self._shell.input_transformers_cleanup.append(_without_magic)
        self._shell.events.register("post_run_cell", self._after_cell)
        self._shell.register_magic_function(self.grade, "cell")

    def unload(self) -> None:
        self._shell.input_transformers_cleanup.remove(_without_magic)
        self._shell.events.unregister("post_run_cell", self._after_cell)
        del self._shell.magics_manager.magics["cell"]["grade"]
        for judge in self._judges.values():
            judge.close()

    def grade(self, line: str, cell: str) -> None:
        """%%grade [SLUG] [--examples] [--fix] [--no-locate] [--pack DIR]

        Run the cell as usual, then grade the function that it defines. It may use what earlier
        cells imported and defined. --examples runs the examples alone, and shows what is printed.
        The faulty line follows the verdict, and --fix shows the edit that mends it.
        """
        self._shell.run_cell(f"%%grade {line}\n{cell}")

    def _after_cell(self, result: Any) -> None:
        if result is None:
            return
        if (error := result.error_in_exec) and result.info.store_history:
            lines = (
                n for f, n in walk_tb(error.__traceback__) if f.f_globals is self._shell.user_ns
            )
            self._failed_at[len(self._shell.history_manager.input_hist_raw) - 1] = next(lines, 1)
        if isinstance(error, KeyboardInterrupt):
            return
        cell = result.info.raw_cell
        if not (magic := _FIRST_LINE.match(cell)):
            return
        try:
            words = shlex.split(magic[1], posix=os.name == "posix")  # a path may hold backslashes
            options = _options.make_context("%%grade", [word.strip('"') for word in words]).params
            self._grade(cell, result.info.store_history, **options)
        except click.ClickException as error:
            self._shell.show_usage_error(inert(error.format_message()))
        except (GraderError, ValueError) as error:
            self._shell.show_usage_error(inert(str(error)))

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
        if locate and not report.location:
            with suppress(KeyboardInterrupt):  # the learner has the verdict, and will not wait
                located = judge.locate(notebook, graded).for_learner(with_edit=fix)
                if line := text.render_location(located).plain.strip("\n"):
                    advice = "" if fix else "\n  To see the change, write `%%grade --fix`."
                    self._shell.display_pub.publish({"text/plain": line + advice})

    def _notebook(
        self, judge: Judge, cell: str, is_in_history: bool, slug: str | None
    ) -> tuple[Submission, str | None]:
        """This cell after the earlier ones, and the problem that it answers."""
        history = self._shell.history_manager.input_hist_raw[1:]
        earlier = history[:-1] if is_in_history else history
        # The problem is this cell's, whatever else the notebook has answered.
        found = name_matching.candidates(judge.pack.listings, self._defined(cell))
        if slug is None and len(found) == 1:
            slug = found[0].slug
        # An earlier answer must not stand in for one that does not parse.
        with_earlier = slug and self._parse(cell)
        cells = [self._as_run(n, code) if with_earlier else "" for n, code in enumerate(earlier, 1)]
        notebook = {"cells": [{"cell_type": "code", "source": code} for code in (*cells, cell)]}
        return Submission.of(json.dumps(notebook), "notebook"), slug

    def _as_run(self, number: int, cell: str) -> str:
        """The statements of an earlier cell that the kernel got through."""
        if not (tree := self._parse(cell)):
            return ""
        if number not in self._failed_at:
            return cell
        done = (node for node in tree.body if (node.end_lineno or 0) < self._failed_at[number])
        return ast.unparse(ast.Module(list(done), []))

    def _judge(self, pack: Path | None) -> Judge:
        if pack not in self._judges:
            self._judges[pack] = Judge(pack, sandbox="auto")
        return self._judges[pack]

    def _defined(self, cell: str) -> name_matching.Uses:
        if not (tree := self._parse(cell)):
            return dict.fromkeys(attempted_names(cell), ())
        program = Program("", [Cell("", None, cell)])
        program.cells[0].body = tree.body
        return {name: program.reach(name)[1] for name in program.definitions}

    def _parse(self, cell: str) -> ast.Module | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                code: str = self._shell.input_transformer_manager.transform_cell(cell)
                return ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _without_magic(lines: list[str]) -> list[str]:
    return ["\n", *lines[1:]] if lines and _FIRST_LINE.match(lines[0]) else lines


# So that IPython's terminal still waits for the rest of the cell after the first line.
_without_magic.has_side_effects = True  # type: ignore[attr-defined]

_loaded: dict[Any, Grading] = {}


def load(shell: Any) -> None:
    if shell not in _loaded:
        _loaded[shell] = Grading(shell)
        _loaded[shell].load()


def unload(shell: Any) -> None:
    if shell in _loaded:
        _loaded.pop(shell).unload()
