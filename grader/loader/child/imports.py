"""Set Python's own import system up for a submission's folder.

Python finds the files, and makes their modules and packages. This module only says where to look,
moves aside any loaded module that one of the student's would replace in plain Python, and has each
file run by the loader, so that its messages carry the name that the student knows it by.
"""

import os
import posixpath
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib import import_module, machinery
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.loader.child.program import Program
from grader.loader.child.source import read_program
from grader.model.submission import NOTEBOOK_BYTES, folders_of
from grader.tracebacks.failures import TOP_PACKAGE

Execute = Callable[[Program, ModuleType], None]
_OWN_PACKAGE = "grader"
_RELATIVE_IMPORT = re.compile(r"^[ \t]*from[ \t]+(\.+)", re.MULTILINE)
# This finds the string literals that are short enough to be paths.
_QUOTED = re.compile(r"""["']([^"'\n\0]{1,200})["']""")
_CHANGES_FOLDER = re.compile(r"chdir|\bcd\b")


class Imports:
    """Makes a submission's files importable, as they were on their author's machine.

    work: the folder that holds the files.
    workspace: a `Workspace`, as JSON.
    execute: runs a parsed file in its module.
    """

    def __init__(self, work: str, workspace: Mapping[str, Any], execute: Execute) -> None:
        self._work = work
        self._sources: Mapping[str, tuple[str, bool]] = workspace["sources"]
        self._place: str = workspace["place"]
        self._is_beside: bool = workspace["is_beside"]
        self._is_script: bool = workspace["is_script"]
        self._execute = execute
        self._installation = list(sys.path)
        self._shadowed = _Shadowed(self._holds)
        self._aliases = _Aliases({name: self._real(f) for name, f in workspace["renamed"].items()})
        self._answer: Program | None = None  # if importing its place is to run it
        self._package: list[str] = []
        self._top_names: set[str] = set()  # of the modules and packages whose files have run

    def install(self, answer: Program) -> None:
        """Set the working folder and the import path as they were when the author ran this."""
        steps = self._place.split("/")[:-1]
        around = [self._real("/".join(steps[:end])) for end in range(len(steps), -1, -1)]
        start, self._package = self._find_package(steps, answer)
        root = self._real("/".join(steps[:start]))
        self._aliases.folders[TOP_PACKAGE] = root
        os.chdir(_working_folder(around, answer) if self._is_script else self._work)
        # A kernel looks in whatever folder is the current one. The other folders around the file
        # come last, since the author may have run it from any of them.
        first = ["", os.getcwd(), root] if answer.is_notebook else [root]
        sys.path[:] = dict.fromkeys([*first, *self._installation, *around])
        sys.path_hooks.insert(0, self._finder_for)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self._shadowed)
        sys.meta_path.append(self._aliases)
        for path in (*self._sources, *(f"{folder}.py" for folder in folders_of(self._sources))):
            self.make_way_for(path)
        if not (self._is_beside or answer.is_notebook):
            self._answer = answer

    def uninstall(self) -> None:
        """Undo `install`, for a child that loads several of the pack's files in turn."""
        for name in self._top_names:
            _remove_with_submodules(name)
        self._shadowed.put_all_back()
        for path in [path for path in sys.path_importer_cache if self._holds(path)]:
            del sys.path_importer_cache[path]
        sys.path[:] = self._installation
        sys.path_hooks.remove(self._finder_for)
        sys.meta_path.remove(self._shadowed)
        sys.meta_path.remove(self._aliases)

    def make_way_for(self, path: str) -> None:
        """Let the file at this path be imported, even if a module of its name has been loaded."""
        folder, _, name = path.removesuffix(".py").rpartition("/")
        is_in_package = f"{folder}/__init__.py" in self._sources
        if not is_in_package or self._real(folder) in sys.path:
            self._shadowed.set_aside(name)

    def with_own_package(self) -> Any:
        """Return a context in which `grader` is ours, even if the student has one."""
        return self._shadowed.temporarily_restored(_OWN_PACKAGE)

    def import_answer(self, answer: Program) -> ModuleType:
        """Run the answer as the module at its place. Any later import of that place gives it."""
        path, package = self._real(self._place), ".".join(self._package)
        stem = posixpath.basename(self._place).rpartition(".")[0]
        name = package if stem == "__init__" else ".".join([*self._package, stem])
        is_importable = bool(name) and "." not in stem and not _cannot_be_shadowed(name)
        if self._answer and is_importable and self._place.endswith(".py"):
            module = import_module(name)
            if getattr(module, "__file__", None) == path:  # A package of its name would win.
                return module

        module = sys.modules["submission"] = ModuleType("submission")
        module.__file__, module.__package__ = path, package
        self._execute(answer, module)
        if is_importable and self._place.endswith(".py"):
            sys.modules[name] = module
            self._top_names.add(name.partition(".")[0])
            parent, _, last = name.rpartition(".")
            if parent in sys.modules:
                setattr(sys.modules[parent], last, module)
        return module

    def read(self, path: str) -> Program:
        """Parse one of the submission's files, which may have been written as it ran."""
        path = os.path.abspath(path)
        if self._answer and path == self._real(self._place):
            return self._answer
        relative = os.path.relpath(path, self._work).replace(os.sep, "/")
        name, is_decoded = self._sources.get(relative, (relative, False))
        with open(path, "rb") as file:
            data = file.read(NOTEBOOK_BYTES + 1)
        is_blank = not data.removeprefix(b"\xef\xbb\xbf").strip()
        return read_program(b"pass" if is_blank else data, name, is_decoded)

    def _find_package(self, steps: list[str], answer: Program) -> tuple[int, list[str]]:
        """Return how many of the answer's folders lie above its package, and the package's name."""
        # A folder with a dot in its name cannot be part of a package's name.
        outermost = max((n for n, step in enumerate(steps, 1) if "." in step), default=0)
        starts = range(outermost, len(steps))
        marked = (n for n in starts if "/".join([*steps[: n + 1], "__init__.py"]) in self._sources)
        start = next(marked, len(steps)) if self._is_script else outermost
        texts = (cell.text for cell in answer.cells if "from ." in cell.text)
        levels = max((len(dots) for t in texts for dots in _RELATIVE_IMPORT.findall(t)), default=0)
        if len(steps) - start < levels:
            start = outermost
        is_deep_enough = len(steps) - start >= levels
        return start, steps[start:] if is_deep_enough else [TOP_PACKAGE, *steps[start:]]

    def _real(self, path: str) -> str:
        return os.path.normpath(f"{self._work}/{path}")

    def _holds(self, path: str) -> bool:
        """Say whether a path lies in the child's own folder, its temporary files included."""
        return f"{os.path.abspath(path)}{os.sep}".startswith(os.path.dirname(self._work) + os.sep)

    def _finder_for(self, folder: str) -> FileFinder:
        """Return a finder that has the loader run a folder's files. This is a `sys.path` hook."""
        if not (self._holds(folder) and os.path.isdir(folder)):
            raise ImportError  # This is how a path hook declines.
        loader: Any = partial(_Loader, self._run_file)
        compiled = machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES
        return FileFinder(os.path.normpath(folder), compiled, (loader, machinery.SOURCE_SUFFIXES))

    def _run_file(self, path: str, module: ModuleType) -> None:
        self._top_names.add(module.__name__.partition(".")[0])
        self._execute(self.read(path), module)


class _Loader(SourceFileLoader):
    def __init__(self, run_file: Callable[[str, ModuleType], None], name: str, path: str) -> None:
        super().__init__(name, path)
        self._run_file = run_file

    def exec_module(self, module: ModuleType) -> None:
        self._run_file(self.path, module)


class _Shadowed:
    """Holds the loaded modules whose names the student also uses, until code imports the name.

    Then the import path decides, as in plain Python. If it leads to no file of the student's,
    the loaded module is put back, and is not run a second time.
    """

    def __init__(self, holds: Callable[[str], bool]) -> None:
        self._holds = holds
        self._kept: dict[str, dict[str, ModuleType]] = {}  # each with its submodules

    def set_aside(self, name: str) -> None:
        if name in sys.modules and name not in self._kept and not _cannot_be_shadowed(name):
            spec = getattr(sys.modules[name], "__spec__", None)
            if not (spec and self.is_students(spec)):
                self._kept[name] = _remove_with_submodules(name)

    def put_all_back(self) -> None:
        while self._kept:
            sys.modules.update(self._kept.popitem()[1])

    @contextmanager
    def temporarily_restored(self, name: str) -> Iterator[None]:
        """Within this context, the name gives the module that was set aside, not the student's."""
        if name not in self._kept:
            yield
            return
        students = _remove_with_submodules(name)
        sys.modules.update(self._kept[name])
        try:
            yield
        finally:
            _remove_with_submodules(name)
            sys.modules.update(students)

    def is_students(self, spec: ModuleSpec) -> bool:
        if spec.has_location:
            return self._holds(spec.origin or "")
        return any(map(self._holds, spec.submodule_search_locations or ()))

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._kept:
            return None
        # The author's Python did not have this grader, so even a bare folder of its name won there.
        path = list(filter(self._holds, sys.path)) if name == _OWN_PACKAGE else None
        spec = PathFinder.find_spec(name, path)
        return spec if spec and self.is_students(spec) else ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Let Python make a blank one, which `exec_module` replaces."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules.update(self._kept.pop(module.__name__))


class _Aliases:
    """Lets a folder be imported as a package of another name, if nothing else has that name."""

    def __init__(self, folders: dict[str, str]) -> None:
        self.folders = folders

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.folders:
            return None
        folder = self.folders[name]
        spec = ModuleSpec(name, None)
        if initial := PathFinder.find_spec("__init__", [folder]):
            spec.loader, spec.origin, spec.has_location = initial.loader, initial.origin, True
        spec.submodule_search_locations = [folder]
        return spec


def _cannot_be_shadowed(name: str) -> bool:
    """Say whether Python would find this module before it looks in any folder."""
    is_frozen = machinery.FrozenImporter.find_spec(name) is not None
    return is_frozen or name in (*sys.builtin_module_names, "__main__", "encodings")


def _remove_with_submodules(name: str) -> dict[str, ModuleType]:
    names = [each for each in sys.modules if each == name or each.startswith(f"{name}.")]
    return {each: sys.modules.pop(each) for each in names}


def _working_folder(around: list[str], answer: Program) -> str:
    """Return the file's own folder, unless more of the paths that it quotes exist in an outer one.

    around: the folders around the file, its own first.
    """
    text = "\n".join(cell.text for cell in answer.cells)
    if len(around) == 1 or _CHANGES_FOLDER.search(text):
        return around[0]
    quoted = set(_QUOTED.findall(text))
    return max(around, key=lambda top: sum(os.path.exists(Path(top, path)) for path in quoted))
