"""Tests of random answers, for a problem's `rules.py`. docs/rules.md shows them in use.

A test gives None, or a sentence on what is amiss. Whatever the sizes, it objects to a right answer
with a chance under `FALSE_ALARM`, so a million calls in one grade still stay under 1e-9. The bounds
are theorems, not approximations, and assume only that the draws are independent.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FALSE_ALARM = 1e-15
_ROUNDING = 1e-6  # by which a right answer's chances may be off, as when it draws in float32
_MISFIT_ODDS = math.log(100)  # against passing over the rival that is true


def wrong_rate(hits: ArrayLike, chance: ArrayLike, what: str = "hits") -> str | None:
    """Whether the share of true items is off. Each is true, by itself, with its `chance`."""
    found = np.asarray(hits, bool)
    if not found.size:
        return None
    # Hoeffding's bound holds for unequal chances too, by their mean.
    share, expected = found.mean(), np.broadcast_to(chance, found.shape).mean()
    if _first_unlikely(share, expected, found.size) is None:
        return None
    return f"The share of {what} is {share:.3g} of {found.size}, but should be near {expected:.3g}."


def wrong_rates(hits: ArrayLike, chance: ArrayLike, what: str = "hits") -> str | None:
    """As `wrong_rate`, for each place by itself. The first axis runs over the draws."""
    found = np.asarray(hits, bool)
    if not found.size:
        return None
    shares, expected = found.mean(0), np.broadcast_to(chance, found.shape).mean(0)
    if (at := _first_unlikely(shares, expected, len(found))) is None:
        return None
    return (
        f"The share of {what}{_place(at)} is {shares[at]:.3g} over {len(found)} calls, "
        f"but should be near {expected[at]:.3g}."
    )


def dependent(hits: ArrayLike, chance: ArrayLike, axis: int) -> str | None:
    """Whether neighbours along an axis agree more or less often than independent items do."""
    found = np.asarray(hits, bool)
    chances = np.moveaxis(np.broadcast_to(np.asarray(chance, float), found.shape), axis, 0)
    found = np.moveaxis(found, axis, 0)
    # No item is in two pairs, so the pairs are independent.
    first, second = slice(0, len(found) // 2 * 2, 2), slice(1, None, 2)
    p, q = chances[first], chances[second]
    return wrong_rate(found[first] == found[second], p * q + (1 - p) * (1 - q), "equal neighbours")


def wrong_frequencies(ids: ArrayLike, chances: ArrayLike) -> str | None:
    """Whether `ids`, of shape (draws, ...), do not follow `chances`, of shape (..., V)."""
    drawn, stated = np.asarray(ids), np.asarray(chances, float)
    if not drawn.size:
        return None
    draws, kinds = len(drawn), stated.shape[-1]
    if (strays := drawn[~np.isin(drawn, np.arange(kinds))]).size:
        return f"{strays[0]} was drawn, but the ids run from 0 to {kinds - 1}."
    expected = np.broadcast_to(stated, (*drawn.shape[1:], kinds))
    cells = drawn.reshape(draws, -1).astype(np.int64) + kinds * np.arange(drawn[0].size)
    shares = np.bincount(cells.ravel(), minlength=expected.size).reshape(expected.shape) / draws
    if (at := _first_unlikely(shares, expected, draws, FALSE_ALARM / 2)) is not None:
        return (
            f"The share of the id {at[-1]}{_place(at[:-1])} is {shares[at]:.3g} of {draws} draws, "
            f"but should be near {expected[at]:.3g}."
        )
    # Many small errors add up. The total variation's mean is at most `usual`, by Jensen, and one
    # draw moves it by at most 1 / draws, so McDiarmid's inequality bounds the excess.
    distance = np.abs(shares - expected).sum(-1) / 2
    usual = np.sqrt(np.abs(expected * (1 - expected)) / draws).sum(-1) / 2
    excess = math.sqrt(math.log(2 * distance.size / FALSE_ALARM) / (2 * draws))
    if (distance > usual + excess + kinds * _ROUNDING).any():
        return (
            f"Of {draws} draws, a share of {distance.max():.3g} falls on other ids than it should."
        )
    return None


def missing_tail(ids: ArrayLike, chances: ArrayLike) -> str | None:
    """Whether `ids` keep to the likelier of `chances`, of shape (V,), for too many draws.

    This finds a sampler that draws from a shortlist, even where there are far more ids than draws,
    which is too few for `wrong_frequencies`. Each id must be from 0 to V - 1.
    """
    drawn, stated = np.asarray(ids), np.asarray(chances, float)
    if not drawn.size:
        return None
    is_tail = stated < stated[drawn].min()
    tail = stated[is_tail].sum()
    # The tails are nested, so to miss any that is too heavy is to miss the lightest such one.
    missing_once = min(1.0, 1 - tail + np.count_nonzero(stated[is_tail]) * _ROUNDING)
    if missing_once**drawn.size >= FALSE_ALARM:
        return None
    return (
        f"All {drawn.size} draws are among the {np.count_nonzero(~is_tail)} likeliest ids, "
        f"but a share near {tail:.3g} should fall on others."
    )


def wrong_mean(values: ArrayLike, mean: float, low: float, high: float) -> str | None:
    """Whether independent values, each between `low` and `high`, do not have this mean."""
    found = np.asarray(values, float)
    slack = _ROUNDING * (high - low)
    if not ((low - slack <= found) & (found <= high + slack)).all():
        return f"A value is not between {low:.6g} and {high:.6g}."
    if not found.size or low == high:
        return None
    share, expected = (np.array([found.mean(), mean]) - low) / (high - low)
    if _first_unlikely(share.clip(0, 1), expected, found.size) is None:
        return None
    return f"The mean of {found.size} values is {found.mean():.3g}, but should be near {mean:.3g}."


def wrong_distribution(
    values: ArrayLike, cdf: Callable[[NDArray[np.float64]], ArrayLike]
) -> str | None:
    """Whether independent values do not follow this continuous distribution function."""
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
    """The name of the chances that best explain the counts, if any do. All have shape (..., V).

    This names a mistake once a test has objected, and so is content with an approximate bound.
    Of rivals that fit equally well, the first is named.
    """
    seen = np.asarray(counts, float)
    misfits = {}
    for name, chances in rivals.items():
        due = np.asarray(chances, float) * seen.sum(-1, keepdims=True)
        with np.errstate(all="ignore"):
            misfit = 2 * np.where(seen > 0, seen * np.log(seen / due), 0).sum()
        # The true rival's G statistic is nearly chi-squared, whose tail Laurent and Massart bound.
        freedom = np.count_nonzero(due > 1e-3)
        if misfit <= freedom + 2 * math.sqrt(freedom * _MISFIT_ODDS) + 2 * _MISFIT_ODDS:
            misfits[name] = round(misfit, 6)
    return min(misfits, key=misfits.__getitem__, default=None)


def _first_unlikely(
    shares: Any, chances: Any, trials: int, alarm: float = FALSE_ALARM
) -> tuple[int, ...] | None:
    """The place of the least likely share, if it is too unlikely.

    A mean of independent values in [0, 1] reaches `share`, or beyond, with a chance of at most
    exp(-trials * KL(share, chance)): Hoeffding 1963, theorem 1. Both tails of all places share
    the alarm.
    """
    if not np.all((chances >= -_ROUNDING) & (chances <= 1 + _ROUNDING)):
        raise ValueError("a chance must be between 0 and 1")
    nearest = np.clip(shares, chances - _ROUNDING, chances + _ROUNDING)
    with np.errstate(all="ignore"):
        sides = (shares, nearest), (1 - shares, 1 - nearest)
        divergence = np.add(*(np.where(a > 0, a * np.log(a / b), 0) for a, b in sides))
    if trials * divergence.max() <= math.log(2 * divergence.size / alarm):
        return None
    return tuple(map(int, np.unravel_index(divergence.argmax(), divergence.shape)))


def _place(index: tuple[int, ...]) -> str:
    return f" at [{', '.join(map(str, index))}]" if index else ""
