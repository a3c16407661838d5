import torch
from torch import Tensor, nn


def network() -> nn.Module:
    """Return an untrained network that gives each point three scores. Improve on this one."""
    return nn.Linear(2, 3)


def predict(points: Tensor) -> Tensor:
    """Return the ring of each point, by the trained network."""
    model = network()
    model.load_state_dict(torch.load("model.pth", weights_only=True))
    rings: Tensor = model(points).argmax(dim=1)
    return rings
