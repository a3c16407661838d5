"""Edits that keep `exp` from overflowing, and `log` from meeting a zero."""

import ast
from collections.abc import Iterator

from grader.mutation.scope import ARRAYS, Scope, called, number, operands
from grader.mutation.source import Edit

_GUARDS = ("clamp", "clamp_min", "clip", "maximum")


def shift(scope: Scope) -> Iterator[Edit]:
    powers = _powers(scope)
    axis = next((name for name in scope.arguments if name in ("dim", "axis")), "-1")
    cost = 4 if scope.calls("max", "amax") else 0  # better to mend the shift that is there
    for call in scope.calls("max", "amax") if powers else ():
        for array in operands(call)[:1]:
            if scope.is_torch(array):
                yield scope.rewrite(call, f"{{0}}.amax(dim={axis}, keepdim=True)", array)
            else:
                yield scope.rewrite(call, f"{{0}}.max(axis={axis}, keepdims=True)", array)
    for power, exponent in powers:
        if scope.is_torch(exponent):
            template = f"{{0}} - {{0}}.amax(dim={axis}, keepdim=True)"
        else:
            template = f"{{0}} - {{0}}.max(axis={axis}, keepdims=True)"
        yield scope.marking(scope.rewrite(exponent, template, exponent, cost=cost), power)
        for name in _arrays_behind(scope, exponent):
            uses = [each for each, inner in powers if name in _arrays_behind(scope, inner)]
            readers = [each for each in scope.values(*ARRAYS) if scope.text(each) == name]
            shifted = f"{name} = {scope.fill(template, name)}"
            for reader in (uses[0], *readers[:4]):
                edit = scope.insert(shifted, scope.statement[reader], cost=cost)
                yield scope.marking(edit, uses[0])


def logarithm(scope: Scope) -> Iterator[Edit]:
    """The log of something that `exp` has rounded to 0 or infinity."""
    softened = [each for call in scope.calls("softmax") for each in operands(call)[:1]]
    scores = {scope.text(each): each for each in [*softened, *(z for _, z in _powers(scope))]}
    for call in scope.calls("log", "log1p"):
        if not (given := operands(call)):
            continue
        inner = _unguarded(scope, given[0])
        if scope.is_torch(given[0]):
            of_sigmoid = [
                "torch.nn.functional.logsigmoid({0})",
                "torch.nn.functional.logsigmoid(-{0})",
            ]
        else:
            of_sigmoid = [
                f"-{scope.library(call)}.logaddexp(0, {each})" for each in ("-{0}", "{0}")
            ]
        if found := _sigmoid_of(scope, inner):
            yield scope.rewrite(call, of_sigmoid[found[1]], found[0], cost=-2)._replace(slip="log")
        elif exponent := _exponent(scope, inner if called(call) == "log1p" else _past_one(inner)):
            yield scope.rewrite(
                call, f"-{of_sigmoid[1]}".removeprefix("--"), exponent, cost=-2
            )._replace(slip="log")
        for score in scores.values():
            if scope.source.span(score)[0] < scope.source.span(call)[1]:
                yield from _of_shares(scope, call, inner, score)


def _sigmoid_of(scope: Scope, node: ast.expr) -> tuple[ast.expr, bool] | None:
    """The score whose sigmoid it is, and whether that is to be negated."""
    match node := _unguarded(scope, node):
        case ast.Call() if called(node) == "sigmoid" and operands(node):
            return operands(node)[0], False
        case ast.BinOp(op=ast.Sub()) if number(node.left) == 1:
            found = _sigmoid_of(scope, node.right)
            return found and (found[0], not found[1])
        case ast.BinOp(op=ast.Div()):
            if exponent := _exponent(scope, _past_one(scope.definition(node.right))):
                return exponent, number(node.left) == 1
    return None


def _past_one(node: ast.expr) -> ast.expr | None:
    """The `x` of `1 + x`."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return {number(node.left): node.right, number(node.right): node.left}.get(1)
    return None


def _exponent(scope: Scope, node: ast.expr | None) -> ast.expr | None:
    return dict(_powers(scope)).get(scope.definition(node)) if node else None


def _of_shares(scope: Scope, call: ast.Call, inner: ast.expr, score: ast.expr) -> Iterator[Edit]:
    if scope.is_torch(score):
        totals = ["{0}.logsumexp(-1, keepdim=True)", "{0}.exp().sum(-1, keepdim=True).log()"]
    else:
        totals = [f"{scope.library(score)}.logaddexp.reduce({{0}}, axis=-1, keepdims=True)"]
    names = _arrays_behind(scope, score)
    for scores in dict.fromkeys([scope.fill("{0}._", score)[:-2], *names]):
        for total in totals:
            if called(inner) == "sum":
                is_kept = "keepdim" in scope.text(inner)
                yield scope.rewrite(
                    call, total if is_kept else total.rpartition(",")[0] + ")", scores
                )
            else:
                yield scope.rewrite(
                    call, "{0}", f"({scores} - {total.format(scores)}){_picking(scope, inner)}"
                )


def _picking(scope: Scope, node: ast.expr) -> str:
    """The text that picks some of the shares, such as `[rows, y]`."""
    match _unguarded(scope, node):
        case ast.BinOp(op=ast.Div(), left=inner):
            return _picking(scope, inner)
        case ast.Subscript(value=inner, slice=index):
            return f"{_picking(scope, inner)}[{scope.text(index)}]"
        case ast.Call() as call if called(call) == "gather":
            return f".gather({', '.join(map(scope.text, [*operands(call)[1:], *call.keywords]))})"
        case ast.Call() as call if called(call) in ("exp", "reshape", "squeeze") and operands(call):
            return _picking(scope, operands(call)[0])
    return ""


def _unguarded(scope: Scope, node: ast.expr) -> ast.expr:
    """What it was before a floor or a small constant was put under it."""
    match node := scope.definition(node):
        case ast.Call() if called(node) in _GUARDS and operands(node):
            return _unguarded(scope, operands(node)[0])
        case ast.BinOp(op=ast.Add()) if 0 < (number(scope.definition(node.right)) or 0) < 1e-3:
            return _unguarded(scope, node.left)
    return node


def _powers(scope: Scope) -> list[tuple[ast.expr, ast.expr]]:
    """Each `exp`, with its exponent."""
    found: list[tuple[ast.expr, ast.expr]] = []
    for node in scope.nodes:
        if isinstance(node, ast.Call) and called(node) == "exp":
            found += [(node, each) for each in operands(node)[:1]]
        elif isinstance(node, ast.BinOp) and scope.text(node.left).endswith(".e"):
            found.append((node, node.right))
    return found


def _arrays_behind(scope: Scope, node: ast.expr) -> list[str]:
    """The arrays that it reads, and those that they were made from."""
    read = [each for each in scope.parts(node) if isinstance(each, ast.Name)]
    behind = [part for each in read[:1] for part in scope.parts(scope.definition(each))]
    names = [each for each in read[:1] + behind[:3] if isinstance(each, ast.Name)]
    return list(dict.fromkeys(each.id for each in names if scope.may_be(each, *ARRAYS)))
