"""Represent source code and edits to it. Text outside an edit stays exactly as it was typed."""

import ast
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

Function = ast.FunctionDef
Span = tuple[int, int]  # offsets into a text, in characters
# Unlike `str.splitlines`, this ends a line only where Python's parser does.
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Source:
    """A text, with the offsets of its lines and of the nodes of its syntax tree."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[str] = _LINE.findall(text)
        self._spans: dict[ast.AST, Span] = {}
        self.starts = [0]  # the offset of each line, and then of the end of the text
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line))

    @cached_property
    def tree(self) -> ast.Module:
        """Return the syntax tree, parsing the text on first use. Raises `SyntaxError`."""
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(self.text)

    def span(self, node: Any) -> Span:
        """Return the offsets at which a node starts and ends."""
        if node not in self._spans:
            start = self._offset(node.lineno, node.col_offset)
            self._spans[node] = start, self._offset(node.end_lineno, node.end_col_offset)
        return self._spans[node]

    def of(self, node: ast.AST) -> str:
        """Return a node's text, as it was typed."""
        start, end = self.span(node)
        return self.text[start:end]

    def line_at(self, offset: int) -> int:
        """Return the number, counted from 1, of the line that holds an offset."""
        return min(bisect_right(self.starts, offset), len(self.lines))

    def functions(self) -> Iterator[Function]:
        """Yield the functions and methods in order, except those nested in another function."""
        waiting: list[ast.AST] = [self.tree]
        while waiting:
            node = waiting.pop()
            if isinstance(node, Function):
                yield node
            elif not isinstance(node, ast.expr):
                waiting += reversed(list(ast.iter_child_nodes(node)))

    def _offset(self, line_number: int, column: int) -> int:
        line = self.lines[line_number - 1]
        if not line.isascii():  # `ast` gives columns in UTF-8 bytes, not in characters.
            column = len(line.encode()[:column].decode())
        return self.starts[line_number - 1] + column


class Change(NamedTuple):
    """The replacement of `source.text[start:end]` by `text`. An empty span is an insertion."""

    source: Source
    start: int
    end: int
    text: str

    @property
    def before(self) -> str:
        """Return the text that is replaced."""
        return self.source.text[self.start : self.end]


class Edit(NamedTuple):
    """One or more changes that are made together.

    cost: how unlikely a person is to need this edit. A family gives it relative to its other edits,
        and `table.propose` adds the family's own cost.
    marks: the spans to underline for the learner, if they differ from the spans that change.
    family: the name of the family that proposed it, which `table.propose` fills in.
    slip: a label for the mistake that it fixes. Edits with the same label are also tried together,
        even if their texts differ. "name:variant" is combined with "name", but not with another
        variant.
    parts: the edits that were combined into this one, if each could also stand alone.
    """

    changes: tuple[Change, ...]
    cost: int = 0
    marks: tuple[Change, ...] = ()
    family: str = ""
    slip: str = ""
    parts: tuple["Edit", ...] = ()

    @property
    def marked(self) -> tuple[Change, ...]:
        """Return the spans to underline: the marks if there are any, or else the changes."""
        return self.marks or self.changes


def together(edits: Iterable[Edit], cost: int = 0) -> Edit:
    """Combine edits into one with the given cost, leaving out any that overlaps an earlier one."""
    changes: list[Change] = []
    marks: list[Change] = []
    for edit in edits:
        fresh = [change for change in edit.changes if change not in changes]
        if not any(_overlap(new, old) for new in fresh for old in changes):
            changes += fresh
            marks += edit.marked
    return Edit(tuple(changes), cost, tuple(marks))


def applied(source: Source, changes: Iterable[Change], within: Span | None = None) -> str:
    """Return the source's text with the changes made. Changes to other sources are ignored.

    within: return only this span of the text, with the changes that start in it.
    """
    at, end = within or (0, len(source.text))
    own = [each for each in changes if each.source is source and at <= each.start <= end]
    parts = []
    for change in sorted(own, key=lambda each: (each.start, each.end)):
        parts += [source.text[at : change.start], change.text]
        at = change.end
    return "".join(parts) + source.text[at:end]


def _overlap(one: Change, other: Change) -> bool:
    """Say whether two changes conflict. Even two insertions do, if they are at one offset."""
    if one.source is not other.source:
        return False
    return one.start == other.start or (one.start < other.end and other.start < one.end)
