"""Tell the caller of a grade when its code is asleep, so that other work can have the processor."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from grader.runner.meter import Usage

# How many sleeping grades a service or a worker lets wait beside each running one. Each may hold
# its problem's whole memory limit. With fewer, a few sleepers could again hold everyone up.
SLEEPERS_PER_JOB = 4
# Code is asleep once it has been idle for the first time with less than the second of CPU time
# between, and is awake again once it has used that much.
_IDLE_SECONDS = 0.1
_BUSY_SECONDS = 0.05

_WATCH: ContextVar["_Watch | None"] = ContextVar("sleep_watch", default=None)


class _Watch:
    def __init__(self, on_change: Callable[[bool], None]) -> None:
        self._on_change = on_change
        self._is_asleep = False
        self._since = Usage()

    def note(self, used: Usage) -> None:
        busy = used.cpu_seconds - self._since.cpu_seconds
        idle = used.idle_seconds - self._since.idle_seconds
        if busy >= _BUSY_SECONDS or min(busy, idle) < 0:  # The clocks restart with each step.
            self._since = used
            self.set(False)
        elif idle >= _IDLE_SECONDS:
            self.set(True)

    def set(self, is_asleep: bool) -> None:
        if is_asleep != self._is_asleep:
            self._is_asleep = is_asleep
            self._on_change(is_asleep)


@contextmanager
def watched(on_change: Callable[[bool], None]) -> Iterator[None]:
    """Within this block, call `on_change(True)` when a child falls asleep.

    Each such call is followed by `on_change(False)`: when it wakes, or else as the block ends.
    """
    token = _WATCH.set(watch := _Watch(on_change))
    try:
        yield
    finally:
        _WATCH.reset(token)
        watch.set(False)


def note(used: Usage) -> None:
    """Pass a child's latest measurement to the enclosing `watched`, if there is one."""
    if watch := _WATCH.get():
        watch.note(used)
