"""Find where a run's numbers first go wrong, by comparing its values with the right solutions'.

A value is *confirmed* if a right solution computes it too. The walk starts at what is known to be
wrong, which is a wrong output or the statement that raised. It goes back through the values that
each one was computed from, and stops at any that is confirmed. The earliest value that it passes is
the *suspect*. Several cases are traced, and they vote.

An unconfirmed value may be an honest step that no right solution happens to take. Its statement is
*excused* if it also leads to a right value, on this case or on one that passes.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from grader.grading.compare import ExpectedOutput, tell_apart
from grader.grading.marking import CaseVerdict, PreparedCase
from grader.locating.trace import KnownValues, Statement, Trace, TracedValue
from grader.model.report import Location, Verdict
from grader.model.values import part_at, plain

_WANTS_AN_INTEGER = re.compile(r"\bintegers?\b|\bints?\b")
_MORE = "There may be more faults below it."


@dataclass(frozen=True)
class TracedCase:
    """One run of the learner's code, with its verdict and the right values for its case."""

    case: PreparedCase
    marked: CaseVerdict
    trace: Trace
    known: KnownValues | None  # None if the pack has no solutions, or many results are right


def lead(runs: Sequence[TracedCase]) -> Location | None:
    """Return the line that most of the failing runs point to, or None if none points anywhere."""
    excused = _excused(runs)
    leads = [found for run in runs if run.marked.failed and (found := _lead(run, excused))]
    votes = Counter(each.place for each in leads)
    return max(leads, key=lambda each: votes[each.place], default=None)


def _is_telling(value: TracedValue) -> bool:
    """Say whether a value could hardly be confirmed by chance, unlike a mask, a size or zeros."""
    numbers = value.numbers[np.isfinite(value.numbers)]
    return value.is_float and bool((numbers != numbers.round()).any())


def _excused(runs: Sequence[TracedCase]) -> set[Statement]:
    """Return the statements that seem to be honest steps, though no right solution takes them.

    Such a statement is never confirmed. Yet it leads to right values in a passing run, or in most
    of the failing ones. One failing run is too little, as a wrong value may be multiplied by zero.
    """
    confirmed: set[Statement] = set()
    votes: Counter[Statement] = Counter()
    failing = sum(run.marked.failed for run in runs)
    for run in runs:
        if known := run.known:
            values = run.trace.values
            right = [value for value in values if _is_telling(value) and known.has(value)]
            harmless = _ancestors(right, lambda _: True) if run.marked.failed else set(values)
            unknown = {value.statement for value in values if not known.has(value)}
            confirmed |= {value.statement for value in right} - unknown
            for statement in unknown & {value.statement for value in harmless}:
                votes[statement] += 1 if run.marked.failed else failing
    return {statement for statement, count in votes.items() if 2 * count > failing} - confirmed


def _ancestors(
    starts: Iterable[TracedValue], is_passable: Callable[[TracedValue], bool]
) -> set[TracedValue]:
    """Return the starts, and the values that they came from by way of passable ones alone."""
    found = set(waiting := list(starts))
    seen = set(found)
    while waiting:
        for source in waiting.pop().sources:
            if source not in seen:
                seen.add(source)
                if is_passable(source):
                    found.add(source)
                    waiting.append(source)
    return found


def _first(run: TracedCase, values: Iterable[TracedValue]) -> TracedValue | None:
    wanted = set(values)
    return next((value for value in run.trace.values if value in wanted), None)


def _lead(run: TracedCase, excused: set[Statement]) -> Location | None:
    if run.marked.verdict is not Verdict.WA:
        return _lead_to_exception(run)
    if not run.known or run.trace.raised_in:  # If only the traced run raised, it was cut short.
        return None
    result = plain(run.marked.actual)
    for output in run.case.expectation.outputs:
        actual = part_at(result, output.path)
        if not isinstance(actual, np.ndarray | int | float):
            return None
        actual = np.asarray(actual)
        if actual.shape != output.expected.shape:
            return _lead_to_shape(run, output, actual)
        if output.largest_error(actual) > 1:
            return _lead_to_numbers(run, output, actual, excused)
    return None


def _holders(run: TracedCase, actual: np.ndarray) -> list[TracedValue]:
    """Return the values that are an output, or a part of it that was written in place."""
    numbers = actual.astype(np.float64).ravel()
    whole = [
        value
        for value in run.trace.values
        if value.shape in (actual.shape, None) and np.array_equal(value.numbers, numbers, True)
    ]
    return whole[:1] or [
        value
        for value in run.trace.values
        if value.numbers.any() and value.is_float and np.isin(value.numbers, numbers).all()
    ]


def _suspect(
    run: TracedCase, starts: Sequence[TracedValue], excused: set[Statement]
) -> TracedValue | None:
    """Return the earliest unconfirmed value on the way to these, if there is any."""
    if not (known := run.known):
        return None
    walked = _ancestors(starts, lambda value: not value.is_float or not known.has(value))
    unconfirmed = [value for value in walked if value.is_float and not known.has(value)]
    not_finite = [value for value in unconfirmed if not np.isfinite(value.numbers).all()]
    suspects = [value for value in unconfirmed if value.statement not in excused]
    return _first(run, [*suspects, *not_finite])


def _lead_to_numbers(
    run: TracedCase, output: ExpectedOutput, actual: np.ndarray, excused: set[Statement]
) -> Location | None:
    """Return the lead for an output of the right shape and the wrong values."""
    assert run.known
    holders = _holders(run, actual)
    # An output that the code never holds, such as a gradient, may come from any of its values.
    starts = holders or run.trace.values
    if suspect := _suspect(run, starts, excused):
        right = [s.name for s in suspect.sources if s.name and _is_telling(s) and run.known.has(s)]
        earlier = run.trace.values[: run.trace.values.index(suspect)]
        right = right or [v.name for v in earlier if v.name and _is_telling(v) and run.known.has(v)]
        sentence = f"{_called(suspect)} is the first value that no right solution has"
        if right and right[-1] != suspect.name:
            sentence = (
                f"{right[-1]} is right, and {_called(suspect)} is the first value that is not"
            )
        is_output = suspect in holders and suspect.shape in (actual.shape, None)
        if is_output and suspect.numbers.size == actual.size:
            sentence += f":\n    {_first_difference(suspect, output, actual)}\n{_MORE}"
        else:
            sentence += f". {_MORE}"
        return _at(suspect.statement, sentence)
    holders = [value for value in holders if value.name or value.statement.is_return]
    if not holders:
        return None
    wrong = actual[output.errors(actual) > 1]
    last = next((v for v in holders[::-1] if np.isin(wrong, v.numbers).any()), holders[-1])
    sentence = f"What it reads seems right, but {_called(last)} ends up in a wrong result."
    return _at(last.statement, f"{sentence} A step may be missing, here or after it.")


def _lead_to_shape(run: TracedCase, output: ExpectedOutput, actual: np.ndarray) -> Location | None:
    """Return the lead for an output of the wrong shape: where that shape first arose."""
    if not (holders := _holders(run, actual)):
        return None
    extra = actual.ndim - output.expected.ndim

    def is_misshapen(value: TracedValue) -> bool:
        """Say whether a value has the output's shape, or the output's extra axes."""
        assert run.known
        if value.shape is None or value.shape in run.known.shapes:
            return False
        has_extra = len(value.shape) >= actual.ndim and value.shape[:extra] == actual.shape[:extra]
        return has_extra if extra > 0 else value.shape == actual.shape

    first = _first(run, _ancestors(holders[:1], is_misshapen))
    assert first
    sentence = f"{_called(first)} has the shape {first.shape or ()}, and the wrong shape of the "
    return _at(first.statement, f"{sentence}result follows from it.")


def _lead_to_exception(run: TracedCase) -> Location | None:
    """Return the earlier value that seems to have caused an exception, or the line that raised."""
    trace = run.trace
    if not trace.raised_in:
        # The code that calls the answer raised, and so has refused what the answer returned.
        if not (trace.last and trace.last.is_return):
            return None
        return replace(trace.last.place, message="What this returns is refused.", basis="error")
    leads_to = f"and leads to the error on line {trace.raised_in.place.line}."
    if _WANTS_AN_INTEGER.search(run.marked.message):
        numbers = _ancestors(
            [value for value in trace.reading if value.shape is None and value.is_float],
            lambda value: value.shape is None and value.is_float,
        )
        if first := _first(run, numbers):
            return _at(first.statement, f"{_called(first)} is a float, {leads_to}")
    return replace(trace.raised_in.place, message="The error is raised here.", basis="error")


def _called(value: TracedValue) -> str:
    return value.name or ("what it returns" if value.statement.is_return else "what it passes on")


def _at(statement: Statement, sentence: str) -> Location:
    place = statement.place
    columns = len(place.code) - len(place.code.lstrip()), len(place.code)
    sentence = f"W{sentence[1:]}" if sentence.startswith("what it") else sentence
    return replace(place, message=f"Start here. {sentence}", columns=columns, basis="value")


def _first_difference(value: TracedValue, output: ExpectedOutput, actual: np.ndarray) -> str:
    """Return a line such as "v[0]   yours 0.02298   expected 0.02898"."""
    index = tuple(np.argwhere(output.errors(actual) > 1)[0].tolist())
    yours, expected = tell_apart(actual[index].item(), output.expected[index].item())
    place = f"[{', '.join(map(str, index))}]" if index else ""
    return f"{value.name or 'result'}{place}   yours {yours}   expected {expected}"
