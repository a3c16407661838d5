"""The Landlock rules: a child may read the Python installation and a few system files, and may
read and write its own folder.

They come in two layers, and an access must pass both. The first is the same for every child, and
is built once, because cutting the packs out of site-packages can take hundreds of rules. It opens
the folders of all the judge's children. The second is small, and opens this child's alone.
"""

import ctypes
import errno
import os
import sys
from collections.abc import Collection
from pathlib import Path

from landlock import FSAccess, Ruleset, landlock_abi_version

# What any child may read, besides Python and its packages.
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
# A kernel gives the first two if it lacks Landlock or has it switched off. A container gives the
# third for a system call that it does not know.
_NO_LANDLOCK = (errno.ENOSYS, errno.EOPNOTSUPP, errno.EPERM)


def kernel_has_landlock() -> bool:
    try:
        landlock_abi_version()
    except (OSError, ValueError):  # The package raises the second on an odd kernel version.
        number = ctypes.get_errno()
        if number not in _NO_LANDLOCK:
            raise OSError(number, os.strerror(number)) from None
        return False
    return True


def readable_roots() -> list[Path]:
    """Return the files and folders that any child may read, none of them within another."""
    named = (*sys.path, os.path.join(sys.base_prefix, "lib"), *_SYSTEM)
    paths = {Path(name).resolve() for name in named if os.path.exists(name)}
    return [path for path in paths if paths.isdisjoint(path.parents)]


class FileRules:
    """The Landlock rules for all the children of one fork server.

    secret: the folders and files to hide, which need not exist yet.
    root: the judge's temporary folder, if it has one.
    """

    def __init__(self, secret: Collection[str], root: str | None) -> None:
        roots = readable_roots()
        hidden = {Path(each) for each in secret}
        for folder in {*roots, *(Path(entry) for entry in sys.path)}:
            hidden |= {copy for pattern in _OTHER_COPIES for copy in folder.glob(pattern)}
        hidden = {path.resolve() for path in hidden}
        self._shared = Ruleset()
        for path in roots:
            _allow_around(self._shared, path, hidden)
        self._for_every_child = [(str(path), _read_access(path)) for path in roots]
        self._for_every_child.append((os.devnull, FSAccess.READ_FILE | FSAccess.WRITE_FILE))
        self._shared.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
        if root:
            self._shared.allow(root)
        self.fd: int = self._shared._fd

    def apply(self, own_folder: str | None) -> None:
        """Apply both layers to this process, which is a child. That cannot be undone."""
        ctypes.set_errno(0)  # The landlock package mistakes a leftover errno for its own failure.
        own = Ruleset(self._shared.restrict_rules)
        for path, access in self._for_every_child:
            own.allow(path, rules=access)
        if own_folder:
            own.allow(own_folder)
        for ruleset in (self._shared, own):
            ruleset.apply()
            os.close(ruleset._fd)  # With it, this child could add to the rules of later ones.


def _read_access(path: Path) -> FSAccess:
    return FSAccess.READ_FILE | (FSAccess.READ_DIR if path.is_dir() else FSAccess(0))


def _allow_around(ruleset: Ruleset, path: Path, hidden: set[Path]) -> None:
    """Allow reading all beneath `path`, except for the hidden folders.

    Landlock has no deny rule, so this allows each entry beside the way down to a hidden folder.
    """
    if path in hidden:
        return
    beneath = {folder for folder in hidden if folder.is_relative_to(path)}
    if not beneath:
        ruleset.allow(path, rules=_read_access(path))
        return
    ruleset.allow(path, rules=FSAccess.READ_DIR)
    for entry in path.iterdir():
        if not entry.is_symlink():  # A rule on a link would open up its target.
            _allow_around(ruleset, entry, beneath)
