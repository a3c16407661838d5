"""Edits of a random mask. A random case is run many times over, so few edits can be tried."""

import ast
from collections.abc import Iterator
from math import inf

from grader.mutation.scope import ARRAYS, Scope, called
from grader.mutation.source import Edit

_DRAWS = [
    *["rand", "randn", "random", "random_sample", "ranf", "uniform", "normal", "binomial"],
    *["choice", "randint", "standard_normal", "rand_like", "randn_like", "bernoulli"],
]


def mask(scope: Scope) -> Iterator[Edit]:
    """Each entry is to be kept with a given chance, by a draw of its own."""
    for statement in dict.fromkeys(scope.statement[call] for call in scope.calls(*_DRAWS)):
        if not isinstance(statement, ast.Assign):
            continue
        node = statement.value
        arrays = [term for term, _ in scope.in_reach(node, *ARRAYS) if term in scope.arguments]
        for array, chance in ((a, chance) for a in arrays[:1] for chance in _chances(scope, node)):
            is_torch = scope.is_torch(node)
            draw = "torch.rand_like({0})" if is_torch else "np.random.rand(*{0}.shape)"
            forms = {"unscale": f"({draw} < {{1}}) / {{1}}", "divide": f"{draw} < {{1}}", "": draw}
            for slip, form in forms.items():
                yield (edit := scope.rewrite(node, form, array, chance))
                yield edit._replace(slip=slip, cost=12)  # later, with the scaling elsewhere to suit


def rescale(scope: Scope) -> Iterator[Edit]:
    """What a mask lets through is not made up for, or is made up for where there is no mask."""
    is_masked = scope.calls(*_DRAWS) or any("mask" in term for term in scope.terms)
    for node in scope.values(*ARRAYS) if is_masked else ():
        is_result = isinstance(scope.parent[node], ast.Assign | ast.Return)
        for chance in _chances(scope, node):
            if factor := _scaled_by(scope, node, chance):
                yield scope.rewrite(node, "{0}", factor)._replace(slip="unscale")
                yield scope.rewrite(node, "{0} / {1}", factor, chance)._replace(slip="divide")
            elif is_result and not isinstance(node, ast.Name) and called(node) != "astype":
                is_drawn = any(called(each) in _DRAWS for each in ast.walk(node))
                edit = scope.rewrite(node, "{0} / {1}", node, chance)
                yield edit._replace(slip="" if is_drawn else "rescale")


def _scaled_by(scope: Scope, node: ast.expr, chance: str) -> ast.expr | None:
    """The `x` of `x * p`, `x / (1 - p)` and the like."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        for kept, factor in ((node.left, node.right), (node.right, node.left)):
            if scope.may_be(factor, "float") and chance in map(scope.text, scope.parts(factor)):
                return kept
    return None


def _chances(scope: Scope, node: ast.expr) -> list[str]:
    """The first real number in reach that the function was given."""
    terms = [term for term, _ in scope.in_reach(node, "float")]
    return sorted(terms, key=lambda term: scope.bound_at.get(term.partition("[")[0], inf))[:1]
