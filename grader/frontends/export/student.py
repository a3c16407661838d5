"""Write a pack for students. Only the files chosen here are copied, so the rest stay secret."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from grader.authoring.cases import entry_for, layout
from grader.frontends.export.contents import contents, requirements_of, skeleton_of
from grader.pack.cases import load_cases
from grader.pack.problem import Problem
from grader.pack.tracks import TRACKS


def write_student_pack(root: Path, problems: Sequence[Problem], *, with_rules: bool) -> None:
    """Write the problems' public files, skeletons and shown cases to the new or empty `root`.

    with_rules: also copy `rules.py`. The teacher must ask for that, because a problem's own check
        may give the answer away.
    """
    files: dict[str, bytes] = {}
    for problem in problems:
        files |= contents(problem.root, f"problem/{problem.slug}") | skeleton_of(problem)
        if (order := problem.root / TRACKS).is_file():
            files[TRACKS] = order.read_bytes()
        shown = [entry_for(c) for c in load_cases(problem) if not problem.groups[c.group].hidden]
        files[problem.cases.name] = f"{layout({'format': 1, 'cases': shown})}\n".encode()
        if with_rules and problem.rules.exists():
            files[problem.rules.name] = problem.rules.text().encode()
    if needed := requirements_of(problems):
        files["requirements.txt"] = "".join(f"{line}\n" for line in needed).encode()
    try:
        for name, data in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
    except BaseException:  # A half-written pack would block the next try, as `root` must be empty.
        for folder in {name.partition("/")[0] for name in files}:
            shutil.rmtree(root / folder, ignore_errors=True)
        for name in files:
            (root / name).unlink(missing_ok=True)
        raise
