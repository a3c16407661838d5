"""Records the values that a run computes, and which earlier values each was computed from.

The functions that ran are rewritten so that each expression `x` becomes `read(7, x)`, and each
statement is followed by `wrote(7, ...)` with whatever it assigned or changed. Here 7 is the
statement's number. Values are followed by identity, so it makes no difference whether they travel
through arguments, attributes or a cache.
"""

import ast
import builtins
import copy
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch

from grader.locating.child.functions import LiveFunction
from grader.mutation.source import Source

_RECORDER = "_tensorgrade_values_"  # the built-in name by which rewritten code finds the recorder
# These bound the time that recording takes, and the size of the reply. The cases are small, so only
# code that is far off reaches them. It then gets no traced line.
_MOST_VALUES = 6000
_MOST_NUMBERS = 100_000
_LARGEST_VALUE = 5000  # numbers. A larger value is followed, but is not compared
_MOST_ITEMS = 40  # of one list, tuple or dict
_LONGEST_NAME = 60  # in characters

_ARRAYS = (np.ndarray, torch.Tensor)
_LEAVES = (*_ARRAYS, int, float, np.number, np.bool_)


@dataclass(frozen=True)
class _Statement:
    file: str
    line: int
    code: str  # the text of that line
    is_return: bool


class TooManyValues(BaseException):
    """Ends a run that has filled the record. The code cannot catch it as an `Exception`."""


class Recorder:
    """Rewrites some functions, and then records one run of them at a time.

    of_every_expression: record the value of each expression, and not only what statements assign.
    """

    def __init__(self, functions: Iterable[LiveFunction], *, of_every_expression: bool) -> None:
        self._statements: list[_Statement] = []
        self._of_every_expression = of_every_expression
        self.start()
        vars(builtins)[_RECORDER] = self
        for function in functions:
            source = Source(function.text)
            _Rewriter(function, self._statements).visit(function.definition(source))
            function.install_tree(ast.fix_missing_locations(source.tree))

    def start(self) -> None:
        """Forget the last run."""
        self._rows: list[list[Any]] = []  # one for each value, as `trace.TracedValue` reads it
        self._numbers: list[np.ndarray[Any, Any]] = []
        self._count = 0  # of the numbers
        self._kept: list[object] = []  # Keeping each object alive keeps its identity its own.
        self._made_as: dict[object, int] = {}  # the row of each value, by its `_identity`
        self._changed_as: dict[int, int] = {}  # the last row to write to each array's memory
        self._born_as: dict[int, int] = {}  # the first row that lay in each array's memory
        self._given: set[object] = set()  # the identities of the values that came from outside
        self._sources: defaultdict[int, set[int]] = defaultdict(set)  # of each running statement
        # The unnamed values that statements have made, in case they are passed to another function.
        self._unnamed: dict[object, tuple[int, set[int]]] = {}
        self._last_statement: int | None = None

    def reply(self) -> tuple[dict[str, Any], list[bytes]]:
        """Return the header and the payload that describe the run."""
        header = {
            "statements": [list(vars(each).values()) for each in self._statements],
            "values": self._rows,
            "last": self._last_statement,
            # If the run raised, this is what the unfinished statements had read.
            "reading": {str(number): sorted(rows) for number, rows in self._sources.items()},
        }
        return header, [each.tobytes() for each in self._numbers]

    def read(self, statement: int, value: Any, name: str = "", is_whole: bool = True) -> Any:
        """Note that a statement has evaluated an expression, and return its value.

        name: the expression, if it is a plain variable.
        is_whole: whether the value is used whole, and not just to get an item or an attribute.
        """
        self._last_statement = statement
        sources = self._sources[statement]
        for _, leaf in _leaves("", value) if is_whole or _is_leaf(value) else ():
            identity = _identity(leaf, name)
            maker, its_sources = self._unnamed.get(identity, (statement, set()))
            if identity not in self._made_as and maker != statement:
                self._add(maker, "", leaf, its_sources)
            memory = _memory(leaf)
            made = self._made_as.get(identity, self._born_as.get(memory) if name else None)
            sources.update(row for row in (made, self._changed_as.get(memory)) if row is not None)
            if made is None and name and isinstance(leaf, _ARRAYS):
                self._given.add(identity)
                self._kept.append(leaf)
            elif made is None and not name:
                if self._of_every_expression and not isinstance(leaf, int):
                    self._add(statement, "", leaf, set())
                elif isinstance(leaf, _ARRAYS) and math.prod(leaf.shape) <= _LARGEST_VALUE:
                    self._unnamed[identity] = statement, set(sources)
                    self._kept.append(leaf)
        return value

    def wrote(self, statement: int, name: str, value: Any, within: Any = None) -> Any:
        """Note that a statement has assigned or returned a value, and return the value.

        within: the array that was changed in place, if any. The value is then all or part of it.
        """
        self._last_statement = statement
        for path, leaf in _leaves(name, value):
            identity = _identity(leaf, path)
            is_changed = isinstance(within, _ARRAYS) and not self._is_as_recorded(identity, leaf)
            is_new = identity not in self._made_as and identity not in self._given
            if is_changed or is_new or not isinstance(leaf, _ARRAYS):
                row = self._add(statement, path, leaf, self._sources[statement])
                if is_changed and _memory(within):
                    self._changed_as[_memory(within)] = row
        return value

    def end(self, statement: int, value: Any = None) -> Any:
        """Note that a statement has ended, and return the value."""
        self._sources.pop(statement, None)
        return value

    def _is_as_recorded(self, identity: object, leaf: Any) -> bool:
        """Say whether a value still has the numbers that it had, as after `print(x)`."""
        row = self._made_as.get(identity)
        return row is not None and np.array_equal(self._numbers[row], _as_numpy(leaf).ravel())

    def _add(self, statement: int, name: str, leaf: Any, sources: set[int]) -> int:
        """Record a value, and return its row."""
        if len(self._rows) >= _MOST_VALUES or self._count > _MOST_NUMBERS:
            raise TooManyValues
        array = _as_numpy(leaf)
        numbers = array.astype(np.float64).ravel() if array.size <= _LARGEST_VALUE else np.empty(0)
        shape = list(array.shape) if isinstance(leaf, _ARRAYS) else None
        kind = array.dtype.name
        row = self._made_as[_identity(leaf, name)] = len(self._rows)
        self._rows.append(
            [statement, name[:_LONGEST_NAME], shape, kind, numbers.size, sorted(sources)]
        )
        if memory := _memory(leaf):
            self._born_as.setdefault(memory, row)
        self._numbers.append(numbers)
        self._count += numbers.size
        self._kept.append(leaf)
        return row


def _is_leaf(value: Any) -> bool:
    return isinstance(value, _LEAVES)


def _leaves(name: str, value: Any, depth: int = 2) -> Iterator[tuple[str, Any]]:
    """Yield the arrays and numbers that a value is or holds, each with the code that names it."""
    if _is_leaf(value):
        yield name, value
    elif depth and isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in islice(items, _MOST_ITEMS):
            yield from _leaves(name and f"{name}[{key!r}]", item, depth - 1)


def _identity(leaf: Any, name: str) -> object:
    """Return what tells a value from others. Python shares its small ints, so those go by name."""
    return (name, leaf) if isinstance(leaf, int) else id(leaf)


def _memory(leaf: Any) -> int:
    """Return a number that is the same for all the views of one array, and 0 for anything else."""
    if isinstance(leaf, torch.Tensor):
        with suppress(RuntimeError):  # A sparse tensor has no storage, nor has one within `vmap`.
            return leaf.untyped_storage().data_ptr()
    if isinstance(leaf, np.ndarray):
        return id(leaf if leaf.base is None else leaf.base)
    return 0


def _as_numpy(leaf: Any) -> np.ndarray[Any, Any]:
    """Return a value as an array of real numbers, which is empty if it cannot be read as one."""
    try:
        array = leaf.numpy(force=True) if isinstance(leaf, torch.Tensor) else np.asarray(leaf)
    except (TypeError, RuntimeError):  # NumPy lacks its dtype, or it lies within a transform.
        return np.empty(0)
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    return array if array.dtype.kind in "fiub" else np.empty(0)


class _Rewriter(ast.NodeTransformer):
    """Rewrites one function's tree in place, and appends its statements to `statements`."""

    def __init__(self, function: LiveFunction, statements: list[_Statement]) -> None:
        self._function = function
        self._statements = statements

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr | ast.Return):
            return self._rewritten(node) if node.value else node
        if isinstance(node, ast.If | ast.While | ast.Assert):
            node.test = self._recorded(node, node.test)
        elif isinstance(node, ast.For):
            node.iter = self._recorded(node, node.iter)
        return node if isinstance(node, ast.expr) else self.generic_visit(node)

    def _number(self, statement: ast.stmt) -> int:
        function, line = self._function, statement.lineno
        code, is_return = function.lines[line - 1].rstrip(), isinstance(statement, ast.Return)
        self._statements.append(
            _Statement(function.file, function.first_line - 1 + line, code, is_return)
        )
        return len(self._statements) - 1

    def _recorded(self, statement: ast.stmt, header: ast.expr) -> ast.expr:
        """Return the expression at the head of a compound statement, rewritten."""
        number = self._number(statement)
        return _call("end", number, _reading(number, header))

    def _rewritten(self, node: Any) -> list[ast.stmt]:
        """Return the statements that take the place of a simple statement."""
        number = self._number(node)
        if isinstance(node, ast.Return):
            written = _call("wrote", number, "", _reading(number, node.value))
            node.value = _call("end", number, written)
            return [node]
        targets = list(_targets(node))
        # A target that is changed in place, and its indexes, are among the statement's sources.
        before = [
            _call("read", number, each, ast.unparse(each))
            for target, within in targets
            if within or isinstance(node, ast.AugAssign)
            for each in _names_in(target, is_read=isinstance(node, ast.AugAssign))
        ]
        after = [
            _call("wrote", number, ast.unparse(target), _loaded(target), within and _loaded(within))
            for target, within in targets
        ]
        node.value = _reading(number, node.value)
        ending = ast.copy_location(ast.Expr(_call("end", number)), node)
        return [*(_tried(c, node) for c in before), node, *(_tried(c, node) for c in after), ending]


def _targets(node: Any) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    """Yield what a statement assigns or changes, each with the array that it changes in place."""
    if isinstance(node, ast.Expr):
        # A bare call, as in `x.mul_(2)` or `np.add.at(x, ...)`, is made to change something.
        call: Any = node.value
        changed = []
        while isinstance(call, ast.Call):
            changed, call = call.args[:1], getattr(call.func, "value", None)
        if call and (ast.unparse(call).partition(".")[0] not in ("np", "torch", "nn")):
            changed = [call]
        yield from ((each, each) for each in changed if _is_safe_to_repeat(each))
        return
    waiting = list(node.targets) if isinstance(node, ast.Assign) else [node.target]
    for target in waiting:  # The list grows as tuples are taken apart.
        if isinstance(target, ast.Tuple | ast.List):
            waiting += target.elts
        elif isinstance(target, ast.Starred):
            waiting.append(target.value)
        elif isinstance(target, ast.Subscript) and _is_safe_to_repeat(target.value):
            is_safe = _is_safe_to_repeat(target)
            yield (target if is_safe else target.value), target.value
        elif _is_safe_to_repeat(target):
            is_in_place = isinstance(node, ast.AugAssign) or getattr(target, "attr", "") == "data"
            yield target, target if is_in_place else None


def _is_safe_to_repeat(node: ast.expr) -> bool:
    """Say whether evaluating an expression a second time can be trusted to change nothing."""
    unsafe = (ast.Call, ast.NamedExpr, ast.Yield, ast.Await, ast.Starred)
    return not any(isinstance(each, unsafe) for each in ast.walk(node))


def _names_in(target: ast.expr, *, is_read: bool) -> Iterator[ast.expr]:
    """Yield expressions for the old value of a target, and for the variables in its indexes.

    is_read: whether the statement reads the item itself. If not, that could add a key to a dict.
    """
    yield _loaded(target.value if isinstance(target, ast.Subscript) else target)
    if isinstance(target, ast.Subscript):
        if is_read:
            yield _loaded(target)
        yield from (_loaded(each) for each in ast.walk(target.slice) if isinstance(each, ast.Name))


def _loaded(target: ast.expr) -> ast.expr:
    """Return an expression that reads what a target has been assigned."""
    loaded: Any = copy.deepcopy(target)
    loaded.ctx = ast.Load()
    return loaded  # type: ignore[no-any-return]


def _reading(number: int, node: Any, *, is_whole: bool = True) -> Any:
    """Return an expression, rewritten so that it and each of its parts is passed to `read`."""
    if isinstance(node, ast.JoinedStr | ast.Constant) or not isinstance(node, ast.AST):
        return node
    # To use a tensor's shape or dtype is not to use its values.
    is_about_form = getattr(node, "attr", "") in ("shape", "size", "ndim", "dtype", "device")
    name = node.id if isinstance(node, ast.Name) else ""
    for field, old in () if is_about_form else ast.iter_fields(node):
        is_base = field == "value" and isinstance(node, ast.Attribute | ast.Subscript)
        if isinstance(old, list):
            setattr(node, field, [_reading(number, each) for each in old])
        elif not (field == "func" and isinstance(old, ast.Name)):  # `super` must be called bare.
            setattr(node, field, _reading(number, old, is_whole=not is_base))
    is_value = isinstance(node, ast.expr) and not isinstance(node, ast.Slice | ast.Starred)
    is_display = isinstance(node, ast.Tuple | ast.List | ast.Dict)
    if not is_value or is_display or isinstance(getattr(node, "ctx", None), ast.Store):
        return node
    return ast.copy_location(_call("read", number, node, name, is_whole), node)


def _call(method: str, *arguments: Any) -> ast.Call:
    """Return a call of one of the recorder's methods. Plain arguments become constants."""
    function = ast.Attribute(ast.Name(_RECORDER, ast.Load()), method, ast.Load())
    nodes = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(function, nodes, [])


def _tried(call: ast.Call, beside: ast.stmt) -> ast.stmt:
    """Return a statement that makes a call, and leaves any error to the code that is recorded."""
    handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [ast.Pass()])
    return ast.copy_location(ast.Try([ast.Expr(call)], [handler], [], []), beside)
