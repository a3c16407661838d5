"""The JSON Schemas of `problem.toml`, `mistakes.toml`, `cases.json` and the report.

Only the judge checks files against them. jsonschema is imported on first use, so that the fork
server, which imports this package for a pack's types, does not load it.
"""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

SchemaName = Literal["problem", "mistakes", "cases", "report"]


@cache
def _validator(name: SchemaName) -> "Draft202012Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(json.loads(Path(__file__).with_name(f"{name}.json").read_bytes()))


def prepare() -> None:
    """Load every schema in advance, so that the first check does not have to wait."""
    for name in get_args(SchemaName):
        _validator(name)


def violation(name: SchemaName, document: object) -> "ValidationError | None":
    """Return the most relevant way in which the document breaks the schema, or None if it fits."""
    from jsonschema.exceptions import best_match

    error: ValidationError | None = best_match(_validator(name).iter_errors(document))
    return error
