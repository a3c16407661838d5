"""Draw cases until a file disagrees with the reference, then look for a smaller one."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

from grader.grading.oracle import GENERATOR_FUNCTIONS
from grader.judge import Judge
from grader.model.errors import GraderError
from grader.model.report import Verdict
from grader.model.submission import Submission
from grader.model.values import size
from grader.pack.cases import Case
from grader.pack.problem import EXAMPLES, Problem

# How many seeds to try once a failure is found, counting the seed that found it. More may find a
# smaller case, and take longer.
_ROUNDS_FOR_SMALLER = 20


@dataclass
class StressResult:
    """What `stress` found."""

    tried: int = 0  # how many cases were run
    case: Case | None = None  # the smallest failing case, if there is any
    message: str = ""  # why it failed


def stress(
    judge: Judge,
    problem: Problem,
    submission: Submission,
    seconds: float,
    progress: Callable[[str], None],
) -> StressResult:
    """Grade the submission on one seed after another, and return the smallest case that it fails.

    seconds: the wall-clock budget. At least one seed is tried, however small this is.
    progress: is told of the count after each seed.
    """
    loaded, found = judge.load(problem.slug), StressResult()
    deadline = time.monotonic() + seconds
    rounds_left = _ROUNDS_FOR_SMALLER
    for seed in count(judge.seed):
        cases = [
            case
            for which in GENERATOR_FUNCTIONS
            for case in loaded.oracle.draw(which, seed)
            if found.case is None or size(case.input) < size(found.case.input)
        ]
        if cases:
            suite = loaded.custom(cases)
            report = judge.grade_on(suite, submission, diagnose=False)
            if report.verdict is Verdict.JE:
                raise GraderError(report.message, report.detail)
            found.tried += sum(case.verdict is not None for case in report.cases)
            results = zip(suite.cases, report.cases, strict=False)
            if failures := [(prepared, result) for prepared, result in results if result.failed]:
                prepared, result = min(failures, key=lambda failure: failure[0].input_size)
                found.case = _ready_to_store(problem, prepared.case)
                found.message = result.message
        if found.case:
            progress(f"{found.tried} cases, looking for a smaller one")
            rounds_left -= 1
        else:
            progress(f"{found.tried} cases")
        if not rounds_left or time.monotonic() >= deadline:
            break
    return found


def _ready_to_store(problem: Problem, case: Case) -> Case:
    """Return the case with a name and a group that suit `cases.json`.

    The name is random, so that it does not reveal the seed. The case leaves the examples if there
    is another group, because the statement would have to print it.
    """
    others = (name for name in problem.groups if name != EXAMPLES)
    group = next(others, EXAMPLES) if case.group == EXAMPLES else case.group
    return replace(case, name=f"stress-{secrets.token_hex(3)}", group=group)
