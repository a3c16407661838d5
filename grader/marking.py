"""Turn what one call did into that case's verdict."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.compare import Expectation, Mismatch
from grader.pack.cases import Case
from grader.pack.problem import Problem
from grader.pack.rules import Rules
from grader.report import Evidence, Verdict
from grader.runner.session import Outcome, Raised, Returned, room_for
from grader.values import Value, plain, size, to_json

MOST_SHOWN = 400  # items of one value in a report


@dataclass(slots=True)
class Mark:
    verdict: Verdict
    message: str = ""
    kind: str | None = None  # the built-in check that failed
    signature: str = ""  # what sets a failure apart, besides its values
    error: float | None = None  # the largest, in tolerances
    actual: Value = None
    outputs: list[NDArray[Any]] | None = None  # None unless the result has the right form
    named: str | None = None  # the mistake that the problem's own check names
    sketch: tuple[float, float] | None = None  # kept here by `diagnose`

    @property
    def failed(self) -> bool:
        return self.verdict is not Verdict.AC


class Trial:
    """A case, with all that can be worked out before a submission comes."""

    def __init__(self, problem: Problem, rules: Rules, case: Case, *, fresh: bool = False) -> None:
        self.case = case
        self.fresh = fresh
        self.hidden = problem.groups[case.group].hidden
        self.expectation = Expectation(problem.result, case.expected)
        self.call = (problem.positional(case.input), room_for(case.expected))
        self.input_size = size(case.input)
        self._problem = problem
        self._rules = rules
        self._for_check = (rules.as_given(case.input), plain(case.expected))

    def mark(self, outcome: Outcome) -> Mark:
        """Call this with NumPy's warnings off: results may hold anything."""
        if isinstance(outcome, Raised):
            return Mark(Verdict.RTE, self._explain(outcome), signature=outcome.exception)
        try:
            outputs = self.expectation.align(outcome.value)
        except Mismatch as wrong:
            return Mark(Verdict.WA, str(wrong), wrong.kind, str(wrong), actual=outcome.value)
        mark = Mark(Verdict.AC, error=0.0, actual=outcome.value, outputs=outputs)
        largest = 0.0
        for output, actual in zip(self.expectation.outputs, outputs, strict=True):
            error = output.largest_error(actual)
            if error > 1 and not mark.message:
                mark.message = output.describe(actual)
            if (
                error == math.inf
                and output.tolerance
                and _has_stray_non_finite(actual, output.expected)
            ):
                mark.kind = "not-finite"
            largest = max(largest, error)
        mark.error = largest
        if not mark.message and (changed := self._changed_argument(outcome)):
            mark.kind = mark.signature = "inputs-changed"
            mark.message = f"The call changed its argument {changed}, which it must leave alone."
        if finding := self._rules.check(*self._for_check, outcome.value):
            mark.named = finding[0]
            mark.message = mark.message or finding[1] or "The problem's own check failed."
        if mark.message:
            mark.verdict = Verdict.WA
        return mark

    def evidence(self, mark: Mark, printed: str) -> Evidence:
        wrong = []
        if mark.outputs is not None and mark.failed:
            for output, actual in zip(
                self.expectation.outputs[:MOST_SHOWN], mark.outputs, strict=False
            ):
                if len(cells := np.argwhere(output.errors(actual) > 1)):
                    wrong.append({"path": list(output.path), "cells": cells[:MOST_SHOWN].tolist()})
        return Evidence(
            input={name: to_json(value, MOST_SHOWN) for name, value in self.case.input.items()},
            expected=to_json(self.case.expected, MOST_SHOWN),
            actual=to_json(mark.actual, MOST_SHOWN),
            wrong=wrong,
            printed=printed,
            size=self.input_size,
        )

    def _changed_argument(self, outcome: Returned) -> str | None:
        if outcome.changed is None or self._problem.may_change_inputs:
            return None
        arguments = self._problem.arguments
        return arguments[outcome.changed % len(arguments)].name if arguments else None

    def _explain(self, raised: Raised) -> str:
        function = self._problem.functions[0]
        is_bad_call = (
            raised.text.startswith(f"TypeError: {function}() ") and "\n" not in raised.text
        )
        if not is_bad_call:
            return raised.text
        names = [argument.name for argument in self._problem.arguments][: len(self.call[0])]
        return f"{raised.text}\nIt is called as {function}({', '.join(names)})."


def _has_stray_non_finite(actual: NDArray[Any], expected: NDArray[Any]) -> bool:
    return bool((np.isfinite(expected) & ~np.isfinite(actual)).any())
