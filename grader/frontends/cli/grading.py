"""`grade PATH`."""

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

from grader.formats.escaping import inert, one_line
from grader.formats.fallback import or_bare
from grader.frontends.cli import common
from grader.frontends.cli.saves import on_each_save
from grader.model.errors import GraderError, UnknownProblem
from grader.model.report import Report, Verdict
from grader.model.submission import Submission

if TYPE_CHECKING:
    from rich.text import Text

    from grader.judge import Judge
    from grader.runner.pool import Sandbox

_SCORING_PLATFORMS = ("gradescope", "prairielearn")
_PLATFORMS = ("junit", *_SCORING_PLATFORMS)  # each is a module of `formats`


class _FileCommand(click.Command):
    """Has no name of its own on the command line."""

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
@click.option("--fix", is_flag=True, help="Also show the edit that mends the faulty line.")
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
    common.refuse_both(problem, track)
    if examples and form in _SCORING_PLATFORMS:
        raise click.UsageError(f"--format {form} gives a grade, which --examples cannot earn.")
    if watch and form in _PLATFORMS:
        raise click.UsageError(f"--watch cannot be used with --format {form}.")
    if fix and locate is False:
        raise click.UsageError("--fix cannot be used with --no-locate.")
    locate = (fix or form == "text") if locate is None else locate
    if form in _SCORING_PLATFORMS and not file.exists():  # the student misnamed it
        missing = Report(verdict=Verdict.CE, message=f"There is no file called {file.name}.")
        _show([missing], form, full=full, examples=examples, as_list=False)
        sys.exit(common.Exit.NOT_ACCEPTED)
    _check_exists(file)
    source = common.read_submission(file)

    from grader.judge import Judge

    def grade(source: Submission) -> list[Report]:
        slugs = judge.pack.steps(track) if track else [problem]
        at_once = bool(locate) and form != "text"
        on_slow = _tell_while_waiting if form not in _PLATFORMS else None
        graded = [
            judge.grade(source, slug, examples=examples, locate=at_once, on_slow=on_slow)
            for slug in slugs
        ]
        if form == "text" and not examples:
            _mark_solved(file, graded)
        return graded

    def lines(source: Submission, graded: list[Report]) -> Iterator[str]:
        """What follows the verdicts, as it is found."""
        for report in graded if locate and form == "text" else ():
            if not report.location:
                yield _faulty_line(
                    judge.locate(source, report), fix=fix, full=full, with_title=bool(track)
                )

    show = partial(_show, form=form, full=full, examples=examples, as_list=bool(track), fix=fix)
    # A platform runs other people's code.
    sandbox: Sandbox = "off" if no_sandbox else "require" if form in _PLATFORMS else "auto"
    try:
        with Judge(pack, seed=seed, time_limit=time_limit, sandbox=sandbox) as judge:
            if form == "text":  # now, while the runner imports torch
                import_module("grader.formats.text")
                common.console()
            if watch:
                _watch(judge, file, grade, lines, show)
            graded = grade(source)
            with _reader_may_leave():
                show(graded)
                if form in _PLATFORMS and seed is None:
                    click.echo(f"Seed: {judge.seed}. Give --seed to grade a class alike.", err=True)
                if form == "text" and pack is None and graded[0].problem is None:
                    _suggest_own_pack(judge)
                for line in lines(source, graded):
                    print(line, end="", flush=True)
    except GraderError as error:
        if form not in _PLATFORMS or isinstance(error, UnknownProblem):
            raise
        # The platform still needs its document, to tell the student that this is no zero.
        graded = [Report(verdict=Verdict.JE, message=str(error), detail=error.detail)]
        show(graded)
    sys.exit(common.exit_status(graded))


def _tell_while_waiting(sentence: str) -> None:
    click.secho(f"  {one_line(sentence)}", dim=True, err=True)


def _mark_solved(file: Path, graded: Sequence[Report]) -> None:
    """Only where a learner practises: any other folder may be a student's, or a project's."""
    from grader.frontends.progress import Progress

    progress = Progress(file.parent)
    for report in graded:
        is_practice = file.stem == report.problem or progress.is_begun()
        is_solved = is_practice and report.verdict is Verdict.AC
        if is_solved and report.problem and (remark := progress.add(report.problem)):
            click.echo(one_line(remark), err=True)


@contextmanager
def _reader_may_leave() -> Iterator[None]:
    """As `head` does. The exit status is still the verdict's."""
    try:
        yield
    except BrokenPipeError:
        with open(os.devnull, "wb") as nowhere:  # or the last flush would fail too
            for stream in (sys.stdout, sys.stderr):
                os.dup2(nowhere.fileno(), stream.fileno())


def _show(
    graded: list[Report], form: str, *, full: bool, examples: bool, as_list: bool, fix: bool = False
) -> None:
    document = _document(graded, form, full=full, examples=examples, as_list=as_list, fix=fix)
    print(document, flush=True)
    faults = [report for report in graded if report.verdict is Verdict.JE]
    if form in _PLATFORMS:
        for report in faults:
            click.echo(f"Error: {inert(report.message)}", err=True)
    elif form == "text" and not full and any(report.detail for report in faults):
        click.secho("\n  The pack's author can see the details with --full.", dim=True)


@or_bare
def _document(
    graded: Sequence[Report], form: str, *, full: bool, examples: bool, as_list: bool, fix: bool
) -> str:
    reports = graded if full else [report.for_learner(with_edit=fix) for report in graded]
    if form in _PLATFORMS:
        return str(import_module(f"grader.formats.{form}").render(reports))
    if form == "json":
        documents = [report.to_dict() for report in reports]
        return json.dumps(documents if as_list else documents[0], allow_nan=False)
    from grader.formats import text

    return _styled(text.render_all(reports, common.console().width, every_case=examples))


def _faulty_line(report: Report, *, fix: bool, full: bool, with_title: bool) -> str:
    from grader.formats import text

    if not report.location:
        is_sought = fix and any(case.failed for case in report.cases)
        where = f"{one_line(report.title or '')}: " if with_title else ""
        return f"\n  {where}No small change was found that passes every shown case.\n" * is_sought
    shown = report.for_learner(with_edit=fix or full)
    page = text.render_location(shown, common.console().width, with_title=with_title)
    if not (fix or full):
        page.append("\n  To see the change, add --fix.", "dim")
    return f"{_styled(page)}\n"


def _styled(page: "Text") -> str:
    console = common.console()
    with console.capture() as captured:
        console.print(page, soft_wrap=True, end="")
    return captured.get()


def _watch(
    judge: "Judge",
    file: Path,
    grade: Callable[[Submission], list[Report]],
    lines: Callable[[Submission, list[Report]], Iterator[str]],
    show: Callable[[list[Report]], None],
) -> None:
    """Until Ctrl-C."""

    def to_show(source: Submission) -> Iterator[Callable[[], None]]:
        graded = grade(source)
        yield click.clear  # on a terminal alone
        yield partial(show, graded)
        for line in lines(source, graded):
            yield partial(print, line, end="", flush=True)
        for report in graded:
            if report.problem and report.verdict is not Verdict.JE:
                judge.prepare(report.problem)
        watching = f"Watching {one_line(str(file))}. Save it to grade again, or press Ctrl-C."
        yield partial(click.secho, f"\n[{time.strftime('%X')}] {watching}\n", dim=True, err=True)

    for step in on_each_save(file, to_show):
        step()


def _suggest_own_pack(judge: "Judge") -> None:
    """Never taken unasked: a pack is trusted, and this folder may be a stranger's."""
    if common.is_pack(Path()) and Path.cwd() != judge.pack.root:
        click.echo("\n  This folder is a pack. To grade against it, add `--pack .`")


def _check_exists(file: Path) -> None:
    if not file.exists():
        root = click.get_current_context().find_root().command
        commands = list(root.commands) if isinstance(root, click.Group) else []
        near = get_close_matches(str(file), commands, n=1)
        near = [one_line(f"{file}.py")] if Path(f"{file}.py").is_file() else near
        advice = f" Did you mean `grade {near[0]}`?" if near else ""
        raise click.UsageError(f"There is no file called {one_line(str(file))}.{advice}")
