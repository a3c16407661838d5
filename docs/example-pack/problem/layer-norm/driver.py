"""Builds the learner's module, gives it the case's parameters, and runs it forward and back."""

from typing import Any

import torch
from torch import Tensor


def run(
    submission: Any, x: Tensor, weight: Tensor, bias: Tensor, dout: Tensor, *eps: float
) -> dict[str, Any]:
    # `eps` is empty where the case leaves it out, so that the class's own default is tested.
    module = submission.LayerNorm(x.shape[1], *eps).double()
    parameters = dict(module.named_parameters())
    initial = {name: parameter.detach().clone() for name, parameter in parameters.items()}

    # Not strict: a missing parameter then shows as a missing key, which says more than an error.
    module.load_state_dict({"weight": weight, "bias": bias}, strict=False)
    out = module(x.requires_grad_())
    (out * dout).sum().backward()

    def gradient(tensor: Tensor) -> Tensor:
        return torch.zeros_like(tensor) if tensor.grad is None else tensor.grad

    grads = {name: gradient(parameter) for name, parameter in parameters.items()}
    return {"initial": initial, "out": out, "dx": gradient(x), "grads": grads}
