"""Each pair of the first token's features as the hand of a clock."""

from typing import Any

Data = dict[str, Any]

SLIDER = "Position"
START = 2
CAPTION = (
    "Each hand is one pair of a token's features, and is dashed where it lay before the turn. The "
    "first pair turns by a radian for each position, and the later ones more slowly."
)

_COLOURS = ("#16a37b", "#c45bd6", "#d9536f", "#8b93a1")


def scenes() -> dict[str, Data]:
    x = [[1.0, 0.0, 0.8, 0.0, 0.6, 0.0, 0.4, 0.0]]
    return {str(p): {"x": x, "positions": [p], "base": 100.0} for p in range(32)}


def draw(inputs: Data, expected: Data, yours: Data | None) -> Data:
    before, after = _pairs(inputs["x"]), _pairs(expected["out"])
    series: list[Data] = []
    for index, colour in enumerate(_COLOURS[: len(before)]):
        hand = {"type": "line", "name": f"Pair {index}", "color": colour, "symbol": "none"}
        series.append(hand | {"data": [[0, 0], after[index]], "lineStyle": {"width": 3}})
        dashed = {"type": "dashed", "width": 1}
        series.append(hand | {"data": [[0, 0], before[index]], "lineStyle": dashed})
    if yours:
        tips = _pairs(yours["out"])[: len(_COLOURS)]
        series.append({"type": "scatter", "name": "Your code", "color": "#e08a1e", "data": tips})
    reach = round(1.2 * max(abs(complex(*pair)) for pair in before), 1)
    axis = {"type": "value", "min": -reach, "max": reach}
    square = {"left": "center", "top": 34, "width": 260, "height": 260}
    return {"legend": {"top": 0}, "grid": square, "xAxis": axis, "yAxis": axis, "series": series}


def _pairs(x: Any) -> list[list[float]]:
    return [[round(a, 4), round(b, 4)] for a, b in x.flatten(end_dim=-2)[0].view(-1, 2).tolist()]
