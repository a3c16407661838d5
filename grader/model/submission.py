"""One person's files. The judge measures them and passes them on, and never parses one."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

# These limits bound the memory, disk space and time that one submission can cost the judge. Lower
# ones would turn away more real work. docs/reference.md quotes them.
CODE_BYTES = 1 << 20  # the most source code in one file or notebook
NOTEBOOK_BYTES = 20 << 20  # the largest notebook file, with its outputs
DATA_BYTES = 128 << 20  # A larger file may be handed in, but the code cannot open it.
SCRATCH_BYTES = 64 << 20  # the most that a submission may write as it runs
MOST_FILES = 10_000  # A submission with more files, or more folders, is refused.
_DEEPEST = 40  # A submission whose folders are nested deeper is refused.

_LONGEST_PATH = 400  # in characters. A file with a longer path is left out.
_LONGEST_NAME = 255  # in bytes. Common file systems allow no more, so such a file is left out.
_LONGEST_LONE_NAME = 100  # in characters. Only the end of a longer name for a single file is kept.

# Hidden names (but not . and ..), Office's lock files, editors' backups, and what other tools make.
_IGNORED = re.compile(
    r"\.(?!\.?$).*|~\$.*|.*~|__MACOSX|__pycache__|venv|site-packages|Thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True, eq=False)
class File:
    """A file that is read only when it is needed, so that the judge need not hold it in memory."""

    name: str  # for messages
    size: int  # in bytes
    read: Callable[[int], bytes]  # It returns at most that many bytes, and may raise OSError.
    is_decoded: bool = False  # It came as text, so it is UTF-8 whatever its coding line says.

    @classmethod
    def of(cls, name: str, content: str | bytes) -> Self:
        """Return a file whose content is already in memory."""
        is_text = isinstance(content, str)
        data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
        return cls(name, len(data), lambda most: bytes(data[:most]), is_text)


# What a caller may submit: one file's content, several files by their paths, or a `Submission`.
Given: TypeAlias = "str | bytes | Mapping[str, str | bytes | File] | Submission"


@dataclass(frozen=True, eq=False)
class Submission:
    """One person's files."""

    files: Mapping[str, File] = field(default_factory=dict)  # by relative path, with slashes
    is_lone: bool = False  # It was given as a single file, and not as a folder or a zip.
    answer: str | None = None  # the file to grade, if the caller has chosen
    # Modules that the student renamed: each one's path in the skeleton, and its path in `files`.
    renamed_modules: Mapping[str, str] = field(default_factory=dict)
    refusal: str = ""  # why it cannot be graded at all, if that is so

    @classmethod
    def of(cls, given: Given, filename: str | None = None) -> "Submission":
        """Return a submission for whatever a caller gave.

        filename: the name of a single file. Any folders in it are dropped.
        """
        if isinstance(given, Submission):
            return given
        if isinstance(given, Mapping):
            return cls._of_several(given)
        name = _printable(re.split(r"[/\\]", (filename or "")[-_LONGEST_LONE_NAME:])[-1])
        # One byte over the limit is kept, so that the loader can tell that a file is too large.
        return cls({name: File.of(name, given[: NOTEBOOK_BYTES + 1])}, is_lone=True, answer=name)

    @classmethod
    def _of_several(cls, given: Mapping[str, str | bytes | File]) -> "Submission":
        """Return a submission of these files, with their paths made relative and safe.

        Ignored files and impossible paths are left out. Breaking a limit sets `refusal`.
        """
        found: dict[tuple[str, ...], str | bytes | File] = {}
        for path, content in given.items():
            if not isinstance(path, str) or not isinstance(content, str | bytes | File):
                raise TypeError("files must map each path to its text or bytes")
            if len(path) > _LONGEST_PATH:
                continue
            path = unicodedata.normalize("NFC", _printable(path))
            steps = tuple(step for step in re.split(r"[/\\]", path) if step not in ("", ".", ".."))
            can_exist = all(len(step.encode()) <= _LONGEST_NAME for step in steps)
            if steps and can_exist and not any(map(is_ignored, steps)):
                found[steps] = content
            if len(found) > MOST_FILES:
                return cls.with_too_many_files()
        if any(len(steps) > _DEEPEST + 1 for steps in found):
            return cls(refusal=f"There are folders nested more than {_DEEPEST} deep.")
        if len(folders_of(map("/".join, found))) > MOST_FILES:
            return cls(refusal=f"There are more than {MOST_FILES:,} folders. Leave the data out.")
        wrapping = _wrapping_folders(list(found))
        files = {}
        for steps in sorted(found):
            name, content = "/".join(steps[wrapping:]), found[steps]
            file = content if isinstance(content, File) else File.of(name, content)
            files["/".join(steps)] = replace(file, name=name)
        return cls(files)

    @classmethod
    def with_too_many_files(cls) -> Self:
        """Return an empty submission that is refused for having too many files."""
        return cls(refusal=f"There are more than {MOST_FILES:,} files. Leave the data out.")

    def answered_by(self, path: str) -> Self:
        """Return a copy in which the file at this path is the one to grade."""
        return replace(self, answer=path)

    @property
    def code(self) -> list[str]:
        """The paths of the Python files and notebooks."""
        return [path for path in self.files if is_code(path)]


def is_code(path: str) -> bool:
    return path.lower().endswith((".py", ".ipynb"))


def folders_of(paths: Iterable[str]) -> set[str]:
    """Return every folder that lies on the way to one of these relative paths."""
    folders = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def is_ignored(name: str) -> bool:
    """Say whether a file or folder of this name was made by a tool, and is nobody's work."""
    return bool(_IGNORED.fullmatch(name))


def _wrapping_folders(paths: list[tuple[str, ...]]) -> int:
    """Return how many leading folders all the paths share. Messages leave those out."""
    shared = 0
    while paths and all(len(p) > shared + 1 and p[shared] == paths[0][shared] for p in paths):
        shared += 1
    return shared


def _printable(name: str) -> str:
    """Return the name with "?" for each NUL or lone surrogate, which no file name can hold."""
    return name.encode(errors="replace").decode().replace("\0", "?")
