"""A parsed submission: what it defines, and the code that loading it runs."""

import ast
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import CodeType, MappingProxyType
from typing import Any

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_MOST_SEEN = 50
_DEFINES = re.compile(r"^(?:def|class)[ \t]+(\w+)", re.MULTILINE)


class Refused(Exception):
    """The file cannot be read or parsed, or lacks the function. The message is the learner's."""


class Program(ABC):
    filename: str
    statements: list[ast.stmt]
    defined: set[str]  # at the top level
    aliases: Sequence[str] = ()  # other names by which it imports itself
    given: Mapping[str, object] = MappingProxyType({})  # names that it may use without importing

    @abstractmethod
    def compile(self, needed: Sequence[str]) -> list[tuple[str, str, CodeType]]:
        """The file name, text and code of each part that must run to define these names."""

    def seen(self) -> list[str]:
        """Its functions and classes, to tell the learner what was found in place of theirs."""
        found = descend(self.statements, everywhere=True)
        names = [statement.name[:60] for statement in found if isinstance(statement, Definition)]
        return list(dict.fromkeys(names))[-_MOST_SEEN:]


class Script(Program):
    def __init__(self, text: str, filename: str) -> None:
        self.filename = filename
        self._text = text
        tree = compile_or_refuse(text, filename, ast.PyCF_ONLY_AST)
        self._code = compile_or_refuse(text, filename)
        self.statements = tree.body
        self.defined = defined_names(tree.body)

    def compile(self, needed: Sequence[str]) -> list[tuple[str, str, CodeType]]:
        return [(self.filename, self._text, self._code)]


def compile_or_refuse(source: str | ast.Module, filename: str, flags: int = 0) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(source, filename, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        where = f"{filename}, line {error.lineno}" if error.lineno else filename
        is_magic = (error.text or "").lstrip().startswith(("!", "%"))
        advice = ". Lines that start with ! or % work only in a notebook." * is_magic
        raise Refused(f"{where}: {type(error).__name__}: {error.msg}{advice}") from None
    except (MemoryError, RecursionError):
        raise Refused(f"{filename} is too complex or too deeply nested to parse.") from None
    except ValueError as error:
        raise Refused(f"{filename} cannot be parsed: {error}") from None


def blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    """The bodies of a compound statement."""
    clauses = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    bodies = [getattr(statement, name, None) for name in ("body", "orelse", "finalbody")]
    return [body for body in bodies if body] + [clause.body for clause in clauses]


def is_main_guard(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(
            test=ast.Compare(
                left=ast.Name("__name__"), ops=[ast.Eq()], comparators=[ast.Constant("__main__")]
            ),
            orelse=[],
        ):
            return True
    return False


def descend(statements: Iterable[ast.stmt], *, everywhere: bool = False) -> Iterator[ast.stmt]:
    """Each statement that an import runs at the top level or, if asked, each one at all."""
    waiting = list(statements)[::-1]
    while waiting:
        statement = waiting.pop()
        yield statement
        if everywhere or not (isinstance(statement, Definition) or is_main_guard(statement)):
            waiting += [inner for block in blocks(statement) for inner in block][::-1]


def defined_names(statements: Iterable[ast.stmt]) -> set[str]:
    names = set()
    for statement in descend(statements):
        if isinstance(statement, Definition):
            names.add(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            names |= stored_names(statement)
    return names


def attempted_names(text: str) -> set[str]:
    """What code that does not parse was meant to define."""
    return set(_DEFINES.findall(text))


def stored_names(statement: ast.Assign | ast.AnnAssign | ast.AugAssign) -> set[str]:
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    nodes = (node for target in targets for node in ast.walk(target))
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
