"""Make the mutants of a reference: constant answers, ignored arguments and small edits."""

import ast
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from grader.grading.marking import PreparedCase
from grader.model.values import leaves
from grader.mutation.rewriting import Rule, call, rewritten
from grader.mutation.scope import called
from grader.mutation.source import Source
from grader.mutation.table import Mutant, mutants
from grader.pack.problem import Problem

_AUTOGRAD = re.compile(r"\.backward\(|\bautograd\b|\bfunc\b")
_MAX_CONSTANT = 1e300  # A constant answer must be smaller, which also rules out NaN and infinity.


def mutants_of(problem: Problem, cases: Sequence[PreparedCase], max_edits: int) -> list[Mutant]:
    """Return the reference's mutants, the likeliest first. Some may be equivalent to it.

    cases: supply typical values for the constants.
    max_edits: how many to take from `mutation/table.py`. The other kinds are not limited.
    """
    text = problem.reference.text()
    usual = _usual_values(cases)
    rules = list(_ignored_keys(usual))
    for function in Source(text).functions():
        rules += constant_answers(function, first_number(cases[0]))
        rules += _ignored_arguments(function, usual)
    # Going backwards keeps the earlier description where two rules give the same text.
    descriptions: dict[str, str] = {}
    for description, rule in reversed(rules):
        if mutated := rewritten(text, rule):
            descriptions[mutated] = description
    crude = [Mutant(mutated, descriptions[mutated]) for mutated in reversed(descriptions)]
    # An edit such as adding `.detach()` changes nothing unless gradients are taken.
    may_differentiate = problem.call or problem.driver.exists() or _AUTOGRAD.search(text)
    edits = (each for each in mutants(text) if may_differentiate or each.family != "gradient-flow")
    return [*crude, *islice(edits, max_edits)]


def constant_answers(function: ast.FunctionDef, number: float) -> Iterator[tuple[str, Rule]]:
    """Yield described rules that fill the result, or one item of it, with a constant.

    number: a constant to try for the whole result, besides 0 and 1.
    """
    returns = [node for node in ast.walk(function) if isinstance(node, ast.Return) and node.value]
    lines = {node.lineno for node in returns}

    def wrapping(name: str, *settings: Any) -> Rule:
        """Return a rule that turns `return x` into `return name(*settings, x)`."""

        def rule(node: ast.AST) -> ast.AST | None:
            if isinstance(node, ast.Return) and node.value and node.lineno in lines:
                return ast.Return(call(name, *map(ast.Constant, settings), node.value))
            return None

        return rule

    keys: Sequence[Any] = []  # of the returned tuple or dict
    match returns:
        case [*_, ast.Return(value=ast.Tuple(elts=items))]:
            keys = range(len(items))
        case [*_, ast.Return(value=ast.Dict(keys=written))]:
            keys = [key.value for key in written if isinstance(key, ast.Constant)]
    for filler in dict.fromkeys((0, 1, number)):
        yield f"{function.name} returns {filler:g} throughout", wrapping("_filled_with", filler)
    for key in keys:
        description = f"{function.name} returns zeros for its item {key!r}"
        yield description, wrapping("_item_filled_with", 0, key)


def beginning_with(function: ast.FunctionDef, statement: str) -> Rule:
    """Return a rule that puts a statement at the start of a function."""

    def rule(node: ast.AST) -> None:
        if isinstance(node, ast.FunctionDef) and node.lineno == function.lineno:
            node.body[:0] = ast.parse(statement).body

    return rule


def _ignored_arguments(
    function: ast.FunctionDef, usual: dict[str, Any]
) -> Iterator[tuple[str, Rule]]:
    """Yield described rules that set an argument to 0, 1, its default or its usual value."""
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = dict(zip(positional[::-1], given.defaults[::-1], strict=False))
    defaults |= {a: d for a, d in zip(given.kwonlyargs, given.kw_defaults, strict=True) if d}
    for argument in (*positional, *given.kwonlyargs):
        if (name := argument.arg) in ("self", "cls", "ctx"):
            continue
        # Each key describes a value, and maps to the expression for it.
        values = {str(number): f"_filled_with({number}, {name})" for number in (0, 1)}
        fixed = [ast.unparse(defaults[argument])] if argument in defaults else []
        fixed += [repr(usual[name])] if name in usual else []
        values |= {each: each for each in fixed}
        for shown, value in values.items():
            rule = beginning_with(function, f"{name} = {value}")
            yield f"{function.name} takes `{name}` to be {shown}, whatever it is given", rule


def _ignored_keys(usual: dict[str, Any]) -> Iterator[tuple[str, Rule]]:
    """Yield described rules that replace `d[key]` and `d.get(key)` with the key's usual value."""

    def fixing(key: str) -> Rule:
        def rule(node: ast.AST) -> ast.AST | None:
            match node:
                case ast.Subscript(slice=ast.Constant(value=read), ctx=ast.Load()) if read == key:
                    return ast.Constant(usual[key])
                case ast.Call(args=[ast.Constant(value=read), *_]) if called(node) == "get":
                    return ast.Constant(usual[key]) if read == key else None
            return None

        return rule

    for key, value in usual.items():
        yield f"the setting {key!r} is taken to be {value!r}, whatever it is given", fixing(key)


def _usual_values(cases: Sequence[PreparedCase]) -> dict[str, Any]:
    """Return the commonest value in the cases of each scalar argument or dict entry, by name."""
    seen: dict[str, Counter[Any]] = defaultdict(Counter)
    for prepared in cases:
        for path, value in leaves(prepared.case.input):
            is_named = all(isinstance(step, str) for step in path)
            is_finite_float = type(value) is float and math.isfinite(value)
            if is_named and (is_finite_float or isinstance(value, int | str)):
                seen[str(path[-1])][value] += 1
    return {name: counts.most_common(1)[0][0] for name, counts in seen.items()}


def first_number(prepared: PreparedCase) -> float:
    """Return the first finite number in the case's expected result, or 0 if there is none."""
    numbers = (number for each in prepared.expectation.outputs for number in each.expected.flat)
    return next(
        (float(n) for n in numbers if not isinstance(n, str) and abs(n) < _MAX_CONSTANT), 0.0
    )
