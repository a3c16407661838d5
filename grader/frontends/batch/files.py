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
from grader.frontends.batch.ignored_files import overlooked
from grader.frontends.batch.lines import read_lines
from grader.frontends.files import archive, listing
from grader.frontends.files.archive import Allowance, BadMember, BadSource, TooLarge
from grader.frontends.files.listing import Entry
from grader.model.submission import NOTEBOOK_BYTES, File, is_code


def read_source(
    path: Path, leaving_out: Path | None = None, *, names_only: bool = False
) -> Iterator[BatchItem]:
    """Yield the batch's items one at a time. Raises `BadSource`, now or on the way.

    leaving_out: a file or folder to pass over, such as the command's own output.
    names_only: read no code, which is enough to count the files and to meet every limit.
    """
    if path.is_dir():
        return _Reader(names_only).folder(path, leaving_out)
    if path.is_file() and path.suffix.lower() == ".zip":
        return _Reader(names_only).zip(path)
    if path.is_file() and path.suffix.lower() in (".jsonl", ".ndjson"):
        return read_lines(path)
    raise BadSource("A batch is a folder, a .zip file or a .jsonl file.")


class _Reader:
    """Turns a listing into items to grade, and opens the students' own zips within it."""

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
        """Yield each file's items, and then a row for each place where work may be overlooked.

        whole: the allowance of the class's zip, if the batch is one.
        """
        kept, others = list(accounted_for), []
        for entry in listed:
            name = one_line(entry.path)
            if _gets_a_row(entry):
                kept.append(name)
                yield from self._file(name, entry, whole)
            else:
                others.append(name)
        missed = overlooked(kept, others)
        if whole:
            whole.spend(len(missed), 0)
        yield from (SkippedFile(*each) for each in missed)

    def _file(self, name: str, entry: Entry, whole: Allowance | None) -> list[BatchItem]:
        """Return the items of one file of the class. A student's zip is taken or refused whole."""
        own = Allowance(entries.MOST_FILES_OF_ONE, entries.MOST_BYTES_OF_ONE)
        try:
            found = self._unpacked(name, entry, own, depth=1)
        except TooLarge as error:
            return [SkippedFile(name, str(error))]
        if whole:
            whole.spend(own.files, own.size)
        return found

    def _unpacked(self, name: str, entry: Entry, own: Allowance, depth: int) -> list[BatchItem]:
        """Return the file as an item or, for a zip, the items of the files within it."""
        try:
            if entry.file is None:
                raise BadSource(entry.obstacle)
            if not (most := _most_read(name)):
                raise BadSource("Only .py and .ipynb files are graded.")
            if is_code(name):
                source = b"" if self._names_only else _read(entry.file, most)
                return [SingleFile(name, source, filename=name)]
            if depth > entries.DEEPEST:
                raise BadSource("This zip lies inside too many others.")
            if len(data := _read(entry.file, most)) == most:
                raise TooLarge(f"The zip is larger than {most >> 20} MiB.")
            found = []
            with archive.opened(io.BytesIO(data), own) as zipped:
                for inner in filter(_gets_a_row, _members(zipped, own)):
                    found += self._unpacked(f"{name}/{one_line(inner.path)}", inner, own, depth + 1)
        except TooLarge:
            raise
        except BadSource as error:
            return [SkippedFile(name, str(error))]
        return found or [SkippedFile(name, "The zip holds no file to grade.")]


def _gets_a_row(entry: Entry) -> bool:
    return bool(entry.file or entry.obstacle) and not entry.is_ignored


def _members(zipped: ZipFile, allowance: Allowance) -> Iterator[Entry]:
    """Charge a zip's files to the allowance, and list them with any repeated path numbered."""
    listed = list(listing.in_zip(zipped))
    kept = list(filter(_gets_a_row, listed))
    size = sum(min(each.file.size, _most_read(each.path)) for each in kept if each.file)
    allowance.spend(len(kept), size)
    uses: Counter[str] = Counter()
    for entry in listed:
        uses[entry.path] += _gets_a_row(entry)
        if uses[entry.path] > 1:
            stem, suffix = os.path.splitext(entry.path)
            entry = entry._replace(path=f"{stem} ({uses[entry.path]}){suffix}")
        yield entry


def _most_read(name: str) -> int:
    """Return one byte more than a file of this kind may have, or 0 if it is never read."""
    if name.lower().endswith(".zip"):
        return entries.MOST_BYTES_OF_ONE + 1
    return NOTEBOOK_BYTES + 1 if is_code(name) else 0


def _read(file: File, most: int) -> bytes:
    try:
        return file.read(most)
    except BadMember as error:
        raise BadSource(f"{error.strerror}.") from None
    except OSError as error:
        raise BadSource(f"The file cannot be read ({error.strerror}).") from None
