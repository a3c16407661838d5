"""Read the examples that a statement prints: fenced TOML blocks, each named for its case."""

import re
import tomllib
from typing import Any

from grader.model.values import Array, Path, Value
from grader.pack.cases import Case, typed_case
from grader.pack.data import DataError
from grader.pack.problem import EXAMPLES, Problem

_BLOCK = re.compile(r"^```toml[ \t]+(\S[^\n]*?)[ \t]*\n(.*?)^```", re.MULTILINE | re.DOTALL)


def printed_examples(problem: Problem, stored: dict[str, Case]) -> list[Case]:
    """Return the statement's examples as cases. Raises PackError if one is malformed.

    stored: the stored cases by name. If an example gives only a tensor's shape, or leaves out a
        part that it may, the values come from the stored case of the same name.
    """
    file = problem.statement
    cases = []
    for name, block in _BLOCK.findall(file.text()):
        try:
            inputs: dict[str, Any] = tomllib.loads(block)
            if "result" not in inputs:
                raise DataError(("result",), "is missing")
            if case := stored.get(name):
                inputs = _with_arrays_restored(inputs, case.input | {"result": case.expected}, ())
                inputs = _merged_over(inputs, _omissible_parts(problem, case))
            entry = {"name": name, "group": EXAMPLES, "expected": inputs.pop("result")}
            cases.append(typed_case(problem, entry | {"input": inputs}))
        except (tomllib.TOMLDecodeError, DataError) as error:
            raise file.error(f"in {name}: {error}") from None
    return cases


def _with_arrays_restored(printed: Any, stored: Value, path: Path) -> Any:
    """Return the printed value, with the stored array in place of each `{shape = [...]}`."""
    match printed, stored:
        case {"shape": list(shape), **rest}, Array() as array if not rest:
            if tuple(shape) != array.shape:
                raise DataError(path, f"has the shape {list(array.shape)} in the stored case")
            return array
        case dict(), dict(items):
            return {
                key: _with_arrays_restored(v, items.get(key), (*path, key))
                for key, v in printed.items()
            }
        case list(), list(row) | tuple(row) if len(printed) == len(row):
            return [
                _with_arrays_restored(item, row[i], (*path, i)) for i, item in enumerate(printed)
            ]
    return printed


def _omissible_parts(problem: Problem, case: Case) -> dict[str, Any]:
    """Return the parts of a case that its example may leave out, as they would swamp it.

    These are a module's weights, `dout`, and every part of the result other than `out`.
    """
    if not problem.call:
        return {}
    drawn = {each.name: case.input[each.name] for each in problem.call.arguments if each.is_drawn}
    results = case.expected if isinstance(case.expected, dict) else {}
    parts = {key: results[key] for key in problem.call.settings["parts"] if key in results}
    return drawn | ({"result": parts} if parts else {})


def _merged_over(printed: Any, stored: Any) -> Any:
    """Return the printed value, with the keys that it lacks taken from `stored`, at any depth."""
    if not (isinstance(printed, dict) and isinstance(stored, dict)):
        return printed
    return stored | {key: _merged_over(item, stored.get(key)) for key, item in printed.items()}
