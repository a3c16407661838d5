"""Sends the service's submissions to `grade worker`, and waits for their reports.

The service's own database says what must be graded, so nothing here relies on Redis to keep a task.
A task whose worker falls silent, or that Redis has lost, is simply sent again.
"""

import json
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import redis
from celery import states, uuid
from kombu.exceptions import OperationalError

from grader.frontends.asking import GradeRequest
from grader.frontends.service.scheduler import MakeWay
from grader.frontends.worker import brokers
from grader.frontends.worker.tasks import HEARTBEAT_SECONDS, QUEUE, SERVICE_TASK
from grader.model.errors import Unavailable
from grader.runner import cancellation

# A worker is presumed dead after this long without a heartbeat. With less, a busy one's task could
# be graded twice, though to no harm. With more, a dead one's task would wait longer.
_SILENT_SECONDS = 5 * HEARTBEAT_SECONDS
_UNTAKEN_SECONDS = 60  # If no worker takes a task within this time, there seems to be none.
# Redis is asked for a result after a share of the time that has passed, within these bounds.
_POLL_SHARE = 0.2
_POLL_SECONDS = (0.01, 0.25)
_TIMEOUT_SECONDS = 5  # for a reply from Redis
_MOST_AT_WORKERS = 256  # Each such task takes a thread here.


class WorkerBackend:
    """A `Backend` for the service. A task makes way as soon as a worker has taken it.

    So only a few tasks lie in Redis at a time, however many workers there are, and the order of the
    rest stays the service's to decide.
    """

    most_aside = _MOST_AT_WORKERS

    def __init__(self, broker: str, backend: str) -> None:
        self._app = brokers.application(QUEUE, broker, backend)
        timeouts = {"socket_timeout": _TIMEOUT_SECONDS, "socket_connect_timeout": _TIMEOUT_SECONDS}
        self._app.conf.update(
            {f"redis_{key}": value for key, value in timeouts.items()},
            broker_transport_options=timeouts,
            result_accept_content=["json"],
            result_backend_thread_safe=True,
        )

    def grade(self, request: GradeRequest, seed: int, make_way: MakeWay) -> str:
        try:
            while True:
                task = uuid()
                # With `ignore_result`, Celery opens no subscription, which threads cannot share.
                arguments = [json.dumps(asdict(request)), str(seed)]
                self._app.send_task(
                    SERVICE_TASK,
                    arguments,
                    task_id=task,
                    queue=QUEUE,
                    ignore_result=True,
                    retry=False,
                    expires=_UNTAKEN_SECONDS,  # Nobody is waiting for it after that.
                )
                try:
                    if report := self._wait_for(task, make_way):
                        return report
                finally:
                    with suppress(redis.RedisError):
                        self._app.backend.forget(task)
        except (redis.RedisError, OperationalError, OSError) as error:
            raise Unavailable("The workers cannot be reached.", str(error)) from None

    def _wait_for(self, task: str, make_way: MakeWay) -> str | None:
        """Return a task's report, or None if it must be sent again."""
        start = heard = time.monotonic()
        last: Any = (states.PENDING, None)
        while True:
            waited = time.monotonic() - start
            time.sleep(min(max(_POLL_SHARE * waited, _POLL_SECONDS[0]), _POLL_SECONDS[1]))
            cancellation.check()
            meta = self._app.backend.get_task_meta(task, cache=False)
            state, result = now = meta["status"], meta["result"]
            if state == states.SUCCESS:
                if "unavailable" in result:
                    raise Unavailable(result["unavailable"])
                return str(result["report"])
            if state == states.REVOKED:
                raise Unavailable("The task expired. A worker's clock may be wrong.")
            if state == states.FAILURE:
                raise RuntimeError(f"The worker failed: {result!r}")
            if state == states.PENDING and last[0] == states.STARTED:  # Redis has lost it.
                make_way("here")
                return None
            if now != last:
                last, heard = now, time.monotonic()
                if state == states.STARTED:
                    _, is_asleep = result
                    make_way("asleep" if is_asleep else "elsewhere")
            silent = time.monotonic() - heard
            if state == states.STARTED and silent > _SILENT_SECONDS:
                make_way("here")
                return None
            if silent > _UNTAKEN_SECONDS:
                raise Unavailable("No worker has taken the submission.")
