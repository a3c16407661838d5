"""Choose the strongest confinement that the host has. It is built once, and applied per child."""

import os
import resource
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from grader.runner.protocol import Host
from grader.runner.sandbox import kernel
from grader.runner.sandbox.nobody import Nobody

_LIMITS = {resource.RLIMIT_FSIZE: 0, resource.RLIMIT_NOFILE: 128}
_PENDING_SIGNALS = 64


@dataclass(frozen=True)
class Confinement:
    host: Host
    fds: tuple[int, ...] = ()  # what `hide_files` needs a child to inherit
    hide_files: Callable[[], None] | None = None
    syscall_filter: bytes = b""

    def apply(self, parent: int) -> bool:
        """Confine this process for good, and say whether that meant anything."""
        if self.hide_files is None:
            kernel.adopt_orphans()  # so that the server takes only a dead child's for strays
        else:
            for limit, most in _LIMITS.items():
                _lower(limit, most)
            with suppress(OSError, ValueError):  # gVisor has no such limit
                _lower(resource.RLIMIT_SIGPENDING, _PENDING_SIGNALS)
            self.hide_files()
            kernel.drop_capabilities()
        kernel.forbid_core_dumps()
        kernel.die_with(parent)
        if self.syscall_filter:
            kernel.load_filter(self.syscall_filter)
        return self.hide_files is not None


def _lower(limit: int, most: int) -> None:
    hard = resource.getrlimit(limit)[1]
    resource.setrlimit(limit, (most if hard < 0 else min(most, hard),) * 2)


def choose(wanted: bool, bundled_pack: str, own_pack: str | None) -> Confinement:
    if not wanted:
        return Confinement(Host("process", "the sandbox is switched off"))
    if not kernel.can_filter():
        return Confinement(Host("process", "this kernel cannot filter system calls"))
    try:
        from grader.runner.sandbox.syscalls import compile_filter
    except (ImportError, OSError, RuntimeError):
        return Confinement(Host("process", "libseccomp is not installed"))
    kernel.empty_bounding_set()

    try:
        return _landlock([bundled_pack, own_pack or bundled_pack])
    except (ImportError, OSError, ValueError):  # the last: its reading of an odd kernel version
        obstacle = "this kernel has no Landlock"
    if os.geteuid() != 0:
        return Confinement(Host("process", f"{obstacle}, and only root can change user"))
    try:
        nobody = Nobody(own_pack)
    except OSError as error:
        return Confinement(Host("process", f"{obstacle}, and {error}"))
    syscall_filter = compile_filter(landlock_guards_writes=False)
    return Confinement(Host("user", obstacle), nobody.fds, nobody.become, syscall_filter)


def _landlock(packs: list[str]) -> Confinement:
    from grader.runner.sandbox.files import build_ruleset
    from grader.runner.sandbox.syscalls import compile_filter

    ruleset = build_ruleset(packs)
    return Confinement(
        Host("sandbox"),
        (ruleset._fd,),
        lambda: kernel.enforce_ruleset(ruleset._fd),
        compile_filter(landlock_guards_writes=True),
    )
