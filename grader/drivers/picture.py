"""The driver that runs a problem's `picture.py`, which draws a chart on the practice page."""

import json
from types import ModuleType
from typing import Any


def run(hook: ModuleType, _: dict[str, Any], frames: list[Any] | None = None) -> str:
    """Return as JSON the picture's settings and scenes or, given frames, a chart for each.

    hook: the loaded `picture.py`. Its *scenes* are the inputs that the page's slider moves through.
    frames: for each scene, its inputs, the expected result, and the learner's result or None.
    """
    found: object
    if frames is None:
        found = {
            "slider": str(getattr(hook, "SLIDER", "")),
            "caption": str(getattr(hook, "CAPTION", "")),
            "start": getattr(hook, "START", 0),
            "scenes": {str(label): inputs for label, inputs in hook.scenes().items()},
        }
    else:
        found = [dict(hook.draw(*frame)) for frame in frames]
    return json.dumps(found, default=lambda array: array.tolist())
