"""Tell a generator about its problem, for `grader.drawing`, as it can read no file of it."""

from hashlib import sha256
from typing import Any

from grader.pack.problem import Problem


def describe(problem: Problem) -> dict[str, Any]:
    """Return what a child needs to make the `Subject`, as JSON."""
    stands_alone = problem.reference.exists() and not (problem.skeleton or problem.driver.exists())
    files = (problem.manifest, problem.generator, problem.rules, problem.reference)
    return {
        "version": sha256(repr([f.exists() and f.text() for f in files]).encode()).hexdigest(),
        "manifest": problem.manifest.text(),
        "has_rules": problem.rules.exists(),
        "reference": (problem.reference.text(), problem.reference.name) if stands_alone else None,
    }
