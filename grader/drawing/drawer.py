"""Draw the input that a plan asks for, in the styles that the problem's rules accept."""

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
from grader.pack.sizes import Misfit, Sizes, counts, numbered, shape_of
from grader.pack.types import ArrayType, DictType, ListType, OrNone, ScalarType, TupleType, Type

Override = Sequence[Any] | Callable[[Generator, Shape], Any]

_TRIES, _TRIES_WITH_CHANGES = 100, 20  # for one case
_LENGTH = "_length"  # of every list and map
_MOST_SMALL, _MOST_LARGE = 120, 4000  # items of one array
_AXES = range(-4, 4)
_KEYS = "abcdefghijklmnopqrstuvwxyz"


class Drawer:
    def __init__(self, subject: DrawingContext, overrides: Mapping[str, Override]) -> None:
        self._subject = subject
        problem = subject.problem
        self._arguments = [each for each in problem.arguments if not each.is_drawn]
        found = [(a, *each) for a in self._arguments for each in _leaves(a.name, a.type)]
        if unknown := overrides.keys() - {name for _, name, _ in found}:
            known = ", ".join(name for _, name, _ in found if name != _LENGTH)
            raise ValueError(f"{min(unknown)} is no array or scalar of the arguments ({known})")
        # The judge draws a module's parameters, but their sizes are chosen here.
        weights = [each for each in problem.arguments if each.is_drawn and each.name != "dout"]
        held = [leaf for each in weights for leaf in _leaves(each.name, each.type)]
        self._shapes = [_dims(name, leaf) or () for name, leaf in [*(f[1:] for f in found), *held]]
        self._counts = {n for each in weights for n in counts(str(each.type))}  # of layers
        dims = (dim for shape in self._shapes for dim in shape)
        named = [name for dim in dims for name in re.findall(r"(?:\.\.\.)?[A-Za-z_]\w*", dim)]
        named += [_LENGTH for _, name, _ in found if name == _LENGTH]
        self.names = list(dict.fromkeys(named))
        self._slots = {
            name: self._slot(argument, name, leaf, overrides.get(name))
            for argument, name, leaf in found
            if leaf
        }
        self.slots = [slot for slot in self._slots.values() if slot.name not in self.names]
        told = [
            (name, getattr(each, "__code__", None) or repr(each))
            for name, each in overrides.items()
        ]
        self._styles = find_strategy(
            (subject.version, *told), list(self._slots.values()), self._refusal
        )

    def cases(self, plans: Iterable[CasePlan], rng: Generator) -> Iterator[Case]:
        """A plan that no accepted input fits gives no case, nor does one of an undeclared group."""
        seen: set[str] = set()
        refusal = None
        for plan in plans:
            own = np.random.default_rng(rng.integers(1 << 62))  # one case's luck moves no other
            tries = _TRIES_WITH_CHANGES if plan.changes else _TRIES
            for attempt in range(tries if plan.group in self._subject.problem.groups else 0):
                inputs = self._draw(plan, self._styles, own, is_free=attempt > tries // 3)
                key = json.dumps(inputs, default=lambda array: array.tolist())
                if inputs is None or key in seen:
                    continue
                if not (refusal := self._subject.refusal(inputs)):
                    seen.add(key)
                    yield plan.group, plan.name, inputs
                    break
        if refusal and not seen:
            raise nothing_fits(refusal)

    def _slot(
        self, argument: Argument, name: str, leaf: ArrayType | ScalarType, given: Override | None
    ) -> Slot:
        kind, dims = leaf.dtype if isinstance(leaf, ArrayType) else leaf.name, _dims(name, leaf)
        if callable(given):
            return Slot(name, argument, kind, dims, [lambda rng, shape, _: given(rng, shape)])
        if given is not None or (kind == "bool" and dims is None):
            choices = (False, True) if given is None else tuple(given)
            return Slot(name, argument, kind, dims, [one_of(choices)], choices)
        if kind == "int" and name in self.names:
            return Slot(name, argument, kind, dims, [lambda _, __, sizes: sizes[name]])
        if kind == "int" and name in self._counts:
            return Slot(name, argument, kind, dims, [one_of((1, 2, 3))], (1, 2, 3))
        sizes = [each for each in self.names if not each.startswith("...")]
        default = argument.default if name == argument.name else None
        styles = distributions_for(kind, dims is not None, name, default, sizes)
        is_one_axis = kind == "int" and name == argument.name and is_axis(name)
        return Slot(name, argument, kind, dims, styles, _AXES if is_one_axis else ())

    def _refusal(self, plan: CasePlan, styles: Strategy, rng: Generator) -> Refusal | None:
        inputs = self._draw(plan, styles, rng)
        if inputs is None:
            return Refusal(-1, "no sizes fit the types")
        return self._subject.refusal(inputs, must_be_steady=False)

    def _draw(
        self, plan: CasePlan, styles: Strategy, rng: Generator, *, is_free: bool = False
    ) -> Inputs | None:
        """is_free: the plan's scale has not find_strategy the rules, so any small sizes will do."""
        changed = {slot.argument.name for slot in plan.changes}
        # A stream for each, so that two trials that differ in one style are otherwise alike.
        streams = dict(zip(self._slots.values(), rng.spawn(len(self._slots)), strict=True))

        def is_left_out(argument: Argument) -> bool:
            if plan.left_out is not None:
                return argument.name in plan.left_out
            return argument.has_default and argument.name not in changed and rng.random() < 0.5

        def value(name: str, declared: Type) -> Any:
            match declared:
                case OrNone():
                    return None if name == plan.none else value(name, declared.item)
                case ArrayType() | ScalarType():
                    slot = self._slots[name]
                    shape = shape_of(slot.dims or (), sizes)
                    drawn = np.array(styles[slot](streams[slot], shape, sizes))
                    if slot in plan.changes and drawn.size:
                        drawn = np.asarray(plan.changes[slot](rng, drawn))
                    if name in self._counts:
                        sizes[name] = drawn.item()
                    return drawn.item() if slot.dims is None else drawn
                case TupleType():
                    return [value(f"{name}_{i}", item) for i, item in enumerate(declared.items)]
                case DictType():
                    keys = [
                        k
                        for k in declared.fields
                        if k not in declared.optional or rng.random() < 0.5
                    ]
                    return {
                        each: value(f"{name}_{key}", declared.fields[key])
                        for key in keys
                        for each in (numbered(key, sizes) if declared.is_numbered else [key])
                    }
            items = [value(name, declared.item) for _ in range(sizes[_LENGTH])]
            return (
                items if isinstance(declared, ListType) else dict(zip(_KEYS, items, strict=False))
            )

        try:
            sizes = self._sizes(plan, rng, is_free)
            sizes |= {a.name: a.default for a in self._arguments if a.name in self._counts}
            given = [each for each in self._arguments if not is_left_out(each)]
            inputs = {each.name: value(each.name, each.type) for each in given}
        except Misfit:
            return None
        if plan.twins:
            slot, other = plan.twins
            source = inputs.get(other.name, other.argument.default)
            if source is None or (array := inputs.get(slot.name)) is None:
                return None
            is_twin = rng.permutation(array.size).reshape(array.shape) <= array.size // 3
            inputs[slot.name] = np.where(is_twin, source, array)
        return inputs

    def _sizes(self, plan: CasePlan, rng: Generator, is_free: bool) -> Sizes:
        count = len(self.names)
        if plan.scale == "large":
            lengths = rng.integers(6, 12 if is_free else 48, count)
        elif plan.scale == "middling":
            lengths = rng.integers(6, 11, count)
        elif plan.scale == "equal":
            lengths = np.full(count, rng.integers(2, 7) if is_free else 3)
        elif plan.scale == "any" or is_free:
            lengths = rng.integers(2, 9, count)
        else:
            lengths = 2 + (count == 1) * rng.integers(1, 4) + rng.permutation(count) % 5
        sizes: Sizes = dict(zip(self.names, lengths.tolist(), strict=True))
        for name in self.names:
            if name.startswith("..."):
                rank = plan.sizes.get(name, rng.integers(1, 3))
                sizes[name] = tuple(rng.permutation([2, 3, 2])[:rank].tolist())
            else:
                sizes[name] = plan.sizes.get(name, sizes[name])
        most = _MOST_LARGE if plan.scale in ("middling", "large") else _MOST_SMALL
        for dims in self._shapes:
            while math.prod(shape_of(dims, sizes)) > most:
                words = re.findall(r"[\w.]+", " ".join(dims))
                own = [w for w in words if type(sizes.get(w)) is int and w not in plan.sizes]
                if not own or sizes[longest := max(own, key=sizes.__getitem__)] <= 2:
                    break
                sizes[longest] = sizes[longest] * 3 // 4
        return sizes


def _leaves(name: str, declared: Type) -> Iterator[tuple[str, ArrayType | ScalarType | None]]:
    """Each array and scalar, and `_LENGTH` for each list or map."""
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
    """With a name for every size. Each bare `...` gets the same one, which is always allowed."""
    if not isinstance(leaf, ArrayType):
        return None
    word = re.sub(r"\W", "_", name)
    names = ({"*": f"_{word}_{axis}", "...": "..._"}.get(d, d) for axis, d in enumerate(leaf.dims))
    return tuple(names)
