"""Turn plans into cases, by drawing inputs until the problem accepts one."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from grader.drawing.context import DrawingContext, Refusal
from grader.drawing.distributions import Shape, distributions_for, is_axis, one_of
from grader.drawing.plans import CasePlan, Slot
from grader.drawing.strategy_search import Strategy, find_strategy, nothing_fits
from grader.generating import Case, Inputs
from grader.pack.arguments import Argument
from grader.pack.sizes import ShapeMismatch, Sizes, counts, numbered, shape_of
from grader.pack.types import ArrayType, DictType, ListType, OrNone, ScalarType, TupleType, Type

# How an author wants a slot drawn: a list of choices, or a function of `rng` and a shape.
Override = Sequence[Any] | Callable[[Generator, Shape], Any]

# Inputs to draw for one plan before it is dropped. More are slower, and fewer lose cases of
# problems with tight constraints. A plan that changes values gets fewer, since the rules may forbid
# the change itself.
_TRIES = 100
_TRIES_WITH_CHANGES = 20
# Sizes shrink until no array has more entries than this. Larger arrays are harder to read and
# slower to grade. Smaller ones leave the sizes less varied.
_MAX_ENTRIES_SMALL = 120
_MAX_ENTRIES_LARGE = 4000  # at the scales "medium" and "large"
_LENGTH = "_length"  # the name of the size that all lists and maps have as their length
_AXES = range(-4, 4)  # the values to try for an argument such as `dim`
_MAP_KEYS = "abcdefghijklmnopqrstuvwxyz"


class Drawer:
    """Draws the inputs of one problem. Making one runs the search for a strategy.

    size_names: the named sizes in the arguments' shapes, such as `N` and `...batch`.
    slots: the slots that a plan may change, which are all but those that hold a size.
    """

    def __init__(self, context: DrawingContext, overrides: Mapping[str, Override]) -> None:
        self._context = context
        problem = context.problem
        # `is_drawn` marks what the judge draws by itself, such as a module's parameters.
        self._arguments = [each for each in problem.arguments if not each.is_drawn]
        leaves = [
            (argument, name, leaf)
            for argument in self._arguments
            for name, leaf in _leaves(argument.name, argument.type)
        ]
        if unknown := overrides.keys() - {name for _, name, _ in leaves}:
            known = ", ".join(name for _, name, _ in leaves if name != _LENGTH)
            raise ValueError(f"{min(unknown)} is no array or scalar of the arguments ({known})")

        # The judge draws a module's parameters, but their sizes are chosen here.
        weights = [each for each in problem.arguments if each.is_drawn and each.name != "dout"]
        self._shapes = [_dims(name, leaf) or () for _, name, leaf in leaves]
        for each in weights:
            self._shapes += [
                _dims(name, leaf) or () for name, leaf in _leaves(each.name, each.type)
            ]
        # The arguments that count layers, such as `n_layers` in "blocks.{n_layers}.weight".
        self._layer_counts = {name for each in weights for name in counts(str(each.type))}

        dims = (dim for shape in self._shapes for dim in shape)
        named = [name for dim in dims for name in re.findall(r"(?:\.\.\.)?[A-Za-z_]\w*", dim)]
        named += [_LENGTH for _, name, _ in leaves if name == _LENGTH]
        self.size_names = list(dict.fromkeys(named))
        self._slots = {
            name: self._slot(argument, name, leaf, overrides.get(name))
            for argument, name, leaf in leaves
            if leaf
        }
        self.slots = [slot for slot in self._slots.values() if slot.name not in self.size_names]

        # A lambda is a new object on each call of the generator, so its code identifies it.
        override_keys = [
            (name, getattr(each, "__code__", None) or repr(each))
            for name, each in overrides.items()
        ]
        self._strategy = find_strategy(
            (context.version, *override_keys), list(self._slots.values()), self._trial
        )

    def cases(self, plans: Iterable[CasePlan], rng: Generator) -> Iterator[Case]:
        """Yield a case for each plan, with no input repeated.

        A plan is skipped if the problem does not declare its group, or if no input for it is
        accepted. Raises `Undrawable` if every input is refused.
        """
        seen: set[str] = set()
        refusal = None
        for plan in plans:
            # Each plan has its own stream, so that its retries do not change the later cases.
            plan_rng = np.random.default_rng(rng.integers(1 << 62))
            if plan.group not in self._context.problem.groups:
                continue
            tries = _TRIES_WITH_CHANGES if plan.changes else _TRIES
            for attempt in range(tries):
                inputs = self._draw(plan, self._strategy, plan_rng, is_relaxed=attempt > tries // 3)
                key = json.dumps(inputs, default=lambda array: array.tolist())
                if inputs is None or key in seen:
                    continue
                if not (refusal := self._context.refusal(inputs)):
                    seen.add(key)
                    yield plan.group, plan.name, inputs
                    break
        if refusal and not seen:
            raise nothing_fits(refusal)

    def _slot(
        self, argument: Argument, name: str, leaf: ArrayType | ScalarType, override: Override | None
    ) -> Slot:
        """Return the slot for an array or a scalar, with the distributions that it may take."""
        kind = leaf.dtype if isinstance(leaf, ArrayType) else leaf.name
        dims = _dims(name, leaf)
        if callable(override):
            return Slot(name, argument, kind, dims, [lambda rng, shape, _: override(rng, shape)])
        if override is not None or (kind == "bool" and dims is None):
            choices = (False, True) if override is None else tuple(override)
            return Slot(name, argument, kind, dims, [one_of(choices)], choices)
        if kind == "int" and name in self.size_names:  # The argument is itself a size.
            return Slot(name, argument, kind, dims, [lambda _, __, sizes: sizes[name]])
        if kind == "int" and name in self._layer_counts:
            return Slot(name, argument, kind, dims, [one_of((1, 2, 3))], (1, 2, 3))
        size_names = [each for each in self.size_names if not each.startswith("...")]
        default = argument.default if name == argument.name else None
        distributions = distributions_for(kind, dims is not None, name, default, size_names)
        is_one_axis = kind == "int" and name == argument.name and is_axis(name)
        return Slot(name, argument, kind, dims, distributions, _AXES if is_one_axis else ())

    def _trial(self, plan: CasePlan, strategy: Strategy, rng: Generator) -> Refusal | None:
        """Draw one input for the strategy search. Return why it is refused, or None."""
        inputs = self._draw(plan, strategy, rng)
        if inputs is None:
            return Refusal(-1, "no sizes fit the types")
        return self._context.refusal(inputs, must_be_stable=False)

    def _draw(
        self, plan: CasePlan, strategy: Strategy, rng: Generator, *, is_relaxed: bool = False
    ) -> Inputs | None:
        """Draw one input for a plan, without checking it. Return None if the plan cannot be met.

        is_relaxed: choose the sizes more freely, because the plan's own keep being refused.
        """
        changed = {slot.argument.name for slot in plan.changes}
        # Each slot has its own stream, so that two trials that differ in one distribution draw the
        # same values for the other slots.
        streams = dict(zip(self._slots.values(), rng.spawn(len(self._slots)), strict=True))

        def is_left_out(argument: Argument) -> bool:
            if plan.left_out is not None:
                return argument.name in plan.left_out
            return argument.has_default and argument.name not in changed and rng.random() < 0.5

        def value(name: str, declared: Type) -> Any:
            """Draw a value of this type. `name` is that of its slot, or the prefix of its slots."""
            match declared:
                case OrNone():
                    return None if name == plan.passed_as_none else value(name, declared.item)
                case ArrayType() | ScalarType():
                    slot = self._slots[name]
                    shape = shape_of(slot.dims or (), sizes)
                    drawn = np.array(strategy[slot](streams[slot], shape, sizes))
                    if slot in plan.changes and drawn.size:
                        drawn = np.asarray(plan.changes[slot](rng, drawn))
                    if name in self._layer_counts:
                        sizes[name] = drawn.item()
                    return drawn.item() if slot.dims is None else drawn
                case TupleType():
                    return [value(f"{name}_{i}", item) for i, item in enumerate(declared.items)]
                case DictType():
                    keys = [
                        key
                        for key in declared.fields
                        if key not in declared.optional or rng.random() < 0.5
                    ]
                    return {
                        each: value(f"{name}_{key}", declared.fields[key])
                        for key in keys
                        for each in (numbered(key, sizes) if declared.is_numbered else [key])
                    }
            # Only lists and maps are left.
            items = [value(name, declared.item) for _ in range(sizes[_LENGTH])]
            if isinstance(declared, ListType):
                return items
            return dict(zip(_MAP_KEYS, items, strict=False))

        try:
            sizes = self._sizes(plan, rng, is_relaxed)
            # A layer count has its default, unless `value` draws another.
            sizes |= {a.name: a.default for a in self._arguments if a.name in self._layer_counts}
            given = [each for each in self._arguments if not is_left_out(each)]
            inputs = {each.name: value(each.name, each.type) for each in given}
        except ShapeMismatch:
            return None
        if plan.shared_entries:
            slot, other = plan.shared_entries
            source = inputs.get(other.name, other.argument.default)
            if source is None or (array := inputs.get(slot.name)) is None:
                return None
            is_copied = rng.permutation(array.size).reshape(array.shape) <= array.size // 3
            inputs[slot.name] = np.where(is_copied, source, array)
        return inputs

    def _sizes(self, plan: CasePlan, rng: Generator, is_relaxed: bool) -> Sizes:
        """Choose a length for each named size, and a tuple of lengths for each `...`."""
        count = len(self.size_names)
        if plan.scale == "large":
            lengths = rng.integers(6, 12 if is_relaxed else 48, count)
        elif plan.scale == "medium":
            lengths = rng.integers(6, 11, count)
        elif plan.scale == "equal":
            lengths = np.full(count, rng.integers(2, 7) if is_relaxed else 3)
        elif plan.scale == "any" or is_relaxed:
            lengths = rng.integers(2, 9, count)
        else:
            # Up to five sizes all differ, so that mixing up two axes fails. A lone size would
            # always be 2, so it gets an offset. That is drawn even if unused: stored cases depend
            # on the order of the draws.
            offset = int(rng.integers(1, 4))
            shortest = 2 + offset if count == 1 else 2
            lengths = shortest + rng.permutation(count) % 5
        sizes: Sizes = dict(zip(self.size_names, lengths.tolist(), strict=True))
        for name in self.size_names:
            if name.startswith("..."):
                rank = plan.sizes.get(name, rng.integers(1, 3))
                sizes[name] = tuple(rng.permutation([2, 3, 2])[:rank].tolist())
            else:
                sizes[name] = plan.sizes.get(name, sizes[name])
        is_large = plan.scale in ("medium", "large")
        max_entries = _MAX_ENTRIES_LARGE if is_large else _MAX_ENTRIES_SMALL
        for dims in self._shapes:
            # Shrink the longest size that the plan has not fixed, until the array is small enough.
            while math.prod(shape_of(dims, sizes)) > max_entries:
                words = re.findall(r"[\w.]+", " ".join(dims))
                free = [w for w in words if type(sizes.get(w)) is int and w not in plan.sizes]
                if not free:
                    break
                longest = max(free, key=sizes.__getitem__)
                if sizes[longest] <= 2:
                    break
                sizes[longest] = sizes[longest] * 3 // 4
        return sizes


def _leaves(name: str, declared: Type) -> Iterator[tuple[str, ArrayType | ScalarType | None]]:
    """Yield the name and type of each array and scalar, and `(_LENGTH, None)` for a list or map."""
    match declared:
        case ArrayType() | ScalarType():
            yield name, declared
        case TupleType():
            for index, item in enumerate(declared.items):
                yield from _leaves(f"{name}_{index}", item)
        case DictType():
            for key, item in declared.fields.items():
                yield from _leaves(f"{name}_{key}", item)
        case _:
            if not isinstance(declared, OrNone):
                yield _LENGTH, None
            yield from _leaves(name, declared.item)


def _dims(name: str, leaf: ArrayType | ScalarType | None) -> tuple[str, ...] | None:
    """Return an array's sizes, with a name for each unnamed one. Return None for a scalar.

    Each `*` gets a name of its own. All bare `...` share one name, which the types always allow.
    """
    if not isinstance(leaf, ArrayType):
        return None
    word = re.sub(r"\W", "_", name)
    return tuple(
        {"*": f"_{word}_{axis}", "...": "..._"}.get(dim, dim) for axis, dim in enumerate(leaf.dims)
    )
