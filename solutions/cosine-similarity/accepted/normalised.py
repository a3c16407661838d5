"""Uses torch's `normalize`, with its guard, and an einsum."""

import torch
import torch.nn.functional as F
from torch import Tensor


def cosine_matrix(a: Tensor, b: Tensor) -> Tensor:
    return torch.einsum("nd,md->nm", F.normalize(a, dim=-1), F.normalize(b, dim=-1))
