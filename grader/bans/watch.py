"""Watch an answer for what its problem forbids. A teaching rule, not a defence.

Before the file loads, `calls` puts a guard in place of each banned function, under every name that
the libraries have for it (`names`). While the answer runs, `loops` traces the learner's frames.
Both tell the `Watch`, which asks `blame` whose line it is, and stops the call if it is theirs.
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


class Offence(BaseException):
    """Not an `Exception`, which the answer might catch and carry on from."""

    def __init__(self, kind: str, text: str, place: tuple[str, int]) -> None:
        super().__init__(text)
        offence = {"file": place[0], "line": place[1], "code": linecache.getline(*place)[:400]}
        self.reply = {"raised": kind, "text": text, "offence": offence}


class Watch:
    """rules: the `forbid` of a `Setup`, as JSON. pack_files: names, such as the driver's."""

    def __init__(self, rules: Mapping[str, Any], pack_files: Sequence[str]) -> None:
        self._blame = Blame(rules["given"], pack_files)
        self._thread: int | None = None  # that runs the answer, while it does
        self._bystanders: set[threading.Thread] = set()  # that a demo left running
        self._found: Offence | None = None
        self._guards = Guards()
        for name in rules["calls"]:
            self._guards.ban(names.Ban.with_aliases(name), partial(self._on_call, name))
        for name in names.LOOPS if rules["loops"] else ():
            self._guards.ban(names.Ban.exactly(name), self._on_hidden_loop)
        self._guards.install()
        matmul = next((name for name in rules["calls"] if names.is_matmul(name)), None)
        self._tracer = None
        if rules["loops"] or matmul:
            on_matmul = partial(self._on_call, matmul, "The operator @") if matmul else None
            on_loop = self._on_loop if rules["loops"] else None
            self._tracer = loops.Tracer(self._blame.is_own, on_loop, on_matmul)
        torch.jit._state.disable()  # scripted code would run unseen

    def end(self) -> None:
        self._guards.uninstall()
        torch.jit._state.enable()

    def around(self, call: Callable[..., Any], answers: Mapping[str, Any]) -> Callable[..., Any]:
        self._blame.answers = answers
        self._bystanders = set(threading.enumerate())

        def watched(*args: Any, **kwargs: Any) -> Any:
            self._thread, self._found = threading.get_ident(), None
            if self._tracer:
                self._tracer.start()
            try:
                return call(*args, **kwargs)
            finally:
                self._thread = None
                if self._tracer:
                    self._tracer.stop()
                if self._found:
                    raise self._found

        return watched

    def _on_call(self, rule: str, used: str, frame: FrameType, *subjects: object) -> None:
        text = f"{used} counts as {rule}, which" if used != rule else f"This calls {rule}, which"
        self._accuse(CALL, f"{text} this problem forbids.", frame, subjects)

    def _on_hidden_loop(self, used: str, frame: FrameType, *_: object) -> None:
        self._on_loop(f"{used} runs a loop", frame)

    def _on_loop(self, what: str, frame: FrameType) -> None:
        self._accuse(LOOP, f"{what}, which this problem forbids.", frame, ())

    def _accuse(self, kind: str, text: str, frame: FrameType, subjects: Sequence[object]) -> None:
        if (thread := self._thread) is None:
            return
        is_here = thread == threading.get_ident()
        if not is_here and threading.current_thread() in self._bystanders:
            return
        starter = None if is_here else sys._current_frames().get(thread)
        if place := self._blame.place(frame, subjects, starter):
            self._found = self._found or Offence(kind, text, place)
            if is_here:  # another thread goes on, since the answer may be waiting for it
                raise self._found
