"""Find wrong versions of the reference that the cases pass, and the inputs that would fail them."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from grader.authoring.attack.budget import affordable, most_mutants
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

CLEAR_MARGIN = 100  # tolerances
SEEDS_ATTACKED = 3
_MOST_NAMED = 3  # mutants, of one hole
_LARGEST_FRESH = 400  # items, of a fresh case that serves as a probe


@dataclass(frozen=True)
class CoverageGap:
    case: Case  # with its answer, and fit to be stored
    mutants: list[str]  # that pass the cases and fail this one

    def as_fault(self, problem: Problem) -> PackError:
        named = self.mutants[:_MOST_NAMED]
        more = [f"and {left} more"] if (left := len(self.mutants) - len(named)) else []
        advice = 'Add this to "cases", or rule it out with validate() or unfairness() in rules.py:'
        lines = [*named, *more, advice, layout(entry_for(self.case))]
        return problem.cases.error(
            "the cases pass a wrong mutant of reference.py", "\n".join(lines)
        )


@dataclass
class Attack:
    mutants: int = 0
    killed: int = 0
    probes: int = 0
    holes: list[CoverageGap] = field(default_factory=list)
    alike: list[str] = field(default_factory=list)  # that no fair probe tells from the reference


def attack(suites: Sequence[Suite], progress: Callable[[str], None], effort: int = 1) -> Attack:
    """suites: all of a problem's cases, for each of some seeds. effort: multiplies the budgets."""
    loaded = suites[0].loaded
    quick = affordable(loaded, loaded.stored, effort)
    # An example is ordinary, and so fails more mutants than the very smallest case does.
    first = next((each for each in quick if each.case.group == EXAMPLES), next(iter(quick)))
    mutants = mutants_of(loaded.problem, loaded.stored, most_mutants(quick[first], effort))
    progress(f"{len(mutants)} mutants")
    survivors = _passing(loaded, sorted(quick, key=lambda each: each is not first), mutants)
    if not survivors:
        return Attack(len(mutants), len(mutants))

    progress(f"{len(survivors)} mutants that pass the stored cases")
    fresh = [_smallest_first([each for each in suite.cases if each.fresh]) for suite in suites]
    tried = _probes(loaded, fresh[0], effort)
    told = _told_apart(loaded, tried, survivors)
    suspects = _passing(loaded, [each for each in loaded.stored if each not in quick], list(told))
    # One that the fresh cases fail on only some seeds would pass in some class.
    lucky = {mutant for cases in fresh for mutant in _passing(loaded, cases, suspects)}
    holes = _fewest_holes({m: cases for m, cases in told.items() if m in lucky})
    alike = [mutant.description for mutant in survivors if mutant not in told]
    return Attack(len(mutants), len(mutants) - len(alike) - len(lucky), len(tried), holes, alike)


def store_killing_cases(problem: Problem, holes: Sequence[CoverageGap]) -> None:
    """Store their cases as if added by hand, each where `grade cases` would put it."""
    entries = [*read_entries(problem), *(entry_for(hole.case) for hole in holes)]
    entries.sort(key=lambda entry: list(problem.groups).index(entry["group"]))
    write_atomically(problem.cases.path, f"{layout({'format': 1, 'cases': entries})}\n".encode())


def _smallest_first(cases: Sequence[PreparedCase]) -> list[PreparedCase]:
    return sorted(cases, key=lambda prepared: prepared.input_size)


def _passing(
    loaded: LoadedProblem, cases: Sequence[PreparedCase], mutants: Sequence[Mutant]
) -> list[Mutant]:
    passed = Trials(loaded, cases).run([mutant.text for mutant in mutants], passes)
    return [mutant for mutant, has_passed in zip(mutants, passed, strict=True) if has_passed]


def _probes(
    loaded: LoadedProblem, fresh: Sequence[PreparedCase], effort: int
) -> list[PreparedCase]:
    """Cases that closed a hole have no offspring, so that closing one cannot open another."""
    own = [
        each.case.input for each in loaded.stored if not each.case.name.startswith(FOUND_BY_ATTACK)
    ]
    small = [each.case.input for each in fresh if each.input_size <= _LARGEST_FRESH]
    inputs = [*probes(loaded, [*own, *small] or [loaded.stored[0].case.input], effort), *small]
    group = _group_for_keeping(loaded.problem)
    cases = [Case(name, group, each) for name, each in {_name(i): i for i in inputs}.items()]
    return list(affordable(loaded, answered(loaded, cases), effort))


def _name(inputs: dict[str, Value]) -> str:
    return FOUND_BY_ATTACK + hashlib.sha256(json.dumps(to_json(inputs)).encode()).hexdigest()[:6]


def _told_apart(
    loaded: LoadedProblem, cases: Sequence[PreparedCase], mutants: Sequence[Mutant]
) -> dict[Mutant, list[PreparedCase]]:
    results = Trials(loaded, cases).run([mutant.text for mutant in mutants], margins)
    failed = {
        mutant: {case for case, margin in (found or {}).items() if margin >= CLEAR_MARGIN}
        for mutant, found in zip(mutants, results, strict=True)
    }
    fair = undisputed(loaded, [c for c in cases if any(c in each for each in failed.values())])
    told = {mutant: [case for case in fair if case in each] for mutant, each in failed.items()}
    return {mutant: telling for mutant, telling in told.items() if telling}


def _fewest_holes(told: dict[Mutant, list[PreparedCase]]) -> list[CoverageGap]:
    """Each takes the input that fails the most mutants still left, and the smallest such."""
    holes = []
    while told:
        cases = _smallest_first(list(dict.fromkeys(c for each in told.values() for c in each)))
        best = max(cases, key=lambda case: sum(case in each for each in told.values()))
        failing = [mutant.description for mutant, each in told.items() if best in each]
        told = {mutant: each for mutant, each in told.items() if best not in each}
        holes.append(CoverageGap(best.case, failing))
    return holes


def _group_for_keeping(problem: Problem) -> str:
    """A hidden one if there is any, since a varied input tests no one idea."""
    groups = sorted(problem.groups.values(), key=lambda g: (not g.hidden, g.name == EXAMPLES))
    return groups[0].name
