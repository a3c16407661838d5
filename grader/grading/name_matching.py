"""Find the problem that a file answers, from the names that it defines."""

from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches

from grader.pack.listing import Listing

# How alike two names must be, as difflib's ratio from 0 to 1, for one to count as a misspelling of
# the other. Lower values take unrelated names for misspellings, and higher ones miss real ones.
_NEAR = 0.6  # to suggest the right name, when the file cannot be graded anyway
_MISSPELT = 0.87  # to refuse a file that could be graded on a common helper, such as `softmax`
_MOST_SUGGESTED = 3  # how many wanted names a message lists
_MOST_QUOTED = 5  # how many of the file's own names a message lists

# Each name that a file defines, with the names that its code mentions.
Uses = Mapping[str, Collection[str]]


def candidates(problems: Sequence[Listing], defined: Uses) -> list[Listing]:
    """Return the problems that a file with these definitions is most likely meant to answer.

    Each of these preferences narrows the list, unless it would leave nothing:

    1. Any problem, over one that `gives_way` and whose answer does not use it.
    2. Problems with all their names defined, over those with only some.
    3. The latest step of a track, over its earlier steps.
    4. Problems whose names are not common helpers, such as `softmax`.
    5. Problems whose answers are not used by another candidate's answer.
    """

    def uses(user: Listing, helper: Listing) -> bool:
        used = {each for name in user.functions for each in defined.get(name, ()) if each != name}
        return user is not helper and not used.isdisjoint(helper.functions)

    begun = [p for p in problems if not defined.keys().isdisjoint(p.functions)]
    firm = [p for p in begun if not p.gives_way]
    begun = [p for p in begun if not p.gives_way or all(uses(p, other) for other in firm)]
    whole = [p for p in begun if all(name in defined for name in p.functions)]
    found = _latest_steps(whole or begun)
    found = [p for p in found if not p.is_common_helper] or found
    return [p for p in found if not any(uses(other, p) for other in found)] or found


def _latest_steps(found: Sequence[Listing]) -> list[Listing]:
    """Return the problems, without those for which a later step of their track is there too."""
    return [
        problem
        for problem in found
        if not problem.track
        or all(p.step <= problem.step for p in found if p.track == problem.track)
    ]


def explain_several(found: Sequence[Listing]) -> str:
    """Return the message for a file that answers several problems."""
    listed = ", ".join(f"{problem.slug} ({', '.join(problem.functions)})" for problem in found)
    return f"The file answers several problems: {listed}. Say which to grade, with --problem."


def explain_misspelt(found: Listing, problems: Sequence[Listing], seen: Sequence[str]) -> str:
    """Return a message if the file seems meant for another problem than `found`, or else "".

    This is so if `found` is only a common helper, and the file also defines a name that is very
    like one that another problem asks for.

    seen: every function and class in the file.
    """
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


def explain_missing(
    wanted: Sequence[str], seen: Sequence[str], answers: Collection[str] = (), *, needs_all: bool
) -> str:
    """Return the message for a file that lacks the wanted names, with the likeliest cause.

    seen: every function and class in the file, nested ones too.
    answers: the names that problems ask for. None of those is taken for a misspelling.
    needs_all: whether the file must define all of `wanted`. Otherwise any one would do.
    """
    for name in wanted:
        if name in seen:
            return (
                f"{name} is defined, but not at the top level of the file. Move it out of any "
                "class, function or condition, such as `if __name__`."
            )
    pairs = (
        (SequenceMatcher(None, a.lower(), b.lower()).ratio(), a, b)
        for a in seen
        for b in wanted
        if a not in answers
    )
    ranked = sorted(pairs, reverse=True)
    if ranked:
        similarity, written, intended = ranked[0]
        if similarity >= _NEAR:
            return f"The file defines {written}, but the name wanted is {intended}."
    listed = ", ".join(seen[:_MOST_QUOTED])
    if len(seen) > _MOST_QUOTED:
        listed += ", ..."
    has = f"The file defines {listed or 'no function'}."
    if needs_all and any(name in answers for name in seen):
        return f"{has} It has no {' or '.join(wanted)} yet."
    if needs_all and len(wanted) > 1:
        return f"{has} It must define {' and '.join(wanted)}."
    if len(wanted) <= _MOST_SUGGESTED:
        one_of = "one of " if len(wanted) > 1 else ""
        return f"{has} The name wanted is {one_of}{', '.join(wanted)}."
    nearest = ", ".join(list(dict.fromkeys(meant for _, _, meant in ranked))[:_MOST_SUGGESTED])
    suggestion = f" The nearest names wanted are {nearest}." if nearest else ""
    return f"{has}{suggestion} `grade list` shows the problems."
