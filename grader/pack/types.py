"""Parse and represent the types that `problem.toml` declares for arguments and results.

The `str` of a type is its description in messages. docs/format.md gives the grammar.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from grader.model.values import DTYPES, ArrayKind
from grader.pack import sizes

FLOAT32_EPSILON = float(np.finfo(np.float32).eps)


@dataclass(frozen=True, slots=True)
class Tolerance:
    """The error allowed in a float: it is right within atol + rtol * |expected|."""

    atol: float = 1e-10
    rtol: float = 1e-10
    is_auto: bool = False  # Each case carries a measured tolerance instead.
    or_float32: bool = False  # A float32 result is accepted where float64 is declared.


@dataclass(frozen=True, slots=True)
class ArrayType:
    """A tensor or a NumPy array."""

    kind: ArrayKind
    dtype: str
    dims: tuple[str, ...]  # the declared shape, as `sizes.py` describes it
    tolerance: Tolerance

    def __str__(self) -> str:
        prefix = "numpy " if self.kind == "numpy" else ""
        return f"{prefix}{self.dtype} [{', '.join(self.dims)}]"


@dataclass(frozen=True, slots=True)
class ScalarType:
    """A Python float, int, bool or str, or None itself."""

    name: str
    tolerance: Tolerance
    size: str | None = None  # for an int, the size that it must equal, such as "N"

    def __str__(self) -> str:
        return f"{self.name} ({self.size})" if self.size else self.name


@dataclass(frozen=True, slots=True)
class ListType:
    """A list, or a tuple of no fixed length, whose items have one type."""

    item: "Type"
    length: str | None = None  # the size that its length must equal, or None for any length
    is_tuple: bool = False

    def __str__(self) -> str:
        length = f" [{self.length}]" if self.length else ""
        return f"{'tuple' if self.is_tuple else 'list'}{length} of {self.item}"


@dataclass(frozen=True, slots=True)
class MapType:
    """A dict with any strings for keys."""

    item: "Type"

    def __str__(self) -> str:
        return f"dict of str to {self.item}"


@dataclass(frozen=True, slots=True)
class TupleType:
    """A tuple of fixed length, with a type for each item."""

    items: tuple["Type", ...]

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.items))})"


@dataclass(frozen=True, slots=True)
class DictType:
    """A dict with fixed keys, and a type for each."""

    fields: dict[str, "Type"]
    optional: frozenset[str] = frozenset()  # keys that may be left out
    is_numbered: bool = False  # A key may stand for several: "blocks.{n_layers}.weight".

    def __str__(self) -> str:
        entries = []
        for key, item in self.fields.items():
            note = " (optional)" if key in self.optional else ""
            entries.append(f'"{key}"{note}: {item}')
        return "{" + ", ".join(entries) + "}"

    def key_for(self, key: str) -> str:
        """Return the declared key for a dict's key: itself, or the numbered key for it."""
        if key in self.fields:
            return key
        return next(each for each in self.fields if re.fullmatch(sizes.pattern(each), key))

    def field(self, key: str) -> "Type":
        return self.fields[self.key_for(key)]

    def spelled_out(self, known: sizes.Sizes) -> "DictType":
        """Return this type with each numbered key expanded, for a case with these sizes."""
        if not self.is_numbered:
            return self
        names = {name: key for key in self.fields for name in sizes.numbered(key, known)}
        optional = frozenset(name for name, key in names.items() if key in self.optional)
        return DictType({name: self.fields[key] for name, key in names.items()}, optional)


@dataclass(frozen=True, slots=True)
class OrNone:
    """A value of the type `item`, or None."""

    item: "Type"

    def __str__(self) -> str:
        return "None" if str(self.item) == "None" else f"{self.item} or None"


@dataclass(frozen=True, slots=True)
class OneOf:
    """A value of the first of these types that it fits."""

    items: tuple["Type", ...]

    def __str__(self) -> str:
        return " or ".join(map(str, self.items))


Type: TypeAlias = (
    ArrayType | ScalarType | ListType | MapType | TupleType | DictType | OrNone | OneOf
)

_SCALARS = ("float", "int", "bool", "str")
_ARRAY = re.compile(r"\s*(numpy\s+)?(\w+)\s*\[(.*)\]\s*")
_OR_NONE = re.compile(r"(.*\S)\s+or\s+None\s*")


def leaves(declared: Type) -> Iterator[ArrayType | ScalarType]:
    """Yield each array type and scalar type within this type, at any depth."""
    if isinstance(declared, ArrayType | ScalarType):
        yield declared
    elif isinstance(declared, TupleType | DictType | OneOf):
        for item in declared.fields.values() if isinstance(declared, DictType) else declared.items:
            yield from leaves(item)
    else:
        yield from leaves(declared.item)


def coarsest_rounding(*types: Type) -> float | None:
    """Return the machine epsilon of the least precise float array within these types.

    Return None if they have neither float32 nor float16.
    """
    dtypes = {leaf.dtype for each in types for leaf in leaves(each) if isinstance(leaf, ArrayType)}
    return max((float(np.finfo(d).eps) for d in dtypes & {"float32", "float16"}), default=None)


def is_float_tensor(declared: Type) -> bool:
    is_tensor = isinstance(declared, ArrayType) and declared.kind == "tensor"
    return is_tensor and str(declared).startswith("float")


def parse_type(written: str | dict[str, Any], tolerance: Tolerance) -> Type:
    """Read a type as `problem.toml` writes it. Raises ValueError if it is invalid.

    tolerance: the one to use wherever the type does not state its own.
    """
    if isinstance(written, str):
        if written == "None":
            return OrNone(ScalarType("None", tolerance))
        if match := _OR_NONE.fullmatch(written):
            return OrNone(_parse_leaf(match[1], tolerance))
        return _parse_leaf(written, tolerance)
    own = {key: written[key] for key in ("atol", "rtol") if key in written}
    tolerance = replace(tolerance, **own, is_auto=False) if own else tolerance
    optional = frozenset(written.get("optional", ()))
    if unknown := optional - written.get("dict", {}).keys():
        raise ValueError(f"optional names {min(unknown)!r}, which is no key of a dict beside it")
    if length := written.get("length"):
        if written.keys().isdisjoint(("list", "tuple_of")):
            raise ValueError("length needs a list beside it")
        sizes.check_single(length)
    match [(k, value) for k, value in written.items() if k not in (*own, "optional", "length")]:
        case [("size", size)]:
            sizes.check_single(size)
            return ScalarType("int", tolerance, size)
        case [("one_of", items)]:
            return OneOf(tuple(parse_type(item, tolerance) for item in items))
        case [("or_none", inner)]:
            return OrNone(parse_type(inner, tolerance))
        case [("type", inner)]:
            return parse_type(inner, tolerance)
        case [("list" | "tuple_of" as key, inner)]:
            return ListType(parse_type(inner, tolerance), length, is_tuple=key == "tuple_of")
        case [("map", inner)]:
            return MapType(parse_type(inner, tolerance))
        case [("tuple", items)]:
            return TupleType(tuple(parse_type(item, tolerance) for item in items))
        case [("dict", fields)]:
            return DictType({key: parse_type(t, tolerance) for key, t in fields.items()}, optional)
    keys = "type, list, tuple, tuple_of, dict, map, size, one_of and or_none"
    raise ValueError(f"a type's table takes exactly one of {keys}")


def written_type(declared: Type) -> Any:
    """Return a type as `problem.toml` writes it, without any tolerance of its own."""
    match declared:
        case ScalarType(size=str(size)):
            return {"size": size}
        case ArrayType() | ScalarType():
            return str(declared)
        case ListType(item, length, is_tuple):
            table = {"tuple_of" if is_tuple else "list": written_type(item)}
            return table | ({"length": length} if length else {})
        case MapType(item):
            return {"map": written_type(item)}
        case TupleType(items):
            return {"tuple": [written_type(item) for item in items]}
        case OneOf(items):
            return {"one_of": [written_type(item) for item in items]}
        case DictType(fields, optional):
            table = {"dict": {key: written_type(item) for key, item in fields.items()}}
            return table | ({"optional": sorted(optional)} if optional else {})
    inner = written_type(declared.item)
    return str(declared) if isinstance(inner, str) else {"or_none": inner}


def _parse_leaf(written: str, tolerance: Tolerance) -> Type:
    """Read a scalar type such as "int", or an array type such as "float64 [N, D]"."""
    if written.strip() in _SCALARS:
        return ScalarType(written.strip(), tolerance)
    match = _ARRAY.fullmatch(written)
    if not match:
        raise ValueError(
            f"{written!r} is not a type. Write a tensor as 'float64 [N, D]', an array as "
            f"'numpy float64 [N]', or one of {', '.join(_SCALARS)}"
        )
    numpy, dtype, shape = match.groups()
    if dtype not in DTYPES:
        raise ValueError(f"{dtype!r} is not a dtype. Choose from {', '.join(DTYPES)}")
    dims = tuple(dim.strip() for dim in shape.split(",")) if shape.strip() else ()
    sizes.check(dims)
    return ArrayType("numpy" if numpy else "tensor", dtype, dims, tolerance)
