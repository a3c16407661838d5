"""Values that one function has and another lacks, where a tuple or a dict passes between them.

An edit may use such a value. It then takes on the changes that hand the value over.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.mutation.scope import NUMBERS, Held, Scope
from grader.mutation.source import Change


class Carried(NamedTuple):
    term: str
    held: Held | None
    changes: tuple[Change, ...]


def carried(taker: Scope, scopes: Sequence[Scope]) -> Iterator[Carried]:
    """Of several ways to hand one value over, the likeliest comes last."""
    for giver in scopes:
        if giver is taker or giver.facts is None:
            continue
        parcels = [
            each for each in giver.nodes if isinstance(each, ast.Tuple | ast.List | ast.Dict)
        ]
        for parcel in sorted(parcels, key=lambda each: _shared_names(each, taker)):
            if not isinstance(giver.parent[parcel], ast.Assign | ast.Return | ast.Tuple):
                continue
            for name, held in giver.in_reach(parcel, *NUMBERS):
                is_setting = held is not None and held.kind == "float"
                if is_setting and name.isidentifier() and not _has(taker, name):
                    yield from _handed(giver, parcel, taker, name, held)


def _shared_names(parcel: ast.expr, taker: Scope) -> int:
    names = {getattr(each, "id", "") for each in ast.iter_child_nodes(parcel)}
    return len(names & set(taker.bound_at) - set(taker.arguments))


def _has(scope: Scope, name: str) -> bool:
    """A variable that is only set to a constant stands in for the real one."""
    return name in scope.bound_at and not any(
        scope.text(each.targets[0]) == name and isinstance(each.value, ast.Constant)
        for each in scope.each(ast.Assign)
    )


def _handed(
    giver: Scope,
    parcel: ast.Tuple | ast.List | ast.Dict,
    taker: Scope,
    name: str,
    held: Held | None,
) -> Iterator[Carried]:
    new = name if name not in taker.bound_at else f"given_{name}"
    for node in taker.nodes:
        match parcel, node:
            case ast.Dict(keys=keys, values=[*_, last]), ast.Subscript(value=ast.Name(id=box)):
                is_read = taker.text(node.slice) in [giver.text(key) for key in keys if key]
                if is_read and box in taker.arguments:
                    yield Carried(
                        f"{box}[{name!r}]", held, _after(giver, last, f"{name!r}: {name}")
                    )
                    return
            case (
                ast.Tuple(elts=sent, ctx=ast.Load()) | ast.List(elts=sent, ctx=ast.Load()),
                ast.Assign(targets=[ast.Tuple(elts=taken) | ast.List(elts=taken)], value=box),
            ) if len(sent) == len(taken) > 1 and taker.text(box) in taker.arguments:
                changes = _after(giver, sent[-1], name) + _after(taker, taken[-1], new)
                yield Carried(new, held, changes)
                return


def _after(scope: Scope, item: ast.expr, text: str) -> tuple[Change, ...]:
    end = scope.source.span(item)[1]
    return scope.put((end, end), f", {text}").changes
