"""The routes. All are coroutines, so that none waits for a thread behind the grades."""

import json
import logging
from functools import partial

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from grader import __version__
from grader.errors import SandboxUnavailable, UnknownProblem
from grader.formats.terminal import inert, one_line
from grader.judge import Judge
from grader.report import Verdict
from grader.service import openapi
from grader.service.bodies import Health, ProblemDetail, ProblemSummary, Submission
from grader.service.guards import BoundedBody, TokenRequired
from grader.service.queue import Abandoned, Queue, QueueFull

_RETRY_SOON = {"Retry-After": "1"}
_log = logging.getLogger(__name__)


def create_app(
    judge: Judge, queue: Queue, *, token: str | None = None, time_limit: float | None = None
) -> FastAPI:
    """With a token, every caller of /v1 must show it. Without one, nobody gets a full report."""
    app = FastAPI(
        title="tensorgrade",
        summary="Grades a Python file or a notebook against a PyTorch problem.",
        version=__version__,
        docs_url=None,  # both pages load their scripts from another host
        redoc_url=None,
        redirect_slashes=False,
        responses=openapi.errors(403),
        exception_handlers={RequestValidationError: _malformed, UnknownProblem: _unknown},
        generate_unique_id_function=lambda route: route.name,
    )
    v1 = APIRouter(prefix="/v1", responses=openapi.errors(401) if token else None)
    problems = {p.slug: ProblemDetail.of(p, time_limit) for p in judge.pack.problems}

    @v1.post("/grade", responses=openapi.REPORT | openapi.errors(400, 404, 408, 413, 415, 422, 503))
    async def grade(submission: Submission, request: Request) -> Response:
        """Grade one submission, and wait for its report."""
        if submission.full and not token:
            raise HTTPException(403, "The full report needs a token, and this service has none.")
        if submission.problem is not None:
            judge.pack.require(submission.problem)
        try:
            answer = await queue.run(partial(_report, judge, submission), request.is_disconnected)
        except (QueueFull, Abandoned):
            raise HTTPException(503, "The queue is full. Try again soon.", _RETRY_SOON) from None
        except SandboxUnavailable as error:
            _log.error("%s", error.in_full())
            raise HTTPException(503, "The sandbox is not available.", _RETRY_SOON) from None
        return Response(answer, media_type="application/json")

    @v1.get("/problems")
    async def list_problems() -> list[ProblemSummary]:
        """Every problem, by track and step."""
        return list(problems.values())

    @v1.get("/problems/{slug}", responses=openapi.errors(404, 422))
    async def show_problem(slug: str) -> ProblemDetail:
        """One problem, as a learner may see it."""
        judge.pack.require(slug)
        return problems[slug]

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


def _report(judge: Judge, submission: Submission) -> str:
    """As ASCII JSON, which can hold a lone surrogate where UTF-8 cannot."""
    report = judge.grade(
        submission.source,
        submission.problem,
        filename=submission.filename,
        examples=submission.examples,
    )
    if report.verdict is Verdict.JE:  # the learner's view drops what the operator needs
        _log.error("%s", inert(f"Judge error: {report.message}\n{report.detail}".rstrip()))
    shown = report if submission.full else report.for_learner()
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
