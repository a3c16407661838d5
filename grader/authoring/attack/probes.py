"""Make probes: the cases' inputs, with other sizes, magnitudes, signs, zeros and ties."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from grader.grading.suite import LoadedProblem
from grader.model import variations
from grader.model.values import Path, Value, leaves, plain, replaced, size, to_json, walk
from grader.pack.problem import Problem

Inputs = dict[str, Any]  # with NumPy arrays for tensors

# More probes find more coverage gaps, and take longer. This is multiplied by the effort.
_MAX_PROBES = 200
# Attempts for each probe wanted, since many are duplicates or break the rules. With fewer, a
# problem with tight constraints gets too few probes.
_TRIES_PER_PROBE = 6
# Inputs of up to this many items are perturbed. Larger ones give probes that are slow to run and
# too long to print.
_SMALL_ITEMS = 150
_MIN_ORIGINALS = 6  # This many are perturbed even if they are larger, for variety.
# The range of magnitudes of a probe's finite, non-zero floats. Beyond it, mathematically equal code
# overflows or underflows in different places. A narrower range would miss unstable mutants.
_MIN_MAGNITUDE = 1e-12
_MAX_MAGNITUDE = 1e6
_DRAWN_BY_JUDGE = ("parameters", "dout")  # arguments that the judge draws if a case omits them
_NEW_LENGTHS = (1, 1, 2, 3, 4, 5, 7)  # for a resized axis, with 1 twice as likely as the others


def probes(
    loaded: LoadedProblem, originals: Sequence[dict[str, Value]], effort: int
) -> list[dict[str, Value]]:
    """Return new inputs that the problem's rules allow, made by perturbing the originals.

    The same originals always give the same probes.

    effort: multiplies the number of probes.
    """
    ordinary = sorted(filter(_is_ordinary, originals), key=size) or sorted(originals, key=size)
    small_count = sum(size(each) <= _SMALL_ITEMS for each in ordinary)
    ordinary = ordinary[: max(_MIN_ORIGINALS, small_count)]
    max_items = max(2 * _SMALL_ITEMS, 2 * size(ordinary[-1]))
    perturber = _Perturber(loaded.problem, [plain(each) for each in ordinary])
    seen = {_key(each) for each in originals if size(each) <= max_items}
    found: list[dict[str, Value]] = []
    for attempt in range(effort * _MAX_PROBES * _TRIES_PER_PROBE):
        with np.errstate(all="ignore"):
            inputs = perturber.perturbed(attempt)
            probe = loaded.allowed(inputs)
            if not probe and loaded.problem.call:
                # These may not fit the new sizes. If they are left out, they are drawn to fit.
                probe = loaded.allowed(
                    {k: v for k, v in inputs.items() if k not in _DRAWN_BY_JUDGE}
                )
        if probe and size(probe) <= max_items and _is_ordinary(probe) and _key(probe) not in seen:
            seen.add(_key(probe))
            found.append(probe)
            if len(found) == effort * _MAX_PROBES:
                break
    return found


def is_float(leaf: Any) -> bool:
    """Say whether this is a float or an array of floats."""
    return np.asarray(leaf).dtype.kind == "f"


def _key(inputs: dict[str, Value]) -> str:
    """Return a text that is the same for equal inputs, to detect duplicates."""
    return json.dumps(to_json(inputs))


def _is_ordinary(inputs: dict[str, Value]) -> bool:
    """Say whether the input is free of extremely small and extremely large finite floats."""
    for _, leaf in leaves(plain(inputs)):
        if is_float(leaf):
            magnitudes = np.abs(leaf, dtype=float)
            too_small = (magnitudes < _MIN_MAGNITUDE) & (magnitudes > 0)
            too_large = (magnitudes > _MAX_MAGNITUDE) & (magnitudes < np.inf)
            if (too_small | too_large).any():
                return False
    return True


class _Perturber:
    """Makes random changes to a set of inputs. The results may break the problem's rules."""

    def __init__(self, problem: Problem, originals: list[Inputs]) -> None:
        self._problem = problem
        self._originals = originals
        self._rng: Generator = np.random.default_rng(0)
        # The values that the originals have at each path.
        self._seen: dict[Path, list[Any]] = defaultdict(list)
        for original in originals:
            for path, part in walk(original):
                self._seen[path].append(part)
        # A step that is listed several times is picked more often.
        self._steps: list[Callable[[Inputs], Inputs]] = [
            *[self._vary_one_value] * 4,
            *[self._resize_axes] * 2,
            self._vary_all_arrays,
            self._borrow_part,
            self._vary_container,
            self._copy_value,
        ]

    def perturbed(self, number: int) -> Inputs:
        """Return a random original, changed by one to three steps.

        number: picks the first step, so that consecutive numbers go through all the steps in turn.
        """
        inputs = self._steps[number % len(self._steps)](self._pick(self._originals))
        for _ in range(self._pick((0, 0, 1, 2))):
            inputs = self._pick(self._steps)(inputs)
        return inputs

    def _pick(self, choices: Sequence[Any]) -> Any:
        return choices[int(self._rng.integers(len(choices)))]

    def _vary_one_value(self, inputs: Inputs) -> Inputs:
        if found := list(leaves(inputs)):
            path, leaf = self._pick(found)
            inputs = replaced(inputs, path, variations.varied(self._rng, leaf, self._seen[path]))
        return inputs

    def _vary_all_arrays(self, inputs: Inputs) -> Inputs:
        """Apply one change to every float array."""
        # All the arrays share a seed, so that they are scaled or shifted by the same amount.
        change, seed = self._pick(variations.OF_FLOATS), self._rng.integers(1 << 32)
        for path, leaf in leaves(inputs):
            if is_float(leaf) and np.ndim(leaf) and leaf.size:
                new = variations.with_few_digits(
                    change(np.random.default_rng(seed), leaf.astype(float))
                )
                inputs = replaced(inputs, path, new)
        return inputs

    def _borrow_part(self, inputs: Inputs) -> Inputs:
        """Replace a part with another case's, or pass an argument that was left to its default."""
        defaults = plain(self._problem.with_defaults({}))
        absent = [name for name in defaults if name not in inputs and defaults[name] is not None]
        if absent and self._rng.random() < 0.5:
            name = self._pick(absent)
            path: Path = (name,)
            varied = self._vary_one_value(inputs)
            return varied | {name: self._pick([defaults[name], *self._seen[path]])}
        path, _ = self._pick(list(walk(inputs)))
        return replaced(inputs, path, self._pick(self._seen[path])) if self._seen[path] else inputs

    def _vary_container(self, inputs: Inputs) -> Inputs:
        """Drop a key of a dict, or shorten, reverse or extend a list.

        The input is itself a dict, so this can also leave an argument to its default.
        """
        containers = [(at, each) for at, each in walk(inputs) if isinstance(each, dict | list)]
        path, part = self._pick(containers)
        if not part:
            return inputs
        if isinstance(part, dict):
            gone = self._pick(list(part))
            new: Any = {key: item for key, item in part.items() if key != gone}
        else:
            new = self._pick([part[1:], part[:-1], part[:1], part[::-1], [*part, self._pick(part)]])
        return replaced(inputs, path, new)  # type: ignore[no-any-return]

    def _copy_value(self, inputs: Inputs) -> Inputs:
        """Make an array equal to another of its shape, or a scalar equal to any other entry."""
        found = [(at, each) for at, each in leaves(inputs) if np.size(each) and each is not None]
        if not found:
            return inputs
        path, leaf = self._pick(found)
        others: list[Any] = []
        for place, other in found:
            if place == path or np.asarray(other).dtype.kind != np.asarray(leaf).dtype.kind:
                continue
            if not np.ndim(leaf):
                others.append(np.asarray(other).item(self._rng.integers(np.size(other))))
            elif np.shape(leaf) == np.shape(other):
                others.append(other)
        return replaced(inputs, path, self._pick(others)) if others else inputs

    def _resize_axes(self, inputs: Inputs) -> Inputs:
        """Give a new length to a set of axes that have the same length.

        Half of the time, the axes must also have the same name in the declared types.
        """
        by_name = self._rng.random() < 0.5
        # The axes that would change together, by their size's name and their length.
        axes: dict[tuple[str | None, int], list[tuple[Path, int]]] = defaultdict(list)
        for path, leaf in leaves(inputs):
            for axis, length in enumerate(np.shape(leaf)):
                name = self._size_name(path, axis, leaf.ndim) if by_name else None
                axes[name, length].append((path, axis))
        if not axes:
            return inputs
        chosen = self._pick(list(axes))
        _, old = chosen
        new = self._pick([*_NEW_LENGTHS, old + 1, 2 * old, *(length for _, length in axes)])
        # Integers may count or index along these axes, so half of the time they are adjusted too.
        ints_follow = self._rng.random() < 0.5
        for path, leaf in leaves(inputs):
            for place, axis in axes[chosen]:
                if place == path and leaf.size:
                    leaf = variations.resized(self._rng, leaf, axis, new)
            if ints_follow and new and np.asarray(leaf).dtype.kind == "i":
                is_count = isinstance(leaf, int) and leaf == old
                if is_count:
                    leaf = new
                elif np.all(leaf < old):
                    leaf = leaf % new
            inputs = replaced(inputs, path, leaf)
        return inputs

    def _size_name(self, path: Path, axis: int, rank: int) -> str | None:
        """Return the declared size of an argument's axis, such as "N", or None if it has none."""
        declared = next(each.type for each in self._problem.arguments if each.name == path[0])
        dims: Sequence[str] = getattr(declared, "dims", ())
        # After a leading `...`, the names line up with the last axes.
        index = axis - rank if dims and dims[0].startswith("...") else axis
        return dims[index] if -len(dims) <= index < len(dims) else None
