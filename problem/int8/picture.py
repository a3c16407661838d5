"""A row's small weights against what is restored from int8, as its one outlier grows."""

from typing import Any

import numpy as np

Data = dict[str, Any]

SLIDER = "Largest weight in the row"
START = 4
CAPTION = (
    "Each weight (across) comes back as q × scale (up). The row's largest weight lies off the "
    "chart, but it sets the size of the steps: the larger it is, the more the others lose."
)

_EXPECTED, _YOURS, _GIVEN = "#4c7ef3", "#e08a1e", "#8b93a1"


def scenes() -> dict[str, Data]:
    small = [n / 30 for n in range(-30, 31)]
    return {str(top): {"w": [[top, *small]]} for top in (2, 5, 10, 20, 40, 80, 160, 320)}


def draw(inputs: Data, expected: Any, yours: Any) -> Data:
    row = np.asarray(inputs["w"])[0]
    order = np.argsort(row)
    shown = order[order != np.abs(row).argmax()]

    def restored(result: Any) -> Any:
        q, scale = result
        return np.column_stack([row, np.asarray(q)[0] * float(scale[0])])[shown]

    line = {"type": "line", "symbol": "none"}
    exact = np.column_stack([row, row])[shown]
    series: list[Data] = [
        line | {"name": "Original", "color": _GIVEN, "data": exact},
        line
        | {"name": "Expected", "color": _EXPECTED, "step": "middle", "data": restored(expected)},
    ]
    if yours is not None:
        dots = {"type": "scatter", "symbolSize": 5, "color": _YOURS}
        series.append(dots | {"name": "Your code", "data": restored(yours)})
    return {
        "legend": {"top": 0},
        "grid": {"left": 40, "right": 24, "top": 50, "bottom": 26},
        "xAxis": {"axisLine": {"onZero": False}},
        "yAxis": {"axisLine": {"onZero": False}},
        "series": series,
    }
