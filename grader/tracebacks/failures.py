"""Describes an exception to whoever wrote the code: its text, their own frames, and a hint."""

import errno
import linecache
import os
import re
import traceback
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from types import FrameType
from typing import Any

from grader.model.faults import Refused
from grader.model.submission import SCRATCH_BYTES
from grader.tracebacks import shape_errors

# The child sets these four as it starts, and as it loads files.
own_files: set[str] = set()  # the names of the submission's and the pack's files and cells
is_confined = False  # whether the child is in the sandbox
own_folders: list[str] = []  # Messages leave these out of their paths. The innermost comes first.
workspace: Mapping[str, Any] | None = None  # the loaded file's `Workspace`, as JSON

# The name of the package that stands for a submission's top folder, where a relative import needs
# one. Messages leave it out.
TOP_PACKAGE = "_submission"

# The code chooses the texts in a traceback, so each is cut to a number of characters.
_LONGEST_TEXT = 600  # the exception's message
_LONGEST_TYPE_NAME = 100
_LONGEST_FUNCTION_NAME = 60
_LONGEST_LINE = 120
_MOST_FRAMES = 4  # that are shown. The innermost are kept.
_MOST_CAUSES = 8  # that are followed from one exception, since the chain may be a loop

# After one of these, the shapes and dtypes on the failing line are worth showing.
_ERRORS_ABOUT_VALUES = (
    RuntimeError,
    ValueError,
    TypeError,
    IndexError,
    AttributeError,
    AssertionError,
)
_NO_MEMORY = re.compile(
    r"can't allocate memory|not enough memory|std::bad_alloc|failed to map segment"
)
_DENIED = re.compile(
    r"Permission denied|Operation not permitted|Read-only file system|not allowed to raise"
    r"|cannot be opened"
)
_NOT_ALLOWED = (
    "That is not allowed here: a submission cannot use files outside its own folder, change those "
    "that were handed in, set a file's mode or times, look at or start processes, or open sockets "
    "or pipes (as asyncio and multiprocessing do)."
)
_PASS_THE_FOLDER = "To import your other files, pass the folder that holds them, or a zip."
_INSTALL = "If it is a package, remove the import, or install it where the grader is."
_OTHER_DEVICES = re.compile(r"CUDA|NVIDIA|\b(MPS|mps|XPU|xpu|cuda)\b")


class Brief(Exception):
    """An exception that is described by its text alone, with no frames or hints.

    The search for a faulty line raises it in place of the real one, which nobody would read.
    """


def is_out_of_memory(error: BaseException) -> bool:
    """Say whether an exception means that an allocation failed."""
    if isinstance(error, MemoryError):
        return True
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    # This is how torch and the dynamic loader report a failed allocation.
    return type(error) in (RuntimeError, ImportError) and bool(_NO_MEMORY.search(text_of(error)))


def as_reply(error: BaseException) -> dict[str, Any]:
    """Return the reply that tells the judge of an exception."""
    return {"raised": type(error).__name__[:_LONGEST_TYPE_NAME], "text": describe(error)}


def describe(error: BaseException) -> str:
    """Return the whole message for an exception: its text, frames, array shapes and hint."""
    if isinstance(error, Refused | Brief):
        return str(error)[:_LONGEST_TEXT]
    text = text_of(error)
    name = type(error).__name__[:_LONGEST_TYPE_NAME]
    lines = [f"{name}: {text[:_LONGEST_TEXT]}" if text else name]
    lines += own_frames(traceback.walk_tb(error.__traceback__), _MOST_FRAMES)
    innermost_own, entry = None, error.__traceback__
    while entry:
        if entry.tb_frame.f_code.co_filename in own_files:
            innermost_own = entry
        entry = entry.tb_next
    if innermost_own and isinstance(error, _ERRORS_ABOUT_VALUES):
        lines += [f"      {line}" for line in shape_errors.explain(innermost_own)]
    if hint := _hint(error, text):
        lines.append(hint)
    return "\n".join(lines)


def own_frames(stack: Iterable[tuple[FrameType, int]], most: int) -> Iterator[str]:
    """Yield the lines of a traceback that shows only the innermost `most` of the own frames.

    A frame that repeats, as in a recursion, is shown once with its count.

    stack: each frame with its line number, the outermost first.
    """
    places = [(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in stack]
    own = (place for place in places if place[0] in own_files)
    runs = [(place, len(list(repeats))) for place, repeats in groupby(own)]
    for (filename, line, function), count in runs[-most:]:
        where = "" if function == "<module>" else f", in {function[:_LONGEST_FUNCTION_NAME]}"
        times = f" ({count} times)" if count > 1 and where else ""
        yield f"  {filename}, line {line}{where}{times}"
        if code := linecache.getline(filename, line or 0).strip():
            yield f"    {code[:_LONGEST_LINE]}"


def text_of(error: BaseException) -> str:
    """Return an exception's text, without the grader's folders and package name."""
    try:
        text = str(error).strip().replace(f"{TOP_PACKAGE}.", "")
    except BaseException:  # The submission may have written its `__str__`.
        return ""
    for folder in own_folders:
        text = text.replace(folder + os.sep, "")
    return text


def _hint(error: BaseException, text: str) -> str | None:
    """Return advice on an exception that has a well-known cause, or None."""
    if is_confined and _was_denied(error):
        return _NOT_ALLOWED
    has_workspace = workspace is not None and not workspace["is_lone"]
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return f"A submission may write {SCRATCH_BYTES >> 20} MiB of files."
    left_out = workspace["left_out"] if workspace else {}
    for name, cause in left_out.items():
        if name in text:
            return f"{name} was left out: {cause}."
    if isinstance(error, EOFError):
        return "There is no input to read."
    if isinstance(error, ModuleNotFoundError):
        if has_workspace:
            return f"If that is a file of yours, hand it in with the rest. {_INSTALL}"
        return f"Only this one file is graded. {_PASS_THE_FOLDER} {_INSTALL}"
    if _OTHER_DEVICES.search(text):
        return "Code is graded on the CPU. Keep each tensor on the device of the arguments."
    if isinstance(error, ImportError) and "relative import" in text and not has_workspace:
        return f"Only this one file is graded. {_PASS_THE_FOLDER}"
    if isinstance(error, SystemExit):
        return "The code asked Python to exit. The function should return its result."
    if "can't start new thread" in text:
        return "Each thread takes 1 MiB of the memory limit for its stack."
    if isinstance(error, RecursionError):
        return "The calls never reach a case that ends the recursion."
    return None


def _was_denied(error: BaseException | None) -> bool:
    """Say whether an exception, or one that led to it, looks like a refusal by the sandbox."""
    for _ in range(_MOST_CAUSES):
        if error is None:
            break
        # A `gaierror` is a failed look-up of a host name, which needs a socket.
        if _DENIED.search(text_of(error)) or type(error).__name__ == "gaierror":
            return True
        error = error.__cause__ or error.__context__
    return False
