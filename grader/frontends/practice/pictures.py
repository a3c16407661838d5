"""Draws the chart in a problem's Picture tab, by calling the problem's optional `picture.py`.

That file is the *hook*. It gives *scenes*: one labelled input for each position of a slider. A
*frame* is the chart of one scene, as an ECharts option. All frames are drawn at once, so that
moving the slider needs no request.

The hook holds no solution: it is given the reference's result and the learner's. It runs in a
child, so that a bug in it cannot break the rest of the page.
"""

import json
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.frontends.asking import own_input
from grader.grading.pack_code import PackProgram
from grader.grading.suite import Suite
from grader.judge import Judge
from grader.loader.setup import BuiltInDriver, Setup
from grader.model.errors import PackError
from grader.model.report import CaseResult
from grader.model.values import Value, leaves, plain
from grader.pack.cases import Case
from grader.pack.data import DataError, typed
from grader.pack.problem import EXAMPLES, Limits, PackFile, Problem

# The learner's code runs on every scene after each Run or Submit, so more scenes would delay the
# picture. Fewer would force a coarser slider.
_MAX_SCENES = 100
_SETUP = Setup(["scenes", "draw"], Limits(), BuiltInDriver("picture"))


def hook_of(problem: Problem) -> PackFile:
    """Return the problem's `picture.py`, which may not exist."""
    return problem.public_file("picture.py")


class Pictures:
    """Draws pictures, and caches each one's scenes with the reference's results for them."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._scenes: dict[tuple[str, str], tuple[dict[str, Any], Suite]] = {}
        self._loading = threading.Lock()

    def draw(self, problem: Problem, source: str | bytes | None) -> dict[str, Any]:
        """Return the picture's settings and its frames, as JSON data. Raises PackError.

        source: the learner's code, whose results are drawn too, or None for the reference's alone.
        """
        # The hook's text is part of the key, so that an author sees an edit on reloading the page.
        key = (problem.slug, hook_of(problem).text())
        with self._loading:
            if key not in self._scenes:
                self._scenes[key] = self._load_scenes(problem)
            settings, suite = self._scenes[key]
        cases = [prepared.case for prepared in suite.cases]
        yours: list[Value] = [None] * len(cases)
        if source is not None:
            report = self._judge.grade_on(suite, source, diagnose=False).for_learner()
            if report.cases:
                yours = [
                    _learner_result(problem, *pair)
                    for pair in zip(cases, report.cases, strict=True)
                ]
        try:
            options = self._chart_options(problem, cases, yours)
        except PackError:
            if all(result is None for result in yours):
                raise
            # The hook may have failed on an odd result of the learner's, so draw without those.
            yours = [None] * len(cases)
            options = self._chart_options(problem, cases, yours)
        frames = zip(cases, options, yours, strict=True)
        return settings | {
            "frames": [
                {
                    "label": case.name,
                    "option": option,
                    "has_yours": result is not None,
                    "has_gaps": not _is_finite(plain(result)),
                }
                for case, option, result in frames
            ]
        }

    def _load_scenes(self, problem: Problem) -> tuple[dict[str, Any], Suite]:
        """Return the hook's settings (slider, caption, start), and its scenes as a suite."""
        file, loaded = hook_of(problem), self._judge.load(problem.slug)
        settings: dict[str, Any] = self._call_hook(problem, [])
        scenes = settings.pop("scenes")
        if not 0 < len(scenes) <= _MAX_SCENES:
            raise file.error(f"scenes() must return from 1 to {_MAX_SCENES} scenes")
        if settings["start"] not in range(len(scenes)):
            raise file.error("START must be the index of a scene")
        if not problem.reference.exists():
            # Nothing can compute the scenes' results, so use the examples, which store theirs.
            return settings | {"slider": "Example", "start": 0}, loaded.examples()
        cases = []
        for label, data in scenes.items():
            try:
                cases.append(
                    Case(label, EXAMPLES, own_input.checked(loaded.problem, loaded.rules, data))
                )
            except own_input.BadInput as error:
                raise file.error(f"in the scene {label!r}: {error}") from None
        return settings, loaded.custom(cases)

    def _chart_options(
        self, problem: Problem, cases: Sequence[Case], yours: Sequence[Value]
    ) -> Any:
        """Return the ECharts option that the hook draws for each case and the learner's result."""
        frames: list[Value] = [
            [problem.with_defaults(case.input), case.expected, result]
            for case, result in zip(cases, yours, strict=True)
        ]
        return self._call_hook(problem, [frames])

    def _call_hook(self, problem: Problem, arguments: list[Value]) -> Any:
        """Run the hook in a child, and return its JSON result with None for NaN and infinities.

        arguments: `[]` for the settings and the scenes, or `[frames]` to draw those. They go to
            `grader/drivers/picture.py`.
        """
        runner = self._judge.load(problem.slug).oracle.runner
        hook = PackProgram(runner, hook_of(problem), _SETUP)
        returned = hook.next_returned(hook.call(arguments), "failed")
        return json.loads(str(returned.value), parse_constant=lambda _: None)


def _is_finite(data: Any) -> bool:
    numbers = (leaf for _, leaf in leaves(data) if isinstance(leaf, float | np.ndarray))
    return all(np.isfinite(each).all() for each in numbers)


def _learner_result(problem: Problem, case: Case, outcome: CaseResult) -> Value:
    """Return the learner's result for a case, or None if it lacks the declared type and shape."""
    if outcome.evidence is None or outcome.evidence.actual is None:
        return None
    sizes: dict[str, int] = {}
    problem.typed_input(case.input, sizes)  # This fills in `sizes`, which the result must match.
    try:
        return typed(problem.result, outcome.evidence.actual, (), sizes)
    except DataError:
        return None
