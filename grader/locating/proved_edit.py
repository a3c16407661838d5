"""Run the search for a patch, confirm what it finds, and turn that into a report's location."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from typing import Any

from grader.grading.marking import PreparedCase
from grader.locating.client import PatchPath, RepairClient
from grader.locating.evaluator import Evaluator
from grader.locating.search import EditSearch
from grader.model.report import Location, Replacement
from grader.mutation.table import FAMILIES
from grader.runner import wire
from grader.runner.calls import Batch, garbled_if_bad, place_in
from grader.runner.errors import Stopped

# How many patches may be tried on all the shown cases. Each try takes new child processes.
_MOST_CONFIRMATIONS = 6
_MOST_OTHER_LINES = 12  # that are shown besides the first
_MOST_HINTS = 2  # "Think about ..." sentences for one line
# How many of a patch's hunks are tested for being needed. Every pair of them is tested too.
_MOST_HUNKS_TESTED = 12

# The submission can forge the child's description of a patch, so these bound what is taken from it.
_MOST_REPLACEMENTS = 24
_MOST_MARKS = 200  # spans of code to underline
_LONGEST_LINE = 400  # in characters
_LONGEST_REPLACEMENT = 4000  # in characters


def proved_edit(
    client: RepairClient, cases: Sequence[PreparedCase], all_at_once: Batch
) -> Location | None:
    """Return where a small patch makes all these cases pass, or None if no patch is found.

    Raises `OutOfTime` and `Stopped`.

    cases: the shown cases, in the client's order, with the stored ones first.
    all_at_once: a batch of them all, in that order.
    """
    stored_count = sum(not case.fresh for case in cases)
    search = EditSearch(Evaluator(client, cases), stored_count)
    for path in islice(search, _MOST_CONFIRMATIONS):
        description = _minimise(client, search, path)
        replies = client.run_in_new_child(description.get("texts"), all_at_once)
        with suppress(Stopped):
            verdicts = (case.mark_reply(reply) for case, reply in zip(cases, replies, strict=True))
            if not any(marked.failed or marked.fault for marked in verdicts):
                return _location(description)
        client.start_again()
    return None


def _minimise(client: RepairClient, search: EditSearch, path: PatchPath) -> dict[str, Any]:
    """Undo the hunks that a patch does not need, and return the child's description of the rest."""
    description = client.describe(path)
    with garbled_if_bad():
        hunk_count = len(description["replacements"])
    undone: tuple[int, ...] = ()
    for size in (1, 2):  # Some hunks can be undone only in pairs.
        for hunks in combinations(range(min(hunk_count, _MOST_HUNKS_TESTED)), size):
            attempt = (*undone, *hunks)
            leaves_a_hunk = len(attempt) < hunk_count
            if set(hunks).isdisjoint(undone) and leaves_a_hunk and search.passes(path, attempt):
                undone = attempt
    return client.describe(path, undone) if undone else description


def _location(description: dict[str, Any]) -> Location:
    """Build the location from the child's description of a patch, which cannot be trusted."""
    with garbled_if_bad():
        edit = tuple(
            Replacement(
                *place_in(file, line),
                wire.clipped(old, _LONGEST_REPLACEMENT),
                wire.clipped(new, _LONGEST_REPLACEMENT),
            )
            for file, line, old, new in sorted(description["replacements"][:_MOST_REPLACEMENTS])
        )
        lines: dict[object, Location] = {}
        for file, line, code, columns, family in description["marks"][:_MOST_MARKS]:
            place = place_in(file, line)
            hint = f"Think about {FAMILIES[family].hint}."
            code = wire.clipped(code, _LONGEST_LINE)
            span = (max(int(columns[0]), 0), min(int(columns[1]), len(code))) if columns else None
            location = lines.setdefault(place, Location(*place, hint, code, span))
            if hint not in location.message and location.message.count("Think") < _MOST_HINTS:
                lines[place] = replace(location, message=f"{location.message} {hint}")
        first, *others = sorted(lines.values(), key=lambda at: (at.file, at.cell or 0, at.line))
    if others:
        lead = f"Small changes on these {len(lines)} lines pass every shown case."
    else:
        lead = "One small change here passes every shown case."
    message = f"{lead} {first.message}"
    return replace(first, message=message, others=tuple(others[:_MOST_OTHER_LINES]), edit=edit)
