"""The driver that runs a problem's `generate.py`."""

import copy
import re
import sys
import tomllib
from functools import cache, partial
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch

import grader.chance
import grader.generating  # noqa: F401 (a confined generator could not read these)
from grader.drawing import context
from grader.drivers import call
from grader.model.values import Value, mapped
from grader.pack.problem import build_problem
from grader.runner.child import modules, tensors


def run(generator: ModuleType, settings: dict[str, Any], name: str, seed: list[int]) -> list[Any]:
    """Return the cases that the generator's function `name` yields, up to `settings["most"]`.

    Each is copied as it comes, because the generator may go on to change it.
    """
    if not hasattr(generator, name):
        return []
    context.CURRENT.set(cache(partial(_context, settings["context"])))
    cases = getattr(generator, name)(np.random.default_rng(seed))
    return [copy.deepcopy(case) for case in islice(cases, settings["most"])]


def _context(described: dict[str, Any]) -> context.DrawingContext:
    """Build what `grader.drawing` needs to know of the problem, from the texts that were sent."""
    manifest = tomllib.loads(described["manifest"])
    manifest.pop("skeleton", None)  # A confined child cannot read the skeleton's folder.
    problem = build_problem(Path(), "", manifest)
    rules = sys.modules["rules"] if described["has_rules"] else None
    if not described["reference"]:
        return context.DrawingContext(described["version"], problem, rules, None)
    text, name = described["reference"]
    module = modules.execute("_reference", text, name)
    function = getattr(module, problem.functions[0])
    if problem.call:
        function = partial(call.run, module, problem.call.settings)

    def reference(inputs: dict[str, Value]) -> Any:
        return mapped(_as_numpy, function(*tensors.from_snapshot(problem.positional(inputs))))

    means_infinity = bool(re.search(r"\binf\b", text))
    return context.DrawingContext(described["version"], problem, rules, reference, means_infinity)


def _as_numpy(value: Any) -> Any:
    return value.numpy(force=True) if isinstance(value, torch.Tensor) else value
