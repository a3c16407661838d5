"""Grade many submissions on threads that share one judge. Each thread holds one at a time."""

import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeVar

from grader.judge import Judge
from grader.model.errors import SandboxUnavailable, UnknownProblem
from grader.model.report import Report, Verdict
from grader.model.submission import Submission

Item = TypeVar("Item")
Result = TypeVar("Result")


def on_threads(
    judge: Judge,
    items: Iterator[Item],
    jobs: int,
    grade: Callable[[Item], Result],
    record: Callable[[Result], None],
) -> None:
    """Call `record`, never twice at once, as each item is finished. A failure closes the judge.

    It is called off the main thread, so Ctrl-C cannot cut a record in two.
    """
    taking, recording, stopping = threading.Lock(), threading.Lock(), threading.Event()

    def work() -> None:
        while True:
            with taking:
                item = next(items, None)
            if item is None:
                return
            result = grade(item)
            if stopping.is_set():  # the grade was cut short, and its verdict means nothing
                return
            with recording:
                record(result)

    with ThreadPoolExecutor(jobs) as threads:
        try:
            workers = [threads.submit(work) for _ in range(jobs)]
            for worker in wait(workers, return_when=FIRST_EXCEPTION).done:
                worker.result()
        except BaseException:
            stopping.set()
            judge.close()  # ends the grades in flight, so that no thread waits out a loop
            raise


def report_on(
    judge: Judge, submission: Submission, slug: str | None, *, with_values: bool = True
) -> Report:
    try:
        return judge.grade(submission, slug, with_values=with_values)
    except (SandboxUnavailable, UnknownProblem):
        raise
    except Exception:  # even a bug of ours that one file meets must not stop the rest
        message, detail = "The judge failed on this file.", traceback.format_exc()
        return Report(verdict=Verdict.JE, message=message, detail=detail, problem=slug)
