"""Defines the Celery task that grades a submission, and runs the worker that takes such tasks.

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

from grader.formats.fallback import with_fallback
from grader.frontends.fault_log import log_report
from grader.frontends.worker import brokers
from grader.judge import Judge
from grader.model.errors import UnknownProblem
from grader.model.report import Report
from grader.runner.connection import max_grade_seconds

TASK = "tensorgrade.grade"
QUEUE = "tensorgrade"

_FORK_SERVER_START_SECONDS = 60  # allowed for restarting the fork server during a task
# The longest time between searches for a dead worker's tasks. More would delay those tasks, and
# less would query Redis more often.
_RESTORE_INTERVAL_SECONDS = 5
# When the lock for that search expires. A worker that dies holding it blocks the search this long.
_RESTORE_LOCK_SECONDS = 10


def default_visibility_timeout(cpu_seconds: float) -> float:
    """Return the default visibility timeout, in seconds, for a CPU time limit of `cpu_seconds`.

    It allows for twice the slowest grade, and for starting a new fork server. Too long a timeout
    delays a dead worker's tasks. Too short a one only grades a submission twice, in the same way.
    """
    return 2 * max_grade_seconds(cpu_seconds) + _FORK_SERVER_START_SECONDS


def create_app(judge: Judge, *, broker: str, backend: str, visibility_timeout: float) -> Celery:
    """Return a Celery application with the one task, which grades with `judge`.

    broker, backend: the URLs of the broker and the result backend.
    visibility_timeout: in seconds.
    """
    app = brokers.application(QUEUE, broker, backend)
    app.conf.update(
        accept_content=["json"],
        result_accept_content=["json"],
        task_serializer="json",
        result_serializer="json",
        # If another application shared the queue, each would discard the other's tasks as unknown.
        task_default_queue=QUEUE,
        # Without both of these, a task is lost with its worker.
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        # Fetch no tasks in advance, because their visibility timeout would run while they waited.
        worker_prefetch_multiplier=1,
        # Tasks run in threads, which cannot be cancelled.
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        result_backend_always_retry=True,
        broker_transport_options={
            "visibility_timeout": visibility_timeout,
            # By default, kombu looks for a dead worker's tasks only every 100 s.
            "unacked_restore_interval": min(_RESTORE_INTERVAL_SECONDS, visibility_timeout),
            "unacked_restore_throttle": 1,
            "unacked_mutex_expire": _RESTORE_LOCK_SECONDS,
            # With the default keys, our timeout would apply to every application in the database.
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
        """Grade one submission, and return its report: the learner's view, unless `full`.

        The arguments are the fields of `POST /v1/grade`. A bad one raises a built-in exception,
        because the caller may not have this package installed.
        """
        if source is not None and files is not None:
            raise TypeError("give source or files, and not both")
        if files is None:
            _require_type(str | bytes, source=source)
        _require_type(dict | None, files=files)
        _require_type(str | None, problem=problem, filename=filename)
        _require_type(bool, examples=examples, locate=locate, full=full)
        given = source if source is not None else (files or {})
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
    """Take tasks until SIGTERM or Ctrl-C, finish the running ones, and return the exit status.

    jobs: how many submissions to grade at once.
    on_ready: is called when the worker begins to take tasks.
    """

    def interrupt(*_: object) -> None:
        # Treat the first Ctrl-C as SIGTERM, and exit at once on the second. With Celery's own
        # handler, the second would start its cold shutdown, which cannot stop a thread.
        _exit_at_once_on(signal.SIGINT)
        signal.raise_signal(signal.SIGTERM)

    def ready(**_: object) -> None:
        signal.signal(signal.SIGINT, interrupt)
        _exit_at_once_on(signal.SIGQUIT)
        on_ready()

    signals.worker_ready.connect(ready, weak=False)
    # A host without Landlock needs root to confine submissions. Celery's warning against root also
    # recommends an option that `grade worker` does not have.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    worker = app.Worker(
        hostname=f"{QUEUE}-{os.getpid()}@{socket.gethostname()}",
        pool_cls="threads",  # Threads can share the one judge, whose children do the work.
        concurrency=jobs,
        loglevel="WARNING",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
    )
    worker.start()
    return int(worker.exitcode or 0)


def _exit_at_once_on(number: int) -> None:
    """Make the signal with this number end the process immediately.

    This replaces Celery's cold shutdown, which tries to cancel running tasks but cannot stop a
    thread. The children end with this process, and its tasks go to another worker.
    """
    signal.signal(number, lambda *_: os._exit(128 + number))


@with_fallback
def _as_result(reports: Sequence[Report], *, full: bool) -> dict[str, Any]:
    """Return one report as a task's result. `with_fallback` needs it to come in a list."""
    shown = reports[0] if full else reports[0].for_learner()
    text = json.dumps(shown.to_dict())
    result: dict[str, Any] = json.loads(text, object_hook=_escape_type_marker)
    return result


def _escape_type_marker(mapping: dict[str, Any]) -> dict[str, Any]:
    """Return the dict, with its keys quoted if Celery would mistake it for an encoded object.

    Celery tries to decode any dict whose keys are exactly `__type__` and `__value__`. A report
    quotes what the submission returned, so a learner could otherwise make their result unreadable.
    """
    if mapping.keys() == {"__type__", "__value__"}:
        return {repr(key): value for key, value in mapping.items()}
    return mapping


def _require_type(kind: Any, **arguments: object) -> None:
    """Raise `TypeError`, with the argument's name, unless each one is an instance of `kind`."""
    for name, value in arguments.items():
        if not isinstance(value, kind):
            wanted = getattr(kind, "__name__", kind)
            raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")
