"""Read an author's script or notebook, and cut it down to what an answer needs."""

import ast
import codecs
import re
import symtable
from collections.abc import Collection, Iterator
from contextlib import suppress

from grader.authoring.from_file.errors import Unsuitable
from grader.loader.child.source import read_program
from grader.model.faults import Refused
from grader.model.submission import NOTEBOOK_BYTES, File
from grader.mutation.source import Source

_SOLUTION = re.compile(
    r"^([ \t]*)#+ *BEGIN SOLUTION.*?^[ \t]*#+ *END SOLUTION[^\n]*", re.MULTILINE | re.DOTALL
)


def text_of(file: File) -> str:
    """Return a file as plain Python. A notebook gives its cells, but for any that do not parse.

    Raises `Unsuitable` if it is not a program.
    """
    data = file.read(NOTEBOOK_BYTES + 1)
    try:
        # A Windows shell saves redirected text as UTF-16.
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        program = read_program(
            data.decode("utf-16").encode() if is_utf16 else data, file.name, is_utf16
        )
    except (Refused, UnicodeError) as error:
        raise Unsuitable(str(error).removeprefix(file.name).strip(", ")) from None
    texts = []
    for cell in (*program.written.values(), *program.cells):
        text = ast.unparse(ast.Module(cell.body, []))  # This has calls in place of magics.
        with suppress(SyntaxError):
            if Source(cell.text).tree:  # It is plain Python, so its comments can be kept.
                text = cell.text
        texts.append(text.rstrip() + "\n")
    return "\n\n".join(texts)


def needed_for(text: str, names: Collection[str], *, with_comments: bool = True) -> str:
    """Return the top-level statements that define these names, and those that they depend on.

    This leaves out demonstrations, tests and other answers.

    with_comments: keep the comments directly above each statement, and the file's docstring.
    """
    source = Source(text)
    statements = [each for each in source.tree.body if not _is_main_guard(each)]
    uses = {each: _globals_of(each) for each in statements}
    wanted, kept = set(names), set[ast.stmt]()
    while more := [s for s in statements if s not in kept and _provides(s, uses[s][0], wanted)]:
        kept.update(more)
        wanted.update(name for each in more for name in uses[each][1])
    if with_comments and ast.get_docstring(source.tree):
        kept.add(statements[0])

    parts, previous = [], None
    for each in (each for each in statements if each in kept):
        if previous:
            parts.append(_gap(previous, each))
        parts.append(_text_of(source, each, with_comments=with_comments))
        previous = each
    return "".join(parts) + "\n"


def without_solutions(text: str) -> str | None:
    """Return the text with nbgrader's marked solutions left out, or None if it marks none."""
    blank, count = _SOLUTION.subn(r"\1# YOUR CODE HERE\n\1raise NotImplementedError", text)
    return blank if count else None


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)


def _globals_of(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """Return the global names that a statement binds, and those that it reads at any depth."""
    top = symtable.symtable(ast.unparse(statement), "reference", "exec")

    def read_in(table: symtable.SymbolTable) -> Iterator[str]:
        symbols = (each for each in table.get_symbols() if table is top or each.is_global())
        yield from (each.get_name() for each in symbols if each.is_referenced())
        for child in table.get_children():
            yield from read_in(child)

    bound = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    return bound, set(read_in(top))


def _provides(statement: ast.stmt, bound: set[str], wanted: set[str]) -> bool:
    """Say whether a statement binds a wanted name, or fills in what one holds."""
    match statement:
        case ast.ImportFrom(module="__future__") | ast.ImportFrom(names=[ast.alias(name="*")]):
            return True
        case ast.Import() | ast.ImportFrom() | ast.FunctionDef() | ast.ClassDef():
            return bool(bound & wanted)
    for node in ast.walk(statement):
        match node:
            case (
                ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id=name), attr="update" | "append" | "extend")
            ) if name in wanted:
                return True
    return bool(bound & wanted)


def _gap(previous: ast.stmt, following: ast.stmt) -> str:
    """Return the line breaks to put between two statements."""
    if isinstance(previous, ast.FunctionDef | ast.ClassDef) or isinstance(
        following, ast.FunctionDef | ast.ClassDef
    ):
        return "\n\n\n"
    return "\n" if following.lineno <= (previous.end_lineno or 0) + 1 else "\n\n"


def _text_of(source: Source, statement: ast.stmt, *, with_comments: bool) -> str:
    """Return a statement as it was written, with its decorators."""
    if statement.col_offset:  # It follows a semicolon.
        return source.of(statement)
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ()))) - 1
    while with_comments and first and source.lines[first - 1].startswith("#"):
        first -= 1
    last = statement.end_lineno or 0
    # A closing marker of nbgrader's may lie after the last statement of a body.
    while last < len(source.lines) and re.match(r"\s+#|\s*$", source.lines[last]):
        last += 1
    rest = source.text[source.span(statement)[1] : source.starts[last]]
    start = source.text[source.starts[first] : source.span(statement)[1]]
    return (start if rest.lstrip().startswith(";") else start + rest).rstrip()
