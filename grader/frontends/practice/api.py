"""The JSON routes that the page's scripts call, all under `/api/<slug>/`.

No request depends on an earlier one, so an open page keeps working after the server restarts.
"""

import difflib
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from grader.formats import faulty_line, html
from grader.frontends import asking
from grader.frontends.asking import GradeRequest, own_input
from grader.frontends.practice import pages
from grader.frontends.practice.drafts import Changed, Draft, Drafts, DraftUpdate, NotSaved
from grader.frontends.practice.pictures import Pictures
from grader.frontends.progress import Progress
from grader.grading.marking import MOST_SHOWN
from grader.judge import Judge
from grader.locating.faulty_line import is_worth_searching
from grader.model.report import Location, Report, Verdict
from grader.pack.problem import Problem
from grader.runner.cancellation import Cancelled, cancelled_when

_MAX_STOP_EVENTS = 1000  # far more than there can be jobs at once


class JobRequest(BaseModel):
    """The body of `/stop`, and the base of the requests that it can cancel."""

    job: str = ""  # an id that the page chooses for a grade, and sends again to stop that grade


class SourceRequest(JobRequest):
    """A request that runs the learner's code."""

    # None means the file on disk. The page sends that when the draft is locked, since the editor's
    # text may then differ from the file, as it does for one that is not UTF-8.
    source: str | None = None


class RunRequest(SourceRequest):
    input: str | None = None  # the text of "Your input", or None to run the examples


class LocateRequest(SourceRequest):
    examples: bool = False  # whether to use only the examples, as after Run


def router(judge: Judge, drafts: Drafts, progress: Progress) -> APIRouter:
    """Return the API's routes, for one folder's drafts and progress."""
    routes = APIRouter(prefix="/api/{slug}")
    pictures = Pictures(judge)
    # By job id. Either side creates the event, because `/stop` may arrive before its job does.
    stop_events = defaultdict[str, threading.Event](threading.Event)

    def source_of(problem: Problem, request: SourceRequest) -> str | bytes:
        return drafts.read(problem).data if request.source is None else request.source

    @contextmanager
    def stoppable(request: JobRequest) -> Iterator[None]:
        """Let `/stop` cancel any grade in this block. The request then ends with status 409."""
        try:
            with cancelled_when(stop_events[request.job]):
                yield
        except Cancelled:
            raise HTTPException(409, "Stopped.") from None
        finally:
            stop_events.pop(request.job, None)

    @routes.get("/draft")
    def read_draft(slug: str) -> dict[str, Any]:
        return _draft_json(drafts.read(judge.pack.problem(slug)))

    @routes.put("/draft")
    def save_draft(slug: str, edit: DraftUpdate) -> dict[str, Any]:
        """Save the editor's text. On a conflict, return the file's text and a diff as `clash`."""
        problem = judge.pack.problem(slug)
        try:
            drafts.save(problem, edit)
        except Changed:
            theirs = drafts.read(problem).text
            return {"clash": {"text": theirs, "diff": _diff(edit.text, theirs)}}
        except NotSaved as error:
            raise HTTPException(507, str(error)) from None
        return {"clash": None}

    def grade(slug: str, request: SourceRequest, **options: Any) -> tuple[Report, str]:
        """Return the report and the draft's file name. The options are a `GradeRequest`'s."""
        problem = judge.pack.problem(slug)
        name = drafts.path(problem).name
        asked = GradeRequest(source_of(problem, request), problem=slug, filename=name, **options)
        try:
            with stoppable(request):
                return asking.grade(judge, asked), name
        except own_input.BadInput as error:
            raise HTTPException(400, str(error)) from None

    @routes.post("/run")
    def run(slug: str, request: RunRequest) -> dict[str, Any]:
        """Grade the code on the examples, or on the learner's own input."""
        report, name = grade(slug, request, examples=True, input=request.input)
        return _feedback(report.for_learner(), name, None, every_case=True)

    @routes.post("/submit")
    def submit(slug: str, request: SourceRequest) -> dict[str, Any]:
        """Grade the code on every case, and record the problem as solved if it is accepted."""
        report, name = grade(slug, request)
        remark = progress.add(slug) if report.verdict is Verdict.AC else None
        return _feedback(report.for_learner(), name, remark, every_case=False)

    @routes.post("/locate")
    def locate(slug: str, request: LocateRequest) -> dict[str, Any]:
        """Grade the code again, and search for its faulty line. The page calls this afterwards."""
        report, name = grade(slug, request, examples=request.examples, locate=True)
        return {"location": _editor_marks(report.for_learner(with_edit=True).location, name)}

    @routes.post("/stop")
    async def stop(request: JobRequest) -> dict[str, Any]:
        """Cancel a job. This is a coroutine because running grades may occupy every thread."""
        stop_events[request.job].set()
        # A job that had already ended never comes to remove its event.
        for job in list(stop_events)[:-_MAX_STOP_EVENTS]:
            stop_events.pop(job, None)
        return {}

    @routes.get("/solved")
    def solved() -> list[str]:
        return sorted(progress.solved())

    @routes.get("/solutions")
    def solutions(slug: str) -> dict[str, str]:
        problem = judge.pack.problem(slug)
        if slug not in progress.solved():
            raise HTTPException(409, "The solutions are shown once Submit has accepted yours.")
        return {"html": pages.solutions(problem)}

    @routes.get("/picture")
    def picture(slug: str) -> dict[str, Any]:
        return pictures.draw(judge.pack.problem(slug), None)

    @routes.post("/picture")
    def picture_with_yours(slug: str, request: SourceRequest) -> dict[str, Any]:
        problem = judge.pack.problem(slug)
        return pictures.draw(problem, source_of(problem, request))

    return routes


def _draft_json(draft: Draft) -> dict[str, Any]:
    return {"text": draft.text, "exists": draft.exists, "locked": draft.locked}


def _diff(mine: str, theirs: str) -> list[str]:
    """Return the lines of a unified diff from the editor's text (`mine`) to the file's."""
    lines = difflib.unified_diff(mine.split("\n"), theirs.split("\n"), n=1, lineterm="")
    # Lone surrogates are replaced, since UTF-8 cannot hold them. The first three lines are headers.
    return [line.encode(errors="replace").decode() for line in lines][3:]


def _editor_marks(location: Location | None, file: str) -> dict[str, Any] | None:
    """Return a faulty line as `static/faulty.js` wants it, or None if there is none in `file`."""
    if location is None or location.file != file:
        return None
    lines = []
    for each in (location, *location.others):
        start, end = each.columns or (0, 0)
        lines.append({"line": each.line, "column": start, "marked": each.code[start:end]})
    return {
        "message": location.message,
        "lines": lines,
        "diff": [line.plain.removeprefix("    ") for line in faulty_line.changes(location.edit)],
    }


def _feedback(view: Report, file: str, remark: str | None, *, every_case: bool) -> dict[str, Any]:
    """Return the response to Run or Submit.

    view: the learner's view of the report.
    file: the name of the draft's file.
    remark: a note to show above the feedback.
    every_case: whether to show the passing cases too.
    """
    failure = view.smallest_failure()
    evidence = failure and failure.evidence
    # A report abbreviates a large input, which then cannot be reused as "Your input".
    is_whole = evidence and evidence.size <= MOST_SHOWN
    return {
        "verdict": view.verdict,
        "html": html.render(view, every_case=every_case),
        "remark": remark,
        "location": _editor_marks(view.location, file),
        "is_worth_searching": is_worth_searching(view),
        "failing_input": own_input.as_toml(evidence.input) if evidence and is_whole else None,
    }
