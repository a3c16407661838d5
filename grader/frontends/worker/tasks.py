"""Defines the Celery tasks that grade a submission, and runs the worker that takes them.

A caller needs only Celery, and the names of the task and its queue:

    Celery(broker=URL, backend=URL).send_task("tensorgrade.grade", [source], queue="tensorgrade")
"""

import itertools
import json
import os
import queue
import signal
import socket
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from celery import Celery, Task, signals, states

from grader.frontends import asking
from grader.frontends.asking import GradeRequest
from grader.frontends.fault_log import log_error
from grader.frontends.worker import brokers
from grader.judge import Judge
from grader.model.errors import SandboxUnavailable, UnknownProblem
from grader.runner import sleeping
from grader.runner.connection import max_grade_seconds

TASK = "tensorgrade.grade"
SERVICE_TASK = "tensorgrade.grade_for_service"  # Only `grade serve` sends this one.
QUEUE = "tensorgrade"
HEARTBEAT_SECONDS = 2  # how often a worker tells the service that it is still at a task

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


class Sleepers:
    """Lets a worker take one more task for each whose code is asleep, up to a limit."""

    def __init__(self, jobs: int) -> None:
        self.consumer: Any = None  # the worker's, once there is one
        self._jobs, self._count = jobs, 0
        self._lock = threading.Lock()

    def note(self, is_asleep: bool) -> None:
        with self._lock:
            self._count += 1 if is_asleep else -1
            extra = min(self._count, self._jobs * sleeping.SLEEPERS_PER_JOB)
            if qos := self.consumer.qos:  # Celery applies this count on its next round.
                qos.value = self._jobs + extra


def create_app(
    judge: Judge, sleepers: Sleepers, *, broker: str, backend: str, visibility_timeout: float
) -> Celery:
    """Return a Celery application whose tasks grade with `judge`.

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
        worker_enable_prefetch_count_reduction=False,  # `work` sets that count itself.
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
        input: str | None = None,
        locate: bool = False,
        full: bool = False,
        user: str = "",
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
        _require_type(str | None, problem=problem, filename=filename, input=input, user=user)
        _require_type(bool, examples=examples, locate=locate, full=full)
        request = GradeRequest(source, files, problem, filename, examples, input, locate, full)
        try:
            with sleeping.watched(sleepers.note):
                report = asking.grade_to_json(judge, request)
        except UnknownProblem as error:
            raise ValueError(str(error)) from None
        result: dict[str, Any] = json.loads(report, object_hook=_escape_type_marker)
        return result

    def grade_for_service(task: Task, request: str, seed: str) -> None:
        """Grade with the service's seed. The request and the report are both JSON text.

        The service polls for a task's state, so it has told Celery to ignore the result, and the
        task stores that itself.
        """
        try:
            with _heartbeat(task, sleepers):
                asked = GradeRequest(**json.loads(request))
                outcome = {"report": asking.grade_to_json(judge.with_seed(int(seed)), asked)}
        except SandboxUnavailable as error:
            log_error("Nothing was graded", error)
            outcome = {"unavailable": "A worker's sandbox is not available."}
        task.update_state(state=states.SUCCESS, meta=outcome)

    app.task(grade, name=TASK, shared=False)
    app.task(
        grade_for_service,
        name=SERVICE_TASK,
        bind=True,
        shared=False,
        store_errors_even_if_ignored=True,
    )
    return app


@contextmanager
def _heartbeat(task: Task, sleepers: Sleepers) -> Iterator[None]:
    """Keep changing the task's stored state during this block, to show that its worker is alive.

    That state is a count, and whether the task's code is asleep.
    """
    task_id, backend = task.request.id, task.backend
    changes = queue.SimpleQueue[bool | None]()  # whether the code is asleep, and None at the end

    def beat() -> None:
        is_asleep: bool | None = False
        for number in itertools.count():
            with suppress(Exception):  # If Redis is down, the service will send the task again.
                backend.store_result(task_id, [number, is_asleep], states.STARTED)
            with suppress(queue.Empty):
                if (is_asleep := changes.get(timeout=HEARTBEAT_SECONDS)) is None:
                    return

    def note(is_asleep: bool) -> None:
        changes.put(is_asleep)
        sleepers.note(is_asleep)

    thread = threading.Thread(target=beat)
    thread.start()
    try:
        with sleeping.watched(note):
            yield
    finally:
        changes.put(None)
        thread.join()


def work(app: Celery, sleepers: Sleepers, jobs: int, on_ready: Callable[[], None]) -> int:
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
        concurrency=jobs * (1 + sleeping.SLEEPERS_PER_JOB),
        loglevel="WARNING",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
    )
    # The worker holds only `jobs` tasks, and one more for each whose code is asleep.
    worker.consumer.initial_prefetch_count = jobs
    sleepers.consumer = worker.consumer
    worker.start()
    return int(worker.exitcode or 0)


def _exit_at_once_on(number: int) -> None:
    """Make the signal with this number end the process immediately.

    This replaces Celery's cold shutdown, which tries to cancel running tasks but cannot stop a
    thread. The children end with this process, and its tasks go to another worker.
    """
    signal.signal(number, lambda *_: os._exit(128 + number))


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
