"""Run a notebook as Jupyter's "Restart and Run All" does, with the judge timing each statement.

The child tells the judge which statement is running and how much the answer needs it. The judge
interrupts one that outlasts its allowance: see `loader.pacing`. A statement that has left the child
unfit to grade, as by hogging its memory, is a *spoiler*: the judge starts again without it.
"""

import ast
import builtins
import os
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

from grader.loader.child.needs import Needs
from grader.loader.child.program import Definition, Program
from grader.loader.child.replay import Replay, first_line
from grader.loader.child.statements import RUN_INNER, Statement
from grader.loader.plan import INTERRUPT, Cut, Key, Need, ReplayPlan
from grader.model.report import Skipped
from grader.tracebacks import failures

_CUT_MESSAGES = {
    Cut.TIME: "It was still running when its time was up.",
    Cut.MEMORY: "It took too much memory.",
    Cut.FILES: "It wrote too much.",
    Cut.THREAD: "It left a thread running.",
    Cut.CRASH: "It ended the process.",
    Cut.STARVED: "It needs a statement that was cut short.",
}
_AFTER_A_CUT = "With no sandbox, only what the answer needs runs after a statement is cut short."
# These change how later code runs without assigning anything, and they save nothing.
_SETTING = re.compile(
    r"get_ipython\(\)|(\w+\.)*(path\.(append|insert)|environ|chdir|set_default_\w+|(manual_)?seed)\b"
)
# An interrupt that comes this soon after a statement begins was meant for the one before, and is
# ignored. This must stay well below the shortest time that a statement is allowed.
_LATE_SIGNAL_SECONDS = 0.02
# Leftover threads are watched for this long, which delays the grade. They count as busy if the
# process uses the CPU for more than one part in `_BUSY_SHARE` of that time.
_THREAD_WATCH_SECONDS = 0.05
_BUSY_SHARE = 50


class Interrupt(BaseException):
    """Cuts a statement short. It is not a `KeyboardInterrupt`, which training loops catch."""


class Process(NamedTuple):
    """What a timed replay needs of the child that it runs in."""

    tell: Callable[[object], None]  # sends the judge the running statement, or None
    size: Callable[[], int]  # returns the bytes of memory that the child holds
    has_written_too_much: Callable[[], bool]


@dataclass
class _Frame:
    """A statement that has begun. Those of inner blocks and of imported files lie above it."""

    statement: Statement
    resumed_at: float | None = None  # None while our own code runs, which is never interrupted
    inner_growth: int = 0  # the bytes of memory that the statements within it have added
    is_interrupted: bool = False


class TimedReplay(Replay):
    """A replay that holds each statement to limits of time, memory and written files.

    Once `finish` has been called, or in any other thread, it acts as a plain `Replay`.
    """

    def __init__(
        self,
        answers: Sequence[str],
        adjust: Callable[[BaseException], None],
        plan: ReplayPlan,
        process: Process,
    ) -> None:
        super().__init__(answers, adjust)
        self._left_out = plan.left_out
        self._spare_bytes = plan.spare_bytes
        self._process = process
        self._needs = Needs(answers, ())
        self._thread: int | None = threading.get_ident()
        self._stack: list[_Frame] = []
        self._spoilers: dict[Key, Cut] = {}
        self._threads: dict[threading.Thread, Key] = {}  # that unneeded statements have started
        # The names that cuts have left unbound, each with the cut that began the trouble.
        self._unbound: dict[str, tuple[Statement, Cut]] = {}
        self._half_done: set[str] | None = None  # the data that cut statements name, if any was cut
        vars(builtins)[RUN_INNER] = self._run_inner
        if INTERRUPT:
            signal.signal(INTERRUPT, self._interrupt)

    def run(self, program: Program, namespace: dict[str, Any]) -> None:
        if not self._is_timing:
            super().run(program, namespace)
            return
        with self._outer_paused():
            statements = self._statements.add(program, namespace, split=True)
            self._needs = Needs(self._answers, self._statements.all)
            self._run_each(statements)

    def finish(self) -> dict[Key, Cut]:
        """Stop timing, and return the spoilers."""
        self._process.tell(None)
        self._thread = None
        # A thread that only waits, as a pool's does, takes none of the answer's time.
        if living := [key for thread, key in self._threads.items() if thread.is_alive()]:
            before = time.process_time()
            time.sleep(_THREAD_WATCH_SECONDS)
            if time.process_time() - before > _THREAD_WATCH_SECONDS / _BUSY_SHARE:
                self._spoilers |= dict.fromkeys(living, Cut.THREAD)
        return self._spoilers

    def not_run(self, message: str) -> None:
        """List the running statement as one that the shell has passed over."""
        if self._stack:
            self.skip(self._stack[-1].statement, "not-run", message)

    def why_unbound(self, name: str) -> tuple[Skipped, str | None] | None:
        if name in self._unbound:
            statement, cut = self._unbound[name]
            return self._skipped[statement], cut
        return super().why_unbound(name)

    @property
    def _is_timing(self) -> bool:
        return self._thread == threading.get_ident()

    def _must_raise(self, error: BaseException) -> bool:
        return not self._is_timing and super()._must_raise(error)

    def _on_failure(self, statement: Statement, error: BaseException) -> None:
        if not self._is_timing or self._needs.of(statement):
            super()._on_failure(statement, error)

    def _run_inner(self, position: int) -> None:
        """Run a statement that lies within an `if`, `with`, `try` or `match`, on its own clock.

        `statements.py` replaces each such statement with a call of the built-in that `RUN_INNER`
        names, which is this method.

        position: the statement's index in `Statements.all`.
        """
        with self._outer_paused():
            self._run(self._statements.all[position])

    def _run(self, statement: Statement) -> None:
        """Run a statement, or skip it. Its exception is raised, unless a limit caused that."""
        if not self._is_timing or statement.fault:
            super()._run(statement)
        elif cut := self._left_out.get(statement.key):
            self._cut(statement, cut)
        elif not self._may_run(statement):
            self.skip(statement, "not-run", _AFTER_A_CUT)
        else:
            self._run_within_limits(statement)

    def _run_within_limits(self, statement: Statement) -> None:
        """Run a statement, and cut it short if it passes a limit or needs one that was cut."""
        size, threads = self._process.size(), set(threading.enumerate())
        frame, failure = _Frame(statement), None
        self._stack.append(frame)
        try:
            try:
                self._resume(frame)
                super()._run(statement)
            finally:
                frame.resumed_at = None
        except BaseException as error:
            failure = error
        self._stack.pop()
        if self._process.has_written_too_much():
            os._exit(1)  # Or the judge would blame whichever statement ran when it next looked.

        growth = self._process.size() - size
        if self._stack:
            self._stack[-1].inner_growth += growth
        is_needed = self._needs.of(statement)
        if not is_needed:
            self._spare_bytes -= growth - frame.inner_growth
            for thread in set(threading.enumerate()) - threads:
                self._threads.setdefault(thread, statement.key)

        if self._spare_bytes < 0 or (failure and failures.is_out_of_memory(failure)):
            self._spare_bytes += 0 if is_needed else growth - frame.inner_growth
            self._spoilers[statement.key] = Cut.MEMORY
            self._cut(statement, Cut.MEMORY)
        elif frame.is_interrupted:  # It may have caught the interrupt.
            self._cut(statement, Cut.TIME)
        elif isinstance(failure, NameError) and failure.name in self._unbound:
            self._cut(statement, Cut.STARVED, self._unbound[failure.name])
        elif failure:
            raise failure
        elif self._unbound:
            for name in statement.binds & statement.namespace.keys():
                self._unbound.pop(name, None)

    def _resume(self, frame: _Frame) -> None:
        """Tell the judge that this statement is running, and let it be interrupted."""
        statement = frame.statement
        self._process.tell((statement.key, self._needs.of(statement), first_line(statement)))
        frame.resumed_at = time.monotonic()

    @contextmanager
    def _outer_paused(self) -> Iterator[None]:
        """Stop the clock of the running statement, while those that it leads to have their own."""
        outer = self._stack[-1] if self._stack and self._is_timing else None
        if outer:
            outer.resumed_at = None
        try:
            yield
        finally:
            if outer:
                self._resume(outer)

    def _interrupt(self, *_: object) -> None:
        resumed_at = self._stack[-1].resumed_at if self._stack else None
        if resumed_at is not None and time.monotonic() - resumed_at > _LATE_SIGNAL_SECONDS:
            self._stack[-1].is_interrupted = True
            raise Interrupt

    def _cut(
        self, statement: Statement, cut: Cut, first_cause: tuple[Statement, Cut] | None = None
    ) -> None:
        """Record that a statement was cut short, and unbind the names that it binds.

        first_cause: the earlier cut that led to this one, if there was one.
        """
        self.skip(statement, "cut-short", _CUT_MESSAGES[cut])
        # Half a loop's work would depend on the machine's speed, so using it is made an error.
        for name in statement.binds:
            if not isinstance(statement.namespace.get(name), ModuleType):
                statement.namespace.pop(name, None)
                self._unbound[name] = first_cause or (statement, cut)
                self._missing.add(name)
        if not failures.is_confined:
            self._half_done = (self._half_done or set()) | self._needs.data_named_by(statement)

    def _may_run(self, statement: Statement) -> bool:
        """Say whether a statement may run.

        Any may, unless there is no sandbox and a statement has been cut short. Then only imports,
        definitions, settings and what the answer needs may run, so that half-done work is never
        saved over the user's real files.
        """
        if self._half_done is None or not statement.node:
            return True
        named = self._needs.data_named_by(statement)
        if self._needs.of(statement) is Need.ASSIGNS:
            if named & self._half_done:
                self._half_done |= self._needs.assigned_by(statement)
            return True
        if statement.inner:
            return any(map(self._may_run, statement.inner))
        if isinstance(statement.node, Definition | ast.Import | ast.ImportFrom):
            return True
        if named & self._needs.answers_data and not named & self._half_done:
            return True
        return bool(_SETTING.match(ast.unparse(statement.node)))
