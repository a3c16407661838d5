"""A case's values as grids of yours, expected and before, cut down to where they differ."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.formats.values import Place, before, dig, is_single, written, wrong_places
from grader.model.report import Evidence
from grader.model.values import described, is_literal, spell

_MOST_ROWS = 8
_MOST_COLUMNS = 6
_MOST_LEADING = 2  # rows or columns before the first wrong one, which must be in view
_MOST_SLICES = 3
_LEAST_DIGITS = 6
_LONGEST_TEXT = 200


class Entry(NamedTuple):
    text: str
    is_wrong: bool


class GridRow(NamedTuple):
    label: str
    entries: list[Entry | None]  # None: columns left out


@dataclass(frozen=True)
class Grid:
    role: str  # yours, expected or before
    columns: list[str | None]  # no labels for a single value
    rows: list[GridRow | None]  # None: rows left out


@dataclass(frozen=True)
class Slice:
    """A matrix, a vector or a single value."""

    name: str | None  # `dx[1, 0, :, :]`, unless it is the whole output
    grids: list[Grid]


class First(NamedTuple):
    name: str
    yours: str
    expected: str


@dataclass(frozen=True)
class OutputComparison:
    name: str
    shape: Place
    wrong: int
    first: First
    slices: list[Slice]
    other_slices: int  # that have wrong cells too

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def compared(evidence: Evidence) -> list[OutputComparison]:
    """Each output that has wrong cells, unless it was too large for the report to hold."""
    outputs = []
    for path, wrong in wrong_places(evidence).items():
        values = {
            "yours": dig(evidence.actual, path),
            "expected": dig(evidence.expected, path),
            "before": before(evidence, path),
        }
        shape = shape_of(values["expected"])
        values = {role: value for role, value in values.items() if shape_of(value) == shape}
        # A value that the report only describes has too few dimensions.
        if shape is not None and "yours" in values and {len(p) for p in wrong} == {len(shape)}:
            outputs.append(_output(spell(path), values, shape, wrong))
    return outputs


def parts(evidence: Evidence) -> dict[str, bool]:
    """Whether each part of a nested result is right, the wrong ones first."""
    wrong = wrong_places(evidence)
    if not wrong:  # the result is right, or has another form
        return {}
    holders = {path[:end] for path in wrong for end in range(len(path))}
    found = dict.fromkeys(wrong, False)
    for holder in sorted(holders, key=str):
        inner = dig(evidence.expected, holder)
        if isinstance(inner, list | dict) and not (described(inner) or is_literal(inner)):
            steps = range(len(inner)) if isinstance(inner, list) else inner
            for path in ((*holder, step) for step in steps):
                if path not in holders:
                    found.setdefault(path, True)
    return {spell(path): is_right for path, is_right in found.items()}


def shape_of(data: Any) -> Place | None:
    """None for what is no rectangle of single values."""
    if not isinstance(data, list):
        return () if is_single(data) else None
    inner = {shape_of(item) for item in data}
    shape = inner.pop() if len(inner) == 1 else None
    return None if shape is None else (len(data), *shape)


def _output(name: str, values: dict[str, Any], shape: Place, wrong: set[Place]) -> OutputComparison:
    depth = max(len(shape) - 2, 0)
    leads = sorted({place[:depth] for place in wrong})
    slices = [
        Slice(
            f"{name}[{_label(lead)}, :, :]" if lead else None,
            _grids(
                {role: dig(value, lead) for role, value in values.items()},
                shape[depth:],
                {place[depth:] for place in wrong if place[:depth] == lead},
            ),
        )
        for lead in leads[:_MOST_SLICES]
    ]
    place = min(wrong)
    pair = [dig(values[role], place) for role in ("yours", "expected")]
    digits = _digits(pair, _digits_to_tell_apart(*pair))
    first = First(f"{name}[{_label(place)}]" if place else name, *(_text(x, digits) for x in pair))
    return OutputComparison(name, shape, len(wrong), first, slices, len(leads[_MOST_SLICES:]))


def _grids(values: dict[str, Any], shape: Place, wrong: set[Place]) -> list[Grid]:
    # A vector runs down the page, so that its three grids fit side by side.
    rows = list(_window(shape[:1], {place[:1] for place in wrong}, _MOST_ROWS))
    marked = {place[1:] for place in wrong if place[:1] in rows}
    columns = list(_window(shape[1:], marked, _MOST_COLUMNS, first=min(wrong)[1:]))
    places = [r + c for r in rows if r is not None for c in columns if c is not None]
    pairs = [(dig(values["expected"], p), dig(values["yours"], p)) for p in places if p in wrong]
    needed = max((_digits_to_tell_apart(*pair) for pair in pairs), default=_LEAST_DIGITS)
    shared = _digits(
        [dig(values[role], p) for role in ("expected", "yours") for p in places], needed
    )

    def grid(role: str, data: Any) -> Grid:
        digits = _digits([dig(data, p) for p in places], needed) if role == "before" else shared

        def entry(place: Place) -> Entry:
            return Entry(_text(dig(data, place), digits), place in wrong)

        def row(at: Place) -> GridRow:
            return GridRow(_label(at), [None if c is None else entry(at + c) for c in columns])

        labels = [None if c is None else _label(c) for c in columns] if len(shape) > 1 else []
        return Grid(role, labels, [None if at is None else row(at) for at in rows])

    return [grid(role, data) for role, data in values.items()]


def _window(
    axis: Place, marked: Collection[Place], most: int, first: Place = ()
) -> Iterator[Place | None]:
    """The marked ones and then their neighbours, in order, with None for each gap."""
    if not axis:
        yield ()
        return
    at = [index for (index,) in sorted(marked, key=lambda place: (place != first, place))][:most]
    start = min(at) - _MOST_LEADING
    near = range(start if start > 1 else 0, axis[0])  # a gap would take the room of one
    kept = set(sorted(near, key=lambda index: min(abs(index - i) for i in at))[:most])
    for index in range(axis[0]):
        if index in kept:
            yield (index,)
        elif index == 0 or index - 1 in kept:
            yield None


def _label(place: Place) -> str:
    return ", ".join(map(str, place))


def _digits_to_tell_apart(first: Any, second: Any) -> int:
    differing = (n for n in range(_LEAST_DIGITS, 20) if _text(first, n) != _text(second, n))
    return next(differing, _LEAST_DIGITS)


def _digits(values: Sequence[Any], most: int) -> int:
    """The fewest decimals that lose nothing, up to `most`."""
    floats = [value for value in values if isinstance(value, float)]
    return next((n for n in range(1, most) if all(float(_text(x, n)) == x for x in floats)), most)


def _text(value: Any, digits: int) -> str:
    if not isinstance(value, float):
        return written(value)[:_LONGEST_TEXT]
    is_ordinary = value == 0 or 1e-4 <= abs(value) < 1e6
    return f"{value:.{digits}{'f' if is_ordinary else 'e'}}"
