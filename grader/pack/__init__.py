"""Read a pack, which is a folder of problems. docs/format.md describes its files.

A pack holds `problem/`, which learners may see, and the secret `solutions/` and `testcases/`. Each
of the three has a subfolder for each problem, named by the problem's *slug*. Other terms:

- A *case* is one input with its expected result. Cases are scored in *groups*, each of which is
  either shown to the learner or hidden.
- A *track* is a series of problems to be solved in order. Each of them is a *step*.
- A *skeleton* is the code and data that a course hands out, within which an answer runs.
- A *driver* is code that calls the answer, where one plain function call is not enough.

This package runs in the judge, and never imports torch. Children use parts of it too: one that
draws cases builds its own `Problem`, and one that enforces bans uses `forbid.py`.

Start reading at `problem.py`, and then `types.py` and `cases.py`.
"""

import hashlib
import os
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from grader.model.errors import PackError, UnknownProblem
from grader.pack.listing import Listing, read_listing
from grader.pack.problem import Problem, load_problem
from grader.pack.tracks import Track, in_suggested_order

FOLDERS = ("problem", "solutions", "testcases")
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the bundled pack inside the package. In a checkout it is the repository.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
# These two keep the message about an unknown problem or track short.
_MOST_LISTED = 12  # known names to list
_LONGEST_QUOTED_NAME = 100  # characters of the unknown name to repeat


class Pack:
    """The problems of one pack, each loaded when it is first asked for.

    A faulty `problem.toml` affects only its own problem.

    root: the pack's folder, or None for the bundled pack.
    """

    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        self.root = BUNDLED if root is None else Path(root).resolve()
        if not (self.root / "problem").is_dir():
            raise PackError(str(root), "is not a pack: it has no folder called problem")
        self._loaded: dict[str, Problem] = {}
        self._listings: dict[str, Listing] = {}

    @cached_property
    def slugs(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("problem/[!.]*/problem.toml"))

    @cached_property
    def listings(self) -> list[Listing]:
        """A listing for every problem, faulty or not, sorted by track and step."""
        listings = map(self.listing, self.slugs)
        return sorted(listings, key=lambda each: (each.track is None, each.track or "", each.step))

    def tracks(self) -> list[Track]:
        """Return the tracks in the suggested order, without the faulty problems.

        Raises PackError if `tracks.toml` is faulty.
        """
        return in_suggested_order(self.root, self.problems)

    @cached_property
    def problems(self) -> list[Problem]:
        """The problems whose `problem.toml` is valid, sorted by track and step."""
        problems = []
        for listing in self.listings:
            with suppress(PackError):
                problems.append(self.problem(listing.slug))
        return problems

    def listing(self, slug: str) -> Listing:
        if slug not in self._listings:
            self._listings[slug] = read_listing(self.root, slug)
        return self._listings[slug]

    def assignment(self, problem: Problem) -> list[Problem]:
        """Return the valid problems that share this one's skeleton, itself included.

        The list is empty if the problem has no skeleton.
        """
        if not problem.skeleton:
            return []
        found = []
        for listing in self.listings:
            if listing.has_skeleton:
                with suppress(PackError):
                    found.append(self.problem(listing.slug))
        folder = Path(problem.skeleton.folder)
        return [each for each in found if each.skeleton and Path(each.skeleton.folder) == folder]

    def earlier(self, problem: Problem) -> list[Problem]:
        """Return the earlier steps of a problem's track that have a reference, in order."""
        found = []
        for listing in self.listings if problem.track else ():
            if listing.track == problem.track and listing.step < problem.step:
                with suppress(PackError):
                    found.append(self.problem(listing.slug))
        return [each for each in found if each.reference.exists()]

    def digest(self, problem: Problem) -> str:
        """Return a hash of every file that can affect a verdict on the problem."""
        if not problem.uses_staff_answers:
            return problem.digest()
        digests = [each.digest() for each in (*self.earlier(problem), problem)]
        return hashlib.sha256("".join(digests).encode()).hexdigest()

    def require(self, slug: str) -> None:
        """Raise `UnknownProblem` unless the pack has a problem with this slug."""
        if slug not in self.slugs:
            raise _unknown("problem", slug, self.slugs)

    def problem(self, slug: str) -> Problem:
        """Return the problem with this slug. Raises `UnknownProblem` or `PackError`."""
        if slug not in self._loaded:
            self.require(slug)
            # If two threads load it at once, both must end up with the same object.
            self._loaded.setdefault(slug, load_problem(self.root, slug))
        return self._loaded[slug]

    def steps(self, track: str) -> list[str]:
        """Return the slugs of a track's problems, in order. Raises `UnknownProblem`."""
        steps = [p.slug for p in self.listings if (p.track or "").casefold() == track.casefold()]
        if not steps or not track:
            raise _unknown("track", track, sorted({p.track for p in self.listings if p.track}))
        return steps

    def track(self, name: str) -> list[Problem]:
        """Return a track's problems, in order. Raises `UnknownProblem` or `PackError`."""
        return [self.problem(slug) for slug in self.steps(name)]


def _unknown(what: str, name: str, known: list[str]) -> UnknownProblem:
    """Return the error for an unknown name, which suggests a close match or lists some names."""
    name = name[:_LONGEST_QUOTED_NAME]
    near = get_close_matches(name, known, n=1)
    listed = ", ".join(known[:_MOST_LISTED])
    if len(known) > _MOST_LISTED:
        listed += ", ..."
    advice = f"Did you mean {near[0]}?" if near else f"There are: {listed or 'none'}."
    return UnknownProblem(f"There is no {what} called {name!r}. {advice}")
