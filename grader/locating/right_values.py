"""Find every value that a problem's right solutions compute on a case, on the way to its result."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.grading.marking import PreparedCase
from grader.grading.pack_code import PackProgram
from grader.grading.suite import LoadedProblem
from grader.locating.client import ask_for_traces
from grader.locating.trace import KnownValues, Trace
from grader.model.errors import PackError
from grader.model.values import leaves, plain
from grader.runner.errors import Stopped
from grader.runner.session import Session

_USES_OPTIM = re.compile(r"\boptim\.(?!Optimizer\b)")


def right_values(loaded: LoadedProblem, cases: Sequence[PreparedCase]) -> list[KnownValues]:
    """Return the known values of each case. They are found once, and kept with the problem."""
    known: dict[PreparedCase, KnownValues] = loaded.derived.setdefault(KnownValues, {})
    if new := [case for case in cases if case not in known]:
        arrays = {case: list(_given_and_expected(case)) for case in new}
        batches, series = [loaded.batch([case]) for case in new], object()
        problem = loaded.problem

        def trace(program: PackProgram, session: Session) -> list[Trace]:
            program.load(session)
            return ask_for_traces(session, batches, (), of_every_expression=True)

        # A solution that leaves the work to `torch.optim` shows few values, and that module takes
        # about as long to import as all the rest of a grade.
        accepted = [f for f in problem.solutions("accepted") if not _USES_OPTIM.search(f.text())]
        for file in (problem.reference, *accepted):
            # A solution that cannot be traced only leaves fewer values to confirm with.
            with suppress(PackError, Stopped):
                work = partial(trace, loaded.oracle.program(file))
                traces = loaded.oracle.runner.run_pack_code(work, series)
                for case, each in zip(new, traces, strict=True):
                    arrays[case] += _arrays_in(each)
        known |= {case: KnownValues(arrays[case], _tolerance(case)) for case in new}
    return [known[case] for case in cases]


def _given_and_expected(case: PreparedCase) -> Iterator[NDArray[Any]]:
    for _, leaf in leaves(plain([case.case.input, case.case.expected])):
        if np.asarray(leaf).dtype.kind in "fiub":
            yield np.asarray(leaf, np.float64)


def _arrays_in(trace: Trace) -> Iterator[NDArray[Any]]:
    for value in trace.values:
        if value.numbers.size == math.prod(shape := value.shape or ()):
            yield value.numbers.reshape(shape)


def _tolerance(case: PreparedCase) -> float:
    """Return the largest relative error that the problem allows in any output."""
    tolerances = (output.tolerance for output in case.expectation.outputs)
    return max((each.rtol for each in tolerances if each), default=0.0)
