"""One function as the families see it: its parts, what they held when it ran, and ways to edit."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from grader.mutation import precedence
from grader.mutation.source import Change, Edit, Function, Source, Span

_Node = TypeVar("_Node", bound=ast.AST)
LIBRARIES = {"np", "numpy", "torch", "F", "math", "nn"}
ARRAYS = ("array", "tensor")
NUMBERS = ("int", "float")
NUMERIC = ARRAYS + NUMBERS
_NOT_CODE = {"annotation", "returns", "decorator_list", "ctx", "op", "ops"}


@dataclass(frozen=True, slots=True)
class Held:
    """kind: array, tensor, int, float, bool, none, dict, sequence, iterator or other."""

    kind: str
    shape: tuple[int, ...] = ()
    dtype: str = field(default="", compare=False)


class Facts(NamedTuple):
    """What a run of one function showed."""

    values: Mapping[Span, Held]  # of each expression that gave one
    reached: frozenset[int]  # where each statement that began starts
    terms: Mapping[str, Held]  # its variables, and such as `self.eps` and `options["pad"]`
    nones: frozenset[Span]  # the expressions that were None at some time


class Scope:
    """Without facts, every statement counts as reached and anything may be of any kind."""

    def __init__(self, source: Source, function: Function, facts: Facts | None = None) -> None:
        self.source = source
        self.function = function
        self.facts = facts
        self.text = source.of
        self.parent: dict[ast.AST, ast.AST] = {}
        self.statement: dict[ast.AST, ast.stmt] = {}
        self.nodes: list[ast.AST] = []
        self._visit(function, function)

    def _visit(self, node: ast.AST, statement: ast.stmt) -> None:
        if isinstance(node, ast.stmt):
            statement = node
        self.statement[node] = statement
        if _is_inert(node):
            return
        self.nodes.append(node)
        for part, value in ast.iter_fields(node):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and part not in _NOT_CODE:
                    self.parent[child] = node
                    self._visit(child, statement)

    def each(self, kind: type[_Node]) -> list[_Node]:
        return [node for node in self.nodes if isinstance(node, kind)]

    def calls(self, *names: str) -> list[ast.Call]:
        return [call for call in self.each(ast.Call) if called(call) in names]

    def values(self, *kinds: str) -> list[ast.expr]:
        """The expressions that are read, and may be of one of these kinds."""
        return [node for node, held in self._live if held is None or held.kind in kinds]

    @cached_property
    def _live(self) -> list[tuple[ast.expr, Held | None]]:
        seen = self.facts.values if self.facts else {}
        return [
            (node, self.held(node))
            for node in self.read
            if self.is_reached(node) or self.source.span(node) in seen
        ]

    @cached_property
    def read(self) -> list[ast.expr]:
        return [
            node
            for node in self.each(ast.expr)
            if isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            and not isinstance(node, ast.Slice | ast.Starred | ast.Tuple | ast.List | ast.Dict)
            and getattr(self.parent[node], "func", None) is not node
            and root(node) not in LIBRARIES
            and getattr(node, "id", None) != "self"
        ]

    def held(self, node: ast.AST) -> Held | None:
        if isinstance(node, ast.Constant):
            return Held(type(node.value).__name__)
        if self.facts is None:
            return None
        return self.facts.values.get(self.source.span(node)) or self.terms.get(self.text(node))

    def may_be(self, node: ast.AST, *kinds: str) -> bool:
        held = self.held(node)
        return held is None or held.kind in kinds

    def is_reached(self, node: ast.AST) -> bool:
        start = self.source.span(self.statement[node])[0]
        is_heading = self.statement[node] is self.function
        return self.facts is None or is_heading or start in self.facts.reached

    def is_torch(self, node: ast.AST) -> bool:
        held = self.held(node)
        if held and held.kind in ARRAYS:
            return held.kind == "tensor"
        return self._uses_torch

    @cached_property
    def _uses_torch(self) -> bool:
        kinds = {held.kind for held in self.terms.values() if held}
        return "tensor" in kinds or ("array" not in kinds and "torch" in self.source.text)

    def library(self, node: ast.AST) -> str:
        """The name under which the code knows the library that suits this value."""
        if self.is_torch(node):
            return "torch"
        return "np" if "np." in self.source.text or " as np" in self.source.text else "numpy"

    @cached_property
    def arguments(self) -> list[str]:
        return [each.arg for each in self.each(ast.arg) if each.arg != "self"]

    @cached_property
    def bound_at(self) -> dict[str, int]:
        """Where each variable first has a value."""
        first = dict.fromkeys(self.arguments, 0)
        for name in self.each(ast.Name):
            if isinstance(name.ctx, ast.Store) and name.id != "_":
                statement = self.statement[name]
                is_own = isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign)
                first.setdefault(name.id, self.source.span(statement if is_own else name)[1])
        return first

    @cached_property
    def terms(self) -> dict[str, Held | None]:
        return dict(self.facts.terms) if self.facts else dict.fromkeys(self.bound_at)

    @cached_property
    def counters(self) -> set[str]:
        """The variables that loops step."""
        stepped = [
            loop.target for loop in self.nodes if isinstance(loop, ast.For | ast.comprehension)
        ]
        stepped += [
            each.target
            for each in self.each(ast.AugAssign)
            if isinstance(each.target, ast.Name) and self.may_be(each.target, "int")
        ]
        return {
            name.id for each in stepped for name in ast.walk(each) if isinstance(name, ast.Name)
        }

    @cached_property
    def assigned(self) -> dict[str, list[ast.expr]]:
        found: dict[str, list[ast.expr]] = {}
        for statement in self.each(ast.Assign):
            match statement.targets[0], statement.value:
                case ast.Tuple(elts=targets), ast.Tuple(elts=values):
                    pairs = list(zip(targets, values, strict=False))
                case pair:
                    pairs = [pair]
            for target, value in pairs:
                found.setdefault(self.text(target), []).append(value)
        return found

    def definition(self, node: ast.expr) -> ast.expr:
        """What a variable was last set to above this place, or else the node itself."""
        start = self.source.span(node)[0]
        values = self.assigned.get(self.text(node), [])
        return next((each for each in values[::-1] if self.source.span(each)[1] <= start), node)

    def meaning(self, term: str) -> str:
        """A term, with what it was set to: `s` may be `options["stride"]`."""
        return " ".join([term, *map(self.text, self.assigned.get(term, []))])

    def parts(self, node: ast.AST) -> list[ast.expr]:
        """The values within it, from left to right."""
        within = set(ast.walk(node))
        return sorted((each for each in self.read if each in within), key=self.source.span)

    @cached_property
    def unused(self) -> set[str]:
        """Variables that nothing reads. A fix often needs one."""
        read = {name.id for name in self.each(ast.Name) if isinstance(name.ctx, ast.Load)}
        return set(self.bound_at) - read

    def in_reach(self, node: ast.AST, *kinds: str) -> Iterator[tuple[str, Held | None]]:
        """The terms that could be written at this place, and may be of one of these kinds."""
        start = self.source.span(node)[0]
        for term, held in self.terms.items():
            variable = term.partition("[")[0].partition(".")[0]
            is_suitable = held is None or not kinds or held.kind in kinds
            if is_suitable and self.bound_at.get(variable, 0) <= start and term not in self._named:
                yield term, held

    @cached_property
    def _named(self) -> set[str]:
        """Terms such as `options["pad"]`, for which the function has a variable."""
        values = (value for each in self.assigned.values() for value in each)
        texts = {self.text(value) for value in values if not isinstance(value, ast.Name)}
        return {term for term in self.terms if "[" in term and term in texts}

    def inside(self, node: ast.AST, *kinds: type) -> bool:
        """Whether it lies within such a node of its own statement."""
        while not isinstance(node, ast.stmt):
            node = self.parent[node]
            if isinstance(node, kinds):
                return True
        return False

    def is_divisor(self, node: ast.AST) -> bool:
        match self.parent[node]:
            case ast.BinOp(op=ast.Div(), right=under) | ast.AugAssign(op=ast.Div(), value=under):
                return under is node
        return False

    def put(self, where: ast.AST | Span, text: str, cost: int = 0) -> Edit:
        start, end = where if isinstance(where, tuple) else self.source.span(where)
        return Edit((Change(self.source, start, end, text),), cost)

    def marking(self, edit: Edit, *nodes: ast.AST) -> Edit:
        return edit._replace(marks=tuple(self.put(node, "").changes[0] for node in nodes))

    def fill(self, template: str, *parts: ast.AST | str) -> str:
        """A template's text. A part that is a string must need no brackets."""
        _, needs = precedence.of_template(template, len(parts))
        return template.format(*map(self._operand, parts, needs))

    def rewrite(self, node: ast.AST, template: str, *parts: ast.AST | str, cost: int = 0) -> Edit:
        """Replace an expression by a template, in which {0} is the first of the parts."""
        text = self.fill(template, *parts)
        strength, _ = precedence.of_template(template, len(parts))
        if template == "{0}" and not isinstance(parts[0], str):
            strength = precedence.strength(parts[0])
        need = precedence.needed(node, self.parent[node])
        is_bracketed = precedence.strength(node) < need
        start, end = self.source.span(node)
        is_hugged = self.source.text[start - 1] + self.source.text[end : end + 1] == "()"
        if is_bracketed and is_hugged and strength >= need and "\n" not in text:
            return self.marking(self.put((start - 1, end + 1), text, cost), node)
        return self.put(node, f"({text})" if strength < need and not is_bracketed else text, cost)

    def _operand(self, part: ast.AST | str, need: int) -> str:
        if isinstance(part, str):
            return part
        text = self.text(part)
        may_break = "\n" in text and not isinstance(part, ast.Slice | ast.Starred)
        return f"({text})" if precedence.strength(part) < need or may_break else text

    def margin(self, statement: ast.stmt) -> str | None:
        """Its indentation, unless it shares its line with another."""
        start = self.source.span(statement)[0]
        lead = self.source.text[self.source.starts[statement.lineno - 1] : start]
        return None if lead.strip() else lead

    def insert(self, line: str, before: ast.stmt, cost: int = 0) -> Edit:
        start, margin = self.source.span(before)[0], self.margin(before)
        return self.put((start, start), line + ("; " if margin is None else f"\n{margin}"), cost)


def called(node: ast.AST) -> str:
    """The last name of what a call calls."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", None) or getattr(function, "id", "")


def root(node: ast.AST) -> str:
    """The first name of a dotted name."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def is_method(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and root(call.func) not in LIBRARIES


def operands(call: ast.Call) -> list[ast.expr]:
    """Its positional arguments, after the array whose method it is."""
    if isinstance(call.func, ast.Attribute) and is_method(call):
        return [call.func.value, *call.args]
    return list(call.args)


def number(node: ast.AST | None) -> int | float | None:
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand) if (size := number(operand)) is not None:
            return -size
    return None


def _is_inert(node: ast.AST) -> bool:
    """Docstrings, messages and imports: no edit of them changes a result."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) or called(node.value) == "print"
    return isinstance(node, ast.JoinedStr | ast.Raise | ast.Import | ast.ImportFrom | ast.pattern)
