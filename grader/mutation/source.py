"""A text with its syntax tree, and changes to it. All else in the text stays as it was typed."""

import ast
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

Function = ast.FunctionDef
Span = tuple[int, int]  # offsets into a text, in characters
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Source:
    """A text, with the offsets of its lines and of the nodes of its syntax tree."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[str] = _LINE.findall(text)
        self._spans: dict[ast.AST, Span] = {}
        self.starts = [0]
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line))

    @cached_property
    def tree(self) -> ast.Module:
        """The syntax tree. Raises `SyntaxError`."""
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(self.text)

    def span(self, node: Any) -> Span:
        if node not in self._spans:
            start = self._offset(node.lineno, node.col_offset)
            self._spans[node] = start, self._offset(node.end_lineno, node.end_col_offset)
        return self._spans[node]

    def of(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def line_at(self, offset: int) -> int:
        return min(bisect_right(self.starts, offset), len(self.lines))

    def functions(self) -> Iterator[Function]:
        """Its functions and methods. One that is defined inside another is a part of that one."""
        waiting: list[ast.AST] = [self.tree]
        while waiting:
            node = waiting.pop()
            if isinstance(node, Function):
                yield node
            elif not isinstance(node, ast.expr):
                waiting += reversed(list(ast.iter_child_nodes(node)))

    def _offset(self, number: int, column: int) -> int:
        line = self.lines[number - 1]
        if not line.isascii():  # ast counts bytes
            column = len(line.encode()[:column].decode())
        return self.starts[number - 1] + column


class Change(NamedTuple):
    source: Source
    start: int
    end: int
    text: str

    @property
    def before(self) -> str:
        return self.source.text[self.start : self.end]


class Edit(NamedTuple):
    """cost: how unlikely a person is to need it. The table adds its family's cost and name.

    marks: what to underline, where that is not what changes.
    slip: the same for edits that mend the same slip, where their texts do not show that.
        "name:variant" goes with "name", but with no other variant.
    parts: the edits that it is made of, if each could stand alone.
    """

    changes: tuple[Change, ...]
    cost: int = 0
    marks: tuple[Change, ...] = ()
    family: str = ""
    slip: str = ""
    parts: tuple["Edit", ...] = ()

    @property
    def marked(self) -> tuple[Change, ...]:
        return self.marks or self.changes


def together(edits: Iterable[Edit], cost: int = 0) -> Edit:
    """One edit that makes them all, but for any that overlaps an earlier one."""
    changes: list[Change] = []
    marks: list[Change] = []
    for edit in edits:
        fresh = [change for change in edit.changes if change not in changes]
        if not any(_overlap(new, old) for new in fresh for old in changes):
            changes += fresh
            marks += edit.marked
    return Edit(tuple(changes), cost, tuple(marks))


def applied(source: Source, changes: Iterable[Change], within: Span | None = None) -> str:
    """The text, or a part of it, after those of the changes that lie there."""
    at, end = within or (0, len(source.text))
    own = [each for each in changes if each.source is source and at <= each.start <= end]
    parts = []
    for change in sorted(own, key=lambda each: (each.start, each.end)):
        parts += [source.text[at : change.start], change.text]
        at = change.end
    return "".join(parts) + source.text[at:end]


def _overlap(one: Change, other: Change) -> bool:
    if one.source is not other.source:
        return False
    return one.start == other.start or (one.start < other.end and other.start < one.end)
