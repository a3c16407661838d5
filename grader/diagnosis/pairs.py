"""Name two mistakes in one file, by making both edits and running the result.

There are thousands of pairs, so most are ruled out unrun: where one form passes a case, the pair
should do as the other form does alone. The rest get one case each, and those that agree get all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from grader.diagnosis import matching
from grader.diagnosis.runs import Budget, WrongSolutionRuns
from grader.grading.marking import CaseVerdict, PreparedCase
from grader.grading.suite import Suite
from grader.pack.mistakes import WrongSolution, combined

_SAMPLED = 6  # cases of each sort
_MOST_SURPRISES = 3  # among those. One mistake can wake another, as larger scores do an overflow
_MOST_PAIRS = 400
_MOST_FAULTS = 3
_MOST_KEPT = 20_000  # verdicts

Pair = tuple[WrongSolution, WrongSolution]


@dataclass(frozen=True, slots=True)
class _Profile:
    """What one form does on the sampled cases."""

    fails: frozenset[int]
    differs: frozenset[int]  # from the submission
    kinds: frozenset[str | None]


class Pairs:
    def __init__(
        self, suite: Suite, cases: Sequence[PreparedCase], singles: WrongSolutionRuns
    ) -> None:
        self._cases = cases
        self._singles = singles
        self._runs = WrongSolutionRuns(suite, cases, most_faults=_MOST_FAULTS, most_kept=_MOST_KEPT)
        self._combined = cache(combined)

    def name(
        self,
        forms: Sequence[WrongSolution],
        marks: Sequence[CaseVerdict],
        budget: Budget,
        *,
        unexplained: Sequence[int],
        having: str | None,
        kind: str | None,
    ) -> list[WrongSolution]:
        """The forms of two mistakes, the wider first, or of the one that is sure, or none.

        `unexplained` are the cases on which the closest single form differs. One of the two must
        be the mistake `having`, and one must fail in the way `kind`, where those are given.
        """
        failing = [index for index, mark in enumerate(marks) if mark.failed]
        passing = [index for index, mark in enumerate(marks) if not mark.failed]
        sample = sorted({*_spread(unexplained), *_spread(failing), *_spread(passing)})
        profiles = self._profiles([f for f in forms if f.can_combine], marks, sample, budget)
        pairs: dict[WrongSolution, Pair] = {}
        probes: dict[WrongSolution, list[int]] = {}
        telling = sorted(sample, key=lambda index: matching.vagueness(marks[index]))
        for one, other in _likely(profiles, frozenset(passing), having, kind):
            if len(pairs) < _MOST_PAIRS and (both := self._combined(one, other)):
                pairs[both] = one, other
                open_cases = profiles[one].differs & profiles[other].differs
                probes[both] = [index for index in telling if index in open_cases][:1]

        every = range(len(marks))
        finalists = [
            both
            for both, found in self._runs.get(probes, budget).items()
            if all(matching.same_outcome(self._cases[i], marks[i], found[i]) for i in probes[both])
        ]
        verdicts = self._runs.get(dict.fromkeys(finalists, every), budget)
        members = {form: every for both in verdicts for form in pairs[both]}
        verdicts_alone = self._singles.get(members, budget)
        alone = {form: [found[i] for i in every] for form, found in verdicts_alone.items()}
        fits = {}
        for both, found in verdicts.items():
            together = [found[i] for i in every]
            # Each must account for what the other leaves, or it would only be riding along.
            beside = (None, *(alone[form] for form in pairs[both]))
            fits[pairs[both]] = min(matching.fit(self._cases, marks, together, b) for b in beside)
        best = matching.best(fits)
        sure = [
            form
            for form in (best[0] if best else ())
            if all(form.mistake in (one.mistake, other.mistake) for one, other in best)
        ]
        return sorted(sure, key=lambda f: (f.mistake != having, -sum(m.failed for m in alone[f])))

    def _profiles(
        self,
        forms: Sequence[WrongSolution],
        marks: Sequence[CaseVerdict],
        sample: list[int],
        budget: Budget,
    ) -> dict[WrongSolution, _Profile]:
        return {
            form: _Profile(
                frozenset(i for i in sample if found[i].failed),
                frozenset(
                    i
                    for i in sample
                    if not matching.same_outcome(self._cases[i], marks[i], found[i])
                ),
                frozenset(found[i].kind for i in sample),
            )
            for form, found in self._singles.get(dict.fromkeys(forms, sample), budget).items()
        }


def _likely(
    profiles: dict[WrongSolution, _Profile],
    passing: frozenset[int],
    having: str | None,
    kind: str | None,
) -> list[Pair]:
    """The fewest surprises first, and then the forms that the author put first."""
    ranks = {}
    for (one, ours), (other, theirs) in combinations(profiles.items(), 2):
        if one.mistake == other.mistake or having not in (None, one.mistake, other.mistake):
            continue
        if kind and kind not in ours.kinds | theirs.kinds:
            continue
        surprises = (ours.differs - theirs.fails) | (theirs.differs - ours.fails)
        surprises |= passing & ours.fails & theirs.fails
        if len(surprises) <= _MOST_SURPRISES:
            ranks[one, other] = len(surprises), one.number + other.number
    return sorted(ranks, key=ranks.__getitem__)


def _spread(indices: Sequence[int]) -> Sequence[int]:
    return indices[:: len(indices) // _SAMPLED + 1]
