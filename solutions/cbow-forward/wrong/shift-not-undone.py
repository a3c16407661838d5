"""The loss is off by the largest score. Shifting the scores is safe only when all of them move
together, the target's included.
"""

from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0)
    scores = W_out @ h
    return (scores - scores.max()).exp().sum().log() - scores[target_id]
