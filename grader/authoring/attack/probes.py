"""Inputs beyond the generator's: its own, with other sizes, magnitudes, signs, zeros and ties."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from grader.grading.suite import LoadedProblem
from grader.model import variations
from grader.model.errors import PackError
from grader.model.values import Path, Value, leaves, plain, replaced, size, to_json, walk
from grader.pack.data import DataError
from grader.pack.problem import Problem

Inputs = dict[str, Any]  # with NumPy arrays for tensors

_MOST_PROBES = 200
_TRIES_FOR_EACH = 6
_SMALL = 150  # items. A probe must be quick, and fit to print
_LEAST_PARENTS = 6
# Past these, code that is the same on paper overflows in different places.
_ORDINARY = (1e-12, 1e6)
_DRAWN = ("parameters", "dout")
_ANY_LENGTHS = (1, 1, 2, 3, 4, 5, 7)


def probes(
    loaded: LoadedProblem, parents: Sequence[dict[str, Value]], effort: int
) -> list[dict[str, Value]]:
    """Valid and fair inputs, by the problem's rules. The same parents give the same probes."""
    ordinary = sorted(filter(_is_ordinary, parents), key=size) or sorted(parents, key=size)
    ordinary = ordinary[: max(_LEAST_PARENTS, sum(size(each) <= _SMALL for each in ordinary))]
    largest = max(2 * _SMALL, 2 * size(ordinary[-1]))
    breeder = _Breeder(loaded.problem, [plain(each) for each in ordinary])
    seen = {_key(each) for each in parents if size(each) <= largest}
    found: list[dict[str, Value]] = []
    for attempt in range(effort * _MOST_PROBES * _TRIES_FOR_EACH):
        with np.errstate(all="ignore"):
            bred = breeder.breed(attempt)
            probe = allowed(loaded, bred)
            if not probe and loaded.problem.call:  # what is left out is drawn to fit the new sizes
                probe = allowed(loaded, {k: v for k, v in bred.items() if k not in _DRAWN})
        if probe and size(probe) <= largest and _is_ordinary(probe) and _key(probe) not in seen:
            seen.add(_key(probe))
            found.append(probe)
            if len(found) == effort * _MOST_PROBES:
                break
    return found


def allowed(loaded: LoadedProblem, inputs: Inputs) -> dict[str, Value] | None:
    """Rules that fail on an input were not written for it, so it is not allowed either."""
    try:
        typed = loaded.problem.typed_input(inputs, {})
        return None if loaded.rules.broken_constraint(typed) else typed
    except (DataError, PackError):
        return None


def is_float(leaf: Any) -> bool:
    return np.asarray(leaf).dtype.kind == "f"


def _key(inputs: dict[str, Value]) -> str:
    return json.dumps(to_json(inputs))


def _is_ordinary(inputs: dict[str, Value]) -> bool:
    for _, leaf in leaves(plain(inputs)):
        if is_float(leaf):
            sizes = np.abs(leaf, dtype=float)
            if (
                ((sizes < _ORDINARY[0]) & (sizes > 0)) | (_ORDINARY[1] < sizes) & (sizes < np.inf)
            ).any():
                return False
    return True


class _Breeder:
    def __init__(self, problem: Problem, parents: list[Inputs]) -> None:
        self._problem = problem
        self._parents = parents
        self._rng: Generator = np.random.default_rng(0)
        self._seen: dict[Path, list[Any]] = defaultdict(list)
        for parent in parents:
            for path, part in walk(parent):
                self._seen[path].append(part)
        self._steps: list[Callable[[Inputs], Inputs]] = [
            *[self._one_value] * 4,
            *[self._other_size] * 2,
            self._every_value,
            self._borrowed,
            self._other_items,
            self._twins,
        ]

    def breed(self, number: int) -> Inputs:
        inputs = self._steps[number % len(self._steps)](self._pick(self._parents))
        for _ in range(self._pick((0, 0, 1, 2))):
            inputs = self._pick(self._steps)(inputs)
        return inputs

    def _pick(self, choices: Sequence[Any]) -> Any:
        return choices[int(self._rng.integers(len(choices)))]

    def _one_value(self, inputs: Inputs) -> Inputs:
        if found := list(leaves(inputs)):
            path, leaf = self._pick(found)
            inputs = replaced(inputs, path, variations.varied(self._rng, leaf, self._seen[path]))
        return inputs

    def _every_value(self, inputs: Inputs) -> Inputs:
        change, seed = self._pick(variations.OF_FLOATS), self._rng.integers(1 << 32)
        for path, leaf in leaves(inputs):
            if is_float(leaf) and np.ndim(leaf) and leaf.size:
                new = variations.with_few_digits(
                    change(np.random.default_rng(seed), leaf.astype(float))
                )
                inputs = replaced(inputs, path, new)
        return inputs

    def _borrowed(self, inputs: Inputs) -> Inputs:
        """A part as another case has it, or an argument's default spelled out."""
        defaults = plain(self._problem.with_defaults({}))
        absent = [name for name in defaults if name not in inputs and defaults[name] is not None]
        if absent and self._rng.random() < 0.5:
            path: Path = (name := self._pick(absent),)
            return self._one_value(inputs) | {name: self._pick([defaults[name], *self._seen[path]])}
        path, _ = self._pick(list(walk(inputs)))
        return replaced(inputs, path, self._pick(self._seen[path])) if self._seen[path] else inputs

    def _other_items(self, inputs: Inputs) -> Inputs:
        """One item fewer or more. Among the arguments, that leaves one to its default."""
        path, part = self._pick([p for p in walk(inputs) if isinstance(p[1], dict | list)])
        if not part:
            return inputs
        if isinstance(part, dict):
            gone = self._pick(list(part))
            new: Any = {key: item for key, item in part.items() if key != gone}
        else:
            new = self._pick([part[1:], part[:-1], part[:1], part[::-1], [*part, self._pick(part)]])
        return replaced(inputs, path, new)  # type: ignore[no-any-return]

    def _twins(self, inputs: Inputs) -> Inputs:
        """One value is made equal to another, or to an entry of another."""
        found = [each for each in leaves(inputs) if np.size(each[1]) and each[1] is not None]
        if not found:
            return inputs
        path, leaf = self._pick(found)
        others = [
            other if np.ndim(leaf) else np.asarray(other).item(self._rng.integers(np.size(other)))
            for place, other in found
            if place != path and np.asarray(other).dtype.kind == np.asarray(leaf).dtype.kind
            if np.shape(leaf) in ((), np.shape(other))
        ]
        return replaced(inputs, path, self._pick(others)) if others else inputs

    def _other_size(self, inputs: Inputs) -> Inputs:
        """Axes change together if they share a name or, half of the time, a length."""
        by_name = self._rng.random() < 0.5
        axes = defaultdict(list)
        for path, leaf in leaves(inputs):
            for axis, length in enumerate(np.shape(leaf)):
                axes[by_name and self._name_of(path, axis, leaf.ndim), length].append((path, axis))
        if not axes:
            return inputs
        _, old = chosen = self._pick(list(axes))
        new = self._pick([*_ANY_LENGTHS, old + 1, 2 * old, *(length for _, length in axes)])
        follows = self._rng.random() < 0.5  # integers may count or index along these axes
        for path, leaf in leaves(inputs):
            for place, axis in axes[chosen]:
                if place == path and leaf.size:
                    leaf = variations.resized(self._rng, leaf, axis, new)
            if follows and new and np.asarray(leaf).dtype.kind == "i":
                is_count = isinstance(leaf, int) and leaf == old
                leaf = new if is_count else leaf % new if np.all(leaf < old) else leaf
            inputs = replaced(inputs, path, leaf)
        return inputs

    def _name_of(self, path: Path, axis: int, rank: int) -> str | None:
        declared = next(each.type for each in self._problem.arguments if each.name == path[0])
        dims: Sequence[str] = getattr(declared, "dims", ())
        index = axis - rank if dims and dims[0].startswith("...") else axis
        return dims[index] if -len(dims) <= index < len(dims) else None
