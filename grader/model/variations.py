"""Ways to vary the numbers of an input. None of them changes the array that it is given.

`grader/drawing/` applies the named changes, such as `with_ties`, one at a time. `grade verify`
picks changes at random, with `varied`, in its search for inputs that the cases should have.
`nudged` and `rescaled` move floats by about a rounding error, to find out whether a result is
stable.

Stored cases are drawn again whenever a problem is verified, so a named change must keep taking the
same random numbers.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from grader.model.values import mapped

Numbers = NDArray[Any]
# Every change takes a random generator, even one that does not use it, and returns new values.
Change = Callable[[Generator, Numbers], Any]

# `nudged` multiplies a float's mantissa by this, and the parity of the whole part gives it a
# direction. It is large so that values which are close together can still go different ways.
_DIRECTION_HASH = 7919.7
_FREE_WORDS = 8  # An argument with this many different words is taken to be no choice of option.


def varied(rng: Generator, leaf: Any, seen: Sequence[Any]) -> Any:
    """Return a number or an array, with a change that is picked at random for its dtype.

    seen: the values that the existing cases have in this place. None, a string or an empty array
        has no numbers to change, so it is replaced by one of these. If they are many different
        words, it is a piece of one.
    """
    if _are_free(words := [each for each in seen if isinstance(each, str)]):
        word = words[int(rng.integers(len(words)))]
        start, end = sorted(rng.choice(len(word) + 1, 2, replace=False))
        return word[start:end]
    if leaf is None or isinstance(leaf, str) or not np.size(leaf):
        return seen[int(rng.integers(len(seen)))] if seen else leaf
    array = np.array(leaf)
    changes = _BY_KIND.get(array.dtype.kind)
    if not changes:
        return leaf
    is_float = array.dtype.kind == "f"
    change = changes[int(rng.integers(len(changes)))]
    new = np.asarray(change(rng, array.astype(float) if is_float else array))
    if is_float:
        new = with_few_digits(new)
    elif array.dtype.kind == "i" and not any(_has_negative(each) for each in seen):
        # These may be ids. Python would accept a negative index, but the problem means none.
        new = np.abs(new)
    return new if isinstance(leaf, np.ndarray) else new.item()


def _are_free(words: Sequence[str]) -> bool:
    return len(set(words)) >= _FREE_WORDS and all(each.isalpha() for each in words)


def resized(rng: Generator, array: Numbers, axis: int, length: int) -> Numbers:
    """Return the array with a new length on one axis. Added entries are drawn from its own."""
    old = array.shape[axis]
    new: Numbers = array.take(np.arange(length) % old, axis)
    added = np.moveaxis(new, axis, 0)[old:]
    added[...] = rng.choice(array.ravel(), added.shape)
    return new


def with_few_digits(array: Any, digits: int = 7) -> Numbers:
    """Round to significant digits, so that each value prints without a tail of rounding noise."""
    rounded = [float(f"{number:.{digits}g}") for number in np.ravel(array)]
    return np.reshape(rounded, np.shape(array))


def scaled(powers: Any, _: Generator, values: Numbers) -> Any:
    """Multiply by ten to these powers."""
    return with_few_digits(values * 10.0**powers, 9)


def mixed_magnitudes(reach: int, rng: Generator, values: Numbers) -> Any:
    """Multiply each value by its own power of ten, from -reach to reach."""
    return scaled(rng.integers(-reach, reach, values.shape, endpoint=True), rng, values)


def shifted(by: int, _: Generator, values: Numbers) -> Any:
    return (values + by).round(6)


def zeroed(_: Generator, values: Numbers) -> Any:
    return np.zeros_like(values)


def with_some_zeros(rng: Generator, values: Numbers) -> Any:
    """Set about a quarter of the values to zero."""
    values = values.copy()
    values.flat[rng.permutation(values.size)[: 1 + values.size // 4]] = 0
    return values


def with_ties(rng: Generator, values: Numbers) -> Any:
    """Set each value to either the smallest or the largest."""
    return rng.choice([values.min(), values.max()], values.shape)


def all_equal(_: Generator, values: Numbers) -> Any:
    return np.full_like(values, values.max())


def with_zero_row(rng: Generator, values: Numbers) -> Any:
    """Set one row, picked at random, to zero. A row runs along the last axis."""
    rows = values.reshape(-1, *values.shape[-1:]).copy()
    rows[rng.integers(len(rows))] = 0
    return rows.reshape(values.shape)


def with_equal_rows(_: Generator, values: Numbers) -> Any:
    """Make the last row a copy of the first."""
    rows = values.reshape(-1, *values.shape[-1:]).copy()
    rows[-1] = rows[0]
    return rows.reshape(values.shape)


def nudged(tree: Any, step: float, *, apart: bool = False) -> Any:
    """Return the tree with each float moved a little, some up and some down.

    By default, equal values stay equal, and zeros and masks (arrays of 0 and 1) do not move.

    step: how far to move each float, as a fraction of itself.
    apart: move each entry by its own random amount, up to `step`, so that ties and zeros are lost.
    """

    def nudge(leaf: Any) -> Any:
        array = np.asarray(leaf)
        if array.dtype.kind != "f":
            return leaf
        is_mask = ((array == 0) | (array == 1)).all()
        if is_mask and not apart:
            return leaf
        if apart:
            shares = np.random.default_rng(0).uniform(-1, 1, array.shape)
            moved = array + step * shares * np.where(array == 0, 1, array)
        else:
            # The direction is a hash of the value's digits, so that equal values move alike.
            mantissas, _ = np.frexp(np.abs(array, dtype=float))
            signs = np.where(mantissas * _DIRECTION_HASH % 2 < 1, 1, -1)
            moved = array * (1 + step * signs)
        moved = np.asarray(moved, array.dtype)
        return moved if isinstance(leaf, np.ndarray) else moved.item()

    return mapped(nudge, tree)


def rescaled(values: Numbers, step: float) -> Numbers:
    """Multiply the values by 1 + `step`, unless they are a mask or signs: only -1, 0 and 1."""
    is_mask = np.isin(values, (-1, 0, 1)).all()
    return values if is_mask else (values * np.float64(1 + step)).astype(values.dtype)


def _has_negative(part: Any) -> bool:
    return isinstance(part, int | np.ndarray) and bool(np.any(np.less(part, 0)))


def _random_mask(rng: Generator, array: Numbers) -> NDArray[np.bool_]:
    """Return a mask that selects one entry, one slice, about half of the entries, or all."""
    chosen = np.zeros(array.shape, bool)
    match rng.integers(4) if array.ndim else None:
        case 0:
            chosen.flat[rng.integers(array.size)] = True
        case 1:
            axis = int(rng.integers(array.ndim))
            np.moveaxis(chosen, axis, 0)[rng.integers(array.shape[axis])] = True
        case 2:
            chosen = np.asarray(rng.random(array.shape) < 0.5)
        case _:
            chosen[...] = True
    return chosen


def _in_part(change: Change) -> Change:
    """Return a change that applies the given one to only a random part of an array."""

    def partly(rng: Generator, array: Numbers) -> Numbers:
        new = change(rng, array)
        return np.where(_random_mask(rng, array), new, array)

    return partly


def _scaled_at_random(rng: Generator, array: Numbers) -> Any:
    return scaled(rng.choice([-8, -6, -4, -3, -2, -1, 1, 2, 3, 4]), rng, array)


def _shifted_at_random(rng: Generator, array: Numbers) -> Any:
    return array + rng.choice([-1000, -40, -3, -1, 1, 3, 40, 1000])


def _shuffled(rng: Generator, array: Numbers) -> Numbers:
    return rng.permutation(array.ravel()).reshape(array.shape)


def _tied(rng: Generator, array: Numbers) -> Any:
    """Return one value for entries to share: the largest, the smallest or a random one."""
    return rng.choice([array.max(), array.min(), rng.choice(array.ravel())])


def _slice_repeated(rng: Generator, array: Numbers) -> Any:
    """Resample the slices along a random axis with replacement, so that some tend to repeat."""
    if not array.ndim:
        return array
    axis = int(rng.integers(array.ndim))
    return array.take(rng.integers(array.shape[axis], size=array.shape[axis]), axis)


# The changes that `varied` picks from. One that is listed twice is picked twice as often.
_OF_ANY: list[Change] = [_shuffled, _slice_repeated, _in_part(_tied)]
OF_FLOATS: list[Change] = [
    *_OF_ANY,
    _scaled_at_random,
    _scaled_at_random,
    _in_part(_scaled_at_random),
    _shifted_at_random,
    _in_part(_shifted_at_random),
    _in_part(zeroed),
    _in_part(lambda _, array: 1.0),
    _in_part(lambda _, array: -array),
    lambda rng, array: np.abs(array) * rng.choice([-1, 1]),
    lambda _, array: array.round(),
    lambda rng, array: array * rng.uniform(0.3, 1.7, array.shape).round(1),
    lambda rng, array: rng.normal(size=array.shape).round(2),
    lambda rng, array: rng.uniform(size=array.shape).round(2),
]
_OF_INTS: list[Change] = [
    *_OF_ANY,
    _in_part(lambda rng, array: array + rng.choice([-2, -1, 1, 2])),
    _in_part(lambda rng, array: rng.integers(2)),
    lambda rng, array: array * rng.integers(2, 4),
    lambda rng, array: rng.integers(max(int(array.max()), 1), size=array.shape, endpoint=True),
]
_OF_BOOLS: list[Change] = [
    _shuffled,
    _in_part(lambda _, array: ~array),
    _in_part(lambda rng, array: rng.random() < 0.5),
]
# The keys are NumPy's `dtype.kind`: float, signed int, unsigned int and bool.
_BY_KIND = {"f": OF_FLOATS, "i": _OF_INTS, "u": _OF_INTS, "b": _OF_BOOLS}
