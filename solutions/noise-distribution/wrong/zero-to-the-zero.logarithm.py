"""With an alpha of 0, a word with a count of zero went wrong. There every word is equally likely,
seen or not. Follow a zero count through your code with that alpha.
"""

import torch
from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    return torch.softmax(alpha * counts.log(), dim=0)
