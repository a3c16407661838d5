"""Guess the constraints on a problem's inputs that their types do not state.

Outside the intended inputs, a right answer may differ from the reference, so each guess errs on the
narrow side. The guesses all go into `rules.py`, where the author can loosen them.
"""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from grader.authoring.from_file.signature import DeclaredArgument, Signature
from grader.drawing.distributions import is_axis
from grader.model.values import Array
from grader.pack.cases import Case
from grader.pack.types import ArrayType, OrNone, Tolerance, parse_type

# What an argument's name suggests about its values.
_FRACTION = re.compile(
    r"(^|_)(p|prob\w*|beta\d|momentum|smoothing|gamma|decay|rate|lam\w*|eps\w*)$"
)
_SIGNED = re.compile(r"(^|_)(lo|low|lower|min|hi|high|upper|shift|bias|threshold|value|fill|x|y)$")
_FROM_ZERO = re.compile(r"(^|_)(id|idx|index|start|pos|position|offset|pad|padding|step)$")
_PROBABILITIES = re.compile(r"(?<!log_)(?<!log)(probs?|probabilities)$")
_LABELS = re.compile(r"(^|_)(labels?|targets?|y|y_true|classes|actions?)$")
_LENGTHS = re.compile(r"(^|_)(lens?|lengths?)$")
_BOUNDS = (("lo", "hi"), ("low", "high"), ("lower", "upper"), ("min", "max"))

# What the reference's source, or its docstring, suggests about its inputs.
_PICKS_BY_ORDER = re.compile(r"\b(arg(max|min|sort|partition)|topk|sort|kthvalue|indices)\b")
_HALVES = re.compile(r"chunk\((\w+, )?2\b|:: ?2\b|// ?2\b")
_SETTLES_TIES = re.compile(r"\b(tie[sd]?|stable)\b", re.IGNORECASE)

# An argument needs this many drawn numbers before a pattern in them is believed. With fewer, they
# could all be positive by chance.
_MIN_OBSERVED = 8


class Constraint(NamedTuple):
    """One condition on a problem's arguments."""

    names: tuple[str, ...]  # the arguments. If any of them is None, the test is skipped.
    test: str  # a Python expression, in which those arguments are variables
    words: str  # the same in English, for the statement and the assertion's message


def declared(signature: Signature) -> Iterator[Constraint]:
    """Yield a constraint for each argument whose choices the file spells out."""
    for name, choices in signature.choices.items():
        words = f"must be one of {', '.join(map(str, choices))}"
        yield _constraint_on(name, f"{name} in {choices!r}", words)


def guessed(signature: Signature) -> Iterator[Constraint]:
    """Yield the constraints that the arguments' names and defaults suggest."""
    inputs = [each for each in signature.inputs if each["name"] not in signature.choices]
    arrays = {each["name"]: array for each in inputs if (array := _array_type(each))}
    scalars = {
        each["name"]: each for each in inputs if re.match(r"(int|float)\b", str(each["type"]))
    }
    for name, each in scalars.items():
        guess_for = _guess_for_int if each["type"].startswith("int") else _guess_for_float
        default = each.get("default")
        yield from guess_for(name, default if isinstance(default, int | float) else None)
    for low, high in ((a, b) for a in scalars for b in scalars if a != b):
        if any(low.replace(one, other) == high for one, other in _BOUNDS):
            yield Constraint((low, high), f"{low} <= {high}", f"{low} must be at most {high}")
    for name, array in arrays.items():
        if len(array.dims) == 1 and array.dims[0].startswith("..."):
            yield _constraint_on(name, f"{name}.ndim", "must have an axis")
        if array.dtype.startswith("int"):
            yield from _guess_for_int_array(
                name, arrays, [each for each in scalars if "ignore" in each]
            )
        elif _PROBABILITIES.search(name) or (_LABELS.search(name) and _is_binary(signature)):
            yield _constraint_on(
                name, f"(({name} >= 0) & ({name} <= 1)).all()", "must lie from 0 to 1"
            )


def observed(cases: Sequence[Case], known: Sequence[Constraint]) -> Iterator[Constraint]:
    """Yield the constraints that every drawn array meets, such as being non-negative.

    Inputs are drawn as widely as the reference allows, so such a pattern is one that it needs.

    cases: drawn cases whose arrays have not been changed since.
    known: the constraints found so far.
    """
    # The arrays whose entries already have a constraint.
    bounded = {each.names[0] for each in known if ".all()" in each.test}
    for name in dict.fromkeys(name for case in cases for name in case.input):
        given = (case.input.get(name) for case in cases)
        arrays = [a.data for a in given if isinstance(a, Array) and a.data is not None]
        numbers = np.concatenate([[], *(each.ravel() for each in arrays)])
        if name in bounded or len(numbers) < _MIN_OBSERVED or arrays[0].dtype.kind not in "fi":
            continue
        if (numbers >= 0).all():
            yield _constraint_on(name, f"({name} >= 0).all()", "must not be negative")
        if arrays[0].dtype.kind == "f" and (abs(numbers) <= 1).all():
            yield _constraint_on(name, f"(abs({name}) <= 1).all()", "must be at most 1 in size")
        if all(a.ndim > 1 and np.array_equal(a, a.swapaxes(-1, -2)) for a in arrays):
            yield _constraint_on(
                name, f"np.array_equal({name}, {name}.swapaxes(-1, -2))", "must be symmetric"
            )


def halves_an_axis(signature: Signature) -> bool:
    """Say whether the source seems to halve an axis, as with `chunk(2)`, `::2` or `// 2`."""
    return bool(_HALVES.search(signature.text))


def even_sizes(cases: Sequence[Case]) -> Iterator[Constraint]:
    """Yield a constraint for each axis whose length varies between the cases, but is always even.

    Lengths up to 3 are ignored. A reference that halves an axis may run on a length of 1 or 3 by
    accident, because a half of length 1 broadcasts.
    """
    for name in dict.fromkeys(name for case in cases for name in case.input):
        shapes = [a.shape for case in cases if isinstance(a := case.input.get(name), Array)]
        for axis in range(-min(map(len, shapes), default=0), 0):
            lengths = {shape[axis] for shape in shapes if shape[axis] > 3}
            if len(lengths) > 1 and not any(length % 2 for length in lengths):
                words = f"must have an even length along axis {axis}"
                yield _constraint_on(name, f"{name}.shape[{axis}] % 2 == 0", words)


def leaves_ties_open(signature: Signature) -> bool:
    """Say whether the result may depend on how ties are broken, and the docstring does not say."""
    names = (n.attr for n in ast.walk(ast.parse(signature.text)) if isinstance(n, ast.Attribute))
    picks = any(map(_PICKS_BY_ORDER.fullmatch, names))
    return picks and not _SETTLES_TIES.search(signature.docstring)


def _constraint_on(name: str, test: str, words: str) -> Constraint:
    """Return a constraint on one argument. `words` continues a sentence that its name begins."""
    return Constraint((name,), test, f"{name} {words}")


def _array_type(argument: DeclaredArgument) -> ArrayType | None:
    """Return the argument's type if it is an array or an optional array, and otherwise None."""
    found: Any = parse_type(argument["type"], Tolerance())
    found = found.item if isinstance(found, OrNone) else found
    return found if isinstance(found, ArrayType) else None


def _is_binary(signature: Signature) -> bool:
    """Say whether the answer's name or docstring suggests a loss with targets from 0 to 1."""
    about = f"{signature.answer.name} {signature.docstring}".lower()
    return bool(re.search(r"binary|bce|logistic|focal|dice", about))


def _guess_for_int(name: str, default: float | None) -> Iterator[Constraint]:
    if not is_axis(name) and (default or 0) >= 0:
        least = 0 if default == 0 or _FROM_ZERO.search(name) else 1
        yield _constraint_on(name, f"{name} >= {least}", f"must be at least {least}")


def _guess_for_float(name: str, default: float | None) -> Iterator[Constraint]:
    if (default or 0) < 0 or default == math.inf or _SIGNED.search(name):
        return
    has_fraction_name = bool(_FRACTION.search(name))
    is_below_one = has_fraction_name if default is None else default < 1
    # A minimum or a maximum may have either sign, unless it bounds a norm.
    is_signed_bound = ("min" in name or "max" in name) and "norm" not in name
    if default == 0:
        yield _constraint_on(name, f"0 <= {name} < 1", "must be at least 0, and below 1")
    elif is_below_one:
        yield _constraint_on(name, f"0 < {name} < 1", "must lie between 0 and 1")
    elif has_fraction_name and default == 1:
        yield _constraint_on(name, f"0 < {name} <= 1", "must be above 0, and at most 1")
    elif not is_signed_bound:
        yield _constraint_on(name, f"{name} > 0", "must be positive")


def _guess_for_int_array(
    name: str, arrays: dict[str, ArrayType], ignored: list[str]
) -> Iterator[Constraint]:
    """Yield a range for an array of labels or lengths, from the shape of another array.

    For example, `labels [N]` must be below C given `logits [N, C]`, and `lengths [B]` must be at
    most T given `x [B, T, D]`.

    ignored: the names of arguments such as `ignore_index`, which a label may also equal.
    """
    dims = arrays[name].dims
    for other, array in arrays.items():
        if array.dims[: len(dims)] != dims or len(array.dims) == len(dims):
            continue
        axis = len(dims) - len(array.dims)
        size, length = array.dims[axis], f"{other}.shape[{axis}]"
        if _LENGTHS.search(name):
            test, words = f"({name} >= 1) & ({name} <= {length})", f"from 1 to {size}"
        elif _LABELS.search(name) and axis == -1 and size != "*":
            test, words = f"({name} >= 0) & ({name} < {length})", f"from 0 to {size} - 1"
            test += "".join(f" | ({name} == {each})" for each in ignored)
            words += "".join(f", or be {each}" for each in ignored)
        else:
            continue
        yield Constraint((name, other), f"({test}).all()", f"{name} must lie {words}")
        return
