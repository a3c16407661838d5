"""Edits of whole statements: how one assigns, whether it runs, and when."""

import ast
from collections.abc import Iterator

from grader.mutation.families.operators import SYMBOLS, between
from grader.mutation.scope import ARRAYS, NUMERIC, Scope, called
from grader.mutation.source import Edit, together

_SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr)  # statements with no body or jump


def accumulate(scope: Scope) -> Iterator[Edit]:
    """Add to a variable instead of overwriting it, or the reverse: `x = y` -> `x += y`."""
    for node in scope.each(ast.Assign):
        target = node.targets[0]
        has_value = scope.bound_at.get(scope.text(target), 0) < scope.source.span(node)[0]
        span = between(scope, target, "=", node.value)
        if span and has_value and not isinstance(target, ast.Tuple) and len(node.targets) == 1:
            # A sum is likelier in a nested block, such as a loop's body.
            cost = 0 if scope.indentation(node) != scope.indentation(outermost(scope, node)) else 3
            adding = scope.marking(scope.put(span, "+=", cost), node)
            yield adding._replace(slip=f"{scope.text(target)} +=")
            yield scope.marking(scope.put(span, "-=", cost + 3), node)
    for update in scope.each(ast.AugAssign):
        symbol = SYMBOLS.get(type(update.op), "") + "="
        if span := between(scope, update.target, symbol, update.value):
            yield scope.marking(scope.put(span, "=", cost=1), update)


def repeated_index(scope: Scope) -> Iterator[Edit]:
    """Make an update count each repeat of an index: `a[i] += g` -> `np.add.at(a, i, g)`."""
    for node in scope.nodes:
        match node:
            case (
                ast.AugAssign(target=ast.Subscript() as target, op=ast.Add() | ast.Sub())
                | ast.Assign(targets=[ast.Subscript() as target])
            ):
                parts = target.slice.elts if isinstance(target.slice, ast.Tuple) else [target.slice]
                indices = [part for part in parts if not isinstance(part, ast.Slice)]
                if not any(scope.may_be(part, *ARRAYS, "sequence") for part in indices):
                    continue
                is_subtracted = isinstance(getattr(node, "op", None), ast.Sub)
                amount = scope.fill("-{0}" if is_subtracted else "{0}", node.value)
                array, index = scope.text(target.value), ", ".join(map(scope.text, indices))
                if scope.is_torch(target.value):
                    text = f"{array}.index_put_(({index},), {amount}, accumulate=True)"
                    yield scope.put(node, text)
                else:
                    index = f"({index})" if len(indices) > 1 else index
                    cost = 0 if any(scope.may_be(part, *ARRAYS) for part in indices) else 1
                    text = f"{scope.library(target)}.add.at({array}, {index}, {amount})"
                    yield scope.put(node, text, cost)


def in_place(scope: Scope) -> Iterator[Edit]:
    """Keep a value from being changed while something else still needs it.

    `x += y` -> `x = x + y`, and `y = x` -> `y = x.copy()`.
    """
    for node in scope.each(ast.AugAssign):
        if isinstance(node.target, ast.Name) and (symbol := SYMBOLS.get(type(node.op))):
            value = scope.fill(f"{{0}} {symbol} {{1}}", node.target, node.value)
            yield scope.put(node, f"{node.target.id} = {value}")
    for assignment in scope.each(ast.Assign):
        target, result = assignment.targets[0], assignment.value
        if not isinstance(target, ast.Name) or not scope.may_be(result, *NUMERIC):
            continue
        if (
            isinstance(result, ast.Name | ast.Subscript | ast.Attribute)
            or called(result) == "reshape"
        ):
            copy = "{0}.clone()" if scope.is_torch(result) else "{0}.copy()"
            yield scope.rewrite(result, copy, result, cost=1)
        start, end = scope.source.span(assignment)
        if scope.bound_at.get(target.id, end) <= start:
            # This overwrites a variable whose old value later lines may want. So give the new
            # value another name, both here and in its next few uses.
            later = [
                name
                for name in scope.each(ast.Name)
                if name.id == target.id and scope.source.span(name)[0] >= end
            ]
            for count in range(1, min(len(later), 4)):
                renamed = [scope.put(name, f"{target.id}_new") for name in [target, *later[:count]]]
                yield scope.marking(together(renamed, cost=3), assignment)
    # An array that is stored in a tuple, such as a cache, may be changed afterwards.
    for kept in scope.values("array"):
        if isinstance(kept, ast.Name | ast.Subscript) and isinstance(scope.parent[kept], ast.Tuple):
            yield scope.rewrite(kept, "{0}.copy()", kept, cost=5)
    # The caller may still need a tensor that it passed in.
    for name in scope.arguments:
        held = scope.terms.get(name)
        first = next((each for each in scope.each(ast.Name) if each.id == name), None)
        if first is not None and held is not None and held.kind == "tensor":
            edit = scope.insert(f"{name} = {name}.clone()", outermost(scope, first), cost=4)
            changed = [
                each for each in _changes_in_place(scope) if scope.text(each).startswith(name)
            ]
            yield scope.marking(edit, *changed[:1] or [first])


def gradient_flow(scope: Scope) -> Iterator[Edit]:
    """Stop or clear a gradient: `x` -> `x.detach()`, or add `zero_grad()` before `backward()`."""
    for node in scope.values("tensor"):
        if scope.is_torch(node) and isinstance(
            scope.parent[node], ast.Assign | ast.BinOp | ast.Return
        ):
            cost = 2 if isinstance(node, ast.BinOp) else 0
            yield scope.rewrite(node, "{0}.detach()", node, cost=cost)
    for call in scope.calls("backward"):
        optimizers = [scope.text(each.func)[: -len(".step")] for each in scope.calls("step")]
        for optimizer in dict.fromkeys(optimizers):
            for before in dict.fromkeys([scope.statement[call], outermost(scope, call)]):
                yield scope.marking(scope.insert(f"{optimizer}.zero_grad()", before), call)


def spent(scope: Scope) -> Iterator[Edit]:
    """Add `xs = list(xs)` for an argument that is used twice, since it may be an iterator."""
    for name in scope.arguments:
        uses = [each for each in scope.each(ast.Name) if each.id == name]
        if len(uses) > 1 and scope.may_be(uses[0], "iterator", "sequence"):
            edit = scope.insert(f"{name} = list({name})", outermost(scope, uses[0]))
            yield scope.marking(edit, uses[-1])


def guard(scope: Scope) -> Iterator[Edit]:
    """Handle a value that was sometimes None, by skipping its statement or using another value.

    `y = x + b` -> `y = x if b is None else x + b`.
    """
    nones = scope.facts.nones if scope.facts else ()
    for node in (each for each in scope.read if scope.source.span(each) in nones):
        statement, text = scope.statement[node], scope.text(node)
        indent = scope.indentation(statement)
        if indent and isinstance(statement, _SIMPLE) and not isinstance(node, ast.Constant):
            start = scope.source.span(statement)[0]
            edit = scope.put((start, start), f"if {text} is not None:\n{indent}    ")
            yield scope.marking(edit, node)
            value = statement.value if isinstance(statement, ast.Assign) else None
            for other in scope.parts(value) if value else ():
                if value and isinstance(other, ast.Name) and scope.may_be(other, *ARRAYS):
                    edit = scope.rewrite(value, "{0} if {1} is None else {2}", other, node, value)
                    yield scope.marking(edit, node)


def unbound(scope: Scope) -> Iterator[Edit]:
    """Add `x = None` or `x = 0` for a variable that is read on a path where it was never set."""
    for node in scope.each(ast.Name):
        was_never_set = scope.facts and node.id in scope.bound_at and node.id not in scope.terms
        if was_never_set and isinstance(node.ctx, ast.Load) and scope.is_reached(node):
            first = next(each for each in scope.each(ast.Name) if each.id == node.id)
            for value in ("None", "0"):
                edit = scope.insert(f"{node.id} = {value}", outermost(scope, first))
                yield scope.marking(edit, node)


def needless(scope: Scope) -> Iterator[Edit]:
    """Replace a statement by `pass`, or the condition of an `if` by `False` or `True`.

    A variable's first assignment is kept, because later lines need it.
    """
    for node in scope.each(ast.stmt):
        is_first = isinstance(node, ast.Assign) and any(
            scope.bound_at.get(scope.text(target)) == scope.source.span(node)[1]
            for target in node.targets
        )
        if isinstance(node, (*_SIMPLE, ast.Assert, ast.Break, ast.Continue)) and not is_first:
            yield scope.put(node, "pass")
        elif isinstance(node, ast.If):
            yield scope.put(node.test, "False", cost=2)
            yield scope.put(node.test, "True", cost=2)


def discarded(scope: Scope) -> Iterator[Edit]:
    """Keep a result that is thrown away: `x.abs()` -> `x = x.abs()`, or store it in a dict."""
    for node in scope.each(ast.Expr):
        match node.value:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name))) if name in scope.bound_at:
                yield scope.put(node, f"{name} = {scope.text(node)}")
    # A value may be read from a dict and never stored back. It may also be a step count, which
    # must be stored plus 1.
    for read in scope.each(ast.Assign):
        match read.value:
            case (
                ast.Subscript(value=store, slice=ast.Constant() as key)
                | ast.Call(
                    func=ast.Attribute(value=store, attr="get"), args=[ast.Constant() as key, *_]
                )
            ):
                name, place = scope.text(read.targets[0]), f"{scope.text(store)}[{scope.text(key)}]"
            case _:
                continue
        block = _block(scope, read)
        last = block[-2] if isinstance(block[-1], ast.Return) else block[-1]
        if (indent := scope.indentation(last)) and f"{place} =" not in scope.text(scope.function):
            end = scope.source.span(last)[1]
            for value in (name, f"{name} + 1"):
                yield scope.marking(scope.put((end, end), f"\n{indent}{place} = {value}", 2), read)


def misplaced(scope: Scope) -> Iterator[Edit]:
    """Move a statement up or down by up to three statements, or into or out of a block."""
    for node in scope.each(ast.stmt):
        if not isinstance(node, (*_SIMPLE, ast.Return)) or scope.indentation(node) is None:
            continue
        block, parent = _block(scope, node), scope.parent[node]
        index = block.index(node)
        # Each place is another statement, and whether to move after it rather than before it.
        places = [(each, False) for each in block[max(index - 3, 0) : index]]
        places += [(each, True) for each in block[index + 1 : index + 4]]
        if isinstance(parent, ast.For | ast.While | ast.If | ast.With):
            places += [(parent, False), (parent, True)]
        for neighbour in block[max(index - 1, 0) : index + 2]:
            if isinstance(neighbour, ast.For | ast.While | ast.If):
                is_after = neighbour.lineno < node.lineno
                places.append((neighbour.body[-1 if is_after else 0], is_after))
        words = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        for other, is_after in places:
            shared = words & {each.id for each in ast.walk(other) if isinstance(each, ast.Name)}
            indent = scope.indentation(other)
            if indent is not None and (shared or other not in block or isinstance(node, ast.Expr)):
                yield _moved(scope, node, other, indent, is_after=is_after)


def outermost(scope: Scope, node: ast.AST) -> ast.stmt:
    """Return the statement that holds a node and lies directly in the function's body."""
    statement = scope.statement[node]
    while statement is not scope.function and scope.parent[statement] is not scope.function:
        statement = scope.statement[scope.parent[statement]]
    return statement


def _moved(scope: Scope, node: ast.stmt, other: ast.stmt, indent: str, *, is_after: bool) -> Edit:
    """Return an edit that moves `node` to just before or after `other`, with the given indent."""
    starts, text = scope.source.starts, scope.text(node)
    start, end = scope.source.span(node)
    is_alone = not scope.source.text[end : starts[node.end_lineno or 0]].strip().startswith(";")
    if len(_block(scope, node)) > 1 and is_alone:
        removal = scope.put((starts[node.lineno - 1], starts[node.end_lineno or 0]), "")
    else:
        removal = scope.put((start, end), "pass")
    at = starts[other.end_lineno or 0] if is_after else starts[other.lineno - 1]
    lead = "" if scope.source.text[at - 1] in "\r\n" else "\n"
    insertion = scope.put((at, at), f"{lead}{indent}{text}\n")
    return scope.marking(Edit(removal.changes + insertion.changes), node)


def _block(scope: Scope, statement: ast.stmt) -> list[ast.stmt]:
    """Return the list of statements, such as a loop's body, that directly holds a statement."""
    fields = (value for _, value in ast.iter_fields(scope.parent.get(statement, scope.source.tree)))
    return next((each for each in fields if isinstance(each, list) and statement in each), [])


def _changes_in_place(scope: Scope) -> Iterator[ast.AST]:
    """Yield the nodes that may change a value in place, as `x[i] = y`, `+=` and `x.add_(y)` do."""
    for node in scope.nodes:
        is_stored = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        if is_stored or isinstance(node, ast.AugAssign) or called(node).endswith("_"):
            yield node


def state(scope: Scope) -> Iterator[Edit]:
    """Fix the state that a loop hands from one round to the next, such as an RNN's hidden state.

    The state may never be updated, may never be used, or may start from the wrong value.
    """
    for loop in scope.each(ast.For):
        start, end = scope.source.span(loop)
        names = [each for each in scope.each(ast.Name) if start < scope.source.span(each)[0] < end]
        stores = [each for each in names if isinstance(each.ctx, ast.Store)]
        updated = {each.id for each in stores if isinstance(scope.statement[each], ast.Assign)}
        for name, held in scope.available_terms(loop, *ARRAYS):
            if name not in updated:
                # The new state may have gone into another variable, which nothing reads.
                for store in stores if name in {each.id for each in names} else ():
                    if store.id in scope.unused and scope.terms.get(store.id) == held:
                        yield scope.put(store, name)
                continue
            # The state is updated, but may be missing from a sum, or start from the wrong value.
            for node in scope.values(*ARRAYS):
                is_slice = isinstance(node, ast.Subscript) and scope.held(node) == held
                if is_slice and start < scope.source.span(node)[0] < end:
                    yield scope.rewrite(node, "{0} + {1}", node, name, cost=1)
            for first in scope.assigned.get(name, [])[:1]:
                if scope.source.span(first)[0] < start and "zeros" not in scope.text(first):
                    yield scope.rewrite(first, f"{scope.library(first)}.zeros_like({{0}})", first)
