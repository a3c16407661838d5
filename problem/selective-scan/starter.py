from torch import Tensor


def selective_scan(x: Tensor, delta: Tensor, A: Tensor, B: Tensor, C: Tensor) -> Tensor:
    """Run the recurrence from a state of zeros, and return y of shape (batch, T, D)."""
    raise NotImplementedError
