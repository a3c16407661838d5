"""Write TOML as an author would: for `problem.toml`, and for a statement's examples."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from grader.model.values import to_json, unwrapped
from grader.pack.cases import Case

_LINE = 100


def example_block(case: Case) -> str:
    lines = [*_shown("", to_json(case.input), None)]
    lines += _shown("", {"result": to_json(case.expected)}, decimals=6)
    return "\n".join([f"```toml {case.name}", *lines, "```"])


def _shown(lead: str, table: dict[str, Any], decimals: int | None) -> Iterator[str]:
    """Each key of a dict gets a line, and so does each row of what is long."""
    for name, value in table.items():
        key, text = lead + _key(name), inline(value, decimals)
        if isinstance(value, dict) and value:
            yield from _shown(f"{key}.", value, decimals)
        elif len(key + text) > _LINE and text.startswith("[["):
            yield f"{key} = {listed(value, decimals)}"
        else:
            yield f"{key} = {text}"


def listed(items: Iterable[Any], decimals: int | None = None) -> str:
    lines = "".join(f"    {inline(item, decimals)},\n" for item in items)
    return f"[\n{lines}]" if lines else "[]"


def pairs(table: dict[str, Any], decimals: int | None = None) -> list[str]:
    return [f"{_key(name)} = {inline(item, decimals)}" for name, item in table.items()]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else inline(name)


def inline(value: Any, decimals: int | None = None) -> str:
    value = unwrapped(value)
    if isinstance(value, dict):
        return f"{{ {', '.join(pairs(value, decimals))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(inline(item, decimals) for item in value)}]"
    if isinstance(value, float):
        return repr(value if decimals is None else round(value, decimals))
    return json.dumps("None" if value is None else value, ensure_ascii=False)
