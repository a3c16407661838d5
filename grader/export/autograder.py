"""What runs inside Gradescope's container: `python -m grader.export.autograder grade|check DIR`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.batch.entries import Skipped, Submission
from grader.batch.files import Walk
from grader.errors import GraderError
from grader.export import settings
from grader.files import write_atomically
from grader.formats import gradescope
from grader.judge import Judge
from grader.pack.problem import Problem
from grader.report import Report, Verdict
from grader.runner.pool import Sandbox

MOST_TRIED = 3  # files for one problem, so that many loops cannot outlast the container
_MOST_LISTED = 10


def grade(root: Path) -> None:
    notes: list[str] = []
    try:
        judge, problems = _judge(root, "require")
        with judge:
            candidates, skipped = _candidates(root / "submission", problems)
            reports = [_best(judge, problem, candidates[problem], notes) for problem in problems]
        if not any(report.total for report in reports):
            notes += [f"{entry.id}: {entry.reason}" for entry in skipped]
    except GraderError as error:
        reports = [Report(verdict=Verdict.JE, message=str(error), detail=error.detail)]
    for report in reports:
        if report.verdict is Verdict.JE:  # only the staff see what is printed
            print(f"{report.message}\n{report.detail}", file=sys.stderr)
    results = gradescope.render([report.for_learner() for report in reports], "\n".join(notes))
    write_atomically(root / "results/results.json", results.encode())


def check(root: Path) -> None:
    """Fail the image's build, where the teacher is watching, unless each reference is accepted."""
    judge, problems = _judge(root, "auto")  # an image may be built on another kind of host
    with judge:
        for problem in problems:
            if not problem.reference.exists():
                judge.suite(problem.slug)
                continue
            report = judge.grade(problem.reference.text(), problem.slug)
            print(f"{problem.reference.name}: {report.verdict.words} ({report.isolation})")
            if report.verdict is not Verdict.AC:
                sys.exit(f"{report.message}\n{report.detail}")


def _judge(root: Path, sandbox: Sandbox) -> tuple[Judge, list[Problem]]:
    chosen = settings.Settings(**json.loads((root / "source" / settings.FILE).read_bytes()))
    judge = Judge(
        root / "source/pack",
        seed=chosen.seed,
        time_limit=chosen.time_limit,
        memory_limit=chosen.memory_limit,
        sandbox=sandbox,
    )
    return judge, [judge.pack.problem(slug) for slug in chosen.problems]


def _candidates(
    folder: Path, problems: Sequence[Problem]
) -> tuple[dict[Problem, list[Submission]], list[Skipped]]:
    """For each problem, the files most likely to answer it. Few are held, whatever is there."""
    ranked: dict[Problem, list[tuple[int, Submission]]] = {problem: [] for problem in problems}
    skipped: list[Skipped] = []
    for entry in Walk().folder(folder):
        if isinstance(entry, Skipped):
            skipped = [*skipped, entry][:_MOST_LISTED]
            continue
        for problem, found in ranked.items():
            found.append((_likeness(entry, problem), entry))
            found.sort(key=lambda pair: -pair[0])
            del found[MOST_TRIED:]
    # Where no file names the function, one is enough to tell the student which name is wanted.
    return {
        problem: [file for index, (likeness, file) in enumerate(found) if likeness or not index]
        for problem, found in ranked.items()
    }, skipped


def _likeness(file: Submission, problem: Problem) -> int:
    """A search of the bytes, since only a child may parse them."""
    data = file.source.encode() if isinstance(file.source, str) else file.source
    marks = (lead + name for name in problem.functions for lead in ("", "def ", "class "))
    count = sum(mark.encode() in data for mark in marks)
    return count and 2 * count - (b"NotImplementedError" in data)  # as a starter does


def _best(judge: Judge, problem: Problem, files: Sequence[Submission], notes: list[str]) -> Report:
    if not files:
        return Report(
            verdict=Verdict.CE,
            message=f"Submit a .py or .ipynb file that defines {', '.join(problem.functions)}.",
            problem=problem.slug,
            title=problem.title,
            points=problem.points,
        )
    tried = []
    for file in files:
        tried.append((judge.grade(file.source, problem.slug, filename=file.filename), file))
        if tried[-1][0].verdict is Verdict.AC:
            break
    report, file = max(tried, key=lambda pair: _merit(pair[0]))
    if len(files) == MOST_TRIED and report.verdict is not Verdict.AC:
        notes.append(f"{problem.title}: only {MOST_TRIED} files are tried. Leave drafts out.")
    if report.total:
        best = f", the best of {', '.join(str(f.id) for f in files)}" if len(files) > 1 else ""
        notes.append(f"{problem.title}: graded {file.id}{best}.")
    return report


def _merit(report: Report) -> tuple[float, ...]:
    """A file that the judge failed on may have been the right one, so it outranks a wrong one."""
    is_right, is_unknown = report.verdict is Verdict.AC, report.verdict is Verdict.JE
    return is_right, is_unknown, report.score, report.passed, report.total


if __name__ == "__main__":
    {"grade": grade, "check": check}[sys.argv[1]](Path(sys.argv[2]))
