"""Recognise a function that has not been written yet, from its syntax alone."""

import ast
from collections.abc import Iterator, Sequence

from grader.loader.child.program import Program

# Code that has none of these computes nothing. It may still unpack, loop and return.
_COMPUTES = (ast.BinOp, ast.UnaryOp, ast.AugAssign, ast.Call, ast.Subscript, ast.Yield)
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
    if any(map(_computes, nodes)):
        return False
    has_only_a_docstring = len(function.body) == 1 and ast.get_docstring(function) is not None
    return has_only_a_docstring or any(map(_is_placeholder, nodes)) or _returns_nothing(nodes)


def _computes(node: ast.AST) -> bool:
    """Say whether a node does more than look up an option or a size, as handed-out lines may."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name not in _LOOKS_UP
        case ast.Subscript(slice=ast.Constant(value=str())):
            return False
        case ast.Subscript(value=ast.Attribute(attr="shape")):
            return False
        case ast.Assign(value=ast.Compare()) | ast.Return(value=ast.Compare()):
            return True
    return isinstance(node, _COMPUTES)


def _is_placeholder(node: ast.AST) -> bool:
    match node:
        case ast.Pass() | ast.Name(id="NotImplementedError"):
            return True
        case ast.Constant(value=value):
            return value is Ellipsis
    return False


def _returns_nothing(nodes: Sequence[ast.AST]) -> bool:
    """Say whether the first thing that a function returns is None, or is only ever set to None."""
    values: dict[str, list[ast.expr]] = {}
    for node in nodes:
        if isinstance(node, ast.Assign):
            for name in (each for target in node.targets for each in ast.walk(target)):
                if isinstance(name, ast.Name):
                    values.setdefault(name.id, []).append(node.value)

    def is_none(node: ast.expr | None) -> bool:
        if isinstance(node, ast.Tuple):
            return all(map(is_none, node.elts))
        return node is None or (isinstance(node, ast.Constant) and node.value is None)

    for node in nodes:
        if isinstance(node, ast.Return):
            first = (
                node.value.elts[0]
                if isinstance(node.value, ast.Tuple) and node.value.elts
                else node.value
            )
            assigned = values.get(first.id, [first]) if isinstance(first, ast.Name) else [first]
            if all(map(is_none, assigned)):
                return True
    return False
