"""An input of the learner's own, and the reference's answer to it."""

from typing import Any

from grader.frontends.practice import notation
from grader.grading.suite import LoadedProblem, Suite
from grader.judge import Judge
from grader.model.errors import PackError
from grader.model.values import Value
from grader.pack import toml_text
from grader.pack.cases import Case
from grader.pack.data import DataError
from grader.pack.problem import EXAMPLES, Problem

_LONGEST = 100_000  # characters


class BadInput(Exception):
    """The message is the learner's."""


def as_toml(inputs: dict[str, Any]) -> str:
    """An input, from the JSON that a report holds."""
    return "".join(f"{line}\n" for line in toml_text.pairs(inputs))


def unavailable(problem: Problem) -> str | None:
    if problem.reference.exists():
        return None
    return (
        "This pack comes without the reference solution, so there is no answer to compare your "
        "own input with. Run and Submit work on the pack's cases."
    )


def checked(loaded: LoadedProblem, data: Any) -> dict[str, Value]:
    """The data as an input that has the declared types and meets the constraints."""
    try:
        inputs = loaded.problem.typed_input(data, {})
    except DataError as error:
        raise BadInput(f"{error}. {error.sizes}".strip()) from None
    if broken := loaded.rules.invalidity(inputs):
        raise BadInput(f"This input breaks a constraint: {broken}.")
    return inputs


def suite_of(judge: Judge, problem: Problem, text: str) -> tuple[Suite, str | None]:
    """With a remark, if no graded case could have this input."""
    if reason := unavailable(problem):
        raise BadInput(reason)
    if len(text) > _LONGEST:
        raise BadInput(f"The input is over {_LONGEST:,} characters long.")
    names = [argument.name for argument in problem.arguments]
    try:
        data = notation.read(text, names)
    except notation.BadNotation as error:
        raise BadInput(str(error)) from None
    if "result" not in names:
        data.pop("result", None)  # an example may be pasted whole
    loaded = judge.load(problem.slug)
    case = Case("your input", EXAMPLES, checked(loaded, data))
    try:
        suite = loaded.custom([case])
        reason = loaded.rules.unfairness(case.input)
    except PackError as error:  # its detail quotes the reference
        raise BadInput(f"The pack has no answer for this input ({error}).") from None
    remark = f"Right code may differ from the reference here: {reason}. No graded case is like it."
    return suite, reason and remark
