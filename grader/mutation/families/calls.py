"""Edits of a call: another function, one more or one fewer, and its axes and options."""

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
_ALONG = ("softmax", "log_softmax", "cumsum", "argmax", "squeeze", "cat", "concatenate", "stack")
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
    for call in scope.each(ast.Call):
        name, end = called(call), scope.source.span(call.func)[1]
        for group in map(str.split, _SIBLINGS):
            for other in group if name in group else ():
                if other != name:
                    yield scope.put((end - len(name), end), other)
        if name.endswith("_") and not name.startswith("_"):
            yield scope.put((end - len(name), end), name[:-1])


def unwrap(scope: Scope) -> Iterator[Edit]:
    for call in scope.each(ast.Call):
        inner = operands(call)[: 2 if called(call) in ("maximum", "minimum", "max", "min") else 1]
        for operand in inner:
            if not isinstance(operand, ast.Starred) and scope.may_be(operand, *NUMERIC):
                yield scope.rewrite(call, "{0}", operand)
    for node in scope.each(ast.Attribute):
        if node.attr in ("T", "mT", "data") and isinstance(node.ctx, ast.Load):
            yield scope.rewrite(node, "{0}", node.value)


def wrap(scope: Scope) -> Iterator[Edit]:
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
    for node in scope.each(ast.BinOp):
        is_of_sizes = scope.may_be(node.left, "int") and scope.may_be(node.right, "int")
        if isinstance(node.op, ast.Div) and is_of_sizes:
            yield scope.rewrite(node, "{0} // {1}", node.left, node.right)._replace(slip="//")
    for call in scope.calls("floor", "ceil", "round"):
        if scope.may_be(call, "float"):
            yield scope.rewrite(call, "int({0})", call, cost=2)._replace(slip="int")


def axis(scope: Scope) -> Iterator[Edit]:
    for call in scope.calls(*_REDUCTIONS, *_ALONG):
        given = operands(call)
        if not given or (isinstance(call.func, ast.Name) and called(call) in _REDUCTIONS):
            continue
        is_torch = scope.is_torch(given[0])
        word, keep = ("dim", "keepdim=True") if is_torch else ("axis", "keepdims=True")
        held = scope.held(given[0])
        rank = len(held.shape) if held and held.kind in ARRAYS else 2
        axes = [name for name in scope.arguments if name in ("dim", "axis")]
        axes += ["-1", *map(str, range(rank - 1))]
        axes += ["(0, 1)", "(-2, -1)", "(0, 2, 3)"][: max(rank - 2, 0) * 2]
        options = {each.arg: each.value for each in call.keywords}
        present = options.get("axis") or options.get("dim") or next(iter(given[1:]), None)
        may_keep = called(call) in _REDUCTIONS and not {"keepdim", "keepdims"} & set(options)
        if present is not None:
            yield from (scope.put(present, each) for each in axes if each != scope.text(present))
            if may_keep:
                yield _with_option(scope, call, keep)
            continue
        for each in axes:
            for option in [f"{word}={each}, {keep}"] * may_keep + [f"{word}={each}"]:
                edit = _with_option(scope, call, option)
                if is_torch and called(call) in ("max", "min"):  # along an axis, these give a pair
                    end = scope.source.span(call.func)[1]
                    renamed = scope.put((end - 3, end), f"a{called(call)}")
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
    for call in scope.each(ast.Call):
        given = {each.arg for each in call.keywords}
        items = sorted([*call.args, *call.keywords], key=scope.source.span)
        for index, item in enumerate(items):
            if isinstance(item, ast.keyword) or (item is items[-1] and number(item) is not None):
                start, end = scope.source.span(item)
                if index:
                    start = scope.source.span(items[index - 1])[1]
                    start = scope.source.text.find(",", start)
                elif len(items) > 1:
                    end = scope.source.span(items[1])[0]
                yield scope.marking(
                    scope.put((start, end), "", cost="keep" not in scope.text(item)), item
                )
        for each in _OPTIONS.get(called(call), ()):
            if each.partition("=")[0] not in given:
                yield _with_option(scope, call, each)
        is_making = called(call) in ("zeros", "ones", "empty", "full", "tensor", "arange", "eye")
        if is_making and root(call.func) == "torch" and "dtype" not in given:
            for term, _ in list(scope.in_reach(call, "tensor"))[:3]:
                yield _with_option(scope, call, f"dtype={term}.dtype", cost=1)
            yield _with_option(scope, call, "dtype=torch.float64", cost=2)
        for name in scope.arguments:
            if name in scope.unused and name not in given and not (is_method(call) and is_making):
                yield _with_option(scope, call, f"{name}={name}", cost=2)


def _with_option(scope: Scope, call: ast.Call, option: str, cost: int = 0) -> Edit:
    end = scope.source.span(call)[1] - 1
    is_bare = scope.source.text[:end].rstrip().endswith(("(", ","))
    return scope.marking(scope.put((end, end), option if is_bare else f", {option}", cost), call)
