"""Find, by trial, the style for each slot that suits a problem's rules and its reference."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.random import Generator

from grader.drawing.context import Refusal, Undrawable
from grader.drawing.distributions import Distribution
from grader.drawing.plans import CasePlan, Slot

Strategy = dict[Slot, Distribution]
Trial = Callable[[CasePlan, Strategy, Generator], Refusal | None]

_SEARCH_TRIES = 1500  # at each scale, for a first input that is accepted
_STEP_BACK = 0.02  # how often the search keeps a change for the worse
_TRIALS = 12  # of each style, to learn how often it is accepted
_SMALL = CasePlan("", "", "any", left_out=frozenset())
_MIDDLING = CasePlan("", "", "middling", left_out=frozenset())  # too large to be accepted by luck
_found: dict[Hashable, list[int]] = {}


def find_strategy(key: Hashable, slots: Sequence[Slot], trial: Trial) -> Strategy:
    """No seed bears on it, so it is kept under the key for a child that draws with many."""
    if key not in _found:
        styles = _widest(_any_accepted(slots, trial), trial)
        _found[key] = [slot.styles.index(styles[slot]) for slot in slots]
    return {slot: slot.styles[index] for slot, index in zip(slots, _found[key], strict=True)}


def nothing_fits(nearest: Refusal) -> Undrawable:
    return Undrawable(
        f"No input drawn from the types would do. At best, {' '.join(nearest.reason.split())}"
    )


def _any_accepted(slots: Sequence[Slot], trial: Trial) -> Strategy:
    """Change one style at a time, and keep the change if no fewer conditions are then met."""
    rng, nearest = np.random.default_rng(0), Refusal(-2, "")
    open_slots = [slot for slot in slots if len(slot.styles) > 1]
    for plan in (_MIDDLING, _SMALL):
        best = styles = {slot: slot.styles[0] for slot in slots}
        for _ in range(_SEARCH_TRIES):
            if not (refusal := trial(plan, styles, rng)):
                return styles
            if refusal.progress >= nearest.progress or rng.random() < _STEP_BACK:
                best = styles
            nearest = max(nearest, refusal, key=lambda each: each.progress)
            if open_slots:
                slot = open_slots[int(rng.integers(len(open_slots)))]
                styles = best | {slot: slot.styles[int(rng.integers(len(slot.styles)))]}
    raise nothing_fits(nearest)


def _widest(styles: Strategy, trial: Trial) -> Strategy:
    """For each slot, its first style, unless a narrower one is accepted clearly more often."""

    def failures(tried: Strategy, most: int) -> int:
        count = 0
        for number in range(_TRIALS):
            count += bool(trial(_SMALL, tried, np.random.default_rng(number)))
            if count > most:
                break
        return count

    fewest = failures(styles, _TRIALS)
    for _ in range(2):  # one slot's change may make room for another's
        before = styles
        for slot, style in [(each, way) for each in styles for way in each.styles]:
            is_wider = slot.styles.index(style) < slot.styles.index(styles[slot])
            most = fewest if is_wider else fewest - 2
            tried = styles | {slot: style}
            if style is not styles[slot] and most >= 0 and (count := failures(tried, most)) <= most:
                styles, fewest = tried, count
        if styles is before:
            break
    return styles
