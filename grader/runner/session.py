"""The judge's conversation with one child, which outlasts that child if it has to be replaced."""

from collections.abc import Callable, Iterator
from typing import Any

from grader.model.report import Verdict
from grader.pack.problem import Limits
from grader.runner import wire
from grader.runner.calls import GARBLED, Batch
from grader.runner.connection import ChildConnection
from grader.runner.errors import Stopped

_MAX_REPLY_BYTES = 1 << 21  # for any request other than a batch of calls


class Session:
    """Sends requests to a child. Each method raises `Stopped` if the child cannot go on.

    start_child: returns a connection to a new child that is ready for its first request.
    """

    def __init__(self, start_child: Callable[[], ChildConnection]) -> None:
        self._start_child = start_child
        self.connection = start_child()
        self.loaded: object = None  # Callers note here what the child has loaded, to reuse it.

    def close(self) -> None:
        self.connection.close()

    def replace_child(self) -> None:
        """End the child, and go on with a new one that has read nothing."""
        self.connection.close()
        self.loaded = None
        self.connection = self._start_child()

    def ask(self, request: dict[str, Any], limits: Limits, payload: bytes = b"") -> dict[str, Any]:
        """Send one request, and return the reply. A submission may have written that reply.

        The limits hold for this request, and for any batches that follow it.
        """
        self.connection.limits = limits
        frame = wire.pack(request | {"memory_bytes": limits.memory_bytes}, [payload])
        try:
            (reply,) = self.connection.exchange(frame, [_MAX_REPLY_BYTES])
            return wire.unpack(reply)[0]
        except wire.BadFrame:
            raise Stopped(Verdict.RTE, GARBLED) from None

    def replies(self, batch: Batch) -> Iterator[wire.Frame]:
        """Have the child make a batch of calls, and yield each reply as it comes, undecoded."""
        try:
            if batch.reply_limits:
                yield from self.connection.exchange(batch.request, batch.reply_limits)
        except wire.BadFrame:
            raise Stopped(Verdict.RTE, GARBLED) from None
