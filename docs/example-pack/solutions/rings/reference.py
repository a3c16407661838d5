import torch
from torch import Tensor

from architecture import network


def predict(points: Tensor) -> Tensor:
    model = network()
    model.load_state_dict(torch.load("model.pth", weights_only=True))
    rings: Tensor = model(points).argmax(dim=1)
    return rings
