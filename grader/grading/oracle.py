"""Run a problem's own code in a child: its generator, its reference and its other solutions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

from grader.grading import rounding, seeds
from grader.grading.checks.draws import varies
from grader.grading.compare import Expectation, Mismatch
from grader.grading.subject import describe
from grader.loader.layout import lay_out
from grader.model.errors import PackError
from grader.model.report import Adjustment
from grader.model.submission import CODE_BYTES, File, Submission
from grader.model.values import Value
from grader.pack import Pack
from grader.pack.cases import Case, typed_case
from grader.pack.data import DataError, typed
from grader.pack.forbid import fingerprints
from grader.pack.problem import Limits, PackFile, Problem
from grader.pack.rules import Rules
from grader.pack.types import coarsest_rounding
from grader.runner.calls import Batch, Outcome, Raised, Request, Returned
from grader.runner.interface import Runner
from grader.runner.link import Stopped
from grader.runner.session import Session
from grader.runner.setup import BuiltInDriver, Setup
from grader.runner.wire import UNBOUNDED

Draw = Literal["stored", "fresh"]
DRAWS: tuple[Draw, ...] = ("stored", "fresh")

_GENERATOR_LIMITS = Limits(cpu_seconds=60, memory_mib=2048)
_MOST_CASES = 10_000


class Answers(NamedTuple):
    cases: list[Case]
    cpu_seconds: float


class Oracle:
    def __init__(self, pack: Pack, problem: Problem, rules: Rules, runner: Runner) -> None:
        self.runner = runner
        self._pack = pack
        self._problem = problem
        self._rules = rules
        self._driver = _driver_of(problem)
        types = (each.type for each in problem.arguments)
        self._is_float64 = not coarsest_rounding(problem.result, *types)

    def setup(self, submission: Submission, limits: Limits) -> Setup:
        """How a child is to load this submission, whose answer has been chosen."""
        problem = self._problem
        setup = Setup(
            problem.functions,
            limits,
            self._driver,
            workspace=lay_out(problem, submission),
            is_float64=self._is_float64,
            possible_adjustments=list(Adjustment) if problem.mixed_precision else [Adjustment.CPU],
        )
        if problem.forbid:
            return replace(setup, forbid=problem.forbid, handed_out=self._handed_out)
        return setup

    def solution(self, name: str, text: str) -> Submission:
        """A solution as a submission, with the references of the assignment's other modules."""
        place = self._problem.place
        if not place or not self._solved_modules:
            return Submission.of(text, name)
        return Submission(self._solved_modules | {place: File.of(name, text)}, answer=place)

    def load_solution(
        self, session: Session, file: PackFile, limits: Limits, text: str | None = None
    ) -> None:
        """`text` stands in for the file's own."""
        text = file.text() if text is None else text
        load_pack_file(session, file, self.setup(self.solution(file.name, text), limits), text)

    def draw(self, which: Draw, seed: int, series: object = None) -> list[Case]:
        """The inputs that the generator's function `which` yields, within the constraints.

        series: as for `Runner.run_pack_code`.
        """
        problem, file = self._problem, self._problem.generator
        setup = Setup(
            [which],
            _GENERATOR_LIMITS,
            BuiltInDriver("generator", {"most": _MOST_CASES + 1, "subject": describe(problem)}),
            {"rules": problem.rules.as_file()} if problem.rules.exists() else {},
            lay_out(replace(problem, module=None), Submission.of("", "_generate.py")),
        )
        # The two functions never share a stream, whatever the seeds.
        call: list[Value] = [which, [seed, int(which == "fresh")]]

        def generate(session: Session) -> Value:
            load_pack_file(session, file, setup)
            outcomes = session.run(Batch.pack([(call, UNBOUNDED)], watch_inputs=False))
            return _returned(outcomes, file, f"{which}() failed", f"With the seed {seed}").value

        yielded = self.runner.run_pack_code(generate, series)
        if isinstance(yielded, list) and len(yielded) > _MOST_CASES:
            raise file.error(f"{which}() yields more than {_MOST_CASES:,} cases")
        return list(self._cases(yielded if isinstance(yielded, list) else [yielded], which, seed))

    def answer(self, cases: Sequence[Case]) -> list[Case]:
        """The cases, each with the reference's result for its expected value."""
        return self.with_tolerances(self.timed_answers(cases).cases)

    def timed_answers(self, cases: Sequence[Case]) -> Answers:
        """Without their tolerances. Where those are "auto", the reference runs in float64."""
        problem, file = self._problem, self._problem.reference

        def work(session: Session) -> Answers:
            outcomes = self._outcomes(session, file, cases, is_wide=bool(problem.epsilon))
            results = (_returned(outcomes, file, "failed on a case", f"On {c.name}") for c in cases)
            answered = [
                replace(
                    _answered(problem, case, result.value),
                    varies=not problem.compares_values and varies(result.draws),
                )
                for case, result in zip(cases, results, strict=True)
            ]
            return Answers(answered, session.link.used.cpu_seconds)

        return self.runner.run_pack_code(work)

    def with_tolerances(self, answered: list[Case]) -> list[Case]:
        """Where the tolerance is "auto", measure it on every right solution."""
        problem, epsilon = self._problem, self._problem.epsilon
        if not epsilon:
            return answered
        near = [
            (index, replace(case, input=inputs))
            for index, case in enumerate(answered)
            for inputs in rounding.neighbours(case.input, epsilon)
            if not self._rules.broken_constraint(inputs)
        ]
        trials = list(enumerate(answered))
        truths = self._results(problem.reference, [case for _, case in near], is_wide=True)
        for (index, case), truth in zip(near, truths, strict=False):
            with suppress(PackError):  # the reference need not answer what is no case
                trials.append((index, _answered(problem, case, truth)))
        files = (problem.reference, *problem.solutions("accepted"))
        results = [self._results(file, [c for _, c in trials], is_wide=False) for file in files]
        expectations = [(i, Expectation(problem.result, case.expected)) for i, case in trials]
        allowed = rounding.tolerances(expectations, results, epsilon)
        return [replace(case, tolerance=allowed[index]) for index, case in enumerate(answered)]

    def _results(self, file: PackFile, cases: Sequence[Case], *, is_wide: bool) -> list[Value]:
        """None where it raises, and fewer if it is stopped: `verify` is where that is a fault."""

        def work(session: Session) -> list[Value]:
            results: list[Value] = []
            with suppress(Stopped):
                for outcome in self._outcomes(session, file, cases, is_wide=is_wide):
                    results.append(None if isinstance(outcome, Raised) else outcome.value)
            return results

        return self.runner.run_pack_code(work) if cases else []

    def _outcomes(
        self, session: Session, file: PackFile, cases: Sequence[Case], *, is_wide: bool
    ) -> Iterator[Outcome]:
        problem, limits = self._problem, self._problem.limits
        if problem.epsilon:  # float64 and the neighbours take more than a submission may
            limits = Limits(4 * limits.cpu_seconds, 4 * limits.memory_mib)
        setup = self.setup(self.solution(file.name, file.text()), limits)
        load_pack_file(session, file, replace(setup, default_dtype="float64") if is_wide else setup)
        inputs = (rounding.widened(case.input) if is_wide else case.input for case in cases)
        calls: list[Request] = [(problem.positional(each), UNBOUNDED) for each in inputs]
        if problem.random:
            repeats = (seeds.repeats(problem, case, None) for case in cases)
            calls = [(*call[:2], each) for call, each in zip(calls, repeats, strict=True)]
        return session.run(Batch.pack(calls, watch_inputs=False))

    def _cases(self, yielded: list[Value], which: Draw, seed: int) -> Iterator[Case]:
        problem, file = self._problem, self._problem.generator
        uses: Counter[str] = Counter()
        for item in yielded:
            match item:
                case (str(group), str(name), dict(inputs)):
                    uses[name] += 1
                    name += f"-{uses[name]}" * (uses[name] > 1)
                case _:
                    raise file.error(f"{which}() must yield (group, name, dict of inputs)")
            about = f"The case is {name}, with the seed {seed}."
            try:
                case = typed_case(problem, {"name": name, "group": group, "input": inputs})
            except DataError as error:
                raise file.error(f"in a case of {which}(), {error}", about) from None
            if which == "fresh" and not problem.groups[group].hidden:
                cause = f"fresh() yields a case of the group {group!r}, which is not hidden"
                raise file.error(cause)
            if broken := self._rules.broken_constraint(case.input):
                raise file.error(f"a case of {which}() breaks a constraint", f"{broken}\n{about}")
            yield case

    @cached_property
    def _handed_out(self) -> list[int]:
        problem = self._problem
        files = problem.skeleton.files if problem.skeleton else {}
        sources = [file.read(CODE_BYTES) for path, file in files.items() if path.endswith(".py")]
        texts = [source.decode("utf-8-sig", "replace") for source in sources]
        return fingerprints(texts + ([problem.starter.text()] if problem.starter.exists() else []))

    @cached_property
    def _solved_modules(self) -> dict[str, File]:
        """Each other module that a problem of this skeleton is set in, with its stubs solved."""
        skeleton = self._problem.skeleton
        texts: dict[str, str] = {}
        for other in self._pack.assignment(self._problem):
            if skeleton and other.place and other.reference.exists():
                if other.place not in texts:
                    stub = skeleton.files.get(other.place)
                    texts[other.place] = _run(stub.read(CODE_BYTES), stub.name) if stub else ""
                texts[other.place] += _run(other.reference.text(), other.reference.name)
        texts.pop(self._problem.place or "", None)
        return {place: File.of(place, text) for place, text in texts.items()}


def load_pack_file(session: Session, file: PackFile, setup: Setup, text: str | None = None) -> None:
    try:
        session.read(file.as_file() if text is None else File.of(file.name, text), setup.limits)
    except Stopped as stop:
        raise file.error(str(stop).removeprefix(f"{file.name}, ")) from None
    try:
        session.load(setup)
    except Stopped as stop:
        raise file.error("cannot be loaded", str(stop)) from None


def _run(source: str | bytes, name: str) -> str:
    """A line that runs a whole file, so that several can make one module."""
    return f"exec(compile({source!r}, {name!r}, 'exec'))\n"


def _driver_of(problem: Problem) -> File | BuiltInDriver | None:
    if problem.call:
        return BuiltInDriver("call", problem.call.settings)
    if not problem.driver.exists():
        return None
    if not re.search(r"^(def\s+)?run\b", problem.driver.text(), re.MULTILINE):
        raise problem.driver.error("defines no function called run")
    return problem.driver.as_file()


def _answered(problem: Problem, case: Case, result: Value) -> Case:
    sizes: dict[str, int] = {}
    problem.typed_input(case.input, sizes)
    try:
        expected = typed(problem.result, result, (), sizes)
        form = rounding.widened(expected) if problem.epsilon else expected
        Expectation(problem.result, form).align(result)
    except (DataError, Mismatch) as error:
        cause = f"returns something other than the declared {problem.result}"
        if problem.epsilon and isinstance(error, Mismatch) and error.kind == "wrong-dtype":
            cause = 'must follow the dtype of its arguments, as "auto" runs it in float64'
        raise problem.reference.error(cause, f"On {case.name}: {error}") from None
    return replace(case, expected=expected)


def _returned(outcomes: Iterator[Outcome], file: PackFile, cause: str, when: str) -> Returned:
    try:
        outcome = next(outcomes)
    except Stopped as stop:
        raise file.error(cause, f"{when}: {stop}") from None
    if isinstance(outcome, Raised):
        raise file.error(cause, f"{when}: {outcome.text}")
    return outcome
