"""The plain data that stands for an argument or a result, without torch.

A *tree* is any nesting of dicts, lists and tuples, and its *leaves* are the other items within it.
A `Path` is the series of keys and indices that leads to one part of a tree.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

# The dtypes that a problem may declare, by name.
DTYPES = {
    name: np.dtype(name)
    for name in (
        "float64",
        "float32",
        "float16",
        "int64",
        "int32",
        "int16",
        "int8",
        "uint8",
        "bool",
    )
}

ArrayKind: TypeAlias = Literal["tensor", "numpy"]
Path: TypeAlias = tuple[str | int, ...]


@dataclass(slots=True, eq=False)
class Array:
    """A tensor or a NumPy array."""

    kind: ArrayKind
    dtype: str
    shape: tuple[int, ...]
    data: NDArray[Any] | None  # None if it was too large to send, or its dtype is not in `DTYPES`


@dataclass(frozen=True, slots=True)
class Opaque:
    """A placeholder for something that is not plain data, such as "a sparse tensor"."""

    description: str


Value: TypeAlias = (
    "Array | Opaque | bool | int | float | str | list[Value] | tuple[Value, ...]"
    " | dict[str, Value] | None"
)


def mapped(change: Callable[[Any], Any], tree: Any) -> Any:
    """Return a copy of the tree, with `change` applied to each leaf."""
    if isinstance(tree, dict):
        return {key: mapped(change, item) for key, item in tree.items()}
    if isinstance(tree, list | tuple):
        items = [mapped(change, item) for item in tree]
        return items if isinstance(tree, list) else tuple(items)
    return change(tree)


def walk(tree: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield the tree itself and then each part within it, at any depth, with its path."""
    yield path, tree
    if isinstance(tree, dict | list | tuple):
        for key, item in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from walk(item, (*path, key))


def leaves(tree: Any) -> Iterator[tuple[Path, Any]]:
    """Yield each part that is not a dict, a list or a tuple, with its path."""
    return ((path, part) for path, part in walk(tree) if not isinstance(part, dict | list | tuple))


def part_at(tree: Any, path: Path) -> Any:
    """Return the part at this path, or None if the tree has no such part."""
    try:
        for step in path:
            tree = tree[step]
    except (LookupError, TypeError):
        return None
    return tree


def replaced(tree: Any, path: Path, new: Any) -> Any:
    """Return a copy of the tree, with `new` in place of the part at this path."""
    if not path:
        return new
    items: Any = dict(tree) if isinstance(tree, dict) else list(tree)
    items[path[0]] = replaced(items[path[0]], path[1:], new)
    return type(tree)(items)


def leaves_agree(test: Callable[[Any, Any], Any], one: Any, other: Any) -> bool:
    """Say whether two trees have the same form, and each pair of their leaves passes the test."""
    if isinstance(one, dict):
        is_same_form = isinstance(other, dict) and one.keys() == other.keys()
        return is_same_form and all(leaves_agree(test, one[key], other[key]) for key in one)
    if isinstance(one, list | tuple):
        is_same_form = isinstance(other, list | tuple) and len(one) == len(other)
        return is_same_form and all(map(partial(leaves_agree, test), one, other))
    return bool(test(one, other))


def plain(value: Value) -> Any:
    """Return the value with a NumPy array for each `Array`, as a problem's rules take it."""
    return mapped(lambda item: item.data if isinstance(item, Array) else item, value)


def size(value: Value) -> int:
    """Return how many numbers, characters and other items the value holds."""
    if isinstance(value, Array):
        return math.prod(value.shape)
    if isinstance(value, dict):
        return sum(1 + size(item) for item in value.values())
    if isinstance(value, list | tuple):
        return sum(size(item) or 1 for item in value)
    return len(value) if isinstance(value, str) else 1


def to_json(value: Value, most: float = math.inf) -> Any:
    """Return the value as JSON data: for a case file or, given `most`, for a report.

    What JSON cannot hold is written in a special *notation*: "inf", "-inf" and "nan" for those
    floats, `{"shape": [0, 2]}` for an empty array, and a dict with the key "omitted" for a part
    that is left out. The reader of a report has no declared type by which to tell notation from
    data, so there, data that looks like notation is wrapped: `{"literal": "inf"}`.

    most: the most items to write. A larger part is left out, or cut short if it is a string.
    """
    if isinstance(value, Array):
        return _array_to_json(value, most)
    if isinstance(value, Opaque):
        return {"omitted": value.description}
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    written: Any
    if isinstance(value, str):
        written = value if len(value) <= most else value[: int(most)] + "..."
    elif not isinstance(value, dict | list | tuple):
        return value
    elif len(value) > most:
        return {"omitted": f"{len(value)} items"}
    else:
        # The items share the allowance, so that nesting cannot multiply it.
        share = most if len(value) < 2 or size(value) <= most else max(most / len(value), 1)
        if not isinstance(value, dict):
            return [to_json(item, share) for item in value]
        written = {key: to_json(item, share) for key, item in value.items()}
    is_ambiguous = most < math.inf and (described(written) is not None or is_literal(written))
    return {"literal": written} if is_ambiguous else written


def described(data: Any) -> str | None:
    """Return the words for a piece of `to_json`'s notation, or None if this is ordinary data."""
    match data:
        case "inf" | "-inf" | "nan":
            return str(data)
        case {"omitted": str(words), **rest} if not rest:
            return f"<{words}>"
        case {"shape": list(shape), **rest} if all(type(length) is int for length in shape):
            if not rest:
                return f"<empty, shape {tuple(shape)}>"
            if len(rest) == 1 and rest.get("omitted") is True:
                return f"<shape {tuple(shape)}>"
    return None


def is_literal(data: Any) -> bool:
    """Say whether this has the form of `to_json`'s wrapper, `{"literal": ...}`."""
    return isinstance(data, dict) and data.keys() == {"literal"}


def unwrapped(data: Any) -> Any:
    """Return a report's data without the `literal` wrapper that `to_json` may have given it."""
    if is_literal(data) and (is_literal(data["literal"]) or described(data["literal"]) is not None):
        return data["literal"]
    return data


def _array_to_json(array: Array, most: float) -> Any:
    data = array.data
    if data is None or data.size > most:
        return {"shape": list(array.shape), "omitted": True}
    if data.size == 0:
        return {"shape": list(array.shape)}
    if data.dtype.kind != "f":
        return data.tolist()
    if data.dtype != np.float64:
        # Going through text keeps the digits short: a float32 0.1 does not become 0.10000000149.
        data = data.astype(str).astype(np.float64)
    finite = np.isfinite(data)
    if finite.all():
        return data.tolist()
    return np.where(finite, data.astype(object), data.astype(str)).tolist()


def format_path(path: Path, root: str = "result") -> str:
    """Return a path as code, for a message: `W_out`, `result[0]` or `grads['w']`.

    root: the name to start with, unless the path itself starts with a name.
    """
    if path and isinstance(path[0], str):
        root, path = path[0], path[1:]
    return root + "".join(f"[{step!r}]" for step in path)
