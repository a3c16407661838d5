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
# The judge is told the names of a file's last few definitions, to look among them for a
# misspelling. These limits keep that reply small.
_MOST_SEEN = 50
_LONGEST_NAME = 60  # in characters
# A syntax error quotes this many characters of its line, so that the quotation fits a terminal.
_QUOTED_WIDTH = 70
_QUOTED_AFTER_ERROR = 20  # In a longer line, this many of them are from the error onwards.
_IS_CODE = re.compile(r"^[ \t]*(?:def \w+ ?\(|class \w+ ?[(:])", re.MULTILINE)
_PYTHON_2 = re.compile(
    r"Missing parentheses in call to|^\s*(print [\"'\w]|except [\w.]+, *\w+:|raise \w+, )",
    re.MULTILINE,
)
_DEFINES = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)|^(\w+)[ \t]*=", re.MULTILINE)


@dataclass(eq=False)
class Cell:
    """A cell of a notebook, or the whole of a Python file."""

    file: str
    number: int | None  # counting from 1, or None for a Python file
    text: str
    fault: Refused | None = None  # why it does not parse

    @cached_property
    def body(self) -> list[ast.stmt]:
        """The cell's statements, parsed on first use, since the pack's files seldom need them.

        Code that makes a cell whose text is not plain Python must assign this itself.
        """
        tree: ast.Module = compile_or_refuse(self.text, self.name, ast.PyCF_ONLY_AST)
        return tree.body

    @property
    def name(self) -> str:
        return f"{self.file}, cell {self.number}" if self.number else self.file


@dataclass
class Program:
    """A parsed Python file or notebook."""

    filename: str
    cells: list[Cell]
    code: CodeType | None = None  # the whole file compiled, or None if it is not plain Python
    written: dict[str, Cell] = field(default_factory=dict)  # the files of `%%writefile`, by path

    @classmethod
    def of_python(cls, text: str, filename: str) -> "Program":
        """Compile plain Python. Raises `Refused` if it has a syntax error."""
        return cls(filename, [Cell(filename, None, text)], compile_or_refuse(text, filename))

    @property
    def is_notebook(self) -> bool:
        return not self.cells or self.cells[0].number is not None

    @cached_property
    def definitions(self) -> dict[str, list[ast.stmt]]:
        """For each top-level name, the statements that define or assign it.

        A name that appears only in a cell which does not parse has an empty list.
        """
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
        """Return the statements that define a name and its helpers, and every name they mention.

        The helpers are the top-level names that it mentions, directly or through other helpers.
        """
        definitions = self.definitions
        code, mentioned = list(definitions.get(name, ())), {name}
        for statement in code:  # The list grows as helpers are found.
            for node in ast.walk(statement):
                found = node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", name)
                if found not in mentioned:
                    mentioned.add(found)
                    code += definitions.get(found, ())
        return code, mentioned

    def borrowed(self) -> set[str]:
        """Return the names in `from ... import` and `global` statements, with "*" for a star.

        The file may bind these without defining them at its top level.
        """
        names = set()
        for statement in self._statements:
            if isinstance(statement, ast.ImportFrom):
                names |= {alias.asname or alias.name for alias in statement.names}
            elif isinstance(statement, ast.Global):
                names |= set(statement.names)
        return names

    def mentions(self, name: str) -> bool:
        """Say whether the name occurs anywhere in the text, even within a comment or a word."""
        return any(name in cell.text for cell in self._every_cell())

    def seen(self) -> list[str]:
        """Return the names of its functions and classes at any depth, for a message to quote."""
        names = [
            each.name[:_LONGEST_NAME] for each in self._statements if isinstance(each, Definition)
        ]
        return list(dict.fromkeys(names))[-_MOST_SEEN:]

    def _every_cell(self) -> list[Cell]:
        return [*self.cells, *self.written.values()]

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        """Every statement, at any depth."""
        bodies = (cell.body for cell in self._every_cell())
        return [each for body in bodies for each in _descend(body, into_definitions=True)]


def compile_or_refuse(source: str | ast.Module, filename: str, flags: int = 0) -> Any:
    """Return what `compile` does. Raises `Refused`, with a message for the learner, if it fails."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(source, filename, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        where = f"{filename}, line {error.lineno}" if error.lineno else filename
        message = f"{where}: {type(error).__name__}: {error.msg}{_quoted_line(source, error)}"
        if _PYTHON_2.search(f"{error.msg}\n{error.text}"):
            message += "\nThis is Python 2, and code is graded with Python 3."
        raise Refused(message, error.lineno or 1) from None
    except (MemoryError, RecursionError):
        raise Refused(f"{filename} is too complex or too deeply nested to parse.") from None
    except ValueError as error:
        raise Refused(f"{filename} cannot be parsed: {error}") from None


def _quoted_line(source: str | ast.Module, error: SyntaxError) -> str:
    """Return the line of a syntax error, with carets under the error.

    Return "" for a text that defines no function or class, since it may be private notes.
    """
    if not isinstance(source, str) or not error.lineno or not _IS_CODE.search(source):
        return ""
    line = "".join(source.split("\n")[error.lineno - 1 : error.lineno]).rstrip().replace("\t", " ")
    indent = len(line) - len(line.lstrip())
    start = min(max((error.offset or 1) - 1, indent), len(line))
    end = (error.end_offset or 0) - 1 if error.end_lineno == error.lineno else start
    first = indent
    if len(line) - indent > _QUOTED_WIDTH:
        first = max(indent, start - _QUOTED_WIDTH + _QUOTED_AFTER_ERROR)
    shown = line[first : first + _QUOTED_WIDTH]
    # A wide or full-width character takes two columns of a terminal.
    lead = sum(2 if east_asian_width(letter) in "WF" else 1 for letter in line[first:start])
    carets = "^" * max(min(end, first + len(shown)) - start, 1)
    return f"\n    {shown}\n    {' ' * lead}{carets}" if shown else ""


def blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    """Return the bodies of a compound statement and of its clauses."""
    clauses = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    bodies = [getattr(statement, name, None) for name in ("body", "orelse", "finalbody")]
    return [body for body in bodies if body] + [clause.body for clause in clauses]


def attempted_names(text: str) -> set[str]:
    """Return the names that code which does not parse seems meant to define."""
    return {defined or assigned for defined, assigned in _DEFINES.findall(text)}


def _descend(body: Iterable[ast.stmt], *, into_definitions: bool = False) -> Iterator[ast.stmt]:
    """Yield each statement, followed by those within it.

    into_definitions: whether to enter functions and classes too.
    """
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
