"""Limit how many cases and mutants an attack runs, which matters if the reference has loops.

Cost is counted in statements executed. Times vary, so they would make the attack unrepeatable.
"""

import ast
from collections.abc import Sequence

from grader.grading.marking import PreparedCase
from grader.grading.suite import LoadedProblem
from grader.model.values import leaves
from grader.mutation.rewriting import rewritten

# Larger budgets and minimums find more coverage gaps, and make `grade verify` slower. Each is
# multiplied by the effort.
_CASES_BUDGET = 5000  # statements, for one mutant on one set of cases
_MUTANTS_BUDGET = 60_000  # statements, for all the mutants on the first case
_MIN_CASES = 4  # are run even if they exceed the budget
_MIN_MUTANTS = 60  # likewise
# This many items of input cost as much as one statement. A smaller number leaves out more of the
# large cases.
_ITEMS_PER_STATEMENT = 50
# Each of a module's parameters takes about as long as this many statements to create and load.
_STATEMENTS_PER_WEIGHT = 8


def affordable(
    loaded: LoadedProblem, cases: Sequence[PreparedCase], effort: int
) -> dict[PreparedCase, float]:
    """Return the cases that fit the budget, cheapest first, each with its cost in statements."""
    costs = {
        prepared: 1 + statements + _cost_of_input(prepared)
        for prepared, statements in zip(cases, _statements_run(loaded, cases), strict=True)
    }
    chosen: dict[PreparedCase, float] = {}
    spent = 0.0
    for prepared in sorted(cases, key=costs.__getitem__):
        spent += costs[prepared]
        if spent <= effort * _CASES_BUDGET or len(chosen) < effort * _MIN_CASES:
            chosen[prepared] = costs[prepared]
    return chosen


def max_mutants(cost_of_first_case: float, effort: int) -> int:
    """Return how many edited mutants to try, given what the first case costs in statements."""
    return effort * max(_MIN_MUTANTS, int(_MUTANTS_BUDGET / cost_of_first_case))


def _cost_of_input(prepared: PreparedCase) -> float:
    weights = sum(1 for _ in leaves(prepared.case.input.get("parameters", ())))
    return prepared.input_size / _ITEMS_PER_STATEMENT + _STATEMENTS_PER_WEIGHT * weights


def _statements_run(loaded: LoadedProblem, cases: Sequence[PreparedCase]) -> list[int]:
    """Return roughly how many statements the reference executes on each case.

    It is rewritten to print a dot for each one, so a count is capped by how much a case may print.
    """
    problem = loaded.problem
    text = rewritten(problem.reference.text(), _print_dots)
    execution = loaded.oracle.program(problem.reference, text).run(loaded.batch(cases))
    if execution.stopped:
        raise problem.reference.error("does not finish", str(execution.stopped))
    return list(map(len, execution.printed))


def _print_dots(node: ast.AST) -> None:
    """Make a function or loop print a dot for each statement of its body, each time it runs.

    A comprehension prints one dot for each item that it keeps.
    """
    if isinstance(node, ast.FunctionDef | ast.For | ast.While):
        node.body[:0] = ast.parse(f"print(end='.' * {len(node.body)})").body
    elif isinstance(node, ast.comprehension):
        node.ifs.append(ast.parse("not print(end='.')", mode="eval").body)
