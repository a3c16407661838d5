import torch


def gelu(x: torch.Tensor, approximate: bool = False) -> torch.Tensor:
    """Return the GELU of each entry of x, in the tanh form if approximate is true."""
    raise NotImplementedError
