"""The mask of the first sentence as a grid, as that sentence grows."""

from typing import Any

Data = dict[str, Any]

SLIDER = "Length"
START = 3
CAPTION = (
    "A cell is filled where the position of its row may look at that of its column. The causal "
    "rule leaves a triangle, and the padding cuts columns off its right side."
)

_MAX_LEN = 7
_COLOURS = {"Expected": "#4c7ef3", "Your code": "#e08a1e"}


def scenes() -> dict[str, Data]:
    return {str(n): {"lengths": [n], "max_len": _MAX_LEN} for n in range(1, _MAX_LEN + 1)}


def draw(inputs: Data, expected: Any, yours: Any) -> Data:
    panels = {"Expected": expected} | ({} if yours is None else {"Your code": yours})
    keys = ("title", "grid", "xAxis", "yAxis", "series", "visualMap")
    option: Data = {key: [] for key in keys}
    positions = list(range(inputs["max_len"]))
    for index, (name, mask) in enumerate(panels.items()):
        left = f"{9 + 49 * index}%"
        axis = {"type": "category", "gridIndex": index, "data": positions, "nameLocation": "middle"}
        option["title"].append({"text": name, "left": left, "textStyle": {"fontSize": 13}})
        option["grid"].append({"left": left, "width": "39%", "top": 40, "bottom": 44})
        option["xAxis"].append(axis | {"name": "j", "nameGap": 26})
        option["yAxis"].append(
            axis | {"name": "i", "nameRotate": 0, "nameGap": 22, "inverse": True}
        )
        cells = [[j, i, int(mask[0][i][j])] for i in positions for j in positions]
        place = {"xAxisIndex": index, "yAxisIndex": index}
        border = {"itemStyle": {"borderWidth": 1, "borderColor": "#80808060"}}
        option["series"].append({"type": "heatmap", "name": name, "data": cells} | place | border)
        shades = {"inRange": {"color": ["#80808010", _COLOURS[name]]}}
        scale = {"show": False, "min": 0, "max": 1, "seriesIndex": index}
        option["visualMap"].append(scale | shades)
    return option
