"""Writes out a textbook softmax, and takes the logarithm of a ratio."""

import torch
from torch import Tensor


def softened(logits: Tensor, temperature: float) -> Tensor:
    weights = torch.exp(logits / temperature)
    return weights / weights.sum(dim=1, keepdim=True)


def distillation_loss(student: Tensor, teacher: Tensor, temperature: float = 2.0) -> Tensor:
    p, q = softened(teacher, temperature), softened(student, temperature)
    total = torch.sum(p * torch.log(p / q))
    return total / student.shape[0] * temperature * temperature
