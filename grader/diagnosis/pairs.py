"""Names two mistakes in one file, by making the edits of two forms and running the result.

There are thousands of pairs, so most are ruled out without being run. On a case that one form
passes, a pair should do what its other form does alone. A case on which the submission goes against
that is a *surprise*, and a pair with too many is dropped. Each remaining pair runs on one probe,
and those that agree with the submission there run on every case.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from grader.diagnosis import matching
from grader.diagnosis.runs import Budget, Verdicts, WrongSolutionRuns
from grader.grading.marking import CaseVerdict, PreparedCase
from grader.grading.suite import Suite
from grader.pack.mistakes import WrongSolution, combined

# Surprises are counted on a sample of up to this many cases of each sort: unexplained, failing and
# passing. Every form runs on the sample, so a larger one rules out more pairs but costs more calls.
_SAMPLE_SIZE = 6
# The surprises that a pair may have. Some must be allowed, since one mistake can bring out another,
# as when larger scores cause an overflow. To allow more leaves more pairs to run.
_MOST_SURPRISES = 3
_MOST_PAIRS = 400  # that are run for one grade, the likeliest first
# How many pairs may fail to load or finish before the search gives up. Each may use its whole time.
_MOST_FAULTS = 3
_MOST_CACHED = 20_000  # verdicts of pairs that are remembered between grades, to bound the memory

Pair = tuple[WrongSolution, WrongSolution]


@dataclass(frozen=True, slots=True)
class _Profile:
    """What one form does on the sampled cases."""

    fails: frozenset[int]  # the cases that it fails
    differs: frozenset[int]  # the cases on which it does not agree with the submission
    kinds: frozenset[str | None]  # the built-in kinds of its failures


class Pairs:
    """Finds the pair of forms that fits a submission, on one suite.

    singles: runs the forms one at a time, and may already remember their verdicts.
    """

    def __init__(
        self, suite: Suite, cases: Sequence[PreparedCase], singles: WrongSolutionRuns
    ) -> None:
        self._cases = cases
        self._singles = singles
        self._runs = WrongSolutionRuns(
            suite, cases, most_faults=_MOST_FAULTS, most_cached=_MOST_CACHED
        )
        self._combined = cache(combined)

    def name(
        self,
        forms: Sequence[WrongSolution],
        verdicts: Sequence[CaseVerdict],
        budget: Budget,
        *,
        unexplained: Sequence[int],
        required_mistake: str | None,
        required_kind: str | None,
    ) -> list[WrongSolution]:
        """Return the forms of two mistakes, or of the one that is certain, or none.

        The required mistake comes first, or else the one that fails more cases.

        verdicts: the submission's.
        unexplained: the cases on which the closest single form differs from the submission.
        required_mistake: if given, one of the two forms must be of this mistake.
        required_kind: if given, one of the two forms must have a failure of this built-in kind.
        """
        passing = [index for index, marked in enumerate(verdicts) if not marked.failed]
        sample = sample_of(verdicts, unexplained)
        combinable = [form for form in forms if form.can_combine]
        profiles = self._profiles(combinable, verdicts, sample, budget)

        # Both dicts are keyed by the wrong solution that has the edits of both forms.
        pairs: dict[WrongSolution, Pair] = {}
        probes: dict[WrongSolution, list[int]] = {}
        most_telling = sorted(sample, key=lambda index: matching.vagueness(verdicts[index]))
        likely = _likely_pairs(profiles, frozenset(passing), required_mistake, required_kind)
        for one, other in likely:
            if len(pairs) < _MOST_PAIRS and (both := self._combined(one, other)):
                pairs[both] = one, other
                # The probe is a case that neither form explains alone, if there is one.
                neither_explains = profiles[one].differs & profiles[other].differs
                probes[both] = [index for index in most_telling if index in neither_explains][:1]
        finalists = [
            both
            for both, found in self._runs.get(probes, budget).items()
            if not self._disagreements(verdicts, found, probes[both])
        ]

        every = range(len(verdicts))
        pair_verdicts = self._runs.get(dict.fromkeys(finalists, every), budget)
        members = {form: every for both in pair_verdicts for form in pairs[both]}
        member_verdicts = self._singles.get(members, budget)
        alone = {form: [found[i] for i in every] for form, found in member_verdicts.items()}
        fits = {}
        for both, found in pair_verdicts.items():
            together = [found[i] for i in every]
            # The pair must fit overall, and also on the cases that each form alone leaves
            # unexplained. Otherwise a form that adds nothing could be named along with a true one.
            baselines = (None, *(alone[form] for form in pairs[both]))
            fits[pairs[both]] = min(
                matching.fit(self._cases, verdicts, together, baseline) for baseline in baselines
            )
        best = matching.best_fitting(fits)
        if not best:
            return []
        # If several pairs fit, only a mistake that all of them share is certain.
        certain = [
            form
            for form in best[0]
            if all(form.mistake in (one.mistake, other.mistake) for one, other in best)
        ]

        def rank(form: WrongSolution) -> tuple[bool, int]:
            return form.mistake != required_mistake, -sum(each.failed for each in alone[form])

        return sorted(certain, key=rank)

    def _profiles(
        self,
        forms: Sequence[WrongSolution],
        verdicts: Sequence[CaseVerdict],
        sample: list[int],
        budget: Budget,
    ) -> dict[WrongSolution, _Profile]:
        """Run each form alone on the sampled cases, and compare it with the submission."""
        return {
            form: _Profile(
                fails=frozenset(i for i in sample if found[i].failed),
                differs=self._disagreements(verdicts, found, sample),
                kinds=frozenset(found[i].kind for i in sample),
            )
            for form, found in self._singles.get(dict.fromkeys(forms, sample), budget).items()
        }

    def _disagreements(
        self, verdicts: Sequence[CaseVerdict], found: Verdicts, indices: Sequence[int]
    ) -> frozenset[int]:
        """Return those of these cases on which a form's verdicts differ from the submission's."""
        return frozenset(
            i for i in indices if not matching.same_outcome(self._cases[i], verdicts[i], found[i])
        )


def _likely_pairs(
    profiles: dict[WrongSolution, _Profile],
    passing: frozenset[int],
    required_mistake: str | None,
    required_kind: str | None,
) -> list[Pair]:
    """Return the pairs that are worth running, those with the fewest surprises first.

    Ties go to the forms that the author put first.

    passing: the cases that the submission passes.
    """
    ranks = {}
    for (one, ours), (other, theirs) in combinations(profiles.items(), 2):
        if one.mistake == other.mistake:
            continue
        if required_mistake not in (None, one.mistake, other.mistake):
            continue
        if required_kind and required_kind not in ours.kinds | theirs.kinds:
            continue
        # It is a surprise if one form passes and the other still differs from the submission,
        # or if both forms fail and the submission passes.
        surprises = (ours.differs - theirs.fails) | (theirs.differs - ours.fails)
        surprises |= passing & ours.fails & theirs.fails
        if len(surprises) <= _MOST_SURPRISES:
            ranks[one, other] = len(surprises), one.number + other.number
    return sorted(ranks, key=ranks.__getitem__)


def sample_of(verdicts: Sequence[CaseVerdict], of_interest: Sequence[int]) -> list[int]:
    """Return the indices of a few failing cases, a few passing ones, and a few of interest."""
    failing = [index for index, marked in enumerate(verdicts) if marked.failed]
    passing = [index for index, marked in enumerate(verdicts) if not marked.failed]
    return sorted({*_spread(of_interest), *_spread(failing), *_spread(passing)})


def _spread(indices: Sequence[int]) -> Sequence[int]:
    """Return up to `_SAMPLE_SIZE` of these indices, evenly spaced."""
    return indices[:: len(indices) // _SAMPLE_SIZE + 1]
