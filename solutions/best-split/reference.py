"""Tries every threshold of every feature."""

from torch import Tensor


def gini(labels: Tensor) -> Tensor:
    shares = labels.bincount().double() / len(labels)
    return 1 - shares.square().sum()


def best_split(X: Tensor, y: Tensor) -> tuple[int, Tensor, Tensor]:
    splits = []
    for feature, column in enumerate(X.T):
        values = column.unique()
        thresholds = (values[:-1] + values[1:]) / 2
        for threshold in thresholds:
            left, right = y[column <= threshold], y[column > threshold]
            impurity = (len(left) * gini(left) + len(right) * gini(right)) / len(y)
            splits.append((feature, threshold, impurity))
    return min(splits, key=lambda split: float(split[2]))
