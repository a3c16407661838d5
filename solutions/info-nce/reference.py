"""InfoNCE: the cross-entropy of each query's choice among the keys, scored by their cosines."""

from torch import Tensor


def unit_rows(x: Tensor) -> Tensor:
    lengths = x.square().sum(1, keepdim=True).sqrt()
    return x / lengths


def info_nce(queries: Tensor, keys: Tensor, temperature: float = 0.1) -> Tensor:
    cosines = unit_rows(queries) @ unit_rows(keys).T
    scores = cosines / temperature
    costs = scores.logsumexp(1) - scores.diagonal()
    return costs.mean()
