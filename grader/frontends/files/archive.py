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

_DAMAGE = (
    BadZipFile,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
    zlib.error,
)
_INDEX_BYTES_PER_FILE = 320
_ENCRYPTED = 0x1
_UTF_8 = 0x800


class BadSource(Exception):
    """A file cannot be used. The message says why, in a sentence."""


class TooLarge(BadSource):
    """An allowance is spent."""


class BadMember(OSError):
    """One file of a zip cannot be read. `strerror` says why, in a sentence with no full stop."""

    def __init__(self, cause: str) -> None:
        super().__init__(errno.EIO, cause)


@dataclass
class Allowance:
    """What one zip may hold, with the zips inside it."""

    most_files: int
    most_bytes: int
    files: int = 0
    size: int = 0

    def spend(self, files: int, size: int) -> None:
        self.files += files
        self.size += size
        if self.files > self.most_files:
            raise TooLarge(f"The zip holds more than {self.most_files:,} files.")
        if self.size > self.most_bytes:
            raise TooLarge(f"The zip unpacks to more than {self.most_bytes >> 20:,} MiB.")


class _Guarded(io.BufferedReader):
    """`ZipFile` takes in a whole index at one read, before its files can be counted."""

    allowance: Allowance | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        if self.allowance and (size or 0) > self.allowance.most_files * _INDEX_BYTES_PER_FILE:
            most = self.allowance.most_files
            raise TooLarge(f"The zip's index is larger than that of {most:,} files.")
        return super().read(size)


@contextmanager
def opened(file: IO[bytes], allowance: Allowance) -> Iterator[ZipFile]:
    with _Guarded(file) as guarded:  # type: ignore[arg-type]
        guarded.allowance = allowance
        try:
            archive = ZipFile(guarded)
        except _DAMAGE as error:
            raise BadSource(f"This is not a zip that can be read ({error}).") from None
        guarded.allowance = None
        with archive:
            yield archive


def name_of(member: ZipInfo) -> str:
    """With slashes. macOS, Canvas and `zip` write UTF-8 without the flag that says so."""
    name = member.filename
    if not member.flag_bits & _UTF_8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def is_link(member: ZipInfo) -> bool:
    return stat.S_ISLNK(member.external_attr >> 16)


def read(archive: ZipFile, member: ZipInfo, most: int) -> bytes:
    if member.flag_bits & _ENCRYPTED:
        raise BadMember("The file is encrypted")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        # `zipfile` puts no bound on what one block of bzip2 or LZMA unpacks to.
        raise BadMember("The file is compressed by a method other than Deflate")
    try:
        with archive.open(member) as file:
            return file.read(min(member.file_size + 1, most))
    except _DAMAGE as error:
        raise BadMember(f"The file is damaged ({str(error)[:200]})") from None
