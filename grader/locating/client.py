"""The judge's end of the conversation with a child in a search. `child/server.py` is the other end.

It keeps the search within its time, and replaces a child that an edit has crashed or hung.
"""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from grader.loader.requests import Outline, start_again
from grader.locating.trace import Trace
from grader.model.report import Location, Verdict
from grader.runner import wire
from grader.runner.calls import Batch, garbled_if_bad
from grader.runner.connection import WALL_PER_CPU
from grader.runner.errors import Stopped
from grader.runner.meter import Usage
from grader.runner.session import Session

_MOST_REPLY_BYTES = 1 << 21  # for any reply but a case's result, such as a list of edits
# A step limit cannot stop code that sleeps, or hangs inside a library. So a trial is also stopped
# after this much CPU time, plus this much for each step that it may take. More time lets one such
# edit use up the search's. With less, a slow host would stop good trials.
_TRIAL_SECONDS = 0.3
_SECONDS_PER_STEP = 1e-5
_TRACE_SECONDS = 1.5  # of CPU time, to trace all the cases of one request


class CaseSample(NamedTuple):
    """The cases from which edits are proposed. Each is a pair of its index and its step limit."""

    failing: tuple[tuple[int, int], ...]  # the probes
    passing: tuple[tuple[int, int], ...]  # at most one


# Names a patch. For each edit, it holds the sample that it was proposed for, and its number.
PatchPath = tuple[tuple[CaseSample, int], ...]


class OutOfTime(Exception):
    """The search has used all its time."""


class Candidate(NamedTuple):
    """What the judge knows of an edit that the child has proposed."""

    number: int  # among the edits for one patch and sample
    line_id: int  # the same for all the edits of one line
    is_common_slip: bool  # whether it fixes a well-known slip
    costs: list[int | None]  # for each probe of the sample; None if the probe never runs the line


class Trial(NamedTuple):
    """A request to run one patch on one case."""

    path: PatchPath
    without: tuple[int, ...]  # the numbers of the patch's hunks to undo first
    case: int
    step_limit: int


class TrialResult(NamedTuple):
    """The case's reply to a trial, and the counts from which its work is estimated."""

    reply: bytes | None  # None if the trial ended the child, or had to be stopped
    compiled_bytes: int = 0
    steps: int = 0


class RepairClient:
    """Has a child load the learner's file, and then propose edits of it and run them.

    It is also the connection's `Timer` during each request, in place of the problem's time limit.

    load: loads the file in a new child. The session's present child must have it loaded already.
    cases: a batch for each case, which holds that case alone.
    pack_files: the names of the files that are not the learner's, and must not be edited.
    suspects: the lines on which edits are to be tried sooner.
    seconds: the CPU time, the judge's and the children's together, after which any request raises
        `OutOfTime`.
    """

    def __init__(
        self,
        session: Session,
        outline: Outline,
        load: Callable[[], None],
        cases: Sequence[Batch],
        pack_files: Collection[str],
        suspects: Sequence[Location],
        seconds: float,
    ) -> None:
        self._session = session
        self._outline = outline
        self._load = load
        self._cases = cases
        self._pack_files = pack_files
        self._suspects = [(each.source, each.line) for each in suspects]
        # The deadline is on this thread's CPU clock. Before a child's clocks are lost or reset,
        # the time on them is taken off it.
        self._deadline = time.thread_time() + seconds
        self._trial_seconds: float | None = None  # the limit for each trial, while trials run
        self._usage_at_trial_start: Usage | None = None
        self._begin()

    def propose(
        self, path: PatchPath, sample: CaseSample, tier: int
    ) -> tuple[list[Candidate], int]:
        """Return one tier of a patch's edits, and the steps that the child ran to find them."""
        reply = self._ask("offer", path=path, view=sample, tier=tier)
        with garbled_if_bad():
            edits = [
                Candidate(
                    int(number),
                    int(line_id),
                    bool(is_common_slip),
                    [None if cost is None else int(cost) for cost in costs],
                )
                for number, line_id, is_common_slip, costs in reply["edits"]
            ]
            self._last_edit_in_child[(*path, sample)] = edits[-1].number if edits else -1
            return edits, max(int(reply["steps"]), 0)

    def run(self, trials: Sequence[Trial]) -> list[TrialResult]:
        """Run the trials. If one hangs, crashes or takes all the memory, a new child goes on."""
        replies: list[bytes] = []
        # The child replies once for each trial, and then once more with the counts for them all.
        reply_limits = [self._cases[trial.case].reply_limits[0] for trial in trials]
        reply_limits.append(_MOST_REPLY_BYTES)
        most_steps = max(trial.step_limit for trial in trials)
        self._rebuild_patches([trial.path for trial in trials])
        try:
            with self._timed(_TRIAL_SECONDS + most_steps * _SECONDS_PER_STEP), garbled_if_bad():
                request = _request("try", trials=trials)
                for reply in self._session.connection.exchange(request, reply_limits):
                    replies.append(bytes(reply))
                    self._usage_at_trial_start = None
                counts = wire.unpack(replies.pop())[0]["work"]
                return [
                    TrialResult(reply, int(compiled_bytes), int(steps))
                    for reply, (compiled_bytes, steps) in zip(replies, counts, strict=True)
                ]
        except Stopped:
            self.start_again()
        # The first trial without a reply is to blame. If all have one, the last is blamed.
        results = [TrialResult(reply) for reply in replies[: len(trials) - 1]]
        results.append(TrialResult(None))
        if remaining := trials[len(results) :]:
            results += self.run(remaining)
        return results

    def describe(self, path: PatchPath, without: Sequence[int] = ()) -> dict[str, Any]:
        """Return the child's `Patch.to_json()`, unchecked, with the hunks in `without` undone."""
        return self._ask("describe", path=path, without=without)

    def run_in_new_child(self, texts: object, batch: Batch) -> Iterator[wire.Frame]:
        """Run a patch as a submission is run, under the problem's limits, and return the replies.

        The child is new, so nothing that earlier trials left behind can help the patch to pass.
        Call `start_again` before going on with the search.

        texts: the patched functions, from the patch's description.
        """
        self._load_in_new_child()
        self._ask("apply", texts=texts)
        return self._session.replies(batch)

    def start_again(self) -> None:
        """Replace the child with a new one that is ready for the search."""
        self._load_in_new_child()
        self._deadline -= self._session.connection.used.clock_seconds
        self._begin()

    def notice(self, header: dict[str, Any]) -> None:
        """Do nothing. A `Timer` is told of top-level statements, and none runs in a search."""

    def check(self, used: Usage) -> None:
        """Raise `OutOfTime` if the search's time is up, or `Stopped` if the current trial's is."""
        if time.thread_time() + used.clock_seconds > self._deadline:
            raise OutOfTime
        start = self._usage_at_trial_start = self._usage_at_trial_start or used
        spent = used.cpu_seconds - start.cpu_seconds
        slept = used.idle_seconds - start.idle_seconds
        if self._trial_seconds and spent + slept / WALL_PER_CPU > self._trial_seconds:
            raise Stopped(Verdict.TLE, "")

    def _load_in_new_child(self) -> None:
        self._deadline -= self._session.connection.used.clock_seconds
        start_again(self._session, self._outline)
        self._load()

    def _begin(self) -> None:
        """Send the inputs of all the cases to a child that has just loaded the file."""
        # For each patch and sample, the number of the last edit that this child is known to have.
        self._last_edit_in_child: dict[object, int] = {}
        self._session.connection.restart_clocks()
        requests = [case.request for case in self._cases]
        sizes, foreign = [len(request) for request in requests], list(self._pack_files)
        self._ask("begin", requests, sizes=sizes, foreign=foreign, suspects=self._suspects)

    def _rebuild_patches(self, paths: Sequence[PatchPath]) -> None:
        """Have the child build those of these patches whose edits an earlier child proposed.

        It would do so unasked, but then the time would count against a trial's limit.
        """
        for path in filter(None, paths):
            *earlier, (sample, number) = path
            if number > self._last_edit_in_child.get((*earlier, sample), -1):
                self.describe(path)
                self._last_edit_in_child[(*earlier, sample)] = number

    def _ask(self, step: str, chunks: Sequence[bytes] = (), **given: object) -> dict[str, Any]:
        """Send a request that has a single reply, and return that reply's header."""
        with self._timed(None), garbled_if_bad():
            request = _request(step, chunks, **given)
            (reply,) = self._session.connection.exchange(request, [_MOST_REPLY_BYTES])
            return wire.unpack(reply)[0]

    @contextmanager
    def _timed(self, trial_seconds: float | None) -> Iterator[None]:
        """Hold the child to the search's deadline and, if given, to a limit for each trial."""
        connection = self._session.connection
        connection.timer = self
        self._trial_seconds = trial_seconds
        self._usage_at_trial_start = None
        try:
            yield
        finally:
            connection.timer = None


def ask_for_traces(
    session: Session, cases: Sequence[Batch], foreign: Collection[str], *, of_every_expression: bool
) -> list[Trace]:
    """Return the values that the child's loaded file computes on each case. Raises `Stopped`.

    foreign: the names of the files whose code is not to be traced.
    """
    requests = [case.request for case in cases]
    header = {
        "do": "trace",
        "sizes": [len(request) for request in requests],
        "foreign": list(foreign),
        "of_every_expression": of_every_expression,
    }
    connection = session.connection
    limit_time(session)
    with garbled_if_bad():
        replies = connection.exchange(wire.pack(header, requests), [_MOST_REPLY_BYTES] * len(cases))
        return [Trace.of(*wire.unpack(bytes(reply))) for reply in replies]


def limit_time(session: Session) -> None:
    """Give the child's next requests the time for a trace, in place of the problem's limit."""
    connection = session.connection
    connection.limits = replace(connection.limits, cpu_seconds=_TRACE_SECONDS)
    connection.restart_clocks()


def _request(step: str, chunks: Sequence[bytes] = (), **given: object) -> bytes:
    """Pack a request for `RepairServer.serve`. `step` picks a handler, which is passed `given`."""
    return wire.pack({"do": "repair", "step": step, "given": given}, chunks)
