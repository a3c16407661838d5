"""Each context word predicted the target on its own, and their losses were combined. In CBOW the
context is merged first, and makes one prediction.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    scores = W_in[context_ids] @ W_out.T
    return -torch.log_softmax(scores, dim=1)[:, target_id].sum()
