"""Keep an attack cheap where the reference loops. Steps are counted, as times would not repeat."""

import ast
from collections.abc import Sequence

from grader.grading.marking import PreparedCase
from grader.grading.suite import LoadedProblem
from grader.mutation.rewriting import rewritten

_FOR_CASES = 5000  # statements, for one mutant on one set of cases
_FOR_MUTANTS = 60_000  # for all of them on the first case
_LEAST_CASES = 4
_LEAST_MUTANTS = 60
_ITEMS_PER_STATEMENT = 50


def affordable(
    loaded: LoadedProblem, cases: Sequence[PreparedCase], effort: int
) -> dict[PreparedCase, float]:
    """The cheapest first, each with its cost, for as long as the budget lasts."""
    costs = {
        prepared: 1 + statements + prepared.input_size / _ITEMS_PER_STATEMENT
        for prepared, statements in zip(cases, _statements_run(loaded, cases), strict=True)
    }
    chosen: dict[PreparedCase, float] = {}
    spent = 0.0
    for prepared in sorted(cases, key=costs.__getitem__):
        spent += costs[prepared]
        if spent <= effort * _FOR_CASES or len(chosen) < effort * _LEAST_CASES:
            chosen[prepared] = costs[prepared]
    return chosen


def most_mutants(cost_of_first_case: float, effort: int) -> int:
    return effort * max(_LEAST_MUTANTS, int(_FOR_MUTANTS / cost_of_first_case))


def _statements_run(loaded: LoadedProblem, cases: Sequence[PreparedCase]) -> list[int]:
    """By the reference on each case, up to the most that a case may print."""
    problem = loaded.problem
    text = rewritten(problem.reference.text(), _printing_dots)
    execution = loaded.oracle.program(problem.reference, text).run(loaded.batch(cases))
    if execution.stopped:
        raise problem.reference.error("does not finish", str(execution.stopped))
    return list(map(len, execution.printed))


def _printing_dots(node: ast.AST) -> None:
    if isinstance(node, ast.FunctionDef | ast.For | ast.While):
        node.body[:0] = ast.parse(f"print(end='.' * {len(node.body)})").body
    elif isinstance(node, ast.comprehension):
        node.ifs.append(ast.parse("not print(end='.')", mode="eval").body)
