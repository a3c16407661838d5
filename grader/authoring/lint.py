"""Find faults that grading the pack's own solutions would miss, but that could affect a learner."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from grader.authoring.cases import nearly_equal
from grader.diagnosis.matching import BUILT_IN
from grader.grading.marking import PreparedCase
from grader.judge import Judge
from grader.model.errors import PackError
from grader.model.values import Array, Value, mapped
from grader.pack.mistakes import load_mistakes, wrong_solutions
from grader.pack.problem import PackFile, Problem
from grader.runner.calls import Returned

# The names that the grader reads in a problem's private folders.
_KNOWN_NAMES = {
    "solutions": {"reference.py", "accepted", "mistakes.toml", "wrong", "files"},
    "testcases": {"generate.py", "rules.py", "cases.json", "data"},
}
# A tolerance must be at least this many machine epsilons of its dtype, or rounding alone
# would fail right answers. A larger minimum would forbid tight tolerances that work.
_MIN_EPSILONS = 10
# How many seeds `fresh` is tried on. More find rarer failures, and take longer.
_SEEDS_DRAWN = 50


def in_files(judge: Judge, problem: Problem) -> Iterator[PackError]:
    """Yield the faults in a problem's files and stored cases."""
    stored = judge.load(problem.slug).stored
    yield from _stray_files(problem)
    yield from _broken_edits(problem)
    yield from _wrong_starter_arguments(problem)
    yield from _unreachable_answers(problem, stored)
    yield from _equal_results(problem, stored)
    yield from _wrong_reference_defaults(judge, problem, stored)
    yield from _faults_in_check(problem, stored)


def in_fresh_cases(judge: Judge, problem: Problem) -> Iterator[PackError]:
    """Yield a fault if the generator's `fresh` is not repeatable, or ignores its seed.

    Raises `PackError` if it fails on a seed. Many seeds are tried, because a draw is cheap, and one
    bad seed would give a whole class a judge error.
    """
    if not problem.generator.exists():
        return
    oracle, series = judge.load(problem.slug).oracle, object()

    def drawn(seed: int, series: object = None) -> list[object]:
        return [case.input for case in oracle.draw("fresh", seed, series)]

    # The first draw has a child to itself. The rest share one, and begin with the same seed.
    first = drawn(1)
    matches = [nearly_equal(first, drawn(seed, series)) for seed in range(1, _SEEDS_DRAWN + 1)]
    is_repeatable, *other_seeds_match = matches
    if not is_repeatable:
        cause = "fresh() gives different inputs for the same seed. Take all randomness from rng"
        yield problem.generator.error(cause)
    if first and all(other_seeds_match):
        yield problem.generator.error("fresh() is alike on every seed. Draw its inputs from rng")


def _stray_files(problem: Problem) -> Iterator[PackError]:
    """Yield a fault for each folder, Python file or TOML file that the grader would never read."""
    for folder, known in _KNOWN_NAMES.items():
        for path in sorted((problem.root / folder / problem.slug).glob("[!._]*")):
            if path.name not in known and (path.is_dir() or path.suffix in (".py", ".toml")):
                file = PackFile(problem.root, f"{folder}/{problem.slug}/{path.name}")
                yield file.error(f"is never used. The names here are {', '.join(sorted(known))}")


def _broken_edits(problem: Problem) -> Iterator[PackError]:
    """Yield a fault for each wrong solution that does not parse."""
    for form in wrong_solutions(problem):
        try:
            ast.parse(form.text)
        except SyntaxError as error:
            yield form.error(
                problem, f"gives code that is not Python: {error.msg}", error.text or ""
            )


def _wrong_starter_arguments(problem: Problem) -> Iterator[PackError]:
    """Yield a fault for each function of the starter that does not take the declared arguments."""
    if problem.driver.exists():
        return
    try:
        statements = ast.parse(problem.starter.text()).body
    except SyntaxError:
        return  # `verify` reports this when it grades the starter.
    call, name = problem.call, problem.functions[0]
    wanted = {name: call.forward if call else problem.arguments}
    is_class = False
    if call and call.constructor is not None:
        wanted = {"__init__": call.constructor, "forward": call.forward}
        is_class = True
        classes = (n for n in statements if isinstance(n, ast.ClassDef) and n.name == name)
        statements = [node for each in classes for node in each.body]
    for node in statements:
        if isinstance(node, ast.FunctionDef) and node.name in wanted:
            declared, signature = wanted[node.name], node.args
            taken = [each.arg for each in (*signature.posonlyargs, *signature.args)]
            if is_class:
                taken = taken[1:]  # without `self`
            positional = [each.name for each in declared if not each.is_keyword]
            named = {each.arg for each in (*signature.args, *signature.kwonlyargs)}
            keywords = {each.name for each in declared if each.is_keyword}
            if taken[: len(positional)] != positional or keywords - named:
                names = ", ".join(each.name for each in declared)
                lead = f"{node.name} " if is_class else ""
                yield problem.starter.error(f"{lead}must take the arguments ({names})")


def _unreachable_answers(problem: Problem, cases: Sequence[PreparedCase]) -> Iterator[PackError]:
    """Yield a fault for a tolerance finer than its dtype, or a NaN that the statement omits."""
    mentions_nan = re.search(r"\bnan\b", problem.statement.text(), re.IGNORECASE)
    for prepared in cases:
        answers = prepared.expectation.align(prepared.case.expected)
        for output, answer in zip(prepared.expectation.outputs, answers, strict=True):
            if not output.tolerance:
                continue
            min_tolerance = _MIN_EPSILONS * np.finfo(answer.dtype).eps
            if (
                not output.tolerance.is_auto
                and 0 < max(output.tolerance.atol, output.tolerance.rtol) < min_tolerance
            ):
                cause = f"the tolerance is finer than {answer.dtype}. Try {100 * min_tolerance:.0e}"
                yield problem.manifest.error(cause)
                return
            if not mentions_nan and np.isnan(answer).any():
                cause = f"returns NaN on {prepared.case.name}, of which the statement says nothing"
                yield problem.reference.error(cause)
                return


def _equal_results(problem: Problem, cases: Sequence[PreparedCase]) -> Iterator[PackError]:
    """Yield a fault if there are several cases, and one result is right for them all."""
    constant = Returned(cases[0].case.expected)
    if len(cases) > 1 and problem.compares_values and not problem.random:
        with np.errstate(all="ignore"):
            if not any(prepared.mark(constant).failed for prepared in cases):
                yield problem.cases.error("every case has the same result, so a constant passes")


def _faults_in_check(problem: Problem, cases: Sequence[PreparedCase]) -> Iterator[PackError]:
    """Yield a fault if `check` crashes on NaN, infinity or 0, or names an unexplained mistake."""
    if not problem.rules.exists():
        return
    # A check names a mistake by returning a pair. Collect the names that its source spells out.
    named: set[Any] = set()
    for node in ast.walk(ast.parse(problem.rules.text())):
        match node:
            case ast.Return(value=ast.Tuple(elts=[ast.Constant(value=name), _])):
                named.add(name)
    with np.errstate(all="ignore"):
        for prepared, filler in product(cases, (math.nan, math.inf, -math.inf, 0.0)):
            verdict = prepared.mark(Returned(_filled(prepared.case.expected, filler)))
            if verdict.fault:
                advice = f"It was given {filler} for every number of {prepared.case.name}."
                yield problem.rules.error(
                    "check() fails on a wrong result", f"{advice}\n{verdict.fault.detail}"
                )
                return
            named.add(verdict.named)
    explained = load_mistakes(problem).says.keys()
    unexplained = named - explained - BUILT_IN.keys()
    for mistake in sorted(each for each in unexplained if type(each) is str):
        yield problem.rules.error(f"check() names {mistake}, which mistakes.toml does not explain")


def _filled(value: Value, filler: float) -> Any:
    """Return the value with every float set to `filler`, and every integer to 0."""

    def fill(item: Value) -> Value:
        if isinstance(item, Array) and item.data is not None:
            is_float = item.data.dtype.kind == "f"
            return replace(item, data=np.full_like(item.data, filler if is_float else 0))
        if isinstance(item, float):
            return filler
        return 0 if type(item) is int else item

    return mapped(fill, value)


def _wrong_reference_defaults(
    judge: Judge, problem: Problem, cases: Sequence[PreparedCase]
) -> Iterator[PackError]:
    """Yield a fault if passing the declared defaults explicitly changes the reference's answer."""
    loaded = judge.load(problem.slug)
    short = [each.case for each in cases if len(each.case.input) < len(problem.arguments)]
    spelled_out = [replace(case, input=problem.with_defaults(case.input)) for case in short]
    for case, whole in zip(short, loaded.oracle.answer(spelled_out), strict=True):
        if loaded.distance(whole, case.expected) > 1:
            yield problem.reference.error(f"on {case.name}, its default is not problem.toml's")
            return
