"""Lets one thread call off the grade that another is waiting for."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CALLED_OFF: ContextVar[threading.Event | None] = ContextVar("called_off", default=None)


class Cancelled(BaseException):
    """Like Ctrl-C, it is no fault of anyone's, so nothing may turn it into a verdict."""


@contextmanager
def cancelled_when(called_off: threading.Event) -> Iterator[None]:
    """Within this, a wait for a child raises `Cancelled` once the event is set."""
    token = _CALLED_OFF.set(called_off)
    try:
        yield
    finally:
        _CALLED_OFF.reset(token)


def check() -> None:
    if (called_off := _CALLED_OFF.get()) and called_off.is_set():
        raise Cancelled
