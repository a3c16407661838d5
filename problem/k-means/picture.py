"""Three clouds of points, and the centroids that find them step by step."""

from typing import Any

import numpy as np

Data = dict[str, Any]

SLIDER = "Steps"
START = 1
CAPTION = (
    "A line joins each point to its centroid. All three centroids start in one cloud, and spread "
    "out step by step. A dashed line marks a point that your code labels differently."
)

_EXPECTED, _YOURS, _GIVEN = "#4c7ef3", "#e08a1e", "#8b93a1"


def scenes() -> dict[str, Data]:
    turns = np.arange(1, 13)
    spiral = 0.45 * np.sqrt(turns) * np.array([np.cos(2.4 * turns), np.sin(2.4 * turns)])
    X = np.concatenate([spiral.T + centre for centre in ([2, 2.5], [6, 7], [9.5, 3])]).round(1)
    start = {"X": X.tolist(), "centroids": [[1.1, 3.3], [2.0, 2.3], [3.0, 2.1]]}
    return {str(steps): start | {"steps": steps} for steps in range(6)}


def _plane(rows: Any) -> Any:
    """Return the first two coordinates of each row. A missing second one is 0."""
    return np.pad(np.asarray(rows), ((0, 0), (0, 1)))[:, :2]


def _spokes(points: Any, ends: Any, colour: str, style: Data) -> Data:
    """Return one series with a separate line from each point to its end."""
    data = [each for pair in zip(points, ends, strict=True) for each in (*pair, None)]
    return {"type": "line", "symbol": "none", "color": colour, "lineStyle": style, "data": data}


def draw(inputs: Data, expected: Any, yours: Any) -> Data:
    points, centroids, labels = _plane(inputs["X"]), _plane(expected[0]), np.asarray(expected[1])
    marks = {"type": "scatter", "symbol": "diamond", "z": 4, "itemStyle": {"opacity": 1}}
    series: list[Data] = [
        {"type": "scatter", "name": "Points", "color": _GIVEN, "symbolSize": 7, "data": points},
        marks | {"name": "Expected", "color": _EXPECTED, "symbolSize": 20, "data": centroids},
        _spokes(points, centroids[labels], _EXPECTED, {"width": 1, "opacity": 0.5})
        | {"name": "Expected"},
    ]
    if yours is not None:
        own, chosen = _plane(yours[0]), np.asarray(yours[1])
        differs = (chosen != labels) & (chosen >= 0) & (chosen < len(own))
        series += [
            marks | {"name": "Your code", "color": _YOURS, "symbolSize": 11, "data": own},
            _spokes(points[differs], own[chosen[differs]], _YOURS, {"width": 1, "type": "dashed"})
            | {"name": "Your code"},
        ]
    return {
        "animation": False,
        "legend": {"top": 0},
        "grid": {"left": 40, "right": 24, "top": 40, "bottom": 26},
        "xAxis": {"splitLine": {"show": False}},
        "yAxis": {"splitLine": {"show": False}},
        "series": series,
    }
