"""The program that every child runs: the runner's, with a handler for each feature's requests."""

import os
import time
from typing import Any, NoReturn

from grader.loader.child import survey, syntax
from grader.loader.child.answer import Answer
from grader.loader.child.program import Program
from grader.loader.child.source import read_program
from grader.loader.child.timed import Process
from grader.loader.plan import ReplayPlan
from grader.locating.child.server import RepairServer
from grader.model.faults import Refused
from grader.model.submission import SCRATCH_BYTES
from grader.runner import scratch, wire
from grader.runner.child.main import BaseChild


class Child(BaseChild):
    answer: Answer | None

    def __init__(self, requests: int, replies: int, output: int) -> None:
        super().__init__(requests, replies, output)
        self._program: Program
        self._surveyed: dict[tuple[str, bytes], Program] = {}
        self._repair_server: RepairServer | None = None
        self._next_measure = 0.0
        self.handlers |= {
            "survey": self._survey,
            "parse": self._parse,
            "load": self._load,
            "repair": self._repair,
        }
        syntax.transformer()  # A fork server loads it once, for all its children.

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

        self.memory.limit(request["memory_bytes"], for_good=False)
        self.attempt(look)

    def _parse(self, request: dict[str, Any], source: bytearray) -> None:
        def parse() -> bytes:
            name, data = request["name"], bytes(source)
            program = self._surveyed.get((name, data))
            self._surveyed = {}
            program = self._program = program or read_program(data, name, request["is_decoded"])
            return wire.pack(survey.outline(program, request["wanted"]))

        self.memory.limit(request["memory_bytes"], for_good=False)
        self.attempt(parse)

    def _load(self, request: dict[str, Any], _: bytearray) -> None:
        def load() -> bytes:
            if self.answer:
                self.answer.discard()
            setup = request["setup"]
            answer = self.answer = Answer(self._program, setup, self.folder, self._ask_to_adjust)
            if request["is_trusted"]:
                return wire.pack(answer.load_pack_file())
            if request["plan"] is None:
                return wire.pack(answer.load_by_import())
            process = Process(self._tell, self.memory.size, has_written_too_much)
            return wire.pack(answer.load_by_replay(ReplayPlan.from_json(*request["plan"]), process))

        def has_written_too_much() -> bool:
            """Measuring a large folder is slow, so it gets at most a tenth of the time."""
            if not self.folder or (start := time.monotonic()) < self._next_measure:
                return False
            written = scratch.written_bytes(self.folder, request["folders"], missing_ok=True)
            self._next_measure = start + 10 * (time.monotonic() - start)
            return written > SCRATCH_BYTES

        self.memory.limit(request["memory_bytes"], for_good=not request["is_trusted"])
        self.attempt(load)

    def _repair(self, request: dict[str, Any], payload: bytearray) -> None:
        def run(request: dict[str, Any], payload: bytearray, *, is_silent: bool) -> None:
            self.is_silent = is_silent
            self.run(request, payload)
            self.is_silent = False

        assert self.answer
        self._repair_server = self._repair_server or RepairServer(self.answer, run)
        self.attempt(self._repair_server.serve, request, payload)

    def _tell(self, statement: object) -> None:
        self.send(wire.pack({"at": statement}))

    def _ask_to_adjust(self, name: str) -> NoReturn:
        self.send(wire.pack({"adjust": name}))
        os._exit(0)
