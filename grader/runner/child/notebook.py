"""A Jupyter notebook as a program: its code cells, without IPython's own syntax."""

import __future__

import ast
import json
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from types import CodeType

from grader.runner.child.program import (
    Program,
    Refused,
    attempted_names,
    compile_or_refuse,
    defined_names,
)
from grader.runner.child.slicing import needed_statements
from grader.runner.source import CODE_BYTES

_PYTHON_CELL_MAGICS = {"time", "timeit", "capture", "prun", "writefile", "file", "grade"}
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#[^\n]*)?\n)*[ \t]*%%(\w+)([^\n]*)")
_TIMED = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
_ESCAPE = re.compile(
    r"^([ \t]*)(?:"
    r"(?:[\w, ]+=[ \t]*)?(?:!(?!=)|%[A-Za-z])(?:[^\n]*\\\n)*[^\n]*"  # !ls, %pip, x = !ls
    r"|(?:pip3?|conda|cd|ls)[ \t]+[\w./~-][^\n]*"  # the same, which IPython takes without a mark
    r"|\?\??[\w.]+|[\w.]+\?\??"  # help
    r")[ \t]*$",
    re.MULTILINE,
)


@dataclass
class _Cell:
    name: str
    text: str
    body: list[ast.stmt] = field(default_factory=list)
    defined: set[str] = field(default_factory=set)
    fault: Refused | None = None  # why it does not parse


class Notebook(Program):
    def __init__(self, text: str, filename: str) -> None:
        self.filename = filename
        self._written: list[str] = []
        sources = _code_cells(text, filename)
        if sum(len(source.encode(errors="replace")) for source in sources.values()) > CODE_BYTES:
            raise Refused(f"{filename} holds more than {CODE_BYTES >> 20} MiB of code.")
        self._cells = [self._parse(f"{filename}, cell {n}", code) for n, code in sources.items()]
        self.aliases = self._written
        self.given = {"display": lambda *values, **_: print(*values)}
        self.statements = [statement for cell in self._cells for statement in cell.body]
        self.defined = {name for cell in self._cells for name in cell.defined}

    def _parse(self, name: str, text: str) -> _Cell:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if magic := _CELL_MAGIC.match(text):
            if magic[1] in ("writefile", "file"):
                written = PurePosixPath(magic[2].strip().rpartition(" ")[2].strip("'\""))
                if written.suffix != ".py":
                    return _Cell(name, "")
                self._written.append(written.stem)
            if magic[1] not in _PYTHON_CELL_MAGICS:
                return _Cell(name, "")
            text = "\n" * magic[0].count("\n") + text[magic.end() :]  # lines keep their numbers
        cell = _Cell(name, text)
        try:
            cell.body = compile_or_refuse(text, name, ast.PyCF_ONLY_AST).body
        except Refused:
            cell.text = _without_escapes(text)
            try:
                cell.body = compile_or_refuse(cell.text, name, ast.PyCF_ONLY_AST).body
            except Refused as fault:
                cell.fault = fault
        cell.defined = attempted_names(cell.text) if cell.fault else defined_names(cell.body)
        return cell

    def compile(self, needed: Sequence[str]) -> list[tuple[str, str, CodeType]]:
        bodies, used = needed_statements([cell.body for cell in self._cells], needed, self._written)
        # A cell that does not parse matters only if it holds the last try at something needed.
        last = {name: cell for cell in self._cells for name in cell.defined}
        for name in sorted(used & last.keys()):
            if fault := last[name].fault:
                raise fault
        parts, flags = [], 0
        for cell, body in zip(self._cells, bodies, strict=True):
            if any(_postpones_annotations(statement) for statement in cell.body):
                flags = __future__.annotations.compiler_flag
            if body:
                module = ast.fix_missing_locations(ast.Module(body, []))
                parts.append((cell.name, cell.text, compile_or_refuse(module, cell.name, flags)))
        return parts


def _code_cells(text: str, filename: str) -> dict[int, str]:
    """The source of each code cell, by its place among all the cells."""
    try:
        cells = json.loads(text)["cells"]
        numbered = enumerate(cells, start=1)
        return {n: "".join(cell["source"]) for n, cell in numbered if cell["cell_type"] == "code"}
    except json.JSONDecodeError as error:
        cause = f"its JSON breaks at line {error.lineno}"
    except (KeyError, TypeError, ValueError, RecursionError):
        cause = "it has no list of cells, as notebook format 4 does"
    raise Refused(f"{filename} is not a Jupyter notebook: {cause}.")


def _without_escapes(text: str) -> str:
    text = _TIMED.sub(r"\1", textwrap.dedent(text))
    return _ESCAPE.sub(lambda line: f"{line[1]}pass" + "\n" * line[0].count("\n"), text)


def _postpones_annotations(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
