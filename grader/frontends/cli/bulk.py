"""Helpers that `grade batch` and `grade class` share."""

import shlex
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.formats.escaping import one_line
from grader.frontends.cli import common
from grader.model.errors import SandboxUnavailable


def refuse_if_exposed(source: Path) -> None:
    """Raise `SandboxUnavailable` if any user of this machine could read `source`.

    Call it when the isolation is `user`. Submissions then run as an unprivileged user, and can read
    whatever every user can, which would include other students' work.
    """
    path = source.resolve()
    can_enter = all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)
    if can_enter and path.stat().st_mode & (stat.S_IROTH | stat.S_IXOTH):
        fix = one_line(f"chmod go-rwx {shlex.quote(str(source))}")
        raise SandboxUnavailable(
            f"This kernel has no Landlock, so one submission could read the others (run: {fix})."
        )


@contextmanager
def progress(total: int) -> Iterator[Callable[[int], None]]:
    """Show a progress bar on a terminal, and give a function that advances it by some steps."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    with Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=common.console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),  # Rows printed to the terminal go above the bar.
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda steps: bar.advance(task, steps)
