"""Do some work on each save of a file, or of any file in a folder.

Polling its name sees a save by renaming, through a link or on a network drive as it sees any other.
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

_POLL_SECONDS = 0.015
_FOLDER_POLL_SECONDS = 0.1
_MOST_AT_ONCE = 8


def on_each_save(path: Path, work: Callable[[Submission], Iterator[T]]) -> Iterator[T]:
    """The results for the file now, and after every save. A newer save does not wait for an older
    one, which may be an endless loop, and whose further results are dropped."""
    threads = ThreadPoolExecutor(_MOST_AT_ONCE)
    given = previous = None
    results: Iterator[T] = iter(())
    latest: Future[T | None] | None = None
    try:
        while True:
            stamp = _stamp(path)
            # An editor empties or moves the file before it writes, so wait until that has settled.
            if stamp is not None and stamp == previous and stamp != given:
                with suppress(OSError):  # it was moved again just now
                    held = ExitStack()
                    results = _holding(held, work(held.enter_context(opened(path))))
                    latest, given = threads.submit(next, results, None), stamp
            previous = stamp
            if latest is None:
                time.sleep(_POLL_SECONDS)
            elif wait([latest], _POLL_SECONDS).done:
                result = latest.result()
                latest = None if result is None else threads.submit(next, results, None)
                yield from () if result is None else (result,)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _holding(held: ExitStack, results: Iterator[T]) -> Iterator[T]:
    with held:
        yield from results


def _stamp(path: Path) -> list[tuple[int, ...]] | None:
    try:
        if path.is_dir():
            time.sleep(_FOLDER_POLL_SECONDS)
            statuses = [(path / name).stat() for name in files_of(in_folder(path))]
        else:
            statuses = [path.stat()]
    except OSError:
        return None
    return [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in statuses]
