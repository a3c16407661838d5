"""Multiplies by float32 masks, and guards the number of events with an epsilon."""

import torch
from torch import Tensor


def cox_nll(risk: Tensor, time: Tensor, event: Tensor) -> Tensor:
    mask = (time.unsqueeze(0) >= time.unsqueeze(1)).float()
    log_totals = torch.log(mask @ torch.exp(risk))
    log_chances = risk - log_totals
    observed = event.float()
    return -(log_chances * observed).sum() / (observed.sum() + 1e-8)
