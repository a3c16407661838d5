"""Recognise a function that has not been written yet, from its syntax alone."""

import ast
from collections.abc import Iterator, Sequence

from grader.loader.child.program import Program

# Code that has none of these computes nothing. It may still unpack, loop and return.
_COMPUTES = (ast.BinOp, ast.UnaryOp, ast.AugAssign, ast.Call, ast.Yield)
# These only look a value up, as the lines that a course hands out with a stub often do.
_LOOKS_UP = ("get", "len", "range", "size", "NotImplementedError")


def unfinished(program: Program, names: Sequence[str]) -> list[str]:
    """Return those of the named functions, and of the named classes' methods, that are stubs."""
    found = []
    for name in names:
        for definition in program.definitions.get(name, [])[-1:]:
            if isinstance(definition, ast.FunctionDef) and _is_stub(definition):
                found.append(name)
            elif isinstance(definition, ast.ClassDef):
                found += [f"{name}.{method}" for method in _stub_methods(definition)]
    return found


def _stub_methods(definition: ast.ClassDef) -> Iterator[str]:
    """Yield the stub methods, unless the class can be run without them."""
    methods = [each for each in definition.body if isinstance(each, ast.FunctionDef)]
    methods = [each for each in methods if each.name != "__init__"]
    stubs = [each.name for each in methods if _is_stub(each)]
    if len(stubs) == len(methods) or "forward" in stubs:
        yield from stubs


def _is_stub(function: ast.FunctionDef) -> bool:
    """Say whether a function computes nothing, and has a placeholder where the work should be."""
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    if any(isinstance(node, _COMPUTES) and not _looks_up(node) for node in nodes):
        return False
    has_only_a_docstring = len(function.body) == 1 and ast.get_docstring(function) is not None
    return has_only_a_docstring or any(map(_is_placeholder, nodes))


def _looks_up(node: ast.AST) -> bool:
    called = getattr(node, "func", None)
    return getattr(called, "attr", getattr(called, "id", "")) in _LOOKS_UP


def _is_placeholder(node: ast.AST) -> bool:
    match node:
        case ast.Pass() | ast.Name(id="NotImplementedError"):
            return True
        case ast.Constant(value=value):
            return value is None or value is Ellipsis
    return False
