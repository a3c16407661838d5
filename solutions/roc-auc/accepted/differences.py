"""Takes the mean credit of all the pairs, in float32."""

from torch import Tensor


def roc_auc(scores: Tensor, labels: Tensor) -> Tensor:
    is_positive = labels.bool()
    differences = scores[is_positive].unsqueeze(1) - scores[~is_positive].unsqueeze(0)
    credit = (differences > 0).float() + 0.5 * (differences == 0).float()
    return credit.mean()
