"""Drives a problem's `picture.py`: for its scenes or, given frames, to draw those."""

import json
from types import ModuleType
from typing import Any


def run(hook: ModuleType, _: dict[str, Any], frames: list[Any] | None = None) -> str:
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
