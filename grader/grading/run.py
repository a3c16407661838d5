"""Run one file on a suite (`run_cases`), and make the report of that run (`build_report`)."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from grader.grading import name_matching, twins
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
    later_failure,
)
from grader.runner.errors import Stopped
from grader.runner.meter import Usage
from grader.runner.printed import Printed
from grader.runner.session import Session


@dataclass
class GradingRun:
    """What happened when one file was loaded and called on a suite's cases."""

    suite: Suite
    output: Printed
    used: Usage
    verdicts: list[CaseVerdict] = field(default_factory=list)  # of the cases that ran, in order
    refusal: Stopped | None = None  # why the file did not load
    skipped: tuple[Skipped, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    first_case_step: int = 0  # how many requests the child had answered before the first case
    unfinished: Sequence[str] = ()  # the problem's functions and methods that are only stubs
    is_stopped: bool = False  # A crash or a limit ended the child.
    refuted: set[int] = field(default_factory=set)  # the indexes of cases that a twin refutes

    def printed(self, index: int) -> str:
        """Return what a case printed or, for the index -1, what the file printed as it loaded."""
        return self.output.of_step(self.first_case_step + index)


def run_cases(
    session: Session, outline: Outline, suite: Suite, setup: Setup, loader: Loader
) -> GradingRun:
    """Load the file that the session's child has parsed, and mark its result on each case.

    The run ends early at a crash or a limit. If the code turns out to need an adjustment, such as
    the CPU in place of a GPU, it starts again in a new child.
    """
    refusal = None
    try:
        loader.load(session, outline, setup)
    except UndefinedNames as absent:
        cause = name_matching.explain_missing(absent.names, outline.seen, needs_all=True)
        refusal = Stopped(Verdict.CE, cause)
    except Stopped as stop:
        lead = "" if stop.verdict is Verdict.CE else "While the file was loading: "
        refusal = Stopped(stop.verdict, f"{lead}{stop}")
    connection = session.connection
    run = GradingRun(suite, connection.printed, connection.used, refusal=refusal)
    run.skipped, run.adjustments = loader.skipped, loader.adjustments
    run.first_case_step = connection.steps
    wanted = suite.problem.functions
    run.unfinished = [name for name in outline.unfinished if name.partition(".")[0] in wanted]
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
        run.is_stopped = True
    run.used = connection.used
    return run


def run_twins(
    run: GradingRun, seed: int, session: Session, outline: Outline, setup: Setup, loader: Loader
) -> None:
    """Fill in `run.refuted`, if the shown groups that were passed could have been memorised.

    They could not if the code also passed every hidden case, so a right answer pays nothing.
    """
    suite = run.suite
    right = {index for index, marked in enumerate(run.verdicts) if not marked.failed}
    if len(right) == len(suite.cases) and suite.cases[-1].hidden:
        return
    lost = {each.case.group for index, each in enumerate(suite.cases) if index not in right}
    passed = {
        i for i in right if not suite.cases[i].hidden and suite.cases[i].case.group not in lost
    }
    due = [twin for twin in twins.Twins.of(suite, seed) if twin.index in passed] if passed else []
    if not due:
        return
    batch = suite.loaded.batch([twin.prepared for twin in due])
    marks: list[CaseVerdict] = []
    # The cases may have left the child near a limit, so code that is stopped there gets a new one.
    for is_new_child in (True,) if run.is_stopped else (False, True):
        with suppress(Stopped):
            marks.clear()
            if is_new_child:
                requests.start_again(session, outline)
                loader.load(session, outline, setup)
            session.connection.restart_clocks()
            for reply in session.replies(batch):
                marks.append(due[len(marks)].prepared.mark_reply(reply))
            break
    run.refuted = twins.refuted(due, marks, run.verdicts, passed)


def build_report(run: GradingRun, draft: Report, *, with_values: bool) -> Report:
    """Return the draft report, completed with the verdict, the score and each case's result.

    with_values: whether to include the values and printed text of cases.
    """
    suite, used = run.suite, run.used
    cases = _case_results(run, with_values)
    groups = _group_results(suite, cases)
    passed = sum(group.passed for group in groups)

    # If the problem's own check crashed, a file that passed everything else cannot be judged, and
    # gets JE. A file that failed some case keeps its verdict.
    faults = [marked.fault for marked in run.verdicts if marked.fault]
    if faults and passed == len(cases):
        raise faults[0]
    first = None
    # If any case did not pass, then either the file did not load or some case failed.
    if run.refusal:
        verdict, message = run.refusal.verdict, str(run.refusal)
    elif passed == len(cases):
        verdict, message = Verdict.AC, "Every case that was run is right."
        if not suite.partial:
            message = f"All {passed} cases are right."
    else:
        # A shown case that failed by itself says more than one that a twin has refuted.
        shown = zip(cases, suite.cases, run.verdicts, strict=False)
        own = (case for case, prepared, marked in shown if marked.failed and not prepared.hidden)
        first = next(own, None) or next(case for case in cases if case.failed)
        verdict, message = Verdict(first.verdict or "JE"), f"On {first.name}: {first.message}"
    if (later := later_failure(cases)) is first:
        later = None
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
    if run.unfinished and verdict in (Verdict.WA, Verdict.RTE):
        verb = "is" if len(run.unfinished) == 1 else "are"
        note = f"{' and '.join(run.unfinished)} {verb} unfinished: nothing is computed there yet."
        return replace(report, note=note, is_unfinished=True)
    return _with_broken_rule(report, run)


def _with_broken_rule(report: Report, run: GradingRun) -> Report:
    """If the code used something that the problem forbids, make that the report's diagnosis."""
    for prepared, marked in zip(run.suite.cases, run.verdicts, strict=False):
        if marked.offence and marked.kind:
            rule = run.suite.problem.forbid.in_words()[marked.kind].replace("`", "")
            # The location's text comes from the child, which could use it to leak a hidden input.
            location = None if prepared.hidden else marked.offence
            return replace(report, diagnosis=Diagnosis(marked.kind, rule), location=location)
    return report


def _case_results(run: GradingRun, with_values: bool) -> list[CaseResult]:
    """Return a result for every case of the suite. Those that did not run have no verdict."""
    suite = run.suite
    cases = [CaseResult(prepared.case.name, prepared.case.group) for prepared in suite.cases]
    for index, (case, marked) in enumerate(zip(cases, run.verdicts, strict=False)):
        if index in run.refuted:
            marked = replace(marked, verdict=Verdict.WA, message=twins.REFUTED)
        case.verdict, case.message, case.error = marked.verdict, marked.message, marked.error
        # Where only a few cases were asked for, the learner is shown the passing ones too.
        if with_values and (marked.failed or not suite.has_all_cases):
            case.evidence = suite.cases[index].evidence(marked, run.printed(index))
    return cases


def _group_results(suite: Suite, cases: list[CaseResult]) -> tuple[GroupResult, ...]:
    """Return a result for each group that has cases, with the first verdict that is not AC."""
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
