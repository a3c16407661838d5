"""The learner's faults that a child finds before there is a result to compare."""

_PREFIX = "fault:"  # The colon keeps a fault's name apart from the names of ordinary exceptions.

# What the learner reads about each mistake that a `Fault` can name, by the mistake's id.
EXPLANATIONS = {
    "not-a-module": "The answer must be a class that inherits from torch.nn.Module.",
    "parameter-missing": "The module lacks a parameter or a buffer that the statement names. Make "
    "each in __init__, so that it can be loaded and trained.",
    "parameter-misnamed": "A parameter has another name than the statement gives it. Weights are "
    "loaded by name, as load_state_dict loads them.",
    "parameter-misshapen": "A parameter has another shape than the statement gives it, so the "
    "weights cannot be loaded.",
    "parameter-extra": "The module trains a parameter that the statement does not have. Look for "
    "a bias that a layer adds by default, or a layer that is not needed.",
    "parameter-unregistered": "The module holds a tensor or a layer that it does not know about, "
    "so it would be neither trained nor saved. A module sees an nn.Parameter, a buffer, a module "
    "and an nn.ModuleList, but no plain tensor and nothing in a Python list.",
    "parameter-untied": "Two weights that should be one parameter are two, so they would drift "
    "apart in training. Equal values are not enough.",
    "parameter-shared": "Two parameters that should be separate are one object. Repeating a layer "
    "does not copy it.",
    "parameter-frozen": "A parameter that should be trained does not require a gradient.",
    "parameter-not-frozen": "A tensor that should stay fixed requires a gradient, so an optimiser "
    "would change it.",
    "parameter-not-random": "A parameter that should start at random values does not. Entries that "
    "start alike may learn alike, or not at all, and torch.empty fills nothing.",
    "in-place-breaks-backward": "The forward pass overwrites a tensor that the backward pass "
    "needs. Look for an operator such as /= or +=, a method that ends in _, or an assignment to "
    "a slice.",
}


class Refused(Exception):
    """The file cannot be read or parsed, or lacks the function. The learner sees the message."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


class Fault(Exception):
    """The answer's module or its backward pass is built wrongly. This counts as a wrong answer.

    mistake: a key of `EXPLANATIONS`.
    """

    def __init__(self, mistake: str, message: str) -> None:
        super().__init__(message)
        self.name = _PREFIX + mistake  # The child's reply gives this as the exception's name.


def named_by(exception: str) -> str | None:
    """Return the mistake's id if this exception name is that of a `Fault`, or else None."""
    return next((mistake for mistake in EXPLANATIONS if exception == _PREFIX + mistake), None)
