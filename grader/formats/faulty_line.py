"""A faulty line as a compiler shows one, and the edit that mends it."""

import textwrap
from collections.abc import Iterator, Sequence
from difflib import ndiff

from rich.cells import cell_len
from rich.text import Text

from grader.formats.escaping import one_line
from grader.model.report import Location, Replacement

_MARGIN = " " * 6


def marked(location: Location, width: int) -> Iterator[Text]:
    yield Text(f"  {one_line(location.place)}", "bold")
    code = location.code.lstrip()
    cut = len(location.code) - len(code)
    start, end = (max(each - cut, 0) for each in location.columns or (0, 0))
    before, within, after = map(one_line, (code[:start], code[start:end], code[end:]))
    room = width - len(_MARGIN)
    if len(before + within + after) > room and len(before + within) > room - 4 and len(before) > 24:
        before = f"... {before[-20:]}"
    line = Text.assemble(_MARGIN, before, (within, "bold red"), after)
    line.truncate(width, overflow="ellipsis")
    if code:
        yield line
    if within:
        carets = "^" * min(cell_len(within), room - cell_len(before))
        yield Text(_MARGIN + " " * cell_len(before) + carets, "bold red")


def changes(edit: Sequence[Replacement]) -> Iterator[Text]:
    """Each line that goes or comes, with its number. Long lines are kept whole, to be copied."""
    is_spread = len({(each.file, each.cell) for each in edit}) > 1
    for each in edit:
        old, new = (
            text.removesuffix("\n").split("\n") if text else [] for text in (each.old, each.new)
        )
        lines = textwrap.dedent("\n".join(old + new)).split("\n")
        place = Location(each.file, each.cell, each.line, "").place
        yield Text(f"    {one_line(place) if is_spread else f'line {each.line}'}", "dim")
        for line in ndiff(lines[: len(old)], lines[len(old) :]):
            if style := {"-": "red", "+": "green", " ": "dim"}.get(line[0]):
                yield Text(f"    {one_line(line)}", style)
