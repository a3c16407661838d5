"""Turns the text of a learner's own input into one case, answered by the reference solution."""

from typing import Any

from grader.frontends.asking import notation
from grader.grading.suite import LoadedProblem, Suite
from grader.model.errors import PackError
from grader.model.values import Value
from grader.pack import toml_text
from grader.pack.cases import Case
from grader.pack.data import DataError
from grader.pack.problem import EXAMPLES, Problem
from grader.pack.rules import Rules

# The text is parsed in the server's own process, where no limit of time or memory applies. A higher
# limit would let a large paste slow the server, and a lower one would refuse more real inputs.
_MAX_INPUT_CHARACTERS = 100_000
# A few characters can ask for huge weights or a huge result, which the server would have to hold.
_MAX_DRAWN_NUMBERS = 1_000_000
_MAX_RESULT_BYTES = 16 << 20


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


def checked(problem: Problem, rules: Rules, data: Any) -> dict[str, Value]:
    """Convert parsed data to the types that the problem declares for its arguments.

    Raises `BadInput` if it does not fit them, or breaks one of the problem's constraints.
    """
    try:
        inputs = problem.typed_input(data, {}, _MAX_DRAWN_NUMBERS)
    except DataError as error:
        raise BadInput(f"{error}. {error.sizes}".strip()) from None
    try:
        broken = rules.invalidity(inputs)
    except PackError:  # Rules are written for sensible inputs, and may raise on others.
        raise BadInput("The problem's constraints cannot be checked on this input.") from None
    if broken:
        raise BadInput(f"This input breaks a constraint: {broken}.")
    return inputs


def read(problem: Problem, rules: Rules, text: str) -> tuple[Case, bool]:
    """Return the case that a text gives, and whether its weights were drawn. Raises `BadInput`.

    Nothing is run, so this needs no judge.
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
    case = Case("your input", EXAMPLES, checked(problem, rules, data))
    return case, "parameters" in case.input and "parameters" not in data


def suite_of(loaded: LoadedProblem, text: str) -> tuple[Suite, str | None]:
    """Return a suite whose one case is the input in `text`, and a remark for the learner.

    The remark is None, unless right solutions could disagree on this input, or its weights are
    drawn at random. Raises `BadInput`.
    """
    case, has_drawn_weights = read(loaded.problem, loaded.rules, text)
    try:
        suite = loaded.custom([case], _MAX_RESULT_BYTES)
        reason = loaded.rules.unfairness(case.input)
    except PackError as error:  # Its `detail` is left out, because that quotes the reference.
        raise BadInput(f"The pack has no answer for this input ({error}).") from None
    if reason:
        return (
            suite,
            f"Right code may differ from the reference here: {reason}. No graded case is like it.",
        )
    if has_drawn_weights:
        return suite, "You gave no parameters, so random weights are used, and not a statement's."
    return suite, None
