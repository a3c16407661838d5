"""Choose the strongest confinement that the host has. It is built once, and applied per child."""

import os
import resource
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.model.report import Isolation
from grader.model.submission import SCRATCH_BYTES
from grader.runner.protocol import Host
from grader.runner.sandbox import files, kernel, nobody
from grader.runner.tempdirs import LockedFolder

_LIMITS = {resource.RLIMIT_FSIZE: SCRATCH_BYTES, resource.RLIMIT_NOFILE: 128}
_PENDING_SIGNALS = 64


@dataclass(frozen=True)
class Confinement:
    """hide_files: takes a child's folder, hides all else, and returns the child's path to it."""

    isolation: Isolation
    obstacle: str  # why it is no stronger
    root: LockedFolder | None
    fds: tuple[int, ...] = ()  # what `hide_files` needs a child to inherit
    hide_files: Callable[[str | None], str | None] | None = None
    syscall_filter: bytes = b""

    @property
    def host(self) -> Host:
        return Host(self.isolation, self.obstacle, self.root.path if self.root else None)

    def apply(self, parent: int, folder_name: str) -> str | None:
        """Confine this process for good, and return the path of its folder if it has one."""
        folder = os.path.join(self.root.path, folder_name) if self.root and folder_name else None
        if self.hide_files is None:
            kernel.adopt_orphans()  # so that the server takes only a dead child's for strays
        else:
            for limit, most in _LIMITS.items():
                _lower(limit, most)
            with suppress(OSError, ValueError):  # gVisor has no such limit
                _lower(resource.RLIMIT_SIGPENDING, _PENDING_SIGNALS)
            folder = self.hide_files(folder)
            kernel.drop_capabilities()
        kernel.die_with(parent)
        if self.syscall_filter:
            kernel.load_filter(self.syscall_filter)
        return folder


def _lower(limit: int, most: int) -> None:
    hard = resource.getrlimit(limit)[1]
    resource.setrlimit(limit, (most if hard < 0 else min(most, hard),) * 2)


def _forbid_core_dumps() -> None:
    """Where the host pipes dumps to a program, the kernel ignores every limit but one of 1 byte."""
    _lower(resource.RLIMIT_CORE, 1)
    with suppress(OSError):
        Path("/proc/self/coredump_filter").write_text("0")  # Any dump then holds no memory.


def choose(
    wanted: bool, bundled_pack: str, own_pack: str | None, temporary: list[str]
) -> Confinement:
    """Only what the host lacks lowers the isolation. Any other failure is raised.

    temporary: the folders in which the judge's own may be made, the best first.
    """

    def unconfined(obstacle: str) -> Confinement:
        return Confinement("process", obstacle, LockedFolder.in_first_of(temporary))

    _forbid_core_dumps()
    if not wanted:
        return unconfined("the sandbox is switched off")
    if not kernel.can_filter():
        return unconfined("this kernel cannot filter system calls")
    try:
        from grader.runner.sandbox.syscalls import compile_filter
    except RuntimeError:
        if kernel.has_library("libseccomp.so.2"):  # It was the search for it that failed.
            raise
        return unconfined("libseccomp is not installed")
    kernel.empty_bounding_set()

    if files.kernel_has_landlock():
        readable = files.readable_roots()
        private = (p for p in temporary if not any(map(Path(p).is_relative_to, readable)))
        root = LockedFolder.in_first_of(private)
        packs = [bundled_pack, own_pack or bundled_pack]
        rules = files.FileRules(packs, root.path if root else None)

        def hide_files(folder: str | None) -> str | None:
            rules.apply(folder)
            return folder

        syscall_filter = compile_filter(may_write=True)
        return Confinement("sandbox", "", root, (rules.fd,), hide_files, syscall_filter)

    obstacle = "this kernel has no Landlock"
    if os.geteuid() != 0:
        return unconfined(f"{obstacle}, and only root can change user")
    try:
        user = nobody.Nobody(own_pack, temporary)
    except nobody.Unfit as error:
        return unconfined(f"{obstacle}, and {error}")
    syscall_filter = compile_filter(may_write=user.may_write)
    return Confinement("user", obstacle, user.root, user.fds, user.become, syscall_filter)
