"""The judge's end of a fork server."""

import json
import socket
from typing import Any

from grader.model.errors import GraderError, RunnerLost
from grader.runner import launch, tempdirs
from grader.runner.connection import START_SECONDS, ChildConnection
from grader.runner.folders import Store, new_child_folder
from grader.runner.protocol import FORK_CHILD, FORK_SERVER, MESSAGE_BYTES, Host

# Large enough that the sender of a large case seldom has to wait. The host may grant less.
_SEND_BUFFER_BYTES = 1 << 20


class ForkServerClient:
    """Starts a fork server, and asks it for children.

    confinement: the arguments of `sandbox.confinement.choose`, except for `temporary`.
    """

    def __init__(self, **confinement: Any) -> None:
        self._server = launch.early.pop() if launch.early else launch.ServerProcess()
        self._confinement = confinement | {"temporary": tempdirs.possible_parents()}
        self._store: Store | None = None
        self._host: Host | None = None
        self._preloaded_server: list[socket.socket] = []  # its status and control sockets

    @property
    def host(self) -> Host:
        """How children are confined. The first use waits for the server to load torch."""
        if self._host is None:
            self._server.control.settimeout(START_SECONDS)
            try:
                self._receive()  # The server says that torch is loaded.
                self._server.control.send(json.dumps(self._confinement).encode())
                self._host = Host(**self._receive())
            except OSError as error:
                raise RunnerLost("The fork server did not start.", str(error)) from None
            self._store = Store(self._host.folder) if self._host.folder else None
        return self._host

    def _receive(self) -> Any:
        data = self._server.control.recv(MESSAGE_BYTES)
        if not data:
            raise ConnectionError("It exited without sending a message.")
        message = json.loads(data)
        if "failed" in message:
            raise GraderError(f"The fork server could not start: {message['failed']}")
        return message

    def start_child(self, preloaded: bool) -> ChildConnection:
        """Ask for a child, and return without waiting for it to be ready.

        preloaded: fork it from a second server, which has torch's slow modules imported.
        """
        control = self._server.control
        if preloaded:
            if not self._preloaded_server:
                kinds = [socket.SOCK_STREAM, socket.SOCK_SEQPACKET]
                self._preloaded_server = _request_fork(control, FORK_SERVER, kinds)
            control = self._preloaded_server[1]
        folder = new_child_folder(self._store)
        request = FORK_CHILD + (folder.name if folder else "").encode()
        return ChildConnection(_request_fork(control, request, [socket.SOCK_STREAM] * 3), folder)

    def stop(self) -> None:
        for connection in self._preloaded_server:
            connection.close()
        self._server.stop()
        if self._store:  # The server removes it too, unless it has been killed.
            tempdirs.remove_tree(self._store.root)


def _request_fork(
    control: socket.socket, request: bytes, kinds: list[socket.SocketKind]
) -> list[socket.socket]:
    """Send a request with the far end of a new socket of each kind, and return the near ends."""
    pairs = [socket.socketpair(type=kind) for kind in kinds]
    try:
        for end in pairs[1]:  # This pair is a child's channel, or a new server's control socket.
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        socket.send_fds(control, [request], [theirs.fileno() for _, theirs in pairs])
    except OSError as error:
        for ours, _ in pairs:
            ours.close()
        raise RunnerLost("The fork server has stopped.", str(error)) from None
    finally:
        for _, theirs in pairs:
            theirs.close()
    return [ours for ours, _ in pairs]
