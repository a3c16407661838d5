"""Find *twins*: two variables that play the same part for different axes, as `H` and `W` do.

People often write one twin for the other, or make the same slip with both.
"""

import ast
import re
from functools import lru_cache

from grader.mutation.scope import Scope

WORD = re.compile(r"[^\W\d]\w*")  # an identifier
# Two names are twins if they differ only by one of these pairs, as `out_h` and `out_w` do.
_PARTS = [
    *[("height", "width"), ("Height", "Width"), ("row", "col"), ("HH", "WW"), ("hh", "ww")],
    *[("H", "W"), ("h", "w"), ("beta1", "beta2")],
]


@lru_cache(16)
def twins(scope: Scope) -> dict[str, str]:
    """Map each variable that has a twin to that twin. Each pair appears both ways round."""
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
    # Other twins show in how they are set: as the last two names of `N, C, a, b = x.shape`, by
    # successive assignments that mirror each other, or by nested loops that do.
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
                    mirrored_range = mirrored(scope.text(node.iter), found)
                    if isinstance(inner, ast.For) and mirrored_range == scope.text(inner.iter):
                        pair(node.target, inner.target)
    return found


def mirrored(text: str, pairs: dict[str, str]) -> str:
    """Return code as written for the other axis: swap the twins, and `shape[2]` with `shape[3]`."""
    text = re.sub(r"(?<=shape\[)[23](?=\])", lambda axis: "3" if axis[0] == "2" else "2", text)
    return WORD.sub(lambda word: pairs.get(word[0], word[0]), text)
