"""Answers the judge's requests in a search. `runner/mending.py` is the other side.

A view is some failing cases and perhaps a passing one, each with its most steps. A path names a
draft: each of its steps is a view, and the number of an edit that was offered for it. So a new
child can make any draft again.
"""

import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from grader.locating.child.candidates import CandidateList
from grader.locating.child.functions import LiveFunction, function_at, functions_of
from grader.locating.child.patch import Patch
from grader.locating.child.tracing import Follower, Notes, Place, StepCounter
from grader.mutation.source import Source
from grader.runner import wire
from grader.runner.child.main import Loaded
from grader.tracebacks import failures

Reply = dict[str, Any]
_NOTING = 4  # times as many steps as a plain run


class RunCases(Protocol):
    """Answers a request for cases, just as for the submission itself."""

    def __call__(self, request: dict[str, Any], payload: bytearray, *, is_silent: bool) -> None: ...


class _Seen(NamedTuple):
    """What a draft did on a view."""

    offer: CandidateList
    lines: dict[int, set[Place]]  # that each failing case ran
    steps: int


class RepairServer:
    def __init__(self, answer: Loaded, run: RunCases) -> None:
        self._answer, self._call, self._run = answer, answer.call, run
        self._cases: list[bytes] = []
        self._foreign: set[str] = set()
        self._routines: list[LiveFunction] = []
        self._seen: dict[str, _Seen] = {}

    def serve(self, request: dict[str, Any], payload: bytearray) -> bytes:
        steps: dict[str, Callable[..., Reply]] = {
            "begin": partial(self._begin, payload=bytes(payload)),
            "offer": self._list,
            "try": self._try,
            "describe": lambda path, without: self._draft(path).without(without).to_json(),
            "apply": _apply,
        }
        return wire.pack(steps[request["step"]](**request["given"]))

    def _begin(self, sizes: list[int], foreign: list[str], payload: bytes) -> Reply:
        for size in sizes:
            self._cases.append(payload[:size])
            payload = payload[size:]
        self._foreign = set(foreign)
        warnings.simplefilter("ignore")
        np.seterr(all="ignore")
        with suppress(OSError):
            sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        return {}

    def _list(self, path: list[Any], view: list[Any], tier: int) -> Reply:
        seen = self._see(path, view)
        return {"edits": seen.offer.listed(tier), "steps": 0 if tier else seen.steps}

    def _try(self, trials: list[Any]) -> Reply:
        """Each trial is a path, the pieces to leave out, a case and its most steps."""
        work = []
        for path, without, case, most in trials:
            draft = self._draft(path).without(without) if without else self._draft(path)
            known = self._see(path[:-1], path[-1][0]).lines.get(case) if path else None
            counter = StepCounter(failures.own_files, most)
            work.append([self._watch(draft, case, counter, known, is_silent=False), counter.steps])
        return {"work": work}

    def _watch(
        self,
        draft: Patch | None,
        case: int,
        counter: StepCounter,
        known: set[Place] | None = None,
        *,
        is_silent: bool = True,
    ) -> int:
        """RunCases a case, and give the bytes of code that had to be made for that.

        known: the lines that the case ran before the draft's last edit.
        """
        compiled = 0

        def call(*arguments: Any) -> Any:
            nonlocal compiled
            try:
                if draft:
                    compiled += sum(each.install(draft.text(each)) for each in self._routines)
                return counter.run(self._call, *arguments)
            except BaseException:
                is_further = known and counter.raised_at[1] and counter.raised_at not in known
                raise failures.Brief("further" if is_further else "") from None

        self._answer.call = call
        header, payload = wire.unpack(self._cases[case])
        self._run(header, bytearray(payload), is_silent=is_silent)
        return compiled

    def _draft(self, path: list[Any]) -> Patch:
        if not path:
            return Patch()
        *earlier, (view, number) = path
        offer = self._see(earlier, view).offer
        return self._draft(earlier).edited(offer.edit(number), offer.owners)

    def _see(self, path: list[Any], view: list[Any]) -> _Seen:
        if (key := repr((path, view))) not in self._seen:
            self._seen[key] = self._look(self._draft(path), *view)
        return self._seen[key]

    def _look(self, draft: Patch, failing: list[Any], passing: list[Any]) -> _Seen:
        """Run the failing cases to learn which functions they use, and again with those noting."""
        plain = self._follow(draft, failing)
        codes = {code for run in plain for code in run.variables}
        own = (code for code in codes if code.co_filename not in self._foreign)
        sources = {each: Source(draft.text(each)) for each in functions_of(own, self._routines)}
        notes = Notes(sources)
        notes.install()
        noted = self._follow(None, [(case, most * _NOTING) for case, most in failing + passing])
        offer = CandidateList(sources, notes, noted[: len(failing)], noted[len(failing) :])
        lines = {case: run.lines for (case, _), run in zip(failing, plain, strict=True)}
        return _Seen(offer, lines, sum(run.steps for run in plain + noted))

    def _follow(self, draft: Patch | None, cases: list[Any]) -> list[Follower]:
        runs = [Follower(failures.own_files, most) for _, most in cases]
        for (case, _), run in zip(cases, runs, strict=True):
            self._watch(draft, case, run)
        return runs


def _apply(texts: list[Any]) -> Reply:
    for file, line, text in texts:
        function_at(file, line).install(text)
    return {}
