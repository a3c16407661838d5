"""Read the JSON values that a report holds for a case.

They are in the notation of `grader.model.values.to_json`, so large parts may have been left out.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from grader.model.report import Evidence
from grader.model.values import Path, described, unwrapped

MISSING: Any = object()  # stands for a part that the report lacks, since None is a valid value
Place = tuple[int, ...]  # an index into an array


class WrongCell(NamedTuple):
    """One wrong value within a result."""

    path: Path  # which output of the result holds it
    place: Place  # its index within that output
    before: Any  # its value in the argument that has the output's name, or MISSING
    expected: Any
    actual: Any


def dig(data: Any, steps: Sequence[str | int]) -> Any:
    """Return the part of a value at these keys and indices, or MISSING if the report lacks it."""
    for step in steps:
        if described(data) is not None:
            return MISSING
        data = unwrapped(data)
        if isinstance(data, dict):
            data = data.get(step, MISSING)
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
        else:
            return MISSING
    return data


def before(evidence: Evidence, path: Sequence[str | int]) -> Any:
    """Return an output's value before the call, or MISSING.

    An output that has an argument's name is taken to be the updated version of that argument.
    """
    return dig(evidence.input.get(path[0], MISSING), path[1:]) if path else MISSING


def wrong_places(evidence: Evidence) -> dict[Path, set[Place]]:
    """Return the indices of the wrong values, for each output that has some."""
    cells: dict[Path, set[Place]] = {}
    for output in evidence.wrong:
        path, places = tuple(output["path"]), [tuple(place) for place in output["cells"]]
        # A list of numbers is compared item by item, but reads best as one vector.
        holder = dig(evidence.expected, path[:-1])
        if path and places == [()] and isinstance(holder, list) and all(map(is_single, holder)):
            path, places = path[:-1], [(path[-1],)]
        cells.setdefault(path, set()).update(places)
    return cells


def wrong_cells(evidence: Evidence) -> Iterator[WrongCell]:
    """Yield each wrong value that the report holds, in order."""
    for path, places in wrong_places(evidence).items():
        for place in sorted(places):
            steps = [*path, *place]
            expected, actual = dig(evidence.expected, steps), dig(evidence.actual, steps)
            if expected is not MISSING and actual is not MISSING:
                yield WrongCell(path, place, dig(before(evidence, path), place), expected, actual)


def is_single(data: Any) -> bool:
    """Say whether this is one number or string, and not a collection or something left out."""
    return data is not MISSING and not isinstance(unwrapped(data), list | dict)


def written(data: Any, digits: int | None = None) -> str:
    """Return a value on one line, as one would type it.

    digits: significant digits for floats, or None for all of them.
    """
    if (words := described(data)) is not None:
        return words
    data = unwrapped(data)
    if isinstance(data, list):
        return f"[{', '.join(written(item, digits) for item in data)}]"
    if isinstance(data, dict):
        return "{" + ", ".join(f"{k!r}: {written(v, digits)}" for k, v in data.items()) + "}"
    return f"{data:.{digits}g}" if isinstance(data, float) and digits else repr(data)
