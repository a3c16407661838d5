"""Run a file, going on past each top-level statement that fails.

Every file that a submission imports is run this way, so that a failing demo or a missing package
costs only the code that needs it. `timed` adds the limits that a notebook's statements are held to.
"""

import ast
import inspect
import linecache
import sys
import time
import traceback
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import suppress
from types import FrameType
from typing import Any

from grader.loader.child.needs import Needs
from grader.loader.child.program import Cell, Program
from grader.loader.child.statements import Statement, Statements
from grader.model.report import SkipCause, Skipped
from grader.runner.child import modules
from grader.tracebacks import failures

# These keep a report small.
_MOST_SKIPPED = 100  # how many skipped statements it lists
_LONGEST_QUOTE = 120  # the characters that it quotes of each one's first line
# The event loop sleeps at most this long at a time, since another thread has no way to wake it.
_POLL_SECONDS = 0.01


class Replay:
    """Runs programs, and records each top-level statement that fails.

    answers: the names that the problem asks for.
    adjust: ends this child if an adjustment, such as the CPU for a GPU, would prevent an error.
    """

    def __init__(self, answers: Sequence[str], adjust: Callable[[BaseException], None]) -> None:
        self._answers = answers
        self._adjust = adjust
        self._statements = Statements()
        self._skipped: dict[Statement, Skipped] = {}
        self._cells: dict[str, Cell] = {}
        self._missing: set[str] = set()  # the names that failed statements should have bound

    @property
    def skipped(self) -> list[Skipped]:
        return list(dict.fromkeys(self._skipped.values()))[:_MOST_SKIPPED]

    def show(self, program: Program, path: str | None) -> None:
        """Let tracebacks and `inspect` find the lines of a program that is about to run."""
        for cell in program.cells:
            modules.register_source(cell.name, cell.text, None if cell.number else path)
            self._cells[cell.name] = cell

    def run(self, program: Program, namespace: dict[str, Any]) -> None:
        """Run the program. A failure is raised only if the code that imports it expects that."""
        if not program.code or program.mentions("get_ipython"):
            self._run_each(self._statements.add(program, namespace, split=False))
            return
        try:
            exec(program.code, namespace)  # This is far quicker, and most files do not fail.
        except BaseException as error:
            statements = self._statements.add(program, namespace, split=False)
            remaining = _from_the_one_that_raised(statements, error)
            # An import is tried again, since it may have been split into one for each name.
            if not isinstance(remaining[0].node, ast.Import | ast.ImportFrom):
                self._missing |= remaining[0].binds - namespace.keys()
                self._go_past(remaining.pop(0), error)
        else:
            return
        self._run_each(remaining)

    def _run_each(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            try:
                self._run(statement)
            except BaseException as error:
                self._go_past(statement, error)

    def _go_past(self, statement: Statement, error: BaseException) -> None:
        """Record a statement as failed, or raise its error if that must not be swallowed."""
        if self._must_raise(error) or self._is_expected(error, sys._getframe()):
            raise error
        self._on_failure(statement, error)
        self.skip(statement, "failed", failures.describe(error))

    def skip(self, statement: Statement, cause: SkipCause, message: str) -> None:
        """Record that a statement did not run to its end, for the report."""
        cell, line = statement.cell, statement.line
        self._skipped[statement] = Skipped(
            cell.file, cell.number, line, first_line(statement), cause, message
        )

    def why_unbound(self, name: str) -> tuple[Skipped, str | None] | None:
        """Return the statement that should have bound a name, and the limit that stopped it."""
        needs = Needs(self._answers, self._statements.all) if self._skipped else None
        for statement, skipped in reversed(self._skipped.items()):
            if name in statement.binds or (needs and name in needs.assigned_by(statement)):
                return skipped, None
        return None

    def _run(self, statement: Statement) -> None:
        code = statement.code
        if statement.fault or not code:
            raise statement.fault or AssertionError
        if self._missing and ("*" in self._missing or self._missing & statement.words):
            code = statement.with_lazy_annotations()  # An annotation does not really use a name.
        try:
            if code.co_flags & inspect.CO_COROUTINE:
                _run_coroutine(eval(code, statement.namespace))
            else:
                exec(code, statement.namespace)
        except Exception:
            self._missing |= statement.binds - statement.namespace.keys()
            raise

    def _must_raise(self, error: BaseException) -> bool:
        """Say whether an error must end the replay.

        Running out of memory does. So do the grader's own signals, such as that of a broken ban,
        which do not derive from `Exception`.
        """
        return failures.is_out_of_memory(error) or not isinstance(error, Exception | SystemExit)

    def _on_failure(self, statement: Statement, error: BaseException) -> None:
        self._adjust(error)

    def _is_expected(self, error: BaseException, frame: FrameType) -> bool:
        """Say whether the import under way lies in a `try` of the student's that would catch this.

        Such code has a fallback, which it would use in real Python, and so it must here.
        """
        for caller, line in traceback.walk_stack(frame):
            cell = self._cells.get(caller.f_code.co_filename)
            for handler in _handlers_around(cell, line) if cell else ():
                with suppress(Exception):
                    caught = handler.type and eval(ast.unparse(handler.type), caller.f_globals)
                    if not caught or isinstance(error, caught):
                        return True
        return False


def first_line(statement: Statement) -> str:
    """Return a statement's first line, or "" for a cell that does not parse.

    Such a cell is never quoted, since it may be private notes.
    """
    if statement.fault:
        return ""
    return linecache.getline(statement.cell.name, statement.line).strip()[:_LONGEST_QUOTE]


def _from_the_one_that_raised(statements: list[Statement], error: BaseException) -> list[Statement]:
    """Return the statement of a module in which an error arose, and all that follow it."""
    in_the_module = error.__traceback__ and error.__traceback__.tb_next
    at = in_the_module and inspect.getframeinfo(in_the_module, context=0).positions
    if not at:
        raise error
    start = at.lineno or 0, at.col_offset or 0
    ends = ((s.node.end_lineno or 0, s.node.end_col_offset or 0) for s in statements if s.node)
    return statements[sum(end <= start for end in ends) :]


def _handlers_around(cell: Cell, line: int) -> Iterator[ast.ExceptHandler]:
    """Yield the `except` clauses of each `try` whose body holds this line."""
    for statement in cell.body:
        if statement.lineno <= line <= (statement.end_lineno or 0):
            for node in ast.walk(statement):
                if isinstance(node, ast.Try) and node.lineno <= line <= _end_of(node.body):
                    yield from node.handlers


def _end_of(body: list[ast.stmt]) -> int:
    return body[-1].end_lineno or 0


def _run_coroutine(coroutine: Coroutine[Any, Any, Any]) -> None:
    """Run a top-level `await`. The usual event loop needs a socket, which the sandbox refuses."""
    import asyncio

    class Loop(asyncio.BaseEventLoop):
        class _selector:
            @staticmethod
            def select(seconds: float | None) -> None:
                time.sleep(_POLL_SECONDS if seconds is None else min(_POLL_SECONDS, seconds))

        def _process_events(self, events: None) -> None: ...

        def _write_to_self(self) -> None: ...

    Loop().run_until_complete(coroutine)
