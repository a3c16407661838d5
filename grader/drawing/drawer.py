"""Turn plans into cases, by drawing inputs until the problem accepts one."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from grader.drawing.context import TOO_SLOW, DrawingContext, Refusal
from grader.drawing.distributions import Shape, distributions_for, is_axis, one_of
from grader.drawing.examples import FromExample, shape_like, with_fallbacks
from grader.drawing.plans import CasePlan
from grader.drawing.sizing import Sizer
from grader.drawing.slots import Leaf, Slot, as_leaf, keys_for, parts_of, slot_name, values_in
from grader.drawing.strategy_search import Strategy, find_strategy, nothing_fits
from grader.generating import Case, Inputs
from grader.model.values import Path, plain
from grader.pack.arguments import Argument
from grader.pack.data import alternative_for, typed
from grader.pack.sizes import ShapeMismatch, Sizes, counts, names_in, shape_of
from grader.pack.types import (
    ArrayType,
    DictType,
    ListType,
    MapType,
    OneOf,
    OrNone,
    ScalarType,
    TupleType,
    Type,
)

# How an author wants a slot drawn: a list of choices, or a function of `rng` and a shape.
Override = Sequence[Any] | Callable[[Generator, Shape], Any]

# Inputs to draw for one plan before it is dropped. More are slower, and fewer lose cases of
# problems with tight constraints. A plan that changes values gets fewer, since the rules may forbid
# the change itself.
_TRIES = 100
_TRIES_WITH_CHANGES = 20
_TRIES_WITH_EXAMPLES = 24  # These go further, since the later ones are close to an example.
# After this share of a plan's tries, sizes are chosen in another way: more freely or, if there are
# examples, near an example's. After the second share, values stay near an example's too.
_FREE_SHARE = 1 / 3
_NEW_VALUES_SHARE = 0.8
_LENGTH = "_length"  # the name of the size that lists and maps have, unless they declare one
_AXES = range(-4, 4)  # the values to try for an argument such as `dim`
_MAP_KEYS = "abcdefghijklmnopqrstuvwxyz"


class _Example(NamedTuple):
    inputs: Inputs  # with NumPy arrays for tensors
    sizes: Sizes


class Drawer:
    """Draws the inputs of one problem. Making one runs the search for a strategy.

    examples: inputs that the reference accepts, as in `cases.json`.
    size_names: the named sizes in the arguments' types, such as `N` and `...batch`.
    slots: the slots that a plan may change, which are all but those that hold a size.
    """

    def __init__(
        self, context: DrawingContext, examples: Sequence[Inputs], overrides: Mapping[str, Override]
    ) -> None:
        problem = context.problem
        # A driver may rely on the fixed seed of each case, which would look like randomness here.
        is_unchecked = context.has_driver and not examples
        self._context = replace(context, reference=None) if is_unchecked else context
        # `is_drawn` marks what the judge draws by itself, such as a module's parameters.
        self._arguments = [each for each in problem.arguments if not each.is_drawn]
        self._examples = [self._typed_example(each) for each in examples]
        parts = [(a, *part) for a in self._arguments for part in parts_of((a.name,), a.type)]
        leaves = [(a, path, leaf) for a, path, leaf in parts if isinstance(leaf, Leaf)]
        if unknown := overrides.keys() - (known := [slot_name(path) for _, path, _ in leaves]):
            cause = f"{min(unknown)} is no array or scalar of the arguments ({', '.join(known)})"
            raise ValueError(cause)

        # The judge draws a module's parameters, but their sizes are chosen here.
        weights = [each for each in problem.arguments if each.is_drawn and each.name != "dout"]
        shapes = [self._sizes_of(path, part) for _, path, part in parts]
        shapes += [self._sizes_of(*part) for a in weights for part in parts_of((a.name,), a.type)]
        # The arguments that count layers, such as `n_layers` in "blocks.{n_layers}.weight".
        self._layer_counts = {name for each in weights for name in counts(str(each.type))}
        named = (name for shape in shapes for dim in shape for name in names_in(dim))
        self.size_names = list(dict.fromkeys(named))
        self._shapes = shapes
        self._sizer = Sizer(self.size_names, shapes)

        self._seen: dict[tuple[Path, Leaf], list[Any]] = defaultdict(list)
        for example in self._examples:
            for each in self._arguments:
                value = example.inputs.get(each.name, plain(each.default))
                for path, leaf, item in values_in((each.name,), each.type, value):
                    self._seen[path, leaf].append(item)
        self._slots = {
            (path, leaf): self._slot(argument, path, leaf, overrides.get(slot_name(path)))
            for argument, path, leaf in leaves
        }
        self.slots = [slot for slot in self._slots.values() if slot.kind != "size"]

        # A lambda is a new object on each call of the generator, so its code identifies it.
        override_keys = [
            (name, getattr(each, "__code__", None) or repr(each))
            for name, each in overrides.items()
        ]
        if self._examples:
            self._context = self._context.with_time_limit(self._examples[0].inputs)
        self._strategy = find_strategy(
            (context.version, repr(examples), *override_keys),
            list(self._slots.values()),
            self._trial,
            has_examples=bool(examples),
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
            if plan.is_like_an_example and not self._examples:
                continue
            tries = _TRIES_WITH_CHANGES if plan.changes else _TRIES
            tries = _TRIES_WITH_EXAMPLES if self._examples else tries
            least_progress = 0.0
            for attempt in range(tries):
                progress = max(attempt / tries, least_progress)
                inputs = self._draw(plan, self._strategy, plan_rng, progress)
                key = json.dumps(inputs, default=lambda array: array.tolist())
                if inputs is None or key in seen:
                    continue
                inputs = self._context.with_upstream(inputs, plan_rng)
                if not (refusal := self._context.refusal(inputs)):
                    seen.add(key)
                    yield plan.group, plan.name, inputs
                    break
                if refusal is TOO_SLOW:  # Such tries are costly, so the next is the last.
                    if least_progress:
                        break
                    least_progress = _NEW_VALUES_SHARE
        if refusal and not seen:
            raise nothing_fits(refusal)

    def _typed_example(self, data: Inputs) -> _Example:
        sizes: Sizes = {}
        inputs = {}
        for each in self._arguments:
            if each.name in data:
                inputs[each.name] = plain(typed(each.type, data[each.name], (each.name,), sizes))
            if type(value := inputs.get(each.name, each.default)) is int:
                sizes.setdefault(each.name, value)  # An int may be a size of its own name.
        return _Example(inputs, sizes)

    def _sizes_of(self, path: Path, part: Type) -> tuple[str, ...]:
        """Return the sizes that must be chosen for one part of a type.

        Without examples, each `*` gets a name of its own, and all bare `...` share one name, which
        the types always allow. With examples, such sizes are those of an example.
        """
        match part:
            case ScalarType(size=str(size)) | ListType(length=str(size)):
                return (size,)
            case ArrayType(dims=dims) if self._examples:
                return tuple(dim for dim in dims if dim != "*" and not dim.startswith("..."))
            case ArrayType(dims=dims):
                word = re.sub(r"\W", "_", slot_name(path))
                unnamed = ({"*": f"_{word}_{axis}", "...": "..._"} for axis in range(len(dims)))
                return tuple(names.get(dim, dim) for names, dim in zip(unnamed, dims, strict=True))
            case ListType() | MapType() if not self._examples:
                return (_LENGTH,)
        return ()

    def _slot(self, argument: Argument, path: Path, leaf: Leaf, override: Override | None) -> Slot:
        """Return the slot for an array or a scalar, with the distributions that it may take."""
        name, seen = slot_name(path), self._seen[path, leaf]
        kind, dims = leaf.dtype if isinstance(leaf, ArrayType) else leaf.name, None
        if isinstance(leaf, ArrayType):
            dims = leaf.dims if self._examples else self._sizes_of(path, leaf)
        if callable(override):
            return Slot(name, argument, kind, dims, [lambda rng, shape, _: override(rng, shape)])
        if override is not None or (kind == "bool" and dims is None):
            choices = (False, True) if override is None else tuple(override)
            given = [FromExample(lambda _, like: like, seen)] if seen else []
            return Slot(name, argument, kind, dims, [one_of(choices), *given], choices)
        if kind == "int" and name in self._layer_counts and name not in self.size_names:
            return Slot(name, argument, kind, dims, [one_of((1, 2, 3))], (1, 2, 3))
        own_name = name if kind == "int" and name in self.size_names else None
        if size := getattr(leaf, "size", None) or own_name:
            return Slot(name, argument, "size", dims, [lambda _, __, s: shape_of((size,), s)[0]])
        size_names = [each for each in self.size_names if not each.startswith("...")]
        longer = (each for each in self._shapes if dims and each[: len(dims)] == dims)
        beside = [n for each in longer for n in each[len(dims or ()) :][:1] if n in size_names]
        default = argument.default if name == argument.name else None
        distributions = distributions_for(kind, dims is not None, name, default, size_names, beside)
        if seen:
            is_word = kind == "str" and not any(" " in text for text in seen)
            kind = "word" if is_word else kind
            distributions = with_fallbacks(distributions, kind, seen, default)
        is_one_axis = kind == "int" and name == argument.name and is_axis(name)
        is_one_axis = is_one_axis and all(each in _AXES for each in seen)
        return Slot(name, argument, kind, dims, distributions, _AXES if is_one_axis else ())

    def _trial(self, plan: CasePlan, strategy: Strategy, rng: Generator) -> Refusal | None:
        """Draw one input for the strategy search. Return why it is refused, or None."""
        inputs = self._draw(plan, strategy, rng, None if self._examples else 0)
        if inputs is None:
            return Refusal(-1, "no sizes fit the types")
        inputs = self._context.with_upstream(inputs, rng)
        return self._context.refusal(inputs, must_be_stable=False)

    def _draw(
        self, plan: CasePlan, strategy: Strategy, rng: Generator, progress: float | None
    ) -> Inputs | None:
        """Draw one input for a plan, without checking it. Return None if the plan cannot be met.

        progress: the share of the plan's tries that have been refused. None keeps an example's
            sizes and ints, so that only the distributions of the other values are on trial.
        """
        changed = {slot.argument.name for slot in plan.changes}
        example, caution, is_close = None, 0.0, plan.is_like_an_example
        # Each slot has its own stream, so that two trials that differ in one distribution draw the
        # same values for the other slots.
        streams = dict(zip(self._slots.values(), rng.spawn(len(self._slots)), strict=True))
        if self._examples:
            # Prefer an example that passes the arguments which the plan is about.
            fitting = [each for each in self._examples if changed <= each.inputs.keys()]
            example = (fitting or self._examples)[int(rng.integers(len(fitting or self._examples)))]
            caution = 1 if progress is None else max(progress, _FREE_SHARE * is_close)
            is_close = is_close or (progress or 0) >= _NEW_VALUES_SHARE
        try:
            if example and caution >= _FREE_SHARE:
                sizes = self._sizer.near(plan, rng, example.sizes, caution)
            else:
                is_relaxed = (
                    bool(example and plan.scale == "large") or (progress or 0) > _FREE_SHARE
                )
                sizes = self._sizer.free(plan, rng, is_relaxed=is_relaxed)
            # A layer count has its default, unless another is drawn.
            counted = (a for a in self._arguments if a.name in self._layer_counts)
            sizes = {each.name: each.default for each in counted} | sizes
            drawing = _Drawing(plan, strategy, self._slots, streams, rng, sizes, caution, is_close)
            inputs = {}
            for each in self._arguments:
                if not drawing.is_left_out(each, changed, example):
                    like = example and example.inputs.get(each.name, self._any_value_of(each))
                    inputs[each.name] = drawing.value((each.name,), each.type, like)
                    if each.name in self._layer_counts:
                        sizes[each.name] = inputs[each.name]
        except ShapeMismatch:
            return None
        return _with_shared_entries(plan, inputs, rng)

    def _any_value_of(self, argument: Argument) -> Any:
        """Return an argument's default or, if that is None, its value in some example."""
        given = (each.inputs.get(argument.name) for each in self._examples)
        values = (plain(argument.default), *given)
        return next((value for value in values if value is not None), None)


@dataclass
class _Drawing:
    """Draws the values of one input, once its sizes are chosen.

    caution: the chance that an int keeps the example's value.
    is_close: whether every value is to stay close to the example's.
    """

    plan: CasePlan
    strategy: Strategy
    slots: Mapping[tuple[Path, Leaf], Slot]
    streams: Mapping[Slot, Generator]
    rng: Generator
    sizes: Sizes
    caution: float
    is_close: bool

    def is_left_out(self, argument: Argument, changed: set[str], example: _Example | None) -> bool:
        if example and self.caution == 1:
            return argument.has_default and argument.name not in example.inputs
        if self.plan.left_out is not None:
            return argument.name in self.plan.left_out
        return argument.has_default and argument.name not in changed and self.rng.random() < 0.5

    def value(self, path: Path, declared: Type, like: Any) -> Any:
        """Draw a value of this type. `like` is the example's value, or None if there is none."""
        if leaf := as_leaf(declared):
            drawn = self._leaf(self.slots[path, leaf], like)
            return drawn if isinstance(declared, ArrayType) else drawn.tolist()
        match declared:
            case OrNone(item):
                has_examples = len(path) > 1 and self._has_examples(path)
                is_none = path == (self.plan.passed_as_none,) or str(item) == "None"
                is_none = is_none or (like is None and has_examples)
                return None if is_none else self.value(path, item, like)
            case OneOf(items):
                if like is None:
                    return self.value(path, items[int(self.rng.integers(len(items)))], like)
                return self.value(path, alternative_for(declared, like), like)
            case TupleType(items):
                pairs = enumerate(zip(items, like or [None] * len(items), strict=True))
                return [self.value((*path, index), *pair) for index, pair in pairs]
            case DictType():
                return self._dict(path, declared, like)
            case MapType(item):
                like = dict.fromkeys(_MAP_KEYS[: self._length()]) if like is None else like
                return {key: self.value(path, item, each) for key, each in like.items()}
        assert isinstance(declared, ListType)
        if declared.length:
            (length,) = shape_of((declared.length,), self.sizes)
        else:
            length = self._length() if like is None else len(like)
        like = like or [None]
        return [self.value(path, declared.item, like[i % len(like)]) for i in range(length)]

    def _length(self) -> int:
        """Return the length of a list or a map that neither its type nor an example settles."""
        return int(self.sizes.get(_LENGTH, 2))

    def _has_examples(self, path: Path) -> bool:
        slots = (slot for (at, _), slot in self.slots.items() if at[: len(path)] == path)
        return any(isinstance(slot.distributions[-1], FromExample) for slot in slots)

    def _dict(self, path: Path, declared: DictType, like: Any) -> dict[str, Any]:
        """Draw a dict. It has the same optional keys as the example, or a random half of them."""
        keys = [
            key
            for key in declared.fields
            if key not in declared.optional
            or (self.rng.random() < 0.5 if like is None else key in like)
        ]
        return {
            each: self.value((*path, key), declared.fields[key], (like or {}).get(each))
            for key in keys
            for each in keys_for(declared, key, self.sizes)
        }

    def _leaf(self, slot: Slot, like: Any) -> Any:
        """Draw one slot's value as an array, and make the plan's change to it."""
        distribution, stream = self.strategy[slot], self.streams[slot]
        as_given = slot.distributions[-1]
        if isinstance(as_given, FromExample):
            like = as_given.seen[0] if like is None else like
            is_setting = slot.dims is None and slot.kind in ("int", "bool")
            if is_setting and stream.random() < self.caution:
                distribution = as_given
            elif self.is_close and not slot.choices:
                distribution = slot.distributions[-2]
        dims = slot.dims or ()
        shape = (
            shape_of(dims, self.sizes)
            if like is None
            else shape_like(dims, self.sizes, np.shape(like))
        )
        if isinstance(distribution, FromExample):
            drawn = np.array(distribution(stream, shape, self.sizes, like))
        else:
            drawn = np.array(distribution(stream, shape, self.sizes))
        if slot in self.plan.changes and drawn.size:
            drawn = np.asarray(self.plan.changes[slot](self.rng, drawn))
        return drawn


def _with_shared_entries(plan: CasePlan, inputs: Inputs, rng: Generator) -> Inputs | None:
    """Copy some entries of one argument into another, if the plan asks for that."""
    if not plan.shared_entries:
        return inputs
    slot, other = plan.shared_entries
    source, target = inputs.get(other.name, other.argument.default), inputs.get(slot.name)
    if source is None or target is None or np.shape(source) not in ((), np.shape(target)):
        return None
    size = np.size(target)
    is_copied = rng.permutation(size).reshape(np.shape(target)) <= size // 3
    shared: Any = np.where(is_copied, np.asarray(source), np.asarray(target))
    return inputs | {slot.name: shared.tolist() if isinstance(target, list) else shared}
