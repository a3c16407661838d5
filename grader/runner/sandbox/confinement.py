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

# The size of one file, and the number of open files. Each open file and each queued signal takes
# kernel memory, which the memory limit does not count.
_LIMITS = {resource.RLIMIT_FSIZE: SCRATCH_BYTES, resource.RLIMIT_NOFILE: 128}
_PENDING_SIGNALS = 64


@dataclass(frozen=True)
class Confinement:
    """Everything that a child needs to confine itself.

    root: the judge's temporary folder, which holds the children's.
    hide_files: takes a child's folder, hides all else, and returns the child's path to it. It is
        None if children are not confined.
    """

    isolation: Isolation
    obstacle: str  # why the isolation is not stronger
    root: LockedFolder | None
    fds: tuple[int, ...] = ()  # what `hide_files` needs a child to inherit
    hide_files: Callable[[str | None], str | None] | None = None
    syscall_filter: bytes = b""

    @property
    def host(self) -> Host:
        return Host(self.isolation, self.obstacle, self.root.path if self.root else None)

    def apply(self, parent: int, folder_name: str) -> str | None:
        """Confine this process permanently, and return the path of its folder if it has one."""
        folder = os.path.join(self.root.path, folder_name) if self.root and folder_name else None
        if self.hide_files is None:
            # The child keeps its own orphans, or the server would kill them while it still runs.
            kernel.adopt_orphans()
        else:
            for limit, most in _LIMITS.items():
                _lower_limit(limit, most)
            with suppress(OSError, ValueError):  # gVisor has no such limit.
                _lower_limit(resource.RLIMIT_SIGPENDING, _PENDING_SIGNALS)
            folder = self.hide_files(folder)
            kernel.drop_capabilities()
        kernel.die_with(parent)
        if self.syscall_filter:
            kernel.load_filter(self.syscall_filter)
        return folder


def _lower_limit(limit: int, most: int) -> None:
    """Set both the soft and the hard limit to `most`, or to the hard limit if that is lower."""
    hard = resource.getrlimit(limit)[1]
    resource.setrlimit(limit, (most if hard < 0 else min(most, hard),) * 2)


def _forbid_core_dumps() -> None:
    """Limit core dumps to 1 byte: the only limit that holds if the host pipes them to a program."""
    _lower_limit(resource.RLIMIT_CORE, 1)
    with suppress(OSError):
        Path("/proc/self/coredump_filter").write_text("0")  # Any dump then holds no memory.


def choose(
    wanted: bool, bundled_pack: str, own_pack: str | None, private: list[str], temporary: list[str]
) -> Confinement:
    """Return the strongest confinement that this host supports.

    Only a feature that the host lacks lowers the isolation. Any other failure is raised.

    wanted: False if the sandbox is switched off.
    bundled_pack, own_pack: the folders of the packs to hide. The second is the user's, if any.
    private: further files to hide. Another user cannot read them anyway, if their mode is right.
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
        if kernel.has_library("libseccomp.so.2"):  # It is there, but pyseccomp did not find it.
            raise
        return unconfined("libseccomp is not installed")
    kernel.empty_bounding_set()

    if files.kernel_has_landlock():
        readable = files.readable_roots()
        # Beneath a folder that every child may read, children could read each other's files.
        unreadable = (p for p in temporary if not any(map(Path(p).is_relative_to, readable)))
        root = LockedFolder.in_first_of(unreadable)
        hidden = [bundled_pack, own_pack or bundled_pack, *private]
        rules = files.FileRules(hidden, root.path if root else None)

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
    except nobody.Unusable as error:
        return unconfined(f"{obstacle}, and {error}")
    syscall_filter = compile_filter(may_write=user.may_write)
    return Confinement("user", obstacle, user.root, user.fds, user.become, syscall_filter)
