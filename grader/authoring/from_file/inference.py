"""Find the simplest type that a set of values all fit.

A *site* is a place in a type that has a size: an axis of an array, the length of a list, or an int.
Each site first gets a name of its own. `ties.py` then finds out which of them go together.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.authoring.from_file.errors import Unsuitable
from grader.authoring.from_file.interface import NONE
from grader.model.values import DTYPES, Array, Opaque, Path, Value, format_path, plain
from grader.pack.types import (
    ArrayType,
    DictType,
    ListType,
    MapType,
    OneOf,
    OrNone,
    ScalarType,
    Tolerance,
    TupleType,
    Type,
)

Seen = Sequence[tuple[int, Any]]  # values, each with the index of the example that it comes from


@dataclass(frozen=True)
class Site:
    """A place that has one size in each example.

    axis: counted from the end of the array's shape, or None for a list or an int.
    values: the size, by the index of each example that has this place. For the leading axes of an
        array whose rank varies, it is a tuple.
    """

    name: str
    path: Path
    axis: int | None
    is_int: bool
    values: dict[int, Any]


class TypeInference:
    """Infers types, and collects their `sites`.

    source: the reference's syntax tree. A dict whose keys it spells out is taken to have just
        those, and any other to have keys that are data.
    """

    def __init__(self, source: ast.AST) -> None:
        self.sites: dict[str, Site] = {}
        self._words = {"_set", "_grads"}
        for node in ast.walk(source):
            for field in ("value", "arg", "attr", "name"):
                if isinstance(word := getattr(node, field, None), str):
                    self._words.add(word)

    def of_inputs(self, inputs: Sequence[dict[str, Value]]) -> DictType:
        """Return the type of a whole input. Raises `Unsuitable` if a value has no type."""
        fields = self._fields((), list(enumerate(inputs)))
        return DictType(fields, frozenset(fields))

    def of(self, path: Path, seen: Seen, *, is_item: bool = False) -> Type:
        """Return the type of these values.

        is_item: whether they are the items of a list or a map, in which an int is not a size.
        """
        kinds: dict[Callable[[Path, Seen, bool], Type], list[tuple[int, Any]]] = defaultdict(list)
        for index, value in seen:
            if isinstance(value, Opaque) or (
                isinstance(value, Array) and value.dtype not in DTYPES
            ):
                what = (
                    value.description if isinstance(value, Opaque) else f"an array of {value.dtype}"
                )
                raise Unsuitable(
                    f"{format_path(path)} is {what}, which cannot be compared. Turn it into "
                    "numbers in a driver.py of your own, as docs/format.md shows"
                )
            if isinstance(value, Array | list | tuple):
                kinds[self._sequence].append((index, value))
            elif isinstance(value, dict):
                kinds[self._dict].append((index, value))
            elif value is not None:
                kinds[self._text if isinstance(value, str) else self._number].append((index, value))
        # A scalar comes first, since it would fit an array of any rank too.
        order = (self._number, self._text, self._sequence, self._dict)
        found = [
            kind(path, kinds[kind], is_item or len(kinds) > 1) for kind in order if kind in kinds
        ]
        if not found:
            return NONE if seen else ScalarType("float", Tolerance())
        declared = found[0] if len(found) == 1 else OneOf(tuple(found))
        return OrNone(declared) if any(value is None for _, value in seen) else declared

    def _site(
        self, path: Path, seen: Seen, axis: int | None = None, *, is_int: bool = False
    ) -> str | None:
        """Add a site, and return its name. Return None if it has two sizes within one example."""
        values = dict(seen)
        if len(set(seen)) > len(values):
            return None
        name = f"{'...' if isinstance(seen[0][1], tuple) else ''}_{len(self.sites)}"
        self.sites[name] = Site(name, path, axis, is_int, values)
        return name

    def _number(self, path: Path, seen: Seen, is_item: bool) -> Type:
        kinds = {type(value) for _, value in seen}
        name = next(kind.__name__ for kind in (float, int, bool) if kind in kinds)
        size = self._site(path, seen, is_int=True) if kinds == {int} and not is_item else None
        return ScalarType(name, Tolerance(), size)

    def _text(self, *_: object) -> Type:
        return ScalarType("str", Tolerance())

    def _sequence(self, path: Path, seen: Seen, is_item: bool) -> Type:
        values = [value for _, value in seen]
        if any(isinstance(each, Array) for each in values):
            return self._array(path, seen)
        are_tuples = all(isinstance(each, tuple) for each in values)
        if are_tuples and all(len(each) == len(values[0]) for each in values):
            columns = ([(i, each[at]) for i, each in seen] for at in range(len(values[0])))
            return TupleType(tuple(self.of((*path, at), each) for at, each in enumerate(columns)))
        lengths = [(index, len(value)) for index, value in seen]
        length = None if path == ("calls",) else self._site(path, lengths)
        items = [(index, item) for index, value in seen for item in value]
        return ListType(self.of(path, items, is_item=True), length, are_tuples)

    def _array(self, path: Path, seen: Seen) -> Type:
        """Return the type of some arrays. Any lists among them are taken for arrays too."""
        first = next(value for _, value in seen if isinstance(value, Array))
        try:
            arrays = [(index, np.asarray(plain(value))) for index, value in seen]
            dtype = np.result_type(
                *(each.dtype for _, each in arrays if each.size or len(arrays) == 1), "bool"
            )
        except (ValueError, TypeError):
            dtype = np.dtype(object)
        if dtype.name not in DTYPES:
            raise Unsuitable(f"{format_path(path)} is an array in one example, but not in another")
        rank = min(each.ndim for _, each in arrays)
        dims = []
        if any(each.ndim > rank for _, each in arrays):
            leading = [(index, each.shape[: each.ndim - rank]) for index, each in arrays]
            dims.append(self._site(path, leading) or "...")
        for axis in range(-rank, 0):
            dims.append(
                self._site(path, [(i, each.shape[axis]) for i, each in arrays], axis) or "*"
            )
        return ArrayType(first.kind, dtype.name, tuple(dims), Tolerance())

    def _dict(self, path: Path, seen: Seen, is_item: bool) -> Type:
        keys = dict.fromkeys(key for _, value in seen for key in value)
        is_named = path[-1:] in (("init",), ("_set",)) or path[:1] == ("calls",)
        if keys and not is_named and self._words.isdisjoint(keys):
            items = [(index, item) for index, value in seen for item in value.values()]
            return MapType(self.of(path, items, is_item=True))
        optional = frozenset(key for key in keys if any(key not in value for _, value in seen))
        return DictType(self._fields(path, seen), optional)

    def _fields(self, path: Path, seen: Seen) -> dict[str, Type]:
        keys = dict.fromkeys(key for _, value in seen for key in value)
        return {
            key: self.of((*path, key), [(i, each[key]) for i, each in seen if key in each])
            for key in keys
        }
