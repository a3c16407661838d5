"""Grade many submissions on threads that share one judge, for `grade batch` and `grade class`."""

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


def grade_on_threads(
    judge: Judge,
    items: Iterator[Item],
    jobs: int,
    grade: Callable[[Item], Result],
    record: Callable[[Result], None],
) -> None:
    """Call `grade` on every item, on `jobs` threads, and pass each result to `record`.

    A thread takes an item only when it is free, so the items need not all fit in memory. Results
    are recorded in the order in which they finish. Calls of `record` never overlap, and are never
    made on the main thread, so Ctrl-C cannot interrupt one halfway.

    Any exception, Ctrl-C included, closes the judge and is then raised again.
    """
    taking, recording, stopping = threading.Lock(), threading.Lock(), threading.Event()

    def work() -> None:
        while True:
            with taking:
                item = next(items, None)
            if item is None:
                return
            result = grade(item)
            if stopping.is_set():  # Closing the judge may have spoilt this result.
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
            # This ends the running grades, so that no thread waits for a time limit to pass.
            judge.close()
            raise


def grade_or_judge_error(
    judge: Judge, submission: Submission, slug: str | None, *, with_values: bool = True
) -> Report:
    """Grade a submission as `Judge.grade` does, but turn an unexpected exception into a JE report.

    Raises `SandboxUnavailable` and `UnknownProblem`, which the caller must deal with.
    """
    try:
        return judge.grade(submission, slug, with_values=with_values)
    except (SandboxUnavailable, UnknownProblem):
        raise
    except Exception:  # A bug in the grader that one file triggers must not stop the others.
        message, detail = "The judge failed on this file.", traceback.format_exc()
        return Report(verdict=Verdict.JE, message=message, detail=detail, problem=slug)
