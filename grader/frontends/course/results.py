"""Once everyone is graded, write the output folder from the record, and summarise the run."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.formats.escaping import one_line
from grader.frontends.course import gradebook, grades, pages
from grader.frontends.course.changes import changes
from grader.frontends.course.download import Student
from grader.frontends.course.folder import OutputFolder
from grader.frontends.course.gradebook import FilledGradebook, Gradebook
from grader.frontends.course.grades import Grades, Line
from grader.frontends.course.marking import Task
from grader.frontends.course.record import Record, RunSettings
from grader.frontends.course.sheets import format_points

_MOST_MISTAKES = 5  # to list in the summary. The overview page has them all


@dataclass(frozen=True)
class Course:
    """The assignment, its students, and the options that say how to write the results."""

    title: str
    tasks: Sequence[Task]
    students: Sequence[Student]
    output: Path
    command: str  # the command line that repeats the run
    gradebook: Gradebook | None
    is_scaled: bool  # whether to scale the totals to the gradebook's own maximum

    @property
    def out_of(self) -> float:
        """Return the assignment's maximum points."""
        return sum(task.points for task in self.tasks)


def write_results(course: Course, record: Record, run: RunSettings) -> tuple[str, bool]:
    """Write the pages, the gradebook and grades.csv, and update the record.

    Return the summary to print, and whether the grades are complete. They are, unless a judge error
    has left some student without a total.

    run: the settings, whose `rows` and `written` are still those of the last run.
    Raises `BadSource` if the existing grades.csv cannot be read.
    """
    book, lines = course.gradebook, []
    for student in course.students:
        marks = record.load_result(student.key).marks
        late = book.is_late(student) if book else student.late
        if late is None and student.key in run.rows:  # An earlier run's gradebook may have said.
            late = {"yes": True, "no": False}.get(run.rows[student.key].late)
        lines.append(Line(student, late, {task.slug: marks[task.slug] for task in course.tasks}))
    table = Grades(lines, grades.read_grades(course.output), run.rows)
    filled = _fill_gradebook(course, book, lines) if book else FilledGradebook()

    folder = OutputFolder(course.output, run.written)
    for line in lines:
        parts = record.load_result(line.student.key).feedback
        folder.write(pages.page_of(line), pages.feedback(course.title, course.tasks, line, parts))
    overview = pages.overview(course.title, course.tasks, lines, filled.missing, course.command)
    folder.write(pages.OVERVIEW, overview)
    if book:
        folder.write(gradebook.FILE, filled.text)
    elif gradebook.FILE in run.written:
        folder.remarks.append(f"{gradebook.FILE} is removed, as --gradebook was not given")
    folder.replace(grades.FILE, table.text())
    folder.remove_stale_files()
    rows = {line.student.key: line.as_row() for line in lines}
    record.save_run(replace(run, command=course.command, rows=rows, written=folder.written))

    faults = pages.failures(lines, "JE")
    common = pages.mistakes(lines)[:_MOST_MISTAKES]
    changed = list(changes(lines, run.rows))
    if run.rows and not changed:
        changed = ["No one's points have moved."]
    sections = {
        "The commonest mistakes": [f"{len(m.lines):>3}  {m.name} ({m.slug})" for m in common],
        "Since the last run": changed,
        "Your edits and files": [*table.edits(), *folder.remarks],
        f"The gradebook's column {book and book.title!r}": filled.remarks,
        "Handed in nothing, and left as they were in the gradebook": filled.missing,
        "Not graded, through no fault of the student's": map(_describe_judge_error, faults),
    }
    rendered = [_section(heading, items) for heading, items in sections.items()]
    paragraphs = [
        _describe_totals(course, lines),
        *filter(None, rendered),
        _describe_output(course),
    ]
    is_complete = all(line.cell("total") for fault in faults for line in fault.lines)
    return "\n\n".join(paragraphs), is_complete


def _fill_gradebook(course: Course, book: Gradebook, lines: Sequence[Line]) -> FilledGradebook:
    """Fill in the gradebook, scaled if asked, and remark if its maximum is not the assignment's."""
    ours, theirs = course.out_of, book.out_of
    filled = book.fill(lines, theirs / ours if course.is_scaled and ours and theirs else 1)
    if theirs is not None and format_points(theirs) != format_points(ours):
        done = "scaled to that" if course.is_scaled else "entered as they are. See --scale"
        filled.remarks.insert(0, f"It is out of {theirs:g}. Our {ours:g} points are {done}.")
    return filled


def _describe_totals(course: Course, lines: Sequence[Line]) -> str:
    """Return a sentence with the number of students, and the range and median of their totals."""
    noun = "student" if len(lines) == 1 else "students"
    count = f"{len(lines):,} {noun}"
    if not (totals := pages.points_in(lines, "total")):
        return f"{count}, none with a total."
    low, middle, high = map(format_points, (min(totals), statistics.median(totals), max(totals)))
    return f"{count}: from {low} to {high} of {course.out_of:g} points, with a median of {middle}."


def _describe_judge_error(issue: pages.CommonIssue) -> str:
    first, *others = issue.lines
    who = f"{first.student} and {len(others):,} more" if others else first.student
    return f"{who}, {issue.slug}: {issue.about.splitlines()[0]}"


def _section(heading: str, items: Iterable[str]) -> str:
    """Return a heading with its items indented below it, or "" if there are no items."""
    listed = "".join(f"\n  {one_line(item)}" for item in items)
    return f"{one_line(heading)}:{listed}" if listed else ""


def _describe_output(course: Course) -> str:
    names = f"{grades.FILE}, {pages.OVERVIEW} and feedback/"
    book = (
        f" Import {gradebook.FILE}, which fills {course.gradebook.title!r}."
        if course.gradebook
        else ""
    )
    return one_line(f"{course.output} holds {names}.{book}")
