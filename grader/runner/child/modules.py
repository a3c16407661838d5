"""Modules made from text that the judge sent, such as a problem's driver and its rules."""

import __future__

import linecache
import sys
from types import ModuleType

from grader.tracebacks import failures

FUTURE_FLAGS = __future__.annotations.compiler_flag  # carried from one statement to the next


def new_module(name: str, filename: str) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)  # @dataclass looks its module up
    module.__file__ = filename
    return module


def make_readable(filename: str, text: str, also_as: str | None = None) -> None:
    """Tracebacks and `inspect` find the lines here."""
    lines = [f"{line}\n" for line in text.split("\n")]
    for name in {filename, also_as or filename}:
        linecache.cache[name] = (0, None, lines, name)
    failures.own_files.add(filename)


def execute(name: str, text: str, filename: str) -> ModuleType:
    """Import one of the pack's files."""
    module = new_module(name, filename)
    make_readable(filename, text)
    exec(compile(text, filename, "exec", dont_inherit=True), vars(module))
    return module
