"""The fitted line through a few points, as the penalty grows."""

from typing import Any

import numpy as np

Data = dict[str, Any]

SLIDER = "lam"
START = 3
CAPTION = (
    "A larger penalty flattens the line. It turns about the mean of the points, and does not sink "
    "towards 0, because the bias is not penalised."
)

_EXPECTED, _YOURS, _GIVEN = "#4c7ef3", "#e08a1e", "#8b93a1"


def scenes() -> dict[str, Data]:
    X = [[x] for x in (0.5, 1.0, 1.5, 2.5, 3.0, 3.5, 4.5, 5.0)]
    y = [2.1, 3.2, 2.9, 4.8, 4.6, 6.1, 6.4, 7.7]
    return {f"{lam:g}": {"X": X, "y": y, "lam": lam} for lam in (0.1, 1.0, 3.0, 10.0, 30.0, 300.0)}


def draw(inputs: Data, expected: Any, yours: Any) -> Data:
    X = np.asarray(inputs["X"])
    # With several features, the line runs along the first, and the others stay at their means.
    rows = np.tile(X.mean(0), (21, 1))
    rows[:, 0] = np.linspace(X[:, 0].min() - 0.5, X[:, 0].max() + 0.5, 21)

    def fitted(fit: Any) -> Any:
        return np.column_stack([rows[:, 0], rows @ np.asarray(fit[0]) + float(fit[1])])

    points = np.column_stack([X[:, 0], np.asarray(inputs["y"])])
    line = {"type": "line", "symbol": "none", "color": _EXPECTED}
    series: list[Data] = [
        {"type": "scatter", "name": "Data", "color": _GIVEN, "data": points},
        line | {"name": "Expected", "data": fitted(expected)},
    ]
    if yours is not None:
        dots = {"type": "scatter", "symbolSize": 6, "color": _YOURS}
        series.append(dots | {"name": "Your code", "data": fitted(yours)})
    return {
        "legend": {"top": 0},
        "grid": {"left": 40, "right": 24, "top": 50, "bottom": 26},
        "xAxis": {},
        "yAxis": {},
        "series": series,
    }
