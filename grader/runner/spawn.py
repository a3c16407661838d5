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
from typing import IO

import psutil

from grader.runner.launch import start_interpreter
from grader.runner.link import Link
from grader.runner.protocol import Host

_CHUNK_BYTES = 1 << 16


class Spawner:
    host = Host("process", "the sandbox needs Linux and its fork server")

    def __init__(self) -> None:
        self._living: set[subprocess.Popen[bytes]] = set()

    def start_child(self, preloaded: bool) -> Link:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = start_interpreter(__name__, str(os.getpid()), str(preloaded), bufsize=0, **pipes)
        self._living.add(process)
        ours, theirs = zip(*(socket.socketpair() for _ in range(3)), strict=True)
        threading.Thread(target=_attend, args=(process, *theirs), daemon=True).start()
        return Link(ours, stop=partial(self._kill, process))

    def stop(self) -> None:
        for process in list(self._living):
            self._kill(process)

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


def main(judge_pid: str, preloaded: str) -> None:
    """The spawned side."""
    threading.Thread(target=_die_with, args=(psutil.Process(int(judge_pid)),), daemon=True).start()
    requests, replies, output = os.dup(0), os.dup(1), os.dup(2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    from grader.runner import warmup
    from grader.runner.child import preloading
    from grader.runner.child.main import Child

    warmup.warm_up()
    if preloaded == "True":
        preloading.preload()
    Child(requests, replies, output).serve(confine=lambda: False)


def _die_with(judge: psutil.Process) -> None:
    with suppress(psutil.Error):
        while judge.is_running() and judge.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    _kill_descendants(os.getpid())
    os._exit(1)
