"""Whose line used a forbidden thing: the learner's, or else the pack's or a library's."""

import linecache
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from types import CodeType, FrameType
from typing import Any

from grader.pack.forbid import fingerprint
from grader.tracebacks import failures

Place = tuple[str, int]  # the name of a file or a cell, and a line

# Functions that only run what they were handed. Any other in a library answers for its own calls.
_CARRIER = re.compile(
    r"Module\._(wrapped_)?call_impl|Sequential\.forward|Function\.apply|context_decorator\."
    r"|apply_along_axis|vectorize\.|(_flat_)?vmap|checkpoint$|CheckpointFunction\.forward"
    r"|Guard\.__call__|Guards\._guard_operators|Thread\.|_WorkItem\.run|_worker$"
)


class Blame:
    """given: the fingerprints of the lines that were handed out."""

    def __init__(self, given: Iterable[int], pack_files: Iterable[str]) -> None:
        self.answers: Mapping[str, Any] = {}  # what the file binds to the problem's names
        self._given = set(given)
        self._pack_files = set(pack_files)

    def is_own(self, code: CodeType) -> bool:
        return code.co_filename in failures.own_files and code.co_filename not in self._pack_files

    def place(
        self, caller: FrameType, subjects: Sequence[object], starter: FrameType | None
    ) -> Place | None:
        """subjects: what is called. starter: where the answer's thread is, if this is another."""
        involved = list(subjects)
        for frame in _outwards(caller):
            code = frame.f_code
            if self.is_own(code):
                return self._unless_given(frame)
            if not _CARRIER.match(code.co_qualname) and code.co_filename != "<string>":
                is_ours = code.co_filename in self._pack_files or _is_graders(frame)
                return self._definition(involved) if is_ours else None
            if code.co_name == "_call_impl":
                involved.append(frame.f_locals.get("self"))
        waiting = next((frame for frame in _outwards(starter) if self.is_own(frame.f_code)), None)
        return waiting and self._unless_given(waiting)

    def _unless_given(self, frame: FrameType) -> Place | None:
        code, line = frame.f_code, frame.f_lineno or frame.f_code.co_firstlineno
        text = linecache.getline(code.co_filename, line)
        is_given = fingerprint(code.co_qualname, text) in self._given
        return None if is_given else (code.co_filename, line)

    def _definition(self, involved: Sequence[object]) -> Place | None:
        """The answer may itself be the banned thing, or inherit it, and so run no line at all."""
        for name, answer in self.answers.items():
            while isinstance(answer, partial):
                answer = answer.func
            if any(answer is each or answer is type(each) for each in involved):
                binds = re.compile(rf"\s*(class\s+{name}\b|{name}\s*[:=]|from\s.*\b{name}\b)")
                files = sorted(failures.own_files - self._pack_files)
                places = (
                    (file, number)
                    for file in files
                    for number, line in enumerate(linecache.getlines(file), 1)
                    if binds.match(line) and fingerprint(name, line) not in self._given
                )
                return next(places, (files[0], 1))
        return None


def _is_graders(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("grader.")


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back
