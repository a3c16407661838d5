"""Start an interpreter for the runner. Imports little, so the command can do this first."""

import os
import socket
import subprocess
import sys
from typing import Any

CAN_FORK = sys.platform == "linux"
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1

_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_ENVIRONMENT = {
    # A process that has run a multi-threaded operation breaks its forked children.
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Arenas and stacks of honest threads would otherwise use up the address space.
    "MALLOC_ARENA_MAX": "1",
    "OMP_STACKSIZE": "2M",
    # With fixed thresholds, what a tensor costs does not depend on what was freed before it.
    "GLIBC_TUNABLES": "glibc.malloc.mmap_threshold=4194304"
    ":glibc.malloc.trim_threshold=8388608"
    # Cached scraps beside a freed tensor keep its space from being used again, so a loop over
    # blocks would take as much memory as all of them at once.
    ":glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0",
    "CUDA_VISIBLE_DEVICES": "",
    "TORCHDYNAMO_DISABLE": "1",  # torch.compile needs a compiler and a cache; run eagerly
    "MPLBACKEND": "Agg",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
# Only these variables are passed on, because Python or its libraries may not start without them.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PYTHONHOME", "SYSTEMROOT") + (
    ("PATH", "TEMP") if sys.platform == "win32" else ()
)
# The new interpreter's program. It turns off the garbage collector, which slows torch's import.
_BOOTSTRAP = (
    "import gc, os, sys; gc.disable(); sys.path[:] = sys.argv.pop(1).split(os.pathsep); "
    "from {} import main; main(*sys.argv[1:])"
)


def start_interpreter(module: str, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
    """Call `module.main(*arguments)` in a new process that Ctrl-C does not reach."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-sPc", _BOOTSTRAP.format(module), _import_path(), *arguments],
        env=inherited | _ENVIRONMENT,
        start_new_session=True,
        **streams,
    )


def _import_path() -> str:
    """Return `sys.path` without the working and script folders, which may hold a `torch.py`."""
    own = {os.path.abspath(""), os.path.dirname(os.path.realpath(sys.argv[0] if sys.argv else ""))}
    folders = [os.path.abspath(folder) for folder in sys.path]
    home_of_package = os.path.abspath(os.path.join(__file__, "..", "..", ".."))
    # A launcher may lie among the installed packages, as a Jupyter kernel's does.
    own = {f for f in own if not f.endswith("-packages") and not f.startswith(_STANDARD_LIBRARY)}
    kept = [folder for folder in folders if folder not in own]
    return os.pathsep.join([*kept, home_of_package])


class ServerProcess:
    """Starts a fork server's process, which begins to import torch at once."""

    def __init__(self) -> None:
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = start_interpreter(
                "grader.runner.fork_server",
                str(theirs.fileno()),
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )

    def stop(self) -> None:
        """Hang up, which makes the server kill its children and exit. Kill it if it takes long."""
        if self.control.fileno() >= 0:
            self.control.shutdown(socket.SHUT_RDWR)
            self.control.close()
        try:
            self.process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


early: list[ServerProcess] = []  # a server that `__main__` started, for the first `Judge` to take
