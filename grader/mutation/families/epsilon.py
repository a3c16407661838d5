"""Edits of an epsilon: the small constant that keeps a root or a divisor away from zero."""

import ast
from collections.abc import Iterator

from grader.mutation.scope import ARRAYS, EPSILON_LIMIT, Scope, called, number, operands
from grader.mutation.source import Edit, applied


def epsilon(scope: Scope) -> Iterator[Edit]:
    """Add, move or remove an epsilon, or use the variable for it in place of a literal.

    `np.sqrt(v) + eps` -> `np.sqrt(v + eps)`, and `1e-5` -> `eps`.
    """
    for node in scope.values(*ARRAYS, "float"):
        for term, _ in scope.available_terms(node, "float"):
            if "eps" in scope.with_definitions(term).lower() and term != scope.text(node):
                if not isinstance(node, ast.Constant):
                    yield from _under_the_root(scope, node, term)
                    yield from _elsewhere(scope, node, term)
                elif _is_epsilon(scope, node):  # A literal stands where the variable should.
                    yield scope.put(node, term, cost=-1)._replace(slip="epsilon")
        if isinstance(node, ast.Name) and (bare := _without_epsilon(scope, node)) is not node:
            yield scope.rewrite(node, "{0}", bare, cost=1)


def _under_the_root(scope: Scope, node: ast.expr, term: str) -> Iterator[Edit]:
    """Put the epsilon `term` under a root that lacks one, dropping any that is added outside.

    These edits share a `slip` label, so that all such roots are also fixed at once.
    """
    inner, parent = _radicand(node), scope.parent[node]
    if inner is None or _has_epsilon(scope, inner) or not scope.may_be(inner, *ARRAYS):
        return
    edit = scope.rewrite(inner, "{0} + {1}", inner, term)
    if isinstance(parent, ast.BinOp) and _added_to_epsilon(scope, parent) is node:
        edit = scope.put(parent, applied(scope.source, edit.changes, scope.source.span(node)))
    yield edit._replace(slip="epsilon")


def _elsewhere(scope: Scope, node: ast.expr, term: str) -> Iterator[Edit]:
    """Yield the less usual repairs with the epsilon `term`, such as those of a divisor.

    `x / s` -> `x / (s + eps)`, `x / sqrt(s + eps)`, `x / sqrt(s)` or `x / sqrt(s ** 2 + eps)`.
    """
    parent, root = scope.parent[node], f"{scope.library(node)}.sqrt"
    is_under_root = isinstance(parent, ast.expr) and _radicand(parent) is node
    is_divisor = scope.is_divisor(node)
    is_absent = term not in scope.text(scope.statement[node])
    if is_under_root or is_divisor:
        cost = 2 if is_divisor else 1
        if _has_epsilon(scope, node):
            cost += 2
        yield scope.rewrite(node, "{0} + {1}", node, term, cost=cost)
    elif isinstance(node, ast.Name) or isinstance(parent, ast.Assign):
        yield scope.rewrite(node, "{0} + {1}", node, term, cost=5)
    if is_divisor:
        yield scope.rewrite(node, f"{root}({{0}} + {{1}})", node, term, cost=2)
        yield scope.rewrite(node, f"{root}({{0}})", node, cost=2)
    # A standard deviation lacks the epsilon under its root, whether it divides here or is cached.
    is_cached = isinstance(parent, ast.Tuple | ast.Dict)
    if (is_divisor or is_cached) and called(scope.definition(node)) == "std":
        edit = scope.rewrite(node, f"{root}({{0}} ** 2 + {{1}})", node, term, cost=1)
        yield edit._replace(slip="deviation")
    elif called(node) == "std" or (is_divisor and isinstance(node, ast.Name)):
        yield scope.rewrite(node, f"{root}({{0}} ** 2 + {{1}})", node, term, cost=3)
    if isinstance(node, ast.Name | ast.BinOp) and not is_under_root and is_absent:
        yield scope.rewrite(
            node, "{0} - {1}", node, term, cost=0 if _has_epsilon(scope, node) else 6
        )
    if (
        (deviation := _added_to_epsilon(scope, node))
        and not is_under_root
        and not _radicand(deviation)
    ):
        edit = scope.rewrite(node, f"{root}({{0}} ** 2 + {{1}})", deviation, term, cost=1)
        yield edit._replace(slip="deviation")


def _without_epsilon(scope: Scope, node: ast.expr) -> ast.expr:
    """Return what a value was before an epsilon was added or a root taken, or else the node."""
    definition = scope.definition(node)
    inner = _added_to_epsilon(scope, definition) or _radicand(definition)
    return _without_epsilon(scope, inner) if inner else node


def _radicand(node: ast.expr) -> ast.expr | None:
    """Return the `x` of `sqrt(x)`, `x ** -1.5` and the like, or None for any other expression."""
    match node:
        case ast.Call() if called(node) in ("sqrt", "rsqrt") and operands(node):
            return operands(node)[0]
        case ast.Call() if called(node) in ("power", "pow") and len(operands(node)) == 2:
            base, exponent = operands(node)
        case ast.BinOp(op=ast.Pow(), left=base, right=exponent):
            pass
        case _:
            return None
    # A fractional exponent makes a root, and one that is not a literal may do so.
    return base if (number(exponent) or 0.5) % 1 else None


def _added_to_epsilon(scope: Scope, node: ast.expr) -> ast.expr | None:
    """Return the `x` of `x + eps` or `eps + x`, or None for any other expression."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        for kept, added in ((node.left, node.right), (node.right, node.left)):
            if _is_epsilon(scope, added):
                return kept
    return None


def _is_epsilon(scope: Scope, node: ast.expr) -> bool:
    """Say whether this is a tiny literal, or a float with "eps" in its name or its definition."""
    if (value := number(node)) is not None:
        return 0 < value < EPSILON_LIMIT
    is_named = (
        scope.text(node) in scope.terms
        and "eps" in scope.with_definitions(scope.text(node)).lower()
    )
    return is_named and scope.may_be(node, "float")


def _has_epsilon(scope: Scope, node: ast.expr) -> bool:
    """Say whether an epsilon was added to a value, perhaps before a root or a power was taken."""
    for update in scope.each(ast.AugAssign):
        is_earlier = update.lineno < node.lineno and scope.text(update.target) == scope.text(node)
        if is_earlier and _is_epsilon(scope, update.value):
            return True
    definition = scope.definition(node)
    is_power = isinstance(definition, ast.BinOp) and isinstance(definition.op, ast.Pow)
    inner = getattr(definition, "left", None) if is_power else _radicand(definition)
    return bool(_added_to_epsilon(scope, definition) or (inner and _has_epsilon(scope, inner)))
