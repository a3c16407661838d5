"""Rewrite a reference solution's syntax tree. Unlike an edit, this loses comments and layout."""

import ast
from collections.abc import Callable
from functools import cache
from pathlib import Path

from grader.mutation.source import Source

# A rule returns a node's replacement, or None to keep the node. It may also change it in place.
Rule = Callable[[ast.AST], ast.AST | None]


def rewritten(text: str, rule: Rule, after: str = "") -> str | None:
    """Apply a rule to each node of each function, children first, and return the new text.

    The helpers in `inserted.py` are appended, so the new code may call them. The rule also sees
    each outermost function itself, which it can change only in place.

    after: code to append after the helpers. Returns None if this is empty and nothing changed.
    """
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
    """Return the syntax tree of `name(*arguments)`."""
    return ast.Call(ast.Name(name), list(arguments), [])


@cache
def _inserted() -> str:
    return Path(__file__).with_name("inserted.py").read_text(encoding="utf-8")
