"""The constraints of Speculative Decoding, the test of its draws, and the naming of what is off."""

from typing import Any

import numpy as np

from grader import chance

Inputs = dict[str, Any]
Objection = tuple[str, str]


def validate(inputs: Inputs) -> None:
    q, drafted = inputs["draft_probs"], inputs["draft_tokens"]
    assert q.size, "K and V must be at least 1"
    for name in ("target_probs", "draft_probs"):
        assert (inputs[name] >= 0).all(), "no probability may be negative"
        assert (np.abs(inputs[name].sum(1) - 1) < 1e-9).all(), (
            f"each row of {name} must add up to 1"
        )
    assert drafted.min() >= 0 and drafted.max() < q.shape[1], "a token is from 0 to V - 1"
    assert (_of_drafted(q, drafted) >= 1e-6).all(), "the draft must give its tokens at least 1e-6"


def unfairness(inputs: Inputs) -> str | None:
    gaps = np.abs(inputs["target_probs"][:-1] - inputs["draft_probs"]).sum(1)
    if ((gaps > 0) & (gaps < 1e-3)).any():
        return "the models differ so little that rounding decides the replacement"
    return None


def check_draws(inputs: Inputs, expected: Any, draws: list[list[int]]) -> Objection | None:
    """Even a result that cannot come up is only counted: a float32 draw is 0 now and then."""
    p, q, drafted = inputs["target_probs"], inputs["draft_probs"], inputs["draft_tokens"]
    K, V = q.shape
    # A result is n accepted tokens and a last one. Row n of `endings` gives the last one's chances.
    endings = _rescaled(np.vstack([(p[:-1] - q).clip(min=0), p[-1]]))
    accepting = np.minimum(1, _of_drafted(p, drafted) / _of_drafted(q, drafted))
    lengths = _lengths(accepting.cumprod())
    prefix = drafted.tolist()
    is_sound = np.array([_is_sound(tokens, prefix, V) for tokens in draws])
    if chance.wrong_rate(~is_sound, 0):
        return _malformed([draws[i] for i in np.flatnonzero(~is_sound)], prefix, V)
    n, last = (
        np.array([(len(draws[i]) - 1, draws[i][-1]) for i in np.flatnonzero(is_sound)], int)
        .reshape(-1, 2)
        .T
    )

    if chance.wrong_frequencies(n, lengths):
        return _wrong_lengths(inputs, n, last, accepting)
    for place in np.flatnonzero(endings.any(1)).tolist():
        tokens = last[n == place]
        why = chance.wrong_frequencies(tokens, endings[place])
        if why := why or chance.missing_tail(tokens, endings[place]):
            why = f"Where {place} of {K} draft tokens are accepted, the last token is off. {why}"
            is_capped = _is_shortlist(tokens, endings[place])
            return "tail-cut-off" if is_capped else _wrong_ending(inputs, place, tokens), why
    return None


def _of_drafted(probs: Any, drafted: Any) -> Any:
    return probs[np.arange(len(drafted)), drafted]


def _rescaled(weights: Any) -> Any:
    return weights / np.maximum(weights.sum(-1, keepdims=True), 1e-300)


def _lengths(surviving: Any) -> Any:
    """The chance that exactly n are accepted, from those that at least 1, 2, ... are."""
    return np.r_[1, surviving] - np.r_[surviving, 0]


def _is_sound(tokens: list[int], drafted: list[int], V: int) -> bool:
    return bool(tokens) and tokens[:-1] == drafted[: len(tokens) - 1] and 0 <= tokens[-1] < V


def _malformed(results: list[list[int]], drafted: list[int], V: int) -> Objection:
    if [] in results:
        return "no-replacement", "One call returned no token at all."
    why = f"One call returned {results[0][:20]}, which is not the first draft tokens and one more."
    goes_on = all(len(r) <= len(drafted) + 1 and min(r) >= 0 and max(r) < V for r in results)
    return "goes-on-after-rejection" if goes_on else "wrong-chances", why


def _wrong_lengths(inputs: Inputs, n: Any, last: Any, accepting: Any) -> Objection:
    p, q, drafted = inputs["target_probs"], inputs["draft_probs"], inputs["draft_tokens"]
    K, lengths = len(drafted), _lengths(accepting.cumprod())
    counts = np.bincount(n, minlength=K + 1)
    worst = np.abs(counts / len(n) - lengths).argmax()
    why = (
        f"The share of results with a length of {worst + 1} is {counts[worst] / len(n):.3g} of "
        f"{len(n)}, but should be near {lengths[worst]:.3g}."
    )
    # A replacement is never the token that was rejected, so such a result has been cut short.
    is_cut = last == np.r_[drafted, -1][n]
    whole = np.bincount(n + is_cut, minlength=K + 1)
    if is_cut.any() and chance.best_fit(whole, {"whole": lengths}):
        return "no-replacement" if (n[is_cut] < K - 1).any() else "no-bonus", why
    with np.errstate(divide="ignore"):
        inverted = np.minimum(1, _of_drafted(q, drafted) / _of_drafted(p, drafted))
    rivals = {
        "ratio-inverted": _lengths(inverted.cumprod()),
        "one-draw-for-all": _lengths(np.minimum.accumulate(accepting)),
    }
    return chance.best_fit(counts, rivals) or "wrong-acceptance", why


def _is_shortlist(tokens: Any, chances: Any) -> bool:
    """Whether many different tokens come up, but never the less likely ones."""
    return len(set(tokens)) >= 8 and bool(chance.missing_tail(tokens, chances))


def _wrong_ending(inputs: Inputs, place: int, tokens: Any) -> str:
    drafted, target = inputs["draft_tokens"], inputs["target_probs"][place]
    if place == len(drafted):
        return "wrong-bonus"
    others = _rescaled(target * (np.arange(len(target)) != drafted[place]))
    fit = chance.best_fit(
        np.bincount(tokens, minlength=len(target)), {"all": target, "others": others}
    )
    return "replacement-from-target" if fit else "wrong-replacement"
