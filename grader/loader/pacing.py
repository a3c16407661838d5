"""Decide how long each statement of a replay may take, and stop the one that takes longer.

A statement usually gets 2 s. One that the answer needs gets the problem's whole time limit, unless
another with the same level of `Need` has already been cut short. So that no notebook can make a
learner wait for minutes, the 2 s become half a second once enough time has gone on slow statements.

Time here is what a clock would show on an idle host, so a busy host changes no verdict.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from grader.loader.plan import INTERRUPT, Key, Need
from grader.model.report import Verdict
from grader.pack.problem import Limits
from grader.runner import wire
from grader.runner.calls import garbled_if_bad
from grader.runner.connection import ChildConnection
from grader.runner.errors import Stopped
from grader.runner.meter import Usage

# Larger values of these four keep a learner waiting longer for a notebook that trains a model.
# Smaller ones cut short more statements that would have finished. docs/reference.md quotes them.
USUAL_SECONDS = 2.0  # for one statement
HURRIED_SECONDS = 0.5  # for one statement, once either of the next two totals is reached
MOST_CUT_SECONDS = 12.0  # spent on statements that were cut short
MOST_SECONDS = 30.0  # spent on all statements

_GRACE_SECONDS = 0.25  # A child that has not heeded an interrupt by then is killed.
_NOTICEABLE_SECONDS = 1.0  # The learner is told of a statement that takes longer than this.
# A child chooses these texts, so each is cut to a number of characters.
_LONGEST_CODE = 80  # a statement's first line
_LONGEST_NAME = 1000  # the name of a file or cell

OnSlow = Callable[[str], None]  # takes a sentence for the learner, which quotes their code


class Running(NamedTuple):
    """What a child says as it begins or resumes a statement."""

    key: Key
    need: Need
    code: str


class Pacing:
    """What has been learnt of one file's statements, in all the children that have run them."""

    def __init__(self, on_slow: OnSlow | None) -> None:
        self.seconds = 0.0  # on the replays of the current load
        self.known_to_be_slow: set[tuple[str, int]] = set()  # each a file or cell, and a line
        self.cut: dict[Key, Need] = {}
        self._cut_seconds = 0.0
        # A level of need loses the problem's whole time once a statement of that level is cut.
        self._needs_without_full_time = {Need.NONE}
        self._granted: dict[Key, float] = {}
        self._on_slow = on_slow
        self._told: set[object] = set()

    def allowance(self, statement: Running, limits: Limits, seconds_now: float) -> float:
        """Return the seconds that a statement may take.

        A later replay gives it the same, unless it was cut short.

        seconds_now: how long the current replay has run.
        """
        key = statement.key
        source, line, _ = key
        if key in self.cut or (source, line) in self.known_to_be_slow:
            return HURRIED_SECONDS
        if key not in self._granted:
            is_late = self.seconds + seconds_now >= MOST_SECONDS
            is_hurried = is_late or self._cut_seconds >= MOST_CUT_SECONDS
            if statement.need not in self._needs_without_full_time:
                self._granted[key] = max(limits.cpu_seconds, USUAL_SECONDS)
            else:
                self._granted[key] = HURRIED_SECONDS if is_hurried else USUAL_SECONDS
        return self._granted[key]

    def note_cut(self, statement: Running, seconds: float) -> None:
        """Record that a statement was cut short after this many seconds."""
        self.cut[statement.key] = statement.need
        self._needs_without_full_time.add(statement.need)
        self._cut_seconds += seconds

    def tell(self, subject: object, sentence: str) -> None:
        """Tell a waiting learner, once for each subject."""
        if self._on_slow and subject not in self._told:
            self._told.add(subject)
            self._on_slow(sentence)


class ReplayTimer:
    """Times the statements of one replay, in place of the problem's time limit.

    seconds_left: the time that the whole replay may take.
    """

    def __init__(self, connection: ChildConnection, pacing: Pacing, seconds_left: float) -> None:
        self.running: Running | None = None
        self._connection = connection
        self._pacing = pacing
        self._seconds_left = seconds_left
        self._spent: defaultdict[Key, float] = defaultdict(float)
        self._last_reading: float | None = None  # while this statement has been running
        self._interrupted_at: float | None = None

    def notice(self, header: dict[str, Any]) -> None:
        """Take note of the child's message about which statement is running, if any."""
        self.running = self._last_reading = self._interrupted_at = None
        with garbled_if_bad():
            if header["at"] is not None:
                key, need, code = header["at"]
                self.running = Running(
                    key_of(key), Need(need), wire.clean(str.strip(code)[:_LONGEST_CODE])
                )

    def check(self, used: Usage) -> None:
        """Interrupt the running statement if its time is up. Raises `Stopped` to end the child."""
        now = used.clock_seconds
        if now > self._seconds_left:
            raise Stopped(Verdict.TLE, "")
        last, self._last_reading = self._last_reading, now
        if self.running is None or last is None:
            return
        if self._interrupted_at is not None:
            if now > self._interrupted_at + _GRACE_SECONDS:
                raise Stopped(Verdict.TLE, "")
            return
        key, _, code = self.running
        self._spent[key] += now - last
        allowed = self._pacing.allowance(self.running, self._connection.limits, now)
        if self._spent[key] > min(allowed, _NOTICEABLE_SECONDS):
            source, line, _ = key
            where = f"{source}, line {line}"
            self._pacing.tell(key, f"{where} is slow, and gets up to {allowed:g} s: {code}")
        if self._spent[key] > allowed:
            self._pacing.note_cut(self.running, self._spent[key])
            # With no sandbox, an interrupt would let a `finally` save half-done work. A kill won't.
            if INTERRUPT is None or not self._connection.is_confined:
                raise Stopped(Verdict.TLE, "")
            self._interrupted_at = now
            self._connection.interrupt(INTERRUPT)


class ImportTimer:
    """Holds the import of a Python file to the time limit, and says so if it is slow."""

    def __init__(self, connection: ChildConnection, pacing: Pacing, filename: str) -> None:
        self._connection = connection
        self._pacing = pacing
        self._filename = filename

    def notice(self, header: dict[str, Any]) -> None:
        """Do nothing, since a child names no statements during an import."""

    def check(self, used: Usage) -> None:
        self._connection.check_time(used)
        if used.clock_seconds > USUAL_SECONDS:
            advice = 'Put any training under `if __name__ == "__main__":`.'
            self._pacing.tell(self._filename, f"{self._filename} is slow to import. {advice}")


def key_of(fields: Any) -> Key:
    """Read a key that a child has sent. Call this within `garbled_if_bad`."""
    name, line, number = fields
    return wire.clipped(name, _LONGEST_NAME), int(line), int(number)
