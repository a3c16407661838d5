"""Statistical tests of random answers, for a problem's `rules.py`. See docs/rules.md.

A test returns None if the draws are plausible, or else a sentence that says what is wrong. A
"chance" is a probability. Whatever the sizes, a test rejects a right answer with a chance under
`FALSE_ALARM`, so even a million tests in one grade stay under 1e-9. The bounds are theorems, not
approximations, and assume only that the draws are independent.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The highest chance that one test rejects a right answer. A smaller value would need more draws to
# catch the same mistake.
FALSE_ALARM = 1e-15
# How far a right answer's chances may be from the stated ones, as when it draws in float32. With
# less, such an answer could be rejected. An error smaller than this is never caught.
_ROUNDING = 1e-6
# `best_fit` rejects the true rival about once in 100 times at most, and this is the log of those
# odds. Longer odds would let it accept more rivals that are false.
_MISFIT_ODDS = math.log(100)
# In `best_fit`, an outcome whose expected count is no more than this adds no degree of freedom.
# Counting outcomes that almost never occur would loosen the bound.
_NEGLIGIBLE_COUNT = 1e-3


def wrong_rate(hits: ArrayLike, chance: ArrayLike, what: str = "hits") -> str | None:
    """Test whether the right share of all the items is true.

    hits: booleans of any shape, each drawn independently.
    chance: each item's chance of being true. It is broadcast to the shape of `hits`.
    what: the message's word for the true items, such as "zeros".
    """
    found = np.asarray(hits, bool)
    if not found.size:
        return None
    # Hoeffding's bound holds for unequal chances too, by their mean.
    share, expected = found.mean(), np.broadcast_to(chance, found.shape).mean()
    if _least_likely(share, expected, found.size) is None:
        return None
    counted = f"{np.count_nonzero(found)} of {found.size}"
    return f"The share of {what} is {share:.3g} ({counted}), but should be near {expected:.3g}."


def wrong_rates(hits: ArrayLike, chance: ArrayLike, what: str = "hits") -> str | None:
    """Test the share of true items at each position separately, over the draws.

    The first axis of `hits` runs over the draws. The arguments are otherwise as for `wrong_rate`.
    """
    found = np.asarray(hits, bool)
    if not found.size:
        return None
    shares, expected = found.mean(0), np.broadcast_to(chance, found.shape).mean(0)
    if (at := _least_likely(shares, expected, len(found))) is None:
        return None
    return (
        f"The share of {what}{_place(at)} is {shares[at]:.3g} over {len(found)} calls, "
        f"but should be near {expected[at]:.3g}."
    )


def dependent(hits: ArrayLike, chance: ArrayLike, axis: int) -> str | None:
    """Test whether neighbours along an axis are equal as often as independent items would be.

    This catches rows that share one mask, for example. `hits` and `chance` are as for `wrong_rate`.
    """
    found = np.asarray(hits, bool)
    chances = np.moveaxis(np.broadcast_to(np.asarray(chance, float), found.shape), axis, 0)
    found = np.moveaxis(found, axis, 0)
    # No item is in two pairs, so the pairs are independent.
    first, second = slice(0, len(found) // 2 * 2, 2), slice(1, None, 2)
    p, q = chances[first], chances[second]
    return wrong_rate(found[first] == found[second], p * q + (1 - p) * (1 - q), "equal neighbours")


def wrong_frequencies(ids: ArrayLike, chances: ArrayLike) -> str | None:
    """Test whether each id is drawn as often as it should be.

    ids: integers from 0 to V - 1, of shape (draws, ...).
    chances: the chance of each id, of shape (..., V).
    """
    drawn, stated = np.asarray(ids), np.asarray(chances, float)
    if not drawn.size:
        return None
    draws, kinds = len(drawn), stated.shape[-1]
    if (strays := drawn[~np.isin(drawn, np.arange(kinds))]).size:
        return f"{strays[0]} was drawn, but the ids run from 0 to {kinds - 1}."
    expected = np.broadcast_to(stated, (*drawn.shape[1:], kinds))
    # Give each position its own range of bins, so that one `bincount` counts them all.
    cells = drawn.reshape(draws, -1).astype(np.int64) + kinds * np.arange(drawn[0].size)
    shares = np.bincount(cells.ravel(), minlength=expected.size).reshape(expected.shape) / draws
    # There are two tests, so each gets half of `FALSE_ALARM`. The first looks at each id alone.
    if (at := _least_likely(shares, expected, draws, FALSE_ALARM / 2)) is not None:
        return (
            f"The share of the id {at[-1]}{_place(at[:-1])} is {shares[at]:.3g} of {draws} draws, "
            f"but should be near {expected[at]:.3g}."
        )
    # The second catches many small errors that add up, by the total variation distance. Its mean
    # is at most `usual`, by Jensen's inequality. One draw moves it by at most 1 / draws, so
    # McDiarmid's inequality bounds the excess over that mean.
    distance = np.abs(shares - expected).sum(-1) / 2
    usual = np.sqrt(np.abs(expected * (1 - expected)) / draws).sum(-1) / 2
    excess = math.sqrt(math.log(2 * distance.size / FALSE_ALARM) / (2 * draws))
    if (distance > usual + excess + kinds * _ROUNDING).any():
        return (
            f"Of {draws} draws, a share of {distance.max():.3g} falls on other ids than it should."
        )
    return None


def missing_tail(ids: ArrayLike, chances: ArrayLike) -> str | None:
    """Test whether the unlikely ids are missing from the draws, although some should be there.

    This catches a sampler that draws only from the likeliest ids. It works even with far fewer
    draws than ids, which is too few for `wrong_frequencies`.

    ids: integers of any shape. Each must be from 0 to V - 1.
    chances: the chance of each id, of shape (V,).
    """
    drawn, stated = np.asarray(ids), np.asarray(chances, float)
    if not drawn.size:
        return None
    # The tail is every id that is less likely than all those that were drawn.
    is_tail = stated < stated[drawn].min()
    tail = stated[is_tail].sum()
    # Choosing the tail after seeing the draws does not weaken the bound. The possible tails are
    # nested, so draws that miss any tail heavy enough to fail also miss the lightest such tail.
    one_draw_misses = min(1.0, 1 - tail + np.count_nonzero(stated[is_tail]) * _ROUNDING)
    if one_draw_misses**drawn.size >= FALSE_ALARM:
        return None
    return (
        f"All {drawn.size} draws are among the {np.count_nonzero(~is_tail)} likeliest ids, "
        f"but a share near {tail:.3g} should fall on others."
    )


def wrong_mean(values: ArrayLike, mean: float, low: float, high: float) -> str | None:
    """Test whether independent values lie between `low` and `high`, and have this mean."""
    found = np.asarray(values, float)
    slack = _ROUNDING * (high - low)
    if not ((low - slack <= found) & (found <= high + slack)).all():
        return f"A value is not between {low:.6g} and {high:.6g}."
    if not found.size or low == high:
        return None
    share, expected = (np.array([found.mean(), mean]) - low) / (high - low)
    if _least_likely(share.clip(0, 1), expected, found.size) is None:
        return None
    return f"The mean of {found.size} values is {found.mean():.3g}, but should be near {mean:.3g}."


def wrong_distribution(
    values: ArrayLike, cdf: Callable[[NDArray[np.float64]], ArrayLike]
) -> str | None:
    """Test whether independent values follow a continuous distribution.

    cdf: its cumulative distribution function, which is called with an array.
    """
    found = np.sort(np.asarray(values, float), axis=None)
    if not (count := found.size):
        return None
    expected = np.asarray(cdf(found))
    below = np.arange(count) / count
    gaps = np.maximum(expected - below, below + 1 / count - expected)
    # The Dvoretzky-Kiefer-Wolfowitz inequality, with Massart's constant.
    if gaps.max() <= math.sqrt(math.log(2 / FALSE_ALARM) / (2 * count)) + _ROUNDING:
        return None
    at = gaps.argmax()
    return (
        f"The share of values under {found[at]:.3g} is {below[at]:.3g} of {count}, "
        f"but should be near {expected[at]:.3g}."
    )


def best_fit(counts: ArrayLike, rivals: Mapping[str, ArrayLike]) -> str | None:
    """Return the name of the rival that best explains the counts, or None if none fits them.

    Use this to name a mistake after a test has rejected the answer. It decides no verdict, so its
    bound is only approximate. Of rivals that fit equally well, the first is named.

    counts: how often each outcome came up, of shape (..., V).
    rivals: for each name, the chances that it would give the outcomes, of the same shape.
    """
    seen = np.asarray(counts, float)
    misfits = {}
    for name, chances in rivals.items():
        expected = np.asarray(chances, float) * seen.sum(-1, keepdims=True)
        with np.errstate(all="ignore"):
            misfit = 2 * np.where(seen > 0, seen * np.log(seen / expected), 0).sum()
        # The misfit is the G statistic, which for the true rival is nearly chi-squared. The limit
        # is Laurent and Massart's bound on the tail of that distribution.
        freedom = np.count_nonzero(expected > _NEGLIGIBLE_COUNT)
        if misfit <= freedom + 2 * math.sqrt(freedom * _MISFIT_ODDS) + 2 * _MISFIT_ODDS:
            misfits[name] = round(misfit, 6)  # Rounding errors must not break a tie.
    return min(misfits, key=misfits.__getitem__, default=None)


def _least_likely(
    shares: Any, chances: Any, trials: int, alarm: float = FALSE_ALARM
) -> tuple[int, ...] | None:
    """Return the index of the least likely share if it is too unlikely, or else None.

    A mean of independent values in [0, 1] reaches `share`, or beyond, with a chance of at most
    exp(-trials * KL(share, chance)), where KL is the Kullback-Leibler divergence (Hoeffding 1963,
    theorem 1).

    shares, chances: the observed means and the expected ones, of the same shape.
    trials: how many values each share is the mean of.
    alarm: the chance of a false alarm, which is split evenly over both tails of every share.
    """
    if not np.all((chances >= -_ROUNDING) & (chances <= 1 + _ROUNDING)):
        raise ValueError("a chance must be between 0 and 1")
    # Of the chances that rounding allows, take the one that best explains each share.
    nearest = np.clip(shares, chances - _ROUNDING, chances + _ROUNDING)
    with np.errstate(all="ignore"):
        divergence = _kl_term(shares, nearest) + _kl_term(1 - shares, 1 - nearest)
    if trials * divergence.max() <= math.log(2 * divergence.size / alarm):
        return None
    return tuple(map(int, np.unravel_index(divergence.argmax(), divergence.shape)))


def _kl_term(p: Any, q: Any) -> Any:
    """Return p * log(p / q), which counts as 0 where p is 0."""
    return np.where(p > 0, p * np.log(p / q), 0)


def _place(index: tuple[int, ...]) -> str:
    return f" at [{', '.join(map(str, index))}]" if index else ""
