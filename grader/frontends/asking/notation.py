"""Parses a function's arguments from text: TOML, Python, or tensors and arrays as they are printed.

The text is tried as TOML first. Otherwise it is rewritten into valid Python, and the values are
read from the syntax tree. It is never executed.
"""

import ast
import math
import operator
import re
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

# How many numbers `zeros`, `ones`, `eye` and `arange` may create in one input, in total. Without a
# limit, a few characters could use up the server's memory.
_MAX_GENERATED_NUMBERS = 100_000
_MAX_QUOTED_CHARACTERS = 60  # of an expression, in an error message
_CONSTANTS = {"true": True, "false": False, "inf": math.inf, "nan": math.nan}
_CONSTANTS |= {"infinity": math.inf, "pi": math.pi}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
# Functions such as `torch.tensor(x)`, and methods such as `x.float()`, that only convert a value.
# Both are read as plain `x`, because the problem declares each argument's type.
_WRAPPER = re.compile(r"\w*[Tt]ensor|(as)?array|from_numpy|Parameter|(u?int|float|bool)[0-9_]*")
_CASTS = {"double", "float", "long", "int", "bool", "to", "astype", "requires_grad_"}
_FACTORIES = ("zeros", "ones", "eye", "arange")

# A string that is not closed runs to the end of its line, so that no text is scanned twice.
_STRING = r"""(?:"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)"""
_TOML_STRING = re.compile(r""""(?:\\.|[^"\\\n])*+"?|'[^'\n]*+'?""")
# tomllib's memory grows with the square of a dotted key's length.
_LONG_KEY = re.compile(r"(?:\.[ \t]*+[\w-]++[ \t]*+){32}")
# Finds the parts of the text that `_as_python` needs to see. The named groups are:
#   key           `name =`, which becomes `"name":` inside braces
#   grad_fn       the `<MulBackward0>` of a printed tensor
#   heading       the line that PyTorch prints above a parameter
#   omitted_rows  the `...` that stands for rows that were not printed
#   row           an innermost list that has no commas, as NumPy prints it
#   indent        the white space that begins a line
#   open, close   any other bracket
# Strings and comments are matched too, so that nothing inside them is rewritten.
_TOKEN = re.compile(
    rf"""(?P<key>(?:{_STRING}|\b\w+)[ \t]*=(?!=))|{_STRING}|\#.*
    |(?P<grad_fn>(?<=grad_fn=)<[^<>\n]*>)|(?P<heading>Parameter\ containing:\s*)
    |(?P<omitted_rows>\.\.\.(?=\s+\[))|(?P<row>\[[-+\w.\s]*\])
    |(?P<indent>^[ \t]+)|(?P<open>[\[({{])|(?P<close>[\])}}])""",
    re.VERBOSE | re.MULTILINE,
)
# Text that is copied from a web page or a paper has typographic spaces, minus signs and quotes.
_TO_ASCII = str.maketrans("\xa0−“”‘’", " -\"\"''")
_NEXT_ROW = re.compile(r"\s+(\[|\.\.\.)")


class BadNotation(Exception):
    """The text cannot be parsed. The message says why, and is shown to the learner."""


def read(text: str, names: Sequence[str]) -> dict[str, Any]:
    """Return the arguments that the text gives, by name, as plain data. Raises `BadNotation`.

    names: the function's parameters. Values that are given without a name take these in order.
    """
    text = re.sub(r"\r\n?", "\n", text).removeprefix("\ufeff")
    starts_with_list = re.match(r"\s*\[", text)  # TOML would take [1] for the name of a table.
    if not starts_with_list and not _LONG_KEY.search(_TOML_STRING.sub("key", text)):
        with suppress(ValueError, RecursionError):
            return tomllib.loads(text)
    try:
        return _ArgumentReader(names).arguments(_statements(_as_python(text)))
    except SyntaxError as error:
        cause = error.msg.partition(". ")[0]
        raise BadNotation(f"Line {error.lineno or 1}: {cause}.") from None
    except (ValueError, RecursionError, MemoryError):
        raise BadNotation("This is too deeply nested, or is not text.") from None


def _as_python(text: str) -> str:
    """Rewrite the syntax of printed arrays and of TOML as Python.

    For example, `[1. 2.]` gains a comma, `grad_fn=<...>` becomes `grad_fn=None`, and `{key = 1}`
    becomes `{'key': 1}`.
    """
    # Replace typographic characters, except inside strings.
    text = re.sub(f"({_STRING})|[^ -~]", lambda m: m[1] or m[0].translate(_TO_ASCII), text)
    brackets: list[str] = []  # those that are open at this point, with the innermost last

    def rewrite(match: re.Match[str]) -> str:
        token = match[0]
        match match.lastgroup:
            case "key" if brackets[-1:] == ["{"]:
                key = token[:-1].strip()
                return f"{key}:" if key.endswith(("'", '"')) else f"{key!r}:"
            case "grad_fn":
                return "None"
            case "heading" | "indent":
                return ""
            case "omitted_rows":
                return "...,"
            case "open":
                brackets.append(token)
            case "close":
                del brackets[-1:]
            case "row":
                token = re.sub(r"(?<=[\w.])(?=\s+[-+]?[\w.])", ",", token)
        # NumPy prints no commas between the rows of a list either.
        has_next_row = token[-1] == "]" and token[0] != "#" and _NEXT_ROW.match(text, match.end())
        return f"{token}," if has_next_row and brackets[-1:] == ["["] else token

    return _TOKEN.sub(rewrite, text)


def _statements(source: str) -> list[ast.stmt]:
    """Parse the source as statements or, failing that, as the arguments of a call."""
    try:
        return ast.parse(source).body
    except SyntaxError as error:
        with suppress(SyntaxError):  # `a = 1, b = 2` is valid only inside a call.
            return ast.parse(f"dict({source}\n)").body
        raise error from None


class _ArgumentReader:
    """Collects the arguments from the syntax tree of one input."""

    def __init__(self, names: Sequence[str]) -> None:
        self._positional_names = iter(names)
        self._arguments: dict[str, Any] = {}
        self._numbers_left = _MAX_GENERATED_NUMBERS

    def arguments(self, statements: list[ast.stmt]) -> dict[str, Any]:
        """Return the arguments that the statements give, by name. Imports are ignored."""
        for statement in statements:
            match statement:
                case ast.Import() | ast.ImportFrom():
                    pass
                case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                    self._assign(target, _without_trailing_comma(value))
                case ast.Expr(value):
                    self._unpack(value)
                case _:
                    raise _error_at(statement, "write each argument as name = value")
        return self._arguments

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        """Store the arguments of an assignment: `a = 1`, `a.b = 1` or `a, b = 1, 2`."""
        match target, value:
            case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
                for pair in zip(targets, values, strict=True):
                    self._assign(*pair)
            case ast.Name() | ast.Attribute(), _:
                self._store(ast.unparse(target), value)
            case _:
                raise _error_at(target, "write each argument as name = value")

    def _unpack(self, node: ast.expr) -> None:
        """Store the arguments in a bare expression: a call, a dict by name, or values in order."""
        values: list[ast.expr] = [node]
        named: list[tuple[Any, ast.expr]] = []
        match node:
            case ast.Call(ast.Name(name)) if not (_WRAPPER.fullmatch(name) or name in _FACTORIES):
                values, named = node.args, [(each.arg, each.value) for each in node.keywords]
            case ast.Dict(keys) if all(keys):
                values = []
                named = [(k and self._value(k), v) for k, v in zip(keys, node.values, strict=True)]
            case ast.Tuple():
                values = node.elts
        for value in values:
            if (next_name := next(self._positional_names, None)) is None:
                raise _error_at(value, "there are more values than arguments")
            self._store(next_name, value)
        for key, value in named:
            self._store(str(key), value)

    def _store(self, name: str, node: ast.expr) -> None:
        """Store the node's value under `name`. As in TOML, `a.b` is the key `b` of the dict `a`."""
        *parents, last = name.split(".")
        table = self._arguments
        for parent in parents:
            table = table.setdefault(parent, {}) if isinstance(table, dict) else table
        if not isinstance(table, dict) or last in table:
            raise _error_at(node, f"{name} is given twice")
        table[last] = self._value(node)

    def _value(self, node: ast.expr) -> Any:
        """Return the value of an expression, if it has one of the forms that are allowed."""
        with suppress(ArithmeticError, TypeError, ValueError):
            match node:
                case ast.Constant(value) if value is ...:
                    raise _error_at(node, "“...” stands for values that were not printed")
                case ast.Constant(None | bool() | int() | float() | str() as value):
                    return value
                case ast.List(items) | ast.Tuple(items):
                    return [self._value(item) for item in items]
                case ast.Dict(keys, items) if all(keys):
                    pairs = zip(keys, items, strict=True)
                    return {str(key and self._value(key)): self._value(v) for key, v in pairs}
                case ast.Name(word) | ast.Attribute(ast.Name(), word) if word.lower() in _CONSTANTS:
                    return _CONSTANTS[word.lower()]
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
        """Return the value of a call to a cast, a factory, a wrapper or `dict`."""
        keywords = {each.arg: each.value for each in node.keywords}
        name = ast.unparse(node.func).rpartition(".")[2]
        match node.func, node.args:
            case ast.Attribute(ast.Call() as inner), _ if name in _CASTS:
                return self._value(inner)
            case _, [_, *_] if name in _FACTORIES:
                return self._call_factory(node, name, [self._value(each) for each in node.args])
            case _, [data, *_] if _WRAPPER.fullmatch(name):
                value, shape = self._value(data), keywords.get("size") or keywords.get("shape")
                if value == [] and shape:  # An empty tensor prints as `tensor([], size=(0, 2))`.
                    return {"shape": self._value(shape)}
                return float(value) if isinstance(value, str) else value
            case ast.Name("dict"), []:
                return {str(key): self._value(value) for key, value in keywords.items()}
        raise _not_a_value(node)

    def _call_factory(self, node: ast.Call, name: str, given: list[Any]) -> Any:
        """Return the result of `zeros`, `ones`, `eye` or `arange` for the arguments `given`.

        It is nested lists or, as in a case file, `{"shape": [...]}` for an empty array.
        """
        sizes = given[0] if isinstance(given[0], list) else given
        if any(type(size) is not int for size in sizes):
            raise TypeError
        if name == "eye" and len(sizes) == 1:
            sizes = [sizes[0], sizes[0]]
        count = len(range(*sizes)) if name == "arange" else math.prod(max(n, 1) for n in sizes)
        self._numbers_left -= count
        if self._numbers_left < 0:
            raise _error_at(node, f"this makes over {_MAX_GENERATED_NUMBERS:,} numbers")
        factory = getattr(np, name)
        array = factory(*sizes) if name in ("eye", "arange") else factory(sizes)
        return array.tolist() if array.size else {"shape": list(array.shape)}


def _without_trailing_comma(node: ast.expr) -> ast.expr:
    """Return the item of a one-item tuple that has no brackets, and any other node unchanged.

    `lr = 0.5,` is a line copied from a call, and means 0.5. `ids = (1,)` really is a tuple.
    """
    match node:
        case ast.Tuple([only]) if (only.lineno, only.col_offset) == (node.lineno, node.col_offset):
            return only
    return node


def _not_a_value(node: ast.expr) -> BadNotation:
    quoted = ast.unparse(node)[:_MAX_QUOTED_CHARACTERS]
    return _error_at(node, f"nothing is run here, so write out the value of {quoted}")


def _error_at(node: ast.expr | ast.stmt, cause: str) -> BadNotation:
    return BadNotation(f"Line {node.lineno}: {cause}.")
