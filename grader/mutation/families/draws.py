"""Edits of a random mask, such as dropout's, and of the scaling that goes with it.

A random case is run many times over, so there is time to try only a few edits.
"""

import ast
from collections.abc import Iterator
from math import inf

from grader.mutation.scope import ARRAYS, Scope, called
from grader.mutation.source import Edit

_RANDOM_FUNCTIONS = [
    *["rand", "randn", "random", "random_sample", "ranf", "uniform", "normal", "binomial"],
    *["choice", "randint", "standard_normal", "rand_like", "randn_like", "bernoulli"],
]
# The cost of a new mask when it is combined with an edit from `rescale`. A combination costs the
# mean of its parts, so a high value puts it after the edits that change the mask alone.
_COMBINED_COST = 12


def mask(scope: Scope) -> Iterator[Edit]:
    """Replace an assigned random draw by a mask that keeps each entry independently.

    `np.random.randn(n) > p` -> `np.random.rand(*x.shape) < p`, with or without a division by `p`.
    """
    for statement in dict.fromkeys(
        scope.statement[call] for call in scope.calls(*_RANDOM_FUNCTIONS)
    ):
        if not isinstance(statement, ast.Assign):
            continue
        node = statement.value
        arrays = [
            term for term, _ in scope.available_terms(node, *ARRAYS) if term in scope.arguments
        ]
        if not arrays:
            continue
        for probability in _probabilities(scope, node):
            is_torch = scope.is_torch(node)
            draw = "torch.rand_like({0})" if is_torch else "np.random.rand(*{0}.shape)"
            # Each key is the `slip` label of the edits from `rescale` that suit that form of mask.
            forms = {"unscale": f"({draw} < {{1}}) / {{1}}", "divide": f"{draw} < {{1}}", "": draw}
            for slip, form in forms.items():
                edit = scope.rewrite(node, form, arrays[0], probability)
                yield edit
                yield edit._replace(slip=slip, cost=_COMBINED_COST)


def rescale(scope: Scope) -> Iterator[Edit]:
    """Fix the scaling that makes up for a mask: `x * p` -> `x` or `x / p`, and `y` -> `y / p`."""
    is_masked = scope.calls(*_RANDOM_FUNCTIONS) or any("mask" in term for term in scope.terms)
    for node in scope.values(*ARRAYS) if is_masked else ():
        is_result = isinstance(scope.parent[node], ast.Assign | ast.Return)
        for probability in _probabilities(scope, node):
            if factor := _scaled_by(scope, node, probability):
                yield scope.rewrite(node, "{0}", factor)._replace(slip="unscale")
                yield scope.rewrite(node, "{0} / {1}", factor, probability)._replace(slip="divide")
            elif is_result and not isinstance(node, ast.Name) and called(node) != "astype":
                is_drawn = any(called(each) in _RANDOM_FUNCTIONS for each in ast.walk(node))
                edit = scope.rewrite(node, "{0} / {1}", node, probability)
                yield edit._replace(slip="" if is_drawn else "rescale")


def _scaled_by(scope: Scope, node: ast.expr, probability: str) -> ast.expr | None:
    """Return the `x` of `x * p`, `x / (1 - p)` and the like, or None for any other expression."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        for kept, factor in ((node.left, node.right), (node.right, node.left)):
            if scope.may_be(factor, "float") and probability in map(
                scope.text, scope.parts(factor)
            ):
                return kept
    return None


def _probabilities(scope: Scope, node: ast.expr) -> list[str]:
    """Return a list of at most one term: the earliest float in reach, taken as the probability."""
    terms = [term for term, _ in scope.available_terms(node, "float")]
    return sorted(terms, key=lambda term: scope.bound_at.get(term.partition("[")[0], inf))[:1]
