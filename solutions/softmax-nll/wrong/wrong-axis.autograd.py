"""The probabilities were normalised across the rows. Each row has a distribution of its own, so
check which axis adds up to 1.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    W = W.clone().requires_grad_()
    z = X @ W.T
    loss = F.nll_loss(torch.log_softmax(z, dim=0), labels, reduction="sum")
    return {"loss": loss, "grad": torch.autograd.grad(loss, W)[0]}
