"""Turn what one call did into that case's verdict."""

import copy
import json
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from grader.grading import seeds
from grader.grading.checks import CheckContext, Finding, Outputs, checks_for
from grader.grading.compare import Expectation, Mismatch
from grader.model import faults
from grader.model.errors import PackError
from grader.model.report import Evidence, Location, Verdict
from grader.model.values import Value, size, to_json
from grader.pack.cases import Case
from grader.pack.data import DataError, typed
from grader.pack.problem import Problem
from grader.pack.rules import Rules
from grader.pack.sizes import Sizes
from grader.runner.calls import (
    Outcome,
    Raised,
    Request,
    Returned,
    decode_outcome,
    garbled_if_bad,
    reply_limit_for,
)
from grader.runner.wire import Frame

MOST_SHOWN = 400  # the most items of one value that a report holds, so that reports stay small
# Students give few different answers to a small case, so each case caches its verdicts on the
# latest replies. Larger limits would save more marking, at a cost in memory for every case.
_LARGEST_CACHED_BYTES = 2048
_REPLIES_CACHED = 64


@dataclass(frozen=True, slots=True)
class CaseVerdict:
    """The verdict on one case, with what the checks found.

    `checks.Finding` describes `message`, `kind`, `signature`, `error`, `named` and `fault`.
    """

    verdict: Verdict
    message: str = ""
    kind: str | None = None
    signature: str = ""
    error: float | None = None
    actual: Value = None  # the result
    outputs: Outputs | None = None  # None unless the result has the right form
    named: str | None = None
    fault: PackError | None = None
    offence: Location | None = None  # where the code broke the ban that `kind` names
    has_returned: bool = True  # False if a ban or a badly built module stopped the call

    @property
    def failed(self) -> bool:
        return self.verdict is not Verdict.AC


class PreparedCase:
    """A case that is ready to be run and marked, for any number of submissions.

    Its `call` is what a child is sent, which does not include the expected result.

    fresh: whether the case was drawn by the generator, and is not a stored one.
    """

    def __init__(self, problem: Problem, rules: Rules, case: Case, *, fresh: bool = False) -> None:
        self.case = case
        self.fresh = fresh
        self.compares_values = problem.compares_values
        self.has_gradients = bool(problem.call and problem.call.has_gradients)
        self.hidden = problem.groups[case.group].hidden
        self.expectation = Expectation(problem.result, case.expected, case.tolerance)
        self._expected_draws = problem.groups[case.group].draws if problem.random else 0
        arguments = problem.positional(case.input)
        reply_limit = reply_limit_for(case.expected, self._expected_draws or 1)
        self.call: Request = (arguments, reply_limit)
        if problem.random:
            self.call = (arguments, reply_limit, seeds.repeats(problem, case, None))
        self.input_size = size(case.input)
        self._problem = problem
        self._has_driver = bool(problem.call) or problem.has_own_driver
        self._checks = checks_for(CheckContext(problem, rules, case, self.expectation))
        self._mark_cached = lru_cache(_REPLIES_CACHED)(self._mark_uncached)

    def seeded(self, judge_seed: int) -> Self:
        """Return this case with its random seed derived from the judge's, if it has a seed.

        The copy shares the cache of verdicts, since a verdict depends on the reply alone.
        """
        if not self._problem.random:
            return self
        arguments, reply_limit = self.call[:2]
        seeded = copy.copy(self)
        seeded.call = (arguments, reply_limit, seeds.repeats(self._problem, self.case, judge_seed))
        return seeded

    def mark_reply(self, reply: Frame) -> CaseVerdict:
        """Return the verdict on a child's reply. Raises `Stopped` if the reply is garbled."""
        is_small = len(reply) <= _LARGEST_CACHED_BYTES
        return self._mark_cached(reply) if is_small else self._mark_uncached(reply)

    def _mark_uncached(self, reply: Frame) -> CaseVerdict:
        reply_limit = self.call[1]
        outcome = decode_outcome(reply, reply_limit)
        # The draws are counted, or an answer could send just one and escape the statistical checks.
        with garbled_if_bad():
            if isinstance(outcome, Returned) and outcome.calls != self._expected_draws:
                raise ValueError
        return self.mark(outcome)

    def mark(self, outcome: Outcome) -> CaseVerdict:
        """Return the verdict on what a call returned or raised.

        Call this with NumPy's warnings off, since a result may hold NaN or infinities.
        """
        if isinstance(outcome, Raised):
            if outcome.offence and outcome.exception in self._problem.forbid.in_words():
                rule = outcome.exception
                return CaseVerdict(
                    Verdict.WA,
                    outcome.text,
                    rule,
                    rule,
                    offence=outcome.offence,
                    has_returned=False,
                )
            if self._has_driver and (kind := faults.named_by(outcome.exception)):
                return CaseVerdict(
                    Verdict.WA, outcome.text, kind, signature=outcome.text, has_returned=False
                )
            return CaseVerdict(outcome.verdict, self._explain(outcome), signature=outcome.exception)
        # For a random problem, each distinct draw is marked alone, and then all of them together.
        worst = 0.0
        for draw in outcome.draws.distinct if outcome.draws else ():
            if (marked := self._mark_result(draw)).failed or marked.fault:
                return marked
            worst = max(worst, marked.error or 0)
        marked = self._mark_result(outcome)
        return replace(marked, error=worst) if worst else marked

    def _mark_result(self, outcome: Returned) -> CaseVerdict:
        """Check a result's form, and then run the checks. The first to fail gives the message."""
        try:
            outputs = self._aligned(outcome.value)
        except Mismatch as wrong:
            return CaseVerdict(Verdict.WA, str(wrong), wrong.kind, str(wrong), actual=outcome.value)
        failure, error, named, fault = Finding(), None, None, None
        for check in self._checks:
            if found := check(outcome, outputs):
                if found.message and not failure.message:
                    failure = found
                if found.error is not None:
                    error = found.error
                named, fault = named or found.named, fault or found.fault
                # Where the problem's own check alone decides, it must never be given a NaN.
                if failure.message and not self.compares_values:
                    break
        return CaseVerdict(
            Verdict.WA if failure.message else Verdict.AC,
            failure.message,
            failure.kind,
            failure.signature,
            error=error,
            actual=outcome.value,
            outputs=outputs,
            named=named,
            fault=fault,
        )

    def _aligned(self, actual: Value) -> Outputs:
        """Return the result's numbers for each output. Raises `Mismatch` for a wrong form.

        With `free_sizes`, any shapes that fit the declared type will do, even if they are not those
        of the expected result.
        """
        problem = self._problem
        try:
            return self.expectation.align(actual)
        except Mismatch as mismatch:
            if not problem.free_sizes or mismatch.kind != "wrong-shape":
                raise
        sizes: Sizes = {}
        problem.typed_input(self.case.input, sizes)
        try:
            as_declared = typed(problem.result, actual, (), sizes)
            return Expectation(problem.result, as_declared).align(actual)
        except DataError as error:
            raise Mismatch("wrong-shape", f"{error}. {error.sizes}".strip()) from None

    def evidence(self, marked: CaseVerdict, printed: str) -> Evidence:
        """Return the values that a report shows for this case: input, expected and actual."""
        actual = to_json(self._result_to_show(marked), MOST_SHOWN)
        answered = json.dumps([actual, self._wrong_cells(marked)])
        asked = self._input_and_expected_json
        return Evidence(
            asked, answered, printed, self.input_size, not self.compares_values, marked.has_returned
        )

    def _result_to_show(self, marked: CaseVerdict) -> Value:
        """Return the result, without its gradients if its output has the wrong form.

        No gradients are taken from such an output, so the zeros there are not the code's.
        """
        actual = marked.actual
        has_bad_output = marked.outputs is None and marked.message.startswith("out")
        if not (self._problem.call and has_bad_output and isinstance(actual, dict)):
            return actual
        return {"out": actual["out"]} if {"out", "grads"} <= actual.keys() else actual

    @cached_property
    def _input_and_expected_json(self) -> str:
        inputs = {name: to_json(value, MOST_SHOWN) for name, value in self.case.input.items()}
        return json.dumps([inputs, to_json(self.case.expected, MOST_SHOWN)])

    def _wrong_cells(self, marked: CaseVerdict) -> list[dict[str, Any]]:
        """Return the path of each wrong output, with the indexes of its wrong values."""
        wrong = []
        if marked.outputs is not None and marked.failed and self.compares_values:
            outputs = self.expectation.outputs[:MOST_SHOWN]
            for output, actual in zip(outputs, marked.outputs, strict=False):
                if len(cells := np.argwhere(output.errors(actual) > 1)):
                    wrong.append({"path": list(output.path), "cells": cells[:MOST_SHOWN].tolist()})
        return wrong

    def _explain(self, raised: Raised) -> str:
        """Return an exception's text. If the arguments did not fit, add how the call is made."""
        function = self._problem.functions[0]
        if call := self._problem.call:
            # A text of one line has no traceback, so the call failed before the answer's code ran.
            is_bad_call = raised.text.startswith("TypeError: ") and "\n" not in raised.text
            hint = f"\nIt is called as {call.spelled(self.case.input)}."
            return raised.text + hint if is_bad_call else raised.text
        is_bad_call = (
            raised.text.startswith(f"TypeError: {function}() ") and "\n" not in raised.text
        )
        if not is_bad_call:
            return raised.text
        passed = self.call[0]
        names = [argument.name for argument in self._problem.arguments][: len(passed)]
        return f"{raised.text}\nIt is called as {function}({', '.join(names)})."
