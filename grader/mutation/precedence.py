"""How tightly expressions bind, so that an edit has the brackets it needs and no more."""

import ast
from functools import cache

LOOSEST, TIGHTEST = 1, 16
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
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.UnaryOp):
        return _OPERATORS[type(node.op)]
    return _OTHERS.get(type(node), TIGHTEST)


def needed(node: ast.AST, parent: ast.AST) -> int:
    """The least strength that can stand in the node's place without brackets."""
    match parent:
        case ast.BinOp(op=ast.Pow()):
            return TIGHTEST if node is parent.left else _OPERATORS[ast.USub]
        case ast.BinOp():
            return strength(parent) + (node is parent.right)
        case ast.UnaryOp():
            return strength(parent)
        case ast.BoolOp() | ast.Compare() | ast.IfExp() | ast.Starred():
            return 7 if isinstance(parent, ast.Starred) else strength(parent) + 1
        case ast.Attribute(value=held) | ast.Subscript(value=held) | ast.Call(func=held):
            return TIGHTEST if node is held else LOOSEST
    return LOOSEST


@cache
def of_template(template: str, holes: int) -> tuple[int, tuple[int, ...]]:
    """The strength of a template such as `{0} - {1}.max()`, and the strength each hole needs."""
    names = [f"_{index}_" for index in range(holes)]
    tree = ast.parse(f"_[{template.format(*names)}]", mode="eval").body
    assert isinstance(tree, ast.Subscript)
    needs = dict.fromkeys(names, LOOSEST)
    for parent in ast.walk(tree):
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Name) and node.id in needs:
                needs[node.id] = max(needs[node.id], needed(node, parent))
    return strength(tree.slice), tuple(needs.values())
