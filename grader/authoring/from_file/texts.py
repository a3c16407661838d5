"""Produce the text of each file of a problem that is made from an author's function."""

import ast
import json
import re
from collections.abc import Sequence
from pprint import pformat
from typing import Any

from grader.authoring.from_file.constraints import Constraint
from grader.authoring.from_file.signature import Signature
from grader.authoring.new import title_of
from grader.model.values import to_json
from grader.pack.cases import Case
from grader.pack.problem import EXAMPLES, Problem
from grader.pack.toml_text import example_block, inline, listed, pairs

HIDDEN = ("magnitudes", "random")  # the groups whose cases a learner does not see
_LINE_WIDTH = 100
_GENERATOR = '''\
"""Inputs, as (group, name, arguments): those drawn from the types, and any of your own."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case


def stored(rng: Generator) -> Iterator[Case]:
{example}    yield from from_types(rng{choices})


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng{choices})
'''
_RULES = '''\
"""The constraints, in NumPy. The cases that are drawn from the types keep to them."""

from typing import Any

import numpy as np


def validate(inputs: dict[str, Any]) -> None:
    for name, value in inputs.items():
        if isinstance(value, np.ndarray):
            assert value.size, f"{name} must not be empty"
            assert np.isfinite(value).all(), f"{name} must be finite"
'''
_NO_TIES = '''

def unfairness(inputs: dict[str, Any]) -> str | None:
    """If the statement comes to say how ties are broken, delete this."""
    for name, value in inputs.items():
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            for axis in range(value.ndim):
                if (np.diff(np.sort(value, axis), axis=axis) == 0).any():
                    return f"{name} has a tie, which right answers may break either way"
    return None
'''


def manifest(
    slug: str, signature: Signature, groups: Sequence[str], tolerance: float, changes_inputs: bool
) -> str:
    """Return the text of `problem.toml`.

    groups: those besides the examples.
    tolerance: both absolute and relative, or 0 for "auto".
    changes_inputs: whether an answer may change its arguments in place.
    """
    declared = (
        {"name": name} | ({"hidden": True} if name in HIDDEN else {})
        for name in (EXAMPLES, *groups)
    )
    lines = [
        "format = 1",
        f"title = {inline(title_of(slug))}",
        f"function = {inline(signature.answer.name)}",
        f"may_change_inputs = {inline(changes_inputs)}",
        f"arguments = {listed(signature.arguments)}",
        f"result = {inline(signature.result)}",
        f"tolerance = {inline({'atol': tolerance, 'rtol': tolerance} if tolerance else 'auto')}",
        "hints = []",
        f"groups = {listed(declared)}",
    ]
    if signature.module:
        tables = {k: v for k, v in signature.module.items() if isinstance(v, dict)}
        lines += ["", "[class]"]
        for key, value in signature.module.items():
            if key not in tables:
                lines.append(f"{key} = {listed(value) if key == 'arguments' else inline(value)}")
        for key, table in tables.items():
            lines += ["", f"[class.{key}]", *pairs(table)]
    return "\n".join(lines) + "\n"


def starter(signature: Signature) -> str:
    """Return the text of `starter.py`: the answer without its bodies, and what that still needs."""
    stub = _stub(signature, with_docstrings=True)
    parts = [*(_source(signature, each) for each in signature.needs), stub]
    names = {"torch", *re.findall(r"\w+", "".join(parts).replace(signature.docstring, ""))}
    imports = []  # those that the starter uses
    for each in ast.parse(signature.text).body:
        if isinstance(each, ast.Import | ast.ImportFrom):
            is_kept = getattr(each, "module", "") == "__future__"
            bound = ((alias, (alias.asname or alias.name).split(".")[0]) for alias in each.names)
            each.names = [alias for alias, name in bound if is_kept or name in {"*", *names}]
            imports += [ast.unparse(each)] if each.names else []
    return "\n\n\n".join(filter(None, ["\n".join(imports), *parts])) + "\n"


def rules(signature: Signature, constraints: Sequence[Constraint], has_no_ties: bool) -> str:
    """Return the text of `rules.py`.

    has_no_ties: add an `unfairness` that refuses float arrays with equal entries along an axis.
    """
    optional = {each["name"] for each in signature.inputs if "None" in str(each["type"])}
    names = dict.fromkeys(re.findall(r"\w+", " ".join(each.test for each in constraints)))
    given = [each["name"] for each in signature.inputs if each["name"] in names]
    # An argument called `inputs` is assigned last, because it shadows the dict of that name.
    lines = [f'    {n} = inputs["{n}"]\n' for n in sorted(given, key=lambda n: n == "inputs")]
    for each in constraints:
        absent = "".join(f"{name} is None or " for name in each.names if name in optional)
        check, words = f"    assert {absent}{each.test}", json.dumps(each.words)
        is_long = len(f"{check}, {words}") > _LINE_WIDTH
        lines.append(f"{check}, (\n        {words}\n    )\n" if is_long else f"{check}, {words}\n")
    text = _RULES
    if lines:
        text += "\n" + "".join(lines)
    if has_no_ties:
        text += _NO_TIES
    return text


def generator(signature: Signature, example: Case | None) -> str:
    """Return the text of `generate.py`. It spells out the example, if one has been chosen."""
    choices = "".join(f", {name}={values!r}" for name, values in signature.choices.items())
    lines = ""
    if example:
        items = ""
        for name, value in _example_input(example).items():
            lead = f'        "{name}": '
            width = _LINE_WIDTH - 1 - len(lead)  # One column is left for the comma.
            printed = pformat(value, width=width, compact=True, sort_dicts=False)
            items += lead + printed.replace("\n", "\n" + " " * len(lead)) + ",\n"
        lines = f'    example = {{\n{items}    }}\n    yield "{EXAMPLES}", "example-1", example\n'
    return _GENERATOR.format(example=lines, choices=choices)


def statement(
    signature: Signature,
    constraints: Sequence[str],
    example: Case,
    tolerance: float,
    problem: Problem,
) -> str:
    """Return the text of `statement.md`.

    constraints: each in words.
    tolerance: as for `manifest`.
    """
    names = "|".join(re.escape(each["name"]) for each in signature.inputs)
    # An argument's name at either end of a constraint is set as code.
    marked = (re.sub(rf"^({names})\b|\b({names})$", r"`\g<0>`", each) for each in constraints)
    requirements = [f"{each[0].upper()}{each[1:]}." for each in marked]
    if "magnitudes" in problem.groups:
        requirements.append("Floats may be very large or very small.")
    for part in ("parameters", "buffers"):
        held = (signature.module or {}).get(part, {})
        shapes = ", ".join(f"`{key}` {kind.partition(' ')[2]}" for key, kind in held.items())
        if held:
            requirements.append(f"The grader loads these {part}, by name: {shapes}.")
    if signature.module:
        mode = "`train` and `eval` mode" if "mode" in signature.module else "`eval` mode"
        requirements.append(f"The module is run in {mode}.")
    if not problem.may_change_inputs:
        requirements.append("Leave the arguments as they are.")
    if dtypes := sorted(set(re.findall(r"float\d\d", json.dumps(signature.arguments)))):
        requirements.append(f"The floats of the arrays that you get are {' and '.join(dtypes)}.")
    if "float" in json.dumps(signature.result):
        bound = f"{tolerance:.0e}".replace("e-0", "e-")
        within = f"{bound} + {bound} × |expected|" if tolerance else "rounding error"
        requirements.append(f"A float is right within {within}.")
    parts = [
        _markdown(signature.docstring),
        f"```python\n{_stub(signature, with_docstrings=False)}\n```",
        "## Requirements\n\n" + "\n".join(f"- {each}" for each in requirements),
        f"## Example\n\n{example_block(example)}",
    ]
    return "\n\n".join(parts) + "\n"


def _example_input(example: Case) -> dict[str, Any]:
    """Return an example's input as JSON data, without the parameters, which the judge redraws."""
    return {name: value for name, value in to_json(example.input).items() if name != "parameters"}


def _markdown(docstring: str) -> str:
    """Return a docstring as Markdown.

    The entries under `Args:` and similar headings become a list, or they would run together.
    """

    def bulleted(section: re.Match[str]) -> str:
        heading, body, indent = section.groups()
        entries = re.sub(rf"(?m)^{indent}(?=\S)", "- ", body)
        return f"{heading}\n\n{entries}"

    heads = r"(?:Args|Arguments|Parameters|Returns|Raises|Notes?):"
    return re.sub(rf"(?m)^({heads})\n(( +)\S.*\n?(?: +\S.*\n?)*)", bulleted, docstring)


def _stub(signature: Signature, *, with_docstrings: bool) -> str:
    """Return the answer's definition, with its bodies left out.

    with_docstrings: true for the starter, which keeps the docstrings and has bodies that run. False
        for the statement, where each body is `...`.
    """
    text = signature.text

    def indent(node: ast.stmt) -> str:
        """Return the indentation for a statement on a line of its own, even if it shares one."""
        line = text.split("\n")[node.lineno - 1]
        lead = line[: len(line) - len(line.lstrip())]
        return lead if len(lead) == node.col_offset else f"{lead}    "

    def head(node: ast.FunctionDef | ast.ClassDef) -> str:
        """Return the `def` or `class` lines as written, with the docstring if that is wanted."""
        first = node.body[0]
        lines = text.split("\n")[node.lineno - 1 : first.lineno]
        # Cut the last line where the body starts. `col_offset` counts bytes.
        lines[-1] = lines[-1].encode()[: first.col_offset].decode().rstrip()
        is_own_line = not lines[-1]
        # Drop what leads up to the body, since a comment there may give the solution away.
        while lines[-1].strip()[:1] in ("", "#", "@"):
            lines.pop()
        if with_docstrings and is_own_line and ast.get_docstring(node):
            lines.append(indent(first) + _source(signature, first))
        return "\n".join(lines)

    parts = [] if signature.module is None else [head(signature.answer)]
    for each in signature.functions:
        body = "super().__init__()" if each.name == "__init__" else "raise NotImplementedError"
        parts.append(f"{head(each)}\n{indent(each.body[0])}{body if with_docstrings else '...'}")
    stub = "\n\n".join(parts)
    # Without a docstring, no blank line should follow `class ...:`.
    return stub if with_docstrings else stub.replace(":\n\n", ":\n", 1)


def _source(signature: Signature, node: ast.stmt) -> str:
    """Return a statement as the author wrote it."""
    return ast.get_source_segment(signature.text, node) or ast.unparse(node)
