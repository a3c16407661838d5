"""Takes submissions in, and sees each through to its report.

A submission to `/v1/grade` lives only as long as its request. One to `/v1/submissions` is
*durable*: it is stored before it is acknowledged, and it is graded, again if need be, until its
report has been stored. While it waits, only its id is in memory.
"""

import asyncio
import hashlib
import json
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, Literal, TypeVar

from grader.frontends import asking
from grader.frontends.asking import GradeRequest
from grader.frontends.fault_log import log_error, log_report
from grader.frontends.service.backends import Backend
from grader.frontends.service.metrics import Metrics
from grader.frontends.service.scheduler import MakeWay, Scheduler, Turn
from grader.frontends.service.store import Accepted, Store, StoreError, pack
from grader.model.errors import GraderError, Unavailable, UnknownProblem
from grader.model.report import Report, Verdict
from grader.runner.cancellation import Cancelled, cancelled_when

T = TypeVar("T")
Status = Literal["queued", "running", "done"]

_RETRY_SECONDS = 1  # between attempts to grade or to store a durable submission
_CLEANING_SECONDS = 600  # between searches for submissions that have been kept long enough
_LOGGING_SECONDS = 60  # An error that lasts is logged this often.


class KeyReused(Exception):
    """An idempotency key came with another request than the one that it was first used for."""


@dataclass(frozen=True)
class Settings:
    """The operator's choices.

    queue, backlog: how many submissions may wait, to `/v1/grade` and to `/v1/submissions`.
    keep_seconds: how long a durable submission is kept once it has its report.
    """

    seed: int
    jobs: int
    queue: int
    backlog: int
    keep_seconds: float


class Desk:
    """The state of one service. Its methods run on the event loop."""

    def __init__(self, backend: Backend, store: Store, settings: Settings) -> None:
        self.metrics = Metrics()
        self.scheduler = Scheduler(settings.jobs, backend.most_aside, self.metrics)
        self._backend, self._store, self._settings = backend, store, settings
        self._requests: set[Turn] = set()  # those of `/v1/grade`
        self._durable: dict[str, Turn] = {}  # by id, until the report is stored
        self._tasks: set[asyncio.Task[None]] = set()
        self._accepting = asyncio.Lock()
        self._has_resumed = False
        self._stopping = threading.Event()
        self._logged: dict[str, float] = {}

    def start(self) -> None:
        """Queue the stored submissions that have no report, once the database can be opened."""

        async def resume_when_possible() -> None:
            while not self._has_resumed:
                with suppress(Unavailable):
                    async with self._accepting:
                        await self._resume()
                await asyncio.sleep(_RETRY_SECONDS)

        if self._store.path.exists():
            self._in_background(resume_when_possible())

    def stop(self) -> None:
        """Give up on the durable submissions, which the next service will take up."""
        self._stopping.set()
        for task in self._tasks:
            task.cancel()

    async def grade(
        self, request: GradeRequest, user: str, has_left: Callable[[], Awaitable[Any]]
    ) -> str:
        """Wait for a turn, and return the report as JSON. Raises `Unavailable`.

        has_left: returns once the client has disconnected.
        """
        user = _hashed(user) if user else ""
        if self.scheduler.is_full(self._requests, user, self._settings.queue):
            raise Unavailable("The queue is full. Try again soon.")
        # Work whose client has left is skipped, or clients that time out and retry would keep the
        # queue full.
        left = asyncio.ensure_future(has_left())
        work = partial(self._grade, request, self._settings.seed)
        turn = Turn(user, work, lambda: not left.done())
        self._requests.add(turn)
        try:
            self.scheduler.add(turn)
            await asyncio.wait([turn.result])
            if turn.result.cancelled():
                raise Unavailable("The client has gone.")
            report: str = turn.result.result()
            return report
        except Unavailable as error:
            self._log("Nothing was graded", error)
            raise
        finally:
            left.cancel()
            self._requests.remove(turn)

    async def submit(self, request: GradeRequest, user: str, key: str | None) -> str:
        """Store a submission, and return its id. Raises `Unavailable` or `KeyReused`.

        key: the caller's idempotency key. With one that this user has used, nothing is stored.
        """
        text = json.dumps(asdict(request))
        hashed_key = None if key is None else _hashed(user, key)
        accepted = Accepted(_hashed(user) if user else "", hashed_key, _hashed(text), request.full)
        # A client that disconnects must not leave its submission stored but never queued.
        return await asyncio.shield(self._accept(accepted, text))

    async def look_up(self, id_: str) -> tuple[Status, str | None, bool] | None:
        """Return a submission's status, its report and whether that is full, if it exists."""
        if turn := self._durable.get(id_):
            return "running" if turn.has_started else "queued", None, False
        if not self._store.path.exists():
            return None
        if not self._has_resumed:
            async with self._accepting:
                await self._resume()
        found = await self._stored(self._store.report, id_)
        return found and ("done" if found[0] else "queued", *found)

    async def _accept(self, accepted: Accepted, text: str) -> str:
        store, key = self._store, accepted.idempotency_key
        async with self._accepting:
            await self._resume()
            if key and (earlier := await self._stored(store.with_key, key)):
                id_, fingerprint = earlier
                if fingerprint != accepted.fingerprint:
                    raise KeyReused
                return id_
            turns, most = self._durable.values(), self._settings.backlog
            if self.scheduler.is_full(turns, accepted.user, most):
                raise Unavailable("The queue is full. Try again soon.")
            id_ = await self._stored(store.add, accepted, text, self._settings.seed)
            self._queue(id_, accepted.user)
        return id_

    async def _resume(self) -> None:
        """On the first use of the database, queue what is unfinished in it, and keep the seed."""
        if self._has_resumed:
            return
        for id_, user in await self._stored(self._store.unfinished):
            if id_ not in self._durable:
                self._queue(id_, user)
        await self._stored(self._store.keep_seed, self._settings.seed)
        self._has_resumed = True
        self._in_background(self._delete_old())

    def _queue(self, id_: str, user: str) -> None:
        turn = Turn(user, partial(self._grade_stored, id_), lambda: not self._stopping.is_set())
        turn.result.add_done_callback(lambda _: self._in_background(self._finish(id_, turn)))
        self._durable[id_] = turn
        self.scheduler.add(turn)

    async def _finish(self, id_: str, turn: Turn) -> None:
        """Store the report that a turn gave or, if it gave none, queue the submission again."""
        if turn.result.cancelled():
            return
        if error := turn.result.exception():
            cause = error if isinstance(error, GraderError) else GraderError(repr(error))
            self._log("A submission must wait", cause)
            turn.has_started = False
            await asyncio.sleep(_RETRY_SECONDS)
            self._queue(id_, turn.user)
        while not error and id_ in self._durable and (report := turn.result.result()):
            try:
                await self._stored(self._store.finish, id_, report)
                del self._durable[id_]
            except Unavailable:
                await asyncio.sleep(_RETRY_SECONDS)

    async def _delete_old(self) -> None:
        while True:
            moment = time.time() - self._settings.keep_seconds
            with suppress(Unavailable):
                while await self._stored(self._store.delete_finished_before, moment):
                    pass
            await asyncio.sleep(min(_CLEANING_SECONDS, self._settings.keep_seconds))

    def _grade_stored(self, id_: str, make_way: MakeWay) -> bytes | None:
        """Return a durable submission's report, ready to store, or None if the service stops."""
        text, seed = self._store.request(id_)
        with suppress(Cancelled), cancelled_when(self._stopping):
            return pack(self._grade(GradeRequest(**json.loads(text)), seed, make_way))
        return None

    def _grade(self, request: GradeRequest, seed: int, make_way: MakeWay) -> str:
        """Return a report as JSON, whatever goes wrong, unless grading is `Unavailable`."""
        try:
            report = self._backend.grade(request, seed, make_way)
        except Unavailable:
            raise
        except Exception as error:  # The pack may have lost the problem since it was submitted.
            is_known = isinstance(error, UnknownProblem)
            message = str(error) if is_known else "The judge failed on this submission."
            failed = Report(
                verdict=Verdict.JE,
                message=message,
                detail=traceback.format_exc(),
                problem=request.problem,
            )
            log_report(failed)
            report = asking.as_json([failed], full=request.full)
        self.metrics.count(report)
        return report

    async def _stored(self, method: Callable[..., T], *arguments: object) -> T:
        """Call a method of the store in a thread. Raises `Unavailable` if it fails."""
        try:
            return await asyncio.to_thread(method, *arguments)
        except StoreError as error:
            self._log("The database failed", error)
            raise Unavailable("The database is not available. Try again soon.") from None

    def _in_background(self, coroutine: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.ensure_future(coroutine))
        task.add_done_callback(self._tasks.discard)

    def _log(self, consequence: str, error: GraderError) -> None:
        """Log an error, unless the same one has been logged of late."""
        now = time.monotonic()
        if now - self._logged.get(str(error), -_LOGGING_SECONDS) >= _LOGGING_SECONDS:
            self._logged[str(error)] = now
            log_error(consequence, error)


def _hashed(*texts: str) -> str:
    """Return a hash, so that a text of any length or content takes a fixed, small space."""
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()
