"""Edits that add, drop or move a term of a sum, or a factor of a product."""

import ast
from collections.abc import Iterator
from itertools import permutations

from grader.mutation.families.operators import SYMBOLS
from grader.mutation.families.twins import WORD
from grader.mutation.scope import (
    ARRAYS,
    NUMERIC,
    Scope,
    ValueSummary,
    called,
    number,
    operands,
)
from grader.mutation.source import Edit, together

_REAL = (*ARRAYS, "float")


def extra(scope: Scope) -> Iterator[Edit]:
    """Drop one operand: `a * b` -> `a` or `b`, and `a and b` -> `a` or `b`."""
    for node in scope.each(ast.BinOp):
        yield scope.marking(scope.rewrite(node, "{0}", node.left), node.right)
        if not isinstance(node.op, ast.Pow):
            kept = "-{0}" if isinstance(node.op, ast.Sub) else "{0}"
            yield scope.marking(scope.rewrite(node, kept, node.right, cost=1), node.left)
    for test in scope.each(ast.BoolOp):
        yield from (scope.rewrite(test, "{0}", kept, cost=2) for kept in test.values)


def side(scope: Scope) -> Iterator[Edit]:
    """Move a term into a call or a power, or out of it: `sqrt(v) + eps` -> `sqrt(v + eps)`."""
    for node in scope.each(ast.BinOp):
        if not (symbol := SYMBOLS.get(type(node.op))):
            continue
        template = f"{{0}} {symbol} {{1}}"
        adds_epsilon = "eps" in scope.text(node) and symbol == "+"
        cost = -1 if adds_epsilon else 3
        sides = [(node.left, node.right)]
        if symbol in "+*":  # These commute, so either operand may be the one that moves.
            sides.append((node.right, node.left))
        for operand, term in sides:
            if inner := _argument(operand):
                moved = _with_argument(
                    scope, operand, inner, f"({scope.fill(template, inner, term)})"
                )
                yield scope.rewrite(node, "{0}", moved, cost=cost)
            outer = scope.parent[node]
            outer = scope.parent[outer] if isinstance(outer, ast.Attribute) else outer
            if isinstance(outer, ast.expr) and _argument(outer) is node:
                left = _with_argument(scope, outer, node, f"({scope.text(operand)})")
                yield scope.rewrite(outer, template, left, term, cost=cost)


def missing(scope: Scope) -> Iterator[Edit]:
    """Add a term or a factor that was left out: `loss` -> `loss / N`, `g` -> `g * (1 - h ** 2)`."""
    for node in scope.values(*_REAL):
        parent, held = scope.parent[node], scope.held(node)
        is_term = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add | ast.Sub)
        is_whole = isinstance(parent, ast.Assign | ast.AugAssign | ast.Return | ast.Tuple)
        is_argument = isinstance(parent, ast.Call) and node in parent.args[:1]
        if not (is_whole or is_term or is_argument) or called(node).startswith("zeros"):
            continue
        # The likeliest place is the whole of what is assigned or returned.
        place_cost = 0 if is_whole and not isinstance(parent, ast.Tuple) else 2
        if isinstance(node, ast.Name) and not isinstance(parent, ast.Assign):
            place_cost += 2
        for term, other in scope.available_terms(node, *NUMERIC):
            if not _broadcasts(held, other):
                continue
            kind = other.kind if other else "float"
            cost = place_cost
            if term in scope.unused:
                cost -= 2
            if ".shape" in term:
                cost += 2
            symbols = {"int": "/*", "float": "/*+-"}.get(kind, "*+-/")  # the likeliest first
            for rank, symbol in enumerate(symbols):
                if not (is_term and symbol in "+-"):
                    total = cost + rank + (1 if kind in ARRAYS else 0)
                    yield scope.rewrite(node, f"{{0}} {symbol} {{1}}", node, term, cost=total)
            if kind == "int" and scope.is_torch(node):
                yield scope.rewrite(node, "{0} / {1} ** 0.5", node, term, cost=cost + 1)
            elif kind == "float":
                yield scope.rewrite(node, "{0} * (1 - {1})", node, term, cost=cost + 1)
                yield scope.rewrite(node, "{0} / (1 - {1})", node, term, cost=cost + 2)
            elif other == held and not place_cost:
                # A backward pass may lack the derivative of tanh, a sigmoid or ReLU.
                for derivative in ("(1 - {1} ** 2)", "{1} * (1 - {1})", "({1} > 0)"):
                    yield scope.rewrite(node, f"{{0}} * {derivative}", node, term, cost=cost + 4)
        for template in ("2 * {0}", "{0} / 2"):
            yield scope.rewrite(node, template, node, cost=place_cost + 1)


def scale_and_shift(scope: Scope) -> Iterator[Edit]:
    """Apply a normalisation layer's scale and shift to a result: `x` -> `gamma * x + beta`."""
    for statement in scope.nodes:
        node = statement.value if isinstance(statement, ast.Assign | ast.Return) else None
        if node is not None and scope.may_be(node, *ARRAYS):
            given = [
                term
                for term, held in scope.available_terms(node, *ARRAYS)
                if (term in scope.arguments or term.startswith("self."))
                and term not in scope.text(node)
                and _broadcasts(scope.held(node), held)
                and held != scope.held(node)
            ]
            for scale, shift in permutations(given[:4], 2):
                cost = 0 if _is_returned(scope, statement) else 1
                yield scope.rewrite(node, "{1} * {0} + {2}", node, scale, shift, cost=cost)


def complement(scope: Scope) -> Iterator[Edit]:
    """Replace a value by its complement: `p` -> `1 - p`, and the reverse."""
    for node in scope.values(*_REAL):
        parent = scope.parent[node]
        if scope.text(node) in scope.terms and isinstance(parent, ast.BinOp | ast.Compare):
            flips = _flipped(scope, node)
            yield flips._replace(cost=0 if scope.may_be(node, "float") else 4)
    # Also flip every use of one float at once, within a statement and within the function.
    uses: dict[tuple[ast.stmt, str], list[Edit]] = {}
    for node in scope.values("float"):
        is_passed_on = isinstance(scope.parent[node], ast.Tuple | ast.Dict | ast.Assign)
        if scope.text(node) in scope.terms and not is_passed_on:
            for within in (scope.statement[node], scope.function):
                uses.setdefault((within, scope.text(node)), []).append(_flipped(scope, node))
    for (within, term), edits in uses.items():
        slip = ""
        if within is scope.function:
            # The label names the setting, so that functions which call it differently still match.
            setting = WORD.findall(scope.with_definitions(term))[-1]
            slip = f"1 - {setting}"
        yield together(edits)._replace(slip=slip)


def off_by_one(scope: Scope) -> Iterator[Edit]:
    """Add 1 to an integer or subtract 1: `range(n)` -> `range(n + 1)` or `range(n - 1)`."""
    for node in scope.values("int"):
        parent = scope.parent[node]
        is_bound = isinstance(parent, ast.Slice) or called(parent) in ("range", "arange", "xrange")
        is_part = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add | ast.Sub)
        if number(node) is None and not is_part:
            cost = 0 if is_bound or isinstance(parent, ast.Assign) else 2
            yield scope.rewrite(node, "{0} + 1", node, cost=cost)
            yield scope.rewrite(node, "{0} - 1", node, cost=cost)


def _is_returned(scope: Scope, statement: ast.AST) -> bool:
    """Say whether a statement is a `return`, or assigns to a variable that a `return` mentions."""
    returned = {word for each in scope.each(ast.Return) for word in WORD.findall(scope.text(each))}
    return not isinstance(statement, ast.Assign) or scope.text(statement.targets[0]) in returned


def _flipped(scope: Scope, node: ast.expr) -> Edit:
    """Return the edit that turns this `p` into `1 - p`, or the `1 - p` round it into `p`."""
    parent = scope.parent[node]
    if (
        isinstance(parent, ast.BinOp)
        and isinstance(parent.op, ast.Sub)
        and number(parent.left) == 1
    ):
        return scope.rewrite(parent, "{0}", node)
    return scope.rewrite(node, "1 - {0}", node)


def _argument(node: ast.expr) -> ast.expr | None:
    """Return the first operand of a call or the base of a power, or None if there is neither."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        return node.left
    given = operands(node) if isinstance(node, ast.Call) else []
    return given[0] if given and not isinstance(given[0], ast.Starred) else None


def _with_argument(scope: Scope, outer: ast.expr, inner: ast.expr, bracketed: str) -> str:
    """Return the text of the call or power `outer`, with its argument `inner` replaced.

    bracketed: the new argument in brackets, which are dropped if it is already enclosed.
    """
    (start, end), (left, right) = scope.source.span(outer), scope.source.span(inner)
    before, after = scope.source.text[start:left], scope.source.text[right:end]
    is_enclosed = before.endswith("(") and after.startswith((")", ","))
    text = before + (bracketed[1:-1] if is_enclosed else bracketed) + after
    return text if isinstance(outer, ast.Call) else f"({text})"


def _broadcasts(held: ValueSummary | None, other: ValueSummary | None) -> bool:
    """Say whether `other` broadcasts to the shape of `held`, or either of them is unknown."""
    if held is None or other is None:
        return True
    sizes = zip(reversed(held.shape), reversed(other.shape), strict=False)
    return len(other.shape) <= len(held.shape) and all(b in (1, a) for a, b in sizes)
