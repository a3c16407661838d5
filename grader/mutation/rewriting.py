"""Rewrite a reference by its syntax tree, with calls of the functions of `inserted`."""

import ast
from collections.abc import Callable
from functools import cache
from pathlib import Path

from grader.mutation.source import Source

Rule = Callable[[ast.AST], ast.AST | None]  # what stands in for a node, if anything does


def rewritten(text: str, rule: Rule, after: str = "") -> str | None:
    """The text with the rule applied throughout its functions. None if nothing changes."""
    source = Source(text)
    tree = source.tree
    before = ast.dump(tree)

    class Rewriter(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return rule(self.generic_visit(node)) or node

    for function in list(source.functions()):
        function.body = [Rewriter().visit(each) for each in function.body]  # type: ignore[misc]
        rule(function)
    if ast.dump(tree) == before and not after:
        return None
    return f"{ast.unparse(ast.fix_missing_locations(tree))}\n{_inserted()}\n{after}"


def call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments), [])


@cache
def _inserted() -> str:
    return Path(__file__).with_name("inserted.py").read_text(encoding="utf-8")
