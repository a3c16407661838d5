"""Confinement by an unprivileged user, for root on a kernel without Landlock.

Every child is the same user, and any user can write in folders such as /tmp. So a child gets mounts
of its own, all read-only but its folder. Where root may not mount, as in most containers, the
system call filter refuses every write, and only its random name keeps a folder from other children.
"""

import builtins
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grader.runner.sandbox import kernel
from grader.runner.tempdirs import LockedFolder

NOBODY = 65534
# With nobody's usual group, a child could reach the writable mounts of a daemon that runs as
# nobody, through /proc.
_GROUP = 65533
_DEVICES = ("/dev/null", "/dev/urandom")


class Unusable(Exception):
    """Changing user will not work here: for example, it cannot run Python, or can read the pack."""


class Nobody:
    """Prepares, in the fork server, for each child to become the user nobody. Raises `Unusable`.

    private_pack: the folder of a pack whose solutions and cases that user must be unable to read.
    temporary: the folders in which the judge's own may be made.
    """

    def __init__(self, private_pack: str | None, temporary: list[str]) -> None:
        folders = [folder for folder in sys.path if os.path.isdir(folder)]
        with _acting_as_nobody():
            closed = [folder for folder in folders if not _can_open(folder)]
        # Python often lies under /root, which the user nobody cannot enter. A path through an open
        # descriptor, /proc/self/fd/N, leads past such a parent.
        opened = self._opened = {folder: os.open(folder, os.O_PATH) for folder in closed}
        self._fd_paths = {folder: f"/proc/self/fd/{fd}" for folder, fd in opened.items()}
        self._null = os.open(os.devnull, os.O_RDWR)
        self.fds = (self._null, *opened.values())
        secrets = [
            path
            for name in ("solutions", "testcases")
            if private_pack
            for path in Path(private_pack, name).rglob("*")
            if path.is_file()
        ]
        with _acting_as_nobody():
            unreadable = [
                folder for folder, fd_path in self._fd_paths.items() if not _can_open(fd_path)
            ]
            exposed = any(_can_open(route) for path in secrets for route in self._paths_to(path))
            reachable = list(filter(_can_open, temporary))
        if unreadable:
            fix = f"chmod -R o+rX {shlex.quote(unreadable[0])}"
            raise Unusable(f"an unprivileged user cannot read Python's own files (run: {fix})")
        if exposed:
            fix = f"chmod -R go-rwx {shlex.quote(str(private_pack))}"
            raise Unusable(f"an unprivileged user can read the pack's answers (run: {fix})")
        self._reroute_imports()
        self.root = LockedFolder.in_first_of(reachable)
        self.may_write = self._can_mount()
        if self.root and not self.may_write:
            os.chmod(self.root.path, 0o711)  # A child can enter it, but cannot list the others.

    def _paths_to(self, path: Path) -> list[str]:
        """Return each path by which a child might reach a file: directly, or by a descriptor."""
        detours = (
            f"{fd_path}/{os.path.relpath(path, os.path.realpath(folder))}"
            for folder, fd_path in self._fd_paths.items()
        )
        return [str(path), *detours]

    def _reroute_imports(self) -> None:
        """Make imports reach the closed folders through their descriptors."""

        def rerouted(entry: str) -> str:
            for folder in sorted(self._fd_paths, key=len, reverse=True):
                if Path(entry).is_relative_to(folder):
                    return self._fd_paths[folder] + entry.removeprefix(folder)
            return entry

        packages = (
            getattr(module, "__dict__", {}).get("__path__") for module in sys.modules.values()
        )
        for search_path in (sys.path, *packages):
            if isinstance(search_path, list):
                search_path[:] = map(rerouted, search_path)

    def _can_mount(self) -> bool:
        """Say whether children can have their own mounts. Trying is permanent, so a fork tries."""
        if not self.root:
            return False
        if pid := os.fork():
            return os.waitpid(pid, 0)[1] == 0
        try:
            self._mount(self.root.path)
            # The judge must also be able to see what files another user's process has open.
            os._exit(0 if kernel.may_inspect_any_process() else 1)
        finally:
            os._exit(1)

    def _mount(self, folder: str | None) -> str | None:
        """Make all read-only but the child's folder, and return that folder's new path.

        It is mounted over the judge's folder, so that no other child's folder has a path.
        """
        assert self.root
        kernel.make_all_mounts_read_only()
        for device in _DEVICES:
            kernel.bind_mount(device, device, without=kernel.NO_DEVICES)
        for path, descriptor in self._opened.items():  # These still lead to the writable mounts.
            os.dup2(reopened := os.open(path, os.O_PATH), descriptor)
            os.close(reopened)
        os.chdir("/")
        if folder:
            kernel.bind_mount(folder, self.root.path, without=kernel.READ_ONLY)
        return folder and self.root.path

    def become(self, folder: str | None) -> str | None:
        """Change user permanently, and return the path by which that user reaches the folder."""
        if self.may_write:
            folder = self._mount(folder)
        else:
            self._allow_writing_to_null()
        os.setresgid(_GROUP, _GROUP, _GROUP)
        os.setresuid(NOBODY, NOBODY, NOBODY)
        kernel.hide_from_own_user()
        return folder

    def _allow_writing_to_null(self) -> None:
        real_open = builtins.open

        # The filter refuses every open for writing, but ordinary code opens /dev/null to be quiet.
        def open_or_null(file: Any, *arguments: Any, **options: Any) -> Any:
            is_null = isinstance(file, str) and file == os.devnull
            return real_open(os.dup(self._null) if is_null else file, *arguments, **options)

        builtins.open = open_or_null


@contextmanager
def _acting_as_nobody() -> Iterator[None]:
    group = os.getegid()
    try:
        os.setgroups([])
        os.setegid(_GROUP)
        os.seteuid(NOBODY)
    except OSError as error:
        raise Unusable(f"root cannot become another user here ({error.strerror})") from None
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)


def _can_open(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY))
    except (PermissionError, FileNotFoundError, NotADirectoryError):
        return False
    return True
