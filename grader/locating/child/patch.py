"""The learner's functions after some edits, and where in the file each edit lies."""

from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from grader.locating.child.functions import LiveFunction
from grader.mutation.source import Change, Edit, Source

_Line = tuple[LiveFunction, int]  # by its index in the routine's own lines
_Piece = frozenset[_Line]  # lines that change together


class _Mark(NamedTuple):
    line: _Line
    columns: tuple[int, int] | None  # None on a line that an earlier edit has changed
    family: str
    changed: frozenset[_Line]  # by its edit


@dataclass(frozen=True)
class Patch:
    """lines: what each original line has become, which may be several lines or none."""

    lines: Mapping[LiveFunction, list[str]] = field(default_factory=dict)
    pieces: tuple[_Piece, ...] = ()
    marks: tuple[_Mark, ...] = ()

    def text(self, routine: LiveFunction) -> str:
        return "".join(self.lines[routine]) if routine in self.lines else routine.text

    def edited(self, edit: Edit, owners: Mapping[Source, LiveFunction]) -> "Patch":
        lines, pieces, changed = dict(self.lines), list(self.pieces), set[_Line]()
        for change in sorted(edit.changes, key=lambda each: (each.start, each.end), reverse=True):
            routine = owners[change.source]
            first, last, start = self._place(routine, change)
            now = lines[routine] = list(lines.get(routine, routine.lines))
            old = "".join(now[first : last + 1])
            new = old[:start] + change.text + old[start + change.end - change.start :]
            now[first : last + 1] = [new] + [""] * (last - first)
            piece = frozenset((routine, index) for index in range(first, last + 1))
            changed |= piece
            joined = piece.union(*(each for each in pieces if each & piece))
            pieces = [each for each in pieces if not each & piece] + [joined]
        families = {mark: part.family for part in edit.parts[::-1] for mark in part.marked}
        marks = [
            self._mark(owners[each.source], each, families.get(each, edit.family), changed)
            for each in edit.marked
        ]
        return Patch(lines, tuple(pieces), self.marks + tuple(marks))

    def without(self, numbers: Collection[int]) -> "Patch":
        """With these of its pieces as the learner wrote them."""
        undone = {line for number in numbers for line in self.pieces[number]}
        lines = {
            routine: [routine.lines[i] if (routine, i) in undone else s for i, s in enumerate(now)]
            for routine, now in self.lines.items()
        }
        pieces = tuple(piece for piece in self.pieces if not piece & undone)
        marks = tuple(m for m in self.marks if m.line not in undone and m.changed - undone)
        return Patch(lines, pieces, marks)

    def to_json(self) -> dict[str, Any]:
        marks, replacements = [], []
        for (routine, index), columns, family, _ in self.marks:
            code = routine.lines[index].rstrip()
            marks.append([routine.file, routine.first_line + index, code, columns, family])
        for piece in self.pieces:
            routine, first = min(piece, key=lambda line: line[1])
            old, new = (s[first : first + len(piece)] for s in (routine.lines, self.lines[routine]))
            replacements.append(
                [routine.file, routine.first_line + first, "".join(old), "".join(new)]
            )
        texts = [[each.file, each.code.co_firstlineno, self.text(each)] for each in self.lines]
        return {"marks": marks, "replacements": replacements, "texts": texts}

    def _place(self, routine: LiveFunction, change: Change) -> tuple[int, int, int]:
        """The first and last original line that it touches, and its offset in the first."""
        starts = [0, *accumulate(map(len, self.lines.get(routine, routine.lines)))][:-1]
        first = bisect_right(starts, change.start) - 1
        last = bisect_right(starts, max(change.start, change.end - 1)) - 1
        return first, last, change.start - starts[first]

    def _mark(self, routine: LiveFunction, mark: Change, family: str, changed: set[_Line]) -> _Mark:
        index, _, start = self._place(routine, mark)
        line = routine.lines[index]
        is_as_written = self.lines.get(routine, routine.lines)[index] == line
        end = min(start + max(mark.end - mark.start, 1), len(line.rstrip()))
        columns = (start, end) if is_as_written else None
        return _Mark((routine, index), columns, family, frozenset(changed))
