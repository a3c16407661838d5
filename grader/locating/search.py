"""A best-first search for a patch that passes the cases. The package's docstring defines the terms.

The search *expands* a patch by asking the child for edits of it, and queueing each edit once for
each probe. It starts by expanding the empty patch. An edit that brings its probe nearer to right is
then run on all the *steering cases*: the first cases, as many as are quick to run together. If it
breaks none that passed, it makes a longer patch, which is expanded in its turn. That is how several
mistakes are fixed, one after another.

Everything waits in one priority queue, the lowest cost first. An edit is queued at its patch's cost
plus its own. A longer patch costs less the more it has fixed, so a promising one goes ahead of the
edits that are still waiting. It goes through `_assess`, `_price_patch`, `_expand_when_due` and
`_expand`, and may wait in the queue between them, so that no work is spent on it until it is due.
"""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from grader.locating.client import CaseSample, PatchPath
from grader.locating.evaluator import Evaluator
from grader.locating.fitness import (
    RIGHT,
    Fitness,
    Stage,
    is_right,
    stages,
    without_later_exception_bonus,
)
from grader.mutation.table import TIERS

# Limits. Work is in the units of `Evaluator.work`, each about a microsecond.

# The work after which the search gives up. More would reach costlier edits, but a learner would
# wait longer for no line, and `faulty_line.MOST_SECONDS` would more often end the search first.
MOST_WORK = 1_000_000
# The work for one run of all the steering cases. Every promising edit is run on them, so more
# leaves time for fewer edits. With less, more patches pass here and then fail another shown case.
_STEERING_WORK = 150_000
# The most edits in one patch, and so the most separate mistakes that can be fixed.
_MOST_EDITS = 6
# Edits go to the child in batches, each of which ends at this many edits or this much work. Larger
# batches save round trips, but run more edits that the first results would have made needless.
_BATCH_EDITS = 24
_BATCH_WORK = 30_000

# Thresholds.

# The least change in fitness that counts. To be nearer to right, a result must gain more than this
# over all its outputs, and lose less in each. If it were smaller, the search would follow edits
# that help by chance. If it were larger, it would miss a fix that another mistake mostly hides.
_LEAST_GAIN = 0.03
# The share of the wrong outputs that a patch must fix to get all of `_FIXED_MANY`. An edit that
# fixes fewer may do so by luck, but the fix for one mistake among several cannot fix them all.
_CONVINCING_SHARE = 0.25
# These two are multiples of the work of the quickest failing case. Up to the first, the largest
# case makes the best probe, since too many edits are right by luck on the very smallest input.
# From the second on, a case is avoided, since it would slow the trial of every edit.
_SMALL_PROBE = 2
_SLOW_PROBE = 6

# Costs. They are on the scale of `Family.cost`, from 0 for a well-known slip to 6 for a rare one.
# A higher cost makes something wait behind more edits, and perhaps until the work runs out. A lower
# one spends work on it sooner, which is wasted if it leads nowhere.

# Added to an edit for its trial on the first, second, third and fourth probe that reaches its line.
# A later probe is needed only if the earlier ones hide the fix. A patch gets one probe for each.
_PROBE_COSTS = (0, 1.5, 2.5, 3.5)
# Added to an edit if its line seems right, because another edit there broke a right output.
_LINE_SEEMS_RIGHT = 3
# A tier's edits are asked for this much before the least cost of a family in that tier.
_TIER_LEAD = 1

# A patch starts from its parent's cost, and the following are added.

# If its last edit fixes a well-known slip. Such an edit seldom helps by luck.
_COMMON_SLIP = -2
# Any other edit has already waited for its own cost, so it passes on only half of what it costs
# above this.
_FORGIVEN_EDIT_COST = 3
# If it changes the probe's result without bringing it nearer. That is worth following as a last
# resort, since two mistakes may partly cancel, but only for a patch's first edit.
_ONLY_DIFFERS = 8
# If it fixes none of the wrong outputs of the steering cases, and if it fixes `_CONVINCING_SHARE`
# of them or more. Between the two, the cost is interpolated.
_FIXED_NONE = 2.5
_FIXED_MANY = -1
# For each rival: a patch that did at least as well with no more edits, and is already expanded.
# Without this, many ways to fix the same mistake would each get a search of their own.
_RIVAL = 2.5

# To expand a patch takes much work, so it waits until an edit of this cost on top of it is due.
_EXPANSION_DELAY = 1.5
# A new patch waits this much longer than the edits of the same cost, since one of those may fix
# everything. Its fitness over the divisor breaks ties, and is too small to undo that delay.
_AFTER_EQUAL_EDITS = 0.1
_TIE_BREAK_DIVISOR = 1000

_Results = dict[int, Fitness]  # by the index of the case


@dataclass(eq=False)
class _Node:
    """A patch that has been expanded, and what the search has learnt about its edits."""

    path: PatchPath
    results: _Results  # on the steering cases
    sample: CaseSample
    cost: float
    # By probe and line id: True once an edit on that line has broken a right output, and False
    # for good once one has changed the result without doing so.
    line_seems_right: dict[tuple[int, int], bool] = field(default_factory=dict)
    # The numbers of the edits that have helped on some probe, and so need no trial on another.
    helpful_edits: set[int] = field(default_factory=set)


@dataclass(slots=True)
class _QueuedEdit:
    """One edit of a patch, waiting to be tried on one probe. See `Candidate` for its fields."""

    parent: _Node
    number: int
    probe: int
    cost: float  # without its parent's
    line_id: int
    is_common_slip: bool
    is_postponed: bool = False  # whether it has already paid `_LINE_SEEMS_RIGHT`

    @property
    def path(self) -> PatchPath:
        """The path of the patch that this edit makes."""
        return (*self.parent.path, (self.parent.sample, self.number))


_Task = _QueuedEdit | Callable[[], None]


class EditSearch:
    """One search. Iterate over it to get the patches that it finds.

    stored_count: how many of the evaluator's first cases are stored ones. The others steer the
        search only if all of these pass.
    """

    def __init__(self, evaluator: Evaluator, stored_count: int) -> None:
        self._evaluator = evaluator
        self._stored_count = stored_count
        self._queue: list[tuple[float, int, _Task]] = []
        self._arrival = count()  # Tasks of equal cost leave the queue in the order that they came.
        self._steering_cases: list[int] = []  # The one that last rejected a patch comes first.
        self._expanded: list[tuple[PatchPath, _Results]] = []

    def __iter__(self) -> Iterator[PatchPath]:
        """Yield each patch that passes all the steering cases, until the work runs out."""
        if results := self._choose_steering_cases():
            self._expand((), results, 0)
        while self._queue and self._evaluator.work < MOST_WORK:
            _, _, task = heapq.heappop(self._queue)
            if not isinstance(task, _QueuedEdit):
                task()
            elif edits := self._take_batch(task):
                fitnesses = self._evaluator.run((edit.path, edit.probe) for edit in edits)
                for edit, fitness in zip(edits, fitnesses, strict=True):
                    if self._evaluator.work < MOST_WORK and self._assess(edit, fitness):
                        yield edit.path

    def passes(self, path: PatchPath, without: tuple[int, ...]) -> bool:
        """Say whether a patch passes the steering cases when the hunks in `without` are undone."""
        cases = self._steering_cases
        return _all_right(self._run(path, cases, must_pass=cases, without=without))

    def _choose_steering_cases(self) -> _Results | None:
        """Run the unedited file to choose the steering cases, and return its results on them.

        They are the cases that fit in `_STEERING_WORK`, and the first that fails in any event.
        Return None if no case fails before the work runs out.
        """
        results: _Results = {}
        for case in range(len(self._evaluator.cases)):
            has_enough = case >= self._stored_count or self._evaluator.work > _STEERING_WORK
            if has_enough and not _all_right(results):
                break
            if self._evaluator.work > MOST_WORK:
                return None
            (fitness,) = self._evaluator.run([((), case)])
            if self._evaluator.work <= _STEERING_WORK or not is_right(fitness):
                results[case] = fitness
        self._steering_cases = sorted(results, key=self._evaluator.case_work.__getitem__)
        return None if _all_right(results) else results

    def _push(self, cost: float, task: _Task) -> None:
        heapq.heappush(self._queue, (cost, next(self._arrival), task))

    def _expand(self, path: PatchPath, results: _Results, cost: float) -> None:
        """Queue the first tier of a patch's edits, and a task to fetch each later tier."""
        self._expanded.append((path, results))
        results = {case: without_later_exception_bonus(each) for case, each in results.items()}
        passing = [case for case in sorted(results) if is_right(results[case])]
        sample = self._evaluator.sample(self._choose_probes(results), passing[-1:])
        node = _Node(path, results, sample, cost)
        self._queue_edits(node, 0)
        for tier in range(1, len(TIERS)):
            self._push(cost + TIERS[tier] - _TIER_LEAD, partial(self._queue_edits, node, tier))

    def _choose_probes(self, results: _Results) -> list[int]:
        """Return quick failing cases that differ, so that one of them may show just one mistake."""
        work, cases = self._evaluator.case_work, self._evaluator.cases
        failing = [case for case in results if not is_right(results[case])]
        least = min(work[case] for case in failing)
        chosen: list[int] = []

        def merit(case: int) -> tuple[object, ...]:
            fitness = results[case]
            fails_differently = all(stages(fitness) != stages(results[each]) for each in chosen)
            is_quick = work[case] < _SLOW_PROBE * least
            is_new_group = all(cases[case].case.group != cases[each].case.group for each in chosen)
            # Prefer the largest of the small cases, and after them the smallest of the rest.
            size_merit = work[case] if work[case] < _SMALL_PROBE * least else -work[case]
            return fails_differently, is_quick, is_new_group, fitness.count(RIGHT), size_merit

        while failing and len(chosen) < len(_PROBE_COSTS):
            best = max(failing, key=merit)
            chosen.append(best)
            failing.remove(best)
        return chosen

    def _queue_edits(self, node: _Node, tier: int) -> None:
        """Fetch one tier of a patch's edits, and queue each for the probes that reach its line."""
        probes = [case for case, _ in node.sample.failing]
        candidates = self._evaluator.propose(node.path, node.sample, tier)
        for number, line_id, is_common_slip, costs in candidates:
            reaching = [
                (probe, cost)
                for probe, cost in zip(probes, costs, strict=False)
                if cost is not None
            ]
            for (probe, cost), extra in zip(reaching, _PROBE_COSTS, strict=False):
                edit = _QueuedEdit(node, number, probe, cost + extra, line_id, is_common_slip)
                self._push(node.cost + edit.cost, edit)

    def _take_batch(self, edit: _QueuedEdit) -> list[_QueuedEdit]:
        """Return a batch of edits to try, from this one and those at the head of the queue.

        An edit whose line seems right goes back into the queue, once. An edit that has already
        helped on another probe is dropped.
        """
        edits, work = [], 0.0
        while True:
            parent = edit.parent
            if parent.line_seems_right.get((edit.probe, edit.line_id)) and not edit.is_postponed:
                edit.is_postponed = True
                self._push(parent.cost + edit.cost + _LINE_SEEMS_RIGHT, edit)
            elif edit.number not in parent.helpful_edits:
                edits.append(edit)
                work += self._evaluator.case_work[edit.probe]
            if len(edits) >= _BATCH_EDITS or work > _BATCH_WORK or not self._queue:
                return edits
            _, _, following = self._queue[0]
            if not isinstance(following, _QueuedEdit):
                return edits
            edit = following
            heapq.heappop(self._queue)

    def _assess(self, edit: _QueuedEdit, fitness: Fitness) -> bool:
        """Say whether an edit passes every steering case. If it is only promising, queue its patch.

        fitness: the edit's result on its probe.
        """
        parent = edit.parent
        before = parent.results[edit.probe]
        changes = list(zip(before, fitness, strict=True))
        if any(old == RIGHT and new < RIGHT for old, new in changes):
            # An edit that just raises says nothing about its line.
            if max(stages(fitness)) > Stage.RAISED:
                parent.line_seems_right.setdefault((edit.probe, edit.line_id), True)
            return False
        if fitness == before or edit.number in parent.helpful_edits:
            return False
        if min(stages(fitness)) < min(stages(before)):
            return False
        parent.line_seems_right[edit.probe, edit.line_id] = False

        if edit.is_common_slip:
            cost = parent.cost + _COMMON_SLIP
        else:
            cost = parent.cost + max(edit.cost - _FORGIVEN_EDIT_COST, 0) / 2
        results: _Results | None = None
        if is_right(fitness):
            parent.helpful_edits.add(edit.number)
            if not (results := self._run_steering_cases(edit, fitness)):
                return False
            if _all_right(results):
                return True
        elif _is_nearer(fitness, before):
            parent.helpful_edits.add(edit.number)
        elif parent.path:
            return False
        else:
            cost += _ONLY_DIFFERS

        if len(edit.path) < _MOST_EDITS:
            # A patch that fixed no output of its probe will probably fix none elsewhere, so it
            # waits until such a patch would be expanded. None goes ahead of its own last edit.
            fixed_an_output = any(old < RIGHT and new == RIGHT for old, new in changes)
            delay = 0 if fixed_an_output else _FIXED_NONE + _EXPANSION_DELAY
            due = max(cost + delay, parent.cost + edit.cost)
            due = due - sum(fitness) / _TIE_BREAK_DIVISOR + _AFTER_EQUAL_EDITS
            self._push(due, partial(self._price_patch, edit, fitness, results, cost))
        return False

    def _price_patch(
        self, edit: _QueuedEdit, fitness: Fitness, results: _Results | None, cost: float
    ) -> None:
        """Adjust a new patch's cost by how much it fixes, or drop it if it breaks a passing case.

        results: its results on the steering cases, or None if those have not been run yet.
        """
        if results := results or self._run_steering_cases(edit, fitness):
            share_fixed = 1 - _wrong_outputs(results) / _wrong_outputs(edit.parent.results)
            credit = min(share_fixed / _CONVINCING_SHARE, 1)
            cost += _FIXED_NONE + (_FIXED_MANY - _FIXED_NONE) * credit
            self._expand_when_due(edit.path, results, cost, 0)

    def _expand_when_due(
        self, path: PatchPath, results: _Results, cost: float, rivals_paid: int
    ) -> None:
        """Charge a patch for its rivals. Then expand it, or queue it again if it is not yet due.

        rivals_paid: how many rivals `cost` already includes. More may appear while it waits.
        """
        rivals = 0
        for other, other_results in self._expanded:
            is_ancestor = other == path[: len(other)]
            if len(other) <= len(path) and not is_ancestor and _is_as_good(other_results, results):
                rivals += 1
        cost += _RIVAL * (rivals - rivals_paid)
        due = cost + _EXPANSION_DELAY
        if self._queue and due > self._queue[0][0]:
            self._push(due, partial(self._expand_when_due, path, results, cost, rivals))
        else:
            self._expand(path, results, cost)

    def _run_steering_cases(self, edit: _QueuedEdit, fitness: Fitness) -> _Results | None:
        """Return an edit's results on the steering cases, or None if it breaks one that passed.

        fitness: its result on its probe, which is not run again.
        """
        passed = [case for case in self._steering_cases if is_right(edit.parent.results[case])]
        others = [case for case in self._steering_cases if case not in (*passed, edit.probe)]
        results = {edit.probe: fitness} | self._run(edit.path, passed + others, must_pass=passed)
        still_pass = all(case in results and is_right(results[case]) for case in passed)
        return results if still_pass else None

    def _run(
        self, path: PatchPath, cases: list[int], must_pass: list[int], without: tuple[int, ...] = ()
    ) -> _Results:
        """Run a patch on these cases, and stop early if one of `must_pass` fails.

        The cases go in batches of 1, 3, 9 and so on, so that a bad patch wastes little work.
        """
        results: _Results = {}
        while batch := cases[len(results) : 3 * len(results) + 1]:
            fitnesses = self._evaluator.run(((path, case) for case in batch), without)
            results |= zip(batch, fitnesses, strict=True)
            for case in batch:
                if case in must_pass and not is_right(results[case]):
                    # This case is likely to reject the next bad patch too, so it goes first.
                    rest = [other for other in self._steering_cases if other != case]
                    self._steering_cases = [case, *rest]
                    return results
        return results


def _all_right(results: _Results) -> bool:
    return all(map(is_right, results.values()))


def _is_nearer(after: Fitness, before: Fitness) -> bool:
    """Say whether a result has gained overall, with no output clearly worse."""
    has_gained = sum(after) - sum(before) > _LEAST_GAIN
    changes = zip(before, after, strict=True)
    return has_gained and all(new > old - _LEAST_GAIN for old, new in changes)


def _wrong_outputs(results: _Results) -> float:
    """Return the share of each case's outputs that are wrong, added up over the cases."""
    return sum(1 - fitness.count(RIGHT) / len(fitness) for fitness in results.values())


def _is_as_good(one: _Results, other: _Results) -> bool:
    """Say whether no output of any case is at an earlier stage in `one` than in `other`."""
    return all(
        ours >= theirs
        for case in one
        for ours, theirs in zip(stages(one[case]), stages(other[case]), strict=True)
    )
