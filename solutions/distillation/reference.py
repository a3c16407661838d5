"""The divergence of a student's softened predictions from a teacher's, times T squared."""

from torch import Tensor


def distillation_loss(student: Tensor, teacher: Tensor, temperature: float = 2.0) -> Tensor:
    log_p = (teacher / temperature).log_softmax(1)
    log_q = (student / temperature).log_softmax(1)
    p = log_p.exp()
    divergences = (p * (log_p - log_q)).sum(1)
    return temperature**2 * divergences.mean()
