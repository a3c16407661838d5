"""Holds the learner's functions after some edits, and where in the original file each edit lies."""

from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from grader.locating.child.functions import LiveFunction
from grader.mutation.source import Change, Edit, Source

_Line = tuple[LiveFunction, int]  # a function, and an index into its original `lines`
_Hunk = frozenset[_Line]  # adjacent lines that can only be undone together


class _Mark(NamedTuple):
    """A span of the original code to underline for the learner."""

    line: _Line
    columns: tuple[int, int] | None  # None on a line that an earlier edit has changed
    family: str  # of its edit, which decides the hint
    changed: frozenset[_Line]  # all the lines that its edit changed


@dataclass(frozen=True)
class Patch:
    """The result of a sequence of edits. `Patch()` is the file as it was submitted.

    lines: for each edited function, the text that each of its original lines has become. That text
        may be several lines or none, so an index always means the same line of the original.
    """

    lines: Mapping[LiveFunction, list[str]] = field(default_factory=dict)
    hunks: tuple[_Hunk, ...] = ()
    marks: tuple[_Mark, ...] = ()

    def text(self, function: LiveFunction) -> str:
        """Return the function's text with this patch applied."""
        return "".join(self.lines[function]) if function in self.lines else function.text

    def edited(self, edit: Edit, owners: Mapping[Source, LiveFunction]) -> "Patch":
        """Return this patch with one more edit, whose offsets refer to this patch's texts.

        owners: the function that each source in the edit belongs to.
        """
        lines = dict(self.lines)
        hunks = list(self.hunks)
        changed: set[_Line] = set()
        # The last change is made first, so that the offsets of the others stay valid.
        for change in sorted(edit.changes, key=lambda each: (each.start, each.end), reverse=True):
            function = owners[change.source]
            first, last, start = self._locate(function, change)
            current = lines[function] = list(lines.get(function, function.lines))
            old = "".join(current[first : last + 1])
            new = old[:start] + change.text + old[start + change.end - change.start :]
            current[first : last + 1] = [new] + [""] * (last - first)
            hunk = frozenset((function, index) for index in range(first, last + 1))
            changed |= hunk
            # Hunks that share a line become one.
            merged = hunk.union(*(other for other in hunks if other & hunk))
            hunks = [other for other in hunks if not other & hunk] + [merged]
        # In an edit that is made of parts, a mark has the family of the first part that holds it.
        families = {mark: part.family for part in reversed(edit.parts) for mark in part.marked}
        marks = [
            self._mark(owners[each.source], each, families.get(each, edit.family), changed)
            for each in edit.marked
        ]
        return Patch(lines, tuple(hunks), self.marks + tuple(marks))

    def without(self, numbers: Collection[int]) -> "Patch":
        """Return this patch with the hunks at these indices put back as the learner wrote them."""
        undone = {line for number in numbers for line in self.hunks[number]}
        lines = {function: list(texts) for function, texts in self.lines.items()}
        for function, index in undone:
            lines[function][index] = function.lines[index]
        hunks = tuple(hunk for hunk in self.hunks if not hunk & undone)
        # A mark goes if its own line is undone, or if nothing is left of its edit.
        marks = [mark for mark in self.marks if mark.line not in undone and mark.changed - undone]
        return Patch(lines, hunks, tuple(marks))

    def to_json(self) -> dict[str, Any]:
        """Describe the patch for the judge, with line numbers as in the learner's files.

        marks: for each span to underline, its file, line, code, columns and family.
        replacements: for each hunk, in order, its file, first line, old text and new text.
        texts: for each edited function, its file, first line and whole new text.
        """
        marks = []
        for (function, index), columns, family, _ in self.marks:
            code = function.lines[index].rstrip()
            marks.append([function.file, function.first_line + index, code, columns, family])
        replacements = []
        for hunk in self.hunks:
            function, first = min(hunk, key=lambda line: line[1])
            old = "".join(function.lines[first : first + len(hunk)])
            new = "".join(self.lines[function][first : first + len(hunk)])
            replacements.append([function.file, function.first_line + first, old, new])
        texts = [[each.file, each.code.co_firstlineno, self.text(each)] for each in self.lines]
        return {"marks": marks, "replacements": replacements, "texts": texts}

    def _locate(self, function: LiveFunction, change: Change) -> tuple[int, int, int]:
        """Return the first and last original lines of a change, and its offset in the first."""
        starts = [0, *accumulate(map(len, self.lines.get(function, function.lines)))][:-1]
        first = bisect_right(starts, change.start) - 1
        last = bisect_right(starts, max(change.start, change.end - 1)) - 1
        return first, last, change.start - starts[first]

    def _mark(
        self, function: LiveFunction, span: Change, family: str, changed: set[_Line]
    ) -> _Mark:
        """Return the mark that underlines a span, as far as the end of its first line."""
        index, _, start = self._locate(function, span)
        line = function.lines[index]
        is_as_written = self.lines.get(function, function.lines)[index] == line
        # An earlier edit may have moved the span's line here, from where the learner has it.
        moved = span.source.lines[span.source.line_at(span.start) - 1].strip()
        homes = [n for n, each in enumerate(function.lines) if each.strip() == moved]
        if not is_as_written and len(homes) == 1:
            index = homes[0]
        end = min(start + max(span.end - span.start, 1), len(line.rstrip()))
        columns = (start, end) if is_as_written else None
        return _Mark((function, index), columns, family, frozenset(changed))
