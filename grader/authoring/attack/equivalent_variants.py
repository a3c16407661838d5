"""Test the tolerance on versions of the reference that are right, but round differently.

The rewriting rules here insert calls of the functions in `mutation/inserted.py`.
"""

import ast
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.authoring.attack.trials import Trials, Verdicts, margin
from grader.grading.marking import PreparedCase
from grader.grading.suite import LoadedProblem
from grader.mutation.rewriting import call, rewritten
from grader.mutation.scope import called

_REDUCTIONS = ("sum", "mean", "var", "std", "norm", "vector_norm", "logsumexp", "prod")
# In a call such as `torch.sum(x)`, the operand is the first argument and not the receiver.
_LIBRARIES = ("torch", "np", "numpy", "torch.linalg", "np.linalg")


@dataclass(frozen=True)
class VariantResult:
    """How one equivalent variant of the reference did on the cases."""

    name: str
    tolerance_used: float  # its largest error, in tolerances
    worst_case: str  # the name of the case with that error

    @property
    def is_rejected(self) -> bool:
        return self.tolerance_used > 1


def try_variations(loaded: LoadedProblem, cases: Sequence[PreparedCase]) -> list[VariantResult]:
    """Run each variant that applies to this reference, and return how each did."""
    texts = {name: text for name, text in _variant_texts(loaded, cases) if text}
    found = Trials(loaded, cases).run(list(texts.values()), _worst_error)
    return [VariantResult(name, *worst) for name, worst in zip(texts, found, strict=True) if worst]


def _worst_error(verdicts: Verdicts) -> tuple[float, str] | None:
    """Return the largest error, in tolerances, and the name of its case.

    Return None if the rewriting broke the code, since that says nothing about the tolerance.
    """
    worst = 0.0, ""
    for prepared, verdict in verdicts:
        if verdict.outputs is None:
            return None
        worst = max(worst, (margin(verdict), prepared.case.name))
    return worst


def _variant_texts(
    loaded: LoadedProblem, cases: Sequence[PreparedCase]
) -> Iterator[tuple[str, str | None]]:
    """Yield each variant's name and source. The source is None if the variant does not apply."""
    problem = loaded.problem
    text = problem.reference.text()
    yield "a constant in float32", rewritten(text, _constant_in_float32)
    yield "a range divided in float32", rewritten(text, _range_in_float32)
    yield "sums in another order", rewritten(text, _reversed_sum)
    yield "a reciprocal in place of a division", rewritten(text, _reciprocal)
    answers = cases[0].expectation.align(cases[0].case.expected)
    if any(answer.dtype == "float32" for answer in answers):
        defined = {node.name for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)}
        lines = [f"{name} = _in_double({name})\n" for name in problem.functions if name in defined]
        yield "worked out in float64", rewritten(text, lambda _: None, "".join(lines))


def _is_inexact_in_float32(number: float) -> bool:
    mantissa, _ = math.frexp(number)
    return mantissa * 2**24 % 1 > 0  # A float32 has 24 significant bits.


def _constant_in_float32(node: ast.AST) -> ast.AST | None:
    """Round a Python float constant to float32, as `torch.sqrt(torch.tensor(d))` would."""
    match node:
        case ast.Constant(value=float(number)) if _is_inexact_in_float32(number):
            return call("_single_constant", node)
        case ast.Attribute(attr="pi" | "e", ctx=ast.Load()):
            return call("_single_constant", node)
        case ast.Call(func=ast.Attribute(value=ast.Name(id="math"))):
            return call("_single_constant", node)
        case ast.BinOp(op=ast.Pow(), right=power) if "0.5" in ast.unparse(power):
            return call("_single_constant", node)
    return None


def _range_in_float32(node: ast.AST) -> ast.AST | None:
    """Round a quotient that involves `arange` to float32, as `torch.arange(D) / D` would."""
    match node:
        case ast.BinOp(op=ast.Div()) if any(called(n) == "arange" for n in ast.walk(node)):
            return call("_single_array", node)
    return None


def _reversed_sum(node: ast.AST) -> ast.AST | None:
    """Make a reduction or a matrix product add up its terms in the opposite order.

    Every axis is reversed before the operation and again after it, so nothing else changes.
    """
    match node:
        case ast.BinOp(op=ast.MatMult()):
            node.left, node.right = (call("_back_to_front", x) for x in (node.left, node.right))
        case ast.Call(func=ast.Attribute(attr=name) as method) if name in _REDUCTIONS:
            if ast.unparse(method.value) not in _LIBRARIES:
                method.value = call("_back_to_front", method.value)
            elif node.args:
                node.args[0] = call("_back_to_front", node.args[0])
            else:
                return None
        case _:
            return None
    return call("_back_to_front", node)


def _reciprocal(node: ast.AST) -> ast.AST | None:
    """Rewrite `a / b` as `a * (1 / b)`.

    Adding `a * 0` gives `b` the dtype of `a`. Otherwise `1 / b` would be float32 for an int tensor.
    """
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Div):
        return None
    divide = ast.parse("lambda a, b: a * (1 / (b + a * 0))", mode="eval").body
    return ast.Call(divide, [node.left, node.right], [])
