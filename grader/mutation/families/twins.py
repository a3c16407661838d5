"""Variables that play the same part for two axes, as `H` and `W` do. Slips come in such pairs."""

import ast
import re
from functools import lru_cache

from grader.mutation.scope import Scope

WORD = re.compile(r"[^\W\d]\w*")
_PARTS = [
    *[("height", "width"), ("Height", "Width"), ("row", "col"), ("HH", "WW"), ("hh", "ww")],
    *[("H", "W"), ("h", "w"), ("beta1", "beta2")],
]


@lru_cache(16)
def twins(scope: Scope) -> dict[str, str]:
    """Each variable that has a twin, both ways round."""
    words = dict.fromkeys(word for term in scope.terms for word in WORD.findall(term))
    found: dict[str, str] = {}

    def pair(one: ast.AST | str, other: ast.AST | str) -> None:
        first, second = (
            each if isinstance(each, str) else scope.text(each) for each in (one, other)
        )
        is_new = first in words and second in words and not {first, second} & set(found)
        if is_new and first != second and scope.terms.get(first) == scope.terms.get(second):
            found.update({first: second, second: first})

    for word in words:
        for part, counterpart in _PARTS:
            for at in re.finditer(part, word):
                pair(word, word[: at.start()] + counterpart + word[at.end() :])
    last: ast.Assign | None = None
    for node in scope.nodes:
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=[_, *_, one, other])], value=ast.Attribute()):
                pair(one, other)
            case ast.Assign(targets=[ast.Name() as name]):
                if last and mirrored(scope.text(last.value), found) == scope.text(node.value):
                    pair(last.targets[0], name)
                last = node
            case ast.For():
                for inner in node.body:
                    image = mirrored(scope.text(node.iter), found)
                    if isinstance(inner, ast.For) and image == scope.text(inner.iter):
                        pair(node.target, inner.target)
    return found


def mirrored(text: str, pairs: dict[str, str]) -> str:
    text = re.sub(r"(?<=shape\[)[23](?=\])", lambda axis: str(5 - int(axis[0])), text)
    return WORD.sub(lambda word: pairs.get(word[0], word[0]), text)
