"""Once everyone is graded, write the output folder from the record, and summarise the run."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.formats.escaping import one_line
from grader.frontends.course import gradebook, grades, pages
from grader.frontends.course.changes import changes
from grader.frontends.course.course import Course
from grader.frontends.course.download import Student
from grader.frontends.course.edits import Edits, follow_renamed, read_edits
from grader.frontends.course.folder import OutputFolder
from grader.frontends.course.gradebook import FilledGradebook, Gradebook
from grader.frontends.course.grades import Line
from grader.frontends.course.names import with_id
from grader.frontends.course.record import GRADES, Record, RunSettings
from grader.frontends.course.sheets import format_points

_MOST_MISTAKES = 5  # to list in the summary. The overview page has them all


class Outcome(NamedTuple):
    """How a run has ended."""

    summary: str  # to print
    has_judge_error: bool  # one that has left some student without a total
    has_rivals: bool  # Some student's rival answers are waiting for the teacher's decision.


def write_results(course: Course, record: Record, run: RunSettings) -> Outcome:
    """Write the pages, the gradebook and grades.csv, and update the record.

    run: the settings, whose `rows`, `written` and `edits` are still those of the last run.
    Raises `BadSource` if the existing grades.csv cannot be read.
    """
    book = course.gradebook
    lines = [_line_of(student, course, record, run) for student in course.students]
    _withhold_shared_rivals(lines)
    # A grades.csv that is older than the record was not written by it, and holds no edits.
    edits = Edits({}, []) if course.is_first_run else read_edits(course.output, run, lines)
    follow_renamed(edits, course.students, run.rows)
    for line in lines:
        if own := edits.students.get(line.student.key):
            line.entered = own.cells
    filled = _fill_gradebook(course, book, lines) if book else FilledGradebook()

    folder = OutputFolder(course.output, run.written)
    for line in lines:
        parts = record.load_result(line.student.key).feedback
        folder.write(pages.page_of(line), pages.feedback(course, line, parts))
    folder.write(pages.OVERVIEW, pages.overview(course, lines, filled.missing))
    if book:
        folder.write(gradebook.FILE, filled.text)
    elif gradebook.FILE in run.written:
        folder.remarks.append(f"{gradebook.FILE} is removed, as --gradebook was not given")
    table = grades.as_csv(lines, edits.columns).encode(errors="backslashreplace")
    folder.prepare_to_replace(GRADES, table)
    folder.remove_stale_files()
    finished = replace(
        run,
        command=course.command,
        rows={line.student.key: line.as_row() for line in lines},
        written=folder.written,
        edits=edits.students,
        teachers_columns=list(dict.fromkeys([*edits.columns, *course.manual])),
    )
    record.finish_run(finished, table)

    changed = list(changes(lines, run.rows))
    if run.rows and not changed:
        changed = ["No one's points have moved."]
    remarks = [*grades.remarks(lines), *_kept_for_absent(edits, lines), *edits.remarks]
    return _outcome(course, lines, changed, remarks + folder.remarks, filled)


def _line_of(student: Student, course: Course, record: Record, run: RunSettings) -> Line:
    """Return a student's row from the record, without the teacher's entries."""
    marks = record.load_result(student.key).marks
    late = course.gradebook.is_late(student) if course.gradebook else student.late
    if late is None and student.key in run.rows:  # An earlier run's gradebook may have said.
        late = {"yes": True, "no": False}.get(run.rows[student.key].late)
    return Line(
        student, late, {task.slug: marks[task.slug] for task in course.tasks}, course.manual
    )


def _withhold_shared_rivals(lines: Sequence[Line]) -> None:
    """Leave a cell empty if its points come from the very file that is another student's rival.

    That file may be the course's own. A student who has nothing else must not earn more from it
    than one who made an attempt.
    """
    contested = {
        (s, m.file, m.file_hash) for line in lines for s, m in line.marks.items() if m.rivals
    }
    for line in lines:
        for slug, mark in line.marks.items():
            if mark.points and (slug, mark.file, mark.file_hash) in contested:
                line.marks[slug] = replace(mark, points=None, rivals={mark.file: mark.points})


def _outcome(
    course: Course,
    lines: Sequence[Line],
    changed: Sequence[str],
    remarks: Sequence[str],
    filled: FilledGradebook,
) -> Outcome:
    """Summarise the run. What the teacher must still do comes last, where it is seen."""
    book, faults, rivals = course.gradebook, pages.failures(lines, "JE"), pages.undecided(lines)
    common = pages.mistakes(lines)[:_MOST_MISTAKES]
    sections = {
        "The commonest mistakes": [f"{len(m.lines):>3}  {m.name} ({m.slug})" for m in common],
        "Since the last run": changed,
        "Your edits and files": remarks,
        f"The gradebook's column {book and book.title!r}": filled.remarks,
        "Handed in nothing, and left as they were in the gradebook": filled.missing,
        f"Enter these marks in {GRADES}, and run this again": _unmarked(course, lines),
        f"Rival answers. Enter the points in {GRADES}, or leave a file out with --ignore": [
            f"{line.student}, {slug}: {pages.describe_rivals(line.marks[slug])}"
            for line, slug in rivals
        ],
        "Not graded, through no fault of the student's": map(_describe_judge_error, faults),
    }
    rendered = [_section(heading, items) for heading, items in sections.items()]
    paragraphs = [
        _describe_totals(course, lines),
        *filter(None, rendered),
        _describe_output(course),
    ]
    return Outcome(
        "\n\n".join(paragraphs),
        has_judge_error=any(_lacks(line, each.slug) for each in faults for line in each.lines),
        has_rivals=bool(rivals),
    )


def _lacks(line: Line, column: str) -> bool:
    """Say whether an empty cell in this column is keeping the student from having a total."""
    return not line.cell(column) and not line.cell("total")


def _unmarked(course: Course, lines: Sequence[Line]) -> Iterator[str]:
    """Yield a remark for each manual mark that some students still lack."""
    for name in course.manual:
        if waiting := [line for line in lines if _lacks(line, name)]:
            yield f"{name}: {_first_and_count(waiting)}"


def _kept_for_absent(edits: Edits, lines: Sequence[Line]) -> Iterator[str]:
    present = {line.student.key for line in lines}
    for key, own in edits.students.items():
        if key not in present:
            yield f"{with_id(own.student, own.id)}: not in SOURCE. Your entries are kept for them"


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
    return f"{_first_and_count(issue.lines)}, {issue.slug}: {issue.about.splitlines()[0]}"


def _first_and_count(lines: Sequence[Line]) -> str:
    first, *others = lines
    return f"{first.student} and {len(others):,} more" if others else str(first.student)


def _section(heading: str, items: Iterable[str]) -> str:
    """Return a heading with its items indented below it, or "" if there are no items."""
    listed = "".join(f"\n  {one_line(item)}" for item in items)
    return f"{one_line(heading)}:{listed}" if listed else ""


def _describe_output(course: Course) -> str:
    names = f"{GRADES}, {pages.OVERVIEW} and feedback/"
    book = (
        f" Import {gradebook.FILE}, which fills {course.gradebook.title!r}."
        if course.gradebook
        else ""
    )
    return one_line(f"{course.output} holds {names}.{book}")
