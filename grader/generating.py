"""Helpers for a problem's `generate.py`. docs/generators.md shows them in use.

A generator runs in a sandboxed child, which cannot read this file, so the child imports it
beforehand. Packs store what these functions draw: a change to any draw changes their cases.
"""

from collections.abc import Callable
from functools import wraps
from itertools import product
from typing import Any, ParamSpec

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

Inputs = dict[str, Any]
Case = tuple[str, str, Inputs]  # group, name, arguments
Floats = NDArray[np.float64]

# Large values, to catch code that caps or overflows. The last four are too large for an int32, for
# an int64, for a float32, and for being squared in float64.
HUGE = (4e3, 4e5, 4e10, 4e20, 4e40, 4e160)

_P = ParamSpec("_P")


def naming(*names: str) -> Callable[..., Inputs]:
    """Return a function that makes a case's inputs, by giving its arguments these names.

    A value of None is left out, so that the case tests that argument's default.
    """

    def named(*values: Any) -> Inputs:
        return {name: value for name, value in zip(names, values, strict=True) if value is not None}

    return named


def until_fair(
    unfairness: Callable[[Inputs], str | None], tries: int = 1000
) -> Callable[[Callable[_P, Inputs | None]], Callable[_P, Inputs]]:
    """Return a decorator that repeats a function that draws inputs, until they are fair.

    The function is also repeated if it returns None.

    unfairness: returns why right solutions could disagree on the inputs, or None if they are fair.
    tries: how many draws to make before raising RuntimeError.
    """

    def decorate(draw: Callable[_P, Inputs | None]) -> Callable[_P, Inputs]:
        @wraps(draw)
        def fair(*args: _P.args, **kwargs: _P.kwargs) -> Inputs:
            reason = None
            for _ in range(tries):
                inputs = draw(*args, **kwargs)
                if inputs is not None and not (reason := unfairness(inputs)):
                    return inputs
            cause = f": {reason}" if reason else ""
            raise RuntimeError(f"{draw.__name__}() found no fair input in {tries:,} tries{cause}")

        return fair

    return decorate


def signed(rng: Generator, *shape: int, least: float = 0.1) -> Floats:
    """Draw magnitudes from `least` to 1, with either sign, so that every entry matters."""
    return np.asarray(rng.uniform(least, 1, shape) * rng.choice([-1, 1], shape))


def bits(rng: Generator, *shape: int) -> NDArray[np.int64]:
    """Draw zeros and ones, in nearly equal numbers."""
    size = int(np.prod(shape))
    # One number too many is shuffled, so that even a single bit can be either 0 or 1.
    return rng.permutation(size + 1)[:size].reshape(shape) % 2


def spread(rng: Generator, size: int, powers: float) -> Floats:
    """Draw `size` whole numbers from 1 to 10 ** `powers`, spread evenly on a log scale."""
    return np.asarray(np.floor(10 ** rng.uniform(0, powers, size)))


def lattice(points: int, dimensions: int, reach: float) -> Floats:
    """Return an even grid, with one row for each of its points.

    Each of its `dimensions` axes has `points` values, from -`reach` to `reach`.
    """
    axis = np.linspace(-reach, reach, points).round(6)
    return np.array(list(product(axis, repeat=dimensions)))


def with_products(rows: Floats, vector: Floats, products: ArrayLike) -> Floats:
    """Return the rows, moved as little as will make `rows @ vector` equal `products`."""
    shortfall = np.asarray(products) - rows @ vector
    return np.asarray(rows + np.outer(shortfall, vector) / (vector @ vector))


def significant(value: float, digits: int) -> float:
    """Round to this many significant digits, so that a case reads well at any magnitude."""
    return float(f"{value:.{digits}g}")


def decades(low: int, high: int, digit: int = 4) -> list[float]:
    """Return `digit` times each power of ten, from the power `low` up to and including `high`."""
    return [float(f"{digit}e{power}") for power in range(low, high + 1)]


def lopsided(rng: Generator, rows: int, other_rows: int, reach: int = 160) -> tuple[Floats, Floats]:
    """Draw two matrices whose columns run through the orders of magnitude in opposite directions.

    The dot product of a row of one with a row of the other is an ordinary number, to which every
    column contributes. So code that drops tiny values, or caps huge ones, gets it wrong.

    rows, other_rows: how many rows each matrix has.
    reach: the largest power of ten to use. There is a column for each power from -10 to 10, and for
        ±20, ±40 and ±160, as far as this allows.
    """
    powers = np.array([-160, -40, -20, *range(-10, 11), 20, 40, 160])
    powers = powers[np.abs(powers) <= reach]
    shape = (rows + other_rows, len(powers))
    # Each entry is a number from 0.15 to 0.59, with either sign, times its column's power of ten.
    hundredths = rng.integers(15, 60, shape) * rng.choice([-1, 1], shape)
    exponents = np.array([powers] * rows + [-powers] * other_rows) - 2
    # Each value is parsed from text, not multiplied out, so that it prints as just two digits.
    pairs = zip(hundredths.flat, exponents.flat, strict=True)
    values = np.reshape([float(f"{digits}e{exponent}") for digits, exponent in pairs], shape)
    return values[:rows], values[rows:]


def values_at(inputs: Any, *path: str | int) -> list[Any]:
    """Return what an input has at a path of keys and indices, leaving out None.

    A key that meets a list is looked up in each of its items, so there may be several values.
    """
    if not path or inputs is None:
        return [] if inputs is None else [inputs]
    step, *rest = path
    if isinstance(inputs, dict):
        return values_at(inputs.get(step), *rest)
    if isinstance(inputs, tuple) and isinstance(step, int):
        return values_at(inputs[step], *rest)
    items = inputs if isinstance(inputs, list) else []
    return [value for item in items for value in values_at(item, *path)]


def has_ties(values: ArrayLike) -> bool:
    """Say whether two entries along any axis are equal, so that their order is not defined."""
    array = np.asarray(values)
    return any((np.diff(np.sort(array, axis), axis=axis) == 0).any() for axis in range(array.ndim))
