"""The judge's conversation with one child: read a file, load it, run it on cases."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.model.errors import GraderError, RunnerLost
from grader.model.report import Verdict
from grader.model.submission import NOTEBOOK_BYTES, File
from grader.pack.problem import Limits
from grader.runner import wire
from grader.runner.calls import (
    GARBLED,
    Batch,
    Outcome,
    decode_outcome,
    garbled_if_bad,
    raised_in,
    text_in,
)
from grader.runner.link import Link, Stopped, Timer
from grader.runner.setup import Setup, Workspace

_LOADING_ROOM = 1 << 21


class Absent(Stopped):
    """The file ran, and did not bind these names."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(Verdict.CE, f"Once the file has run, {names[0]} is not defined.")
        self.names = names


@dataclass(frozen=True)
class Outline:
    """What a child found in a file, none of which has run. Of a lone answer, only its name."""

    is_plain_python: bool
    # The wanted names that it defines, and those that each uses.
    defined: Mapping[str, Sequence[str]] = field(default_factory=dict)
    borrowed: Sequence[str] = ()  # those that it may bind otherwise, as by an import
    mentioned: Sequence[str] = ()  # those that it could bind in some way that only running shows
    seen: Sequence[str] = ()  # its functions and classes, at any depth


@dataclass(frozen=True)
class Contents:
    """The wanted names in one file of several."""

    defined: dict[str, str]  # each with a fingerprint of its code
    borrowed: list[str]
    uses: dict[str, list[str]] = field(default_factory=dict)  # the names that each one mentions
    may_bind: list[str] | None = None  # of any names, wanted or not. None: it is not known


class Session:
    """Each step raises `Stopped` if the child cannot go on."""

    def __init__(self, start_child: Callable[[], Link]) -> None:
        self._start_child = start_child
        self.link = start_child()
        self._first_case_step = 0
        self._last_read: tuple[File, Limits]

    @property
    def file(self) -> File:
        """The file that was read last."""
        return self._last_read[0]

    def close(self) -> None:
        self.link.close()

    def replace_child(self) -> None:
        self.link.close()
        self.link = self._start_child()

    def start_again(self) -> None:
        """Go on in a new child, which has read the same file."""
        self.replace_child()
        self.read(*self._last_read)

    def survey(self, file: File, wanted: Sequence[str], limits: Limits) -> Contents:
        reply = self._send_file("survey", file, limits, wanted=wanted)
        return Contents(**reply)

    def read(
        self, file: File, limits: Limits, wanted: Sequence[str] = (), doubtful: Sequence[str] = ()
    ) -> Outline:
        """doubtful: the wanted names that, even when alone, do not settle what a file answers."""
        self._last_read = file, limits
        return Outline(**self._send_file("read", file, limits, wanted=wanted, doubtful=doubtful))

    def load(self, setup: Setup) -> None:
        """Import the file that was read, which is one of the pack's."""
        raise_refusal(self._load(setup, {"is_trusted": True}))

    def load_submission(self, setup: Setup, plan: object, timer: Timer) -> dict[str, Any]:
        """Import the file that was read or, given a plan, replay it. The reply is unchecked."""
        self.link.cap_cpu_time(setup.limits.cpu_seconds)
        self.link.timer = timer
        try:
            return self._load(setup, {"is_trusted": False, "plan": plan})
        finally:
            self.link.timer = None

    def run(self, batch: Batch) -> Iterator[Outcome]:
        for reply, room in zip(self.replies(batch), batch.rooms, strict=True):
            yield decode_outcome(reply, room)

    def replies(self, batch: Batch) -> Iterator[wire.Frame]:
        """As `run`, with each outcome still to be decoded."""
        try:
            if batch.rooms:
                yield from self.link.exchange(batch.request, batch.rooms)
        except wire.BadFrame:
            raise Stopped(Verdict.RTE, GARBLED) from None

    def printed_while_loading(self) -> str:
        return self.link.printed.of_step(self._first_case_step - 1)

    def printed_by_case(self, index: int) -> str:
        return self.link.printed.of_step(self._first_case_step + index)

    def _send_file(
        self, action: str, file: File, limits: Limits, **names: Sequence[str]
    ) -> dict[str, Any]:
        try:
            data = file.read(NOTEBOOK_BYTES + 1)  # enough for the child to refuse it
        except OSError as error:
            raise Stopped(Verdict.CE, f"{file.name} cannot be read: {error.strerror}.") from None
        self.link.restart_clocks()
        request = {"do": action, "name": file.name, "is_decoded": file.is_decoded, **names}
        reply = self._ask(request, limits, data)
        raise_refusal(reply)
        return reply

    def _load(self, setup: Setup, how: dict[str, Any]) -> dict[str, Any]:
        self._lay_out(setup.workspace)
        folders = len(self.link.folder.laid_out) if self.link.folder else 0
        request = {"do": "load", "setup": setup.to_json(), "folders": folders}
        self.link.printed.forget()  # the pack's child may load files without end
        try:
            return self._ask(request | how, setup.limits)
        finally:
            self._first_case_step = self.link.steps

    def _lay_out(self, workspace: Workspace | None) -> None:
        files = workspace.files if workspace else {}
        try:
            if not self.link.folder:
                raise OSError(0, "it has no temporary folder that can be written to")
            self.link.folder.lay_out(files)
        except FileNotFoundError:
            raise RunnerLost("The judge's temporary folder has been removed.") from None
        except OSError as error:
            if workspace and not workspace.is_lone:  # A lone file is sent to the child as well.
                cause = f"The judge's host cannot hold the submission's files: {error.strerror}."
                raise GraderError(cause, "Set TMPDIR to a folder with room.") from None

    def _ask(self, request: dict[str, Any], limits: Limits, payload: bytes = b"") -> dict[str, Any]:
        self.link.limits = limits
        frame = wire.pack(request | {"memory_bytes": limits.memory_bytes}, [payload])
        try:
            (reply,) = self.link.exchange(frame, [_LOADING_ROOM])
            return wire.unpack(reply)[0]
        except wire.BadFrame:
            raise Stopped(Verdict.RTE, GARBLED) from None


def raise_refusal(reply: dict[str, Any]) -> None:
    with garbled_if_bad():
        if "absent" in reply:
            raise Absent([wire.clean(str.strip(name)[:100]) for name in reply["absent"][:20]])
        if "refused" in reply:
            raise Stopped(Verdict.CE, text_in(reply, "refused"))
        if "raised" in reply:
            raised = raised_in(reply)
            raise Stopped(raised.verdict, raised.text)
