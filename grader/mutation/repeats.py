"""The same slip in several places: in a line, a function or them all, and for both axes."""

from collections.abc import Iterator, Mapping, Sequence

from grader.mutation.families.twins import mirrored, twins
from grader.mutation.scope import Scope
from grader.mutation.source import Edit, together

_Slip = tuple[str, str]  # the family and what it does, or else "" and the slip's name
_IGNORED = str.maketrans("", "", " \t\n()")


def repeated(single: Mapping[Scope, Sequence[Edit]]) -> Iterator[Edit]:
    places: dict[_Slip, list[tuple[Scope, Edit]]] = {}
    for scope, edits in single.items():
        for edit in edits:
            key = ("", edit.slip) if edit.slip else (edit.family, _slip(edit))
            places.setdefault(key, []).append((scope, edit))
    for (family, slip), found in places.items():
        if not family and ":" in slip:
            found = found + places.get(("", slip.partition(":")[0]), [])
        if len(found) > 1:
            yield from _at_each_reach(found)
        if pairs := twins(found[0][0]):
            image = mirrored(slip, pairs)
            if image > slip and (family, image) in places:
                yield from _at_each_reach(found + places[family, image])


def _at_each_reach(found: list[tuple[Scope, Edit]]) -> Iterator[Edit]:
    groups: dict[object, list[Edit]] = {}
    for scope, edit in found:
        line = scope.source.line_at(edit.marked[0].start)
        for reach in ((scope, line), scope, None):
            groups.setdefault(reach, []).append(edit)
    for edits in {tuple(map(id, each)): each for each in groups.values()}.values():
        if len(edits) > 1:
            cost = sum(edit.cost for edit in edits) // len(edits)
            yield together(edits, cost)._replace(family=edits[0].family, parts=tuple(edits))


def _slip(edit: Edit) -> str:
    return "|".join(f"{each.before}→{each.text}" for each in edit.changes).translate(_IGNORED)
