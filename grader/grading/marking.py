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

MOST_SHOWN = 400  # items of one value in a report
# A class gives few different answers to a small case, so each case remembers its verdicts on the
# latest replies. The size of a reply and their number are both bounded, to bound the memory.
_LARGEST_CACHED_BYTES = 2048
_REPLIES_CACHED = 64


@dataclass(frozen=True, slots=True)
class CaseVerdict:
    """With what the checks found: see `checks.Finding`."""

    verdict: Verdict
    message: str = ""
    kind: str | None = None
    signature: str = ""
    error: float | None = None
    actual: Value = None
    outputs: Outputs | None = None  # None unless the result has the right form
    named: str | None = None
    fault: PackError | None = None
    offence: Location | None = None  # where it broke the rule that `kind` names

    @property
    def failed(self) -> bool:
        return self.verdict is not Verdict.AC


class PreparedCase:
    """A case, with all that can be worked out before a submission comes."""

    def __init__(self, problem: Problem, rules: Rules, case: Case, *, fresh: bool = False) -> None:
        self.case = case
        self.fresh = fresh
        self.compares_values = problem.compares_values
        self.hidden = problem.groups[case.group].hidden
        self.expectation = Expectation(problem.result, case.expected, case.tolerance)
        self._calls = problem.groups[case.group].draws if problem.random else 0
        self.call: Request = (
            problem.positional(case.input),
            reply_limit_for(case.expected, self._calls or 1),
        )
        if problem.random:
            self.call = (*self.call[:2], seeds.repeats(problem, case, None))
        self.input_size = size(case.input)
        self._problem = problem
        self._checks = checks_for(CheckContext(problem, rules, case, self.expectation))
        self._mark_cached = lru_cache(_REPLIES_CACHED)(self._mark_anew)

    def seeded(self, judge_seed: int) -> Self:
        """It shares the verdicts that are kept, which depend on the reply alone."""
        if not self._problem.random:
            return self
        twin = copy.copy(self)
        twin.call = (*self.call[:2], seeds.repeats(self._problem, self.case, judge_seed))
        return twin

    def mark_reply(self, reply: Frame) -> CaseVerdict:
        """Return the verdict on a child's reply. Raises `Stopped` if the reply is garbled."""
        is_small = len(reply) <= _LARGEST_CACHED_BYTES
        return self._mark_cached(reply) if is_small else self._mark_anew(reply)

    def _mark_anew(self, reply: Frame) -> CaseVerdict:
        outcome = decode_outcome(reply, self.call[1])
        with garbled_if_bad():  # or an answer could send one draw, and escape the statistics
            if isinstance(outcome, Returned) and outcome.calls != self._calls:
                raise ValueError
        return self.mark(outcome)

    def mark(self, outcome: Outcome) -> CaseVerdict:
        """Call this with NumPy's warnings off: results may hold anything."""
        if isinstance(outcome, Raised):
            if outcome.offence and outcome.exception in self._problem.forbid.in_words():
                rule = outcome.exception
                return CaseVerdict(Verdict.WA, outcome.text, rule, rule, offence=outcome.offence)
            if self._problem.call and (kind := faults.named_by(outcome.exception)):
                return CaseVerdict(Verdict.WA, outcome.text, kind, signature=outcome.text)
            return CaseVerdict(outcome.verdict, self._explain(outcome), signature=outcome.exception)
        worst = 0.0
        for draw in outcome.draws.distinct if outcome.draws else ():
            if (marked := self._mark_result(draw)).failed or marked.fault:
                return marked
            worst = max(worst, marked.error or 0)
        marked = self._mark_result(outcome)
        return replace(marked, error=worst) if worst else marked

    def _mark_result(self, outcome: Returned) -> CaseVerdict:
        try:
            outputs = self._aligned(outcome.value)
        except Mismatch as wrong:
            return CaseVerdict(Verdict.WA, str(wrong), wrong.kind, str(wrong), actual=outcome.value)
        failure, error, named, fault = Finding(), None, None, None
        for check in self._checks:
            if found := check(outcome, outputs):
                failure = found if found.message and not failure.message else failure
                error = error if found.error is None else found.error
                named, fault = named or found.named, fault or found.fault
                if failure.message and not self.compares_values:
                    break  # A check that alone decides must never meet a NaN.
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
        """Raises `Mismatch`."""
        problem = self._problem
        try:
            return self.expectation.align(actual)
        except Mismatch as mismatch:
            if not problem.free_sizes or mismatch.kind != "wrong-shape":
                raise
        sizes: Sizes = {}
        problem.typed_input(self.case.input, sizes)
        try:
            return Expectation(problem.result, typed(problem.result, actual, (), sizes)).align(
                actual
            )
        except DataError as error:
            raise Mismatch("wrong-shape", f"{error}. {error.sizes}".strip()) from None

    def evidence(self, marked: CaseVerdict, printed: str) -> Evidence:
        answered = json.dumps([to_json(marked.actual, MOST_SHOWN), self._wrong_cells(marked)])
        return Evidence(self._asked, answered, printed, self.input_size, not self.compares_values)

    @cached_property
    def _asked(self) -> str:
        inputs = {name: to_json(value, MOST_SHOWN) for name, value in self.case.input.items()}
        return json.dumps([inputs, to_json(self.case.expected, MOST_SHOWN)])

    def _wrong_cells(self, marked: CaseVerdict) -> list[dict[str, Any]]:
        wrong = []
        if marked.outputs is not None and marked.failed and self.compares_values:
            outputs = self.expectation.outputs[:MOST_SHOWN]
            for output, actual in zip(outputs, marked.outputs, strict=False):
                if len(cells := np.argwhere(output.errors(actual) > 1)):
                    wrong.append({"path": list(output.path), "cells": cells[:MOST_SHOWN].tolist()})
        return wrong

    def _explain(self, raised: Raised) -> str:
        function = self._problem.functions[0]
        if call := self._problem.call:
            is_refused = raised.text.startswith("TypeError: ") and "\n" not in raised.text
            return raised.text + f"\nIt is called as {call.spelled(self.case.input)}." * is_refused
        is_bad_call = (
            raised.text.startswith(f"TypeError: {function}() ") and "\n" not in raised.text
        )
        if not is_bad_call:
            return raised.text
        names = [argument.name for argument in self._problem.arguments][: len(self.call[0])]
        return f"{raised.text}\nIt is called as {function}({', '.join(names)})."
