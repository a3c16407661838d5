"""Grade whatever the record does not yet hold for a student's files and a problem as they are."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from importlib import metadata

from grader import __version__
from grader.formats import html, text
from grader.formats.escaping import inert
from grader.frontends.bulk_grading import on_threads, report_on
from grader.frontends.course.download import Student, fingerprint
from grader.frontends.course.record import Basis, Mark, Record, Result, RunSettings
from grader.frontends.export.contents import contents
from grader.frontends.files import submissions
from grader.judge import Judge
from grader.model.errors import GraderError, PackError, SandboxUnavailable
from grader.model.report import Report, Verdict
from grader.model.submission import Submission
from grader.pack import Pack

_AT_ONCE = 32  # problems, so that the judge keeps them all loaded while it goes through the class


@dataclass(frozen=True)
class Task:
    """A problem of the assignment, which may be too faulty to have a title or points."""

    slug: str
    title: str
    points: float = 0
    state: str = ""  # changes when its grades or their feedback may

    @classmethod
    def of(cls, pack: Pack, slug: str) -> "Task":
        pack.require(slug)
        task = cls(slug, slug)
        with suppress(PackError):  # its grades will say why
            problem = pack.problem(slug)
            task = cls(slug, problem.title, problem.points)
            others = [each.reference for each in pack.assignment(problem)]
            parts = (
                problem.digest(),
                problem.starter.exists() and problem.starter.text(),
                [file.text() for file in others if file.exists()],
                sorted(contents(pack.root, f"solutions/{slug}").items()),
            )
            state = hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
            task = cls(slug, problem.title, problem.points, state)
        return task


class Marker:
    def __init__(self, judge: Judge, record: Record, run: RunSettings) -> None:
        self.graded: set[str] = set()  # the keys of the students for whom anything was run
        self._judge = judge
        self._record = record
        self._run = run
        self._faults: dict[str, Report | None] = {}
        versions = (f"{name} {metadata.version(name)}" for name in ("torch", "numpy"))
        self._versions = ", ".join([f"tensorgrade {__version__}", *versions])

    def mark_all(
        self,
        students: Sequence[Student],
        tasks: Sequence[Task],
        jobs: int,
        advance: Callable[[int], None],
        *,
        afresh: bool,
    ) -> None:
        """Each student's result is saved as soon as it is known."""

        def save(done: tuple[Student, Result | None]) -> None:
            student, result = done
            if result:
                self._record.save_result(student.key, result)
                self.graded.add(student.key)
            advance(len(some))

        for start in range(0, len(tasks), _AT_ONCE):
            some = tasks[start : start + _AT_ONCE]
            update = partial(self._updated, tasks=some, afresh=afresh)
            on_threads(self._judge, iter(students), min(jobs, len(students)), update, save)

    def grade(
        self, student: Student, tasks: Sequence[Task], known: dict[str, Mark]
    ) -> list[tuple[Task, Mark, Report]]:
        """For each task whose `known` mark does not stand."""
        state, trouble = "", None
        try:
            state = fingerprint(files := student.files())[:32]
        except OSError as error:
            cause = f"The download cannot be read: {error.strerror}."
            files, trouble = {}, Report(verdict=Verdict.JE, message=cause)
        settings = self._run.time_limit, self._versions, self._run.locate
        bases = {task: Basis(state, task.state, *settings) for task in tasks}
        due = [task for task in tasks if not _stands(known.get(task.slug), bases[task])]
        with submissions.submission_of(files if due else {}) as submission:
            reports = [trouble or self._report(submission, task) for task in due]
        return [(t, _mark(r, bases[t]), r) for t, r in zip(due, reports, strict=True)]

    def _updated(
        self, student: Student, tasks: Sequence[Task], afresh: bool
    ) -> tuple[Student, Result | None]:
        result = self._record.result(student.key)
        graded = self.grade(student, tasks, {} if afresh else result.marks)
        for task, mark, report in graded:
            result.marks[task.slug] = mark
            result.feedback[task.slug] = feedback_on(report)
        return student, result if graded else None

    def _report(self, submission: Submission, task: Task) -> Report:
        report = self._fault(task) or report_on(self._judge, submission, task.slug)
        return self._judge.locate(submission, report) if self._run.locate else report

    def _fault(self, task: Task) -> Report | None:
        """A faulty problem is tried once, and not for each student."""
        if task.slug not in self._faults:
            fault = None
            try:
                self._judge.suite(task.slug)
            except SandboxUnavailable:
                raise
            except PackError as error:
                fault = Report(verdict=Verdict.JE, message=str(error), detail=error.detail)
            except (GraderError, OSError):  # the host's, which may pass
                return None
            self._faults[task.slug] = fault
        return self._faults[task.slug]


def _stands(mark: Mark | None, basis: Basis) -> bool:
    return mark is not None and mark.points is not None and mark.basis == basis


def _mark(report: Report, basis: Basis) -> Mark:
    if report.verdict is Verdict.JE:
        return Mark(basis, "JE", None, trouble=f"{report.message}\n{report.detail}".strip())
    mistakes = {each.id: each.message for each in report.diagnoses}
    trouble = report.message if report.verdict is Verdict.CE else ""
    points = round(report.score * report.points, 2)
    return Mark(basis, report.verdict.value, points, mistakes, trouble)


def feedback_on(report: Report) -> str:
    seen = report.for_learner()
    parts = [html.render(replace(seen, location=None))]
    if line := text.render_location(seen).plain.strip("\n"):
        parts.append(f'<pre class="line">{escape(line)}</pre>')
    if seen.file:
        parts.append(f'<p class="soft">{escape(inert(seen.note or f"Graded: {seen.file}"))}</p>')
    return "\n".join(parts)
