"""Draw values that resemble those of an author's examples.

An example settles what the types leave open, such as which keys a dict has, and it is an input that
the reference is known to accept. So drawing can fall back on it where freer values are refused.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from grader.drawing import distributions
from grader.drawing.distributions import Distribution, Shape
from grader.model.variations import Change, with_few_digits
from grader.pack.sizes import Sizes, shape_of

_JITTER = 0.3  # A jittered float moves by up to this share of itself.
_FREE_WORDS = 4  # Examples with this many different words show that the word names no option.


@dataclass(frozen=True)
class FromExample:
    """A distribution that changes an example's value.

    seen: the slot's values in all the examples. One of them stands in if the example has none.
    """

    change: Change
    seen: Sequence[Any]

    def __call__(self, rng: Generator, shape: Shape, _: Sizes, like: Any = None) -> Any:
        like = self.seen[int(rng.integers(len(self.seen)))] if like is None else like
        return self.change(rng, fitted(np.array(like), shape))


def fitted(array: NDArray[Any], shape: Shape) -> NDArray[Any]:
    """Return the array, cut or repeated along each axis until it has this shape."""
    if array.ndim != len(shape) or not array.size:
        return np.resize(array, shape)
    for axis, length in enumerate(shape):
        array = array.take(np.arange(length) % array.shape[axis], axis)
    return array


def shape_like(dims: tuple[str, ...], sizes: Sizes, like: Shape) -> Shape:
    """Return a declared shape's lengths, taking those that `sizes` lacks from the shape `like`."""
    shape: list[int] = []
    for dim in dims:
        at = len(shape)
        if dim.startswith("..."):
            shape += like[at : at + len(like) - len(dims) + 1]
        elif dim == "*":
            shape += like[at : at + 1]
        else:
            shape += shape_of((dim,), sizes)
    return tuple(shape)


def with_fallbacks(
    general: Sequence[Distribution], kind: str, seen: Sequence[Any], default: Any
) -> list[Distribution]:
    """Return the distributions to try for a slot that the examples have values for.

    The last but one always stays close to an example's value, and the last leaves it as it is.

    general: the distributions that its type alone suggests.
    seen: its values in the examples.
    default: the argument's default, or None.
    """
    is_scalar = all(np.ndim(each) == 0 for each in seen)
    changes: list[Change]
    if kind.startswith("float") and is_scalar:
        # A default marks a setting, such as a rate, which is seldom meant to be far from it.
        wider = [] if default is not None else [distributions.either_sign, *general[:2]]
        general, changes = [], [*(partial(_near_or, each) for each in wider), _near, _jittered]
    elif kind.startswith("float"):
        changes = [_jittered]
    elif kind in ("str", "word"):
        general, changes = [], [partial(_other_words, " ".join(seen).split() or [""], kind)]
        if len(set(seen)) >= _FREE_WORDS and all(
            each.isalpha() and each.islower() for each in seen
        ):
            changes.insert(0, _short_word)
    elif is_scalar and kind != "bool":
        general, changes = [], [partial(_near_int, seen)]
    else:
        changes = [partial(_resampled, np.concatenate([[], *map(np.ravel, seen)]))]
    return [*general, *(FromExample(each, seen) for each in (*changes, _unchanged))]


def _unchanged(_: Generator, like: NDArray[Any]) -> Any:
    return like


def _jittered(rng: Generator, like: NDArray[Any]) -> Any:
    return with_few_digits(like * rng.uniform(1 - _JITTER, 1 + _JITTER, like.shape), 3)


def _near(rng: Generator, like: NDArray[Any]) -> Any:
    """Return a float of the same sign and much the same magnitude, or a small one for zero."""
    return distributions.near(float(like) or 0.1)(rng, (), {}) if rng.random() < 0.75 else like


def _near_or(wider: Distribution, rng: Generator, like: NDArray[Any]) -> Any:
    return _near(rng, like) if rng.random() < 0.5 else wider(rng, (), {})


def _near_int(seen: Sequence[int], rng: Generator, like: NDArray[Any]) -> Any:
    """Return a small int, or one near an example's. It is negative only if an example is."""
    value, lowest = int(like), min(*seen, 0)
    choices = [value - 1, value + 1, value // 2, 2 * value, 1, 2, 3, rng.choice(seen)]
    if lowest < 0:
        choices += [-1, -2, 0]
    return rng.choice([each for each in choices if each >= 0 or lowest < 0])


def _resampled(pool: NDArray[Any], rng: Generator, like: NDArray[Any]) -> Any:
    return rng.choice(pool, like.shape).astype(like.dtype) if pool.size else like


def _other_words(words: Sequence[str], kind: str, rng: Generator, _: NDArray[Any]) -> Any:
    """Return one of the examples' words or, for a text, several."""
    return " ".join(rng.choice(words, 1 if kind == "word" else rng.integers(2, 10)))


def _short_word(rng: Generator, _: NDArray[Any]) -> Any:
    """Return a word of a's and b's. Such words often repeat, mirror or contain each other."""
    return "".join(rng.choice(["a", "b"], rng.integers(1, 6)))
