"""What the judge and a child say to each other about a replay."""

import signal
import sys
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Any, Self

# Names a statement by its file or cell, its line, and its number within that cell. A statement has
# the same key in every child.
Key = tuple[str, int, int]
# The judge sends this to cut the running statement short. Windows has no signal to spare.
INTERRUPT = None if sys.platform == "win32" else signal.SIGUSR1


class Need(IntEnum):
    """How much a statement may matter to the answer."""

    NONE = 0
    SHARES = 1  # It names data that the answer also names, and so may change that data.
    ASSIGNS = 2  # It assigns a name that the answer uses.


class Cut(StrEnum):
    """Why a statement was cut short."""

    TIME = "time"
    MEMORY = "memory"
    FILES = "files"
    THREAD = "thread"
    CRASH = "crash"
    STARVED = "starved"  # It needs a name that another such statement should have bound.


@dataclass
class ReplayPlan:
    """What a child is told before a replay.

    spare_bytes: the memory that the statements which the answer does not need may keep, in all.
    left_out: the statements not to run, since an earlier replay had to cut them short.
    """

    spare_bytes: int
    left_out: dict[Key, Cut] = field(default_factory=dict)

    def to_json(self) -> list[Any]:
        return [self.spare_bytes, list(self.left_out.items())]

    @classmethod
    def from_json(cls, spare_bytes: int, left_out: list[Any]) -> Self:
        return cls(spare_bytes, {tuple(key): Cut(cause) for key, cause in left_out})
