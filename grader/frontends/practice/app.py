"""The web application: its pages, its files and its guards."""

import mimetypes
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from fastapi import BackgroundTasks, FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from grader.formats import html
from grader.formats.escaping import inert
from grader.frontends.loopback import LoopbackOnly
from grader.frontends.practice import api, pages
from grader.frontends.practice.address import HOST, Address, place_of
from grader.frontends.practice.drafts import Drafts
from grader.frontends.practice.gate import OTHER_PORT, Gate
from grader.frontends.progress import Progress
from grader.judge import Judge
from grader.model.errors import GraderError, UnknownProblem


def create_app(judge: Judge, folder: Path, address: Address, ticket: str | None = None) -> FastAPI:
    """`ticket` opens the page once, at /open/<ticket>."""
    drafts, progress = Drafts(folder), Progress(folder)
    place = place_of(folder, judge.pack.root)
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.include_router(api.router(judge, drafts, progress))

    mimetypes.add_type("text/javascript", ".js")  # the registry of Windows may say otherwise
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for library in ("codemirror", "echart"):
        app.mount(f"/lib/{library}", StaticFiles(directory=_bundle(library)))

    @app.get("/feedback.css")
    def feedback_styles() -> Response:
        return FileResponse(html.STYLESHEET)

    @app.get("/")
    def tracks_page() -> Response:
        edited = {p.slug: when for p in judge.pack.problems if (when := drafts.edited_at(p))}
        return HTMLResponse(pages.tracks(judge.pack, progress.solved(), edited, address.home))

    @app.get("/problems/{slug}")
    def problem_page(slug: str, afterwards: BackgroundTasks) -> Response:
        afterwards.add_task(_warm_up, judge, slug)
        problem = judge.pack.problem(slug)
        return HTMLResponse(pages.problem(judge, problem, progress.solved(), address, place))

    def fault(request: Request, status: int, message: str) -> Response:
        if request.url.path.startswith("/api/"):
            return JSONResponse({"detail": inert(message)}, status)
        heading = "Not found" if status == 404 else "This page cannot be shown"
        home = address.home if request.scope.get("is_admitted") else None
        return HTMLResponse(pages.fault(heading, inert(message), home), status)

    @app.exception_handler(404)
    def no_such_page(request: Request, _: Exception) -> Response:
        return fault(request, 404, "There is no page at this address.")

    @app.exception_handler(GraderError)
    def grader_fault(request: Request, error: GraderError) -> Response:
        if isinstance(error, UnknownProblem):
            return fault(request, 404, str(error))
        if request.url.path.endswith("/picture"):  # for its author; scenes are never hidden cases
            print(inert(error.in_full()), file=sys.stderr, flush=True)
        return fault(request, 500, str(error))

    app.add_middleware(LoopbackOnly)
    app.add_middleware(Gate, address=address, ticket=ticket)
    app.add_middleware(CORSMiddleware, allow_origin_regex=OTHER_PORT, allow_methods=["*"])

    @app.middleware("http")
    async def add_headers(
        request: Request, respond: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = await respond(request)
        response.headers.update(_headers(address))
        response.headers["Cache-Control"] = "no-cache" if "etag" in response.headers else "no-store"
        return response

    return app


def _headers(address: Address) -> dict[str, str]:
    return {
        # The browser itself then refuses other hosts, injected scripts, and another site's frame.
        "Content-Security-Policy": (
            "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
            f"connect-src 'self' http://{HOST}:{address.spare}; "
            "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
        ),
        "Referrer-Policy": "strict-origin",  # the path holds the secret
        "X-Content-Type-Options": "nosniff",
    }


def _bundle(library: str) -> Path:
    """NiceGUI ships each library ready built. Only those files are used, so it is not imported."""
    spec = find_spec("nicegui")
    folder = Path(spec.origin if spec and spec.origin else "").parent / f"elements/{library}/dist"
    if not (folder / "index.js").is_file():
        raise GraderError(f"The installed NiceGUI lacks its {library} bundle. Version 4.2 has it.")
    return folder


def _warm_up(judge: Judge, slug: str) -> None:
    """While the learner reads. A grade will report whatever goes wrong here."""
    with suppress(GraderError, OSError):
        judge.prepare(slug)
