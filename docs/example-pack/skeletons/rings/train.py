"""Train the network of model.py, and save it as model.pth."""

import numpy as np
import torch

from model import network

torch.manual_seed(0)
rows = torch.tensor(np.loadtxt("data/train.csv", delimiter=","), dtype=torch.float32)
points, rings = rows[:, :2], rows[:, 2].long()
model = network()
optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
for _ in range(300):
    optimiser.zero_grad()
    torch.autograd.backward(torch.nn.functional.cross_entropy(model(points), rings))
    optimiser.step()
torch.save(model.state_dict(), "model.pth")
