"""Find the faulty line: one where a small edit makes every shown case pass."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, islice
from typing import Any

from grader.grading.marking import PreparedCase
from grader.grading.suite import LoadedProblem
from grader.loader import requests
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

MOST_SECONDS = 4.5  # of CPU. The search's own count of work ends it sooner, unless the host is slow
_MOST_PROOFS = 6
_MOST_LINES = 12
_LONGEST_LINE, _LONGEST_REPLACEMENT = 400, 4000


def is_worth_searching(report: Report) -> bool:
    """A shown case must fail, and none may be too slow or too large to run over and over."""
    shown = {case.verdict for case in report.for_learner().cases}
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
    """report: that of the submission, which says how it was loaded."""
    path = next(path for path, each in submission.files.items() if report.file in (None, each.name))
    submission = submission.answered_by(path)
    setup = loaded.oracle.setup(submission, limits)
    outline = requests.parse(session, submission.files[path], limits)
    load = partial(Loader.after(report).load, session, outline, setup)
    shown = [case for case in graded if not case.hidden]
    # What depends on the judge's seed differs from run to run, so it steers only as a last resort.
    cases = [case for case in loaded.stored if not case.hidden]
    cases = sorted(
        cases + [case for case in shown if case.fresh],
        key=lambda case: (case.fresh, case.input_size),
    )
    batches = [loaded.batch([case]) for case in cases]
    foreign = _foreign(submission, setup)
    with suppress(OutOfTime, Stopped):
        client = RepairClient(session, outline, load, batches, foreign, MOST_SECONDS)
        search = EditSearch(
            Evaluator(client, cases), steering=sum(not case.fresh for case in cases)
        )
        for draft in islice(search, _MOST_PROOFS):
            account = _pared(client, search, draft)
            replies = client.prove(account.get("texts"), loaded.batch(shown))
            with suppress(Stopped):
                marks = (case.mark_reply(reply) for case, reply in zip(shown, replies, strict=True))
                if not any(marked.failed or marked.fault for marked in marks):
                    return _location(account)
            client.start_again()
    return None


def _pared(client: RepairClient, search: EditSearch, path: PatchPath) -> dict[str, Any]:
    """The draft without each change that it does not need."""
    account = client.describe(path)
    with garbled_if_bad():
        pieces = len(account["replacements"])
    without: tuple[int, ...] = ()
    for size in (1, 2):  # some changes can only go together
        for some in combinations(range(min(pieces, _MOST_LINES)), size):
            fewer = (*without, *some)
            if len(set(fewer)) == len(fewer) < pieces and search.passes(path, fewer):
                without = fewer
    return client.describe(path, without) if without else account


def _location(account: dict[str, Any]) -> Location:
    """From what the child says, which the submission may have written."""
    with garbled_if_bad():
        edit = tuple(
            Replacement(
                *place_in(file, line),
                _text(old, _LONGEST_REPLACEMENT),
                _text(new, _LONGEST_REPLACEMENT),
            )
            for file, line, old, new in sorted(account["replacements"][: 2 * _MOST_LINES])
        )
        lines: dict[object, Location] = {}
        for file, line, code, columns, family in account["marks"][:200]:
            place, nudge = place_in(file, line), f"Think about {FAMILIES[family].nudge}."
            code = _text(code, _LONGEST_LINE)
            span = columns and (max(int(columns[0]), 0), min(int(columns[1]), len(code)))
            found = lines.setdefault(place, Location(*place, nudge, code, span))
            if nudge not in found.message and found.message.count("Think") < 2:
                lines[place] = replace(found, message=f"{found.message} {nudge}")
        first, *others = sorted(lines.values(), key=lambda at: (at.file, at.cell or 0, at.line))
    if others:
        lead = f"Small changes on these {len(lines)} lines pass every shown case."
    else:
        lead = "One small change here passes every shown case."
    message = f"{lead} {first.message}"
    return replace(first, message=message, others=tuple(others[:_MOST_LINES]), edit=edit)


def _text(text: str, longest: int) -> str:
    return wire.clean(str.__getitem__(text, slice(longest)))


def _foreign(submission: Submission, setup: Setup) -> Collection[str]:
    """The names of the files that came with the problem, and are not the learner's to change."""
    own = set(submission.files.values())
    files = [*setup.modules.values(), *(setup.workspace.files.values() if setup.workspace else ())]
    names = {file.name for file in files if file not in own}
    if isinstance(setup.driver, File):
        names.add(setup.driver.name)
    return names - {submission.files[submission.answer or ""].name}
