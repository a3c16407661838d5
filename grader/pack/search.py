"""Find problems by a learner's words, for `grade list` and the practice page."""

import re

from grader.pack.problem import Problem

_AMERICAN = {r"is(?=e|ation|ing)": "iz", r"(?<=\w\w)our": "or", r"(?<=t)re\b": "er"}


def searchable(problem: Problem) -> str:
    """Return the text in which a search looks, in both British and American spelling.

    It has only letters and digits, so that "layernorm" finds "Layer Norm".
    """
    names = (problem.slug, problem.title, *problem.functions, problem.track or "")
    british = american = " ".join((*names, problem.difficulty, *problem.topics)).lower()
    for pattern, replacement in _AMERICAN.items():
        american = re.sub(pattern, replacement, american)
    return "".join(_words(f"{british} {american}"))


def matches(problem: Problem, sought: str) -> bool:
    """Say whether a problem has every word. The page's `tracks.js` does the same."""
    text = searchable(problem)
    return all(word in text for word in _words(sought.lower()))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)
