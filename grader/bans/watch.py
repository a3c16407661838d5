"""Watches an answer for what its problem forbids, and stops it at the first offence.

Before the file loads, `guards` puts a guard in place of each banned function. While the answer
runs, `loops` traces the learner's frames. Both report to the `Watch`, which asks `blame` whose line
is responsible, and raises an `Offence` if it is the learner's.
"""

import linecache
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import FrameType
from typing import Any

import torch

from grader.bans import loops, names
from grader.bans.blame import Blame
from grader.bans.guards import Guards
from grader.pack.forbid import CALL, LOOP

_LONGEST_LINE = 400  # characters of the offending line that are sent to the judge


class Offence(BaseException):
    """Stops an answer that broke a rule. It is not an `Exception`, which the answer might catch.

    kind: the id of the diagnosis, `CALL` or `LOOP`.
    place: the file and line to blame.
    """

    def __init__(self, kind: str, text: str, place: tuple[str, int]) -> None:
        super().__init__(text)
        file, line = place
        code = linecache.getline(file, line)[:_LONGEST_LINE]
        offence = {"file": file, "line": line, "code": code}
        self.reply = {"raised": kind, "text": text, "offence": offence}


class Watch:
    """Enforces one problem's rules. Make it before the file loads, since it installs the guards.

    rules: the `forbid` of a `Setup`, as JSON.
    pack_files: the names of the pack's own files, such as the driver.
    """

    def __init__(self, rules: Mapping[str, Any], pack_files: Sequence[str]) -> None:
        self._blame = Blame(rules["given"], pack_files)
        self._answer_thread: int | None = None  # None unless the answer is running
        # The threads that the file's top level left running. What they do is no offence.
        self._earlier_threads: set[threading.Thread] = set()
        self._offence: Offence | None = None
        self._guards = Guards()
        for name in rules["calls"]:
            self._guards.ban(names.Ban.with_aliases(name), partial(self._on_call, name))
        if rules["loops"]:
            for name in names.LOOPS:
                self._guards.ban(names.Ban.exactly(name), self._on_library_loop)
        self._guards.install()
        matmul = next((name for name in rules["calls"] if names.is_matmul(name)), None)
        self._tracer = None
        if rules["loops"] or matmul:
            on_matmul = partial(self._on_call, matmul, "The operator @") if matmul else None
            on_loop = self._on_loop if rules["loops"] else None
            self._tracer = loops.Tracer(self._blame.is_own, on_loop, on_matmul)
        torch.jit._state.disable()  # TorchScript would bypass the guards and the tracer.

    def end(self) -> None:
        """Put the libraries back as they were."""
        self._guards.uninstall()
        torch.jit._state.enable()

    def around(self, call: Callable[..., Any], answers: Mapping[str, Any]) -> Callable[..., Any]:
        """Return `call` wrapped so that it raises `Offence` if it breaks a rule.

        answers: the objects that the file binds to the problem's names, by those names.
        """
        self._blame.answers = answers
        self._earlier_threads = set(threading.enumerate())

        def watched(*args: Any, **kwargs: Any) -> Any:
            self._answer_thread, self._offence = threading.get_ident(), None
            if self._tracer:
                self._tracer.start()
            try:
                return call(*args, **kwargs)
            finally:
                self._answer_thread = None
                if self._tracer:
                    self._tracer.stop()
                # The answer may have caught the offence, or it may have been in another thread.
                if self._offence:
                    raise self._offence

        return watched

    def _on_call(self, rule: str, used: str, frame: FrameType, *subjects: object) -> None:
        """Handle a call of a banned function.

        rule: the name that the problem forbids.
        used: the name under which it was called.
        subjects: the function, and any object that it is a method of.
        """
        text = f"{used} counts as {rule}, which" if used != rule else f"This calls {rule}, which"
        self._check_blame(CALL, f"{text} this problem forbids.", frame, subjects)

    def _on_library_loop(self, used: str, frame: FrameType, *_: object) -> None:
        self._on_loop(f"{used} runs a loop", frame)

    def _on_loop(self, what: str, frame: FrameType) -> None:
        self._check_blame(LOOP, f"{what}, which this problem forbids.", frame, ())

    def _check_blame(
        self, kind: str, text: str, frame: FrameType, subjects: Sequence[object]
    ) -> None:
        """Record an offence if the answer is running and the learner's code is responsible."""
        if (thread := self._answer_thread) is None:
            return
        is_answer_thread = thread == threading.get_ident()
        if not is_answer_thread and threading.current_thread() in self._earlier_threads:
            return
        answer_frame = None if is_answer_thread else sys._current_frames().get(thread)
        if place := self._blame.offending_line(frame, subjects, answer_frame):
            self._offence = self._offence or Offence(kind, text, place)
            # Any other thread is left to go on, since the answer may be waiting for it.
            if is_answer_thread:
                raise self._offence
