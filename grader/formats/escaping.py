"""Make a user's text safe to write into a terminal, an XML file or a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

# Control characters but tab and newline, marks that reorder text, and what no encoding can hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# Where a spreadsheet would start a formula. In many countries it splits cells at semicolons.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])')


def inert(text: str) -> str:
    """The text with anything that a terminal or an XML parser would act on spelled out."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return inert(text).replace("\n", "\\n").replace("\t", " ")


def as_text(cell: str) -> str:
    return _FORMULA.sub("'", one_line(cell))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """The cells go in as they are."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
