"""Find ignored files and empty folders that a teacher should be told about.

Hidden files, backups and the like are never graded. A student whose only work is among them, or
whose folder is empty, would otherwise be missing from the output without anyone noticing.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from grader.model.submission import is_ignored

_FLAGS = re.IGNORECASE | re.DOTALL
# Hidden folders that well-known tools make, and that are not worth reporting.
_TOOLS_FOLDER = re.compile(
    r"\.(git|github|hg|svn|idea|vs|vscode|devcontainer|v?env|conda|tox|nox|eggs|config|local"
    r"|(.*_)?cache|hypothesis|ipynb_checkpoints|ipython|jupyter|virtual_documents"
    r"|Trash(es|-\d+)?|Spotlight-V100|fseventsd|TemporaryItems|AppleDouble)",
    _FLAGS,
)
# A file that may be a student's work. macOS's metadata (`._a.py`) and Emacs's locks (`.#a.py`) are
# excluded.
_WORK = re.compile(r"(?!\.[_#]).*\.(py|ipynb|zip)", _FLAGS)

_HIDDEN = 'A name that starts with "." is not read. If this is work to grade, rename it.'
_BACKUP = "This is an editor's backup, without its original. To have it graded, rename it."
_EMPTY = "The folder is empty, or holds only hidden files, backups and the like."


def find_overlooked(kept: Iterable[str], others: Iterable[str]) -> list[tuple[str, str]]:
    """Return the paths at which a student's work may have been missed, each with the reason.

    kept: the paths that have rows in the output.
    others: the paths of ignored files, and of folders. A folder's path ends in a slash.
    """
    named = set(kept)
    found: dict[str, str] = {}
    folders = set()
    for path in others:
        steps = path.split("/")
        last = len(steps) - 1
        # Split the path at its first ignored name or, if it has none, at its last slash.
        at = next((i for i, step in enumerate(steps) if is_ignored(step)), last)
        folder = "".join(f"{step}/" for step in steps[:at])
        name = steps[at]
        folders.add(folder)
        if at < last:  # The ignored name is a folder's.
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
    """Say whether a name starts with a dot, and yet may be a student's work and not a tool's."""
    is_work = not _TOOLS_FOLDER.fullmatch(name) if is_folder else bool(_WORK.fullmatch(name))
    return name.startswith(".") and is_work


def _outermost_without_a_row(folder: str, with_rows: Sequence[str]) -> str:
    """Return the outermost folder that has no row within it, among `folder` and its parents.

    Return "" if `folder` itself has a row within it.

    with_rows: the paths that have rows, sorted.
    """
    # In sorted order, the path that shares the longest prefix with the folder is next to it.
    at = bisect_left(with_rows, folder)
    neighbours = with_rows[max(at - 1, 0) : at + 1]
    shared = max((_common_prefix_length(folder, path) for path in neighbours), default=0)
    return folder[: folder.find("/", shared) + 1]


def _common_prefix_length(first: str, second: str) -> int:
    unequal = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unequal, min(len(first), len(second)))
