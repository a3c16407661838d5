"""Each row was charged for every row's label. Indexing the columns by a list of labels gives an
(N, N) matrix, where you need one entry from each row.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    loss = -torch.log_softmax(z, dim=1)[:, labels].sum()
    p = torch.softmax(z, dim=1)
    grad = (p - F.one_hot(labels, len(W))).T @ X
    return {"loss": loss, "grad": grad}
