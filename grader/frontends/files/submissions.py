"""Make a `Submission` of one person's file, folder or zip. Nothing is unpacked to disk."""

import io
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from grader.frontends.files import archive, listing
from grader.frontends.files.archive import Allowance, BadSource
from grader.loader.layout import plain_name
from grader.model.submission import (
    DATA_BYTES,
    MOST_FILES,
    NOTEBOOK_BYTES,
    File,
    Submission,
    is_code,
)

Files = dict[str, File]  # by relative path

# The most files to list for one person, which bounds the time and memory that listing takes. It is
# well above MOST_FILES, as it includes the virtual environments and data that are dropped later.
_MOST_LISTED = 100_000
# A file that marks a virtual environment. Group 1 is the environment's folder.
_ENVIRONMENT = re.compile(r"(.+/)(pyvenv\.cfg|conda-meta/history)")
# Only these parts of an environment are dropped, as its folder may also hold the student's work.
_FOLDERS_OF_AN_ENVIRONMENT = ("bin/", "Scripts/", "include/", "share/", "lib/python", "Lib/")
# What a browser or an editor adds to the name of a notebook or a script, as in `work.ipynb.json`.
_SECOND_ENDING = re.compile(r"((?<=\.ipynb)\.(json|txt)|(?<=\.py)\.txt)$", re.IGNORECASE)
_DEEPEST_ZIP = 2  # a zip among the files, and a zip in that. Deeper ones are left unopened
# The total packed size of the zips to open within one person's work. They are held in memory.
_MOST_ZIP_BYTES = 2 * DATA_BYTES


@contextmanager
def opened(path: Path) -> Iterator[Submission]:
    """Open a file, a folder or a zip as a submission, which can be read until the block ends.

    A broken zip gives a submission with a `refusal`. Raises OSError if `path` itself cannot be
    read.
    """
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
def submission_of(files: Files, ignore: Sequence[str] = ()) -> Iterator[Submission]:
    """Make a submission of these files, as `unpacked` gives them, until the block ends.

    A zip that cannot be opened is the submission's `refusal` only if there is no code elsewhere.
    """
    with unpacked(files, ignore) as (files, faults):
        if len(files) > _MOST_LISTED:
            submission = Submission.with_too_many_files()
        else:
            submission = Submission.of(_without_environments_and_excess_data(files))
        if faults and not submission.code:
            submission = Submission(refusal=faults[0])
        yield submission


@contextmanager
def unpacked(files: Files, ignore: Sequence[str] = ()) -> Iterator[tuple[Files, list[str]]]:
    """Give the files with the members of any zips, and a message for each zip that is broken.

    If `work.zip` holds code or another zip, its members are added under `work/`. A file such as
    `work.ipynb.json` is also listed as `work.ipynb`.

    ignore: glob patterns for the files and folders to leave out.
    """
    with ExitStack() as stack:
        files = dict(files)
        bytes_left = _MOST_ZIP_BYTES
        faults = []
        waiting = [(path, 1) for path in files]
        for path, depth in waiting:  # The list grows as zips are opened.
            size = files[path].size
            if not _is_zip(path) or depth > _DEEPEST_ZIP or len(files) > _MOST_LISTED:
                continue
            try:
                if size > min(bytes_left, DATA_BYTES):
                    raise BadSource(f"It is too large to be opened: over {DATA_BYTES >> 20} MiB.")
                bytes_left -= size
                zipped = stack.enter_context(_open_zip(io.BytesIO(files[path].read(size))))
            except (BadSource, OSError) as error:
                faults.append(f"{path}: {getattr(error, 'strerror', error)}")
                continue
            members = files_of(listing.in_zip(zipped))
            folder = path[: -len(".zip")]
            inner = {f"{folder}/{name}": file for name, file in members.items()}
            if any(map(may_run, inner)):
                waiting += [(name, depth + 1) for name in inner.keys() - files.keys()]
                files = inner | files
        files = {_SECOND_ENDING.sub("", path): file for path, file in files.items()} | files
        yield {path: file for path, file in files.items() if not _matches(path, ignore)}, faults


def may_run(name: str) -> bool:
    """Say whether a file of this name is code, or is a zip that may hold some."""
    return is_code(_SECOND_ENDING.sub("", name)) or _is_zip(name)


def _matches(path: str, patterns: Sequence[str]) -> bool:
    """Say whether a pattern fits the file or one of its folders, at any depth and in either case.

    A second copy, such as `a (1).py`, fits whatever the first does.
    """
    if not patterns:
        return False
    first_copy = posixpath.join(posixpath.dirname(path), plain_name(path))
    return any(
        fnmatchcase(f"/{name}/".casefold(), f"*/{pattern.strip('/')}/*".casefold())
        for name in (path, first_copy)
        for pattern in patterns
    )


def _without_environments_and_excess_data(files: Files) -> Files:
    """Drop any virtual environment, and then as much data as it takes to get down to MOST_FILES.

    Data is any file that is not code. It is dropped one extension at a time, starting with the
    extension that has the most files.
    """
    environments = {match[1] for match in map(_ENVIRONMENT.fullmatch, files) if match}
    prefixes = tuple(each + name for each in environments for name in _FOLDERS_OF_AN_ENVIRONMENT)
    files = {path: file for path, file in files.items() if not path.startswith(prefixes)}
    extensions = {path: os.path.splitext(path)[1].lower() for path in files if not is_code(path)}
    excess, left_out = len(files) - MOST_FILES, set()
    for extension, count in Counter(extensions.values()).most_common():
        if excess > 0:
            left_out.add(extension)
            excess -= count
    return {path: file for path, file in files.items() if extensions.get(path) not in left_out}


def files_of(listed: Iterable[listing.Entry]) -> Files:
    """Return a listing's files, except those that are ignored or cannot be read.

    It stops at one more than `_MOST_LISTED`, so that the caller can tell that there are too many.
    """
    files = ((entry.path, entry.file) for entry in listed if entry.file and not entry.is_ignored)
    return dict(islice(files, _MOST_LISTED + 1))


def _open_zip(file: io.FileIO | io.BytesIO) -> AbstractContextManager[ZipFile]:
    return archive.opened(file, Allowance(_MOST_LISTED, 0))


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")
