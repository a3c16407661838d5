"""Every problem, right and wrong, through the command, `Judge` and HTTP. Prints the worst waits.

The command starts cold each time, and goes on to look for the faulty line. `Judge` and the service
stay open, and are timed on a problem's first grades and again once it is loaded.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import click

from benchmarks.common import GRADE, ROOT, import_torch, seconds, serving, wrong_texts
from grader import Judge

Accepts = Callable[[str, str], bool]  # takes a slug and a source


def by_command(folder: Path, slug: str, source: str) -> bool:
    (file := folder / "submission.py").write_text(source, encoding="utf-8")
    return not subprocess.run([GRADE, file, "--problem", slug], capture_output=True).returncode


def by_judge(judge: Judge, slug: str, source: str) -> bool:
    return judge.grade(source, slug).verdict == "AC"


def by_http(port: int, slug: str, source: str) -> bool:
    body = json.dumps({"source": source, "problem": slug})
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", "/v1/grade", body, {"Content-Type": "application/json"})
        return bool(json.load(connection.getresponse())["verdict"] == "AC")


def check(accepts: Accepts, slug: str, source: str, *, is_right: bool) -> None:
    if accepts(slug, source) != is_right:
        sys.exit(f"{slug} gave a wrong verdict.")


@click.command()
@click.argument("slugs", nargs=-1)
@click.option("--worst", default=3, help="How many problems to list for each kind of wait.")
def main(slugs: tuple[str, ...], worst: int) -> None:
    """Time the problems in SLUGS, or all of them."""
    waits: defaultdict[str, dict[str, float]] = defaultdict(dict)
    imports = []
    with Judge() as judge, serving() as port, tempfile.TemporaryDirectory() as folder:
        interfaces: dict[str, Accepts] = {
            "command": partial(by_command, Path(folder)),
            "Judge, first": partial(by_judge, judge),
            "Judge, again": partial(by_judge, judge),
            "HTTP, first": partial(by_http, port),
            "HTTP, again": partial(by_http, port),
        }
        for number, slug in enumerate(slugs or [each.slug for each in judge.pack.listings]):
            if number % 4 == 0:
                imports.append(import_torch())
            right = (ROOT / "solutions" / slug / "reference.py").read_text(encoding="utf-8")
            wrong = next(iter(wrong_texts(slug).values()))
            for name, accepts in interfaces.items():
                for kind, source in (("right", right), ("wrong", wrong)):
                    work = partial(check, accepts, slug, source, is_right=kind == "right")
                    waits[f"{name}, {kind}"][slug] = seconds(work)

    base = statistics.median(imports)
    print(f"In multiples of `import torch` ({base:.2f} s): the median, and then the worst.")
    for name, times in waits.items():
        slowest = sorted(times, key=times.__getitem__, reverse=True)[:worst]
        listed = ", ".join(f"{slug} {times[slug] / base:.2f}" for slug in slowest)
        print(f"{name:<22}{statistics.median(times.values()) / base:5.2f}   {listed}")


if __name__ == "__main__":
    main()
