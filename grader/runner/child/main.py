"""A child's life: confine itself, then answer the judge's requests until it hangs up."""

import gc
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

import numpy as np
import torch

from grader.model.values import Value
from grader.runner import inputs, wire
from grader.runner.child import failures, preloading, survey, tensors
from grader.runner.child.answer import Answer
from grader.runner.child.limits import Memory
from grader.runner.child.mending.workshop import Workshop
from grader.runner.child.output import Output
from grader.runner.child.program import Program, Refused
from grader.runner.child.replay import Watcher
from grader.runner.child.seeding import seed
from grader.runner.child.source import read_program
from grader.runner.plan import Plan

_TOO_LARGE = {"opaque": "something far larger than the answer"}
_LEAST_ROOM = 1 << 15  # for one draw: enough to say what is wrong with it
_VERSIONS = {
    "python": sys.version.split()[0],
    "torch": str(torch.__version__),
    "numpy": np.__version__,
}


class Child:
    """A fork server makes one, and each of its forks serves with a copy."""

    def __init__(self, requests: int, replies: int, output: int) -> None:
        self._requests = open(requests, "rb", closefd=False)  # noqa: SIM115
        self._replies = replies
        self._output = Output(output)
        self._memory: Memory
        self._pid: int
        self._program: Program
        self._surveyed: dict[tuple[str, bytes], Program] = {}
        self._fetching = threading.Lock()
        self._answer = Answer({"names": ()}, self._fetch)
        self._workshop: Workshop | None = None
        self._is_silent = False
        self._handlers = {
            "survey": self._survey,
            "read": self._read,
            "load": self._load,
            "run": self._run,
            "mend": self._mend,
        }
        failures.tell_running_line(replies)

    def serve(self, confine: Callable[[], bool]) -> NoReturn:
        try:
            self._memory, self._pid = Memory(), os.getpid()
            self._serve(confine)
        finally:
            os._exit(1)  # nothing of the submission's, such as an atexit handler, may run

    def _serve(self, confine: Callable[[], bool]) -> None:
        try:
            failures.is_confined = confine()
        except Exception as error:
            self._reply(wire.pack({"failed": f"{type(error).__name__}: {error}"}))
            return
        gc.enable()
        is_preloaded = preloading.is_done
        if not is_preloaded:
            preloading.Tripwire(self._ask_for_preload)
        self._reply(
            wire.pack({"pid": self._pid, "versions": _VERSIONS, "is_preloaded": is_preloaded})
        )
        try:
            while frame := self._receive():
                self._handlers[frame[0]["do"]](*frame)
        except MemoryError:
            self._reply(wire.OUT_OF_MEMORY)

    def _receive(self) -> tuple[dict[str, Any], bytearray] | None:
        if not (prefix := self._requests.read(wire.PREFIX.size)):
            return None
        header_size, payload_size = wire.PREFIX.unpack(prefix)
        header = wire.parse_header(self._requests.read(header_size))
        try:
            payload = bytearray(payload_size)
        except MemoryError:  # the code may go on, so the next frame must still be found
            while payload_size and (skipped := self._requests.read(min(payload_size, 1 << 14))):
                payload_size -= len(skipped)
            raise
        self._requests.readinto(payload)
        return header, payload

    def _fetch(self, path: str) -> bytes:
        with self._fetching:
            os.write(self._replies, wire.pack({"fetch": path}))
            header, payload = self._receive() or os._exit(1)
        if "error" in header:
            raise OSError(*header["error"], path)
        return bytes(payload)

    def _ask_for_preload(self) -> None:
        if self._answer.replay:
            self._answer.replay.cut_unless_needed()
        self._reply(wire.NEEDS_PRELOAD)
        os._exit(0)

    def _reply(self, frame: bytes) -> None:
        if os.getpid() != self._pid:  # an unconfined submission forked, and this is its copy
            os._exit(0)
        if self._is_silent and frame is not wire.NEEDS_PRELOAD:
            return
        self._output.end_step()
        sent = os.write(self._replies, frame)
        while sent < len(frame):
            sent += os.write(self._replies, memoryview(frame)[sent:])

    def _tell(self, statement: int | None) -> None:
        os.write(self._replies, wire.pack({"at": statement}))

    def _attempt(self, step: Callable[..., bytes], *arguments: Any) -> None:
        try:
            frame = step(*arguments)
        except Refused as refusal:
            frame = wire.pack({"refused": failures.describe(refusal)})
        except BaseException as error:
            is_out = failures.is_out_of_memory(error)
            frame = wire.OUT_OF_MEMORY if is_out else wire.pack(self._answer.explain(error))
        self._reply(frame)

    def _survey(self, request: dict[str, Any], source: bytearray) -> None:
        def look() -> bytes:
            data, wanted = bytes(source), request["wanted"]
            if not survey.may_define(data, wanted):
                return wire.pack({"defined": {}, "borrowed": [], "may_bind": survey.words(data)})
            try:
                program = read_program(data, request["name"], request["is_decoded"])
            except Refused:
                attempts = dict.fromkeys(survey.attempts(data, wanted), "")
                return wire.pack({"defined": attempts, "borrowed": []})
            self._surveyed = {(request["name"], data): program}  # it is likely to be read next
            return wire.pack(survey.contents(program, wanted))

        self._memory.limit(request["memory_mib"], for_good=False)
        self._attempt(look)

    def _read(self, request: dict[str, Any], source: bytearray) -> None:
        def parse() -> bytes:
            name, data = request["name"], bytes(source)
            program = self._surveyed.get((name, data))
            self._surveyed = {}
            program = self._program = program or read_program(data, name, request["is_decoded"])
            return wire.pack(survey.outline(program, request["wanted"], request["doubtful"]))

        self._memory.limit(request["memory_mib"], for_good=False)
        self._attempt(parse)

    def _load(self, request: dict[str, Any], _: bytearray) -> None:
        def load() -> bytes:
            self._answer.discard()
            answer = self._answer = Answer(request["setup"], self._fetch)
            if request["plan"] is None:
                return wire.pack(answer.by_import(self._program))
            plan = Plan.from_json(*request["plan"])
            watcher = Watcher(self._tell, self._memory.size, self._fetching.locked)
            return wire.pack(answer.by_replay(self._program, plan, watcher))

        self._memory.limit(request["memory_mib"], for_good=request["is_last_file"])
        self._attempt(load)

    def _mend(self, request: dict[str, Any], payload: bytearray) -> None:
        def run(request: dict[str, Any], payload: bytearray, *, is_silent: bool) -> None:
            self._is_silent = is_silent
            self._run(request, payload)
            self._is_silent = False

        self._workshop = self._workshop or Workshop(self._answer, run)
        self._attempt(self._workshop.serve, request, payload)

    def _run(self, request: dict[str, Any], payload: bytearray) -> None:
        calls = deque(self._calls(request, partial(inputs.load, payload, request["start"])))
        with suppress(BufferError):  # the file's own tracing of torch may hold on to a part
            payload.clear()  # its room can go to the code's tensors
        while calls:
            self._attempt(*calls.popleft())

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
        result = self._answer.call(*arguments)
        changed = tensors.first_changed(arguments, as_sent) if as_sent else None
        encoder = wire.Encoder(room, tensors.adopt)
        try:
            frame = wire.pack({"value": encoder.tree(result), "changed": changed}, encoder.chunks)
        except wire.TooLarge:
            frame = b""
        return frame if 0 < len(frame) <= room else wire.pack({"value": _TOO_LARGE})
