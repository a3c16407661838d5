"""The program that every child runs: the runner's, with a handler for each feature's requests.

`loader/requests.py` sends `survey`, `parse` and `load`, and `locating/client.py` sends `trace` and
`repair`. The runner imports this module by name, so that it need not depend on those features.
"""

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
from grader.locating.child.trace import traces
from grader.model.faults import Refused
from grader.model.submission import SCRATCH_BYTES
from grader.runner import scratch, wire
from grader.runner.child.main import BaseChild

# Measuring a large folder is slow, so each measurement is followed by a pause. From the start of
# one to the start of the next is this many times as long as the first took.
_MEASURE_INTERVAL_FACTOR = 10


class Child(BaseChild):
    """Adds the requests that read, load and repair a file to the runner's `run`."""

    answer: Answer | None

    def __init__(self, requests: int, replies: int, output: int) -> None:
        super().__init__(requests, replies, output)
        self._program: Program  # the file that was parsed last, which `load` runs
        self._surveyed: dict[tuple[str, bytes], Program] = {}  # the last one, by name and source
        self._repair_server: RepairServer | None = None
        self._next_measure = 0.0
        self.handlers |= {
            "survey": self._survey,
            "parse": self._parse,
            "load": self._load,
            "trace": self._trace,
            "repair": self._repair,
        }
        # Load the translator of IPython's syntax now, so that every fork inherits it.
        syntax.transformer()

    def _survey(self, request: dict[str, Any], source: bytearray) -> None:
        """Reply with the wanted names that a file defines, or seems to if it does not parse."""

        def inspect_file() -> bytes:
            data, wanted = bytes(source), request["wanted"]
            if not survey.may_define(data, wanted):
                return wire.pack({"defined": {}, "borrowed": [], "may_bind": survey.words(data)})
            try:
                program = read_program(data, request["name"], request["is_decoded"])
            except Refused:
                attempts = dict.fromkeys(survey.attempts(data, wanted), "")
                return wire.pack({"defined": attempts, "borrowed": []})
            self._surveyed = {(request["name"], data): program}  # `parse` may ask for it next.
            return wire.pack(survey.contents(program, wanted))

        self.memory.limit(request["memory_bytes"], is_permanent=False)
        self.attempt(inspect_file)

    def _parse(self, request: dict[str, Any], source: bytearray) -> None:
        """Parse the file that is to be loaded next, and reply with its outline."""

        def parse() -> bytes:
            name, data = request["name"], bytes(source)
            program = self._surveyed.get((name, data))
            self._surveyed = {}
            program = self._program = program or read_program(data, name, request["is_decoded"])
            return wire.pack(survey.outline(program, request["wanted"]))

        self.memory.limit(request["memory_bytes"], is_permanent=False)
        self.attempt(parse)

    def _load(self, request: dict[str, Any], _: bytearray) -> None:
        """Run the parsed file's top level, and make it the answer that `run` calls."""

        def load() -> bytes:
            if self.answer:
                self.answer.discard()
            setup = request["setup"]
            answer = self.answer = Answer(self._program, setup, self.folder, self._ask_to_adjust)
            if request["is_trusted"]:
                return wire.pack(answer.load_pack_file())
            if request["plan"] is None:
                return wire.pack(answer.load_by_import())
            process = Process(self._send_notice, self.memory.size, has_written_too_much)
            return wire.pack(answer.load_by_replay(ReplayPlan.from_json(*request["plan"]), process))

        def has_written_too_much() -> bool:
            """Say whether the folder is over its limit. Say no if it is too soon to measure."""
            if not self.folder or (start := time.monotonic()) < self._next_measure:
                return False
            written = scratch.written_bytes(self.folder, request["folders"], missing_ok=True)
            self._next_measure = start + _MEASURE_INTERVAL_FACTOR * (time.monotonic() - start)
            return written > SCRATCH_BYTES

        self.memory.limit(request["memory_bytes"], is_permanent=not request["is_trusted"])
        self.attempt(load)

    def _trace(self, request: dict[str, Any], payload: bytearray) -> None:
        """Reply for each case with the values that the loaded file computes on it."""
        assert self.answer
        replies = traces(self.answer, self._run_cases, request, payload)
        for _ in request["sizes"]:
            self.attempt(next, replies)
        replies.close()

    def _repair(self, request: dict[str, Any], payload: bytearray) -> None:
        """Pass one request of the search for the faulty line to the `RepairServer`."""
        assert self.answer
        self._repair_server = self._repair_server or RepairServer(self.answer, self._run_cases)
        self.attempt(self._repair_server.serve, request, payload)

    def _run_cases(self, request: dict[str, Any], payload: bytearray, *, is_silent: bool) -> None:
        self.is_silent = is_silent
        self.run(request, payload)
        self.is_silent = False

    def _send_notice(self, statement: object) -> None:
        """Tell the judge which statement of a replayed file is running."""
        self.send(wire.pack({"at": statement}))

    def _ask_to_adjust(self, name: str) -> NoReturn:
        """Ask the judge to start again in a child with this adjustment, and exit."""
        self.send(wire.pack({"adjust": name}))
        os._exit(0)
