"""Take one loaded file through a suite, and write up what came of it."""

from dataclasses import dataclass, field
from typing import Any

from grader.marking import Mark
from grader.pack.problem import Limits
from grader.report import CaseResult, GroupResult, Verdict
from grader.runner.link import Stopped
from grader.runner.session import Session
from grader.suite import Suite


@dataclass
class Attempt:
    suite: Suite
    marks: list[Mark] = field(default_factory=list)  # for the cases that ran, in order
    refusal: Stopped | None = None  # why the file did not load

    def run(self, session: Session, limits: Limits) -> None:
        try:
            session.load(self.suite.problem.functions, self.suite.material.helpers, limits)
        except Stopped as stop:
            self.refusal = stop
            if stop.verdict is not Verdict.CE:
                self.refusal = Stopped(stop.verdict, f"While the file was loading: {stop}")
            return
        trials, marks = self.suite.trials, self.marks
        try:
            for batch in self.suite.batches:
                for reply in session.replies(batch):
                    marks.append(trials[len(marks)].mark_reply(reply))
        except Stopped as stop:
            marks.append(Mark(stop.verdict, str(stop)))

    def write_up(self, session: Session) -> dict[str, Any]:
        """The fields of the report that come from the cases."""
        cases = [CaseResult(trial.case.name, trial.case.group) for trial in self.suite.trials]
        for index, (case, mark) in enumerate(zip(cases, self.marks, strict=False)):
            case.verdict, case.message, case.error = mark.verdict, mark.message, mark.error
            if mark.failed or not self.suite.is_all:
                case.evidence = self.suite.trials[index].evidence(
                    mark, session.printed_by_case(index)
                )
        groups = self._groups(cases)
        passed = sum(group.passed for group in groups)

        # Anything short of a right answer to every case leaves a refusal or a failure.
        if self.refusal:
            verdict, message = self.refusal.verdict, str(self.refusal)
        elif passed == len(cases):
            verdict, message = Verdict.AC, "Every case that was run is right."
            if not self.suite.partial:
                message = f"All {passed} cases are right."
        else:
            first = next(case for case in cases if case.failed)
            verdict, message = Verdict(first.verdict or "JE"), f"On {first.name}: {first.message}"
        earned = sum(group.weight for group in groups if group.verdict is Verdict.AC)
        return {
            "verdict": verdict,
            "message": message,
            "passed": passed,
            "total": len(cases),
            "score": earned / self.suite.weight if self.suite.weight else 0.0,
            "partial": self.suite.partial,
            "digest": self.suite.material.digest,
            "printed": session.printed_while_loading(),
            "groups": groups,
            "cases": tuple(cases),
        }

    def _groups(self, cases: list[CaseResult]) -> tuple[GroupResult, ...]:
        declared = self.suite.problem.groups
        verdicts: dict[str, list[Verdict | None]] = {name: [] for name in declared}
        for case in cases:
            verdicts[case.group].append(case.verdict)
        return tuple(
            GroupResult(
                name,
                declared[name].weight,
                declared[name].hidden,
                verdict=next(
                    (verdict for verdict in found if verdict is not Verdict.AC), Verdict.AC
                ),
                passed=found.count(Verdict.AC),
                total=len(found),
            )
            for name, found in verdicts.items()
            if found
        )
