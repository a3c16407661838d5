"""The staff's network. `train.py` of the skeleton made the checkpoint beside this file."""

from torch import nn


def network() -> nn.Module:
    return nn.Sequential(nn.Linear(2, 24), nn.ReLU(), nn.Linear(24, 3))
