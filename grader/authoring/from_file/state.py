"""Work out the table `[class]` of problem.toml, which declares a module's parameters and buffers.

The module is built with many sizes. Each axis of each tensor then gets the simplest formula in the
constructor's ints that gives its length in all of them.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
from numpy.random import Generator

from grader.authoring.from_file.errors import Unsuitable
from grader.authoring.from_file.interface import (
    Interface,
    conformed,
    retyped,
    sizes_in,
    sizes_of,
    with_sizes,
)
from grader.authoring.from_file.resizing import follows, formulas, resized
from grader.authoring.from_file.subject import Built, Inputs, Subject
from grader.drawing.slots import slot_name
from grader.model.values import Array, Path
from grader.pack.data import DataError
from grader.pack.sizes import ShapeMismatch, Sizes, names_in, numbered, shape_of
from grader.pack.types import (
    ArrayType,
    DictType,
    ListType,
    OneOf,
    OrNone,
    ScalarType,
    Tolerance,
    TupleType,
    Type,
)

Shapes = Sequence[tuple[Sizes, dict[str, Array]]]  # each module's sizes, and some of its tensors

# Values for the constructor's ints. Many divide each other, as a width and a head count must.
_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24)
_FEW_INTS = 3  # With more, such as a kernel's sizes, their product could be huge, so each is small.
_LARGEST_OF_MANY = 8
# How many sets of sizes to try. A constructor may refuse most of them, so with fewer, too few
# modules might be built.
_MAX_CANDIDATES = 240
# How many built modules to fit the shapes to. With fewer, a wrong formula may fit by chance. More
# take longer.
_MODULES_WANTED = 16
_BY_HAND = "Declare this module by hand, as docs/modules.md shows"


class ModuleState:
    """Declares what a module holds. Its methods raise `Unsuitable` if that must be done by hand.

    example: an input with which the module can be built, if one is known.
    dtype: that of the parameters and buffers.
    """

    def __init__(
        self, interface: Interface, subject: Subject, example: Inputs | None, dtype: str
    ) -> None:
        self._interface, self._subject, self._dtype = interface, subject, dtype
        self._constructor = [
            n for n in interface.calling.constructor or () if n in interface.inputs.fields
        ]
        self._only_if: dict[str, str] = {}
        self._built = self._build(example)

    def declare_parameters(self) -> None:
        """Fill in the parameters, and give the ints that they depend on their sizes."""
        table, first = self._interface.module, self._built[0][1]
        self._declare("parameters", [(sizes, each.parameters) for sizes, each in self._built])
        for key in table.get("parameters", ()):
            if option := self._only_if.get(numbered(key, self._built[0][0])[0]):
                table["parameters"][key] += " or None"
                table.setdefault("only_if", {})[key] = option
        names = {
            name: key
            for key in table.get("parameters", ())
            for name in numbered(key, self._built[0][0])
        }
        if first.frozen:
            table["frozen"] = list(dict.fromkeys(names[each] for each in first.frozen))
        if first.tied:
            table["tied"] = first.tied
        self._declare_initial(names, "parameters")

    def declare_buffers(self, changed: Collection[str]) -> None:
        """Fill in the buffers that a call changes, and those that start at random.

        Any other is a constant, which an answer may keep however it likes.
        """
        # A buffer of one layer stands for those of the others, which are numbered differently.
        wanted = {re.sub(r"\.\d+", "", each) for each in (*changed, *self._built[0][1].random)}
        shapes = [
            (sizes, {k: v for k, v in each.buffers.items() if re.sub(r"\.\d+", "", k) in wanted})
            for sizes, each in self._built
        ]
        self._declare("buffers", shapes)
        keys = self._interface.module.get("buffers", ())
        self._declare_initial(
            {n: key for key in keys for n in numbered(key, shapes[0][0])}, "buffers"
        )

    def _build(self, example: Inputs | None) -> list[tuple[Sizes, Built]]:
        """Build the module with many sizes, and with every option that adds a parameter."""
        interface, rng = self._interface, np.random.default_rng(0)
        declared = self._with_named_ints()
        base = conformed(declared, example or any_value(declared, {}, rng, interface.choices))
        names = [n for n, value in sizes_of(declared, base).items() if type(value) is int]
        pool = [n for n in _SIZES if len(names) <= _FEW_INTS or n <= _LARGEST_OF_MANY]

        def built(base: Inputs, enough: int) -> list[tuple[Inputs, Built]]:
            candidates: list[Inputs] = []
            for attempt in range(_MAX_CANDIDATES if names else 1):
                # Later candidates change fewer sizes, in case the constructor refuses most.
                changed = (name for name in names if rng.random() > attempt / _MAX_CANDIDATES)
                changes = {name: int(rng.choice(pool)) for name in changed}
                candidates += filter(None, [resized(declared, base, changes)]) if names else [base]
            found = self._subject.build(candidates, enough)
            if not found:
                cause = f"{interface.names[0]} could not be built: {self._subject.failure}"
                raise Unsuitable(cause, interface.file.definitions[interface.names[0]])
            return [(candidates[each.index], each) for each in found]

        ((base, _),) = built(base, 1)
        for name in list(self._constructor):
            base = self._with_option_settled(name, base)
        return [(sizes_of(declared, given), each) for given, each in built(base, _MODULES_WANTED)]

    def _with_named_ints(self) -> DictType:
        """Return the type of the constructor's arguments, with each int as a size of its own."""

        def named(path: Path, part: Type) -> Type:
            is_free_int = (
                isinstance(part, ScalarType)
                and str(part) == "int"
                and path not in self._interface.choices
            )
            if isinstance(part, ListType):  # The items of a list cannot share a size.
                return with_sizes(lambda size: None if size == slot_name(path) else size, part)
            return ScalarType("int", Tolerance(), slot_name(path)) if is_free_int else part

        fields = self._interface.inputs.fields
        return DictType(
            {n: retyped(named, (n,), fields[n]) for n in self._constructor},
            frozenset(self._constructor),
        )

    def _with_option_settled(self, name: str, base: Inputs) -> Inputs:
        """Deal with an argument that changes what the module holds, and return the new base.

        If it only adds parameters, as `bias` does, those depend on it. Otherwise it is fixed.
        """
        interface = self._interface
        declared, values = interface.inputs.fields[name], interface.choices.get((name,), [])
        if str(declared) == "bool":
            values = [True, False]
        elif isinstance(declared, OrNone):
            values = [base[name], None]
        found = (
            self._subject.build([base | {name: each} for each in values], len(values))
            if values
            else []
        )
        shapes = [
            {k: v.shape for k, v in (each.parameters | each.buffers).items()} for each in found
        ]
        if all(each == shapes[0] for each in shapes):
            return base
        adds = (
            len(values) == len(shapes) == 2
            and not values[1]
            and shapes[1].items() <= shapes[0].items()
        )
        if adds and shapes[0].keys() - shapes[1].keys() <= found[0].parameters.keys():
            self._only_if |= dict.fromkeys(shapes[0].keys() - shapes[1].keys(), name)
            return base | {name: values[0]}
        if isinstance(declared, OrNone):
            interface.inputs.fields[name] = declared.item
        else:
            interface.choices[(name,)] = [base[name]]
        interface.defaults.pop(name, None)
        return base

    def _declare(self, part: str, shapes: Shapes) -> None:
        """Add a type for each tensor to the table, such as "float64 [4 * d, d]"."""
        names = [name for name, value in shapes[0][0].items() if type(value) is int]
        counts = [name for name in names if name in self._constructor]
        fitted = {}
        for key in dict.fromkeys(_key_pattern(name, shapes, counts) for name in shapes[0][1]):
            seen = [
                (sizes, held[each].shape) for sizes, held in shapes for each in numbered(key, sizes)
            ]
            dims = [
                _fit_size(key, [(sizes, shape[axis]) for sizes, shape in seen], names)
                for axis in range(len(seen[0][1]))
            ]
            fitted[key] = f"{self._dtype} [{', '.join(dims)}]"
            self._use_sizes({name for dim in dims for name in names_in(dim)})
        for sizes, held in shapes:
            if held.keys() != {name for key in fitted for name in numbered(key, sizes)}:
                raise Unsuitable(f"cannot tell how the {part} follow from the sizes. {_BY_HAND}")
        if fitted:
            self._interface.module[part] = fitted

    def _use_sizes(self, used: set[str]) -> None:
        """Declare the constructor's ints of these names to be sizes."""
        fields = self._interface.inputs.fields
        known = {*used, *sizes_in(self._interface.inputs)}
        for name, declared in self._with_named_ints().fields.items():
            fields[name] = with_sizes(lambda size: size if size in known else None, declared)

    def _declare_initial(self, keys: dict[str, str], part: str) -> None:
        """Compare the starting values that a statement can give: constants, and given tensors.

        keys: the declared key for each of the first module's tensors.
        """
        first = self._built[0][1]
        fields = self._interface.inputs.fields
        takes_tensors = any("[" in str(fields[name]) for name in self._constructor)
        for name, key in keys.items():
            held = (getattr(each, part).get(name) for _, each in self._built)
            values = np.unique(np.concatenate([each.data.ravel() for each in held if each]))
            if name in first.random or key in self._interface.module.get("initial", ()):
                continue
            if len(values) == 1 or takes_tensors:
                self._interface.module.setdefault("initial", []).append(key)
                start = (
                    f"as {values[0]:g}" if len(values) == 1 else "from the constructor's arguments"
                )
                self._interface.requirements.append(f"`{key}` starts {start}.")


def any_value(
    declared: Type, sizes: Sizes, rng: Generator, choices: Any = None, path: Path = ()
) -> Any:
    """Return an ordinary value of a type. Sizes that `sizes` lacks are 4.

    choices: the possible values of some slots, by their paths.
    """
    if choices and path in choices:
        return choices[path][0]
    match declared:
        case ArrayType(dims=dims):
            shape: list[int] = []
            for dim in (each for each in dims if not each.startswith("...")):
                shape += [4]
                with suppress(ShapeMismatch):
                    shape[-1:] = shape_of((dim,), dict.fromkeys(names_in(dim), 4) | sizes)
            values = rng.uniform(0.1, 1, shape).round(2)
            return values if declared.dtype.startswith("float") else values > 0.3
        case ScalarType(name=name):
            return {"int": 4, "float": 0.5, "bool": True, "str": "a"}.get(name)
        case TupleType(items):
            return [
                any_value(item, sizes, rng, choices, (*path, at)) for at, item in enumerate(items)
            ]
        case DictType(fields):
            return {
                key: any_value(item, sizes, rng, choices, (*path, key))
                for key, item in fields.items()
            }
        case OneOf(items):
            return any_value(items[0], sizes, rng, choices, path)
    item = any_value(declared.item, sizes, rng, choices, path)
    return (
        item
        if isinstance(declared, OrNone)
        else [item, item]
        if isinstance(declared, ListType)
        else {"a": item}
    )


def name_sizes(interface: Interface, drawn: Sequence[Inputs]) -> None:
    """Rename each size in `forward` that equals a constructor argument in all of these inputs.

    For example, `D` becomes `d_model` if the module only runs when the two are equal.
    """
    bound = []
    for inputs in drawn:
        with suppress(DataError):
            bound.append(inputs | sizes_of(interface.inputs, inputs))
    ints = [
        n
        for n in interface.calling.constructor or ()
        if str(interface.inputs.fields.get(n))[:3] == "int"
    ]

    def renamed(size: str) -> str:
        seen = [each for each in bound if size in each and size not in ints]
        return next((n for n in ints if seen and all(e[size] == e.get(n) for e in seen)), size)

    def rename(size: str) -> str:
        return re.sub(r"(?<![.\w])[A-Za-z_]\w*", lambda name: renamed(name[0]), size)

    interface.result = with_sizes(rename, interface.result)
    interface.retype(lambda path, part: part if path else with_sizes(rename, part))


def _key_pattern(name: str, shapes: Shapes, counts: Sequence[str]) -> str:
    """Return a tensor's name, with its layer number replaced by the argument that counts layers.

    For example, "blocks.0.weight" becomes "blocks.{n_layers}.weight". The name is left as it is if
    no argument fits.
    """
    numbers = list(re.finditer(r"(?<=\.)\d+(?=\.|$)", name))
    keys = [f"{name[: n.start()]}{{{count}}}{name[n.end() :]}" for n in numbers for count in counts]
    for key in (*keys, name):
        if all({*numbered(key, sizes)} <= held.keys() for sizes, held in shapes):
            return key
    raise Unsuitable(f"cannot tell when there is a {name}. {_BY_HAND}")


def _fit_size(key: str, seen: Sequence[tuple[Sizes, int]], names: Sequence[str]) -> str:
    """Return the first formula that gives one axis's length in every module.

    key: names the tensor in an error.
    seen: each module's sizes, and the length of the axis in that module.
    """
    for formula in chain([str(seen[0][1])], formulas(names)):
        if follows(formula, seen):
            return formula
    raise Unsuitable(f"cannot tell how the shape of {key} follows from the sizes. {_BY_HAND}")
