"""Write a problem's `cases.json` from its generator and its reference, keeping the author's own."""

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

FOUND_BY_ATTACK = "attack-"  # begins the name of such a case
KEPT_WITHIN = 0.01  # of the tolerance: last bits differ between processors
_INPUT_KEPT_WITHIN = 1e-13  # relative, for the same reason
_AUTO_KEPT_WITHIN = 3  # times, for the same reason
_LINE = 100


@dataclass(frozen=True)
class Written:
    text: str
    cases: list[Case]
    by_hand: int
    dropped: list[str]  # that an attack once found, and that the problem no longer allows


def regenerate(judge: Judge, problem: Problem) -> Written:
    """What `cases.json` should hold now."""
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
    inputs = {case.name: _steady_input(problem, case, before.get(case.name)) for case in drawn}
    order = list(problem.groups)
    cases = sorted((inputs | by_hand).values(), key=lambda case: order.index(case.group))
    cases = loaded.oracle.answer(cases)
    cases = [_steady_answer(loaded, case, before.get(case.name)) for case in cases]
    written = [entry_for(case, generated=case.name not in by_hand) for case in cases]
    return Written(layout({"format": 1, "cases": written}) + "\n", cases, len(by_hand), dropped)


def write(problem: Problem, written: Written) -> bool:
    """Says whether the file changed."""
    path, data = problem.cases.path, written.text.encode()
    if path.exists() and path.read_bytes() == data:
        return False
    write_atomically(path, data)
    return True


def entry_for(case: Case, *, generated: bool = False) -> dict[str, Any]:
    entry = {"name": case.name, "group": case.group, "input": to_json(case.input)}
    mark = {"generated": _checksum(entry)} if generated else {}
    return {
        "name": case.name,
        "group": case.group,
        **mark,
        **entry,
        **({} if case.tolerance is None else {"tolerance": case.tolerance}),
        **({"varies": True} if case.varies else {}),
        "expected": to_json(case.expected),
    }


def _checksum(entry: dict[str, Any]) -> str:
    """Blind to how the file is formatted, and to 1 written for 1.0."""
    text = json.dumps([entry["name"], entry["group"], entry["input"]], sort_keys=True)
    numbers_alike = json.loads(
        text, parse_float=lambda x: int(f) if (f := float(x)).is_integer() else f
    )
    return hashlib.sha256(json.dumps(numbers_alike).encode()).hexdigest()[:8]


def _as_stored(problem: Problem, entry: dict[str, Any] | None) -> Case | None:
    try:
        return typed_case(problem, entry) if entry else None
    except DataError:  # the types have changed since
        return None


def _is_allowed(loaded: LoadedProblem, entry: dict[str, Any]) -> bool:
    case = _as_stored(loaded.problem, entry | {"expected": None})
    return case is not None and not loaded.rules.broken_constraint(case.input)


def _steady_input(problem: Problem, case: Case, entry: dict[str, Any] | None) -> Case:
    stored = _as_stored(problem, entry)
    return (
        replace(case, input=stored.input)
        if stored and nearly_equal(case.input, stored.input)
        else case
    )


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


def _steady_answer(loaded: LoadedProblem, case: Case, entry: dict[str, Any] | None) -> Case:
    stored = _as_stored(loaded.problem, entry)
    if stored and _is_near(case.tolerance, stored.tolerance):
        case = replace(case, tolerance=stored.tolerance)
    if (
        stored
        and stored.expected is not None
        and loaded.distance(case, stored.expected) <= KEPT_WITHIN
    ):
        return replace(case, expected=stored.expected)
    return case


def _is_near(new: dict[str, float] | None, old: dict[str, float] | None) -> bool:
    if not new or not old or new.keys() != old.keys():
        return False
    return all(1 / _AUTO_KEPT_WITHIN <= new[key] / old[key] <= _AUTO_KEPT_WITHIN for key in new)


def layout(data: Any, indent: int = 0, lead: int = 0) -> str:
    """JSON for a diff: what fits stays on one line, and a row of numbers is never split."""
    flat = json.dumps(data, allow_nan=False, ensure_ascii=False)
    items = (
        list(data.values()) if isinstance(data, dict) else data if isinstance(data, list) else []
    )
    is_row = not isinstance(data, dict) and not any(isinstance(i, dict | list) for i in items)
    if is_row or indent + lead + len(flat) < _LINE:
        return flat
    pad = " " * (indent + 1)
    if isinstance(data, dict):
        keys = [f"{json.dumps(key, ensure_ascii=False)}: " for key in data]
        brackets = "{}"
    else:
        keys, brackets = [""] * len(items), "[]"
    lines = (
        pad + key + layout(i, indent + 1, len(key)) for key, i in zip(keys, items, strict=True)
    )
    return brackets[0] + "\n" + ",\n".join(lines) + "\n" + " " * indent + brackets[1]
