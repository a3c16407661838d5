"""Work out what the integers stand for in a function that slides a window over an image.

Convolution and pooling are such functions. Each integer expression is evaluated for one made-up
example, whose sizes and settings all differ, so that its value tells what it means. An expression
that is right for the example is taken to be right in general, however it is written.

Images have the shape (N, C, H, W). Unless a docstring says otherwise, an `axis` is 0 for the height
and 1 for the width.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from grader.mutation.scope import Scope, called, number, operands

# These make up the example. The values are arbitrary, but must differ from each other, and from
# the literals 1 and 2 that code often holds. Otherwise one quantity would be taken for another.
STRIDE = 3
PAD = 30  # the width of the border on each side
COUNTER = 7  # the value of every loop counter
WINDOW = (8, 11)  # height and width
IMAGE = (101, 122)  # height and width, without the border
# Each key is a regular expression for the usual names of a setting.
_SETTINGS = {"strides?": STRIDE, "pad|padding": PAD}
_SETTINGS |= {r"(pool|kernel|filter)_height": WINDOW[0], r"(pool|kernel|filter)_width": WINDOW[1]}
# This matches the ways to read a setting that `_setting` lists. Group 1 is the setting's name.
_KEYED = re.compile(r"""(?:self\.|\w+\[['"]|\w+\.get\(['"])?(\w+)(?:['"](?:\]|[^()]*\)))?""")
_ITEM = re.compile(r"""\w+\[[\w'"]+\]""")  # such as `cache[0]` or `cache["x"]`
_ROUNDING: dict[str, Callable[[float], int]] = {
    **dict.fromkeys(("int", "floor", "astype"), math.floor),
    **{"ceil": math.ceil, "round": round},
}
_ARITHMETIC: dict[type, Callable[[Any, Any], float]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv},
}


class Geometry:
    """One interpretation of a function's integers as sizes and settings of the example.

    is_padded: whether the image that the function is given already has its border.
    """

    def __init__(self, scope: Scope, *, is_padded: bool) -> None:
        self.scope = scope
        # `pad` is the width of the border that the image still lacks.
        self.pad = 0 if is_padded or not self._has_setting(PAD) else PAD
        self.has_stride = self._has_setting(STRIDE)
        self._sizes: dict[str, tuple[int, int]] = {}  # each array's height and width
        # A backward pass takes its inputs out of a cache. A four-axis array that it gets directly
        # is then the upstream gradient, which has one entry for each window.
        inputs = [name for name in self._images if name not in scope.arguments] or self._images
        self.upstream = next((name for name in self._images if name not in inputs), None)
        if self.upstream:
            self._sizes[self.upstream] = self.count(0), self.count(1)
        # The first input is the image. Unless a setting gives the window's size, the second input
        # is the filters. Padded copies are passed over if there are enough other arrays.
        unpadded = [name for name in inputs if "pad" not in name]
        needed = [IMAGE] if self._has_setting(WINDOW[0]) else [IMAGE, WINDOW]
        self._sizes |= zip(
            unpadded if len(unpadded) >= len(needed) else inputs, needed, strict=False
        )

    def count(self, axis: int) -> int:
        """Return how many windows fit along an axis of the example."""
        return (IMAGE[axis] + 2 * self.pad - WINDOW[axis]) // STRIDE + 1

    def term(self, value: int, node: ast.AST) -> str | None:
        """Return code for the size or setting with this value, for use at `node`, or None.

        A plain variable is preferred to something like `x.shape[2]`.
        """
        start = self.scope.source.span(node)[0]
        terms = [term for term, _ in self.scope.available_terms(node, "int")]
        named = [term for term in terms if self._known_value(term, start) == value]
        for array, sizes in self._sizes.items():
            if value in sizes:
                named.append(f"{array}.shape[{2 + sizes.index(value)}]")
        return min(named, key=lambda term: not term.isidentifier(), default=None)

    def variable(self, value: int, node: ast.AST) -> str | None:
        """Return a variable in reach of `node` that has this value and is no counter, or None."""
        start = self.scope.source.span(node)[0]
        for term, _ in self.scope.available_terms(node, "int"):
            made = self.scope.assigned.get(term)
            found = self.value(made[-1]) if made else self._known_value(term, start)
            if found == value and term.isidentifier() and term not in self.scope.counters:
                return term
        return None

    def value(self, node: ast.expr) -> float | None:
        """Return an expression's value for the example, or None if it cannot be worked out."""
        match node:
            case ast.BinOp(op=op) if type(op) in _ARITHMETIC:
                left, right = self.value(node.left), self.value(node.right)
                if left is None or right is None or (not right and "Div" in type(op).__name__):
                    return None
                return _ARITHMETIC[type(op)](left, right)
            case ast.Call() if called(node) in _ROUNDING and operands(node):
                inner = self.value(operands(node)[0])
                return inner and _ROUNDING[called(node)](inner)
            case ast.Name(id=name) if name in self.scope.counters:
                return COUNTER
            case ast.Name() if (definition := self.scope.definition(node)) is not node:
                return self.value(definition)
        if number(node) is not None:
            return number(node)
        return self._known_value(self.scope.text(node), self.scope.source.span(node)[0])

    def origin(self, node: ast.expr) -> ast.expr:
        """Follow variables back to where a number is computed, which is the place to fix it.

        This stops at a variable that only names a size or a setting.
        """
        found = self.scope.definition(node)
        is_given = self._known_value(self.scope.text(found), self.scope.source.span(found)[0])
        return node if found is node or is_given else self.origin(found)

    def counters_in(self, node: ast.expr) -> Iterator[str]:
        """Yield the loop counters that an expression depends on, directly or through variables."""
        for name in (each for each in ast.walk(node) if isinstance(each, ast.Name)):
            if name.id in self.scope.counters:
                yield name.id
            elif (definition := self.scope.definition(name)) is not name:
                yield from self.counters_in(definition)

    @cached_property
    def spans(self) -> list[tuple[ast.expr, ast.expr, str, int]]:
        """Return (start, end, counter, axis) for each slice or range that one counter moves."""
        moving = []
        for node in self.scope.nodes:
            match node:
                case (
                    ast.Slice(lower=ast.expr() as start, upper=ast.expr() as end)
                    | ast.Call(func=ast.Name(id="slice" | "range"), args=[start, end])
                ) if len(counters := set(self.counters_in(start))) == 1:
                    moving.append((start, end, counters.pop()))
        order = list(dict.fromkeys(counter for _, _, counter in moving))
        # Counters are taken to come in pairs, with the one for the height first.
        return [(start, end, counter, order.index(counter) % 2) for start, end, counter in moving]

    @cached_property
    def axes(self) -> dict[str, int]:
        """Map each counter that moves a window to its axis.

        If there are none, use the counters that index the upstream gradient.
        """
        found = {counter: axis for _, _, counter, axis in self.spans}
        for node in [] if found else self.scope.each(ast.Subscript):
            if self.scope.text(node.value) == self.upstream:
                picks = map(self.scope.text, getattr(node.slice, "elts", [])[2:4])
                found |= {c: axis for axis, c in enumerate(picks) if c in self.scope.counters}
        return found

    def _known_value(self, text: str, at: int) -> int | None:
        """Return the value of a setting, a size, or a variable that only names one. Otherwise None.

        at: the offset at which `text` is read. Only assignments before it count.
        """
        if found := re.fullmatch(r"(\w+)(\[\w+\])*\.shape\[(-?\d)\]", text):
            array, subscript, written_axis = found.groups()
            axis = int(written_axis)
            if not written_axis.startswith("-"):
                axis -= 3 if subscript else 4  # `x[n]` is one image, with three axes.
            return self._size(array, axis, at)
        # The text may be a name that was unpacked from a shape, as in `N, C, H, W = x.shape`.
        for node in reversed(self.scope.each(ast.Assign)):
            names = [self.scope.text(each) for each in getattr(node.targets[0], "elts", [])]
            source = self.scope.text(node.value)
            found = re.fullmatch(r"(\w+)(\[.*\])?\.shape(\[-?\d:\])?|np\.shape\((\w+)\)", source)
            start = self.scope.source.span(node)[0]
            if found and text in names and start < at:
                return self._size(found[1] or found[4], names.index(text) - len(names), start)
        if text.isidentifier() and (values := self.scope.assigned.get(text)):
            is_copy = self.scope.source.span(values[0])[0] < at and len(values) == 1
            start = self.scope.source.span(values[0])[0]
            return self._known_value(self.scope.text(values[0]), start) if is_copy else None
        return _setting(text)

    def _size(self, array: str, axis: int, at: int) -> int | None:
        """Return an array's height (axis -2) or width (axis -1) at the offset `at`, or None."""
        if axis not in (-2, -1):
            return None
        made = [v for v in self.scope.assigned.get(array, []) if self.scope.source.span(v)[1] < at]
        if made and called(made[-1]) == "pad":
            return IMAGE[axis] + 2 * self.pad
        return self._sizes[array][axis] if array in self._sizes else None

    def _has_setting(self, value: int) -> bool:
        return any(_setting(term) == value for term in self.scope.terms)

    @cached_property
    def _images(self) -> list[str]:
        """Return the four-axis arrays that the function is given or unpacks, in their order."""
        scope = self.scope
        return [
            name
            for name in scope.bound_at
            if (held := scope.terms.get(name)) and len(held.shape) == 4
            if name in scope.arguments
            or all(_ITEM.fullmatch(scope.text(each)) for each in scope.assigned.get(name, []))
        ]


@lru_cache(16)
def geometries(scope: Scope) -> list[Geometry]:
    """Return the interpretations of a function, the likeliest first, or none if it has no stride.

    A backward pass with padding has two, since its cache may hold the padded image or the plain
    one.
    """
    first = Geometry(scope, is_padded=False)
    others = [Geometry(scope, is_padded=True)] if first.pad and first.upstream else []
    return [first, *others] if first.has_stride else []


def _setting(text: str) -> int | None:
    """Return the example's value for the setting that some code reads, or None if it reads none.

    The code may be like `stride`, `self.stride`, `options["stride"]` or `options.get("stride", 1)`.
    """
    found = _KEYED.fullmatch(text)
    key = found[1] if found else ""
    return next((value for name, value in _SETTINGS.items() if re.fullmatch(name, key)), None)
