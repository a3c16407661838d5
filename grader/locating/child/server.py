"""Answers the judge's requests in a search. `grader/locating/client.py` is the other end.

Paths and samples arrive as nested lists, laid out as the client's `PatchPath` and `CaseSample` are.
A path is enough to build its patch, so a new child can take over at any point of the search.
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
from grader.locating.child.functions import LiveFunction, function_at, functions_containing
from grader.locating.child.patch import Patch
from grader.locating.child.tracing import Place, RunRecorder, StepCounter, ValueRecorder
from grader.mutation.source import Source
from grader.runner import wire
from grader.runner.child.main import Loaded
from grader.tracebacks import failures

Reply = dict[str, Any]
# To record the values of expressions takes extra steps, so such a run gets this many times the
# usual limit. With too few, it would be cut short, and its last lines would get no edits.
_RECORDING_LEEWAY = 4


class RunCases(Protocol):
    """Answers a request to run cases, just as in grading. With `is_silent`, it sends no replies."""

    def __call__(self, request: dict[str, Any], payload: bytearray, *, is_silent: bool) -> None: ...


class _Analysis(NamedTuple):
    """What was learnt from watching a patch run on a sample."""

    candidates: CandidateList
    lines_run: dict[int, set[Place]]  # by failing case
    steps: int  # that all the runs took


class RepairServer:
    """Serves one search of one loaded file. It replaces `answer.call` and the file's code."""

    def __init__(self, answer: Loaded, run: RunCases) -> None:
        self._answer = answer
        self._original_call = answer.call
        self._run = run
        self._cases: list[bytes] = []  # the request that runs each
        self._pack_files: set[str] = set()
        self._suspects: set[Place] = set()
        self._functions: list[LiveFunction] = []  # the learner's that have been seen to run
        self._analyses: dict[str, _Analysis] = {}  # by path and sample

    def serve(self, request: dict[str, Any], payload: bytearray) -> bytes:
        """Return the reply to a request. The handlers' parameter names are the request's keys."""
        handlers: dict[str, Callable[..., Reply]] = {
            "begin": partial(self._begin, payload=bytes(payload)),
            "offer": self._propose,
            "try": self._run_trials,
            "describe": self._describe,
            "apply": _apply,
        }
        return wire.pack(handlers[request["step"]](**request["given"]))

    def _begin(
        self, sizes: list[int], foreign: list[str], suspects: list[Any], payload: bytes
    ) -> Reply:
        """Store the cases, and silence the warnings and the printing of the trials to come.

        sizes: the length in bytes of each case's request. The payload holds them end to end.
        foreign: the names of the files that are not the learner's.
        suspects: the file and line of each statement that the trace of values points to.
        """
        for size in sizes:
            self._cases.append(payload[:size])
            payload = payload[size:]
        self._pack_files = set(foreign)
        self._suspects = {(file, line) for file, line in suspects}
        silence()
        return {}

    def _propose(self, path: list[Any], view: list[Any], tier: int) -> Reply:
        """List one tier of the edits of a patch. `view` is the sample to propose them for."""
        analysis = self._analysis(path, view)
        # All the tiers share one analysis, so its steps are reported only with the first.
        return {"edits": analysis.candidates.rows(tier), "steps": 0 if tier else analysis.steps}

    def _run_trials(self, trials: list[Any]) -> Reply:
        """Run each `client.Trial`, which sends a reply of its own. Return what each one took."""
        work = []
        for path, without, case, step_limit in trials:
            patch = self._patch(path)
            if without:
                patch = patch.without(without)
            lines_before = None
            if path:
                *earlier, (sample, _) = path
                lines_before = self._analysis(earlier, sample).lines_run.get(case)
            counter = StepCounter(failures.own_files, step_limit)
            compiled_bytes = self._run_case(patch, case, counter, lines_before, is_silent=False)
            work.append([compiled_bytes, counter.steps])
        return {"work": work}

    def _describe(self, path: list[Any], without: list[int]) -> Reply:
        return self._patch(path).without(without).to_json()

    def _run_case(
        self,
        patch: Patch | None,
        case: int,
        counter: StepCounter,
        lines_before: set[Place] | None = None,
        *,
        is_silent: bool = True,
    ) -> int:
        """Install a patch and run a case. Return the bytes of bytecode that had to be compiled.

        patch: None leaves the code that is installed.
        lines_before: the lines that the case ran before the patch's last edit. An exception on any
            other line is reported as "further", which the judge takes for progress.
        """
        compiled_bytes = 0

        def call(*arguments: Any) -> Any:
            nonlocal compiled_bytes
            try:
                # This is done within the call, so that a patch that does not compile just fails.
                if patch:
                    compiled_bytes += sum(
                        function.install(patch.text(function)) for function in self._functions
                    )
                return counter.run(self._original_call, *arguments)
            except BaseException:
                _, line = counter.raised_at
                is_further = lines_before and line and counter.raised_at not in lines_before
                raise failures.Brief("further" if is_further else "") from None

        self._answer.call = call
        header, payload = wire.unpack(self._cases[case])
        self._run(header, bytearray(payload), is_silent=is_silent)
        return compiled_bytes

    def _patch(self, path: list[Any]) -> Patch:
        """Build the patch that a path names."""
        if not path:
            return Patch()
        *earlier, (sample, number) = path
        candidates = self._analysis(earlier, sample).candidates
        return self._patch(earlier).edited(candidates.edit(number), candidates.owners)

    def _analysis(self, path: list[Any], sample: list[Any]) -> _Analysis:
        """Return the analysis of a patch on a sample, which is made only once."""
        if (key := repr((path, sample))) not in self._analyses:
            self._analyses[key] = self._analyse(self._patch(path), *sample)
        return self._analyses[key]

    def _analyse(self, patch: Patch, failing: list[Any], passing: list[Any]) -> _Analysis:
        """Watch a patch run on a sample, to learn which edits may help.

        The failing cases run once, to show which of the learner's functions they use. Then every
        case runs with those functions rewritten to record the values of their expressions.
        """
        plain_runs = self._record_runs(patch, failing)
        codes = {code for run in plain_runs for code in run.variables}
        own_codes = (code for code in codes if code.co_filename not in self._pack_files)
        functions = functions_containing(own_codes, self._functions)
        sources = {function: Source(patch.text(function)) for function in functions}
        values = ValueRecorder(sources)
        values.install()
        cases = [(case, step_limit * _RECORDING_LEEWAY) for case, step_limit in failing + passing]
        runs = self._record_runs(None, cases)
        suspects = self._suspects | _callers_of(self._suspects, plain_runs)
        candidates = CandidateList(
            sources, values, runs[: len(failing)], runs[len(failing) :], suspects
        )
        lines_run = {case: run.lines for (case, _), run in zip(failing, plain_runs, strict=True)}
        return _Analysis(candidates, lines_run, sum(run.steps for run in plain_runs + runs))

    def _record_runs(self, patch: Patch | None, cases: list[Any]) -> list[RunRecorder]:
        """Run each case, given as its index and step limit, without replying to the judge."""
        runs = [RunRecorder(failures.own_files, step_limit) for _, step_limit in cases]
        for (case, _), run in zip(cases, runs, strict=True):
            self._run_case(patch, case, run)
        return runs


def _callers_of(lines: set[Place], runs: list[RunRecorder]) -> set[Place]:
    """Return the lines that called the functions with these lines, and may have misused them."""
    return {
        caller
        for run in runs
        for code, callers in run.callers.items()
        if any((code.co_filename, line) in lines for _, _, line in code.co_lines())
        for caller in callers
    }


def silence() -> None:
    """Drop the warnings and the printing of all later runs, which nobody would read."""
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    with suppress(OSError):
        sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115


def _apply(texts: list[Any]) -> Reply:
    """Install a finished patch, from the "texts" of its description, in a child that is new."""
    for file, line, text in texts:
        function_at(file, line).install(text)
    return {}
