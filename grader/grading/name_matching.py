"""Find the problem that a file answers, from the names that it defines."""

from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches

from grader.pack.listing import Listing

_NEAR = 0.6  # how alike two names must be for one to pass as a slip for the other
_MISSPELT = 0.87  # and to be taken for one, though the file answers something else
_MOST_OFFERED = 3

Uses = Mapping[str, Collection[str]]  # the names that each defined name's code mentions


def candidates(problems: Sequence[Listing], defined: Uses) -> list[Listing]:
    """The problems that the file answers, without those whose answers serve as its helpers."""
    begun = [p for p in problems if not defined.keys().isdisjoint(p.functions)]
    whole = [p for p in begun if all(name in defined for name in p.functions)]
    found = _latest_steps(whole or begun)
    found = [p for p in found if not p.is_common_helper] or found

    def is_used(problem: Listing) -> bool:
        others = (name for p in found if p is not problem for name in p.functions)
        used = {each for name in others for each in defined.get(name, ()) if each != name}
        return not used.isdisjoint(problem.functions)

    return [problem for problem in found if not is_used(problem)] or found


def _latest_steps(found: Sequence[Listing]) -> list[Listing]:
    return [
        problem
        for problem in found
        if not problem.track
        or all(p.step <= problem.step for p in found if p.track == problem.track)
    ]


def explain_several(found: Sequence[Listing]) -> str:
    listed = ", ".join(f"{problem.slug} ({', '.join(problem.functions)})" for problem in found)
    return f"The file answers several problems: {listed}. Say which to grade, with --problem."


def explain_misspelt(found: Listing, problems: Sequence[Listing], seen: Sequence[str]) -> str:
    """Why a common helper may not be what the file is for, if there is a reason."""
    if not found.is_common_helper:
        return ""
    known = {name for problem in problems for name in problem.functions}
    wanted = [name for p in problems if not p.is_common_helper for name in p.functions]
    for name in seen:
        if name not in known and (near := get_close_matches(name, wanted, 1, _MISSPELT)):
            return (
                f"The file defines {name}, but the name wanted is {near[0]}. "
                f"To grade its {found.functions[0]} instead, add --problem {found.slug}."
            )
    return ""


def explain_missing(wanted: Sequence[str], seen: Sequence[str], *, needs_all: bool) -> str:
    """Why none of `wanted` was found. `seen` is every function and class, nested ones too."""
    for name in wanted:
        if name in seen:
            return (
                f"{name} is defined, but not at the top level of the file. Move it out of any "
                "class, function or condition, such as `if __name__`."
            )
    pairs = (
        (SequenceMatcher(None, a.lower(), b.lower()).ratio(), a, b) for a in seen for b in wanted
    )
    ranked = sorted(pairs, reverse=True)
    if ranked and ranked[0][0] >= _NEAR:
        return f"The file defines {ranked[0][1]}, but the name wanted is {ranked[0][2]}."
    listed = f"{', '.join(seen[:5])}{', ...' * (len(seen) > 5)}"
    has = f"The file defines {listed or 'no function'}."
    if needs_all and len(wanted) > 1:
        return f"{has} It must define {' and '.join(wanted)}."
    if len(wanted) <= _MOST_OFFERED:
        return f"{has} The name wanted is {'one of ' * (len(wanted) > 1)}{', '.join(wanted)}."
    nearest = ", ".join(list(dict.fromkeys(meant for _, _, meant in ranked))[:_MOST_OFFERED])
    offer = f" The nearest names wanted are {nearest}." if nearest else ""
    return f"{has}{offer} `grade list` shows the problems."
