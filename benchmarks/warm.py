"""A warm grade, against a bare fork. Grades follow each other at once, with no idle time."""

import random
import subprocess
import sys
from collections.abc import Callable
from functools import partial

from benchmarks.common import RIGHT, ROOT, WRONG, compare, seconds
from grader import Judge

IN_A_ROW = 20


def each_of_many(work: Callable[[], object]) -> Callable[[], float]:
    return lambda: sum(seconds(work) for _ in range(IN_A_ROW)) / IN_A_ROW


def unseen() -> str:
    """A right file whose last bits are its own, so that no mark of an earlier answer serves."""
    nudge = f"    lr *= 1 + {random.uniform(-1e-13, 1e-13)}\n"
    return RIGHT.read_text().replace("    v, u_pos", f"{nudge}    v, u_pos")


def grade(judge: Judge, source: str, verdict: str) -> None:
    if (report := judge.grade(source)).verdict != verdict:
        sys.exit(report.message)


def main() -> None:
    command = [sys.executable, "-m", "benchmarks.bare_fork"]
    with (
        subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bare,
        Judge() as judge,
        Judge(seed=judge.seed, sandbox="off") as unconfined,
    ):

        def fork() -> None:
            assert bare.stdin and bare.stdout
            bare.stdin.write(b"\n")
            bare.stdin.flush()
            bare.stdout.readline()

        judge.prepare("sgns-step")
        right, wrong = RIGHT.read_text(), WRONG.read_text()
        works: dict[str, Callable[[], object]] = {
            "a bare fork, 60 small cases": fork,
            "a right file": partial(grade, judge, right, "AC"),
            "a right file, its numbers all new": lambda: grade(judge, unseen(), "AC"),
            "a right file, no sandbox": partial(grade, unconfined, right, "AC"),
            "a wrong file, its mistake named": partial(grade, judge, wrong, "WA"),
        }
        compare(11, {name: each_of_many(work) for name, work in works.items()})


if __name__ == "__main__":
    main()
