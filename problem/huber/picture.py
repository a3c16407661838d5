"""How hard each error pulls on its prediction, as delta changes."""

from typing import Any

import numpy as np

Data = dict[str, Any]

SLIDER = "delta"
START = 1
CAPTION = (
    "The slope of each entry's cost, against its error. It follows the squared loss as far as "
    "delta and then stays level, so an outlier pulls no harder than an error of delta."
)

_EXPECTED, _YOURS, _GIVEN = "#4c7ef3", "#e08a1e", "#8b93a1"


def scenes() -> dict[str, Data]:
    errors = [(step + 0.5) / 5 for step in range(-20, 20)]
    start = {"pred": errors, "target": [0.0] * len(errors), "dout": 1.0}
    return {str(delta): start | {"delta": delta} for delta in (0.4, 1.0, 1.6, 2.2, 2.8, 3.4)}


def draw(inputs: Data, expected: Data, yours: Data | None) -> Data:
    errors = (np.asarray(inputs["pred"]) - np.asarray(inputs["target"])).ravel()

    def against_errors(values: Any) -> Any:
        return np.column_stack([errors, values])[errors.argsort()]

    def slopes(result: Data) -> Any:
        """Undo the mean and `dout`, to leave the slope of each entry's own cost."""
        gradient = np.asarray(result["grads"]["pred"]).ravel()
        return against_errors(gradient * errors.size / float(inputs["dout"]))

    line = {"type": "line", "symbol": "none"}
    dashed = line | {"color": _GIVEN, "lineStyle": {"type": "dashed"}}
    series: list[Data] = [
        dashed | {"name": "Squared loss", "data": against_errors(errors)},
        line | {"name": "Expected", "color": _EXPECTED, "data": slopes(expected)},
    ]
    if yours is not None:
        dots = {"type": "scatter", "symbolSize": 6, "color": _YOURS}
        series.append(dots | {"name": "Your code", "data": slopes(yours)})
    axis = {"axisLine": {"onZero": False}, "nameLocation": "middle", "nameGap": 26}
    return {
        "legend": {"top": 0},
        "grid": {"left": 46, "right": 24, "top": 40, "bottom": 44},
        "xAxis": axis | {"name": "Error"},
        "yAxis": axis | {"name": "Slope"},
        "series": series,
    }
