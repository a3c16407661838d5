"""What the whole numbers of a function that slides a window stand for.

Each is worked out for one made-up image, whose sizes are all unlike. A number that is right for
that image is right in general, however it is written, and needs no edit.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from grader.mutation.scope import Scope, called, number, operands

# Those in pairs are for the height and the width.
STRIDE, PAD, STEP = 3, 30, 7  # STEP is where every counter stands
WINDOW, IMAGE = (8, 11), (101, 122)
_SETTINGS = {"strides?": STRIDE, "pad|padding": PAD}
_SETTINGS |= {r"(pool|kernel|filter)_height": WINDOW[0], r"(pool|kernel|filter)_width": WINDOW[1]}
_KEYED = re.compile(r"""(?:self\.|\w+\[['"]|\w+\.get\(['"])?(\w+)(?:['"](?:\]|[^()]*\)))?""")
_ITEM = re.compile(r"""\w+\[[\w'"]+\]""")
_ROUNDING: dict[str, Callable[[float], int]] = {
    **dict.fromkeys(("int", "floor", "astype"), math.floor),
    **{"ceil": math.ceil, "round": round},
}
_ARITHMETIC: dict[type, Callable[[Any, Any], float]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv},
}


class Geometry:
    """is_padded: whether the image that the function is given already has its border."""

    def __init__(self, scope: Scope, *, is_padded: bool) -> None:
        self.scope = scope
        self.pad = 0 if is_padded or not self._has_setting(PAD) else PAD
        self.slides = self._has_setting(STRIDE)
        self._sizes: dict[str, tuple[int, int]] = {}  # the last two of each array
        given = [name for name in self._images if name not in scope.arguments] or self._images
        self.upstream = next((name for name in self._images if name not in given), None)
        if self.upstream:
            self._sizes[self.upstream] = self.count(0), self.count(1)
        bare = [name for name in given if "pad" not in name]
        needed = [IMAGE] if self._has_setting(WINDOW[0]) else [IMAGE, WINDOW]
        self._sizes |= zip(bare if len(bare) >= len(needed) else given, needed, strict=False)

    def count(self, axis: int) -> int:
        return (IMAGE[axis] + 2 * self.pad - WINDOW[axis]) // STRIDE + 1

    def term(self, value: int, node: ast.AST) -> str | None:
        """How to write one of the sizes or settings at this place."""
        terms = [term for term, _ in self.scope.in_reach(node, "int")]
        named = [t for t in terms if self._given(t, self.scope.source.span(node)[0]) == value]
        for array, sizes in self._sizes.items():
            named += [f"{array}.shape[{2 + sizes.index(value)}]"] if value in sizes else []
        return min(named, key=lambda term: not term.isidentifier(), default=None)

    def variable(self, value: int, node: ast.AST) -> str | None:
        """One that is in reach, and has this value."""
        start = self.scope.source.span(node)[0]
        for term, _ in self.scope.in_reach(node, "int"):
            made = self.scope.assigned.get(term)
            found = self.value(made[-1]) if made else self._given(term, start)
            if found == value and term.isidentifier() and term not in self.scope.counters:
                return term
        return None

    def value(self, node: ast.expr) -> float | None:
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
                return STEP
            case ast.Name() if (definition := self.scope.definition(node)) is not node:
                return self.value(definition)
        if number(node) is not None:
            return number(node)
        return self._given(self.scope.text(node), self.scope.source.span(node)[0])

    def origin(self, node: ast.expr) -> ast.expr:
        """Where a number is worked out, which is where a person would mend it."""
        found = self.scope.definition(node)
        is_given = self._given(self.scope.text(found), self.scope.source.span(found)[0])
        return node if found is node or is_given else self.origin(found)

    def counters_in(self, node: ast.expr) -> Iterator[str]:
        for name in (each for each in ast.walk(node) if isinstance(each, ast.Name)):
            if name.id in self.scope.counters:
                yield name.id
            elif (definition := self.scope.definition(name)) is not name:
                yield from self.counters_in(definition)

    @cached_property
    def spans(self) -> list[tuple[ast.expr, ast.expr, str, int]]:
        """Each window's start and end, with the counter that moves it and the axis."""
        moving = []
        for node in self.scope.nodes:
            match node:
                case (
                    ast.Slice(lower=ast.expr() as start, upper=ast.expr() as end)
                    | ast.Call(func=ast.Name(id="slice" | "range"), args=[start, end])
                ) if len(counters := set(self.counters_in(start))) == 1:
                    moving.append((start, end, counters.pop()))
        order = list(dict.fromkeys(counter for _, _, counter in moving))
        return [(*each, order.index(each[2]) % 2) for each in moving]

    @cached_property
    def axes(self) -> dict[str, int]:
        """The counters that move a window, or pick its entry of the upstream gradient."""
        found = {counter: axis for _, _, counter, axis in self.spans}
        for node in [] if found else self.scope.each(ast.Subscript):
            if self.scope.text(node.value) == self.upstream:
                picks = map(self.scope.text, getattr(node.slice, "elts", [])[2:4])
                found |= {c: axis for axis, c in enumerate(picks) if c in self.scope.counters}
        return found

    def _given(self, text: str, at: int) -> int | None:
        """The value of a setting or a size, or of a variable that is set to just that."""
        if found := re.fullmatch(r"(\w+)(\[\w+\])*\.shape\[(-?\d)\]", text):
            axis = int(found[3]) - (0 if found[3][0] == "-" else 4 - bool(found[2]))
            return self._size(found[1], axis, at)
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
            return self._given(self.scope.text(values[0]), start) if is_copy else None
        return _setting(text)

    def _size(self, array: str, axis: int, at: int) -> int | None:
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
        """The arrays of four axes that come from outside, in their order."""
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
    """The ways to read a function, the likeliest first. There is none if it has no stride."""
    first = Geometry(scope, is_padded=False)
    others = [Geometry(scope, is_padded=True)] if first.pad and first.upstream else []
    return [first, *others] if first.slides else []


def _setting(text: str) -> int | None:
    """Of such as `stride`, `self.stride`, `options["stride"]` and `options.get("stride", 1)`."""
    found = _KEYED.fullmatch(text)
    key = found[1] if found else ""
    return next((value for name, value in _SETTINGS.items() if re.fullmatch(name, key)), None)
