"""Find the definitions in an author's file, and their parameters. Nothing is run."""

import ast
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from grader.authoring.from_file.annotations import last_name
from grader.authoring.from_file.errors import Unsuitable
from grader.mutation.source import Source

Definition = ast.FunctionDef | ast.ClassDef
KERNELBENCH = ("Model", "get_inputs", "get_init_inputs")


@dataclass(frozen=True)
class Parameter:
    """A parameter of a function, or a key that it takes from `**kwargs`."""

    name: str
    node: ast.AST  # gives the line for a message
    annotation: ast.expr | None = None
    default: ast.expr | None = None
    is_keyword: bool = False  # It can only be passed by name.
    is_positional: bool = False  # It can only be passed by position.


class AuthorFile:
    """The text of an author's file, and what it defines at its top level."""

    def __init__(self, text: str) -> None:
        self.text = text
        try:
            self.tree = Source(text).tree
        except (SyntaxError, ValueError, RecursionError) as error:
            raise Unsuitable(f"is not Python: {getattr(error, 'msg', error)}", error) from None
        self.definitions = {s.name: s for s in self.tree.body if isinstance(s, Definition)}

    @property
    def is_kernelbench(self) -> bool:
        return self.definitions.keys() >= {*KERNELBENCH}

    def candidates(self, slug: str, chosen: Sequence[str]) -> list[str]:
        """Return the names that may be the answer. Raises `Unsuitable` if there are none.

        chosen: the names that the author gave with `--answer`.
        """
        if lacking := [name for name in chosen if name not in self.definitions]:
            raise Unsuitable(f"defines no {lacking[0]}. It has {', '.join(self.definitions)}")
        if chosen or self.is_kernelbench:
            return list(chosen) or ["Model"]
        public = [
            name
            for name, each in self.definitions.items()
            if not name.lower().startswith(("_", "test")) and name != "main"
            if isinstance(each, ast.FunctionDef) or self.methods(name)
        ]
        if not public:
            raise Unsuitable("defines no function, and no class with a method")
        word = slug.replace("-", "")
        spelled = {name: name.lower().replace("_", "") for name in public}
        for suffixes in ([""], ["forward", "backward"]):
            if named := [name for name in public if spelled[name] in (word + s for s in suffixes)]:
                return named
        return public

    def unused(self, names: Sequence[str]) -> list[str]:
        """Return those of the names that none of the others mentions."""
        used = {
            node.id
            for name in names
            for node in ast.walk(self.definitions[name])
            if isinstance(node, ast.Name) and node.id != name
        }
        return [name for name in names if name not in used] or list(names)

    def lineage(self, name: str) -> list[ast.ClassDef]:
        """Return a class and those of its bases that the file defines, the nearest first."""
        found = self.definitions.get(name)
        if not isinstance(found, ast.ClassDef):
            return []
        bases = (last_name(base) for base in found.bases)
        return [found, *(each for base in bases if base != name for each in self.lineage(base))]

    def derives_from(self, name: str, base: str) -> bool:
        """Say whether a class has a base that is called this, such as "Module"."""
        return any(last_name(each) == base for found in self.lineage(name) for each in found.bases)

    def methods(self, name: str) -> dict[str, ast.FunctionDef]:
        """Return a class's methods by name, with those that it inherits within the file."""
        bodies = (each.body for each in reversed(self.lineage(name)))
        return {s.name: s for body in bodies for s in body if isinstance(s, ast.FunctionDef)}

    def function(self, target: str) -> ast.FunctionDef | None:
        """Return the function `name` or the method `Class.name`, if the file spells it out.

        An autograd function is called by its own name, which therefore stands for its `forward`.
        """
        name, _, method = target.partition(".")
        found = self.definitions[name]
        return (
            found
            if isinstance(found, ast.FunctionDef)
            else self.methods(name).get(method or "forward")
        )

    def parameters(self, target: str) -> list[Parameter]:
        """Return the parameters that a caller of this function or method passes."""
        if not (function := self.function(target)):
            return []
        given = function.args
        positional = [*given.posonlyargs, *given.args]
        defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults
        # `apply`, through which an autograd function is called, takes no keywords.
        is_applied = "." not in target and function is not self.definitions[target]
        found = [
            Parameter(
                a.arg, a, a.annotation, default, is_positional=is_applied or a in given.posonlyargs
            )
            for a, default in zip(positional, defaults, strict=True)
        ]
        is_static = any(last_name(each) == "staticmethod" for each in function.decorator_list)
        takes_context = is_applied and "setup_context" not in self.methods(target)
        if takes_context or ("." in target and not is_static):
            found = found[1:]
        pairs = zip(given.kwonlyargs, given.kw_defaults, strict=True)
        found += [Parameter(a.arg, a, a.annotation, default, True) for a, default in pairs]
        return [*found, *{each.name: each for each in _keys_taken(function)}.values()]

    def docstring(self, nodes: Sequence[Definition]) -> str:
        """Return the docstrings of these definitions, or the file's if they have none."""
        texts = (self._docstring(each) for each in dict.fromkeys(nodes))
        return "\n\n".join(filter(None, texts)) or self._docstring(self.tree)

    def _docstring(self, node: Definition | ast.Module) -> str:
        r"""Return a node's docstring, with any LaTeX as it was written.

        Without an `r` prefix, Python would turn the `\t` of `$\theta$` into a tab. So a docstring
        that has a `$` and no doubled backslash is taken from the source.
        """
        if not (read := ast.get_docstring(node)):
            return ""
        written = ast.get_source_segment(self.text, node.body[0]) or ""
        is_mangled = written.startswith(('"""', "'''")) and "$" in written and "\\\\" not in written
        return inspect.cleandoc(written[3:-3]) if is_mangled else read


def _keys_taken(function: ast.FunctionDef) -> Iterator[Parameter]:
    """Yield a parameter for each `kwargs["key"]`, `kwargs.get("key")` and `kwargs.pop("key")`."""
    rest = function.args.kwarg
    for node in ast.walk(function) if rest else ():
        match node:
            case ast.Subscript(ast.Name(id=name), ast.Constant(value=str(key))) if (
                rest and name == rest.arg
            ):
                yield Parameter(key, node, is_keyword=True)
            case ast.Call(
                ast.Attribute(ast.Name(id=name), "get" | "pop"),
                [ast.Constant(value=str(key)), *others],
            ) if rest and name == rest.arg:
                default = others[0] if others else ast.Constant(None)
                yield Parameter(key, node, default=default, is_keyword=True)


def compared_strings(tree: ast.AST, name: str) -> Iterator[str]:
    """Yield the strings that an argument is compared with, matched against or looked up among."""
    for node in ast.walk(tree):
        parts: list[Any] = []
        match node:
            case ast.Compare(left=left) if last_name(left) == name:
                parts = [part for each in node.comparators for part in ast.walk(each)]
            case ast.Match(subject=subject) if last_name(subject) == name:
                parts = [part for each in node.cases for part in ast.walk(each.pattern)]
            case ast.Subscript(value=ast.Dict(keys=keys), slice=key) if last_name(key) == name:
                parts = keys
        yield from (p.value for p in parts if isinstance(p, ast.Constant) and type(p.value) is str)
