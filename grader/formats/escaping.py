"""Make a user's text safe to write into a terminal, an XML file or a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

# Control characters other than tab and newline, Unicode's line separators, marks that reorder
# text, and code points that UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# The places where a spreadsheet would start a formula: at the start of a cell, or after a
# semicolon, which separates cells in many countries.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])')


def escape_controls(text: str) -> str:
    """Return the text with a backslash escape for each character that is unsafe to display.

    This does not escape the markup of HTML or XML.
    """
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """Escape control characters and newlines too, and put spaces in place of tabs."""
    return escape_controls(text).replace("\n", "\\n").replace("\t", " ")


def escape_csv_cell(cell: str) -> str:
    """Return a CSV cell on one line, with an apostrophe before any would-be formula."""
    return _FORMULA.sub("'", one_line(cell))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Return the rows as CSV. Pass any untrusted cell through `escape_csv_cell` first."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
