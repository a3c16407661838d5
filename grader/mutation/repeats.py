"""Combine edits that fix the same slip in several places.

A person who makes a slip often repeats it, and fixing only one place may then help no case.
"""

from collections.abc import Iterator, Mapping, Sequence

from grader.mutation.families.twins import mirrored, twins
from grader.mutation.scope import Scope
from grader.mutation.source import Edit, together

# What edits are grouped by: ("", label) for an edit with a `slip` label, or else
# (family, signature).
_Slip = tuple[str, str]
_IGNORED = str.maketrans("", "", " \t\n()")  # characters that are left out of a signature


def repeated(edits_by_scope: Mapping[Scope, Sequence[Edit]]) -> Iterator[Edit]:
    """Yield edits that each make several of the given edits at once.

    A slip is also combined with its mirror image for the other axis (see `families/twins.py`).
    """
    places: dict[_Slip, list[tuple[Scope, Edit]]] = {}
    for scope, edits in edits_by_scope.items():
        for edit in edits:
            key = ("", edit.slip) if edit.slip else (edit.family, _signature(edit))
            places.setdefault(key, []).append((scope, edit))
    for (family, slip), found in places.items():
        if not family and ":" in slip:  # The label "name:variant" also takes in "name".
            found = found + places.get(("", slip.partition(":")[0]), [])
        if len(found) > 1:
            yield from _combinations(found)
        if pairs := twins(found[0][0]):
            twin_slip = mirrored(slip, pairs)
            # The comparison makes sure that each pair of slips is combined only once.
            if twin_slip > slip and (family, twin_slip) in places:
                yield from _combinations(found + places[family, twin_slip])


def _combinations(found: list[tuple[Scope, Edit]]) -> Iterator[Edit]:
    """Combine the edits of each line, each function and all functions, at their mean cost."""
    groups: dict[object, list[Edit]] = {}
    for scope, edit in found:
        line = scope.source.line_at(edit.marked[0].start)
        for extent in ((scope, line), scope, None):
            groups.setdefault(extent, []).append(edit)
    # A line, its function and the whole program may all hold the very same edits.
    distinct = {tuple(map(id, each)): each for each in groups.values()}
    for edits in distinct.values():
        if len(edits) > 1:
            cost = sum(edit.cost for edit in edits) // len(edits)
            yield together(edits, cost)._replace(family=edits[0].family, parts=tuple(edits))


def _signature(edit: Edit) -> str:
    """Describe what an edit replaces and with what, regardless of where it is."""
    return "|".join(f"{each.before}→{each.text}" for each in edit.changes).translate(_IGNORED)
