"""A function of the learner's, as text that can be edited and put back while the program lives."""

import ast
import gc
import inspect
import linecache
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType

from grader.mutation.source import Function, Source
from grader.runner.child.modules import FUTURE_FLAGS

_LONGEST = 40_000  # characters


class LiveFunction:
    """Raises `SyntaxError` if its text cannot be found, and `LookupError` if it has gone."""

    def __init__(self, code: CodeType) -> None:
        self.file = code.co_filename
        self.code = code
        block = inspect.getblock(linecache.getlines(self.file)[code.co_firstlineno - 1 :])
        self.lines = _heading(code, block[0]) + block
        self._lead = len(self.lines) - len(block)
        self.first_line = code.co_firstlineno - self._lead  # in the file, of `lines[0]`
        self.text = self._installed = "".join(self.lines)
        if len(self.text) > _LONGEST:
            raise LookupError
        source = Source(self.text)
        self._signature = self.text[: source.span(self.function(source).body[0])[0]]
        self._live = [each for each in gc.get_referrers(code) if type(each) is FunctionType]
        self._defaults = self._live[0].__defaults__, self._live[0].__kwdefaults__

    def holds(self, code: CodeType) -> bool:
        within = self.code.co_firstlineno <= code.co_firstlineno < self.first_line + len(self.lines)
        return within and code.co_filename == self.file

    def function(self, source: Source) -> Function:
        node = source.tree.body[0]
        node = getattr(node, "body", [node])[0] if self._lead else node
        if not isinstance(node, Function):
            raise SyntaxError
        return node

    def install(self, text: str) -> int:
        """Gives the bytes of code that it had to make."""
        if text == self._installed:
            return 0
        self._installed = ""
        code = (
            self.code if text == self.text else self._compile("\n" * (self.first_line - 1) + text)
        )
        is_same = text.startswith(self._signature)
        defaults = self._defaults if is_same else self._defaults_of(self.function(Source(text)))
        for function in self._live:
            function.__code__ = code
            function.__defaults__, function.__kwdefaults__ = defaults
        self._installed = text
        return 0 if code is self.code else len(code.co_code)

    def install_tree(self, tree: ast.Module) -> None:
        """Its defaults stay as they are."""
        self._installed = ""
        code = self._compile(ast.increment_lineno(tree, self.first_line - 1))
        for function in self._live:
            function.__code__ = code

    def _compile(self, source: str | ast.Module) -> CodeType:
        flags = self.code.co_flags & FUTURE_FLAGS
        whole = compile(source, self.file, "exec", flags, dont_inherit=True)
        return next(each for each in _within(whole) if each.co_name == self.code.co_name)

    def _defaults_of(self, function: Function) -> tuple[tuple[object, ...], dict[str, object]]:
        def value(node: ast.expr) -> object:
            return eval(ast.unparse(node), self._live[0].__globals__)

        given = function.args
        named = zip(given.kwonlyargs, given.kw_defaults, strict=True)
        return tuple(map(value, given.defaults)), {k.arg: value(v) for k, v in named if v}


def function_at(file: str, line: int) -> LiveFunction:
    functions = (each for each in gc.get_objects() if type(each) is FunctionType)
    codes = (each.__code__ for each in functions)
    return LiveFunction(next(c for c in codes if (c.co_filename, c.co_firstlineno) == (file, line)))


def functions_of(codes: Iterable[CodeType], known: list[LiveFunction]) -> list[LiveFunction]:
    """Those that this code is part of. Any that is new is added to `known`."""
    found = []
    for code in sorted(codes, key=lambda each: (each.co_filename, each.co_firstlineno)):
        routine = next((each for each in known if each.holds(code)), None)
        if routine is None and not code.co_name.startswith("<"):
            try:
                known.append(routine := LiveFunction(code))
            except (SyntaxError, LookupError):
                continue
        if routine and routine not in found:
            found.append(routine)
    return found


def _heading(code: CodeType, first: str) -> list[str]:
    """A line under which an indented function compiles as it did in its place."""
    if not first[0].isspace():
        return []
    owner = code.co_qualname.rpartition(".")[0].rpartition(".")[2]
    if owner.isidentifier():
        return [f"class {owner}:\n"]
    return [f"def _({', '.join(code.co_freevars)}):\n" if code.co_freevars else "if True:\n"]


def _within(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _within(inner)
