"""Make the mutants that a problem's cases must kill, whatever its reference computes.

Any other mutant may be equivalent to the reference. If one of these survives, either a branch of
the reference never runs, or an answer that does no work is accepted.
"""

import ast
from collections.abc import Iterator, Sequence

from grader.authoring.attack.mutants import beginning_with, constant_answers, first_number
from grader.authoring.attack.trials import Trials, passes
from grader.grading.marking import PreparedCase
from grader.grading.suite import Suite
from grader.model.errors import PackError
from grader.mutation.branches import broken
from grader.mutation.rewriting import rewritten
from grader.mutation.source import Source
from grader.mutation.table import Mutant
from grader.pack.problem import Problem
from grader.pack.types import leaves

_BRANCH_ADVICE = (
    "Add a case or an example that runs it. If no valid input can, delete it, or mark its line "
    "with `# pragma: no cover`."
)
_WORK_ADVICE = "Add cases on which the result depends on the input, or fix the reference."


def surviving(suite: Suite) -> dict[Mutant, PackError]:
    """Return each such mutant that passes all of a suite's cases, with the fault to report."""
    required = dict(_required(suite.problem, suite.cases))
    cases = sorted(suite.cases, key=lambda prepared: prepared.input_size)
    passed = Trials(suite.loaded, cases).run([mutant.text for mutant in required], passes)
    return {mutant: required[mutant] for mutant, has in zip(required, passed, strict=True) if has}


def _required(
    problem: Problem, cases: Sequence[PreparedCase]
) -> Iterator[tuple[Mutant, PackError]]:
    file = problem.reference
    text = file.text()
    for branch, mutated in broken(text, problem.functions):
        fault = file.error(f"line {branch.line} never runs: `{branch.code}`", _BRANCH_ADVICE)
        yield Mutant(mutated, f"line {branch.line}: `{branch.code}` fails"), fault
    # What a driver is returned may be an object, and a text has no numbers to replace.
    out = problem.call.out if problem.call else problem.result
    is_numeric = not problem.has_own_driver and {"str", "None"}.isdisjoint(map(str, leaves(out)))
    for function in _entry_points(Source(text).tree, problem.functions):
        rules = list(constant_answers(function, first_number(cases[0]))) if is_numeric else []
        rules = [(words, rule) for words, rule in rules if words.endswith("throughout")]
        for name in (each.arg for each in function.args.args if each.arg not in ("self", "ctx")):
            rules.append(
                (
                    f"{function.name} returns `{name}` as it is",
                    beginning_with(function, f"return {name}"),
                )
            )
        for words, rule in rules:
            if changed := rewritten(text, rule):
                yield (
                    Mutant(changed, words),
                    problem.cases.error(f"an answer passes in which {words}", _WORK_ADVICE),
                )


def _entry_points(tree: ast.Module, names: Sequence[str]) -> Iterator[ast.FunctionDef]:
    """Yield the functions that are answers, and the `forward` of each class that is one."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name in names:
            yield node
        elif isinstance(node, ast.ClassDef) and node.name in names:
            yield from (
                f for f in node.body if isinstance(f, ast.FunctionDef) and f.name == "forward"
            )
