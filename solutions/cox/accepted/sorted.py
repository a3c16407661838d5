"""Sorts from the latest time back, and gives equal times the running total of the last of them."""

import torch
from torch import Tensor


def cox_nll(risk: Tensor, time: Tensor, event: Tensor) -> Tensor:
    order = torch.argsort(time, descending=True, stable=True)
    risk, time, event = risk[order], time[order], event[order]
    running = torch.logcumsumexp(risk, 0)
    last = torch.searchsorted(-time, -time, right=True) - 1
    return ((running[last] - risk) * event).sum() / max(int(event.sum()), 1)
