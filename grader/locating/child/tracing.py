"""Watches a call: how many steps it takes, which lines it runs, and what its expressions hold."""

import ast
import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from traceback import walk_tb
from types import CodeType, FrameType
from typing import Any

import numpy as np
import torch

from grader.locating.child.functions import LiveFunction
from grader.mutation.scope import ARRAYS, NUMERIC, Observations, Scope, ValueSummary
from grader.mutation.source import Source, Span

Place = tuple[str, int]  # a file and a line
_RECORD_BUILTIN = "_tensorgrade_note_"  # the name by which rewritten code calls the recorder
_STEPS_PER_LINE = 3  # A line of the learner's is about as slow as this many calls within a library.
# Edits may use the items of a dict that is shorter than this. Each item multiplies the edits, and a
# longer dict is more likely to be data than a set of options.
_LONG_DICT = 20
_KINDS: dict[Any, str] = {  # The first match counts, since a bool is also an int.
    bool | np.bool_: "bool",
    int | np.integer: "int",
    float | np.floating: "float",
    type(None): "none",
    dict: "dict",
    list | tuple | range: "sequence",
    Iterator: "iterator",
}


class OutOfSteps(BaseException):
    """Stops a call at its step limit. It is not an `Exception`, which the code might catch."""


class StepCounter:
    """Counts a call's steps, which unlike its seconds are the same on every run.

    Each call of a Python function is one step, and each line that runs in `files` is several. The
    grader's own functions count too, if they run within the call.
    """

    def __init__(self, files: Collection[str], step_limit: int) -> None:
        self.steps = 0
        self.raised_at: Place = "", 0  # the innermost line in `files`, if the call raised
        self._files = files
        self._step_limit = step_limit

    def run(self, call: Callable[..., Any], *arguments: Any) -> Any:
        """Make the call and return its result. Raises `OutOfSteps`, or what the call raises."""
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
        self.steps += _STEPS_PER_LINE
        if self.steps > self._step_limit:
            raise OutOfSteps
        return self._on_line


class RunRecorder(StepCounter):
    """Also records the lines that ran, and each function's variables when it first ended.

    Those variables include the global numbers and arrays that the function names.
    """

    def __init__(self, files: Collection[str], step_limit: int) -> None:
        super().__init__(files, step_limit)
        self.lines: set[Place] = set()
        self.variables: dict[CodeType, dict[str, Any]] = {}
        self.callers: defaultdict[CodeType, set[Place]] = defaultdict(set)  # among `files`

    def _on_call(self, frame: FrameType, *_: Any) -> Any:
        caller = frame.f_back
        is_own = frame.f_code.co_filename in self._files
        if is_own and caller and caller.f_code.co_filename in self._files:
            self.callers[frame.f_code].add((caller.f_code.co_filename, caller.f_lineno))
        return super()._on_call(frame)

    def _on_line(self, *trace_arguments: Any) -> Any:
        frame, event, _ = trace_arguments
        code = frame.f_code
        self.lines.add((code.co_filename, frame.f_lineno))
        if event == "return" and code not in self.variables:
            constants = {
                name: frame.f_globals[name]
                for name in code.co_names
                if name in frame.f_globals and _summarise(frame.f_globals[name]).kind in NUMERIC
            }
            self.variables[code] = constants | dict(frame.f_locals)
        return super()._on_line()


class ValueRecorder:
    """Records the kind and shape of the first value, other than None, of each expression.

    It rewrites functions so that each expression `x` becomes a call like `record(7, x)`, where 7 is
    that expression's number.

    sources: the text of each function to rewrite.
    """

    def __init__(self, sources: dict[LiveFunction, Source]) -> None:
        self._sources = sources
        self._expressions: list[tuple[LiveFunction, Span]] = []  # by number
        self._first_values: dict[int, ValueSummary] = {}
        self._ever_none: set[int] = set()

    def install(self) -> None:
        """Give the functions their rewritten code, which stays until a patch is installed."""
        vars(builtins)[_RECORD_BUILTIN] = self._record
        for function, source in self._sources.items():
            copy = Source(source.text)  # The families need the original's tree unchanged.
            scope = Scope(copy, function.definition(copy))
            for node in scope.read:
                is_in_signature = scope.statement[node] is scope.function
                if not isinstance(node, ast.Constant) and not is_in_signature:
                    self._wrap(node, scope.parent[node], len(self._expressions))
                    self._expressions.append((function, copy.span(node)))
            function.install_tree(copy.tree)

    def facts(
        self, function: LiveFunction, failing: Sequence[RunRecorder], passing: Sequence[RunRecorder]
    ) -> Observations:
        """Return what the runs showed of one function, for the families of edits.

        Values come from every run, but only a failing run makes a statement count as reached.
        """
        source = self._sources[function]
        spans = {
            number: span
            for number, (owner, span) in enumerate(self._expressions)
            if owner is function
        }
        nones = frozenset(spans[number] for number in self._ever_none if number in spans)
        values = dict.fromkeys(nones, ValueSummary("none"))
        for number, held in self._first_values.items():
            if number in spans:
                values[spans[number]] = held
        lines = {line for run in failing for line in run.lines}
        reached = frozenset(
            source.span(node)[0]
            for node in ast.walk(source.tree)
            if isinstance(node, ast.stmt) and has_run(function, node, lines)
        )
        # Each variable keeps the first value that is not None.
        variables: dict[str, Any] = {}
        for run in (*failing, *passing):
            for code, found in run.variables.items():
                if function.contains(code):
                    variables |= {k: v for k, v in found.items() if variables.get(k) is None}
        return Observations(values, reached, dict(_terms(variables, source.text)), nones)

    def _record(self, number: int, value: Any) -> Any:
        if value is None:
            self._ever_none.add(number)
        elif number not in self._first_values:
            self._first_values[number] = _summarise(value)
        return value

    @staticmethod
    def _wrap(node: ast.expr, parent: ast.AST, number: int) -> None:
        """Replace a node, within its parent, by a call that records its value."""
        name, index = ast.Name(_RECORD_BUILTIN, ast.Load()), ast.Constant(number)
        call = ast.Call(name, [index, node], [])
        for each in (name, index, call):
            ast.copy_location(each, node)
        for part, value in ast.iter_fields(parent):
            if value is node:
                setattr(parent, part, call)
            elif isinstance(value, list) and node in value:
                value[value.index(node)] = call


def has_run(function: LiveFunction, statement: ast.stmt, lines: Collection[Place]) -> bool:
    """Say whether any line of one of a function's statements is among the lines that ran."""
    numbers = range(statement.lineno, (statement.end_lineno or 0) + 1)
    return any((function.file, function.first_line - 1 + number) in lines for number in numbers)


def _summarise(value: Any) -> ValueSummary:
    """Return the kind of a value and, for an array or a tensor, its shape and dtype."""
    if isinstance(value, torch.Tensor):
        return ValueSummary(
            "tensor", () if value.is_nested else tuple(value.shape), str(value.dtype)
        )
    if isinstance(value, np.ndarray):
        return ValueSummary("array", value.shape, "float64" if value.dtype == float else "")
    return ValueSummary(
        next((kind for each, kind in _KINDS.items() if isinstance(value, each)), "other")
    )


def _terms(variables: dict[str, Any], text: str) -> Iterator[tuple[str, ValueSummary]]:
    """Yield the code and the summary of each value that an edit may bring into a function.

    These are its variables, the attributes of `self`, the numeric items of short dicts, and the
    sizes of arrays that have no names yet.

    text: the function's text.
    """
    quote = "'" if text.count("['") > text.count('["') else '"'  # the learner's own habit
    for name, value in variables.items():
        if not name.isidentifier() or name in ("_", "__class__"):
            continue
        if name == "self":
            # An `nn.Module` keeps most of its attributes in these three dicts.
            own = getattr(value, "__dict__", {})
            stores = [own, *(own.get(each, {}) for each in ("_parameters", "_buffers", "_modules"))]
            public = {k: v for store in stores for k, v in store.items() if not k.startswith("_")}
            yield from ((f"self.{key}", _summarise(item)) for key, item in public.items())
            continue
        held = _summarise(value)
        yield name, held
        if held.kind == "dict" and len(value) < _LONG_DICT:
            for key, item in value.items():
                if isinstance(key, str) and key.isidentifier() and _summarise(item).kind in NUMERIC:
                    yield f"{name}[{quote}{key}{quote}]", _summarise(item)
        elif held.kind in ARRAYS and _has_unnamed_sizes(name, text):
            axes = (0, -2, -1) if len(held.shape) == 3 else range(len(held.shape))
            yield from ((f"{name}.shape[{axis}]", ValueSummary("int")) for axis in axes)


def _has_unnamed_sizes(name: str, text: str) -> bool:
    """Say whether an array came from outside a function that never unpacks its shape."""
    is_made_here = re.search(rf"^\s*{name}\s*=", text, re.MULTILINE)
    is_unpacked = re.search(rf"=\s*{name}\.(shape|size\(\))\s*($|#)", text, re.MULTILINE)
    return not is_made_here and not is_unpacked
