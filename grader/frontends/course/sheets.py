"""Read a CSV file that a platform has exported, perhaps after a spreadsheet has saved it again."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.frontends.files.archive import BadSource

MOST_BYTES = 32 << 20  # of a CSV file, which is read into memory whole
_LONGEST_HEADER = 100_000  # characters of each line to examine, when looking for the header
_LONGEST_QUOTE = 60  # characters of a cell to quote in a message
_NUMBER = re.compile(r"[-+]?(\d{1,15}([.,]\d+)?|[.,]\d+)(E[-+]?\d\d?)?", re.IGNORECASE)


@dataclass
class Sheet:
    """The cells of a CSV file."""

    header: list[str]
    rows: list[list[str]]  # each as long as the header

    def column(self, *titles: str) -> int | None:
        """Return the column index of the first of these normalised titles that exists, or None."""
        found = [normalised(cell) for cell in self.header]
        return next((found.index(each) for each in titles if each in found), None)

    def cell(self, row: Sequence[str], *titles: str) -> str:
        """Return a row's cell in `column(*titles)`, stripped, or "" if there is no such column."""
        column = self.column(*titles)
        return "" if column is None else row[column].strip()


def read_sheet(path: Path, is_header: Callable[[set[str]], bool], no_header: str) -> Sheet:
    """Read a CSV file, detecting its encoding, its delimiter and its header. Raises `BadSource`.

    is_header: says whether a line is the header, given its normalised cells. Any lines before the
        header are dropped.
    no_header: the error message if no line is the header. The path is put in front of it.
    """
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise BadSource(f"{path} is over the limit of {MOST_BYTES >> 20} MiB.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise BadSource(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    for delimiter in ",;\t":
        lines = io.StringIO(text, newline=None)
        for line in iter(lines.readline, ""):
            cells = line[:_LONGEST_HEADER].replace('"', "").split(delimiter)
            if is_header(set(map(normalised, cells))):
                return _parse_sheet(path, line + lines.read(), delimiter)
    raise BadSource(f"{path} {no_header}")


def normalised(cell: str) -> str:
    """Return a cell case-folded and with single spaces, for comparing with known titles."""
    return " ".join(cell.split()).casefold()


def parse_number(cell: str) -> float | None:
    """Return the number in a cell, as any spreadsheet may write it, or None if it is not one."""
    cell = cell.strip().replace("\N{MINUS SIGN}", "-")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def comparable(cell: str) -> str | float:
    """Return what is left of a cell whatever a spreadsheet does to it on saving.

    It drops the zeros of 007, may write 10 as 10,0 or 1.0E+01, and may drop a leading apostrophe.
    """
    cell = cell.strip().removeprefix("'")
    number = parse_number(cell)
    return cell if number is None else number


def format_points(points: float | None) -> str:
    """Return points with at most two decimals and no trailing zeros, or "" for None."""
    return "" if points is None else f"{points:z.2f}".rstrip("0").removesuffix(".")


def is_same(first: str, second: str) -> bool:
    """Say whether two cells are equal, allowing for what a spreadsheet changes when it saves."""
    return comparable(first) == comparable(second)


def _parse_sheet(path: Path, text: str, delimiter: str) -> Sheet:
    """Parse CSV that starts at its header, dropping blank rows and blank trailing columns."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    try:
        header, *rows = (row for row in reader if "".join(row).strip())
    except csv.Error as error:
        raise BadSource(f"{path} is not valid CSV: {error}.") from None
    while not header[-1].strip() and not any("".join(r[len(header) - 1 :]).strip() for r in rows):
        header.pop()
    for row in rows:
        if "".join(row[len(header) :]).strip():
            cause = (
                f"the row of {row[0][:_LONGEST_QUOTE]!r} has more cells than the header has titles"
            )
            raise BadSource(f"In {path}, {cause}.")
    return Sheet(header, [(row + [""] * len(header))[: len(header)] for row in rows])
