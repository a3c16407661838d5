"""The reference as other right solutions might have it, and whether the tolerance bears that."""

import ast
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.authoring.attack.trials import Marks, Trials, margin
from grader.grading.marking import PreparedCase
from grader.grading.suite import LoadedProblem
from grader.mutation.rewriting import call, rewritten
from grader.mutation.scope import called

_SUMS = ("sum", "mean", "var", "std", "norm", "vector_norm", "logsumexp", "prod")
_LIBRARIES = ("torch", "np", "numpy", "torch.linalg", "np.linalg")


@dataclass(frozen=True)
class Variation:
    name: str
    tolerance_used: float
    worst_case: str

    @property
    def is_rejected(self) -> bool:
        return self.tolerance_used > 1


def try_variations(loaded: LoadedProblem, cases: Sequence[PreparedCase]) -> list[Variation]:
    """Those that apply to this reference."""
    texts = {name: text for name, text in _variations(loaded, cases) if text}
    found = Trials(loaded, cases).run(list(texts.values()), _worst)
    return [Variation(name, *worst) for name, worst in zip(texts, found, strict=True) if worst]


def _worst(marks: Marks) -> tuple[float, str] | None:
    """None where the rewriting broke the code, which says nothing about the tolerance."""
    worst = 0.0, ""
    for prepared, marked in marks:
        if marked.outputs is None:
            return None
        worst = max(worst, (margin(marked), prepared.case.name))
    return worst


def _variations(
    loaded: LoadedProblem, cases: Sequence[PreparedCase]
) -> Iterator[tuple[str, str | None]]:
    problem = loaded.problem
    text = problem.reference.text()
    yield "a constant in float32", rewritten(text, _single_constant)
    yield "a range divided in float32", rewritten(text, _single_range)
    yield "sums in another order", rewritten(text, _reversed_sum)
    yield "a reciprocal in place of a division", rewritten(text, _reciprocal)
    answers = cases[0].expectation.align(cases[0].case.expected)
    if any(answer.dtype == "float32" for answer in answers):
        defined = {node.name for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)}
        lines = [f"{name} = _in_double({name})\n" for name in problem.functions if name in defined]
        yield "worked out in float64", rewritten(text, lambda _: None, "".join(lines))


def _single_constant(node: ast.AST) -> ast.AST | None:
    """As `torch.sqrt(torch.tensor(d))` has it. Only a Python float is rounded."""
    match node:
        case ast.Constant(value=float(number)) if math.frexp(number)[0] * 2**24 % 1 > 0:
            return call("_single_constant", node)
        case ast.Attribute(attr="pi" | "e", ctx=ast.Load()):
            return call("_single_constant", node)
        case ast.Call(func=ast.Attribute(value=ast.Name(id="math"))):
            return call("_single_constant", node)
        case ast.BinOp(op=ast.Pow(), right=power) if "0.5" in ast.unparse(power):
            return call("_single_constant", node)
    return None


def _single_range(node: ast.AST) -> ast.AST | None:
    """As `torch.arange(D) / D` has it."""
    match node:
        case ast.BinOp(op=ast.Div()) if any(called(n) == "arange" for n in ast.walk(node)):
            return call("_single_array", node)
    return None


def _reversed_sum(node: ast.AST) -> ast.AST | None:
    """Every axis is reversed before, and again after, so only the order of the terms changes."""
    match node:
        case ast.BinOp(op=ast.MatMult()):
            node.left, node.right = (call("_back_to_front", x) for x in (node.left, node.right))
        case ast.Call(func=ast.Attribute(attr=name) as method) if name in _SUMS:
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
    """Adding zeros like the numerator keeps a tensor of integers from giving float32."""
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Div):
        return None
    divide = ast.parse("lambda a, b: a * (1 / (b + a * 0))", mode="eval").body
    return ast.Call(divide, [node.left, node.right], [])
