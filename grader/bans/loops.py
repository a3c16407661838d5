"""Notices when the learner's code reaches a loop, a deep recursion or the operator `@`.

None of these is a call that a guard could catch, so a trace function watches the bytecode run.
"""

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

# How many calls deep a function may be in itself. It may call itself a few times to bring its input
# to a standard form, but a deeper recursion counts as a loop.
_DEEPEST_RECURSION = 3
# How many nested calls may share their code without being a recursion, as wrappers do. Nobody
# writes out a longer chain by hand, so that counts as a loop too.
_MOST_WRAPPERS = 32
_CONTAINERS = (tuple, list, dict, set, frozenset, CellType)
_WHILE = re.compile(r"\s*while\b")

Reaction = Callable[[FrameType], None]  # is called when a frame reaches a forbidden instruction


class Tracer:
    """A trace function that reports loops and `@` in the learner's code, in every new thread too.

    is_own: says whether some code is the learner's.
    on_loop: is called with words for the loop, and its frame. None if loops are allowed.
    on_matmul: is called with the frame that runs `@`. None if that is allowed.
    """

    def __init__(
        self,
        is_own: Callable[[CodeType], bool],
        on_loop: Callable[[str, FrameType], None] | None,
        on_matmul: Reaction | None,
    ) -> None:
        self._is_own = is_own
        self._on_loop = on_loop
        self._on_matmul = on_matmul
        self._reactions = cache(self._find_reactions)
        self._earlier_tracer: Any = None

    def start(self) -> None:
        self._earlier_tracer = sys.gettrace()
        # Python 3.12 reports instructions only if some frame asked for them before tracing began.
        sys._getframe().f_trace_opcodes = True
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def stop(self) -> None:
        sys.settrace(self._earlier_tracer)
        threading.settrace(None)

    def _on_call(self, frame: FrameType, event: str, value: object) -> Any:
        """Check a new frame for recursion, and trace its instructions if any is forbidden."""
        # A tracer that was set before, such as the step counter of `locating`, keeps working.
        earlier_local = self._earlier_tracer and self._earlier_tracer(frame, event, value)
        if not self._is_own(frame.f_code):
            return earlier_local
        if self._on_loop and frame.f_back and _is_deep_recursion(frame):
            self._on_loop("This recursion stands for a loop", frame.f_back)
        if not (reactions := self._reactions(frame.f_code)):
            return earlier_local

        def step(frame: FrameType, event: str, value: object) -> Any:
            if event != "opcode":
                if earlier_local:
                    earlier_local(frame, event, value)
            elif react := reactions.get(frame.f_lasti):
                react(frame)
            return step

        frame.f_trace = step
        frame.f_trace_lines, frame.f_trace_opcodes = bool(earlier_local), True
        return step

    def _find_reactions(self, code: CodeType) -> dict[int, Reaction]:
        """Return what to do at each forbidden instruction of this code, by its offset."""
        reactions: dict[int, Reaction] = {}
        # A trace may report an instruction at the offset of its first EXTENDED_ARG prefix.
        start = None
        for instruction in dis.get_instructions(code):
            start = instruction.offset if start is None else start
            if instruction.opname != "EXTENDED_ARG":
                if react := self._reaction(code, instruction):
                    reactions[start] = reactions[instruction.offset] = react
                start = None
        return reactions

    def _reaction(self, code: CodeType, instruction: dis.Instruction) -> Reaction | None:
        """Return what to do when this instruction runs, or None if it is allowed."""
        name, on_loop = instruction.opname, self._on_loop
        if name == "BINARY_OP" and instruction.argrepr in ("@", "@="):
            return self._on_matmul
        if not on_loop:
            return None
        if name == "LOAD_GLOBAL" and instruction.argval == "map":
            # A global of the learner's own may be called `map`, and hide the built-in.
            return lambda f: None if "map" in f.f_globals else on_loop("map runs a loop", f)
        # No single instruction stands for `while`, so it is recognised by the text of its line.
        position = instruction.positions
        line = linecache.getline(code.co_filename, (position and position.lineno) or 0)
        is_loop = name in ("FOR_ITER", "GET_ANEXT") or _WHILE.match(line)
        return partial(on_loop, "This is a loop") if is_loop else None


def _is_deep_recursion(innermost: FrameType) -> bool:
    """Say whether the frame's function is more than `_DEEPEST_RECURSION` calls deep in itself.

    It is not enough that frames share their code. All the wrappers that one decorator makes share
    theirs, and so do nested modules of one class. The difference lies in a call's *delegates*: the
    things that it could pass the work on to. Each wrapper has fewer than the one around it, whereas
    a recursive call keeps them all. So an outer call counts only if the inner one has all of its
    delegates. They are compared by kind and not by identity, since a recursion may make a new
    object for each call.
    """
    outer = []
    frame = innermost.f_back
    while frame:
        if frame.f_code is innermost.f_code:
            outer.append(frame)
        frame = frame.f_back
    if len(outer) < _DEEPEST_RECURSION:
        return False
    if len(outer) >= _MOST_WRAPPERS:
        return True
    depth, inner = 1, _delegates_of(innermost)
    for delegates in map(_delegates_of, outer):
        if delegates <= inner:
            depth, inner = depth + 1, delegates
    return depth > _DEEPEST_RECURSION


def _delegates_of(frame: FrameType) -> Counter[int]:
    """Count what a call can delegate to, through its closure and its arguments, such as `self`.

    That is anything callable, and any object with a method of the running function's name. Each is
    counted under the id of its code or class. A container that is passed as an argument is left
    out, because to pass on the rest of a list is the usual way to iterate by recursion.
    """
    code, variables = frame.f_code, frame.f_locals
    arguments = map(variables.get, code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    pending = [value for value in arguments if not isinstance(value, _CONTAINERS)]
    pending += map(variables.get, code.co_freevars)
    delegates: Counter[int] = Counter()
    seen: set[int] = set()
    while pending:
        value = pending.pop()
        # Skip plain data, which the garbage collector does not track. Skip classes, modules and
        # frames too, since everything can be reached from them.
        is_data = not gc.is_tracked(value) or hasattr(type(value), "__array__")
        if is_data or id(value) in seen or isinstance(value, type | ModuleType | FrameType):
            continue
        seen.add(id(value))
        if isinstance(value, FunctionType):
            delegates[id(value.__code__)] += 1
            # A function's own name would lead back out, to the wrappers around it.
            cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
            pending += [cell for name, cell in cells if name != value.__code__.co_name]
            pending += [value.__defaults__, value.__kwdefaults__]
            continue
        is_delegate = callable(value) or hasattr(type(value), code.co_name)
        if is_delegate and not isinstance(value, _CONTAINERS):
            delegates[id(type(value))] += 1
        pending += gc.get_referents(value)
    return delegates
