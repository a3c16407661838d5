"""Produce what a learner is given of a new problem: its starter code and its statement."""

import ast
import re
from collections.abc import Iterator, Sequence

from grader.authoring.from_file import constraints
from grader.authoring.from_file.annotations import last_name
from grader.authoring.from_file.constraints import Constraint
from grader.authoring.from_file.definitions import Definition
from grader.authoring.from_file.interface import NONE, Interface
from grader.authoring.from_file.source import needed_for, without_solutions
from grader.mutation.source import Source
from grader.pack.cases import Case
from grader.pack.problem import Problem
from grader.pack.toml_text import example_block
from grader.pack.types import leaves

_MAX_PRINTED = 60  # An example shows a larger array by its shape alone.


def starter(interface: Interface) -> str:
    """Return the text of `starter.py`: the answer without its bodies, and what that still needs.

    If the author has marked the solution as nbgrader does, only the marked parts are left out.
    """
    reference = needed_for(interface.file.text, interface.names)
    if marked := without_solutions(reference):
        return marked
    source = Source(reference)
    lines = list(source.lines)
    for node in reversed(source.tree.body):
        if isinstance(node, Definition) and node.name in interface.names:
            first = min(each.lineno for each in (node, *node.decorator_list))
            lines[first - 1 : node.end_lineno] = [
                _stub(interface, node.name, is_starter=True) + "\n"
            ]
    # The usual imports are kept, since any answer will want them.
    return needed_for("".join(lines), [*interface.names, "torch", "np"], with_comments=False)


def description(interface: Interface) -> str:
    """Return what the author's docstrings say of the answer, which may be nothing."""
    file = interface.file
    functions = filter(None, map(file.function, interface.targets))
    return file.docstring([*(file.definitions[name] for name in interface.names), *functions])


def statement(
    interface: Interface,
    problem: Problem,
    found: Sequence[Constraint],
    example: Case,
    *,
    has_no_ties: bool,
) -> str:
    """Return the text of `statement.md`."""
    names = " and ".join(f"`{name}`" for name in interface.names)
    stubs = "\n\n\n".join(_stub(interface, name, is_starter=False) for name in interface.names)
    requirements = [
        *(
            f"`{each.name}` {each.pattern.words}."
            for each in found
            if each.pattern not in constraints.GENERAL
        ),
        *(f"The arguments meet `{each}`." for each in constraints.guards(interface)),
        *(["No two floats along an axis of an array are equal."] if has_no_ties else []),
        *_requirements(interface, problem),
    ]
    rows = [f"| `{name}` | `{declared}` |" for name, declared in interface.inputs.fields.items()]
    rows += [f"| The result | `{interface.result}` |"]
    parts = [
        _markdown(description(interface)) or f"Write {names}.",
        f"```python\n{stubs}\n```",
        "\n".join(["| Argument | Type |", "|---|---|", *rows]),
        "## Requirements\n\n" + "\n".join(f"- {each}" for each in dict.fromkeys(requirements)),
        f"## Example\n\n{example_block(example, _MAX_PRINTED)}",
    ]
    return "\n\n".join(parts) + "\n"


def _requirements(interface: Interface, problem: Problem) -> Iterator[str]:
    """Yield a sentence for each thing that the problem checks, or that an answer may rely on."""
    module = interface.module
    if "magnitudes" in problem.groups:
        yield "Floats may be very large or very small."
    for part in ("parameters", "buffers"):
        if held := module.get(part):
            shapes = (
                f"`{key}` {kind.partition(' ')[2].removesuffix(' or None')}"
                for key, kind in held.items()
            )
            yield f"The grader loads these {part}, by name: {', '.join(shapes)}."
    yield from (
        f"There is a `{key}` only with `{by}`." for key, by in module.get("only_if", {}).items()
    )
    yield from (f"`{key}` is not trained." for key in module.get("frozen", ()))
    yield from (f"`{key}` is `{first}` itself." for key, first in module.get("tied", {}).items())
    yield from interface.requirements
    if "buffers" in module:
        yield "The buffers are compared after the call."
    if interface.kind == "module":
        yield f"The module is run in {'`train` and `eval`' if 'mode' in module else '`eval`'} mode."
    if interface.changes:
        yield f"Update {', '.join(f'`{each}`' for each in interface.changes)} in place."
    if not problem.may_change_inputs:
        yield "Leave the arguments as they are."
    if interface.gradients:
        names = ", ".join(f"`{each}`" for each in interface.gradients)
        yield f"The gradients of {names} are compared."
    floats = [each for each in leaves(problem.result) if "float" in str(each)]
    if floats and (interface.result != NONE or interface.changes or interface.calling.driver):
        bound = f"{floats[0].tolerance.atol:.0e}".replace("e-0", "e-")
        within = "rounding error" if problem.epsilon else f"{bound} + {bound} × |expected|"
        yield f"A float is right within {within}."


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


def _stub(interface: Interface, name: str, *, is_starter: bool) -> str:
    """Return an answer's definition, with its bodies left out.

    is_starter: keep the docstrings, and give bodies that run. Otherwise each body is `...`.
    """
    file = interface.file
    source, definition = Source(file.text), file.definitions[name]
    functions = [definition] if isinstance(definition, ast.FunctionDef) else []
    if not functions:
        # An autograd function is called by its own name, and needs all of its methods.
        wanted = (
            f
            for key, f in file.methods(name).items()
            if {name, f"{name}.{key}"} & {*interface.targets}
        )
        functions = [each for each in wanted if each in definition.body]
    parts = [] if functions == [definition] else [_head(source, definition, is_starter)]
    for each in functions:
        is_module_init = each.name == "__init__" and file.derives_from(name, "Module")
        body = "super().__init__()" if is_module_init else "raise NotImplementedError"
        is_static = any(last_name(decorator) == "staticmethod" for decorator in each.decorator_list)
        lead = f"{_indent(source, each)}@staticmethod\n" if is_static else ""
        head = _head(source, each, is_starter)
        parts.append(
            f"{lead}{head}\n{_indent(source, each.body[0])}{body if is_starter else '...'}"
        )
    # Without a docstring, no blank line should follow `class ...:`.
    return re.sub(
        r"\A(class .*:)\n\n", r"\1\n", "\n\n".join(parts if functions else [*parts, "    pass"])
    )


def _indent(source: Source, node: ast.stmt) -> str:
    """Return the indentation for a statement on a line of its own, even if it shares one."""
    line = source.lines[node.lineno - 1]
    lead = line[: len(line) - len(line.lstrip())]
    return lead if len(lead) == node.col_offset else f"{lead}    "


def _head(source: Source, node: Definition, with_docstring: bool) -> str:
    """Return the `def` or `class` lines as written, with the docstring if that is wanted."""
    first = node.body[0]
    lines = source.text[source.starts[node.lineno - 1] : source.span(first)[0]].split("\n")
    is_own_line = not lines[-1].strip()
    # Drop what leads up to the body, since a comment there may give the solution away.
    while lines[-1].strip()[:1] in ("", "#", "@"):
        lines.pop()
    lines[-1] = lines[-1].rstrip()
    if with_docstring and is_own_line and ast.get_docstring(node):
        lines.append(_indent(source, first) + source.of(first))
    return "\n".join(lines)
