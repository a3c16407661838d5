"""A child's life: confine itself, then answer the judge's requests until it hangs up."""

import faulthandler
import gc
import os
import signal
import sys
import tempfile
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any, NoReturn, Protocol

import numpy as np
import torch

from grader.model.faults import Refused
from grader.model.values import Value
from grader.runner import inputs, timeout_traceback, wire
from grader.runner.child import preloading, tensors
from grader.runner.child.memory import Memory
from grader.runner.child.output import OutputCapture
from grader.runner.child.seeding import seed
from grader.runner.folders import TMP, WORK
from grader.tracebacks import failures

HOMES = ("HOME", "USERPROFILE", "MPLCONFIGDIR", "TMPDIR")  # Libraries keep their files in these.
_TOO_LARGE = {"opaque": "something far larger than the answer"}
_LEAST_ROOM = 1 << 15  # for one draw: enough to say what is wrong with it
_VERSIONS = {
    "python": sys.version.split()[0],
    "torch": str(torch.__version__),
    "numpy": np.__version__,
}


class Loaded(Protocol):
    """A file that has been loaded, and is ready for cases."""

    call: Callable[..., Any]

    def explain(self, error: BaseException) -> dict[str, Any]:
        """Return the reply that tells the judge of an exception."""


class BaseChild:
    """Runs cases. `grader.child` adds the other requests, such as the one that sets `answer`.

    A fork server makes one, and each of its forks serves with a copy.
    """

    def __init__(self, requests: int, replies: int, output: int) -> None:
        self.handlers: dict[str, Callable[[dict[str, Any], bytearray], None]] = {"run": self.run}
        self.answer: Loaded | None = None
        self.folder: str | None = None
        self.memory: Memory
        self.is_silent = False  # whether to run cases without replying
        self._requests = open(requests, "rb", closefd=False)  # noqa: SIM115
        self._replies = replies
        self._output = OutputCapture(output)
        self._pid: int
        _tell_running_line_when_asked(replies)

    def serve(self, confine: Callable[[], str | None], *, is_confined: bool) -> NoReturn:
        """confine: applies the sandbox if there is one, and returns the child's own folder."""
        try:
            self.memory, self._pid = Memory(), os.getpid()
            self._serve(confine, is_confined)
        finally:
            os._exit(1)  # nothing of the submission's, such as an atexit handler, may run

    def _serve(self, confine: Callable[[], str | None], is_confined: bool) -> None:
        try:
            if folder := confine():
                self._move_into(folder)
        except Exception as error:
            self._reply(wire.pack({"failed": f"{type(error).__name__}: {error}"}))
            return
        failures.is_confined = is_confined
        gc.enable()
        state = {"is_preloaded": preloading.is_done, "is_confined": is_confined}
        if not preloading.is_done:
            preloading.Tripwire(self._ask_for_preload)
        self._reply(wire.pack({"pid": self._pid, "versions": _VERSIONS} | state))
        try:
            while frame := self._receive():
                self.handlers[frame[0]["do"]](*frame)
        except MemoryError:
            self._reply(wire.OUT_OF_MEMORY)

    def _move_into(self, folder: str) -> None:
        self.folder = folder
        failures.own_folders[:] = os.path.join(folder, WORK), folder
        os.chdir(os.path.join(folder, WORK))
        tempfile.tempdir = os.path.join(folder, TMP)
        os.environ.update(dict.fromkeys(HOMES, tempfile.tempdir))

    def _receive(self) -> tuple[dict[str, Any], bytearray] | None:
        if not (prefix := self._requests.read(wire.PREFIX.size)):
            return None
        header_size, payload_size = wire.PREFIX.unpack(prefix)
        header = wire.parse_header(self._requests.read(header_size))
        payload = bytearray(payload_size)
        self._requests.readinto(payload)
        return header, payload

    def _ask_for_preload(self) -> None:
        self._reply(wire.NEEDS_PRELOAD)
        os._exit(0)

    def send(self, frame: bytes) -> None:
        """Send a frame that is no reply, and so ends no step."""
        if os.getpid() != self._pid:  # an unconfined submission forked, and this is its copy
            os._exit(0)
        sent = os.write(self._replies, frame)
        while sent < len(frame):
            sent += os.write(self._replies, memoryview(frame)[sent:])

    def _reply(self, frame: bytes) -> None:
        if self.is_silent and frame is not wire.NEEDS_PRELOAD:
            return
        if os.getpid() == self._pid:
            self._output.end_step()
        self.send(frame)

    def attempt(self, step: Callable[..., bytes], *arguments: Any) -> None:
        """Reply with the frame that a step returns, or with what it raises."""
        try:
            frame = step(*arguments)
        except Refused as refusal:
            frame = wire.pack({"refused": failures.describe(refusal)})
        except BaseException as error:
            if failures.is_out_of_memory(error):
                frame = wire.OUT_OF_MEMORY
            else:
                explain = self.answer.explain if self.answer else failures.as_reply
                frame = wire.pack(explain(error))
        self._reply(frame)

    def run(self, request: dict[str, Any], payload: bytearray) -> None:
        calls = deque(self._calls(request, partial(inputs.load, payload, request["start"])))
        with suppress(BufferError):  # the file's own tracing of torch may hold on to a part
            payload.clear()  # its room can go to the code's tensors
        while calls:
            self.attempt(*calls.popleft())

    def _calls(
        self, request: dict[str, Any], load: Callable[[inputs.Build], list[Any]]
    ) -> Iterator[tuple[Any, ...]]:
        """Take all at once: in turns with the submission's code, this runs at half the speed."""
        cases, is_watched = request["cases"], request["watch_inputs"]
        if not is_watched and not any(case[1:] for case in cases):
            for arguments, (room,) in zip(load(tensors.build), cases, strict=True):
                yield self._call_once, arguments, room, None
            return
        for sent, (room, *repeats) in zip(load(tensors.set_aside), cases, strict=True):
            as_sent = sent if is_watched else None
            if repeats:
                yield self._draw, sent, room, as_sent, *repeats[0]
            else:
                yield self._call_once, tensors.rebuilt(sent), room, as_sent

    def _call_once(self, arguments: list[Any], room: int, as_sent: Any) -> bytes:
        seed()
        return self._call(arguments, room, as_sent)

    def _draw(self, sent: list[Value], room: int, as_sent: Any, start: int, calls: int) -> bytes:
        """Call again and again, on fresh arguments. Each distinct result is sent once."""
        seed(start)
        numbers: dict[bytes, int] = {}
        order = []
        for _ in range(calls):
            frame = self._call(tensors.rebuilt(sent), max(room // calls, _LEAST_ROOM), as_sent)
            order.append(numbers.setdefault(frame, len(numbers)))
        whole = wire.pack({"draws": list(map(len, numbers)), "order": order}, list(numbers))
        if len(whole) <= room:
            return whole
        frame = wire.pack({"value": _TOO_LARGE})
        return wire.pack({"draws": [len(frame)], "order": [0] * calls}, [frame])

    def _call(self, arguments: list[Any], room: int, as_sent: Any) -> bytes:
        assert self.answer
        result = self.answer.call(*arguments)
        changed = tensors.first_changed(arguments, as_sent) if as_sent else None
        encoder = wire.Encoder(room, tensors.adopt)
        try:
            frame = wire.pack({"value": encoder.tree(result), "changed": changed}, encoder.chunks)
        except wire.ReplyTooLarge:
            frame = b""
        return frame if 0 < len(frame) <= room else wire.pack({"value": _TOO_LARGE})


def _tell_running_line_when_asked(channel: int) -> None:
    """Answer the two signals that the judge sends when time is up: see `timeout_traceback`."""

    def tell(_: int, frame: FrameType | None) -> None:
        stack = list(traceback.walk_stack(frame))[::-1] if frame else []
        text = "\n".join(failures.own_frames(stack, 1)).encode(errors="replace")[:1000]
        os.write(channel, timeout_traceback.MARK + text + timeout_traceback.MARK)

    if timeout_traceback.SIGNALS:
        for_the_stack, for_the_text = timeout_traceback.SIGNALS
        faulthandler.register(for_the_stack, channel, all_threads=False)
        signal.signal(for_the_text, tell)
