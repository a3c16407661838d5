"""Find wrong mutants that a problem's cases pass, and the inputs that would kill them."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from grader.authoring.attack.budget import affordable, max_mutants
from grader.authoring.attack.fairness import answered, undisputed
from grader.authoring.attack.mutants import mutants_of
from grader.authoring.attack.probes import probes
from grader.authoring.attack.trials import Trials, first_failed, margins, passes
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


@dataclass(frozen=True)
class Audit:
    """What one group of cases would achieve alone, such as the calls of an author's own tests.

    missed: descriptions of the mutants that it passes, and that the other cases kill.
    """

    cases: int
    killed: int
    missed: list[str]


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
    audit: Audit | None = None


def attack(
    suites: Sequence[Suite],
    progress: Callable[[str], None],
    effort: int = 1,
    further: Sequence[Mutant] = (),
    audited: str = "",
) -> Attack:
    """Run the reference's mutants on the cases, and find inputs that kill the survivors.

    suites: all of the problem's cases, once for each of a few seeds.
    progress: is told of each step.
    effort: multiplies the budgets.
    further: mutants to try besides the usual ones.
    audited: a group of cases, for which to find what it would kill alone.
    """
    loaded = suites[0].loaded
    quick = affordable(loaded, loaded.stored, effort)
    # Start with an example. Its values are ordinary, so it kills more than the smallest case does.
    first = next((each for each in quick if each.case.group == EXAMPLES), next(iter(quick)))
    usual = mutants_of(loaded.problem, loaded.stored, max_mutants(quick[first], effort))
    mutants = list({mutant.text: mutant for mutant in (*usual, *further)}.values())
    progress(f"{len(mutants)} mutants")
    # The audited cases come first, so that a mutant's first failure shows whether they kill it.
    in_audit = _smallest_first([each for each in loaded.stored if each.case.group == audited])
    in_order = list(dict.fromkeys([*in_audit, first, *quick]))
    failures = Trials(loaded, in_order).run([mutant.text for mutant in mutants], first_failed)
    failed = dict(zip(mutants, failures, strict=True))
    survivors = [mutant for mutant in mutants if failed[mutant] == []]
    result = Attack(len(mutants), len(mutants))
    if survivors:
        progress(f"{len(survivors)} mutants that pass the stored cases")
        costly = [each for each in loaded.stored if each not in in_order]
        survivors = _attack_survivors(result, suites, survivors, costly, effort)
    if in_audit:
        passing = [
            m for m, cases in failed.items() if cases is not None and not {*cases} & {*in_audit}
        ]
        # An edit is more like a learner's mistake than a constant is, so those are named first.
        missed = sorted((m for m in passing if m not in survivors), key=lambda m: not m.family)
        result.audit = Audit(
            len(in_audit), len(mutants) - len(passing), [m.description for m in missed]
        )
    return result


def _attack_survivors(
    result: Attack,
    suites: Sequence[Suite],
    survivors: Sequence[Mutant],
    costly: Sequence[PreparedCase],
    effort: int,
) -> list[Mutant]:
    """Run the survivors on probes, fill in `result`, and return those that no case kills.

    costly: the stored cases that they have not been run on.
    """
    loaded = suites[0].loaded
    fresh = [_smallest_first([each for each in suite.cases if each.fresh]) for suite in suites]
    tried = _probes(loaded, fresh[0], effort)
    killers = _killing_probes(loaded, tried, survivors)
    # Only the mutants that a probe has shown to be wrong are worth running on the costly cases.
    suspects = _passing(loaded, costly, list(killers))
    # To pass on one seed is enough, since some class could be graded with such a seed.
    uncaught = {mutant for cases in fresh for mutant in _passing(loaded, cases, suspects)}
    alike = [mutant for mutant in survivors if mutant not in killers]
    result.gaps = _fewest_gaps({m: cases for m, cases in killers.items() if m in uncaught})
    result.alike = [mutant.description for mutant in alike]
    result.killed -= len(alike) + len(uncaught)
    result.probes = len(tried)
    return [*alike, *uncaught]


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
    for each in loaded.stored:  # A mutant that is slow on it may pass it once, and fail it later.
        distinct.pop(each.case.name, None)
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
