import torch


def sgns_sgd_step(
    W_in: torch.Tensor,
    W_out: torch.Tensor,
    center_id: int,
    pos_id: int,
    neg_ids: torch.Tensor,
    lr: float,
) -> dict[str, torch.Tensor]:
    """Return {"W_in": ..., "W_out": ...} after one SGD step."""
    raise NotImplementedError
