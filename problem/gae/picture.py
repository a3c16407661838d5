"""Each step's advantage, as late rewards spread back through their episodes."""

from typing import Any

Data = dict[str, Any]

SLIDER = "lam"
START = 8
CAPTION = (
    "The critic expects nothing, and each episode ends with a reward. The larger lam, the further "
    "back the credit reaches, but it never crosses the end of an earlier episode."
)


def scenes() -> dict[str, Data]:
    inputs = {
        "rewards": [0.0] * 7 + [1.0] + [0.0] * 4 + [-1.0] + [0.0] * 6 + [0.5],
        "values": [0.0] * 21,
        "dones": [float(step in (7, 12, 19)) for step in range(20)],
        "gamma": 0.98,
    }
    return {f"{step / 10:.1f}": inputs | {"lam": step / 10} for step in range(11)}


def draw(inputs: Data, expected: Any, yours: Any) -> Data:
    series = [_bars("Advantage", expected, "#4c7ef3")]
    if yours is not None:
        series.append(_bars("Your code", yours, "#e08a1e"))
    rewards = [reward or None for reward in inputs["rewards"].tolist()]
    series.append({"type": "scatter", "name": "Reward", "data": rewards, "color": "#8b93a1"})
    ends = inputs["dones"].tolist()
    steps = [f"{step}\nend" if done else str(step) for step, done in enumerate(ends)]
    return {
        "legend": {"top": 0},
        "tooltip": {"trigger": "axis"},
        "grid": {"left": 40, "right": 20, "top": 34, "bottom": 40},
        "xAxis": {"type": "category", "data": steps, "axisLabel": {"interval": 0}},
        "yAxis": {},
        "series": series,
    }


def _bars(name: str, heights: Any, colour: str) -> Data:
    return {"type": "bar", "name": name, "data": heights.round(decimals=4), "color": colour}
