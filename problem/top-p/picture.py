"""The first row's probabilities, before and after the filter."""

from typing import Any

Data = dict[str, Any]

SLIDER = "p"
START = 13
CAPTION = (
    "As p falls, the least likely tokens drop out, and the rest share what those held. The "
    "likeliest token always stays."
)


def scenes() -> dict[str, Data]:
    probs = [0.083, 0.312, 0.021, 0.148, 0.047, 0.214, 0.009, 0.104, 0.035, 0.027]
    return {f"{step / 20:.2f}": {"probs": probs, "p": step / 20} for step in range(1, 21)}


def draw(inputs: Data, expected: Any, yours: Any) -> Data:
    series = [_bars("Before", inputs["probs"], "#8b93a1"), _bars("After", expected, "#4c7ef3")]
    if yours is not None:
        series.append(_bars("Your code", yours, "#e08a1e"))
    tokens = {"type": "category", "data": list(range(expected.shape[-1]))}
    return {
        "legend": {"top": 0},
        "tooltip": {"trigger": "axis"},
        "grid": {"left": 40, "right": 20, "top": 34, "bottom": 44},
        "xAxis": tokens | {"name": "Token", "nameLocation": "middle", "nameGap": 26},
        "yAxis": {"max": 1},
        "series": series,
    }


def _bars(name: str, probs: Any, colour: str) -> Data:
    first_row = probs.flatten()[: probs.shape[-1]]
    return {"type": "bar", "name": name, "data": first_row.round(decimals=4), "color": colour}
