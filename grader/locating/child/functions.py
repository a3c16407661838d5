"""Finds the text of a loaded function, and replaces its code while the program is running."""

import ast
import gc
import inspect
import linecache
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType

from grader.mutation.source import Function, Source
from grader.runner.child.modules import FUTURE_FLAGS

# In characters. A longer function is not edited, since every trial would have to compile it again.
_LONGEST_FUNCTION = 40_000


class LiveFunction:
    """One of the learner's functions or methods, including any functions that are nested in it.

    New code goes into the existing function objects, so every reference to them sees the change,
    whether it is held by a class, a decorator or another module.

    Raises `SyntaxError` if the code's text is not a function definition, and `LookupError` if the
    text is missing or too long, or if no function object has this code any more.
    """

    def __init__(self, code: CodeType) -> None:
        self.file = code.co_filename
        self.code = code  # the original
        block = inspect.getblock(linecache.getlines(self.file)[code.co_firstlineno - 1 :])
        header = _enclosing_header(code, block[0])
        self._has_header = bool(header)
        self.lines = header + block  # the original text, in a form that compiles by itself
        self.first_line = code.co_firstlineno - len(header)  # the line of the file for `lines[0]`
        self.text = self._installed_text = "".join(self.lines)
        if len(self.text) > _LONGEST_FUNCTION:
            raise LookupError
        source = Source(self.text)
        body_start, _ = source.span(self.definition(source).body[0])
        self._signature = self.text[:body_start]
        self._objects = [each for each in gc.get_referrers(code) if type(each) is FunctionType]
        self._defaults = self._objects[0].__defaults__, self._objects[0].__kwdefaults__

    def contains(self, code: CodeType) -> bool:
        """Say whether some code is this function's own, or is nested in it."""
        within = self.code.co_firstlineno <= code.co_firstlineno < self.first_line + len(self.lines)
        return within and code.co_filename == self.file

    def definition(self, source: Source) -> Function:
        """Return the `def` node in a version of this function's text."""
        node = source.tree.body[0]
        if self._has_header:
            node = getattr(node, "body", [node])[0]
        if not isinstance(node, Function):
            raise SyntaxError
        return node

    def install(self, text: str) -> int:
        """Make the function run this text. Return the bytes of bytecode that had to be compiled."""
        if text == self._installed_text:
            return 0
        self._installed_text = ""  # If anything below raises, the next call must not be skipped.
        # Blank lines in front give the new code the line numbers of the file.
        padding = "\n" * (self.first_line - 1)
        code = self.code if text == self.text else self._compile(padding + text)
        defaults = self._defaults
        if not text.startswith(self._signature):
            defaults = self._evaluate_defaults(self.definition(Source(text)))
        for function in self._objects:
            function.__code__ = code
            function.__defaults__, function.__kwdefaults__ = defaults
        self._installed_text = text
        return 0 if code is self.code else len(code.co_code)

    def install_tree(self, tree: ast.Module) -> None:
        """Make the function run a rewritten syntax tree. Its default arguments stay as they are."""
        self._installed_text = ""
        code = self._compile(ast.increment_lineno(tree, self.first_line - 1))
        for function in self._objects:
            function.__code__ = code

    def _compile(self, source: str | ast.Module) -> CodeType:
        """Compile a version of the function's text, and return the code of the function itself."""
        flags = self.code.co_flags & FUTURE_FLAGS
        module = compile(source, self.file, "exec", flags, dont_inherit=True)
        return next(each for each in _nested_code(module) if each.co_name == self.code.co_name)

    def _evaluate_defaults(
        self, definition: Function
    ) -> tuple[tuple[object, ...], dict[str, object]]:
        """Return the `__defaults__` and `__kwdefaults__` that this definition would give."""

        def evaluate(node: ast.expr) -> object:
            return eval(ast.unparse(node), self._objects[0].__globals__)

        arguments = definition.args
        positional = tuple(map(evaluate, arguments.defaults))
        keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
        return positional, {each.arg: evaluate(default) for each, default in keywords if default}


def function_at(file: str, line: int) -> LiveFunction:
    """Return the loaded function whose code starts at this line."""
    functions = (each for each in gc.get_objects() if type(each) is FunctionType)
    codes = (each.__code__ for each in functions)
    here = (code for code in codes if (code.co_filename, code.co_firstlineno) == (file, line))
    # From Python 3.14, a function's annotations are a second function that starts on its line.
    return LiveFunction(next(code for code in here if code.co_name != "__annotate__"))


def functions_containing(
    codes: Iterable[CodeType], known: list[LiveFunction]
) -> list[LiveFunction]:
    """Return the editable functions that these code objects are part of, in source order.

    known: the functions that have been found before. Any new one is appended to it.
    """
    found = []
    for code in sorted(codes, key=lambda each: (each.co_filename, each.co_firstlineno)):
        function = next((each for each in known if each.contains(code)), None)
        # Code with a name like `<lambda>` or `<module>` has no `def` of its own.
        if function is None and not code.co_name.startswith(("<", "__annotate__")):
            try:
                function = LiveFunction(code)
            except (SyntaxError, LookupError):
                continue
            known.append(function)
        if function and function not in found:
            found.append(function)
    return found


def _enclosing_header(code: CodeType, first_line: str) -> list[str]:
    """Return the line, if one is needed, under which a function compiles as it did in its file.

    A method needs its class, for `super()` and private names. A closure needs its free variables.
    Any other indented function only needs some block to be in.
    """
    if not first_line[0].isspace():
        return []
    owner = code.co_qualname.rpartition(".")[0].rpartition(".")[2]
    if owner.isidentifier():
        return [f"class {owner}:\n"]
    if code.co_freevars:
        return [f"def _({', '.join(code.co_freevars)}):\n"]
    return ["if True:\n"]


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield every code object within this one, each before those within it."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _nested_code(inner)
