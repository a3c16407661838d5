"""The problem whose generator is running, and whether an input would make a fair case of it."""

import traceback
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.generating import Inputs
from grader.model.values import Value, leaves, plain
from grader.model.variations import nudged
from grader.pack.data import DataError, typed
from grader.pack.problem import Problem
from grader.pack.sizes import Sizes
from grader.pack.types import coarsest_rounding

Reference = Callable[[dict[str, Value]], Any]  # gives its result with NumPy arrays for tensors

# Inputs move by the first, relatively, and the result may move by the second.
_NUDGE_DOUBLE, _NUDGE_SINGLE = (2.0**-40, 1e-7), (2.0**-16, 3e-3)
_PAST_THE_RULES = 1 << 20  # more than any line's number
# Makes the subject on first use, so that a generator that draws its own cases does not pay for it.
CURRENT: ContextVar[Callable[[], "DrawingContext"]] = ContextVar("subject")


class Undrawable(RuntimeError):
    pass


class Refusal(NamedTuple):
    progress: int  # the higher, the more of the conditions the input has met
    reason: str


def current() -> "DrawingContext":
    try:
        make = CURRENT.get()
    except LookupError:
        raise RuntimeError("grader.drawing works only as the judge runs a generate.py") from None
    return make()


@dataclass(frozen=True)
class DrawingContext:
    version: str  # changes with any of the files
    problem: Problem
    rules: ModuleType | None
    reference: Reference | None
    means_infinity: bool = False  # the reference spells it out

    def refusal(self, inputs: Inputs, *, must_be_steady: bool = True) -> Refusal | None:
        """Why this input makes no case, if it does not."""
        sizes: Sizes = {}
        try:
            values = self.problem.typed_input(inputs, sizes)
        except DataError as error:
            return Refusal(0, str(error))
        with np.errstate(all="ignore"):
            return self._by_rules(values) or self._by_reference(values, sizes, must_be_steady)

    def _by_rules(self, values: dict[str, Value]) -> Refusal | None:
        given = plain(self.problem.with_defaults(values))
        try:
            getattr(self.rules, "validate", bool)(given)
        except AssertionError as error:
            frame = traceback.extract_tb(error.__traceback__, limit=2)[-1]
            return Refusal(frame.lineno or 0, str(error) or f"rules.py has `{frame.line}`")
        reason = getattr(self.rules, "unfairness", lambda _: None)(given)
        return Refusal(_PAST_THE_RULES, reason) if reason else None

    def _by_reference(
        self, values: dict[str, Value], sizes: Sizes, must_be_steady: bool
    ) -> Refusal | None:
        if not (reference := self.reference):
            return None
        try:
            result = reference(values)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f" at line {f.lineno}" for f in frames if f.filename.endswith("reference.py")]
            cause = f"the reference raises {type(error).__name__}{''.join(lines[-1:])}: {error}"
            return Refusal(2 * _PAST_THE_RULES, cause)
        try:
            typed(self.problem.result, result, ("its result",), sizes)
        except DataError as error:  # as where an odd size broadcasts by accident
            return Refusal(2 * _PAST_THE_RULES + 1, f"the reference runs, but {error}")
        answer = _arrays(result)
        is_unfit = np.isnan if self.means_infinity else lambda numbers: ~np.isfinite(numbers)
        if any(is_unfit(each).any() for each in answer if each.dtype.kind == "f"):
            return Refusal(3 * _PAST_THE_RULES, "the reference's result is not finite")
        if not must_be_steady or self.problem.random or self._is_steady(reference, values, answer):
            return None
        if not _are_close(reference(values), answer, 0):
            raise Undrawable(
                "The reference is random. Such a problem needs `random = true` and a check of its "
                "own, as docs/rules.md shows."
            )
        return Refusal(4 * _PAST_THE_RULES, "the reference is too sensitive to rounding")

    def _is_steady(
        self, reference: Reference, values: dict[str, Value], answer: list[NDArray[Any]]
    ) -> bool:
        """Where gradients count, ties and zeros move too: at a corner, any slope is right."""
        problem = self.problem
        is_coarse = coarsest_rounding(*(each.type for each in problem.arguments))
        step, allowed = _NUDGE_SINGLE if is_coarse else _NUDGE_DOUBLE
        differentiated = problem.call.settings["gradients"] if problem.call else ()
        for signed in (step, -step):
            moved = {
                name: nudged(value, signed, apart=name in differentiated)
                for name, value in plain(values).items()
            }
            try:
                result = reference(problem.typed_input(moved, {}))
            except Exception:  # at the edge of its domain, which is no fault of the input
                continue
            if not _are_close(result, answer, allowed):
                return False
        return True


def _are_close(result: Any, answer: list[NDArray[Any]], allowed: float) -> bool:
    arrays = _arrays(result)
    return [each.shape for each in arrays] == [each.shape for each in answer] and all(
        np.allclose(new, old, allowed, allowed) if old.dtype.kind == "f" else (new == old).all()
        for new, old in zip(arrays, answer, strict=True)
    )


def _arrays(value: Any) -> list[NDArray[Any]]:
    return [np.asarray(leaf) for _, leaf in leaves(value)]
