"""Find, by trial, a distribution for each slot that the problem's rules and reference accept."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.random import Generator

from grader.drawing.context import Refusal, Undrawable
from grader.drawing.distributions import Distribution
from grader.drawing.plans import CasePlan
from grader.drawing.slots import Slot

Strategy = dict[Slot, Distribution]
# Draws one input, and returns why it was refused, or None if it was accepted.
Trial = Callable[[CasePlan, Strategy, Generator], Refusal | None]

# Inputs to draw at each scale, in search of the first that is accepted. Fewer would give up on
# problems with many constraints. More would take longer to report an impossible one.
_SEARCH_TRIES = 1500
# The probability of keeping a change for the worse. With none, the search can get stuck. With a
# high one, it loses its progress.
_STEP_BACK_CHANCE = 0.02
# Inputs to draw with a strategy, to estimate how often it is refused. More are slower, and fewer
# leave more to luck.
_TRIALS = 12
# A less preferred distribution must save this many refusals in those trials, so that one lucky draw
# does not narrow the cases.
_MIN_REFUSALS_SAVED = 2
# With examples, a distribution is taken if no more than this many of those trials are refused.
_MAX_REFUSALS = 3
_SMALL = CasePlan("", "", "any", left_out=frozenset())
# These arrays are too large to meet a constraint, such as "all positive", by luck.
_MEDIUM = CasePlan("", "", "medium", left_out=frozenset())
# For each key of `find_strategy`, the index of each slot's distribution.
_cache: dict[Hashable, list[int]] = {}


def find_strategy(
    key: Hashable, slots: Sequence[Slot], trial: Trial, *, has_examples: bool
) -> Strategy:
    """Return a distribution for each slot. Raises `Undrawable` if no input is accepted.

    key: identifies the problem and its overrides. The search does not depend on the generator's
        seed, so a child that draws with many seeds searches only once for each key.
    has_examples: whether the slots' last distributions give an example, which is known to be valid.
    """
    if key not in _cache:
        if has_examples:
            strategy = _beyond_the_examples(slots, trial)
        else:
            strategy = _widest(_any_accepted(slots, trial), trial)
        _cache[key] = [slot.distributions.index(strategy[slot]) for slot in slots]
    return {slot: slot.distributions[index] for slot, index in zip(slots, _cache[key], strict=True)}


def nothing_fits(nearest: Refusal) -> Undrawable:
    """Return the error for a problem that accepts no input, given the closest refusal."""
    reason = " ".join(nearest.reason.split())
    return Undrawable(f"Every input drawn from the types was refused. For the closest: {reason}")


def _count_refusals(strategy: Strategy, trial: Trial, limit: int) -> int:
    """Count the refused trials, stopping as soon as there are more than `limit`."""
    count = 0
    for seed in range(_TRIALS):
        if trial(_SMALL, strategy, np.random.default_rng(seed)):
            count += 1
        if count > limit:
            break
    return count


def _beyond_the_examples(slots: Sequence[Slot], trial: Trial) -> Strategy:
    """Start from the examples, and give each slot in turn its first distribution that works."""

    def works(candidate: Strategy) -> bool:
        return _count_refusals(candidate, trial, _MAX_REFUSALS) <= _MAX_REFUSALS

    if works(strategy := {slot: slot.distributions[0] for slot in slots}):
        return strategy
    strategy = {slot: slot.distributions[-1] for slot in slots}
    for slot in slots:
        candidates = (strategy | {slot: each} for each in slot.distributions[:-1])
        strategy = next(filter(works, candidates), strategy)
    return strategy


def _any_accepted(slots: Sequence[Slot], trial: Trial) -> Strategy:
    """Return the first strategy that gives an accepted input, by hill climbing.

    Each step changes one slot's distribution at random. The change is kept if the input then gets
    at least as far through the checks as any before it.
    """
    rng = np.random.default_rng(0)
    nearest = Refusal(-2, "")  # below the progress of any real refusal
    changeable = [slot for slot in slots if len(slot.distributions) > 1]
    for plan in (_MEDIUM, _SMALL):
        kept = candidate = {slot: slot.distributions[0] for slot in slots}
        for _ in range(_SEARCH_TRIES):
            if not (refusal := trial(plan, candidate, rng)):
                return candidate
            if refusal.progress >= nearest.progress or rng.random() < _STEP_BACK_CHANCE:
                kept = candidate
            nearest = max(nearest, refusal, key=lambda each: each.progress)
            if changeable:
                slot = changeable[int(rng.integers(len(changeable)))]
                index = int(rng.integers(len(slot.distributions)))
                candidate = kept | {slot: slot.distributions[index]}
    raise nothing_fits(nearest)


def _widest(strategy: Strategy, trial: Trial) -> Strategy:
    """Return the strategy with each slot's distribution made as general as the problem allows.

    A slot lists its distributions in order of preference. An earlier one is taken if it is refused
    no more often, and a later one only if it is refused clearly less often.
    """
    fewest = _count_refusals(strategy, trial, _TRIALS)
    for _ in range(2):  # A change to one slot may allow a change to an earlier one.
        before = strategy
        for slot in before:
            options = slot.distributions
            for distribution in options:
                is_preferred = options.index(distribution) < options.index(strategy[slot])
                limit = fewest if is_preferred else fewest - _MIN_REFUSALS_SAVED
                if distribution is strategy[slot] or limit < 0:
                    continue
                candidate = strategy | {slot: distribution}
                if (count := _count_refusals(candidate, trial, limit)) <= limit:
                    strategy, fewest = candidate, count
        if strategy is before:
            break
    return strategy
