"""Hands out children, and starts again if a child is killed or the fork server dies.

A *spare* is a child that was started before it is needed. A *kept* child has run the pack's code,
and waits for more work of the same *series*, which is any object that callers pass in order to
share a child. A *preloaded* child has torch's slow modules imported.

The docstrings of `Runner`, in `interface.py`, describe `host`, `run` and `run_pack_code`.
"""

import os
import threading
from collections.abc import Callable, Collection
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

_TRIES = 3  # attempts at one piece of work, if its child is killed or the fork server dies
_MAX_KEPT = 4  # More kept children would hold more memory, and fewer would mean more reloading.
MAX_PARALLEL_SERIES = (
    _MAX_KEPT  # With more in use at once, each would lose its child to the others.
)

_SANDBOX_ADVICE = (
    "Run on Linux 5.13 or later with Landlock enabled, or as root in a container; libseccomp must "
    'be installed. For code that you trust, pass --no-sandbox (in Python, sandbox="off" or "auto").'
)


class _Starter(Protocol):
    """Starts children: a `ForkServerClient`, or a `Spawner`."""

    @property
    def host(self) -> Host: ...
    def start_child(self, preloaded: bool) -> ChildConnection: ...
    def stop(self) -> None: ...


class Pool:
    """The standard `Runner`. It is safe to share between threads.

    sandbox: "require" refuses to run unconfined, "auto" confines if it can, and "off" never does.
    spawn: start each child as a new interpreter. Each must then import torch, so all the pack's
        code shares one child, whatever its series.
    private: files that no child may read, besides the packs.
    """

    def __init__(
        self,
        pack_root: Path,
        sandbox: Sandbox,
        *,
        spawn: bool,
        private: Collection[str | os.PathLike[str]] = (),
    ) -> None:
        self._private = [os.path.abspath(each) for each in private]
        self._pack_root = pack_root
        self._sandbox = sandbox
        self._spawn = spawn
        self._lock = threading.RLock()
        self._closed = False
        # The key says whether the spares are preloaded.
        self._spares: dict[bool, list[ChildConnection]] = {False: [], True: []}
        self._kept: dict[Session, object] = {}  # each with its series, the longest idle first
        self._one_at_a_time = threading.Lock()  # guards the spawned child of the pack's code
        self._starter: _Starter | None = self._new_starter()

    def _new_starter(self) -> _Starter:
        if self._spawn:
            from grader.runner.spawn import Spawner

            spawner = Spawner()
            if self._sandbox != "require":  # The pack's child and the submission's start together.
                self._spares[False] += [spawner.start_child(False) for _ in range(2)]
            return spawner
        own_pack = None if self._pack_root == BUNDLED else str(self._pack_root)
        return ForkServerClient(
            wanted=self._sandbox != "off",
            bundled_pack=str(BUNDLED),
            own_pack=own_pack,
            private=self._private,
        )

    def _ready_starter(self) -> _Starter:
        """Return a starter that has loaded, or raise `SandboxUnavailable` if it is too weak."""
        with self._lock:
            if self._closed:
                raise GraderError("The judge has been closed.")
            starter = self._starter = self._starter or self._new_starter()
            try:
                if starter.host.isolation == "process" and self._sandbox == "require":
                    cause = f"Submissions cannot be confined here: {starter.host.obstacle}."
                    raise SandboxUnavailable(f"{cause} {_SANDBOX_ADVICE}")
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
            if self._spawn:  # Spares start only now, because their imports would slow the work.
                with self._lock, suppress(OSError):
                    # The search for a faulty line takes one, and confirming the line another.
                    while starter is self._starter and len(self._spares[preloaded]) < 2:
                        self._spares[preloaded].append(starter.start_child(preloaded))
            return result

        return self._with_retries(in_new_child)

    def run_pack_code(self, work: Callable[[Session], T], series: object = None) -> T:
        if self._spawn:
            with self._one_at_a_time:
                return self._with_retries(partial(self._in_kept_child, work, None))
        if series is None:
            return self.run(work)
        return self._with_retries(partial(self._in_kept_child, work, series))

    def _in_kept_child(
        self, work: Callable[[Session], T], series: object, starter: _Starter, preloaded: bool
    ) -> T:
        """Do the work in the child that was kept for this series, or in a new one, and keep it."""
        with self._lock:
            matching = (kept for kept, its_series in self._kept.items() if its_series is series)
            if session := next(matching, None):
                del self._kept[session]
        session = session or Session(partial(self._ready_child, starter, preloaded))
        try:
            result = work(session)
        except BaseException:
            session.close()
            raise
        with self._lock:
            self._kept[session] = series
            self._close_kept(all_but=_MAX_KEPT if starter is self._starter else 0)
        return result

    def _close_kept(self, all_but: int) -> None:
        while len(self._kept) > all_but:
            del self._kept[oldest := next(iter(self._kept))]
            oldest.close()

    def _with_retries(self, attempt: Callable[[_Starter, bool], T]) -> T:
        """Call `attempt(starter, preloaded)`, again if it loses its child or needs preloading."""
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
        """Top up the spares, take the oldest, and wait until it is ready."""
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
        """Stop this starter and its idle children, unless it has already been replaced."""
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
