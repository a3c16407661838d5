"""Many small runs of a pack's own code cost less in one child than in one each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from grader.runner.interface import Runner
from grader.runner.protocol import Host
from grader.runner.session import Session

T = TypeVar("T")


@dataclass(frozen=True)
class _OneChild:
    host: Host
    session: Session

    def run(self, work: Callable[[Session], T]) -> T:
        raise RuntimeError("A submission may not share a child.")

    def run_pack_code(self, work: Callable[[Session], T], series: object = None) -> T:
        return work(self.session)


def in_one_child(runner: Runner, work: Callable[[Runner], T]) -> T:
    host = runner.host
    return runner.run_pack_code(lambda session: work(_OneChild(host, session)))
