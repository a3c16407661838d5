"""Check that each name that a problem forbids exists, and that a call of it is caught."""

from collections.abc import Iterator

from grader.grading.pack_code import PackProgram
from grader.grading.suite import LoadedProblem
from grader.loader.setup import Setup
from grader.model.errors import PackError
from grader.pack.forbid import CALL, Forbid
from grader.pack.problem import Limits, PackFile
from grader.runner.calls import Raised
from grader.runner.errors import Stopped

# A program that calls a forbidden name, and returns the reason if the call is not caught. A guard
# raises before the function sees its arguments, so the call needs none.
_OFFENDER = """
import pkgutil

import torch


def offend(name):
    try:
        found = pkgutil.resolve_name(name if "." in name else f"builtins.{name}")
    except (ImportError, AttributeError):
        return "does not exist. Give its whole name, such as torch.nn.functional.softmax"
    if not callable(found):
        return "is not a function or a class"
    try:
        is_module = isinstance(found, type) and issubclass(found, torch.nn.Module)
        found.forward(None) if is_module else found()
    except Exception:
        pass
    return "cannot be watched, so a call of it would pass"
"""


def faults(loaded: LoadedProblem) -> Iterator[PackError]:
    """Yield a fault for each name in `forbid.calls` whose ban would not work.

    A ban on loops is not checked, since it has no name that an author could get wrong.
    """
    problem = loaded.problem
    for name in problem.forbid.calls:
        if cause := _why_it_passes(loaded, name):
            yield problem.manifest.error(f"forbid.calls names {name}, which {cause}")


def _why_it_passes(loaded: LoadedProblem, name: str) -> str | None:
    """Call the forbidden name in a child. Return why that was not caught, or None if it was."""
    setup = Setup(["offend"], Limits(), forbid=Forbid((name,)))
    file = PackFile(loaded.problem.root, "offender.py")
    try:
        (outcome,) = PackProgram(loaded.oracle.runner, file, setup, _OFFENDER).call([name])
    except PackError as error:
        return f"cannot be watched: {error.detail}"
    except Stopped as stop:
        return f"cannot be watched: {stop}"
    if isinstance(outcome, Raised):
        return None if outcome.exception == CALL else f"cannot be watched: {outcome.text}"
    return str(outcome.value)
