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

_COLOURS = {"Center": "#c45bd6", "Positive": "#16a37b", "Negative": "#d9536f"}
_YOURS, _KEY = "#e08a1e", "#8b93a1"
_SIDE = 280  # pixels: the least that the plane takes on a laptop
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
    misses: list[tuple[float, Data]] = []
    for role, matrix, row in words:
        old, new = _point(inputs[matrix][row]), _point(expected[matrix][row])
        times = negatives.count(row) if role == "Negative" else 1
        name, colour = role + f" ×{times}" * (times > 1), _COLOURS[role]
        before.append({"name": name, "value": old, "itemStyle": {"borderColor": colour}})
        after.append(_named(name, new, colour))
        arrows.append({"coords": [[0, 0], old], "lineStyle": _line(colour, "dashed", 1.2)})
        arrows.append({"coords": [[0, 0], new], "lineStyle": _line(colour, "solid", 2.2)})
        arrows.append({"coords": [old, new], "lineStyle": _line(colour, "dotted", 1.2)})
        if yours is not None and all(abs(x) < 1e6 for x in _point(yours[matrix][row])):
            moved.append(_named(name, _point(yours[matrix][row]), _YOURS))
            miss = [new, moved[-1]["value"]]
            arrows.append({"coords": miss, "lineStyle": _line(_KEY, "solid", 1)})
            misses.append((math.dist(*miss), moved[-1]))

    # Roomy enough to hold still as the slider moves, unless a result lies farther out.
    sizes = [1.5 * abs(x) for mark in before for x in mark["value"]]
    sizes += [abs(x) for mark in after + moved for x in mark["value"]]
    limit = math.ceil(4 * max(0.25, *sizes)) / 4
    scale = _SIDE / (2 * limit)
    astray = [mark for miss, mark in misses if miss * scale > 15]  # else its dot's label serves
    for mark in astray:
        mark["label"]["formatter"] = f"Your {mark['name'].lower()}"
    _place_labels(after + astray, before + after + moved, scale)
    axis = {"min": -limit, "max": limit, "axisTick": {"show": False}}
    series = [
        {"type": "lines", "coordinateSystem": "cartesian2d", "silent": True, "data": arrows},
        _marks("Before", before, "circle", 10, "transparent", borderColor=_KEY, borderWidth=2),
        _marks("After", after, "circle", 20, _KEY),
    ]
    if moved:
        series.append(_marks("Your code", moved, _CROSS, 14, _YOURS, borderColor="#fff"))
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


def _named(name: str, point: list[float], colour: str) -> Data:
    label = {"formatter": name, "color": colour, "fontWeight": "bold", "fontSize": 12}
    return {"name": name, "value": point, "itemStyle": {"color": colour}, "label": label}


def _place_labels(labelled: list[Data], marks: list[Data], scale: float) -> None:
    """Each goes above or below its mark, as near as it can without covering anything."""
    taken = [(scale * mark["value"][0], scale * mark["value"][1], 20.0) for mark in marks]
    for mark in labelled:
        x, y = (scale * entry for entry in mark["value"])
        width = 8.0 * len(mark["label"]["formatter"])
        inward = min(max(x, (width - _SIDE) / 2), (_SIDE - width) / 2)
        outward = -1 if y < 0 else 1  # off the lines, which come from the origin
        rises = [side * 19 * step for step in range(1, 12) for side in (outward, -outward)]
        free = (
            rise
            for rise in rises
            if abs(y + rise) < _SIDE / 2
            and all(
                abs(inward - a) > (width + w) / 2 or abs(y + rise - b) > 16 for a, b, w in taken
            )
        )
        rise = next(free, rises[0])
        taken.append((inward, y + rise, width))
        mark["label"] |= {"show": True, "position": "inside", "offset": [inward - x, -rise]}


def _line(colour: str, kind: str, width: float) -> Data:
    return {"color": colour, "type": kind, "width": width, "opacity": 0.85}


def _marks(name: str, data: list[Data], symbol: str, size: int, colour: str, **paint: Any) -> Data:
    paint |= {"color": colour, "opacity": 1}
    style = {"symbol": symbol, "symbolSize": size, "itemStyle": paint}
    return {"type": "scatter", "name": name, "data": data, "z": 3, **style}
