"""Turns the text of the page's "Your input" into one case, answered by the reference solution."""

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

# The text is parsed in the server's own process, where no limit of time or memory applies. A higher
# limit would let a large paste slow the page, and a lower one would refuse more real inputs.
_MAX_INPUT_CHARACTERS = 100_000


class BadInput(Exception):
    """The input cannot be run. The message says why, and is shown to the learner."""


def as_toml(inputs: dict[str, Any]) -> str:
    """Return an input as TOML for "Your input". `inputs` is in the JSON form that reports use."""
    return "".join(f"{line}\n" for line in toml_text.pairs(inputs))


def unavailable(problem: Problem) -> str | None:
    """Return why this problem cannot run a learner's own input, or None if it can."""
    if problem.reference.exists():
        return None
    return (
        "This pack comes without the reference solution, so there is no answer to compare your "
        "own input with. Run and Submit work on the pack's cases."
    )


def checked(loaded: LoadedProblem, data: Any) -> dict[str, Value]:
    """Convert parsed data to the types that the problem declares for its arguments.

    Raises `BadInput` if it does not fit them, or breaks one of the problem's constraints.
    """
    try:
        inputs = loaded.problem.typed_input(data, {})
    except DataError as error:
        raise BadInput(f"{error}. {error.sizes}".strip()) from None
    if broken := loaded.rules.invalidity(inputs):
        raise BadInput(f"This input breaks a constraint: {broken}.")
    return inputs


def suite_of(judge: Judge, problem: Problem, text: str) -> tuple[Suite, str | None]:
    """Return a suite whose one case is the input in `text`, and a remark for the learner.

    The remark is None, unless right solutions could disagree on this input, or its weights are
    drawn at random. Raises `BadInput`.
    """
    if reason := unavailable(problem):
        raise BadInput(reason)
    if len(text) > _MAX_INPUT_CHARACTERS:
        raise BadInput(f"The input is over {_MAX_INPUT_CHARACTERS:,} characters long.")
    names = [argument.name for argument in problem.arguments]
    try:
        data = notation.read(text, names)
    except notation.BadNotation as error:
        raise BadInput(str(error)) from None
    if "result" not in names:
        data.pop("result", None)  # The learner may have pasted an example with its result.
    loaded = judge.load(problem.slug)
    case = Case("your input", EXAMPLES, checked(loaded, data))
    try:
        suite = loaded.custom([case])
        reason = loaded.rules.unfairness(case.input)
    except PackError as error:  # Its `detail` is left out, because that quotes the reference.
        raise BadInput(f"The pack has no answer for this input ({error}).") from None
    if reason:
        return (
            suite,
            f"Right code may differ from the reference here: {reason}. No graded case is like it.",
        )
    if "parameters" in case.input and "parameters" not in data:
        return suite, "You gave no parameters, so random weights are used, and not a statement's."
    return suite, None
