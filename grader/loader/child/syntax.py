"""Turn IPython's syntax into Python, with IPython's own transformer."""

import os
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def to_python(cell: str) -> str:
    """Return the cell as IPython would compile it, with each line in its place."""
    blank_lines = cell.count("\n", 0, len(cell) - len(cell.lstrip()))
    return "\n" * blank_lines + transformer()(cell)


def without_first_indent(cell: str) -> str:
    """Remove the first line's indent from each line that has it, as Colab's IPython 7 does."""
    lines = cell.split("\n")
    first = next((line for line in lines if line.strip()), "")
    indent = first[: len(first) - len(first.lstrip())]
    return "\n".join(line.removeprefix(indent) for line in lines)


@cache
def transformer() -> Callable[[str], str]:
    """Load IPython's transformer, and return its function that turns a cell into Python.

    Empty packages stand in for IPython's while it loads. The real ones would import the whole
    shell, which would take ten times as long as a grade.
    """
    spec = find_spec("IPython")
    if not spec or not spec.origin:
        raise ModuleNotFoundError("IPython is not installed")
    for folder in ("", "core", "utils"):
        package = ModuleType(f"IPython.{folder}".rstrip("."))
        package.__path__ = [os.path.join(os.path.dirname(spec.origin), folder)]
        sys.modules[package.__name__] = package
    try:
        manager = import_module("IPython.core.inputtransformer2").TransformerManager()
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "IPython"]:
            del sys.modules[name]
    transform: Callable[[str], str] = manager.transform_cell
    return transform
