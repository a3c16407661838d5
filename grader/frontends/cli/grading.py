"""`grade PATH`: grade one submission, and print its reports in the chosen format."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.formats.escaping import one_line
from grader.formats.fallback import with_fallback
from grader.frontends.cli import common
from grader.frontends.cli.saves import on_each_save
from grader.model.errors import GraderError, UnknownProblem
from grader.model.report import Report, Verdict
from grader.model.submission import Submission

if TYPE_CHECKING:
    from rich.text import Text

    from grader.judge import Judge
    from grader.runner.pool import Sandbox

# A platform is another system that reads the output. A scoring one takes a student's grade from it.
_SCORING_PLATFORMS = ("gradescope", "prairielearn")
_PLATFORMS = ("junit", *_SCORING_PLATFORMS)  # each is a module of `grader.formats`


class _FileCommand(click.Command):
    """A command with no name, so that its usage line reads `grade PATH`, with just one space."""

    class context_class(click.Context):
        @property
        def command_path(self) -> str:
            return super().command_path.rstrip()


@click.command(cls=_FileCommand, context_settings={"ignore_unknown_options": False})
@click.argument("file", metavar="PATH", type=click.Path(path_type=Path))
@common.problem_option
@common.track_option
@common.pack_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", *_PLATFORMS]),
    default="text",
    help="The output.",
)
@common.full_option
@common.seed_option
@click.option("--examples", is_flag=True, help="Run the examples alone, and show what is printed.")
@common.time_limit_option
@common.no_sandbox_option
@click.option("--watch", is_flag=True, help="Grade again on every save, until Ctrl-C.")
@click.option(
    "--locate/--no-locate",
    default=None,
    help="Look for the faulty line. On by default for text, after the verdict is shown.",
)
@click.option("--fix", is_flag=True, help="Also show the edit that fixes the faulty line.")
def grade_file(
    file: Path,
    problem: str | None,
    track: str | None,
    pack: Path | None,
    form: str,
    full: bool,
    seed: int | None,
    examples: bool,
    time_limit: float | None,
    no_sandbox: bool,
    watch: bool,
    locate: bool | None,
    fix: bool,
) -> None:
    """Grade a Python file, a notebook, or a folder or zip that holds one person's work."""
    common.refuse_problem_with_track(problem, track)
    if examples and form in _SCORING_PLATFORMS:
        raise click.UsageError(f"--format {form} gives a grade, which --examples cannot earn.")
    if watch and form in _PLATFORMS:
        raise click.UsageError(f"--watch cannot be used with --format {form}.")
    if fix and locate is False:
        raise click.UsageError("--fix cannot be used with --no-locate.")
    if locate is None:
        locate = fix or form == "text"
    if form in _SCORING_PLATFORMS and not file.exists():  # The student misnamed the file.
        missing = Report(verdict=Verdict.CE, message=f"There is no file called {file.name}.")
        _show([missing], form, full=full, examples=examples, as_list=False)
        sys.exit(common.Exit.NOT_ACCEPTED)
    _check_exists(file)
    source = common.read_submission(file)

    from grader.judge import Judge

    def grade(source: Submission) -> list[Report]:
        slugs = judge.pack.steps(track) if track else [problem]
        # Text shows the verdict first and the faulty line later. Other formats are one document.
        at_once = bool(locate) and form != "text"
        on_slow = _tell_while_waiting if form not in _PLATFORMS else None
        graded: list[Report] = []
        for slug in slugs:
            report = judge.grade(source, slug, examples=examples, locate=at_once, on_slow=on_slow)
            failed = [each.problem or "" for each in graded if each.verdict is not Verdict.AC]
            graded.append(report if examples else judge.blame_earlier(source, report, failed))
        if form == "text" and not examples:
            _mark_solved(file, graded)
        return graded

    def faulty_lines(source: Submission, graded: list[Report]) -> Iterator[str]:
        """Search for each report's faulty line, and yield the text to print after the verdicts."""
        if not locate or form != "text":
            return
        for report in graded:
            if not report.location or report.location.basis == "error":
                yield _faulty_line(
                    judge.locate(source, report), fix=fix, full=full, with_title=bool(track)
                )

    show = partial(_show, form=form, full=full, examples=examples, as_list=bool(track), fix=fix)
    sandbox: Sandbox
    if no_sandbox:
        sandbox = "off"
    elif form in _PLATFORMS:  # A platform runs other people's code.
        sandbox = "require"
    else:
        sandbox = "auto"
    try:
        with Judge(pack, seed=seed, time_limit=time_limit, sandbox=sandbox) as judge:
            if form == "text":  # Loading these while the fork server imports torch saves time.
                import_module("grader.formats.text")
                common.console()
            if watch:
                _watch(judge, file, grade, faulty_lines, show)
            graded = grade(source)
            with _ignoring_broken_pipe():
                show(graded)
                if form in _PLATFORMS and seed is None:
                    click.echo(f"Seed: {judge.seed}. Give --seed to grade a class alike.", err=True)
                if form == "text" and pack is None and graded[0].problem is None:
                    _suggest_own_pack(judge)
                for line in faulty_lines(source, graded):
                    print(line, end="", flush=True)
    except GraderError as error:
        if form not in _PLATFORMS or isinstance(error, UnknownProblem):
            raise
        # The platform still needs a result, which tells the student that the judge was at fault.
        graded = [Report(verdict=Verdict.JE, message=str(error), detail=error.detail)]
        show(graded)
    sys.exit(common.exit_status(graded))


def _tell_while_waiting(sentence: str) -> None:
    click.secho(f"  {one_line(sentence)}", dim=True, err=True)


def _mark_solved(file: Path, graded: Sequence[Report]) -> None:
    """Record the accepted problems as solved, if the file is in a folder used for practice.

    That is so if the file is named after its problem, or the folder already has a record. Any other
    folder may be a student's submission or a project, where nothing should be written.
    """
    from grader.frontends.progress import Progress

    progress = Progress(file.parent)
    for report in graded:
        is_practice = file.stem == report.problem or progress.has_record()
        is_solved = is_practice and report.verdict is Verdict.AC
        if is_solved and report.problem and (remark := progress.add(report.problem)):
            click.echo(one_line(remark), err=True)


@contextmanager
def _ignoring_broken_pipe() -> Iterator[None]:
    """End the block quietly if the output is closed early, as `head` closes it.

    The command can then still exit with the status of its verdict.
    """
    try:
        yield
    except BrokenPipeError:
        # Redirect the streams, or Python's flush at exit would fail in the same way.
        with open(os.devnull, "wb") as nowhere:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(nowhere.fileno(), stream.fileno())


def _show(
    graded: list[Report], form: str, *, full: bool, examples: bool, as_list: bool, fix: bool = False
) -> None:
    """Print the reports, and then a note about any judge error. The arguments are `_document`'s."""
    document = _document(graded, form, full=full, examples=examples, as_list=as_list, fix=fix)
    print(document, flush=True)
    faults = [report for report in graded if report.verdict is Verdict.JE]
    if form in _PLATFORMS:
        for report in faults:
            common.print_error(report.message)
    elif form == "text" and not full and any(report.detail for report in faults):
        click.secho("\n  The pack's author can see the details with --full.", dim=True)


@with_fallback
def _document(
    graded: Sequence[Report], form: str, *, full: bool, examples: bool, as_list: bool, fix: bool
) -> str:
    """Return the reports as text in the format `form`.

    full: show the full reports, in place of the learner's view.
    examples: in text, show every case, and not just a failing one.
    as_list: in JSON, give a list even for a single report.
    fix: keep the edit that fixes the faulty line in the learner's view.
    """
    reports = graded if full else [report.for_learner(with_edit=fix) for report in graded]
    if form in _PLATFORMS:
        return str(import_module(f"grader.formats.{form}").render(reports))
    if form == "json":
        documents = [report.to_dict() for report in reports]
        return json.dumps(documents if as_list else documents[0], allow_nan=False)
    from grader.formats import text

    return _styled(text.render_all(reports, common.console().width, every_case=examples))


def _faulty_line(report: Report, *, fix: bool, full: bool, with_title: bool) -> str:
    """Return the text that shows a report's faulty line.

    If `fix` asked for an edit and none was found, it says so. Otherwise it may be "".

    with_title: name the problem, for when several were graded.
    """
    from grader.formats import text

    shown = report.for_learner(with_edit=fix or full)
    page = text.render_location(shown, common.console().width, with_title=with_title)
    has_edit = bool(report.location and report.location.edit)
    if has_edit and not (fix or full):
        page.append("\n  To see the change, add --fix.", "dim")
    elif fix and not has_edit and any(case.failed for case in report.cases):
        where = f"{one_line(report.title or '')}: " if with_title and not page else ""
        page.append(f"\n  {where}No small change was found that passes every shown case.")
    return f"{_styled(page)}\n" if page else ""


def _styled(page: "Text") -> str:
    """Return rich text as a string, with colour codes if the output supports them."""
    console = common.console()
    with console.capture() as captured:
        console.print(page, soft_wrap=True, end="")
    return captured.get()


def _watch(
    judge: "Judge",
    file: Path,
    grade: Callable[[Submission], list[Report]],
    faulty_lines: Callable[[Submission, list[Report]], Iterator[str]],
    show: Callable[[list[Report]], None],
) -> None:
    """Grade the file now and after every save, until Ctrl-C."""

    def to_show(source: Submission) -> Iterator[Callable[[], None]]:
        """Grade one save, and yield functions that print its results.

        This runs on a worker thread. The main thread calls the functions, and only for the latest
        save, so the output of two saves is never mixed.
        """
        graded = grade(source)
        yield click.clear  # This does nothing unless the output is a terminal.
        yield partial(show, graded)
        for line in faulty_lines(source, graded):
            yield partial(print, line, end="", flush=True)
        # Use the time until the next save to make its grade quicker.
        for report in graded:
            if report.problem and report.verdict is not Verdict.JE:
                judge.prepare(report.problem)
        watching = f"Watching {one_line(str(file))}. Save it to grade again, or press Ctrl-C."
        yield partial(click.secho, f"\n[{time.strftime('%X')}] {watching}\n", dim=True, err=True)

    for step in on_each_save(file, to_show):
        step()


def _suggest_own_pack(judge: "Judge") -> None:
    """Suggest `--pack .` if the working folder is a pack other than the one in use.

    It is never used without being asked for, because a pack's code is trusted, and the folder may
    be a stranger's.
    """
    if common.is_pack(Path()) and Path.cwd() != judge.pack.root:
        click.echo("\n  This folder is a pack. To grade against it, add `--pack .`")


def _check_exists(file: Path) -> None:
    """Raise a usage error if the path does not exist, suggesting a similar file or subcommand."""
    if not file.exists():
        root = click.get_current_context().find_root().command
        commands = list(root.commands) if isinstance(root, click.Group) else []
        near = get_close_matches(str(file), commands, n=1)
        if Path(f"{file}.py").is_file():
            near = [one_line(f"{file}.py")]
        advice = f" Did you mean `grade {near[0]}`?" if near else ""
        raise click.UsageError(f"There is no file called {one_line(str(file))}.{advice}")
