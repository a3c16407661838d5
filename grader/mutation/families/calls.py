"""Edits of a call: its function, its axis, its options, and whether it is there at all."""

import ast
from collections.abc import Iterator

from grader.mutation.scope import (
    ARRAYS,
    NUMERIC,
    Scope,
    called,
    is_method,
    number,
    operands,
    root,
)
from grader.mutation.source import Edit

# Each string is a group of functions that people mistake for one another.
_SIBLINGS = [
    *["sum mean", "max min", "amax amin", "argmax argmin", "maximum minimum", "max maximum"],
    *["max argmax", "max mean", "max sum", "var std", "sqrt rsqrt", "sqrt square", "exp log"],
    *["log log2 log10 log1p", "exp expm1", "sin cos", "tanh sigmoid", "relu gelu silu sigmoid"],
    *["softmax log_softmax", "sigmoid logsigmoid", "softplus logsigmoid", "floor ceil round"],
    *["zeros ones empty", "zeros_like ones_like empty_like", "rand randn", "random randn"],
    *["rand_like randn_like", "uniform normal", "tril triu", "view reshape", "any all"],
    *["bmm mm matmul dot", "dot multiply outer", "cat stack", "concatenate stack", "sum cumsum"],
    *["hstack vstack", "repeat repeat_interleave tile", "clamp_min clamp_max", "add_ sub_"],
    *["mul_ div_", "scatter_ scatter_add_", "index_copy_ index_add_", "sort argsort"],
]
_REDUCTIONS = ("sum", "mean", "max", "min", "amax", "amin", "var", "std", "norm", "logsumexp")
# These also take an axis, but are never given `keepdim`.
_OTHERS_WITH_AXIS = (
    "softmax",
    "log_softmax",
    "cumsum",
    "argmax",
    "squeeze",
    "cat",
    "concatenate",
    "stack",
)
# Each function maps to the keyword arguments that are worth adding to it.
_OPTIONS = {
    **dict.fromkeys(("var", "std"), ("unbiased=False", "ddof=1")),
    **dict.fromkeys(("sort", "argsort"), ("descending=True", "stable=True")),
    **dict.fromkeys(("tril", "triu"), ("diagonal=1", "diagonal=-1")),
    **dict.fromkeys(("zeros_like", "ones_like", "empty_like"), ("dtype=float",)),
    **dict.fromkeys(("cross_entropy", "nll_loss"), ('reduction="sum"', 'reduction="none"')),
    "binary_cross_entropy_with_logits": ('reduction="sum"', 'reduction="none"'),
    "Linear": ("bias=False",),
    "gelu": ('approximate="tanh"',),
    "index_put_": ("accumulate=True",),
}


def sibling(scope: Scope) -> Iterator[Edit]:
    """Call a similar function, or one that is not in place: `sum` -> `mean`, `add_` -> `add`."""
    for call in scope.each(ast.Call):
        name, end = called(call), scope.source.span(call.func)[1]
        for group in map(str.split, _SIBLINGS):
            for other in group if name in group else ():
                if other != name:
                    yield scope.put((end - len(name), end), other)
        if name.endswith("_") and not name.startswith("_"):
            yield scope.put((end - len(name), end), name[:-1])


def unwrap(scope: Scope) -> Iterator[Edit]:
    """Drop a call or a transpose: `np.sqrt(x)` -> `x`, and `x.T` -> `x`."""
    for call in scope.each(ast.Call):
        inner = operands(call)[: 2 if called(call) in ("maximum", "minimum", "max", "min") else 1]
        for operand in inner:
            if not isinstance(operand, ast.Starred) and scope.may_be(operand, *NUMERIC):
                yield scope.rewrite(call, "{0}", operand)
    for node in scope.each(ast.Attribute):
        if node.attr in ("T", "mT", "data") and isinstance(node.ctx, ast.Load):
            yield scope.rewrite(node, "{0}", node.value)


def wrap(scope: Scope) -> Iterator[Edit]:
    """Apply a common function to a value: `x` -> `np.sqrt(x)`, `x ** 2`, `np.tanh(x)` and so on."""
    for node in scope.values(*ARRAYS, "float"):
        if isinstance(node, ast.Constant):
            continue
        parent, library = scope.parent[node], scope.library(node)
        cost = 0 if isinstance(parent, ast.Assign) or scope.is_divisor(node) else 3
        is_array = scope.may_be(node, *ARRAYS)
        yield scope.rewrite(
            node, f"{library}.sqrt({{0}})" if is_array else "{0} ** 0.5", node, cost=cost
        )
        yield scope.rewrite(node, "{0} ** 2", node, cost=cost + 1)
        for name in ("tanh", "exp", "log", "abs") if is_array else ():
            yield scope.rewrite(node, f"{library}.{name}({{0}})", node, cost=cost + 3)
        if is_array and scope.is_torch(node):
            yield scope.rewrite(node, "torch.sigmoid({0})", node, cost=cost + 3)
    for node in scope.values("int"):
        if isinstance(node, ast.Name) and getattr(scope.parent[node], "right", None) is node:
            yield scope.rewrite(node, "{0} ** 0.5", node, cost=2)


def whole_number(scope: Scope) -> Iterator[Edit]:
    """Make a size an integer: `a / b` -> `a // b`, and `np.floor(x)` -> `int(np.floor(x))`."""
    for node in scope.each(ast.BinOp):
        is_of_sizes = scope.may_be(node.left, "int") and scope.may_be(node.right, "int")
        if isinstance(node.op, ast.Div) and is_of_sizes:
            yield scope.rewrite(node, "{0} // {1}", node.left, node.right)._replace(slip="//")
    for call in scope.calls("floor", "ceil", "round"):
        if scope.may_be(call, "float"):
            yield scope.rewrite(call, "int({0})", call, cost=2)._replace(slip="int")


def axis(scope: Scope) -> Iterator[Edit]:
    """Change or add the axis of a call, keep the reduced axis, or transpose other axes.

    `x.sum(0)` -> `x.sum(-1)`, and `x.sum()` -> `x.sum(axis=-1, keepdims=True)`.
    """
    for call in scope.calls(*_REDUCTIONS, *_OTHERS_WITH_AXIS):
        given = operands(call)
        if not given or (isinstance(call.func, ast.Name) and called(call) in _REDUCTIONS):
            continue
        is_torch = scope.is_torch(given[0])
        keyword, keep = ("dim", "keepdim=True") if is_torch else ("axis", "keepdims=True")
        held = scope.held(given[0])
        rank = len(held.shape) if held and held.kind in ARRAYS else 2
        axes = [name for name in scope.arguments if name in ("dim", "axis")]
        axes += ["-1", *map(str, range(rank - 1))]
        if rank >= 3:
            axes += ["(0, 1)", "(-2, -1)"]
        if rank >= 4:
            axes.append("(0, 2, 3)")
        options = {each.arg: each.value for each in call.keywords}
        current_axis = options.get("axis") or options.get("dim") or next(iter(given[1:]), None)
        may_keep = called(call) in _REDUCTIONS and not {"keepdim", "keepdims"} & set(options)
        if current_axis is not None:
            yield from (
                scope.put(current_axis, each) for each in axes if each != scope.text(current_axis)
            )
            if may_keep:
                yield _with_option(scope, call, keep)
            continue
        for each in axes:
            plain = f"{keyword}={each}"
            for option in [f"{plain}, {keep}", plain] if may_keep else [plain]:
                edit = _with_option(scope, call, option)
                if is_torch and called(call) in ("max", "min"):
                    # Along an axis these also return indices, which `amax` and `amin` do not.
                    end = scope.source.span(call.func)[1]
                    renamed = scope.put((end - len(called(call)), end), f"a{called(call)}")
                    edit = edit._replace(changes=renamed.changes + edit.changes)
                yield edit
    for call in scope.calls("transpose", "swapaxes"):
        pair = call.args[-2:]
        if len(pair) == 2 and None not in map(number, pair):
            span = scope.source.span(pair[0])[0], scope.source.span(pair[1])[1]
            yield from (scope.put(span, each) for each in ("-2, -1", "-3, -2", "1, 2", "0, 1"))
    for node in scope.each(ast.Attribute):
        if node.attr == "T" and scope.is_torch(node):
            yield scope.rewrite(node, "{0}.transpose(-2, -1)", node.value)


def option(scope: Scope) -> Iterator[Edit]:
    """Drop or add an optional argument: `x.var()` -> `x.var(unbiased=False)`.

    This also gives a new tensor a dtype, and passes on an argument that the function never uses.
    """
    for call in scope.each(ast.Call):
        given = {each.arg for each in call.keywords}
        items = sorted([*call.args, *call.keywords], key=scope.source.span)
        for index, item in enumerate(items):
            if isinstance(item, ast.keyword) or (item is items[-1] and number(item) is not None):
                start, end = scope.source.span(item)
                if index:  # A comma goes too: the one before the item, or else the one after it.
                    start = scope.source.span(items[index - 1])[1]
                    start = scope.source.text.find(",", start)
                elif len(items) > 1:
                    end = scope.source.span(items[1])[0]
                cost = 0 if "keep" in scope.text(item) else 1
                yield scope.marking(scope.put((start, end), "", cost), item)
        for each in _OPTIONS.get(called(call), ()):
            if each.partition("=")[0] not in given:
                yield _with_option(scope, call, each)
        is_constructor = called(call) in (
            "zeros",
            "ones",
            "empty",
            "full",
            "tensor",
            "arange",
            "eye",
        )
        if is_constructor and root(call.func) == "torch" and "dtype" not in given:
            for term, _ in list(scope.available_terms(call, "tensor"))[:3]:
                yield _with_option(scope, call, f"dtype={term}.dtype", cost=1)
            yield _with_option(scope, call, "dtype=torch.float64", cost=2)
        for name in scope.arguments:
            if (
                name in scope.unused
                and name not in given
                and not (is_method(call) and is_constructor)
            ):
                yield _with_option(scope, call, f"{name}={name}", cost=2)


def _with_option(scope: Scope, call: ast.Call, option: str, cost: int = 0) -> Edit:
    """Return an edit that adds `option`, such as `axis=0`, as the last argument of a call."""
    end = scope.source.span(call)[1] - 1
    needs_no_comma = scope.source.text[:end].rstrip().endswith(("(", ","))
    return scope.marking(
        scope.put((end, end), option if needs_no_comma else f", {option}", cost), call
    )
