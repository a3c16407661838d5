"""The center, positive and negative vectors in the plane, before and after the step."""

import math
from typing import Any

Data = dict[str, Any]

SLIDER = "Learning rate"
START = 9
CAPTION = (
    "The center and the positive are pulled together, and the center and the negatives are pushed "
    "apart. A negative marked ×2 was drawn twice."
)

_COLOURS = {"Center": "#4c7ef3", "Positive": "#16a37b", "Negative": "#e08a1e"}
_YOURS = "#c2258a"
_KEY = "#8b93a1"
_CROSS = "path://M2 0L5 3L8 0L10 2L7 5L10 8L8 10L5 7L2 10L0 8L3 5L0 2Z"


def scenes() -> dict[str, Data]:
    inputs = {
        "W_in": [[1.0, 0.1], [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]],
        "W_out": [[0.0, 0.0], [-0.7, 0.8], [0.9, -0.7], [-0.2, -0.5]],
        "center_id": 0,
        "pos_id": 1,
        "neg_ids": [2, 3, 3],
    }
    return {f"{step / 20:.2f}": inputs | {"lr": step / 20} for step in range(1, 21)}


def draw(inputs: Data, expected: Data, yours: Data | None) -> Data:
    negatives = inputs["neg_ids"].tolist()
    words = [("Center", "W_in", inputs["center_id"]), ("Positive", "W_out", inputs["pos_id"])]
    words += [("Negative", "W_out", row) for row in dict.fromkeys(negatives)]

    arrows: list[Data] = []
    before: list[Data] = []
    after: list[Data] = []
    moved: list[Data] = []
    for role, matrix, row in words:
        old, new = _point(inputs[matrix][row]), _point(expected[matrix][row])
        times = negatives.count(row) if role == "Negative" else 1
        name, colour = role + f" ×{times}" * (times > 1), _COLOURS[role]
        label = {"position": "bottom" if new[1] < 0 else "top", "color": colour}  # off the lines
        before.append({"name": name, "value": old, "itemStyle": {"borderColor": colour}})
        after.append({"name": name, "value": new, "itemStyle": {"color": colour}, "label": label})
        arrows.append({"coords": [[0, 0], old], "lineStyle": _line(colour, "dashed", 1.2)})
        arrows.append({"coords": [[0, 0], new], "lineStyle": _line(colour, "solid", 2.2)})
        arrows.append({"coords": [old, new], "lineStyle": _line(colour, "dotted", 1.2)})
        if yours is not None:
            moved.append({"name": name, "value": _point(yours[matrix][row])})

    # Roomy enough to hold still as the slider moves, unless a result lies farther out.
    sizes = [abs(x) for mark in after + moved for x in mark["value"] if abs(x) < 1e6]
    limit = math.ceil(2 * max(1.5, *sizes)) / 2
    axis = {"min": -limit, "max": limit, "axisTick": {"show": False}}
    names = {"show": True, "formatter": "{b}", "fontWeight": "bold", "fontSize": 13, "distance": 5}
    series = [
        {"type": "lines", "coordinateSystem": "cartesian2d", "silent": True, "data": arrows},
        _marks("Before", before, "circle", 10, "transparent", borderColor=_KEY, borderWidth=2),
        _marks("After", after, "circle", 18, _KEY) | {"label": names},
    ]
    if yours is not None:
        series.append(_marks("Your code", moved, _CROSS, 13, _YOURS, borderColor="#fff"))
    return {
        "legend": {"top": 0, "itemGap": 22, "itemWidth": 14},
        "tooltip": {"formatter": "{b}, {a}: {c}"},
        "grid": {"left": 40, "right": 20, "top": 34, "bottom": 26},
        "xAxis": axis,
        "yAxis": axis,
        "series": series,
    }


def _point(vector: Any) -> list[float]:
    """Its first two entries. A vector of one entry lies on the horizontal axis."""
    return [round(entry, 4) for entry in [*vector.tolist(), 0.0][:2]]


def _line(colour: str, kind: str, width: float) -> Data:
    return {"color": colour, "type": kind, "width": width, "opacity": 0.85}


def _marks(name: str, data: list[Data], symbol: str, size: int, colour: str, **paint: Any) -> Data:
    paint |= {"color": colour, "opacity": 1}
    style = {"symbol": symbol, "symbolSize": size, "itemStyle": paint}
    return {"type": "scatter", "name": name, "data": data, "z": 3, **style}
