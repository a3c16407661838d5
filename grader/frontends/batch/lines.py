"""Read a batch in JSON Lines, where each line has an "id", a "source" and perhaps a "problem"."""

import json
from collections.abc import Iterator
from pathlib import Path

from grader.frontends.batch.entries import LONGEST_LINE, BatchItem, SingleFile, SkippedFile

_SKIP_BYTES = 1 << 20  # read at a time, while discarding the rest of a line that is too long


def read_lines(path: Path) -> Iterator[BatchItem]:
    """Yield an item for each line that is not blank. A bad line gives a `SkippedFile`."""
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), b""), start=1):
            if len(line) > LONGEST_LINE:
                while line and not line.endswith(b"\n"):
                    line = file.readline(_SKIP_BYTES)
                yield SkippedFile(
                    f"line {number}", f"The line is over {LONGEST_LINE >> 20} MiB long."
                )
            elif item := _parse_line(line, f"line {number}"):
                yield item


def _parse_line(line: bytes, place: str) -> BatchItem | None:
    """Return the item that a line describes, or None if the line is blank.

    place: how messages refer to the line, such as "line 7". It is also the id of a line that has
        none.
    """
    try:
        text = line.decode("utf-8-sig")
        if not text.strip():
            return None
        fields = json.loads(text)
    except UnicodeDecodeError:
        return SkippedFile(place, "The line is not UTF-8 text. Save the file as UTF-8.")
    except json.JSONDecodeError as error:
        cause = f"{error.msg}, column {error.pos + 1}"
        return SkippedFile(place, f"The line is not one JSON object ({cause}).")
    except (ValueError, RecursionError):
        return SkippedFile(place, "The line nests too deeply, or holds too long a number.")
    if not isinstance(fields, dict):
        return SkippedFile(place, "The line is not a JSON object.")
    name, source, problem = (fields.get(key) for key in ("id", "source", "problem"))
    if isinstance(name, bool) or not isinstance(name, str | int):
        return SkippedFile(place, 'The line needs an "id": a string or an integer.')
    if not isinstance(source, str):
        return SkippedFile(name, f'On {place}, "source" must be a string.')
    if not isinstance(problem, str | None):
        return SkippedFile(name, f'On {place}, "problem" must be a string or null.')
    return SingleFile(name, source, problem=problem)
