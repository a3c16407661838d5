"""How hard the loss pushes on each action, against the action's ratio."""

import math
from typing import Any

Data = dict[str, Any]

SLIDER = "clip"
START = 3
CAPTION = (
    "Each mark is an action. Above zero, a step makes it likelier, and below zero rarer. The push "
    "ends once the ratio has left the shaded range in the direction that the advantage favours."
)

_GOOD, _BAD, _YOURS = "#16a37b", "#c45bd6", "#e08a1e"


def scenes() -> dict[str, Data]:
    log_probs = [math.log(0.425 + step / 20) - 1 for step in range(24)]
    inputs = {
        "log_probs": log_probs * 2,
        "old_log_probs": [-1.0] * 48,
        "advantages": [1.0] * 24 + [-1.0] * 24,
        "dout": 1.0,
    }
    return {f"{step / 20:.2f}": inputs | {"clip": step / 20} for step in range(1, 11)}


def draw(inputs: Data, expected: Data, yours: Data | None) -> Data:
    ratios = (inputs["log_probs"] - inputs["old_log_probs"]).exp().flatten().tolist()
    advantages, clip = inputs["advantages"].flatten().tolist(), inputs.get("clip", 0.2)

    def pushes(result: Data) -> list[list[float]]:
        slopes = result["grads"]["log_probs"].flatten().tolist()
        return [
            [round(ratio, 3), round(-len(ratios) * slope, 3)]
            for ratio, slope in zip(ratios, slopes, strict=True)
        ]

    marks = list(zip(pushes(expected), advantages, strict=True))
    series = [
        _marks("Positive advantage", [mark for mark, a in marks if a > 0], _GOOD, 11),
        _marks("Negative advantage", [mark for mark, a in marks if a <= 0], _BAD, 11),
    ]
    series[0]["markArea"] = {
        "silent": True,
        "itemStyle": {"color": "#8b93a1", "opacity": 0.15},
        "data": [[{"xAxis": 1 - clip}, {"xAxis": 1 + clip}]],
    }
    if yours is not None:
        series.append(_marks("Your code", pushes(yours), _YOURS, 5))
    return {
        "legend": {"top": 0},
        "tooltip": {},
        "grid": {"left": 50, "right": 20, "top": 34, "bottom": 44},
        "xAxis": {"name": "Ratio", "nameLocation": "middle", "nameGap": 26, "scale": True},
        "yAxis": {"name": "−n × gradient", "nameLocation": "middle", "nameGap": 32},
        "series": series,
    }


def _marks(name: str, data: list[list[float]], colour: str, size: int) -> Data:
    style = {"symbolSize": size, "itemStyle": {"color": colour, "opacity": 1}}
    return {"type": "scatter", "name": name, "data": data, **style}
