"""What types leave unsaid. A right answer may differ from the reference outside its domain, so each
guess errs on the narrow side. The author finds them all in `rules.py`, and can loosen them.
"""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from grader.authoring.from_file.signature import Declared, Signature
from grader.drawing.distributions import is_axis
from grader.model.values import Array
from grader.pack.cases import Case
from grader.pack.types import ArrayType, OrNone, Tolerance, parse_type

_SHARE = re.compile(r"(^|_)(p|prob\w*|beta\d|momentum|smoothing|gamma|decay|rate|lam\w*|eps\w*)$")
_SIGNED = re.compile(r"(^|_)(lo|low|lower|min|hi|high|upper|shift|bias|threshold|value|fill|x|y)$")
_FROM_ZERO = re.compile(r"(^|_)(id|idx|index|start|pos|position|offset|pad|padding|step)$")
_PROBABILITIES = re.compile(r"(?<!log_)(?<!log)(probs?|probabilities)$")
_LABELS = re.compile(r"(^|_)(labels?|targets?|y|y_true|classes|actions?)$")
_LENGTHS = re.compile(r"(^|_)(lens?|lengths?)$")
_BOUNDS = (("lo", "hi"), ("low", "high"), ("lower", "upper"), ("min", "max"))
_PICKS_BY_ORDER = re.compile(r"\b(arg(max|min|sort|partition)|topk|sort|kthvalue|indices)\b")
_HALVES = re.compile(r"chunk\((\w+, )?2\b|:: ?2\b|// ?2\b")
_SETTLES_TIES = re.compile(r"\b(tie[sd]?|stable)\b", re.IGNORECASE)


class Constraint(NamedTuple):
    names: tuple[str, ...]  # it holds if any of these is None
    test: str  # Python, in which each of them is a variable
    words: str


def declared(signature: Signature) -> Iterator[Constraint]:
    for name, choices in signature.choices.items():
        words = f"must be one of {', '.join(map(str, choices))}"
        yield _on(name, f"{name} in {choices!r}", words)


def guessed(signature: Signature) -> Iterator[Constraint]:
    """From names and defaults."""
    inputs = [each for each in signature.inputs if each["name"] not in signature.choices]
    arrays = {each["name"]: array for each in inputs if (array := _array_of(each))}
    scalars = {
        each["name"]: each for each in inputs if re.match(r"(int|float)\b", str(each["type"]))
    }
    for name, each in scalars.items():
        of_kind = _of_int if each["type"].startswith("int") else _of_float
        default = each.get("default")
        yield from of_kind(name, default if isinstance(default, int | float) else None)
    for low, high in ((a, b) for a in scalars for b in scalars if a != b):
        if any(low.replace(one, other) == high for one, other in _BOUNDS):
            yield Constraint((low, high), f"{low} <= {high}", f"{low} must be at most {high}")
    for name, array in arrays.items():
        if len(array.dims) == 1 and array.dims[0].startswith("..."):
            yield _on(name, f"{name}.ndim", "must have an axis")
        if array.dtype.startswith("int"):
            yield from _of_ids(name, arrays, [each for each in scalars if "ignore" in each])
        elif _PROBABILITIES.search(name) or (_LABELS.search(name) and _is_binary(signature)):
            yield _on(name, f"(({name} >= 0) & ({name} <= 1)).all()", "must lie from 0 to 1")


def observed(cases: Sequence[Case], known: Sequence[Constraint]) -> Iterator[Constraint]:
    """What the reference turned out to need: plain cases are drawn as widely as it allows."""
    bounded = {each.names[0] for each in known if ".all()" in each.test}
    for name in dict.fromkeys(name for case in cases for name in case.input):
        given = (case.input.get(name) for case in cases)
        arrays = [a.data for a in given if isinstance(a, Array) and a.data is not None]
        numbers = np.concatenate([[], *(each.ravel() for each in arrays)])
        if name in bounded or len(numbers) < 8 or arrays[0].dtype.kind not in "fi":
            continue
        if (numbers >= 0).all():
            yield _on(name, f"({name} >= 0).all()", "must not be negative")
        if arrays[0].dtype.kind == "f" and (abs(numbers) <= 1).all():
            yield _on(name, f"(abs({name}) <= 1).all()", "must be at most 1 in size")
        if all(a.ndim > 1 and np.array_equal(a, a.swapaxes(-1, -2)) for a in arrays):
            yield _on(name, f"np.array_equal({name}, {name}.swapaxes(-1, -2))", "must be symmetric")


def halves(signature: Signature) -> bool:
    return bool(_HALVES.search(signature.text))


def even_sizes(cases: Sequence[Case]) -> Iterator[Constraint]:
    """A reference that halves an axis may run on a length of 1 or 3, as a half of 1 broadcasts."""
    for name in dict.fromkeys(name for case in cases for name in case.input):
        shapes = [a.shape for case in cases if isinstance(a := case.input.get(name), Array)]
        for axis in range(-min(map(len, shapes), default=0), 0):
            lengths = {shape[axis] for shape in shapes if shape[axis] > 3}
            if len(lengths) > 1 and not any(length % 2 for length in lengths):
                words = f"must have an even length along axis {axis}"
                yield _on(name, f"{name}.shape[{axis}] % 2 == 0", words)


def leaves_ties_open(signature: Signature) -> bool:
    """Whether the result may hang on which of two equal entries comes first, unsaid."""
    names = (n.attr for n in ast.walk(ast.parse(signature.text)) if isinstance(n, ast.Attribute))
    picks = any(map(_PICKS_BY_ORDER.fullmatch, names))
    return picks and not _SETTLES_TIES.search(signature.docstring)


def _on(name: str, test: str, words: str) -> Constraint:
    return Constraint((name,), test, f"{name} {words}")


def _array_of(argument: Declared) -> ArrayType | None:
    found: Any = parse_type(argument["type"], Tolerance())
    found = found.item if isinstance(found, OrNone) else found
    return found if isinstance(found, ArrayType) else None


def _is_binary(signature: Signature) -> bool:
    about = f"{signature.answer.name} {signature.docstring}".lower()
    return bool(re.search(r"binary|bce|logistic|focal|dice", about))


def _of_int(name: str, default: float | None) -> Iterator[Constraint]:
    if not is_axis(name) and (default or 0) >= 0:
        least = 0 if default == 0 or _FROM_ZERO.search(name) else 1
        yield _on(name, f"{name} >= {least}", f"must be at least {least}")


def _of_float(name: str, default: float | None) -> Iterator[Constraint]:
    if (default or 0) < 0 or default == math.inf or _SIGNED.search(name):
        return
    if default == 0:
        yield _on(name, f"0 <= {name} < 1", "must be at least 0, and below 1")
    elif _SHARE.search(name) if default is None else default < 1:
        yield _on(name, f"0 < {name} < 1", "must lie between 0 and 1")
    elif _SHARE.search(name) and default == 1:
        yield _on(name, f"0 < {name} <= 1", "must be above 0, and at most 1")
    elif not any(low in name or high in name for low, high in _BOUNDS[-1:]) or "norm" in name:
        yield _on(name, f"{name} > 0", "must be positive")


def _of_ids(name: str, arrays: dict[str, ArrayType], ignored: list[str]) -> Iterator[Constraint]:
    """Labels run along, and lengths lie within, the axis that another array has after theirs."""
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
