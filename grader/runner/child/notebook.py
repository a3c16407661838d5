"""A notebook, or a Python file with IPython's syntax in it, as cells of Python."""

import ast
import json
from contextlib import suppress

from grader.model.submission import CODE_BYTES
from grader.runner.child.ipython import WRITES_A_FILE, module_of, to_python, write_file
from grader.runner.child.program import Cell, Definition, Program, Refused, compile_or_refuse

_RUN_THEIR_CODE = ("time", "capture", "prun", "grade")  # once, and among the notebook's names
_AS_A_TREE = ast.PyCF_ONLY_AST | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


def read_notebook(text: str, filename: str) -> Program:
    sources = _code_cells(text, filename)
    if sum(len(source.encode(errors="replace")) for source in sources.values()) > CODE_BYTES:
        raise Refused(f"{filename} holds more than {CODE_BYTES >> 20} MiB of code.")
    program = Program(filename, [])
    for number, source in sources.items():
        cell = Cell(filename, number, source.replace("\r\n", "\n").replace("\r", "\n"))
        try:
            cell.body = _Magics(program, cell).parse(cell.text)
        except Refused as fault:
            cell.body, cell.fault = [], fault
        program.cells.append(cell)
    return program


def read_script(text: str, filename: str) -> Program:
    """A file that is not Python may be a notebook's export, with magics at its top level."""
    try:
        return Program.of_python(text, filename)
    except Refused as fault:
        cell = Cell(filename, None, text)
        program = Program(filename, [cell])
        magics = _Magics(program, cell)
        cell.body = magics.parse(text)
        compile_or_refuse(ast.Module(cell.body, []), filename, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        # Within a function, a line that IPython takes for a command is a slip of the keyboard.
        definitions = (node for node in cell.body if isinstance(node, Definition))
        if any(node.lineno <= fault.line <= (node.end_lineno or 0) for node in definitions):
            raise
        return program


class _Magics(ast.NodeTransformer):
    """Puts the code that a magic would run in the magic's place. The shell gets the others."""

    def __init__(self, program: Program, cell: Cell) -> None:
        self._program = program
        self._cell = cell

    def parse(self, text: str, first_line: int = 1) -> list[ast.stmt]:
        text = "\n" * (first_line - 1) + text
        # It gives up on some broken code, about which Python's own message says more.
        with suppress(Exception):
            text = to_python(text)
        tree = compile_or_refuse(text, self._cell.name, _AS_A_TREE)
        body: list[ast.stmt] = (self.visit(tree) if "get_ipython" in text else tree).body
        return body

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        match _magic(node.value):
            case ["time" | "prun", code] if not code.startswith("-"):
                body = self.parse(code, node.lineno)
            case [name, _, code] if name in _RUN_THEIR_CODE:
                body = self.parse(code, node.lineno + 1)
            case ["run", line] if (module := module_of(line)) in self._program.written:
                body = self.parse(f"from {module} import *", node.lineno)
            case [name, line, code] if name in WRITES_A_FILE and module_of(line):
                file = write_file(self._program.written, line, code)
                with suppress(Refused):  # importing it will say so
                    file.body = compile_or_refuse(file.text, file.name, ast.PyCF_ONLY_AST).body
                return node
            case _:
                return self.generic_visit(node)
        return body or ast.copy_location(ast.Pass(), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match _magic(node):
            case ["time", code]:  # as in `x = %time f()`
                match self.parse(code, node.lineno):
                    case [ast.Expr(value)]:
                        return value
        return self.generic_visit(node)


def _magic(node: ast.expr) -> list[str]:
    """The name, the line and perhaps the cell, if this is a call of a magic."""
    match node:
        case ast.Call(
            ast.Attribute(ast.Call(ast.Name("get_ipython")), "run_line_magic" | "run_cell_magic"),
            arguments,
        ) if all(isinstance(argument, ast.Constant) for argument in arguments):
            return [str(ast.literal_eval(argument)) for argument in arguments]
    return []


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
