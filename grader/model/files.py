"""Make safe file names, and write files so that a failure does not leave half of one."""

import os
import re
import secrets
import shutil
from pathlib import Path

LONGEST_STEM = 200  # in bytes. File systems allow 255, and a suffix must fit too.
_UNSAFE_CHARACTERS = re.compile(r"[^\w.@-]+")
# Windows reserves these names for devices, whatever extension follows.
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_stem(name: str) -> str:
    """Turn a person's name or id into the start of a file name that is valid on any system."""
    stem = _UNSAFE_CHARACTERS.sub("_", name).strip("._-@") or "submission"
    stem = stem.encode()[:LONGEST_STEM].decode(errors="ignore")
    return f"_{stem}" if _DEVICE.match(stem) else stem


def write_new(path: Path, text: str) -> None:
    """Create a file with this text, or raise `FileExistsError` if there is one already.

    If the writing fails, the partial file is removed.
    """
    file = path.open("x", encoding="utf-8")
    try:
        with file:
            file.write(text)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def write_atomically(path: Path, data: bytes) -> None:
    """Create or replace a file, so that even a crash leaves all of the old data or all the new."""
    path = path.resolve()  # If this is a link, replace its target and keep the link.
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                shutil.copymode(path, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
