"""Catch code that has only memorised the results of the shown cases.

A learner can read every shown case, so a table of their results would earn the shown groups'
points. To prevent that, some cases of each group get a *twin*: the same input, changed in a way
that depends on the judge's seed. A twin earns nothing, but can *refute* a case that was passed.

A *near* twin moves each float by about a thousandth. Code that computes its result, even wrongly,
then moves that result a little too. A table does not move, or jumps, or fails.

Where that would not change the right result, as with ints, a *far* twin changes the input freely.
Honest code with a mistake may well fail that. So far twins count only if nearly all twins fail.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.random import Generator

from grader.grading.marking import CaseVerdict, PreparedCase
from grader.grading.suite import Suite
from grader.model import variations
from grader.model.errors import PackError
from grader.model.values import leaves, mapped, plain, replaced
from grader.runner.calls import Draws, Returned

Inputs = dict[str, Any]  # with NumPy arrays for tensors

REFUTED = (
    "The result is right, but the code fails when this input is changed. A result counts only if "
    "it is computed from the arguments."
)

# How many cases of a group get a twin. The seed picks them. More would catch a table of a few cases
# more often, and would make each wrong answer slower to grade.
_PER_GROUP = 8
_STEPS = (1e-3, 2e-3)  # the range of a near twin's change, as a fraction of each float
_LARGER_STEP = 10  # the factor on those for a second try
# A twin's right result must be this many tolerances from its case's, so that a table cannot pass.
_LEAST_GAP = 10
# A result has jumped if its error is this many times the change in the right result.
_JUMP = 20
_FAR_TRIES = 12  # random changes to try for a far twin, since the rules refuse many
_MOST_ANSWERED = 3  # changed inputs to run the reference on, since some leave its result alone
# Honest code may jump on one near twin, at a threshold. So it takes this many to refute any case.
_LEAST_REFUTING = 2
# Every shown case is refuted if at least this many twins were run, and at most this share passed.
_LEAST_TRIED = 3
_MOST_PASSED_BY_A_TABLE = 0.2


@dataclass(frozen=True)
class Twin:
    """A changed copy of a shown case.

    index: that of the shown case in its suite.
    gap: the distance between the two right results, in tolerances.
    """

    index: int
    prepared: PreparedCase
    is_near: bool
    gap: float

    def refutes(self, original: CaseVerdict, marked: CaseVerdict | None) -> bool:
        """Say whether the verdict on this twin shows by itself that the case's was memorised.

        marked: None if the code was stopped before it had answered the twin.
        """
        if not self.is_near or (marked and not marked.failed):
            return False
        if not marked or marked.error is None or marked.outputs is None:
            return True
        pairs = zip(marked.outputs, original.outputs or (), strict=False)
        has_not_moved = all(np.array_equal(new, old) for new, old in pairs)
        return has_not_moved or marked.error >= _JUMP * self.gap


class Twins:
    """The twins of one suite, made when they are first needed."""

    def __init__(self, suite: Suite, seed: int) -> None:
        self._suite = suite
        # The last number keeps these draws apart from the generator's.
        self._rng: Generator = np.random.default_rng([seed, 2])
        self._seed = seed
        self._series = object()  # The reference's runs share a child.
        # Near twins come first, so that code which is stopped on a far one has answered them.
        self._found: dict[int, Twin] = {}
        chosen = self._chosen_cases()
        for change in (self._all_nudged, self._one_nudged, self._one_varied):
            lacking = [index for index in chosen if index not in self._found]
            self._add(lacking, change, is_near=change != self._one_varied)

    @classmethod
    def of(cls, suite: Suite, seed: int) -> list[Twin]:
        """Return a suite's twins. It has none if the pack lacks the reference."""
        if not suite.problem.reference.exists():
            return []
        if cls not in suite.derived:
            with np.errstate(all="ignore"):
                suite.derived[cls] = list(cls(suite, seed)._found.values())
        twins: list[Twin] = suite.derived[cls]
        return twins

    def _chosen_cases(self) -> list[int]:
        """Return the indexes of a few random cases of each shown group."""
        by_group: dict[str, list[int]] = {}
        shown = [index for index, each in enumerate(self._suite.cases) if not each.hidden]
        for index in self._rng.permutation(shown).tolist():
            by_group.setdefault(self._suite.cases[index].case.group, []).append(index)
        return sorted(index for indexes in by_group.values() for index in indexes[:_PER_GROUP])

    def _all_nudged(self, inputs: Inputs) -> Iterator[Inputs]:
        """Yield the input with every array nudged.

        A lone number is often a setting with a special value, such as 0.5, and is left alone.
        """
        nudged = partial(variations.nudged, step=self._rng.uniform(*_STEPS))
        yield mapped(lambda leaf: nudged(leaf) if np.ndim(leaf) else leaf, inputs)

    def _one_nudged(self, inputs: Inputs) -> Iterator[Inputs]:
        """Yield the input with each array of floats in turn nudged, and by more.

        This is for when the rules tie some array down, or the tolerance is wide.
        """
        step = _LARGER_STEP * self._rng.uniform(*_STEPS)
        for path, leaf in leaves(inputs):
            if np.ndim(leaf) and leaf.dtype.kind == "f":
                yield replaced(inputs, path, variations.nudged(leaf, step))

    def _one_varied(self, inputs: Inputs) -> Iterator[Inputs]:
        """Yield versions of the input that each have one value changed at random."""
        values = list(leaves(inputs))
        for _ in range(_FAR_TRIES if values else 0):
            path, leaf = values[self._rng.integers(len(values))]
            yield replaced(inputs, path, variations.varied(self._rng, leaf, [leaf]))

    def _add(
        self, indexes: Sequence[int], change: Callable[[Inputs], Iterator[Inputs]], *, is_near: bool
    ) -> None:
        """Give each of these cases a twin, from the first changed input that has another result."""
        loaded, changed = self._suite.loaded, []
        for index in indexes:
            case = self._suite.cases[index].case
            allowed = filter(None, map(loaded.allowed, change(plain(case.input))))
            # Whether the results must vary was measured on the other input.
            changed += [
                (index, replace(case, input=each, varies=False))
                for each in islice(allowed, _MOST_ANSWERED)
            ]
        answered = loaded.oracle.answer_where_possible([case for _, case in changed], self._series)
        for (index, _), answer in zip(changed, answered, strict=False):
            if answer and index not in self._found:
                with suppress(PackError):  # The rules were not written for every changed input.
                    prepared = PreparedCase(loaded.problem, loaded.rules, answer).seeded(self._seed)
                    self._add_if_useful(index, prepared, is_near=is_near)

    def _add_if_useful(self, index: int, twin: PreparedCase, *, is_near: bool) -> None:
        """Keep a twin if the reference passes it, and a table fails it by a clear margin."""
        problem, shown = self._suite.problem, self._suite.cases[index]
        memorised = Returned(shown.case.expected)
        if problem.random:
            calls = problem.groups[shown.case.group].draws
            memorised = replace(memorised, draws=Draws([memorised], [0] * calls))
            # Where the results must vary, a slight bias may pass one case and fail the next by
            # chance. So such a twin cannot refute its case alone.
            is_near = is_near and not shown.mark(memorised).failed
        marked = twin.mark(memorised)
        gap = marked.error if marked.error and marked.error > 1 else math.inf
        is_sound = not marked.fault and not twin.mark(Returned(twin.case.expected)).failed
        if is_sound and marked.failed and gap >= _LEAST_GAP:
            self._found[index] = Twin(index, twin, is_near, gap)


def refuted(
    twins: Sequence[Twin],
    marks: Sequence[CaseVerdict],
    verdicts: Sequence[CaseVerdict],
    passed: Collection[int],
) -> set[int]:
    """Return the indexes of the shown cases that seem to have been memorised.

    marks: the verdicts on the twins. There are fewer if the code was stopped.
    verdicts: those on the suite's cases.
    passed: the indexes of the cases in the shown groups that were passed whole.
    """
    right = sum(not marked.failed for marked in marks)
    if len(twins) >= _LEAST_TRIED and right <= _MOST_PASSED_BY_A_TABLE * len(twins):
        return set(passed)
    by_position = dict(enumerate(marks))
    found = {
        twin.index
        for position, twin in enumerate(twins)
        if twin.refutes(verdicts[twin.index], by_position.get(position))
    }
    return found if len(found) >= _LEAST_REFUTING else set()
