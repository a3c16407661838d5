"""Subtracts the teacher's entropy from a cross-entropy, with the temperature in float32."""

import torch
import torch.nn.functional as F
from torch import Tensor


def distillation_loss(student: Tensor, teacher: Tensor, temperature: float = 2.0) -> Tensor:
    T = torch.tensor(temperature)
    p = torch.softmax(teacher / T, dim=1)
    entropy = -(p * p.log()).sum(dim=1).mean()
    return (F.cross_entropy(student / T, p) - entropy) * T**2
