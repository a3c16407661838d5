"""Uses torch's divergence, which takes the student first and as logarithms."""

import torch.nn.functional as F
from torch import Tensor


def distillation_loss(student: Tensor, teacher: Tensor, temperature: float = 2.0) -> Tensor:
    log_student = F.log_softmax(student / temperature, dim=-1)
    soft_targets = F.softmax(teacher.detach() / temperature, dim=-1)
    return F.kl_div(log_student, soft_targets, reduction="batchmean") * temperature**2
