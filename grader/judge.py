"""`Judge`, which takes a submission to its report. Every front end grades through it.

A *pack* is a folder of problems, each known by its *slug*, such as "sgns-step". A *submission* is
one person's files. A *suite* is the cases that it is graded on: the pack's *stored* cases, and
*fresh* ones that the problem's generator draws from the judge's seed.

The judge's process never parses or runs a submission. A *child* process does that, usually in a
sandbox, and is sent only the inputs. One grade takes these steps:

1. Find the problem, and the file that answers it (`grading.detect_problem`).
2. Have the child load that file (`loader`), and call it on each case (`grading.run`).
3. Compare the results with the expected ones, here in the judge (`grading.marking`).
4. With the verdict final, name the mistake (`diagnosis`) and, if asked, find the faulty line
   (`locating`).

Start reading at `Judge.grade`. docs/architecture.md describes the layers.
"""

import copy
import math
import os
import secrets
import threading
import traceback
import weakref
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Self, get_args

import numpy as np

from grader import __version__
from grader.diagnosis.mistakes import Mistakes
from grader.grading import earlier_answers
from grader.grading.detect_problem import ProblemDetector
from grader.grading.error_line import with_error_line
from grader.grading.run import GradingRun, build_report, run_cases, run_twins
from grader.grading.select_file import MOST_TRIED, FileSelection, best_of
from grader.grading.suite import LoadedProblem, Suite
from grader.loader import layout
from grader.loader.loading import Loader
from grader.loader.pacing import OnSlow
from grader.locating import faulty_line
from grader.model import schemas
from grader.model.errors import GraderError, PackError, SandboxUnavailable
from grader.model.report import Isolation, Report, Verdict
from grader.model.submission import DATA_BYTES, Given, Submission
from grader.pack import Pack
from grader.pack.problem import Limits, Problem
from grader.runner import launch
from grader.runner.errors import Stopped
from grader.runner.interface import Runner
from grader.runner.pool import Pool, Sandbox
from grader.runner.session import Session

# How many problems stay loaded. Past this, the least recently used is dropped, and its next grade
# must wait for its cases to be prepared again. A larger number holds more cases in memory.
_MOST_LOADED = 128
_SEED_BITS = 52  # of a random seed, so that a JSON reader which uses doubles reads it exactly


@dataclass
class _GradingJob:
    """One request to grade, and what has been found out about it so far.

    slug: the problem, or None if it is to be detected from the submission.
    suite_for: returns the suite for a problem's slug.
    draft: a report with no results yet. Facts are added as they become known, so that a grade that
        stops early still reports them.
    diagnose: whether to name the mistake behind a failure.
    is_scored: as for `Judge.grade_on`.
    with_values, on_slow: as for `Judge.grade`.
    staffs: the earlier problems whose references are to replace the submission's own answers.
    choice: the files that could be the answer, once they have been found.
    """

    submission: Submission
    slug: str | None
    suite_for: Callable[[str], Suite]
    draft: Report
    diagnose: bool = True
    is_scored: bool = True
    with_values: bool = True
    on_slow: OnSlow | None = None
    staffs: Sequence[Problem] = ()
    choice: FileSelection | None = None

    def note_problem(self, problem: Problem) -> None:
        """Record in the draft report which problem is being graded."""
        self.draft = replace(
            self.draft, problem=problem.slug, title=problem.title, points=problem.points
        )


class Judge:
    """Grades submissions against a pack. Threads may share one; their children run in parallel.

    Keep one for the life of a program, and close it at the end or use it in a `with` statement.

    pack: an author's folder of problems, in place of the bundled pack.
    seed: the seed from which the fresh cases are drawn. Random unless given.
    time_limit: CPU seconds for a whole submission, in place of each problem's own limit.
    memory_limit: a ceiling in MiB on each problem's own limit, for a host with little memory.
    sandbox: "require" raises `SandboxUnavailable` where submissions cannot be confined, "auto" goes
        on without a sandbox there, and "off" never confines them.
    spawn: start a new interpreter for each child. This is the default where forking is unsafe.
    private: files to hide from submissions, even if they lie on Python's import path.
    runner: what runs the children, in place of the pool that the judge would set up from the last
        three. The caller must close it.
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
        private: Collection[str | os.PathLike[str]] = (),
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
        self.seed = secrets.randbits(_SEED_BITS) if seed is None else seed
        self._close: Callable[[], object] = lambda: None
        if runner is None:
            runner = pool = Pool(self.pack.root, sandbox, spawn=spawn, private=private)
            self._close = weakref.finalize(self, pool.close)
        self._runner = runner
        self._time_limit = time_limit
        self._memory_limit = memory_limit
        self._lock = threading.Lock()
        self._loaded = lru_cache(_MOST_LOADED)(partial(LoadedProblem, self.pack, runner=runner))
        schemas.prepare()  # Do this slow step while the runner is busy importing torch.
        if sandbox == "require":
            _ = self.isolation  # Raise `SandboxUnavailable` here, and not at the first grade.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the fork server and every child, and let go of the loaded problems."""
        self._close()
        self._loaded.cache_clear()

    def with_seed(self, seed: int) -> Self:
        """Return a judge that draws its fresh cases from this seed, and shares all else."""
        other = copy.copy(self)
        other.seed = seed
        return other

    @property
    def isolation(self) -> Isolation:
        """How children are confined on this host: "sandbox", "user" or "process"."""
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
        """Grade a submission, and return the full report.

        The report includes the hidden cases, so show a learner only its `for_learner()`. Raises
        `UnknownProblem` if the pack lacks `problem`, and `SandboxUnavailable` if a required sandbox
        cannot be had. Any other fault of the pack or the host gives the verdict JE.

        source: one file's text or bytes, a mapping from paths to those, or a `Submission`.
        problem: the problem's slug. Unless given, it is detected from the names that are defined.
        filename: the name of a single file, for messages.
        examples: run only the problem's examples.
        locate: also look for the faulty line, as the method `locate` does.
        with_values: include the input, results and printed text of each failing case. Feedback
            needs them, but a caller that wants only grades can do without.
        on_slow: is called with a sentence for the learner when a statement keeps them waiting.
        """
        if problem is not None:
            self.pack.require(problem)
        suite_for = partial(self.suite, examples=examples)
        submission = Submission.of(source, filename)
        job = _GradingJob(submission, problem, suite_for, self._blank_report(problem))
        report = self._grade_job(replace(job, with_values=with_values, on_slow=on_slow))
        return self.locate(submission, report) if locate else report

    def locate(self, source: Given, report: Report, *, filename: str | None = None) -> Report:
        """Look for the faulty line, and return the report with its `location` if one is found.

        It looks for a small edit that passes every shown case, or else for the first wrong value.
        That takes up to 3 s of CPU, so show the verdict first. Nothing else in the report changes,
        except that a fault in the search is noted in its `detail`.

        report: what `grade` returned for this source.
        """
        if report.problem is None or not faulty_line.is_worth_searching(report):
            return report
        try:
            loaded = self.load(report.problem)
            stored = {prepared.case.name for prepared in loaded.stored}
            has_fresh = any(case.name not in stored for case in report.cases)
            cases = self.suite(report.problem).cases if has_fresh else loaded.stored
            submission = self._as_graded(Submission.of(source, filename), loaded.problem, report)
            setup = loaded.oracle.setup(submission, self._limits(loaded.problem.limits))
            graded = faulty_line.Graded(submission, setup, report, loaded, cases)
            with np.errstate(all="ignore"):
                location = self._runner.run(partial(faulty_line.find, graded))
        except Exception as error:
            return _with_fault(report, "No line was looked for.", error)
        # The report's own line for an exception comes with the exception's text.
        is_news = location and not (location.basis == "error" and report.location)
        return replace(report, location=location) if is_news else report

    def blame_earlier(self, source: Given, report: Report, failed: Collection[str]) -> Report:
        """Return the report, with a note if a wrong answer to an earlier problem cost it points.

        To find out, the submission is graded again with the staff's answers in place of those.

        failed: the slugs of the problems that this submission is known to have got wrong.
        """
        if report.problem is None or report.verdict in (Verdict.AC, Verdict.CE, Verdict.JE):
            return report
        submission, problem = Submission.of(source), self.pack.problem(report.problem)
        earlier = self.pack.earlier(problem) if failed and not problem.uses_staff_answers else []
        suspects = earlier_answers.suspects(submission, report, earlier, failed)
        if not suspects:
            return report
        job = _GradingJob(submission, problem.slug, self.suite, self._blank_report(problem.slug))
        job = replace(job, diagnose=False, with_values=False, staffs=suspects)
        return earlier_answers.with_blame(report, self._grade_best_file(job), suspects)

    def grade_on(
        self,
        suite: Suite,
        source: Given,
        *,
        filename: str | None = None,
        diagnose: bool = True,
        is_scored: bool = False,
    ) -> Report:
        """Grade as `grade` does, but on a suite that the caller has made.

        diagnose: whether to name the mistake behind a failure.
        is_scored: whether the score counts, as it does in `grade`. Memorised results then earn
            nothing, and the problem's `earlier_answers` applies.
        """
        submission, slug = Submission.of(source, filename), suite.problem.slug
        job = _GradingJob(submission, slug, lambda _: suite, self._blank_report(slug))
        return self._grade_job(replace(job, diagnose=diagnose, is_scored=is_scored))

    def answers(self, submission: Submission, slug: str) -> Sequence[str]:
        """Return the paths of the files that could answer a problem. There may be none.

        `grade` tries the first few in turn. This is for a caller that must time each by itself.
        """
        choose = partial(ProblemDetector(self.pack, slug).choose, limits=self._limits(Limits()))
        try:
            return self._runner.run(lambda session: choose(session, submission)).paths
        except Stopped:
            return []

    def prepare(self, slug: str) -> None:
        """Draw a problem's fresh cases and run its wrong solutions, so that no grade waits."""
        suite = self.suite(slug)
        # A faulty wrong solution affects no verdict, and the reports that it does affect say so.
        with suppress(PackError):
            Mistakes.of(suite).run_all()

    def load(self, slug: str) -> LoadedProblem:
        """Return a problem with its rules and cases. It is loaded on first use, and then kept."""
        with self._lock:
            return self._loaded(slug)

    def suite(self, slug: str, *, examples: bool = False) -> Suite:
        """Return all of a problem's cases, or only its examples.

        The fresh cases are drawn on first use.
        """
        return self.load(slug).suite(None if examples else self.seed)

    def _as_graded(self, submission: Submission, problem: Problem, report: Report) -> Submission:
        """Return the submission with the file chosen, and the modules renamed, as in its grade."""
        submission = layout.with_handed_out_answer(problem, submission)
        names = {file.name: path for path, file in submission.files.items()}
        submission = submission.answered_by(
            names.get(report.file or "") or next(iter(names.values()))
        )
        if submission.is_lone or not problem.skeleton:  # Only a skeleton has modules to rename.
            return submission
        choose = partial(
            ProblemDetector(self.pack, problem.slug).choose, limits=self._limits(Limits())
        )
        choice = self._runner.run(lambda session: choose(session, submission))
        return replace(submission, renamed_modules=choice.renamed_modules)

    def _blank_report(self, slug: str | None) -> Report:
        versions = {"tensorgrade": __version__}
        return Report(
            verdict=Verdict.JE, message="", problem=slug, seed=self.seed, versions=versions
        )

    def _grade_job(self, job: _GradingJob) -> Report:
        """Grade the submission and, if the problem allows it, again with the staff's answers.

        The submission's own answers go first, since right code may rely on something extra in them.
        """
        report = self._grade_best_file(job)
        if job.is_scored and report.problem and report.verdict not in (Verdict.AC, Verdict.JE):
            problem = self.pack.problem(report.problem)
            if problem.uses_staff_answers and (earlier := self.pack.earlier(problem)):
                again = self._grade_best_file(replace(job, slug=problem.slug, staffs=earlier))
                return earlier_answers.better_of(report, again)
        return report

    def _grade_best_file(self, job: _GradingJob) -> Report:
        """Grade the files that could be the answer until one passes, and return the best report."""
        reports = [self._grade_file_or_report_fault(job)]
        paths = job.choice.paths if job.choice else []
        for path in paths[1:MOST_TRIED]:
            if reports[-1].verdict is not Verdict.AC:
                other = job.submission.answered_by(path)
                next_job = replace(job, submission=other, slug=job.draft.problem)
                reports.append(self._grade_file_or_report_fault(next_job))
        return with_error_line(best_of(reports, job.submission, paths), job.submission)

    def _grade_file_or_report_fault(self, job: _GradingJob) -> Report:
        """Grade one file. If it stops early, or the pack or the host fails, report that instead."""
        try:
            with np.errstate(all="ignore"):
                return self._grade_file(job)
        except Stopped as stop:
            return replace(job.draft, verdict=stop.verdict, message=str(stop))
        except SandboxUnavailable:
            raise
        except GraderError as error:
            fault = error
        except OSError as error:  # The host has run out of processes, descriptors or the like.
            fault = GraderError(f"The judge's host failed: {error.strerror}.", str(error))
        return replace(job.draft, verdict=Verdict.JE, message=str(fault), detail=fault.detail)

    def _grade_file(self, job: _GradingJob) -> Report:
        """Grade one file. Raises `Stopped` if it is refused, as for lacking the answer."""
        if job.slug:
            problem = self.pack.problem(job.slug)
            job.note_problem(problem)
            problem.check_requirements()
            job.submission = layout.with_handed_out_answer(problem, job.submission)
        detector = ProblemDetector(self.pack, job.slug)
        job.draft = replace(job.draft, isolation=self.isolation)
        run = self._runner.run(partial(self._choose_and_run, job, detector, Loader(job.on_slow)))
        report = build_report(run, job.draft, with_values=job.with_values)
        # Where the work is in an upload, the code may rightly be as it was handed out.
        is_untouched = job.choice and job.choice.is_untouched and not run.suite.problem.uploads
        if is_untouched and report.verdict is not Verdict.AC:
            names = " and ".join(run.suite.problem.functions)
            raise Stopped(Verdict.CE, f"{report.file} has {names} just as it was handed out.")
        if not job.submission.is_lone and (others := detector.note_on_others(run.suite.problem)):
            report = report.with_note(others)
        return self._with_diagnosis(report, run) if job.diagnose else report

    def _choose_and_run(
        self, job: _GradingJob, detector: ProblemDetector, loader: Loader, session: Session
    ) -> GradingRun:
        """Choose the file and the problem, and then have the session's child run the cases.

        The problem is not known at first, so the files are parsed under the default limits.
        """
        job.draft = replace(job.draft, versions=job.draft.versions | session.connection.versions)
        limits = self._limits(Limits())
        job.choice = detector.choose(session, job.submission, limits)
        path = job.choice.paths[0]
        submission = job.submission.answered_by(path)
        submission = replace(submission, renamed_modules=job.choice.renamed_modules)
        if not submission.is_lone:
            job.draft = replace(job.draft, file=submission.files[path].name)
            if problem := detector.known:
                job.note_problem(problem)
        outline = detector.read(session, submission, limits)
        problem = detector.problem_of(outline)
        job.note_problem(problem)
        suite = job.suite_for(problem.slug)
        _require_uploads(problem, submission)
        setup = suite.loaded.oracle.setup(submission, self._limits(problem.limits), job.staffs)
        run = run_cases(session, outline, suite, setup, loader)
        if job.is_scored and suite.has_all_cases:
            run_twins(run, self.seed, session, outline, setup, loader)
        return run

    def _with_diagnosis(self, report: Report, run: GradingRun) -> Report:
        """Return the report with up to two named mistakes. A fault here changes no verdict."""
        if (
            report.diagnosis
            or report.is_unfinished
            or not any(marked.failed for marked in run.verdicts)
        ):
            return report
        try:
            mistakes = iter(Mistakes.of(run.suite).name(run.verdicts))
            first, further = next(mistakes, None), next(mistakes, None)
            return replace(report, diagnosis=first, further_diagnosis=further)
        except Exception as error:
            return _with_fault(report, "No mistake was named.", error)

    def _limits(self, declared: Limits) -> Limits:
        """Return the declared limits, with this judge's `time_limit` and `memory_limit` applied."""
        return Limits(
            self._time_limit or declared.cpu_seconds,
            min(declared.memory_mib, self._memory_limit or declared.memory_mib),
        )


def _require_uploads(problem: Problem, submission: Submission) -> None:
    """Raise `Stopped` unless the submission has each of the problem's uploads, within the limit."""
    for place, file in layout.uploads(problem, submission).items():
        if not file:
            advice = "Hand it in with your code, in one folder or zip."
            raise Stopped(Verdict.CE, f"This problem needs your {place}. {advice}")
        if file.size > DATA_BYTES:
            raise Stopped(Verdict.CE, f"{file.name} is over the limit of {DATA_BYTES >> 20} MiB.")


def _with_fault(report: Report, loss: str, error: Exception) -> Report:
    """Return the report with a note, for the operator, of the exception that is being handled.

    loss: a sentence that says what the report lacks as a result.
    """
    cause = error.in_full() if isinstance(error, GraderError) else traceback.format_exc()
    return replace(report, detail=f"{report.detail}\n{loss} {cause}".strip())
