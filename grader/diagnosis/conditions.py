"""Names a mistake from which cases fail, when that follows a simple condition on the input.

A *condition* is a fact about a case, such as "`x` has 1 axis". It explains a submission's failures
if every case that meets it fails, or only those do, and there are too many for that to be chance.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from grader.grading.marking import CaseVerdict, PreparedCase
from grader.model.report import Diagnosis
from grader.model.values import plain, walk

# The most that the chance may be of a condition's cases all failing, were the failures spread at
# random. It is small because many conditions are tried, and cases of a group tend to fail together.
_MOST_CHANCE = 2e-4
_LEAST_SHARE = 0.6  # of the failures that a condition must cover, or of its cases that must fail
_DRAWN = ("parameters", "buffers", "dout")  # Their shapes only follow those of the other arguments.

_ADVICE = {
    "fixed-rank": "Look for an axis that is counted from the front, an operation that wants a "
    "fixed number of axes, or an axis that is added.",
    "wrong-default": "Check what the code does without it, against the statement's default.",
    "none-unhandled": "Check for None before the value is used.",
    "size-one": "Look for a `squeeze`, which drops every axis of size 1, or a loop that then never "
    "runs.",
    "sizes-confused": "Look for one of these sizes where the other belongs.",
    "zero-unhandled": "Look for a slice that ends at `-0`, a division, or a step that is skipped.",
    "one-value-only": "Look for a place that leaves it out or assumes that value, or for a fault "
    "that this value hides.",
}


class _Condition(NamedTuple):
    mistake: str
    words: str  # They complete "The code fails whenever ...".


def diagnose(cases: Sequence[PreparedCase], verdicts: Sequence[CaseVerdict]) -> Diagnosis | None:
    """Return the mistake for the condition that best explains the failures, if any does."""
    failing = {index for index, marked in enumerate(verdicts) if marked.failed}
    chances = {}
    for (mistake, words), met in _conditions(cases, failing):
        smaller, larger = sorted((met, failing), key=len)
        if not smaller <= larger or len(smaller) < _LEAST_SHARE * len(larger):
            continue
        chance = math.comb(len(larger), len(smaller)) / math.comb(len(cases), len(smaller))
        groups = {cases[index].case.group for index in smaller}
        # Wrong numbers in a single group are more likely to come from that group's own idea.
        is_general = len(groups) > 1 or all(verdicts[index].outputs is None for index in smaller)
        is_shown = any(not cases[index].hidden for index in smaller)
        if chance <= _MOST_CHANCE and is_general and is_shown:
            chances[mistake, f"{'whenever' if met <= failing else 'only when'} {words}"] = chance
    if not chances:
        return None
    mistake, words = min(chances, key=chances.__getitem__)
    return Diagnosis(mistake, f"The code fails {words}. {_ADVICE[mistake]}") if mistake else None


def _conditions(
    cases: Sequence[PreparedCase], failing: set[int]
) -> Iterator[tuple[_Condition, set[int]]]:
    """Yield each condition with the indexes of the cases that meet it, the likeliest first."""
    values: defaultdict[str, dict[int, Any]] = defaultdict(dict)  # by name, and then by case
    nones = defaultdict(set)
    for index, prepared in enumerate(cases):
        for path, value in walk(plain(prepared.case.input)):
            if path and path[0] not in _DRAWN:
                name = next(step for step in reversed(path) if isinstance(step, str))
                if value is None:
                    is_item = isinstance(path[-1], int)
                    nones[f"an item of `{name}`" if is_item else f"`{name}`"].add(index)
                if not any(isinstance(step, int) for step in path):
                    values[name][index] = value
    shown = {index for index, prepared in enumerate(cases) if not prepared.hidden}
    arrays = {
        name: {index: v.shape for index, v in own.items() if isinstance(v, np.ndarray)}
        for name, own in values.items()
    }
    for name, shapes in arrays.items():
        yield from _of_rank(name, shapes, failing, shown)
    for name, own in values.items():
        absent = set(range(len(cases))) - own.keys()
        yield _Condition("wrong-default", f"`{name}` is left out"), absent
        without = nones.pop(f"`{name}`", set()) | absent
        yield _Condition("none-unhandled", f"`{name}` is None or is left out"), without
    for what, met in nones.items():
        yield _Condition("none-unhandled", f"{what} is None"), met
    for name, own in values.items():
        yield from _of_setting(name, own, failing, shown)
    yield from _of_sizes(arrays, failing)


def _of_rank(
    name: str, shapes: dict[int, tuple[int, ...]], failing: set[int], shown: set[int]
) -> Iterator[tuple[_Condition, set[int]]]:
    working = {len(shape) for index, shape in shapes.items() if index not in failing}
    met = {index for index, shape in shapes.items() if len(shape) not in working}
    # The message may tell only of shown cases.
    if working and (ranks := sorted({len(shapes[index]) for index in met & shown})):
        counts = " or ".join(map(str, ranks))
        words = f"`{name}` has {counts} {'axis' if ranks == [1] else 'axes'}"
        yield _Condition("fixed-rank", f"{words}, though it works with another number"), met


def _of_setting(
    name: str, values: dict[int, Any], failing: set[int], shown: set[int]
) -> Iterator[tuple[_Condition, set[int]]]:
    settings = {index: v for index, v in values.items() if isinstance(v, int | str)}
    for value in dict.fromkeys(v for index, v in settings.items() if index in shown):
        same = {index for index, v in settings.items() if v == value}
        if isinstance(value, str | bool):
            # A whole mode that fails names no mistake, but it rules out conditions that go with it.
            yield _Condition("", f"`{name}` is {value!r}"), same
            continue
        if value == 0:
            yield _Condition("zero-unhandled", f"`{name}` is 0"), same
        if same - failing:
            yield _Condition("one-value-only", f"`{name}` is not {value}"), settings.keys() - same


def _of_sizes(
    arrays: dict[str, dict[int, tuple[int, ...]]], failing: set[int]
) -> Iterator[tuple[_Condition, set[int]]]:
    sizes: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for name, shapes in arrays.items():
        ranks = {len(shape) for shape in shapes.values()}
        is_fixed, least = len(ranks) == 1, min(ranks, default=0)
        for index, shape in shapes.items():
            for axis in range(len(shape)) if is_fixed else range(-least, 0):
                sizes[f"`{name}.shape[{axis}]`"][index] = shape[axis]
    ones = {size: {index for index, n in own.items() if n == 1} for size, own in sizes.items()}
    for size, met in ones.items():
        yield _Condition("size-one", f"{size} is 1"), met
    for one, other in combinations(sizes, 2):
        yield _Condition("size-one", f"{one} or {other} is 1"), ones[one] | ones[other]
        both = sizes[one].keys() & sizes[other].keys()
        differing = {index for index in both if sizes[one][index] != sizes[other][index]}
        # Where both are 1, anything works, and so that is no evidence of a confusion.
        if both - differing - ones[one] - failing:
            yield _Condition("sizes-confused", f"{one} and {other} differ"), differing
