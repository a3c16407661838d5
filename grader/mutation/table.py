"""List the families of edits, and run them to propose repairs or to make mutants.

To add a family, write its generator in `families/` and give it a row in `_ROWS`.
"""

import ast
import warnings
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from grader.mutation.families import (
    calls,
    draws,
    epsilon,
    names,
    operators,
    shapes,
    stability,
    statements,
    terms,
)
from grader.mutation.families.twins import WORD
from grader.mutation.passed_values import passable_values
from grader.mutation.repeats import repeated
from grader.mutation.scope import Scope
from grader.mutation.source import Edit, Source, applied


class Family(NamedTuple):
    """One row of the table: a kind of edit, and how to rank and explain it.

    edits: the generator. Its name, with hyphens for underscores, is the family's name.
    cost: added to the cost of each of its edits, from 0 for a well-known slip to 6. A cheaper edit
        is tried sooner, and so is likelier to be the one that is shown.
    hint: a hint for the learner, which completes "Think about ...". It must not give the edit
        away.
    makes_mutants: whether its edits also turn right code into a person's likely mistakes. Only
        such families make mutants.
    """

    edits: Callable[[Scope], Iterable[Edit]]
    cost: int
    hint: str
    makes_mutants: bool = False


# The columns are edits, cost, hint and makes_mutants. Among edits of equal cost, those of
# an earlier row come first.
_ROWS = [
    Family(names.outdated, 0, "whether this name still exists in today's Python and NumPy"),
    Family(draws.rescale, 0, "what the mean of the result should be"),
    Family(stability.shift, 1, "what happens here when the values are large"),
    Family(stability.logarithm, 3, "what happens here when the value is rounded to 0 or infinity"),
    Family(statements.unbound, 3, "whether this has a value on every path"),
    Family(names.twin, 2, "which axis each of these belongs to"),
    Family(shapes.crop, 1, "what this slice holds for each width of the border"),
    Family(draws.mask, 1, "the chance that each entry has, and what the mask does to the mean"),
    Family(shapes.rank, 3, "how many axes the input may have"),
    Family(shapes.transpose, 3, "which axes should meet here", True),
    Family(shapes.reshape, 3, "the shape that this should have"),
    Family(shapes.sizes, 3, "whether these sizes hold for every input"),
    Family(shapes.convert, 4, "the type that this should have"),
    Family(calls.whole_number, 1, "which type this division gives"),
    Family(statements.guard, 1, "what happens here when there is no value"),
    Family(statements.state, 1, "what each round of the loop hands to the next"),
    Family(statements.spent, 1, "how often this can be walked through"),
    Family(statements.repeated_index, 1, "what happens when an index occurs twice"),
    Family(statements.accumulate, 1, "what becomes of the value that was there before", True),
    Family(epsilon.epsilon, 1, "where the small constant belongs, and where it does not"),
    Family(terms.side, 2, "what belongs inside this, and what outside", True),
    Family(calls.axis, 2, "which axis this runs over, and the shape that it leaves", True),
    Family(calls.option, 2, "the options of this call, and their defaults", True),
    Family(calls.sibling, 2, "whether this function does just what you need", True),
    Family(operators.comparison, 2, "exactly when this should hold", True),
    Family(statements.discarded, 2, "where this result is kept"),
    Family(statements.in_place, 3, "what else still needs the value that changes here"),
    Family(operators.operator, 3, "how these values should combine", True),
    Family(operators.sign, 3, "the sign", True),
    Family(terms.extra, 3, "whether every part of this belongs here", True),
    Family(terms.complement, 3, "which share this stands for", True),
    Family(terms.scale_and_shift, 3, "what must still happen to this value"),
    Family(calls.unwrap, 3, "whether every step of this is needed", True),
    Family(names.variable, 4, "whether this is the value that you mean", True),
    Family(names.constant, 4, "whether this is the right constant", True),
    Family(names.assumed, 4, "whether this holds for every input"),
    Family(operators.order, 4, "the order of these", True),
    Family(operators.brackets, 4, "what is worked out first", True),
    Family(statements.needless, 4, "whether this should happen at all", True),
    Family(names.exchange, 5, "which of these plays which part", True),
    Family(terms.off_by_one, 5, "the first and the last value that this takes", True),
    Family(terms.missing, 5, "what the formula has that this lacks"),
    Family(calls.wrap, 5, "what must still happen to this value"),
    Family(statements.misplaced, 4, "when this should happen, and how often", True),
    Family(statements.gradient_flow, 6, "which gradients should pass here", True),
]
FAMILIES = {row.edits.__name__.replace("_", "-"): row for row in _ROWS}
# The search asks for edits one tier of families at a time, because the costly families propose
# many edits that are seldom needed. Each number is the lowest family cost in its tier.
TIERS = (0, 4, 5)
# Added to an edit's cost for each value that must be passed in from another function, so that an
# edit which needs no such value is tried first.
_PASSING_COST = 2


class Mutant(NamedTuple):
    """A wrong version of a right solution.

    description: what was changed, such as "line 7: `-` becomes `+`".
    family, line: those of the edit, if it came from a family.
    """

    text: str
    description: str
    family: str = ""
    line: int = 0


def tier(number: int) -> list[str]:
    """Return the names of the families in a tier. Tiers are counted from 0."""
    return [name for name, row in FAMILIES.items() if bisect(TIERS, row.cost) == number + 1]


def propose(scopes: Sequence[Scope], families: Iterable[str] = FAMILIES) -> list[Edit]:
    """Return the named families' distinct edits of these functions, the cheapest first."""
    edits_by_scope = {scope: list(_edits(scope, scopes, families)) for scope in scopes}
    found = [edit for edits in edits_by_scope.values() for edit in edits]
    found += repeated(edits_by_scope)
    distinct: dict[object, Edit] = {}
    for edit in sorted(found, key=lambda each: each.cost):
        distinct.setdefault(frozenset(edit.changes), edit)
    return list(distinct.values())


def _edits(scope: Scope, scopes: Sequence[Scope], families: Iterable[str]) -> Iterator[Edit]:
    """Yield the named families' edits of one function, each with its full cost and its family.

    Values that the other `scopes` could pass in are first added to `scope.terms`. An edit that uses
    one of them gains the changes that pass it.
    """
    passable = {each.term: each for each in passable_values(scope, scopes)}
    scope.terms.update({term: each.held for term, each in passable.items()})
    for name in families:
        for changes, cost, marks, _, slip, _ in FAMILIES[name].edits(scope):
            if all(change.text == change.before for change in changes):
                continue
            for term, passed in passable.items():
                if any(_mentions(change.text, term) for change in changes):
                    marks = marks or changes  # Underline the use, not the passing of the value.
                    changes += passed.changes
                    cost += _PASSING_COST
            yield Edit(changes, cost + FAMILIES[name].cost, marks, name, slip)


def _mentions(text: str, term: str) -> bool:
    """Say whether some code uses a term. A plain name must match a whole word."""
    return term in text and (not term.isidentifier() or term in WORD.findall(text))


def mutants(text: str) -> Iterator[Mutant]:
    """Yield the text after each single edit of a family that makes mutants, likeliest first.

    Each compiles, and has a syntax tree of its own, but may still behave like the original. Raises
    `SyntaxError` if the text does not parse.
    """
    source = Source(text)
    scopes = [Scope(source, function) for function in source.functions()]
    seen = {ast.dump(source.tree)}
    for edit in propose(scopes, [name for name, row in FAMILIES.items() if row.makes_mutants]):
        try:
            mutated = Source(applied(source, edit.changes))
            with warnings.catch_warnings(action="ignore"):
                compile(mutated.tree, "mutant", "exec", dont_inherit=True)
        except SyntaxError:
            continue
        if (form := ast.dump(mutated.tree)) not in seen:
            seen.add(form)
            line = source.line_at(edit.marked[0].start)
            yield Mutant(mutated.text, f"line {line}: {_describe(edit)}", edit.family, line)


def _describe(edit: Edit) -> str:
    """Put an edit into words, for `Mutant.description`."""
    phrases = []
    for change in edit.changes:
        before, after = (
            " ".join(each.split()).strip(", ") for each in (change.before, change.text)
        )
        if before and after:
            phrases.append(f"`{before}` becomes `{after}`")
        elif before:
            phrases.append(f"`{before}` goes")
        else:
            phrases.append(f"`{after}` is added")
    return ", ".join(dict.fromkeys(phrases))
