"""Read a pack's optional `problem/tracks.toml`, which suggests an order for its tracks."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.pack.problem import PackFile, Problem

TRACKS = "problem/tracks.toml"


@dataclass(frozen=True)
class Track:
    """A series of problems to be solved in order."""

    name: str | None  # None for the problems that are in no track
    about: str  # a one-line description, which may be empty
    problems: list[Problem]


def in_suggested_order(root: Path, problems: Iterable[Problem]) -> list[Track]:
    """Group the problems into tracks, in the order of `tracks.toml`. Raises PackError.

    Tracks that the file does not name come last, in the order of `problems`.
    """
    about = _read(PackFile(root, TRACKS))
    tracks: dict[str, Track] = {}
    for problem in problems:
        key = (problem.track or "").casefold()
        tracks.setdefault(key, Track(problem.track, about.get(key, ""), []))
        tracks[key].problems.append(problem)
    # The union has the file's keys first, and then the remaining ones.
    return [tracks[key] for key in about | tracks if key in tracks]


def _read(file: PackFile) -> dict[str, str]:
    """Return each track's description, under its case-folded name, in the file's order."""
    try:
        written = tomllib.loads(file.text()) if file.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise file.error(str(error)) from None
    about = {}
    for name, table in written.items():
        match table:
            case {"about": str(line), **rest} if not rest:
                about[name.casefold()] = line
            case {**rest} if not rest:
                about[name.casefold()] = ""
            case _:
                raise file.error(f'{name} must be a [table] that holds at most about = "text"')
    return about
