"""Find the files to grade in a batch: a folder, a zip or a JSON Lines file."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from grader.formats.escaping import one_line
from grader.frontends.batch import entries
from grader.frontends.batch.entries import BatchItem, SingleFile, SkippedFile
from grader.frontends.batch.ignored_files import find_overlooked
from grader.frontends.batch.lines import read_lines
from grader.frontends.files import archive, listing
from grader.frontends.files.archive import Allowance, BadMember, BadSource, TooLarge
from grader.frontends.files.listing import Entry
from grader.model.submission import NOTEBOOK_BYTES, File, is_code


def read_source(
    path: Path, leaving_out: Path | None = None, *, names_only: bool = False
) -> Iterator[BatchItem]:
    """Return an iterator over the batch's items, which reads the files as it goes.

    leaving_out: a file or folder to skip, such as the command's own output.
    names_only: do not read the code in a folder or a zip. That is enough to count the items and to
        check every limit.
    Raises `BadSource`, either at once or during the iteration.
    """
    if path.is_dir():
        return _Reader(names_only).folder(path, leaving_out)
    if path.is_file() and path.suffix.lower() == ".zip":
        return _Reader(names_only).zip(path)
    if path.is_file() and path.suffix.lower() in (".jsonl", ".ndjson"):
        return read_lines(path)
    raise BadSource("A batch is a folder, a .zip file or a .jsonl file.")


class _Reader:
    """Turns a folder or a zip into items to grade, and opens the students' own zips within it."""

    def __init__(self, names_only: bool) -> None:
        self._names_only = names_only

    def folder(self, root: Path, leaving_out: Path | None) -> Iterator[BatchItem]:
        left_out = [leaving_out] if leaving_out else []
        # A folder that holds only the output is not one that a student left empty.
        accounted_for = []
        with suppress(ValueError):
            accounted_for = [p.resolve().relative_to(root.resolve()).as_posix() for p in left_out]
        try:
            yield from self._items(listing.in_folder(root, left_out), accounted_for, None)
        except OSError as error:
            yield SkippedFile(".", f"The folder cannot be read ({error.strerror}).")

    def zip(self, path: Path) -> Iterator[BatchItem]:
        whole = Allowance(entries.MOST_FILES, entries.MOST_BYTES)
        with archive.opened(path.open("rb", buffering=0), whole) as zipped:
            yield from self._items(_members(zipped, whole), [], whole)

    def _items(
        self, listed: Iterable[Entry], accounted_for: Sequence[str], whole: Allowance | None
    ) -> Iterator[BatchItem]:
        """Yield each file's items, and then a skipped item wherever work may have been overlooked.

        accounted_for: paths that were left out, but that stop their folders counting as empty.
        whole: the allowance of the class's zip, or None if the batch is a folder.
        """
        kept, others = list(accounted_for), []
        for entry in listed:
            name = one_line(entry.path)
            if _gets_a_row(entry):
                kept.append(name)
                yield from self._file(name, entry, whole)
            else:
                others.append(name)
        missed = find_overlooked(kept, others)
        if whole:
            whole.spend(len(missed), 0)
        yield from (SkippedFile(path, reason) for path, reason in missed)

    def _file(self, name: str, entry: Entry, whole: Allowance | None) -> list[BatchItem]:
        """Return the items of one file. A student's zip that is too large is skipped as a whole."""
        per_student = Allowance(entries.MOST_FILES_PER_STUDENT, entries.MOST_BYTES_PER_STUDENT)
        try:
            found = self._unpacked(name, entry, per_student, depth=1)
        except TooLarge as error:
            return [SkippedFile(name, str(error))]
        if whole:
            whole.spend(per_student.files, per_student.size)
        return found

    def _unpacked(
        self, name: str, entry: Entry, per_student: Allowance, depth: int
    ) -> list[BatchItem]:
        """Return the file as an item or, for a zip, the items of the files within it.

        per_student: the allowance that the student's zip shares with any zips inside it.
        depth: 1 for a file of the batch itself, 2 for a file in a student's zip, and so on.
        """
        try:
            if entry.file is None:
                raise BadSource(entry.obstacle)
            if not (most := _read_limit(name)):
                raise BadSource("Only .py and .ipynb files are graded.")
            if is_code(name):
                source = b"" if self._names_only else _read(entry.file, most)
                return [SingleFile(name, source, filename=name)]
            if depth > entries.DEEPEST_ZIP:
                raise BadSource("This zip lies inside too many others.")
            if len(data := _read(entry.file, most)) == most:
                raise TooLarge(f"The zip is larger than {most >> 20} MiB.")
            found = []
            with archive.opened(io.BytesIO(data), per_student) as zipped:
                for inner in filter(_gets_a_row, _members(zipped, per_student)):
                    inner_name = f"{name}/{one_line(inner.path)}"
                    found += self._unpacked(inner_name, inner, per_student, depth + 1)
        except TooLarge:
            raise
        except BadSource as error:
            return [SkippedFile(name, str(error))]
        return found or [SkippedFile(name, "The zip holds no file to grade.")]


def _gets_a_row(entry: Entry) -> bool:
    """Say whether an entry appears in the output: any file, or unreadable folder, not ignored."""
    return bool(entry.file or entry.obstacle) and not entry.is_ignored


def _members(zipped: ZipFile, allowance: Allowance) -> Iterator[Entry]:
    """Count a zip's files against the allowance, and yield its entries.

    A path that occurs again is numbered, as in `sgns (2).py`. Raises `TooLarge`.
    """
    listed = list(listing.in_zip(zipped))
    kept = list(filter(_gets_a_row, listed))
    size = sum(min(each.file.size, _read_limit(each.path)) for each in kept if each.file)
    allowance.spend(len(kept), size)
    uses: Counter[str] = Counter()
    for entry in listed:
        if _gets_a_row(entry):
            uses[entry.path] += 1
        if uses[entry.path] > 1:
            stem, suffix = os.path.splitext(entry.path)
            entry = entry._replace(path=f"{stem} ({uses[entry.path]}){suffix}")
        yield entry


def _read_limit(name: str) -> int:
    """Return how many bytes to read of a file with this name, or 0 if it is never read.

    That is one more than the largest size allowed, so that a file that is too large can be
    detected.
    """
    if name.lower().endswith(".zip"):
        return entries.MOST_BYTES_PER_STUDENT + 1
    return NOTEBOOK_BYTES + 1 if is_code(name) else 0


def _read(file: File, most: int) -> bytes:
    """Return up to `most` bytes of a file. Raises `BadSource` if it cannot be read."""
    try:
        return file.read(most)
    except BadMember as error:
        raise BadSource(f"{error.strerror}.") from None
    except OSError as error:
        raise BadSource(f"The file cannot be read ({error.strerror}).") from None
