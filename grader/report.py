"""What a grade comes to, and the part of it that a learner may see."""

import json
import math
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

Isolation = Literal["sandbox", "user", "process"]
MIB = 1 << 20


class Verdict(StrEnum):
    AC = "AC"
    WA = "WA"
    RTE = "RTE"
    TLE = "TLE"
    MLE = "MLE"
    CE = "CE"
    JE = "JE"

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    Verdict.AC: "Accepted",
    Verdict.WA: "Wrong answer",
    Verdict.RTE: "Runtime error",
    Verdict.TLE: "Time limit exceeded",
    Verdict.MLE: "Memory limit exceeded",
    Verdict.CE: "Cannot be graded",
    Verdict.JE: "Judge error",
}
_ON_A_HIDDEN_CASE = {
    Verdict.WA: "gave a wrong answer",
    Verdict.RTE: "raised an exception or crashed",
    Verdict.TLE: "ran out of time",
    Verdict.MLE: "ran out of memory",
}


@dataclass(frozen=True, slots=True)
class Diagnosis:
    id: str
    message: str


@dataclass(frozen=True)
class Evidence:
    """The values of one case, bounded in size. They wait as JSON text, which reports can share."""

    asked: str  # [input, expected]
    answered: str  # [actual, wrong]
    printed: str
    size: int  # of the input

    @cached_property
    def _values(self) -> list[Any]:
        return [*json.loads(self.asked), *json.loads(self.answered)]

    @property
    def input(self) -> Any:
        return self._values[0]

    @property
    def expected(self) -> Any:
        return self._values[1]

    @property
    def actual(self) -> Any:
        return self._values[2]

    @property
    def wrong(self) -> Any:
        """For each output that differs, its "path" and its wrong "cells"."""
        return self._values[3]


@dataclass(slots=True)
class CaseResult:
    name: str
    group: str
    verdict: Verdict | None = None  # None: the run ended before this case
    message: str = ""
    error: float | None = None  # the largest, in tolerances
    evidence: Evidence | None = None

    @property
    def failed(self) -> bool:
        return self.verdict not in (Verdict.AC, None)

    def to_dict(self) -> dict[str, Any]:
        case = _fields(self, "name", "group", "message")
        case["verdict"] = self.verdict and self.verdict.value
        if self.error is not None and math.isfinite(self.error):
            case["error"] = self.error
        if self.evidence:
            case |= _fields(self.evidence, "input", "expected", "actual", "wrong", "printed")
        return case


@dataclass(frozen=True, slots=True)
class GroupResult:
    name: str
    weight: float
    hidden: bool
    verdict: Verdict | None
    passed: int
    total: int

    @property
    def failed(self) -> bool:
        return self.verdict not in (Verdict.AC, None)

    def to_dict(self) -> dict[str, Any]:
        group = _fields(self, "name", "weight", "hidden", "passed", "total")
        return group | {"verdict": self.verdict and self.verdict.value}


@dataclass(frozen=True, kw_only=True)
class Report:
    verdict: Verdict
    message: str
    detail: str = ""
    problem: str | None = None
    title: str | None = None
    points: float = 0
    passed: int = 0
    total: int = 0
    score: float = 0.0
    partial: bool = False
    diagnosis: Diagnosis | None = None
    isolation: Isolation = "process"
    cpu_seconds: float = 0.0
    peak_memory: int = 0
    seed: int | None = None
    versions: dict[str, str] = field(default_factory=dict)
    digest: str | None = None
    printed: str = ""  # while the file was loading
    groups: tuple[GroupResult, ...] = ()
    cases: tuple[CaseResult, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            **_fields(self, "problem", "title", "points"),
            "verdict": self.verdict.value,
            **_fields(self, "message", "detail", "passed", "total", "score", "partial"),
            "diagnosis": self.diagnosis and _fields(self.diagnosis, "id", "message"),
            **_fields(self, "isolation", "cpu_seconds", "peak_memory", "seed", "versions"),
            **_fields(self, "digest", "printed"),
            "groups": [group.to_dict() for group in self.groups],
            "cases": [case.to_dict() for case in self.cases],
        }

    def for_learner(self) -> "Report":
        """The one place that decides what a learner sees. What it does not name is left out."""
        shown = {group.name for group in self.groups if not group.hidden}
        first = next((case for case in self.cases if case.failed), None)
        message = self.message
        if first and first.group not in shown:
            what = _ON_A_HIDDEN_CASE[self.verdict]
            message = f'Your code {what} on a hidden case of the group "{first.group}".'
        return Report(
            message=message,
            cases=tuple(case for case in self.cases if case.group in shown),
            # Coarse, because a submission could spell a hidden input in what it uses.
            cpu_seconds=math.ceil(self.cpu_seconds * 10) / 10,
            peak_memory=self.peak_memory and max(MIB, 1 << (self.peak_memory - 1).bit_length()),
            **_fields(self, "verdict", "problem", "title", "points", "passed", "total", "score"),
            **_fields(self, "partial", "diagnosis", "isolation", "versions", "digest"),
            **_fields(self, "printed", "groups"),
        )

    def smallest_failure(self) -> CaseResult | None:
        """Of the cases that failed as the whole did, the one with the least input."""
        alike = [case for case in self.cases if case.failed and case.verdict == self.verdict]
        return min(alike, key=lambda case: case.evidence.size if case.evidence else 0, default=None)


def _fields(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}
