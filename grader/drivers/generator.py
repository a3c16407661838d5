"""The driver that runs a problem's `generate.py`."""

import copy
import re
import sys
import tomllib
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import grader.chance
import grader.generating  # noqa: F401 (a confined generator could not read these)
from grader.drawing import context
from grader.drivers import call
from grader.model.values import Value, mapped
from grader.pack.problem import build_problem
from grader.runner.child import modules, tensors
from grader.runner.wire import UNBOUNDED


def run(generator: ModuleType, settings: dict[str, Any], name: str, seed: list[int]) -> list[Any]:
    """Return the cases that the generator's function `name` yields, up to `settings["most"]`.

    Each is copied as it comes, because the generator may go on to change it.
    """
    if not hasattr(generator, name):
        return []
    context.CURRENT.set(cache(partial(_context, settings["context"])))
    cases = getattr(generator, name)(np.random.default_rng(seed))
    return [copy.deepcopy(case) for case in islice(cases, settings["most"])]


def _context(described: dict[str, Any], *, has_gradients: bool = True) -> context.DrawingContext:
    """Build what `grader.drawing` needs to know of the problem, from the texts that were sent."""
    manifest = tomllib.loads(described["manifest"])
    manifest.pop("skeleton", None)  # A confined child cannot read the skeleton's folder.
    if not has_gradients:
        del manifest["gradients"]
    problem = build_problem(Path(), "", manifest)
    rules = sys.modules["rules"] if described["has_rules"] else None
    if not described["reference"]:
        return context.DrawingContext(described["version"], problem, rules, None)

    @cache
    def function() -> Callable[..., Any]:
        module = modules.execute("_reference", *described["reference"])
        if described["driver"]:
            return partial(modules.execute("_driver", *described["driver"]).run, module)
        if problem.call:
            return partial(call.run, module, problem.call.settings)
        found: Callable[..., Any] = getattr(module, problem.functions[0])
        return found

    def reference(inputs: dict[str, Value]) -> Value:
        result: Value = mapped(
            _as_value, function()(*tensors.from_snapshot(problem.positional(inputs)))
        )
        return result

    return context.DrawingContext(
        described["version"],
        problem,
        rules,
        reference,
        means_infinity=bool(re.search(r"\binf\b", described["reference"][0])),
        has_driver=bool(described["driver"]),
        without_gradients=cache(partial(_context, described, has_gradients=False))
        if manifest.get("gradients")
        else None,
    )


def _as_value(leaf: Any) -> Any:
    is_plain = leaf is None or type(leaf) in (bool, int, float) or isinstance(leaf, str)
    return leaf if is_plain else tensors.adopt(leaf, UNBOUNDED)
