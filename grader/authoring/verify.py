"""Prove a problem: its files agree, right solutions pass with room, and mistakes are named."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from grader.authoring import bans, lint
from grader.authoring.attack.equivalent_variants import Variation, try_variations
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

SEEDS = 5  # unless the author asks for more
_LONGEST_BLOCK = 4000  # characters, of an example that a message spells out
_PRINTED_ERROR = 1e-6  # a statement rounds to six decimals, or six digits after the first

Progress = Callable[[str], None]


@dataclass
class RightSolution:
    name: str
    tolerance_used: float = 0.0
    time_used: float = 0.0


@dataclass
class Mistake:
    forms: int = 0
    groups: set[str] = field(default_factory=set)  # whose stored cases catch some form
    margin: float = math.inf  # in tolerances, of the form that comes closest to passing


@dataclass
class Proof:
    slug: str
    faults: list[PackError] = field(default_factory=list)
    stored: int = 0
    fresh: int = 0
    groups: list[str] = field(default_factory=list)  # that have stored cases
    right: list[RightSolution] = field(default_factory=list)
    mistakes: dict[str, Mistake] = field(default_factory=dict)
    attack: Attack | None = None
    variations: list[Variation] = field(default_factory=list)


def verify(
    judge: Judge, slug: str, seeds: Sequence[int], progress: Progress, effort: int = 1
) -> Proof:
    """effort: multiplies the budgets of the attack on the cases. 0 leaves the attack out."""
    proof = Proof(slug)
    try:
        problem = judge.pack.problem(slug)
        progress("stored cases")
        proof.faults += _check_files(judge, problem)
        proof.faults = proof.faults or list(lint.in_files(judge, problem))
        proof.faults += bans.faults(judge.load(slug))
        if problem.generator.exists():
            progress("fresh cases")
            proof.faults += lint.in_fresh_cases(judge, problem)
        if not proof.faults:  # or every solution would fail for the same cause
            suites = _check_solutions(judge, problem, seeds, proof, progress)
            if effort and not proof.faults:
                proof.attack = attack(suites, progress, effort)
                proof.faults += (hole.as_fault(problem) for hole in proof.attack.holes)
                proof.variations = try_variations(suites[0].loaded, suites[0].cases)
    except PackError as fault:
        proof.faults.append(fault)
    return proof


def _check_files(judge: Judge, problem: Problem) -> Iterator[PackError]:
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
    problem = loaded.problem
    file, stored = problem.statement, {case.name: case for case in examples}
    try:
        printed = printed_examples(problem, stored)
    except PackError as fault:
        named = [case for case in examples if f"in {case.name}:" in str(fault)]
        raise file.error(str(fault).removeprefix(f"{file.name}: "), _as_stored(named)) from None
    for name in sorted(stored.keys() - {case.name for case in printed}):
        cause = f"does not print the case {name}, in a block that opens ```toml {name}"
        yield file.error(cause, _as_stored([stored[name]]))
    for shown in printed:
        if not (case := stored.get(shown.name)):
            yield file.error(f"prints {shown.name}, which is no case of the group {EXAMPLES}")
        elif not nearly_equal(shown.input, case.input):
            yield file.error(
                f"the input of {shown.name} is not that of the stored case", _as_stored([case])
            )
        elif difference := _printed_difference(problem, case, shown):
            if problem.compares_values:
                yield file.error(f"in {shown.name}: {difference}", _as_stored([case]))
            elif loaded.distance(case, shown.expected):
                cause = "check() refuses the result, and it is not the stored one"
                yield file.error(f"in {shown.name}: {cause}. {difference}")


def _as_stored(examples: list[Case]) -> str:
    blocks = (example_block(case) for case in examples)
    return "".join(f"As stored, it is:\n{each}" for each in blocks if len(each) < _LONGEST_BLOCK)


def _printed_difference(problem: Problem, case: Case, shown: Case) -> str | None:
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
    """Gives the suites of the first few seeds."""

    def grade(suite: Suite, file: PackFile, form: WrongSolution | None = None) -> Report:
        progress(form.name if form else file.name)
        name, text = file.path.name, form.text if form else file.text()
        is_lone = file == problem.starter  # among other files, it would count as no answer
        given = Submission.of(text, name) if is_lone else suite.loaded.oracle.solution(name, text)
        report = judge.grade_on(suite, given, diagnose=form is not None)
        if report.verdict is Verdict.JE:
            raise file.error(f"could not be graded: {report.message}", report.detail)
        return report

    loaded = judge.load(problem.slug)
    right = {
        file: RightSolution(file.name.split("/", 2)[2])
        for file in (problem.reference, *problem.solutions("accepted"))
    }
    proof.right = list(right.values())
    suites: list[Suite] = []
    for seed in seeds:
        suite = loaded.everything(seed)
        suites = [*suites, suite][:SEEDS_ATTACKED]
        for file, record in list(right.items()):
            if fault := _check_right(problem, file, grade(suite, file), record, seed):
                proof.faults.append(fault)
                del right[file]  # once is enough to say so

    proof.groups = list(dict.fromkeys(prepared.case.group for prepared in loaded.stored))
    proof.fresh = sum(prepared.fresh for prepared in suite.cases)
    proof.stored = len(suite.cases) - proof.fresh
    for name in sorted(problem.groups.keys() - {prepared.case.group for prepared in suite.cases}):
        proof.faults.append(problem.manifest.error(f"the group {name!r} has no cases"))

    starter = grade(suite, problem.starter)
    if starter.verdict in (Verdict.AC, Verdict.CE):
        cause = "is accepted as it stands" if starter.verdict is Verdict.AC else starter.message
        proof.faults.append(problem.starter.error(cause))

    progress("wrong solutions")
    Mistakes.of(suite).run_all()
    for form in Mistakes.of(suite).forms:
        report = grade(suite, form.file, form)
        mistake = proof.mistakes.setdefault(form.mistake, Mistake())
        if fault := _check_wrong(suite, form, report, mistake):
            proof.faults.append(fault)
    return suites


def _check_right(
    problem: Problem, file: PackFile, report: Report, record: RightSolution, seed: int
) -> PackError | None:
    record.time_used = max(record.time_used, report.cpu_seconds / problem.limits.cpu_seconds)
    worst = max(report.cases, key=lambda case: case.error or 0, default=None)
    record.tolerance_used = max(record.tolerance_used, (worst and worst.error) or 0)
    if report.verdict is not Verdict.AC:
        return file.error(f"gets {report.verdict} with the seed {seed}", report.message)
    share = allowed_share(problem)
    if worst and record.tolerance_used >= share:
        return file.error(
            f"uses {record.tolerance_used:.0%} of the tolerance on {worst.name}, with the seed "
            f"{seed}. It must stay under {share:.0%}",
            "Make the case better conditioned, or the tolerance wider.",
        )
    return None


def _check_wrong(
    suite: Suite, form: WrongSolution, report: Report, record: Mistake
) -> PackError | None:
    record.forms += 1
    results = zip(suite.cases, report.cases, strict=False)
    caught = [case for prepared, case in results if case.failed and not prepared.fresh]
    if not caught:
        record.margin = 0
        return form.error(suite.problem, "passes every stored case. Add one that it fails")
    record.groups |= {case.group for case in caught}
    # A failure within the tolerance is one of another check, and is outright.
    errors = [case.error if case.error and case.error > 1 else math.inf for case in caught]
    record.margin = min(record.margin, max(errors))
    if not form.says:
        return form.error(suite.problem, "has no docstring to explain the mistake to a learner")
    if report.diagnosis is None or report.diagnosis.id != form.mistake:
        found = f"as {report.diagnosis.id}" if report.diagnosis else "as nothing"
        if twins := Mistakes.of(suite).twins(form):
            advice = f"It behaves like {', '.join(twins)}. Add cases that tell them apart."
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
