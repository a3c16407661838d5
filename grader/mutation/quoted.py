"""Make the edits of `mistakes.toml`, which say where they apply by quoting a solution's code.

A quotation is matched token by token, so spacing, comments and docstrings do not matter.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise, takewhile

from grader.mutation.source import Change, Source, applied

# Group 1 is a comment or a triple-quoted string, which is ignored. Other strings are matched only
# so that a `#` in one does not start a comment. They are split into tokens like code, so that a
# quotation can pick out part of an einsum's subscripts.
_PROSE = re.compile(r"""("{3}.*?"{3}|'{3}.*?'{3}|\#[^\n]*)|"[^"\n]*"|'[^'\n]*'""", re.DOTALL)
_TOKEN = re.compile(r"\d+\.?\d*(?:e[-+]?\d+)?|\w+|->|(?:\*\*|//|<<|>>|[-+*/%@&|^<>=!])=?|\S")


class EditError(ValueError):
    """An edit's quotation matches no place or too many, or two edits overlap."""


def replacing(source: Source, old: str, new: str, *, everywhere: bool = False) -> list[Change]:
    """Return the changes that put `new` in place of the quoted code `old`. Raises `EditError`.

    everywhere: change every match. Otherwise there must be exactly one.
    """
    return [
        Change(source, start, end, new.strip("\n").replace("\n", "\n" + _indent(source, start)))
        for start, end in _places(source, old, everywhere)
    ]


def inserting(source: Source, before: str, lines: str, *, everywhere: bool = False) -> list[Change]:
    """Return the changes that add `lines` above the quoted code `before`. Raises `EditError`.

    everywhere: add them above every match. Otherwise there must be exactly one.
    """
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
    """Return the span of each match of the quoted code. Raises `EditError`."""
    words, spans = _tokens(source.text)
    wanted, _ = _tokens(quoted)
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
    """Return the tokens of some code and their spans, without comments and docstrings."""
    code = _PROSE.sub(lambda found: " " * len(found[0]) if found[1] else found[0], source)
    found = list(_TOKEN.finditer(code))
    return [token[0] for token in found], [token.span() for token in found]


def _indent(source: Source, place: int) -> str:
    """Return the indentation of the line that holds the offset `place`."""
    line = source.text[source.text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip())]


def merged(ours: Sequence[Change], theirs: Sequence[Change]) -> list[Change]:
    """Return changes that make both sets of edits, resolving overlaps where that is possible.

    An edit often quotes more code than it alters, so another edit may still alter the rest. Real
    conflicts are left in the result, for `edited` to refuse.
    """
    changes = list(ours)
    for change in theirs:
        overlapping = [
            each for each in changes if each.start < change.end and change.start < each.end
        ]
        changes = [each for each in changes if each not in overlapping]
        if len(overlapping) == 1 and (nested := _nested(overlapping[0], change)):
            changes.append(nested)
        elif overlapping:
            changes += map(_narrowed, (*overlapping, change))
        else:
            changes.append(change)
    return changes


def _nested(one: Change, other: Change) -> Change | None:
    """Merge two changes if one lies inside the other, or else return None.

    The inner change is made in the outer one's new text, where its code must occur exactly once.
    """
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
    old, old_spans = _tokens(change.before)
    new, new_spans = _tokens(change.text)
    head = _common_prefix_length(old, new)
    tail = _common_prefix_length(old[head:][::-1], new[head:][::-1])
    start, end = change.start, change.end
    text_start, text_end = 0, len(change.text)
    if head:  # Start where the last shared leading token ends.
        start = change.start + old_spans[head - 1][1]
        text_start = new_spans[head - 1][1]
    if tail:  # End where the first shared trailing token starts.
        end = change.start + old_spans[-tail][0]
        text_end = new_spans[-tail][0]
    return Change(change.source, start, end, change.text[text_start:text_end])


def _common_prefix_length(ours: list[str], theirs: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, ours, theirs))))
