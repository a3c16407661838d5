"""Of a notebook's statements, keep the imports, definitions and assignments that a name needs.

A statement needs some names as it runs, and others only when the function that it defines is
called. The first kind come from before it. The second come from the end of the notebook, so the
last definition wins.
"""

import ast
import copy
import symtable
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.runner.child.program import Definition, blocks, is_main_guard, stored_names

_ALWAYS = "*"  # stands for the name that a star import or a setting binds


@dataclass(eq=False)
class _Step:
    """A simple statement or a definition, with the compound statements around it."""

    node: ast.stmt
    position: int
    around: tuple[ast.stmt, ...]

    @cached_property
    def uses(self) -> tuple[set[str], set[str]]:
        """The global names that it reads as it runs, and those that its functions read."""
        now, later = _global_reads(self.node)
        if isinstance(self.node, ast.AugAssign):
            now |= stored_names(self.node)
        for outer in self.around:
            now |= {node.id for node in _header(outer) if isinstance(node, ast.Name)}
        return now, later


def needed_statements(
    cells: Sequence[list[ast.stmt]], needed: Sequence[str], own_modules: Collection[str]
) -> tuple[list[list[ast.stmt]], set[str]]:
    """What to run of each cell, and every name that this uses.

    `own_modules` are the files that the notebook writes. Their code is among the cells.
    """
    cells = [_split_imports(cell) for cell in cells]
    binders: dict[str, list[tuple[_Step, bool]]] = defaultdict(list)
    end = 0
    for node, around in (found for cell in cells for found in _flatten(cell, ())):
        step = _Step(node, end, around)
        end += 1
        replaced, changed = _bindings(node, own_modules)
        for name in replaced | changed:
            binders[name].append((step, name in replaced and not around))

    kept: set[ast.stmt] = set()
    waiting = [(name, end) for name in (*needed, _ALWAYS)]
    asked = set(waiting)
    while waiting:
        name, when = waiting.pop()
        earlier = bisect_left(binders[name], when, key=lambda binder: binder[0].position)
        for step, is_final in reversed(binders[name][:earlier]):
            kept.add(step.node)
            now, later = step.uses
            wants = {(used, step.position) for used in now}
            wants |= {(used, time) for used in later for time in (when, end)}
            wants |= {(used, end) for used in _through_module(step.node, own_modules, binders)}
            waiting += wants - asked
            asked |= wants
            if is_final:
                break
    return [_prune(cell, kept) for cell in cells], {name for name, _ in asked}


def _flatten(
    block: list[ast.stmt], around: tuple[ast.stmt, ...]
) -> Iterator[tuple[ast.stmt, tuple[ast.stmt, ...]]]:
    for node in block:
        if isinstance(node, Definition) or not blocks(node):
            yield node, around
        elif not (isinstance(node, ast.While) or is_main_guard(node)):
            for inner in blocks(node):
                yield from _flatten(inner, (*around, node))


def _split_imports(block: list[ast.stmt]) -> list[ast.stmt]:
    """One statement for each module, so that `import torch, wandb` need not import both."""
    split: list[ast.stmt] = []
    for node in block:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                split.append(single := copy.copy(node))
                single.names = [alias]
        else:
            split.append(node)
    return split


def _bindings(node: ast.stmt, own_modules: Collection[str]) -> tuple[set[str], set[str]]:
    """The names that the statement binds anew, and those whose value it builds on."""
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}, set()
        case ast.ImportFrom(module="__future__") | ast.AnnAssign(value=None):
            return set(), set()
        case ast.ImportFrom(names=[ast.alias(name="*")]):
            return set(), {_ALWAYS}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            names = {alias.asname or alias.name.partition(".")[0] for alias in aliases}
            # `import a.b` adds to `a`, and an own module hands back what the notebook defined.
            adds = isinstance(node, ast.Import) and not all(alias.asname for alias in aliases)
            is_own = getattr(node, "module", None) in own_modules
            return (set(), names) if adds or is_own else (names, set())
        case ast.Assign() | ast.AnnAssign() | ast.AugAssign():
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            return stored_names(node), {name for t in targets for name in _containers(t)}
        case ast.Expr(value=ast.Call(func=ast.Attribute(ast.Name("torch"), setting))):
            return set(), {_ALWAYS} if setting.startswith("set_") else set()
    return set(), set()


def _containers(target: ast.expr) -> Iterator[str]:
    """The `table` of `table[key] = ...` or `table.key = ...`."""
    if isinstance(target, ast.Tuple | ast.List):
        for item in target.elts:
            yield from _containers(item)
    elif isinstance(target, ast.Subscript | ast.Attribute):
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
        if isinstance(target, ast.Name):
            yield target.id


def _through_module(
    node: ast.stmt, own_modules: Collection[str], binders: dict[str, list[tuple[_Step, bool]]]
) -> list[str]:
    """What importing a file that the notebook wrote may lead to: any of its definitions."""
    if isinstance(node, ast.ImportFrom) and node.module in own_modules:
        return [alias.name for alias in node.names]
    if isinstance(node, ast.Import) and any(alias.name in own_modules for alias in node.names):
        return [
            n for n, steps in binders.items() if steps and isinstance(steps[-1][0].node, Definition)
        ]
    return []


def _header(compound: ast.stmt) -> Iterator[ast.AST]:
    waiting = list(ast.iter_child_nodes(compound))
    while waiting:
        if not isinstance(node := waiting.pop(), ast.stmt):
            yield node
            waiting += ast.iter_child_nodes(node)


def _global_reads(node: ast.stmt) -> tuple[set[str], set[str]]:
    try:
        top = symtable.symtable(ast.unparse(node), "<cell>", "exec")
    except (SyntaxError, RecursionError):  # compiling it will tell the learner, with the line
        return set(), set()
    now: set[str] = set()
    later: set[str] = set()
    waiting = [(top, now)]
    while waiting:
        table, names = waiting.pop()
        names |= {
            symbol.get_name()
            for symbol in table.get_symbols()
            # A class body may read a global and then bind the same name.
            if symbol.is_referenced() and (symbol.is_global() or table.get_type() != "function")
        }
        for inner in table.get_children():
            runs_now = inner.get_type() != "function" or inner.get_name().endswith(("comp", "expr"))
            waiting.append((inner, names if runs_now else later))
    return now, later


def _prune(block: list[ast.stmt], kept: set[ast.stmt], *, is_tried: bool = False) -> list[ast.stmt]:
    pruned: list[ast.stmt] = []
    for node in block:
        if isinstance(node, ast.ImportFrom) and node in kept and node.names[0].name == "*":
            # Nothing says that it is needed, so its module may well be absent.
            handler = ast.ExceptHandler(ast.Name("ImportError", ast.Load()), None, [ast.Pass()])
            pruned.append(node if is_tried else ast.Try([node], [handler], [], []))
        elif node in kept or isinstance(node, ast.Break | ast.Continue):
            pruned.append(node)
        elif is_tried and isinstance(node, ast.Import | ast.ImportFrom):
            pruned.append(node)  # whether it fails chooses the branch
        elif not isinstance(node, Definition) and any(inner in kept for inner in ast.walk(node)):
            for inner in blocks(node):
                tried = isinstance(node, ast.Try) and inner is node.body
                inner[:] = _prune(inner, kept, is_tried=tried) or [ast.Pass()]
            pruned.append(node)
    return pruned
