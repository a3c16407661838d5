"""Have a child load a submission, by importing it or by replaying it.

A plain file or notebook takes one child. It takes a new one when a file fails to import and must be
replayed, when a statement can be stopped only by killing the child or has left it unfit to grade,
and when the code turns out to need an adjustment, such as the CPU in place of a GPU.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self, get_args

from grader.loader import requests
from grader.loader.pacing import ImportTimer, OnSlow, Pacing, ReplayTimer, key_of
from grader.loader.plan import Cut, Key, Need, ReplayPlan
from grader.loader.requests import Outline, raise_if_failed
from grader.loader.setup import Setup, Workspace
from grader.model.report import Adjustment, Report, SkipCause, Skipped, Verdict
from grader.runner import wire
from grader.runner.calls import garbled_if_bad
from grader.runner.connection import LOADING_SECONDS, WALL_PER_CPU, Timer
from grader.runner.errors import NeedsAdjustment, OutOfSpace, Stopped
from grader.runner.session import Session

# Each replay is charged this much on top of its own time, so that a long series of quick crashes
# still uses up the time for loading. A larger charge allows fewer restarts.
_NEW_CHILD_SECONDS = 0.05
# Statements that the answer does not need may keep one part in this many of the memory limit. A
# larger number restarts more notebooks, and a smaller one leaves the answer less memory.
_SPARE_SHARE = 4
_LONGEST_TEXT = 2000  # the characters kept of each text that a child sends on a skipped statement


class Loader:
    """Loads one file, as often as it is asked, and never waits twice for the same endless cell."""

    def __init__(self, on_slow: OnSlow | None = None) -> None:
        self.skipped: tuple[Skipped, ...] = ()
        self.adjustments: tuple[Adjustment, ...] = ()
        self.seconds = 0.0  # that all its loading has taken, as a clock would show on an idle host
        self._pacing = Pacing(on_slow)
        self._left_out: dict[Key, Cut] = {}
        self._import_is_too_costly = False

    @classmethod
    def after(cls, report: Report) -> Self:
        """Return a loader for a file that has been graded, starting from what its report found."""
        loader = cls()
        loader.adjustments = report.adjustments
        cut = [each for each in report.skipped if each.cause == "cut-short"]
        loader._pacing.known_to_be_slow = {(each.source, each.line) for each in cut}
        loader._import_is_too_costly = bool(cut)
        return loader

    def load(self, session: Session, outline: Outline, setup: Setup) -> None:
        """Load the file that the session's child has just parsed. Raises `Stopped`."""
        setup = replace(setup, workspace=setup.workspace or Workspace.of_lone(outline.file))
        self._pacing.seconds = 0.0
        while True:
            adjusted = replace(setup, adjustments=self.adjustments)
            try:
                if outline.is_plain_python and not self._import_is_too_costly:
                    if self._import(session, adjusted, outline.file.name):
                        return
                    requests.start_again(session, outline)
                while not self._replay(session, adjusted):
                    requests.start_again(session, outline)
                return
            except NeedsAdjustment as stop:
                if not self.adjust(stop, setup.possible_adjustments):
                    raise
                requests.start_again(session, outline)

    def adjust(self, stop: Stopped, possible: Sequence[Adjustment]) -> bool:
        """Say whether `stop` asks for a new, possible adjustment. If so, later loads make it."""
        asked = stop.name if isinstance(stop, NeedsAdjustment) else None
        new = tuple(each for each in possible if each == asked and each not in self.adjustments)
        self.adjustments += new
        return bool(new)

    def _import(self, session: Session, setup: Setup, filename: str) -> bool:
        """Have the child import the file, and say whether it is then fit to grade."""
        connection = session.connection
        timer = ImportTimer(connection, self._pacing, filename or "The file")
        try:
            reply = self._load_timed(session, setup, timer, None)
            self._take_skipped(reply)
            raise_if_failed(reply)
        except Stopped as stop:
            if stop.verdict is Verdict.CE or isinstance(stop, NeedsAdjustment):
                raise
            self._import_is_too_costly = stop.verdict in (Verdict.TLE, Verdict.MLE)
            return False
        # A demo that keeps most of the memory would leave the answer too little.
        self._import_is_too_costly = connection.used.memory > setup.limits.memory_bytes // 2
        return not self._import_is_too_costly

    def _replay(self, session: Session, setup: Setup) -> bool:
        """Have the child replay the file, and say whether it is then fit to grade.

        If it is not, the statements to blame are left out of the next replay.
        """
        connection, pacing = session.connection, self._pacing
        # Leave out the statements that were cut short, unless the answer needs them. What a needed
        # one did before it was cut may matter, so it runs again, for `HURRIED_SECONDS` at most.
        unneeded = [key for key, need in pacing.cut.items() if need is Need.NONE]
        self._left_out = dict.fromkeys(unneeded, Cut.TIME) | self._left_out
        plan = ReplayPlan(setup.limits.memory_bytes // _SPARE_SHARE, self._left_out)
        most_seconds = LOADING_SECONDS + WALL_PER_CPU * setup.limits.cpu_seconds
        timer = ReplayTimer(connection, pacing, most_seconds - pacing.seconds)
        try:
            reply = self._load_timed(session, setup, timer, plan.to_json())
        except NeedsAdjustment:
            raise
        except Stopped as stop:
            if timer.running is None or timer.running.key in self._left_out:
                raise
            self._left_out[timer.running.key] = _cause_of(stop)
            return False
        finally:
            pacing.seconds += connection.used.clock_seconds + _NEW_CHILD_SECONDS
            if pacing.seconds > most_seconds:
                cause = f"Its statements took over {most_seconds:g} s in all"
                raise Stopped(Verdict.TLE, f"{cause}, even with the slow ones cut short.")

        with garbled_if_bad():
            spoilers = {key_of(key): Cut(cause) for key, cause in reply.get("spoilers", ())}
        if spoilers:
            self._left_out |= spoilers
            return False
        self._take_skipped(reply)
        raise_if_failed(reply)
        connection.restart_clocks()
        return True

    def _take_skipped(self, reply: dict[str, Any]) -> None:
        with garbled_if_bad():
            self.skipped = tuple(map(_skipped, reply.get("skipped", ())))

    def _load_timed(
        self, session: Session, setup: Setup, timer: Timer, plan: object
    ) -> dict[str, Any]:
        """Run the file's top level, with the timer in place of the problem's time limit."""
        connection = session.connection
        connection.cap_cpu_time(setup.limits.cpu_seconds)
        connection.timer = timer
        try:
            return requests.load(session, setup, is_trusted=False, plan=plan)
        finally:
            connection.timer = None
            self.seconds += connection.used.clock_seconds


def _cause_of(stop: Stopped) -> Cut:
    if isinstance(stop, OutOfSpace):
        return Cut.FILES
    return {Verdict.TLE: Cut.TIME, Verdict.MLE: Cut.MEMORY}.get(stop.verdict, Cut.CRASH)


def _skipped(fields: Any) -> Skipped:
    """Read a skipped statement that a child has sent. Call this within `garbled_if_bad`."""
    file, cell, line, code, cause, message = fields
    if cause not in get_args(SkipCause):
        raise wire.BadFrame
    file, code, message = (
        wire.clean(str.strip(text)[:_LONGEST_TEXT]) for text in (file, code, message)
    )
    return Skipped(file, int(cell or 0) or None, int(line), code, cause, message)
