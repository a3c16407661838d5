"""Edits of the small number that keeps a root or a divisor from zero."""

import ast
from collections.abc import Iterator

from grader.mutation.scope import ARRAYS, Scope, called, number, operands
from grader.mutation.source import Edit, applied


def epsilon(scope: Scope) -> Iterator[Edit]:
    for node in scope.values(*ARRAYS, "float"):
        for term, _ in scope.in_reach(node, "float"):
            if "eps" in scope.meaning(term).lower() and term != scope.text(node):
                if not isinstance(node, ast.Constant):
                    yield from _under_the_root(scope, node, term)
                    yield from _elsewhere(scope, node, term)
                elif _is_small(scope, node):  # in place of the one that was given
                    yield scope.put(node, term, cost=-1)._replace(slip="epsilon")
        if isinstance(node, ast.Name) and (bare := _bare(scope, node)) is not node:
            yield scope.rewrite(node, "{0}", bare, cost=1)


def _under_the_root(scope: Scope, node: ast.expr, term: str) -> Iterator[Edit]:
    """Every root that lacks it counts as the same slip."""
    inner, parent = _radicand(node), scope.parent[node]
    if inner is None or _has_small(scope, inner) or not scope.may_be(inner, *ARRAYS):
        return
    edit = scope.rewrite(inner, "{0} + {1}", inner, term)
    if isinstance(parent, ast.BinOp) and _plus_small(scope, parent) is node:
        edit = scope.put(parent, applied(scope.source, edit.changes, scope.source.span(node)))
    yield edit._replace(slip="epsilon")


def _elsewhere(scope: Scope, node: ast.expr, term: str) -> Iterator[Edit]:
    parent, root = scope.parent[node], f"{scope.library(node)}.sqrt"
    is_rooted = isinstance(parent, ast.expr) and _radicand(parent) is node
    is_divisor = scope.is_divisor(node)
    is_free = term not in scope.text(scope.statement[node])
    if is_rooted or is_divisor:
        cost = 1 + is_divisor + 2 * _has_small(scope, node)
        yield scope.rewrite(node, "{0} + {1}", node, term, cost=cost)
    elif isinstance(node, ast.Name) or isinstance(parent, ast.Assign):
        yield scope.rewrite(node, "{0} + {1}", node, term, cost=5)
    if is_divisor:
        yield scope.rewrite(node, f"{root}({{0}} + {{1}})", node, term, cost=2)
        yield scope.rewrite(node, f"{root}({{0}})", node, cost=2)
    is_kept = isinstance(parent, ast.Tuple | ast.Dict)
    if (is_divisor or is_kept) and called(scope.definition(node)) == "std":
        edit = scope.rewrite(node, f"{root}({{0}} ** 2 + {{1}})", node, term, cost=1)
        yield edit._replace(slip="deviation")
    elif called(node) == "std" or (is_divisor and isinstance(node, ast.Name)):
        yield scope.rewrite(node, f"{root}({{0}} ** 2 + {{1}})", node, term, cost=3)
    if isinstance(node, ast.Name | ast.BinOp) and not is_rooted and is_free:
        yield scope.rewrite(node, "{0} - {1}", node, term, cost=0 if _has_small(scope, node) else 6)
    if (spread := _plus_small(scope, node)) and not is_rooted and not _radicand(spread):
        edit = scope.rewrite(node, f"{root}({{0}} ** 2 + {{1}})", spread, term, cost=1)
        yield edit._replace(slip="deviation")


def _bare(scope: Scope, node: ast.expr) -> ast.expr:
    """What a variable was made from by adding the small number, taking the root, or both."""
    made = scope.definition(node)
    inner = _plus_small(scope, made) or _radicand(made)
    return _bare(scope, inner) if inner else node


def _radicand(node: ast.expr) -> ast.expr | None:
    """The `x` of `sqrt(x)`, `x ** -1.5` and the like."""
    match node:
        case ast.Call() if called(node) in ("sqrt", "rsqrt") and operands(node):
            return operands(node)[0]
        case ast.Call() if called(node) in ("power", "pow") and len(operands(node)) == 2:
            base, exponent = operands(node)
        case ast.BinOp(op=ast.Pow(), left=base, right=exponent):
            pass
        case _:
            return None
    return base if (number(exponent) or 0.5) % 1 else None


def _plus_small(scope: Scope, node: ast.expr) -> ast.expr | None:
    """The `x` of `x + eps`."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        for kept, added in ((node.left, node.right), (node.right, node.left)):
            if _is_small(scope, added):
                return kept
    return None


def _is_small(scope: Scope, node: ast.expr) -> bool:
    if (value := number(node)) is not None:
        return 0 < value < 1e-3
    is_named = scope.text(node) in scope.terms and "eps" in scope.meaning(scope.text(node)).lower()
    return is_named and scope.may_be(node, "float")


def _has_small(scope: Scope, node: ast.expr) -> bool:
    """Whether the small number was added to it, perhaps before a root or a power was taken."""
    for update in scope.each(ast.AugAssign):
        is_earlier = update.lineno < node.lineno and scope.text(update.target) == scope.text(node)
        if is_earlier and _is_small(scope, update.value):
            return True
    made = scope.definition(node)
    is_power = isinstance(made, ast.BinOp) and isinstance(made.op, ast.Pow)
    inner = getattr(made, "left", None) if is_power else _radicand(made)
    return bool(_plus_small(scope, made) or (inner and _has_small(scope, inner)))
