"""Run every check of a problem, for `grade verify`. docs/proving.md lists the checks.

In short, its files must agree with each other, its right solutions must pass well within the
tolerance, and its wrong solutions must fail and be diagnosed correctly.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from grader.authoring import bans, lint
from grader.authoring.attack import required
from grader.authoring.attack.equivalent_variants import VariantResult, try_variations
from grader.authoring.attack.fairness import TOLERANCE_SHARE, allowed_share
from grader.authoring.attack.surviving_mutants import SEEDS_ATTACKED, Attack, attack
from grader.authoring.cases import nearly_equal, regenerate
from grader.diagnosis.mistakes import Mistakes
from grader.grading.compare import Expectation, Mismatch
from grader.grading.suite import LoadedProblem, Suite
from grader.judge import Judge
from grader.model.errors import PackError
from grader.model.report import Report, Verdict
from grader.model.submission import Submission
from grader.pack.cases import Case
from grader.pack.examples import printed_examples
from grader.pack.mistakes import WrongSolution
from grader.pack.problem import EXAMPLES, PackFile, Problem
from grader.pack.toml_text import example_block

# How many seeds' fresh cases the right solutions must pass by default. More find rarer failures,
# and take longer.
SEEDS = 5
# A message quotes an example only if it has fewer characters than this, so as to stay readable.
_MAX_EXAMPLE_LENGTH = 4000
# The error allowed in a result that a statement prints: absolute up to 1, and relative beyond. A
# statement rounds to six decimals, or to six digits after the first.
_PRINTED_ERROR = 1e-6

Progress = Callable[[str], None]  # is given a few words about each step as it starts


@dataclass
class RightSolutionStats:
    """How close a right solution came to the problem's limits, over all the seeds."""

    name: str
    tolerance_used: float = 0.0  # its largest error, in tolerances
    time_used: float = 0.0  # its longest run, as a share of the CPU limit


@dataclass
class MistakeStats:
    """How well the stored cases catch one of the problem's known mistakes."""

    forms: int = 0  # how many wrong solutions make this mistake
    groups: set[str] = field(default_factory=set)  # the groups whose stored cases catch any of them
    margin: float = math.inf  # the error of the one that comes closest to passing, in tolerances


@dataclass
class Proof:
    """What `verify` found. The problem is proved if there are no faults.

    A fault skips the later checks, whose fields then keep their defaults.
    """

    slug: str
    faults: list[PackError] = field(default_factory=list)
    stored: int = 0  # the number of stored cases
    fresh: int = 0  # the number of fresh cases, on the last seed
    groups: list[str] = field(default_factory=list)  # the groups that have stored cases
    right: list[RightSolutionStats] = field(default_factory=list)
    mistakes: dict[str, MistakeStats] = field(default_factory=dict)
    attack: Attack | None = None
    variations: list[VariantResult] = field(default_factory=list)


def verify(
    judge: Judge,
    slug: str,
    seeds: Sequence[int],
    progress: Progress,
    effort: int = 1,
    audited: str = "",
) -> Proof:
    """Check one problem. Its faults are returned in the proof, and not raised.

    seeds: those of the fresh cases that the right solutions must pass. There must be at least one.
    effort: multiplies the budgets of the attack on the cases. 0 leaves the attack out.
    audited: a group of cases, for which the attack is to find what it would kill alone.
    """
    proof = Proof(slug)
    try:
        problem = judge.pack.problem(slug)
        progress("stored cases")
        if lacking := [name for name in problem.uploads if name not in problem.staff_files]:
            cause = f"has the upload {lacking[0]}, so solutions/{slug}/files must have the staff's"
            raise problem.manifest.error(cause)
        proof.faults += _check_files(judge, problem)
        if not proof.faults:
            proof.faults = list(lint.in_files(judge, problem))
        proof.faults += bans.faults(judge.load(slug))
        # Drawing with many seeds takes long, so that goes on beside the other checks.
        with ThreadPoolExecutor(1) as thread:
            in_fresh_cases = thread.submit(list, lint.in_fresh_cases(judge, problem))
            try:
                if not proof.faults:  # Otherwise every solution would fail for the same cause.
                    suites = _check_solutions(judge, problem, seeds, proof, progress)
                    if not proof.faults:
                        _check_cases(suites, proof, progress, effort, audited)
            finally:
                proof.faults[:0] = in_fresh_cases.result()
    except PackError as fault:
        proof.faults.append(fault)
    return proof


def _check_cases(
    suites: Sequence[Suite], proof: Proof, progress: Progress, effort: int, audited: str
) -> None:
    """Test the cases themselves, on mutants and variants of the reference, and fill in `proof`."""
    progress("branches")
    problem, unkilled = suites[0].problem, required.surviving(suites[0])
    closed: set[str] = set()  # the mutants that a coverage gap's case would kill
    if effort:
        proof.attack = attack(suites, progress, effort, list(unkilled), audited)
        proof.faults += (gap.as_fault(problem) for gap in proof.attack.gaps)
        closed = {description for gap in proof.attack.gaps for description in gap.mutants}
        proof.variations = try_variations(suites[0].loaded, suites[0].cases)
    proof.faults += (fault for each, fault in unkilled.items() if each.description not in closed)


def _check_files(judge: Judge, problem: Problem) -> Iterator[PackError]:
    """Yield a fault where `cases.json` disagrees with the reference, generator or statement.

    Raises `PackError` if a stored case breaks the rules.
    """
    loaded = judge.load(problem.slug)
    cases = [prepared.case for prepared in loaded.stored]
    broken = {case.name: loaded.rules.broken_constraint(case.input) for case in cases}
    for name, constraint in broken.items():
        if constraint:
            raise problem.cases.error(f"the case {name} breaks a constraint: {constraint}")

    rerun = f"`grade cases {problem.slug}` rewrites it"
    for case, answered in zip(cases, loaded.oracle.answer(cases), strict=True):
        if loaded.distance(answered, case.expected) >= TOLERANCE_SHARE:
            yield problem.cases.error(f"the answer to {case.name} is not the reference's. {rerun}")
            break
    stored = {case.name: (case.group, case.input) for case in cases}
    regenerated = regenerate(judge, problem).cases
    current = {case.name: (case.group, case.input) for case in regenerated}
    if not nearly_equal(current, stored):
        yield problem.cases.error(f"its inputs are not what the generator yields now. {rerun}")
    elif {c.name: c.tolerance for c in regenerated} != {c.name: c.tolerance for c in cases}:
        yield problem.cases.error(f"its tolerances do not suit the right solutions now. {rerun}")
    yield from _check_statement(loaded, [case for case in cases if case.group == EXAMPLES])


def _check_statement(loaded: LoadedProblem, examples: list[Case]) -> Iterator[PackError]:
    """Yield a fault for each example that the statement omits, invents or prints wrongly."""
    problem = loaded.problem
    file, stored = problem.statement, {case.name: case for case in examples}
    try:
        printed = printed_examples(problem, stored)
    except PackError as fault:
        named = [case for case in examples if f"in {case.name}:" in str(fault)]
        raise file.error(
            str(fault).removeprefix(f"{file.name}: "), _quote_examples(named)
        ) from None
    for name in sorted(stored.keys() - {case.name for case in printed}):
        cause = f"does not print the case {name}, in a block that opens ```toml {name}"
        yield file.error(cause, _quote_examples([stored[name]]))
    for shown in printed:
        if not (case := stored.get(shown.name)):
            yield file.error(f"prints {shown.name}, which is no case of the group {EXAMPLES}")
        elif not nearly_equal(shown.input, case.input):
            yield file.error(
                f"the input of {shown.name} is not that of the stored case", _quote_examples([case])
            )
        elif difference := _printed_difference(problem, case, shown):
            if problem.compares_values:
                yield file.error(f"in {shown.name}: {difference}", _quote_examples([case]))
            elif loaded.distance(case, shown.expected):
                cause = "check() refuses the result, and it is not the stored one"
                yield file.error(f"in {shown.name}: {cause}. {difference}")


def _quote_examples(examples: list[Case]) -> str:
    """Return the examples as blocks to paste into the statement, except for very long ones."""
    blocks = (example_block(case) for case in examples)
    return "".join(
        f"As stored, it is:\n{each}" for each in blocks if len(each) < _MAX_EXAMPLE_LENGTH
    )


def _printed_difference(problem: Problem, case: Case, shown: Case) -> str | None:
    """Describe how the printed result differs from the stored one, beyond rounding, if it does.

    case: the example as it is stored.
    shown: the example as the statement prints it.
    """
    expectation = Expectation(problem.result, case.expected, case.tolerance)
    try:
        printed = expectation.align(shown.expected)
    except Mismatch as mismatch:
        return str(mismatch)
    with np.errstate(all="ignore"):
        for output, numbers in zip(expectation.outputs, printed, strict=True):
            if output.allowed is not None:
                rounding = _PRINTED_ERROR * np.maximum(1, np.abs(output.expected))
                output.allowed = np.asarray(np.maximum(output.allowed, rounding))
            if output.largest_error(numbers) > 1:
                return output.describe(numbers)
    return None


def _check_solutions(
    judge: Judge, problem: Problem, seeds: Sequence[int], proof: Proof, progress: Progress
) -> list[Suite]:
    """Grade the right solutions, the starter and the wrong solutions, and fill in `proof`.

    Return the suites of the first few seeds, for the attack to reuse.
    """

    def grade(suite: Suite, file: PackFile, form: WrongSolution | None = None) -> Report:
        progress(form.name if form else file.name)
        name, text = file.path.name, form.text if form else file.text()
        if file == problem.starter:
            # Among other files, an untouched starter would not be recognised as the answer.
            given = Submission.of(text, name)
        else:
            given = suite.loaded.oracle.solution(name, text)
        report = judge.grade_on(suite, given, diagnose=form is not None)
        if report.verdict is Verdict.JE:
            raise file.error(f"could not be graded: {report.message}", report.detail)
        return report

    loaded = judge.load(problem.slug)
    right = {
        file: RightSolutionStats(file.name.split("/", 2)[2])  # without "solutions/SLUG/"
        for file in (problem.reference, *problem.solutions("accepted"))
    }
    proof.right = list(right.values())
    suites: list[Suite] = []
    for seed in seeds:
        suite = loaded.full_suite(seed)
        if len(suites) < SEEDS_ATTACKED:
            suites.append(suite)
        for file, stats in list(right.items()):
            if fault := _check_right(problem, file, grade(suite, file), stats, seed):
                proof.faults.append(fault)
                del right[file]  # Report each file once, and not again for every seed.

    proof.groups = list(dict.fromkeys(prepared.case.group for prepared in loaded.stored))
    proof.fresh = sum(prepared.fresh for prepared in suite.cases)
    proof.stored = len(suite.cases) - proof.fresh
    for name in sorted(problem.groups.keys() - {prepared.case.group for prepared in suite.cases}):
        proof.faults.append(problem.manifest.error(f"the group {name!r} has no cases"))

    starter = grade(suite, problem.starter)
    # A starter that comes without the uploads is rightly refused.
    if starter.verdict in (Verdict.AC, Verdict.CE) and not problem.uploads:
        cause = "is accepted as it stands" if starter.verdict is Verdict.AC else starter.message
        proof.faults.append(problem.starter.error(cause))

    progress("mistakes")
    Mistakes.of(suite).run_all()
    for form in Mistakes.of(suite).forms:
        report = grade(suite, form.file, form)
        mistake = proof.mistakes.setdefault(form.mistake, MistakeStats())
        if fault := _check_wrong(suite, form, report, mistake):
            proof.faults.append(fault)
    return suites


def _check_right(
    problem: Problem, file: PackFile, report: Report, stats: RightSolutionStats, seed: int
) -> PackError | None:
    """Update a right solution's `stats`. Return a fault unless it passed by a safe margin."""
    stats.time_used = max(stats.time_used, report.cpu_seconds / problem.limits.cpu_seconds)
    worst = max(report.cases, key=lambda case: case.error or 0, default=None)
    stats.tolerance_used = max(stats.tolerance_used, (worst and worst.error) or 0)
    if report.verdict is not Verdict.AC:
        return file.error(f"gets {report.verdict} with the seed {seed}", report.message)
    share = allowed_share(problem)
    if worst and stats.tolerance_used >= share:
        return file.error(
            f"uses {stats.tolerance_used:.0%} of the tolerance on {worst.name}, with the seed "
            f"{seed}. It must stay under {share:.0%}",
            "Make the case better conditioned, or the tolerance wider.",
        )
    return None


def _check_wrong(
    suite: Suite, form: WrongSolution, report: Report, stats: MistakeStats
) -> PackError | None:
    """Update a mistake's `stats` with one of its wrong solutions, and return any fault.

    The solution must fail a stored case, have an explanation, and be diagnosed as its own mistake.
    """
    stats.forms += 1
    results = zip(suite.cases, report.cases, strict=False)
    caught = [case for prepared, case in results if case.failed and not prepared.fresh]
    if not caught:
        stats.margin = 0
        return form.error(suite.problem, "passes every stored case. Add one that it fails")
    stats.groups |= {case.group for case in caught}
    # A case that fails within the tolerance failed some other check, so its margin is infinite.
    errors = [case.error if case.error and case.error > 1 else math.inf for case in caught]
    stats.margin = min(stats.margin, max(errors))
    if not form.says:
        return form.error(suite.problem, "has no docstring to explain the mistake to a learner")
    if report.diagnosis is None or report.diagnosis.id != form.mistake:
        found = f"as {report.diagnosis.id}" if report.diagnosis else "as nothing"
        if alike := Mistakes.of(suite).indistinguishable_from(form):
            advice = f"It behaves like {', '.join(alike)}. Add cases that tell them apart."
        elif report.verdict is Verdict.RTE and not report.passed:
            advice = f"It passes no case. {report.message}"
        elif report.verdict is Verdict.WA and not suite.problem.compares_values:
            advice = (
                f'The check must return ("{form.mistake}", message) on most cases that it fails.'
            )
        else:
            advice = (
                "To be named it must give the same results on each run, without a crash or a "
                "limit. If it only raises exceptions, it must do so on at least three cases, "
                "and pass some others."
            )
        return form.error(suite.problem, f"is diagnosed {found}, not as {form.mistake}", advice)
    return None
