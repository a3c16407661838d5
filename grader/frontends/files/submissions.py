"""One person's work, from a file, a folder or a zip. Nothing is unpacked to disk."""

import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from grader.frontends.files import archive, listing
from grader.frontends.files.archive import Allowance, BadSource
from grader.model.submission import (
    DATA_BYTES,
    MOST_FILES,
    NOTEBOOK_BYTES,
    File,
    Submission,
    is_code,
)

Files = dict[str, File]

_MOST_LISTED = 100_000  # with the virtual environment and the data that are then left out
_ENVIRONMENT = re.compile(r"(.+/)(pyvenv\.cfg|conda-meta/history)")
# Not all of it, since an environment may have been made in the work's own folder.
_FOLDERS_OF_AN_ENVIRONMENT = ("bin/", "Scripts/", "include/", "share/", "lib/python", "Lib/")
_DEEPEST_ZIP = 2
_MOST_ZIP_BYTES = 2 * DATA_BYTES  # of the zips within one person's work, which are held in memory


@contextmanager
def opened(path: Path) -> Iterator[Submission]:
    """Raises OSError if the path itself cannot be read."""
    if path.is_dir():
        with submission_of(files_of(listing.in_folder(path))) as submission:
            yield submission
    elif _is_zip(path.name):
        with ExitStack() as stack:
            try:
                zipped = stack.enter_context(_open_zip(path.open("rb", buffering=0)))
            except BadSource as error:
                yield Submission(refusal=f"{path.name}: {error}")
            else:
                yield stack.enter_context(submission_of(files_of(listing.in_zip(zipped))))
    else:
        yield Submission.of(listing.read_file(path, NOTEBOOK_BYTES + 1), path.name)


@contextmanager
def submission_of(files: Files) -> Iterator[Submission]:
    """A zip among the files that holds code counts as a folder too."""
    with ExitStack() as stack:
        files, room, faults = dict(files), _MOST_ZIP_BYTES, []
        waiting = [(path, 1) for path in files]
        for path, depth in waiting:
            size = files[path].size
            if not _is_zip(path) or depth > _DEEPEST_ZIP or len(files) > _MOST_LISTED:
                continue
            try:
                if size > min(room, DATA_BYTES):
                    raise BadSource(f"It is too large to be opened: over {DATA_BYTES >> 20} MiB.")
                room -= size
                zipped = stack.enter_context(_open_zip(io.BytesIO(files[path].read(size))))
            except (BadSource, OSError) as error:
                faults.append(f"{path}: {getattr(error, 'strerror', error)}")
                continue
            members = files_of(listing.in_zip(zipped))
            inner = {f"{path[:-4]}/{name}": file for name, file in members.items()}
            if any(is_code(name) or _is_zip(name) for name in inner):
                waiting += [(name, depth + 1) for name in inner.keys() - files.keys()]
                files = inner | files
        if len(files) > _MOST_LISTED:
            submission = Submission.with_too_many_files()
        else:
            submission = Submission.of(_without_bulk(files))
        yield Submission(refusal=faults[0]) if faults and not submission.code else submission


def _without_bulk(files: Files) -> Files:
    """Less any virtual environment and, if there are too many files, the largest sets of data."""
    environments = {match[1] for match in map(_ENVIRONMENT.fullmatch, files) if match}
    tools = tuple(each + name for each in environments for name in _FOLDERS_OF_AN_ENVIRONMENT)
    files = {path: file for path, file in files.items() if not path.startswith(tools)}
    kinds = {path: os.path.splitext(path)[1].lower() for path in files if not is_code(path)}
    excess, left_out = len(files) - MOST_FILES, set()
    for kind, count in Counter(kinds.values()).most_common():
        if excess > 0:
            left_out.add(kind)
            excess -= count
    return {path: file for path, file in files.items() if kinds.get(path) not in left_out}


def files_of(listed: Iterable[listing.Entry]) -> Files:
    """Return the readable files that are not ignored. It stops just past the most allowed."""
    files = ((entry.path, entry.file) for entry in listed if entry.file and not entry.is_ignored)
    return dict(islice(files, _MOST_LISTED + 1))


def _open_zip(file: io.FileIO | io.BytesIO) -> AbstractContextManager[ZipFile]:
    return archive.opened(file, Allowance(_MOST_LISTED, 0))


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")
