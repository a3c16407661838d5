"""How often a wrong solution of a pack gets a line, on what basis, and how long that takes.

python -m benchmarks.faulty_line [SLUG...] [-v] [--every N]
"""

import statistics
import time
from collections import Counter
from pathlib import Path

import click
import psutil

from grader import Judge
from grader.formats import text
from grader.pack.mistakes import wrong_solutions


def cpu_seconds() -> float:
    """Of this process and all below it, living or not."""
    time.sleep(0.05)  # for the last child to be reaped
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(each.cpu_times()[:4]) for each in family if each.is_running())


@click.command()
@click.argument("slugs", nargs=-1)
@click.option("-v", "verbose", is_flag=True, help="Show each file's line and edit.")
@click.option("--every", default=1, help="Take only every so many files.")
@click.option("--pack", type=click.Path(path_type=Path))
def main(slugs: tuple[str, ...], verbose: bool, every: int, pack: Path | None) -> None:
    seconds, bases = [], Counter[str]()
    with Judge(pack, seed=0) as judge:
        problems = map(judge.pack.problem, slugs or judge.pack.slugs)
        forms = [(problem.slug, form) for problem in problems for form in wrong_solutions(problem)]
        for slug, form in forms[::every]:
            report = judge.grade_on(judge.suite(slug), form.text, diagnose=False)
            before = cpu_seconds()
            report = judge.locate(form.text, report)
            seconds.append(cpu_seconds() - before)
            bases[report.location.basis if report.location else "no line"] += 1
            if verbose:
                click.echo(f"{slug}, {form.name}: {seconds[-1]:.2f} s {report.detail}")
                click.echo(text.render_location(report).plain)
    click.echo(", ".join(f"{basis}: {count}" for basis, count in bases.most_common()))
    click.echo(f"CPU: median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s.")


if __name__ == "__main__":
    main()
