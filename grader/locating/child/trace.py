"""Answers the judge's request for the values that the loaded file computes on some cases."""

from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

from grader.locating.child.functions import functions_containing
from grader.locating.child.server import RunCases, silence
from grader.locating.child.tracing import RunRecorder, StepCounter
from grader.locating.child.values import Recorder
from grader.runner import wire
from grader.runner.child.main import Loaded
from grader.tracebacks import failures

# A run that takes more steps is cut short. The cases are small, so a right solution seldom does.
_MOST_STEPS = 100_000
_RECORDING_LEEWAY = 30  # the factor on that for a run that records, as its own calls count too


def traces(
    answer: Loaded, run: RunCases, request: dict[str, Any], payload: bytearray
) -> Generator[bytes, None, None]:
    """Yield a reply for each case, which `locating.trace.Trace` reads. The code is then restored.

    request: holds the length of each case's own request in the payload, the names of the files that
        are not to be traced, and `of_every_expression`, as for `Recorder`.
    """
    silence()
    cases = []
    for size in request["sizes"]:
        cases.append(bytes(payload[:size]))
        del payload[:size]
    files = failures.own_files - set(request["foreign"])
    # The first runs show which functions are used.
    plain_runs = [RunRecorder(files, _MOST_STEPS) for _ in cases]
    for case, counter in zip(cases, plain_runs, strict=True):
        _run_once(answer, run, case, counter)
    functions = functions_containing({code for each in plain_runs for code in each.variables}, [])
    try:
        recorder = Recorder(functions, of_every_expression=request["of_every_expression"])
        for case in cases:
            recorder.start()
            counter_of_case = StepCounter(files, _RECORDING_LEEWAY * _MOST_STEPS)
            _run_once(answer, run, case, counter_of_case)
            header, chunks = recorder.reply()
            _, line = raised_at = counter_of_case.raised_at
            yield wire.pack(header | {"raised_at": raised_at if line else None}, chunks)
    finally:
        for function in functions:
            function.install(function.text)


def _run_once(answer: Loaded, run: RunCases, case: bytes, counter: StepCounter) -> None:
    """Call the answer on a case under the counter. Of a random case's many calls, make just one."""
    original: Callable[..., Any] = answer.call

    def call(*arguments: Any) -> None:
        if not counter.steps:
            with suppress(BaseException):  # The counter notes where it was raised.
                counter.run(original, *arguments)

    answer.call = call
    try:
        header, payload = wire.unpack(case)
        run(header, bytearray(payload), is_silent=True)
    finally:
        answer.call = original
