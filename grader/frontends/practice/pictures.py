"""A problem's optional `picture.py`. It runs in a child, so that no fault of it reaches the page.

The hook holds no solution: it is handed the reference's result and the learner's. Every position
of its slider is drawn at once, so that moving the slider waits for nothing.
"""

import json
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.frontends.practice import inputs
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

_MOST_SCENES = 100
_SETUP = Setup(["scenes", "draw"], Limits(), BuiltInDriver("picture"))


def hook_of(problem: Problem) -> PackFile:
    return problem.public_file("picture.py")


class Pictures:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._staged: dict[tuple[str, str], tuple[dict[str, Any], Suite]] = {}
        self._staging = threading.Lock()

    def draw(self, problem: Problem, source: str | bytes | None) -> dict[str, Any]:
        """Every frame, with what `source` makes of its scene. Raises PackError."""
        key = (problem.slug, hook_of(problem).text())  # an author sees an edit on reloading
        with self._staging:
            if key not in self._staged:
                self._staged[key] = self._stage(problem)
            about, suite = self._staged[key]
        cases = [prepared.case for prepared in suite.cases]
        yours: list[Value] = [None] * len(cases)
        if source is not None:
            report = self._judge.grade_on(suite, source, diagnose=False).for_learner()
            if report.cases:
                yours = [_result(problem, *pair) for pair in zip(cases, report.cases, strict=True)]
        try:
            options = self._options(problem, cases, yours)
        except PackError:
            if all(result is None for result in yours):
                raise
            yours = [None] * len(cases)  # a result that the hook did not foresee
            options = self._options(problem, cases, yours)
        frames = zip(cases, options, yours, strict=True)
        return about | {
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

    def _stage(self, problem: Problem) -> tuple[dict[str, Any], Suite]:
        file, loaded = hook_of(problem), self._judge.load(problem.slug)
        about: dict[str, Any] = self._call(problem, [])
        scenes = about.pop("scenes")
        if not 0 < len(scenes) <= _MOST_SCENES:
            raise file.error(f"scenes() must return from 1 to {_MOST_SCENES} scenes")
        if about["start"] not in range(len(scenes)):
            raise file.error("START must be the index of a scene")
        if not problem.reference.exists():  # only the examples come with their answers
            return about | {"slider": "Example", "start": 0}, loaded.examples()
        cases = []
        for label, data in scenes.items():
            try:
                cases.append(Case(label, EXAMPLES, inputs.checked(loaded, data)))
            except inputs.BadInput as error:
                raise file.error(f"in the scene {label!r}: {error}") from None
        return about, loaded.custom(cases)

    def _options(self, problem: Problem, cases: Sequence[Case], yours: Sequence[Value]) -> Any:
        frames: list[Value] = [
            [problem.with_defaults(case.input), case.expected, result]
            for case, result in zip(cases, yours, strict=True)
        ]
        return self._call(problem, [frames])

    def _call(self, problem: Problem, arguments: list[Value]) -> Any:
        runner = self._judge.load(problem.slug).oracle.runner
        hook = PackProgram(runner, hook_of(problem), _SETUP)
        returned = hook.next_returned(hook.call(arguments), "failed")
        return json.loads(str(returned.value), parse_constant=lambda _: None)


def _is_finite(data: Any) -> bool:
    numbers = (leaf for _, leaf in leaves(data) if isinstance(leaf, float | np.ndarray))
    return all(np.isfinite(each).all() for each in numbers)


def _result(problem: Problem, case: Case, ran: CaseResult) -> Value:
    """What the learner's code returned, if that has the declared form."""
    if ran.evidence is None or ran.evidence.actual is None:
        return None
    sizes: dict[str, int] = {}
    problem.typed_input(case.input, sizes)
    try:
        return typed(problem.result, ran.evidence.actual, (), sizes)
    except DataError:
        return None
