"""Produce the text of a new problem's manifest, generator and rules."""

import json
from collections.abc import Sequence
from itertools import groupby
from pprint import pformat
from typing import Any

from grader.authoring.from_file.constraints import Constraint
from grader.authoring.from_file.interface import Interface
from grader.authoring.new import title_of
from grader.drawing.slots import slot_name
from grader.model.values import Path, to_json
from grader.pack.cases import Case
from grader.pack.problem import EXAMPLES
from grader.pack.toml_text import inline, listed, pairs
from grader.pack.types import written_type

RECORDED = "recorded calls"  # the group of the calls that the author's tests made
HIDDEN = ("magnitudes", "random")  # the groups whose cases a learner does not see
EXAMPLES_FILE = "data/examples.json"
_LINE_WIDTH = 100
_GENERATOR = '''\
"""Inputs, as (group, name, arguments): those drawn from the types, and any of your own."""

{json}from collections.abc import Iterator
{path}
from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case
{examples}

def stored(rng: Generator) -> Iterator[Case]:
{example}    yield from from_types(rng{arguments})


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng{arguments})
'''
_READ_EXAMPLES = f"""
# Small inputs that the reference accepts. They settle whatever the types leave open.
EXAMPLES = json.loads(Path("{EXAMPLES_FILE}").read_text(encoding="utf-8"))
"""
_RULES = '''\
"""The constraints, in NumPy. The cases that are drawn from the types keep to them."""

from typing import Any

import numpy as np

from grader.generating import {imported}


def validate(inputs: dict[str, Any]) -> None:
{checks}'''
_UNFAIRNESS = """

def unfairness(inputs: dict[str, Any]) -> str | None:
{checks}    return None
"""
_NO_TIES = """\
    # If the statement comes to say how ties are broken, delete this.
    for path in {paths!r}:
        if any(map(has_ties, values_at(inputs, *path))):
            return f"{{path[-1]}} has a tie, which right answers may break either way"
"""
_ONLY_RECORDED = """\
    # Another sequence could leave out a step that the rest relies on, such as loading the weights.
    recorded = [
{outlines}    ]
    if [sorted([*call, *call.get("_set", ())]) for call in inputs["calls"]] not in recorded:
        return "the examples make no such sequence of calls"
"""


def manifest(
    slug: str, interface: Interface, groups: Sequence[str], settings: dict[str, Any]
) -> str:
    """Return the text of `problem.toml`.

    groups: those besides the examples.
    settings: further keys, such as `tolerance`.
    """
    constructor = interface.calling.constructor
    declared = (
        {"name": n} | ({"hidden": True} if n in HIDDEN else {}) for n in (EXAMPLES, *groups)
    )
    names = interface.names
    compared = {"changes": interface.changes, "gradients": interface.gradients}
    forward = [
        name for name, *rest in interface.parameters if not rest and name not in (constructor or ())
    ]
    lines = [
        "format = 1",
        f"title = {inline(title_of(slug))}",
        f"function = {inline(names if names[1:] else names[0])}",
        f"arguments = {listed(_arguments(interface, forward, constructor or ()))}",
        f"result = {inline(written_type(interface.result))}",
        *pairs({key: value for key, value in compared.items() if value} | settings),
        "hints = []",
        f"groups = {listed(declared)}",
    ]
    if constructor is not None:
        others = [name for name in interface.inputs.fields if name not in constructor]
        lines += [
            "",
            "[class]",
            f"arguments = {listed(_arguments(interface, constructor, others))}",
        ]
        tables = {key: value for key, value in interface.module.items() if isinstance(value, dict)}
        lines += pairs({key: value for key, value in interface.module.items() if key not in tables})
        for key, table in tables.items():
            lines += ["", f"[class.{key}]", *pairs(table)]
    return "\n".join(lines) + "\n"


def _arguments(
    interface: Interface, order: Sequence[Any], others: Sequence[str]
) -> list[dict[str, Any]]:
    """Return the entries of one `arguments` list.

    order: the names of the function's parameters, some of which may never be passed.
    others: the names that belong in the other list, if the answer is a module.
    """
    fields, entries, is_keyword = interface.inputs.fields, [], False
    for name in dict.fromkeys([*order, *(each for each in fields if each not in others)]):
        parameter = interface.parameters.get((name,))
        # An argument that follows one which is never passed can only be passed by name.
        is_keyword |= name not in fields or not parameter or parameter.is_keyword
        if name in fields:
            declared = written_type(fields[name])
            # A constructor's int is a size of its own name already.
            is_own_size = declared == {"size": name} and name in (
                interface.calling.constructor or ()
            )
            entry = {"name": name, "type": "int" if is_own_size else declared}
            if name in interface.defaults:
                entry["default"] = interface.defaults[name]
            entries.append(
                entry | ({"keyword": True} if is_keyword and not interface.calling.driver else {})
            )
    return entries


def rules(
    constraints: Sequence[Constraint], without_ties: Sequence[Path], replays: Sequence[Any]
) -> str:
    """Return the text of `rules.py`.

    without_ties: the arrays for which to refuse equal entries along an axis.
    replays: for a replayed object, the `calls` of each example.
    """
    paths = list(dict.fromkeys(each.path for each in constraints))
    ordered = sorted(constraints, key=lambda each: paths.index(each.path))
    checks = ""
    for path, group in groupby(ordered, key=lambda each: each.path):
        last = str(path[-1])
        name = last if last.isidentifier() and last not in ("inputs", "np") else "value"
        checks += f"    for {name} in values_at(inputs, {json.dumps(path)[1:-1]}):\n"
        for each in group:
            check, words = (
                f"        assert {each.pattern.test.format(name)}",
                json.dumps(each.words),
            )
            is_long = len(f"{check}, {words}") > _LINE_WIDTH
            checks += (
                f"{check}, (\n            {words}\n        )\n"
                if is_long
                else f"{check}, {words}\n"
            )
    imported = "has_ties, values_at" if without_ties else "values_at"
    text = _RULES.format(imported=imported, checks=checks or '    """No constraint is known."""\n')
    unfair = _NO_TIES.format(paths=list(without_ties)) if without_ties else ""
    if replays:
        outlines = ([sorted([*call, *call.get("_set", ())]) for call in each] for each in replays)
        lines = dict.fromkeys(f"        {json.dumps(each)},\n" for each in outlines)
        unfair += _ONLY_RECORDED.format(outlines="".join(lines))
    return text + (_UNFAIRNESS.format(checks=unfair) if unfair else "")


def generator(interface: Interface, example: Case | None, *, has_examples: bool) -> str:
    """Return the text of `generate.py`.

    example: the case for the statement, to spell out, if one has been chosen.
    has_examples: whether there is an `EXAMPLES_FILE`.
    """
    choices = "".join(
        f", {slot_name(path)}={values!r}"
        for path, values in (interface.choices | interface.drawn_as).items()
    )
    lines = ""
    if example:
        items = ""
        for name, value in to_json(example.input).items():
            if name != "parameters":  # The judge draws the same ones again.
                lead = f'        "{name}": '
                width = _LINE_WIDTH - 1 - len(lead)  # One column is left for the comma.
                printed = pformat(value, width=width, compact=True, sort_dicts=False)
                items += lead + printed.replace("\n", "\n" + " " * len(lead)) + ",\n"
        lines = f'    example = {{\n{items}    }}\n    yield "{EXAMPLES}", "example-1", example\n'
    return _GENERATOR.format(
        json="import json\n" if has_examples else "",
        path="from pathlib import Path\n" if has_examples else "",
        examples=_READ_EXAMPLES if has_examples else "",
        example=lines,
        arguments=(", EXAMPLES" if has_examples else "") + choices,
    )
