"""The commands for authors: `grade new`, `grade cases`, `grade verify` and `grade stress`."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.formats.escaping import escape_controls, one_line
from grader.frontends.cli import common
from grader.frontends.cli.common import Exit
from grader.model.report import Verdict

if TYPE_CHECKING:
    from grader.authoring.from_file.draft import CreatedProblem
    from grader.judge import Judge

_PROGRESS_SECONDS = 0.2  # between updates of the step that `grade verify` shows


def _judge(pack: Path | None, seed: int | None = None) -> "Judge":
    """Return a judge for `pack`. Without one, the working folder is used if it is a pack."""
    from grader.judge import Judge

    if pack is None and common.is_pack(Path()):
        pack = Path()
    return Judge(pack, seed=seed, sandbox="auto")


_slugs_argument = click.argument("slugs", nargs=-1, metavar="[SLUG]...")
_track_option = click.option("--track", metavar="NAME", help="Every step of this track, too.")


def _chosen_slugs(judge: "Judge", slugs: tuple[str, ...], track: str | None) -> list[str]:
    """Return these slugs and the track's, without repeats, or all the pack's if none is given."""
    for slug in slugs:
        judge.pack.require(slug)
    if not judge.pack.slugs:
        raise click.UsageError("The pack has no problems. `grade new SLUG` makes one.")
    steps = [] if track is None else judge.pack.steps(track)
    return list(dict.fromkeys([*slugs, *steps])) or judge.pack.slugs


@contextmanager
def _progress(subject: str) -> Iterator[Callable[[str], None]]:
    """Show a spinner on a terminal, and give a function that sets the step shown beside it."""
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = common.console(stderr=True)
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


def _write_cases(judge: "Judge", slug: str) -> None:
    """Regenerate a problem's cases.json, and print what was done."""
    from grader.authoring.cases import regenerate, write

    problem = judge.pack.problem(slug)
    with _progress(slug):
        written = regenerate(judge, problem)
    by_hand = f" ({written.by_hand} added by hand)" if written.by_hand else ""
    state = "written" if write(problem, written) else "unchanged"
    click.echo(one_line(f"{problem.cases.name}: {len(written.cases)} cases{by_hand}, {state}"))
    if written.dropped:
        click.echo(one_line(f"  Dropped, as no longer allowed: {', '.join(written.dropped)}"))


def _make_from_file(reference: Path, pack: Path, slug: str) -> "CreatedProblem":
    """Make a problem of the function or module in the file `reference`, for `grade new --from`."""
    from grader.authoring.from_file.annotations import Unreadable
    from grader.authoring.from_file.draft import make
    from grader.authoring.from_file.signature import decoded
    from grader.model.errors import PackError
    from grader.runner.launch import CAN_FORK
    from grader.runner.pool import Pool

    try:
        text = decoded(reference)
        pool = Pool(pack.resolve(), "auto", spawn=not CAN_FORK)
        with closing(pool), _progress(slug) as progress:
            return make(pack, slug, text, pool, progress)
    except Unreadable as error:
        place = f"{reference}, line {error.line}" if error.line else reference
        raise click.ClickException(one_line(f"{place}: {error}")) from None
    except PackError as error:
        cause = f"No problem was made of {reference}.\n{error.in_full()}"
        raise click.ClickException(escape_controls(cause)) from None


def _print_proof_and_constraints(made: "CreatedProblem") -> None:
    from grader.authoring.verify import SEEDS
    from grader.frontends.cli.proof import render

    click.echo()
    common.print_trimmed(*render(made.proof, SEEDS))
    if made.constraints:
        click.echo("Check these constraints, which are guesses. They are in rules.py:")
        click.echo("".join(f"  {one_line(each)}\n" for each in made.constraints))


@click.command()
@click.argument("slug")
@click.option(
    "--pack",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    metavar="DIR",
    help="The pack to add it to, which is made if need be. This folder unless given.",
)
@click.option(
    "--from",
    "reference",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Make it from this function or module, which has jaxtyping annotations and a docstring.",
)
def new(slug: str, pack: Path, reference: Path | None) -> None:
    """Make a working problem: from your own function, or a small one to edit."""
    from grader.authoring.new import SLUG, scaffold

    if not SLUG.fullmatch(slug):
        raise click.UsageError("A slug is lower-case words joined by hyphens, such as layer-norm.")
    try:
        made = _make_from_file(reference, pack, slug) if reference else None
        written = made.files if made else scaffold(pack, slug)
    except FileExistsError as error:
        raise click.ClickException(one_line(str(error))) from None
    for path in written:
        click.echo(path.relative_to(pack).as_posix())
    if made:
        _print_proof_and_constraints(made)
    else:
        with _judge(pack) as judge:
            _write_cases(judge, slug)
    where = f"{slug} --pack {shlex.quote(str(pack))}"
    click.echo(one_line(f"Edit these, then run `grade cases {where}` and `grade verify {where}`."))
    if made and made.proof.faults:
        sys.exit(Exit.NOT_ACCEPTED)


@click.command()
@_slugs_argument
@_track_option
@common.pack_option
def cases(slugs: tuple[str, ...], track: str | None, pack: Path | None) -> None:
    """Write cases.json from the generator and the reference."""
    with _judge(pack) as judge:
        for each in _chosen_slugs(judge, slugs, track):
            _write_cases(judge, each)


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
@click.option(
    "--effort",
    type=click.IntRange(0, 100),
    default=1,
    show_default=True,
    metavar="N",
    help="How hard to attack the cases. 0 leaves the attack out.",
)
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
    with ThreadPoolExecutor(jobs) as threads, _judge(pack) as judge:
        chosen = _chosen_slugs(judge, slugs, track)
        futures = [(slug, threads.submit(prove_one, slug)) for slug in chosen]
        for slug, future in futures:
            with _progress(slug) as progress:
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
    with _judge(pack, seed) as judge:
        first = judge.grade(source, problem, examples=True)
        if first.problem is None or not any(case.verdict for case in first.cases):
            click.echo(
                escape_controls(f"{first.verdict.words}: {first.message}\n{first.detail}".strip()),
                err=True,
            )
            sys.exit(Exit.JUDGE_ERROR if first.verdict is Verdict.JE else Exit.NOT_ACCEPTED)
        found = judge.pack.problem(first.problem)
        with _progress(found.slug) as progress:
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


COMMANDS = [new, cases, verify, stress]
