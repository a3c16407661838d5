"""Look for a few edits after which every case passes, the likeliest first.

Each edit is tried on a small case that fails, a probe. One that brings the probe nearer to right,
and spoils no case, makes a draft that is searched in its turn: so several mistakes are mended one
after another. All drafts share one queue, ordered by what their edits cost.
"""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from grader.locating.client import CaseSample, PatchPath
from grader.locating.evaluator import Evaluator
from grader.locating.fitness import RIGHT, Fitness, form, is_right, settled
from grader.mutation.table import TIERS

MOST_WORK = 3_000_000
_MOST_EDITS = 6  # one after another
_AT_ONCE = 24
_BATCH_WORK = 30_000
_LIGHT_WORK = 150_000  # for all the cases that steer the search. The rest only confirm
_NEARER = 0.03
_GOOD_SHARE = 0.25  # of the wrong outputs. An edit that mends fewer may do so by luck

# What each of these adds to a cost.
_PROBES = (0, 1.5, 2.5, 3.5)
_MENDED_MUCH, _MENDED_LITTLE, _ONLY_DIFFERS = -1, 2.5, 8
_USUAL = -2  # an edit for a well-known slip seldom helps by luck
_RIVAL = 2.5  # for each draft that got as far, and was searched before
_FIRST_EDIT = 1.5  # no draft is opened until an edit of this cost would be due
_SEEMS_RIGHT = 3  # a line on which an edit has spoilt an output that was right

_Results = dict[int, Fitness]  # by case


@dataclass(eq=False)
class _Node:
    path: PatchPath
    results: _Results
    view: CaseSample
    cost: float
    seems_right: dict[tuple[int, int], bool] = field(default_factory=dict)  # by probe and site
    weighed: set[int] = field(default_factory=set)  # edits that some probe has shown to help


@dataclass(slots=True)
class _QueuedEdit:
    draft: _Node
    number: int
    probe: int
    cost: float
    site: int
    is_usual: bool
    is_put_off: bool = False

    @property
    def path(self) -> PatchPath:
        return (*self.draft.path, (self.draft.view, self.number))


class EditSearch:
    """steering: how many of the evaluator's first cases steer it, if any of them fails."""

    def __init__(self, evaluator: Evaluator, steering: int) -> None:
        self._evaluator = evaluator
        self._steering = steering
        self._queue: list[tuple[float, int, _QueuedEdit | Callable[[], None]]] = []
        self._ticket = count()
        self._light: list[int] = []  # the one that last refuted an edit comes first
        self._opened: list[tuple[PatchPath, _Results]] = []

    def __iter__(self) -> Iterator[PatchPath]:
        """The drafts that pass all the cases that steer."""
        if results := self._first_results():
            self._open((), results, 0)
        while self._queue and self._evaluator.work < MOST_WORK:
            task = heapq.heappop(self._queue)[2]
            if not isinstance(task, _QueuedEdit):
                task()
            elif edits := self._batch(task):
                found = self._evaluator.run((edit.path, edit.probe) for edit in edits)
                for edit, near in zip(edits, found, strict=True):
                    if self._evaluator.work < MOST_WORK and self._weigh(edit, near):
                        yield edit.path

    def passes(self, path: PatchPath, without: tuple[int, ...]) -> bool:
        return all(map(is_right, self._run(path, self._light, self._light, without).values()))

    def _first_results(self) -> _Results | None:
        results: _Results = {}
        for case in range(len(self._evaluator.cases)):
            is_failing = not all(map(is_right, results.values()))
            if is_failing and (case >= self._steering or self._evaluator.work > _LIGHT_WORK):
                break
            if self._evaluator.work > MOST_WORK:
                return None
            (near,) = self._evaluator.run([((), case)])
            if self._evaluator.work <= _LIGHT_WORK or not is_right(near):
                results[case] = near
        self._light = sorted(results, key=self._evaluator.costs.__getitem__)
        return None if all(map(is_right, results.values())) else results

    def _push(self, cost: float, task: _QueuedEdit | Callable[[], None]) -> None:
        heapq.heappush(self._queue, (cost, next(self._ticket), task))

    def _open(self, path: PatchPath, results: _Results, cost: float) -> None:
        self._opened.append((path, results))
        results = {case: settled(near) for case, near in results.items()}
        passing = [case for case in sorted(results) if is_right(results[case])]
        view = self._evaluator.view(self._probes(results), passing[-1:])
        draft = _Node(path, results, view, cost)
        self._offer(draft, 0)
        for tier in range(1, len(TIERS)):
            self._push(cost + TIERS[tier] - 1, partial(self._offer, draft, tier))

    def _probes(self, results: _Results) -> list[int]:
        """Cheap failing cases that differ, so that one of them may show just one mistake."""
        costs, cases = self._evaluator.costs, self._evaluator.cases
        failing = [case for case in results if not is_right(results[case])]
        least = min(costs[case] for case in failing)
        chosen: list[int] = []

        def merit(case: int) -> tuple[object, ...]:
            near = results[case]
            is_new = all(form(near) != form(results[each]) for each in chosen)
            is_apart = all(cases[case].case.group != cases[each].case.group for each in chosen)
            # On the very smallest input, too many edits are right by luck.
            size = costs[case] if costs[case] < 2 * least else -costs[case]
            is_cheap = costs[case] < 6 * least
            return is_new and bool(chosen), is_cheap, is_apart, near.count(RIGHT), size

        while failing and len(chosen) < len(_PROBES):
            chosen.append(best := max(failing, key=merit))
            failing.remove(best)
        return chosen

    def _offer(self, draft: _Node, tier: int) -> None:
        probes = [case for case, _ in draft.view[0]]
        for number, site, is_usual, costs in self._evaluator.offer(draft.path, draft.view, tier):
            reaching = [pair for pair in zip(probes, costs, strict=False) if pair[1] is not None]
            for (probe, cost), more in zip(reaching, _PROBES, strict=False):
                edit = _QueuedEdit(draft, number, probe, (cost or 0) + more, site, is_usual)
                self._push(draft.cost + edit.cost, edit)

    def _batch(self, edit: _QueuedEdit) -> list[_QueuedEdit]:
        """This edit and the next in the queue, but for those that can wait."""
        edits, work = [], 0.0
        while True:
            if edit.draft.seems_right.get((edit.probe, edit.site)) and not edit.is_put_off:
                edit.is_put_off = True
                self._push(edit.draft.cost + edit.cost + _SEEMS_RIGHT, edit)
            elif edit.number not in edit.draft.weighed:
                edits.append(edit)
                work += self._evaluator.costs[edit.probe]
            following = self._queue[0][2] if self._queue else None
            if (
                len(edits) >= _AT_ONCE
                or work > _BATCH_WORK
                or not isinstance(following, _QueuedEdit)
            ):
                return edits
            edit = following
            heapq.heappop(self._queue)

    def _weigh(self, edit: _QueuedEdit, near: Fitness) -> bool:
        """Say whether it mends every case, and queue it if it mends something."""
        draft, before = edit.draft, edit.draft.results[edit.probe]
        pairs = list(zip(before, near, strict=True))
        if any(old == RIGHT > new for old, new in pairs):
            if max(form(near)):  # it did not just raise
                draft.seems_right.setdefault((edit.probe, edit.site), True)
            return False
        if near == before or edit.number in draft.weighed or min(form(near)) < min(form(before)):
            return False
        draft.seems_right[edit.probe, edit.site] = False
        results, cost = None, draft.cost + (_USUAL if edit.is_usual else max(edit.cost - 3, 0) / 2)
        if is_right(near):
            draft.weighed.add(edit.number)
            if not (results := self._results(edit, near)):
                return False
            if all(map(is_right, results.values())):
                return True
        elif sum(near) - sum(before) > _NEARER and all(new > old - _NEARER for old, new in pairs):
            draft.weighed.add(edit.number)
        elif draft.path:
            return False
        else:
            cost += _ONLY_DIFFERS
        if len(edit.path) < _MOST_EDITS:
            is_sure = any(old < RIGHT == new for old, new in pairs)
            due = max(
                cost + (0 if is_sure else _MENDED_LITTLE + _FIRST_EDIT), draft.cost + edit.cost
            )
            self._push(
                due - sum(near) / 1000 + 0.1, partial(self._consider, edit, near, results, cost)
            )
        return False

    def _consider(
        self, edit: _QueuedEdit, near: Fitness, results: _Results | None, cost: float
    ) -> None:
        """Price a draft by what it does for all the cases."""
        if results := results or self._results(edit, near):
            wrong = [_wrong_outputs(each) for each in (edit.draft.results, results)]
            share = min((1 - wrong[1] / wrong[0]) / _GOOD_SHARE, 1)
            cost += _MENDED_LITTLE + (_MENDED_MUCH - _MENDED_LITTLE) * share
            self._descend(edit.path, results, cost, 0)

    def _descend(self, path: PatchPath, results: _Results, cost: float, paid: int) -> None:
        """paid: for how many rivals it has already paid."""
        rivals = sum(
            len(other) <= len(path) and other != path[: len(other)] and _is_as_good(its, results)
            for other, its in self._opened
        )
        cost += _RIVAL * (rivals - paid)
        if self._queue and cost + _FIRST_EDIT > self._queue[0][0]:
            self._push(cost + _FIRST_EDIT, partial(self._descend, path, results, cost, rivals))
        else:
            self._open(path, results, cost)

    def _results(self, edit: _QueuedEdit, near: Fitness) -> _Results | None:
        """None if it spoils a case."""
        right = [case for case in self._light if is_right(edit.draft.results[case])]
        others = [case for case in self._light if case not in (*right, edit.probe)]
        results = {edit.probe: near} | self._run(edit.path, right + others, right)
        return results if all(is_right(results.get(case, (0,))) for case in right) else None

    def _run(
        self, path: PatchPath, cases: list[int], needed: list[int], without: tuple[int, ...] = ()
    ) -> _Results:
        """Stops soon after a needed case has failed."""
        results: _Results = {}
        while some := cases[len(results) : 3 * len(results) + 1]:
            results |= zip(
                some, self._evaluator.run(((path, c) for c in some), without), strict=True
            )
            for case in some:
                if case in needed and not is_right(results[case]):
                    self._light = sorted(self._light, key=case.__ne__)
                    return results
        return results


def _wrong_outputs(results: _Results) -> float:
    """In cases' worth."""
    return sum(1 - near.count(RIGHT) / len(near) for near in results.values())


def _is_as_good(one: _Results, other: _Results) -> bool:
    pairs = (zip(form(one[case]), form(other[case]), strict=True) for case in one)
    return all(first >= second for each in pairs for first, second in each)
