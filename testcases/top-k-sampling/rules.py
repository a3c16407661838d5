"""The constraints of Top-k Sampling, the test of its draws, and the chances of each mistake."""

from typing import Any

import numpy as np

from grader import chance

Inputs = dict[str, Any]
_SHORTEST_LIST = 8  # Draws that keep to fewer tokens are more likely to have another cause.


def validate(inputs: Inputs) -> None:
    logits = inputs["logits"]
    assert logits.size, "N and V must be at least 1"
    is_allowed = (np.abs(logits) <= 1000) | (logits == -np.inf)
    assert is_allowed.all(), "a logit is from -1,000 to 1,000, or is -inf"
    assert np.isfinite(logits).any(1).all(), "each row must have a finite logit"
    assert inputs["k"] >= 1, "k must be at least 1"
    assert 0.01 <= inputs["temperature"] <= 100, "temperature must be from 0.01 to 100"


def unfairness(inputs: Inputs) -> str | None:
    ranked, k = -np.sort(-inputs["logits"]), inputs["k"]
    if k < ranked.shape[1] and (ranked[:, k - 1] - ranked[:, k] < 1e-3).any():
        return "the edge of the k best splits a tie"
    return None


def check_draws(inputs: Inputs, expected: Any, draws: Any) -> tuple[str, str] | None:
    """Even a token that cannot come up is only counted: a float32 draw is 0 now and then."""
    logits, k, temperature = inputs["logits"], inputs["k"], inputs["temperature"]
    N, V = logits.shape
    chances, ranks = _chances(logits, k, temperature), _ranks(logits)
    is_id = (draws >= 0) & (draws < V)
    ids = np.where(is_id, draws, 0)
    is_barred = ~is_id | ((ranks >= k) | np.isinf(logits))[np.arange(N), ids]
    # Equal rows are pooled, which gives many draws for few calls.
    _, firsts, kinds = np.unique(logits, axis=0, return_index=True, return_inverse=True)
    pools = [ids[:, kinds.ravel() == kind].ravel() for kind in range(len(firsts))]

    likeliest = chances.argmax(1)
    if chance.wrong_rate(is_barred, 0):
        call, row = np.argwhere(is_barred)[0]
        mistake = "outside-the-best"
        why = f"Row {row} got the id {draws[call, row]}, which should never be drawn for it."
    elif found := _miscounted(pools, firsts, chances):
        mistake, why = "wrong-chances", found
    elif chance.dependent(ids == likeliest, chances.max(1), axis=1):
        return "rows-share-a-draw", "Neighbouring rows are not drawn independently."
    else:
        return None
    if _move_together(ids, kinds.ravel()):
        return "rows-share-a-draw", "Equal rows always get the same token in one call."
    counts = [np.bincount(pool, minlength=V) for pool in pools]
    rivals = _rivals(logits[firsts], k, temperature)
    reach = 1 + int(ranks[np.arange(N), ids].max())
    if _SHORTEST_LIST <= reach < k - 1 and chance.missing_tail(pools[0], chances[firsts[0]]):
        rivals["k-capped"] = _chances(logits[firsts], reach, temperature)
    fit = chance.best_fit(counts, rivals)
    return (fit or mistake).partition(".")[0], why


def _miscounted(pools: list[Any], firsts: Any, chances: Any) -> str | None:
    for pool, row in zip(pools, firsts, strict=True):
        why = chance.wrong_frequencies(pool, chances[row])
        if why := why or chance.missing_tail(pool, chances[row]):
            return f"For row {row} and any equal to it: {why[0].lower()}{why[1:]}"
    return None


def _move_together(ids: Any, kinds: Any) -> bool:
    """Shared draws also upset the pooled counts, but should not be named by them."""
    alike = ids[:, kinds == kinds[0]]
    return bool(alike.shape[1] >= 8 and (alike == alike[:, :1]).all() and np.ptp(alike))


def _ranks(logits: Any) -> Any:
    return (-logits).argsort(1).argsort(1)


def _softmax(scores: Any) -> Any:
    weights = np.exp(scores - scores.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def _chances(logits: Any, k: int, temperature: float, fill: float = -np.inf) -> Any:
    return _softmax(np.where(_ranks(logits) < k, logits / temperature, fill))


def _rivals(logits: Any, k: int, temperature: float) -> dict[str, Any]:
    """By mistake and, after a dot, its form. Of two with the same chances, the earlier is named."""
    right, ranks, V = _chances(logits, k, temperature), _ranks(logits), logits.shape[1]

    def among_best(scores: Any) -> Any:
        return _softmax(np.where(ranks < k, scores, -np.inf))

    return {
        "temperature-ignored": _chances(logits, k, 1),
        "temperature-inverted": _chances(logits, k, 1 / temperature),
        "not-filtered": _chances(logits, V, temperature),
        "wrong-k": _chances(logits, k + 1, temperature),
        "wrong-k.fewer": _chances(logits, max(1, k - 1), temperature),
        "masked-with-zero": _chances(logits, k, temperature, fill=0),
        "place-not-id": -np.sort(-right),
        "worst-k": _softmax(np.where(ranks >= V - k, logits / temperature, -np.inf)),
        "equal-chances": among_best(0),
        "softmax-twice": among_best(right),
        "softmax-twice.first": among_best(_chances(logits, k, 1) / temperature),
    }
