"""A label with a very low score costs too little: the loss stops growing at a ceiling. A clamp or
an epsilon does that. The true loss keeps growing with the gap between the scores.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    p = torch.softmax(z, dim=1)
    loss = -torch.log(p[torch.arange(len(X)), labels].clamp(min=1e-12)).sum()
    grad = (p - F.one_hot(labels, len(W))).T @ X
    return {"loss": loss, "grad": grad}
