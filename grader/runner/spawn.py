"""Start children as fresh interpreters, on hosts without a safe fork.

Windows can wait on sockets but not on pipes, so threads carry the child's three pipes to sockets.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO

import psutil

from grader.runner import tempdirs
from grader.runner.connection import ChildConnection
from grader.runner.folders import Store, new_child_folder
from grader.runner.launch import start_interpreter
from grader.runner.protocol import Host

_CHUNK_BYTES = 1 << 16  # the most to copy at once


class Spawner:
    """Takes the place of the fork server. Its children are never confined."""

    def __init__(self) -> None:
        self._living: set[subprocess.Popen[bytes]] = set()
        self._root = tempdirs.LockedFolder.in_first_of(tempdirs.possible_parents())
        self._store = Store(self._root.path) if self._root else None
        obstacle = "the sandbox needs Linux and its fork server"
        self.host = Host("process", obstacle, self._root.path if self._root else None)

    def start_child(self, preloaded: bool) -> ChildConnection:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        folder = new_child_folder(self._store)
        arguments = str(os.getpid()), str(preloaded), folder.path if folder else ""
        process = start_interpreter("grader.runner.child.spawned", *arguments, bufsize=0, **pipes)
        self._living.add(process)
        ours, theirs = zip(*(socket.socketpair() for _ in range(3)), strict=True)
        threading.Thread(target=_relay, args=(process, *theirs), daemon=True).start()
        return ChildConnection(ours, folder, stop=partial(self._kill, process))

    def stop(self) -> None:
        for process in list(self._living):
            self._kill(process)
        if self._root:
            self._root.remove()

    def _kill(self, process: subprocess.Popen[bytes]) -> None:
        self._living.discard(process)
        if process.returncode is None:
            kill_descendants(process.pid)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def kill_descendants(pid: int) -> None:
    """Kill every process that this one has started, directly or not."""
    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()


def _relay(
    process: subprocess.Popen[bytes],
    status: socket.socket,
    channel: socket.socket,
    output: socket.socket,
) -> None:
    """Copy between a child's pipes and its sockets until it ends, then send its exit code."""
    pipes: list[IO[bytes]] = [p for p in (process.stdin, process.stdout, process.stderr) if p]
    requests, replies, printed = pipes
    routes = [
        (replies.read, channel.send),
        (printed.read, output.send),
        (channel.recv, requests.write),
    ]
    pumps = [threading.Thread(target=_pump, args=route, daemon=True) for route in routes]
    with status, channel, output, requests, replies, printed:
        for pump in pumps:
            pump.start()
        exit_code = process.wait()
        for pump in pumps[:2]:  # These two carry the child's last replies and output.
            pump.join(timeout=1)  # A process that the child started may still hold the pipe.
        with suppress(OSError):
            status.sendall(b"%d" % exit_code)
        for pump in pumps:
            pump.join()


def _pump(read: Callable[[int], bytes], write: Callable[[bytes], int]) -> None:
    with suppress(OSError):
        while data := read(_CHUNK_BYTES):
            while data:
                data = data[write(data) :]
