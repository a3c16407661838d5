"""Edits of sliding windows: where one starts and ends, how many fit, and the padding round them.

One wrong belief, such as that windows never overlap, shows on many lines, and fixing only some of
them helps no case. So most of these edits share one `slip` label, and are also tried together.

Read `geometry.py` first: STRIDE, WINDOW and the rest are the values of its made-up example. A loop
counter either *counts windows* (0, 1, 2, ...) or is a *position* (0, stride, 2 * stride, ...).
"""

import ast
from collections.abc import Iterator

from grader.mutation.families.geometry import (
    COUNTER,
    IMAGE,
    PAD,
    STRIDE,
    WINDOW,
    Geometry,
    geometries,
)
from grader.mutation.scope import ARRAYS, Scope, called, number
from grader.mutation.source import Edit, together

_SLIP = "windows"


def crop(scope: Scope) -> Iterator[Edit]:
    """Fix a slice that is empty when the padding is 0: `x[k:-k]` -> `x[k:-k or None]`."""
    for node in scope.each(ast.Slice):
        if node.upper is not None and _is_negated(node.upper):
            edit = scope.rewrite(node.upper, "{0} or None", node.upper)
            yield scope.marking(edit, node)._replace(slip=_SLIP, cost=-1)


def border(scope: Scope) -> Iterator[Edit]:
    """Use the padding setting where a border of some fixed width is added or cut off.

    `np.pad(x, 1)` -> `np.pad(x, pad)`, and `x[1:-1]` -> `x[pad:-pad or None]`.
    """
    geometry = Geometry(scope, is_padded=False)
    for node in scope.each(ast.expr) if geometry.pad else ():
        if isinstance(node, ast.Subscript | ast.Call | ast.BinOp):
            # A trial with a placeholder for the width shows whether there is anything to edit.
            edits = list(_with_width(geometry, node, "{0}"))
            if edits and (width := geometry.term(PAD, node)):
                yield together(_with_width(geometry, node, width))._replace(slip=_SLIP)


def _with_width(geometry: Geometry, node: ast.expr, width: str) -> Iterator[Edit]:
    """Yield the edits that make one expression use `width`, the code for the border's width."""
    scope = geometry.scope
    interior = f"{width}:-{width} or None"
    match node:
        case ast.Subscript(value=array, slice=index) if scope.may_be(array, *ARRAYS):
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            for axis, part in enumerate(parts, start=-len(parts)):
                if isinstance(part, ast.Slice) and _is_wrong_crop(geometry, part, max(axis, -2)):
                    yield scope.put(part, interior)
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
                yield scope.rewrite(node, "{0}[{1}]", array, ":, " * int(along or 0) + interior)


def _is_wrong_crop(geometry: Geometry, part: ast.Slice, axis: int) -> bool:
    """Say whether a slice along axis -2 or -1 seems to cut off the border at the wrong place."""
    if not (part.lower and part.upper) or any(geometry.counters_in(part.lower)):
        return False
    start, end = geometry.value(part.lower), geometry.value(part.upper)
    return start in (1, STRIDE) or (start == PAD and end not in (None, IMAGE[axis] + PAD))


def window(scope: Scope) -> Iterator[Edit]:
    """Fix where a window starts and ends: `i:i + 2` -> `i * stride:i * stride + HH`."""
    for geometry in geometries(scope)[:1]:
        for start, end, counter, axis in geometry.spans:
            first, last = geometry.value(start), geometry.value(end)
            size = geometry.term(WINDOW[axis], geometry.origin(end))
            if first is None or last is None or not size:
                continue
            edits = []
            # The dummy sum gives the start brackets if adding to it would need them.
            begin = scope.fill("{0} + 0", start).removesuffix(" + 0")
            # The counter may stand alone, or be multiplied by 2 or by the window's size.
            is_unstrided = first in [COUNTER * each for each in (1, 2, *WINDOW)]
            step = geometry.term(STRIDE, geometry.origin(start))
            if step and is_unstrided and _counts_windows(scope, counter):
                edits.append(scope.rewrite(geometry.origin(start), "{0} * {1}", counter, step))
                begin = f"{counter} * {step}" if geometry.origin(start) is start else begin
            # An end that is computed from the start's variable moves when the start is fixed.
            follows = begin in scope.text(geometry.origin(end)) and begin.isidentifier()
            if last - first != WINDOW[axis] or (edits and not follows):
                edits.append(scope.rewrite(geometry.origin(end), "{0} + {1}", begin, size))
            if edits:
                yield together(edits)._replace(slip=_SLIP)


def flat_index(scope: Scope) -> Iterator[Edit]:
    """Split an `argmax` into a row and a column by the window's width: `k // HH` -> `k // WW`."""
    for geometry in geometries(scope)[:1]:
        for node in scope.each(ast.BinOp):
            is_division = isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod)
            is_wrong = is_division and geometry.value(node.right) in (2, STRIDE, WINDOW[0])
            width = is_wrong and geometry.term(WINDOW[1], node)
            if width and "argmax" in scope.text(scope.definition(node.left)):
                yield scope.put(node.right, width)._replace(slip=_SLIP)


def stride(scope: Scope) -> Iterator[Edit]:
    """Convert between a window's number and its position by the stride.

    `i * HH` -> `i * stride`, `out[i]` -> `out[i // stride]`, and `i + k` -> `i * stride + k`. Only
    the surer of these edits get the shared `slip` label.
    """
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
                        yield scope.put(other, step)._replace(slip=_SLIP if is_sure else "")
                case ast.Tuple() | ast.Subscript() if is_position:
                    is_sure = name.id in _ranges(scope)
                    edit = scope.rewrite(name, "{0} // {1}", name, step)
                    yield edit._replace(slip=_SLIP if is_sure else "")
                case ast.BinOp(op=ast.Add()) if name.id not in moving:
                    is_sure = name.id in geometry.axes and _counts_windows(scope, name.id)
                    edit = scope.rewrite(name, "{0} * {1}", name, step, cost=0 if is_sure else 4)
                    yield edit._replace(slip=_SLIP if is_sure else "")


def count(scope: Scope) -> Iterator[Edit]:
    """Fix how many windows a loop visits, or how many the output has entries for.

    `H // stride` -> `(H + 2 * pad - HH) // stride + 1`.
    """
    for variant, geometry in enumerate(interpretations := geometries(scope)):
        edits: list[Edit] = []
        counts: list[tuple[ast.expr, int]] = []  # what should be a number of windows, and its axis
        for counter, axis in geometry.axes.items():
            for range_args in _ranges(scope).get(counter, []):
                if len(range_args) == 3 and number(range_args[2]) != 1:
                    edits += _strided_range_edits(geometry, range_args, axis)
                elif len(range_args) == 1 or number(range_args[0]) == 0:
                    stop = range_args[0] if len(range_args) == 1 else range_args[1]
                    counts.append((stop, axis))
        for sizes in [] if geometry.upstream else _output_shapes(geometry):
            _, _, height, width = sizes
            counts += [(height, 0), (width, 1)]
        origins = {(geometry.origin(node), axis) for node, axis in counts}
        for node, axis in counts:
            is_shared = axis == 1 and (geometry.origin(node), 0) in origins
            if geometry.value(node) not in (None, geometry.count(axis)):
                edits += _count_edits(geometry, node, axis, is_shared=is_shared)
        slip = f"{_SLIP}:{variant}" if len(interpretations) > 1 else _SLIP
        yield from (edit._replace(slip=slip) for edit in dict.fromkeys(edits))


def _count_edits(
    geometry: Geometry, use: ast.expr, axis: int, *, is_shared: bool
) -> Iterator[Edit]:
    """Yield an edit that makes `use` the number of windows along an axis, if that can be written.

    is_shared: whether one definition serves both axes. If so, the use is edited and not the
        definition.
    """
    scope = geometry.scope
    node = use if is_shared else geometry.origin(use)
    if variable := geometry.variable(geometry.count(axis), use):
        yield scope.put(use, variable)
    elif geometry.upstream:
        yield scope.put(node, f"{geometry.upstream}.shape[{2 + axis}]")
    elif (last_start := _last_start(geometry, node, axis)) and (
        step := geometry.term(STRIDE, node)
    ):
        yield scope.rewrite(node, "{0} + 1", f"({last_start}) // {step}")


def _strided_range_edits(
    geometry: Geometry, range_args: list[ast.expr], axis: int
) -> Iterator[Edit]:
    """Fix the step and the stop of a `range(0, stop, step)` over the windows' positions."""
    start, stop, step = map(geometry.value, range_args)
    if start != 0 or stop is None or step is None:
        return
    if step != STRIDE and (term := geometry.term(STRIDE, range_args[2])):
        yield geometry.scope.put(range_args[2], term)
    is_right = len(range(0, int(stop), STRIDE)) == geometry.count(axis)
    if not is_right and (last_start := _last_start(geometry, range_args[1], axis)):
        yield geometry.scope.put(range_args[1], f"{last_start} + 1")


def _last_start(geometry: Geometry, node: ast.expr, axis: int) -> str | None:
    """Return code for the last position at which a window fits, such as `H + 2 * pad - HH`.

    Returns None if the sizes cannot be written at `node`.
    """
    image, size = geometry.term(IMAGE[axis], node), geometry.term(WINDOW[axis], node)
    borders = f" + 2 * {geometry.term(PAD, node)}" if geometry.pad else ""
    return image and size and f"{image}{borders} - {size}"


def _output_shapes(geometry: Geometry) -> Iterator[list[ast.expr]]:
    """Yield the four size expressions of each new array that gets one entry for each window."""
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


def _ranges(scope: Scope) -> dict[str, list[list[ast.expr]]]:
    """Map each loop counter to the arguments of each range that it runs over."""
    found: dict[str, list[list[ast.expr]]] = {}
    for loop in scope.each(ast.For):
        targets, range_args = getattr(loop.target, "elts", []), getattr(loop.iter, "args", [])
        pairs = [(loop.target, loop.iter)]
        if called(loop.iter) in ("enumerate", "product"):
            pairs = list(zip(targets[::-1], range_args[::-1], strict=False))
        for target, steps in pairs:
            steps = scope.definition(steps)
            if isinstance(steps, ast.Call) and "range" in called(steps) and steps.args:
                found.setdefault(scope.text(target), []).append(steps.args)
        if called(loop.iter) == "ndindex" and len(targets) == len(range_args):
            for target, size in zip(targets, range_args, strict=True):
                found.setdefault(scope.text(target), []).append([size])
    return found


def _counts_windows(scope: Scope, counter: str) -> bool:
    """Say whether a counter counts windows, as opposed to being a position in the image."""
    is_stepped = any(scope.text(each.target) == counter for each in scope.each(ast.AugAssign))
    is_enumerated = any(
        called(loop.iter) == "enumerate" and scope.text(loop.target).strip("()").endswith(counter)
        for loop in scope.each(ast.For)
    )
    ranges = _ranges(scope).get(counter, [])
    is_strided = any(len(range_args) == 3 and number(range_args[2]) != 1 for range_args in ranges)
    return not (is_stepped or is_enumerated or is_strided)


def _is_negated(node: ast.expr | None) -> bool:
    """Say whether an expression is like `-k` or `-2 * k`. A plain negative literal is not."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return _is_negated(node.left) or (number(node.left) or 0) < 0
    return isinstance(node, ast.UnaryOp) and number(node) is None
