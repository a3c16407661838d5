"""A pack without its secrets. Only what is named here goes in."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from grader.authoring.cases import entry_for, layout
from grader.frontends.export.contents import contents, skeleton_of
from grader.pack.cases import load_cases
from grader.pack.problem import Problem
from grader.pack.tracks import TRACKS


def write_student_pack(root: Path, problems: Sequence[Problem], *, with_rules: bool) -> None:
    """`root` is new or empty.

    with_rules: off unless the teacher says so, as a problem's own check may hold the answer.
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
    try:
        for name, data in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
    except BaseException:  # half a pack would stand in the way of the next try
        for folder in {name.partition("/")[0] for name in files}:
            shutil.rmtree(root / folder, ignore_errors=True)
        raise
