"""Makes a float32 table for each weight, and gathers from both."""

import torch
from torch import Tensor


def extract(table: Tensor, t: Tensor, like: Tensor) -> Tensor:
    values = table.gather(0, t).float()
    while values.dim() < like.dim():
        values = values.unsqueeze(-1)
    return values


def q_sample(x0: Tensor, t: Tensor, noise: Tensor, betas: Tensor) -> Tensor:
    products = (1.0 - betas).cumprod(dim=0)
    signal_table = torch.sqrt(products)
    noise_table = torch.sqrt(1.0 - products)
    signal_weight = extract(signal_table, t, x0)
    noise_weight = extract(noise_table, t, x0)
    return signal_weight * x0 + noise_weight * noise
