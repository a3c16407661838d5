"""Tries drafts of a file on the shown cases, and counts the work, so that a search always ends
at the same place."""

from collections.abc import Iterable, Sequence

from grader.grading.marking import PreparedCase
from grader.locating.client import Candidate, CaseSample, PatchPath, RepairClient, Trial
from grader.locating.fitness import Fitness, fitness
from grader.runner.errors import Stopped

# Each unit of work takes about a microsecond.
_TRIAL, _COMPILED_BYTE, _STEP, _REPLY_BYTE, _OFFER, _OFFERED_EDIT = 300, 0.6, 1.2, 0.02, 15_000, 45
_NEW_CHILD = 400_000
_INPUTS_PER_STEP = 2000  # on a larger input, each step takes longer

_FIRST_STEPS = 3_000_000  # for the file as it is
_LEEWAY = 10  # times as many steps as the file itself took
_LEAST_STEPS, _STEPS_PER_INPUT = 20_000, 200  # for a file that raised early


class Evaluator:
    def __init__(self, client: RepairClient, cases: Sequence[PreparedCase]) -> None:
        self.cases = cases
        self.work = 0.0
        self.costs: dict[int, float] = {}  # the most work that one run of a case has taken
        self._client = client
        self._most_steps: dict[int, int] = {}
        self._last: dict[int, tuple[bytes | None, Fitness]] = {}

    def view(self, failing: Sequence[int], passing: Sequence[int]) -> CaseSample:
        def limited(cases: Sequence[int]) -> tuple[tuple[int, int], ...]:
            return tuple((case, self._most_steps[case]) for case in cases)

        return limited(failing), limited(passing)

    def offer(self, path: PatchPath, view: CaseSample, tier: int) -> list[Candidate]:
        edits, steps = self._client.offer(path, view, tier)
        self.work += _OFFER + _OFFERED_EDIT * len(edits) + _STEP * steps
        return edits

    def run(
        self, runs: Iterable[tuple[PatchPath, int]], without: tuple[int, ...] = ()
    ) -> list[Fitness]:
        """Each run is a draft and a case."""
        trials = [
            Trial(path, without, case, self._most_steps.get(case, _FIRST_STEPS))
            for path, case in runs
        ]
        found = []
        for trial, (reply, compiled, steps) in zip(trials, self._client.run(trials), strict=True):
            size = self.cases[trial.case].input_size
            cost = _TRIAL + _STEP * steps * (1 + size / _INPUTS_PER_STEP)
            cost += _NEW_CHILD if reply is None else _REPLY_BYTE * len(reply)
            self.work += cost + _COMPILED_BYTE * compiled
            if trial.case not in self._most_steps:
                ended = _LEEWAY * steps if steps < _FIRST_STEPS else 0
                most = max(ended, _LEAST_STEPS + _STEPS_PER_INPUT * size)
                self._most_steps[trial.case] = min(most, _FIRST_STEPS)
                self.costs[trial.case] = cost + size
            found.append(self._fitness(trial.case, reply))
        return found

    def _fitness(self, index: int, reply: bytes | None) -> Fitness:
        if index not in self._last or self._last[index][0] != reply:
            case = self.cases[index]
            try:
                marked = case.mark_reply(reply) if reply else None
            except Stopped:
                marked = None
            self._last[index] = reply, fitness(case, None if marked and marked.fault else marked)
        return self._last[index][1]
