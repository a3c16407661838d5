"""Write a problem's `cases.json` from its generator and its reference.

An *entry* is a case as the file holds it. A generated entry has a checksum under "generated". An
entry without a matching checksum was added or edited by hand, and its input is kept.
"""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.grading.suite import LoadedProblem
from grader.judge import Judge
from grader.model.files import write_atomically
from grader.model.values import leaves_agree, plain, to_json
from grader.pack.cases import Case, read_entries, stored_case, typed_case
from grader.pack.data import DataError
from grader.pack.problem import Problem

FOUND_BY_ATTACK = "attack-"  # begins the name of a case that `grade verify --add` stored

# The last bits of a float differ between processors. So that `cases.json` does not change from one
# machine to the next, a stored value is kept if the new one is this close. Tighter limits cause
# needless diffs, and looser ones hide real changes.
KEPT_WITHIN = 0.01  # for an expected result, in tolerances
_INPUT_KEPT_WITHIN = 1e-13  # for an input, as a relative error
_AUTO_KEPT_WITHIN = 3  # for an "auto" tolerance, as a factor either way

_LINE_WIDTH = 100


@dataclass(frozen=True)
class CasesFile:
    """The contents of a regenerated `cases.json`."""

    text: str
    cases: list[Case]
    by_hand: int  # how many of the cases did not come from the generator
    dropped: list[str]  # the names of `attack-` cases that the types or the rules do not allow


def regenerate(judge: Judge, problem: Problem) -> CasesFile:
    """Run the generator and the reference, and return what `cases.json` should hold.

    Nothing is written. A case made by hand takes the place of a generated one with the same name.
    """
    loaded = judge.load(problem.slug)
    entries = read_entries(problem) if problem.cases.exists() else []
    before = {entry["name"]: entry for entry in entries}
    by_hand, dropped = {}, []
    for index, entry in enumerate(entries):
        if entry.get("generated") != _checksum(entry):
            if entry["name"].startswith(FOUND_BY_ATTACK) and not _is_allowed(loaded, entry):
                dropped.append(entry["name"])
                continue
            case = stored_case(problem, index, entry | {"expected": None})
            if broken := loaded.rules.broken_constraint(case.input):
                raise problem.cases.error(f"the case {case.name} breaks a constraint: {broken}")
            by_hand[case.name] = case

    drawn = []
    if problem.generator.exists():
        drawn = loaded.oracle.draw("stored", problem.seed)
    elif len(by_hand) + len(dropped) < len(entries):
        advice = 'Restore it, or take "generated" off the cases that you want to keep.'
        raise problem.generator.error("is missing, and stored cases came from it", advice)
    for name, count in Counter(case.name for case in drawn).items():
        if count > 1:
            raise problem.generator.error(f"two cases are called {name}")
    inputs = {case.name: _with_stored_input(problem, case, before.get(case.name)) for case in drawn}
    order = list(problem.groups)
    cases = sorted((inputs | by_hand).values(), key=lambda case: order.index(case.group))
    cases = loaded.oracle.answer(cases)
    cases = [_with_stored_answer(loaded, case, before.get(case.name)) for case in cases]
    written = [entry_for(case, generated=case.name not in by_hand) for case in cases]
    return CasesFile(layout({"format": 1, "cases": written}) + "\n", cases, len(by_hand), dropped)


def write(problem: Problem, written: CasesFile) -> bool:
    """Write `cases.json` if its contents differ, and say whether they did."""
    path, data = problem.cases.path, written.text.encode()
    if path.exists() and path.read_bytes() == data:
        return False
    write_atomically(path, data)
    return True


def entry_for(case: Case, *, generated: bool = False) -> dict[str, Any]:
    """Return a case as an entry of `cases.json`.

    generated: add the checksum that lets `regenerate` replace the entry.
    """
    entry = {"name": case.name, "group": case.group, "input": to_json(case.input)}
    checksum = {"generated": _checksum(entry)} if generated else {}
    return {
        # These two are repeated from `entry`, so that they come before "generated" in the file.
        "name": case.name,
        "group": case.group,
        **checksum,
        **entry,
        **({} if case.tolerance is None else {"tolerance": case.tolerance}),
        **({"varies": True} if case.varies else {}),
        "expected": to_json(case.expected),
    }


def _checksum(entry: dict[str, Any]) -> str:
    """Return a hash of an entry's name, group and input, ignoring layout and 1 versus 1.0."""
    text = json.dumps([entry["name"], entry["group"], entry["input"]], sort_keys=True)
    normalised = json.loads(text, parse_float=_int_if_whole)
    return hashlib.sha256(json.dumps(normalised).encode()).hexdigest()[:8]


def _int_if_whole(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() else number


def _as_stored(problem: Problem, entry: dict[str, Any] | None) -> Case | None:
    """Return an entry as a case, or None if there is no entry or it does not fit the types."""
    try:
        return typed_case(problem, entry) if entry else None
    except DataError:  # The declared types have changed since the entry was written.
        return None


def _is_allowed(loaded: LoadedProblem, entry: dict[str, Any]) -> bool:
    """Say whether an entry's input fits the problem's types and rules."""
    case = _as_stored(loaded.problem, entry | {"expected": None})
    return case is not None and not loaded.rules.broken_constraint(case.input)


def _with_stored_input(problem: Problem, case: Case, entry: dict[str, Any] | None) -> Case:
    """Return the case with the entry's input, if that is nearly equal to its own."""
    stored = _as_stored(problem, entry)
    if stored and nearly_equal(case.input, stored.input):
        return replace(case, input=stored.input)
    return case


def nearly_equal(new: Any, old: Any) -> bool:
    """Say whether two inputs are the same, but for the last bits of their floats."""
    return leaves_agree(_is_nearly_equal_leaf, plain(new), plain(old))


def _is_nearly_equal_leaf(new: Any, old: Any) -> bool:
    if new is None or old is None:
        return new is old
    if not isinstance(new, np.ndarray | float):
        return bool(new == old)
    if np.shape(new) != np.shape(old) or np.asarray(new).dtype.kind != "f":
        return bool(np.array_equal(new, old))
    return bool(np.allclose(new, old, rtol=_INPUT_KEPT_WITHIN, atol=0, equal_nan=True))


def _with_stored_answer(loaded: LoadedProblem, case: Case, entry: dict[str, Any] | None) -> Case:
    """Return the case with the entry's tolerance and answer, each if it is close to its own."""
    stored = _as_stored(loaded.problem, entry)
    if stored and _are_tolerances_near(case.tolerance, stored.tolerance):
        case = replace(case, tolerance=stored.tolerance)
    if (
        stored
        and stored.expected is not None
        and loaded.distance(case, stored.expected) <= KEPT_WITHIN
    ):
        return replace(case, expected=stored.expected)
    return case


def _are_tolerances_near(new: dict[str, float] | None, old: dict[str, float] | None) -> bool:
    if not new or not old or new.keys() != old.keys():
        return False
    return all(1 / _AUTO_KEPT_WITHIN <= new[key] / old[key] <= _AUTO_KEPT_WITHIN for key in new)


def layout(data: Any, indent: int = 0, lead: int = 0) -> str:
    """Format JSON for readable diffs. A flat list, or anything that fits, stays on one line.

    indent: how many spaces the value's first line is indented by.
    lead: how many further characters come before the value on that line.
    """
    flat = json.dumps(data, allow_nan=False, ensure_ascii=False)
    if isinstance(data, dict):
        items = list(data.values())
        keys = [f"{json.dumps(key, ensure_ascii=False)}: " for key in data]
        opening, closing = "{", "}"
    elif isinstance(data, list) and any(isinstance(item, dict | list) for item in data):
        items = data
        keys = [""] * len(items)
        opening, closing = "[", "]"
    else:
        return flat
    if indent + lead + len(flat) < _LINE_WIDTH:
        return flat
    pad = " " * (indent + 1)
    lines = (
        pad + key + layout(item, indent + 1, len(key))
        for key, item in zip(keys, items, strict=True)
    )
    return opening + "\n" + ",\n".join(lines) + "\n" + " " * indent + closing
