"""Choose the seed that each case of a random problem starts from."""

import hashlib

from grader.pack.cases import Case
from grader.pack.problem import Problem
from grader.runner.calls import Repeats

_SEED_BYTES = 12  # This is too long to guess. Any change would alter every stored random answer.


def repeats(problem: Problem, case: Case, judge_seed: int | None) -> Repeats:
    """Return a case's seed, and the number of times to call the answer on it.

    judge_seed: with None, the seed is the one that the case's expected result was drawn with.
    """
    source = judge_seed
    if judge_seed is not None and not problem.groups[case.group].hidden:
        # A learner can print a shown case's seed, and could test guesses at the judge's seed
        # against it. So all shown cases, of all problems, depend on the same single byte of its
        # hash, which is too little to identify it.
        source = _digest("shown", judge_seed)[0]
    seed = int.from_bytes(_digest(source, problem.slug, case.group, case.name)[:_SEED_BYTES])
    return Repeats(seed, problem.groups[case.group].draws)


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).digest()
