"""Find the slots within a declared type, and the values that an input has in them.

A slot is named for its argument, with a suffix for a part of a tuple or a dict, as in `pair_0`. All
the items of a list share one slot. Nested lists of numbers whose lengths are all declared, such as
a matrix written as lists, count as one array.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import numpy as np

from grader.drawing.distributions import Distribution
from grader.model.values import Path
from grader.pack.arguments import Argument
from grader.pack.data import SCALAR_DTYPES, alternative_for
from grader.pack.sizes import Sizes, numbered
from grader.pack.types import (
    ArrayType,
    DictType,
    ListType,
    MapType,
    OneOf,
    OrNone,
    ScalarType,
    TupleType,
    Type,
)

Leaf = ArrayType | ScalarType
Visit = Callable[[Path, Leaf, Any], Any]  # is given a slot's path, its type and one of its values


@dataclass(frozen=True, eq=False)
class Slot:
    """One array or scalar within an argument, and how it may be drawn."""

    name: str
    argument: Argument
    kind: str  # a dtype, a scalar's type, or "word" for a string that is only ever one word
    dims: tuple[str, ...] | None  # None for a scalar
    distributions: Sequence[Distribution]  # in order of preference
    choices: Sequence[Any] = ()  # all of its possible values, if there are only a few


def slot_name(path: Path) -> str:
    return "_".join(map(str, path))


def as_leaf(declared: Type) -> Leaf | None:
    """Return the array or scalar that this type counts as, or None if it holds several slots."""
    if isinstance(declared, ArrayType | ScalarType):
        return declared
    lengths = []
    while isinstance(declared, ListType) and declared.length:
        lengths.append(declared.length)
        declared = declared.item
    if isinstance(declared, ScalarType) and declared.name in SCALAR_DTYPES and not declared.size:
        return ArrayType("numpy", SCALAR_DTYPES[declared.name], tuple(lengths), declared.tolerance)
    return None


def parts_of(path: Path, declared: Type) -> Iterator[tuple[Path, Type]]:
    """Yield the type of each slot within this type, and of each list or map around one."""
    if leaf := as_leaf(declared):
        yield path, leaf
    elif isinstance(declared, TupleType):
        for index, item in enumerate(declared.items):
            yield from parts_of((*path, index), item)
    elif isinstance(declared, DictType):
        for key, item in declared.fields.items():
            yield from parts_of((*path, key), item)
    elif isinstance(declared, OneOf):
        for item in declared.items:
            yield from parts_of(path, item)
    elif isinstance(declared, ListType | MapType | OrNone):
        if not isinstance(declared, OrNone):
            yield path, declared
        yield from parts_of(path, declared.item)


def rebuilt(visit: Visit, path: Path, declared: Type, value: Any, lengths: Sizes) -> Any:
    """Return a copy of a value, with what `visit` returns in place of what each slot holds.

    value: of the declared type, with NumPy arrays for tensors. `visit` gets nested lists of numbers
        as an array too.
    lengths: a list whose declared length is among these is cut or repeated to match.
    """
    if value is None:
        return None
    if leaf := as_leaf(declared):
        if not isinstance(declared, ListType):
            return visit(path, leaf, value)
        assert isinstance(leaf, ArrayType)
        array = np.array(value, leaf.dtype)
        # An empty list does not show the lengths of the lists that it would hold.
        array = array.reshape(array.shape + (0,) * (len(leaf.dims) - array.ndim))
        return np.asarray(visit(path, leaf, array)).tolist()
    match declared:
        case OneOf():
            return rebuilt(visit, path, alternative_for(declared, value), value, lengths)
        case OrNone(item):
            return rebuilt(visit, path, item, value, lengths)
        case ListType(item, length):
            items = islice(cycle(value), lengths.get(length or "", len(value)))
            return [rebuilt(visit, path, item, each, lengths) for each in items]
        case MapType(item):
            return {key: rebuilt(visit, path, item, each, lengths) for key, each in value.items()}
        case TupleType(items):
            pairs = enumerate(zip(items, value, strict=True))
            return tuple(rebuilt(visit, (*path, index), *pair, lengths) for index, pair in pairs)
    assert isinstance(declared, DictType)
    return {
        key: rebuilt(visit, (*path, declared.key_for(key)), declared.field(key), each, lengths)
        for key, each in value.items()
    }


def values_in(path: Path, declared: Type, value: Any) -> list[tuple[Path, Leaf, Any]]:
    """Return each array and scalar within a value, with the path and the type of its slot."""
    found: list[tuple[Path, Leaf, Any]] = []
    rebuilt(lambda *each: found.append(each), path, declared, value, {})
    return found


def keys_for(declared: DictType, key: str, sizes: Sizes) -> list[str]:
    """Return the keys that a declared key stands for, which are several if it is numbered."""
    return numbered(key, sizes) if declared.is_numbered else [key]
