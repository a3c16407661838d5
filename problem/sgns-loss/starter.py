import torch


def sgns_loss(
    center_vec: torch.Tensor, pos_vec: torch.Tensor, neg_vecs: torch.Tensor
) -> torch.Tensor:
    """Return the loss of one training example, as a 0-d tensor."""
    raise NotImplementedError
