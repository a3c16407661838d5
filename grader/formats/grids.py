"""Lay out a case's wrong outputs as tables, cut down to where they differ, for `feedback.html`.

An *output* is one array or single value within a result. It is shown in up to three *grids*:
"yours", "expected", and "before", which is the argument of the same name if there is one. An output
with more than two dimensions is first cut into *slices*, which are matrices.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.formats.values import Place, before, dig, is_single, written, wrong_places
from grader.model.report import Evidence
from grader.model.values import described, format_path, is_literal

# Larger limits would show more of an output, but make it harder to take in on one screen.
_MOST_ROWS = 8  # in one grid
_MOST_COLUMNS = 6  # in one grid
_MOST_LEADING = 2  # rows or columns before the first wrong one, so that it stays in view
_MOST_SLICES = 3  # of one output
_LONGEST_TEXT = 200  # characters in a cell that is not a float

# A float gets this many decimals, or fewer if they show it exactly. It gets more, up to the
# second limit, if it would otherwise look the same as the value that it should have been.
_USUAL_DIGITS = 6
_MOST_DIGITS = 19
# A float whose magnitude is outside this range is written with an exponent.
_FIXED_POINT_RANGE = (1e-4, 1e6)


class GridCell(NamedTuple):
    text: str
    is_wrong: bool


class GridRow(NamedTuple):
    label: str
    entries: list[GridCell | None]  # None stands for columns that are left out.


@dataclass(frozen=True)
class Grid:
    """One table of values."""

    role: str  # "yours", "expected" or "before"
    columns: list[str | None]  # a matrix's column labels, with None for those that are left out
    rows: list[GridRow | None]  # None stands for rows that are left out.


@dataclass(frozen=True)
class Slice:
    """The grids of one matrix, vector or single value."""

    name: str | None  # `dx[1, 0, :, :]`, unless it is the whole output
    grids: list[Grid]


class FirstWrongCell(NamedTuple):
    """The first wrong value of an output, as text for its headline."""

    name: str
    yours: str
    expected: str


@dataclass(frozen=True)
class OutputComparison:
    """All that is shown of one wrong output."""

    name: str
    shape: Place
    wrong: int  # how many of its cells are wrong
    first: FirstWrongCell
    slices: list[Slice]
    other_slices: int  # how many more slices have wrong cells, but are not shown

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def compared(evidence: Evidence) -> list[OutputComparison]:
    """Return a comparison for each wrong output, unless it was too large for the report to hold.

    If the first was too large there are none, so that the case's message can describe that one.
    """
    outputs = []
    for path, wrong in wrong_places(evidence).items():
        values = {
            "yours": dig(evidence.actual, path),
            "expected": dig(evidence.expected, path),
            "before": before(evidence, path),
        }
        shape = shape_of(values["expected"])
        values = {role: value for role, value in values.items() if shape_of(value) == shape}
        # If the report left out a value, what stands in its place has the wrong dimensions.
        if shape is not None and "yours" in values and {len(p) for p in wrong} == {len(shape)}:
            outputs.append(_comparison(format_path(path), values, shape, wrong))
        elif not outputs:
            break  # Later outputs, such as gradients, are only wrong because this one is.
    return outputs


def parts(evidence: Evidence) -> dict[str, bool]:
    """Return whether each part of a nested result is right, by name, with the wrong ones first.

    A dict or a list that has nothing wrong within it counts as one part.
    """
    wrong = wrong_places(evidence)
    if not wrong:  # The result is right, or differs in structure and so was not compared.
        return {}
    containers = {path[:end] for path in wrong for end in range(len(path))}
    found = dict.fromkeys(wrong, False)
    for container in sorted(containers, key=str):
        inner = dig(evidence.expected, container)
        if isinstance(inner, list | dict) and not (described(inner) or is_literal(inner)):
            steps = range(len(inner)) if isinstance(inner, list) else inner
            for path in ((*container, step) for step in steps):
                if path not in containers:
                    found.setdefault(path, True)
    return {format_path(path): is_right for path, is_right in found.items()}


def shape_of(data: Any) -> Place | None:
    """Return the shape of nested lists, or None unless they form a regular array."""
    if not isinstance(data, list):
        return () if is_single(data) else None
    inner = {shape_of(item) for item in data}
    shape = inner.pop() if len(inner) == 1 else None
    return None if shape is None else (len(data), *shape)


def _comparison(
    name: str, values: dict[str, Any], shape: Place, wrong: set[Place]
) -> OutputComparison:
    """Return the comparison of one output.

    values: the output's data for each role: "yours", "expected" and perhaps "before".
    wrong: the indices of its wrong cells.
    """
    depth = max(len(shape) - 2, 0)  # how many leading axes it takes to pick out a matrix
    slice_indices = sorted({place[:depth] for place in wrong})
    slices = [
        Slice(
            f"{name}[{_label(slice_index)}, :, :]" if slice_index else None,
            _grids(
                {role: dig(value, slice_index) for role, value in values.items()},
                shape[depth:],
                {place[depth:] for place in wrong if place[:depth] == slice_index},
            ),
        )
        for slice_index in slice_indices[:_MOST_SLICES]
    ]
    place = min(wrong)
    pair = [dig(values[role], place) for role in ("yours", "expected")]
    digits = _fewest_digits(pair, _digits_to_tell_apart(*pair))
    yours, expected = (_text(value, digits) for value in pair)
    first = FirstWrongCell(f"{name}[{_label(place)}]" if place else name, yours, expected)
    other_slices = len(slice_indices[_MOST_SLICES:])
    return OutputComparison(name, shape, len(wrong), first, slices, other_slices)


def _grids(values: dict[str, Any], shape: Place, wrong: set[Place]) -> list[Grid]:
    """Return a grid for each role of one slice. They all show the same rows and columns."""
    # A vector runs down the page, so that its three grids fit side by side.
    rows = list(_visible_indices(shape[:1], {place[:1] for place in wrong}, _MOST_ROWS))
    marked = {place[1:] for place in wrong if place[:1] in rows}
    columns = list(_visible_indices(shape[1:], marked, _MOST_COLUMNS, first=min(wrong)[1:]))
    places = [r + c for r in rows if r is not None for c in columns if c is not None]
    pairs = [(dig(values["expected"], p), dig(values["yours"], p)) for p in places if p in wrong]
    needed = max((_digits_to_tell_apart(*pair) for pair in pairs), default=_USUAL_DIGITS)
    # "Yours" and "expected" get the same number of decimals, so that they are easy to compare.
    shared = _fewest_digits(
        [dig(values[role], p) for role in ("expected", "yours") for p in places], needed
    )

    def grid(role: str, data: Any) -> Grid:
        digits = (
            _fewest_digits([dig(data, p) for p in places], needed) if role == "before" else shared
        )

        def entry(place: Place) -> GridCell:
            return GridCell(_text(dig(data, place), digits), place in wrong)

        def row(at: Place) -> GridRow:
            return GridRow(_label(at), [None if c is None else entry(at + c) for c in columns])

        labels = [None if c is None else _label(c) for c in columns] if len(shape) > 1 else []
        return Grid(role, labels, [None if at is None else row(at) for at in rows])

    return [grid(role, data) for role, data in values.items()]


def _visible_indices(
    axis: Place, marked: Collection[Place], most: int, first: Place = ()
) -> Iterator[Place | None]:
    """Yield the indices to show along one axis, in order, with None for each gap.

    The marked indices are chosen first, and then their nearest neighbours. Each is a 1-tuple, so
    that a row and a column add up to a `Place`. An axis that the value lacks yields one empty
    tuple.

    axis: the axis's length as a 1-tuple, or an empty tuple if there is no such axis.
    marked: the indices that have a wrong cell.
    most: how many indices to show.
    first: a marked index that must be shown, even if there are more than `most`.
    """
    if not axis:
        yield ()
        return
    length = axis[0]
    by_priority = sorted(marked, key=lambda place: (place != first, place))
    wanted = [index for (index,) in by_priority[:most]]
    start = min(wanted) - _MOST_LEADING
    # Leaving out index 0 alone would save nothing, as the mark for the gap takes as much space.
    candidates = range(start if start > 1 else 0, length)
    nearest_first = sorted(candidates, key=lambda index: min(abs(index - i) for i in wanted))
    kept = set(nearest_first[:most])
    for index in range(length):
        if index in kept:
            yield (index,)
        elif index == 0 or index - 1 in kept:
            yield None


def _label(place: Place) -> str:
    return ", ".join(map(str, place))


def _digits_to_tell_apart(first: Any, second: Any) -> int:
    """Return the fewest decimals, from `_USUAL_DIGITS` up, at which two values look different."""
    for digits in range(_USUAL_DIGITS, _MOST_DIGITS + 1):
        if _text(first, digits) != _text(second, digits):
            return digits
    return _USUAL_DIGITS


def _fewest_digits(values: Sequence[Any], most: int) -> int:
    """Return the fewest decimals that show every float among the values exactly, up to `most`."""
    floats = [value for value in values if isinstance(value, float)]
    for digits in range(1, most):
        if all(float(_text(value, digits)) == value for value in floats):
            return digits
    return most


def _text(value: Any, digits: int) -> str:
    """Return the text of one cell, with this many decimals if it is a float."""
    if not isinstance(value, float):
        return written(value)[:_LONGEST_TEXT]
    low, high = _FIXED_POINT_RANGE
    is_ordinary = value == 0 or low <= abs(value) < high
    return f"{value:.{digits}{'f' if is_ordinary else 'e'}}"
