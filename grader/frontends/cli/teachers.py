"""The commands for teachers: `grade batch` and `grade export`. `grade class` is in `classes.py`."""

import io
import json
import secrets
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.formats.escaping import one_line
from grader.frontends.cli import bulk, common, repeats
from grader.frontends.cli.classes import grade_class
from grader.frontends.cli.common import Exit
from grader.model.report import Verdict

if TYPE_CHECKING:
    from grader.pack import Pack
    from grader.pack.problem import Problem

# Gradescope's name for each choice of --withhold.
_VISIBILITIES = {"until-due": "after_due_date", "until-published": "after_published"}


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@common.problem_option
@common.track_option
@common.pack_option
@click.option(
    "--format", "form", type=click.Choice(["jsonl", "csv"]), default="jsonl", help="The output."
)
@click.option(
    "--feedback",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write each learner's view to a text file in this folder.",
)
@click.option("--locate", is_flag=True, help="Show the faulty line, for up to 3 s of CPU each.")
@common.bulk_jobs_option
@common.full_option
@common.seed_option
@common.time_limit_option
@common.no_sandbox_option
def batch(
    source: Path,
    problem: str | None,
    track: str | None,
    pack: Path | None,
    form: str,
    feedback: Path | None,
    locate: bool,
    jobs: int,
    full: bool,
    seed: int | None,
    time_limit: float | None,
    no_sandbox: bool,
) -> None:
    """Grade independent files: a folder, a zip or a JSONL file.

    Writes one row for each file and problem as it is finished, and a summary to stderr. Each line
    of a JSONL file has an "id", a "source" and, if it needs one, a "problem".
    """
    from grader.frontends.batch import rows
    from grader.frontends.batch.feedback import Feedback
    from grader.frontends.batch.files import read_source
    from grader.frontends.batch.run import BatchResult, grade_all
    from grader.frontends.batch.summary import Summary
    from grader.judge import Judge
    from grader.pack import Pack

    whole = Pack(pack)
    common.refuse_problem_with_track(problem, track)
    if problem:
        whole.problem(problem)  # An unknown or faulty problem is refused before any grading.
    slugs = whole.steps(track) if track else [problem or None]
    if feedback and feedback.resolve() == source.resolve():
        raise click.UsageError("--feedback needs a folder other than SOURCE.")
    total = _count_items(source, feedback)
    pages = Feedback(feedback) if feedback else None
    summary = Summary()
    line = rows.csv_line if form == "csv" else rows.json_line
    unwritten: list[str] = []  # a message for each feedback file that could not be written
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")

    def record(result: BatchResult) -> None:
        try:
            page = pages.write(result) if pages else None
        except (OSError, UnicodeError) as error:  # This host may be unable to encode the name.
            page = None
            unwritten.append(one_line(f"No feedback was written for {result.id}: {error}"))
        sys.stdout.write(rows.render(result, page, line, full=full))
        sys.stdout.flush()
        summary.add(result)
        advance(1)

    with Judge(
        pack, seed=seed, time_limit=time_limit, sandbox="off" if no_sandbox else "require"
    ) as judge:
        if judge.isolation == "user":
            bulk.refuse_if_exposed(source)
        _tell_seed(judge.seed)
        if form == "csv":
            sys.stdout.write(rows.csv_header())
        try:
            with bulk.progress(total) as advance:
                entries = read_source(source, feedback)
                jobs = min(jobs, total)
                is_shown = full or bool(pages)  # whether any output shows the cases' values
                grade_all(judge, entries, slugs, jobs, record, locate=locate, with_values=is_shown)
        finally:
            click.echo("\n".join([summary.render(total), *unwritten]), err=True)
    if not summary.verdicts:
        raise click.UsageError(f"Nothing in {one_line(str(source))} could be graded.")
    sys.exit(Exit.JUDGE_ERROR if summary.verdicts[Verdict.JE] or unwritten else Exit.DONE)


def _count_items(source: Path, feedback: Path | None) -> int:
    """Return the number of items in a batch.

    This first pass also refuses a source that is empty or over the limits, before any grading.
    """
    from grader.frontends.batch.files import read_source
    from grader.frontends.files.archive import BadSource

    try:
        total = sum(1 for _ in read_source(source, feedback, names_only=True))
    except BadSource as error:
        raise click.UsageError(one_line(f"{source}: {error}")) from None
    if not total:
        raise click.UsageError(f"{one_line(str(source))} holds nothing to grade.")
    return total


def _to_export(pack: "Pack", problem: str | None, track: str | None) -> list["Problem"]:
    """Return the problems that --problem or --track names, or else all of the pack's.

    Each is loaded by its slug, because `pack.problems` would silently leave out a faulty one.
    """
    common.refuse_problem_with_track(problem, track)
    if track:
        slugs = pack.steps(track)
    elif problem:
        slugs = [problem]
    else:
        slugs = pack.slugs
    return [pack.problem(slug) for slug in slugs]


def _refuse_if_faulty(pack: "Pack", problems: list["Problem"], seed: int | None = None) -> None:
    """Prepare each problem's cases, so that a faulty pack fails before it reaches any student."""
    from grader.judge import Judge

    with Judge(pack.root, seed=seed, sandbox="auto") as judge:
        for problem in problems:
            judge.suite(problem.slug)


def _tell_seed(seed: int) -> None:
    click.echo(f"Seed: {seed}. Keep it from students; --seed repeats these grades.", err=True)


@click.group(cls=repeats.NoRepeatsGroup)
def export() -> None:
    """Write a Gradescope autograder, a pack for students, or prompts for a language model."""


@export.command()
@common.problem_option
@common.track_option
@common.pack_option
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="autograder.zip",
    show_default=True,
    metavar="FILE",
    help="The zip to write.",
)
@click.option(
    "--memory",
    type=click.IntRange(min=768),
    default=768,
    show_default=True,
    metavar="MB",
    help="The memory of the container, as set on Gradescope.",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 40),
    default=10,
    show_default=True,
    metavar="MINUTES",
    help="The autograder's timeout, as set on Gradescope.",
)
@click.option(
    "--withhold",
    type=click.Choice(list(_VISIBILITIES)),
    help="Keep the hidden groups' results, and the total, from students until then.",
)
@common.seed_option
@common.time_limit_option
def gradescope(
    problem: str | None,
    track: str | None,
    pack: Path | None,
    output: Path,
    memory: int,
    timeout: int,
    withhold: str | None,
    seed: int | None,
    time_limit: float | None,
) -> None:
    """Write the zip to upload to Gradescope, for a problem or a track."""
    from grader.frontends.export.gradescope import write_autograder
    from grader.frontends.export.schedule import minutes_needed
    from grader.frontends.export.settings import Settings, submission_memory_limit
    from grader.pack import Pack

    whole = Pack(pack)
    problems = _to_export(whole, problem, track)
    if not (problem or track) and len(problems) != 1:
        raise click.UsageError("Say what the assignment is, with --problem or --track.")
    seed = secrets.randbits(common.SEED_BITS) if seed is None else seed
    memory_limit = submission_memory_limit(memory)
    _refuse_if_faulty(whole, problems, seed)
    slugs = [each.slug for each in problems]
    until = _VISIBILITIES.get(withhold or "")
    write_autograder(
        output, whole, Settings(slugs, seed, memory_limit, time_limit, 60 * timeout, until)
    )
    _tell_seed(seed)
    points = sum(each.points for each in problems)
    click.echo(one_line(f"Wrote {output}, worth {points:g} points. It holds the answers."))
    click.echo(f"On Gradescope it needs 0.5 CPU, {memory} MB and a timeout of {timeout} minutes.")
    if (needed := minutes_needed(problems, time_limit, passes=2 if until else 1)) > timeout:
        click.echo(
            f"Slow files may be stopped short of their time limits, which take {needed} minutes on "
            "0.5 CPU. Raise the timeout there and with --timeout, or give it more CPU."
        )
    if any(each.limits.memory_mib > memory_limit for each in problems):
        click.echo(f"To fit in {memory} MB, a submission may use at most {memory_limit} MiB.")


@export.command()
@click.option("--problem", metavar="SLUG", help="This problem alone.")
@click.option("--track", metavar="NAME", help="This track alone.")
@common.pack_option
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="student-pack",
    show_default=True,
    metavar="DIR",
    help="The folder to write, which must be new or empty.",
)
@click.option(
    "--with-rules", is_flag=True, help="Include rules.py. Read it first: it may give answers away."
)
def student(
    problem: str | None, track: str | None, pack: Path | None, output: Path, with_rules: bool
) -> None:
    """Write a pack that students can check themselves with: shown cases only."""
    from grader.frontends.export.student import write_student_pack
    from grader.pack import Pack

    whole = Pack(pack)
    problems = _to_export(whole, problem, track)
    if not problems:
        raise click.UsageError("The pack has no problems.")
    # Files already in the folder could hold answers, and would be handed out with the pack.
    if output.exists() and any(output.iterdir()):
        raise click.UsageError(f"{one_line(str(output))} is not empty, and was left as it is.")
    _refuse_if_faulty(whole, problems)
    write_student_pack(output, problems, with_rules=with_rules)
    skeletons = dict.fromkeys(each.skeleton.folder for each in problems if each.skeleton)
    check = f"grade {'FOLDER' if skeletons else 'FILE'} --pack {shlex.quote(str(output))}"
    click.echo(one_line(f"Wrote {output}. Students check their work with `{check}`."))
    for folder in skeletons:
        click.echo(one_line(f"They work in a copy of {output / folder}."))
    if not with_rules and any(each.rules.exists() for each in problems):
        click.echo("rules.py was left out, and so is the problem's own check. See --with-rules.")
        if unjudged := [each.slug for each in problems if not each.compares_values]:
            click.echo(one_line(f"Without it, this pack cannot judge {', '.join(unjudged)}."))


@export.command()
@click.option("--problem", metavar="SLUG", help="This problem alone.")
@click.option("--track", metavar="NAME", help="This track alone.")
@common.pack_option
@click.option("--chat", is_flag=True, help="Write each prompt as a list of chat messages.")
def prompts(problem: str | None, track: str | None, pack: Path | None, chat: bool) -> None:
    """Write a dataset to stdout: a line of JSON for each problem, with `prompt` and `problem`."""
    from grader.frontends.completions.prompts import can_be_prompted, prompt_for
    from grader.pack import Pack

    for each in _to_export(Pack(pack), problem, track):
        if not can_be_prompted(each):
            click.echo(one_line(f"{each.slug} is left out, as it needs an upload."), err=True)
            continue
        text = prompt_for(each)
        prompt = [{"role": "user", "content": text}] if chat else text
        click.echo(json.dumps({"prompt": prompt, "problem": each.slug}))


COMMANDS: list[click.Command] = [grade_class, batch, export]
