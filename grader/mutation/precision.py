"""Rewrite a solution so that it computes in float64 wherever it asks for float32."""

import ast
import re

# What each way of asking for float32 becomes: as a dtype, as a method, or as a class of tensor.
_WIDER = {"float32": "float64", "float": "double", "FloatTensor": "DoubleTensor"}
_MAY_ASK = re.compile(r"float32|\.float\b|FloatTensor")


def in_double(text: str) -> str:
    """Return the source with float64 for float32, or unchanged if it never asks for that.

    Each line stays where it was, so that an error names the author's own line.
    """
    if not _MAY_ASK.search(text):
        return text
    try:
        tree = ast.parse(text)
    except SyntaxError:  # Loading it will say so.
        return text
    found = []
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name) | ast.Constant(value="float32" as name) if name in _WIDER:
                found.append((node.end_lineno or 0, node.end_col_offset or 0, name))
    lines = text.encode().split(b"\n")  # `ast` gives columns in bytes.
    for line, end, name in sorted(found, reverse=True):
        before, _, after = lines[line - 1][:end].rpartition(name.encode())
        lines[line - 1] = before + _WIDER[name].encode() + after + lines[line - 1][end:]
    return b"\n".join(lines).decode()
