"""Work out operator precedence, so that an edit has the brackets that it needs and no more.

An expression's *strength* is how tightly it binds, in the order of Python's precedence table. It
needs brackets wherever its strength is less than its position requires.
"""

import ast
from functools import cache

LOOSEST = 1  # a lambda; only `:=` and `yield` bind less tightly
TIGHTEST = 16  # a name, a literal, a call, an attribute or a subscript
_OPERATORS: dict[type, int] = {
    **{ast.Or: 3, ast.And: 4, ast.Not: 5, ast.BitOr: 7, ast.BitXor: 8, ast.BitAnd: 9},
    **dict.fromkeys((ast.LShift, ast.RShift), 10),
    **dict.fromkeys((ast.Add, ast.Sub), 11),
    **dict.fromkeys((ast.Mult, ast.MatMult, ast.Div, ast.FloorDiv, ast.Mod), 12),
    **dict.fromkeys((ast.UAdd, ast.USub, ast.Invert), 13),
    ast.Pow: 14,
}
_OTHERS: dict[type, int] = {
    **dict.fromkeys((ast.NamedExpr, ast.Yield, ast.YieldFrom), 0),
    **{ast.Lambda: 1, ast.IfExp: 2, ast.Compare: 6, ast.Await: 15},
}


def strength(node: ast.AST) -> int:
    """Return how tightly an expression binds."""
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.UnaryOp):
        return _OPERATORS[type(node.op)]
    return _OTHERS.get(type(node), TIGHTEST)


def needed(node: ast.AST, parent: ast.AST) -> int:
    """Return the least strength that can stand in the node's place without brackets."""
    match parent:
        case ast.BinOp(op=ast.Pow()):
            return TIGHTEST if node is parent.left else _OPERATORS[ast.USub]
        case ast.BinOp():
            # These group from the left, so `a - (b - c)` must keep its brackets.
            return strength(parent) + (1 if node is parent.right else 0)
        case ast.UnaryOp():
            return strength(parent)
        case ast.Starred():
            return _OPERATORS[ast.BitOr]
        case ast.BoolOp() | ast.Compare() | ast.IfExp():
            return strength(parent) + 1
        case ast.Attribute(value=base) | ast.Subscript(value=base) | ast.Call(func=base):
            return TIGHTEST if node is base else LOOSEST
    return LOOSEST


@cache
def of_template(template: str, placeholders: int) -> tuple[int, tuple[int, ...]]:
    """Return a template's strength, and the strength that each of its placeholders requires.

    template: an expression with numbered placeholders, such as `{0} - {1}.max()`.
    placeholders: how many there are.
    """
    names = [f"_{index}_" for index in range(placeholders)]
    # The template is parsed as an index, so that it may also be a slice.
    tree = ast.parse(f"_[{template.format(*names)}]", mode="eval").body
    assert isinstance(tree, ast.Subscript)
    needs = dict.fromkeys(names, LOOSEST)
    for parent in ast.walk(tree):
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Name) and node.id in needs:
                needs[node.id] = max(needs[node.id], needed(node, parent))
    return strength(tree.slice), tuple(needs.values())
