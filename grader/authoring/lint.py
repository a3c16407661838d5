"""Faults that no solution of the pack shows up, and that would cost a learner a right verdict."""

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

_KNOWN = {
    "solutions": {"reference.py", "accepted", "mistakes.toml", "wrong"},
    "testcases": {"generate.py", "rules.py", "cases.json"},
}
_ROUNDINGS = 10  # that a tolerance must leave room for
_SEEDS_DRAWN = 50


def in_files(judge: Judge, problem: Problem) -> Iterator[PackError]:
    stored = judge.load(problem.slug).stored
    yield from _stray_files(problem)
    yield from _broken_edits(problem)
    yield from _starters_arguments(problem)
    yield from _unreachable_answers(problem, stored)
    yield from _references_defaults(judge, problem, stored)
    yield from _checks_faults(problem, stored)


def in_fresh_cases(judge: Judge, problem: Problem) -> Iterator[PackError]:
    """A seed on which `fresh` fails is a judge error for a whole class, and a draw is cheap."""
    oracle, series = judge.load(problem.slug).oracle, object()

    def drawn(seed: int, series: object = None) -> list[object]:
        return [case.input for case in oracle.draw("fresh", seed, series)]

    first = drawn(1)
    repeats, *alike = (nearly_equal(first, drawn(n, series)) for n in range(1, _SEEDS_DRAWN + 1))
    if not repeats:
        yield problem.generator.error("fresh() differs on one seed. Take all randomness from rng")
    if first and all(alike):
        yield problem.generator.error("fresh() is alike on every seed. Draw its inputs from rng")


def _stray_files(problem: Problem) -> Iterator[PackError]:
    for folder, known in _KNOWN.items():
        for path in sorted((problem.root / folder / problem.slug).glob("[!._]*")):
            if path.name not in known and (path.is_dir() or path.suffix in (".py", ".toml")):
                file = PackFile(problem.root, f"{folder}/{problem.slug}/{path.name}")
                yield file.error(f"is never used. The names here are {', '.join(sorted(known))}")


def _broken_edits(problem: Problem) -> Iterator[PackError]:
    for form in wrong_solutions(problem):
        try:
            ast.parse(form.text)
        except SyntaxError as error:
            yield form.error(
                problem, f"gives code that is not Python: {error.msg}", error.text or ""
            )


def _starters_arguments(problem: Problem) -> Iterator[PackError]:
    if problem.driver.exists():
        return
    try:
        statements = ast.parse(problem.starter.text()).body
    except SyntaxError:
        return  # grading it will say so
    call, name = problem.call, problem.functions[0]
    wanted, skipped = {name: call.forward if call else problem.arguments}, 0
    if call and call.constructor is not None:
        wanted, skipped = {"__init__": call.constructor, "forward": call.forward}, 1  # self
        classes = (n for n in statements if isinstance(n, ast.ClassDef) and n.name == name)
        statements = [node for each in classes for node in each.body]
    for node in statements:
        if isinstance(node, ast.FunctionDef) and node.name in wanted:
            declared, signature = wanted[node.name], node.args
            taken = [each.arg for each in (*signature.posonlyargs, *signature.args)][skipped:]
            first = [each.name for each in declared if not each.is_keyword]
            named = {each.arg for each in (*signature.args, *signature.kwonlyargs)}
            keywords = {each.name for each in declared if each.is_keyword}
            if taken[: len(first)] != first or keywords - named:
                names, lead = ", ".join(each.name for each in declared), f"{node.name} " * skipped
                yield problem.starter.error(f"{lead}must take the arguments ({names})")


def _unreachable_answers(problem: Problem, cases: Sequence[PreparedCase]) -> Iterator[PackError]:
    tells_of_nan = re.search(r"\bnan\b", problem.statement.text(), re.IGNORECASE)
    for prepared in cases:
        answers = prepared.expectation.align(prepared.case.expected)
        for output, answer in zip(prepared.expectation.outputs, answers, strict=True):
            if not output.tolerance:
                continue
            least = _ROUNDINGS * np.finfo(answer.dtype).eps
            if (
                not output.tolerance.is_auto
                and 0 < max(output.tolerance.atol, output.tolerance.rtol) < least
            ):
                cause = f"the tolerance is finer than {answer.dtype}. Try {100 * least:.0e}"
                yield problem.manifest.error(cause)
                return
            if not tells_of_nan and np.isnan(answer).any():
                cause = f"returns NaN on {prepared.case.name}, of which the statement says nothing"
                yield problem.reference.error(cause)
                return


def _checks_faults(problem: Problem, cases: Sequence[PreparedCase]) -> Iterator[PackError]:
    """The problem's own check must bear any numbers, and name only mistakes that are explained."""
    if not problem.rules.exists():
        return
    returned = (n.value for n in ast.walk(ast.parse(problem.rules.text())) if type(n) is ast.Return)
    pairs = [value.elts for value in returned if isinstance(value, ast.Tuple)]
    named = {
        a.value for a, *b in filter(None, pairs) if isinstance(a, ast.Constant) and len(b) == 1
    }
    with np.errstate(all="ignore"):
        for prepared, filler in product(cases, (math.nan, math.inf, -math.inf, 0.0)):
            mark = prepared.mark(Returned(_filled(prepared.case.expected, filler)))
            if mark.fault:
                advice = f"It was given {filler} for every number of {prepared.case.name}."
                yield problem.rules.error(
                    "check() fails on a wrong result", f"{advice}\n{mark.fault.detail}"
                )
                return
            named.add(mark.named)
    explained = load_mistakes(problem).says.keys()
    for mistake in sorted(
        each for each in named - explained - BUILT_IN.keys() if type(each) is str
    ):
        yield problem.rules.error(f"check() names {mistake}, which mistakes.toml does not explain")


def _filled(value: Value, filler: float) -> Any:
    def fill(item: Value) -> Value:
        if isinstance(item, Array) and item.data is not None:
            is_float = item.data.dtype.kind == "f"
            return replace(item, data=np.full_like(item.data, filler if is_float else 0))
        return filler if isinstance(item, float) else 0 if type(item) is int else item

    return mapped(fill, value)


def _references_defaults(
    judge: Judge, problem: Problem, cases: Sequence[PreparedCase]
) -> Iterator[PackError]:
    loaded = judge.load(problem.slug)
    short = [t.case for t in cases if len(t.case.input) < len(problem.arguments)]
    spelled_out = [replace(case, input=problem.with_defaults(case.input)) for case in short]
    for case, whole in zip(short, loaded.oracle.answer(spelled_out), strict=True):
        if loaded.distance(whole, case.expected) > 1:
            yield problem.reference.error(f"on {case.name}, its default is not problem.toml's")
            return
