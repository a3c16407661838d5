"""Takes norms, and selects the triplets that fall short with a float32 mask."""

import torch
from torch import Tensor


def triplet_loss(anchor: Tensor, positive: Tensor, negative: Tensor, margin: float = 1.0) -> Tensor:
    near: Tensor = torch.linalg.norm(positive - anchor, dim=-1)
    far: Tensor = torch.linalg.norm(negative - anchor, dim=-1)
    gap = far - near
    active = (gap < margin).float()
    return (active * (margin - gap)).sum() / len(anchor)
