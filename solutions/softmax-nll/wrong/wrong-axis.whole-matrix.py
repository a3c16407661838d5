"""The probabilities were normalised over the whole matrix. Each row has a distribution of its
own, so check which axis adds up to 1.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    loss = -(z - z.logsumexp(dim=(0, 1)))[rows, labels].sum()
    p = torch.exp(z - z.logsumexp(dim=(0, 1)))
    grad = (p - F.one_hot(labels, len(W))).T @ X
    return {"loss": loss, "grad": grad}
