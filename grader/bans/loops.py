"""Notice the learner's code as it reaches a loop, or the operator `@`."""

import dis
import gc
import linecache
import re
import sys
import threading
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from types import CellType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

# A function may call itself to bring its input to a standard form. Deeper than this, it iterates.
DEEPEST = 3
# Nobody writes out more wrappers than this, one inside another. Such a chain stands for a loop too.
_MOST_WRAPPERS = 32
_CONTAINERS = (tuple, list, dict, set, frozenset, CellType)
_WHILE = re.compile(r"\s*while\b")

Reaction = Callable[[FrameType], None]


class Tracer:
    def __init__(
        self,
        is_own: Callable[[CodeType], bool],
        on_loop: Callable[[str, FrameType], None] | None,
        on_matmul: Reaction | None,
    ) -> None:
        self._is_own = is_own
        self._on_loop = on_loop
        self._on_matmul = on_matmul
        self._marks = cache(self._find_marks)
        self._before: Any = None

    def start(self) -> None:
        self._before = sys.gettrace()
        # Python 3.12 reports instructions only if some frame asked for them before tracing began.
        sys._getframe().f_trace_opcodes = True
        threading.settrace(self._enter)
        sys.settrace(self._enter)

    def stop(self) -> None:
        sys.settrace(self._before)
        threading.settrace(None)

    def _enter(self, frame: FrameType, event: str, value: object) -> Any:
        theirs = self._before and self._before(frame, event, value)  # an earlier tracer goes on
        if not self._is_own(frame.f_code):
            return theirs
        if self._on_loop and frame.f_back and _is_deep_recursion(frame):
            self._on_loop("This recursion stands for a loop", frame.f_back)
        if not (marks := self._marks(frame.f_code)):
            return theirs

        def step(frame: FrameType, event: str, value: object) -> Any:
            if event != "opcode":
                if theirs:
                    theirs(frame, event, value)
            elif react := marks.get(frame.f_lasti):
                react(frame)
            return step

        frame.f_trace = step
        frame.f_trace_lines, frame.f_trace_opcodes = bool(theirs), True
        return step

    def _find_marks(self, code: CodeType) -> dict[int, Reaction]:
        """What to do at each instruction that matters, by its offset."""
        marks: dict[int, Reaction] = {}
        start = None
        for instruction in dis.get_instructions(code):
            start = instruction.offset if start is None else start
            if instruction.opname != "EXTENDED_ARG":  # which is reported in place of what follows
                if react := self._reaction(code, instruction):
                    marks[start] = marks[instruction.offset] = react
                start = None
        return marks

    def _reaction(self, code: CodeType, instruction: dis.Instruction) -> Reaction | None:
        name, on_loop = instruction.opname, self._on_loop
        if name == "BINARY_OP" and instruction.argrepr in ("@", "@="):
            return self._on_matmul
        if not on_loop:
            return None
        if name == "LOAD_GLOBAL" and instruction.argval == "map":
            return lambda f: None if "map" in f.f_globals else on_loop("map runs a loop", f)
        # No one instruction stands for `while`, so its line tells.
        at = instruction.positions
        line = linecache.getline(code.co_filename, (at and at.lineno) or 0)
        is_loop = name in ("FOR_ITER", "GET_ANEXT") or _WHILE.match(line)
        return partial(on_loop, "This is a loop") if is_loop else None


def _is_deep_recursion(innermost: FrameType) -> bool:
    """Return whether the frame's function is more than `DEEPEST` calls deep in itself.

    To share code is not enough. The wrappers that one decorator makes all share theirs, as do
    nested modules of one class. But a wrapper holds what it wraps, and the calls inside it do not
    hold all of that. So an outer call counts only if the inner one holds everything that it does.
    Kinds are compared, not identities, since a recursion may make a new object for each call.
    """
    outer = []
    frame = innermost.f_back
    while frame:
        if frame.f_code is innermost.f_code:
            outer.append(frame)
        frame = frame.f_back
    if len(outer) < DEEPEST:
        return False
    if len(outer) >= _MOST_WRAPPERS:
        return True
    depth, inner = 1, _held_by(innermost)
    for held in map(_held_by, outer):
        if held <= inner:
            depth, inner = depth + 1, held
    return depth > DEEPEST


def _held_by(frame: FrameType) -> Counter[int]:
    """Count what a call can delegate to, through its closure and its arguments, such as `self`.

    That is anything callable, and any object with a method of the running function's name. Each is
    counted under the id of its code or class. A container that is passed as an argument is left
    out, because to pass on the rest of a list is the usual way to iterate by recursion.
    """
    code, variables = frame.f_code, frame.f_locals
    arguments = map(variables.get, code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    pending = [value for value in arguments if not isinstance(value, _CONTAINERS)]
    pending += map(variables.get, code.co_freevars)
    held: Counter[int] = Counter()
    seen: set[int] = set()
    while pending:
        value = pending.pop()
        # The collector does not track plain data. Modules and frames would lead to everything.
        is_data = not gc.is_tracked(value) or hasattr(type(value), "__array__")
        if is_data or id(value) in seen or isinstance(value, type | ModuleType | FrameType):
            continue
        seen.add(id(value))
        if isinstance(value, FunctionType):
            held[id(value.__code__)] += 1
            # A function's own name would lead back out, to the wrappers around it.
            cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
            pending += [cell for name, cell in cells if name != value.__code__.co_name]
            pending += [value.__defaults__, value.__kwdefaults__]
            continue
        is_delegate = callable(value) or hasattr(type(value), code.co_name)
        if is_delegate and not isinstance(value, _CONTAINERS):
            held[id(type(value))] += 1
        pending += gc.get_referents(value)
    return held
