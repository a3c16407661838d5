"""Find the constraints on a problem's inputs that their types do not state.

A reference often runs on inputs that nobody intended, such as a negative learning rate, and a right
answer may differ from it there. Each constraint rests on evidence: the reference's code, what it
accepts, or the values that the author chose. An argument's name never narrows it. No constraint
may refuse an example. They all go into `rules.py`, where the author can change them.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from grader.authoring.from_file.annotations import last_name
from grader.authoring.from_file.interface import Example, Interface, slots_in
from grader.authoring.from_file.source import needed_for
from grader.authoring.from_file.subject import Inputs
from grader.drawing.distributions import is_axis
from grader.drawing.slots import Leaf, parts_of
from grader.generating import has_ties, values_at
from grader.model.values import Path, plain
from grader.mutation.scope import called
from grader.pack.types import ArrayType, MapType

# What the reference's source, or its docstring, shows about its inputs.
_PICKS_BY_ORDER = re.compile(r"arg(max|min|sort|partition)|topk|sort|sorted|kthvalue")
_HALVES = re.compile(r"chunk\((\w+, )?2\b|:: ?2\b|// ?2\b")
_SETTLES_TIES = re.compile(r"\b(tie[sd]?|stable)\b", re.IGNORECASE)
_FROM_ZERO = re.compile(r"(^|_)(id|idx|index|start|pos|position|offset|pad|padding|step|epoch)$")

# An array needs this many numbers before a pattern in them is believed. With fewer, they could all
# be positive, or all 0 or 1, by chance.
_MIN_OBSERVED = 8
_MIN_IN_EXAMPLES = 4  # for each axis

_A_COUNT = "assumed of an int with no default and no example"
_EXAMPLES, _REFERENCE = "as in the examples", "as the reference needs"


class Pattern(NamedTuple):
    """A condition on one value."""

    test: str  # a Python expression, with `{0}` for the value
    words: str  # the same in English, to follow the value's name


_NOT_EMPTY = Pattern("np.size({0})", "must not be empty")
_FINITE = Pattern("np.isfinite({0}).all()", "must be finite")
_POSITIVE = Pattern("np.all(np.greater({0}, 0))", "must be positive")
_NOT_NEGATIVE = Pattern("np.all(np.greater_equal({0}, 0))", "must not be negative")
_NOT_POSITIVE = Pattern("np.all(np.less_equal({0}, 0))", "must not be positive")
_AT_MOST_ONE = Pattern("np.all(np.abs({0}) <= 1)", "must be at most 1 in size")
_BELOW_ONE = Pattern("np.all(np.abs({0}) < 1)", "must be below 1 in size")
_HAS_AN_AXIS = Pattern("np.ndim({0})", "must have an axis")
_SYMMETRIC = Pattern("np.array_equal({0}, np.swapaxes({0}, -1, -2))", "must be symmetric")
_SUMS_TO_ONE = Pattern("np.allclose(np.sum({0}, -1), 1, 0, 1e-5)", "must add up to 1 in each row")
# An author's arrays do not have these by accident.
_OF_LABELS = (
    Pattern("np.isin({0}, (0, 1)).all()", "must hold only 0 and 1"),
    Pattern("np.isin({0}, (-1, 1)).all()", "must hold only -1 and 1"),
)
_OF_MATRICES = (
    _SYMMETRIC,
    Pattern("not np.tril({0}, -1).any()", "must be upper triangular"),
    Pattern("not np.triu({0}, 1).any()", "must be lower triangular"),
)
GENERAL = (_NOT_EMPTY, _FINITE)  # These go without saying, so the statement leaves them out.


class Constraint(NamedTuple):
    """A pattern that one slot's values must have, and the evidence for it."""

    path: Path
    pattern: Pattern
    evidence: str

    @property
    def name(self) -> str:
        """The slot as the author knows it, such as `lr` or `betas[0]`."""
        start = max(at for at, step in enumerate(self.path) if isinstance(step, str))
        return f"{self.path[start]}" + "".join(f"[{step}]" for step in self.path[start + 1 :])

    @property
    def words(self) -> str:
        return f"{self.name} {self.pattern.words}"

    def admits(self, inputs: Inputs) -> bool:
        return all(_holds(self.pattern, each) for each in values_at(plain(inputs), *self.path))


def from_evidence(interface: Interface, examples: Sequence[Example]) -> list[Constraint]:
    """Return the constraints that follow from the author's file and examples, without a draw."""
    seen: dict[Path, list[Any]] = defaultdict(list)
    for inputs in (*(each.inputs for each in examples), interface.defaults):
        for path, _, value in slots_in(interface.inputs, inputs):
            seen[path].append(value)
    complements = _complements(interface)
    found = []
    for path, choices in interface.choices.items():
        words = f"must be one of {', '.join(map(str, choices))}"
        test = f"{choices!r}".replace("{", "{{").replace("}", "}}")
        found.append(Constraint(path, Pattern(f"{{0}} in {test}", words), "as the reference says"))
    for path, leaf in _constrainable(interface):
        if path not in interface.choices:
            name = Constraint(path, _FINITE, "").name
            is_share = name in complements
            for pattern, evidence in _patterns_for(interface, path, leaf, seen[path], is_share):
                found.append(Constraint(path, pattern, evidence))
    return admitting(found, [*(each.inputs for each in examples), interface.defaults])


def admitting(found: Sequence[Constraint], inputs: Sequence[Inputs]) -> list[Constraint]:
    """Return the distinct constraints that all of these inputs meet."""
    distinct = {(each.path, each.pattern): each for each in reversed(found)}
    return [each for each in reversed(distinct.values()) if all(map(each.admits, inputs))]


def observed(
    interface: Interface, drawn: Sequence[Inputs], known: Sequence[Constraint]
) -> Iterator[Constraint]:
    """Yield the constraints that every drawn array meets, such as being non-negative.

    Inputs are drawn as widely as the reference allows, so such a pattern is one that it needs.

    drawn: inputs whose arrays have not been changed since they were drawn.
    known: the constraints found so far.
    """
    limited = {each.path for each in known if each.pattern not in (*GENERAL, _HAS_AN_AXIS)}
    halves = _HALVES.search(needed_for(interface.file.text, interface.names))
    for path, leaf in _constrainable(interface):
        arrays = [np.asarray(each) for inputs in drawn for each in values_at(plain(inputs), *path)]
        if not isinstance(leaf, ArrayType) or sum(each.size for each in arrays) < _MIN_OBSERVED:
            continue
        patterns = [] if path in limited or leaf.dtype == "bool" else [_NOT_NEGATIVE, _SYMMETRIC]
        patterns += [_AT_MOST_ONE] if patterns and leaf.dtype.startswith("float") else []
        for axis in range(-min(each.ndim for each in arrays), 0) if halves else ():
            # A reference that halves an axis may run on a length of 1 or 3 by accident, because a
            # half of length 1 broadcasts.
            lengths = {each.shape[axis] for each in arrays if each.shape[axis] > 3}
            if len(lengths) > 1 and not any(length % 2 for length in lengths):
                words = f"must have an even length along axis {axis}"
                yield Constraint(
                    path, Pattern(f"np.shape({{0}})[{axis}] % 2 == 0", words), _REFERENCE
                )
        for pattern in patterns:
            if all(_holds(pattern, each) for each in arrays):
                yield Constraint(path, pattern, _REFERENCE)


def without_ties(interface: Interface, examples: Sequence[Example]) -> list[Path]:
    """Return the float arrays that may not have equal entries along an axis.

    That is so if the reference picks by order, and neither its docstring nor an example says how
    ties are broken.
    """
    text = needed_for(interface.file.text, interface.names)
    names = (called(node) or "" for node in ast.walk(ast.parse(text)))
    if not any(map(_PICKS_BY_ORDER.fullmatch, names)) or _SETTLES_TIES.search(text):
        return []
    return [
        path
        for path, leaf in _constrainable(interface)
        if isinstance(leaf, ArrayType) and leaf.dtype.startswith("float")
        if not any(has_ties(v) for each in examples for v in values_at(plain(each.inputs), *path))
    ]


def guards(interface: Interface) -> Iterator[str]:
    """Yield as code each condition that the answer asserts, or raises an exception without."""
    for function in filter(None, map(interface.file.function, interface.targets)):
        given = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
        for statement in function.body:
            match statement:
                case ast.Assert(test=test):
                    condition = ast.unparse(test)
                case ast.If(test=test, body=[ast.Raise()]):
                    condition = f"not ({ast.unparse(test)})"
                case _:
                    continue
            used = {node.id for node in ast.walk(test) if isinstance(node, ast.Name)}
            # A condition on a value that the reference works out could give its method away.
            assigned = (
                n for n in ast.walk(function) if isinstance(getattr(n, "ctx", None), ast.Store)
            )
            if used & given and used.isdisjoint(getattr(n, "id", "") for n in assigned):
                yield condition


def _constrainable(interface: Interface) -> Iterator[tuple[Path, Leaf]]:
    """Yield each slot of numbers that `values_at` can find, which it cannot within a map."""
    parts = list(parts_of((), interface.inputs))
    paths = [path for path, _ in parts]
    maps = [path for path, part in parts if isinstance(part, MapType)]
    for path, part in parts:
        is_alone = paths.count(path) == 1 and not any(path[: len(each)] == each for each in maps)
        if is_alone and isinstance(part, Leaf) and str(part) not in ("str", "bool", "None"):
            yield path, part


def _patterns_for(
    interface: Interface, path: Path, leaf: Leaf, seen: Sequence[Any], is_share: bool
) -> Iterator[tuple[Pattern, str]]:
    """Yield the patterns that a slot may have, each with its evidence. Examples may yet refute one.

    seen: its values in the examples, and its default.
    is_share: whether the reference subtracts it from 1.
    """
    if is_share and "float" in str(leaf):
        # At 1 itself, a rate such as Adam's beta makes a right answer divide by zero.
        is_open = not isinstance(leaf, ArrayType) and all(each < 1 for each in seen)
        patterns = (_NOT_NEGATIVE, _BELOW_ONE if is_open else _AT_MOST_ONE)
        if all(_holds(pattern, each) for pattern in patterns for each in seen):
            yield from ((pattern, "as the reference subtracts it from 1") for pattern in patterns)
            return
    if isinstance(leaf, ArrayType):
        yield from ((pattern, "") for pattern in GENERAL)
        if len(leaf.dims) == 1 and leaf.dims[0].startswith("..."):
            yield _HAS_AN_AXIS, "as it may have several"
        if leaf.dtype != "bool":
            yield from ((pattern, _EXAMPLES) for pattern in _array_patterns(leaf, seen))
        return
    evidence = "as its default and any examples are" if path[0] in interface.defaults else _EXAMPLES
    first = next(iter(interface.parameters), None)
    if leaf.name == "int":
        if leaf.size or not (is_axis(str(path[-1])) and all(abs(each) <= 4 for each in seen)):
            # With no value to go by, an int is taken for a count. Its name can only widen that.
            is_positive = all(each > 0 for each in seen) and not _FROM_ZERO.search(str(path[-1]))
            yield _POSITIVE if is_positive else _NOT_NEGATIVE, evidence if seen else _A_COUNT
    elif seen and (path != first or path[0] in interface.defaults or interface.kind != "function"):
        # A function's first argument is its data, which examples seldom show the whole range of.
        signs = (_POSITIVE, _NOT_NEGATIVE, _NOT_POSITIVE)
        holding = (each for each in signs if all(_holds(each, value) for value in seen))
        is_informative = any(seen) or path[0] in interface.defaults
        yield from ((each, evidence) for each in list(holding)[:1] if is_informative)


def _array_patterns(leaf: ArrayType, seen: Sequence[Any]) -> Iterator[Pattern]:
    """Yield the pattern that all of an array's examples have, if that is no accident."""
    # People test with a few unit vectors and identity matrices, which show no pattern.
    telling = [each for each in seen if each.size > 2 and not _is_diagonal(each)]
    numbers = np.concatenate([[], *map(np.ravel, telling)])
    patterns: list[Pattern] = []
    if len(numbers) >= _MIN_IN_EXAMPLES * max((each.ndim for each in telling), default=1):
        patterns += _OF_LABELS if len(set(numbers)) > 1 else ()
        is_square = len(leaf.dims) > 1 and leaf.dims[-1] == leaf.dims[-2]
        patterns += _OF_MATRICES if is_square and any(e.shape[-1] > 2 for e in telling) else ()
    if telling and leaf.dtype.startswith("float") and not np.isin(numbers, (0, 1)).all():
        patterns.append(_SUMS_TO_ONE)
    holding = next((p for p in patterns if all(_holds(p, each) for each in seen)), None)
    yield from filter(None, [holding])
    if holding == _SUMS_TO_ONE or (seen and not holding and not leaf.dtype.startswith("float")):
        yield _NOT_NEGATIVE


def _is_diagonal(array: Any) -> bool:
    return bool(
        array.ndim == 2 and min(array.shape) > 1 and not (array * (1 - np.eye(*array.shape))).any()
    )


def _complements(interface: Interface) -> set[str]:
    """Return each `name` of which the reference works out `1 - name`, as it does of a share."""
    tree, names = ast.parse(needed_for(interface.file.text, interface.names)), set()
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(ast.Constant(value=1), ast.Sub(), right):
                name = ast.unparse(right).removeprefix("self.")
                names.add(name if isinstance(right, ast.Subscript) else last_name(right))
    for node in ast.walk(tree):
        match node:  # as in `self.beta1, self.beta2 = betas`
            case ast.Assign([ast.Tuple(elts=targets)], ast.Name(id=name)):
                names |= {f"{name}[{at}]" for at, t in enumerate(targets) if last_name(t) in names}
    return names


def _holds(pattern: Pattern, value: Any) -> bool:
    try:
        return bool(eval(_compiled(pattern.test), {"np": np, "value": value}))
    except (ValueError, TypeError, IndexError):  # It is not even of the right form.
        return False


@cache
def _compiled(test: str) -> Any:
    return compile(test.format("value"), "rules.py", "eval")
