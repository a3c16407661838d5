"""Works on lists, and maximises the fall in impurity."""

from collections import Counter
from itertools import pairwise

from torch import Tensor


def gini(labels: list[int]) -> float:
    shares = [count / len(labels) for count in Counter(labels).values()]
    return sum(share * (1 - share) for share in shares)


def best_split(X: Tensor, y: Tensor) -> tuple[int, Tensor, Tensor]:
    labels = y.tolist()
    parent = gini(labels)
    gains = {}
    for feature, column in enumerate(X.T.tolist()):
        for low, high in pairwise(sorted(set(column))):
            left = [c for value, c in zip(column, labels, strict=True) if value <= low]
            right = [c for value, c in zip(column, labels, strict=True) if value >= high]
            children = (len(left) * gini(left) + len(right) * gini(right)) / len(labels)
            gains[feature, (low + high) / 2] = parent - children
    (feature, threshold), gain = max(gains.items(), key=lambda item: item[1])
    return feature, X.new_tensor(threshold), X.new_tensor(parent - gain)
