"""A reward for training or evaluating language models on a pack. docs/rewards.md is the guide."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

from grader.frontends.completions.answers import Completion, sources_in
from grader.frontends.completions.credit import partial_credit
from grader.frontends.fault_log import log_report
from grader.judge import Judge
from grader.model.errors import PackError
from grader.model.report import Report, Verdict
from grader.runner.launch import CORES

__all__ = ["Reward"]


class Reward:
    """Grades a model's completions in parallel, on one judge that stays warm.

    Call it as TRL calls a reward function. Close it at the end, or use it in a `with` statement.

    partial: give an answer that is not accepted its share of the hidden cases, in place of 0.
    jobs: how many completions to grade at once.
    All other arguments are those of `Judge`.
    """

    def __init__(
        self, *arguments: Any, partial: bool = False, jobs: int = CORES + 1, **options: Any
    ) -> None:
        self.__name__ = "tensorgrade"  # Trainers log a reward under this.
        self._is_partial = partial
        self._threads = ThreadPoolExecutor(jobs, thread_name_prefix="reward")
        self.judge = Judge(*arguments, **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.judge.close()

    def __call__(
        self, completions: Sequence[Completion], problem: Sequence[str] | str, **_: object
    ) -> list[float | None]:
        """Return a reward from 0 to 1 for each completion, or None where the judge failed.

        completions: each is a text, or a list of chat messages.
        problem: the slug of each one's problem, or one slug for them all.
        """
        if isinstance(completions, str):
            raise TypeError("completions must be a list")
        slugs = [problem] * len(completions) if isinstance(problem, str) else list(problem)
        if len(slugs) != len(completions):
            raise ValueError(f"there are {len(completions)} completions, but {len(slugs)} problems")
        for slug in slugs:
            self.judge.pack.require(slug)
        return list(self._threads.map(self._reward, completions, slugs))

    def report(self, completion: Completion, problem: str, *, diagnose: bool = True) -> Report:
        """Return the full report on one completion.

        diagnose: whether to name the mistake behind a failure, which takes longer.
        """
        report = Report(verdict=Verdict.CE, message="The reply holds no code.", problem=problem)
        try:
            suite = self.judge.suite(problem)
            for name, source in sources_in(completion, suite.problem.functions):
                report = self.judge.grade_on(suite, source, filename=name, diagnose=diagnose)
                if report.verdict is not Verdict.CE:
                    break
        except PackError as error:
            report = Report(
                verdict=Verdict.JE, message=str(error), detail=error.detail, problem=problem
            )
        log_report(report)
        return report

    def _reward(self, completion: Completion, problem: str) -> float | None:
        report = self.report(completion, problem, diagnose=False)
        if report.verdict is Verdict.JE:
            return None
        if report.verdict is Verdict.AC:
            return 1.0
        return partial_credit(self.judge.suite(problem), report) if self._is_partial else 0.0
