"""Arguments as people type and print them, in TOML or in Python. Nothing is run."""

import ast
import math
import operator
import re
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

_MOST_MADE = 100_000  # numbers, by `zeros` and its like
_WORDS = {"true": True, "false": False, "inf": math.inf, "nan": math.nan}
_WORDS |= {"infinity": math.inf, "pi": math.pi}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
# These change nothing, since the problem declares each argument's type.
_WRAPPER = re.compile(r"\w*[Tt]ensor|(as)?array|from_numpy|Parameter|(u?int|float|bool)[0-9_]*")
_CASTS = {"double", "float", "long", "int", "bool", "to", "astype", "requires_grad_"}
_MAKERS = ("zeros", "ones", "eye", "arange")

_TEXT = r"""(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_PIECE = re.compile(
    rf"""(?P<key>(?:{_TEXT}|\b\w+)[ \t]*=(?!=))|{_TEXT}|\#.*
    |(?P<noise>(?<=grad_fn=)<[^>\n]*>)|(?P<heading>Parameter\ containing:\s*)
    |(?P<gap>\.\.\.(?=\s+\[))|(?P<row>\[[-+\w.\s]*\])
    |(?P<indent>^[ \t]+)|(?P<open>[\[({{])|(?P<close>[\])}}])""",
    re.VERBOSE | re.MULTILINE,
)
_TYPESET = str.maketrans("\xa0−“”‘’", " -\"\"''")  # as copied from a page or a paper
_NEXT_ROW = re.compile(r"\s+(\[|\.\.\.)")


class BadNotation(Exception):
    """The message is the learner's."""


def read(text: str, names: Sequence[str]) -> dict[str, Any]:
    """The values by name. Those that are given without one take `names` in order."""
    text = re.sub(r"\r\n?", "\n", text).removeprefix("\ufeff")
    with suppress(ValueError, RecursionError):
        if not re.match(r"\s*\[", text):  # TOML would take [1] for the name of a table
            return tomllib.loads(text)
    try:
        return _Reader(names).arguments(_statements(_as_python(text)))
    except SyntaxError as error:
        cause = error.msg.partition(". ")[0]
        raise BadNotation(f"Line {error.lineno or 1}: {cause}.") from None
    except (ValueError, RecursionError, MemoryError):
        raise BadNotation("This is too deeply nested, or is not text.") from None


def _as_python(text: str) -> str:
    """Mends what only printing or TOML writes: rows without commas, `<...>` and `{key = 1}`."""
    text = re.sub(f"({_TEXT})|[^ -~]", lambda m: m[1] or m[0].translate(_TYPESET), text)
    brackets: list[str] = []

    def mended(match: re.Match[str]) -> str:
        piece = match[0]
        match match.lastgroup:
            case "key" if brackets[-1:] == ["{"]:
                key = piece[:-1].strip()
                return f"{key}:" if key.endswith(("'", '"')) else f"{key!r}:"
            case "noise":
                return "None"
            case "heading" | "indent":
                return ""
            case "gap":
                return "...,"
            case "open":
                brackets.append(piece)
            case "close":
                del brackets[-1:]
            case "row":
                piece = re.sub(r"(?<=[\w.])(?=\s+[-+]?[\w.])", ",", piece)
        is_followed = piece[-1] == "]" and piece[0] != "#" and _NEXT_ROW.match(text, match.end())
        return f"{piece}," if is_followed and brackets[-1:] == ["["] else piece

    return _PIECE.sub(mended, text)


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except SyntaxError as error:
        with suppress(SyntaxError):  # a = 1, b = 2
            return ast.parse(f"dict({source}\n)").body
        raise error from None


class _Reader:
    def __init__(self, names: Sequence[str]) -> None:
        self._unnamed = iter(names)
        self._found: dict[str, Any] = {}
        self._room = _MOST_MADE

    def arguments(self, statements: list[ast.stmt]) -> dict[str, Any]:
        for statement in statements:
            match statement:
                case ast.Import() | ast.ImportFrom():
                    pass
                case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                    self._assign(target, _without_trailing_comma(value))
                case ast.Expr(value):
                    self._unpack(value)
                case _:
                    raise _fault(statement, "write each argument as name = value")
        return self._found

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        match target, value:
            case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
                for pair in zip(targets, values, strict=True):
                    self._assign(*pair)
            case ast.Name() | ast.Attribute(), _:
                self._give(ast.unparse(target), value)
            case _:
                raise _fault(target, "write each argument as name = value")

    def _unpack(self, node: ast.expr) -> None:
        """A whole call, a dict of the arguments, or values in order."""
        values: list[ast.expr] = [node]
        named: list[tuple[Any, ast.expr]] = []
        match node:
            case ast.Call(ast.Name(name)) if not (_WRAPPER.fullmatch(name) or name in _MAKERS):
                values, named = node.args, [(each.arg, each.value) for each in node.keywords]
            case ast.Dict(keys) if all(keys):
                values = []
                named = [(k and self._value(k), v) for k, v in zip(keys, node.values, strict=True)]
            case ast.Tuple():
                values = node.elts
        for value in values:
            if (following := next(self._unnamed, None)) is None:
                raise _fault(value, "there are more values than arguments")
            self._give(following, value)
        for key, value in named:
            self._give(str(key), value)

    def _give(self, name: str, node: ast.expr) -> None:
        *parents, last = name.split(".")
        table = self._found
        for parent in parents:
            table = table.setdefault(parent, {}) if isinstance(table, dict) else table
        if not isinstance(table, dict) or last in table:
            raise _fault(node, f"{name} is given twice")
        table[last] = self._value(node)

    def _value(self, node: ast.expr) -> Any:
        with suppress(ArithmeticError, TypeError, ValueError):
            match node:
                case ast.Constant(value) if value is ...:
                    raise _fault(node, "“...” stands for values that were not printed")
                case ast.Constant(None | bool() | int() | float() | str() as value):
                    return value
                case ast.List(items) | ast.Tuple(items):
                    return [self._value(item) for item in items]
                case ast.Dict(keys, items) if all(keys):
                    pairs = zip(keys, items, strict=True)
                    return {str(key and self._value(key)): self._value(v) for key, v in pairs}
                case ast.Name(word) | ast.Attribute(ast.Name(), word) if word.lower() in _WORDS:
                    return _WORDS[word.lower()]
                case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                    return _OPERATORS[type(sign)](self._number(operand))
                case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                    return _OPERATORS[type(sign)](self._number(left), self._number(right))
                case ast.Call():
                    return self._call(node)
        raise _not_a_value(node)

    def _number(self, node: ast.expr) -> float:
        if not isinstance(value := self._value(node), int | float):
            raise TypeError
        return value

    def _call(self, node: ast.Call) -> Any:
        keywords = {each.arg: each.value for each in node.keywords}
        name = ast.unparse(node.func).rpartition(".")[2]
        match node.func, node.args:
            case ast.Attribute(ast.Call() as inner), _ if name in _CASTS:
                return self._value(inner)
            case _, [_, *_] if name in _MAKERS:
                return self._make(node, name, [self._value(each) for each in node.args])
            case _, [data, *_] if _WRAPPER.fullmatch(name):
                value, shape = self._value(data), keywords.get("size") or keywords.get("shape")
                if value == [] and shape:
                    return {"shape": self._value(shape)}
                return float(value) if isinstance(value, str) else value
            case ast.Name("dict"), []:
                return {str(key): self._value(value) for key, value in keywords.items()}
        raise _not_a_value(node)

    def _make(self, node: ast.Call, name: str, given: list[Any]) -> Any:
        sizes = given[0] if isinstance(given[0], list) else given
        if any(type(size) is not int for size in sizes):
            raise TypeError
        sizes = sizes * 2 if name == "eye" and len(sizes) == 1 else sizes
        count = len(range(*sizes)) if name == "arange" else math.prod(max(n, 1) for n in sizes)
        self._room -= count
        if self._room < 0:
            raise _fault(node, f"this makes over {_MOST_MADE:,} numbers")
        made = getattr(np, name)(*sizes) if name in ("eye", "arange") else getattr(np, name)(sizes)
        return made.tolist() if made.size else {"shape": list(made.shape)}


def _without_trailing_comma(node: ast.expr) -> ast.expr:
    """`lr = 0.5,` is a line of a call, while `ids = (1,)` is a tuple."""
    match node:
        case ast.Tuple([only]) if (only.lineno, only.col_offset) == (node.lineno, node.col_offset):
            return only
    return node


def _not_a_value(node: ast.expr) -> BadNotation:
    return _fault(node, f"nothing is run here, so write out the value of {ast.unparse(node)[:60]}")


def _fault(node: ast.expr | ast.stmt, cause: str) -> BadNotation:
    return BadNotation(f"Line {node.lineno}: {cause}.")
