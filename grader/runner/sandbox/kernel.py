"""The few Linux calls that the standard library does not wrap."""

import ctypes
import errno
import os
import signal
from contextlib import suppress

# The names and the values are those of the kernel's headers.
_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4
_PR_SET_SECCOMP = 22
_PR_CAPBSET_DROP = 24
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2
_CLONE_NEWNS = 0x20000
_MS_BIND = 1 << 12
_MS_PRIVATE = 1 << 18
_MOUNT_SETATTR = 442  # The C library has wrapped this call only since 2022.
_AT_FDCWD = -100
_AT_RECURSIVE = 0x8000
READ_ONLY = 1  # MOUNT_ATTR_RDONLY
NO_DEVICES = 4  # MOUNT_ATTR_NODEV
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_SYS_PTRACE = 19
_BPF_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
_libc.mount.argtypes = (*[ctypes.c_char_p] * 3, ctypes.c_ulong, ctypes.c_void_p)
_libc.capset.argtypes = _libc.capget.argtypes = (ctypes.c_void_p,) * 2
_CAPABILITY_HEADER = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
_NO_CAPABILITIES = (ctypes.c_uint32 * 6)()  # effective, permitted and inheritable, in two halves


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _checked(result: int) -> None:
    """Raise OSError if this result of a C function reports a failure."""
    if result < 0:
        code = ctypes.get_errno()
        ctypes.set_errno(0)  # The landlock package mistakes a leftover errno for its own failure.
        raise OSError(code, os.strerror(code))


def _prctl(option: int, first: int, second: int = 0) -> None:
    _checked(_libc.prctl(option, first, second, 0, 0))


def adopt_orphans() -> None:
    """Make this process the parent of any descendant whose own parent dies."""
    with suppress(OSError):  # Some emulated kernels lack this call.
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def die_with(parent: int) -> None:
    """Have this process killed when its parent dies. A change of user undoes this, so call last."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:  # The parent has died already.
        os._exit(1)


def hide_from_own_user() -> None:
    """Keep the other processes of this user from reading this one's memory and files in /proc."""
    _prctl(_PR_SET_DUMPABLE, 0)


def may_inspect_any_process() -> bool:
    """Say whether this process has CAP_SYS_PTRACE, to look into other users' processes in /proc."""
    capabilities = (ctypes.c_uint32 * 6)()
    _checked(_libc.capget(_CAPABILITY_HEADER, capabilities))
    return bool(capabilities[0] >> _CAP_SYS_PTRACE & 1)


def empty_bounding_set() -> None:
    """Keep this process and its descendants from gaining capabilities by running a program."""
    with suppress(OSError):  # This fails past the last capability, or without the privilege.
        for capability in range(64):
            _prctl(_PR_CAPBSET_DROP, capability)


def drop_capabilities() -> None:
    _checked(_libc.capset(_CAPABILITY_HEADER, _NO_CAPABILITIES))


def make_all_mounts_read_only() -> None:
    """Give this process mounts of its own, through which no file or device can be written."""
    _checked(_libc.unshare(_CLONE_NEWNS))
    _set_mount_attributes("/", READ_ONLY | NO_DEVICES, 0)


def bind_mount(source: str, target: str, without: int) -> None:
    """Show the source at the target, without the attribute `READ_ONLY` or `NO_DEVICES`."""
    _checked(_libc.mount(os.fsencode(source), os.fsencode(target), None, _MS_BIND, None))
    _set_mount_attributes(target, 0, without)


def _set_mount_attributes(path: str, added: int, removed: int) -> None:
    attributes = (ctypes.c_uint64 * 4)(added, removed, _MS_PRIVATE, 0)
    number, folder, flags, size = map(
        ctypes.c_long, (_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, ctypes.sizeof(attributes))
    )
    _checked(_libc.syscall(number, folder, os.fsencode(path), flags, attributes, size))


def has_library(name: str) -> bool:
    """Say whether a shared library is installed, even if it fails to load."""
    try:
        ctypes.CDLL(name)
    except OSError as error:
        return os.strerror(errno.ENOENT) not in str(error)
    return True


def can_filter() -> bool:
    """Say whether the kernel has seccomp filters. Only then does a null filter give EFAULT."""
    try:
        _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER)
    except OSError as error:
        return error.errno == errno.EFAULT
    return False


def load_filter(instructions: bytes) -> None:
    """Apply a compiled seccomp filter to this process. That cannot be undone."""
    program = _FilterProgram(len(instructions) // _BPF_INSTRUCTION_BYTES, instructions)
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))
