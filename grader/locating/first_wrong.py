"""Find where a run's numbers first go wrong, by comparing its values with the right solutions'.

A value is *confirmed* if a right solution computes it too. The walk starts at what is known to be
wrong, which is an output. It goes back through the values that each one was computed from, and
stops at any that is confirmed. The earliest value that it passes is the *suspect*. Several cases
are traced, and they vote.

An unconfirmed value may be an honest step that no right solution happens to take. Its statement is
*excused* if it also leads to a right value, on this case or on one that passes.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from grader.grading.compare import ExpectedOutput, tell_apart
from grader.grading.marking import CaseVerdict, PreparedCase
from grader.locating.trace import KnownValues, Statement, Trace, TracedValue
from grader.model.report import Location, Verdict
from grader.model.values import part_at, plain

_WANTS_AN_INTEGER = re.compile(r"\bintegers?\b|\bints\b")
_MOST_OUTPUTS = 12  # wrong ones that are looked for among the values
_MOST_OTHER_LINES = 3
_MORE = "There may be more faults below it."


@dataclass(frozen=True)
class TracedCase:
    """One run of the learner's code, with its verdict and the right values for its case."""

    case: PreparedCase
    marked: CaseVerdict
    trace: Trace
    known: KnownValues | None  # None if the pack has no solutions, or many results are right


class _WrongOutput(NamedTuple):
    expected: ExpectedOutput
    actual: np.ndarray
    holders: list[TracedValue]  # as `_holders` finds them


class Lead(NamedTuple):
    """A line that the trace points to.

    is_firm: the fault certainly arises there, even if an edit elsewhere can make up for it.
    """

    location: Location
    is_firm: bool = False


def lead(runs: Sequence[TracedCase]) -> Lead | None:
    """Return the line that most of the failing runs point to, or None if none points anywhere."""
    excused = _excused(runs)
    leads = [found for run in runs if run.marked.failed and (found := _lead(run, excused))]
    votes = Counter(each.location.place for each in leads)
    return max(
        leads, key=lambda each: (votes[each.location.place], -each.location.line), default=None
    )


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
            harmless = _ancestors(right, lambda _: True)
            unknown = {value.statement for value in values if not known.has(value)}
            confirmed |= {value.statement for value in right} - unknown
            for statement in {value.statement for value in harmless if not known.has(value)}:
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
    """Return the one of these values that the run computed first."""
    wanted = set(values)
    return next((value for value in run.trace.values if value in wanted), None)


def _lead(run: TracedCase, excused: set[Statement]) -> Lead | None:
    """Return the line that one failing run points to, according to how it failed."""
    if run.marked.verdict is not Verdict.WA:
        return _lead_to_exception(run)
    if not run.known or not run.trace.last:  # If only the traced run raised, it was cut short.
        return None
    result = plain(run.marked.actual)
    wrong: list[_WrongOutput] = []
    for output in run.case.expectation.outputs:
        actual = part_at(result, output.path)
        if not isinstance(actual, np.ndarray | int | float):
            return None
        actual = np.asarray(actual)
        if actual.shape != output.expected.shape:
            return _lead_to_shape(run, output, actual)
        if output.largest_error(actual) > 1 and len(wrong) < _MOST_OUTPUTS:
            # Autograd's gradients are not among the code's values. Looking for one that is all
            # zeros would find any tensor of zeros with its shape, and blame that line.
            is_gradient = run.case.has_gradients and output.path[0] == "grads"
            wrong.append(_WrongOutput(output, actual, [] if is_gradient else _holders(run, actual)))
    return _lead_to_numbers(run, wrong, excused) if wrong else None


def _holders(run: TracedCase, actual: np.ndarray) -> list[TracedValue]:
    """Return the values that are an output, or a part of it that was written in place."""
    numbers = actual.astype(np.float64).ravel()
    whole = [
        value
        for value in run.trace.values
        if value.shape in (actual.shape, None) and np.array_equal(value.numbers, numbers, True)
    ]
    return whole or [
        value
        for value in run.trace.values
        if value.numbers.any() and value.is_float and np.isin(value.numbers, numbers).all()
    ]


def _suspect(
    run: TracedCase, holders: Sequence[TracedValue], excused: set[Statement]
) -> TracedValue | None:
    """Return the earliest unconfirmed value on the way to a wrong output, if there is any."""
    if not (known := run.known):
        return None
    # An output that the code never holds, such as a gradient, may come from any of its values.
    starts = holders or run.trace.values
    walked = _ancestors(starts, lambda value: not value.is_float or not known.has(value))
    unconfirmed = [value for value in walked if value.is_float and not known.has(value)]
    not_finite = [value for value in unconfirmed if not np.isfinite(value.numbers).all()]
    held = set(holders)
    suspects = [value for value in unconfirmed if value.statement not in excused or value in held]
    return _first(run, [*suspects, *not_finite])


def _lead_to_numbers(
    run: TracedCase, wrong: Sequence[_WrongOutput], excused: set[Statement]
) -> Lead | None:
    """Return the lead for outputs of the right shape and the wrong values."""
    # Outputs that the code holds in a value are the better evidence.
    held = [each for each in wrong if each.holders] or wrong[:1]
    suspects = {
        _suspect(run, each.holders, excused) or _last_written(each): each for each in held[::-1]
    }
    if not (suspect := _first(run, filter(None, suspects))):
        return None
    holders = suspects[suspect].holders
    # A module's starting weights are chosen where they are stored, whatever helper makes them.
    stored = [value for value in holders if value.name.startswith("self.")]
    is_from_nothing = not any(each.shape and _is_telling(each) for each in suspect.sources)
    if is_stored := bool(stored and is_from_nothing and suspect.statement != stored[-1].statement):
        suspect = stored[-1]
    sentence = f"{_called(suspect)} is the first value that no right solution has"
    known_wrong = {value for each in wrong for value in each.holders}
    if (right := _last_right(run, suspect, known_wrong)) and right != suspect.name:
        # The value is not called right, since it may match another step than the learner intended.
        sentence = f"{right} matches a step of a right solution, and "
        sentence += f"{_called(suspect)} is the first value that does not"
    differences = [
        _first_difference(suspect, each)
        for each in wrong
        if suspect in each.holders and (suspect.shape or ()) == each.actual.shape
    ]
    advice = _MORE
    if run.known and run.known.has(suspect):
        sentence = f"{_called(suspect)} goes into the result, but is not yet what belongs there"
        advice = "A step may be missing here or after it."
    if differences:  # The case is named, since the report may show the inputs of another.
        sentence += f":\n    {differences[0]}   (case {run.case.case.name})\n{advice}"
    else:
        sentence += f". {advice}"
    return Lead(_at(suspect.statement, sentence), is_firm=is_stored)


def _last_right(run: TracedCase, suspect: TracedValue, wrong: set[TracedValue]) -> str:
    """Return the name of a confirmed value that the suspect uses, or of the latest before it."""
    earlier = [
        value for value in run.trace.values[: run.trace.values.index(suspect)] if value.shape
    ]
    for value in (*reversed(suspect.sources), *reversed(earlier)):
        is_right = value not in wrong and run.known and run.known.has(value)
        if value.name and _is_telling(value) and is_right:
            return value.name
    return ""


def _last_written(wrong: _WrongOutput) -> TracedValue | None:
    """Return the last value to write a wrong cell of an output, when nothing before it is wrong."""
    cells = wrong.actual[wrong.expected.errors(wrong.actual) > 1]
    for value in reversed(wrong.holders):
        if (value.name or value.statement.is_return) and np.isin(cells, value.numbers).any():
            return value
    return None


def _lead_to_shape(run: TracedCase, output: ExpectedOutput, actual: np.ndarray) -> Lead | None:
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
    location = _at(first.statement, f"{sentence}result follows from it.")
    return Lead(location, is_firm=extra > 0 and first is not holders[0])


def _lead_to_exception(run: TracedCase) -> Lead | None:
    """Return the earlier value that seems to have caused an exception, or the line that raised."""
    trace = run.trace
    if not trace.raised_in:
        # The code that calls the answer raised, and so has refused what the answer returned.
        if not (trace.last and trace.last.is_return):
            return None
        return Lead(_at(trace.last, "What this returns is not what the problem asks for."))
    error = run.marked.message.partition("\n")[0]
    leads_to = f"and leads to the error on line {trace.raised_in.place.line}."
    if _WANTS_AN_INTEGER.search(error):
        numbers = _ancestors(
            [value for value in trace.reading if value.shape is None and value.is_float],
            lambda value: value.shape is None and value.is_float,
        )
        if first := _first(run, numbers):
            location = _at(first.statement, f"{_called(first)} is a float, {leads_to}")
            later = {v.statement: v for v in trace.values if v in numbers}
            others = (
                replace(statement.place, message=f"{_called(value)} is a float too.")
                for statement, value in later.items()
                if statement != first.statement
            )
            return Lead(replace(location, others=tuple(islice(others, _MOST_OTHER_LINES))))
    return Lead(replace(trace.raised_in.place, message=error, basis="error"))


def _called(value: TracedValue) -> str:
    return value.name or ("what it returns" if value.statement.is_return else "what it passes on")


def _at(statement: Statement, sentence: str) -> Location:
    place = statement.place
    columns = len(place.code) - len(place.code.lstrip()), len(place.code)
    sentence = f"W{sentence[1:]}" if sentence.startswith("what it") else sentence
    return replace(place, message=f"Start here. {sentence}", columns=columns, basis="value")


def _first_difference(value: TracedValue, wrong: _WrongOutput) -> str:
    """Return a line such as "v[0]   yours 0.02298   expected 0.02898"."""
    output, actual, _ = wrong
    index = tuple(np.argwhere(output.errors(actual) > 1)[0].tolist())
    yours, expected = tell_apart(actual[index].item(), output.expected[index].item())
    place = f"[{', '.join(map(str, index))}]" if index else ""
    return f"{value.name or 'result'}{place}   yours {yours}   expected {expected}"
