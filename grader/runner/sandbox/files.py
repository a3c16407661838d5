"""The Landlock rules: read the Python installation and a few system files, and nothing else."""

import os
import sys
from collections.abc import Collection
from pathlib import Path

from landlock import FSAccess, Ruleset

_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/sys/devices/system/cpu",
)
# Where another installation beneath an allowed folder keeps its own copy of the bundled pack.
_OTHER_COPIES = ("grader/bundled", "*-packages/grader/bundled", "python*/*-packages/grader/bundled")


def build_ruleset(packs: Collection[str]) -> Ruleset:
    named = (*sys.path, os.path.join(sys.base_prefix, "lib"), *_SYSTEM)
    roots = {Path(name).resolve() for name in named if os.path.exists(name)}
    hidden = {Path(pack) for pack in packs}
    hidden |= {copy for root in roots for pattern in _OTHER_COPIES for copy in root.glob(pattern)}
    hidden = {path.resolve() for path in hidden}
    ruleset = Ruleset()
    for root in roots:
        _allow_around(ruleset, root, hidden)
    ruleset.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    return ruleset


def _allow_around(ruleset: Ruleset, path: Path, hidden: set[Path]) -> None:
    """Landlock has no deny rule, so allow each entry beside the way down to a hidden folder."""
    if path in hidden:
        return
    beneath = {folder for folder in hidden if folder.is_relative_to(path)}
    if not beneath:
        listing = FSAccess.READ_DIR if path.is_dir() else FSAccess(0)
        ruleset.allow(path, rules=FSAccess.READ_FILE | listing)
        return
    ruleset.allow(path, rules=FSAccess.READ_DIR)
    for entry in path.iterdir():
        if not entry.is_symlink():  # a rule on a link would open up its target
            _allow_around(ruleset, entry, beneath)
