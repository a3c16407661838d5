"""Plan the drawn cases: which sizes each one has, what it leaves out, and how its values change.

A plan is only a request. `Drawer.cases` drops any for which it finds no acceptable input.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from numpy.random import Generator
from numpy.typing import NDArray

from grader.drawing.slots import Slot, as_leaf
from grader.model import variations
from grader.model.variations import Change
from grader.pack.types import OrNone

GROUPS = ("sizes", "zeros and ties", "options", "magnitudes", "random")
PLAIN_GROUPS = ("sizes", "random")  # the groups whose arrays are left as they were drawn
# For each kind of float, the largest power of ten by which "magnitudes" cases scale a value, up or
# down. A larger one risks overflow in right answers. A smaller one misses unstable wrong ones.
_MAX_POWER = {"float64": 8, "float32": 4, "float16": 1, "float": 4}
# The same limit where just one slot is scaled or shifted, while the others stay ordinary.
_MAX_POWER_OF_ONE_SLOT = 3


@dataclass(frozen=True)
class CasePlan:
    """What one drawn case should test.

    group, name: those of the case.
    scale: how to choose the sizes that `sizes` does not fix. See `Sizer`.
    sizes: fixed sizes, by name. For a `...`, the number of axes that it stands for.
    changes: what to do to each slot's value once it is drawn.
    left_out: the arguments to leave to their defaults. With None, they are picked at random.
    passed_as_none: the name of an argument to pass as None.
    shared_entries: an array, and the slot from which about a third of its entries are copied.
    is_like_an_example: keep the values close to an example's. Without examples, there is no case.
    """

    group: str
    name: str
    scale: Literal["unequal", "equal", "any", "medium", "large"] = "unequal"
    sizes: Mapping[str, Any] = field(default_factory=dict)
    changes: Mapping[Slot, Change] = field(default_factory=dict)
    left_out: frozenset[str] | None = None
    passed_as_none: str = ""
    shared_entries: tuple[Slot, Slot] | None = None
    is_like_an_example: bool = False


def for_stored(slots: Sequence[Slot], size_names: Sequence[str]) -> Iterator[CasePlan]:
    """Yield the plans of the stored cases.

    size_names: the named sizes in the arguments' shapes, such as `N` and `...batch`.
    """
    yield from _sizes(size_names)
    yield from _divisible_sizes(slots, size_names)
    yield from _zeros_and_ties(slots)
    yield from _shared_entries(slots)
    yield from _options(slots)
    yield from _magnitudes(slots)
    yield from [CasePlan("random", "random", "any")] * 6
    yield from [CasePlan("random", "like-an-example", "any", is_like_an_example=True)] * 4


def for_fresh() -> Iterator[CasePlan]:
    """Yield the plans of the fresh cases: four small, two large, and two like an example."""
    yield from [CasePlan("random", "fresh", "any")] * 4
    yield from [CasePlan("random", "large", "large")] * 2
    yield from [CasePlan("random", "fresh", "any", is_like_an_example=True)] * 2


def _sizes(size_names: Sequence[str]) -> Iterator[CasePlan]:
    """Yield plans with unequal sizes, equal sizes, sizes of 1, and 0 to 3 axes for a `...`."""
    single = [name for name in size_names if not name.startswith("...")]
    variadic = [name for name in size_names if name.startswith("...")]
    yield from [CasePlan("sizes", "ordinary", sizes=dict.fromkeys(variadic, 1))] * 3
    if len(single) > 1:
        yield CasePlan("sizes", "equal-sizes", "equal")
        for name in single:
            yield CasePlan("sizes", f"{name.strip('_')}-is-one", sizes={name: 1})
    if single:
        yield CasePlan("sizes", "sizes-of-one", sizes=dict.fromkeys(single, 1))
    if variadic:
        for rank in (0, 2, 3):
            yield CasePlan("sizes", f"{rank}-further-axes", sizes=dict.fromkeys(variadic, rank))


def _divisible_sizes(slots: Sequence[Slot], size_names: Sequence[str]) -> Iterator[CasePlan]:
    """Yield plans in which one size is 6, and the int arguments are 2 or 3.

    An int may split a size into heads or groups. Few other small sizes would give several parts
    with several entries each.
    """
    ints = [slot for slot in slots if slot.kind == "int" and not slot.choices]
    if not ints:
        return
    for name in size_names:
        if not name.startswith("..."):
            changes = dict.fromkeys(ints, _two_or_three)
            yield CasePlan("sizes", f"{name.strip('_')}-is-six", sizes={name: 6}, changes=changes)


def _zeros_and_ties(slots: Sequence[Slot]) -> Iterator[CasePlan]:
    """Yield plans that give a slot special values: zeros, equal entries, empty text and so on."""
    for slot in slots:
        if slot.choices or slot.kind in ("word", "None"):
            continue
        changes: dict[str, Change] = {}
        if slot.kind == "str":
            changes["empty"] = partial(_constant, "")
            changes["odd-spaces"] = lambda _, text: " " + str(text).replace(" ", "  ", 1) + "\n"
            changes["twice"] = lambda _, text: f"{text} {text}"
        else:
            changes["zero"] = variations.zeroed
        if slot.dims is None and slot.kind in ("int", "float"):
            changes |= {"one": partial(_constant, 1), "negated": lambda _, value: -value}
        if slot.dims:
            changes |= {
                "some-zeros": variations.with_some_zeros,
                "ties": variations.with_ties,
                "all-equal": variations.all_equal,
            }
        if slot.dims and len(slot.dims) > 1:
            changes |= {
                "zero-row": variations.with_zero_row,
                "equal-rows": variations.with_equal_rows,
            }
        for name, change in changes.items():
            yield _changing("zeros and ties", f"{slot.name}-{name}", {slot: change})
    # A wrong default for an epsilon may show only where everything that is added to it is zero.
    floats = [slot for slot in slots if slot.dims and slot.kind in _MAX_POWER]
    if len(floats) <= 2:  # The plans above already zero all but one.
        return
    for slot in floats:
        zeros: dict[Slot, Change] = {each: variations.zeroed for each in floats if each is not slot}
        name = f"all-but-{slot.name}-zero"
        yield CasePlan("zeros and ties", name, changes=zeros, left_out=_optional_scalars(slots))


def _optional_scalars(slots: Sequence[Slot]) -> frozenset[str]:
    """Return the names of the arguments that have a default and hold a scalar."""
    return frozenset(s.argument.name for s in slots if s.argument.has_default and s.dims is None)


def _shared_entries(slots: Sequence[Slot]) -> Iterator[CasePlan]:
    """Yield plans in which some entries of an array equal another argument.

    For example, a label equals `ignore_index`, a value lies on a threshold, or a prediction equals
    its target. The other argument is a scalar of the same kind, or the first array of the same
    type.
    """
    whole = [slot for slot in slots if _is_whole_argument(slot) and not slot.choices]
    for slot in (each for each in whole if each.dims):
        first_alike = next(s for s in whole if (s.dims, s.kind) == (slot.dims, slot.kind))
        for other in whole:
            # A default between 0 and 1 suggests a rate or an epsilon, rather than a data value.
            default = other.argument.default
            is_setting = type(default) is float and 0 < default < 1
            is_scalar = other.dims is None and slot.kind.startswith(other.kind) and not is_setting
            if is_scalar or (other is first_alike and other is not slot):
                name, pair = f"{slot.name}-meets-{other.name}", (slot, other)
                yield CasePlan("zeros and ties", name, left_out=frozenset(), shared_entries=pair)
                if is_scalar and other.argument.has_default:
                    left_out = frozenset([other.name])
                    yield CasePlan(
                        "options", f"{name}-default", left_out=left_out, shared_entries=pair
                    )


def _is_whole_argument(slot: Slot) -> bool:
    """Say whether the slot is an argument by itself, and not a part of a container."""
    declared = slot.argument.type
    declared = declared.item if isinstance(declared, OrNone) else declared
    return as_leaf(declared) is not None


def _options(slots: Sequence[Slot]) -> Iterator[CasePlan]:
    """Yield plans that give or leave out optional arguments, pass None, and try each choice."""
    arguments = list({slot.argument.name: slot.argument for slot in slots}.values())
    optional = frozenset(each.name for each in arguments if each.has_default)
    if optional:
        yield CasePlan("options", "left-out", left_out=optional)
        yield CasePlan("options", "given", left_out=frozenset())
    if len(optional) > 1:
        for name in sorted(optional):
            yield CasePlan("options", f"only-{name}-given", left_out=optional - {name})
    for each in arguments:
        if isinstance(each.type, OrNone):
            yield CasePlan(
                "options", f"{each.name}-is-none", left_out=frozenset(), passed_as_none=each.name
            )
    for slot in slots:
        if slot.dims is None:
            for choice in slot.choices:
                name = f"{slot.name}-is-{choice}"
                yield _changing("options", name, {slot: partial(_constant, choice)})


def _magnitudes(slots: Sequence[Slot]) -> Iterator[CasePlan]:
    """Yield plans that scale all the float arrays together, then scale or shift each float slot."""
    floats = [slot for slot in slots if slot.kind in _MAX_POWER and not slot.choices]
    arrays = [slot for slot in floats if slot.dims is not None] or floats
    max_power = min((_MAX_POWER[slot.kind] for slot in arrays), default=0)
    for power in range(-max_power, max_power + 1):
        if power:
            changes = dict.fromkeys(arrays, partial(variations.scaled, power))
            # Every other power uses the defaults, so that a default epsilon meets tiny values.
            unscaled = _optional_scalars(slots) - {slot.name for slot in arrays}
            left_out = unscaled if power % 2 else None
            yield CasePlan("magnitudes", f"times-1e{power}", changes=changes, left_out=left_out)
    for slot in floats:
        reach = min(_MAX_POWER_OF_ONE_SLOT, _MAX_POWER[slot.kind])
        slot_changes: dict[str, Change] = {}
        if len(floats) > 1:
            slot_changes |= {
                "small": partial(variations.scaled, -reach),
                "large": partial(variations.scaled, reach),
            }
        if slot.dims:
            slot_changes["mixed"] = partial(variations.mixed_magnitudes, reach)
            slot_changes |= {
                "far-above": partial(variations.shifted, 10**reach),
                "far-below": partial(variations.shifted, -(10**reach)),
            }
        for name, change in slot_changes.items():
            yield _changing("magnitudes", f"{slot.name}-{name}", {slot: change})


def _changing(group: str, name: str, changes: Mapping[Slot, Change]) -> CasePlan:
    return CasePlan(group, name, changes=changes)


def _constant(value: Any, *_: object) -> Any:
    return value


def _two_or_three(rng: Generator, _: NDArray[Any]) -> Any:
    return rng.integers(2, 4)
