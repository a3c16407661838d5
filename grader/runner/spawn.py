"""Children as fresh interpreters, for hosts without a safe fork.

Windows can wait on sockets but not on pipes, so threads carry the child's three pipes to sockets.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import IO

import psutil

from grader.runner import tempdirs
from grader.runner.folders import Store, new_child_folder
from grader.runner.launch import start_interpreter
from grader.runner.link import Link
from grader.runner.protocol import CHILD_MODULE, Host

_CHUNK_BYTES = 1 << 16


class Spawner:
    def __init__(self) -> None:
        self._living: set[subprocess.Popen[bytes]] = set()
        self._root = tempdirs.LockedFolder.in_first_of(tempdirs.possible_parents())
        self._store = Store(self._root.path) if self._root else None
        obstacle = "the sandbox needs Linux and its fork server"
        self.host = Host("process", obstacle, self._root.path if self._root else None)

    def start_child(self, preloaded: bool) -> Link:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        folder = new_child_folder(self._store)
        arguments = str(os.getpid()), str(preloaded), folder.path if folder else ""
        process = start_interpreter(__name__, *arguments, bufsize=0, **pipes)
        self._living.add(process)
        ours, theirs = zip(*(socket.socketpair() for _ in range(3)), strict=True)
        threading.Thread(target=_attend, args=(process, *theirs), daemon=True).start()
        return Link(ours, folder, stop=partial(self._kill, process))

    def stop(self) -> None:
        for process in list(self._living):
            self._kill(process)
        if self._root:
            self._root.remove()

    def _kill(self, process: subprocess.Popen[bytes]) -> None:
        self._living.discard(process)
        if process.returncode is None:
            _kill_descendants(process.pid)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def _kill_descendants(pid: int) -> None:
    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()


def _attend(
    process: subprocess.Popen[bytes],
    status: socket.socket,
    channel: socket.socket,
    output: socket.socket,
) -> None:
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
        for pump in pumps[:2]:
            pump.join(timeout=1)  # a process that it started may still hold the pipe
        with suppress(OSError):
            status.sendall(b"%d" % exit_code)
        for pump in pumps:
            pump.join()


def _pump(read: Callable[[int], bytes], write: Callable[[bytes], int]) -> None:
    with suppress(OSError):
        while data := read(_CHUNK_BYTES):
            while data:
                data = data[write(data) :]


def main(judge_pid: str, preloaded: str, folder: str) -> None:
    """The spawned side."""
    judge = psutil.Process(int(judge_pid))
    threading.Thread(target=_die_with, args=(judge, folder), daemon=True).start()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    requests, replies, output = os.dup(0), os.dup(1), os.dup(2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    from grader.runner import warmup
    from grader.runner.child import preloading

    child = import_module(CHILD_MODULE).Child(requests, replies, output)
    warmup.warm_up()
    if preloaded == "True":
        preloading.preload()
    child.serve(lambda: folder or None, is_confined=False)


def _die_with(judge: psutil.Process, folder: str) -> None:
    with suppress(psutil.Error):
        while judge.is_running() and judge.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    _kill_descendants(os.getpid())
    if folder:
        tempdirs.remove_tree(os.path.dirname(folder))
    os._exit(1)
