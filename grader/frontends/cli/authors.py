"""The commands for authors: `grade cases`, `grade verify` and `grade stress`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.formats.escaping import escape_controls, one_line
from grader.frontends.cli import common
from grader.frontends.cli.common import Exit
from grader.model.errors import PackError
from grader.model.report import Verdict

if TYPE_CHECKING:
    from grader.judge import Judge

_PROGRESS_SECONDS = 0.2  # between updates of the step that `grade verify` shows


def judge_of(pack: Path | None, seed: int | None = None) -> "Judge":
    """Return a judge for `pack`. Without one, the working folder is used if it is a pack."""
    from grader.judge import Judge

    if pack is None and common.is_pack(Path()):
        pack = Path()
    return Judge(pack, seed=seed, sandbox="auto")


_slugs_argument = click.argument("slugs", nargs=-1, metavar="[SLUG]...")
_track_option = click.option("--track", metavar="NAME", help="Every step of this track, too.")
effort_option = click.option(
    "--effort",
    type=click.IntRange(0, 100),
    default=1,
    show_default=True,
    metavar="N",
    help="How hard to attack the cases. 0 leaves the attack out.",
)


def _chosen_slugs(judge: "Judge", slugs: tuple[str, ...], track: str | None) -> list[str]:
    """Return these slugs and the track's, without repeats, or all the pack's if none is given."""
    for slug in slugs:
        judge.pack.require(slug)
    if not judge.pack.slugs:
        raise click.UsageError("The pack has no problems. `grade new SLUG` makes one.")
    steps = [] if track is None else judge.pack.steps(track)
    return list(dict.fromkeys([*slugs, *steps])) or judge.pack.slugs


@contextmanager
def progress_of(subject: str, *, when_piped: bool = False) -> Iterator[Callable[[str], None]]:
    """Show a spinner on a terminal, and give a function that sets the step shown beside it.

    when_piped: where there is no terminal, print a line for each new step.
    """
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = common.console(stderr=True)
    if when_piped and not console.is_terminal:
        yield cache(lambda step: click.echo(one_line(f"{subject}: {step}"), err=True))
        return
    columns = (
        SpinnerColumn("line"),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(one_line(subject))
        yield lambda step: bar.update(task, description=one_line(f"{subject}: {step}"))


def write_cases(judge: "Judge", slug: str) -> None:
    """Regenerate a problem's cases.json, and print what was done."""
    from grader.authoring.cases import regenerate, write

    problem = judge.pack.problem(slug)
    with progress_of(slug):
        written = regenerate(judge, problem)
    by_hand = f" ({written.by_hand} added by hand)" if written.by_hand else ""
    state = "written" if write(problem, written) else "unchanged"
    click.echo(one_line(f"{problem.cases.name}: {len(written.cases)} cases{by_hand}, {state}"))
    if written.dropped:
        click.echo(one_line(f"  Dropped, as no longer allowed: {', '.join(written.dropped)}"))


@click.command()
@_slugs_argument
@_track_option
@common.pack_option
def cases(slugs: tuple[str, ...], track: str | None, pack: Path | None) -> None:
    """Write cases.json from the generator and the reference."""
    has_failed = False
    with judge_of(pack) as judge:
        for each in _chosen_slugs(judge, slugs, track):
            try:
                write_cases(judge, each)
            except PackError as error:  # The other problems' cases can still be written.
                common.print_error(error.in_full())
                has_failed = True
    if has_failed:
        sys.exit(Exit.JUDGE_ERROR)


@click.command()
@_slugs_argument
@_track_option
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=5,
    show_default=True,
    metavar="N",
    help="How many seeds each right solution must pass.",
)
@effort_option
@click.option("--add", is_flag=True, help="Add inputs that catch surviving mutants to cases.json.")
@common.jobs_option
@common.pack_option
def verify(
    slugs: tuple[str, ...],
    track: str | None,
    seeds: int,
    effort: int,
    add: bool,
    jobs: int,
    pack: Path | None,
) -> None:
    """Prove these problems, or every problem of the pack."""
    from concurrent.futures import ThreadPoolExecutor, wait

    from grader.authoring.attack.surviving_mutants import store_killing_cases
    from grader.authoring.verify import Proof
    from grader.authoring.verify import verify as prove
    from grader.frontends.cli.proof import render

    steps: dict[str, str] = {}  # the step that each problem's proof has reached, by slug

    def prove_one(slug: str) -> Proof:
        return prove(judge, slug, range(1, seeds + 1), partial(steps.__setitem__, slug), effort)

    unproved = []
    # The judge is closed before the threads are joined, so that Ctrl-C ends their work.
    with ThreadPoolExecutor(jobs) as threads, judge_of(pack) as judge:
        chosen = _chosen_slugs(judge, slugs, track)
        futures = [(slug, threads.submit(prove_one, slug)) for slug in chosen]
        for slug, future in futures:
            with progress_of(slug) as progress:
                while not wait([future], timeout=_PROGRESS_SECONDS).done:
                    progress(steps.get(slug, "starting"))
            proof = future.result()
            common.print_trimmed(*render(proof, seeds))
            if proof.faults:
                unproved.append(slug)
            if add and proof.attack and (gaps := proof.attack.gaps):
                problem = judge.pack.problem(slug)
                store_killing_cases(problem, gaps)
                click.echo(one_line(f"{problem.cases.name}: {len(gaps)} added. Verify again."))
    if unproved and len(chosen) > 1:
        click.echo(one_line(f"Not proved: {', '.join(unproved)}"))
    sys.exit(Exit.NOT_ACCEPTED if unproved else Exit.DONE)


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@common.problem_option
@click.option(
    "--budget", type=common.Seconds(), default=10, show_default=True, help="How long to search."
)
# This seed is never read from the environment. That may hold a course's seed, and the case that is
# printed would then be one of the course's hidden cases.
@common.seed_setting(envvar=None, help="The first seed to draw with. Random unless given.")
@common.pack_option
def stress(
    file: Path, problem: str | None, budget: float, seed: int | None, pack: Path | None
) -> None:
    """Search for a case on which FILE and the reference disagree.

    Prints the smallest one found, ready for cases.json, and exits 1.
    """
    from grader.authoring.cases import entry_for, layout
    from grader.authoring.stress import stress as search_for_case

    source = common.read_submission(file)
    with judge_of(pack, seed) as judge:
        first = judge.grade(source, problem, examples=True)
        if first.problem is None or not any(case.verdict for case in first.cases):
            click.echo(
                escape_controls(f"{first.verdict.words}: {first.message}\n{first.detail}".strip()),
                err=True,
            )
            sys.exit(Exit.JUDGE_ERROR if first.verdict is Verdict.JE else Exit.NOT_ACCEPTED)
        found = judge.pack.problem(first.problem)
        with progress_of(found.slug) as progress:
            search = search_for_case(judge, found, source, budget, progress)
    if search.case is None:
        click.echo(f"No disagreement in {search.tried} cases (seed {judge.seed}).", err=True)
        return
    click.echo(
        escape_controls(f"A disagreement, in {search.tried} cases: {search.message}"), err=True
    )
    click.echo(one_line(f'To keep it, add this to "cases" in {found.cases.name}:'), err=True)
    click.echo(layout(entry_for(search.case)))
    sys.exit(Exit.NOT_ACCEPTED)


COMMANDS = [cases, verify, stress]
