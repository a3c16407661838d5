"""Stand a guard in the place of each banned function, wherever a library keeps it.

Whatever name the learner's code then reaches it by, in whichever thread, it holds the guard.
"""

import ctypes
import gc
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np
import torch

from grader.bans.names import OPERATORS, Ban, flat

Alarm = Callable[..., None]  # takes the name used, the caller's frame, and the objects involved
_ABSENT = object()


class Guard:
    """Acts as the function does, but raises the alarm first."""

    def __init__(self, function: Any, alarm: Alarm, name: str) -> None:
        self.__wrapped__, self._alarm, self._name = function, alarm, name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        owner = getattr(self.__wrapped__, "__self__", None)
        self._alarm(self._name, sys._getframe(1), self, owner)
        return self.__wrapped__(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "Guard":
        if not hasattr(type(self.__wrapped__), "__get__"):
            return self
        bound = self.__wrapped__.__get__(instance, owner)
        return self if bound is self.__wrapped__ else Guard(bound, self._alarm, self._name)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__wrapped__, name)
        if isinstance(self.__wrapped__, np.ufunc) and callable(found):  # such as `reduce`
            return Guard(found, self._alarm, f"{self._name}.{name}")
        return found

    def __deepcopy__(self, _: object) -> "Guard":
        return self

    def __copy__(self) -> "Guard":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (self.__wrapped__,)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)


class Guards:
    def __init__(self) -> None:
        self._waiting: defaultdict[str, dict[str, Alarm]] = defaultdict(dict)  # by home
        self._undo = ExitStack()

    def ban(self, ban: Ban, alarm: Alarm) -> None:
        for home in ban.homes:
            self._waiting[home] = dict.fromkeys(ban.spellings, alarm) | self._waiting[home]

    def install(self) -> None:
        for home in [home for home in self._waiting if home.startswith(OPERATORS)]:
            self._guard_operators(self._waiting.pop(home))
        self._guard_what_is_loaded()
        sys.meta_path.insert(0, self)
        self._undo.callback(sys.meta_path.remove, self)

    def uninstall(self) -> None:
        self._undo.close()

    def find_spec(self, name: str, path: Any = None, *_: object) -> ModuleSpec | None:
        """A library that is imported later, such as SciPy, is guarded once it has loaded."""
        if not any(name in (home, home.rpartition(".")[0]) for home in self._waiting):
            return None
        others = (each for each in sys.meta_path if each is not self)
        spec = next(filter(None, (each.find_spec(name, path) for each in others)), None)
        if spec and spec.loader and not isinstance(spec.loader, type):
            execute = spec.loader.exec_module

            def execute_and_guard(module: ModuleType) -> None:
                execute(module)
                self._guard_what_is_loaded(name)

            spec.loader.exec_module = execute_and_guard  # type: ignore[method-assign]
        return spec

    def _guard_what_is_loaded(self, within: str = "") -> None:
        for home in list(self._waiting):
            parent, _, last = home.rpartition(".")
            owner: Any = sys.modules.get(home)
            if owner is None:
                owner = getattr(sys.modules.get(parent), "__dict__", {}).get(last)
            elif within and within != home:  # it may be only half loaded
                continue
            if owner is not None and within in ("", home, parent):
                self._guard_home(home, owner, self._waiting.pop(home))

    def _guard_home(self, home: str, owner: Any, alarms: dict[str, Alarm]) -> None:
        shown = home.replace("_C.TensorBase", "Tensor").replace("._C._VariableFunctionsClass", "")
        for name in [name for name in vars(owner) if flat(name) in alarms]:
            found, alarm = vars(owner)[name], alarms[flat(name)]
            used = f"{shown}.{name}".removeprefix("builtins.")
            if name.startswith("__") or not callable(found):
                continue
            if not isinstance(found, type):
                source = sys.modules.get(getattr(found, "__module__", None) or "")
                is_also_there = source and source is not owner and vars(source).get(name) is found
                for holder in (owner, source) if is_also_there else (owner,):
                    self._put(holder, name, Guard(found, alarm, used))
                continue
            for method in _working_methods(found):
                self._put(found, method, Guard(inspect.getattr_static(found, method), alarm, used))

    def _guard_operators(self, alarms: dict[str, Alarm]) -> None:
        """`torch.ops` makes its operators on demand, so their classes are guarded."""

        def guarded(call: Callable[..., Any]) -> Callable[..., Any]:
            def check(operator: Any, /, *args: Any, **kwargs: Any) -> Any:
                if alarm := alarms.get(flat(operator.__name__.partition(".")[0])):
                    alarm(f"{OPERATORS}.{operator}", sys._getframe(1), operator)
                return call(operator, *args, **kwargs)

            return check

        for kind in (torch._ops.OpOverloadPacket, torch._ops.OpOverload):
            self._put(kind, "__call__", guarded(kind.__call__))

    def _put(self, owner: Any, name: str, value: object) -> None:
        self._undo.callback(_assign, owner, name, vars(owner).get(name, _ABSENT))
        _assign(owner, name, value)


def _working_methods(kind: type) -> list[str]:
    """A module may be built, as for its parameters, so long as it is not run."""
    if issubclass(kind, torch.nn.Module):
        return ["forward"]
    methods = ("__init__", "__call__", "step")
    return [name for name in methods if inspect.isfunction(getattr(kind, name, None))]


def _assign(owner: Any, name: str, value: object) -> None:
    if value is _ABSENT:
        delattr(owner, name)
        return
    try:
        setattr(owner, name, value)
    except TypeError:  # a class written in C, such as ndarray, shows its names through a proxy
        gc.get_referents(vars(owner))[0][name] = value
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))
