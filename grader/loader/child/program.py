"""A parsed file: its cells, and the names that it may define."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any
from unicodedata import east_asian_width

from grader.model.faults import Refused

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_MOST_SEEN = 50
_QUOTED_WIDTH = 70
_IS_CODE = re.compile(r"^[ \t]*(?:def \w+ ?\(|class \w+ ?[(:])", re.MULTILINE)
_DEFINES = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)|^(\w+)[ \t]*=", re.MULTILINE)


@dataclass(eq=False)
class Cell:
    """A cell of a notebook, or the whole of a Python file."""

    file: str
    number: int | None
    text: str
    fault: Refused | None = None  # why it does not parse

    @cached_property
    def body(self) -> list[ast.stmt]:
        """Set it where the text is not plain Python. The pack's own files seldom need it."""
        tree: ast.Module = compile_or_refuse(self.text, self.name, ast.PyCF_ONLY_AST)
        return tree.body

    @property
    def name(self) -> str:
        return f"{self.file}, cell {self.number}" if self.number else self.file


@dataclass
class Program:
    filename: str
    cells: list[Cell]
    code: CodeType | None = None  # of the whole, unless it takes IPython to run
    written: dict[str, Cell] = field(default_factory=dict)  # by `%%writefile`, by their paths

    @classmethod
    def of_python(cls, text: str, filename: str) -> "Program":
        return cls(filename, [Cell(filename, None, text)], compile_or_refuse(text, filename))

    @property
    def is_notebook(self) -> bool:
        return not self.cells or self.cells[0].number is not None

    @cached_property
    def definitions(self) -> dict[str, list[ast.stmt]]:
        """The statements that define or assign each name at its top level."""
        found: dict[str, list[ast.stmt]] = {}
        for cell in self._every_cell():
            for name in attempted_names(cell.text) if cell.fault else ():
                found.setdefault(name, [])
            for statement in _descend(cell.body):
                if isinstance(statement, Definition):
                    found.setdefault(statement.name, []).append(statement)
                elif isinstance(statement, ast.Assign | ast.AnnAssign):
                    for name in _stored_names(statement):
                        found.setdefault(name, []).append(statement)
        return found

    def reach(self, name: str) -> tuple[list[ast.stmt], set[str]]:
        """The code of a name and of the helpers that it leads to, and all that those mention."""
        definitions = self.definitions
        code, mentioned = list(definitions.get(name, ())), {name}
        for statement in code:
            for node in ast.walk(statement):
                found = node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", name)
                if found not in mentioned:
                    mentioned.add(found)
                    code += definitions.get(found, ())
        return code, mentioned

    def borrowed(self) -> set[str]:
        """What it may bind in other ways, with "*" for a star import."""
        names = set()
        for statement in self._statements:
            if isinstance(statement, ast.ImportFrom):
                names |= {alias.asname or alias.name for alias in statement.names}
            elif isinstance(statement, ast.Global):
                names |= set(statement.names)
        return names

    def mentions(self, name: str) -> bool:
        return any(name in cell.text for cell in self._every_cell())

    def seen(self) -> list[str]:
        """Its functions and classes, to tell the learner what was found in place of theirs."""
        names = [each.name[:60] for each in self._statements if isinstance(each, Definition)]
        return list(dict.fromkeys(names))[-_MOST_SEEN:]

    def _every_cell(self) -> list[Cell]:
        return [*self.cells, *self.written.values()]

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        """Every statement, at any depth."""
        bodies = (cell.body for cell in self._every_cell())
        return [each for body in bodies for each in _descend(body, into_definitions=True)]


def compile_or_refuse(source: str | ast.Module, filename: str, flags: int = 0) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(source, filename, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        where = f"{filename}, line {error.lineno}" if error.lineno else filename
        message = f"{where}: {type(error).__name__}: {error.msg}{_quoted(source, error)}"
        raise Refused(message, error.lineno or 1) from None
    except (MemoryError, RecursionError):
        raise Refused(f"{filename} is too complex or too deeply nested to parse.") from None
    except ValueError as error:
        raise Refused(f"{filename} cannot be parsed: {error}") from None


def _quoted(source: str | ast.Module, error: SyntaxError) -> str:
    """The line, with a caret. Text that defines nothing is not quoted: it may be private notes."""
    if not isinstance(source, str) or not error.lineno or not _IS_CODE.search(source):
        return ""
    line = "".join(source.split("\n")[error.lineno - 1 : error.lineno]).rstrip().replace("\t", " ")
    indent = len(line) - len(line.lstrip())
    start = min(max((error.offset or 1) - 1, indent), len(line))
    end = (error.end_offset or 0) - 1 if error.end_lineno == error.lineno else start
    first = (
        max(indent, start - _QUOTED_WIDTH + 20) if len(line) - indent > _QUOTED_WIDTH else indent
    )
    shown = line[first : first + _QUOTED_WIDTH]
    lead = sum(1 + (east_asian_width(letter) in "WF") for letter in line[first:start])
    carets = "^" * max(min(end, first + len(shown)) - start, 1)
    return f"\n    {shown}\n    {' ' * lead}{carets}" if shown else ""


def blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    """The bodies of a compound statement."""
    clauses = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    bodies = [getattr(statement, name, None) for name in ("body", "orelse", "finalbody")]
    return [body for body in bodies if body] + [clause.body for clause in clauses]


def attempted_names(text: str) -> set[str]:
    """What code that does not parse was meant to define."""
    return {defined or assigned for defined, assigned in _DEFINES.findall(text)}


def _descend(body: Iterable[ast.stmt], *, into_definitions: bool = False) -> Iterator[ast.stmt]:
    waiting = list(body)[::-1]
    while waiting:
        statement = waiting.pop()
        yield statement
        if into_definitions or not isinstance(statement, Definition):
            waiting += [inner for block in blocks(statement) for inner in block][::-1]


def _stored_names(statement: ast.Assign | ast.AnnAssign) -> set[str]:
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    nodes = (node for target in targets for node in ast.walk(target))
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
