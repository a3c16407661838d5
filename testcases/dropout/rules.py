"""What each result of Dropout must be, and what all of a case's results must be together."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from grader import chance

Inputs = dict[str, Any]
Finding = tuple[str, str] | None


def validate(inputs: Inputs) -> None:
    x, dout, settings = inputs["x"], inputs["dout"], inputs["dropout_param"]
    assert x.size, "N and D must be at least 1"
    assert np.abs([x, dout]).max() <= 1000, "no entry may be beyond ±1000"
    assert np.abs(dout).min() >= 0.001, "each entry of dout must be at least 0.001 in size"
    assert settings["mode"] in ("train", "test"), 'mode must be "train" or "test"'
    assert 0.01 <= settings["p"] <= 1, "p must be from 0.01 to 1"


def check(inputs: Inputs, expected: Inputs, actual: Inputs) -> Finding:
    x, dout, p = inputs["x"], inputs["dout"], inputs["dropout_param"]["p"]
    out, dx = actual["out"], actual["dx"]
    if inputs["dropout_param"]["mode"] == "test":
        why = _first(~_close(out, x), "out", out, x) or _first(~_close(dx, dout), "dx", dx, dout)
        return ("changed-at-test-time", why) if why else None

    # An entry of x that is 0, or nearly so, may count as both.
    kept, dropped = _close(out, x / p), _close(out, 0)
    if why := _first(~kept & ~dropped, "out", out, x / p, "0 or "):
        is_reversed = (dropped | _close(out * (1 - p), x)).all()
        return ("p-as-drop-chance", why) if is_reversed else ("not-scaled", why)
    passed, stopped = _close(dx, dout / p), _close(dx, 0)
    if why := _first(~passed & ~stopped, "dx", dx, dout / p, "0 or "):
        return "gradient-not-scaled", why
    wanted = np.where(kept, dout / p, 0)
    if why := _first(~(kept & passed | dropped & stopped), "dx", dx, wanted, "(by that out) "):
        return "another-mask", why
    return None


def check_draws(inputs: Inputs, expected: Inputs, draws: Inputs) -> Finding:
    p = inputs["dropout_param"]["p"]
    if inputs["dropout_param"]["mode"] == "test":
        return None
    kept = ~_close(draws["dx"], 0)  # (draws, N, D). Unlike x, dout has no zeros
    if p == 1:
        why = None if kept.all() else "With a p of 1, an entry was dropped."
    else:
        why = (
            chance.wrong_rates(kept, p, "kept entries")
            or chance.dependent(kept, p, axis=1)
            or chance.dependent(kept, p, axis=2)
            or chance.wrong_rate(kept, p, "kept entries")
        )
        if not why and (shared := _shared(kept, p)):
            return "shared-draw", shared
        why = why or _wrong_counts(kept, p)
    return (_cause(kept, inputs["x"] == 0, p), why) if why else None


def _lines(kept: Any) -> dict[str, Any]:
    """The masks in three arrangements, each of shape (draws, lines, entries in a line)."""
    return {"call": kept.reshape(len(kept), 1, -1), "row": kept, "column": kept.swapaxes(1, 2)}


def _binomial(n: int, p: float) -> Any:
    """The chance that 0, 1, ..., n of n entries are kept."""
    k = np.arange(n + 1)
    log_factorials = np.r_[0, np.log(k[1:]).cumsum()]
    log_ways = log_factorials[n] - log_factorials - log_factorials[::-1]
    return np.exp(log_ways + k * math.log(p) + (n - k) * math.log1p(-p))


def _shared(kept: Any, p: float) -> str | None:
    """Whether a draw is used again further away than next door."""
    agreeing, entries = p**2 + (1 - p) ** 2, kept.reshape(len(kept), -1)
    if chance.wrong_rates(entries[:, 1:] == entries[:, :1], agreeing):
        return "Some entry is not kept independently of the first."
    for name, lines in _lines(kept).items():
        agrees = (lines[:, 1:] == lines[:, :1]).swapaxes(1, 2)
        if agrees.size and chance.wrong_rates(np.concatenate(agrees), agreeing):
            return f"Some {name}'s mask is not independent of the first {name}'s."
    return None


def _wrong_counts(kept: Any, p: float) -> str | None:
    """Whether the number of kept entries varies otherwise than independent draws make it vary."""
    for name, lines in _lines(kept).items():
        counts, size = lines.sum(2), lines.shape[2]
        chances = _binomial(size, p)
        if chance.wrong_frequencies(counts.ravel(), chances):
            usual = np.bincount(counts.ravel()).argmax()
            return (
                f"The number of kept entries in a {name} does not vary as it should. It is {usual} "
                f"of {size} in a share of {np.mean(counts == usual):.3g} of the {name}s, where "
                f"independent draws give about {chances[usual]:.3g}."
            )
    return None


def _cause(kept: Any, is_zero: Any, p: float) -> str:
    """The likeliest mistake behind masks that are already known to be wrong."""
    if is_zero.any() and kept.any() and not kept[:, is_zero].any():
        return "mask-from-output"
    is_varied = kept.any() and not kept.all()
    if is_varied and any(kept.shape[a] > 1 and not np.diff(kept, axis=a).any() for a in (1, 2)):
        return "shared-draw"
    for lines in _lines(kept).values():
        counts = lines.sum(2)
        if np.ptp(counts) <= 1 and counts.var() < 0.3 * lines.shape[2] * kept.var():
            return "fixed-count"
        if counts.shape[1] > 2 and np.ptp(counts) > 1 and not np.diff(counts).any():
            return "shared-draw"  # one mask, in another order for each line
    below = NormalDist().cdf
    rates = [("p-as-drop-chance", 1 - p), ("wrong-rate", 0.5)]
    rates += [("normal-draws", rate) for rate in (below(p), below(-p), below(p - 1))]
    mistake, rate = min(rates, key=lambda each: abs(each[1] - kept.mean()))
    return mistake if abs(rate - kept.mean()) < 1.5 / np.sqrt(kept.size) else "wrong-rate"


def _close(found: Any, wanted: Any) -> Any:
    return np.abs(found - wanted) <= 1e-6 + 1e-6 * np.abs(wanted)


def _first(wrong: Any, name: str, found: Any, wanted: Any, lead: str = "") -> str | None:
    if not wrong.any():
        return None
    n, d = np.argwhere(wrong)[0]
    return f"{name}[{n}, {d}] is {found[n, d]:.7g}, but should be {lead}{wanted[n, d]:.7g}."
