"""Assembles the web application from its pages, API, static files and security middleware."""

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
from grader.formats.escaping import escape_controls
from grader.frontends.loopback import LoopbackOnly
from grader.frontends.practice import api, pages
from grader.frontends.practice.address import HOST, Address, folder_id
from grader.frontends.practice.drafts import Drafts
from grader.frontends.practice.gate import OTHER_PORT, Gate
from grader.frontends.progress import Progress
from grader.judge import Judge
from grader.model.errors import GraderError, UnknownProblem


def create_app(
    judge: Judge,
    folder: Path,
    address: Address,
    ticket: str | None = None,
    receipts: Path | None = None,
) -> FastAPI:
    """Return the application that serves the practice page.

    folder: where the drafts and the record of solved problems are kept.
    ticket: if it is given, `/open/<ticket>` redirects to the home page, once.
    receipts: the file in which to remember, across restarts, which edits have been saved.
    """
    drafts, progress = Drafts(folder, receipts), Progress(folder)
    place = folder_id(folder, judge.pack.root)
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.include_router(api.router(judge, drafts, progress))

    # The Windows registry may give .js another type, and browsers would then refuse the scripts.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for library in ("codemirror", "echart"):
        app.mount(f"/lib/{library}", StaticFiles(directory=_bundle_folder(library)))

    @app.get("/feedback.css")
    def feedback_styles() -> Response:
        return FileResponse(html.STYLESHEET)

    @app.get("/")
    def tracks_page() -> Response:
        edited = {p.slug: when for p in judge.pack.problems if (when := drafts.edited_at(p))}
        solved = progress.solved()
        return HTMLResponse(pages.tracks(judge.pack, solved, edited, address.home, place))

    @app.get("/problems/{slug}")
    def problem_page(slug: str, afterwards: BackgroundTasks) -> Response:
        afterwards.add_task(_warm_up, judge, slug)
        problem = judge.pack.problem(slug)
        return HTMLResponse(pages.problem(judge, problem, progress.solved(), address, place))

    def error_response(request: Request, status: int, message: str) -> Response:
        """Return the error as JSON to a call of the API, and as a page to any other request."""
        if request.url.path.startswith("/api/"):
            return JSONResponse({"detail": escape_controls(message)}, status)
        heading = "Not found" if status == 404 else "This page cannot be shown"
        # The link to the home page holds the secret, so it is only for a request that had it.
        home = address.home if request.scope.get("is_admitted") else None
        return HTMLResponse(pages.error(heading, escape_controls(message), home), status)

    @app.exception_handler(404)
    def no_such_page(request: Request, _: Exception) -> Response:
        return error_response(request, 404, "There is no page at this address.")

    @app.exception_handler(GraderError)
    def grader_error(request: Request, error: GraderError) -> Response:
        if isinstance(error, UnknownProblem):
            return error_response(request, 404, str(error))
        if request.url.path.endswith("/picture"):
            # The picture's author needs the details. They are safe to print, because a picture
            # never uses hidden cases.
            print(escape_controls(error.in_full()), file=sys.stderr, flush=True)
        return error_response(request, 500, str(error))

    # The middleware that is added last sees a request first.
    app.add_middleware(LoopbackOnly)
    app.add_middleware(Gate, address=address, ticket=ticket)
    app.add_middleware(CORSMiddleware, allow_origin_regex=OTHER_PORT, allow_methods=["*"])

    @app.middleware("http")
    async def add_headers(
        request: Request, respond: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = await respond(request)
        response.headers.update(_security_headers(address))
        response.headers["Cache-Control"] = "no-cache" if "etag" in response.headers else "no-store"
        return response

    return app


def _security_headers(address: Address) -> dict[str, str]:
    return {
        # This makes the browser refuse to contact other hosts, to run injected scripts, and to show
        # the page in another site's frame.
        "Content-Security-Policy": (
            "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
            f"connect-src 'self' http://{HOST}:{address.spare}; "
            "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
        ),
        "Referrer-Policy": "strict-origin",  # the path holds the secret
        "X-Content-Type-Options": "nosniff",
    }


def _bundle_folder(library: str) -> Path:
    """Return the folder that holds NiceGUI's prebuilt copy of a JavaScript library.

    Only those files are needed, so NiceGUI itself is not imported.
    """
    spec = find_spec("nicegui")
    folder = Path(spec.origin if spec and spec.origin else "").parent / f"elements/{library}/dist"
    if not (folder / "index.js").is_file():
        raise GraderError(f"The installed NiceGUI lacks its {library} bundle. Version 4.2 has it.")
    return folder


def _warm_up(judge: Judge, slug: str) -> None:
    """Prepare the problem while the learner reads it, so that their first grade is fast.

    Errors are ignored here, because that grade will meet them again and report them.
    """
    with suppress(GraderError, OSError):
        judge.prepare(slug)
