"""One person's files. The judge measures them and passes them on, and never parses one."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

CODE_BYTES = 1 << 20
NOTEBOOK_BYTES = 20 << 20
DATA_BYTES = 128 << 20  # a larger file may be handed in, but cannot be opened
SCRATCH_BYTES = 64 << 20  # that a submission may write as it runs
MOST_FILES = 10_000  # and as many folders
_DEEPEST = 40  # folders within each other
_LONGEST_PATH = 400
_LONGEST_NAME = 255  # in bytes, on every common file system
_LONGEST_LONE_NAME = 100

_IGNORED = re.compile(
    r"\.(?!\.?$).*|~\$.*|.*~|__MACOSX|__pycache__|venv|site-packages|Thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True, eq=False)
class File:
    """Nothing is read until it is needed, and the judge keeps no copy in memory."""

    name: str  # for messages
    size: int
    read: Callable[[int], bytes]  # at most that many bytes. Raises OSError
    is_decoded: bool = False  # it came as text, so it is UTF-8 whatever its coding line says

    @classmethod
    def of(cls, name: str, content: str | bytes) -> Self:
        is_text = isinstance(content, str)
        data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
        return cls(name, len(data), lambda most: bytes(data[:most]), is_text)


Given: TypeAlias = "str | bytes | Mapping[str, str | bytes | File] | Submission"


@dataclass(frozen=True, eq=False)
class Submission:
    files: Mapping[str, File] = field(default_factory=dict)  # by relative path, with slashes
    is_lone: bool = False  # one file, given as such
    answer: str | None = None  # the file to grade, if the caller has chosen
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # renamed modules, by their places
    refusal: str = ""  # why it cannot be graded at all

    @classmethod
    def of(cls, given: Given, filename: str | None = None) -> "Submission":
        if isinstance(given, Submission):
            return given
        if isinstance(given, Mapping):
            return cls._of_several(given)
        name = _printable(re.split(r"[/\\]", (filename or "")[-_LONGEST_LONE_NAME:])[-1])
        return cls({name: File.of(name, given[: NOTEBOOK_BYTES + 1])}, is_lone=True, answer=name)

    @classmethod
    def _of_several(cls, given: Mapping[str, str | bytes | File]) -> "Submission":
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
        return cls(refusal=f"There are more than {MOST_FILES:,} files. Leave the data out.")

    def answered_by(self, path: str) -> Self:
        return replace(self, answer=path)

    @property
    def code(self) -> list[str]:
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
    """Whether a file or folder of this name is a tool's, and no one's work."""
    return bool(_IGNORED.fullmatch(name))


def _wrapping_folders(paths: list[tuple[str, ...]]) -> int:
    """How many folders lie around everything, which messages leave out."""
    shared = 0
    while paths and all(len(p) > shared + 1 and p[shared] == paths[0][shared] for p in paths):
        shared += 1
    return shared


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode().replace("\0", "?")
