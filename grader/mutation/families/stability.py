"""Edits for numerical stability, which keep `exp` from overflowing and `log` away from zero."""

import ast
from collections.abc import Iterator

from grader.mutation.scope import ARRAYS, EPSILON_LIMIT, Scope, called, number, operands
from grader.mutation.source import Edit

_GUARDS = ("clamp", "clamp_min", "clip", "maximum")  # calls that put a floor under a value


def shift(scope: Scope) -> Iterator[Edit]:
    """Subtract the maximum along an axis before `exp`, or fix a maximum that is already taken.

    `np.exp(z)` -> `np.exp(z - z.max(axis=-1, keepdims=True))`.
    """
    exponentials = _exponentials(scope)
    axis = next((name for name in scope.arguments if name in ("dim", "axis")), "-1")
    # If the code already takes a maximum, fixing that one is likelier than adding another.
    cost = 4 if scope.calls("max", "amax") else 0
    for call in scope.calls("max", "amax") if exponentials else ():
        for array in operands(call)[:1]:
            if scope.is_torch(array):
                yield scope.rewrite(call, f"{{0}}.amax(dim={axis}, keepdim=True)", array)
            else:
                yield scope.rewrite(call, f"{{0}}.max(axis={axis}, keepdims=True)", array)
    for exponential, exponent in exponentials:
        if scope.is_torch(exponent):
            template = f"{{0}} - {{0}}.amax(dim={axis}, keepdim=True)"
        else:
            template = f"{{0}} - {{0}}.max(axis={axis}, keepdims=True)"
        yield scope.marking(scope.rewrite(exponent, template, exponent, cost=cost), exponential)
        # Later lines may need the shifted values too, so also try a statement that shifts them.
        for name in _arrays_behind(scope, exponent):
            uses = [each for each, inner in exponentials if name in _arrays_behind(scope, inner)]
            readers = [each for each in scope.values(*ARRAYS) if scope.text(each) == name]
            shifted = f"{name} = {scope.fill(template, name)}"
            for reader in (uses[0], *readers[:4]):
                edit = scope.insert(shifted, scope.statement[reader], cost=cost)
                yield scope.marking(edit, uses[0])


def logarithm(scope: Scope) -> Iterator[Edit]:
    """Use a stable form for the log of something that `exp` may have rounded to 0 or infinity.

    `np.log(1 + np.exp(z))` -> `np.logaddexp(0, z)`, and likewise for a sigmoid or a softmax.
    """
    softmax_inputs = [each for call in scope.calls("softmax") for each in operands(call)[:1]]
    scores = {
        scope.text(each): each for each in [*softmax_inputs, *(z for _, z in _exponentials(scope))]
    }
    for call in scope.calls("log", "log1p"):
        if not (given := operands(call)):
            continue
        inner = _unguarded(scope, given[0])
        if scope.is_torch(given[0]):
            log_sigmoid = "torch.nn.functional.logsigmoid({0})"
            log_sigmoid_of_negated = "torch.nn.functional.logsigmoid(-{0})"
        else:
            log_sigmoid = f"-{scope.library(call)}.logaddexp(0, -{{0}})"
            log_sigmoid_of_negated = f"-{scope.library(call)}.logaddexp(0, {{0}})"
        if found := _sigmoid_of(scope, inner):
            logit, is_negated = found
            template = log_sigmoid_of_negated if is_negated else log_sigmoid
            yield scope.rewrite(call, template, logit, cost=-2)._replace(slip="log")
        elif exponent := _exponent(
            scope, inner if called(call) == "log1p" else _added_to_one(inner)
        ):
            # This uses the identity log(1 + exp(z)) = -log(sigmoid(-z)).
            softplus = f"-{log_sigmoid_of_negated}".removeprefix("--")
            yield scope.rewrite(call, softplus, exponent, cost=-2)._replace(slip="log")
        for score in scores.values():
            if scope.source.span(score)[0] < scope.source.span(call)[1]:
                yield from _log_softmax_edits(scope, call, inner, score)


def _sigmoid_of(scope: Scope, node: ast.expr) -> tuple[ast.expr, bool] | None:
    """Return (z, False) if the node computes sigmoid(z), (z, True) for sigmoid(-z), or None."""
    match node := _unguarded(scope, node):
        case ast.Call() if called(node) == "sigmoid" and operands(node):
            return operands(node)[0], False
        case ast.BinOp(op=ast.Sub()) if number(node.left) == 1:
            if found := _sigmoid_of(scope, node.right):
                logit, is_negated = found
                return logit, not is_negated
        case ast.BinOp(op=ast.Div()):
            # 1 / (1 + exp(z)) is sigmoid(-z). Any other numerator is taken to be exp(z).
            if exponent := _exponent(scope, _added_to_one(scope.definition(node.right))):
                return exponent, number(node.left) == 1
    return None


def _added_to_one(node: ast.expr) -> ast.expr | None:
    """Return the `x` of `1 + x` or `x + 1`, or None for any other expression."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        if number(node.right) == 1:
            return node.left
        if number(node.left) == 1:
            return node.right
    return None


def _exponent(scope: Scope, node: ast.expr | None) -> ast.expr | None:
    """Return the `z` of `exp(z)`, or of a variable that was set to that, or else None."""
    return dict(_exponentials(scope)).get(scope.definition(node)) if node else None


def _log_softmax_edits(
    scope: Scope, call: ast.Call, inner: ast.expr, score: ast.expr
) -> Iterator[Edit]:
    """Rewrite the log of a softmax, or of its denominator, with log-sum-exp.

    call: the call of `log`.
    inner: its argument, without any floor or epsilon.
    score: a guess at the input of the softmax.
    """
    if scope.is_torch(score):
        totals = ["{0}.logsumexp(-1, keepdim=True)", "{0}.exp().sum(-1, keepdim=True).log()"]
    else:
        totals = [f"{scope.library(score)}.logaddexp.reduce({{0}}, axis=-1, keepdims=True)"]
    names = _arrays_behind(scope, score)
    # The dummy attribute gives the score brackets if a method call on it would need them.
    score_text = scope.fill("{0}._", score).removesuffix("._")
    for scores in dict.fromkeys([score_text, *names]):
        for total in totals:
            if called(inner) == "sum":
                keeps_axis = "keepdim" in scope.text(inner)
                without_last_option = total.rpartition(",")[0] + ")"
                yield scope.rewrite(call, total if keeps_axis else without_last_option, scores)
            else:
                log_softmax = f"({scores} - {total.format(scores)})"
                yield scope.rewrite(call, "{0}", log_softmax + _indexing(scope, inner))


def _indexing(scope: Scope, node: ast.expr) -> str:
    """Return the code that selects entries of a softmax, such as `[rows, y]`, or "" if none."""
    match _unguarded(scope, node):
        case ast.BinOp(op=ast.Div(), left=inner):
            return _indexing(scope, inner)
        case ast.Subscript(value=inner, slice=index):
            return f"{_indexing(scope, inner)}[{scope.text(index)}]"
        case ast.Call() as call if called(call) == "gather":
            return f".gather({', '.join(map(scope.text, [*operands(call)[1:], *call.keywords]))})"
        case ast.Call() as call if called(call) in ("exp", "reshape", "squeeze") and operands(call):
            return _indexing(scope, operands(call)[0])
    return ""


def _unguarded(scope: Scope, node: ast.expr) -> ast.expr:
    """Return a value's definition, without any floor or epsilon that keeps it from zero."""
    match node := scope.definition(node):
        case ast.Call() if called(node) in _GUARDS and operands(node):
            return _unguarded(scope, operands(node)[0])
        case ast.BinOp(op=ast.Add()):
            added = number(scope.definition(node.right)) or 0
            if 0 < added < EPSILON_LIMIT:
                return _unguarded(scope, node.left)
    return node


def _exponentials(scope: Scope) -> list[tuple[ast.expr, ast.expr]]:
    """Return each `exp(z)` or `np.e ** z` in the function, paired with its exponent."""
    found: list[tuple[ast.expr, ast.expr]] = []
    for node in scope.nodes:
        if isinstance(node, ast.Call) and called(node) == "exp":
            found += [(node, each) for each in operands(node)[:1]]
        elif isinstance(node, ast.BinOp) and scope.text(node.left).endswith(".e"):
            found.append((node, node.right))
    return found


def _arrays_behind(scope: Scope, node: ast.expr) -> list[str]:
    """Name the first variable in an expression, and the first few behind it, if they are arrays.

    The variables behind it are those that its definition reads.
    """
    read = [each for each in scope.parts(node) if isinstance(each, ast.Name)]
    behind = [part for each in read[:1] for part in scope.parts(scope.definition(each))]
    names = [each for each in read[:1] + behind[:3] if isinstance(each, ast.Name)]
    return list(dict.fromkeys(each.id for each in names if scope.may_be(each, *ARRAYS)))
