"""Describe a call that has keyword arguments, a module to build, or more to compare than a result.

What `problem.toml` declares about such a call is translated into extra arguments (such as the
module's weights), a larger result (such as the gradients), and settings for the built-in driver in
`grader/drivers/call.py`. So the rest of the judge sees an ordinary problem. docs/modules.md
describes the keys.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from grader.model.values import Opaque, Value
from grader.pack import sizes
from grader.pack.arguments import Argument, parse_arguments, passed
from grader.pack.types import (
    ArrayType,
    DictType,
    ListType,
    MapType,
    OrNone,
    ScalarType,
    Tolerance,
    TupleType,
    Type,
    is_float_tensor,
    leaves,
    parse_type,
)

_LEFT_OUT = Opaque("left out")  # tells the driver not to pass an argument
# The dotted name of a parameter or a buffer, such as "blocks.{n_layers}.weight".
_STATE_NAME = re.compile(r"(\w|\{\w+\})+(\.(\w|\{\w+\})+)*")


@dataclass(frozen=True)
class Call:
    """How the built-in driver calls an answer, and what it returns for comparison."""

    name: str  # of the function or the class
    constructor: tuple[Argument, ...] | None  # the class's arguments, or None for a function
    forward: tuple[Argument, ...]  # of the function, or of the module's `forward`
    out: Type  # what the function or `forward` returns
    arguments: tuple[Argument, ...]  # a case's inputs: the two above, then the extra ones
    result: Type  # everything that is compared: the output, any gradients, and what changes
    settings: dict[str, Any]  # sent to the driver
    only_if: dict[str, str]  # for a parameter that may be absent, the argument that decides that

    @property
    def has_gradients(self) -> bool:
        return bool(self.settings["gradients"])

    def values(self, inputs: dict[str, Value]) -> list[Value]:
        """Return the values to send to the driver: one for each of `arguments`, in order."""
        given = inputs | passed(self.constructor or (), inputs) | passed(self.forward, inputs)
        return [given.get(argument.name, _LEFT_OUT) for argument in self.arguments]

    def absent_parameters(self, inputs: dict[str, Value], known: sizes.Sizes) -> dict[str, None]:
        """Return None for each parameter that the module must lack, given these arguments."""
        given = {each.name: inputs.get(each.name, each.default) for each in self.constructor or ()}
        keys = (key for key, name in self.only_if.items() if not given[name])
        return dict.fromkeys(name for key in keys for name in sizes.numbered(key, known))

    def spelled(self, inputs: dict[str, Value]) -> str:
        """Return the call as code, for a message: `Attention(d_model)(x, mask=mask)`."""
        text = self.name
        for arguments in (self.constructor, self.forward):
            if arguments is not None:
                given = passed(arguments, inputs)
                words = [
                    f"{argument.name}={argument.name}" if argument.is_keyword else argument.name
                    for argument in arguments
                    if argument.name in given
                ]
                text += f"({', '.join(words)})"
        return text


def parse_call(
    written: dict[str, Any], forward: tuple[Argument, ...], out: Type, tolerance: Tolerance
) -> Call | None:
    """Return the call that `problem.toml` declares, or None for a plain `function(*arguments)`.

    Raises ValueError if the declaration is invalid.

    written: the whole of `problem.toml`.
    forward, out: the arguments and the result's type, of the function or the module's `forward`.
    """
    is_module = "class" in written
    declared_gradients, changes = written.get("gradients", []), written.get("changes", [])
    if not (is_module or declared_gradients or changes or any(each.is_keyword for each in forward)):
        return None
    name = written["function"] if isinstance(written["function"], str) else written["function"][0]
    module = written.get("class", {})
    constructor = parse_arguments(module.get("arguments", []), tolerance)
    parameters = _parse_state(module.get("parameters", {}), constructor, tolerance)
    buffers = _parse_state(module.get("buffers", {}), constructor, tolerance)
    frozen, initial, tied = (module.get(key, ()) for key in ("frozen", "initial", "tied"))
    _require("frozen", frozen, parameters, "a parameter")
    _require("tied", dict(tied).values(), parameters, "a parameter")
    _require("random", module.get("random", ()), parameters, "a parameter")
    _require("initial", initial, parameters | buffers, "a parameter or a buffer")
    only_if = module.get("only_if", {})
    optional = (key for key, item in parameters.items() if isinstance(item, OrNone))
    _require("only_if", only_if, set(optional), "a parameter that may be None")
    _require("only_if", only_if.values(), [a.name for a in constructor], "an argument of the class")
    _require("changes", changes, [argument.name for argument in forward], "an argument")
    if changes and not written.get("may_change_inputs", True):
        raise ValueError("changes needs may_change_inputs = true")
    if overlap := parameters.keys() & {*buffers, *tied}:
        twice = min(overlap)
        raise ValueError(f"{twice} is among the parameters, and among the buffers or ties as well")

    trained = {key: item for key, item in parameters.items() if key not in frozen}
    float_inputs = {a.name: a.type for a in forward if all(map(is_float_tensor, leaves(a.type)))}
    gradients: list[str] = []
    for key in declared_gradients:
        if key == "parameters" and trained:  # This word stands for every trained parameter.
            gradients.extend(trained)
        else:
            gradients.append(key)
    what = "an argument made of float tensors, or a parameter that is not frozen"
    _require("gradients", gradients, float_inputs | trained, what)
    if overlap := float_inputs.keys() & trained.keys() & {*gradients}:
        twice = min(overlap)
        raise ValueError(f"gradients names {twice}, which is both an argument and a parameter")
    if gradients and not any(map(is_float_tensor, leaves(out))):
        raise ValueError("gradients need a float tensor in the result")

    extra = []
    if module.get("mode") == "either":
        extra.append(Argument("training", ScalarType("bool", tolerance)))
    if parameters:
        extra.append(Argument("parameters", _state_dict_type(parameters), is_drawn=True))
    if buffers:
        extra.append(Argument("buffers", _state_dict_type(buffers)))
    if gradients:
        extra.append(Argument("dout", _upstream_gradient_type(out), is_drawn=True))
    arguments = (*constructor, *forward, *extra)
    names = [argument.name for argument in arguments]
    if repeated := [each for each in names if names.count(each) > 1]:
        raise ValueError(f"a case would have two inputs called {repeated[0]!r}")

    # An argument that a case leaves out has no gradient, and cannot change.
    absent = {argument.name for argument in forward if argument.has_default}
    parts = {
        "initial": _state_dict_type({key: (parameters | buffers)[key] for key in initial}),
        "buffers": _state_dict_type(buffers),
        "changed": _state_dict_type({a.name: a.type for a in forward if a.name in changes}, absent),
        "grads": _state_dict_type(
            {key: (trained | float_inputs)[key] for key in gradients}, absent
        ),
    }
    compared = {key: part for key, part in parts.items() if part.fields}
    settings = {
        "name": name,
        "inputs": names,
        "keywords": [argument.name for argument in arguments if argument.is_keyword],
        "forward": [argument.name for argument in forward],
        "gradients": [sizes.pattern(key) for key in gradients],
        "changes": changes,
        "parts": [*compared],
    }
    if is_module:
        floats = (t for t in leaves(out) if isinstance(t, ArrayType) and is_float_tensor(t))
        settings["module"] = {
            "constructor": [argument.name for argument in constructor],
            "mode": module.get("mode", "eval"),
            "dtype": next((each.dtype for each in floats), "float32"),
            "frozen": [sizes.pattern(key) for key in frozen],
            "initial": [sizes.pattern(key) for key in initial],
            "random": [sizes.pattern(key) for key in module.get("random", ())],
            "tied": dict(tied),
        }
    result = DictType({"out": out, **compared}) if compared else out
    return Call(
        name, constructor if is_module else None, forward, out, arguments, result, settings, only_if
    )


def _parse_state(
    written: dict[str, Any], constructor: tuple[Argument, ...], tolerance: Tolerance
) -> dict[str, Type]:
    """Read `[class.parameters]` or `[class.buffers]`, and return the type of each tensor."""
    state = {key: parse_type(item, tolerance) for key, item in written.items()}
    ints = {argument.name for argument in constructor if str(argument.type) == "int"}
    for key, declared in state.items():
        if not _STATE_NAME.fullmatch(key):
            raise ValueError(f"{key!r} is not the name of a parameter or a buffer")
        _require(key, sizes.counts(key), ints, "an int argument of the class")
        tensor = declared.item if isinstance(declared, OrNone) else declared
        if not isinstance(tensor, ArrayType) or tensor.kind != "tensor":
            raise ValueError(f"{key} must be a tensor, not {declared}")
    return state


def _require(key: str, names: Iterable[str], known: Iterable[str], what: str) -> None:
    """Raise ValueError if one of `names` is not among `known`.

    key, what: for the message, where the names were written and what each should have been.
    """
    for name in names:
        if name not in known:
            raise ValueError(f"{key} names {name}, which is not {what}")


def _state_dict_type(fields: dict[str, Type], absent: Iterable[str] = ()) -> DictType:
    """Return the type of a dict of tensors by name, whose keys may be numbered.

    A key is optional if its tensor may be None, or if it is in `absent`.
    """
    optional = {key for key, item in fields.items() if isinstance(item, OrNone)}
    return DictType(fields, frozenset({*optional, *absent} & fields.keys()), is_numbered=True)


def _upstream_gradient_type(out: Type) -> Type:
    """Return the type of `dout`, the gradient that is sent back through a result of type `out`.

    It has the result's structure. Any part that is not a float tensor may be None.
    """
    if isinstance(out, TupleType):
        return TupleType(tuple(map(_upstream_gradient_type, out.items)))
    if isinstance(out, DictType):
        return DictType(
            {key: _upstream_gradient_type(item) for key, item in out.fields.items()}, out.optional
        )
    if isinstance(out, ListType | MapType | OrNone):
        return replace(out, item=_upstream_gradient_type(out.item))
    return out if is_float_tensor(out) else OrNone(out)
