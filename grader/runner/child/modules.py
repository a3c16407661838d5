"""Modules made from text that the judge sent, such as a problem's driver and its rules."""

import __future__

import linecache
import sys
from types import ModuleType

from grader.tracebacks import failures

# The `__future__` flags to carry over when a file's statements are compiled one at a time.
FUTURE_FLAGS = __future__.annotations.compiler_flag


def new_module(name: str, filename: str) -> ModuleType:
    """Return an empty module. It is put in `sys.modules`, because `@dataclass` looks there."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = filename
    return module


def register_source(filename: str, text: str, also_as: str | None = None) -> None:
    """Let tracebacks and `inspect` find this source under `filename`, and under `also_as`."""
    lines = [f"{line}\n" for line in text.split("\n")]
    for name in {filename, also_as or filename}:
        linecache.cache[name] = (0, None, lines, name)
    failures.own_files.add(filename)


def execute(name: str, text: str, filename: str) -> ModuleType:
    """Run the text of one of the pack's files as a new module, and return the module."""
    module = new_module(name, filename)
    register_source(filename, text)
    exec(compile(text, filename, "exec", dont_inherit=True), vars(module))
    return module
