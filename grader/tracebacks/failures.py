"""Put an exception into words for whoever wrote the code: their frames only, and a hint."""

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

LONGEST_TEXT = 600
own_files: set[str] = set()
is_confined = False
own_folders: list[str] = []  # Messages leave these out of their paths. The innermost comes first.
workspace: Mapping[str, Any] | None = None  # the loaded file's `Workspace`, as JSON
TOP_PACKAGE = "_submission"  # stands for a person's top folder, where a relative import needs that

_MOST_FRAMES = 4
_ABOUT_VALUES = (RuntimeError, ValueError, TypeError, IndexError, AttributeError, AssertionError)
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
    """Stands for an exception that nobody will read about."""


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError):
        return True
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    # This is how torch and the dynamic loader report a failed allocation.
    return type(error) in (RuntimeError, ImportError) and bool(_NO_MEMORY.search(text_of(error)))


def as_reply(error: BaseException) -> dict[str, Any]:
    return {"raised": type(error).__name__[:100], "text": describe(error)}


def describe(error: BaseException) -> str:
    if isinstance(error, Refused | Brief):
        return str(error)[:LONGEST_TEXT]
    text = text_of(error)
    lines = [type(error).__name__[:100] + (f": {text[:LONGEST_TEXT]}" if text else "")]
    lines += own_frames(traceback.walk_tb(error.__traceback__), _MOST_FRAMES)
    last, place = None, error.__traceback__
    while place:
        last = place if place.tb_frame.f_code.co_filename in own_files else last
        place = place.tb_next
    if last and isinstance(error, _ABOUT_VALUES):
        lines += [f"      {line}" for line in shape_errors.explain(last)]
    if hint := _hint(error, text):
        lines.append(hint)
    return "\n".join(lines)


def own_frames(stack: Iterable[tuple[FrameType, int]], most: int) -> Iterator[str]:
    places = [(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in stack]
    own = (place for place in places if place[0] in own_files)
    runs = [(place, len(list(repeats))) for place, repeats in groupby(own)]
    for (filename, line, function), count in runs[-most:]:
        where = "" if function == "<module>" else f", in {function[:60]}"
        times = f" ({count} times)" if count > 1 and where else ""
        yield f"  {filename}, line {line}{where}{times}"
        if code := linecache.getline(filename, line or 0).strip():
            yield f"    {code[:120]}"


def text_of(error: BaseException) -> str:
    try:
        text = str(error).strip().replace(f"{TOP_PACKAGE}.", "")
    except BaseException:  # its __str__ is the submission's
        return ""
    for folder in own_folders:
        text = text.replace(folder + os.sep, "")
    return text


def _hint(error: BaseException, text: str) -> str | None:
    if is_confined and _was_denied(error):
        return _NOT_ALLOWED
    has_workspace = workspace is not None and not workspace["is_lone"]
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return f"A submission may write {SCRATCH_BYTES >> 20} MiB of files."
    for name, cause in workspace["left_out"].items() if workspace else ():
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
    for _ in range(8):  # the chain of causes may be a loop
        if error is None:
            break
        # A name cannot be looked up without a socket.
        if _DENIED.search(text_of(error)) or type(error).__name__ == "gaierror":
            return True
        error = error.__cause__ or error.__context__
    return False
