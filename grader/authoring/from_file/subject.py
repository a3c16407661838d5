"""Try an author's reference on inputs of our choosing, to learn what it needs and what it does."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from grader.authoring.from_file.running import program_for
from grader.loader.setup import Setup
from grader.model.submission import File
from grader.model.values import Array, Value, leaves_agree, plain
from grader.pack.problem import Limits
from grader.runner.calls import Batch, Raised
from grader.runner.interface import Runner
from grader.runner.wire import UNBOUNDED

Inputs = dict[str, Value]

# A changed input can make a reference loop for ever, so each call gets this many CPU seconds. The
# first gets the usual limit, since it may have to import something.
_SECONDS = 1.0
_LIMITS = Limits(memory_mib=2048)


@dataclass(frozen=True)
class Calling:
    """How the reference is called.

    name: that of the function or class, or of the first of several.
    constructor: for a module, the names of its constructor's arguments. Otherwise None.
    by_position: the names of the arguments that cannot be passed by name.
    driver: the text of the problem's `driver.py`, if it has one.
    """

    name: str
    constructor: Sequence[str] | None = None
    by_position: Sequence[str] = ()
    driver: str = ""


@dataclass(frozen=True)
class Trial:
    """What one call of the reference did.

    changed: the arguments that it changed, with their new values.
    differentiable: if gradients were asked for, the arguments that have one, and "parameters".
    reached: the numbers of the branches that ran, if the reference was marked by `branches.py`.
    weights: how many numbers a module's parameters hold.
    """

    result: Value
    changed: Inputs
    changed_buffers: list[str]
    differentiable: list[str]
    reached: list[int]
    weights: int

    @property
    def effects(self) -> Value:
        return [self.result, self.changed]

    def is_like(self, other: "Trial", allowed: float = 0.0) -> bool:
        """Say whether two calls did the same, within an absolute and relative error."""

        def is_close(one: Any, another: Any) -> bool:
            one, another = np.asarray(one), np.asarray(another)
            if one.shape == another.shape and {one.dtype.kind, another.dtype.kind} <= {*"fiub"}:
                return bool(np.allclose(one, another, allowed, allowed, equal_nan=True))
            return bool(np.array_equal(one, another))

        with np.errstate(all="ignore"):
            return leaves_agree(is_close, plain(self.effects), plain(other.effects))


@dataclass(frozen=True)
class Built:
    """What a module holds once it is built.

    index: that of its arguments, among those that were tried.
    random: the parameters and buffers that differ when it is built again.
    tied: maps each second name of a parameter to its first.
    """

    index: int
    parameters: dict[str, Array]
    buffers: dict[str, Array]
    random: list[str]
    tied: dict[str, str]
    frozen: list[str]


class Subject:
    """The reference, loaded in a sandboxed child. Its methods raise `PackError` if it cannot be.

    failure: why the last call that failed did so.
    """

    def __init__(self, runner: Runner, text: str, calling: Calling) -> None:
        self.text, self.calling, self.failure = text, calling, ""
        self._runner = runner
        modules = {"_problem_driver": File.of("driver.py", calling.driver)}
        setup = Setup([calling.name], _LIMITS, modules=modules)
        self._program = program_for(runner, text, setup, "experiments", ["snapshots"])
        self._seconds: float | None = None

    def rewritten(self, text: str) -> "Subject":
        """Return another version of the reference, which is called in the same way."""
        return Subject(self._runner, text, self.calling)

    def call(
        self,
        inputs: Inputs,
        *,
        seed: int = 0,
        training: bool = False,
        gradients: bool = False,
        earlier_calls: int = 0,
    ) -> Trial | None:
        """Call the reference. Return None if it raises an exception or takes too long.

        earlier_calls: how many times to make the same call first, on the same module.
        """
        options: Value = {
            "seed": seed,
            "training": training,
            "gradients": gradients,
            "earlier_calls": earlier_calls,
        }
        reply = self._ask("call", inputs, options, seconds=self._seconds)
        if reply and not self._seconds:
            self._seconds = _SECONDS
        return Trial(**reply) if reply else None

    def build(self, candidates: Sequence[Inputs], enough: int) -> list[Built]:
        """Build the module with each set of arguments in turn, until enough have worked."""
        reply = self._ask("build", list(candidates), enough, seconds=None)
        self.failure = reply["failure"] if reply else self.failure
        return [Built(**each) for each in reply["built"]] if reply else []

    def _ask(self, *arguments: Value, seconds: float | None) -> Any:
        calling: Any = asdict(self.calling) | {
            "has_driver": bool(self.calling.driver),
            "driver": "",
        }
        batch = Batch.pack([([calling, *arguments], UNBOUNDED)], watch_inputs=False)
        execution = self._program.run(batch, cpu_seconds=seconds, series=self)
        if execution.stopped:
            self.failure = str(execution.stopped)
            return None
        outcome = next(execution.outcomes())
        if isinstance(outcome, Raised):
            self.failure = outcome.text
            return None
        return outcome.value
