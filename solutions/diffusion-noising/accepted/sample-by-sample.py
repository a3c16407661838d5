"""Takes one sample at a time, with Python's floats for the weights."""

import math

import torch
from torch import Tensor


def q_sample(x0: Tensor, t: Tensor, noise: Tensor, betas: Tensor) -> Tensor:
    schedule, samples = betas.tolist(), []
    for n, step in enumerate(t.tolist()):
        left = math.prod(1 - beta for beta in schedule[: step + 1])
        samples.append(math.sqrt(left) * x0[n] + math.sqrt(1 - left) * noise[n])
    return torch.stack(samples)
