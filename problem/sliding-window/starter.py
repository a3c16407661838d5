import torch


def sliding_window_attention(
    Q: torch.Tensor, K: torch.Tensor, V: torch.Tensor, window_size: int
) -> torch.Tensor:
    """Let each token attend to itself and to the window_size - 1 tokens before it."""
    raise NotImplementedError
