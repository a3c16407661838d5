"""The ways to draw one array or scalar. `strategy_search` picks one that suits the problem.

Packs store what these functions draw, so a change to any draw changes their cases.
"""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from grader.generating import signed, significant
from grader.pack.sizes import Sizes

Shape = tuple[int, ...]
# Draws a value of the given shape. `Sizes` holds the case's named sizes, such as N and D.
Distribution = Callable[[Generator, Shape, Sizes], Any]

_AXIS_NAME = re.compile(r"((start|end)_)?(dims?|axis|axes)\d?")
# An array of up to this many entries gets two decimals, so that a learner can read it. A larger
# limit would cause more accidental ties.
_MAX_READABLE_ENTRIES = 60
# Texts are made of these, which vary in case, punctuation and alphabet.
_WORDS = ("a", "an", "cat", "Cat", "sat", "on", "the", "the", "mat.", "naïve")


def is_axis(name: str) -> bool:
    """Say whether an argument's name, such as `dim` or `start_axis`, suggests an axis."""
    return bool(_AXIS_NAME.fullmatch(name))


def distributions_for(
    kind: str,
    is_array: bool,
    name: str,
    default: Any,
    size_names: Sequence[str],
    beside: Sequence[str],
) -> list[Distribution]:
    """Return the distributions to try for one array or scalar, the preferred one first.

    kind: an array's dtype, or a scalar's type.
    default: the argument's default, or None.
    size_names: the problem's named sizes. An integer array may hold indices or counts along one.
    beside: those of them that it most likely indexes, as `labels [N]` does the C of `x [N, C]`.
    """
    if kind.startswith("float"):
        if is_array:
            return _FLOAT_ARRAYS
        usual = [near(default)] if type(default) is float and 0 < abs(default) < np.inf else []
        return [*usual, _positive, _between_zero_and_one, either_sign, _above_one]
    if kind == "bool":
        return [_mask, _mask_with_diagonal] if is_array else [_coin]
    if kind == "str":
        return [_text] if default is None else [_text, one_of([default])]
    if is_array:
        indices = [_below(size) for size in size_names]
        counts = [_up_to(size) for size in size_names]
        is_byte = kind.endswith("t8")  # int8 or uint8
        full_range = [_between(np.iinfo(kind).min, np.iinfo(kind).max)] if is_byte else []
        with_negatives = [] if kind == "uint8" else [_between(-9, 9)]
        others = [_between(1, 9), _bits, _sorted_ints, _permutation, *with_negatives]
        likely = [each(size) for size in beside for each in (_below, _up_to)]
        return [*full_range, *likely, _between(0, 9), *indices, *counts, *others]
    if is_axis(name) or (type(default) is int and default < 0):
        return [_between(-3, 2)]
    if type(default) is int:
        return [one_of([1, 2, 3, default + 1, 2 * default]), _between(1, 6)]
    return [_between(1, 6), _between(7, 40)]


def one_of(choices: Sequence[Any]) -> Distribution:
    """Return a distribution that picks each entry from these choices."""

    def draw(rng: Generator, shape: Shape, _: Sizes) -> Any:
        if shape:
            return rng.choice(np.array(choices), shape)
        return choices[int(rng.integers(len(choices)))]

    return draw


def near(default: float) -> Distribution:
    """Return a distribution of values near a default: of its sign, and below 1 if it is."""
    if 0.5 <= default < 1:
        values = [default / 2, 1 - (1 - default) / 4, default**2, 0.3]
    elif 0 < default < 0.5:
        values = [default / 4, default**0.5, 2 * default, 0.2]
    else:
        values = [default * factor for factor in (0.1, 0.4, 1.5, 3)]
    return one_of([significant(value, 6) for value in values])


def _decimals(shape: Shape) -> int:
    """Return how many decimals to keep. Few are easy to read, but give a large array many ties."""
    return 2 if math.prod(shape) <= _MAX_READABLE_ENTRIES else 6


def either_sign(rng: Generator, shape: Shape, _: Sizes) -> Any:
    """Draw magnitudes from 0.1 to 2.5, with either sign."""
    return (2.5 * signed(rng, *shape, least=0.04)).round(_decimals(shape))


def _positive(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return np.abs(either_sign(rng, shape, sizes))


def _within_one(rng: Generator, shape: Shape, _: Sizes) -> Any:
    """Draw magnitudes from about 0.1 to 0.95, with either sign."""
    return (0.95 * signed(rng, *shape)).round(_decimals(shape))


def _between_zero_and_one(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return np.abs(_within_one(rng, shape, sizes))


def _above_one(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return (1 + _positive(rng, shape, sizes)).round(_decimals(shape))


def _negative(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return -_positive(rng, shape, sizes)


def _bits(rng: Generator, shape: Shape, _: Sizes) -> Any:
    return rng.integers(2, size=shape)


def _signs(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return 2 * _bits(rng, shape, sizes) - 1


def _probabilities(rng: Generator, shape: Shape, _: Sizes) -> Any:
    """Draw positive rows that add up to exactly 1, in whatever order they are summed."""
    length = shape[-1] if shape else 1
    # The entries are multiples of 1 / total. It is a power of two, so their sums are exact.
    total = 4 << length.bit_length()
    weights = rng.dirichlet(np.ones(length), shape[:-1])
    return ((1 + rng.multinomial(total - length, weights)) / total).reshape(shape)


def _one_hot(rng: Generator, shape: Shape, _: Sizes) -> Any:
    length = shape[-1] if shape else 1
    return np.eye(length)[rng.integers(length, size=shape[:-1])].reshape(shape)


def _sorted(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return np.sort(either_sign(rng, shape or (1,), sizes)).reshape(shape)


def _positive_definite(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    """Draw positive definite matrices, or values within 1 if the last two axes are not square."""
    root = _within_one(rng, shape, sizes).round(1)
    if len(shape) < 2 or shape[-1] != shape[-2]:
        return root
    return (root @ root.swapaxes(-1, -2) + np.eye(shape[-1])).round(2)


def _upper_triangular(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    values = either_sign(rng, shape, sizes)
    return np.triu(values) if len(shape) > 1 else values


def _lower_triangular(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    values = either_sign(rng, shape, sizes)
    return np.tril(values) if len(shape) > 1 else values


def _between(low: int, high: int) -> Distribution:
    """Return a distribution of integers from `low` to `high`, both included."""
    return lambda rng, shape, _: rng.integers(low, high, shape, endpoint=True)


def _below(size: str) -> Distribution:
    """Return a distribution of indices, from 0 to one less than the named size."""
    return lambda rng, shape, sizes: rng.integers(sizes[size], size=shape)


def _up_to(size: str) -> Distribution:
    """Return a distribution of counts, from 1 to the named size."""
    return lambda rng, shape, sizes: 1 + rng.integers(sizes[size], size=shape)


def _sorted_ints(rng: Generator, shape: Shape, _: Sizes) -> Any:
    return np.sort(rng.integers(10, size=shape or (1,))).reshape(shape)


def _permutation(rng: Generator, shape: Shape, _: Sizes) -> Any:
    """Draw a permutation of the indices along the last axis, for each row."""
    return rng.random(shape or (1,)).argsort().reshape(shape)


def _coin(rng: Generator, shape: Shape, _: Sizes) -> Any:
    return rng.random(shape) < 0.5


def _mask(rng: Generator, shape: Shape, _: Sizes) -> Any:
    """Draw booleans, of which about 60% are True."""
    return rng.random(shape) < 0.6


def _mask_with_diagonal(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    """Draw a mask in which every row and every column has a True."""
    if len(shape) < 2:
        return _mask(rng, shape, sizes)
    rows, columns = np.indices(shape[-2:])
    return _mask(rng, shape, sizes) | ((rows - columns) % min(shape[-2:]) == 0)


def _text(rng: Generator, _: Shape, __: Sizes) -> str:
    """Draw two to nine words, from so few that some are likely to repeat."""
    vocabulary = rng.choice(_WORDS, 5)
    return " ".join(rng.choice(vocabulary, rng.integers(2, 10)))


# In order of preference, with the most general first.
_FLOAT_ARRAYS: list[Distribution] = [
    either_sign,
    _positive,
    _within_one,
    _between_zero_and_one,
    _above_one,
    _negative,
    _sorted,
    _probabilities,
    _positive_definite,
    _bits,
    _signs,
    _one_hot,
    _upper_triangular,
    _lower_triangular,
]
