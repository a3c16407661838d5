"""Read the files of a folder or a skeleton that belong in an export."""

import os
from collections.abc import Sequence
from pathlib import Path

from grader.model.submission import DATA_BYTES
from grader.pack.packages import requirement
from grader.pack.problem import Problem


def contents(root: Path, folder: str, leaving_out: str = "") -> dict[str, bytes]:
    """Return the contents of the files under `root / folder`, by their paths relative to `root`.

    Hidden files, backups and `__pycache__` are skipped. Links are followed, because an export must
    work on another machine.

    leaving_out: the name of subfolders to skip, at any depth.
    """
    found = {}
    for parent, folders, files in os.walk(root / folder, followlinks=True):
        folders[:] = [name for name in folders if _is_wanted(name) and name != leaving_out]
        for path in (Path(parent, name) for name in files if _is_wanted(name)):
            found[path.relative_to(root).as_posix()] = path.read_bytes()
    return found


def skeleton_of(problem: Problem) -> dict[str, bytes]:
    """Return the contents of a problem's skeleton files, by their paths within the pack.

    Raises `PackError` if the skeleton is faulty, for example if it has a link to a secret file.
    """
    if not (skeleton := problem.skeleton):
        return {}
    files = skeleton.files.items()
    return {Path(skeleton.folder, path).as_posix(): file.read(DATA_BYTES) for path, file in files}


def requirements_of(problems: Sequence[Problem]) -> list[str]:
    """Return the lines of a requirements.txt for the packages that these problems require."""
    return sorted({requirement(name) for problem in problems for name in problem.requires})


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and not name.endswith("~") and name != "__pycache__"
