"""`grade class`: check the options, and run the steps that `frontends/course/` provides."""

import re
import secrets
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.formats.escaping import one_line
from grader.frontends.cli import bulk, common
from grader.frontends.cli.common import Exit
from grader.frontends.files.archive import BadSource

if TYPE_CHECKING:
    from grader.frontends.course.download import Student
    from grader.frontends.course.marking import Marker, Task
    from grader.frontends.course.names import Platform
    from grader.frontends.course.record import RunSettings

_MANUAL = re.compile(r"\s*(?P<name>\w[\w -]*?)\s*=\s*(?P<points>\d{1,6}(\.\d+)?)\s*")


@click.command("class")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@common.track_option
@click.option(
    "--problem", "problems", multiple=True, metavar="SLUG", help="A problem. Repeat it for more."
)
@common.pack_option
@click.option(
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for grades, feedback and the record. Give it again to resume or update.",
)
@click.option(
    "--gradebook",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A CSV file from Canvas or Moodle, of which DIR gets a filled-in copy.",
)
@click.option("--column", metavar="NAME", help="The gradebook's assignment, if it has several.")
@click.option("--scale", is_flag=True, help="Scale the totals to the gradebook's own maximum.")
@click.option(
    "--platform",
    type=click.Choice(["canvas", "moodle", "folders"]),
    help="Who named the entries of SOURCE, if that is not clear from the names.",
)
@click.option(
    "--ignore", multiple=True, metavar="GLOB", help="Files to leave out of everyone's work."
)
@click.option(
    "--manual",
    multiple=True,
    metavar="NAME=POINTS",
    help="A column of grades.csv for you to fill, which counts in the total.",
)
@click.option("--student", metavar="NAME", help="Repeat this name's or id's grade. Writes nothing.")
@click.option("--full", is_flag=True, help="With --student, show the hidden cases too.")
@click.option("--regrade", is_flag=True, help="Grade again even what has not changed.")
@click.option("--locate", is_flag=True, help="Show the faulty line, for up to 3 s of CPU each.")
@common.bulk_jobs_option
@common.seed_option
@common.time_limit_option
@common.no_sandbox_option
def grade_class(
    source: Path,
    track: str | None,
    problems: tuple[str, ...],
    pack: Path | None,
    output: Path,
    gradebook: Path | None,
    column: str | None,
    scale: bool,
    platform: "Platform | None",
    ignore: tuple[str, ...],
    manual: tuple[str, ...],
    student: str | None,
    full: bool,
    regrade: bool,
    locate: bool,
    jobs: int,
    seed: int | None,
    time_limit: float | None,
    no_sandbox: bool,
) -> None:
    """Grade a class, from a download to a gradebook.

    SOURCE is Canvas's or Moodle's download, zipped or not, or a folder with one entry for each
    student.
    """
    from grader.frontends.course import download
    from grader.frontends.course.appeal import find_student
    from grader.frontends.course.course import Course
    from grader.frontends.course.edits import read_edits
    from grader.frontends.course.gradebook import Gradebook
    from grader.frontends.course.marking import Marker
    from grader.frontends.course.record import Record
    from grader.frontends.course.results import write_results
    from grader.judge import Judge

    if (column or scale) and not gradebook:
        raise click.UsageError("--column and --scale need --gradebook.")
    if full and student is None:
        raise click.UsageError("--full needs --student. The pages never show hidden cases.")
    _check_paths(source, output, gradebook)
    title, tasks = _assignment(pack, track, problems)
    record = Record(output)
    staff_files = [output, gradebook] if gradebook else [output]
    with _as_wrong_usage(), ExitStack() as stack:
        recorded = record.load_run()
        if student is not None and not recorded:
            raise BadSource("--student repeats a grade, and --output holds no record of one.")
        run = _continued(recorded, seed)
        # An option that is not given stays as it was. A list is added to, unless "" is given.
        run.time_limit = time_limit or run.time_limit
        run.locate |= locate
        run.platform = platform or run.platform
        kept = [] if "" in ignore else run.ignore
        run.ignore = kept + [pattern for pattern in ignore if pattern and pattern not in kept]
        run.manual = ({} if "" in manual else run.manual) | _manual_marks(manual)
        _check_columns([*(task.slug for task in tasks), *run.manual])

        search = download.AnswerSearch([f for task in tasks for f in task.functions], run.ignore)
        found = stack.enter_context(download.opened(source, search, run.platform, staff_files))
        students = found.students
        appellant = None if student is None else find_student(students, student)
        book = gradebook and Gradebook(gradebook, column, [title, tasks[0].slug], students)
        if book and scale and not book.out_of:
            raise BadSource(
                f"--scale needs a maximum, and {gradebook} has none for {book.title!r}."
            )
        with Judge(
            pack,
            seed=run.seed,
            time_limit=run.time_limit,
            sandbox="off" if no_sandbox else "require",
        ) as judge:
            if judge.isolation == "user":
                for path in filter(Path.exists, [source, *staff_files]):
                    bulk.refuse_if_exposed(path)
            marker = Marker(judge, record, run)
            if appellant:
                sys.exit(_appeal(marker, appellant, tasks, run, full))
            stack.enter_context(record.started(run, recorded))
            read_edits(output, run)  # If grades.csv is broken, fail before the slow grading.
            click.echo(found.description())
            _mark_all(marker, students, tasks, jobs, regrade)

        command = _command_line(source, problems, title, pack, output)
        course = Course(
            title, tasks, run.manual, students, output, command, book or None, scale, not recorded
        )
        outcome = write_results(course, record, run)
    click.echo(outcome.summary)
    if outcome.has_judge_error:
        sys.exit(Exit.JUDGE_ERROR)
    sys.exit(Exit.NOT_ACCEPTED if outcome.has_rivals else Exit.DONE)


def _command_line(
    source: Path, problems: Sequence[str], title: str, pack: Path | None, output: Path
) -> str:
    """Return a command that repeats this run from any folder.

    title: the track's name, which is used if `problems` is empty.
    """
    words = ["grade", "class", str(source.resolve())]
    for slug in problems:
        words += ["--problem", slug]
    if not problems:
        words += ["--track", title]
    if pack:
        words += ["--pack", str(pack.resolve())]
    words += ["--output", str(output.resolve())]
    return shlex.join(words)


@contextmanager
def _as_wrong_usage() -> Iterator[None]:
    """Turn a `BadSource` into a usage error."""
    try:
        yield
    except BadSource as error:
        raise click.UsageError(one_line(str(error))) from None


def _check_paths(source: Path, output: Path, gradebook: Path | None) -> None:
    """Refuse an output folder that would mix with students' work, or overwrite the gradebook."""
    from grader.frontends.course import gradebook as book

    source, output = source.resolve(), output.resolve()
    if source == output or (output.is_relative_to(source) and output.parent != source):
        raise click.UsageError("--output needs a folder of its own, apart from the students' work.")
    if gradebook and gradebook.resolve() == output / book.FILE:
        raise click.UsageError(f"{book.FILE} in DIR is the copy to import. Give the export itself.")


def _assignment(
    root: Path | None, track: str | None, problems: Sequence[str]
) -> tuple[str, list["Task"]]:
    """Return the assignment's title and tasks, from either --track or --problem.

    root: the pack's folder, or None for the bundled pack.
    """
    from grader.frontends.course.marking import Task
    from grader.pack import Pack

    if bool(track) == bool(problems):
        raise click.UsageError("Say what the assignment is, with either --track or --problem.")
    pack = Pack(root)
    slugs = pack.steps(track) if track else list(dict.fromkeys(problems))
    tasks = [Task.of(pack, slug) for slug in slugs]
    # The title is the track's name as the pack spells it, or else the problems' titles.
    named = next((each.track for each in pack.listings if each.slug == slugs[0]), None)
    return (track and named) or ", ".join(task.title for task in tasks), tasks


def _continued(recorded: "RunSettings | None", seed: int | None) -> "RunSettings":
    """Return a copy of the recorded settings, or new ones for a first run.

    Raises `BadSource` if `seed` differs from the recorded one.
    """
    from grader.frontends.course.record import RunSettings

    if not recorded:
        return RunSettings(secrets.randbits(common.SEED_BITS) if seed is None else seed)
    if seed not in (None, recorded.seed):
        raise BadSource("--output was graded with another seed. Give no seed, or a new --output.")
    return replace(recorded)


def _manual_marks(options: Sequence[str]) -> dict[str, float]:
    """Return the maximum of each mark that --manual names."""
    marks = {}
    for option in filter(None, options):
        if not (found := _MANUAL.fullmatch(option)):
            cause = f"--manual takes a name and the most points, as in report=5, not {option!r}"
            raise BadSource(f"{cause}. For a penalty, the most is 0.")
        marks[found["name"]] = float(found["points"])
    return marks


def _check_columns(titles: Sequence[str]) -> None:
    """Refuse a problem or a manual mark whose name another column of grades.csv has."""
    from grader.frontends.course.grades import COMMENT, OWN_COLUMNS
    from grader.frontends.course.sheets import normalised

    taken = {*OWN_COLUMNS, COMMENT}
    for title in map(normalised, titles):
        if title in taken:
            raise BadSource(f"grades.csv has a column {title} already. Choose another name.")
        taken.add(title)


def _mark_all(
    marker: "Marker",
    students: Sequence["Student"],
    tasks: Sequence["Task"],
    jobs: int,
    afresh: bool,
) -> None:
    """Grade the class with a progress bar, and say how many results came from the record."""
    try:
        with bulk.progress(len(students) * len(tasks)) as advance:
            marker.mark_all(students, tasks, jobs, advance, afresh=afresh)
    except KeyboardInterrupt:
        click.echo("Stopped. What is graded is kept. Run the same command to resume.", err=True)
        raise
    if kept := len(students) - len(marker.graded):
        click.echo(f"Graded {len(marker.graded):,}, and kept {kept:,} from the record.", err=True)


def _appeal(
    marker: "Marker", student: "Student", tasks: Sequence["Task"], run: "RunSettings", full: bool
) -> Exit:
    """Grade one student again, and print the reports and how they compare with the record.

    Nothing is saved. Return the exit status.
    """
    from grader.formats import text
    from grader.frontends.course.appeal import comparison

    graded = marker.grade(student, tasks, known={})
    reports = [each if full else each.for_learner() for _, _, own in graded for each in own]
    width = common.console().width
    if len(reports) == len(tasks):
        common.print_trimmed(text.render_all(reports, width))
    else:  # A total would count each of the rival answers.
        for report in reports:
            common.print_trimmed(text.render(report, width).append("\n"))
    marks = {task.slug: mark for task, mark, _ in graded}
    sentences = comparison(marks, run.rows.get(student.key))
    click.echo("\n".join(["", *map(one_line, [f"{student}:", *sentences])]))
    return Exit.JUDGE_ERROR if any(m.verdict == "JE" for m in marks.values()) else Exit.DONE
