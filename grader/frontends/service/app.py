"""The routes. All are coroutines, so that none waits for a thread behind the grades."""

import asyncio
import json
from collections.abc import Sequence
from functools import cache, partial

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from grader import __version__
from grader.formats.escaping import one_line
from grader.formats.fallback import or_bare
from grader.frontends.fault_log import log_error, log_report
from grader.frontends.service import openapi
from grader.frontends.service.bodies import Health, ProblemDetail, ProblemSummary, Submission
from grader.frontends.service.guards import RETRY_SOON, BoundedBody, FewValues, TokenRequired
from grader.frontends.service.queue import ClientGone, Queue, QueueFull
from grader.judge import Judge
from grader.model.errors import PackError, SandboxUnavailable, UnknownProblem
from grader.model.report import Report


def create_app(
    judge: Judge, queue: Queue, *, token: str | None = None, time_limit: float | None = None
) -> FastAPI:
    """With a token, every caller of /v1 must show it. Without one, nobody gets a full report."""
    app = FastAPI(
        title="tensorgrade",
        summary="Grades a Python file, a notebook or a set of files against a PyTorch problem.",
        version=__version__,
        docs_url=None,  # both pages load their scripts from another host
        redoc_url=None,
        redirect_slashes=False,
        responses=openapi.errors(403),
        exception_handlers={RequestValidationError: _malformed, UnknownProblem: _unknown},
        generate_unique_id_function=lambda route: route.name,
    )
    unauthorized = openapi.errors(401) if token else None
    v1 = APIRouter(prefix="/v1", responses=unauthorized, route_class=FewValues)
    summaries = cache(partial(_summaries, judge))

    @v1.post("/grade", responses=openapi.REPORT | openapi.errors(400, 404, 408, 413, 415, 422, 503))
    async def grade(submission: Submission, request: Request) -> Response:
        """Grade one submission, and wait for its report."""
        if submission.full and not token:
            raise HTTPException(403, "The full report needs a token, and this service has none.")
        if submission.problem is not None:
            judge.pack.require(submission.problem)
        try:
            answer = await queue.run(partial(_report, judge, submission), request.is_disconnected)
        except (QueueFull, ClientGone):
            raise HTTPException(503, "The queue is full. Try again soon.", RETRY_SOON) from None
        except SandboxUnavailable as error:
            log_error("Nothing was graded", error)
            raise HTTPException(503, "The sandbox is not available.", RETRY_SOON) from None
        return Response(answer, media_type="application/json")

    @v1.get("/problems")
    async def list_problems() -> list[ProblemSummary]:
        """Every problem, by track and step."""
        return await asyncio.to_thread(summaries)

    @v1.get("/problems/{slug}", responses=openapi.errors(404, 422, 500))
    async def show_problem(slug: str) -> ProblemDetail:
        """One problem, as a learner may see it."""
        judge.pack.require(slug)
        try:
            return ProblemDetail.of(judge.pack.problem(slug), time_limit)
        except PackError as error:
            log_error(f"{slug} cannot be shown", error)
            detail = "This problem's files are faulty. The service's log says how."
            raise HTTPException(500, detail) from None

    @app.get("/healthz")
    async def health() -> Health:
        """Answers however full the queue is, and needs no token."""
        return Health(status="ok", running=queue.running, waiting=queue.waiting)

    app.include_router(v1)
    app.add_middleware(BoundedBody)
    if token:
        app.add_middleware(TokenRequired, token=token)
    document = app.openapi()
    openapi.complete(document, has_token=bool(token))
    app.openapi = lambda: document  # type: ignore[method-assign]
    return app


def _summaries(judge: Judge) -> list[ProblemSummary]:
    summaries = []
    for listing in judge.pack.listings:
        try:
            detail = ProblemDetail.of(judge.pack.problem(listing.slug), None)
        except PackError as error:
            log_error(f"{listing.slug} is not listed", error)
        else:
            summaries.append(ProblemSummary(**detail.model_dump()))
    return summaries


def _report(judge: Judge, submission: Submission) -> str:
    """As ASCII JSON, which can hold a lone surrogate where UTF-8 cannot."""
    report = judge.grade(
        submission.source if submission.source is not None else submission.files or {},
        submission.problem,
        filename=submission.filename,
        examples=submission.examples,
        locate=submission.locate,
    )
    log_report(report)
    return _as_json([report], full=submission.full)


@or_bare
def _as_json(reports: Sequence[Report], *, full: bool) -> str:
    shown = reports[0] if full else reports[0].for_learner()
    return json.dumps(shown.to_dict(), allow_nan=False, separators=(",", ":"))


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer quotes the input, which may be huge or impossible to encode."""
    if isinstance(error.body, bytes):
        return _error(415, "Send the body as JSON, with `Content-Type: application/json`.")
    faults = (f"{'.'.join(map(str, f['loc']))[:100]}: {f['msg']}" for f in error.errors()[:5])
    return _error(422, "; ".join(faults))


async def _unknown(_: Request, error: UnknownProblem) -> Response:
    return _error(404, str(error))


def _error(status: int, detail: str) -> Response:
    return JSONResponse({"detail": one_line(detail)}, status)
