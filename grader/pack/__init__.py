"""A pack: a folder that holds `problem/`, `solutions/` and `testcases/`."""

import os
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from grader.errors import PackError, UnknownProblem
from grader.pack.problem import Problem, load_problem

FOLDERS = ("problem", "solutions", "testcases")
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the bundled pack inside the package. In a checkout it is the repository.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


class Pack:
    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        self.root = BUNDLED if root is None else Path(root).resolve()
        if not (self.root / "problem").is_dir():
            raise PackError(str(root), "is not a pack: it has no folder called problem")
        self._loaded: dict[str, Problem] = {}

    @cached_property
    def slugs(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("problem/[!.]*/problem.toml"))

    @cached_property
    def problems(self) -> list[Problem]:
        """Every problem, by track and step."""
        problems = (self.problem(slug) for slug in self.slugs)
        return sorted(problems, key=lambda p: (p.track is None, p.track or "", p.step))

    def require(self, slug: str) -> None:
        if slug not in self.slugs:
            raise _unknown("problem", slug, self.slugs)

    def problem(self, slug: str) -> Problem:
        if slug not in self._loaded:
            self.require(slug)
            self._loaded.setdefault(slug, load_problem(self.root, slug))
        return self._loaded[slug]

    def track(self, name: str) -> list[Problem]:
        steps = [p for p in self.problems if p.track and p.track.casefold() == name.casefold()]
        if not steps:
            raise _unknown("track", name, sorted({p.track for p in self.problems if p.track}))
        return steps


def _unknown(what: str, name: str, known: list[str]) -> UnknownProblem:
    near = get_close_matches(name[:100], known, n=1)
    advice = f"Did you mean {near[0]}?" if near else f"There are: {', '.join(known) or 'none'}."
    return UnknownProblem(f"There is no {what} called {name[:100]!r}. {advice}")
