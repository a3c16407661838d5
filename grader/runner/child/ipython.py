"""What a notebook has of IPython: its syntax, and a shell for `get_ipython()` to return."""

import builtins
import os
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

from grader.runner.child.program import Cell

DISPLAY_HOOK = "__display_hook__"
WRITES_A_FILE = ("writefile", "file")
# These only show something or set up the kernel, so nothing is lost where they are not run.
_IDLE = {"autoreload", "config", "load_ext", "matplotlib", "pinfo", "pinfo2", "reload_ext"}


def to_python(cell: str) -> str:
    """The cell as IPython would compile it, with each line in its place."""
    blank_lines = cell.count("\n", 0, len(cell) - len(cell.lstrip()))
    return "\n" * blank_lines + transformer()(cell)


@cache
def transformer() -> Callable[[str], str]:
    """IPython's own. Empty packages stand in while it loads, as the real ones start a shell's
    worth of imports that would take ten times as long as a grade."""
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


def module_of(line: str) -> str:
    """The module that the line of `%%writefile` or `%run` names, if it is a Python file."""
    path = PurePosixPath(line.strip().rpartition(" ")[2].strip("'\""))
    return path.stem if path.suffix == ".py" else ""


def write_file(files: dict[str, Cell], line: str, text: str) -> Cell:
    """Do what `%%writefile` does, but in memory."""
    module = module_of(line)
    appends = module in files and not {"-a", "--append"}.isdisjoint(line.split())
    files[module] = Cell(f"{module}.py", None, files[module].text + text if appends else text)
    files[module].body = []  # it need not parse
    return files[module]


class _Idle:
    """Any other part of a shell, which takes whatever it is asked and does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _Idle()

    def __call__(self, *_: object, **__: object) -> None:
        return None


class ZMQInteractiveShell(_Idle):
    """Named as a kernel's is, since that is how code finds out that it is in a notebook."""

    __module__ = "ipykernel.zmqshell"

    def __init__(self, namespace: dict[str, Any], not_run: Callable[[str], None]) -> None:
        self.user_ns = self.user_global_ns = namespace
        self.config: dict[str, Any] = {"IPKernelApp": {}}
        self._not_run = not_run
        self._displayed: object = namespace.setdefault("_", "")
        self.files: dict[str, Cell] = {}  # modules that it has written

    def install(self) -> None:
        finder = sys.modules["IPython.core.getipython"] = ModuleType("IPython.core.getipython")
        vars(finder).update(get_ipython=lambda: self)
        vars(builtins).update(
            get_ipython=lambda: self, display=lambda *shown, **_: print(*shown), __IPYTHON__=True
        )
        vars(builtins)[DISPLAY_HOOK] = self._keep

    def _keep(self, value: object) -> None:
        is_users_own = self.user_ns.get("_", self._displayed) is not self._displayed
        if value is not None and not is_users_own:
            self.user_ns["_"] = self._displayed = value

    def system(self, command: str) -> None:
        self._not_run("Shell commands are not run.")

    def getoutput(self, command: str, **_: object) -> list[str]:
        self.system(command)
        return []

    def run_line_magic(self, name: str, line: str) -> None:
        words = line.replace("=", " ", 1).split(maxsplit=1)
        if name in ("env", "set_env") and len(words) == 2:
            os.environ[words[0]] = words[1].strip()
        elif name == "reset" and line.strip() in ("-f", "-sf", "-s -f"):
            for key in [key for key in self.user_ns if not key.startswith("__")]:
                del self.user_ns[key]
        elif name not in _IDLE:
            self._not_run(f"%{name} is not run.")

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in WRITES_A_FILE and module_of(line):
            write_file(self.files, line, cell)
        else:
            self._not_run(f"%%{name} is not run.")
