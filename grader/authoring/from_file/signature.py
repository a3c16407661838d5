"""Find the answer in an author's file, and read what it takes and returns. Nothing is run."""

import ast
import codecs
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from grader.authoring.from_file.annotations import (
    TYPE_ADVICE,
    AnnotationReader,
    TomlType,
    Unreadable,
    last_name,
    or_none,
)
from grader.model.submission import CODE_BYTES

DeclaredArgument = dict[str, Any]  # an entry of `arguments` in problem.toml
Definition = ast.FunctionDef | ast.ClassDef


@dataclass
class Signature:
    """What an author's file says about its answer.

    text: the whole file.
    functions: the answer itself or, for a module, its `__init__` (if it has one) and `forward`.
    docstring: the text that opens the statement.
    arguments, result: those of the function, or of `forward`.
    module: the table `[class]` of problem.toml, or None for a function.
    choices: the possible values of each argument that has only a few, by its name.
    needs: the top-level statements that the annotations and defaults refer to.
    """

    text: str
    answer: Definition
    functions: list[ast.FunctionDef]
    docstring: str
    arguments: list[DeclaredArgument] = field(default_factory=list)
    result: TomlType = None
    module: dict[str, Any] | None = None
    choices: dict[str, list[Any]] = field(default_factory=dict)
    needs: list[ast.stmt] = field(default_factory=list)

    @property
    def inputs(self) -> list[DeclaredArgument]:
        """Return all the arguments: the constructor's, if any, and then the call's."""
        return [*(self.module or {}).get("arguments", ()), *self.arguments]


def decoded(path: Path) -> str:
    """Return a file's text, decoded as Python would, or as UTF-16 if a Windows shell saved it so.

    Raises `Unreadable` if it is too large, a notebook, or not text.
    """
    with path.open("rb") as file:
        data = file.read(CODE_BYTES + 1)
    if len(data) > CODE_BYTES:
        raise Unreadable(f"is larger than {CODE_BYTES:,} bytes")
    if path.suffix == ".ipynb":
        raise Unreadable("is a notebook. Put the function in a .py file")
    try:
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return decode_source(data.decode("utf-16").encode() if is_utf16 else data)
    except (SyntaxError, UnicodeError):
        raise Unreadable("is not UTF-8 text") from None


def read_signature(text: str, slug: str, any_float: str = "float64") -> Signature:
    """Find the answer in a file's text, and return its signature. Raises `Unreadable`.

    any_float: the dtype that jaxtyping's `Float` should mean.
    """
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise Unreadable(f"is not Python: {getattr(error, 'msg', error)}", error) from None
    answer = _find_answer(tree, slug)
    functions = [answer] if isinstance(answer, ast.FunctionDef) else _methods(answer)
    called = functions[-1]
    texts = (_docstring(each, text) for each in dict.fromkeys((answer, *functions)))
    if not (docstring := "\n\n".join(filter(None, texts)) or _docstring(tree, text)):
        raise Unreadable(f"{answer.name} needs a docstring, to be the statement", answer)
    reader, signature = (
        AnnotationReader(tree, any_float),
        Signature(text, answer, functions, docstring),
    )
    if isinstance(answer, ast.ClassDef):
        constructor = [a for each in functions[:-1] for a in _arguments(each, reader, signature)]
        signature.module = {"arguments": constructor}
        reader.sizes |= {each["name"] for each in constructor if each["type"] == "int"}
    signature.arguments = list(_arguments(called, reader, signature))
    if not signature.arguments:
        raise Unreadable(f"{called.name} takes no arguments, so no cases can be drawn", called)
    if called.returns is None or ast.unparse(called.returns) == "None":
        raise Unreadable(f"{called.name} needs a result, annotated after `->`", called)
    signature.result = reader.type_of(called.returns, is_result=True)
    signature.needs = [each for each in tree.body if each in reader.used]
    return signature


def _find_answer(tree: ast.Module, slug: str) -> Definition:
    """Return the definition named like the slug or, failing that, the only one no other uses."""
    found: dict[str, Definition] = {
        each.name: each
        for each in tree.body
        if isinstance(each, ast.FunctionDef)
        or (isinstance(each, ast.ClassDef) and _has_forward(each))
    }
    for name, each in found.items():
        if name.lower().replace("_", "") == slug.replace("-", "") and not name.startswith("_"):
            return each
    public = [name for name in found if not name.startswith(("_", "test_")) and name != "main"]
    used = {
        node.id
        for name in public
        for node in ast.walk(found[name])
        if isinstance(node, ast.Name) and node.id != name
    }
    match [name for name in public if name not in used] or public:
        case [name]:
            return found[name]
        case []:
            raise Unreadable("defines no function, and no nn.Module with a forward")
        case names:
            raise Unreadable(f"defines {', '.join(names)}. Name the answer like the slug, {slug}")


def _docstring(node: Definition | ast.Module, text: str) -> str | None:
    r"""Return a node's docstring, with any LaTeX as it was written.

    Without an `r` prefix, Python would turn the `\t` of `$\theta$` into a tab. So a docstring that
    has a `$` and no doubled backslash is taken from the source.
    """
    if not (read := ast.get_docstring(node)):
        return None
    written = ast.get_source_segment(text, node.body[0]) or ""
    is_mangled = written.startswith(('"""', "'''")) and "$" in written and "\\\\" not in written
    return inspect.cleandoc(written[3:-3]) if is_mangled else read


def _has_forward(node: ast.ClassDef) -> bool:
    return any(isinstance(each, ast.FunctionDef) and each.name == "forward" for each in node.body)


def _methods(node: ast.ClassDef) -> list[ast.FunctionDef]:
    """Return a module's `__init__`, if it has one, and its `forward`."""
    if [last_name(base) for base in node.bases] != ["Module"]:
        cause = f"{node.name} must derive from nn.Module itself. Other classes need a driver.py"
        raise Unreadable(cause, node)
    methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
    return [methods[name] for name in ("__init__", "forward") if name in methods]


def _arguments(
    function: ast.FunctionDef, reader: AnnotationReader, signature: Signature
) -> Iterator[DeclaredArgument]:
    """Yield a function's arguments as problem.toml declares them. Fills in `signature.choices`."""
    parameters = list(_parameters(function))
    if function is not signature.answer:
        parameters = parameters[1:]  # A method's first parameter is `self`.
    for argument, default, is_keyword in parameters:
        name, annotation = argument.arg, argument.annotation
        value = reader.value_of(default) if default else None
        if annotation:
            declared = {"name": name, "type": reader.type_of(annotation)}
        elif isinstance(value, int | float | str):
            declared = {"name": name, "type": type(value).__name__}
        else:
            raise Unreadable(f"{name} has no annotation. {TYPE_ADVICE}", argument)
        if default and value is None:
            declared |= {"type": or_none(declared["type"]), "default": "None"}
        elif default:
            declared["default"] = value
        choices = reader.choices_of(annotation) if annotation else []
        if not choices and str(declared["type"]).startswith("str"):
            compared = list(_compared_strings(signature.answer, name))
            choices = [*compared, value] if compared else []
        if choices := [each for each in dict.fromkeys(choices) if each is not None]:
            signature.choices[name] = choices
        yield declared | ({"keyword": True} if is_keyword else {})


def _parameters(function: ast.FunctionDef) -> Iterator[tuple[ast.arg, ast.expr | None, bool]]:
    """Yield each parameter, its default if it has one, and whether it is keyword-only."""
    given = function.args
    if rest := given.vararg or given.kwarg:
        raise Unreadable(f"a problem names each argument, so it cannot take *{rest.arg}", rest)
    positional = [*given.posonlyargs, *given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults
    yield from ((*pair, False) for pair in zip(positional, defaults, strict=True))
    yield from ((*pair, True) for pair in zip(given.kwonlyargs, given.kw_defaults, strict=True))


def _compared_strings(answer: Definition, name: str) -> Iterator[str]:
    """Yield the strings that an argument is compared with, matched against or looked up among."""
    for node in ast.walk(answer):
        parts: list[Any] = []
        match node:
            case ast.Compare(left=left) if last_name(left) == name:
                parts = [part for each in node.comparators for part in ast.walk(each)]
            case ast.Match(subject=subject) if last_name(subject) == name:
                parts = [part for each in node.cases for part in ast.walk(each.pattern)]
            case ast.Subscript(value=ast.Dict(keys=keys), slice=key) if last_name(key) == name:
                parts = keys
        yield from (p.value for p in parts if isinstance(p, ast.Constant) and type(p.value) is str)
