"""Has no loop: divides each input by the decay so far, adds up, and multiplies the decay back."""

import torch
from torch import Tensor


def selective_scan(x: Tensor, delta: Tensor, A: Tensor, B: Tensor, C: Tensor) -> Tensor:
    faded = torch.einsum("btd,dn->btdn", delta, A).cumsum(1).exp()
    u = torch.einsum("btd,btn->btdn", delta * x, B)
    states = (u / faded).cumsum(1) * faded
    return torch.einsum("btdn,btn->btd", states, C)
