"""What is never graded, and when a teacher must hear of it all the same."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from grader.model.submission import is_ignored

_FLAGS = re.IGNORECASE | re.DOTALL
_TOOLS_FOLDER = re.compile(
    r"\.(git|github|hg|svn|idea|vs|vscode|devcontainer|v?env|conda|tox|nox|eggs|config|local"
    r"|(.*_)?cache|hypothesis|ipynb_checkpoints|ipython|jupyter|virtual_documents"
    r"|Trash(es|-\d+)?|Spotlight-V100|fseventsd|TemporaryItems|AppleDouble)",
    _FLAGS,
)
_WORK = re.compile(r"(?!\.[_#]).*\.(py|ipynb|zip)", _FLAGS)  # not macOS's shadows, or Emacs's locks

_HIDDEN = 'A name that starts with "." is not read. If this is work to grade, rename it.'
_BACKUP = "This is an editor's backup, without its original. To have it graded, rename it."
_EMPTY = "The folder is empty, or holds only hidden files, backups and the like."


def overlooked(kept: Iterable[str], others: Iterable[str]) -> list[tuple[str, str]]:
    """The places where a student could go without a row, each with its reason.

    kept: the paths that have rows. others: litter, and folders, whose paths end in a slash.
    """
    named = set(kept)
    found: dict[str, str] = {}
    folders = set()
    for path in others:
        steps = path.split("/")
        at = next((i for i, step in enumerate(steps) if is_ignored(step)), len(steps) - 1)
        folder, name = "".join(f"{step}/" for step in steps[:at]), steps[at]
        folders.add(folder)
        if at < len(steps) - 1:
            if is_hidden_work(name, is_folder=True):
                found[f"{folder}{name}/"] = _HIDDEN
        elif is_hidden_work(name, is_folder=False):
            found[path] = _HIDDEN
        elif name.endswith("~") and _WORK.fullmatch(name[:-1]) and path[:-1] not in named:
            found[path] = _BACKUP
    with_rows = sorted([*named, *found])
    for folder in folders:
        if empty := _outermost_without_a_row(folder, with_rows):
            found[empty] = _EMPTY
    return sorted(found.items())


def is_hidden_work(name: str, is_folder: bool) -> bool:
    is_work = not _TOOLS_FOLDER.fullmatch(name) if is_folder else bool(_WORK.fullmatch(name))
    return name.startswith(".") and is_work


def _outermost_without_a_row(folder: str, with_rows: Sequence[str]) -> str:
    """The folder or one of its parents, or "" if some row lies within it."""
    at = bisect_left(with_rows, folder)
    neighbours = with_rows[max(at - 1, 0) : at + 1]
    shared = max((_shared_length(folder, path) for path in neighbours), default=0)
    return folder[: folder.find("/", shared) + 1]


def _shared_length(first: str, second: str) -> int:
    unequal = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unequal, min(len(first), len(second)))
