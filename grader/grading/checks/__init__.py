"""The kinds of check that a result of the right form goes through, one in each module here.

To add a kind, add a module with:

    ORDER: int                      the first check to fail gives a case its message
    EXPLANATIONS: dict[str, str]    what a learner reads for each `Finding.kind` that it gives
    def prepare(context: CheckContext) -> Check | None       None where it does not apply

For a random problem it is given each distinct draw alone and, if all pass, the first with its
`draws`. A check runs with NumPy's warnings off, and its finding may depend on its arguments alone.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from numpy.typing import NDArray

from grader.grading.compare import Expectation
from grader.model.errors import PackError
from grader.pack.cases import Case
from grader.pack.problem import Problem
from grader.pack.rules import Rules
from grader.runner.calls import Returned


@dataclass(frozen=True, slots=True)
class CheckContext:
    problem: Problem
    rules: Rules
    case: Case
    expectation: Expectation


@dataclass(slots=True)
class Finding:
    message: str = ""  # fails the case, unless empty
    kind: str | None = None  # a built-in mistake
    signature: str = ""  # what sets the failure apart, besides its values
    error: float | None = None  # the largest, in tolerances
    named: str | None = None  # a mistake of the problem's own
    fault: PackError | None = None  # of the check itself


Outputs = list[NDArray[Any]]  # a result's numbers, in the order of `Expectation.outputs`
Check = Callable[[Returned, Outputs], Finding | None]


def checks_for(context: CheckContext) -> list[Check]:
    return [check for kind in _kinds() if (check := kind.prepare(context))]


def explanations() -> dict[str, str]:
    return {name: words for kind in _kinds() for name, words in kind.EXPLANATIONS.items()}


@cache
def _kinds() -> list[ModuleType]:
    found = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return sorted(found, key=lambda kind: kind.ORDER)
