"""A problem's arguments, and which of them a case passes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from grader.model.values import Value
from grader.pack.data import typed
from grader.pack.types import Tolerance, Type, parse_type


@dataclass(frozen=True)
class Argument:
    """One argument of the function or class that a problem asks for."""

    name: str
    type: Type
    default: Value = None
    has_default: bool = False
    is_keyword: bool = False  # It is passed by name, not by position.
    is_drawn: bool = False  # If a case leaves it out, `filling.py` draws it at random.


def parse_arguments(written: list[dict[str, Any]], tolerance: Tolerance) -> tuple[Argument, ...]:
    """Read an `arguments` list of `problem.toml`. Raises ValueError if it is invalid."""
    arguments: list[Argument] = []
    for each in written:
        name, declared = each["name"], parse_type(each["type"], tolerance)
        default = typed(declared, each["default"], (name,), {}) if "default" in each else None
        is_keyword = each.get("keyword", False)
        if arguments and arguments[-1].is_keyword and not is_keyword:
            raise ValueError(f"{name} is passed by position, so it must come before the keywords")
        arguments.append(Argument(name, declared, default, "default" in each, is_keyword))
    return tuple(arguments)


def passed(arguments: Sequence[Argument], inputs: dict[str, Value]) -> dict[str, Value]:
    """Return the values to pass for a case's inputs, by name and in the order of the arguments.

    An argument that the case leaves out is normally not passed, so that the answer's own default is
    tested. But if a later positional argument is given, the declared default fills the gap.
    """
    given_positions = [
        index
        for index, argument in enumerate(arguments)
        if argument.name in inputs and not argument.is_keyword
    ]
    last_position = max(given_positions, default=-1)
    return {
        argument.name: inputs.get(argument.name, argument.default)
        for index, argument in enumerate(arguments)
        if argument.name in inputs or index <= last_position
    }
