"""The report on one submission, and the part of it that a learner may see.

docs/reference.md explains the fields, and `schemas/report.json` gives their form in JSON.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

# How the code was confined, from the most to the least. docs/security.md describes each.
Isolation = Literal["sandbox", "user", "process"]
SkipCause = Literal["failed", "cut-short", "not-run"]
# The evidence for a location: an edit there passes every shown case, the first wrong value is
# there, the code raised, did not parse or ran out of time there, or it broke a rule there.
Basis = Literal["edit", "value", "error", "rule"]
MIB = 1 << 20


class Verdict(StrEnum):
    """The outcome of a case, a group or a whole submission, by the usual online-judge codes."""

    AC = "AC"
    WA = "WA"
    RTE = "RTE"
    TLE = "TLE"
    MLE = "MLE"
    CE = "CE"
    JE = "JE"

    @property
    def words(self) -> str:
        """The verdict's name in full, such as "Wrong answer"."""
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
# A learner gets these fixed words for a hidden case, since its real message could reveal it.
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
        """The explanation that the learner reads."""
        if self is Adjustment.CPU:
            return "The code asks for a GPU (CUDA or MPS). It was run on the CPU instead."
        return (
            "The code mixes float32 with float64 where torch refuses that, as in a matrix "
            "product. This problem allows it, so the float32 side was converted."
        )


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """A named mistake, and its explanation for the learner."""

    id: str
    message: str


@dataclass(frozen=True, slots=True)
class Replacement:
    """Whole lines of the learner's code, starting at `line`, and what to put in their place."""

    file: str
    cell: int | None
    line: int
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class Location:
    """A line of the learner's own code, and what to think about there."""

    file: str
    cell: int | None  # None unless the file is a notebook
    line: int
    message: str
    code: str = ""  # the line's text
    columns: tuple[int, int] | None = None  # the part of it to mark, as a slice
    others: tuple["Location", ...] = ()  # further lines that must change
    edit: tuple[Replacement, ...] = ()  # a fix that makes every shown case pass
    basis: Basis = "edit"

    @property
    def source(self) -> str:
        """The name of its file, or of its cell."""
        return _source(self.file, self.cell)

    @property
    def place(self) -> str:
        """The location in words, such as "work.ipynb, cell 3, line 7"."""
        return _place(self.file, self.cell, self.line)

    def to_dict(self) -> dict[str, Any]:
        return self._own_fields() | {
            "basis": self.basis,
            "others": [other._own_fields() for other in self.others],
            "edit": [asdict(each) for each in self.edit],
        }

    def _own_fields(self) -> dict[str, Any]:
        """Return the JSON fields other than `others` and `edit`."""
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
        """The location in words, such as "work.ipynb, cell 3, line 7"."""
        return _place(self.file, self.cell, self.line)


@dataclass(frozen=True)
class Evidence:
    """The values of one case, cut to a bounded size, for showing what went wrong.

    They are kept as JSON text, which many reports can share, and are parsed on first use. They use
    the report's notation, which `values.to_json` describes.
    """

    asked: str  # the JSON list [input, expected], which is the same for every submission
    answered: str  # the JSON list [actual, wrong]
    printed: str  # what the code printed on this case
    size: int  # how many items the input holds
    is_one_of_many: bool = False  # Results other than the expected one are right too.
    has_returned: bool = True  # If not, the call was refused first, and `actual` means nothing.

    @cached_property
    def _values(self) -> list[Any]:
        """The list [input, expected, actual, wrong]."""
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
        """A dict for each output that differs: its "path", and the indices of its wrong "cells"."""
        return self._values[3]


@dataclass(slots=True)
class CaseResult:
    """How a submission did on one case."""

    name: str
    group: str
    verdict: Verdict | None = None  # None if the run ended before this case
    message: str = ""
    error: float | None = None  # the largest error, as a multiple of the tolerance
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
    """How a submission did on one group of cases."""

    name: str
    weight: float
    hidden: bool
    verdict: Verdict | None  # None if the run ended before this group was decided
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
    """The verdict on one submission to one problem, with everything that explains it.

    A full report holds hidden cases and the seed. Show a learner only what `for_learner` returns.
    """

    verdict: Verdict
    message: str
    later: str = ""  # the end of `message`: what else went wrong, after the first failure
    detail: str = ""  # for the operator alone, as it may hold hidden data
    file: str | None = None  # the file that was graded, if there were several
    note: str = ""  # a remark to lead with, such as how that file was chosen
    rivals: tuple[str, ...] = ()  # the paths of all the files that were as likely, if several were
    problem: str | None = None  # its slug, or None if no problem was found
    title: str | None = None
    points: float = 0  # what a score of 1 is worth
    passed: int = 0  # cases
    total: int = 0  # cases
    score: float = 0.0  # from 0 to 1: the weight of the groups that were passed whole
    is_unfinished: bool = False  # The answer is still a stub, as `note` says.
    partial: bool = False  # Only some of the problem's cases were asked for or available.
    diagnosis: Diagnosis | None = None
    further_diagnosis: Diagnosis | None = None  # a second mistake in the same file
    location: Location | None = None  # the faulty line, as far as it is known
    isolation: Isolation = "process"
    cpu_seconds: float = 0.0
    peak_memory: int = 0  # in bytes
    seed: int | None = None  # of the cases that the judge drew afresh
    versions: dict[str, str] = field(default_factory=dict)
    digest: str | None = None  # a hash of the problem's files
    printed: str = ""  # what the file printed while it was loading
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
        """Return the report as a learner may see it. Nothing else decides what a learner sees.

        Fields are copied one by one, so that a new field stays private until it is added here.

        with_edit: keep the edit that fixes the faulty line, which gives the answer away.
        """
        shown = {group.name for group in self.groups if not group.hidden}
        first = next((case for case in self.cases if case.failed), None)
        message, later = self.message.removesuffix(f"\n{self.later}"), self.later
        if first and first.group not in shown:
            message = f"Your code {_on_a_hidden_case(first)}."
        if (trouble := later_failure(self.cases)) and trouble.group not in shown:
            later = f"Later, your code {_on_a_hidden_case(trouble)}."
        location = self.location
        if location and not with_edit:
            location = replace(location, edit=())
        return Report(
            message=f"{message}\n{later}" if later else message,
            later=later,
            cases=tuple(case for case in self.cases if case.group in shown),
            # These two are rounded up, because a submission could leak a hidden input through the
            # exact time or memory that it uses.
            cpu_seconds=math.ceil(self.cpu_seconds * 10) / 10,
            peak_memory=_coarse_memory(self.peak_memory),
            verdict=self.verdict,
            problem=self.problem,
            title=self.title,
            points=self.points,
            file=self.file,
            note=self.note,
            passed=self.passed,
            total=self.total,
            score=self.score,
            is_unfinished=self.is_unfinished,
            partial=self.partial,
            diagnosis=self.diagnosis,
            further_diagnosis=self.further_diagnosis,
            location=location,
            isolation=self.isolation,
            versions=self.versions,
            digest=self.digest,
            printed=self.printed,
            skipped=self.skipped,
            adjustments=self.adjustments,
            groups=self.groups,
        )

    def with_note(self, sentence: str) -> "Report":
        """Return the report with a sentence added to the end of its note."""
        return replace(self, note=f"{self.note} {sentence}".strip())

    @property
    def diagnoses(self) -> list[Diagnosis]:
        """The mistakes that were named: none, one or two."""
        return [each for each in (self.diagnosis, self.further_diagnosis) if each]

    def smallest_failure(self) -> CaseResult | None:
        """Return the case with the smallest input, of those that failed with this verdict."""
        alike = [case for case in self.cases if case.failed and case.verdict == self.verdict]
        return min(alike, key=lambda case: case.evidence.size if case.evidence else 0, default=None)


def later_failure(cases: Sequence[CaseResult]) -> CaseResult | None:
    """Return a case after the first failure that went worse than a wrong answer, if there is one.

    This is the case that stopped the run or, if none did, the first that raised an exception.
    Return None if that case is itself the first failure, which the report describes already.
    """
    ran = [case for case in cases if case.verdict]
    failed = [case for case in ran if case.failed]
    troubles = [case for case in failed if case.verdict is not Verdict.WA]
    if not troubles:
        return None
    is_stopped = len(ran) < len(cases) or ran[-1].verdict in (Verdict.TLE, Verdict.MLE)
    trouble = troubles[-1 if is_stopped else 0]
    return None if trouble is failed[0] else trouble


def _coarse_memory(size: int) -> int:
    """Round a number of bytes up to a power of two, and to at least 1 MiB. Zero stays zero."""
    return max(MIB, 1 << (size - 1).bit_length()) if size else 0


def _on_a_hidden_case(case: CaseResult) -> str:
    what = _ON_A_HIDDEN_CASE[case.verdict or Verdict.RTE]
    return f'{what} on a hidden case of the group "{case.group}"'


def _place(file: str, cell: int | None, line: int) -> str:
    return f"{_source(file, cell)}, line {line}"


def _source(file: str, cell: int | None) -> str:
    return f"{file}, cell {cell}" if cell else file


def _fields(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}
