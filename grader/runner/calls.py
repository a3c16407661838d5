"""Pack calls of an answer into a request for a child, and decode the outcomes that come back."""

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

_MIN_REPLY_LIMIT = 1 << 16  # in bytes; a traceback, or a result of the wrong shape, must fit too
# Text from a child is cut to this many characters, so that it cannot flood a report.
_LONGEST_TEXT = 3000  # a message
_LONGEST_LINE = 400  # a line of code, or a file's name
_LIMIT_VERDICTS = {"time": Verdict.TLE, "memory": Verdict.MLE}
GARBLED = "The code wrote to the channel that carries its results, and garbled them."
_CELL_NAME = re.compile(r"(.*), cell (\d{1,9})", re.DOTALL)  # such as "hw.ipynb, cell 3"


class Repeats(NamedTuple):
    """How to run a case of a random problem: seed the generators once, then make many calls."""

    seed: int
    calls: int


# One case: its arguments, the largest reply to accept in bytes, and perhaps how to repeat it.
Request = tuple[list[Value], int] | tuple[list[Value], int, Repeats]


class Draws(NamedTuple):
    """The results of a repeated call. Equal results are stored once."""

    distinct: list["Returned"]
    order: list[int]  # for each call, the index of its result in `distinct`


@dataclass(frozen=True, slots=True)
class Returned:
    """The outcome of a call that returned a value."""

    value: Value
    changed: int | None = None  # the position of an argument that the call changed
    draws: Draws | None = None  # all the results of a repeated call; `value` is the first

    @property
    def calls(self) -> int:
        """The number of results in `draws`, or 0 if the call was not repeated."""
        return len(self.draws.order) if self.draws else 0


@dataclass(frozen=True, slots=True)
class Raised:
    """The outcome of a call that raised an exception."""

    exception: str
    text: str
    verdict: Verdict = Verdict.RTE  # TLE or MLE if a limit cut short a statement that it needs
    offence: Location | None = None  # where the code broke a ban, if that is what stopped it


Outcome = Returned | Raised


@dataclass(frozen=True)
class Batch:
    """A `run` request, encoded once so that it can be sent to any number of children."""

    request: bytes
    reply_limits: list[int]  # for each case, the largest reply to accept, in bytes

    @classmethod
    def pack(cls, calls: Sequence[Request], *, watch_inputs: bool) -> "Batch":
        """Encode the calls. With `watch_inputs`, a reply says if the call changed an argument."""
        chunks, start = inputs.dump([call[0] for call in calls])
        cases = [call[1:] for call in calls]
        header = {"do": "run", "cases": cases, "start": start, "watch_inputs": watch_inputs}
        return cls(wire.pack(header, chunks), [call[1] for call in calls])


def reply_limit_for(expected: Value, results: int = 1) -> int:
    """Return the largest reply to accept, in bytes, for this many results like `expected`.

    It is rounded up to a power of two, so that it does not reveal the expected result's size.
    """
    encoder = wire.Encoder()
    header = len(wire.pack({"value": encoder.tree(expected)}))
    # The header gets a wide margin, as a right number may have many more digits than the expected
    # one. The arrays' bytes are doubled, as `wire.Encoder` lets them fill only half of a reply.
    needed = results * (12 * header + 2 * sum(map(len, encoder.chunks)))
    return min(max(_MIN_REPLY_LIMIT, 1 << needed.bit_length()), wire.UNBOUNDED)


@contextmanager
def garbled_if_bad() -> Iterator[None]:
    """Turn an error in reading a reply into `Stopped`, since a submission may have forged it."""
    try:
        yield
    except (wire.BadFrame, LookupError, TypeError, ValueError, OverflowError):
        raise Stopped(Verdict.RTE, GARBLED) from None


def decode_outcome(reply: wire.Frame, max_bytes: int) -> Outcome:
    """Decode the reply to one case, whose limit was `max_bytes`. Raises `Stopped` if malformed."""
    try:
        header, payload = wire.unpack(reply)
        if "draws" in header:
            return _decode_draws(header, payload, max_bytes)
        if "value" in header:
            return _decode_returned(header, payload, max_bytes)
        return raised_in(header)
    except wire.BadFrame:
        raise Stopped(Verdict.RTE, GARBLED) from None


def _decode_returned(header: dict[str, Any], payload: memoryview, max_bytes: int) -> Returned:
    changed = header.get("changed")
    if changed is not None and type(changed) is not int:
        raise wire.BadFrame
    return Returned(wire.Decoder(payload, max_bytes).value(header["value"]), changed)


def _decode_draws(header: dict[str, Any], payload: memoryview, max_bytes: int) -> Returned:
    """Decode a repeated call's reply, whose payload is one whole frame per distinct result."""
    with garbled_if_bad():
        sizes, order = header["draws"], list(map(int, header["order"]))
        if min(sizes) < wire.PREFIX.size or sum(sizes) != len(payload):
            raise wire.BadFrame
        if set(order) != set(range(len(sizes))):
            raise wire.BadFrame
        frames = (payload[start:end] for start, end in pairwise(accumulate(sizes, initial=0)))
        distinct = [_decode_returned(*wire.unpack(frame), max_bytes) for frame in frames]
    return replace(distinct[0], draws=Draws(distinct, order))


def raised_in(header: dict[str, Any]) -> Raised:
    """Return the exception that a reply describes. Raises `BadFrame` or `Stopped` if malformed."""
    verdict = _LIMIT_VERDICTS.get(str(header.get("limit")), Verdict.RTE)
    text = text_in(header, "text")
    offence = _decode_offence(header["offence"], text) if "offence" in header else None
    return Raised(text_in(header, "raised"), text, verdict, offence)


def _decode_offence(fields: Any, message: str) -> Location:
    with garbled_if_bad():
        code = wire.clean(str.rstrip(fields["code"])[:_LONGEST_LINE])
        return Location(*place_in(fields["file"], fields["line"]), message, code, basis="rule")


def place_in(name: str, line: int) -> tuple[str, int | None, int]:
    """Return the file, cell and line that a child has named. Call it within `garbled_if_bad`."""
    name, line = wire.clean(str.rstrip(name)[:_LONGEST_LINE]), min(max(int(line), 1), CODE_BYTES)
    cell = _CELL_NAME.fullmatch(name)
    return (cell[1], int(cell[2]), line) if cell else (name, None, line)


def text_in(header: dict[str, Any], key: str) -> str:
    """Return a text field of a reply, shortened and safe to encode. Raises `BadFrame` if none."""
    text = header.get(key)
    if type(text) is not str:
        raise wire.BadFrame
    return wire.clean(text[:_LONGEST_TEXT])
