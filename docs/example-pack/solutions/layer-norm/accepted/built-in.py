"""Torch's own layer, as an independent check on the reference."""

from torch import nn


class LayerNorm(nn.LayerNorm):
    pass
