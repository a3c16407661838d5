"""What the page's scripts ask for. No request needs an earlier one, so an open page outlives a
restart of the server.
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
from grader.frontends.practice import inputs, pages
from grader.frontends.practice.drafts import Changed, Draft, Drafts, DraftUpdate, NotSaved
from grader.frontends.practice.pictures import Pictures
from grader.frontends.progress import Progress
from grader.grading.marking import MOST_SHOWN
from grader.judge import Judge
from grader.locating.faulty_line import is_worth_searching
from grader.model.report import Location, Report, Verdict
from grader.pack.problem import Problem
from grader.runner.cancellation import Cancelled, cancelled_when


class JobRequest(BaseModel):
    job: str = ""  # the page's name for a grade, by which it can stop it


class SourceRequest(JobRequest):
    source: str | None = None  # None: the file as it is, where the page cannot show it truly


class RunRequest(SourceRequest):
    input: str | None = None  # None: the examples


class LocateRequest(SourceRequest):
    examples: bool = False


def router(judge: Judge, drafts: Drafts, progress: Progress) -> APIRouter:
    routes = APIRouter(prefix="/api/{slug}")
    pictures = Pictures(judge)
    stops = defaultdict[str, threading.Event](threading.Event)  # a stop may overtake its job

    def source_of(problem: Problem, work: SourceRequest) -> str | bytes:
        return drafts.read(problem).data if work.source is None else work.source

    @contextmanager
    def stoppable(work: JobRequest) -> Iterator[None]:
        try:
            with cancelled_when(stops[work.job]):
                yield
        except Cancelled:
            raise HTTPException(409, "Stopped.") from None
        finally:
            stops.pop(work.job, None)

    @routes.get("/draft")
    def read_draft(slug: str) -> dict[str, Any]:
        return _shown(drafts.read(judge.pack.problem(slug)))

    @routes.put("/draft")
    def save_draft(slug: str, edit: DraftUpdate) -> dict[str, Any]:
        problem = judge.pack.problem(slug)
        try:
            drafts.save(problem, edit)
        except Changed:
            theirs = drafts.read(problem).text
            return {"clash": {"text": theirs, "diff": _diff(edit.text, theirs)}}
        except NotSaved as error:
            raise HTTPException(507, str(error)) from None
        return {"clash": None}

    @routes.post("/run")
    def run(slug: str, work: RunRequest) -> dict[str, Any]:
        problem = judge.pack.problem(slug)
        source, name = source_of(problem, work), drafts.path(problem).name
        remark = None
        with stoppable(work):
            if work.input is None:
                report = judge.grade(source, slug, filename=name, examples=True)
            else:
                try:
                    suite, remark = inputs.suite_of(judge, problem, work.input)
                except inputs.BadInput as error:
                    raise HTTPException(400, str(error)) from None
                # One case is too few to tell mistakes apart by.
                report = judge.grade_on(suite, source, filename=name, diagnose=False)
        return _feedback(report.for_learner(), name, remark, every_case=True)

    @routes.post("/submit")
    def submit(slug: str, work: SourceRequest) -> dict[str, Any]:
        problem = judge.pack.problem(slug)
        name = drafts.path(problem).name
        with stoppable(work):
            report = judge.grade(source_of(problem, work), slug, filename=name)
        remark = progress.add(slug) if report.verdict is Verdict.AC else None
        return _feedback(report.for_learner(), name, remark, every_case=False)

    @routes.post("/locate")
    def locate(slug: str, work: LocateRequest) -> dict[str, Any]:
        problem = judge.pack.problem(slug)
        source, name = source_of(problem, work), drafts.path(problem).name
        with stoppable(work):
            report = judge.grade(source, slug, filename=name, examples=work.examples, locate=True)
        return {"location": _marks(report.for_learner(with_edit=True).location, name)}

    @routes.post("/stop")
    async def stop(work: JobRequest) -> dict[str, Any]:  # not in a thread: grades may hold them all
        stops[work.job].set()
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
    def picture_with_yours(slug: str, work: SourceRequest) -> dict[str, Any]:
        problem = judge.pack.problem(slug)
        return pictures.draw(problem, source_of(problem, work))

    return routes


def _shown(draft: Draft) -> dict[str, Any]:
    return {"text": draft.text, "exists": draft.exists, "locked": draft.locked}


def _diff(mine: str, theirs: str) -> list[str]:
    lines = difflib.unified_diff(mine.split("\n"), theirs.split("\n"), n=1, lineterm="")
    return [line.encode(errors="replace").decode() for line in lines][3:]


def _marks(location: Location | None, file: str) -> dict[str, Any] | None:
    if location is None or location.file != file:
        return None
    spans = [(each, *(each.columns or (0, 0))) for each in (location, *location.others)]
    return {
        "message": location.message,
        "lines": [{"line": at.line, "column": a, "marked": at.code[a:b]} for at, a, b in spans],
        "diff": [line.plain.removeprefix("    ") for line in faulty_line.changes(location.edit)],
    }


def _feedback(view: Report, file: str, remark: str | None, *, every_case: bool) -> dict[str, Any]:
    failure = view.smallest_failure()
    evidence = failure and failure.evidence
    is_whole = evidence and evidence.size <= MOST_SHOWN
    return {
        "verdict": view.verdict,
        "html": html.render(view, every_case=every_case),
        "remark": remark,
        "location": _marks(view.location, file),
        "is_worth_searching": is_worth_searching(view),
        "failing_input": inputs.as_toml(evidence.input) if evidence and is_whole else None,
    }
