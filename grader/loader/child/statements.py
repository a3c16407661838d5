"""Split a program into its top-level statements, each compiled by itself.

Those within an `if`, a `with` or a `try` count too, so that a slow one can be cut short while its
neighbours run: `if __name__ == "__main__":` often holds both the settings and the training.
"""

import ast
import copy
import dis
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any

from grader.loader.child.program import (
    Cell,
    Definition,
    Program,
    attempted_names,
    compile_or_refuse,
)
from grader.loader.plan import Key
from grader.model.faults import Refused
from grader.runner.child.modules import FUTURE_FLAGS

DISPLAY_HOOK = "__display_hook__"
RUN_INNER = "__run_statement__"  # An outer statement calls this built-in to run an inner one.
_SPLIT = ast.If | ast.With | ast.Try | ast.Match


@dataclass(eq=False)
class Statement:
    """One statement that is run, and may be timed, by itself.

    node: the statement as it was written. It is None for a whole cell that does not parse.
    outer: the `if`, `with`, `try` or `match` that it was split from, if any.
    inner: the statements that were split from it.
    """

    cell: Cell
    key: Key
    namespace: dict[str, Any]
    node: ast.stmt | None = None
    outer: "Statement | None" = None
    inner: list["Statement"] = field(default_factory=list)
    to_run: ast.stmt | None = None  # the node, with a call in place of each inner statement
    code: CodeType | None = None  # `to_run` compiled, or None if it does not compile
    fault: Refused | None = None  # why it does not parse or compile

    @property
    def line(self) -> int:
        return self.key[1]

    @cached_property
    def binds(self) -> set[str]:
        """The names that it binds or deletes, those of its inner statements included."""
        return bound_names(self.node) if self.node else attempted_names(self.cell.text)

    @cached_property
    def words(self) -> set[str]:
        """Each global name, attribute and module that it mentions, in its functions too."""
        return {name for code in self._codes() for name in code.co_names}

    @cached_property
    def names(self) -> set[str]:
        """The global names that it mentions, with those that decide whether it runs at all."""
        found = set(self.outer.names if self.outer else ())
        for code in self._codes():
            uses = ["LOAD_NAME", "LOAD_GLOBAL", "STORE_GLOBAL"]
            uses += ["STORE_NAME"] if code is self.code else []  # A class body stores attributes.
            found |= {each.argval for each in dis.get_instructions(code) if each.opname in uses}
        return found

    def with_lazy_annotations(self) -> CodeType:
        """Return the statement compiled so that its annotations are not evaluated."""
        assert self.to_run and self.code
        return _compile(self.cell, self.to_run, FUTURE_FLAGS)

    def _codes(self) -> list[CodeType]:
        """Return its code object, and those of all the functions and classes within it."""
        codes = [self.code] if self.code else []
        for code in codes:
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        return codes


class Statements:
    """Every statement that this child has been given to run, of any file."""

    def __init__(self) -> None:
        self.all: list[Statement] = []

    def add(self, program: Program, namespace: dict[str, Any], *, split: bool) -> list[Statement]:
        """Compile and record a program's statements, and return the outermost ones.

        split: whether those within an `if`, `with`, `try` or `match` become statements too.
        """
        found, flags = [], 0
        for cell in program.cells:
            first = len(self.all)
            if cell.fault:
                key = cell.name, cell.fault.line, 0
                found.append(Statement(cell, key, namespace, fault=cell.fault))
            for node in _with_single_imports(cell.body):
                statement = Statement(cell, (cell.name, node.lineno, 0), namespace, node)
                self._add(statement, first, flags, split)
                flags |= statement.code.co_flags & FUTURE_FLAGS if statement.code else 0
                found.append(statement)
        return found

    def _add(self, statement: Statement, first: int, flags: int, split: bool) -> None:
        """Compile and record one statement and, if `split`, those within it.

        first: the position in `all` of the cell's first statement.
        flags: the compiler flags of the `__future__` imports so far.
        """
        cell, node = statement.cell, statement.node
        assert node
        statement.key = cell.name, node.lineno, len(self.all) - first
        self.all.append(statement)

        def call_of(inner_node: ast.stmt) -> ast.stmt:
            call = ast.parse(f"{RUN_INNER}({len(self.all)})").body[0]
            inner = Statement(cell, statement.key, statement.namespace, inner_node, statement)
            statement.inner.append(inner)
            self._add(inner, first, flags, split)
            return ast.increment_lineno(call, inner_node.lineno - 1)

        statement.to_run = _displayed(node) if cell.number and node is cell.body[-1] else node
        try:
            statement.code = _compile(cell, statement.to_run, flags)
        except Refused as fault:
            statement.fault = fault
            return
        is_awaited = statement.code.co_flags & inspect.CO_COROUTINE
        if split and isinstance(node, _SPLIT) and not is_awaited:
            statement.to_run = _with_blocks_replaced(node, call_of)
            statement.code = _compile(cell, statement.to_run, flags)


def bound_names(statement: ast.stmt) -> set[str]:
    """Return the global names that a statement binds, apart from those of functions it calls."""
    names = set()
    waiting: list[ast.AST] = [statement]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Definition):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                names.add(node.id)
        elif not isinstance(node, ast.Lambda | ast.comprehension):
            waiting += ast.iter_child_nodes(node)
    return names


def _compile(cell: Cell, node: ast.stmt, flags: int) -> CodeType:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code: CodeType = compile_or_refuse(ast.Module([node], []), cell.name, flags)
    return code


def _with_single_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `import wandb, torch` in two, so that a missing package costs only its own name."""
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom) and len(node.names) > 1:
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield single
        else:
            yield node


def _with_blocks_replaced(node: Any, replace: Callable[[ast.stmt], ast.stmt]) -> Any:
    """Return a copy of a compound statement or its clause, with each inner statement replaced."""
    node = copy.copy(node)
    for name, value in ast.iter_fields(node):
        if name in ("body", "orelse", "finalbody"):
            setattr(node, name, [replace(inner) for inner in _with_single_imports(value)])
        elif name in ("handlers", "cases"):
            setattr(node, name, [_with_blocks_replaced(clause, replace) for clause in value])
    return node


def _displayed(node: ast.stmt) -> ast.stmt:
    """Return a cell's last statement, with its value passed to the display hook if it has one.

    A kernel does the same, and its hook keeps the value as `_`.
    """
    if not isinstance(node, ast.Expr):
        return node
    hook = ast.copy_location(ast.Name(DISPLAY_HOOK, ast.Load()), node)
    call = ast.copy_location(ast.Call(hook, [node.value], []), node)
    return ast.copy_location(ast.Expr(call), node)
