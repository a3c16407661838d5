"""Calls of an answer as they are sent to a child, and their outcomes as they come back."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from grader.model.report import Location, Verdict
from grader.model.submission import CODE_BYTES
from grader.model.values import Value
from grader.runner import inputs, wire
from grader.runner.errors import Stopped

_SMALL_ROOM = 1 << 16
_LONGEST_TEXT = 3000
_LONGEST_LINE = 400
_LIMIT_VERDICTS = {"time": Verdict.TLE, "memory": Verdict.MLE}
GARBLED = "The code wrote to the channel that carries its results, and garbled them."
_CELL = re.compile(r"(.*), cell (\d{1,9})", re.DOTALL)


class Repeats(NamedTuple):
    """How a case of a random problem is run: the generators are seeded once, before the calls."""

    seed: int
    calls: int


# The arguments, and the bytes that the result may take.
Request = tuple[list[Value], int] | tuple[list[Value], int, Repeats]


class Draws(NamedTuple):
    distinct: list["Returned"]
    order: list[int]  # which of them each call gave


@dataclass(frozen=True, slots=True)
class Returned:
    value: Value
    changed: int | None = None  # the position of an argument that the call changed
    draws: Draws | None = None  # of a repeated call, whose first result this is

    @property
    def calls(self) -> int:
        """How many draws it holds."""
        return len(self.draws.order) if self.draws else 0


@dataclass(frozen=True, slots=True)
class Raised:
    exception: str
    text: str
    verdict: Verdict = Verdict.RTE  # or that of a limit, which stopped the set-up that it needs
    offence: Location | None = None  # where it broke a rule, if that is what stopped it


Outcome = Returned | Raised


@dataclass(frozen=True)
class Batch:
    """Calls packed once, for any number of children."""

    request: bytes
    reply_limits: list[int]

    @classmethod
    def pack(cls, calls: Sequence[Request], *, watch_inputs: bool) -> "Batch":
        chunks, start = inputs.dump([call[0] for call in calls])
        cases = [call[1:] for call in calls]
        header = {"do": "run", "cases": cases, "start": start, "watch_inputs": watch_inputs}
        return cls(wire.pack(header, chunks), [call[1] for call in calls])


def reply_limit_for(expected: Value, results: int = 1) -> int:
    """Enough for results like this one, and round enough to say little about it."""
    encoder = wire.Encoder()
    header = len(wire.pack({"value": encoder.tree(expected)}))
    # A right number may have many more digits than the expected one.
    needed = results * (12 * header + 2 * sum(map(len, encoder.chunks)))
    return min(max(_SMALL_ROOM, 1 << needed.bit_length()), wire.UNBOUNDED)


@contextmanager
def garbled_if_bad() -> Iterator[None]:
    """For taking apart a reply that a submission may have written."""
    try:
        yield
    except (wire.BadFrame, LookupError, TypeError, ValueError, OverflowError):
        raise Stopped(Verdict.RTE, GARBLED) from None


def decode_outcome(reply: wire.Frame, room: int) -> Outcome:
    try:
        header, payload = wire.unpack(reply)
        if "draws" in header:
            return _draws(header, payload, room)
        return _returned(header, payload, room) if "value" in header else raised_in(header)
    except wire.BadFrame:
        raise Stopped(Verdict.RTE, GARBLED) from None


def _returned(header: dict[str, Any], payload: memoryview, room: int) -> Returned:
    changed = header.get("changed")
    if changed is not None and type(changed) is not int:
        raise wire.BadFrame
    return Returned(wire.Decoder(payload, room).value(header["value"]), changed)


def _draws(header: dict[str, Any], payload: memoryview, room: int) -> Returned:
    """The payload is a whole frame for each distinct result."""
    with garbled_if_bad():
        sizes, order = header["draws"], list(map(int, header["order"]))
        if min(sizes) < wire.PREFIX.size or sum(sizes) != len(payload):
            raise wire.BadFrame
        if set(order) != set(range(len(sizes))):
            raise wire.BadFrame
        frames = (payload[start:end] for start, end in pairwise(accumulate(sizes, initial=0)))
        distinct = [_returned(*wire.unpack(frame), room) for frame in frames]
    return replace(distinct[0], draws=Draws(distinct, order))


def raised_in(header: dict[str, Any]) -> Raised:
    verdict = _LIMIT_VERDICTS.get(str(header.get("limit")), Verdict.RTE)
    text = text_in(header, "text")
    offence = _offence(header["offence"], text) if "offence" in header else None
    return Raised(text_in(header, "raised"), text, verdict, offence)


def _offence(fields: Any, message: str) -> Location:
    with garbled_if_bad():
        code = wire.clean(str.rstrip(fields["code"])[:_LONGEST_LINE])
        return Location(*place_in(fields["file"], fields["line"]), message, code)


def place_in(name: str, line: int) -> tuple[str, int | None, int]:
    """The file, cell and line, from a child's words for them. Call it within `garbled_if_bad`."""
    name, line = wire.clean(str.rstrip(name)[:_LONGEST_LINE]), min(max(int(line), 1), CODE_BYTES)
    cell = _CELL.fullmatch(name)
    return (cell[1], int(cell[2]), line) if cell else (name, None, line)


def text_in(header: dict[str, Any], key: str) -> str:
    text = header.get(key)
    if type(text) is not str:
        raise wire.BadFrame
    return wire.clean(text[:_LONGEST_TEXT])
