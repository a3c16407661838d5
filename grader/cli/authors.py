"""`grade cases`."""

from pathlib import Path

import click

from grader.cli import common


@click.command()
@click.argument("slug", required=False)
@common.pack_option
def cases(slug: str | None, pack: Path | None) -> None:
    """Write cases.json from the generator and the reference."""
    from grader.authoring.cases import regenerate, write
    from grader.judge import Judge

    with Judge(pack, sandbox="auto") as judge:
        for problem in [judge.pack.problem(slug)] if slug else judge.pack.problems:
            written = regenerate(judge, problem)
            state = "written" if write(problem, written) else "unchanged"
            click.echo(f"{problem.cases.name}: {len(written.cases)} cases, {state}")


COMMANDS = [cases]
