"""What the benchmarks share. Each compares things that it times in turns, within one run."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from grader.pack.mistakes import wrong_solutions
from grader.pack.problem import load_problem

ROOT = Path(__file__).parents[1]
GRADE = str(Path(sys.executable).with_name("grade"))
SOLUTIONS = ROOT / "solutions/sgns-step"
RIGHT = SOLUTIONS / "reference.py"
WRONG = SOLUTIONS / "wrong/repeats-overwritten.py"
CASES = ROOT / "testcases/sgns-step/cases.json"


def wrong_texts(slug: str = "sgns-step") -> dict[str, str]:
    """Each wrong solution of a bundled problem, by a name such as "lr-ignored, form 2"."""
    return {form.name: form.text for form in wrong_solutions(load_problem(ROOT, slug))}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run(*command: str | Path, status: int = 0) -> float:
    """The seconds that a command takes."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def run_with_memory(*command: str | Path, output: IO[bytes] | None = None) -> tuple[float, float]:
    """The seconds that a command takes, and its own peak memory in MiB."""
    start, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    process = psutil.Popen(list(map(str, command)), stdout=output or quiet, stderr=quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    return time.perf_counter() - start, peak / 2**20


@contextmanager
def serving(*options: str, token: str = "") -> Iterator[int]:
    """Run `grade serve` with these options, and give its port."""
    env = os.environ | ({"TENSORGRADE_TOKEN": token} if token else {})
    command = [GRADE, "serve", "--port=0", *options]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as service:
        try:
            assert service.stdout
            if not (port := re.search(r"127\.0\.0\.1:(\d+)", service.stdout.readline())):
                sys.exit("The service did not start.")
            yield int(port[1])
        finally:
            service.terminate()


def import_torch() -> float:
    return run(sys.executable, "-c", "import torch")


def compare(rounds: int, timers: Mapping[str, Callable[[], float]]) -> None:
    """Print each one's median, and its ratio to the first's. One round before those warms up."""
    samples = [[timer() for timer in timers.values()] for _ in range(rounds + 1)][1:]
    medians = [statistics.median(column) for column in zip(*samples, strict=True)]
    for name, median in zip(timers, medians, strict=True):
        print(f"{name:<44}{median * 1000:9.1f} ms{median / medians[0]:8.2f}x")
