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

# The environment variables that tell libraries where to keep their files.
HOMES = ("HOME", "USERPROFILE", "MPLCONFIGDIR", "TMPDIR")
_TOO_LARGE = {"opaque": "something far larger than the answer"}
# Each result of a repeated call may take at least this much, so that a wrong one can be described.
_MIN_DRAW_BYTES = 1 << 15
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

    requests, replies, output: the descriptors to read requests from, and to write the others to.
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
        _install_timeout_handlers(replies)

    def serve(self, confine: Callable[[], str | None], *, is_confined: bool) -> NoReturn:
        """Confine this process, answer requests until the judge hangs up, and exit.

        confine: applies the sandbox if there is one, and returns the child's own folder.
        """
        try:
            self.memory, self._pid = Memory(), os.getpid()
            self._serve(confine, is_confined)
        finally:
            os._exit(1)  # No more of the submission's code may run, not even an atexit handler.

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
                self.handlers[frame[0]["do"]](*frame)  # It takes the header and the payload.
        except MemoryError:
            self._reply(wire.OUT_OF_MEMORY)

    def _move_into(self, folder: str) -> None:
        self.folder = folder
        failures.own_folders[:] = os.path.join(folder, WORK), folder
        os.chdir(os.path.join(folder, WORK))
        tempfile.tempdir = os.path.join(folder, TMP)
        os.environ.update(dict.fromkeys(HOMES, tempfile.tempdir))

    def _receive(self) -> tuple[dict[str, Any], bytearray] | None:
        """Return the next request's header and payload, or None if the judge has hung up."""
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
        """Write a frame to the judge without ending the step, as for a notice."""
        if os.getpid() != self._pid:  # An unconfined submission has forked, and this is the copy.
            os._exit(0)
        sent = os.write(self._replies, frame)
        while sent < len(frame):
            sent += os.write(self._replies, memoryview(frame)[sent:])

    def _reply(self, frame: bytes) -> None:
        """Mark the end of the step in the output, and send its reply."""
        if self.is_silent and frame is not wire.NEEDS_PRELOAD:
            return
        if os.getpid() == self._pid:
            self._output.end_step()
        self.send(frame)

    def attempt(self, step: Callable[..., bytes], *arguments: Any) -> None:
        """Call `step(*arguments)`, and reply with the frame that it returns, or its exception."""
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
        """Handle a `run` request, made by `Batch.pack`: call the answer and reply for each case."""
        calls = deque(self._prepare_calls(request, partial(inputs.load, payload, request["start"])))
        with suppress(BufferError):  # A submission that traces torch may still hold a view of it.
            payload.clear()  # This leaves more of the memory limit for the submission.
        while calls:
            self.attempt(*calls.popleft())

    def _prepare_calls(
        self, request: dict[str, Any], load: Callable[[inputs.Build], list[Any]]
    ) -> Iterator[tuple[Any, ...]]:
        """Yield for each case the method that runs it, followed by that method's arguments.

        Consume it all at once: interleaved with the submission's code, it runs at half the speed.
        """
        cases, is_watched = request["cases"], request["watch_inputs"]
        # A case is `[max_bytes]` or `[max_bytes, [seed, calls]]`. A copy of its arguments is kept
        # only to repeat the call, or as `as_sent`, to see whether the call changes them.
        if not is_watched and not any(case[1:] for case in cases):
            for arguments, (max_bytes,) in zip(load(tensors.build), cases, strict=True):
                yield self._call_once, arguments, max_bytes, None
            return
        for sent, (max_bytes, *repeats) in zip(load(tensors.snapshot), cases, strict=True):
            as_sent = sent if is_watched else None
            if repeats:
                yield self._call_repeatedly, sent, max_bytes, as_sent, *repeats[0]
            else:
                yield self._call_once, tensors.from_snapshot(sent), max_bytes, as_sent

    def _call_once(self, arguments: list[Any], max_bytes: int, as_sent: Any) -> bytes:
        seed()
        return self._call(arguments, max_bytes, as_sent)

    def _call_repeatedly(
        self, sent: list[Value], max_bytes: int, as_sent: Any, random_seed: int, calls: int
    ) -> bytes:
        """Make many calls on fresh arguments, and return a reply with each distinct result once."""
        seed(random_seed)
        indexes: dict[bytes, int] = {}
        order = []
        for _ in range(calls):
            frame = self._call(
                tensors.from_snapshot(sent), max(max_bytes // calls, _MIN_DRAW_BYTES), as_sent
            )
            order.append(indexes.setdefault(frame, len(indexes)))
        whole = wire.pack({"draws": list(map(len, indexes)), "order": order}, list(indexes))
        if len(whole) <= max_bytes:
            return whole
        frame = wire.pack({"value": _TOO_LARGE})
        return wire.pack({"draws": [len(frame)], "order": [0] * calls}, [frame])

    def _call(self, arguments: list[Any], max_bytes: int, as_sent: Any) -> bytes:
        """Call the answer, and return a frame with its result, or a placeholder if too large."""
        assert self.answer
        result = self.answer.call(*arguments)
        changed = tensors.first_changed(arguments, as_sent) if as_sent else None
        encoder = wire.Encoder(max_bytes, tensors.adopt)
        try:
            frame = wire.pack({"value": encoder.tree(result), "changed": changed}, encoder.chunks)
        except wire.ReplyTooLarge:
            frame = b""
        return frame if 0 < len(frame) <= max_bytes else wire.pack({"value": _TOO_LARGE})


def _install_timeout_handlers(channel: int) -> None:
    """Answer the two signals that the judge sends when time is up: see `timeout_traceback`."""

    def tell(_: int, frame: FrameType | None) -> None:
        stack = list(traceback.walk_stack(frame))[::-1] if frame else []
        text = "\n".join(failures.own_frames(stack, 1)).encode(errors="replace")[:1000]
        os.write(channel, timeout_traceback.MARK + text + timeout_traceback.MARK)

    if timeout_traceback.SIGNALS:
        for_the_stack, for_the_text = timeout_traceback.SIGNALS
        faulthandler.register(for_the_stack, channel, all_threads=False)
        signal.signal(for_the_text, tell)
