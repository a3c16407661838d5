"""The edits that could mend some failing cases, and how suspect the line of each is."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from grader.locating.child.functions import LiveFunction
from grader.locating.child.tracing import Follower, Notes, has_run
from grader.mutation.scope import Scope
from grader.mutation.source import Edit, Source
from grader.mutation.table import TIERS, propose, tier

_MOST_EDITS = 8000  # of one tier
_MOST_NODES = 2500  # in the functions that are edited, beyond which even proposing takes too long
_USUAL = 1  # the most that the edit for a well-known slip costs
_SUSPECT = 2  # off the cost of an edit where the call raised, or where a passing case never goes

_Discounts = list[int | None]  # for each failing case; None if it does not reach the line


class CandidateList:
    """The edits come tier by tier, since the dear ones are many and seldom needed."""

    def __init__(
        self,
        sources: Mapping[LiveFunction, Source],
        notes: Notes,
        failing: Sequence[Follower],
        passing: Sequence[Follower],
    ) -> None:
        self.owners = {source: routine for routine, source in sources.items()}
        self._edits: list[Edit] = []
        self._tiers: list[list[Any]] = []
        self._scopes: list[Scope] = []
        self._discounts: dict[tuple[Source, int], _Discounts] = {}
        self._sites: dict[object, int] = {}
        room = _MOST_NODES
        for routine, source in sources.items():
            scope = Scope(source, routine.function(source), notes.facts(routine, failing, passing))
            if len(scope.nodes) <= room:
                room -= len(scope.nodes)
                self._scopes.append(scope)
                # An inner statement comes later, and takes its lines over.
                for line, discounts in _discounts(routine, scope, failing, passing):
                    self._discounts[source, line] = discounts

    def listed(self, number: int) -> list[Any]:
        """For each edit of a tier: the fields of `runner.mending.Candidate`."""
        while len(self._tiers) <= number:
            known = {frozenset(each.changes) for each in self._edits}
            found = propose(self._scopes, tier(len(self._tiers)))[:_MOST_EDITS]
            edits = (each for each in found if frozenset(each.changes) not in known)
            self._tiers.append([row for edit in edits if (row := self._row(edit))])
        return self._tiers[number]

    def edit(self, number: int) -> Edit:
        while number >= len(self._edits) and len(self._tiers) < len(TIERS):
            self.listed(len(self._tiers))
        return self._edits[number]

    def _row(self, edit: Edit) -> list[Any] | None:
        lines = [(each.source, each.source.line_at(each.start)) for each in edit.marked]
        found = [self._discounts[line] for line in dict.fromkeys(lines) if line in self._discounts]
        reached = ([off for off in each if off is not None] for each in zip(*found, strict=True))
        costs = [edit.cost - max(each) if each else None for each in reached]
        if costs.count(None) == len(costs):
            return None
        self._edits.append(edit)
        site = self._sites.setdefault(lines[0], len(self._sites))
        return [len(self._edits) - 1, site, edit.cost <= _USUAL, costs]


def _discounts(
    routine: LiveFunction, scope: Scope, failing: Sequence[Follower], passing: Sequence[Follower]
) -> Iterator[tuple[int, _Discounts]]:
    for node in dict.fromkeys(scope.statement.values()):
        is_their_own = any(not has_run(routine, node, run.lines) for run in passing)
        discounts = [
            _SUSPECT * (is_their_own or _raised_in(routine, node, run))
            if has_run(routine, node, run.lines)
            else None
            for run in failing
        ]
        yield from ((line, discounts) for line in range(node.lineno, (node.end_lineno or 0) + 1))


def _raised_in(routine: LiveFunction, node: ast.stmt, run: Follower) -> bool:
    return not hasattr(node, "body") and has_run(routine, node, [run.raised_at])
