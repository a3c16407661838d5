"""With no sandbox, keep the top level of a file from harming its owner's files by accident.

The code is then the user's own, and this is no defence. It is here because a notebook trains a
model and saves it, and grading it must not put a half-trained one in place of the real one.
"""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

import torch

# Python's audit events that change a file, and the positions of the paths among their arguments.
_CHANGES = dict.fromkeys(("os.link", "os.rename", "os.symlink"), (0, 1)) | dict.fromkeys(
    ("os.chmod", "os.mkdir", "os.remove", "os.rmdir", "os.truncate", "shutil.rmtree"), (0,)
)
_REACHES_OUT = {
    *("os.exec", "os.fork", "os.kill", "os.posix_spawn", "os.spawn", "os.startfile", "os.system"),
    *("socket.bind", "socket.connect", "socket.getaddrinfo", "subprocess.Popen"),
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# These open their file in C++, which Python does not audit. Each has the position of its path.
_WRITERS = (
    (torch._C, "PyTorchFileWriter", 0),
    (torch._C.ScriptModule, "save", 1),
    (torch._C.ScriptFunction, "save", 1),
)


@contextmanager
def prevented(own_folder: str | None, *, is_notebook: bool) -> Iterator[None]:
    """Refuse to change any file that exists outside the child's own folder.

    A notebook was never meant to be imported, so it is also refused new files, processes and the
    network.
    """
    is_on = True

    def check(path: Any) -> None:
        if isinstance(path, str | bytes | os.PathLike) and os.fsdecode(path) != os.devnull:
            real = os.path.realpath(os.fsdecode(path))
            is_own = own_folder and real.startswith(own_folder + os.sep)
            if not is_own and (is_notebook or os.path.exists(real)):
                _refuse()

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if not is_on:
            return
        if event == "open" and arguments[2] & _WRITING:
            if is_notebook or not arguments[2] & os.O_APPEND:  # A log loses nothing.
                check(arguments[0])
        elif event == "sqlite3.connect" and arguments[0] != ":memory:":
            check(os.fsdecode(arguments[0]).removeprefix("file:"))
        elif event in _REACHES_OUT and is_notebook:
            _refuse()
        for position in _CHANGES.get(event, ()):
            check(arguments[position])

    def checked(write: Callable[..., Any], position: int) -> Callable[..., Any]:
        def write_if_allowed(*arguments: Any, **options: Any) -> Any:
            check(arguments[position] if len(arguments) > position else options.get("filename"))
            return write(*arguments, **options)

        return write_if_allowed

    sys.addaudithook(audit)  # It can never be removed.
    with ExitStack() as undo:
        for owner, name, position in _WRITERS:
            undo.callback(setattr, owner, name, vars(owner)[name])
            setattr(owner, name, checked(getattr(owner, name), position))
        try:
            yield
        finally:
            is_on = False


def _refuse() -> NoReturn:
    raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
