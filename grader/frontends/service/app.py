"""The routes of the HTTP service.

All are coroutines, so that none has to wait for a thread while submissions are being graded. Their
docstrings are published in the OpenAPI document.
"""

import asyncio
import json
from functools import cache, lru_cache, partial
from typing import Annotated

from fastapi import APIRouter, FastAPI, Header, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from grader import __version__
from grader.formats.escaping import one_line
from grader.frontends.asking import own_input
from grader.frontends.fault_log import log_error
from grader.frontends.service import openapi
from grader.frontends.service.bodies import (
    Health,
    ProblemDetail,
    ProblemSummary,
    Receipt,
    Submission,
)
from grader.frontends.service.desk import Desk, KeyReused
from grader.frontends.service.guards import RETRY_SOON, BoundedBody, BoundedJsonRoute, TokenRequired
from grader.model.errors import PackError, Unavailable, UnknownProblem
from grader.pack import Pack
from grader.pack.rules import Rules

_MOST_CACHED = 128  # problems whose details and rules stay in memory
# These keep the response to a malformed request short, however large the request was.
_MAX_LISTED_ERRORS = 5
_MAX_FIELD_CHARACTERS = 100  # of the path to a wrong field, which may quote the caller's own key


def create_app(
    pack: Pack, desk: Desk, *, token: str | None = None, time_limit: float | None = None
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
    summaries = cache(partial(_summaries, pack))
    refusals = openapi.errors(400, 404, 408, 413, 415, 422, 503)

    @lru_cache(_MOST_CACHED)
    def detail_of(slug: str) -> ProblemDetail:
        return ProblemDetail.with_limit(pack.problem(slug), time_limit)

    @lru_cache(_MOST_CACHED)
    def rules_of(slug: str) -> Rules:
        return Rules(pack.problem(slug))

    def check_input(slug: str, text: str) -> None:
        try:
            own_input.read(pack.problem(slug), rules_of(slug), text)
        except own_input.BadInput as error:
            raise HTTPException(422, one_line(str(error))) from None
        except PackError:  # Grading will give the verdict JE, and log the cause.
            return

    def require_token_for(is_full: bool) -> None:
        if is_full and not token:
            raise HTTPException(403, "The full report needs a token, and this service has none.")

    async def check(submission: Submission) -> None:
        """Refuse a submission at once if it could never be graded."""
        require_token_for(submission.full)
        if submission.problem is not None:
            pack.require(submission.problem)
            if submission.input is not None:
                await asyncio.to_thread(check_input, submission.problem, submission.input)

    @app.exception_handler(Unavailable)
    async def unavailable(_: Request, error: Unavailable) -> Response:
        desk.metrics.refusals.inc()
        return JSONResponse({"detail": str(error)}, 503, RETRY_SOON)

    @v1.post("/grade", response_class=Response, responses=openapi.REPORT | refusals)
    async def grade(submission: Submission, request: Request) -> Response:
        """Grade one submission, and wait for its report. Nothing is stored."""
        await check(submission)
        # With the body read, the only message left to receive is that the client has gone.
        report = await desk.grade(submission.as_request(), submission.user, request.receive)
        return Response(report, media_type="application/json")

    @v1.post("/submissions", status_code=202, responses=refusals)
    async def submit(
        submission: Submission,
        response: Response,
        idempotency_key: Annotated[str | None, Header(alias="Idempotency-Key")] = None,
    ) -> Receipt:
        """Store one submission, to be graded in its turn.

        A request that repeats a user's `Idempotency-Key` gets the same id, and stores nothing.
        """
        await check(submission)
        try:
            id_ = await desk.submit(
                submission.as_request(), submission.user, idempotency_key or None
            )
        except KeyReused:
            raise HTTPException(422, "This Idempotency-Key was used for another request.") from None
        response.headers["Location"] = f"/v1/submissions/{id_}"
        return Receipt(id=id_)

    @v1.get(
        "/submissions/{id}",
        response_class=Response,
        responses=openapi.PROGRESS | openapi.errors(404, 422, 503),
    )
    async def show_submission(id: str) -> Response:
        """A stored submission's status and, once that is `done`, its report."""
        if not (found := await desk.look_up(id)):
            raise HTTPException(404, "There is no such submission. It may have expired.")
        status, report, is_full = found
        require_token_for(is_full)
        # The report is JSON already, and may be large.
        body = f'{{"id":{json.dumps(id)},"status":"{status}","report":{report or "null"}}}'
        return Response(body, media_type="application/json")

    @v1.get("/problems")
    async def list_problems() -> list[ProblemSummary]:
        """Every problem, by track and step."""
        return await asyncio.to_thread(summaries)

    @v1.get("/problems/{slug}", responses=openapi.errors(404, 422, 500))
    async def show_problem(slug: str) -> ProblemDetail:
        """One problem, as a learner may see it."""
        pack.require(slug)
        try:
            return await asyncio.to_thread(detail_of, slug)
        except PackError as error:
            log_error(f"{slug} cannot be shown", error)
            detail = "This problem's files are faulty. The service's log says how."
            raise HTTPException(500, detail) from None

    @app.get("/healthz")
    async def health() -> Health:
        """Answers however full the queue is, and needs no token."""
        return Health(status="ok", running=desk.scheduler.running, waiting=desk.scheduler.waiting)

    @app.get("/metrics", response_class=PlainTextResponse)
    async def metrics() -> Response:
        """Verdicts, the queue's length, waits and grading times, for Prometheus. Needs no token."""
        return Response(generate_latest(desk.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    app.include_router(v1)
    app.add_middleware(BoundedBody)
    if token:
        app.add_middleware(TokenRequired, token=token)
    document = app.openapi()
    openapi.complete(document, has_token=bool(token))
    app.openapi = lambda: document  # type: ignore[method-assign]
    return app


def _summaries(pack: Pack) -> list[ProblemSummary]:
    """Return a summary of each problem. One whose files are faulty is logged and left out."""
    summaries = []
    for listing in pack.listings:
        try:
            problem = pack.problem(listing.slug)
            for file in (problem.statement, problem.starter):
                file.text()
        except PackError as error:
            log_error(f"{listing.slug} is not listed", error)
        else:
            summaries.append(ProblemSummary.of(problem))
    return summaries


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
