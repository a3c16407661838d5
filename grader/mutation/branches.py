"""Find the branches of a reference solution, and rewrite it so that running one is noticed.

A *branch* is code that only some calls run: the body of an `if`, an `else`, a loop, an `except` or
a `case`, one side of a conditional expression, or a public method of the answer.
"""

import ast
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from grader.mutation.source import Source

_EXEMPT = "pragma: no cover"  # coverage.py's comment, for a branch that no case need run
_NOT_CALLED = ("extra_repr", "setup_context")  # These methods do nothing that a case could check.


class Branch(NamedTuple):
    """Where a branch lies in its syntax tree."""

    owner: ast.AST
    field: str  # the attribute of `owner` that holds its statements, or its expression
    line: int
    code: str  # its first line


def branches(source: Source, answers: Collection[str]) -> Iterator[Branch]:
    """Yield the branches that a case should run, in the answers and in whatever they use.

    A branch that only refuses its input, by raising an exception, is not one of them.
    """
    definitions = [s for s in source.tree.body if isinstance(s, ast.FunctionDef | ast.ClassDef)]
    used = set(answers)
    while more := [each for each in definitions if each.name in used]:
        definitions = [each for each in definitions if each not in more]
        for definition in more:
            used.update(node.id for node in ast.walk(definition) if isinstance(node, ast.Name))
            if isinstance(definition, ast.ClassDef):
                yield from _in_class(source, definition, is_answer=definition.name in answers)
            else:
                yield from _within(source, definition)


def marked(text: str, answers: Collection[str]) -> str:
    """Return the source, changed so that each branch adds its number to the set `_reached`."""
    source = Source(text)
    for number, branch in enumerate(list(branches(source, answers))):
        _begin_with(branch, f"_reached.add({number})")
    # The set may have to exist before the end of the file, but must follow any `__future__`.
    imports = [
        i for i, s in enumerate(source.tree.body) if getattr(s, "module", "") == "__future__"
    ]
    source.tree.body.insert(max(imports, default=-1) + 1, ast.parse("_reached = set()").body[0])
    return ast.unparse(source.tree)


def broken(text: str, answers: Collection[str]) -> Iterator[tuple[Branch, str]]:
    """Yield each branch, with the source in which that branch, and no other, fails."""
    source = Source(text)
    for branch in list(branches(source, answers)):
        as_it_was = getattr(branch.owner, branch.field)
        # Unlike an ordinary exception, this passes through `except Exception`.
        _begin_with(branch, "__import__('sys').exit()")
        yield branch, ast.unparse(source.tree)
        setattr(branch.owner, branch.field, as_it_was)


def _in_class(source: Source, definition: ast.ClassDef, *, is_answer: bool) -> Iterator[Branch]:
    mentioned = {node.attr for node in ast.walk(source.tree) if isinstance(node, ast.Attribute)}
    for method in (each for each in definition.body if isinstance(each, ast.FunctionDef)):
        is_public = is_answer and not method.name.startswith("_") and method.name not in _NOT_CALLED
        if is_public:
            yield from _branch(source, method, "body")
        if is_public or method.name in {*mentioned, "__init__", "__call__", "forward"}:
            yield from _within(source, method)


def _within(source: Source, node: ast.AST) -> Iterator[Branch]:
    """Yield the branches below a node, but none inside a branch that is exempt."""
    for field, value in ast.iter_fields(node):
        children = [each for each in _as_list(value) if isinstance(each, ast.AST)]
        is_conditional = (
            ast.If | ast.IfExp | ast.For | ast.While | ast.ExceptHandler | ast.match_case
        )
        is_elif = (
            field == "orelse" and len(children) == 1 and isinstance(children[0], ast.If | ast.IfExp)
        )
        if (
            isinstance(node, is_conditional)
            and field in ("body", "orelse")
            and children
            and not is_elif
        ):
            if not (found := list(_branch(source, node, field))):
                continue
            yield from found
        for child in children:
            yield from _within(source, child)


def _branch(source: Source, owner: Any, field: str) -> Iterator[Branch]:
    """Yield the branch in this field of a node, unless it is exempt."""
    block = _as_list(getattr(owner, field))
    start = owner if isinstance(owner, ast.FunctionDef) else block[0]
    lines = source.lines[max(start.lineno - 2, 0) : start.lineno]
    is_empty = all(isinstance(each, ast.Pass) for each in block)
    if not (is_empty or isinstance(block[-1], ast.Raise) or _EXEMPT in "".join(lines)):
        yield Branch(owner, field, start.lineno, source.of(start).split("\n")[0].rstrip(":"))


def _begin_with(branch: Branch, call: str) -> None:
    """Make a branch start with a call that returns None."""
    first, old = ast.parse(call, mode="eval").body, getattr(branch.owner, branch.field)
    new = [ast.Expr(first), *old] if isinstance(old, list) else ast.BoolOp(ast.Or(), [first, old])
    setattr(branch.owner, branch.field, new)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
