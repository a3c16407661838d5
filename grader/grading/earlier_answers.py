"""Keep one wrong answer from being charged again, unexplained, in the problems built on it.

The judge can grade a submission a second time, with the references of earlier problems in place of
its own answers to them. The functions here say when that is worth doing, and what comes of it.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress

from grader.model.report import Report, Verdict
from grader.model.submission import NOTEBOOK_BYTES, Submission
from grader.pack.problem import Problem


def suspects(
    submission: Submission, report: Report, earlier: Sequence[Problem], failed: Collection[str]
) -> list[Problem]:
    """Return the earlier problems that were failed, unless the graded file builds on none at all.

    It may reach a failed answer through a right one, so to mention any earlier answer is enough.
    """
    wrong = [each for each in earlier if each.slug in failed]
    names = [name.encode() for each in earlier for name in each.functions]
    for file in submission.files.values() if wrong else ():
        if report.file in (None, file.name):
            with suppress(OSError):
                text = file.read(NOTEBOOK_BYTES)
                return wrong if any(name in text for name in names) else []
    return []


def with_blame(own: Report, with_staffs: Report, wrong: Sequence[Problem]) -> Report:
    """Return the submission's own report, with a note if it did better with the staff's answers.

    Nothing else of the second report is kept, since its code could have read those answers.
    """
    if with_staffs.passed <= own.passed:
        return own
    names = " or ".join(each.functions[0] for each in wrong)
    if with_staffs.verdict is Verdict.AC:
        note = f"The cause is your answer to an earlier problem, {names}. With the staff's in its "
        note += "place, this code is accepted."
    else:
        note = f"One cause is your answer to an earlier problem, {names}. With the staff's in its "
        note += f"place, this code passes {with_staffs.passed} of {with_staffs.total} cases."
    return own.with_note(note)


def better_of(own: Report, with_staffs: Report) -> Report:
    """Return the report that counts for a problem that has `earlier_answers = "staff"`."""
    if with_staffs.verdict is Verdict.JE:
        return with_staffs
    if with_staffs.score < own.score or not with_staffs.total:
        return own
    return with_staffs.with_note("It was graded with the staff's answers to the earlier problems.")
