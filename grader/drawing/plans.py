"""What each drawn case is to try: its sizes, its defaults, and a change to the values drawn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from numpy.random import Generator
from numpy.typing import NDArray

from grader.drawing.distributions import Distribution
from grader.model import variations
from grader.model.variations import Change
from grader.pack.arguments import Argument
from grader.pack.types import ArrayType, OrNone, ScalarType

GROUPS = ("sizes", "zeros and ties", "options", "magnitudes", "random")
PLAIN_GROUPS = ("sizes", "random")  # whose values are left as they were drawn
_MOST_POWERS = {"float64": 8, "float32": 4, "float16": 1, "float": 4}  # of ten


@dataclass(frozen=True, eq=False)
class Slot:
    """An array or a scalar within an argument. The items of a list share one."""

    name: str
    argument: Argument
    kind: str  # a dtype, or a scalar's type
    dims: tuple[str, ...] | None  # None for a scalar
    styles: Sequence[Distribution]
    choices: Sequence[Any] = ()  # all that it may be, if they are few


@dataclass(frozen=True)
class CasePlan:
    group: str
    name: str
    scale: Literal["unequal", "equal", "any", "middling", "large"] = "unequal"
    sizes: Mapping[str, Any] = field(default_factory=dict)  # for `...`, how many it stands for
    changes: Mapping[Slot, Change] = field(default_factory=dict)
    left_out: frozenset[str] | None = None  # None: each argument that has a default, by chance
    none: str = ""  # the argument that is None
    twins: tuple[Slot, Slot] | None = None  # some entries of the first are those of the second


def for_stored(slots: Sequence[Slot], names: Sequence[str]) -> Iterator[CasePlan]:
    yield from _sizes(names)
    yield from _splits(slots, names)
    yield from _zeros_and_ties(slots)
    yield from _twins(slots)
    yield from _options(slots)
    yield from _magnitudes(slots)
    yield from [CasePlan("random", "random", "any")] * 6


def for_fresh() -> Iterator[CasePlan]:
    yield from [CasePlan("random", "fresh", "any")] * 4
    yield from [CasePlan("random", "large", "large")] * 2


def _sizes(names: Sequence[str]) -> Iterator[CasePlan]:
    plain = [name for name in names if not name.startswith("...")]
    ranks = [name for name in names if name.startswith("...")]
    yield from [CasePlan("sizes", "ordinary", sizes=dict.fromkeys(ranks, 1))] * 3
    if len(plain) > 1:
        yield CasePlan("sizes", "equal-sizes", "equal")
        for name in plain:
            yield CasePlan("sizes", f"{name.strip('_')}-is-one", sizes={name: 1})
    if plain:
        yield CasePlan("sizes", "sizes-of-one", sizes=dict.fromkeys(plain, 1))
    for rank in (0, 2, 3) if ranks else ():
        yield CasePlan("sizes", f"{rank}-further-axes", sizes=dict.fromkeys(ranks, rank))


def _splits(slots: Sequence[Slot], names: Sequence[str]) -> Iterator[CasePlan]:
    """An int may cut a size into heads or groups. Few small sizes give several parts of several."""
    ints = [slot for slot in slots if slot.kind == "int" and not slot.choices]
    for name in names if ints else ():
        if not name.startswith("..."):
            changes = dict.fromkeys(ints, _two_or_three)
            yield CasePlan("sizes", f"{name.strip('_')}-is-six", sizes={name: 6}, changes=changes)


def _zeros_and_ties(slots: Sequence[Slot]) -> Iterator[CasePlan]:
    for slot in slots:
        changes: dict[str, Change] = {}
        if slot.kind != "str" and not slot.choices:
            changes["zero"] = variations.zeroed
        if slot.kind == "str" and not slot.choices:
            changes["empty"] = partial(_set, "")
            changes["odd-spaces"] = lambda _, text: " " + str(text).replace(" ", "  ", 1) + "\n"
            changes["twice"] = lambda _, text: f"{text} {text}"
        if slot.dims is None and slot.kind in ("int", "float") and not slot.choices:
            changes |= {"one": partial(_set, 1), "negated": lambda _, value: -value}
        if slot.dims and not slot.choices:
            changes |= {
                "some-zeros": variations.with_some_zeros,
                "ties": variations.with_ties,
                "all-equal": variations.all_equal,
            }
        if slot.dims and len(slot.dims) > 1 and not slot.choices:
            changes |= {
                "zero-row": variations.with_zero_row,
                "equal-rows": variations.with_equal_rows,
            }
        for name, change in changes.items():
            yield _changing("zeros and ties", f"{slot.name}-{name}", {slot: change})
    # A default epsilon may show only where all that is added to it is zero.
    floats = [slot for slot in slots if slot.dims and slot.kind in _MOST_POWERS]
    for slot in floats if len(floats) > 2 else ():
        zeros: dict[Slot, Change] = {each: variations.zeroed for each in floats if each is not slot}
        name, settings = f"all-but-{slot.name}-zero", _settings(slots)
        yield CasePlan("zeros and ties", name, changes=zeros, left_out=settings)


def _settings(slots: Sequence[Slot]) -> frozenset[str]:
    """The scalars that have defaults."""
    return frozenset(s.argument.name for s in slots if s.argument.has_default and s.dims is None)


def _twins(slots: Sequence[Slot]) -> Iterator[CasePlan]:
    """As where an id is the one to ignore, a value lies on a threshold, or a guess is exact."""
    whole = [slot for slot in slots if _is_whole_argument(slot) and not slot.choices]
    for slot in (each for each in whole if each.dims):
        for other in whole:
            default = other.argument.default
            is_setting = type(default) is float and 0 < default < 1
            is_scalar = other.dims is None and slot.kind.startswith(other.kind) and not is_setting
            is_first_like = other is next(
                s for s in whole if (s.dims, s.kind) == (slot.dims, slot.kind)
            )
            if is_scalar or (is_first_like and other is not slot):
                name = f"{slot.name}-meets-{other.name}"
                yield CasePlan("zeros and ties", name, left_out=frozenset(), twins=(slot, other))
                if is_scalar and other.argument.has_default:
                    left_out = frozenset([other.name])
                    yield CasePlan(
                        "options", f"{name}-default", left_out=left_out, twins=(slot, other)
                    )


def _is_whole_argument(slot: Slot) -> bool:
    declared = slot.argument.type
    declared = declared.item if isinstance(declared, OrNone) else declared
    return isinstance(declared, ArrayType | ScalarType)


def _options(slots: Sequence[Slot]) -> Iterator[CasePlan]:
    arguments = list({slot.argument.name: slot.argument for slot in slots}.values())
    optional = frozenset(each.name for each in arguments if each.has_default)
    if optional:
        yield CasePlan("options", "left-out", left_out=optional)
        yield CasePlan("options", "given", left_out=frozenset())
    for name in sorted(optional) if len(optional) > 1 else ():
        yield CasePlan("options", f"only-{name}-given", left_out=optional - {name})
    for each in arguments:
        if isinstance(each.type, OrNone):
            yield CasePlan("options", f"{each.name}-is-none", left_out=frozenset(), none=each.name)
    for slot in slots:
        for choice in slot.choices if slot.dims is None else ():
            yield _changing("options", f"{slot.name}-is-{choice}", {slot: partial(_set, choice)})


def _magnitudes(slots: Sequence[Slot]) -> Iterator[CasePlan]:
    floats = [slot for slot in slots if slot.kind in _MOST_POWERS and not slot.choices]
    arrays = [slot for slot in floats if slot.dims is not None] or floats
    most = min((_MOST_POWERS[slot.kind] for slot in arrays), default=0)
    for power in range(-most, most + 1):
        if power:
            changes = dict.fromkeys(arrays, partial(variations.scaled, power))
            left_out = _settings(slots) - {slot.name for slot in arrays} if power % 2 else None
            yield CasePlan("magnitudes", f"times-1e{power}", changes=changes, left_out=left_out)
    for slot in floats:
        reach = min(3, _MOST_POWERS[slot.kind])
        own: dict[str, Change] = {}
        if len(floats) > 1:
            own |= {
                "small": partial(variations.scaled, -reach),
                "large": partial(variations.scaled, reach),
            }
        if slot.dims:
            own["mixed"] = partial(variations.mixed_magnitudes, reach)
            own |= {
                "far-above": partial(variations.shifted, 10**reach),
                "far-below": partial(variations.shifted, -(10**reach)),
            }
        for name, change in own.items():
            yield _changing("magnitudes", f"{slot.name}-{name}", {slot: change})


def _changing(group: str, name: str, changes: Mapping[Slot, Change]) -> CasePlan:
    return CasePlan(group, name, changes=changes)


def _set(value: Any, *_: object) -> Any:
    return value


def _two_or_three(rng: Generator, _: NDArray[Any]) -> Any:
    return rng.integers(2, 4)
