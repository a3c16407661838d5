"""Read just enough of a `problem.toml` to tell which problem a submission answers.

This works even if the file is faulty, so that the fault affects only that problem's submissions.
"""

import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, slots=True)
class Listing:
    """The facts that identify a problem and place it in a track."""

    slug: str
    functions: tuple[str, ...]  # the names that an answer defines; empty if they cannot be read
    track: str | None
    step: int
    is_common_helper: bool  # People also give this name, such as `softmax`, to their own helpers.
    gives_way: bool  # It is a common helper that yields even to the others, unless it calls them.
    has_skeleton: bool


def read_listing(root: Path, slug: str) -> Listing:
    """Return a problem's listing, with a default for anything that cannot be read."""
    text = ""
    with suppress(OSError):
        text = (root / "problem" / slug / "problem.toml").read_text("utf-8-sig", "replace")
    written = _parse_or_empty(text)
    if not written:  # The file does not parse as a whole, so use each line that parses alone.
        for line in text.split("\n"):
            written |= _parse_or_empty(line)
    function, track, step = (written.get(key) for key in ("function", "track", "step"))
    names = function if isinstance(function, list) else [function]
    return Listing(
        slug,
        tuple(name for name in names if isinstance(name, str)),
        track if isinstance(track, str) else None,
        step if isinstance(step, int) else 1,
        written.get("common_helper") is True or written.get("gives_way") is True,
        written.get("gives_way") is True,
        "skeleton" in written,
    )


def _parse_or_empty(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}
