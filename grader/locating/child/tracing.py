"""Watch a call: how much work it does, where it goes, and what its expressions hold."""

import ast
import builtins
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from traceback import walk_tb
from types import CodeType, FrameType
from typing import Any

import numpy as np
import torch

from grader.locating.child.functions import LiveFunction
from grader.mutation.scope import ARRAYS, NUMERIC, Facts, Held, Scope
from grader.mutation.source import Source, Span

Place = tuple[str, int]  # a file and a line
_NOTE = "_tensorgrade_note_"
_LINE_STEPS = 3  # a line of the learner's is about as slow as this many calls within a library
_KINDS: dict[Any, str] = {
    bool | np.bool_: "bool",
    int | np.integer: "int",
    float | np.floating: "float",
    type(None): "none",
    dict: "dict",
    list | tuple | range: "sequence",
    Iterator: "iterator",
}


class OutOfSteps(BaseException):
    """Not an `Exception`, which the code might catch."""


class StepCounter:
    """Counts a call's steps, which unlike its seconds are the same on every run."""

    def __init__(self, files: Collection[str], most: int) -> None:
        self.steps = 0
        self.raised_at: Place = "", 0
        self._files = files
        self._most = most

    def run(self, call: Callable[..., Any], *arguments: Any) -> Any:
        earlier = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            return call(*arguments)
        except BaseException as error:
            places = [(f.f_code.co_filename, line) for f, line in walk_tb(error.__traceback__)]
            self.raised_at = next((p for p in places[::-1] if p[0] in self._files), self.raised_at)
            raise
        finally:
            sys.settrace(earlier)

    def _on_call(self, frame: FrameType, *_: Any) -> Any:
        self.steps += 1
        return self._on_line if frame.f_code.co_filename in self._files else None

    def _on_line(self, *_: Any) -> Any:
        self.steps += _LINE_STEPS
        if self.steps > self._most:
            raise OutOfSteps
        return self._on_line


class Follower(StepCounter):
    """Also keeps the lines that ran, and each function's variables as it first returned."""

    def __init__(self, files: Collection[str], most: int) -> None:
        super().__init__(files, most)
        self.lines: set[Place] = set()
        self.variables: dict[CodeType, dict[str, Any]] = {}

    def _on_line(self, *event: Any) -> Any:
        frame, what, _ = event
        self.lines.add((frame.f_code.co_filename, frame.f_lineno))
        if what == "return" and frame.f_code not in self.variables:
            read = {n: frame.f_globals[n] for n in frame.f_code.co_names if n in frame.f_globals}
            constants = {n: value for n, value in read.items() if held(value).kind in NUMERIC}
            self.variables[frame.f_code] = constants | dict(frame.f_locals)
        return super()._on_line()


class Notes:
    """Puts into some routines code that notes what each expression first holds."""

    def __init__(self, sources: dict[LiveFunction, Source]) -> None:
        self._sources = sources
        self._places: list[tuple[LiveFunction, Span]] = []
        self._held: dict[int, Held] = {}
        self._nones: set[int] = set()

    def install(self) -> None:
        vars(builtins)[_NOTE] = self._note
        for routine, source in self._sources.items():
            copy = Source(source.text)
            scope = Scope(copy, routine.function(copy))
            for node in scope.read:
                if (
                    not isinstance(node, ast.Constant)
                    and scope.statement[node] is not scope.function
                ):
                    self._wrap(node, scope.parent[node], len(self._places))
                    self._places.append((routine, copy.span(node)))
            routine.install_tree(copy.tree)

    def facts(
        self, routine: LiveFunction, failing: Sequence[Follower], passing: Sequence[Follower]
    ) -> Facts:
        """What the failing cases reached, and what any case held."""
        lines = {line for run in failing for line in run.lines}
        source = self._sources[routine]
        places = ((self._places[number], held) for number, held in self._held.items())
        nones = frozenset(self._places[n][1] for n in self._nones if self._places[n][0] is routine)
        values = dict.fromkeys(nones, Held("none"))
        values |= {span: held for (owner, span), held in places if owner is routine}
        reached = frozenset(
            source.span(node)[0]
            for node in ast.walk(source.tree)
            if isinstance(node, ast.stmt) and has_run(routine, node, lines)
        )
        variables: dict[str, Any] = {}
        for run in (*failing, *passing):
            for code, found in run.variables.items():
                if routine.holds(code):
                    variables |= {k: v for k, v in found.items() if variables.get(k) is None}
        return Facts(values, reached, dict(_terms(variables, source.text)), nones)

    def _note(self, number: int, value: Any) -> Any:
        if value is None:
            self._nones.add(number)
        elif number not in self._held:
            self._held[number] = held(value)
        return value

    @staticmethod
    def _wrap(node: ast.expr, parent: ast.AST, number: int) -> None:
        name, index = ast.Name(_NOTE, ast.Load()), ast.Constant(number)
        call = ast.Call(name, [index, node], [])
        for each in (name, index, call):
            ast.copy_location(each, node)
        for part, value in ast.iter_fields(parent):
            if value is node:
                setattr(parent, part, call)
            elif isinstance(value, list) and node in value:
                value[value.index(node)] = call


def has_run(routine: LiveFunction, node: ast.stmt, lines: Collection[Place]) -> bool:
    numbers = range(node.lineno, (node.end_lineno or 0) + 1)
    return any((routine.file, routine.first_line - 1 + number) in lines for number in numbers)


def held(value: Any) -> Held:
    if isinstance(value, torch.Tensor):
        return Held("tensor", () if value.is_nested else tuple(value.shape), str(value.dtype))
    if isinstance(value, np.ndarray):
        return Held("array", value.shape, "float64" if value.dtype == float else "")
    return Held(next((kind for each, kind in _KINDS.items() if isinstance(value, each)), "other"))


def _terms(variables: dict[str, Any], text: str) -> Iterator[tuple[str, Held]]:
    quote = "'" if text.count("['") > text.count('["') else '"'
    for name, value in variables.items():
        if not name.isidentifier() or name in ("_", "__class__"):
            continue
        if name == "self":
            own = getattr(value, "__dict__", {})
            stores = [own, *(own.get(each, {}) for each in ("_parameters", "_buffers", "_modules"))]
            found = {k: v for store in stores for k, v in store.items() if not k.startswith("_")}
            yield from ((f"self.{key}", held(item)) for key, item in found.items())
            continue
        yield name, (kind := held(value))
        if kind.kind == "dict" and len(value) < 20:
            for key, item in value.items():
                if isinstance(key, str) and key.isidentifier() and held(item).kind in NUMERIC:
                    yield f"{name}[{quote}{key}{quote}]", held(item)
        elif kind.kind in ARRAYS and _lacks_sizes(name, text):
            axes = range(len(kind.shape)) if len(kind.shape) != 3 else (0, -2, -1)
            yield from ((f"{name}.shape[{axis}]", Held("int")) for axis in axes)


def _lacks_sizes(name: str, text: str) -> bool:
    """Whether an array came from outside the function, which has not named its sizes."""
    is_made_here = re.search(rf"^\s*{name}\s*=", text, re.MULTILINE)
    return not is_made_here and not re.search(rf"=\s*{name}\.(shape|size\(\))\s*($|#)", text, re.M)
