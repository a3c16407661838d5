"""All that the layers above ask of a runner."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from grader.runner.protocol import Host
from grader.runner.session import Session

T = TypeVar("T")


class Runner(Protocol):
    """Any work may be begun again with another child, so it must be safe to repeat."""

    @property
    def host(self) -> Host:
        """How children are confined. Raises `SandboxUnavailable` if that is not enough."""

    def run(self, work: Callable[[Session], T]) -> T:
        """Do some work with a child that has run nothing, and runs nothing afterwards."""

    def run_pack_code(self, work: Callable[[Session], T], series: object = None) -> T:
        """The same, for the pack's own code, which is trusted to share a child.

        series: any one object, for many small works that should follow each other in a child.
        """
