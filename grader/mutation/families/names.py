"""Edits that put one variable or constant in place of another."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations

from grader.mutation.families.twins import twins
from grader.mutation.scope import (
    ARRAYS,
    EPSILON_LIMIT,
    NUMBERS,
    NUMERIC,
    Scope,
    ValueSummary,
    called,
    number,
)
from grader.mutation.source import Edit, together

_EPSILONS = (1e-5, 1e-8, 1e-6, 1e-12, 0.0)  # replacements for an epsilon, the likeliest first
# A literal of at least this size may stand in for infinity, as in a mask. A lower limit would
# spend edits on ordinary constants, and a higher one would miss some stand-ins.
_HUGE = 1e3
# A literal of at least this size is as good as infinite, and is left alone.
_INFINITE = 1e300
# Python or NumPy has removed these names. Each maps to its replacement.
_RENAMED = {
    "xrange": "range",
    **{f"np.{name}": name for name in ("float", "int", "bool")},
    "np.product": "np.prod",
    "np.cumproduct": "np.cumprod",
    "np.lib.pad": "np.pad",
    "np.float_": "np.float64",
    "np.round_": "np.round",
    "np.Inf": "np.inf",
    "np.NINF": "-np.inf",
    "np.NaN": "np.nan",
}


def variable(scope: Scope) -> Iterator[Edit]:
    """Use another variable of a similar kind: `x` -> `x_pad`, `self.fc1` -> `self.fc2`."""
    pairs = twins(scope)
    for node in scope.values(*NUMERIC, "sequence", "other"):
        text, held = scope.text(node), scope.held(node)
        is_unknown = isinstance(node, ast.Name) and held is None and scope.facts is not None
        if text in scope.terms or (is_unknown and scope.is_reached(node)):
            for term, other in scope.available_terms(node):
                if term != text and (cost := _distance(held, other)) is not None:
                    cost += 0 if term in scope.unused or _are_similar_names(text, term) else 2
                    cost += 0 if term.isidentifier() or not text.isidentifier() else 3
                    yield scope.put(node, term, -2 if pairs.get(text) == term else cost)
    # A module may call the wrong one of its layers.
    for layer in scope.each(ast.Attribute):
        if getattr(scope.parent[layer], "func", None) is layer and scope.text(layer) in scope.terms:
            for term, _ in scope.available_terms(layer, "other"):
                if term.startswith("self.") and term != scope.text(layer):
                    yield scope.put(layer, term)
    # A result may be assigned to the wrong variable.
    for target in scope.each(ast.Name):
        if isinstance(target.ctx, ast.Store) and isinstance(scope.parent[target], ast.Assign):
            for term, other in scope.available_terms(target):
                is_alike = _distance(scope.held(target), other) == 0
                if is_alike and term != target.id and term.isidentifier():
                    yield scope.put(target, term, 1 if target.id in scope.unused else 5)


def twin(scope: Scope) -> Iterator[Edit]:
    """Swap twins (see `twins.py`), at one place or throughout an expression: `H` -> `W`."""
    pairs = twins(scope)
    names = [name for name in scope.each(ast.Name) if name.id in pairs]
    # The names in a group are swapped at once. A group is all the twins in a slice, in an item of a
    # tuple or in one expression of a statement, or else one pair's uses in a whole statement.
    groups: dict[tuple[ast.AST, str], list[ast.Name]] = {}
    for name in names:
        ancestor: ast.AST = name
        while not isinstance(ancestor, ast.stmt):
            if isinstance(ancestor, ast.Slice) or isinstance(
                scope.parent[ancestor], ast.stmt | ast.Tuple
            ):
                groups.setdefault((ancestor, ""), []).append(name)
            ancestor = scope.parent[ancestor]
        groups.setdefault((ancestor, min(name.id, pairs[name.id])), []).append(name)
        if isinstance(name.ctx, ast.Load):
            yield scope.put(name, pairs[name.id], cost=1 if name.id in scope.counters else 0)
    for found in groups.values():
        if len(found) > 1:
            cost = 0
            if isinstance(found[0].ctx, ast.Store):
                # Unpacking is likely to be at fault only if the width comes first.
                cost = -3 if re.search("w|col", found[0].id, re.IGNORECASE) else 6
            yield together((scope.put(name, pairs[name.id]) for name in found), cost)


def outdated(scope: Scope) -> Iterator[Edit]:
    """Replace every name that Python or NumPy has removed, in one edit: `xrange` -> `range`."""
    names = [each for each in scope.nodes if isinstance(each, ast.Name | ast.Attribute)]
    if old := [each for each in names if scope.text(each) in _RENAMED]:
        yield together(scope.put(each, _RENAMED[scope.text(each)]) for each in old)


def exchange(scope: Scope) -> Iterator[Edit]:
    """Swap two variables throughout a statement: `a * x + b * y` -> `b * x + a * y`."""
    pairs = twins(scope)
    uses: dict[ast.stmt, dict[str, list[ast.Name]]] = {}
    for name in scope.each(ast.Name):
        if name.id in scope.bound_at and isinstance(name.ctx, ast.Load):
            uses.setdefault(scope.statement[name], {}).setdefault(name.id, []).append(name)
    for found in uses.values():
        for one, other in combinations(found, 2):
            if _distance(scope.terms.get(one), scope.terms.get(other)) == 0:
                edits = [scope.put(node, other) for node in found[one]]
                edits += [scope.put(node, one) for node in found[other]]
                swap = together(edits, -3 if pairs.get(one) == other else 0)
                yield swap._replace(slip=" with ".join(sorted((one, other))))


def constant(scope: Scope) -> Iterator[Edit]:
    """Change a literal: `d["m"]` -> `d["v"]`, `True` -> `False`, `1` -> `0`, `1e-5` -> `1e-8`."""
    literals = [each for each in scope.each(ast.Constant) if _is_key(scope, each)]
    keys = [term.partition("[")[2][:-1] for term in scope.terms if term.endswith(("']", '"]'))]
    for literal in literals:
        for other in dict.fromkeys([*map(scope.text, literals), *keys]):
            if other[1:-1] != literal.value:
                cost = 0 if _are_similar_names(str(literal.value), other[1:-1]) else 3
                yield scope.put(literal, other, cost)
    for flag in scope.each(ast.Constant):
        if isinstance(flag.value, bool):
            yield scope.put(flag, str(not flag.value))
    for node, value in _numbers(scope):
        others: tuple[float, ...]
        if isinstance(value, int):
            others = (value - 1, value + 1, -value, 0, 1, -1)
        elif 0 < abs(value) < EPSILON_LIMIT:
            others = _EPSILONS
        else:
            others = (-value, 1.0, 0.0, 0.5, 2.0, value - 1, value + 1, round(1 - value, 12))
        for rank, new in enumerate(each for each in dict.fromkeys(others) if each != value):
            yield scope.rewrite(node, repr(new), cost=rank // 2 * 2)  # 0, 0, 2, 2, 4, ...
        if abs(value) >= _HUGE or (value == 0 and called(scope.parent[node]) == "masked_fill"):
            yield scope.rewrite(node, 'float("-inf")')
    # A running maximum must start from minus infinity.
    for start in scope.each(ast.Assign):
        if number(start.value) is not None and isinstance(start.targets[0], ast.Name):
            yield scope.rewrite(start.value, 'float("-inf")', cost=3)


def assumed(scope: Scope) -> Iterator[Edit]:
    """Put a variable in place of a hard-coded number or of an expression: `0.9` -> `momentum`."""
    for node, value in _numbers(scope):
        parent = scope.parent[node]
        if getattr(parent, "arg", None) in ("axis", "dim"):
            names = [name for name in scope.arguments if name in ("axis", "dim")]
            yield from (scope.put(node, name, cost=-2) for name in names)
        elif not isinstance(parent, ast.arguments):
            for term, _ in scope.available_terms(
                node, *(NUMBERS if value == int(value) else ["float"])
            ):
                cost = 0 if term in scope.unused else 2
                if value == 0:
                    cost += 2
                if ".shape" in term:
                    cost += 2
                if 0 < abs(value) < EPSILON_LIMIT:
                    cost -= 3
                yield scope.rewrite(node, "-{0}" if value < 0 else "{0}", term, cost=cost)
                if value == 2 and isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add):
                    yield scope.rewrite(node, "2 * {0}", term, cost=cost)
    for node in scope.values(*NUMERIC):
        if not isinstance(node, ast.Name | ast.Constant) and scope.text(node) not in scope.terms:
            is_whole = isinstance(scope.parent[node], ast.Assign)
            for term, other in scope.available_terms(node):
                if _distance(scope.held(node), other) == 0 and term.isidentifier():
                    if term in scope.unused:
                        yield scope.put(node, term, cost=1)
                    elif is_whole or scope.inside(node, ast.Slice):
                        yield scope.put(node, term, cost=7)


def _numbers(scope: Scope) -> Iterator[tuple[ast.expr, float]]:
    """Yield each numeric literal with its value. `-1` counts once, with its sign."""
    for node in scope.each(ast.expr):
        value = number(node)
        if value is not None and abs(value) < _INFINITE and number(scope.parent[node]) is None:
            yield node, value


def _is_key(scope: Scope, node: ast.Constant) -> bool:
    """Say whether a literal is a string that is looked up or compared."""
    parent = scope.parent[node]
    is_looked_up = isinstance(parent, ast.Subscript | ast.Compare) or called(parent) == "get"
    return isinstance(node.value, str) and is_looked_up


def _distance(one: ValueSummary | None, other: ValueSummary | None) -> int | None:
    """Return the cost of using one value for another, or None if nobody would confuse the two.

    It is 0 if they have the same kind and shape, or if either is unknown.
    """
    if one is None or other is None or one == other:
        return 0
    if one.kind in ARRAYS and other.kind in ARRAYS:
        return 2 if len(one.shape) == len(other.shape) else 4
    return 4 if one.kind in NUMBERS and other.kind in NUMBERS else None


def _are_similar_names(one: str, other: str) -> bool:
    """Say whether names are alike: `x` and `x_pad`, `b1` and `b2`, or `old_c` and `new_c`."""
    shared = set(one.lower().split("_")) & set(other.lower().split("_"))
    return bool(shared) or one in other or other in one or (len(one) > 1 and one[:-1] == other[:-1])
