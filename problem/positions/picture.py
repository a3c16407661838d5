"""The even columns of the table, as waves along the positions."""

from typing import Any

Data = dict[str, Any]

SLIDER = "Base"
START = 1
CAPTION = (
    "Each even column is a sine wave along the positions. The first is the fastest, and a larger "
    "base slows the later ones. Dots show your code."
)

_COLOURS = ("#16a37b", "#c45bd6", "#8b93a1")


def scenes() -> dict[str, Data]:
    bases = (10, 30, 100, 300, 1000, 3000, 10000)
    return {str(base): {"seq_len": 40, "d_model": 6, "base": float(base)} for base in bases}


def draw(inputs: Data, expected: Any, yours: Any) -> Data:
    series = []
    for column, colour in zip(range(0, inputs["d_model"], 2), _COLOURS, strict=False):
        shared = {"name": f"Column {column}", "color": colour}
        line = {"type": "line", "smooth": True, "symbol": "none", "data": expected[:, column]}
        series.append(shared | line)
        if yours is not None and yours.shape == expected.shape:
            dots = {"type": "scatter", "symbolSize": 6, "name": "Your code", "color": "#e08a1e"}
            series.append(dots | {"data": yours[:, column]})
    positions = list(range(inputs["seq_len"]))
    return {
        "legend": {"top": 0},
        "grid": {"left": 40, "right": 20, "top": 34, "bottom": 26},
        "xAxis": {"type": "category", "data": positions, "boundaryGap": False},
        "yAxis": {"min": -1, "max": 1},
        "series": series,
    }
