"""Small changes to the text of a right solution, placed by quoting the code that they change."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise, takewhile

from grader.mutation.source import Change, Source, applied

# Short strings are taken apart like code, so that one letter of an einsum can be changed.
_PROSE = re.compile(r"""("{3}.*?"{3}|'{3}.*?'{3}|\#[^\n]*)|"[^"\n]*"|'[^'\n]*'""", re.DOTALL)
_TOKEN = re.compile(r"\d+\.?\d*(?:e[-+]?\d+)?|\w+|->|(?:\*\*|//|<<|>>|[-+*/%@&|^<>=!])=?|\S")


class EditError(ValueError):
    pass


def replacing(source: Source, old: str, new: str, *, everywhere: bool = False) -> list[Change]:
    """Return the changes that put `new` in place of the quoted code. Raises `EditError`."""
    return [
        Change(source, start, end, new.strip("\n").replace("\n", "\n" + _indent(source, start)))
        for start, end in _places(source, old, everywhere)
    ]


def inserting(source: Source, before: str, lines: str, *, everywhere: bool = False) -> list[Change]:
    """Return the changes that add lines above the quoted code. Raises `EditError`."""
    changes = []
    for place, _ in _places(source, before, everywhere):
        start, indent = source.text.rfind("\n", 0, place) + 1, _indent(source, place)
        text = "".join(f"{indent}{line}\n" for line in lines.strip("\n").split("\n"))
        changes.append(Change(source, start, start, text))
    return changes


def edited(source: Source, changes: Sequence[Change]) -> str:
    """Return the text after the changes. Raises `EditError` if two of them overlap."""
    for one, other in pairwise(sorted(changes, key=lambda each: (each.start, each.end))):
        if other.start < one.end:
            line = source.line_at(other.start)
            raise EditError(f"two edits change the same code, on line {line}")
    return applied(source, changes)


def _places(source: Source, quoted: str, everywhere: bool) -> list[tuple[int, int]]:
    (words, spans), wanted = _tokens(source.text), _tokens(quoted)[0]
    places = [
        (spans[index][0], spans[index + len(wanted) - 1][1])
        for index, word in enumerate(words)
        if wanted and word == wanted[0] and words[index : index + len(wanted)] == wanted
    ]
    if not places:
        raise EditError(f"{quoted!r} matches nothing")
    if len(places) > 1 and not everywhere:
        lines = ", ".join(str(source.line_at(start)) for start, _ in places)
        advice = "Quote more of the code, or add `all = true`"
        raise EditError(f"{quoted!r} matches {len(places)} places (lines {lines}). {advice}")
    return places


@lru_cache(256)
def _tokens(source: str) -> tuple[list[str], list[tuple[int, int]]]:
    code = _PROSE.sub(lambda found: " " * len(found[0]) if found[1] else found[0], source)
    found = list(_TOKEN.finditer(code))
    return [token[0] for token in found], [token.span() for token in found]


def _indent(source: Source, place: int) -> str:
    line = source.text[source.text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip())]


def merged(ours: Sequence[Change], theirs: Sequence[Change]) -> list[Change]:
    """Return both sets of changes. One may act on code that another only quotes and keeps."""
    changes = list(ours)
    for change in theirs:
        clashes = [each for each in changes if each.start < change.end and change.start < each.end]
        changes = [each for each in changes if each not in clashes]
        if len(clashes) == 1 and (nested := _nested(clashes[0], change)):
            changes.append(nested)
        else:
            changes += map(_narrowed, (*clashes, change)) if clashes else [change]
    return changes


def _nested(one: Change, other: Change) -> Change | None:
    """If one change lies within the other, make it in the other's new text, as a single change."""
    for outer, whole in ((one, other), (other, one)):
        for inner in (whole, _narrowed(whole)):
            if outer.start <= inner.start < inner.end <= outer.end:
                with suppress(EditError):
                    new = Source(outer.text)
                    again = replacing(new, inner.before, inner.text)
                    return outer._replace(text=edited(new, again))
    return None


def _narrowed(change: Change) -> Change:
    """Return the change without the code at either end that is quoted only to find the place."""
    (old, old_spans), (new, new_spans) = _tokens(change.before), _tokens(change.text)
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    start = change.start + (old_spans[head - 1][1] if head else 0)
    end = change.start + old_spans[-tail][0] if tail else change.end
    kept = slice(new_spans[head - 1][1] if head else 0, new_spans[-tail][0] if tail else None)
    return Change(change.source, start, end, change.text[kept])


def _alike(ours: list[str], theirs: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, ours, theirs))))
