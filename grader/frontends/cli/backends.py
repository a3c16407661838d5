"""The commands for judge sites: `grade serve` and `grade worker`."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.formats.escaping import one_line
from grader.frontends.cli import common
from grader.model.errors import GraderError, SandboxUnavailable

if TYPE_CHECKING:
    from grader.judge import Judge

# These secrets come from environment variables, as every user of a machine can read a command line.
_TOKEN = "TENSORGRADE_TOKEN"
_BROKER = "CELERY_BROKER_URL"
_BACKEND = "CELERY_RESULT_BACKEND"


@contextmanager
def _ready_judge(
    pack: Path | None, seed: int | None, time_limit: float | None, no_sandbox: bool
) -> Iterator["Judge"]:
    """Open a judge, and check that it can prepare the cases of at least one problem.

    Faulty problems met on the way are logged. The rest are loaded when submissions ask for them.
    """
    from grader.frontends.fault_log import log_error
    from grader.judge import Judge

    with Judge(
        pack, seed=seed, time_limit=time_limit, sandbox="off" if no_sandbox else "require"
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
    default=64,
    show_default=True,
    metavar="N",
    help="How many submissions may wait for their turn. Any beyond that get HTTP 503.",
)
@common.pack_option
@common.seed_option
@common.time_limit_option
@common.no_sandbox_option
def serve(
    host: str,
    port: int,
    jobs: int,
    queue: int,
    pack: Path | None,
    seed: int | None,
    time_limit: float | None,
    no_sandbox: bool,
) -> None:
    """Grade over HTTP. /openapi.json describes the routes.

    If TENSORGRADE_TOKEN is set, callers must send it as a bearer token, and may then ask for the
    full report. It is the operator's: never give it to a learner.
    """
    from grader.frontends.loopback import is_loopback

    token = os.environ.get(_TOKEN)
    if token is not None and not re.fullmatch("[!-~]+", token):
        raise click.UsageError(f"{_TOKEN} must be printable ASCII without spaces, and not empty.")
    if not token and not is_loopback(host):
        raise click.UsageError(f"To serve on {host!r}, which is not loopback, set {_TOKEN}.")
    common.require_extra("service", "fastapi", "uvicorn")

    from grader.frontends.service import server
    from grader.frontends.service.app import create_app
    from grader.frontends.service.connections import most_connections
    from grader.frontends.service.queue import Queue

    most = most_connections(jobs, queue)
    try:
        listener = server.listen(host, port)
    except (OSError, TypeError) as error:  # A host that cannot be encoded raises TypeError.
        raise GraderError(one_line(f"Cannot listen on {host}, port {port}: {error}")) from None
    with listener, _ready_judge(pack, seed, time_limit, no_sandbox) as judge:
        app = create_app(judge, Queue(jobs, queue), token=token, time_limit=time_limit)
        ready = f"Serving on {server.url_of(listener)} ({_describe_settings(judge, jobs)})"
        server.run(app, listener, most, on_ready=lambda: click.echo(ready))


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
    broker = os.environ.get(_BROKER)
    if not broker:
        raise click.UsageError(f"Set {_BROKER}, for example to redis://127.0.0.1:6379/0.")
    backend = os.environ.get(_BACKEND)
    if not backend and not broker.startswith(("redis://", "rediss://", "redis+socket://")):
        raise click.UsageError(f"{_BROKER} is not a Redis URL, so set {_BACKEND} too.")
    common.require_extra("celery", "celery", "redis")

    from grader.frontends.worker import brokers, tasks

    backend = backend or broker
    brokers.wait_until_usable(tasks.QUEUE, broker, backend)
    with _ready_judge(pack, seed, time_limit, no_sandbox) as judge:
        longest = time_limit or max(problem.limits.cpu_seconds for problem in judge.pack.problems)
        timeout = visibility_timeout or tasks.default_visibility_timeout(longest)
        app = tasks.create_app(judge, broker=broker, backend=backend, visibility_timeout=timeout)
        settings = f"{_describe_settings(judge, jobs)}, visibility timeout {timeout:g} s"
        ready = f"Taking tasks from the queue {tasks.QUEUE} ({settings})"
        sys.exit(tasks.work(app, jobs, on_ready=lambda: click.echo(ready)))


COMMANDS = [serve, worker]
