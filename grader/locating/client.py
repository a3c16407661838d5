"""The judge's side of a search: has a child offer edits of a loaded file, and run them."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from grader.loader.requests import Outline, start_again
from grader.model.report import Verdict
from grader.runner import wire
from grader.runner.calls import Batch, garbled_if_bad
from grader.runner.connection import WALL_PER_CPU
from grader.runner.errors import Stopped
from grader.runner.meter import Usage
from grader.runner.session import Session

_Cases = tuple[tuple[int, int], ...]
CaseSample = tuple[_Cases, _Cases]  # see `child.mending.workshop`
PatchPath = tuple[tuple[CaseSample, int], ...]

_ROOM = 1 << 21
_PATIENCE_SECONDS = 0.3  # for one run, on top of what its steps may take
_STEP_SECONDS = 1e-5


class OutOfTime(Exception):
    """The search has had all its time."""


class Candidate(NamedTuple):
    number: int
    site: int  # the same for the edits of one line
    is_usual: bool  # it mends a well-known slip
    costs: list[int | None]  # for each failing case of the view; None if it does not get there


class Trial(NamedTuple):
    path: PatchPath
    without: tuple[int, ...]  # pieces of that draft
    case: int
    most_steps: int


class Tried(NamedTuple):
    reply: bytes | None  # None: it ended the child, or had to be stopped
    compiled: int = 0  # bytes
    steps: int = 0


class RepairClient:
    """load: loads the file in the session's child.
    cases: a batch for each case.
    foreign: the names of the files that are not the learner's.
    seconds: of CPU, the judge's and the children's together, after which it raises `OutOfTime`.
    """

    def __init__(
        self,
        session: Session,
        outline: Outline,
        load: Callable[[], None],
        cases: Sequence[Batch],
        foreign: Collection[str],
        seconds: float,
    ) -> None:
        self._session, self._load, self._cases, self._foreign = session, load, cases, foreign
        self._outline = outline
        load()
        self._deadline = time.thread_time() + seconds
        self._patience: float | None = None
        self._since: Usage | None = None
        self._begin()

    def offer(self, path: PatchPath, view: CaseSample, tier: int) -> tuple[list[Candidate], int]:
        """Some edits of a draft, and the steps that it took to find them."""
        reply = self._ask("offer", path=path, view=view, tier=tier)
        with garbled_if_bad():
            edits = [
                Candidate(
                    int(number),
                    int(site),
                    bool(is_usual),
                    [c if c is None else int(c) for c in costs],
                )
                for number, site, is_usual, costs in reply["edits"]
            ]
            self._known[(*path, view)] = edits[-1].number if edits else -1
            return edits, max(int(reply["steps"]), 0)

    def run(self, trials: Sequence[Trial]) -> list[Tried]:
        """A trial that loops, crashes or takes all the memory spoils no other."""
        replies: list[bytes] = []
        reply_limits = [*(self._cases[trial.case].reply_limits[0] for trial in trials), _ROOM]
        most = max(trial.most_steps for trial in trials)
        self._recall([trial.path for trial in trials])
        try:
            with self._timed(_PATIENCE_SECONDS + most * _STEP_SECONDS), garbled_if_bad():
                for reply in self._session.connection.exchange(
                    _request("try", trials=trials), reply_limits
                ):
                    replies.append(bytes(reply))
                    self._since = None
                work = wire.unpack(replies.pop())[0]["work"]
                return [Tried(r, int(c), int(s)) for r, (c, s) in zip(replies, work, strict=True)]
        except Stopped:
            self.start_again()
        done = [Tried(reply) for reply in replies[: len(trials) - 1]]
        rest = trials[len(done) + 1 :]
        return [*done, Tried(None), *(self.run(rest) if rest else [])]

    def describe(self, path: PatchPath, without: Sequence[int] = ()) -> dict[str, Any]:
        """As `Patch.to_json`, unchecked."""
        return self._ask("describe", path=path, without=without)

    def prove(self, texts: object, batch: Batch) -> Iterator[wire.Frame]:
        """The replies of a new child, within the problem's limits, to a draft's texts alone."""
        self._load_anew()
        self._ask("apply", texts=texts)
        return self._session.replies(batch)

    def notice(self, header: dict[str, Any]) -> None:
        """As a `Timer`. No statement runs here."""

    def check(self, used: Usage) -> None:
        if time.thread_time() + used.clock_seconds > self._deadline:
            raise OutOfTime
        since = self._since = self._since or used
        spent = used.cpu_seconds - since.cpu_seconds
        slept = used.idle_seconds - since.idle_seconds
        if self._patience and spent + slept / WALL_PER_CPU > self._patience:
            raise Stopped(Verdict.TLE, "")

    def _load_anew(self) -> None:
        self._deadline -= self._session.connection.used.clock_seconds
        start_again(self._session, self._outline)
        self._load()

    def _begin(self) -> None:
        self._known: dict[object, int] = {}  # the last edit that this child has of each offer
        self._session.connection.restart_clocks()
        requests = [case.request for case in self._cases]
        sizes = [len(request) for request in requests]
        self._ask("begin", requests, sizes=sizes, foreign=list(self._foreign))

    def start_again(self) -> None:
        self._load_anew()
        self._deadline -= self._session.connection.used.clock_seconds
        self._begin()

    def _recall(self, paths: Sequence[PatchPath]) -> None:
        """A new child must make a draft's edits again, which is not to count against a trial."""
        for *earlier, (view, number) in filter(None, paths):
            if number > self._known.get((*earlier, view), -1):
                self.describe((*earlier, (view, number)))
                self._known[(*earlier, view)] = number

    def _ask(self, step: str, chunks: Sequence[bytes] = (), **given: object) -> dict[str, Any]:
        with self._timed(None), garbled_if_bad():
            (reply,) = self._session.connection.exchange(_request(step, chunks, **given), [_ROOM])
            return wire.unpack(reply)[0]

    @contextmanager
    def _timed(self, patience: float | None) -> Iterator[None]:
        connection = self._session.connection
        connection.timer, self._patience, self._since = self, patience, None
        try:
            yield
        finally:
            connection.timer = None


def _request(step: str, chunks: Sequence[bytes] = (), **given: object) -> bytes:
    return wire.pack({"do": "repair", "step": step, "given": given}, chunks)
