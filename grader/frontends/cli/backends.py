"""The commands for judge sites: `grade serve` and `grade worker`."""

import os
import re
import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.formats.escaping import one_line
from grader.frontends.cli import common
from grader.model.errors import GraderError, SandboxUnavailable

if TYPE_CHECKING:
    from grader.judge import Judge

_DATABASE = Path("tensorgrade.db")
# By default, this many submissions may wait: with their clients connected, and in the database.
_QUEUE, _BACKLOG = 64, 10_000
_DAY_SECONDS = 24 * 60 * 60
# These secrets come from environment variables, as every user of a machine can read a command line.
_TOKEN = "TENSORGRADE_TOKEN"
_BROKER = "CELERY_BROKER_URL"
_BACKEND = "CELERY_RESULT_BACKEND"


@contextmanager
def _ready_judge(
    pack: Path | None,
    seed: int | None,
    time_limit: float | None,
    no_sandbox: bool,
    private: Sequence[Path] = (),
) -> Iterator["Judge"]:
    """Open a judge, and check that it can prepare the cases of at least one problem.

    Faulty problems met on the way are logged. The rest are loaded when submissions ask for them.
    """
    from grader.frontends.fault_log import log_error
    from grader.judge import Judge

    with Judge(
        pack,
        seed=seed,
        time_limit=time_limit,
        sandbox="off" if no_sandbox else "require",
        private=private,
    ) as judge:
        if not judge.pack.slugs:
            raise click.UsageError("The pack has no problems.")
        for slug in judge.pack.slugs:
            try:
                judge.suite(slug)
                break
            except SandboxUnavailable:
                raise
            except GraderError as error:
                log_error(f"{slug} cannot be graded", error)
        else:
            raise GraderError("None of the pack's problems can be graded.")
        yield judge


def _redis_urls() -> tuple[str, str] | None:
    """Return the URLs of the broker and the result backend once both work, or None if unset."""
    if not (broker := os.environ.get(_BROKER)):
        return None
    backend = os.environ.get(_BACKEND)
    if not backend and not broker.startswith(("redis://", "rediss://", "redis+socket://")):
        raise click.UsageError(f"{_BROKER} is not a Redis URL, so set {_BACKEND} too.")
    common.require_extra("celery", "celery", "redis")

    from grader.frontends.worker import brokers, tasks

    brokers.wait_until_usable(tasks.QUEUE, broker, backend or broker)
    return broker, backend or broker


def _describe_settings(judge: "Judge", jobs: int) -> str:
    return f"seed {judge.seed}, isolation {judge.isolation}, jobs {jobs}"


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help=f"Any but a loopback address needs {_TOKEN}.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="0 picks a free one.",
)
@common.jobs_option
@click.option(
    "--queue",
    type=click.IntRange(min=0),
    metavar="N",
    help="How many submissions may wait, on each route. Any beyond that get HTTP 503. "
    f"{_QUEUE} for /v1/grade and {_BACKLOG:,} for /v1/submissions, unless given.",
)
@click.option(
    "--database",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help=f"Where to store submissions. {_DATABASE} unless given, which is made on first use.",
)
@click.option(
    "--keep",
    type=click.FloatRange(0, 36_500, min_open=True),
    default=7,
    show_default=True,
    metavar="DAYS",
    help="How long to keep a stored submission once it has its report.",
)
@common.pack_option
@common.seed_option
@common.time_limit_option
@common.no_sandbox_option
def serve(
    host: str,
    port: int,
    jobs: int,
    queue: int | None,
    database: Path | None,
    keep: float,
    pack: Path | None,
    seed: int | None,
    time_limit: float | None,
    no_sandbox: bool,
) -> None:
    """Grade over HTTP. /openapi.json describes the routes.

    If TENSORGRADE_TOKEN is set, callers must send it as a bearer token, and may then ask for the
    full report. It is the operator's: never give it to a learner.

    If CELERY_BROKER_URL is set, the grading is left to `grade worker`.
    """
    from grader.frontends.loopback import is_loopback

    token = os.environ.get(_TOKEN)
    if token is not None and not re.fullmatch("[!-~]+", token):
        raise click.UsageError(f"{_TOKEN} must be printable ASCII without spaces, and not empty.")
    if not token and not is_loopback(host):
        raise click.UsageError(f"To serve on {host!r}, which is not loopback, set {_TOKEN}.")
    common.require_extra("service", "fastapi", "prometheus_client", "uvicorn")

    from grader.frontends.service import server
    from grader.frontends.service.app import create_app
    from grader.frontends.service.backends import Backend, LocalBackend
    from grader.frontends.service.connections import most_connections
    from grader.frontends.service.desk import Desk, Settings
    from grader.frontends.service.store import Store, files_of
    from grader.pack import Pack

    queue, backlog = (_QUEUE, _BACKLOG) if queue is None else (queue, queue)
    most = most_connections(jobs, queue)
    with ExitStack() as stack:
        try:
            listener = stack.enter_context(server.listen(host, port))
        except (OSError, TypeError) as error:  # A host that cannot be encoded raises TypeError.
            raise GraderError(one_line(f"Cannot listen on {host}, port {port}: {error}")) from None
        store = stack.enter_context(closing(Store(database or _DATABASE)))
        if database:  # The default one may be another service's, and `/v1/grade` can do without it.
            store.open()
        stored = store.seed()
        seed = next(
            each for each in (seed, stored, secrets.randbits(common.SEED_BITS)) if each is not None
        )
        backend: Backend
        if urls := _redis_urls():
            from grader.frontends.worker.client import WorkerBackend

            backend, about = WorkerBackend(*urls), f"seed {seed}, graded by workers"
        else:
            private = files_of(store.path)
            judge = stack.enter_context(_ready_judge(pack, seed, time_limit, no_sandbox, private))
            backend, about = LocalBackend(judge, jobs), _describe_settings(judge, jobs)
        desk = Desk(backend, store, Settings(seed, jobs, queue, backlog, keep * _DAY_SECONDS))
        app = create_app(
            Pack(pack) if urls else judge.pack, desk, token=token, time_limit=time_limit
        )
        ready = f"Serving on {server.url_of(listener)} ({about})"
        server.run(app, desk, listener, most, on_ready=lambda: click.echo(ready))


@click.command()
@common.seed_setting(required=True, help="The seed of the fresh cases. Give every worker the same.")
@common.jobs_option
@click.option(
    "--visibility-timeout",
    type=common.Seconds(),
    help="How long until a dead worker's tasks go to another. Set by the time limit unless given.",
)
@common.pack_option
@common.time_limit_option
@common.no_sandbox_option
def worker(
    seed: int,
    jobs: int,
    visibility_timeout: float | None,
    pack: Path | None,
    time_limit: float | None,
    no_sandbox: bool,
) -> None:
    """Grade as a Celery worker.

    Runs the task tensorgrade.grade from the queue tensorgrade, on the Redis at CELERY_BROKER_URL.
    Results go there too, unless CELERY_RESULT_BACKEND is set.
    """
    if not (urls := _redis_urls()):
        raise click.UsageError(f"Set {_BROKER}, for example to redis://127.0.0.1:6379/0.")

    from grader.frontends.worker import tasks

    broker, backend = urls
    sleepers = tasks.Sleepers(jobs)
    with _ready_judge(pack, seed, time_limit, no_sandbox) as judge:
        longest = time_limit or max(problem.limits.cpu_seconds for problem in judge.pack.problems)
        timeout = visibility_timeout or tasks.default_visibility_timeout(longest)
        app = tasks.create_app(
            judge, sleepers, broker=broker, backend=backend, visibility_timeout=timeout
        )
        settings = f"{_describe_settings(judge, jobs)}, visibility timeout {timeout:g} s"
        ready = f"Taking tasks from the queue {tasks.QUEUE} ({settings})"
        sys.exit(tasks.work(app, sleepers, jobs, on_ready=lambda: click.echo(ready)))


COMMANDS = [serve, worker]
