"""Take one file through a suite, and write up what came of it."""

from dataclasses import dataclass, field, replace

from grader.grading.marking import CaseVerdict
from grader.grading.offences import with_offence
from grader.grading.suite import Suite
from grader.loader.loading import Loader
from grader.model.report import (
    Adjustment,
    CaseResult,
    GroupResult,
    Report,
    Skipped,
    Verdict,
    later_trouble,
)
from grader.pack import detect
from grader.runner.link import Stopped
from grader.runner.session import Absent, Outline, Session
from grader.runner.setup import Setup


@dataclass
class Run:
    suite: Suite
    session: Session
    verdicts: list[CaseVerdict] = field(default_factory=list)  # of the cases that ran, in order
    refusal: Stopped | None = None  # why the file did not load
    skipped: tuple[Skipped, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()


def run_cases(
    session: Session, outline: Outline, suite: Suite, setup: Setup, loader: Loader
) -> Run:
    """Load the file that the session has read, and call it on each case."""
    run = Run(suite, session)
    try:
        loader.load(session, setup, is_plain_python=outline.is_plain_python)
    except Absent as absent:
        cause = detect.explain_missing(absent.names, outline.seen, needs_all=True)
        run.refusal = Stopped(Verdict.CE, cause)
    except Stopped as stop:
        lead = "" if stop.verdict is Verdict.CE else "While the file was loading: "
        run.refusal = Stopped(stop.verdict, f"{lead}{stop}")
    run.skipped, run.adjustments = loader.skipped, loader.adjustments
    if run.refusal:
        return run
    try:
        for batch in suite.batches:
            for reply in session.replies(batch):
                run.verdicts.append(suite.cases[len(run.verdicts)].mark_reply(reply))
    except Stopped as stop:
        if loader.adjust(stop, setup.possible_adjustments):
            session.start_again()
            return run_cases(session, outline, suite, setup, loader)
        run.verdicts.append(CaseVerdict(stop.verdict, str(stop)))
    return run


def write_up(run: Run, draft: Report, *, with_values: bool) -> Report:
    """The draft, with all that comes from the cases."""
    suite, used = run.suite, run.session.link.used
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
        printed=run.session.printed_while_loading(),
        cpu_seconds=round(used.cpu_seconds, 4),
        peak_memory=used.peak_memory,
        groups=groups,
        cases=tuple(cases),
    )
    return with_offence(report, suite, run.verdicts)


def _case_results(run: Run, with_values: bool) -> list[CaseResult]:
    suite = run.suite
    cases = [CaseResult(prepared.case.name, prepared.case.group) for prepared in suite.cases]
    for index, (case, marked) in enumerate(zip(cases, run.verdicts, strict=False)):
        case.verdict, case.message, case.error = marked.verdict, marked.message, marked.error
        if with_values and (marked.failed or not suite.is_all):
            case.evidence = suite.cases[index].evidence(marked, run.session.printed_by_case(index))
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
