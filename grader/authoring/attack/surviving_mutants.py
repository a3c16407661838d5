"""Find wrong mutants that a problem's cases pass, and the inputs that would kill them."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from grader.authoring.attack.budget import affordable, max_mutants
from grader.authoring.attack.fairness import answered, undisputed
from grader.authoring.attack.mutants import mutants_of
from grader.authoring.attack.probes import probes
from grader.authoring.attack.trials import Trials, margins, passes
from grader.authoring.cases import FOUND_BY_ATTACK, entry_for, layout
from grader.grading.marking import PreparedCase
from grader.grading.suite import LoadedProblem, Suite
from grader.model.errors import PackError
from grader.model.files import write_atomically
from grader.model.values import Value, to_json
from grader.mutation.table import Mutant
from grader.pack.cases import Case, read_entries
from grader.pack.problem import EXAMPLES, Problem

# A survivor must miss a probe by this many tolerances to count as wrong. A smaller margin would
# blame mutants that only round differently. A larger one would overlook small real errors.
CLEAR_MARGIN = 100
# How many seeds' fresh cases the survivors are run on. More seeds take longer, and expose more
# mutants that the fresh cases kill only by luck.
SEEDS_ATTACKED = 3
_MAX_MUTANTS_NAMED = 3  # in the message about one gap
# A fresh case of up to this many items also serves as a probe. Larger ones are too long to print.
_MAX_FRESH_ITEMS = 400


@dataclass(frozen=True)
class CoverageGap:
    """An input that the cases lack, and the wrong mutants that it would kill."""

    case: Case  # includes the expected result, so it can be stored as it is
    mutants: list[str]  # descriptions of the mutants that pass the other cases and fail this one

    def as_fault(self, problem: Problem) -> PackError:
        """Return the error for the author, with the case ready to paste into `cases.json`."""
        named = self.mutants[:_MAX_MUTANTS_NAMED]
        more = [f"and {left} more"] if (left := len(self.mutants) - len(named)) else []
        advice = 'Add this to "cases", or rule it out with validate() or unfairness() in rules.py:'
        lines = [*named, *more, advice, layout(entry_for(self.case))]
        return problem.cases.error(
            "the cases pass a wrong mutant of reference.py", "\n".join(lines)
        )


@dataclass
class Attack:
    """The result of an attack on one problem's cases.

    mutants, killed, probes: how many mutants were made, how many the cases killed, and how many
        probes were tried.
    gaps: the coverage gaps.
    alike: descriptions of the survivors that no fair probe tells apart from the reference.
    """

    mutants: int = 0
    killed: int = 0
    probes: int = 0
    gaps: list[CoverageGap] = field(default_factory=list)
    alike: list[str] = field(default_factory=list)


def attack(suites: Sequence[Suite], progress: Callable[[str], None], effort: int = 1) -> Attack:
    """Run the reference's mutants on the cases, and find inputs that kill the survivors.

    suites: all of the problem's cases, once for each of a few seeds.
    progress: is told of each step.
    effort: multiplies the budgets.
    """
    loaded = suites[0].loaded
    quick = affordable(loaded, loaded.stored, effort)
    # Start with an example. Its values are ordinary, so it kills more than the smallest case does.
    first = next((each for each in quick if each.case.group == EXAMPLES), next(iter(quick)))
    mutants = mutants_of(loaded.problem, loaded.stored, max_mutants(quick[first], effort))
    progress(f"{len(mutants)} mutants")
    in_order = [first, *(each for each in quick if each is not first)]
    survivors = _passing(loaded, in_order, mutants)
    if not survivors:
        return Attack(len(mutants), len(mutants))

    progress(f"{len(survivors)} mutants that pass the stored cases")
    fresh = [_smallest_first([each for each in suite.cases if each.fresh]) for suite in suites]
    tried = _probes(loaded, fresh[0], effort)
    killers = _killing_probes(loaded, tried, survivors)
    # Only the mutants that a probe has shown to be wrong are worth running on the costly cases.
    costly = [each for each in loaded.stored if each not in quick]
    suspects = _passing(loaded, costly, list(killers))
    # To pass on one seed is enough, since some class could be graded with such a seed.
    uncaught = {mutant for cases in fresh for mutant in _passing(loaded, cases, suspects)}
    gaps = _fewest_gaps({mutant: cases for mutant, cases in killers.items() if mutant in uncaught})
    alike = [mutant.description for mutant in survivors if mutant not in killers]
    killed = len(mutants) - len(alike) - len(uncaught)
    return Attack(len(mutants), killed, len(tried), gaps, alike)


def store_killing_cases(problem: Problem, gaps: Sequence[CoverageGap]) -> None:
    """Add the gaps' cases to `cases.json`, as if by hand, in the order that `grade cases` keeps."""
    entries = [*read_entries(problem), *(entry_for(gap.case) for gap in gaps)]
    entries.sort(key=lambda entry: list(problem.groups).index(entry["group"]))
    write_atomically(problem.cases.path, f"{layout({'format': 1, 'cases': entries})}\n".encode())


def _smallest_first(cases: Sequence[PreparedCase]) -> list[PreparedCase]:
    return sorted(cases, key=lambda prepared: prepared.input_size)


def _passing(
    loaded: LoadedProblem, cases: Sequence[PreparedCase], mutants: Sequence[Mutant]
) -> list[Mutant]:
    """Return the mutants that pass all of these cases."""
    passed = Trials(loaded, cases).run([mutant.text for mutant in mutants], passes)
    return [mutant for mutant, has_passed in zip(mutants, passed, strict=True) if has_passed]


def _probes(
    loaded: LoadedProblem, fresh: Sequence[PreparedCase], effort: int
) -> list[PreparedCase]:
    """Return extra cases: the small fresh ones, and perturbations of those and the stored ones.

    Cases added by `verify --add` are not perturbed, so a second run finds nothing new.
    """
    stored = [
        each.case.input for each in loaded.stored if not each.case.name.startswith(FOUND_BY_ATTACK)
    ]
    small = [each.case.input for each in fresh if each.input_size <= _MAX_FRESH_ITEMS]
    originals = [*stored, *small] or [loaded.stored[0].case.input]
    inputs = [*probes(loaded, originals, effort), *small]
    group = _group_for_probes(loaded.problem)
    distinct = {_probe_name(each): each for each in inputs}
    cases = [Case(name, group, each) for name, each in distinct.items()]
    return list(affordable(loaded, answered(loaded, cases), effort))


def _probe_name(inputs: dict[str, Value]) -> str:
    """Return a name that depends only on the input."""
    return FOUND_BY_ATTACK + hashlib.sha256(json.dumps(to_json(inputs)).encode()).hexdigest()[:6]


def _killing_probes(
    loaded: LoadedProblem, cases: Sequence[PreparedCase], mutants: Sequence[Mutant]
) -> dict[Mutant, list[PreparedCase]]:
    """Return the fair cases that each mutant clearly fails. Mutants with none are left out."""
    results = Trials(loaded, cases).run([mutant.text for mutant in mutants], margins)
    failed = {
        mutant: {case for case, margin in (found or {}).items() if margin >= CLEAR_MARGIN}
        for mutant, found in zip(mutants, results, strict=True)
    }
    fair = undisputed(loaded, [c for c in cases if any(c in each for each in failed.values())])
    killers = {mutant: [case for case in fair if case in each] for mutant, each in failed.items()}
    return {mutant: each for mutant, each in killers.items() if each}


def _fewest_gaps(killers: dict[Mutant, list[PreparedCase]]) -> list[CoverageGap]:
    """Choose a few probes that together kill all of these mutants.

    The choice is greedy: each probe kills the most mutants that are left, and is the smallest such.
    """
    gaps = []
    while killers:
        cases = _smallest_first(list(dict.fromkeys(c for each in killers.values() for c in each)))
        best = max(cases, key=lambda case: sum(case in each for each in killers.values()))
        failing = [mutant.description for mutant, each in killers.items() if best in each]
        killers = {mutant: each for mutant, each in killers.items() if best not in each}
        gaps.append(CoverageGap(best.case, failing))
    return gaps


def _group_for_probes(problem: Problem) -> str:
    """Return the group to store a probe in: a hidden one if possible, as it tests no one idea."""
    groups = sorted(problem.groups.values(), key=lambda g: (not g.hidden, g.name == EXAMPLES))
    return groups[0].name
