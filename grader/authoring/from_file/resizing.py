"""Give an input other sizes, and list the formulas that one size may follow."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, permutations
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from grader.authoring.from_file.interface import conformed, sizes_of
from grader.authoring.from_file.subject import Inputs
from grader.drawing.examples import fitted, shape_like
from grader.drawing.slots import Leaf, rebuilt
from grader.model.values import Path, plain
from grader.pack.data import DataError
from grader.pack.sizes import ShapeMismatch, Sizes, shape_of
from grader.pack.types import ArrayType, DictType


def resized(
    declared: DictType, inputs: Inputs, changes: Sizes, rng: Generator | None = None
) -> Inputs | None:
    """Return an input with some of its named sizes changed, or None if its type forbids that.

    rng: draws any entries that are added to an array. With None, they repeat the others.
    """
    old = sizes_of(declared, inputs)
    sizes = old | changes
    # Ints that are all below a size which shrinks may be indices along it.
    limits = [
        (old[name], new) for name, new in changes.items() if name in old and 0 < new < old[name]
    ]

    def resize(_: Path, leaf: Leaf, value: Any) -> Any:
        if not isinstance(leaf, ArrayType):
            return shape_of((leaf.size,), sizes)[0] if leaf.size else value
        array = fitted(value, shape_like(leaf.dims, sizes, value.shape))
        if rng and value.size and array.size > value.size:
            is_added = ~np.all(
                [at < n for at, n in zip(np.indices(array.shape), value.shape, strict=True)], 0
            )
            array = np.where(is_added, _other_entries(rng, value, array.shape), array)
        for before, after in limits if array.dtype.kind in "iu" and value.size else ():
            if 0 <= value.min() <= value.max() < before:
                array = (array % np.int64(after)).astype(value.dtype)
        return array

    try:
        given = {name: plain(value) for name, value in inputs.items() if name in declared.fields}
        return conformed(declared, rebuilt(resize, (), declared, given, sizes))
    except (ShapeMismatch, DataError):
        return None


def _other_entries(rng: Generator, array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """Draw entries like an array's own. Floats are moved, so that some are the largest or least."""
    entries = rng.choice(array.ravel(), shape)
    if array.dtype.kind == "f":
        return (np.where(entries == 0, 0.5, entries) * rng.uniform(0.2, 2, shape)).round(3)
    is_constant = array.dtype.kind == "i" and array.min() == array.max()
    return entries + rng.integers(2, size=shape) if is_constant else entries


def formulas(names: Sequence[str]) -> Iterator[str]:
    """Yield formulas for a size in terms of these others, the likeliest first."""
    yield from names
    products = [f"{a} * {b}" for a, b in combinations_with_replacement(names, 2)]
    sums_and_quotients = [f"{a} {sign} {b}" for sign in "/+" for a, b in permutations(names, 2)]
    yield from (*sums_and_quotients, *products)
    for number in range(1, 9):
        for name in names:
            yield from (f"{number} * {name}", f"{name} / {number}") if number > 1 else ()
            yield f"{name} + {number}"
    for number in range(2, 9):
        yield from (f"{number} * {each}" for each in (*products, *sums_and_quotients))
    yield from (f"{each} {sign} {name}" for each in products for sign in "*/" for name in names)


def follows(formula: str, seen: Sequence[tuple[Sizes, int]]) -> bool:
    """Say whether a formula gives each of these lengths from the sizes beside it."""
    try:
        return all(shape_of((formula,), sizes) == (length,) for sizes, length in seen)
    except ShapeMismatch:
        return False
