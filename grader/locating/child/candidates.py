"""Lists the edits that could fix some failing cases, with a lower cost on suspicious lines."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from grader.locating.child.functions import LiveFunction
from grader.locating.child.tracing import Place, RunRecorder, ValueRecorder, has_run
from grader.mutation.scope import Scope
from grader.mutation.source import Edit, Source
from grader.mutation.table import TIERS, propose, tier

# The most edits in one tier. The costliest are dropped. Each adds to the reply and to the search's
# work, even if it is never tried.
_MOST_EDITS = 8000
# The most syntax nodes in all the functions that are edited. A function that does not fit gets no
# edits, since even to propose them would take too long.
_MOST_NODES = 2500
# An edit that costs no more than this counts as the fix for a well-known slip.
_COMMON_SLIP_COST = 1
# Taken off the cost of an edit on a suspicious line: one where the call raised, or one that a
# passing case never runs. With more, unlikely edits there would go before likely ones elsewhere.
_SUSPICION_DISCOUNT = 2
# The same for the line that the trace of values points to. It is less, as the trace ignores signs.
_TRACE_DISCOUNT = 1
# Added to the cost of an edit in a helper that is called from this many lines. If every caller uses
# a right helper wrongly, an edit of the helper passes too, and would blame the wrong line.
_SHARED_HELPER_COST = 4
_CALLERS_OF_A_SHARED_HELPER = 3

_Discounts = list[int | None]  # of one line, for each failing case; None if it never runs the line


class CandidateList:
    """The edits for one patch and one sample, numbered in the order that they are proposed.

    They are made tier by tier, on demand, since the costly ones are many and seldom needed.

    sources: the patched text of each function to edit.
    values, failing, passing: what was recorded as the sample's cases ran.
    suspects: the lines that the trace of values points to.
    """

    def __init__(
        self,
        sources: Mapping[LiveFunction, Source],
        values: ValueRecorder,
        failing: Sequence[RunRecorder],
        passing: Sequence[RunRecorder],
        suspects: Collection[Place],
    ) -> None:
        self.owners = {source: function for function, source in sources.items()}
        self._edits: list[Edit] = []
        self._tiers: list[list[Any]] = []  # the rows of each tier that has been made
        self._scopes: list[Scope] = []
        self._discounts: dict[tuple[Source, int], _Discounts] = {}
        self._line_ids: dict[tuple[Source, int], int] = {}
        nodes_left = _MOST_NODES
        for function, source in sources.items():
            definition = function.definition(source)
            scope = Scope(source, definition, values.facts(function, failing, passing))
            if len(scope.nodes) <= nodes_left:
                nodes_left -= len(scope.nodes)
                self._scopes.append(scope)
                # An inner statement comes after the one around it, and so has the last word.
                for line, discounts in _line_discounts(function, scope, failing, passing, suspects):
                    self._discounts[source, line] = discounts

    def rows(self, tier_number: int) -> list[Any]:
        """Return the edits of a tier, each as a list of the fields of `client.Candidate`."""
        while len(self._tiers) <= tier_number:
            known = {frozenset(edit.changes) for edit in self._edits}
            proposed = propose(self._scopes, tier(len(self._tiers)))[:_MOST_EDITS]
            new = (edit for edit in proposed if frozenset(edit.changes) not in known)
            self._tiers.append([row for edit in new if (row := self._add(edit))])
        return self._tiers[tier_number]

    def edit(self, number: int) -> Edit:
        """Return the edit with this number. A new child must first make the tiers up to it."""
        while number >= len(self._edits) and len(self._tiers) < len(TIERS):
            self.rows(len(self._tiers))
        return self._edits[number]

    def _add(self, edit: Edit) -> list[Any] | None:
        """Number an edit and return its row, or return None if no failing case runs its lines."""
        lines = [(each.source, each.source.line_at(each.start)) for each in edit.marked]
        per_line = [self._discounts[at] for at in dict.fromkeys(lines) if at in self._discounts]
        costs = []
        for for_one_case in zip(*per_line, strict=True):
            reached = [discount for discount in for_one_case if discount is not None]
            costs.append(edit.cost - max(reached) if reached else None)
        if all(cost is None for cost in costs):
            return None
        number = len(self._edits)
        self._edits.append(edit)
        line_id = self._line_ids.setdefault(lines[0], len(self._line_ids))
        return [number, line_id, edit.cost <= _COMMON_SLIP_COST, costs]


def _line_discounts(
    function: LiveFunction,
    scope: Scope,
    failing: Sequence[RunRecorder],
    passing: Sequence[RunRecorder],
    suspects: Collection[Place],
) -> Iterator[tuple[int, _Discounts]]:
    """Yield each line of each statement with that statement's discounts, outer statements first."""
    is_shared = any(
        len(callers) >= _CALLERS_OF_A_SHARED_HELPER
        for run in failing
        for code, callers in run.callers.items()
        if function.contains(code) and code.co_name == function.code.co_name
    )
    for statement in dict.fromkeys(scope.statement.values()):
        passing_skips_it = any(not has_run(function, statement, run.lines) for run in passing)
        discounts: _Discounts = []
        for run in failing:
            if not has_run(function, statement, run.lines):
                discounts.append(None)
            elif passing_skips_it or _is_among(function, statement, [run.raised_at]):
                discounts.append(_SUSPICION_DISCOUNT)
            elif _is_among(function, statement, suspects):
                discounts.append(_TRACE_DISCOUNT)
            else:
                discounts.append(-_SHARED_HELPER_COST if is_shared else 0)
        for line in range(statement.lineno, (statement.end_lineno or 0) + 1):
            yield line, discounts


def _is_among(function: LiveFunction, statement: ast.stmt, lines: Collection[Place]) -> bool:
    """Say whether a statement is on one of these lines. One with a body, like a loop, never is."""
    return not hasattr(statement, "body") and has_run(function, statement, lines)
