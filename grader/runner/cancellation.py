"""Lets one thread cancel the grade that another is waiting for."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CANCEL_EVENT: ContextVar[threading.Event | None] = ContextVar("cancel_event", default=None)


class Cancelled(BaseException):
    """The grade was cancelled. This is no `Exception`, so that nothing turns it into a verdict."""


@contextmanager
def cancelled_when(event: threading.Event) -> Iterator[None]:
    """Within this block, make any wait for a child raise `Cancelled` once the event is set."""
    token = _CANCEL_EVENT.set(event)
    try:
        yield
    finally:
        _CANCEL_EVENT.reset(token)


def check() -> None:
    """Raise `Cancelled` if the event of the enclosing `cancelled_when` is set."""
    if (event := _CANCEL_EVENT.get()) and event.is_set():
        raise Cancelled
