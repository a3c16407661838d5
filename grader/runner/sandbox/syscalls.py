"""The seccomp allow-list. Any other call fails with EPERM, which Python raises as usual."""

import errno
import fcntl
import mmap
import os
import resource
import signal
import termios
from contextlib import suppress

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, GT, KILL_PROCESS, MASKED_EQ, Arg, Attr

# The calls that are allowed with any arguments. The keys only say what each group is for.
_ALWAYS = {
    "descriptors that it holds": "read readv pread64 write writev lseek close dup dup2 dup3 "
    "poll ppoll select pselect6",
    "looking at files": "stat lstat fstat newfstatat statx access faccessat faccessat2 readlink "
    "readlinkat getdents64 getcwd chdir fchdir statfs fstatfs fadvise64",
    "its own memory": "brk munmap mremap mprotect madvise msync",
    "its own threads": "futex set_robust_list rseq sched_yield sched_getaffinity getcpu exit "
    "exit_group",
    "its own signals": "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer "
    "getitimer pause restart_syscall",
    "time": "clock_gettime clock_getres gettimeofday time nanosleep clock_nanosleep times "
    "getrusage",
    "facts": "getpid gettid getppid getuid geteuid getgid getegid uname sysinfo getrandom "
    "getrlimit",
}
_WRITING = "pwrite64 ftruncate mkdir mkdirat rmdir unlink unlinkat rename renameat"
# These do nothing and succeed. OpenMP ends the process if the first fails, and the others would
# make the host wait for its disk on behalf of files that are about to be removed.
_IGNORED = "sched_setaffinity fsync fdatasync"
# The allowed commands of fcntl, and below them those of ioctl.
_FCNTL = (
    *(fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_GETLK),
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC),
)
_IOCTL = (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX)
_UNNAMED_FILE = os.O_TMPFILE & ~os.O_DIRECTORY  # the bit that is O_TMPFILE's alone
_CLONE_THREAD = 0x00010000
_CLONE_FILES = 0x00000400
_CLONE_NAMESPACES = 0x7E020000  # the CLONE_NEW* flags together
_OPEN_FLAGS_ARGUMENT = {"open": 1, "openat": 2}  # the position of the flags among the arguments
# This has libseccomp arrange the rules as a tree. As each child loads the filter, the kernel runs
# it for every call that exists, which is slower with a list.
_BINARY_TREE = 2


def compile_filter(*, may_write: bool) -> bytes:
    """Return the filter as BPF, so that a child has only to load it.

    may_write: whether something else keeps a child's writes within its own folder.
    """
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    with suppress(OSError):  # This needs libseccomp 2.5.
        rules.set_attr(Attr.CTL_OPTIMIZE, _BINARY_TREE)
    for name in _existing(" ".join(_ALWAYS.values())) + (_existing(_WRITING) if may_write else []):
        rules.add_rule(ALLOW, name)
    for name in _existing(_IGNORED):
        rules.add_rule(ERRNO(0), name)

    for name, flags in _OPEN_FLAGS_ARGUMENT.items():
        writing = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, writing, os.O_RDONLY))
        # O_TMPFILE is refused: its file would leave no sign in the folder that the judge watches.
        for mode in (os.O_WRONLY, os.O_RDWR) if may_write else ():
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE | _UNNAMED_FILE, mode))

    # SQLite and HDF5 lock each file that they open. A real lock could be seen by another child,
    # and a child is one process that needs none, so locking does nothing and succeeds.
    is_opened_file = Arg(0, GT, 2)
    rules.add_rule(ERRNO(0), "flock", is_opened_file)
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        rules.add_rule(ERRNO(0), "fcntl", is_opened_file, Arg(1, EQ, command))

    # A mapping may be shared or anonymous, but not both. Such memory stays allocated while one page
    # of it is mapped, outside any limit.
    rules.add_rule(ALLOW, "mmap", Arg(3, MASKED_EQ, mmap.MAP_SHARED, 0))
    rules.add_rule(ALLOW, "mmap", Arg(3, MASKED_EQ, mmap.MAP_ANONYMOUS, 0))

    # A child may start threads, but not processes. A filter cannot read clone3's flags, so that
    # call gets ENOSYS, which makes libc fall back on clone.
    thread = _CLONE_THREAD | _CLONE_FILES
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, thread | _CLONE_NAMESPACES, thread))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")

    # A child may read its own limits, and set two of them, though never above the hard limit. It
    # may not set that on CPU time, whose SIGKILL would pass for the host's and give a judge error.
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    for limit in (resource.RLIMIT_AS, resource.RLIMIT_STACK):
        rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(1, EQ, limit))
    # Were this refused, abort(3) would fall back on a segmentation fault.
    rules.add_rule(KILL_PROCESS, "tgkill", Arg(2, EQ, signal.SIGABRT))
    for command in _FCNTL:
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in _IOCTL:
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))

    reading, writing_end = os.pipe()
    with open(reading, "rb") as exported:
        with open(writing_end, "wb") as pipe:
            rules.export_bpf(pipe)
        return exported.read()


def _existing(names: str) -> list[str]:
    """Return those of the system calls that this kind of processor has."""
    native = pyseccomp.Arch.NATIVE
    return [name for name in names.split() if pyseccomp.resolve_syscall(native, name) >= 0]
