"""Ways to draw one array or scalar. The drawer takes the first that a problem's rules accept."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from grader.generating import signed, significant
from grader.pack.sizes import Sizes

Shape = tuple[int, ...]
Distribution = Callable[[Generator, Shape, Sizes], Any]

_AXES = re.compile(r"((start|end)_)?(dims?|axis|axes)\d?")
_MOST_READ = 60  # entries
_WORDS = ("a", "an", "cat", "Cat", "sat", "on", "the", "the", "mat.", "naïve")


def is_axis(name: str) -> bool:
    return bool(_AXES.fullmatch(name))


def distributions_for(
    kind: str, is_array: bool, name: str, default: Any, sizes: Sequence[str]
) -> list[Distribution]:
    """kind: a dtype, or a scalar's type. sizes: the names that an index could run along."""
    if kind.startswith("float"):
        near = [_near(default)] if type(default) is float and 0 < abs(default) < np.inf else []
        return _FLOAT_ARRAYS if is_array else [*near, _positive, _unit, _signed, _from_one]
    if kind == "bool":
        return [_mask, _mask_with_diagonal] if is_array else [_coin]
    if kind == "str":
        return [_text] if default is None else [_text, one_of([default])]
    if is_array:
        below = [_below(size) for size in sizes]
        counts = [_up_to(size) for size in sizes]
        whole = [_between(np.iinfo(kind).min, np.iinfo(kind).max)] if kind.endswith("t8") else []
        signs = [] if kind == "uint8" else [_between(-9, 9)]
        others = [_between(1, 9), _bits, _sorted_ints, _permutation, *signs]
        return [*whole, _between(0, 9), *below, *counts, *others]
    if is_axis(name) or (type(default) is int and default < 0):
        return [_between(-3, 2)]
    if type(default) is int:
        return [one_of([1, 2, 3, default + 1, 2 * default]), _between(1, 6)]
    return [_between(1, 6), _between(7, 40)]


def one_of(choices: Sequence[Any]) -> Distribution:
    def draw(rng: Generator, shape: Shape, _: Sizes) -> Any:
        if shape:
            return rng.choice(np.array(choices), shape)
        return choices[int(rng.integers(len(choices)))]

    return draw


def _near(default: float) -> Distribution:
    """Of the same sign, and below 1 if the default is."""
    if 0.5 <= default < 1:
        values = [default / 2, 1 - (1 - default) / 4, default**2, 0.3]
    elif 0 < default < 0.5:
        values = [default / 4, default**0.5, 2 * default, 0.2]
    else:
        values = [default * factor for factor in (0.1, 0.4, 1.5, 3)]
    return one_of([significant(value, 6) for value in values])


def _decimals(shape: Shape) -> int:
    """Few are easy to read, but would fill a large array with ties."""
    return 2 if math.prod(shape) <= _MOST_READ else 6


def _signed(rng: Generator, shape: Shape, _: Sizes) -> Any:
    return (2.5 * signed(rng, *shape, least=0.04)).round(_decimals(shape))


def _positive(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return np.abs(_signed(rng, shape, sizes))


def _within_one(rng: Generator, shape: Shape, _: Sizes) -> Any:
    return (0.95 * signed(rng, *shape)).round(_decimals(shape))


def _unit(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return np.abs(_within_one(rng, shape, sizes))


def _from_one(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return (1 + _positive(rng, shape, sizes)).round(_decimals(shape))


def _negative(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return -_positive(rng, shape, sizes)


def _bits(rng: Generator, shape: Shape, _: Sizes) -> Any:
    return rng.integers(2, size=shape)


def _signs(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return 2 * _bits(rng, shape, sizes) - 1


def _shares(rng: Generator, shape: Shape, _: Sizes) -> Any:
    """Each row adds up to exactly 1, in any order."""
    length = shape[-1] if shape else 1
    total = 4 << length.bit_length()
    odds = rng.dirichlet(np.ones(length), shape[:-1])
    return ((1 + rng.multinomial(total - length, odds)) / total).reshape(shape)


def _one_hot(rng: Generator, shape: Shape, _: Sizes) -> Any:
    length = shape[-1] if shape else 1
    return np.eye(length)[rng.integers(length, size=shape[:-1])].reshape(shape)


def _sorted(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    return np.sort(_signed(rng, shape or (1,), sizes)).reshape(shape)


def _positive_definite(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    root = _within_one(rng, shape, sizes).round(1)
    if len(shape) < 2 or shape[-1] != shape[-2]:
        return root
    return (root @ root.swapaxes(-1, -2) + np.eye(shape[-1])).round(2)


def _between(low: int, high: int) -> Distribution:
    return lambda rng, shape, _: rng.integers(low, high, shape, endpoint=True)


def _below(size: str) -> Distribution:
    return lambda rng, shape, sizes: rng.integers(sizes[size], size=shape)


def _up_to(size: str) -> Distribution:
    return lambda rng, shape, sizes: 1 + rng.integers(sizes[size], size=shape)


def _sorted_ints(rng: Generator, shape: Shape, _: Sizes) -> Any:
    return np.sort(rng.integers(10, size=shape or (1,))).reshape(shape)


def _permutation(rng: Generator, shape: Shape, _: Sizes) -> Any:
    return rng.random(shape or (1,)).argsort().reshape(shape)


def _coin(rng: Generator, shape: Shape, _: Sizes) -> Any:
    return rng.random(shape) < 0.5


def _mask(rng: Generator, shape: Shape, _: Sizes) -> Any:
    return rng.random(shape) < 0.6


def _mask_with_diagonal(rng: Generator, shape: Shape, sizes: Sizes) -> Any:
    """No row and no column is all False."""
    if len(shape) < 2:
        return _mask(rng, shape, sizes)
    rows, columns = np.indices(shape[-2:])
    return _mask(rng, shape, sizes) | ((rows - columns) % min(shape[-2:]) == 0)


def _text(rng: Generator, _: Shape, __: Sizes) -> str:
    return " ".join(rng.choice(rng.choice(_WORDS, 5), rng.integers(2, 10)))


_FLOAT_ARRAYS: list[Distribution] = [
    _signed,
    _positive,
    _within_one,
    _unit,
    _from_one,
    _negative,
    _sorted,
    _shares,
    _positive_definite,
    _bits,
    _signs,
    _one_hot,
]
