"""Run an author's tests, and record each call that they make of the reference.

A call is recorded as a dict, which `recording.RecordedCall` describes. Calls that the reference
makes of itself are not recorded.
"""

import ast
import copy
import functools
import inspect
import os
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np
import torch

from grader.authoring.from_file.child.kernelbench import small_inputs
from grader.authoring.from_file.child.snapshots import is_same, snapshot, state_of, tensors_in
from grader.model.values import leaves

# A test may make thousands of calls that are nearly alike, as when it checks a gradient
# numerically. These limits keep the recording small, and still varied.
_MAX_ALIKE = 12  # calls of one function by one test, with the same shapes
_MAX_CALLS = 600  # in all
_MAX_CALLS_OF_AN_OBJECT = 12
_MAX_NUMBERS = 20_000_000  # in the arguments of all the calls


def run(reference: ModuleType, request: dict[str, Any]) -> dict[str, Any]:
    """Return the calls that the tests make, and a line for each test or statement that fails.

    request: the `names` to watch, and the `pytest` files, the `scripts` by name, or the text of a
        `kernelbench` file.
    """
    recorder = _Recorder()
    if request["kernelbench"]:
        init, inputs = small_inputs(request["kernelbench"], reference)
    for name in request["names"]:
        setattr(reference, name, recorder.watched(name, getattr(reference, name)))
    if request["kernelbench"]:
        recorder.test = "get_inputs"
        reference.Model(*init)(*inputs)
    failures: list[str] = []
    for path, text in request["scripts"].items():
        recorder.test = os.path.basename(path).partition(".")[0]
        failures += _run_script(path, text, reference)
    if request["pytest"]:
        failures += _run_pytest(request["pytest"], recorder)
    return {"calls": recorder.calls, "failures": failures}


def _run_script(path: str, text: str, reference: ModuleType) -> Iterator[str]:
    """Run each statement, with the reference's names, and yield a line for each that fails."""
    names = {key: value for key, value in vars(reference).items() if not key.startswith("__")}
    namespace = names | {"__name__": "__main__", "__file__": os.path.abspath(path)}
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    for statement in ast.parse(text).body:
        try:
            exec(compile(ast.Module([statement], []), path, "exec"), namespace)
        except (Exception, SystemExit) as error:
            yield f"{path}, `{ast.unparse(statement).splitlines()[0][:60]}`: {error!r:.200}"


def _run_pytest(paths: list[str], recorder: "_Recorder") -> list[str]:
    """Run the tests, and return a line for each that fails."""
    import pytest

    failures = []

    class Listener:
        def pytest_runtest_logstart(self, nodeid: str) -> None:
            recorder.test = nodeid.rpartition("::")[2].partition("[")[0]

        def pytest_exception_interact(self, node: Any, call: Any) -> None:
            error = call.excinfo.value
            failures.append(f"{node.nodeid}: {error.__cause__ or error!r:.200}")

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # The options of the author's project may name plugins, or start other processes.
    options = ["-o", "addopts=", "-q", "-s", "--tb=no", "--assert=plain"]
    options += ["--continue-on-collection-errors"]
    for plugin in ("cacheprovider", "faulthandler", "logging"):
        options += ["-p", f"no:{plugin}"]
    sys.path.insert(0, os.getcwd())
    status = pytest.main([*options, *paths], plugins=[Listener()])
    if status and not failures:
        failures.append(f"pytest ended with {status!r}")
    return failures


@dataclass
class _Object:
    """An object that the tests have built, and how its last recorded call left it."""

    number: int
    instance: Any  # It is kept, so that no later object gets its id.
    given: dict[str, Any]  # the constructor's arguments themselves, which it may hold on to
    state: dict[str, Any] = field(default_factory=dict)
    grads: list[Any] = field(default_factory=list)
    calls: int = 0


class _Recorder:
    """Wraps functions and classes, and collects their calls."""

    def __init__(self) -> None:
        self.calls: list[dict[str, Any]] = []
        self.test = ""  # the name of the test that is running
        self._is_in_a_call = False
        self._alike: Counter[object] = Counter()
        self._numbers = 0
        self._objects: dict[int, _Object] = {}  # by the id of the instance
        # For each item of a returned tuple, by its id: the call's index, the item's, and the item.
        self._returned: dict[int, tuple[int, int, Any]] = {}

    def watched(self, name: str, answer: Any) -> Any:
        """Return a function wrapped, or a class with its public methods wrapped."""
        if not isinstance(answer, type):
            return self._wrapped(name, answer, None)
        if issubclass(answer, torch.autograd.Function):
            setattr(answer, "forward", staticmethod(self._wrapped(name, answer.forward, None)))  # noqa: B010
            return answer
        own = (base for base in answer.__mro__ if base.__module__ == answer.__module__)
        for key in {"__init__", *(key for base in own for key in vars(base))}:
            method = inspect.getattr_static(answer, key)
            if key.startswith("_") and key not in ("__init__", "__call__"):
                continue
            if isinstance(method, staticmethod):
                wrapped = self._wrapped(f"{name}.{key}", method.__func__, None)
                setattr(answer, key, staticmethod(wrapped))
            elif inspect.isfunction(method) or key == "__init__":
                setattr(answer, key, self._wrapped(f"{name}.{key}", method, answer))
        return answer

    def _wrapped(self, target: str, function: Any, owner: type | None) -> Callable[..., Any]:
        """Wrap a function or, given its class as `owner`, a method."""

        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if self._is_in_a_call or (owner and type(args[0]) is not owner):
                return function(*args, **kwargs)
            # An iterator, such as `model.parameters()`, can be read only once.
            args = tuple(list(each) if isinstance(each, Iterator) else each for each in args)
            kwargs = {k: list(v) if isinstance(v, Iterator) else v for k, v in kwargs.items()}
            self._is_in_a_call = True
            try:
                call = functools.partial(function, *args, **kwargs)
                given = _by_name(function, args, kwargs, is_method=bool(owner))
                return self._record(target, call, given, args[0] if owner else None)
            finally:
                self._is_in_a_call = False

        return wrapper

    def _record(
        self, target: str, call: Callable[[], Any], given: dict[str, Any], instance: Any
    ) -> Any:
        """Make a call, and record it unless it raises or there are enough like it."""
        is_constructor = target.endswith(".__init__")
        known = self._objects.get(id(instance))
        is_method = instance is not None and not is_constructor
        if is_method and (not known or known.calls >= _MAX_CALLS_OF_AN_OBJECT):
            return call()
        if not self._has_room(target, given, is_method=is_method):
            return call()
        held = (known.given if known else {}) | given
        before, grads = snapshot(held), _grads(known.given if known else given)
        record: dict[str, Any] = {
            "test": self.test,
            "target": target,
            "arguments": {name: before[name] for name in given},
            "links": {
                name: list(self._returned[id(value)][:2])
                for name, value in given.items()
                if id(value) in self._returned
            },
        }
        if any(each is not None for each in grads) and not (known and is_same(grads, known.grads)):
            record["grads"] = grads
        if known:
            state = state_of(instance, known.given)
            record["assigned"] = _differences(state, known.state)
            record["training"] = getattr(instance, "training", None) is True

        result = call()

        if is_constructor:
            known = self._objects[id(instance)] = _Object(len(self.calls), instance, given)
            record["assigned"] = _state_to_load(instance, given)
        if known:
            known.state, known.grads = state_of(instance, known.given), _grads(known.given)
            known.calls += 1
            record["instance"] = known.number
            record["attributes"] = [] if is_constructor else [*_differences(known.state, state)]
        record["changes"] = [*_differences(snapshot(held), before)]
        record["changes_grads"] = not is_same(known.grads if known else _grads(given), grads)
        self._note_result(record, result)
        self.calls.append(record)
        return result

    def _has_room(self, target: str, given: dict[str, Any], *, is_method: bool) -> bool:
        arrays = [leaf for _, leaf in leaves(given) if isinstance(leaf, torch.Tensor | np.ndarray)]
        kind = (self.test, target, *(tuple(each.shape) for each in arrays))
        numbers = sum(int(np.prod(each.shape)) for each in arrays)
        is_repeat = self._alike[kind] >= _MAX_ALIKE and not is_method
        if is_repeat or len(self.calls) >= _MAX_CALLS or self._numbers + numbers > _MAX_NUMBERS:
            return False
        self._alike[kind] += 1
        self._numbers += numbers
        return True

    def _note_result(self, record: dict[str, Any], result: Any) -> None:
        """Record the form of a result, and watch what the tests go on to do with it."""
        record["items"] = len(result) if isinstance(result, tuple) else None
        record["returns"] = result is not None and id(result) not in self._objects
        for index, item in enumerate(result if isinstance(result, tuple) else ()):
            if not isinstance(item, int | float | str | None):  # Equal ones may be one object.
                self._returned[id(item)] = len(self.calls), index, item
        for tensor in tensors_in(result):
            if tensor.requires_grad:
                tensor.register_hook(lambda _: record.update(is_differentiated=True))


def _by_name(function: Any, args: Any, kwargs: Any, *, is_method: bool) -> dict[str, Any]:
    """Return the arguments that a call passes, by name. Those in `*args` are under "*"."""
    signature = inspect.signature(function)
    given: dict[str, Any] = {}
    passed = list(signature.bind(*args, **kwargs).arguments.items())
    for name, value in passed[is_method:]:
        kind = signature.parameters[name].kind
        if kind is inspect.Parameter.VAR_KEYWORD:
            given |= value
        elif not isinstance(value, torch.autograd.function.FunctionCtx):
            given["*" if kind is inspect.Parameter.VAR_POSITIONAL else name] = value
    return given


def _grads(given: dict[str, Any]) -> list[Any]:
    return [snapshot(each.grad) if each.is_leaf else None for each in tensors_in(given)]


def _differences(new: dict[str, Any], old: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in new.items() if not is_same(value, old.get(key))}


def _state_to_load(instance: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Return what a new object holds that a learner's could not be expected to start with.

    That is its weights: whatever is trained, or differs when it is built a second time.
    """
    state = state_of(instance, given)
    trained = state_of(instance, given, only_trained=True)
    with suppress(Exception), _random_state_restored():
        again = copy.deepcopy(given)
        return trained | _differences(state, state_of(type(instance)(**again), again))
    return trained


@contextmanager
def _random_state_restored() -> Iterator[None]:
    """Undo any draws, since the tests may depend on a seed."""
    of_numpy, of_python, of_torch = np.random.get_state(), random.getstate(), torch.get_rng_state()
    try:
        yield
    finally:
        np.random.set_state(of_numpy)
        random.setstate(of_python)
        torch.set_rng_state(of_torch)
