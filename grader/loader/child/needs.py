"""Say which statements may matter to the answer, going by the names in their text alone.

The *answer's names* are those that it mentions, those mentioned by any statement that assigns one
of them, and so on. *Data* is a name that is assigned something other than a function, a class, a
module or a constant. The result errs towards too much, which can only give a slow statement more
time than it deserves.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from grader.loader.child.program import Definition
from grader.loader.child.statements import Statement, bound_names
from grader.loader.plan import Need

_NOT_DATA = Definition | ast.Import | ast.ImportFrom
_CONTAINERS = ast.List | ast.Dict | ast.Set | ast.comprehension
# The choice of a device is a constant too, and most statements of a notebook name it.
_CHOICE_OF_DEVICE = {"torch", "device", "cuda", "mps", "backends", "is_available"}


class Needs:
    """Works out the `Need` of each statement.

    answers: the names that the problem asks for.
    statements: those of the answer's file, followed by those of the files that it has imported.
    """

    def __init__(self, answers: Sequence[str], statements: Iterable[Statement]) -> None:
        self._answers = answers
        self._statements = [each for each in statements if each.code]
        self._definitions: defaultdict[str, list[Statement]] = defaultdict(list)
        self._globals: dict[Statement, set[str]] = {}  # that each definition declares
        for statement in self._statements:
            if isinstance(node := statement.node, Definition):
                self._definitions[node.name].append(statement)
                if "global" in statement.cell.text and (declared := _declared_global(node)):
                    self._globals[statement] = declared
        self._assigners: defaultdict[str, list[Statement]] = defaultdict(list)
        for statement in self._statements:
            for name in self.assigned_by(statement):
                self._assigners[name].append(statement)
        self._needs: dict[Statement, Need] = {}
        self.answers_data = self._mark_assigners() & self._data
        self._mark_sharers(self.answers_data)

    def of(self, statement: Statement) -> Need:
        """Return the greatest need of a statement and of those within it."""
        return max([self._needs.get(statement, Need.NONE), *map(self.of, statement.inner)])

    def assigned_by(self, statement: Statement) -> set[str]:
        """Return the names that it binds, sets an item of, or has a function bind by `global`."""
        if not statement.to_run:
            return set()
        names = bound_names(statement.to_run) if statement.inner else set(statement.binds)
        names |= _with_an_item_set(statement.to_run)
        for called in self._called_by(statement) if self._globals else ():
            names |= self._globals.get(called, set())
        return names

    def data_named_by(self, statement: Statement) -> set[str]:
        """Return the data that it names, directly or in the functions and classes that it uses."""
        if isinstance(statement.node, Definition):
            return set()
        names = statement.names.union(*(each.names for each in self._called_by(statement)))
        return names & self._data

    @cached_property
    def _data(self) -> set[str]:
        return {name for name, found in self._assigners.items() if any(map(_makes_data, found))}

    def _called_by(self, statement: Statement) -> list[Statement]:
        """Return the definitions that a statement leads to, directly or through others.

        The answer itself is left out, on the view that trying it out does not change it.
        """
        found = [] if isinstance(statement.node, Definition) else [statement]
        seen = set(self._answers)
        for each in found:
            for name in each.names - seen:
                seen.add(name)
                found += self._definitions.get(name, ())
        return found[1:]

    def _mark_assigners(self) -> set[str]:
        """Mark each statement that assigns one of the answer's names, and return those names."""
        own = self._statements[0].namespace if self._statements else None
        # The names of another file can also be reached as attributes, as in `helper.table`.
        others = (each for each in self._statements if each.namespace is not own)
        of_other_files = {name for statement in others for name in statement.binds}
        names, waiting = set(self._answers), list(self._answers)
        while waiting:
            for statement in self._assigners.get(waiting.pop(), ()):
                if statement not in self._needs:
                    self._needs[statement] = Need.ASSIGNS
                    new = (statement.names | (statement.words & of_other_files)) - names
                    names |= new
                    waiting += new
        return names

    def _mark_sharers(self, data: set[str]) -> None:
        """Mark each statement that names this data, and then those that share its other data.

        Any data that a statement names could flow into the rest of what it names.
        """
        named = {each: self.data_named_by(each) for each in self._statements} if data else {}
        sharers = defaultdict(list)
        for statement, names in named.items():
            for name in names:
                sharers[name].append(statement)
        waiting = list(data)
        while waiting:
            for statement in sharers.pop(waiting.pop(), ()):
                self._needs.setdefault(statement, Need.SHARES)
                waiting += named.pop(statement, ())


def _makes_data(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        is_constant = statement.words - statement.binds <= _CHOICE_OF_DEVICE
        return not is_constant or any(isinstance(n, _CONTAINERS) for n in ast.walk(node.value))
    return not isinstance(node, _NOT_DATA)


def _declared_global(definition: ast.stmt) -> set[str]:
    nodes = ast.walk(definition)
    return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def _with_an_item_set(statement: ast.stmt) -> set[str]:
    """Return the names whose item or attribute an assignment sets, as `cfg["rate"] = 1` does."""
    names = set()
    for target in statement.targets if isinstance(statement, ast.Assign) else ():
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
    return names
