"""Find the faulty line: trace the values, and then search for an edit, aimed by what that shows."""

import math
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from grader.grading.marking import CaseVerdict, PreparedCase
from grader.grading.suite import LoadedProblem
from grader.grading.twins import REFUTED
from grader.loader import requests
from grader.loader.loading import Loader
from grader.loader.setup import Setup
from grader.locating import first_wrong
from grader.locating.client import OutOfTime, RepairClient, ask_for_traces, limit_time
from grader.locating.first_wrong import Lead, TracedCase
from grader.locating.proved_edit import proved_edit
from grader.locating.right_values import right_values
from grader.model.report import Location, Report, Verdict
from grader.model.submission import File, Submission
from grader.runner.errors import Stopped
from grader.runner.session import Session

# The CPU time for loading, tracing and searching, the judge's and the children's together. Unless
# the host or the loading is slow, `search.MOST_WORK` ends the search first. With less time, the
# line would depend on the host.
MOST_SECONDS = 3.0
# How many failing and passing cases are traced. More outvote a false lead more often, and each
# takes a run of every right solution.
_FAILING_TRACED = 5
_PASSING_TRACED = 2
# The cases traced are those nearest to this many items of input. In a smaller case, wrong values
# are too often right by chance. A larger one is slow, and has more values to match by chance.
_BEST_SIZE = 40


@dataclass(frozen=True)
class Graded:
    """A submission that has been graded, with what it takes to load it again in the same way.

    submission: with its answer chosen.
    cases: those that it was graded on. The hidden ones are not used.
    """

    submission: Submission
    setup: Setup
    report: Report
    loaded: LoadedProblem
    cases: Sequence[PreparedCase]


def is_worth_searching(report: Report) -> bool:
    """Say whether a search could add a location to this report, or find a better one.

    A shown case must fail, and none may be too slow or too large to run over and over.
    """
    shown = {case.verdict for case in report.for_learner().cases if case.message != REFUTED}
    is_wrong = bool(shown & {Verdict.WA, Verdict.RTE}) and not report.is_unfinished
    is_settled = report.location is not None and report.location.basis != "error"
    return is_wrong and not shown & {Verdict.TLE, Verdict.MLE} and not is_settled


def find(graded: Graded, session: Session) -> Location | None:
    """Return where a small edit passes every shown case or, failing that, the trace's lead."""
    submission, setup, loaded = graded.submission, graded.setup, graded.loaded
    started = time.thread_time()
    outline = requests.parse(session, submission.files[submission.answer or ""], setup.limits)
    loader = Loader.after(graded.report)
    load = partial(loader.load, session, outline, setup)
    pack_files = _pack_files(submission, setup)
    # Fresh cases depend on the judge's seed, and the line should not. So they come last, and guide
    # the search only if every stored case passes.
    stored = [case for case in loaded.stored if not case.hidden]
    fresh = [case for case in graded.cases if case.fresh and not case.hidden]
    cases = sorted(stored + fresh, key=lambda case: (case.fresh, case.input_size))
    lead = None
    with suppress(OutOfTime, Stopped):
        load()
        try:
            lead = _traced_lead(graded, session, cases, pack_files)
        except Stopped:
            requests.start_again(session, outline)
            load()
        traced_seconds = session.connection.used.clock_seconds
        spent = time.thread_time() - started + loader.seconds + traced_seconds
        batches = [loaded.batch([case]) for case in cases]
        suspects = [lead.location] if lead else []
        client = RepairClient(
            session, outline, load, batches, pack_files, suspects, MOST_SECONDS - spent
        )
        edit = proved_edit(client, cases, loaded.batch(cases))
        if edit and not (lead and lead.is_firm and not _touches(edit, lead.location)):
            return edit
    return lead.location if lead else None


def _touches(edit: Location, line: Location) -> bool:
    return line.place in (each.place for each in (edit, *edit.others))


def _traced_lead(
    graded: Graded, session: Session, shown: Sequence[PreparedCase], pack_files: Collection[str]
) -> Lead | None:
    """Trace a few of the shown cases in the session's child, and return the line they point to."""
    loaded, problem = graded.loaded, graded.loaded.problem
    cases = _cases_to_trace(graded.report, shown)
    results = {case.name: case for case in graded.report.cases}
    verdicts = []
    limit_time(session)
    for case in cases:
        result = results[case.case.name]
        if result.verdict is Verdict.WA:  # The report holds only an abridged result.
            (reply,) = session.replies(loaded.batch([case]))
            verdicts.append(case.mark_reply(reply))
        else:
            verdicts.append(CaseVerdict(result.verdict or Verdict.AC, result.message))
    batches = [loaded.batch([case]) for case in cases]
    traces = ask_for_traces(session, batches, pack_files, of_every_expression=False)
    can_compare = problem.compares_values and not problem.random and problem.reference.exists()
    has_values = any(marked.verdict is Verdict.WA for marked in verdicts)
    known = right_values(loaded, cases) if can_compare and has_values else [None] * len(cases)
    runs = [TracedCase(*each) for each in zip(cases, verdicts, traces, known, strict=True)]
    return first_wrong.lead(runs)


def _cases_to_trace(report: Report, shown: Sequence[PreparedCase]) -> list[PreparedCase]:
    """Return a few cases that failed, from as many groups as can be, and a few that passed."""
    results = {case.name: case for case in report.cases if case.verdict and case.message != REFUTED}
    ran = [case for case in shown if case.case.name in results]
    ran.sort(key=lambda case: (case.fresh, abs(math.log((case.input_size + 1) / _BEST_SIZE))))
    failing = [case for case in ran if results[case.case.name].failed]
    firsts = {case.case.group: case for case in reversed(failing)}.values()
    failing.sort(key=lambda case: case not in firsts)
    passing = [case for case in ran if case not in failing]
    return failing[:_FAILING_TRACED] + passing[:_PASSING_TRACED]


def _pack_files(submission: Submission, setup: Setup) -> Collection[str]:
    """Return the names of the files that came with the problem, which must not be edited."""
    own = set(submission.files.values())
    files = list(setup.modules.values())
    if setup.workspace:
        files += setup.workspace.files.values()
    names = {file.name for file in files if file not in own}
    if isinstance(setup.driver, File):
        names.add(setup.driver.name)
    return names - {submission.files[submission.answer or ""].name}
