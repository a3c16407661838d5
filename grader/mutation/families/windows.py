"""Edits of sliding windows: where one starts and ends, how many fit, and the border round them.

One wrong belief, such as that windows never overlap, shows on many lines, and to mend only some
of those helps no case. So all these edits count as one slip, and are also tried together.
"""

import ast
from collections.abc import Iterator

from grader.mutation.families.geometry import (
    IMAGE,
    PAD,
    STEP,
    STRIDE,
    WINDOW,
    Geometry,
    geometries,
)
from grader.mutation.scope import ARRAYS, Scope, called, number
from grader.mutation.source import Edit, together

_SLIP = "windows"


def crop(scope: Scope) -> Iterator[Edit]:
    """`k:-k` is empty when k is 0."""
    for node in scope.each(ast.Slice):
        if node.upper is not None and _is_negated(node.upper):
            edit = scope.rewrite(node.upper, "{0} or None", node.upper)
            yield scope.marking(edit, node)._replace(slip=_SLIP, cost=-1)


def border(scope: Scope) -> Iterator[Edit]:
    """A border's width is taken for granted where it is made, or where it is cut off."""
    geometry = Geometry(scope, is_padded=False)
    for node in scope.each(ast.expr) if geometry.pad else ():
        if isinstance(node, ast.Subscript | ast.Call | ast.BinOp):
            edits = list(_with_width(geometry, node, "{0}"))
            if edits and (width := geometry.term(PAD, node)):
                yield together(_with_width(geometry, node, width))._replace(slip=_SLIP)


def _with_width(geometry: Geometry, node: ast.expr, width: str) -> Iterator[Edit]:
    scope, inside = geometry.scope, f"{width}:-{width} or None"
    match node:
        case ast.Subscript(value=array, slice=index) if scope.may_be(array, *ARRAYS):
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            for axis, part in enumerate(parts, start=-len(parts)):
                if isinstance(part, ast.Slice) and _is_miscut(geometry, part, max(axis, -2)):
                    yield scope.put(part, inside)
        case ast.BinOp(op=ast.Add(), right=two) if number(two) == 2:
            yield scope.rewrite(two, "2 * {0}", width)
        case ast.BinOp(op=ast.Add()) if geometry.value(node) in [size + PAD for size in IMAGE]:
            if not scope.inside(node, ast.Slice) and geometry.value(node.right) == PAD:
                yield scope.rewrite(node.right, "2 * {0}", width)
        case ast.Call() if called(node) == "pad":
            named = [each.value for each in node.keywords if each.arg in ("pad", "pad_width")]
            for widths in map(scope.definition, [*node.args[1:2], *named]):
                if geometry.value(widths) != PAD:
                    yield from (scope.put(each, width) for each in ast.walk(widths) if number(each))
        case ast.Call(args=[array, _, *rest]) if called(node) == "delete":
            for along in map(number, [*rest, *(each.value for each in node.keywords)]):
                yield scope.rewrite(node, "{0}[{1}]", array, ":, " * int(along or 0) + inside)


def _is_miscut(geometry: Geometry, part: ast.Slice, axis: int) -> bool:
    if not (part.lower and part.upper) or any(geometry.counters_in(part.lower)):
        return False
    start, end = geometry.value(part.lower), geometry.value(part.upper)
    return start in (1, STRIDE) or (start == PAD and end not in (None, IMAGE[axis] + PAD))


def window(scope: Scope) -> Iterator[Edit]:
    for geometry in geometries(scope)[:1]:
        for start, end, counter, axis in geometry.spans:
            first, last = geometry.value(start), geometry.value(end)
            size = geometry.term(WINDOW[axis], geometry.origin(end))
            if first is None or last is None or not size:
                continue
            edits, begin = [], scope.fill("{0} + 0", start)[:-4]
            is_unstrided = first in [STEP * each for each in (1, 2, *WINDOW)]
            step = geometry.term(STRIDE, geometry.origin(start))
            if step and is_unstrided and _counts_windows(scope, counter):
                edits.append(scope.rewrite(geometry.origin(start), "{0} * {1}", counter, step))
                begin = f"{counter} * {step}" if geometry.origin(start) is start else begin
            follows = begin in scope.text(geometry.origin(end)) and begin.isidentifier()
            if last - first != WINDOW[axis] or (edits and not follows):
                edits.append(scope.rewrite(geometry.origin(end), "{0} + {1}", begin, size))
            if edits:
                yield together(edits)._replace(slip=_SLIP)


def flat_index(scope: Scope) -> Iterator[Edit]:
    """A place in a flattened window is parted into a row and a column by the wrong size."""
    for geometry in geometries(scope)[:1]:
        for node in scope.each(ast.BinOp):
            is_parted = isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod)
            is_wrong = is_parted and geometry.value(node.right) in (2, STRIDE, WINDOW[0])
            width = is_wrong and geometry.term(WINDOW[1], node)
            if width and "argmax" in scope.text(scope.definition(node.left)):
                yield scope.put(node.right, width)._replace(slip=_SLIP)


def stride(scope: Scope) -> Iterator[Edit]:
    """A counter is of windows in one place, and of positions in another."""
    for geometry in geometries(scope)[:1]:
        moving = {counter for _, _, counter, _ in geometry.spans}
        for name in scope.each(ast.Name):
            parent = scope.parent[name]
            is_read = name.id in scope.counters and isinstance(name.ctx, ast.Load)
            if not is_read or not (step := geometry.term(STRIDE, name)):
                continue
            is_position = name.id in moving and not _counts_windows(scope, name.id)
            match parent:
                case ast.BinOp(op=ast.Div() | ast.FloorDiv() | ast.Mult(), left=left, right=right):
                    other = right if left is name else left
                    if geometry.value(other) in (2, *WINDOW):
                        is_sure = is_position or name.id not in moving
                        yield scope.put(other, step)._replace(slip=_SLIP * is_sure)
                case ast.Tuple() | ast.Subscript() if is_position:
                    edit = scope.rewrite(name, "{0} // {1}", name, step)
                    yield edit._replace(slip=_SLIP * (name.id in _loops(scope)))
                case ast.BinOp(op=ast.Add()) if name.id not in moving:
                    is_sure = name.id in geometry.axes and _counts_windows(scope, name.id)
                    edit = scope.rewrite(name, "{0} * {1}", name, step, cost=0 if is_sure else 4)
                    yield edit._replace(slip=_SLIP * is_sure)


def count(scope: Scope) -> Iterator[Edit]:
    """How many windows fit, or where the last one starts."""
    for reading, geometry in enumerate(readings := geometries(scope)):
        edits: list[Edit] = []
        counts: list[tuple[ast.expr, int]] = []
        for counter, axis in geometry.axes.items():
            for given in _loops(scope).get(counter, []):
                if len(given) == 3 and number(given[2]) != 1:
                    edits += _stops(geometry, given, axis)
                elif len(given) == 1 or number(given[0]) == 0:
                    counts.append((given[len(given) > 1], axis))
        for sizes in [] if geometry.upstream else _results(geometry):
            counts += [(sizes[2], 0), (sizes[3], 1)]
        origins = {(geometry.origin(node), axis) for node, axis in counts}
        for node, axis in counts:
            is_shared = axis and (geometry.origin(node), 0) in origins
            if geometry.value(node) not in (None, geometry.count(axis)):
                edits += _counted(geometry, node, axis, is_shared=bool(is_shared))
        slip = f"{_SLIP}:{reading}" if len(readings) > 1 else _SLIP
        yield from (edit._replace(slip=slip) for edit in dict.fromkeys(edits))


def _counted(geometry: Geometry, use: ast.expr, axis: int, *, is_shared: bool) -> Iterator[Edit]:
    scope, node = geometry.scope, use if is_shared else geometry.origin(use)
    if variable := geometry.variable(geometry.count(axis), use):
        yield scope.put(use, variable)
    elif geometry.upstream:
        yield scope.put(node, f"{geometry.upstream}.shape[{2 + axis}]")
    elif (room := _room(geometry, node, axis)) and (step := geometry.term(STRIDE, node)):
        yield scope.rewrite(node, "{0} + 1", f"({room}) // {step}")


def _stops(geometry: Geometry, given: list[ast.expr], axis: int) -> Iterator[Edit]:
    start, stop, step = map(geometry.value, given)
    if start != 0 or stop is None or step is None:
        return
    if step != STRIDE and (term := geometry.term(STRIDE, given[2])):
        yield geometry.scope.put(given[2], term)
    is_right = len(range(0, int(stop), STRIDE)) == geometry.count(axis)
    if not is_right and (room := _room(geometry, given[1], axis)):
        yield geometry.scope.put(given[1], f"{room} + 1")


def _room(geometry: Geometry, node: ast.expr, axis: int) -> str | None:
    """How far a window can slide."""
    image, size = geometry.term(IMAGE[axis], node), geometry.term(WINDOW[axis], node)
    borders = f" + 2 * {geometry.term(PAD, node)}" if geometry.pad else ""
    return image and size and f"{image}{borders} - {size}"


def _results(geometry: Geometry) -> Iterator[list[ast.expr]]:
    """The sizes of each new array that takes one entry for each window."""
    scope = geometry.scope
    stores = [each for each in scope.each(ast.Subscript) if isinstance(each.ctx, ast.Store)]
    for store in stores:
        *_, last = getattr(store.slice, "elts", [store.slice])
        array = store.value
        while isinstance(array, ast.Subscript):
            array = array.value
        made = scope.definition(array)
        is_new = isinstance(made, ast.Call) and called(made) in ("zeros", "empty", "ndarray")
        if is_new and not isinstance(last, ast.Slice) and any(geometry.counters_in(last)):
            shapes = [*getattr(made, "args", []), *(k.value for k in getattr(made, "keywords", []))]
            sizes = getattr(scope.definition(shapes[0]), "elts", []) if shapes else []
            if len(sizes) == 4:
                yield sizes


def _loops(scope: Scope) -> dict[str, list[list[ast.expr]]]:
    """For each counter, the arguments of each range that it runs over."""
    found: dict[str, list[list[ast.expr]]] = {}
    for loop in scope.each(ast.For):
        targets, given = getattr(loop.target, "elts", []), getattr(loop.iter, "args", [])
        pairs = [(loop.target, loop.iter)]
        if called(loop.iter) in ("enumerate", "product"):
            pairs = list(zip(targets[::-1], given[::-1], strict=False))
        for target, steps in pairs:
            steps = scope.definition(steps)
            if isinstance(steps, ast.Call) and "range" in called(steps) and steps.args:
                found.setdefault(scope.text(target), []).append(steps.args)
        if called(loop.iter) == "ndindex" and len(targets) == len(given):
            for target, size in zip(targets, given, strict=True):
                found.setdefault(scope.text(target), []).append([size])
    return found


def _counts_windows(scope: Scope, counter: str) -> bool:
    """Otherwise it steps from one window's start to the next."""
    is_stepped = any(scope.text(each.target) == counter for each in scope.each(ast.AugAssign))
    is_listed = any(
        called(loop.iter) == "enumerate" and scope.text(loop.target).strip("()").endswith(counter)
        for loop in scope.each(ast.For)
    )
    ranges = _loops(scope).get(counter, [])
    is_strided = any(len(given) == 3 and number(given[2]) != 1 for given in ranges)
    return not (is_stepped or is_listed or is_strided)


def _is_negated(node: ast.expr | None) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return _is_negated(node.left) or (number(node.left) or 0) < 0
    return isinstance(node, ast.UnaryOp) and number(node) is None
