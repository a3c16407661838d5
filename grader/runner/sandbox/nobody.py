"""Confinement by an unprivileged user, for root on a kernel without Landlock."""

import builtins
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

NOBODY = 65534


class Nobody:
    """Raises OSError where this user could not run Python, or could read the author's pack."""

    def __init__(self, private_pack: str | None) -> None:
        folders = [folder for folder in sys.path if os.path.isdir(folder)]
        with _acting_as_nobody():
            closed = [folder for folder in folders if not _can_open(folder)]
        # Python often lies under /root. A descriptor leads past such a closed parent.
        opened = {folder: os.open(folder, os.O_PATH) for folder in closed}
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
        if unreadable:
            fix = f"chmod -R o+rX {shlex.quote(unreadable[0])}"
            raise OSError(f"an unprivileged user cannot read Python's own files (run: {fix})")
        if exposed:
            fix = f"chmod -R go-rwx {shlex.quote(str(private_pack))}"
            raise OSError(f"an unprivileged user can read the pack's answers (run: {fix})")
        self._reroute_imports()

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

    def become(self) -> None:
        os.setresgid(NOBODY, NOBODY, NOBODY)
        os.setresuid(NOBODY, NOBODY, NOBODY)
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
        os.setegid(NOBODY)
        os.seteuid(NOBODY)
    except OSError as error:
        raise OSError(f"root cannot become another user here ({error.strerror})") from None
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)


def _can_open(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return False
    return True
