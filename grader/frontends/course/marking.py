"""Grade the students' work, skipping each mark in the record that is still up to date."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from importlib import metadata

from grader import __version__
from grader.formats import html, text
from grader.formats.escaping import escape_controls
from grader.frontends.bulk_grading import grade_on_threads, grade_or_judge_error
from grader.frontends.course.download import Student, fingerprint
from grader.frontends.course.record import Basis, Mark, Record, RunSettings, StudentResult
from grader.frontends.export.contents import contents
from grader.frontends.files import submissions
from grader.judge import Judge
from grader.model.errors import GraderError, PackError, SandboxUnavailable
from grader.model.report import Report, Verdict
from grader.model.submission import Submission
from grader.pack import Pack

# How many problems to grade in one pass over the class. With more than the judge keeps loaded, each
# would be loaded again for every student. With fewer, the students' files are read more often.
_PROBLEMS_PER_PASS = 32
# The most files to grade for one student's problem. It bounds the time that one student can take.
_MOST_RIVALS = 10
_HASH_LENGTH = 32  # hexadecimal digits to keep of each hash in the record


@dataclass(frozen=True)
class Task:
    """One problem of the assignment. If it cannot be read, its title is its slug, with 0 points."""

    slug: str
    title: str
    points: float = 0
    functions: tuple[str, ...] = ()  # the names that an answer defines
    state: str = ""  # a hash of the pack's files that its grades and feedback depend on

    @classmethod
    def of(cls, pack: Pack, slug: str) -> "Task":
        """Return the task for a problem, even a faulty one. Raises `UnknownProblem`."""
        pack.require(slug)
        task = cls(slug, slug)
        with suppress(PackError):  # Grading will meet the same fault, and report it.
            problem = pack.problem(slug)
            task = cls(slug, problem.title, problem.points, problem.functions)
            others = [each.reference for each in pack.assignment(problem)]
            parts = (
                pack.digest(problem),
                problem.starter.exists() and problem.starter.text(),
                [file.text() for file in others if file.exists()],
                sorted(contents(pack.root, f"solutions/{slug}").items()),
            )
            state = hashlib.sha256(ascii(parts).encode()).hexdigest()[:_HASH_LENGTH]
            task = replace(task, state=state)
        return task


class Marker:
    """Grades students with one run's settings, and saves their results in the record."""

    def __init__(self, judge: Judge, record: Record, run: RunSettings) -> None:
        self.graded: set[str] = set()  # the keys of the students for whom anything was run
        self._judge = judge
        self._record = record
        self._run = run
        self._faults: dict[str, Report | None] = {}  # what `_pack_fault` has found, by slug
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
        """Grade every student on `jobs` threads, saving each result as soon as it is known.

        advance: moves the progress bar. It is called with the number of tasks that a student has
            finished.
        afresh: grade again even the marks that are up to date.
        """

        def save(done: tuple[Student, StudentResult | None]) -> None:
            student, result = done
            if result:
                self._record.save_result(student.key, result)
                self.graded.add(student.key)
            advance(len(these_tasks))

        for start in range(0, len(tasks), _PROBLEMS_PER_PASS):
            these_tasks = tasks[start : start + _PROBLEMS_PER_PASS]
            update = partial(self._updated, tasks=these_tasks, afresh=afresh)
            grade_on_threads(self._judge, iter(students), min(jobs, len(students)), update, save)

    def grade(
        self, student: Student, tasks: Sequence[Task], known: dict[str, Mark]
    ) -> list[tuple[Task, Mark, list[Report]]]:
        """Grade a student without saving, and return each graded task's mark and full reports.

        There is one report, unless rival files earn different points: then each file has its own.

        known: earlier marks, by slug. A task whose mark there is up to date is skipped.
        """
        files_hash, read_error = "", None
        try:
            files = student.files()
            files_hash = fingerprint(files)[:_HASH_LENGTH]
        except OSError as error:
            cause = f"The download cannot be read: {error.strerror}."
            files, read_error = {}, Report(verdict=Verdict.JE, message=cause)
        run = self._run
        settings = run.time_limit, self._versions, run.locate, "\n".join(run.ignore)
        bases = {task: Basis(files_hash, task.state, *settings) for task in tasks}
        due = [task for task in tasks if not _is_up_to_date(known.get(task.slug), bases[task])]
        with submissions.submission_of(files if due else {}, run.ignore) as submission:
            marks, graded = dict(known), []
            for task in due:
                failed = [slug for slug, mark in marks.items() if mark.verdict != "AC"]
                reports = [read_error] if read_error else self._reports(submission, task, failed)
                marks[task.slug] = _with_file(_mark(reports, bases[task]), reports, submission)
                graded.append((task, marks[task.slug], reports))
        return graded

    def _updated(
        self, student: Student, tasks: Sequence[Task], afresh: bool
    ) -> tuple[Student, StudentResult | None]:
        """Return the student and their updated result, which is None if nothing needed grading."""
        result = self._record.load_result(student.key)
        graded = self.grade(student, tasks, {} if afresh else result.marks)
        for task, mark, reports in graded:
            result.marks[task.slug] = mark
            result.feedback[task.slug] = "\n".join(map(feedback_on, reports))
        return student, result if graded else None

    def _reports(self, submission: Submission, task: Task, failed: Sequence[str]) -> list[Report]:
        """Return the report on a task or, if rival files earn different points, one for each.

        failed: the slugs of the tasks that the student has got wrong so far.
        """
        grade = partial(grade_or_judge_error, self._judge)
        best = self._pack_fault(task) or grade(submission, task.slug)
        rivals = [grade(submission.answered_by(p), task.slug) for p in best.rivals[:_MOST_RIVALS]]
        if faults := [report for report in rivals if report.verdict is Verdict.JE]:
            return faults[:1]
        reports = rivals
        if all(_points(each) == _points(best) for each in rivals):
            reports = [self._judge.blame_earlier(submission, best, failed)]
        if self._run.locate:
            return [self._judge.locate(submission, report) for report in reports]
        return reports

    def _pack_fault(self, task: Task) -> Report | None:
        """Return a JE report if the task's problem is faulty, or else None.

        The answer is cached, so that a faulty problem is tried once, and not for each student.
        """
        if task.slug not in self._faults:
            fault = None
            try:
                self._judge.suite(task.slug)
            except SandboxUnavailable:
                raise
            except PackError as error:
                fault = Report(verdict=Verdict.JE, message=str(error), detail=error.detail)
            except (GraderError, OSError):  # The host's fault may be temporary, so is not cached.
                return None
            self._faults[task.slug] = fault
        return self._faults[task.slug]


def _is_up_to_date(mark: Mark | None, basis: Basis) -> bool:
    """Say whether a mark can be reused: it is no judge error, and its basis has not changed."""
    return mark is not None and mark.verdict != "JE" and mark.basis == basis


def _mark(reports: Sequence[Report], basis: Basis) -> Mark:
    """Return what the record keeps of one report, or of the reports on rival files."""
    report = max(reports, key=_points)
    if len(reports) > 1:
        rivals = {str(each.file): _points(each) for each in reports}
        return Mark(basis, report.verdict.value, None, rivals=rivals)
    if report.verdict is Verdict.JE:
        return Mark(basis, "JE", None, trouble=f"{report.message}\n{report.detail}".strip())
    mistakes = {each.id: each.message for each in report.diagnoses}
    trouble = report.message if report.verdict is Verdict.CE else ""
    return Mark(basis, report.verdict.value, _points(report), mistakes, trouble)


def _with_file(mark: Mark, reports: Sequence[Report], submission: Submission) -> Mark:
    """Return the mark with the file that earns the most, unless another earns as much."""
    best = max(reports, key=_points)
    for file in submission.files.values() if _points(best) and not best.rivals else ():
        if file.name == best.file:
            digest = hashlib.sha256(file.read(file.size)).hexdigest()
            return replace(mark, file=file.name, file_hash=digest[:_HASH_LENGTH])
    return mark


def _points(report: Report) -> float:
    return round(report.score * report.points, 2)


def feedback_on(report: Report) -> str:
    """Return the learner's view of a report as HTML, for one section of their feedback page."""
    seen = report.for_learner()
    parts = [html.render(replace(seen, location=None))]
    if line := text.render_location(seen).plain.strip("\n"):
        parts.append(f'<pre class="line">{escape(line)}</pre>')
    if seen.file and seen.file not in seen.note:
        parts.insert(0, f'<p class="soft">Graded: {escape(escape_controls(seen.file))}</p>')
    return "\n".join(parts)
