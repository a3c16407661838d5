"""Take one file through a suite, and write up what came of it."""

from dataclasses import dataclass, field, replace

from grader.grading import name_matching
from grader.grading.marking import CaseVerdict
from grader.grading.suite import Suite
from grader.loader import requests
from grader.loader.loading import Loader
from grader.loader.requests import Outline, UndefinedNames
from grader.loader.setup import Setup
from grader.model.report import (
    Adjustment,
    CaseResult,
    Diagnosis,
    GroupResult,
    Report,
    Skipped,
    Verdict,
    later_trouble,
)
from grader.runner.errors import Stopped
from grader.runner.session import Session


@dataclass
class GradingRun:
    suite: Suite
    session: Session
    verdicts: list[CaseVerdict] = field(default_factory=list)  # of the cases that ran, in order
    refusal: Stopped | None = None  # why the file did not load
    skipped: tuple[Skipped, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    first_case_step: int = 0  # how many requests the child had answered before the first case

    def printed(self, index: int) -> str:
        """Return what a case printed or, for the index -1, what the file printed as it loaded."""
        return self.session.connection.printed.of_step(self.first_case_step + index)


def run_cases(
    session: Session, outline: Outline, suite: Suite, setup: Setup, loader: Loader
) -> GradingRun:
    """Load the file that the session has read, and call it on each case."""
    run = GradingRun(suite, session)
    try:
        loader.load(session, outline, setup)
    except UndefinedNames as absent:
        cause = name_matching.explain_missing(absent.names, outline.seen, needs_all=True)
        run.refusal = Stopped(Verdict.CE, cause)
    except Stopped as stop:
        lead = "" if stop.verdict is Verdict.CE else "While the file was loading: "
        run.refusal = Stopped(stop.verdict, f"{lead}{stop}")
    run.skipped, run.adjustments = loader.skipped, loader.adjustments
    run.first_case_step = session.connection.steps
    if run.refusal:
        return run
    try:
        for batch in suite.batches:
            for reply in session.replies(batch):
                run.verdicts.append(suite.cases[len(run.verdicts)].mark_reply(reply))
    except Stopped as stop:
        if loader.adjust(stop, setup.possible_adjustments):
            requests.start_again(session, outline)
            return run_cases(session, outline, suite, setup, loader)
        run.verdicts.append(CaseVerdict(stop.verdict, str(stop)))
    return run


def build_report(run: GradingRun, draft: Report, *, with_values: bool) -> Report:
    """The draft, with all that comes from the cases."""
    suite, used = run.suite, run.session.connection.used
    cases = _case_results(run, with_values)
    groups = _group_results(suite, cases)
    passed = sum(group.passed for group in groups)

    # Where the problem's check failed, only a file that is right in all else goes ungraded.
    faults = [marked.fault for marked in run.verdicts if marked.fault]
    if faults and passed == len(cases):
        raise faults[0]
    # Anything short of a right answer to every case leaves a refusal or a failure.
    if run.refusal:
        verdict, message = run.refusal.verdict, str(run.refusal)
    elif passed == len(cases):
        verdict, message = Verdict.AC, "Every case that was run is right."
        if not suite.partial:
            message = f"All {passed} cases are right."
    else:
        first = next(case for case in cases if case.failed)
        verdict, message = Verdict(first.verdict or "JE"), f"On {first.name}: {first.message}"
    later = later_trouble(cases)
    addition = f"Later, on {later.name}: {later.message}" if later else ""
    earned = sum(group.weight for group in groups if group.verdict is Verdict.AC)
    report = replace(
        draft,
        verdict=verdict,
        message=f"{message}\n{addition}" if later else message,
        later=addition,
        detail=faults[0].in_full() if faults else "",
        skipped=run.skipped,
        adjustments=run.adjustments,
        passed=passed,
        total=len(cases),
        score=earned / suite.weight if suite.weight else 0.0,
        partial=suite.partial,
        digest=suite.loaded.digest,
        printed=run.printed(-1),
        cpu_seconds=round(used.cpu_seconds, 4),
        peak_memory=used.peak_memory,
        groups=groups,
        cases=tuple(cases),
    )
    return _with_broken_rule(report, run)


def _with_broken_rule(report: Report, run: GradingRun) -> Report:
    """If the code used something that the problem forbids, make that the report's diagnosis."""
    for prepared, marked in zip(run.suite.cases, run.verdicts, strict=False):
        if marked.offence and marked.kind:
            rule = run.suite.problem.forbid.in_words()[marked.kind].replace("`", "")
            # The child names the place, and could spell a hidden input in it.
            location = None if prepared.hidden else marked.offence
            return replace(report, diagnosis=Diagnosis(marked.kind, rule), location=location)
    return report


def _case_results(run: GradingRun, with_values: bool) -> list[CaseResult]:
    suite = run.suite
    cases = [CaseResult(prepared.case.name, prepared.case.group) for prepared in suite.cases]
    for index, (case, marked) in enumerate(zip(cases, run.verdicts, strict=False)):
        case.verdict, case.message, case.error = marked.verdict, marked.message, marked.error
        if with_values and (marked.failed or not suite.is_all):
            case.evidence = suite.cases[index].evidence(marked, run.printed(index))
    return cases


def _group_results(suite: Suite, cases: list[CaseResult]) -> tuple[GroupResult, ...]:
    declared = suite.problem.groups
    verdicts: dict[str, list[Verdict | None]] = {name: [] for name in declared}
    for case in cases:
        verdicts[case.group].append(case.verdict)
    return tuple(
        GroupResult(
            name,
            declared[name].weight,
            declared[name].hidden,
            verdict=next((verdict for verdict in found if verdict is not Verdict.AC), Verdict.AC),
            passed=found.count(Verdict.AC),
            total=len(found),
        )
        for name, found in verdicts.items()
        if found
    )
