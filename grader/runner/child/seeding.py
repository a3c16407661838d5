"""Start each case from the same random state.

Seeding the generators of Python and NumPy costs a quarter of a small case, and most code never
draws from them. So each is seeded only if the bytes of its state are not as seeding left them.
"""

import ctypes
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

SEED = 0
_TWISTER_BYTES = 625 * 4  # a Mersenne Twister's words, and its place among them


class _Twister:
    def __init__(self, seed: Callable[[int], None], owner: object, address: int) -> None:
        self._seed = seed
        self._owner = owner  # keeps the address valid
        self._state = (ctypes.c_char * _TWISTER_BYTES).from_address(address)
        seed(SEED)
        self._seeded = self._state.raw

    def reset(self) -> None:
        if self._state.raw != self._seeded:
            self._seed(SEED)


_python: Any = random.random.__self__  # type: ignore[attr-defined]
_numpy = np.random.get_bit_generator()  # type: ignore[attr-defined, unused-ignore]
_TWISTERS = (
    _Twister(random.seed, _python, id(_python) + object.__basicsize__),
    _Twister(np.random.seed, _numpy, _numpy.ctypes.state_address),
)


def seed() -> None:
    torch.default_generator.manual_seed(SEED)
    for twister in _TWISTERS:
        twister.reset()
