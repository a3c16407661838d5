"""Broadcasts torch's cosine over all the pairs, and picks the diagonal with a float32 table."""

import torch
import torch.nn.functional as F
from torch import Tensor


def info_nce(queries: Tensor, keys: Tensor, temperature: float = 0.1) -> Tensor:
    n = queries.shape[0]
    similarity = F.cosine_similarity(queries.unsqueeze(1), keys.unsqueeze(0), dim=2)
    log_probs = F.log_softmax(similarity / temperature, dim=1)
    return -(log_probs * torch.eye(n)).sum() / n
