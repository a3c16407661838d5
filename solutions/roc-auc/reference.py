"""The share of the pairs of a positive and a negative that are in the right order."""

from torch import Tensor


def roc_auc(scores: Tensor, labels: Tensor) -> Tensor:
    positives = scores[labels == 1]
    negatives = scores[labels == 0]
    wins = (positives[:, None] > negatives).double().sum()
    ties = (positives[:, None] == negatives).double().sum()
    pairs = len(positives) * len(negatives)
    return (wins + ties / 2) / pairs
