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
# Not nobody's usual group, or a child could reach a daemon's writable mounts through /proc.
_GROUP = 65533
_DEVICES = ("/dev/null", "/dev/urandom")


class Unfit(Exception):
    """The user could not run Python, or could read the author's pack."""


class Nobody:
    """temporary: the folders in which the judge's own may be made. Raises `Unfit`."""

    def __init__(self, private_pack: str | None, temporary: list[str]) -> None:
        folders = [folder for folder in sys.path if os.path.isdir(folder)]
        with _acting_as_nobody():
            closed = [folder for folder in folders if not _can_open(folder)]
        # Python often lies under /root. A descriptor leads past such a closed parent.
        opened = self._opened = {folder: os.open(folder, os.O_PATH) for folder in closed}
        self._ways_in = {folder: f"/proc/self/fd/{fd}" for folder, fd in opened.items()}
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
            unreadable = [folder for folder, way in self._ways_in.items() if not _can_open(way)]
            exposed = any(_can_open(route) for path in secrets for route in self._routes(path))
            reachable = list(filter(_can_open, temporary))
        if unreadable:
            fix = f"chmod -R o+rX {shlex.quote(unreadable[0])}"
            raise Unfit(f"an unprivileged user cannot read Python's own files (run: {fix})")
        if exposed:
            fix = f"chmod -R go-rwx {shlex.quote(str(private_pack))}"
            raise Unfit(f"an unprivileged user can read the pack's answers (run: {fix})")
        self._reroute_imports()
        self.root = LockedFolder.in_first_of(reachable)
        self.may_write = self._can_mount()
        if self.root and not self.may_write:
            os.chmod(self.root.path, 0o711)

    def _routes(self, path: Path) -> list[str]:
        detours = (
            f"{way}/{os.path.relpath(path, os.path.realpath(folder))}"
            for folder, way in self._ways_in.items()
        )
        return [str(path), *detours]

    def _reroute_imports(self) -> None:
        def rerouted(entry: str) -> str:
            for folder in sorted(self._ways_in, key=len, reverse=True):
                if Path(entry).is_relative_to(folder):
                    return self._ways_in[folder] + entry.removeprefix(folder)
            return entry

        packages = (
            getattr(module, "__dict__", {}).get("__path__") for module in sys.modules.values()
        )
        for search_path in (sys.path, *packages):
            if isinstance(search_path, list):
                search_path[:] = map(rerouted, search_path)

    def _can_mount(self) -> bool:
        """Try it in a process of its own, since it cannot be undone."""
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
        """Cover the judge's folder with the child's, so that no other child's has a path."""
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
        """Change user for good, and return the path by which that user reaches the folder."""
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

        # Here the filter refuses every open for writing, yet honest code silences prints this way.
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
        raise Unfit(f"root cannot become another user here ({error.strerror})") from None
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
