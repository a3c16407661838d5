"""The examples that a statement prints: fenced TOML blocks, each named for its case."""

import re
import tomllib
from typing import Any

from grader.pack.cases import Case, typed_case
from grader.pack.data import DataError
from grader.pack.problem import EXAMPLES, Problem

_BLOCK = re.compile(r"^```toml[ \t]+(\S[^\n]*?)[ \t]*\n(.*?)^```", re.MULTILINE | re.DOTALL)


def printed_examples(problem: Problem) -> list[Case]:
    file = problem.statement
    cases = []
    for name, block in _BLOCK.findall(file.text()):
        try:
            inputs: dict[str, Any] = tomllib.loads(block)
            if "result" not in inputs:
                raise DataError(("result",), "is missing")
            entry = {"name": name, "group": EXAMPLES, "expected": inputs.pop("result")}
            cases.append(typed_case(problem, entry | {"input": inputs}))
        except (tomllib.TOMLDecodeError, DataError) as error:
            raise file.error(f"in {name}: {error}") from None
    return cases
