"""The checks that a result goes through once its form is right. Each module here is one kind.

They run in the judge. `values.py` is the usual one, and the one to read first.

To add a kind, add a module with:

    ORDER: int                      checks run from low to high; the first to fail gives the message
    EXPLANATIONS: dict[str, str]    what a learner reads for each `Finding.kind` that it gives
    def prepare(context: CheckContext) -> Check | None

`prepare` is called once for each case. It returns the function that checks a result, or None if
this kind does not apply. That function runs with NumPy's warnings off. Verdicts are cached, so its
finding must depend on its arguments alone.

For a random problem, it is called on each distinct draw alone. If all pass, it is called once more
on the first, whose `draws` then holds them all.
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
    """What a check may know about a case before any result arrives."""

    problem: Problem
    rules: Rules
    case: Case
    expectation: Expectation


@dataclass(slots=True)
class Finding:
    """What one check found in one result."""

    message: str = ""  # The case fails unless this is empty.
    kind: str | None = None  # the id of a built-in mistake
    signature: str = ""  # Diagnosis takes two failures to be alike only if this is the same.
    error: float | None = None  # the largest error, in tolerances
    named: str | None = None  # the id of a mistake that the problem's own check names
    fault: PackError | None = None  # what went wrong in the check itself, if it crashed


Outputs = list[NDArray[Any]]  # a result's numbers, in the order of `Expectation.outputs`
Check = Callable[[Returned, Outputs], Finding | None]


def checks_for(context: CheckContext) -> list[Check]:
    """Return the checks that apply to a case, in the order in which to run them."""
    return [check for kind in _kinds() if (check := kind.prepare(context))]


def explanations() -> dict[str, str]:
    """Return what a learner reads for each built-in mistake that a check can name, by its id."""
    return {name: words for kind in _kinds() for name, words in kind.EXPLANATIONS.items()}


@cache
def _kinds() -> list[ModuleType]:
    found = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return sorted(found, key=lambda kind: kind.ORDER)
