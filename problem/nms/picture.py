"""Three clusters of boxes, and which of them are kept as the threshold rises."""

from typing import Any

import numpy as np

Data = dict[str, Any]

SLIDER = "Threshold"
START = 4
CAPTION = (
    "Each box has its score at its top left corner. A low threshold loses one of the two objects "
    "that overlap, and a high one keeps several boxes for each object."
)

_EXPECTED, _YOURS, _GIVEN = "#4c7ef3", "#e08a1e", "#8b93a1"
_SCORED_BOXES = [
    (0.7, [4, 6, 42, 58]),
    (0.9, [10, 14, 48, 66]),
    (0.4, [16, 21, 52, 72]),
    (0.8, [30, 30, 68, 84]),
    (0.5, [36, 38, 73, 90]),
    (0.3, [76, 8, 106, 48]),
    (0.6, [81, 16, 114, 54]),
]


def scenes() -> dict[str, Data]:
    scores, boxes = map(list, zip(*_SCORED_BOXES, strict=True))
    given = {"boxes": boxes, "scores": scores}
    return {f"{n / 10:.1f}": given | {"threshold": n / 10} for n in range(8)}


def draw(inputs: Data, expected: Any, yours: Any) -> Data:
    boxes, scores = np.asarray(inputs["boxes"]), np.asarray(inputs["scores"])

    def outlines(name: str, colour: str, indices: Any, **style: Any) -> Data:
        points: list[Any] = []
        for x1, y1, x2, y2 in boxes[np.isin(np.arange(len(boxes)), indices)].tolist():
            points += [[x1, y1], [x2, y1], [x2, y2], [x1, y2], [x1, y1], None]  # None lifts the pen
        line = {"type": "line", "symbol": "none", "lineStyle": style}
        return line | {"name": name, "color": colour, "data": points}

    series = [
        outlines("All boxes", _GIVEN, np.arange(len(boxes)), width=1),
        outlines("Expected", _EXPECTED, np.asarray(expected), width=6),
    ]
    if yours is not None:
        series.append(outlines("Your code", _YOURS, np.asarray(yours), width=3, type="dashed"))
    label = {"show": True, "formatter": "{b}", "position": [8, 8], "color": _GIVEN}
    corners = [{"name": f"{s:g}", "value": box[:2]} for s, box in zip(scores, boxes, strict=True)]
    dots = {"type": "scatter", "symbolSize": 4, "color": _GIVEN, "label": label}
    axis = {"splitLine": {"show": False}}
    return {
        "legend": {"top": 0},
        "grid": {"left": 40, "right": 24, "top": 56, "bottom": 16},
        "xAxis": axis | {"position": "top"},
        "yAxis": axis | {"inverse": True},
        "series": [*series, dots | {"data": corners}],
    }
