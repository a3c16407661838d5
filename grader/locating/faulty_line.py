"""Run the search for a patch, confirm what it finds, and turn that into a report's location."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, islice
from typing import Any

from grader.grading.marking import PreparedCase
from grader.grading.suite import LoadedProblem
from grader.grading.twins import REFUTED
from grader.loader import requests
from grader.loader.layout import with_handed_out_answer
from grader.loader.loading import Loader
from grader.loader.setup import Setup
from grader.locating.client import OutOfTime, PatchPath, RepairClient
from grader.locating.evaluator import Evaluator
from grader.locating.search import EditSearch
from grader.model.report import Location, Replacement, Report, Verdict
from grader.model.submission import File, Submission
from grader.mutation.table import FAMILIES
from grader.pack.problem import Limits
from grader.runner import wire
from grader.runner.calls import garbled_if_bad, place_in
from grader.runner.errors import Stopped
from grader.runner.session import Session

# The CPU time for one search, the judge's and the children's together. Unless the host is slow,
# `search.MOST_WORK` ends the search first. With less time, the line would depend on the host.
MOST_SECONDS = 4.5
# How many patches may be tried on all the shown cases. Each try takes new child processes.
_MOST_CONFIRMATIONS = 6
_MOST_OTHER_LINES = 12  # that are shown besides the first
_MOST_HINTS = 2  # "Think about ..." sentences for one line
# How many of a patch's hunks are tested for being needed. Every pair of them is tested too.
_MOST_HUNKS_TESTED = 12

# The submission can forge the child's description of a patch, so these bound what is taken from it.
_MOST_REPLACEMENTS = 24
_MOST_MARKS = 200  # spans of code to underline
_LONGEST_LINE = 400  # in characters
_LONGEST_REPLACEMENT = 4000  # in characters


def is_worth_searching(report: Report) -> bool:
    """Say whether a search could add a location to this report.

    A shown case must fail, and none may be too slow or too large to run over and over.
    """
    shown = {case.verdict for case in report.for_learner().cases if case.message != REFUTED}
    is_wrong = bool(shown & {Verdict.WA, Verdict.RTE})
    return is_wrong and not shown & {Verdict.TLE, Verdict.MLE} and report.location is None


def find(
    submission: Submission,
    report: Report,
    loaded: LoadedProblem,
    graded: Sequence[PreparedCase],
    limits: Limits,
    session: Session,
) -> Location | None:
    """Return where a small patch makes every shown case pass, or None if no patch is found.

    report: the submission's report, which says which file was graded and how it was loaded.
    graded: the cases that it was graded on. The hidden ones are not used.
    """
    submission = with_handed_out_answer(loaded.problem, submission)
    answer_path = next(
        path for path, file in submission.files.items() if report.file in (None, file.name)
    )
    submission = submission.answered_by(answer_path)
    setup = loaded.oracle.setup(submission, limits)
    outline = requests.parse(session, submission.files[answer_path], limits)
    load = partial(Loader.after(report).load, session, outline, setup)
    shown = [case for case in graded if not case.hidden]
    # Fresh cases depend on the judge's seed, and the line should not. So they come last, and guide
    # the search only if every stored case passes.
    stored = [case for case in loaded.stored if not case.hidden]
    fresh = [case for case in shown if case.fresh]
    cases = sorted(stored + fresh, key=lambda case: (case.fresh, case.input_size))
    batches = [loaded.batch([case]) for case in cases]
    pack_files = _pack_files(submission, setup)
    with suppress(OutOfTime, Stopped):
        client = RepairClient(session, outline, load, batches, pack_files, MOST_SECONDS)
        search = EditSearch(Evaluator(client, cases), stored_count=len(stored))
        for path in islice(search, _MOST_CONFIRMATIONS):
            description = _minimise(client, search, path)
            replies = client.run_in_new_child(description.get("texts"), loaded.batch(shown))
            with suppress(Stopped):
                verdicts = (
                    case.mark_reply(reply) for case, reply in zip(shown, replies, strict=True)
                )
                if not any(marked.failed or marked.fault for marked in verdicts):
                    return _location(description)
            client.start_again()
    return None


def _minimise(client: RepairClient, search: EditSearch, path: PatchPath) -> dict[str, Any]:
    """Undo the hunks that a patch does not need, and return the child's description of the rest."""
    description = client.describe(path)
    with garbled_if_bad():
        hunk_count = len(description["replacements"])
    undone: tuple[int, ...] = ()
    for size in (1, 2):  # Some hunks can be undone only in pairs.
        for hunks in combinations(range(min(hunk_count, _MOST_HUNKS_TESTED)), size):
            attempt = (*undone, *hunks)
            leaves_a_hunk = len(attempt) < hunk_count
            if set(hunks).isdisjoint(undone) and leaves_a_hunk and search.passes(path, attempt):
                undone = attempt
    return client.describe(path, undone) if undone else description


def _location(description: dict[str, Any]) -> Location:
    """Build the location from the child's description of a patch, which cannot be trusted."""
    with garbled_if_bad():
        edit = tuple(
            Replacement(
                *place_in(file, line),
                _safe_text(old, _LONGEST_REPLACEMENT),
                _safe_text(new, _LONGEST_REPLACEMENT),
            )
            for file, line, old, new in sorted(description["replacements"][:_MOST_REPLACEMENTS])
        )
        lines: dict[object, Location] = {}
        for file, line, code, columns, family in description["marks"][:_MOST_MARKS]:
            place = place_in(file, line)
            hint = f"Think about {FAMILIES[family].hint}."
            code = _safe_text(code, _LONGEST_LINE)
            span = (max(int(columns[0]), 0), min(int(columns[1]), len(code))) if columns else None
            location = lines.setdefault(place, Location(*place, hint, code, span))
            if hint not in location.message and location.message.count("Think") < _MOST_HINTS:
                lines[place] = replace(location, message=f"{location.message} {hint}")
        first, *others = sorted(lines.values(), key=lambda at: (at.file, at.cell or 0, at.line))
    if others:
        lead = f"Small changes on these {len(lines)} lines pass every shown case."
    else:
        lead = "One small change here passes every shown case."
    message = f"{lead} {first.message}"
    return replace(first, message=message, others=tuple(others[:_MOST_OTHER_LINES]), edit=edit)


def _safe_text(text: str, longest: int) -> str:
    """Shorten and clean a text from the child. Raises `TypeError` if it is not a string."""
    return wire.clean(str.__getitem__(text, slice(longest)))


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
