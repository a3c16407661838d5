"""The Celery door, `grade worker`. Needs the `celery` extra.

A caller needs only Celery, and the names of the task and its queue:

    Celery(broker=URL, backend=URL).send_task("tensorgrade.grade", [source], queue="tensorgrade")
"""

import json
import os
import signal
import socket
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from celery import Celery, signals

from grader.formats.fallback import or_bare
from grader.frontends.fault_log import log_report
from grader.frontends.worker import brokers
from grader.judge import Judge
from grader.model.errors import UnknownProblem
from grader.model.report import Report
from grader.runner.connection import longest_grade

TASK = "tensorgrade.grade"
QUEUE = "tensorgrade"


def fitting_timeout(cpu_seconds: float) -> float:
    """How long a task may go unanswered before another worker gets it: twice the slowest grade,
    and a minute for a new fork server. Too short a time only grades a submission twice, alike."""
    return 2 * longest_grade(cpu_seconds) + 60


def create_app(judge: Judge, *, broker: str, backend: str, visibility_timeout: float) -> Celery:
    app = brokers.application(QUEUE, broker, backend)
    app.conf.update(
        accept_content=["json"],
        result_accept_content=["json"],
        task_serializer="json",
        result_serializer="json",
        task_default_queue=QUEUE,  # on a shared queue, each side would discard the other's tasks
        # Without both of these, a task is lost with its worker.
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        worker_prefetch_multiplier=1,  # a task that is held back is already on the clock
        worker_cancel_long_running_tasks_on_connection_loss=False,  # a thread cannot be stopped
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        result_backend_always_retry=True,
        broker_transport_options={
            "visibility_timeout": visibility_timeout,
            # Look for a dead worker's tasks this often, and not every 100 s.
            "unacked_restore_interval": min(5, visibility_timeout),
            "unacked_restore_throttle": 1,
            "unacked_mutex_expire": 10,
            # Keys of our own, or this timeout would apply to every application in the database.
            "unacked_key": f"{QUEUE}.unacked",
            "unacked_index_key": f"{QUEUE}.unacked_index",
            "unacked_mutex_key": f"{QUEUE}.unacked_mutex",
        },
    )

    def grade(
        source: str | bytes | None = None,
        problem: str | None = None,
        *,
        files: dict[str, str | bytes] | None = None,
        filename: str | None = None,
        examples: bool = False,
        locate: bool = False,
        full: bool = False,
    ) -> dict[str, Any]:
        """The learner's view, unless `full`. Raises built-in exceptions, which any caller has."""
        if source is not None and files is not None:
            raise TypeError("give source or files, and not both")
        if files is None:
            _require(str | bytes, source=source)
        _require(dict | None, files=files)
        _require(str | None, problem=problem, filename=filename)
        _require(bool, examples=examples, locate=locate, full=full)
        given = files or {} if source is None else source
        try:
            report = judge.grade(
                given, problem, filename=filename, examples=examples, locate=locate
            )
        except UnknownProblem as error:
            raise ValueError(str(error)) from None
        log_report(report)
        return _as_result([report], full=full)

    app.task(grade, name=TASK, shared=False)
    return app


def work(app: Celery, jobs: int, on_ready: Callable[[], None]) -> int:
    """Take tasks until SIGTERM or Ctrl-C, finish those in hand, and give the exit status."""

    def interrupt(*_: object) -> None:
        # Celery's own handler would arm its cold shutdown, which a quick second Ctrl-C can reach.
        _die_on(signal.SIGINT)
        signal.raise_signal(signal.SIGTERM)

    def ready(**_: object) -> None:
        signal.signal(signal.SIGINT, interrupt)
        _die_on(signal.SIGQUIT)
        on_ready()

    signals.worker_ready.connect(ready, weak=False)
    # Root is how a host without Landlock confines, and the warning names an option that we lack.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    worker = app.Worker(
        hostname=f"{QUEUE}-{os.getpid()}@{socket.gethostname()}",
        pool_cls="threads",  # they share the one warm judge, whose children do the work
        concurrency=jobs,
        loglevel="WARNING",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
    )
    worker.start()
    return int(worker.exitcode or 0)


def _die_on(number: int) -> None:
    """In place of Celery's cold shutdown, which cannot stop a thread. The children end with this
    process, and its tasks go to another worker."""
    signal.signal(number, lambda *_: os._exit(128 + number))


@or_bare
def _as_result(reports: Sequence[Report], *, full: bool) -> dict[str, Any]:
    text = json.dumps((reports[0] if full else reports[0].for_learner()).to_dict())
    result: dict[str, Any] = json.loads(text, object_hook=_plain)
    return result


def _plain(mapping: dict[str, Any]) -> dict[str, Any]:
    """Celery decodes a dict of just these keys as an object, or fails to. A report quotes what
    the submission returned, so a learner could otherwise make their result unreadable."""
    if mapping.keys() == {"__type__", "__value__"}:
        return {repr(key): value for key, value in mapping.items()}
    return mapping


def _require(kind: Any, **arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, kind):
            wanted = getattr(kind, "__name__", kind)
            raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")
