import torch
from torch import Tensor


def predict(points: Tensor) -> Tensor:
    saved: dict[str, Tensor] = torch.load("model.pth", weights_only=True)
    hidden = (points @ saved["0.weight"].T + saved["0.bias"]).relu()
    return (hidden @ saved["2.weight"].T + saved["2.bias"]).argmax(dim=1)
