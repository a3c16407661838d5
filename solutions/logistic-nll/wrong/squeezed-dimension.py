"""The code breaks when there is just one row (N = 1). An axis of size 1 seems to vanish, as it
does when every such axis is squeezed away. Trace your shapes for that case.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = (X @ w[:, None]).squeeze() + b
    return F.binary_cross_entropy_with_logits(z, y)
