"""Show a faulty line as a compiler would, and the edit that fixes it as a diff."""

import textwrap
from collections.abc import Iterator, Sequence
from difflib import ndiff

from rich.cells import cell_len
from rich.text import Text

from grader.formats.escaping import one_line
from grader.model.report import Location, Replacement

_MARGIN = " " * 6
# If a line is too long, and its marked part ends within this many columns of the right edge or
# beyond it, the start of the line is cut to keep that part in view.
_EDGE_COLUMNS = 4
_CONTEXT_CHARACTERS = 20  # how much is then kept before the marked part
_ELLIPSIS = "... "
_DIFF_STYLES = {"-": "red", "+": "green", " ": "dim"}  # The "?" lines of `ndiff` are not shown.


def marked(location: Location, width: int) -> Iterator[Text]:
    """Yield the lines that show a location: its place, its code, and carets under the faulty part.

    width: the most columns that the code and its carets may take.
    """
    yield Text(f"  {one_line(location.place)}", "bold")
    code = location.code.lstrip()
    indent = len(location.code) - len(code)
    start, end = (max(each - indent, 0) for each in location.columns or (0, 0))
    before, within, after = map(one_line, (code[:start], code[start:end], code[end:]))
    code_width = width - len(_MARGIN)
    is_too_long = len(before + within + after) > code_width
    is_near_edge = len(before + within) > code_width - _EDGE_COLUMNS
    if is_too_long and is_near_edge and len(before) > len(_ELLIPSIS) + _CONTEXT_CHARACTERS:
        before = _ELLIPSIS + before[-_CONTEXT_CHARACTERS:]
    line = Text.assemble(_MARGIN, before, (within, "bold red"), after)
    line.truncate(width, overflow="ellipsis")
    if code:
        yield line
    if within:
        carets = "^" * min(cell_len(within), code_width - cell_len(before))
        yield Text(_MARGIN + " " * cell_len(before) + carets, "bold red")


def changes(edit: Sequence[Replacement]) -> Iterator[Text]:
    """Yield an edit as a diff, with a heading for each place that it changes.

    Long lines are kept whole, so that they can be copied.
    """
    spans_sources = len({(each.file, each.cell) for each in edit}) > 1
    for each in edit:
        old, new = _lines_of(each.old), _lines_of(each.new)
        # Both are dedented together, so that a change of indentation still shows.
        lines = textwrap.dedent("\n".join(old + new)).split("\n")
        place = Location(each.file, each.cell, each.line, "").place
        yield Text(f"    {one_line(place) if spans_sources else f'line {each.line}'}", "dim")
        for line in ndiff(lines[: len(old)], lines[len(old) :]):
            if style := _DIFF_STYLES.get(line[0]):
                yield Text(f"    {one_line(line)}", style)


def _lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
