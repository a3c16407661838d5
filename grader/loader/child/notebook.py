"""Parse a notebook, or a Python file with IPython's syntax in it, into cells of Python."""

import ast
import json
from contextlib import suppress

from grader.loader.child.program import Cell, Definition, Program, compile_or_refuse
from grader.loader.child.syntax import to_python, without_first_indent
from grader.model.faults import Refused
from grader.model.submission import CODE_BYTES

WRITES_A_FILE = ("writefile", "file")  # the cell magics that save their cell as a file
# These cell magics run their cell once, in the notebook's namespace, so it can stand in for them.
_RUN_THEIR_CODE = ("time", "capture", "prun", "grade")
_AS_A_TREE = ast.PyCF_ONLY_AST | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


def read_notebook(text: str, filename: str) -> Program:
    """Parse a notebook's JSON. A cell that does not parse is kept, with its `fault`."""
    sources = _code_cells(text, filename)
    if sum(len(source.encode(errors="replace")) for source in sources.values()) > CODE_BYTES:
        raise Refused(f"{filename} holds more than {CODE_BYTES >> 20} MiB of code.")
    program = Program(filename, [])
    for number, source in sources.items():
        cell = Cell(filename, number, source.replace("\r\n", "\n").replace("\r", "\n"))
        try:
            cell.body = _Magics(program, cell).parse_cell(cell.text)
        except Refused as fault:
            cell.body, cell.fault = [], fault
        program.cells.append(cell)
    return program


def read_script(text: str, filename: str) -> Program:
    """Parse a Python file. Raises `Refused` if it has a syntax error.

    It may have been exported from a notebook, so magics are allowed at its top level.
    """
    try:
        program = Program.of_python(text, filename)
    except Refused as fault:
        cell = Cell(filename, None, text)
        program = Program(filename, [cell])
        magics = _Magics(program, cell)
        cell.body = magics.parse(text)
        compile_or_refuse(ast.Module(cell.body, []), filename, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        # Within a function, a line that IPython takes for a command is a typing mistake.
        definitions = (node for node in cell.body if isinstance(node, Definition))
        if any(node.lineno <= fault.line <= (node.end_lineno or 0) for node in definitions):
            raise
        return program
    if "get_ipython()" in text:  # Jupyter exports each magic as a call, which is valid Python.
        (cell,) = program.cells
        cell.body = _Magics(program, cell, is_exported=True).visit(ast.Module(cell.body, [])).body
    return program


def file_written_by(line: str) -> tuple[str, bool]:
    """Return the path that the line of `%%writefile` names, and whether it is appended to."""
    option, _, rest = line.strip().partition(" ")
    appends = option in ("-a", "--append")
    return (rest if appends else line).strip().strip("'\""), appends


class _Magics(ast.NodeTransformer):
    """Parses a cell, and replaces each magic that only runs some code with that code.

    Other magics stay as calls of `get_ipython()`, which `shell.py` handles when they run.

    is_exported: whether the text is a script that Jupyter exported, with its magics as calls.
    """

    def __init__(self, program: Program, cell: Cell, *, is_exported: bool = False) -> None:
        self._is_exported = is_exported
        self._program = program
        self._cell = cell

    def parse_cell(self, text: str, first_line: int = 1) -> list[ast.stmt]:
        """Parse as `parse` does. If that fails, try again without the first line's indent."""
        try:
            return self.parse(text, first_line)
        except Refused:
            with suppress(Refused):  # It may have run under another version of IPython.
                return self.parse(without_first_indent(text), first_line)
            raise

    def parse(self, text: str, first_line: int = 1) -> list[ast.stmt]:
        """Return the statements of a text in IPython's syntax, numbered from `first_line`."""
        text = "\n" * (first_line - 1) + text
        # IPython's transformer fails on some broken code. Python's own message on that says more.
        with suppress(Exception):
            text = to_python(text)
        tree = compile_or_refuse(text, self._cell.name, _AS_A_TREE)
        body: list[ast.stmt] = (self.visit(tree) if "get_ipython" in text else tree).body
        return body

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        match _magic_arguments(node.value):
            case ["time" | "prun", code] if not code.startswith("-"):
                body = self.parse(code, node.lineno)
            case [name, _, code] if name in _RUN_THEIR_CODE:
                body = self.parse_cell(code, node.lineno + 1)
            case [name, line, code] if name in WRITES_A_FILE:
                self._note_written(*file_written_by(line), code)
                return node
            case _:
                return self.generic_visit(node)
        if self._is_exported:
            _move_to_line(body, node)
        return body or ast.copy_location(ast.Pass(), node)

    def _note_written(self, path: str, appends: bool, text: str) -> None:
        """Keep a Python file that the notebook writes, since it may hold the answer."""
        written = self._program.written
        if path.endswith(".py"):
            text = written[path].text + text if appends and path in written else text
            file = written[path] = Cell(path, None, text)
            file.body = []
            with suppress(Refused):  # Importing it will say so.
                file.body = compile_or_refuse(text, path, ast.PyCF_ONLY_AST).body

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match _magic_arguments(node):
            case ["time", code]:  # as in `x = %time f()`
                match self.parse(code, node.lineno):
                    case [ast.Expr(value)]:
                        return value
        return self.generic_visit(node)


def _move_to_line(body: list[ast.stmt], call: ast.stmt) -> None:
    """Give these statements the position of the magic's call.

    In an exported script, all the code of a cell magic lies within one string, on one line.
    """
    for statement in body:
        for node in ast.walk(statement):
            ast.copy_location(node, call)


def _magic_arguments(node: ast.expr) -> list[str]:
    """Return a magic's name, its line and perhaps its cell, or [] if this is no call of a magic."""
    match node:
        case ast.Call(
            ast.Attribute(ast.Call(ast.Name("get_ipython")), "run_line_magic" | "run_cell_magic"),
            arguments,
        ) if all(isinstance(argument, ast.Constant) for argument in arguments):
            return [str(ast.literal_eval(argument)) for argument in arguments]
    return []


def _code_cells(text: str, filename: str) -> dict[int, str]:
    """Return the source of each code cell, by its number among all the cells, counting from 1."""
    try:
        cells = json.loads(text)["cells"]
        numbered = enumerate(cells, start=1)
        return {n: "".join(cell["source"]) for n, cell in numbered if cell["cell_type"] == "code"}
    except json.JSONDecodeError as error:
        cause = f"its JSON breaks at line {error.lineno}"
    except (KeyError, TypeError, ValueError, RecursionError):
        cause = "it has no list of cells, as notebook format 4 does"
    raise Refused(f"{filename} is not a Jupyter notebook: {cause}.")
