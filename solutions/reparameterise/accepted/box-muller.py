"""Makes normal noise from two of NumPy's uniform draws."""

import numpy as np
import torch
from torch import Tensor


def reparameterise(mu: Tensor, logvar: Tensor) -> Tensor:
    u, v = np.random.default_rng().random((2, *mu.shape))
    noise = np.sqrt(-2 * np.log(1 - u)) * np.cos(2 * np.pi * v)
    return torch.addcmul(mu, (0.5 * logvar).exp(), torch.from_numpy(noise))
