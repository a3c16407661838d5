"""Each path is a Sequential, and the shortcut's may be empty."""

from torch import Tensor, nn


def conv_and_norm(c_in: int, c_out: int, size: int, stride: int) -> tuple[nn.Module, nn.Module]:
    return nn.Conv2d(c_in, c_out, size, stride, size // 2, bias=False), nn.BatchNorm2d(c_out)


class ResidualBlock(nn.Module):
    def __init__(self, c_in: int, c_out: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1, self.bn1 = conv_and_norm(c_in, c_out, 3, stride)
        self.conv2, self.bn2 = conv_and_norm(c_out, c_out, 3, 1)
        self.main = nn.Sequential(self.conv1, self.bn1, nn.ReLU(), self.conv2, self.bn2)
        layers = () if (c_in, stride) == (c_out, 1) else conv_and_norm(c_in, c_out, 1, stride)
        self.shortcut = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.relu(self.shortcut(x) + self.main(x))
