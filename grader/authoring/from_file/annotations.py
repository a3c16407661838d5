"""Translate annotations into the types of `problem.toml`, and defaults into its values."""

import ast
import math
import re
from typing import Any

from grader.authoring.from_file.errors import Unsuitable

TomlType = Any  # a type as problem.toml writes it, such as "int" or {"list": "float"}

TYPE_ADVICE = (
    'Write a tensor as Float64[Tensor, "N D"], or use float, int, bool, str, Literal, Optional, '
    "list, tuple, dict[str, ...], a NamedTuple or a TypedDict."
)
# jaxtyping's names that leave the precision open, and those that fix a dtype.
_ANY_FLOAT = ("Float", "Real", "Num", "Inexact")
_EXACT_DTYPES = (
    "Float64",
    "Float32",
    "Float16",
    "Int64",
    "Int32",
    "Int16",
    "Int8",
    "UInt8",
    "Bool",
)
# What problem.toml writes before the dtype, for each class of array.
_ARRAY_PREFIXES = {"Tensor": "", "ndarray": "numpy ", "NDArray": "numpy "}
_CONSTANTS = {"inf": math.inf, "pi": math.pi, "e": math.e}
_SIZE = re.compile(r"\w+([-+*/]\w+)*", re.ASCII)
# How deeply aliases and types may nest. Anything deeper is taken to be a circular definition.
_MAX_DEPTH = 20


def last_name(node: ast.AST) -> str:
    """Return a name without its module or its subscript: "Optional" for `typing.Optional[int]`."""
    return ast.unparse(node.value if isinstance(node, ast.Subscript) else node).rpartition(".")[2]


def or_none(written: TomlType) -> TomlType:
    """Return the type that also allows None."""
    if isinstance(written, str):
        return written.removesuffix(" or None") + " or None"
    return written if "or_none" in written else {"or_none": written}


class AnnotationReader:
    """Reads the annotations and defaults of one file, following its aliases and constants.

    any_float: the dtype that jaxtyping's `Float` should mean.
    sizes: the names of the sizes that it has met so far.
    """

    def __init__(self, tree: ast.Module, any_float: str) -> None:
        self.sizes: set[str] = set()
        self._dtypes = {name: name.lower() for name in _EXACT_DTYPES}
        self._dtypes |= dict.fromkeys(_ANY_FLOAT, any_float) | {"Int": "int64", "Integer": "int64"}
        self._definitions: dict[str, ast.Assign | ast.AnnAssign | ast.ClassDef] = {}
        self._imported: dict[str, str] = {}  # maps "b" to "a" after `from m import a as b`
        for statement in tree.body:
            match statement:
                case (
                    ast.Assign(targets=[ast.Name(id=name)])
                    | ast.AnnAssign(target=ast.Name(id=name))
                    | ast.ClassDef(name=name)
                ):
                    self._definitions[name] = statement
                case ast.ImportFrom(names=names):
                    self._imported |= {each.asname: each.name for each in names if each.asname}

    def value_of(self, written: ast.expr, depth: int = 0) -> Any:
        """Return a default's value, without running it. Raises `Unsuitable` if that takes code."""

        def inner(item: ast.expr) -> Any:
            return self.value_of(item, depth + 1)

        try:
            match self._resolved(written) if depth < _MAX_DEPTH else None:
                case ast.Constant(value=None | int() | float() | str() as value):
                    return value
                case ast.Tuple(elts=items):
                    return tuple(inner(item) for item in items)
                case ast.List(elts=items):
                    return [inner(item) for item in items]
                case ast.Attribute(attr=name) if name in _CONSTANTS:
                    return _CONSTANTS[name]
                case ast.Call(func=ast.Name(id="float"), args=[item]):
                    return float(inner(item))
                case ast.UnaryOp(op=ast.USub(), operand=item):
                    return -inner(item)
                case ast.BinOp(left=left, op=ast.Div(), right=right):
                    return inner(left) / inner(right)
        except (ValueError, TypeError, ArithmeticError):
            pass
        raise Unsuitable(f"the default {ast.unparse(written)} must be a literal", written)

    def choices_of(self, annotation: ast.expr) -> list[Any]:
        """Return the values of a `Literal`, which may be within a union. Otherwise return []."""
        node = self._resolved(self._unquoted(annotation))
        if isinstance(node, ast.Subscript) and last_name(node) == "Literal":
            return [self.value_of(item) for item in _subscript_items(node)]
        return next(filter(None, map(self.choices_of, _union_members(node))), [])

    def dims_of(self, annotation: ast.expr | None) -> list[str]:
        """Return the sizes in an array's annotation, or [] if it gives none."""
        try:
            written = str(self.type_of(annotation)) if annotation else ""
        except Unsuitable:
            return []
        shape = re.match(r"[\w ]+ \[(.+)\]", written)
        return shape[1].split(", ") if shape else []

    def says_int(self, annotation: ast.expr | None) -> bool:
        """Say whether an annotation asks for integers, and does not allow floats."""
        text = ast.unparse(self._resolved(self._unquoted(annotation))) if annotation else ""
        return (
            bool(re.search(r"\b(int|U?Int\d*|Integer|LongTensor)\b", text)) and "float" not in text
        )

    def type_of(self, annotation: ast.expr, *, is_result: bool = False, depth: int = 0) -> TomlType:
        """Return an annotation as a type of `problem.toml`. Raises `Unsuitable` if it has none."""

        def inner(item: ast.expr) -> TomlType:
            return self.type_of(item, is_result=is_result, depth=depth + 1)

        node = self._resolved(self._unquoted(annotation))
        if depth > _MAX_DEPTH:
            raise Unsuitable(f"{ast.unparse(annotation)} is defined by itself", annotation)
        if members := _union_members(node):
            kinds = [inner(each) for each in members if ast.unparse(each) != "None"]
            allows_none = len(kinds) < len(members)
            if kinds in (["int", "float"], ["float", "int"]):
                kinds = ["float"]
            if len(kinds) != 1:
                raise Unsuitable(f"{ast.unparse(annotation)} must be one type", annotation)
            return or_none(kinds[0]) if allows_none else kinds[0]
        match node:
            case ast.Name(id="float" | "int" | "bool" | "str" as name):
                return name
            case ast.Constant(value=None) if is_result:
                return "None"
            case ast.ClassDef(bases=[base]) if last_name(base) in ("TypedDict", "NamedTuple"):
                lines = (each for each in node.body if isinstance(each, ast.AnnAssign))
                fields = {ast.unparse(line.target): inner(line.annotation) for line in lines}
                if last_name(base) == "TypedDict":
                    return {"dict": fields}
                if is_result:  # An argument would arrive as a plain tuple, without its fields.
                    return {"tuple": list(fields.values())}
            case ast.Subscript():
                match self._original_name(node), _subscript_items(node):
                    case dtype, [array, ast.Constant(value=str(shape))] if dtype in self._dtypes:
                        prefix = _ARRAY_PREFIXES.get(self._original_name(self._resolved(array)))
                        if prefix is not None:
                            dims = self._dims(shape, is_result, annotation)
                            return f"{prefix}{self._dtypes[dtype]} [{', '.join(dims)}]"
                    case "Literal", _:
                        names = {type(each).__name__ for each in self.choices_of(node)}
                        if len(kind := names - {"NoneType"}) == 1:
                            return or_none(*kind) if "NoneType" in names else kind.pop()
                    case "list" | "List" | "Sequence", [item]:
                        return {"list": inner(item)}
                    case "tuple" | "Tuple", [item, ast.Constant(value=rest)] if rest is ...:
                        return {"tuple_of": inner(item)}
                    case "tuple" | "Tuple", items:
                        return {"tuple": [inner(item) for item in items]}
                    case "dict" | "Dict" | "Mapping", [ast.Name(id="str"), item]:
                        return {"map": inner(item)}
        raise Unsuitable(
            f"cannot read the type {ast.unparse(annotation)}. {TYPE_ADVICE}", annotation
        )

    def _dims(self, shape: str, is_result: bool, node: ast.expr) -> list[str]:
        """Return the sizes in a jaxtyping shape, and add their names to `self.sizes`.

        A formula such as `H*K` becomes a size of its own, `H_K`, unless all its names are known.
        """
        dims = [_dim(each, is_result, node) for each in shape.split()]
        self.sizes |= {dim for dim in dims if dim.isidentifier()}
        for axis, dim in enumerate(dims):
            names = set(re.findall(r"[A-Za-z_]\w*", dim))
            if not (dim.startswith("...") or names <= self.sizes):
                dims[axis] = re.sub(r"\W|^(?=\d)", "_", dim)
        return dims

    def _original_name(self, node: ast.AST) -> str:
        """Return the node's `last_name`, undoing any `import ... as`."""
        return self._imported.get(name := last_name(node), name)

    def _unquoted(self, node: ast.expr) -> ast.expr:
        """Parse an annotation that is written as a string. Return any other as it is."""
        if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
            return node
        try:
            return ast.increment_lineno(ast.parse(node.value, mode="eval").body, node.lineno - 1)
        except (SyntaxError, ValueError):
            return node

    def _resolved(self, node: ast.expr) -> ast.expr | ast.ClassDef:
        """Follow a name through the file's top-level definitions, and return what it stands for."""
        for _ in range(_MAX_DEPTH):
            if not isinstance(node, ast.Name) or not (statement := self._definitions.get(node.id)):
                break
            if isinstance(statement, ast.ClassDef):
                return statement
            node = statement.value or node
        return node


def _subscript_items(node: ast.Subscript) -> list[ast.expr]:
    """Return what stands between the brackets, as a list."""
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _union_members(node: ast.AST) -> list[ast.expr]:
    """Return the members of an `Optional`, a `Union` or `A | B`. Otherwise return []."""
    match node:
        case ast.Subscript() if last_name(node) == "Optional":
            return [node.slice, ast.Constant(None)]
        case ast.Subscript() if last_name(node) == "Union":
            return _subscript_items(node)
        case ast.BinOp(op=ast.BitOr()):
            return [*(_union_members(node.left) or [node.left]), node.right]
    return []


def _dim(written: str, is_result: bool, node: ast.expr) -> str:
    """Translate one jaxtyping size, such as `*batch`, `_`, `#N`, `D//2` or `rows=3`."""
    dim = written.rpartition("=")[2].replace("#", "")
    if dim == "..." or dim.startswith("*"):
        return "..." + ("" if dim.startswith(("*_", ".")) else dim[1:])
    # A formula in a result's shape may use names that are not sizes of any argument. So any length
    # is allowed there, and the reference's result decides.
    if dim.startswith("_") or (is_result and not re.fullmatch(r"\w+", dim, re.ASCII)):
        return "*"
    if not _SIZE.fullmatch(dim := re.sub("[{}]", "", dim).replace("//", "/")):
        raise Unsuitable(f"cannot read the size {written}. Write a name, 4*D, *batch or _", node)
    return dim
