"""What runs inside Gradescope's container: this module, with `grade|check DIR`."""

import json
import os
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from grader.formats import gradescope
from grader.frontends.export import settings
from grader.frontends.export.schedule import GRADING_SHARE, Schedule
from grader.frontends.files import submissions
from grader.judge import Judge
from grader.model.errors import GraderError
from grader.model.files import write_atomically
from grader.model.report import Report, Verdict
from grader.pack import Pack
from grader.pack.problem import Problem
from grader.runner.pool import Sandbox

_LAST_MOMENT = 0.95  # of the timeout


def grade(root: Path) -> None:
    """A run that Gradescope stops scores 0, so this ends first, whatever holds it up."""
    chosen = _settings(root)
    last_resort = threading.Timer(_LAST_MOMENT * chosen.timeout, os._exit, [0])
    last_resort.start()
    try:
        _grade(root, chosen)
    except GraderError as error:
        _write(root, [Report(verdict=Verdict.JE, message=str(error), detail=error.detail)])
    finally:
        last_resort.cancel()


def _grade(root: Path, chosen: settings.Settings) -> None:
    deadline = time.monotonic() + GRADING_SHARE * chosen.timeout
    with (
        _judge(root, chosen, "require") as judge,
        submissions.opened(root / "submission") as submission,
    ):
        schedule = Schedule(judge, submission, _problems(root, chosen), chosen.time_limit)
        schedule.search(deadline)
        shown = None
        if chosen.withhold:  # first, so that not even the time left for it tells of a hidden case
            for shown in schedule.standings((time.monotonic() + deadline) / 2, shown_only=True):
                _write(root, shown, (shown, chosen.withhold))
        for reports in schedule.standings(deadline):
            _write(root, reports, (shown, chosen.withhold) if shown and chosen.withhold else None)


def _write(
    root: Path, reports: Sequence[Report], withheld: tuple[Sequence[Report], str] | None = None
) -> None:
    """withheld: the reports on the shown cases alone, and when the others may be seen."""
    for report in reports:
        if report.verdict is Verdict.JE:  # only the staff see what is printed
            print(f"{report.message}\n{report.detail}", file=sys.stderr)
    seen = [report.for_learner() for report in reports]
    if withheld:
        shown, until = withheld
        results = gradescope.render_withheld(seen, [each.for_learner() for each in shown], until)
    else:
        results = gradescope.render(seen)
    write_atomically(root / "results/results.json", results.encode())


def check(root: Path) -> None:
    """Fail the image's build, where the teacher is watching, unless each reference is accepted."""
    chosen = _settings(root)
    with _judge(root, chosen, "auto") as judge:  # an image may be built on another kind of host
        for problem in _problems(root, chosen):
            if not problem.reference.exists():
                judge.suite(problem.slug)
                continue
            report = judge.grade(
                judge.load(problem.slug).oracle.solution("reference.py", problem.reference.text()),
                problem.slug,
            )
            print(f"{problem.reference.name}: {report.verdict.words} ({report.isolation})")
            if report.verdict is not Verdict.AC:
                sys.exit(f"{report.message}\n{report.detail}")


def _settings(root: Path) -> settings.Settings:
    return settings.Settings(**json.loads((root / "source" / settings.FILE).read_bytes()))


def _problems(root: Path, chosen: settings.Settings) -> list[Problem]:
    return list(map(Pack(root / "source/pack").problem, chosen.problems))


def _judge(root: Path, chosen: settings.Settings, sandbox: Sandbox) -> Judge:
    return Judge(
        root / "source/pack",
        seed=chosen.seed,
        time_limit=chosen.time_limit,
        memory_limit=chosen.memory_limit,
        sandbox=sandbox,
    )


if __name__ == "__main__":
    {"grade": grade, "check": check}[sys.argv[1]](Path(sys.argv[2]))
