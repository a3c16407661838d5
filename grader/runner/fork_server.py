"""The fork server: imports torch once, then forks a child for each request.

It is a *subreaper*: a process whose parent dies becomes the server's child. So the server can kill
the *strays* that an unconfined child leaves behind. `protocol` describes its messages.
"""

import fcntl
import gc
import json
import os
import select
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from grader.runner.protocol import CHILD_MODULE, FORK_CHILD, MESSAGE_BYTES
from grader.runner.sandbox import kernel

if TYPE_CHECKING:
    from grader.runner.child.main import BaseChild
    from grader.runner.sandbox.confinement import Confinement


def main(control_fd: str) -> NoReturn:
    """Load torch, choose the confinement, and serve on this socket until the judge hangs up."""
    control = socket.socket(fileno=int(control_fd))
    # Nothing reads the socket while torch loads, so a hang-up must end this process by SIGIO.
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    # A service manager may send this to every process, while the judge still has grades to finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    fcntl.fcntl(control, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(control, fcntl.F_SETFL, os.O_ASYNC)
    try:
        if _is_readable(control):  # The judge hung up before SIGIO was set up.
            os._exit(0)
        from grader.runner.child import warmup
        from grader.runner.sandbox.confinement import choose

        # These reserve two descriptor numbers, to which each child moves its own sockets.
        channel, output = os.dup(0), os.dup(0)
        child = import_module(CHILD_MODULE).Child(channel, channel, output)
        warmup.warm_up()
        fcntl.fcntl(control, fcntl.F_SETFL, 0)
        control.send(b"{}")
        confinement = choose(**json.loads(control.recv(MESSAGE_BYTES)))
        template = _ChildTemplate(child, channel, output, confinement)
        gc.freeze()
        control.send(json.dumps(vars(confinement.host)).encode())
    except Exception as error:
        control.send(json.dumps({"failed": f"{type(error).__name__}: {error}"[:2000]}).encode())
        os._exit(1)
    try:
        _Server(control, template).serve()
    finally:
        if confinement.root:
            confinement.root.remove()
        os._exit(0)


class _ChildTemplate(NamedTuple):
    """The state that all children share. It is built before the fork, so that none pays for it."""

    child: "BaseChild"
    channel: int
    output: int
    confinement: "Confinement"

    @property
    def fds(self) -> tuple[int, ...]:
        """The descriptors that a forked process must keep open."""
        return 0, 1, 2, self.channel, self.output, *self.confinement.fds

    def become_child(self, folder: str, parent: int, channel: int, output: int) -> None:
        """In a forked process, take over these sockets and serve the judge. It never returns."""
        os.dup2(channel, self.channel)
        for number in (1, 2, self.output):
            os.dup2(output, number)
        os.close(channel)
        os.close(output)
        is_confined = self.confinement.isolation != "process"
        if not is_confined:  # Only an unconfined child can start processes of its own.
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        self.child.serve(partial(self.confinement.apply, parent, folder), is_confined=is_confined)


class _Server:
    """The loop that forks children, kills them when asked, and reports their exit codes."""

    def __init__(self, control: socket.socket, template: _ChildTemplate) -> None:
        self._control = control
        self._template = template
        self._statuses: dict[int, int] = {}  # the status socket of each living child, by pid
        self._poll = select.poll()

    def serve(self) -> None:
        """Serve until the judge hangs up, then kill every child and wait for it to end."""
        try:
            kernel.adopt_orphans()
            # SIGCHLD writes to this pipe, so that a child's end wakes the poll.
            woken, wake = os.pipe2(os.O_NONBLOCK)
            signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
            signal.signal(signal.SIGCHLD, lambda *_: None)
            self._poll.register(woken, select.POLLIN)
            self._poll.register(self._control, select.POLLIN)
            while True:
                ready = {fd for fd, _ in self._poll.poll()}
                for pid, status in self._statuses.items():
                    if status in ready:  # The judge has closed its end.
                        os.kill(pid, signal.SIGKILL)
                        self._poll.unregister(status)
                if woken in ready:
                    os.read(woken, 4096)
                    self._reap()
                if self._control.fileno() in ready and not self._take_request():
                    break
        finally:
            for pid in self._statuses:
                os.kill(pid, signal.SIGKILL)
            self._statuses.clear()
            with suppress(ChildProcessError):
                while True:
                    self._kill_strays()
                    os.wait()

    def _take_request(self) -> bool:
        """Fork a child or a second server, as the judge asks. Return False if it has hung up."""
        request, fds, _, _ = socket.recv_fds(self._control, 64, 3)
        if not request:
            return False
        status, *passed = fds
        role: Callable[..., None] = self._become_server
        if request.startswith(FORK_CHILD):
            role = partial(self._template.become_child, request.removeprefix(FORK_CHILD).decode())
        pid = self._fork(role, passed)
        self._statuses[pid] = status
        self._poll.register(status, select.POLLIN)
        for fd in passed:
            os.close(fd)
        return True

    def _fork(self, role: Callable[..., None], fds: list[int]) -> int:
        """Call `role(parent, *fds)` in a new process, and return that process's id."""
        parent = os.getpid()
        if pid := os.fork():
            return pid
        try:
            signal.set_wakeup_fd(-1)
            os.setsid()
            _close_all_but({*fds, *self._template.fds})
            role(parent, *fds)
        finally:
            os._exit(1)

    def _become_server(self, parent: int, control: int) -> None:
        """In a forked process, import torch's slow modules, and serve as a second fork server."""
        from grader.runner.child.preloading import preload

        kernel.die_with(parent)
        preload()
        _Server(socket.socket(fileno=control), self._template).serve()

    def _reap(self) -> None:
        """Send the exit code of each child that has ended on its status socket."""
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if (status := self._statuses.pop(ended[0], None)) is not None:
                    with suppress(OSError):
                        os.write(status, b"%d" % os.waitstatus_to_exitcode(ended[1]))
                    with suppress(KeyError):
                        self._poll.unregister(status)
                    os.close(status)
        self._kill_strays()

    def _kill_strays(self) -> None:
        if self._template.confinement.isolation == "process":
            import psutil

            for process in psutil.Process().children():
                if process.pid not in self._statuses:
                    os.kill(process.pid, signal.SIGKILL)


def _is_readable(connection: socket.socket) -> bool:
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    return bool(poll.poll(0))


def _close_all_but(kept: set[int]) -> None:
    start = 0
    for fd in sorted(kept):
        if start < fd:
            os.closerange(start, fd)
        start = fd + 1
    os.closerange(start, os.sysconf("SC_OPEN_MAX"))
