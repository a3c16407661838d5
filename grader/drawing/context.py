"""Decide whether a drawn input makes a fair case of the problem whose generator is running."""

import signal
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from grader.generating import Inputs, signed
from grader.model.values import Array, Value, leaves, leaves_agree, mapped, plain
from grader.model.variations import nudged
from grader.pack.data import DataError, typed
from grader.pack.problem import Problem
from grader.pack.sizes import Sizes
from grader.pack.types import coarsest_rounding

Reference = Callable[[dict[str, Value]], Value]  # calls the reference solution

# To test that a result is stable, each input float is moved by a relative step, and the result may
# then move by no more than the allowed error, which is both absolute and relative. A larger step or
# a smaller error refuses fair inputs. The opposite keeps inputs on which right answers differ.
_FLOAT64_STEP = 2.0**-40
_FLOAT64_ALLOWED_ERROR = 1e-7
_FLOAT32_STEP = 2.0**-16  # also for float16
_FLOAT32_ALLOWED_ERROR = 3e-3

# With examples, a call of the reference is cut short after this many CPU seconds, plus a multiple
# of an example's. A learner's code may be much slower, and has the time limit for all the cases.
_BASE_SECONDS = 0.1
_TIMES_AN_EXAMPLE = 5

# The values of `Refusal.progress`, in the order of the checks. An input that fails an assertion of
# `validate` scores that assertion's line number, which lies between _WRONG_INPUT_TYPE and _UNFAIR.
_WRONG_INPUT_TYPE = 0
_UNFAIR = 1 << 20  # more than any line number
_REFERENCE_RAISES = 2 * _UNFAIR
_WRONG_RESULT_TYPE = _REFERENCE_RAISES + 1
_NOT_FINITE = 3 * _UNFAIR
_UNSTABLE = 4 * _UNFAIR

# Set by `drivers/generator.py`. It holds a function that makes the context on first use, so that a
# generator that draws its own cases does not pay for loading the reference.
CURRENT: ContextVar[Callable[[], "DrawingContext"]] = ContextVar("drawing_context")


class Undrawable(RuntimeError):
    """No fair case can be drawn from this problem's types."""


class Refusal(NamedTuple):
    """Why an input cannot be a case, and how close it came."""

    progress: int  # higher for an input that passed more checks before it failed one
    reason: str


TOO_SLOW = Refusal(_REFERENCE_RAISES, "the reference takes too long")


class _OutOfTime(BaseException):
    """Interrupts the reference, whose `except Exception` must not catch it."""


def current() -> "DrawingContext":
    """Return the context of the problem whose generator is running."""
    try:
        make = CURRENT.get()
    except LookupError:
        raise RuntimeError("grader.drawing works only as the judge runs a generate.py") from None
    return make()


@dataclass(frozen=True)
class DrawingContext:
    """What a generator's child knows about its problem.

    version: a hash of the problem's manifest, generator, rules and reference.
    rules: the problem's `rules.py`, if it has one.
    reference: None if there is none that runs by itself, without a skeleton.
    means_infinity: the reference's source mentions `inf`, so an infinite result is allowed.
    without_gradients: makes the context that the problem would have if it compared no gradients.
    """

    version: str
    problem: Problem
    rules: ModuleType | None
    reference: Reference | None
    means_infinity: bool = False
    has_driver: bool = False
    without_gradients: "Callable[[], DrawingContext] | None" = None

    def with_time_limit(self, example: Inputs) -> "DrawingContext":
        """Return a context that refuses inputs which take the reference far longer than this."""
        if not self.reference or not hasattr(signal, "setitimer"):
            return self
        example = self.with_upstream(example, np.random.default_rng(0))
        for _ in range(2):  # The first call may have to import something.
            start = time.process_time()
            self.refusal(example, must_be_stable=False)
        seconds = _BASE_SECONDS + _TIMES_AN_EXAMPLE * (time.process_time() - start)
        return replace(self, reference=partial(_within, seconds, self.reference))

    def with_upstream(self, inputs: Inputs, rng: Generator) -> Inputs:
        """Return the inputs with a `dout`, if only running the reference can tell its shape."""
        if not self.without_gradients:
            return inputs
        with suppress(DataError):
            self.problem.typed_input(inputs, {})
            return inputs
        forward = self.without_gradients()
        with suppress(Exception), np.errstate(all="ignore"):  # `refusal` will give the reason.
            assert forward.reference
            result: Any = forward.reference(forward.problem.typed_input(inputs, {}))
            has_parts = forward.problem.call and forward.problem.call.settings["parts"]
            return inputs | {"dout": upstream_for(result["out"] if has_parts else result, rng)}
        return inputs

    def refusal(self, inputs: Inputs, *, must_be_stable: bool = True) -> Refusal | None:
        """Return why this input cannot be a case, or None if it can.

        must_be_stable: also refuse an input whose result is sensitive to rounding. That takes
            further calls of the reference.
        """
        sizes: Sizes = {}
        try:
            values = self.problem.typed_input(inputs, sizes)
        except DataError as error:
            return Refusal(_WRONG_INPUT_TYPE, str(error))
        with np.errstate(all="ignore"):
            refusal = self._refusal_by_rules(values)
            try:
                return refusal or self._refusal_by_reference(values, sizes, must_be_stable)
            except _OutOfTime:
                return TOO_SLOW

    def _refusal_by_rules(self, values: dict[str, Value]) -> Refusal | None:
        """Refuse an input that `validate` or `unfairness` in `rules.py` objects to."""
        given = plain(self.problem.with_defaults(values))
        validate = getattr(self.rules, "validate", lambda _: None)
        try:
            validate(given)
        except AssertionError as error:
            # The second frame is that of `validate` itself, even if a helper of it raised.
            frame = traceback.extract_tb(error.__traceback__, limit=2)[-1]
            return Refusal(frame.lineno or 0, str(error) or f"rules.py has `{frame.line}`")
        reason = getattr(self.rules, "unfairness", lambda _: None)(given)
        return Refusal(_UNFAIR, reason) if reason else None

    def _refusal_by_reference(
        self, values: dict[str, Value], sizes: Sizes, must_be_stable: bool
    ) -> Refusal | None:
        """Refuse an input unless the reference gives a finite, stable result of the right type.

        Raises `Undrawable` if the reference is random, and the problem does not say so.
        """
        if not (reference := self.reference):
            return None
        try:
            result = reference(values)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f" at `{f.line}`" for f in frames if f.filename.endswith("reference.py")]
            where = lines[-1] if lines else ""
            cause = f"the reference raises {type(error).__name__}{where}: {error}"
            return Refusal(_REFERENCE_RAISES, cause)
        try:
            as_declared = typed(self.problem.result, result, ("its result",), sizes)
        except DataError as error:  # An unintended size may broadcast to a wrong shape.
            return Refusal(_WRONG_RESULT_TYPE, f"the reference runs, but {error}")
        if not leaves_agree(_has_same_form, as_declared, result):
            cause = f"the reference runs, but its result is not {self.problem.result}"
            return Refusal(_WRONG_RESULT_TYPE, cause)
        answer = _arrays(result)
        is_invalid = np.isnan if self.means_infinity else lambda numbers: ~np.isfinite(numbers)
        if any(is_invalid(each).any() for each in answer if each.dtype.kind == "f"):
            return Refusal(_NOT_FINITE, "the reference's result is not finite")
        if not must_be_stable or self.problem.random or self._is_stable(reference, values, answer):
            return None
        # If the very same input gives another result, the cause is not rounding.
        if not _are_close(reference(values), answer, 0):
            raise Undrawable(
                "The reference is random. Such a problem needs `random = true` and a check of its "
                "own, as docs/rules.md shows."
            )
        return Refusal(_UNSTABLE, "the reference is too sensitive to rounding")

    def _is_stable(
        self, reference: Reference, values: dict[str, Value], answer: list[NDArray[Any]]
    ) -> bool:
        """Say whether the result stays close to `answer` when the input's floats move slightly.

        In an argument whose gradient is graded, zeros and equal values are moved apart too. That
        detects a corner, such as ReLU's at zero, where more than one gradient is right.
        """
        problem = self.problem
        if problem.epsilon or coarsest_rounding(*(each.type for each in problem.arguments)):
            step, allowed = _FLOAT32_STEP, _FLOAT32_ALLOWED_ERROR
        else:
            step, allowed = _FLOAT64_STEP, _FLOAT64_ALLOWED_ERROR
        for signed_step in (step, -step):
            moved = {
                name: nudged(value, signed_step, apart=name in problem.differentiated)
                for name, value in plain(values).items()
            }
            try:
                result = reference(problem.typed_input(moved, {}))
            except Exception:  # The step left the reference's domain. The input is still fair.
                continue
            if not _are_close(result, answer, allowed):
                return False
        return True


def upstream_for(out: Value, rng: Generator) -> Any:
    """Return a random `dout` for this result, with None for each part that has no gradient."""

    def upstream(part: Value) -> Any:
        if isinstance(part, Array) and part.kind == "tensor" and part.dtype.startswith("float"):
            return signed(rng, *part.shape, least=0.2).round(2)
        return None

    return mapped(upstream, out)


def _within(seconds: float, reference: Reference, inputs: dict[str, Value]) -> Value:
    """Call the reference. Raises `_OutOfTime` once it has used this many seconds of CPU."""

    def interrupt(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return reference(inputs)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _has_same_form(declared: Value, found: Value) -> bool:
    """Say whether a part of a result already has the type to which `typed` has converted it."""
    if isinstance(declared, Array):
        return isinstance(found, Array) and (found.kind, found.dtype) == (
            declared.kind,
            declared.dtype,
        )
    if isinstance(found, Array) and found.kind == "numpy" and found.data is not None:
        found = found.data.item()
    return type(found) is type(declared) or (type(declared), type(found)) == (float, int)


def _are_close(result: Any, answer: list[NDArray[Any]], allowed: float) -> bool:
    """Say whether the shapes match, the floats are within `allowed`, and all else is equal."""
    arrays = _arrays(result)
    return [each.shape for each in arrays] == [each.shape for each in answer] and all(
        np.allclose(new, old, allowed, allowed) if old.dtype.kind == "f" else (new == old).all()
        for new, old in zip(arrays, answer, strict=True)
    )


def _arrays(value: Any) -> list[NDArray[Any]]:
    """Return each array and scalar within a value, as an array."""
    return [np.asarray(leaf) for _, leaf in leaves(plain(value))]
