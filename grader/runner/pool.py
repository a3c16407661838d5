"""Hands out children, each started before it is needed, and replaces a fork server that dies."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, Protocol

from grader.errors import GraderError, RunnerLost, SandboxUnavailable
from grader.pack import BUNDLED
from grader.runner.forker import Forker
from grader.runner.link import Link
from grader.runner.protocol import Host
from grader.runner.session import Session

Sandbox = Literal["require", "auto", "off"]

_WAYS_OUT = (
    "Run on Linux 5.13 or later with Landlock enabled, or as root in a container; libseccomp must "
    'be installed. For code that you trust, pass --no-sandbox (in Python, sandbox="off" or "auto").'
)


class _Starter(Protocol):
    @property
    def host(self) -> Host: ...
    def start_child(self, optimizers: bool) -> Link: ...
    def stop(self) -> None: ...


class Pool:
    def __init__(self, pack_root: Path, sandbox: Sandbox, *, spawn: bool) -> None:
        self._pack_root = pack_root
        self._sandbox = sandbox
        self._spawn = spawn
        self._lock = threading.RLock()
        self._closed = False
        self._spares: dict[bool, Link] = {}  # by whether the optimizers are loaded
        self._starter: _Starter | None = self._new_starter()

    def _new_starter(self) -> _Starter:
        if self._spawn:
            from grader.runner.spawn import Spawner

            return Spawner()
        own_pack = None if self._pack_root == BUNDLED else str(self._pack_root)
        return Forker(wanted=self._sandbox != "off", bundled_pack=str(BUNDLED), own_pack=own_pack)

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

    @contextmanager
    def session(
        self, *, optimizers: bool = False, serves_many_files: bool = False
    ) -> Iterator[Session]:
        """A fresh child. Raises `RunnerLost` if the server dies; the next gets a new server."""
        starter = None
        try:
            with self._lock:
                starter = self._ready_starter()
                if optimizers not in self._spares:
                    self._spares[optimizers] = starter.start_child(optimizers)
                following = starter.start_child(optimizers)
                link, self._spares[optimizers] = self._spares[optimizers], following
            with closing(link):
                link.wait_until_ready()
                yield Session(link, serves_many_files=serves_many_files)
        except RunnerLost:
            self._discard(starter)
            raise

    def _discard(self, starter: _Starter | None) -> None:
        with self._lock:
            if starter is not None and starter is self._starter:
                self._starter = None
                while self._spares:
                    self._spares.popitem()[1].close()
                starter.stop()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._discard(self._starter)
