"""Write TOML as an author would: for `problem.toml`, and for a statement's examples."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from grader.model.values import Array, mapped, size, to_json, unwrapped
from grader.pack.cases import Case

_LONGEST_LINE = 100  # in characters. A matrix that is longer gets a line for each row.
_RESULT_DECIMALS = 6  # An example's result is rounded to be readable, but its input is exact.


def example_block(case: Case, most: float = math.inf) -> str:
    """Return a case as the fenced TOML block that a statement prints.

    most: an array with more entries than this is shown by its shape alone.
    """

    def shown(leaf: Any) -> Any:
        is_large = isinstance(leaf, Array) and size(leaf) > most
        return {"shape": list(leaf.shape)} if is_large else to_json(leaf)

    lines = [*_assignments("", mapped(shown, case.input), None)]
    lines += _assignments("", {"result": mapped(shown, case.expected)}, _RESULT_DECIMALS)
    return "\n".join([f"```toml {case.name}", *lines, "```"])


def _assignments(prefix: str, table: dict[str, Any], decimals: int | None) -> Iterator[str]:
    """Yield `key = value` for each item, with dotted keys for the items of a nested dict."""
    for name, value in table.items():
        key, text = prefix + _key(name), inline(value, decimals)
        if isinstance(value, dict) and value.keys() - {"shape"}:
            yield from _assignments(f"{key}.", value, decimals)
        elif len(key + text) > _LONGEST_LINE and text.startswith("[["):
            yield f"{key} = {listed(value, decimals)}"
        else:
            yield f"{key} = {text}"


def listed(items: Iterable[Any], decimals: int | None = None) -> str:
    """Return a TOML array with each item on a line of its own."""
    lines = "".join(f"    {inline(item, decimals)},\n" for item in items)
    return f"[\n{lines}]" if lines else "[]"


def pairs(table: dict[str, Any], decimals: int | None = None) -> list[str]:
    """Return a line `key = value` for each item of the table."""
    return [f"{_key(name)} = {inline(item, decimals)}" for name, item in table.items()]


def _key(name: str) -> str:
    """Return the name as a TOML key, in quotes if it needs them."""
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else inline(name)


def inline(value: Any, decimals: int | None = None) -> str:
    """Return a value as TOML on one line. TOML has no null, so None becomes the string "None".

    decimals: how many to round floats to. None keeps every digit.
    """
    value = unwrapped(value)
    if isinstance(value, dict):
        return f"{{ {', '.join(pairs(value, decimals))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(inline(item, decimals) for item in value)}]"
    if isinstance(value, float):
        return repr(value if decimals is None else round(value, decimals))
    return json.dumps("None" if value is None else value, ensure_ascii=False)
