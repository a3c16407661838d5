"""Score an answer that is not accepted, by the hidden cases that it passes.

A prompt shows some cases, so those earn nothing. Nor may an answer that does no work earn anything,
or a model would learn to give one. So only *telling* cases count: those whose result is neither
a constant nor an argument.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from grader.grading.compare import ExpectedOutput
from grader.grading.marking import PreparedCase
from grader.grading.suite import Suite
from grader.model.report import Report, Verdict
from grader.model.values import leaves, plain

_OUTLINED = 64  # Results are told apart by this many of their entries.


@dataclass(frozen=True)
class _Telling:
    """The indexes of a suite's telling cases, and how many of them one fixed result could pass."""

    indexes: list[int]
    by_luck: int


def partial_credit(suite: Suite, report: Report) -> float:
    """Return a score from 0 to below 1, for a report on this suite that is not `AC`."""
    if _Telling not in suite.derived:
        suite.derived[_Telling] = _telling_cases(suite)
    telling: _Telling = suite.derived[_Telling]
    passed = sum(report.cases[at].verdict is Verdict.AC for at in telling.indexes if report.cases)
    # Being accepted counts as one more case, so that nothing else earns the whole reward.
    return max(passed - telling.by_luck, 0) / (len(telling.indexes) - telling.by_luck + 1)


def _telling_cases(suite: Suite) -> _Telling:
    indexes, results = [], Counter[str]()
    with np.errstate(all="ignore"):
        for index, prepared in enumerate(suite.cases):
            outputs = prepared.expectation.outputs if prepared.hidden else []
            if worked_out := [each for each in outputs if not _is_trivial(each, prepared)]:
                indexes.append(index)
                results[str(list(map(_outline, worked_out)))] += 1
    return _Telling(indexes, max(results.values(), default=0))


def _is_trivial(output: ExpectedOutput, prepared: PreparedCase) -> bool:
    """Say whether one output is right if it is an argument, or if its entries are all the same.

    A lone number is always that, so it counts only if it is 0 or 1.
    """
    expected = output.expected
    given = (np.asarray(leaf) for _, leaf in leaves(plain(prepared.case.input)))
    guesses = [each for each in given if each.shape == expected.shape and each.dtype.kind in "biuf"]
    fillers = [0, 1, *(expected.flat[:1] if expected.size > 1 else ())]
    guesses += [np.full(expected.shape, filler) for filler in fillers]
    return any(output.largest_error(each) <= 1 for each in guesses)


def _outline(output: ExpectedOutput) -> object:
    """Return a result's shape and first entries, rounded so that nearly equal results match."""
    entries = output.expected.flat[:_OUTLINED].tolist()
    # Adding 0.0 turns -0.0 into 0.0, which would otherwise be written differently.
    rounded = [f"{round(each, 4) + 0.0:.3g}" if type(each) is float else each for each in entries]
    return output.expected.shape, rounded
