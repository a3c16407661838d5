"""Read a problem's `cases.json`."""

import json
from dataclasses import dataclass
from typing import Any

from grader.model import schemas
from grader.model.values import Value
from grader.pack.data import DataError, typed
from grader.pack.problem import Problem


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    """One input and its expected result, with the dtypes that the problem declares."""

    name: str
    group: str
    input: dict[str, Value]
    expected: Value = None  # None until the reference has answered it
    tolerance: dict[str, float] | None = None  # for each output, if the tolerance is "auto"
    # For a random problem: the reference's results differ so much from call to call that an answer
    # which always gives the same result must be wrong.
    varies: bool = False


def read_entries(problem: Problem) -> list[dict[str, Any]]:
    """Return the cases as raw JSON, checked against the schema. Raises PackError."""
    file = problem.cases
    try:
        document = json.loads(
            file.text(), parse_constant=_reject_constant, object_pairs_hook=_dict_without_duplicates
        )
    except (ValueError, RecursionError) as error:
        raise file.error(f"is not valid JSON: {error}") from None
    if violation := schemas.violation("cases", document):
        # Other messages quote the offending value, which may be a hidden case.
        if violation.validator in ("required", "additionalProperties", "const"):
            raise file.error(f"at {violation.json_path}: {violation.message}")
        rule = f"{violation.validator} must be {violation.validator_value}"
        raise file.error(f"at {violation.json_path}: {rule}")
    entries: list[dict[str, Any]] = document["cases"]
    names = set()
    for index, entry in enumerate(entries):
        if entry["name"] in names:
            raise file.error(f"at $.cases[{index}]: an earlier case has the same name")
        names.add(entry["name"])
    return entries


def typed_case(problem: Problem, entry: dict[str, Any]) -> Case:
    """Convert a case in JSON to the problem's types. Raises DataError if it does not fit."""
    if entry["group"] not in problem.groups:
        raise DataError(("group",), f"{entry['group']!r} is not declared in problem.toml")
    sizes: dict[str, int] = {}
    inputs = problem.typed_input(entry["input"], sizes)
    expected = entry.get("expected")
    if expected is not None:
        expected = typed(problem.result, expected, ("expected",), sizes)
    tolerance = entry.get("tolerance") if problem.epsilon else None
    return Case(
        entry["name"], entry["group"], inputs, expected, tolerance, entry.get("varies", False)
    )


def stored_case(problem: Problem, index: int, entry: dict[str, Any]) -> Case:
    """Convert the entry at `index` of `cases.json`. Raises a PackError that names its place."""
    try:
        return typed_case(problem, entry)
    except DataError as error:
        raise problem.cases.error(
            f"at $.cases[{index}]: {error}", f"The case is {entry['name']}."
        ) from None


def load_cases(problem: Problem) -> list[Case]:
    """Return the stored cases. Raises PackError if one is invalid or has no expected result."""
    cases = [stored_case(problem, i, entry) for i, entry in enumerate(read_entries(problem))]
    for index, case in enumerate(cases):
        if case.expected is None or (problem.epsilon and case.tolerance is None):
            lacking = "expected value" if case.expected is None else "tolerance"
            raise problem.cases.error(
                f"at $.cases[{index}]: no {lacking}. `grade cases {problem.slug}` fills it in"
            )
    return cases


def _reject_constant(constant: str) -> None:
    """Refuse a bare NaN or Infinity, which Python's parser accepts although JSON does not."""
    raise ValueError(f'{constant} must be written "inf", "-inf" or "nan", in quotes')


def _dict_without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"one object has the key {key!r} twice")
        found[key] = value
    return found
