"""The program that runs in Gradescope's container. Its arguments are `grade DIR` or `check DIR`.

DIR, called `root` below, is Gradescope's `/autograder`. It holds the unpacked export in `source/`,
the student's files in `submission/`, and the output in `results/`.
"""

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

# The fraction of Gradescope's timeout at which the process exits, whatever it is doing. It must be
# above GRADING_SHARE, so that grading can end normally, and below 1, so that it comes in time.
_FORCED_EXIT_SHARE = 0.95


def grade(root: Path) -> None:
    """Grade the student's submission, and write `results.json`.

    Gradescope gives 0 to a run that reaches its timeout. So a timer ends the process shortly before
    that, and the results that were last written count.
    """
    chosen = _settings(root)
    last_resort = threading.Timer(_FORCED_EXIT_SHARE * chosen.timeout, os._exit, [0])
    last_resort.start()
    try:
        _grade(root, chosen)
    except GraderError as error:
        _write(root, [Report(verdict=Verdict.JE, message=str(error), detail=error.detail)])
    finally:
        last_resort.cancel()


def _grade(root: Path, chosen: settings.Settings) -> None:
    """Grade every problem before the deadline, rewriting the results after each grade."""
    deadline = time.monotonic() + GRADING_SHARE * chosen.timeout
    with (
        _judge(root, chosen, "require") as judge,
        submissions.opened(root / "submission") as submission,
    ):
        schedule = Schedule(judge, submission, _problems(root, chosen), chosen.time_limit)
        schedule.search(deadline)
        shown = None
        if chosen.withhold:
            # Students see this pass at once. It runs before any hidden case, so that not even the
            # time that is left for it can reveal anything about them.
            halfway = (time.monotonic() + deadline) / 2
            for shown in schedule.standings(halfway, shown_only=True):
                _write(root, shown, (shown, chosen.withhold))
        for reports in schedule.standings(deadline):
            _write(root, reports, (shown, chosen.withhold) if shown and chosen.withhold else None)


def _write(
    root: Path, reports: Sequence[Report], withheld: tuple[Sequence[Report], str] | None = None
) -> None:
    """Replace `results.json` with the learner's view of these reports, one for each problem.

    withheld: given if the hidden cases' results are withheld. It holds the reports on the shown
        cases alone, and the Gradescope visibility that says when students may see the rest.
    """
    for report in reports:
        if report.verdict is Verdict.JE:  # Only the staff see what is printed.
            print(f"{report.message}\n{report.detail}", file=sys.stderr)
    seen = [report.for_learner() for report in reports]
    if withheld:
        shown, until = withheld
        results = gradescope.render_withheld(seen, [each.for_learner() for each in shown], until)
    else:
        results = gradescope.render(seen)
    write_atomically(root / "results/results.json", results.encode())


def check(root: Path) -> None:
    """Exit with an error unless each problem's reference solution is accepted.

    `setup.sh` runs this, so that a fault fails the image's build, while the teacher is watching.
    For a problem without a reference, it only checks that the cases can be prepared.
    """
    chosen = _settings(root)
    # The sandbox is optional here, as the image may be built on a host that cannot provide it.
    with _judge(root, chosen, "auto") as judge:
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
