"""One channel's input and output over time, as the step size of the middle tokens grows."""

from typing import Any

Data = dict[str, Any]

SLIDER = "Step size of tokens 4 to 11"
START = 2
CAPTION = (
    "The first four tokens fill the state. With a step of 0, the next eight are ignored and the "
    "state is kept. With a larger step, it is forgotten and the output follows the input."
)

_EXPECTED, _YOURS, _GIVEN = "#4c7ef3", "#e08a1e", "#8b93a1"
_X = [2, 2, 2, 2, -1, 0.5, -1.5, -0.5, 0.5, -1, -1.5, 0.5, 1, 1, 1, 1]


def scenes() -> dict[str, Data]:
    ones = [[[1]] * len(_X)]
    shared = {"x": [[[x] for x in _X]], "A": [[-1]], "B": ones, "C": ones}
    return {
        str(step): shared | {"delta": [[[0.5]] * 4 + [[step]] * 8 + [[0.5]] * 4]}
        for step in (0, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
    }


def draw(inputs: Data, expected: Data, yours: Data | None) -> Data:
    x = inputs["x"][0, :, 0]
    line = {"type": "line", "symbol": "none", "color": _EXPECTED}
    series: list[Data] = [
        {"type": "bar", "name": "Input", "color": _GIVEN, "barWidth": "30%", "data": x},
        line | {"name": "Expected", "data": expected["out"][0, :, 0]},
    ]
    if yours is not None:
        dots = {"type": "scatter", "symbolSize": 7, "color": _YOURS}
        series.append(dots | {"name": "Your code", "data": yours["out"][0, :, 0]})
    return {
        "legend": {"top": 0},
        "grid": {"left": 40, "right": 24, "top": 50, "bottom": 26},
        "xAxis": {"type": "category", "data": list(range(len(x)))},
        "yAxis": {},
        "series": series,
    }
