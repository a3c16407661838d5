"""The one path from submission to report. docs/architecture.md follows it."""

import math
import os
import secrets
import threading
import traceback
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Self, get_args

import numpy as np

from grader import __version__
from grader.diagnosis.mistakes import Mistakes
from grader.grading.detect_problem import ProblemDetector
from grader.grading.run import GradingRun, build_report, run_cases
from grader.grading.select_file import MOST_TRIED, FileSelection, best_of
from grader.grading.suite import LoadedProblem, Suite
from grader.loader.loading import Loader
from grader.loader.pacing import OnSlow
from grader.locating import faulty_line
from grader.model import schemas
from grader.model.errors import GraderError, PackError, SandboxUnavailable
from grader.model.report import Isolation, Report, Verdict
from grader.model.submission import Given, Submission
from grader.pack import Pack
from grader.pack.problem import Limits, Problem
from grader.runner import launch
from grader.runner.errors import Stopped
from grader.runner.interface import Runner
from grader.runner.pool import Pool, Sandbox
from grader.runner.session import Session

_MOST_LOADED = 64  # problems. One that has gone unused for longer is loaded again


@dataclass
class _Job:
    """One grade, with what has come to be known, so that a report of any verdict carries it."""

    submission: Submission
    slug: str | None
    suite_for: Callable[[str], Suite]
    draft: Report
    diagnose: bool = True
    with_values: bool = True
    on_slow: OnSlow | None = None
    choice: FileSelection | None = None

    def learn(self, problem: Problem) -> None:
        self.draft = replace(
            self.draft, problem=problem.slug, title=problem.title, points=problem.points
        )


class Judge:
    """Grades submissions against a pack. Threads may share one; their children run in parallel.

    pack: an author's folder, in place of the bundled pack.
    seed: draws the fresh cases. Random unless given.
    time_limit: CPU seconds for a whole submission, in place of each problem's own limit.
    memory_limit: MiB that no submission may pass, for a host with less than a problem allows.
    sandbox: "require" raises `SandboxUnavailable` where submissions cannot be confined, "auto"
        goes on without, and "off" never confines.
    spawn: start an interpreter for each child, as on hosts without a safe fork.
    runner: one to use in place of its own, which `sandbox` and `spawn` set up. It is not closed.
    """

    def __init__(
        self,
        pack: str | os.PathLike[str] | None = None,
        *,
        seed: int | None = None,
        time_limit: float | None = None,
        memory_limit: int | None = None,
        sandbox: Sandbox = "require",
        spawn: bool = not launch.CAN_FORK,
        runner: Runner | None = None,
    ) -> None:
        if sandbox not in get_args(Sandbox):
            raise ValueError(f"sandbox must be one of {get_args(Sandbox)}, not {sandbox!r}")
        if seed is not None and (type(seed) is not int or not 0 <= seed < 1 << 128):
            raise ValueError("seed must be an int from 0 to 2**128 - 1")
        if time_limit is not None and not 0 < time_limit < math.inf:
            raise ValueError("time_limit must be a positive number of seconds")
        if memory_limit is not None and (type(memory_limit) is not int or memory_limit < 1):
            raise ValueError("memory_limit must be a positive int, in MiB")
        self.pack = Pack(pack)
        self.seed = secrets.randbits(52) if seed is None else seed  # exact in any JSON reader
        self._close: Callable[[], object] = lambda: None
        if runner is None:
            runner = pool = Pool(self.pack.root, sandbox, spawn=spawn)
            self._close = weakref.finalize(self, pool.close)
        self._runner = runner
        self._time_limit = time_limit
        self._memory_limit = memory_limit
        self._lock = threading.Lock()
        self._loaded = lru_cache(_MOST_LOADED)(partial(LoadedProblem, self.pack, runner=runner))
        schemas.prepare()  # now, while the runner imports torch
        if sandbox == "require":
            _ = self.isolation  # refuse now, not at the first grade

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the fork server and every child, and let go of the loaded problems."""
        self._close()
        self._loaded.cache_clear()

    @property
    def isolation(self) -> Isolation:
        return self._runner.host.isolation

    def grade(
        self,
        source: Given,
        problem: str | None = None,
        *,
        filename: str | None = None,
        examples: bool = False,
        locate: bool = False,
        with_values: bool = True,
        on_slow: OnSlow | None = None,
    ) -> Report:
        """The full report, hidden cases and all. Show a learner only its `for_learner()`.

        source: one file's text or bytes, or those of several by their paths.
        locate: also look for the faulty line, as the method `locate` does.
        with_values: give the input, results and output of each failing case, as feedback needs.
        on_slow: is called with a sentence for the learner, when a statement keeps them waiting.
        Raises `UnknownProblem`. Any fault of the pack or the host is a report with the verdict JE.
        """
        if problem is not None:
            self.pack.require(problem)
        suite_for = partial(self.suite, examples=examples)
        submission = Submission.of(source, filename)
        job = _Job(submission, problem, suite_for, self._draft(problem))
        report = self._grade(replace(job, with_values=with_values, on_slow=on_slow))
        return self.locate(submission, report) if locate else report

    def locate(self, source: Given, report: Report, *, filename: str | None = None) -> Report:
        """The report of this source, with its `location` if a small edit passes every shown case.

        It takes up to 5 s of CPU, so show the verdict first. Nothing else in the report changes.
        """
        if report.problem is None or not faulty_line.is_worth_searching(report):
            return report
        try:
            loaded = self.load(report.problem)
            stored = {prepared.case.name for prepared in loaded.stored}
            has_fresh = any(case.name not in stored for case in report.cases)
            cases = self.suite(report.problem).cases if has_fresh else loaded.stored
            limits = self._limits(loaded.problem.limits)
            find = partial(faulty_line.find, Submission.of(source, filename), report)
            with np.errstate(all="ignore"):
                location = self._runner.run(partial(find, loaded, cases, limits))
        except Exception as error:
            return _with_fault(report, "No line was looked for.", error)
        return replace(report, location=location)

    def grade_on(
        self, suite: Suite, source: Given, *, filename: str | None = None, diagnose: bool = True
    ) -> Report:
        """As `grade`, on the cases of a suite that the caller made."""
        submission, slug = Submission.of(source, filename), suite.problem.slug
        return self._grade(_Job(submission, slug, lambda _: suite, self._draft(slug), diagnose))

    def answers(self, submission: Submission, slug: str) -> Sequence[str]:
        """The paths that `grade` would try, for a caller that must time each. It may be none."""
        choose = partial(ProblemDetector(self.pack, slug).choose, limits=self._limits(Limits()))
        try:
            return self._runner.run(lambda session: choose(session, submission)).paths
        except Stopped:
            return []

    def prepare(self, slug: str) -> None:
        """Do now what a problem's first grades would otherwise wait for."""
        suite = self.suite(slug)
        with suppress(PackError):  # it costs only explanations, and their reports say so
            Mistakes.of(suite).run_all()

    def load(self, slug: str) -> LoadedProblem:
        with self._lock:
            return self._loaded(slug)

    def suite(self, slug: str, *, examples: bool = False) -> Suite:
        """The problem's cases. The fresh ones are drawn on first use."""
        return self.load(slug).suite(None if examples else self.seed)

    def _draft(self, slug: str | None) -> Report:
        versions = {"tensorgrade": __version__}
        return Report(
            verdict=Verdict.JE, message="", problem=slug, seed=self.seed, versions=versions
        )

    def _grade(self, job: _Job) -> Report:
        """Where several files could be the answer, the best counts."""
        reports = [self._report(job)]
        paths = job.choice.paths if job.choice else []
        for path in paths[1:MOST_TRIED]:
            if reports[-1].verdict is not Verdict.AC:
                rival = job.submission.answered_by(path)
                reports.append(self._report(replace(job, submission=rival, slug=job.draft.problem)))
        return best_of(reports, [job.submission.files[path].name for path in paths])

    def _report(self, job: _Job) -> Report:
        try:
            with np.errstate(all="ignore"):
                return self._try(job)
        except Stopped as stop:
            return replace(job.draft, verdict=stop.verdict, message=str(stop))
        except SandboxUnavailable:
            raise
        except GraderError as error:
            fault = error
        except OSError as error:  # the host is out of processes, descriptors or the like
            fault = GraderError(f"The judge's host failed: {error.strerror}.", str(error))
        return replace(job.draft, verdict=Verdict.JE, message=str(fault), detail=fault.detail)

    def _try(self, job: _Job) -> Report:
        if job.slug:
            job.learn(self.pack.problem(job.slug))
        finder = ProblemDetector(self.pack, job.slug)
        job.draft = replace(job.draft, isolation=self.isolation)
        run = self._runner.run(partial(self._run, job, finder, Loader(job.on_slow)))
        report = build_report(run, job.draft, with_values=job.with_values)
        if job.choice and job.choice.is_untouched and report.verdict is not Verdict.AC:
            names = " and ".join(run.suite.problem.functions)
            raise Stopped(Verdict.CE, f"{report.file} has {names} just as it was handed out.")
        return self._explained(report, run) if job.diagnose else report

    def _run(
        self, job: _Job, finder: ProblemDetector, loader: Loader, session: Session
    ) -> GradingRun:
        job.draft = replace(job.draft, versions=job.draft.versions | session.connection.versions)
        limits = self._limits(Limits())
        job.choice = finder.choose(session, job.submission, limits)
        submission = job.submission.answered_by(path := job.choice.paths[0])
        submission = replace(submission, stand_ins=job.choice.stand_ins)
        if not submission.is_lone:
            job.draft = replace(job.draft, file=submission.files[path].name)
            if problem := finder.known:
                job.learn(problem)
        outline = finder.read(session, submission, limits)
        job.learn(problem := finder.problem_of(outline))
        suite = job.suite_for(problem.slug)
        setup = suite.loaded.oracle.setup(submission, self._limits(problem.limits))
        return run_cases(session, outline, suite, setup, loader)

    def _explained(self, report: Report, run: GradingRun) -> Report:
        """The verdict is final, whatever becomes of explaining it."""
        if report.diagnosis or not any(marked.failed for marked in run.verdicts):
            return report
        try:
            first, further, *_ = *Mistakes.of(run.suite).name(run.verdicts), None, None
            return replace(report, diagnosis=first, further_diagnosis=further)
        except Exception as error:
            return _with_fault(report, "No mistake was named.", error)

    def _limits(self, declared: Limits) -> Limits:
        return Limits(
            self._time_limit or declared.cpu_seconds,
            min(declared.memory_mib, self._memory_limit or declared.memory_mib),
        )


def _with_fault(report: Report, loss: str, error: Exception) -> Report:
    cause = error.in_full() if isinstance(error, GraderError) else traceback.format_exc()
    return replace(report, detail=f"{report.detail}\n{loss} {cause}".strip())
