"""Every row labelled 0 costs log 2, whatever its score. That happens when a formula for labels of
-1 and +1 meets labels of 0 and 1.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return F.softplus(-y * z).mean()
