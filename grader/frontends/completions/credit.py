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
    indexes, scalars = [], Counter[str]()
    with np.errstate(all="ignore"):
        for index, prepared in enumerate(suite.cases):
            outputs = prepared.expectation.outputs if prepared.hidden else []
            if worked_out := [each for each in outputs if not _is_trivial(each, prepared)]:
                indexes.append(index)
                if all(each.expected.size == 1 for each in worked_out):
                    scalars[str([_rounded(each.expected.item()) for each in worked_out])] += 1
    return _Telling(indexes, max(scalars.values(), default=0))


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


def _rounded(value: object) -> object:
    """Round a float, so that results within a tolerance of each other are mostly counted as one."""
    return f"{value:.3g}" if isinstance(value, float) else value
