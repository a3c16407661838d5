"""Give the families a view of one function: its nodes, what they held, and ways to build edits.

A *term* is the text of a value that an edit could use: a variable, or something like `self.eps`,
`options["pad"]` or `x.shape[0]`. A *template* is an expression with numbered placeholders, such as
`{0} - {1}.max()`.
"""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from grader.mutation import precedence
from grader.mutation.source import Change, Edit, Function, Source, Span

_Node = TypeVar("_Node", bound=ast.AST)
LIBRARIES = {"np", "numpy", "torch", "F", "math", "nn"}  # names that are taken to be modules
# These are groups of the kinds that `ValueSummary.kind` can name.
ARRAYS = ("array", "tensor")
NUMBERS = ("int", "float")
NUMERIC = ARRAYS + NUMBERS
# A positive literal below this is taken for an epsilon: a constant that keeps a value from zero.
# A higher limit would take in ordinary settings, such as a learning rate of 1e-3, and a lower one
# would miss the larger epsilons.
EPSILON_LIMIT = 1e-3
# These fields of a syntax node hold no expression that an edit should touch.
_SKIPPED_FIELDS = {"annotation", "returns", "decorator_list", "ctx", "op", "ops"}


@dataclass(frozen=True, slots=True)
class ValueSummary:
    """A summary of the value that an expression held when the function ran.

    kind: array (NumPy's), tensor, int, float, bool, none, dict, sequence, iterator or other. For a
        literal, it is the name of the literal's type.
    shape, dtype: those of an array or a tensor. The dtype plays no part in `==`.
    """

    kind: str
    shape: tuple[int, ...] = ()
    dtype: str = field(default="", compare=False)


class Observations(NamedTuple):
    """What was observed while one function ran on a few cases."""

    values: Mapping[Span, ValueSummary]  # what each expression held, if it was evaluated
    reached: frozenset[int]  # the start offset of each statement that a failing case reached
    terms: Mapping[str, ValueSummary]  # what each term held
    nones: frozenset[Span]  # the expressions that were None at some time


class Scope:
    """One function, with queries about its code and methods that build edits of it.

    facts: what was observed when it ran. Without them, every statement counts as reached, and any
        expression but a literal may be of any kind.
    """

    def __init__(
        self, source: Source, function: Function, facts: Observations | None = None
    ) -> None:
        self.source = source
        self.function = function
        self.facts = facts
        self.text = source.of
        self.parent: dict[ast.AST, ast.AST] = {}
        self.statement: dict[ast.AST, ast.stmt] = {}  # the innermost one that holds each node
        self.nodes: list[ast.AST] = []  # those that may be edited, parents before children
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
                if isinstance(child, ast.AST) and part not in _SKIPPED_FIELDS:
                    self.parent[child] = node
                    self._visit(child, statement)

    def each(self, kind: type[_Node]) -> list[_Node]:
        """Return the function's nodes of one type."""
        return [node for node in self.nodes if isinstance(node, kind)]

    def calls(self, *names: str) -> list[ast.Call]:
        """Return the calls of any function or method that has one of these names."""
        return [call for call in self.each(ast.Call) if called(call) in names]

    def values(self, *kinds: str) -> list[ast.expr]:
        """Return the expressions in `read` that were reached, and may be of one of these kinds."""
        return [node for node, held in self._live if held is None or held.kind in kinds]

    @cached_property
    def _live(self) -> list[tuple[ast.expr, ValueSummary | None]]:
        """Return each expression in `read` that was reached or evaluated, with what it held."""
        seen = self.facts.values if self.facts else {}
        return [
            (node, self.held(node))
            for node in self.read
            if self.is_reached(node) or self.source.span(node) in seen
        ]

    @cached_property
    def read(self) -> list[ast.expr]:
        """Return the expressions that stand for a value which the function reads.

        This leaves out assignment targets, slices, starred items, tuple, list and dict displays,
        the function of a call, dotted names from a library, and `self`.
        """
        return [
            node
            for node in self.each(ast.expr)
            if isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            and not isinstance(node, ast.Slice | ast.Starred | ast.Tuple | ast.List | ast.Dict)
            and getattr(self.parent[node], "func", None) is not node
            and root(node) not in LIBRARIES
            and getattr(node, "id", None) != "self"
        ]

    def held(self, node: ast.AST) -> ValueSummary | None:
        """Return what an expression held, or None if that is not known."""
        if isinstance(node, ast.Constant):
            return ValueSummary(type(node.value).__name__)
        if self.facts is None:
            return None
        return self.facts.values.get(self.source.span(node)) or self.terms.get(self.text(node))

    def may_be(self, node: ast.AST, *kinds: str) -> bool:
        """Say whether an expression held one of these kinds, or nothing is known about it."""
        held = self.held(node)
        return held is None or held.kind in kinds

    def is_reached(self, node: ast.AST) -> bool:
        """Say whether the node's statement was reached. The `def` line always counts as reached."""
        start = self.source.span(self.statement[node])[0]
        is_signature = self.statement[node] is self.function
        return self.facts is None or is_signature or start in self.facts.reached

    def is_torch(self, node: ast.AST) -> bool:
        """Say whether to write PyTorch for this value, as opposed to NumPy.

        If it is not known to be a tensor or an array, the rest of the function decides.
        """
        held = self.held(node)
        if held and held.kind in ARRAYS:
            return held.kind == "tensor"
        return self._uses_torch

    @cached_property
    def _uses_torch(self) -> bool:
        kinds = {held.kind for held in self.terms.values() if held}
        return "tensor" in kinds or ("array" not in kinds and "torch" in self.source.text)

    def library(self, node: ast.AST) -> str:
        """Return the name to write for the library that suits this value: torch, np or numpy."""
        if self.is_torch(node):
            return "torch"
        return "np" if "np." in self.source.text or " as np" in self.source.text else "numpy"

    @cached_property
    def arguments(self) -> list[str]:
        """Return the names of the parameters, with those of nested functions but without `self`."""
        return [each.arg for each in self.each(ast.arg) if each.arg != "self"]

    @cached_property
    def bound_at(self) -> dict[str, int]:
        """Map each variable to the offset from which it has a value, which is 0 for an argument."""
        first = dict.fromkeys(self.arguments, 0)
        for name in self.each(ast.Name):
            if isinstance(name.ctx, ast.Store) and name.id != "_":
                statement = self.statement[name]
                is_assignment = isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign)
                first.setdefault(name.id, self.source.span(statement if is_assignment else name)[1])
        return first

    @cached_property
    def terms(self) -> dict[str, ValueSummary | None]:
        """Map each term to what it held. Without facts, map each variable to None."""
        return dict(self.facts.terms) if self.facts else dict.fromkeys(self.bound_at)

    @cached_property
    def counters(self) -> set[str]:
        """Return the loop variables, and the integers that are updated by `+=` or the like."""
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
        """Map the text of each assignment's target to the expressions assigned to it, in order."""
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
        """Return the expression last assigned to a variable above this use, or else the node."""
        start = self.source.span(node)[0]
        values = self.assigned.get(self.text(node), [])
        return next((each for each in values[::-1] if self.source.span(each)[1] <= start), node)

    def with_definitions(self, term: str) -> str:
        """Return a term followed by all that is assigned to it, as text to search for a word.

        After `e = options["eps"]`, the result for `e` is `e options["eps"]`.
        """
        return " ".join([term, *map(self.text, self.assigned.get(term, []))])

    def parts(self, node: ast.AST) -> list[ast.expr]:
        """Return the expressions in `read` that lie within a node or are it, from left to right."""
        within = set(ast.walk(node))
        return sorted((each for each in self.read if each in within), key=self.source.span)

    @cached_property
    def unused(self) -> set[str]:
        """Return the variables that nothing reads. A fix often needs one of them."""
        read = {name.id for name in self.each(ast.Name) if isinstance(name.ctx, ast.Load)}
        return set(self.bound_at) - read

    def available_terms(
        self, node: ast.AST, *kinds: str
    ) -> Iterator[tuple[str, ValueSummary | None]]:
        """Yield each term that could be written at this node, with what it held.

        kinds: if any are given, yield only terms that may be of one of them.
        """
        start = self.source.span(node)[0]
        for term, held in self.terms.items():
            variable = term.partition("[")[0].partition(".")[0]
            is_suitable = held is None or not kinds or held.kind in kinds
            if (
                is_suitable
                and self.bound_at.get(variable, 0) <= start
                and term not in self._aliased_terms
            ):
                yield term, held

    @cached_property
    def _aliased_terms(self) -> set[str]:
        """Return the terms such as `options["pad"]` for which the function has a variable."""
        values = (value for each in self.assigned.values() for value in each)
        texts = {self.text(value) for value in values if not isinstance(value, ast.Name)}
        return {term for term in self.terms if "[" in term and term in texts}

    def inside(self, node: ast.AST, *kinds: type) -> bool:
        """Say whether a node has an ancestor of one of these types, up to its own statement."""
        while not isinstance(node, ast.stmt):
            node = self.parent[node]
            if isinstance(node, kinds):
                return True
        return False

    def is_divisor(self, node: ast.AST) -> bool:
        """Say whether a node is the right operand of `/` or `/=`."""
        match self.parent[node]:
            case (
                ast.BinOp(op=ast.Div(), right=divisor) | ast.AugAssign(op=ast.Div(), value=divisor)
            ):
                return divisor is node
        return False

    def put(self, where: ast.AST | Span, text: str, cost: int = 0) -> Edit:
        """Return an edit that replaces a node or a span by `text`, adding no brackets."""
        start, end = where if isinstance(where, tuple) else self.source.span(where)
        return Edit((Change(self.source, start, end, text),), cost)

    def marking(self, edit: Edit, *nodes: ast.AST) -> Edit:
        """Return the edit, set to underline these nodes instead of what it changes."""
        return edit._replace(marks=tuple(self.put(node, "").changes[0] for node in nodes))

    def fill(self, template: str, *parts: ast.AST | str) -> str:
        """Return a template with its placeholders filled by the parts.

        A part that is a node gets brackets if it needs them. A string is used as it is.
        """
        _, needs = precedence.of_template(template, len(parts))
        return template.format(*map(self._operand, parts, needs))

    def rewrite(self, node: ast.AST, template: str, *parts: ast.AST | str, cost: int = 0) -> Edit:
        """Return an edit that replaces an expression by a template, filled as by `fill`.

        Brackets round the result are added if it needs them, and dropped if only the old expression
        did.
        """
        text = self.fill(template, *parts)
        strength, _ = precedence.of_template(template, len(parts))
        if template == "{0}" and not isinstance(parts[0], str):
            strength = precedence.strength(parts[0])
        need = precedence.needed(node, self.parent[node])
        # A node's span leaves out its brackets, but it must have some if it binds too loosely.
        is_bracketed = precedence.strength(node) < need
        start, end = self.source.span(node)
        touches_brackets = self.source.text[start - 1] + self.source.text[end : end + 1] == "()"
        if is_bracketed and touches_brackets and strength >= need and "\n" not in text:
            return self.marking(self.put((start - 1, end + 1), text, cost), node)
        return self.put(node, f"({text})" if strength < need and not is_bracketed else text, cost)

    def _operand(self, part: ast.AST | str, need: int) -> str:
        """Return a part's text, in brackets if it binds less tightly than `need` or spans lines."""
        if isinstance(part, str):
            return part
        text = self.text(part)
        is_multiline = "\n" in text and not isinstance(part, ast.Slice | ast.Starred)
        return f"({text})" if precedence.strength(part) < need or is_multiline else text

    def indentation(self, statement: ast.stmt) -> str | None:
        """Return a statement's indentation, or None if other code comes before it on its line."""
        start = self.source.span(statement)[0]
        lead = self.source.text[self.source.starts[statement.lineno - 1] : start]
        return None if lead.strip() else lead

    def insert(self, line: str, before: ast.stmt, cost: int = 0) -> Edit:
        """Return an edit that adds a one-line statement just before another statement."""
        start, indentation = self.source.span(before)[0], self.indentation(before)
        return self.put(
            (start, start), line + ("; " if indentation is None else f"\n{indentation}"), cost
        )


def called(node: ast.AST) -> str:
    """Return the last name of what is called, such as "sum" for `np.sum(x)`, or "" if none."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", None) or getattr(function, "id", "")


def root(node: ast.AST) -> str:
    """Return the first name of a dotted name, such as "np" for `np.linalg.norm`, or "" if none."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def is_method(call: ast.Call) -> bool:
    """Say whether a call is of a value's method, like `x.sum()` and unlike `np.sum(x)`."""
    return isinstance(call.func, ast.Attribute) and root(call.func) not in LIBRARIES


def operands(call: ast.Call) -> list[ast.expr]:
    """Return a call's positional arguments, preceded by the object if it calls a method.

    So `x.sum(0)` and `np.sum(x, 0)` have the same operands.
    """
    if isinstance(call.func, ast.Attribute) and is_method(call):
        return [call.func.value, *call.args]
    return list(call.args)


def number(node: ast.AST | None) -> int | float | None:
    """Return the value of a numeric literal, which may be negated, or None for any other node."""
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand) if (size := number(operand)) is not None:
            return -size
    return None


def _is_inert(node: ast.AST) -> bool:
    """Say whether to leave a node unedited: a docstring, message, `raise`, import or pattern."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) or called(node.value) == "print"
    return isinstance(node, ast.JoinedStr | ast.Raise | ast.Import | ast.ImportFrom | ast.pattern)
