"""Reading the JSON values that a report holds for a case."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from grader.report import Evidence

MISSING: Any = object()


class Cell(NamedTuple):
    path: tuple[str | int, ...]
    place: tuple[int, ...]
    before: Any  # MISSING unless the output has an argument's name
    expected: Any
    actual: Any


def dig(data: Any, steps: Sequence[str | int]) -> Any:
    """The part of a value at these steps, or MISSING where the report left it out."""
    for step in steps:
        if isinstance(data, dict):
            data = data.get(step, MISSING)
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
        else:
            return MISSING
    return data


def wrong_cells(evidence: Evidence) -> Iterator[Cell]:
    for output in evidence.wrong:
        path = tuple(output["path"])
        for place in output["cells"]:
            steps = [*path, *place]
            expected, actual = dig(evidence.expected, steps), dig(evidence.actual, steps)
            if expected is not MISSING and actual is not MISSING:
                before = dig(evidence.input, steps) if path else MISSING
                yield Cell(path, tuple(place), before, expected, actual)


def written(data: Any, digits: int | None = None) -> str:
    """A value as one would type it, with every digit unless told otherwise."""
    if isinstance(data, list):
        return f"[{', '.join(written(item, digits) for item in data)}]"
    if isinstance(data, dict):
        if "shape" in data and data.keys() <= {"shape", "omitted"}:
            return f"<{'' if 'omitted' in data else 'empty, '}shape {tuple(data['shape'])}>"
        return "{" + ", ".join(f"{k!r}: {written(v, digits)}" for k, v in data.items()) + "}"
    if isinstance(data, float) and digits:
        return f"{data:.{digits}g}"
    is_notation = isinstance(data, str) and (data in ("inf", "-inf", "nan") or data[:1] == "<")
    return data if is_notation else repr(data)
