"""A batch norm of its own, explicit padding, strides by slicing, and ReLU as a clamp."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Norm(nn.Module):
    running_mean: Tensor
    running_var: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))
        self.register_buffer("running_mean", torch.zeros(channels))
        self.register_buffer("running_var", torch.ones(channels))

    def forward(self, x: Tensor) -> Tensor:
        mean, var = self.running_mean, self.running_var
        if self.training:
            mean, var = x.mean((0, 2, 3)), x.var((0, 2, 3), correction=0)
            self.running_mean = 0.9 * self.running_mean + 0.1 * mean.detach()
            self.running_var = 0.9 * self.running_var + 0.1 * x.detach().var((0, 2, 3))
        normal = (x.movedim(1, -1) - mean) / (var + 1e-5).sqrt()
        return (normal * self.weight + self.bias).movedim(-1, 1)


class ResidualBlock(nn.Module):
    def __init__(self, c_in: int, c_out: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(c_in, c_out, 3, stride, bias=False), Norm(c_out)
        self.conv2, self.bn2 = nn.Conv2d(c_out, c_out, 3, bias=False), Norm(c_out)
        self.stride, self.projects = stride, stride > 1 or c_in != c_out
        if self.projects:
            self.shortcut = nn.Sequential(nn.Conv2d(c_in, c_out, 1, bias=False), Norm(c_out))

    def forward(self, x: Tensor) -> Tensor:
        h = self.bn1(self.conv1(F.pad(x, [1] * 4))).clamp(min=0)
        r: Tensor = self.bn2(self.conv2(F.pad(h, [1] * 4)))
        if self.projects:
            x = self.shortcut(x[:, :, :: self.stride, :: self.stride])
        return (x + r).clamp(min=0)
