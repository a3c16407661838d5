"""Edits of an operator, a sign, the order of operands or their brackets."""

import ast
import re
from collections.abc import Iterator

from grader.mutation.scope import ARRAYS, NUMERIC, Scope, called, number, operands
from grader.mutation.source import Edit, Span

SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//"},
    **{ast.Pow: "**", ast.MatMult: "@", ast.Mod: "%", ast.BitXor: "^"},
    **{ast.BitAnd: "&", ast.BitOr: "|", ast.And: "and", ast.Or: "or"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.Is: "is", ast.IsNot: "is not"},
}
# Each operator maps to its replacements, which are separated by spaces, the likeliest first.
_REPLACEMENTS = {
    **{"+": "- *", "-": "+ /", "*": "/ + @ **", "/": "* // -", "//": "/ %", "**": "*"},
    **{"@": "*", "%": "//", "^": "**", "&": "|", "|": "&", "and": "or", "or": "and"},
    **{"<": "<= > >=", "<=": "< >= >", ">": ">= < <=", ">=": "> <= <"},
    **{"==": "!= >= <=", "!=": "== >", "is": "==", "is not": "is"},
}
# Each of these is two operators in a row whose grouping makes no difference, as in `a + b - c`.
_ASSOCIATIVE = ("++", "+-", "**", "*/", "@@")


def operator(scope: Scope) -> Iterator[Edit]:
    """Replace an arithmetic or logical operator: `a + b` -> `a - b`, `np.dot(a, b)` -> `a * b`."""
    for node in scope.nodes:
        match node:
            case (
                ast.BinOp(left=left, op=op, right=right)
                | ast.AugAssign(target=left, op=op, value=right)
                | ast.BoolOp(op=op, values=[left, right, *_])
            ):
                yield from _swaps(scope, left, op, right)
            case ast.Call() if called(node) in ("dot", "matmul") and len(operands(node)) == 2:
                yield scope.rewrite(node, "{0} * {1}", *operands(node), cost=2)


def comparison(scope: Scope) -> Iterator[Edit]:
    """Change or negate a condition: `a < b` -> `a <= b`, `~m` -> `m`, `if x` -> `if not x`."""
    for node in scope.each(ast.Compare):
        yield from _swaps(scope, node.left, node.ops[0], node.comparators[0])
    for negation in scope.each(ast.UnaryOp):
        if isinstance(negation.op, ast.Not | ast.Invert):
            yield scope.rewrite(negation, "{0}", negation.operand)
    for call in scope.calls("masked_fill", "masked_fill_", "where"):
        for mask in call.args[:1]:
            yield scope.rewrite(mask, "~{0}", mask)
    for branch in scope.each(ast.If):
        if not isinstance(branch.test, ast.Compare | ast.UnaryOp):
            yield scope.rewrite(branch.test, "not {0}", branch.test, cost=1)
            yield scope.rewrite(branch.test, "{0} is not None", branch.test, cost=1)


def sign(scope: Scope) -> Iterator[Edit]:
    """Add or drop a minus sign: `x` -> `-x`, and the reverse."""
    for node in scope.values(*NUMERIC):
        parent = scope.parent[node]
        if number(node) is not None:
            continue
        is_whole = isinstance(parent, ast.Assign | ast.Return | ast.Call)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            yield scope.rewrite(node, "{0}", node.operand)
        elif is_whole and scope.may_be(node, "float", *ARRAYS):
            yield scope.rewrite(node, "-{0}", node, cost=3 if isinstance(node, ast.Name) else 2)
    for node in scope.each(ast.BinOp):
        if isinstance(node.op, ast.Add) and number(node.left) is None:
            yield scope.rewrite(node.left, "-{0}", node.left, cost=3)


def order(scope: Scope) -> Iterator[Edit]:
    """Swap two operands, arguments or items: `a - b` -> `b - a`, `f(a, b)` -> `f(b, a)`."""
    for node in scope.each(ast.BinOp):
        if isinstance(node.op, ast.Sub | ast.Div | ast.MatMult | ast.Pow | ast.FloorDiv):
            template = f"{{1}} {SYMBOLS[type(node.op)]} {{0}}"
            yield scope.rewrite(node, template, node.left, node.right)
    for group in scope.nodes:
        if isinstance(group, ast.Call):
            items = operands(group) if called(group) in ("dot", "mm", "matmul") else group.args
        else:
            items = group.elts if isinstance(group, ast.Tuple | ast.List) else []
        for index, one in enumerate(items):
            for gap, other in enumerate(items[index + 1 : index + 5]):
                is_plain = ast.Starred not in (type(one), type(other))
                if is_plain and scope.text(one) != scope.text(other):
                    first = scope.rewrite(one, "{0}", other)
                    second = scope.rewrite(other, "{0}", one)
                    yield Edit(first.changes + second.changes, cost=1 + gap)


def brackets(scope: Scope) -> Iterator[Edit]:
    """Regroup two operations: `a - b * c` -> `(a - b) * c`, `(a + b) * c` -> `a * c + b`."""
    for node in scope.each(ast.BinOp):
        outer, left, right = SYMBOLS.get(type(node.op)), node.left, node.right
        if outer and isinstance(left, ast.BinOp) and (inner := SYMBOLS.get(type(left.op))):
            if inner + outer not in _ASSOCIATIVE:
                template = f"{{0}} {inner} ({{1}} {outer} {{2}})"
                yield scope.rewrite(node, template, left.left, left.right, right)
            if inner in "+-" and outer in "*/":
                template = f"{{0}} {outer} {{2}} {inner} {{1}}"
                yield scope.rewrite(node, template, left.left, left.right, right, cost=1)
        if outer and isinstance(right, ast.BinOp) and (inner := SYMBOLS.get(type(right.op))):
            if outer + inner not in _ASSOCIATIVE:
                template = f"({{0}} {outer} {{1}}) {inner} {{2}}"
                yield scope.rewrite(node, template, left, right.left, right.right)
            if outer in "+-" and inner in "*/":
                template = f"({{0}} {outer} {{2}}) {inner} {{1}}"
                yield scope.rewrite(node, template, left, right.left, right.right, cost=1)


def between(scope: Scope, left: ast.AST, symbol: str, right: ast.AST) -> Span | None:
    """Return the span of the operator `symbol` between two nodes, or None if it is not there."""
    start, end = scope.source.span(left)[1], scope.source.span(right)[0]
    # Comments are blanked out, because one may contain the symbol.
    gap = re.sub("#.*", lambda comment: " " * len(comment[0]), scope.source.text[start:end])
    at = gap.find(symbol)
    return (start + at, start + at + len(symbol)) if at >= 0 else None


def _swaps(scope: Scope, left: ast.AST, op: ast.AST, right: ast.AST) -> Iterator[Edit]:
    """Yield an edit for each replacement of the operator between `left` and `right`."""
    symbol = SYMBOLS.get(type(op))
    if symbol and (span := between(scope, left, symbol, right)):
        for rank, other in enumerate(_REPLACEMENTS[symbol].split()):
            if other != "@" or (scope.may_be(left, *ARRAYS) and scope.may_be(right, *ARRAYS)):
                yield scope.put(span, other, cost=2 * rank)
