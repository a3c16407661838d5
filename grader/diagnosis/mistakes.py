"""Name the mistakes behind a submission's failures, trying the cheapest explanations first."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from grader.diagnosis import matching, patterns
from grader.diagnosis.pairs import Pairs
from grader.diagnosis.runs import Budget, OverBudget, WrongSolutionRuns
from grader.grading.marking import CaseVerdict
from grader.grading.suite import Suite
from grader.model.errors import PackError
from grader.model.report import Diagnosis, Verdict
from grader.model.values import size
from grader.pack.mistakes import Catalogue, WrongSolution, load_mistakes

# Items in a fresh case. To keep every form's result for a larger one costs too much memory, and a
# form that broadcasts by mistake may run out of time on it.
_LARGE = 10_000


class Mistakes:
    @classmethod
    def of(cls, suite: Suite) -> "Mistakes":
        """Return the suite's one instance, which is freed together with the suite."""
        made: Mistakes = suite.derived.get(cls) or suite.derived.setdefault(cls, cls(suite))
        return made

    def __init__(self, suite: Suite) -> None:
        self._problem = suite.problem
        self._is_partial = suite.partial
        self._all_cases = suite.cases
        self._compared = [
            index
            for index, prepared in enumerate(suite.cases)
            if not prepared.fresh
            or max(prepared.input_size, size(prepared.case.expected)) <= _LARGE
        ]
        self._cases = [suite.cases[index] for index in self._compared]
        self._runs = WrongSolutionRuns(suite, self._cases)
        self._pairs = Pairs(suite, self._cases, self._runs)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return load_mistakes(self._problem)

    @property
    def forms(self) -> list[WrongSolution]:
        return self._catalogue.forms

    def name(self, marks: Sequence[CaseVerdict]) -> list[Diagnosis]:
        """None, one or two. There is a mark for each case that ran, and some are failures."""
        if not self._problem.compares_values and (found := matching.by_findings(marks)):
            return [self._diagnosis(found, self._catalogue.says.get(found))]
        if len(marks) == len(self._all_cases) and (named := self._by_results(marks)):
            return named
        mistake = matching.by_checks(self._all_cases, marks)
        return [self._diagnosis(mistake, self._catalogue.says.get(mistake))] if mistake else []

    def run_all(self) -> None:
        self._on_every_case(self.forms, Budget(math.inf))

    def twins(self, form: WrongSolution) -> list[str]:
        """The forms of other mistakes that fit this one too."""
        marks = self._on_every_case(self.forms, Budget(math.inf))
        others = (other for other in self.forms if other.mistake != form.mistake)
        with np.errstate(all="ignore"):
            return [o.name for o in others if matching.fit(self._cases, marks[form], marks[o])]

    def _diagnosis(self, mistake: str, says: str | None) -> Diagnosis:
        # Never the check's own message, which may quote a hidden case.
        says = says or matching.built_in(self._problem).get(mistake)
        return Diagnosis(mistake, says or f"The problem's own check finds: {mistake}.")

    def _by_results(self, all_marks: Sequence[CaseVerdict]) -> list[Diagnosis]:
        marks, budget = [all_marks[index] for index in self._compared], Budget()
        close: dict[WrongSolution, list[CaseVerdict]] = {}
        fits: dict[WrongSolution, float] = {}
        with suppress(OverBudget):
            for forms, cases in self._rounds(matching.probes(marks)):
                agreeing = self._agreeing(
                    [f for f in forms if f not in close], marks, cases, budget
                )
                close |= self._on_every_case(agreeing, budget)
                fits |= {form: matching.fit(self._cases, marks, close[form]) for form in agreeing}
                if 1 in fits.values():
                    break
        best = matching.best(fits)
        named = best[:1] if len({form.mistake for form in best}) == 1 else []
        if self._problem.compares_values and 1 not in fits.values():
            if not named and (alike := patterns.name(self._all_cases, all_marks)):
                return [alike]
            # Nobody has proved that a pair runs to its end, so a fault here is not the pack's.
            with suppress(OverBudget, PackError):
                named = self._pair(marks, close, named, budget) or named
        return [self._diagnosis(form.mistake, form.says) for form in named]

    def _rounds(self, probes: list[int]) -> Iterator[tuple[list[WrongSolution], list[int]]]:
        """Forms, and cases to try them on. An exact fit agrees on any one, and ends the search."""
        if self._is_partial:  # `verify` proves that mistakes differ only on the whole suite
            yield self.forms, probes
            return
        usual = {form.mistake: form for form in reversed(self.forms)}
        yield [form for form in self.forms if form is usual[form.mistake]], probes[:1]
        yield [form for form in self.forms if form is not usual[form.mistake]], probes[:1]
        yield self.forms, probes[1:]

    def _pair(
        self,
        marks: list[CaseVerdict],
        close: dict[WrongSolution, list[CaseVerdict]],
        named: list[WrongSolution],
        budget: Budget,
    ) -> list[WrongSolution]:
        if self._is_partial or not any(mark.verdict is Verdict.WA for mark in marks):
            return []  # too little to tell pairs apart by
        found = None if named else matching.by_checks(self._cases, marks)
        if found and found not in (mark.kind for mark in marks):
            return []  # lost precision, or what the problem's own check names: that explains it
        differing = (matching.differences(self._cases, marks, each) for each in close.values())
        return self._pairs.name(
            self.forms,
            marks,
            budget,
            unexplained=min(differing, key=len, default=[]),
            having=named[0].mistake if named else None,
            kind=found,
        )

    def _agreeing(
        self, forms: list[WrongSolution], marks: list[CaseVerdict], cases: list[int], budget: Budget
    ) -> list[WrongSolution]:
        """The forms that fail as the submission does on any of these cases."""
        return [
            form
            for form, found in self._runs.get(dict.fromkeys(forms, cases), budget).items()
            if any(matching.same_failure(self._cases[i], marks[i], found[i]) for i in cases)
        ]

    def _on_every_case(
        self, forms: list[WrongSolution], budget: Budget
    ) -> dict[WrongSolution, list[CaseVerdict]]:
        every = range(len(self._cases))
        found = self._runs.get(dict.fromkeys(forms, every), budget)
        return {form: [found[form][index] for index in every] for form in forms}
