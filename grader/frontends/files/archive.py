"""Read a zip that may be broken or hostile, in bounded time and memory, and never to disk."""

import errno
import io
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

# The exceptions that `zipfile` may raise for a damaged zip.
_DAMAGE_ERRORS = (
    BadZipFile,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
    zlib.error,
)
# The average size allowed for a file's record in a zip's index (its central directory), which is
# 46 bytes plus the path and any extra fields. A smaller value refuses real zips with long paths,
# and a larger one lets a hostile index use more memory.
_INDEX_BYTES_PER_FILE = 320
# Bits of a member's `flag_bits`.
_ENCRYPTED = 0x1
_UTF_8 = 0x800  # the name is in UTF-8
_LONGEST_CAUSE = 200  # characters to quote of an error from `zipfile`, which may hold a long name


class BadSource(Exception):
    """An input that the user gave cannot be used. The message is a sentence that says why."""


class TooLarge(BadSource):
    """A zip holds more files or more bytes than are allowed."""


class BadMember(OSError):
    """One file of a zip cannot be read. `strerror` says why, in a sentence with no full stop."""

    def __init__(self, cause: str) -> None:
        super().__init__(errno.EIO, cause)


@dataclass
class Allowance:
    """Limits on what a zip and the zips inside it may hold, and how much has been counted so far.

    most_bytes, size: in bytes, once unpacked.
    """

    most_files: int
    most_bytes: int
    files: int = 0
    size: int = 0

    def spend(self, files: int, size: int) -> None:
        """Count more files and bytes. Raises `TooLarge` if either total is then over its limit."""
        self.files += files
        self.size += size
        if self.files > self.most_files:
            raise TooLarge(f"The zip holds more than {self.most_files:,} files.")
        if self.size > self.most_bytes:
            raise TooLarge(f"The zip unpacks to more than {self.most_bytes >> 20:,} MiB.")


class _IndexLimitingReader(io.BufferedReader):
    """A file that refuses any read larger than the index of a zip that fits the allowance.

    `ZipFile` loads the whole index in a single read, before its files can be counted. Refusing that
    read is how a huge index is kept out of memory.
    """

    allowance: Allowance | None = None  # None: reads are not limited

    def read(self, size: int | None = -1, /) -> bytes:
        if self.allowance and (size or 0) > self.allowance.most_files * _INDEX_BYTES_PER_FILE:
            most = self.allowance.most_files
            raise TooLarge(f"The zip's index is larger than that of {most:,} files.")
        return super().read(size)


@contextmanager
def opened(file: IO[bytes], allowance: Allowance) -> Iterator[ZipFile]:
    """Open a zip, and close `file` afterwards. Raises `BadSource` if it is damaged or too large.

    allowance: only limits the size of the index here. The caller must `spend` it on the members.
    """
    with _IndexLimitingReader(file) as guarded:  # type: ignore[arg-type]
        guarded.allowance = allowance
        try:
            archive = ZipFile(guarded)
        except _DAMAGE_ERRORS as error:
            raise BadSource(f"This is not a zip that can be read ({error}).") from None
        guarded.allowance = None
        with archive:
            yield archive


def name_of(member: ZipInfo) -> str:
    """Return a member's path, correctly decoded and with forward slashes.

    macOS, Canvas and `zip` write names in UTF-8 without setting the flag that says so, and
    `zipfile` then decodes them as code page 437.
    """
    name = member.filename
    if not member.flag_bits & _UTF_8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def is_link(member: ZipInfo) -> bool:
    """Say whether a member is a symbolic link, by the Unix mode in its attributes' upper half."""
    return stat.S_ISLNK(member.external_attr >> 16)


def read(archive: ZipFile, member: ZipInfo, most: int) -> bytes:
    """Return a member's unpacked contents, up to `most` bytes. Raises `BadMember`."""
    if member.flag_bits & _ENCRYPTED:
        raise BadMember("The file is encrypted")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        # `zipfile` puts no bound on what one block of bzip2 or LZMA unpacks to.
        raise BadMember("The file is compressed by a method other than Deflate")
    try:
        with archive.open(member) as file:
            return file.read(min(member.file_size + 1, most))
    except _DAMAGE_ERRORS as error:
        raise BadMember(f"The file is damaged ({str(error)[:_LONGEST_CAUSE]})") from None
