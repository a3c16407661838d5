"""Of a notebook's statements, keep the imports, definitions and assignments that a name needs.

A statement needs some names as it runs, and others only when the function that it defines is
called. The first kind come from before it. The second come from the end of the notebook, so the
last definition wins.
"""

import ast
import copy
import re
import symtable
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.runner.child.program import Definition, blocks, is_main_guard, stored_names

_ALWAYS = "*"  # stands for the name that a star import or a setting binds
# These cannot change a number on the CPU, and what they are given may be costly or absent.
_IDLE_SETTINGS = ("set_default_device", "set_num_", "set_printoptions")
_CHANGES_ITS_OWNER = re.compile(
    r"add|append|clear|extend|insert|pop|register|remove|reverse|setdefault|sort|update"
    r"|load_state_dict|double|eval|[a-z]\w*_"
)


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
    steps = (found for cell in cells for found in _flatten(cell, ()))
    end = 0
    for end, (node, around) in enumerate(steps, start=1):
        step = _Step(node, end - 1, around)
        replaced, changed = _bindings(node, own_modules)
        for name in replaced | changed | _set_up_by(step, binders):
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
            return stored_names(node), set()
    return set(), {_ALWAYS} if _is_setting(node) else set()


def _is_setting(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(ast.Name("torch"), name))):
            return name.startswith("set_") and not name.startswith(_IDLE_SETTINGS)
    return False


def _set_up_by(step: _Step, binders: dict[str, list[tuple[_Step, bool]]]) -> set[str]:
    """The names whose value the statement alters: `table[key] = ...`, `table.update(...)`."""

    def origin(name: str) -> ast.stmt | None:
        return binders[name][0][0].node if binders.get(name) else None

    def is_module(name: str) -> bool:
        return isinstance(origin(name), ast.Import | ast.ImportFrom)

    node, altered = step.node, list[ast.expr]()
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        parts = (p for t in targets for p in (t.elts if isinstance(t, ast.Tuple) else [t]))
        altered = [p.value for p in parts if isinstance(p, ast.Subscript | ast.Attribute)]
        # `np.float = float` mends a module. `os.environ[...] = ...` is for some other cell.
        return {_root(a) for a in altered if isinstance(a, ast.Name) or not is_module(_root(a))}
    if any(isinstance(outer, ast.For) for outer in step.around):  # it may be training
        return set()
    match node:
        case ast.FunctionDef(decorator_list=decorators):
            called = (d.func if isinstance(d, ast.Call) else d for d in decorators)
            altered = [d for d in called if isinstance(d, ast.Attribute) and d.attr == "register"]
        case ast.Expr(ast.Call(ast.Attribute(owner, method), arguments)):
            if _CHANGES_ITS_OWNER.fullmatch(method):  # or, as `init.ones_` does, its first argument
                altered = arguments[:1] if is_module(_root(owner)) else [owner]
        case ast.Expr(ast.Call(ast.Name(function))) if binders.get(function):
            inside = ast.walk(binders[function][-1][0].node)
            names = {name for each in inside if isinstance(each, ast.Global) for name in each.names}
            return {name for name in names if _is_unset(origin(name))}
    return {_root(each) for each in altered if not is_module(_root(each))}


def _is_unset(binding: ast.stmt | None) -> bool:
    value = getattr(binding, "value", None)
    return binding is None or (isinstance(value, ast.Constant) and value.value is None)


def _root(value: ast.expr) -> str:
    """The `a` of `a.b[c]`, or "" if it starts with no name."""
    while isinstance(value, ast.Subscript | ast.Attribute):
        value = value.value
    return value.id if isinstance(value, ast.Name) else ""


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


def _if_it_fails(node: ast.stmt) -> ast.stmt | None:
    """What to run in place of a statement that is kept although nothing says that it is needed."""
    match node:
        case ast.Import([ast.alias(name, None)]) if "." in name:
            return ast.Import([ast.alias(name.partition(".")[0])])
        case ast.ImportFrom(names=[ast.alias("*")]):
            return ast.Pass()
    return ast.Pass() if _is_setting(node) else None


def _prune(block: list[ast.stmt], kept: set[ast.stmt], *, is_tried: bool = False) -> list[ast.stmt]:
    pruned: list[ast.stmt] = []
    for node in block:
        if node in kept and not is_tried and (fallback := _if_it_fails(node)):
            handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [fallback])
            pruned.append(ast.copy_location(ast.Try([node], [handler], [], []), node))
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
