"""What each sample's gradients must be, and what all of a case's samples must be together."""

import math

import numpy as np

from grader import chance
from grader.generating import Floats, Inputs

Finding = tuple[str, str] | None


def validate(inputs: Inputs) -> None:
    assert inputs["mu"].size, "N and D must be at least 1"
    assert np.abs(inputs["mu"]).max() <= 100, "mu must be from -100 to 100"
    assert np.abs(inputs["logvar"]).max() <= 10, "logvar must be from -10 to 10"


def check(inputs: Inputs, expected: Inputs, actual: Inputs) -> Finding:
    dout, grads = inputs["dout"], actual["grads"]
    if why := _mismatch("mu", grads["mu"], dout):
        if grads["mu"].any():
            return "mean-scaled", why
        return "mean-missing" if grads["logvar"].any() else "sample-detached", why
    # Whatever the noise was, z - mu is proportional to exp(logvar / 2).
    wanted = dout * (actual["out"] - inputs["mu"]) / 2
    if why := _mismatch("logvar", grads["logvar"], wanted):
        if not grads["logvar"].any():
            return "spread-missing", why
        is_doubled = not _mismatch("logvar", grads["logvar"], 2 * wanted)
        return "variance-as-std" if is_doubled else "wrong-std", why
    return None


def check_draws(inputs: Inputs, expected: Inputs, draws: Inputs) -> Finding:
    noise = (draws["out"] - inputs["mu"]) / np.exp(inputs["logvar"] / 2)  # (draws, N, D)
    if not noise.any():
        return "spread-missing", "Every sample equals its mean."
    if why := _shared(noise):
        return "shared-noise", why
    why = (  # The second test catches cut tails, which are too light for the first to notice.
        chance.wrong_distribution(noise, np.vectorize(_below))
        or chance.wrong_rate(abs(noise) > 2.1, 2 * _below(-2.1), "values beyond ±2.1")
        or chance.wrong_rates(noise > 0, 0.5, "positive values")
    )
    if not why:
        return None
    mistake = "uniform-noise" if noise.min() > -1e-6 else "wrong-distribution"
    return mistake, f"The noise, (z - mu) / sigma, is not standard normal. {why}"


def _below(value: float) -> float:
    """The chance that standard normal noise is below this value."""
    return math.erfc(-value / math.sqrt(2)) / 2


def _shared(noise: Floats) -> str | None:
    """Whether two entries get the same noise, up to a factor, on every call.

    Two independent vectors of 32 draws have a cosine beyond ±0.999 with a chance under 1e-40.
    """
    if len(noise) < 32:
        return None
    entries = noise.reshape(len(noise), -1)[:, :200]  # The work grows with the square of this.
    units = entries / np.linalg.norm(entries, axis=0)
    pairs = np.argwhere(np.triu(abs(units.T @ units) > 0.999, 1))
    if not len(pairs):
        return None
    first, second = (list(divmod(int(each), noise.shape[2])) for each in pairs[0])
    return f"The entries {first} and {second} have the same noise in all {len(noise)} calls."


def _mismatch(name: str, found: Floats, wanted: Floats) -> str | None:
    is_close = np.abs(found - wanted) <= 1e-5 + 1e-5 * np.abs(wanted)
    if is_close.all():
        return None
    n, d = np.argwhere(~is_close)[0]
    return (
        f"The gradient of {name}[{n}, {d}] is {found[n, d]:.7g}, "
        f"but should be {wanted[n, d]:.7g} for this sample."
    )
