"""What a grade comes to, and the part of it that a learner may see."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

Isolation = Literal["sandbox", "user", "process"]
SkipCause = Literal["failed", "cut-short", "not-run"]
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


class Adjustment(StrEnum):
    """A change to torch that let right code from another machine run here."""

    CPU = "cpu"
    MIXED_PRECISION = "mixed-precision"

    @property
    def words(self) -> str:
        if self is Adjustment.CPU:
            return "The code asks for a GPU (CUDA or MPS). It was run on the CPU instead."
        return (
            "The code mixes float32 with float64 where torch refuses that, as in a matrix "
            "product. This problem allows it, so the float32 side was converted."
        )


@dataclass(frozen=True, slots=True)
class Diagnosis:
    id: str
    message: str


@dataclass(frozen=True, slots=True)
class Replacement:
    """Whole lines of the learner's code, from this one on, and what to put in their place."""

    file: str
    cell: int | None
    line: int
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class Location:
    """A line of the learner's own code, and what to think about there."""

    file: str
    cell: int | None
    line: int
    message: str
    code: str = ""  # the line's text
    columns: tuple[int, int] | None = None  # the part of it to mark, as a slice
    others: tuple["Location", ...] = ()  # further lines that must change
    edit: tuple[Replacement, ...] = ()  # after which every shown case passes

    @property
    def place(self) -> str:
        return _place(self.file, self.cell, self.line)

    def to_dict(self) -> dict[str, Any]:
        return self._own_fields() | {
            "others": [other._own_fields() for other in self.others],
            "edit": [asdict(each) for each in self.edit],
        }

    def _own_fields(self) -> dict[str, Any]:
        columns = {"columns": self.columns and list(self.columns)}
        return _fields(self, "file", "cell", "line", "message", "code") | columns


@dataclass(frozen=True, slots=True)
class Skipped:
    """A top-level statement that did not run to its end."""

    file: str
    cell: int | None
    line: int
    code: str  # its first line
    cause: SkipCause
    message: str

    @property
    def source(self) -> str:
        """The name of its file, or of its cell."""
        return _source(self.file, self.cell)

    @property
    def place(self) -> str:
        return _place(self.file, self.cell, self.line)


@dataclass(frozen=True)
class Evidence:
    """The values of one case, bounded in size. They wait as JSON text, which reports can share."""

    asked: str  # [input, expected]
    answered: str  # [actual, wrong]
    printed: str
    size: int  # of the input
    is_one_of_many: bool = False  # other results than the expected one are right too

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
    later: str = ""  # the end of `message`: what else went wrong, after the first failure
    detail: str = ""
    file: str | None = None  # of several, the one that was graded
    note: str = ""  # on how that was chosen
    problem: str | None = None
    title: str | None = None
    points: float = 0
    passed: int = 0
    total: int = 0
    score: float = 0.0
    partial: bool = False
    diagnosis: Diagnosis | None = None
    further_diagnosis: Diagnosis | None = None  # a second mistake in the same file
    location: Location | None = None
    isolation: Isolation = "process"
    cpu_seconds: float = 0.0
    peak_memory: int = 0
    seed: int | None = None
    versions: dict[str, str] = field(default_factory=dict)
    digest: str | None = None
    printed: str = ""  # while the file was loading
    skipped: tuple[Skipped, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    groups: tuple[GroupResult, ...] = ()
    cases: tuple[CaseResult, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            **_fields(self, "problem", "title", "points"),
            "verdict": self.verdict.value,
            **_fields(self, "message", "detail", "passed", "total", "score", "partial"),
            "diagnosis": self.diagnosis and asdict(self.diagnosis),
            "further_diagnosis": self.further_diagnosis and asdict(self.further_diagnosis),
            "location": self.location and self.location.to_dict(),
            **_fields(self, "file", "note"),
            **_fields(self, "isolation", "cpu_seconds", "peak_memory", "seed", "versions"),
            **_fields(self, "digest", "printed"),
            "skipped": [asdict(each) for each in self.skipped],
            "adjustments": [{"id": each.value, "message": each.words} for each in self.adjustments],
            "groups": [group.to_dict() for group in self.groups],
            "cases": [case.to_dict() for case in self.cases],
        }

    def for_learner(self, *, with_edit: bool = False) -> "Report":
        """The one place that decides what a learner sees. What it does not name is left out.

        with_edit: keep the edit that mends the faulty line, which gives the answer away.
        """
        shown = {group.name for group in self.groups if not group.hidden}
        first = next((case for case in self.cases if case.failed), None)
        message, later = self.message.removesuffix(f"\n{self.later}"), self.later
        if first and first.group not in shown:
            message = f"Your code {_on_a_hidden_case(first)}."
        if (trouble := later_trouble(self.cases)) and trouble.group not in shown:
            later = f"Later, your code {_on_a_hidden_case(trouble)}."
        return Report(
            message=f"{message}\n{later}" if later else message,
            later=later,
            cases=tuple(case for case in self.cases if case.group in shown),
            # Coarse, because a submission could spell a hidden input in what it uses.
            cpu_seconds=math.ceil(self.cpu_seconds * 10) / 10,
            peak_memory=self.peak_memory and max(MIB, 1 << (self.peak_memory - 1).bit_length()),
            verdict=self.verdict,
            problem=self.problem,
            title=self.title,
            points=self.points,
            file=self.file,
            note=self.note,
            passed=self.passed,
            total=self.total,
            score=self.score,
            partial=self.partial,
            diagnosis=self.diagnosis,
            further_diagnosis=self.further_diagnosis,
            location=self.location
            if with_edit
            else self.location and replace(self.location, edit=()),
            isolation=self.isolation,
            versions=self.versions,
            digest=self.digest,
            printed=self.printed,
            skipped=self.skipped,
            adjustments=self.adjustments,
            groups=self.groups,
        )

    @property
    def diagnoses(self) -> list[Diagnosis]:
        return [each for each in (self.diagnosis, self.further_diagnosis) if each]

    def smallest_failure(self) -> CaseResult | None:
        """Of the cases that failed as the whole did, the one with the least input."""
        alike = [case for case in self.cases if case.failed and case.verdict == self.verdict]
        return min(alike, key=lambda case: case.evidence.size if case.evidence else 0, default=None)


def later_trouble(cases: Sequence[CaseResult]) -> CaseResult | None:
    """The case that stopped the run, or else the first to raise, if it is not the first failure."""
    ran = [case for case in cases if case.verdict]
    failed = [case for case in ran if case.failed]
    troubles = [case for case in failed if case.verdict is not Verdict.WA]
    if not troubles:
        return None
    is_stopped = len(ran) < len(cases) or ran[-1].verdict in (Verdict.TLE, Verdict.MLE)
    trouble = troubles[-1 if is_stopped else 0]
    return None if trouble is failed[0] else trouble


def _on_a_hidden_case(case: CaseResult) -> str:
    what = _ON_A_HIDDEN_CASE[case.verdict or Verdict.RTE]
    return f'{what} on a hidden case of the group "{case.group}"'


def _place(file: str, cell: int | None, line: int) -> str:
    return f"{_source(file, cell)}, line {line}"


def _source(file: str, cell: int | None) -> str:
    return f"{file}, cell {cell}" if cell else file


def _fields(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}
