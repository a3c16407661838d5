"""Read a CSV file that a platform has exported, or a spreadsheet has saved again."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.frontends.files.archive import BadSource

MOST_BYTES = 32 << 20
_NUMBER = re.compile(r"-?\d{1,9}([.,]\d+)?|[.,]\d+")


@dataclass
class Sheet:
    header: list[str]
    rows: list[list[str]]  # each as long as the header

    def column(self, *titles: str) -> int | None:
        found = [title(cell) for cell in self.header]
        return next((found.index(each) for each in titles if each in found), None)

    def cell(self, row: Sequence[str], *titles: str) -> str:
        column = self.column(*titles)
        return "" if column is None else row[column].strip()


def read_sheet(path: Path, is_header: Callable[[set[str]], bool], lacking: str) -> Sheet:
    """is_header: gets the `title` of each cell. Raises `BadSource`, with `lacking` if no row is."""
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
            cells = line[:100_000].replace('"', "").split(delimiter)
            if is_header(set(map(title, cells))):
                return _sheet(path, line + lines.read(), delimiter)
    raise BadSource(f"{path} {lacking}")


def title(cell: str) -> str:
    return " ".join(cell.split()).casefold()


def number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell := cell.strip()) else None


def spelled(points: float | None) -> str:
    return "" if points is None else f"{points:.2f}".rstrip("0").removesuffix(".")


def is_same(first: str, second: str) -> bool:
    """As a spreadsheet sees it, which drops the zeros of 007 and may write 7.5 as 7,50."""
    first, second = (cell.strip().removeprefix("'") for cell in (first, second))
    return first == second or (number(first) is not None and number(first) == number(second))


def _sheet(path: Path, text: str, delimiter: str) -> Sheet:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    try:
        header, *rows = (row for row in reader if "".join(row).strip())
    except csv.Error as error:
        raise BadSource(f"{path} is not sound CSV: {error}.") from None
    while not header[-1].strip() and not any("".join(r[len(header) - 1 :]).strip() for r in rows):
        header.pop()
    for row in rows:
        if "".join(row[len(header) :]).strip():
            cause = f"the row of {row[0][:60]!r} has more cells than the header has titles"
            raise BadSource(f"In {path}, {cause}.")
    return Sheet(header, [(row + [""] * len(header))[: len(header)] for row in rows])
