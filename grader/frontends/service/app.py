"""The routes of the HTTP service.

All are coroutines, so that none has to wait for a thread while submissions are being graded. Their
docstrings are published in the OpenAPI document.
"""

import asyncio
import json
from collections.abc import Sequence
from functools import cache, partial

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from grader import __version__
from grader.formats.escaping import one_line
from grader.formats.fallback import with_fallback
from grader.frontends.fault_log import log_error, log_report
from grader.frontends.service import openapi
from grader.frontends.service.bodies import Health, ProblemDetail, ProblemSummary, Submission
from grader.frontends.service.guards import RETRY_SOON, BoundedBody, BoundedJsonRoute, TokenRequired
from grader.frontends.service.queue import ClientGone, Queue, QueueFull
from grader.judge import Judge
from grader.model.errors import PackError, SandboxUnavailable, UnknownProblem
from grader.model.report import Report

# These keep the response to a malformed request short, however large the request was.
_MAX_LISTED_ERRORS = 5
_MAX_FIELD_CHARACTERS = 100  # of the path to a wrong field, which may quote the caller's own key


def create_app(
    judge: Judge, queue: Queue, *, token: str | None = None, time_limit: float | None = None
) -> FastAPI:
    """Return the service's application.

    token: the bearer token that every caller of /v1 must send. If there is none, anyone may call,
        but nobody gets a full report.
    time_limit: the CPU seconds that the judge allows in place of each problem's own limit. It is
        used here only to describe the problems.
    """
    app = FastAPI(
        title="tensorgrade",
        summary="Grades a Python file, a notebook or a set of files against a PyTorch problem.",
        version=__version__,
        docs_url=None,  # Both documentation pages would load their scripts from another host.
        redoc_url=None,
        redirect_slashes=False,
        responses=openapi.errors(403),
        exception_handlers={
            RequestValidationError: _malformed_request,
            UnknownProblem: _unknown_problem,
        },
        generate_unique_id_function=lambda route: route.name,
    )
    unauthorized = openapi.errors(401) if token else None
    v1 = APIRouter(prefix="/v1", responses=unauthorized, route_class=BoundedJsonRoute)
    summaries = cache(partial(_summaries, judge))

    @v1.post("/grade", responses=openapi.REPORT | openapi.errors(400, 404, 408, 413, 415, 422, 503))
    async def grade(submission: Submission, request: Request) -> Response:
        """Grade one submission, and wait for its report."""
        if submission.full and not token:
            raise HTTPException(403, "The full report needs a token, and this service has none.")
        if submission.problem is not None:
            judge.pack.require(submission.problem)
        try:
            answer = await queue.run(
                partial(_grade_to_json, judge, submission), request.is_disconnected
            )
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
    """Return a summary of each problem. One whose files are faulty is logged and left out."""
    summaries = []
    for listing in judge.pack.listings:
        try:
            detail = ProblemDetail.of(judge.pack.problem(listing.slug), None)
        except PackError as error:
            log_error(f"{listing.slug} is not listed", error)
        else:
            summaries.append(ProblemSummary(**detail.model_dump()))
    return summaries


def _grade_to_json(judge: Judge, submission: Submission) -> str:
    """Grade the submission, log any fault of the judge, and return the report as JSON text."""
    report = judge.grade(
        submission.source if submission.source is not None else submission.files or {},
        submission.problem,
        filename=submission.filename,
        examples=submission.examples,
        locate=submission.locate,
    )
    log_report(report)
    return _as_json([report], full=submission.full)


@with_fallback
def _as_json(reports: Sequence[Report], *, full: bool) -> str:
    """Return one report as JSON text. It comes in a list because `with_fallback` requires that.

    The text is ASCII, whose escapes can represent a lone surrogate. UTF-8 cannot encode one.
    """
    shown = reports[0] if full else reports[0].for_learner()
    return json.dumps(shown.to_dict(), allow_nan=False, separators=(",", ":"))


async def _malformed_request(_: Request, error: RequestValidationError) -> Response:
    """Say what is wrong with a request that does not fit its schema.

    This replaces FastAPI's own response, which quotes the input. That may be huge, or impossible
    to encode.
    """
    if isinstance(error.body, bytes):  # FastAPI leaves a body of any other content type unparsed.
        return _error(415, "Send the body as JSON, with `Content-Type: application/json`.")
    faults = []
    for fault in error.errors()[:_MAX_LISTED_ERRORS]:
        field = ".".join(map(str, fault["loc"]))
        faults.append(f"{field[:_MAX_FIELD_CHARACTERS]}: {fault['msg']}")
    return _error(422, "; ".join(faults))


async def _unknown_problem(_: Request, error: UnknownProblem) -> Response:
    return _error(404, str(error))


def _error(status: int, detail: str) -> Response:
    return JSONResponse({"detail": one_line(detail)}, status)
