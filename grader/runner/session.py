"""The judge's conversation with one child: read a file, load it, run it on cases."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from grader.pack.problem import Limits
from grader.report import Verdict
from grader.runner import wire
from grader.runner.link import Link, Stopped
from grader.runner.source import Source
from grader.values import Value

_SMALL_ROOM = 1 << 16
_LONGEST_TEXT = 3000
_GARBLED = "The code wrote to the channel that carries its results, and garbled them."


@dataclass(frozen=True, slots=True)
class Returned:
    value: Value
    changed: int | None = None  # the position of an argument that the call changed


@dataclass(frozen=True, slots=True)
class Raised:
    exception: str
    text: str


Outcome = Returned | Raised


@dataclass(frozen=True)
class Batch:
    """Calls packed once, for any number of children."""

    request: bytes
    rooms: list[int]

    @classmethod
    def pack(cls, calls: Sequence[tuple[list[Value], int]], *, watch_inputs: bool) -> "Batch":
        """Each call is its arguments, and the bytes that its result may take."""
        encoder = wire.Encoder()
        cases = [([encoder.tree(value) for value in values], room) for values, room in calls]
        header = {"do": "run", "cases": cases, "watch_inputs": watch_inputs}
        return cls(wire.pack(header, encoder.chunks), [room for _, room in calls])


def room_for(expected: Value) -> int:
    """Enough for a result like this one, and round enough to say little about it."""
    encoder = wire.Encoder()
    header = len(wire.pack({"value": encoder.tree(expected)}))
    # A right number may have many more digits than the expected one.
    needed = 12 * header + 2 * sum(map(len, encoder.chunks))
    return min(max(_SMALL_ROOM, 1 << needed.bit_length()), wire.UNBOUNDED)


class Session:
    """Each step raises `Stopped` if the child cannot go on."""

    def __init__(self, link: Link, *, serves_many_files: bool = False) -> None:
        self.link = link
        self._serves_many_files = serves_many_files
        self._first_case_step = 0

    def read(
        self, source: Source, limits: Limits, wanted: Sequence[str] = ()
    ) -> tuple[list[str], list[str]]:
        """Parse the file. Gives the wanted names that it defines, and its other functions."""
        if self._serves_many_files:
            self.link.restart_clocks()
        about = {key: getattr(source, key) for key in ("filename", "is_notebook", "is_decoded")}
        reply = self._ask({"do": "read", "source": about, "wanted": wanted}, limits, source.data)
        return reply["defined"], reply["seen"]  # trusted: none of the file has run

    def load(self, names: Sequence[str], helpers: Mapping[str, Source], limits: Limits) -> None:
        """Run the file's top level. A helper called `driver` makes the calls in its place."""
        texts = {name: (each.filename, each.data.decode()) for name, each in helpers.items()}
        try:
            self._ask({"do": "load", "names": names, "helpers": texts}, limits)
        finally:
            self._first_case_step = self.link.steps

    def run(self, batch: Batch) -> Iterator[Outcome]:
        for reply, room in zip(self.replies(batch), batch.rooms, strict=True):
            yield decode_outcome(reply, room)

    def replies(self, batch: Batch) -> Iterator[bytes]:
        """As `run`, with each outcome still to be decoded."""
        try:
            if batch.rooms:
                yield from self.link.exchange(batch.request, batch.rooms)
        except wire.BadFrame:
            raise Stopped(Verdict.RTE, _GARBLED) from None

    def printed_while_loading(self) -> str:
        return self.link.printed.of_step(self._first_case_step - 1)

    def printed_by_case(self, index: int) -> str:
        return self.link.printed.of_step(self._first_case_step + index)

    def _ask(self, request: dict[str, Any], limits: Limits, payload: bytes = b"") -> dict[str, Any]:
        self.link.limits = limits
        # The kernel's CPU limit cannot be raised again for a next file.
        cpu_seconds = None if self._serves_many_files else limits.cpu_seconds
        request["limits"] = {"cpu_seconds": cpu_seconds, "memory_mib": limits.memory_mib}
        try:
            (reply,) = self.link.exchange(wire.pack(request, [payload]), [_SMALL_ROOM])
            header, _ = wire.unpack(reply)
            if "refused" in header:
                raise Stopped(Verdict.CE, _text(header, "refused"))
            if "raised" in header:
                raise Stopped(Verdict.RTE, _text(header, "text"))
        except wire.BadFrame:
            raise Stopped(Verdict.RTE, _GARBLED) from None
        return header


def decode_outcome(reply: bytes, room: int) -> Outcome:
    try:
        header, payload = wire.unpack(reply)
        if "value" not in header:
            return Raised(_text(header, "raised"), _text(header, "text"))
        changed = header.get("changed")
        if changed is not None and type(changed) is not int:
            raise wire.BadFrame
        return Returned(wire.Decoder(payload, room).value(header["value"]), changed)
    except wire.BadFrame:
        raise Stopped(Verdict.RTE, _GARBLED) from None


def _text(header: dict[str, Any], key: str) -> str:
    text = header.get(key)
    if type(text) is not str:
        raise wire.BadFrame
    return wire.clean(text[:_LONGEST_TEXT])
