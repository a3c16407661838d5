"""A small image of a face, as it dissolves into noise."""

from typing import Any

import numpy as np

Data = dict[str, Any]

SLIDER = "Step t"
START = 2
CAPTION = (
    "The noise is the same at every step, and only the two weights change. "
    "By the last step, almost nothing of the face is left."
)

_EXPECTED, _YOURS, _GIVEN = "#4c7ef3", "#e08a1e", "#8b93a1"
_SIDE = 11  # A report holds 400 numbers of a result, which has the image and two gradients.
_REACH = 1.5  # Values from -_REACH to _REACH run from transparent to the full colour.


def scenes() -> dict[str, Data]:
    down, across = np.indices((_SIDE, _SIDE)) - (_SIDE - 1) / 2
    radius = np.hypot(down, across)
    eyes = (abs(down + 1.5) < 1) & (abs(across) == 2)
    mouth = (abs(radius - 3) < 0.3) & (down > 1)
    face = np.where((radius < 5.2) & ~eyes & ~mouth, 1.0, -1.0)
    noise = np.random.default_rng(0).normal(size=face.shape).round(2)
    betas = np.linspace(0.001, 0.2, 50).round(4)
    given = {"x0": [face.tolist()], "noise": [noise.tolist()], "betas": betas.tolist()}
    return {str(t): given | {"t": [t]} for t in (0, 3, 6, 10, 15, 20, 30, 49)}


def draw(inputs: Data, expected: Data, yours: Data | None) -> Data:
    panels = [("x0", _GIVEN, inputs["x0"]), ("Expected", _EXPECTED, expected["out"])]
    if yours is not None:
        panels.append(("Your code", _YOURS, yours["out"]))
    option: Data = {key: [] for key in ("title", "grid", "xAxis", "yAxis", "visualMap", "series")}
    for index, (name, colour, batch) in enumerate(panels):
        first = np.atleast_1d(np.asarray(batch)[0])
        image = first.reshape(-1, first.shape[-1])
        left, axis = 2 + 33 * index, {"type": "category", "show": False, "gridIndex": index}
        title = {"text": name, "textAlign": "center", "textStyle": {"fontSize": 13}}
        option["title"].append(title | {"left": f"{left + 14}%", "top": 4})
        option["grid"].append({"left": f"{left}%", "width": "30%", "top": 32, "height": 150})
        option["xAxis"].append(axis | {"data": list(range(image.shape[1]))})
        option["yAxis"].append(axis | {"data": list(range(len(image))), "inverse": True})
        shades = {"color": [colour, colour], "opacity": [0, 1]}
        scale = {"show": False, "min": -_REACH, "max": _REACH, "inRange": shades}
        option["visualMap"].append(scale | {"seriesIndex": index})
        cells = [[column, row, value] for (row, column), value in np.ndenumerate(image)]
        series = {"type": "heatmap", "name": name, "color": colour, "data": cells}
        option["series"].append(series | {"xAxisIndex": index, "yAxisIndex": index})
    return option
