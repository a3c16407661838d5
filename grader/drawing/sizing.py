"""Choose the sizes of a drawn case: freely, or near those of an example."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from grader.drawing.plans import CasePlan
from grader.pack.sizes import Sizes, names_in, shape_of

# Sizes shrink until no array has more entries than this. Larger arrays are harder to read and
# slower to grade. Smaller ones leave the sizes less varied.
_MAX_ENTRIES_SMALL = 120
_MAX_ENTRIES_LARGE = 4000  # at the scales "medium" and "large"
# Near an example, an array may have this many times the entries of the example's largest.
_MAX_GROWTH = 3


class Sizer:
    """Chooses a length for each named size, and a tuple of lengths for each `...`.

    shapes: the declared shapes of all of a case's arrays.
    """

    def __init__(self, names: Sequence[str], shapes: Sequence[tuple[str, ...]]) -> None:
        self._names = names
        self._shapes = shapes

    def free(self, plan: CasePlan, rng: Generator, *, is_relaxed: bool) -> Sizes:
        """Return sizes of the plan's scale.

        is_relaxed: choose more freely, because the plan's own sizes keep being refused.
        """
        count = len(self._names)
        if plan.scale == "large":
            lengths = rng.integers(6, 12 if is_relaxed else 48, count)
        elif plan.scale == "medium":
            lengths = rng.integers(6, 11, count)
        elif plan.scale == "equal":
            lengths = np.full(count, rng.integers(2, 7) if is_relaxed else 3)
        elif plan.scale == "any" or is_relaxed:
            lengths = rng.integers(2, 9, count)
        else:
            # Up to five sizes all differ, so that mixing up two axes fails. A lone size would
            # always be 2, so it gets an offset. That is drawn even if unused: stored cases depend
            # on the order of the draws.
            offset = int(rng.integers(1, 4))
            shortest = 2 + offset if count == 1 else 2
            lengths = shortest + rng.permutation(count) % 5
        sizes: Sizes = dict(zip(self._names, lengths.tolist(), strict=True))
        for name in self._names:
            if name.startswith("..."):
                rank = plan.sizes.get(name, rng.integers(1, 3))
                sizes[name] = tuple(rng.permutation([2, 3, 2])[:rank].tolist())
            else:
                sizes[name] = plan.sizes.get(name, sizes[name])
        return self._shrunk(plan, sizes, self._max_entries(plan))

    def near(self, plan: CasePlan, rng: Generator, example: Sizes, caution: float) -> Sizes:
        """Return an example's sizes, with some of them changed.

        caution: the chance that a size stays as it is.
        """
        # Sizes that are equal in the example may need to be so, and half of the time they stay so.
        moves_together = rng.random() < 0.5
        moved: dict[object, int] = {}
        sizes: Sizes = {}
        for name in self._names:
            old = example.get(name, 2)
            if plan.scale == "large":
                choices = [2 * old, 3 * old, old + 3]
            else:
                choices = [max(old - 1, 2), old + 1, old + 2, 2 * old]
            new = old if rng.random() < caution else int(rng.choice(choices))
            sizes[name] = plan.sizes.get(
                name, moved.setdefault(old if moves_together else name, new)
            )
        entries = (_entries(dims, dict.fromkeys(self._names, 2) | example) for dims in self._shapes)
        return self._shrunk(
            plan, sizes, max(self._max_entries(plan), _MAX_GROWTH * max(entries, default=0))
        )

    def _max_entries(self, plan: CasePlan) -> int:
        return _MAX_ENTRIES_LARGE if plan.scale in ("medium", "large") else _MAX_ENTRIES_SMALL

    def _shrunk(self, plan: CasePlan, sizes: Sizes, max_entries: int) -> Sizes:
        """Shrink the longest size that the plan has not fixed, until each array is small enough."""
        for dims in self._shapes:
            names = (name for dim in dims for name in names_in(dim))
            free = [
                name for name in names if type(sizes.get(name)) is int and name not in plan.sizes
            ]
            while free and _entries(dims, sizes) > max_entries:
                longest = max(free, key=sizes.__getitem__)
                if sizes[longest] <= 2:
                    break
                sizes[longest] = sizes[longest] * 3 // 4
        return sizes


def _entries(dims: tuple[str, ...], sizes: Sizes) -> int:
    return math.prod(shape_of(dims, sizes))
