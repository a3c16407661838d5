"""Treats each event as a classification among the subjects in its risk set."""

import torch
from torch import Tensor


def cox_nll(risk: Tensor, time: Tensor, event: Tensor) -> Tensor:
    if not event.any():
        return 0 * risk.sum()
    logits = risk.expand(len(risk), -1).masked_fill(time[None, :] < time[:, None], -torch.inf)
    return -logits.log_softmax(1).diagonal()[event].mean()
