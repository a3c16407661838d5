"""Hands out children, each started before it is needed, and replaces a fork server that dies."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from grader.model.errors import ChildKilled, GraderError, RunnerLost, SandboxUnavailable
from grader.pack import BUNDLED
from grader.runner.connection import ChildConnection
from grader.runner.errors import NeedsPreload
from grader.runner.fork_client import ForkServerClient
from grader.runner.protocol import Host
from grader.runner.session import Session

Sandbox = Literal["require", "auto", "off"]
T = TypeVar("T")

_TRIES = 3  # at one piece of work, if its child is killed or the fork server dies
_MOST_KEPT = 4  # idle children of the pack's code

_WAYS_OUT = (
    "Run on Linux 5.13 or later with Landlock enabled, or as root in a container; libseccomp must "
    'be installed. For code that you trust, pass --no-sandbox (in Python, sandbox="off" or "auto").'
)


class _Starter(Protocol):
    @property
    def host(self) -> Host: ...
    def start_child(self, preloaded: bool) -> ChildConnection: ...
    def stop(self) -> None: ...


class Pool:
    """The `Runner`. Where each child must import torch, all the pack's code is one series."""

    def __init__(self, pack_root: Path, sandbox: Sandbox, *, spawn: bool) -> None:
        self._pack_root = pack_root
        self._sandbox = sandbox
        self._spawn = spawn
        self._lock = threading.RLock()
        self._closed = False
        self._spares: dict[bool, list[ChildConnection]] = {
            False: [],
            True: [],
        }  # by whether it is preloaded
        self._kept: dict[Session, object] = {}  # each with its series, the longest idle first
        self._one_at_a_time = threading.Lock()
        self._starter: _Starter | None = self._new_starter()

    def _new_starter(self) -> _Starter:
        if self._spawn:
            from grader.runner.spawn import Spawner

            spawner = Spawner()
            if self._sandbox != "require":  # the pack's and the submission's, side by side
                self._spares[False] += [spawner.start_child(False) for _ in range(2)]
            return spawner
        own_pack = None if self._pack_root == BUNDLED else str(self._pack_root)
        return ForkServerClient(
            wanted=self._sandbox != "off", bundled_pack=str(BUNDLED), own_pack=own_pack
        )

    def _ready_starter(self) -> _Starter:
        with self._lock:
            if self._closed:
                raise GraderError("The judge has been closed.")
            starter = self._starter = self._starter or self._new_starter()
            try:
                if starter.host.isolation == "process" and self._sandbox == "require":
                    cause = f"Submissions cannot be confined here: {starter.host.obstacle}."
                    raise SandboxUnavailable(f"{cause} {_WAYS_OUT}")
            except BaseException:
                self._discard(starter)
                raise
            return starter

    @property
    def host(self) -> Host:
        return self._ready_starter().host

    def run(self, work: Callable[[Session], T]) -> T:
        def in_new_child(starter: _Starter, preloaded: bool) -> T:
            with closing(Session(partial(self._ready_child, starter, preloaded))) as session:
                result = work(session)
            if self._spawn:  # any sooner, and their imports would slow the work
                with self._lock, suppress(OSError):
                    # The search for a faulty line takes one, and its proof another.
                    while starter is self._starter and len(self._spares[preloaded]) < 2:
                        self._spares[preloaded].append(starter.start_child(preloaded))
            return result

        return self._persist(in_new_child)

    def run_pack_code(self, work: Callable[[Session], T], series: object = None) -> T:
        if self._spawn:
            with self._one_at_a_time:
                return self._persist(partial(self._in_kept_child, work, None))
        if series is None:
            return self.run(work)
        return self._persist(partial(self._in_kept_child, work, series))

    def _in_kept_child(
        self, work: Callable[[Session], T], series: object, starter: _Starter, preloaded: bool
    ) -> T:
        with self._lock:
            if session := next((s for s, its in self._kept.items() if its is series), None):
                del self._kept[session]
        session = session or Session(partial(self._ready_child, starter, preloaded))
        try:
            result = work(session)
        except BaseException:
            session.close()
            raise
        with self._lock:
            self._kept[session] = series
            self._close_kept(all_but=_MOST_KEPT if starter is self._starter else 0)
        return result

    def _close_kept(self, all_but: int) -> None:
        while len(self._kept) > all_but:
            del self._kept[oldest := next(iter(self._kept))]
            oldest.close()

    def _persist(self, attempt: Callable[[_Starter, bool], T]) -> T:
        preloaded, tries_left = False, _TRIES
        while True:
            starter = None
            try:
                starter = self._ready_starter()
                return attempt(starter, preloaded)
            except NeedsPreload:
                preloaded = True
            except (RunnerLost, ChildKilled) as error:
                if isinstance(error, RunnerLost):
                    self._discard(starter)
                if not (tries_left := tries_left - 1):
                    raise

    def _ready_child(self, starter: _Starter, preloaded: bool) -> ChildConnection:
        with self._lock:
            if starter is not self._starter:
                raise RunnerLost("The fork server has stopped.")
            spares = self._spares[preloaded]
            while len(spares) < (1 if self._spawn else 2):
                spares.append(starter.start_child(preloaded))
            connection = spares.pop(0)
        try:
            connection.wait_until_ready()
        except BaseException:
            connection.close()
            raise
        return connection

    def _discard(self, starter: _Starter | None) -> None:
        with self._lock:
            if starter is not None and starter is self._starter:
                self._starter = None
                for spares in self._spares.values():
                    while spares:
                        spares.pop().close()
                self._close_kept(all_but=0)
                starter.stop()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._discard(self._starter)
