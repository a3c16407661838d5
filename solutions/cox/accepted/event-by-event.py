"""Takes one event at a time, and returns a float32 zero if there are none."""

import torch
from torch import Tensor


def cox_nll(risk: Tensor, time: Tensor, event: Tensor) -> Tensor:
    losses = []
    for i in range(len(risk)):
        if event[i]:
            log_total = torch.logsumexp(risk[time >= time[i]], dim=0)
            losses.append(log_total - risk[i])
    if not losses:
        return torch.tensor(0.0)
    return torch.stack(losses).mean()
