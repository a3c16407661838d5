"""Once everyone is graded: write DIR from the record, and say what a teacher needs to know."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.formats.escaping import one_line
from grader.frontends.course import gradebook, grades, pages
from grader.frontends.course.changes import changes
from grader.frontends.course.download import Student
from grader.frontends.course.folder import Folder
from grader.frontends.course.gradebook import Filled, Gradebook
from grader.frontends.course.grades import Grades, Line
from grader.frontends.course.marking import Task
from grader.frontends.course.record import Record, RunSettings
from grader.frontends.course.sheets import spelled

_MOST_MISTAKES = 5


@dataclass(frozen=True)
class Course:
    title: str
    tasks: Sequence[Task]
    students: Sequence[Student]
    output: Path
    command: str  # that repeats the run
    gradebook: Gradebook | None
    is_scaled: bool  # to the gradebook's own maximum

    @property
    def out_of(self) -> float:
        return sum(task.points for task in self.tasks)


def write_results(course: Course, record: Record, run: RunSettings) -> tuple[str, bool]:
    """Gives the summary, and whether every cell has its points. Raises `BadSource`."""
    book, lines = course.gradebook, []
    for student in course.students:
        marks = record.result(student.key).marks
        late = book.is_late(student) if book else student.late
        if late is None and student.key in run.rows:  # an earlier run's gradebook may have told
            late = {"yes": True, "no": False}.get(run.rows[student.key].late)
        lines.append(Line(student, late, {task.slug: marks[task.slug] for task in course.tasks}))
    table = Grades(lines, grades.read_grades(course.output), run.rows)
    filled = _filled(course, book, lines) if book else Filled()

    folder = Folder(course.output, run.written)
    for line in lines:
        parts = record.result(line.student.key).feedback
        folder.write(pages.page_of(line), pages.feedback(course.title, course.tasks, line, parts))
    overview = pages.overview(course.title, course.tasks, lines, filled.missing, course.command)
    folder.write(pages.OVERVIEW, overview)
    if book:
        folder.write(gradebook.FILE, filled.text)
    elif gradebook.FILE in run.written:
        folder.remarks.append(f"{gradebook.FILE} is removed, as --gradebook was not given")
    folder.replace(grades.FILE, table.text())
    folder.remove_the_rest()
    rows = {line.student.key: line.as_row() for line in lines}
    record.save_run(replace(run, command=course.command, rows=rows, written=folder.written))

    faults = pages.troubles(lines, "JE")
    common = pages.mistakes(lines)[:_MOST_MISTAKES]
    moves = list(changes(lines, run.rows)) or ["No one's points have moved."] * bool(run.rows)
    sections = {
        "The commonest mistakes": [f"{len(m.lines):>3}  {m.name} ({m.slug})" for m in common],
        "Since the last run": moves,
        "Your edits and files": [*table.edits(), *folder.remarks],
        f"The gradebook's column {book and book.title!r}": filled.remarks,
        "Handed in nothing, and left as they were in the gradebook": filled.missing,
        "Not graded, through no fault of the student's": map(_fault, faults),
    }
    parts_told = [_section(heading, items) for heading, items in sections.items()]
    told = [_spread(course, lines), *filter(None, parts_told), _files(course)]
    return "\n\n".join(told), all(line.cell("total") for f in faults for line in f.lines)


def _filled(course: Course, book: Gradebook, lines: Sequence[Line]) -> Filled:
    ours, theirs = course.out_of, book.out_of
    filled = book.fill(lines, theirs / ours if course.is_scaled and ours and theirs else 1)
    if theirs is not None and spelled(theirs) != spelled(ours):
        done = "scaled to that" if course.is_scaled else "entered as they are. See --scale"
        filled.remarks.insert(0, f"It is out of {theirs:g}. Our {ours:g} points are {done}.")
    return filled


def _spread(course: Course, lines: Sequence[Line]) -> str:
    count = f"{len(lines):,} student{'s' * (len(lines) != 1)}"
    if not (totals := pages.points_in(lines, "total")):
        return f"{count}, none with a total."
    low, middle, high = map(spelled, (min(totals), statistics.median(totals), max(totals)))
    return f"{count}: from {low} to {high} of {course.out_of:g} points, with a median of {middle}."


def _fault(finding: pages.SharedProblem) -> str:
    first, *others = finding.lines
    who = f"{first.student} and {len(others):,} more" if others else first.student
    return f"{who}, {finding.slug}: {finding.about.splitlines()[0]}"


def _section(heading: str, items: Iterable[str]) -> str:
    listed = "".join(f"\n  {one_line(item)}" for item in items)
    return listed and f"{one_line(heading)}:{listed}"


def _files(course: Course) -> str:
    names = f"{grades.FILE}, {pages.OVERVIEW} and feedback/"
    book = (
        f" Import {gradebook.FILE}, which fills {course.gradebook.title!r}."
        if course.gradebook
        else ""
    )
    return one_line(f"{course.output} holds {names}.{book}")
