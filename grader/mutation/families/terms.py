"""Edits that add, drop or move a term or a factor."""

import ast
from collections.abc import Iterator
from itertools import permutations

from grader.mutation.families.operators import SYMBOLS
from grader.mutation.families.twins import WORD
from grader.mutation.scope import (
    ARRAYS,
    NUMERIC,
    Held,
    Scope,
    called,
    number,
    operands,
)
from grader.mutation.source import Edit, together

_REAL = (*ARRAYS, "float")


def extra(scope: Scope) -> Iterator[Edit]:
    for node in scope.each(ast.BinOp):
        yield scope.marking(scope.rewrite(node, "{0}", node.left), node.right)
        if not isinstance(node.op, ast.Pow):
            kept = "-{0}" if isinstance(node.op, ast.Sub) else "{0}"
            yield scope.marking(scope.rewrite(node, kept, node.right, cost=1), node.left)
    for test in scope.each(ast.BoolOp):
        yield from (scope.rewrite(test, "{0}", kept, cost=2) for kept in test.values)


def side(scope: Scope) -> Iterator[Edit]:
    """A term moves into a call or a power, or out of it."""
    for node in scope.each(ast.BinOp):
        if not (symbol := SYMBOLS.get(type(node.op))):
            continue
        both = f"{{0}} {symbol} {{1}}"
        is_usual = "eps" in scope.text(node) and symbol == "+"
        cost = -1 if is_usual else 3
        sides = [(node.left, node.right), (node.right, node.left)]
        for holder, term in sides[: 2 if symbol in "+*" else 1]:
            if inner := _argument(holder):
                moved = _around(scope, holder, inner, f"({scope.fill(both, inner, term)})")
                yield scope.rewrite(node, "{0}", moved, cost=cost)
            outer = scope.parent[node]
            outer = scope.parent[outer] if isinstance(outer, ast.Attribute) else outer
            if isinstance(outer, ast.expr) and _argument(outer) is node:
                left = _around(scope, outer, node, f"({scope.text(holder)})")
                yield scope.rewrite(outer, both, left, term, cost=cost)


def missing(scope: Scope) -> Iterator[Edit]:
    """A term or factor that is in reach, and left out."""
    for node in scope.values(*_REAL):
        parent, held = scope.parent[node], scope.held(node)
        is_term = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add | ast.Sub)
        is_whole = isinstance(parent, ast.Assign | ast.AugAssign | ast.Return | ast.Tuple)
        is_argument = isinstance(parent, ast.Call) and node in parent.args[:1]
        if not (is_whole or is_term or is_argument) or called(node).startswith("zeros"):
            continue
        place = 0 if is_whole and not isinstance(parent, ast.Tuple) else 2
        place += 2 * (isinstance(node, ast.Name) and not isinstance(parent, ast.Assign))
        for term, other in scope.in_reach(node, *NUMERIC):
            if not _fits(held, other):
                continue
            kind = other.kind if other else "float"
            cost = place + (-2 if term in scope.unused else 0) + 2 * (".shape" in term)
            symbols = "/*" if kind == "int" else "/*+-" if kind == "float" else "*+-/"
            for rank, symbol in enumerate(symbols):
                if not (is_term and symbol in "+-"):
                    dearer = cost + rank + (kind in ARRAYS)
                    yield scope.rewrite(node, f"{{0}} {symbol} {{1}}", node, term, cost=dearer)
            if kind == "int" and scope.is_torch(node):
                yield scope.rewrite(node, "{0} / {1} ** 0.5", node, term, cost=cost + 1)
            elif kind == "float":
                yield scope.rewrite(node, "{0} * (1 - {1})", node, term, cost=cost + 1)
                yield scope.rewrite(node, "{0} / (1 - {1})", node, term, cost=cost + 2)
            elif other == held and not place:
                for slope in ("(1 - {1} ** 2)", "{1} * (1 - {1})", "({1} > 0)"):
                    yield scope.rewrite(node, f"{{0}} * {slope}", node, term, cost=cost + 4)
        for template in ("2 * {0}", "{0} / 2"):
            yield scope.rewrite(node, template, node, cost=place + 1)


def scale_and_shift(scope: Scope) -> Iterator[Edit]:
    for statement in scope.nodes:
        node = statement.value if isinstance(statement, ast.Assign | ast.Return) else None
        if node is not None and scope.may_be(node, *ARRAYS):
            given = [
                term
                for term, held in scope.in_reach(node, *ARRAYS)
                if (term in scope.arguments or term.startswith("self."))
                and term not in scope.text(node)
                and _fits(scope.held(node), held)
                and held != scope.held(node)
            ]
            for scale, shift in permutations(given[:4], 2):
                cost = 0 if _is_returned(scope, statement) else 1
                yield scope.rewrite(node, "{1} * {0} + {2}", node, scale, shift, cost=cost)


def complement(scope: Scope) -> Iterator[Edit]:
    """`p` for `1 - p`, and the reverse."""
    for node in scope.values(*_REAL):
        parent = scope.parent[node]
        if scope.text(node) in scope.terms and isinstance(parent, ast.BinOp | ast.Compare):
            flips = _flipped(scope, node)
            yield flips._replace(cost=0 if scope.may_be(node, "float") else 4)
    uses: dict[tuple[ast.stmt, str], list[Edit]] = {}
    for node in scope.values("float"):
        is_passed_on = isinstance(scope.parent[node], ast.Tuple | ast.Dict | ast.Assign)
        if scope.text(node) in scope.terms and not is_passed_on:
            for within in (scope.statement[node], scope.function):
                uses.setdefault((within, scope.text(node)), []).append(_flipped(scope, node))
    for (within, term), edits in uses.items():
        slip = f"1 - {WORD.findall(scope.meaning(term))[-1]}" if within is scope.function else ""
        yield together(edits)._replace(slip=slip)


def off_by_one(scope: Scope) -> Iterator[Edit]:
    for node in scope.values("int"):
        parent = scope.parent[node]
        is_bound = isinstance(parent, ast.Slice) or called(parent) in ("range", "arange", "xrange")
        is_part = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add | ast.Sub)
        if number(node) is None and not is_part:
            cost = 0 if is_bound or isinstance(parent, ast.Assign) else 2
            yield scope.rewrite(node, "{0} + 1", node, cost=cost)
            yield scope.rewrite(node, "{0} - 1", node, cost=cost)


def _is_returned(scope: Scope, statement: ast.AST) -> bool:
    returned = {word for each in scope.each(ast.Return) for word in WORD.findall(scope.text(each))}
    return not isinstance(statement, ast.Assign) or scope.text(statement.targets[0]) in returned


def _flipped(scope: Scope, node: ast.expr) -> Edit:
    parent = scope.parent[node]
    if (
        isinstance(parent, ast.BinOp)
        and isinstance(parent.op, ast.Sub)
        and number(parent.left) == 1
    ):
        return scope.rewrite(parent, "{0}", node)
    return scope.rewrite(node, "1 - {0}", node)


def _argument(node: ast.expr) -> ast.expr | None:
    """What a call or a power works on."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        return node.left
    given = operands(node) if isinstance(node, ast.Call) else []
    return given[0] if given and not isinstance(given[0], ast.Starred) else None


def _around(scope: Scope, holder: ast.expr, inner: ast.expr, bracketed: str) -> str:
    """The holder's text, with other text for its argument."""
    (start, end), (left, right) = scope.source.span(holder), scope.source.span(inner)
    before, after = scope.source.text[start:left], scope.source.text[right:end]
    is_enclosed = before.endswith("(") and after.startswith((")", ","))
    text = before + (bracketed[1:-1] if is_enclosed else bracketed) + after
    return text if isinstance(holder, ast.Call) else f"({text})"


def _fits(held: Held | None, other: Held | None) -> bool:
    """Whether the other broadcasts to its shape."""
    if held is None or other is None:
        return True
    sizes = zip(reversed(held.shape), reversed(other.shape), strict=False)
    return len(other.shape) <= len(held.shape) and all(b in (1, a) for a, b in sizes)
