"""What the commands that grade many people share."""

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
    """Where only a change of user confines, a submission can read what any user can."""
    path = source.resolve()
    can_enter = all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)
    if can_enter and path.stat().st_mode & (stat.S_IROTH | stat.S_IXOTH):
        fix = one_line(f"chmod go-rwx {shlex.quote(str(source))}")
        raise SandboxUnavailable(
            f"This kernel has no Landlock, so one submission could read the others (run: {fix})."
        )


@contextmanager
def progress(total: int) -> Iterator[Callable[[int], None]]:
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
        redirect_stdout=sys.stdout.isatty(),  # rows on the same screen go above the bar
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda steps: bar.advance(task, steps)
