"""Cox's negative log partial likelihood per event, with Breslow's rule for ties."""

from torch import Tensor


def cox_nll(risk: Tensor, time: Tensor, event: Tensor) -> Tensor:
    at_risk = time >= time[:, None]  # Row i is the risk set of subject i.
    rates = risk.exp()
    totals = (at_risk * rates).sum(1)
    terms = totals.log() - risk
    return terms[event].sum() / event.sum().clamp(min=1)
