"""A shell for `get_ipython()` to return. It runs the magics that can bear on an answer.

IPython's real shell would take longer to import than a whole grade does.
"""

import builtins
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.loader.child.imports import Imports
from grader.loader.child.notebook import WRITES_A_FILE, file_written_by
from grader.loader.child.program import Program
from grader.loader.child.source import read_program
from grader.loader.child.statements import DISPLAY_HOOK
from grader.loader.child.timed import TimedReplay

# These only show something or set up the kernel, so nothing is lost where they are not run.
_IGNORED_MAGICS = {
    "autoreload",
    "config",
    "load_ext",
    "matplotlib",
    "pinfo",
    "pinfo2",
    "reload_ext",
}


class _NoOp:
    """Any other part of a shell, which takes whatever it is asked and does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _NoOp()

    def __call__(self, *_: object, **__: object) -> None:
        return None


class ZMQInteractiveShell(_NoOp):
    """Stands in for a Jupyter kernel's shell, and has the same names for its public methods.

    The class too is named as a kernel's is, since that is how code finds out that it is in a
    notebook.
    """

    __module__ = "ipykernel.zmqshell"

    def __init__(
        self, namespace: dict[str, Any], replay: TimedReplay, imports: Imports | None
    ) -> None:
        self.user_ns = self.user_global_ns = namespace
        self.config: dict[str, Any] = {"IPKernelApp": {}}
        self._replay = replay
        self._imports = imports
        self._displayed: object = namespace.setdefault("_", "")
        self._last_folder = os.getcwd()
        self._written: dict[str, str] = {}  # the real path of each file, by the name given to it
        self._unwritten = _Unwritten(replay)

    def install(self) -> None:
        """Provide `get_ipython`, `display` and the other built-in names that a kernel has."""
        finder = sys.modules["IPython.core.getipython"] = ModuleType("IPython.core.getipython")
        vars(finder).update(get_ipython=lambda: self)
        vars(builtins).update(
            get_ipython=lambda: self, display=lambda *shown, **_: print(*shown), __IPYTHON__=True
        )
        vars(builtins)[DISPLAY_HOOK] = self._display_hook

    def take_from_written_files(self, answers: Sequence[str], program: Program) -> None:
        """Import any answer that the notebook only wrote to a file."""
        for name in answers:
            if name not in self.user_ns and not self._replay.why_unbound(name):
                for path, cell in reversed(program.written.items()):
                    if path in self._written and name in Program(path, [cell]).definitions:
                        self._run_file(path, {"__name__": Path(path).stem}, taking=[name])
                        break

    def _display_hook(self, value: object) -> None:
        """Keep the value that ends a cell as `_`, unless the user has assigned `_` themselves."""
        is_users_own = self.user_ns.get("_", self._displayed) is not self._displayed
        if value is not None and not is_users_own:
            self.user_ns["_"] = self._displayed = value

    def system(self, command: str) -> None:
        self._replay.not_run("Shell commands are not run.")

    def getoutput(self, command: str, **_: object) -> list[str]:
        self.system(command)
        return []

    def magic(self, line: str) -> object:
        """Run a line magic, as notebooks that were exported before IPython 5 ask for one."""
        name, _, rest = line.removeprefix("%").partition(" ")
        return self.run_line_magic(name, rest)

    def run_line_magic(self, name: str, line: str) -> object:
        if name in ("env", "set_env") and len(pair := line.replace("=", " ", 1).split(None, 1)) > 1:
            os.environ[pair[0]] = self._expanded(pair[1].strip())
        elif name == "reset" and line.strip() in ("-f", "-sf", "-s -f"):
            for key in [key for key in self.user_ns if not key.startswith("__")]:
                del self.user_ns[key]
        elif name == "pwd":
            return os.getcwd()
        elif name == "cd":
            self._change_folder(self._words(line))
        elif name == "mkdir":
            for word in self._words(line):
                if not word.startswith("-"):
                    os.makedirs(word, exist_ok=True)
        elif name == "run":
            self._run(self._words(line))
        elif name not in _IGNORED_MAGICS:
            self._replay.not_run(f"%{name} is not run.")
        return None

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in WRITES_A_FILE:
            self._write(*file_written_by(self._expanded(line)), cell)
        else:
            self._replay.not_run(f"%%{name} is not run.")

    def _expanded(self, line: str) -> str:
        """Put the values of the notebook's variables in place of `$name` and `{name}`."""
        if "$" not in line and "{" not in line:
            return line
        formatter = import_module("IPython.utils.text").DollarFormatter()
        try:
            return str(formatter.vformat(line, [], dict(self.user_ns)))
        except Exception:  # IPython too leaves such a line as it is.
            return line

    def _words(self, line: str) -> list[str]:
        return shlex.split(self._expanded(line), comments=True)

    def _change_folder(self, words: list[str]) -> None:
        folder = " ".join(word for word in words if word != "-q") or "~"
        before = os.getcwd()
        os.chdir(self._last_folder if folder == "-" else os.path.expanduser(folder))
        self._last_folder = before

    def _write(self, name: str, appends: bool, text: str) -> None:
        """Do what `%%writefile` does. A module that cannot be written is kept in memory."""
        path = Path(name).absolute()
        self._written[name] = str(path)
        try:
            before = path.read_text("utf-8") if appends and path.exists() else ""
            path.unlink(missing_ok=True)  # A file that was handed in can be replaced, not changed.
            path.write_text(before + text, "utf-8")
        except OSError:
            if path.suffix != ".py":
                raise
            self._unwritten.write(path, appends, text)
        invalidate_caches()
        if self._imports:
            self._imports.make_way_for(path.name)

    def _run(self, words: list[str]) -> None:
        """Do what `%run [-i] [-n] FILE [ARGUMENT]...` does."""
        start = next((n for n, word in enumerate(words) if not word.startswith("-")), len(words))
        options, arguments = set(words[:start]), words[start:]
        if not arguments or options - {"-i", "-n", "-t", "-e", "-G"}:
            self._replay.not_run("This form of %run is not run.")
            return
        name = arguments[0]
        if not os.path.isfile(name) and not name.endswith((".py", ".ipynb")):
            name += ".py"
        with ExitStack() as undo:
            undo.callback(setattr, sys, "argv", sys.argv)
            sys.argv = [name, *arguments[1:]]
            if "-i" in options or name.endswith(".ipynb"):
                self._run_file(name, self.user_ns, taking=())
            else:
                self._run_file(
                    name, {"__name__": Path(name).stem if "-n" in options else "__main__"}
                )

    def _run_file(
        self, name: str, namespace: dict[str, Any], taking: Sequence[str] | None = None
    ) -> None:
        """Run a file in a namespace, and copy these names from it, or all, to the notebook's."""
        path = os.path.abspath(name) if os.path.isfile(name) else self._written.get(name, name)
        program = self._unwritten.program(Path(path)) or self._read(path)
        namespace.setdefault("__file__", path)
        if namespace["__name__"] not in sys.modules:  # A dataclass looks its module up.
            sys.modules[namespace["__name__"]] = sys.modules["__main__"]
        sys.path.insert(0, folder := os.path.dirname(path))
        try:
            self._replay.show(program, path)
            self._replay.run(program, namespace)
        finally:
            sys.path.remove(folder)
        names = [key for key in namespace if not key.startswith("__")] if taking is None else taking
        self.user_ns.update({key: namespace[key] for key in names if key in namespace})

    def _read(self, path: str) -> Program:
        if self._imports:
            return self._imports.read(path)
        return read_program(Path(path).read_bytes(), os.path.basename(path), is_decoded=False)


class _Unwritten:
    """Holds the modules that `%%writefile` could not write, so that they can still be imported."""

    def __init__(self, replay: TimedReplay) -> None:
        self._replay = replay
        self._texts: dict[str, str] = {}  # by the module's name

    def write(self, path: Path, appends: bool, text: str) -> None:
        if not self._texts:
            sys.meta_path.insert(0, self)
        self._texts[path.stem] = (self._texts.get(path.stem, "") if appends else "") + text

    def program(self, path: Path) -> Program | None:
        if path.stem not in self._texts:
            return None
        return read_program(self._texts[path.stem].encode(), f"{path.stem}.py", is_decoded=True)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._texts else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Let Python make it."""

    def exec_module(self, module: ModuleType) -> None:
        program = self.program(Path(f"{module.__name__}.py"))
        assert program
        self._replay.show(program, None)
        self._replay.run(program, vars(module))
