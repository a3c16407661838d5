"""Names the mistakes behind a submission's failures, trying the cheapest explanations first."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from grader.diagnosis import conditions, exceptions, inexact, matching, patterns
from grader.diagnosis.pairs import Pairs, sample_of
from grader.diagnosis.runs import Budget, OverBudget, WrongSolutionRuns
from grader.grading.marking import CaseVerdict
from grader.grading.suite import Suite
from grader.model.errors import PackError
from grader.model.report import Diagnosis, Verdict
from grader.model.values import size
from grader.pack.mistakes import Catalogue, WrongSolution, load_mistakes

# A fresh case is not compared if its input or its result has more items than this. To keep every
# form's result for it would cost too much memory, and a form that broadcasts by mistake may run out
# of time on it.
_LARGEST_CASE = 10_000
# These say only what kind of failure it is, so any name for its cause is better.
_VAGUE = ("wrong-shape", "wrong-type", "precision-lost", "not-finite")
# How many forms are tried with other constants. Each takes a call for every constant.
_MOST_WITH_CONSTANTS = 4


class Mistakes:
    """Names mistakes on one suite. It remembers what the forms did, for every later submission."""

    @classmethod
    def of(cls, suite: Suite) -> "Mistakes":
        """Return the suite's one instance, which is freed together with the suite."""
        instance: Mistakes = suite.derived.get(cls) or suite.derived.setdefault(cls, cls(suite))
        return instance

    def __init__(self, suite: Suite) -> None:
        self._problem = suite.problem
        self._is_partial = suite.partial
        self._all_cases = suite.cases
        self._compared_indices = [
            index
            for index, prepared in enumerate(suite.cases)
            if not prepared.fresh
            or max(prepared.input_size, size(prepared.case.expected)) <= _LARGEST_CASE
        ]
        self._cases = [suite.cases[index] for index in self._compared_indices]
        self._runs = WrongSolutionRuns(suite, self._cases)
        self._pairs = Pairs(suite, self._cases, self._runs)
        # `grade verify` does not prove that a form finishes with every constant.
        self._variant_runs = WrongSolutionRuns(suite, self._cases, most_faults=1)
        self._variants = cache(lambda form: list(inexact.with_other_constants(form)))

    @cached_property
    def _catalogue(self) -> Catalogue:
        return load_mistakes(self._problem)

    @property
    def forms(self) -> list[WrongSolution]:
        """Every form of every mistake of the problem."""
        return self._catalogue.forms

    def name(self, verdicts: Sequence[CaseVerdict]) -> list[Diagnosis]:
        """Return the submission's mistakes: none, one or two.

        verdicts: one for each case that ran, in the suite's order. At least one is a failure.
        """
        if not self._problem.compares_values and (found := matching.by_findings(verdicts)):
            return [self._diagnosis(found, self._catalogue.says.get(found))]
        if len(verdicts) == len(self._all_cases) and (named := self._by_results(verdicts)):
            return named
        mistake = matching.by_checks(self._all_cases, verdicts)
        checked = [self._diagnosis(mistake, self._catalogue.says.get(mistake))] if mistake else []
        if mistake and mistake not in _VAGUE:
            return checked
        is_whole = len(verdicts) == len(self._all_cases)
        condition = conditions.diagnose(self._all_cases, verdicts) if is_whole else None
        exception = exceptions.diagnose(self._all_cases, verdicts)
        return [each for each in (exception, condition) if each] or checked

    def run_all(self) -> None:
        """Run every form on every compared case, so that no grade has to wait for that."""
        self._on_every_case(self.forms, Budget(math.inf))

    def indistinguishable_from(self, form: WrongSolution) -> list[str]:
        """Return the names of the forms of other mistakes that also fit this form's results."""
        verdicts = self._on_every_case(self.forms, Budget(math.inf))
        others = (other for other in self.forms if other.mistake != form.mistake)
        with np.errstate(all="ignore"):
            return [
                other.name
                for other in others
                if matching.fit(self._cases, verdicts[form], verdicts[other])
            ]

    def _diagnosis(self, mistake: str, says: str | None) -> Diagnosis:
        """Return a diagnosis in the author's words (`says`), or else in built-in ones.

        The check's own message is never used, since it may quote a hidden case.
        """
        says = says or matching.built_in_explanations(self._problem).get(mistake)
        return Diagnosis(mistake, says or f"The problem's own check finds: {mistake}.")

    def _by_results(self, all_verdicts: Sequence[CaseVerdict]) -> list[Diagnosis]:
        """Return the mistakes of a form that fits, or else of a pattern or a pair, or none."""
        verdicts = [all_verdicts[index] for index in self._compared_indices]
        budget = Budget()
        # The forms that agree on some probe, each with its verdicts on every case.
        contenders: dict[WrongSolution, list[CaseVerdict]] = {}
        fits: dict[WrongSolution, float] = {}
        with suppress(OverBudget):
            for forms, cases in self._rounds(matching.choose_probes(verdicts)):
                remaining = [form for form in forms if form not in contenders]
                agreeing = self._agreeing(remaining, verdicts, cases, budget)
                contenders |= self._on_every_case(agreeing, budget)
                fits |= {
                    form: matching.fit(self._cases, verdicts, contenders[form]) for form in agreeing
                }
                if 1 in fits.values():
                    break
        best = matching.best_fitting(fits)
        # If forms of different mistakes fit, none of them is named.
        named = best[:1] if len({form.mistake for form in best}) == 1 else []
        if self._problem.compares_values and 1 not in fits.values():
            if not named and (pattern := patterns.diagnose(self._all_cases, all_verdicts)):
                return [pattern]
            # `grade verify` does not prove that pairs finish, so the pack is not at fault if one
            # does not.
            with suppress(OverBudget, PackError):
                named = self._by_pairs(verdicts, contenders, named, budget) or named
            with suppress(OverBudget, PackError):
                named = named or self._by_inexact_forms(verdicts, budget)
        return [self._diagnosis(form.mistake, form.says) for form in named]

    def _rounds(self, probes: list[int]) -> Iterator[tuple[list[WrongSolution], list[int]]]:
        """Yield groups of forms, each with the probes to try them on, the likeliest first.

        A form that fits exactly agrees on every probe, so one probe is enough to find it, and the
        caller can stop there. The other probes are needed only to find forms that nearly fit.
        """
        if self._is_partial:
            # `grade verify` proves that mistakes differ on the whole suite. On a part of it, two
            # may both fit exactly, so all must be tried before one is named.
            yield self.forms, probes
            return
        # The usual form of a mistake is its first one.
        usual = {form.mistake: form for form in reversed(self.forms)}
        yield [form for form in self.forms if form is usual[form.mistake]], probes[:1]
        yield [form for form in self.forms if form is not usual[form.mistake]], probes[:1]
        yield self.forms, probes[1:]

    def _by_pairs(
        self,
        verdicts: list[CaseVerdict],
        contenders: dict[WrongSolution, list[CaseVerdict]],
        named: list[WrongSolution],
        budget: Budget,
    ) -> list[WrongSolution]:
        """Look for two mistakes at once, and return what `Pairs.name` does.

        contenders: the verdicts of the single forms that were run on every case.
        named: the form that fits, though not exactly, if there is one.
        """
        if self._is_partial or not any(marked.verdict is Verdict.WA for marked in verdicts):
            return []  # There is too little evidence to tell pairs apart.
        found = None if named else matching.by_checks(self._cases, verdicts)
        if found and found not in (marked.kind for marked in verdicts):
            return []  # Lost precision, or the problem's own check, already explains the failures.
        differing = (
            matching.differences(self._cases, verdicts, each) for each in contenders.values()
        )
        return self._pairs.name(
            self.forms,
            verdicts,
            budget,
            unexplained=min(differing, key=len, default=[]),
            required_mistake=named[0].mistake if named else None,
            required_kind=found,
        )

    def _by_inexact_forms(self, verdicts: list[CaseVerdict], budget: Budget) -> list[WrongSolution]:
        """Return a form that fits with another constant, or else those that show through others."""
        wrong = [index for index, marked in enumerate(verdicts) if marked.outputs and marked.failed]
        if self._is_partial or not wrong:
            return []
        sample = sample_of(verdicts, wrong)
        found = self._runs.get(dict.fromkeys(self.forms, sample), budget)
        found = {form: {index: own[index] for index in sample} for form, own in found.items()}

        def disagreements(form: WrongSolution) -> int:
            return sum(found[form][index].failed != verdicts[index].failed for index in sample)

        likeliest = sorted(filter(self._variants, found), key=disagreements)[:_MOST_WITH_CONSTANTS]
        probe = max(wrong, key=lambda index: (not verdicts[index].kind, verdicts[index].error or 0))
        variants = [variant for form in likeliest for variant in self._variants(form)]
        on_probe = self._variant_runs.get(dict.fromkeys(variants, (probe,)), budget)
        for variant, own in on_probe.items():
            if matching.same_failure(self._cases[probe], verdicts[probe], own[probe]):
                every = range(len(self._cases))
                own = self._variant_runs.get({variant: every}, budget).get(variant, {})
                if own and matching.fit(self._cases, verdicts, [own[index] for index in every]):
                    return [variant]
        return inexact.among_others(self._cases, verdicts, found)[:2]

    def _agreeing(
        self,
        forms: list[WrongSolution],
        verdicts: list[CaseVerdict],
        cases: list[int],
        budget: Budget,
    ) -> list[WrongSolution]:
        """Return the forms that fail as the submission does on any of these cases."""
        return [
            form
            for form, found in self._runs.get(dict.fromkeys(forms, cases), budget).items()
            if any(matching.same_failure(self._cases[i], verdicts[i], found[i]) for i in cases)
        ]

    def _on_every_case(
        self, forms: list[WrongSolution], budget: Budget
    ) -> dict[WrongSolution, list[CaseVerdict]]:
        """Return each form's verdicts on all the compared cases."""
        every = range(len(self._cases))
        found = self._runs.get(dict.fromkeys(forms, every), budget)
        return {form: [found[form][index] for index in every] for form in forms}
