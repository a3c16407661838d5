"""Run some work each time that a file, or any file in a folder, is saved. This serves `--watch`.

Saves are detected by polling the path. That works equally for an editor that saves by renaming,
through a link, and on a network drive.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from grader.frontends.files.listing import in_folder
from grader.frontends.files.submissions import files_of, opened
from grader.model.submission import Submission

T = TypeVar("T")
_Stamp = list[tuple[int, ...]]  # the inode, size and times of each file

# The time between polls. A longer one delays each grade. A shorter one uses more CPU, and is more
# likely to take a half-written file for a finished one.
_POLL_SECONDS = 0.015
# The extra time between polls of a folder, which cost more because every file is listed.
_FOLDER_POLL_SECONDS = 0.1
# How many saves may be worked on at once. Work on an old save is not interrupted, so a new save has
# to wait if this many are still running.
_MOST_AT_ONCE = 8


def on_each_save(path: Path, work: Callable[[Submission], Iterator[T]]) -> Iterator[T]:
    """Run `work` on the path now and after every save, and yield what it yields. This never ends.

    `work` runs on another thread, and must not yield None. A newer save does not wait for the work
    on an older one, which may be in an endless loop. The older one's further results are dropped.
    """
    threads = ThreadPoolExecutor(_MOST_AT_ONCE)
    started: _Stamp | None = None  # of the save that work was last started on
    previous: _Stamp | None = None  # at the previous poll
    results: Iterator[T] = iter(())
    latest: Future[T | None] | None = None  # the latest save's next result, or None when idle
    try:
        while True:
            stamp = _stamp(path)
            # An editor empties or moves the file before it writes, so wait until two polls agree.
            if stamp is not None and stamp == previous and stamp != started:
                with suppress(OSError):  # The file may have just been moved again.
                    held = ExitStack()
                    results = _holding(held, work(held.enter_context(opened(path))))
                    latest, started = threads.submit(next, results, None), stamp
            previous = stamp
            if latest is None:
                time.sleep(_POLL_SECONDS)
            elif wait([latest], _POLL_SECONDS).done:
                result = latest.result()
                if result is None:
                    latest = None
                else:
                    latest = threads.submit(next, results, None)
                    yield result
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _holding(held: ExitStack, results: Iterator[T]) -> Iterator[T]:
    """Yield the results, and close `held`, which keeps the submission open, when they end."""
    with held:
        yield from results


def _stamp(path: Path) -> _Stamp | None:
    """Return a value that changes whenever the path is saved, or None if it cannot be read."""
    try:
        if path.is_dir():
            time.sleep(_FOLDER_POLL_SECONDS)
            statuses = [(path / name).stat() for name in files_of(in_folder(path))]
        else:
            statuses = [path.stat()]
    except OSError:
        return None
    return [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in statuses]
