"""Runs patches on cases for the search, scores the results, and counts the work that this takes.

The search ends after a fixed amount of work. Work is estimated from counts and sizes, never read
from a clock, so that a search always ends at the same place.
"""

from collections.abc import Iterable, Sequence

from grader.grading.marking import PreparedCase
from grader.locating.client import Candidate, CaseSample, PatchPath, RepairClient, Trial
from grader.locating.fitness import Fitness, fitness_of
from grader.runner.errors import Stopped

# The work that each thing counts as, in units of about a microsecond. A figure that is too low lets
# a search overrun, so that the clock ends it, at a place that depends on the host. One that is too
# high ends the search with time to spare.
_WORK_PER_TRIAL = 300  # to run one patch on one case and mark it, however small the case
_WORK_PER_STEP = 1.2  # of the learner's code, on a small input: see `child.tracing.StepCounter`
_WORK_PER_COMPILED_BYTE = 0.6  # of the bytecode that is made for a patch
_WORK_PER_REPLY_BYTE = 0.02  # to send a result and compare it
_WORK_PER_TIER = 15_000  # to ask the child for one tier of a patch's edits
_WORK_PER_CANDIDATE = 45  # for each edit that the child then proposes
_WORK_PER_NEW_CHILD = 400_000  # to replace a child that crashed or hung, and load the file again
# A step takes longer on larger arrays. Each time this many items are added to a case's input, its
# steps count once more.
_ITEMS_PER_EXTRA_STEP = 2000

# An edit may make a loop endless, so each run has a limit on its steps. A higher limit wastes more
# work on each such edit. A lower one may stop a right patch, which then looks as if it had raised.

# The limit for a case's first run, which is of the unedited file. No later limit is higher.
_MOST_STEPS = 3_000_000
# A patch may take this many times the steps of the unedited file.
_STEP_LEEWAY = 10
# The unedited file is no guide if it raised early or never ended. So a patch may always take this
# many steps, and this many more for each item of the input.
_LEAST_STEPS = 20_000
_STEPS_PER_ITEM = 200


class Evaluator:
    """The search's only way to the child. A case is named by its index in `cases`.

    The first run of each case must be of the unedited file, since it sets that case's step limit.
    """

    def __init__(self, client: RepairClient, cases: Sequence[PreparedCase]) -> None:
        self.cases = cases
        self.work = 0.0  # so far
        self.case_work: dict[int, float] = {}  # for one run of each case, going by its first run
        self._client = client
        self._step_limits: dict[int, int] = {}
        self._last_scored: dict[int, tuple[bytes | None, Fitness]] = {}  # a reply for each case

    def sample(self, failing: Sequence[int], passing: Sequence[int]) -> CaseSample:
        """Return the sample that consists of these cases, which must have been run before."""

        def with_limits(cases: Sequence[int]) -> tuple[tuple[int, int], ...]:
            return tuple((case, self._step_limits[case]) for case in cases)

        return CaseSample(with_limits(failing), with_limits(passing))

    def propose(self, path: PatchPath, sample: CaseSample, tier: int) -> list[Candidate]:
        """Return one tier of the edits that the child proposes for a patch."""
        edits, steps = self._client.propose(path, sample, tier)
        self.work += _WORK_PER_TIER + _WORK_PER_CANDIDATE * len(edits) + _WORK_PER_STEP * steps
        return edits

    def run(
        self, runs: Iterable[tuple[PatchPath, int]], without: tuple[int, ...] = ()
    ) -> list[Fitness]:
        """Return the fitness of each run, which is a patch and the case to run it on.

        without: the numbers of the hunks to undo in each patch.
        """
        trials = [
            Trial(path, without, case, self._step_limits.get(case, _MOST_STEPS))
            for path, case in runs
        ]
        fitnesses = []
        for trial, result in zip(trials, self._client.run(trials), strict=True):
            size = self.cases[trial.case].input_size
            slowdown = 1 + size / _ITEMS_PER_EXTRA_STEP
            work = _WORK_PER_TRIAL + _WORK_PER_STEP * result.steps * slowdown
            if result.reply is None:
                work += _WORK_PER_NEW_CHILD
            else:
                work += _WORK_PER_REPLY_BYTE * len(result.reply)
            self.work += work + _WORK_PER_COMPILED_BYTE * result.compiled_bytes
            if trial.case not in self._step_limits:
                self._step_limits[trial.case] = _step_limit(result.steps, size)
                self.case_work[trial.case] = work + size
            fitnesses.append(self._score(trial.case, result.reply))
        return fitnesses

    def _score(self, index: int, reply: bytes | None) -> Fitness:
        """Return a reply's fitness. Many edits change nothing, so the last one is remembered."""
        if index in self._last_scored:
            last_reply, last_fitness = self._last_scored[index]
            if reply == last_reply:
                return last_fitness
        case = self.cases[index]
        try:
            marked = case.mark_reply(reply) if reply else None
        except Stopped:  # The reply is garbled.
            marked = None
        if marked and marked.fault:  # The problem's own check raised on this result.
            marked = None
        fitness = fitness_of(case, marked)
        self._last_scored[index] = reply, fitness
        return fitness


def _step_limit(unedited_steps: int, input_size: int) -> int:
    """Return the most steps that a patch may take on a case."""
    limit = _LEAST_STEPS + _STEPS_PER_ITEM * input_size
    if unedited_steps < _MOST_STEPS:
        limit = max(limit, _STEP_LEEWAY * unedited_steps)
    return min(limit, _MOST_STEPS)
