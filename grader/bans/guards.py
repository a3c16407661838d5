"""Puts a guard in place of each banned function, wherever a library keeps it.

Whatever name the learner's code then reaches the function by, in whichever thread, it gets the
guard.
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

from grader.bans.names import OPERATORS, Ban, normalise

# What a guard calls to report a use. It is passed the name that was used, the caller's frame, and
# the objects involved.
Alarm = Callable[..., None]
_ABSENT = object()  # stands for an attribute that the owner does not have


class Guard:
    """Stands in for a banned function: it calls the alarm, and then the function.

    Libraries use the guard too, so it must also bind, copy, pickle and pass `isinstance` as the
    function does.
    """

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
    """Installs and removes all the guards for one problem.

    It is also a finder on `sys.meta_path`, so that it can guard libraries that are imported later.
    """

    def __init__(self) -> None:
        # For each namespace that is not yet guarded, the alarm for each banned spelling.
        self._pending: defaultdict[str, dict[str, Alarm]] = defaultdict(dict)
        self._undo = ExitStack()

    def ban(self, ban: Ban, alarm: Alarm) -> None:
        """Add a ban, before `install`. If two bans cover one name, the first one wins."""
        for namespace in ban.namespaces:
            alarms = dict.fromkeys(ban.spellings, alarm)
            self._pending[namespace] = alarms | self._pending[namespace]

    def install(self) -> None:
        """Guard the libraries that are loaded, and start watching for the import of the others."""
        for namespace in [each for each in self._pending if each.startswith(OPERATORS)]:
            self._guard_operators(self._pending.pop(namespace))
        self._guard_what_is_loaded()
        sys.meta_path.insert(0, self)
        self._undo.callback(sys.meta_path.remove, self)

    def uninstall(self) -> None:
        """Put back everything that was replaced."""
        self._undo.close()

    def find_spec(self, name: str, path: Any = None, *_: object) -> ModuleSpec | None:
        """Arrange for a module with banned names, such as SciPy's, to be guarded once it loads."""
        if not any(name in (each, each.rpartition(".")[0]) for each in self._pending):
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

    def _guard_what_is_loaded(self, just_imported: str = "") -> None:
        """Guard each pending namespace that has been loaded.

        just_imported: if given, guard only this module and the classes in it.
        """
        for namespace in list(self._pending):
            parent, _, last = namespace.rpartition(".")
            owner: Any = sys.modules.get(namespace)
            if owner is None:  # It may be a class, and not a module.
                owner = getattr(sys.modules.get(parent), "__dict__", {}).get(last)
            elif just_imported and just_imported != namespace:  # It may be only half loaded.
                continue
            if owner is not None and just_imported in ("", namespace, parent):
                self._guard_namespace(namespace, owner, self._pending.pop(namespace))

    def _guard_namespace(self, namespace: str, owner: Any, alarms: dict[str, Alarm]) -> None:
        """Guard each banned function and class in `owner`, which is the namespace's object."""
        public_name = namespace.replace("_C.TensorBase", "Tensor")
        public_name = public_name.replace("._C._VariableFunctionsClass", "")
        for name in [name for name in vars(owner) if normalise(name) in alarms]:
            found, alarm = vars(owner)[name], alarms[normalise(name)]
            used = f"{public_name}.{name}".removeprefix("builtins.")
            if name.startswith("__") or not callable(found):
                continue
            if isinstance(found, type):
                for method in _methods_to_guard(found):
                    guard = Guard(inspect.getattr_static(found, method), alarm, used)
                    self._replace(found, method, guard)
            else:
                # The function can also be imported from the module that defines it.
                source = sys.modules.get(getattr(found, "__module__", None) or "")
                is_also_there = source and source is not owner and vars(source).get(name) is found
                self._replace(owner, name, Guard(found, alarm, used))
                if is_also_there:
                    self._replace(source, name, Guard(found, alarm, used))

    def _guard_operators(self, alarms: dict[str, Alarm]) -> None:
        """Guard `torch.ops`. It makes its operators on demand, so their classes are guarded."""

        def guarded(call: Callable[..., Any]) -> Callable[..., Any]:
            def check(operator: Any, /, *args: Any, **kwargs: Any) -> Any:
                if alarm := alarms.get(normalise(operator.__name__.partition(".")[0])):
                    alarm(f"{OPERATORS}.{operator}", sys._getframe(1), operator)
                return call(operator, *args, **kwargs)

            return check

        for kind in (torch._ops.OpOverloadPacket, torch._ops.OpOverload):
            self._replace(kind, "__call__", guarded(kind.__call__))

    def _replace(self, owner: Any, name: str, value: object) -> None:
        """Set an attribute until `uninstall`."""
        self._undo.callback(_assign, owner, name, vars(owner).get(name, _ABSENT))
        _assign(owner, name, value)


def _methods_to_guard(kind: type) -> list[str]:
    """Return the names of the methods whose calls count as a use of a banned class.

    An `nn.Module` may be built, for example to get its parameters, so long as it is not run.
    """
    if issubclass(kind, torch.nn.Module):
        return ["forward"]
    methods = ("__init__", "__call__", "step")
    return [name for name in methods if inspect.isfunction(getattr(kind, name, None))]


def _assign(owner: Any, name: str, value: object) -> None:
    """Set an attribute, even on a class that is written in C. `_ABSENT` deletes it."""
    if value is _ABSENT:
        delattr(owner, name)
        return
    try:
        setattr(owner, name, value)
    except TypeError:
        # A class such as ndarray shows its attributes through a read-only proxy. Write to the dict
        # behind the proxy, and then tell Python to drop what it has cached about the class.
        gc.get_referents(vars(owner))[0][name] = value
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))
