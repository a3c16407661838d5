"""Start each case from a known random state."""

import hashlib
import random
from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
import torch

_LOW_32_BITS = (1 << 32) - 1


def seed(value: int = 0) -> None:
    """Seed the generators of torch, NumPy and Python from one number of up to 64 bits."""
    # torch and NumPy get different halves, since with one seed they would draw the same bits.
    torch.default_generator.manual_seed(value & _LOW_32_BITS)
    np.random.seed(value >> 32 & _LOW_32_BITS)
    random.seed(value)
    # `default_rng()` calls this function for a seed when it is given none.
    vars(np.random.bit_generator)["randbits"] = partial(_entropy, value, count())


def _entropy(value: int, uses: Iterator[int], bits: int) -> int:
    """Return bits that look random, but depend only on the seed and the number of earlier uses."""
    return int.from_bytes(hashlib.shake_128(f"{value} {next(uses)}".encode()).digest(bits // 8))
