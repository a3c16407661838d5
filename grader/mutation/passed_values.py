"""Let an edit use a value that only another function has, by passing it in a tuple or a dict.

For example, a backward pass may need `eps`, which the forward pass left out of its cache. An edit
that uses `eps` must then also add it where the cache is packed, and where it is unpacked. The
*sender* is the function that has the value, and the *receiver* is the one that needs it.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.mutation.scope import NUMBERS, Scope, ValueSummary
from grader.mutation.source import Change


class PassedValue(NamedTuple):
    """A value that the receiver could be given.

    term: how the receiver would write it, such as `eps` or `cache['eps']`.
    held: its kind and shape.
    changes: the changes that pass it from the sender to the receiver.
    """

    term: str
    held: ValueSummary | None
    changes: tuple[Change, ...]


def passable_values(receiver: Scope, scopes: Sequence[Scope]) -> Iterator[PassedValue]:
    """Yield each float variable of the other functions that could be passed to the receiver.

    If there are several ways to pass one value, the likeliest comes last.
    """
    for sender in scopes:
        if sender is receiver or sender.facts is None:
            continue
        containers = [
            each for each in sender.nodes if isinstance(each, ast.Tuple | ast.List | ast.Dict)
        ]
        for container in sorted(containers, key=lambda each: _shared_names(each, receiver)):
            if not isinstance(sender.parent[container], ast.Assign | ast.Return | ast.Tuple):
                continue
            for name, held in sender.available_terms(container, *NUMBERS):
                is_float = held is not None and held.kind == "float"
                if is_float and name.isidentifier() and not _already_has(receiver, name):
                    yield from _passed_in(sender, container, receiver, name, held)


def _shared_names(container: ast.expr, receiver: Scope) -> int:
    """Count the names in a container that are also local variables of the receiver."""
    names = {getattr(each, "id", "") for each in ast.iter_child_nodes(container)}
    return len(names & set(receiver.bound_at) - set(receiver.arguments))


def _already_has(scope: Scope, name: str) -> bool:
    """Say whether a function has this variable. One that it sets to a constant does not count."""
    return name in scope.bound_at and not any(
        scope.text(each.targets[0]) == name and isinstance(each.value, ast.Constant)
        for each in scope.each(ast.Assign)
    )


def _passed_in(
    sender: Scope,
    container: ast.Tuple | ast.List | ast.Dict,
    receiver: Scope,
    name: str,
    held: ValueSummary | None,
) -> Iterator[PassedValue]:
    """Yield the way to pass a variable in this container, if the receiver seems to read it."""
    new_name = name if name not in receiver.bound_at else f"given_{name}"
    for node in receiver.nodes:
        match container, node:
            # The receiver looks up one of the dict's keys in one of its arguments.
            case ast.Dict(keys=keys, values=[*_, last]), ast.Subscript(value=ast.Name(id=argument)):
                is_read = receiver.text(node.slice) in [sender.text(key) for key in keys if key]
                if is_read and argument in receiver.arguments:
                    changes = _append_item(sender, last, f"{name!r}: {name}")
                    yield PassedValue(f"{argument}[{name!r}]", held, changes)
                    return
            # The receiver unpacks one of its arguments into as many names as were packed.
            case (
                ast.Tuple(elts=sent, ctx=ast.Load()) | ast.List(elts=sent, ctx=ast.Load()),
                ast.Assign(targets=[ast.Tuple(elts=taken) | ast.List(elts=taken)], value=argument),
            ) if len(sent) == len(taken) > 1 and receiver.text(argument) in receiver.arguments:
                changes = _append_item(sender, sent[-1], name) + _append_item(
                    receiver, taken[-1], new_name
                )
                yield PassedValue(new_name, held, changes)
                return


def _append_item(scope: Scope, item: ast.expr, text: str) -> tuple[Change, ...]:
    """Return the change that adds `text` after the last item of a tuple, list or dict."""
    end = scope.source.span(item)[1]
    return scope.put((end, end), f", {text}").changes
