"""Decides whether the learner is responsible for a forbidden call or loop, and on which line."""

import linecache
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from types import CodeType, FrameType
from typing import Any

from grader.pack.forbid import fingerprint
from grader.tracebacks import failures

Place = tuple[str, int]  # the name of a file or a cell, and a line

# Matches the qualified names of functions that only call what they were given, so that the blame
# passes through to their caller. Any other library function is responsible for its own calls.
_PASS_THROUGH = re.compile(
    r"Module\._(wrapped_)?call_impl|Sequential\.forward|Function\.apply|context_decorator\."
    r"|apply_along_axis|vectorize\.|(_flat_)?vmap|checkpoint$|CheckpointFunction\.forward"
    r"|Guard\.__call__|Guards\._guard_operators|Thread\.|_WorkItem\.run|_worker$"
)


class Blame:
    """Finds the learner's line behind a forbidden call or loop.

    handed_out: the fingerprints of the starter's and the skeleton's lines, which are never blamed.
    pack_files: the names of the files that are the pack's and not the learner's.
    """

    def __init__(self, handed_out: Iterable[int], pack_files: Iterable[str]) -> None:
        self.answers: Mapping[str, Any] = {}  # what the file binds to the problem's names
        self._handed_out = set(handed_out)
        self._pack_files = set(pack_files)

    def is_own(self, code: CodeType) -> bool:
        """Say whether this code is in one of the learner's files."""
        return code.co_filename in failures.own_files and code.co_filename not in self._pack_files

    def offending_line(
        self, caller: FrameType, subjects: Sequence[object], answer_frame: FrameType | None
    ) -> Place | None:
        """Return the learner's line that is responsible, or None if the learner is not.

        caller: the frame that made the call or ran the loop.
        subjects: the function that is called, and any object that it is a method of.
        answer_frame: the current frame of the answer's thread, if `caller` is in another thread.
        """
        involved = list(subjects)
        for frame in _frames_outwards(caller):
            code = frame.f_code
            if self.is_own(code):
                return self._unless_handed_out(frame)
            # Code that was compiled from a string, as by `eval`, also passes the blame on.
            if not _PASS_THROUGH.match(code.co_qualname) and code.co_filename != "<string>":
                # A library may use what it likes. But if the driver or the grader made the call,
                # the banned thing may be the answer itself.
                is_harness = code.co_filename in self._pack_files or _is_graders(frame)
                return self._where_answer_is_bound(involved) if is_harness else None
            if code.co_name == "_call_impl":  # This frame runs an `nn.Module`.
                involved.append(frame.f_locals.get("self"))
        # Nothing in this thread is responsible, so blame the line where the answer waits for it.
        own = (frame for frame in _frames_outwards(answer_frame) if self.is_own(frame.f_code))
        waiting = next(own, None)
        return self._unless_handed_out(waiting) if waiting else None

    def _unless_handed_out(self, frame: FrameType) -> Place | None:
        """Return the frame's current line, or None if that line was handed out to the learner."""
        code, line = frame.f_code, frame.f_lineno or frame.f_code.co_firstlineno
        text = linecache.getline(code.co_filename, line)
        is_handed_out = fingerprint(code.co_qualname, text) in self._handed_out
        return None if is_handed_out else (code.co_filename, line)

    def _where_answer_is_bound(self, involved: Sequence[object]) -> Place | None:
        """Return the line that binds the answer's name, if the answer is among these objects.

        An answer that is the banned thing, or inherits from it, runs no line of the learner's.
        """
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
                    if binds.match(line) and fingerprint(name, line) not in self._handed_out
                )
                return next(places, (files[0], 1))
        return None


def _is_graders(frame: FrameType) -> bool:
    """Say whether the frame runs the grader's own code."""
    return str(frame.f_globals.get("__name__")).startswith("grader.")


def _frames_outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back
