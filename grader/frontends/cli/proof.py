"""Show what `grade verify` found out about a problem."""

import math
import textwrap
from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from grader.authoring.attack.equivalent_variants import VariantResult
from grader.authoring.attack.surviving_mutants import Attack, Audit
from grader.authoring.verify import Proof
from grader.formats.escaping import escape_controls

_MISSED_SHOWN = 4  # mutants that an audit names


def render(proof: Proof, seeds: int) -> Iterator[RenderableType]:
    """Yield the parts to print for a proof: a heading, tables of measurements, and any faults.

    seeds: how many seeds the right solutions were graded with.
    """
    heading = Text(f"{escape_controls(proof.slug)}: ", "bold")
    if proof.faults:
        heading.append("not proved", "red")
    else:
        heading.append("proved", "green")
    if proof.stored:
        about = f" ({proof.stored} stored and {proof.fresh} fresh cases, {seeds} seeds)"
        heading.append(about, "not bold")
    yield heading

    if proof.right and proof.stored:
        yield _table(
            ["Right solution", "Tolerance used", "Time limit used"],
            [
                [r.name, _percentage(r.tolerance_used), _percentage(r.time_used)]
                for r in proof.right
            ],
        )
    if proof.mistakes:
        rows = []
        for name, mistake in proof.mistakes.items():
            margin = "outright" if mistake.margin == math.inf else f"{mistake.margin:.2g}"
            rows.append(
                [name, str(mistake.forms), margin, _describe_groups(proof.groups, mistake.groups)]
            )
        yield _table(["Mistake", "Forms", "Tolerances off", "Caught by"], rows)

    if proof.variations:
        rows = [[each.name, _describe_variation(each)] for each in proof.variations]
        yield _table(["Equivalent variant", "Tolerance used"], rows)
    if proof.attack and proof.attack.mutants:
        yield Padding(Text(_describe_attack(proof.attack)), (1, 0, 0, 2))
    if proof.attack and proof.attack.audit:
        yield Padding(Text(_describe_audit(proof.attack.audit, proof.attack.mutants)), (0, 0, 0, 2))

    for fault in proof.faults:
        yield Text(f"\n  {escape_controls(str(fault))}", "red")
        if fault.detail:
            yield Text(textwrap.indent(escape_controls(fault.detail).rstrip(), "    "))
    yield Text()


def _describe_variation(variation: VariantResult) -> str:
    """Return how much of the tolerance a variation used or, if it was rejected, on which case."""
    if not variation.is_rejected:
        return _percentage(variation.tolerance_used)
    used = variation.tolerance_used
    by = f"{used:.2g} tolerances off " if used < math.inf else ""
    return f"rejected: {by}on {variation.worst_case}"


def _describe_attack(attack: Attack) -> str:
    """Return sentences that say how many mutants the cases killed, and what became of the rest."""
    share = 100 * attack.killed // attack.mutants
    words = f"The cases kill {attack.killed} of {attack.mutants} mutants ({share}%)."
    if wrong := sum(len(gap.mutants) for gap in attack.gaps):
        words += f" Wrong, yet passing: {wrong}."
    if attack.alike:
        words += f" Like the reference on {attack.probes} more inputs: {len(attack.alike)}."
    return words


def _describe_audit(audit: Audit, mutants: int) -> str:
    """Return how many mutants the author's own examples would kill, and a few that they miss."""
    calls = "1 call" if audit.cases == 1 else f"{audit.cases} calls"
    share = 100 * audit.killed // mutants
    words = f"Your examples alone ({calls}) could kill at most {audit.killed} ({share}%)."
    if audit.missed:
        words += " They miss, for example:"
    return "\n  ".join([words, *map(escape_controls, audit.missed[:_MISSED_SHOWN])])


def _describe_groups(groups: list[str], chosen: set[str]) -> str:
    """Name the `chosen` groups or, where that is clearly shorter, the ones that are not chosen."""
    others = [group for group in groups if group not in chosen]
    if not others:
        return "every group"
    if len(others) < len(chosen) - 1:
        return f"all but {', '.join(others)}"
    return ", ".join(group for group in groups if group in chosen) or "none"


def _percentage(fraction: float) -> str:
    return "<0.1%" if fraction < 0.001 else f"{100 * fraction:.1f}%"


def _table(columns: list[str], rows: list[list[str]]) -> Padding:
    """Return an indented table without borders, in which only the last column wraps."""
    table = Table(*columns, box=None, pad_edge=False)
    for column in table.columns[:-1]:
        column.no_wrap = True
    for row in rows:
        table.add_row(*(Text(escape_controls(cell)) for cell in row))
    return Padding(table, (1, 0, 0, 2), expand=False)
