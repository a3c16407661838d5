"""Start each case from a known random state."""

import hashlib
import random
from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
import torch

_WORD = (1 << 32) - 1


def seed(value: int = 0) -> None:
    # Given the same word, torch and NumPy would draw the same bits, in code that uses both.
    torch.default_generator.manual_seed(value & _WORD)
    np.random.seed(value >> 32 & _WORD)
    random.seed(value)
    # Where `default_rng()` takes its seed from, when it is given none.
    vars(np.random.bit_generator)["randbits"] = partial(_entropy, value, count())


def _entropy(value: int, uses: Iterator[int], bits: int) -> int:
    return int.from_bytes(hashlib.shake_128(f"{value} {next(uses)}".encode()).digest(bits // 8))
