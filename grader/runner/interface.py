"""The interface through which the layers above use a runner. `pool.Pool` implements it."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from grader.runner.protocol import Host
from grader.runner.session import Session

T = TypeVar("T")


class Runner(Protocol):
    """Lends a child to a function, `work`, and returns that function's result.

    A runner may call `work` again with another child, so it must be safe to repeat.
    """

    @property
    def host(self) -> Host:
        """How children are confined. Raises `SandboxUnavailable` if that is not enough."""

    def run(self, work: Callable[[Session], T]) -> T:
        """Call `work` with a new child, which is killed afterwards."""

    def run_pack_code(self, work: Callable[[Session], T], series: object = None) -> T:
        """Call `work` with a child for the pack's own code, which is trusted to share one.

        series: calls that pass the same object may reuse one child. None asks for no reuse.
        """
