"""Run a problem's own code in a child: its generator, its reference and its other solutions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from grader.grading import auto_tolerance, seeds
from grader.grading.checks.draws import varies
from grader.grading.compare import Expectation, Mismatch
from grader.grading.pack_code import PackProgram
from grader.loader.layout import lay_out
from grader.loader.setup import BuiltInDriver, Setup, StaffAnswer, Workspace
from grader.model.errors import PackError
from grader.model.report import Adjustment
from grader.model.submission import CODE_BYTES, File, Submission
from grader.model.values import DTYPES, Array, Value, leaves
from grader.mutation.precision import in_double
from grader.pack import Pack
from grader.pack.cases import Case, typed_case
from grader.pack.data import DataError, typed
from grader.pack.forbid import fingerprints
from grader.pack.problem import Limits, PackFile, Problem
from grader.pack.rules import Rules
from grader.pack.types import coarsest_rounding
from grader.runner.calls import Batch, Raised, Request
from grader.runner.errors import Stopped
from grader.runner.interface import Runner
from grader.runner.wire import UNBOUNDED

Draw = Literal["stored", "fresh"]  # the name of a function in a problem's generator
GENERATOR_FUNCTIONS: tuple[Draw, ...] = ("stored", "fresh")

# These stop a generator that never ends. Lower ones would refuse generators that are merely slow or
# large, and higher ones would keep the author waiting longer for the error.
_GENERATOR_LIMITS = Limits(cpu_seconds=60, memory_mib=2048)
_MOST_CASES = 10_000  # from one call of a generator's function
# When a tolerance is measured, a solution gets this many times the problem's time and memory, since
# it may run in float64, and on nearby inputs as well.
_AUTO_LIMITS_FACTOR = 4


class Answers(NamedTuple):
    """Cases with their expected results, and the time that the reference needs for them."""

    cases: list[Case]
    cpu_seconds: float  # that the reference would take to be graded on them


class Oracle:
    """Draws one problem's inputs and finds their expected results, by running the pack's code.

    It also says how a child is to load any answer to the problem. A fault in the pack's code is
    raised as a `PackError`.
    """

    def __init__(self, pack: Pack, problem: Problem, rules: Rules, runner: Runner) -> None:
        self.runner = runner
        self._pack = pack
        self._problem = problem
        self._rules = rules
        self._driver = _driver_of(problem)
        types = (each.type for each in problem.arguments)
        self._is_float64 = not coarsest_rounding(problem.result, *types)

    def setup(
        self, submission: Submission, limits: Limits, staffs: Sequence[Problem] = ()
    ) -> Setup:
        """Return how a child is to load this submission, whose answer file has been chosen.

        staffs: the earlier problems whose references are to replace the submission's answers.
        """
        problem, workspace = self._problem, lay_out(self._problem, submission)
        if workspace and staffs:
            helpers = {path: file for each in staffs for path, file in each.staff_files.items()}
            workspace = replace(workspace, files=helpers | dict(workspace.files))
        setup = Setup(
            problem.functions,
            limits,
            self._driver,
            workspace=workspace,
            staff_answers=list(_staff_answers(problem, staffs)),
            is_float64=self._is_float64,
            possible_adjustments=list(Adjustment) if problem.mixed_precision else [Adjustment.CPU],
        )
        if problem.forbid:
            return replace(setup, forbid=problem.forbid, handed_out=self._handed_out)
        return setup

    def solution(self, name: str, text: str) -> Submission:
        """Return one of the pack's solutions as a submission.

        It comes with the staff's files. If other problems share the skeleton, their modules hold
        their references, since this solution may import them.
        """
        place = self._problem.place
        beside = self._staff_files | (self._solved_modules if place else {})
        if not beside:
            return Submission.of(text, name)
        place = place or "submission.py"
        return Submission(beside | {place: File.of(name, text)}, answer=place)

    def program(self, file: PackFile, text: str | None = None) -> PackProgram:
        """Return one of the pack's solutions, ready to run. `text` stands in for the file's own."""
        text = file.text() if text is None else text
        setup = self.setup(self.solution(file.name, text), self._problem.limits)
        return PackProgram(self.runner, file, setup, text)

    def draw(self, which: Draw, seed: int, series: object = None) -> list[Case]:
        """Return the cases that the generator's function `which` yields, with no answers yet.

        Raises `PackError` if one does not fit the problem's types or breaks its constraints.

        series: calls that pass the same object reuse one child. None starts a new child.
        """
        problem, file = self._problem, self._problem.generator
        settings = {"most": _MOST_CASES + 1, "context": _drawing_context(problem)}
        setup = Setup(
            [which] if which == "stored" else [],  # A generator need not have `fresh`.
            _GENERATOR_LIMITS,
            BuiltInDriver("generator", settings),
            {"rules": problem.rules.as_file()} if problem.rules.exists() else {},
            _generator_workspace(problem),
        )
        program = PackProgram(self.runner, file, setup)
        # The seed's second part keeps `stored` and `fresh` from drawing the same random numbers.
        outcomes = program.call([which, [seed, int(which == "fresh")]], series=series)
        when = f"With the seed {seed}: "
        yielded = program.next_returned(outcomes, f"{which}() failed", when).value
        if isinstance(yielded, list) and len(yielded) > _MOST_CASES:
            raise file.error(f"{which}() yields more than {_MOST_CASES:,} cases")
        items: list[Value] = yielded if isinstance(yielded, list) else [yielded]
        return list(self._checked_cases(items, which, seed))

    def answer(self, cases: Sequence[Case], max_bytes: int = UNBOUNDED) -> list[Case]:
        """Return the cases with the reference's results as their expected ones, and tolerances."""
        return self.with_tolerances(self.timed_answers(cases, max_bytes=max_bytes).cases)

    def answer_where_possible(self, cases: Sequence[Case], series: object) -> list[Case | None]:
        """Return each case with the reference's result, or None where it has no proper one.

        The list ends early if the child is stopped. Each case keeps the tolerance that it has.
        """
        problem = self._problem
        results = self._results(problem.reference, cases, series, in_float64=bool(problem.epsilon))
        answered: list[Case | None] = []
        for case, result in zip(cases, results, strict=False):
            try:
                answered.append(_with_expected(problem, case, result))
            except PackError:
                answered.append(None)
        return answered

    def timed_answers(
        self, cases: Sequence[Case], *, stored: int = 0, max_bytes: int = UNBOUNDED
    ) -> Answers:
        """Return the cases with the reference's answers, though without their tolerances.

        stored: how many of the first cases are stored ones, which are run only to see that their
            answers still hold. Of a random problem's many draws, that takes just the first.
        max_bytes: a limit on each reply. A larger result is a `PackError`.
        """
        problem = self._problem
        is_auto = bool(problem.epsilon)
        program = self._answering_program(problem.reference, in_float64=is_auto)
        execution = program.run(
            self._batch(cases, in_float64=is_auto, stored=stored, max_bytes=max_bytes)
        )
        outcomes, answered = execution.outcomes(), []
        for case in cases:
            result = program.next_returned(outcomes, "failed on a case", f"On {case.name}: ")
            does_vary = not problem.compares_values and varies(result.draws)
            answered.append(replace(_with_expected(problem, case, result.value), varies=does_vary))
        # Each stored case was called only once, so scale the time up to that of a whole grade.
        draws = [problem.groups[case.group].draws if problem.random else 1 for case in cases]
        share_made = (stored + sum(draws[stored:])) / sum(draws) if cases else 1
        return Answers(answered, execution.cpu_seconds / share_made)

    def with_tolerances(self, answered: list[Case]) -> list[Case]:
        """Return the cases with their measured tolerances, if the tolerance is "auto".

        Every right solution is run on the cases and on nearby inputs: see `auto_tolerance`.
        """
        problem, epsilon = self._problem, self._problem.epsilon
        if not epsilon:
            return answered
        near = [
            (index, replace(case, input=inputs))
            for index, case in enumerate(answered)
            for inputs in auto_tolerance.neighbours(case.input, epsilon)
            if not self._rules.broken_constraint(inputs)
        ]
        trials = list(enumerate(answered))
        truths = self._results(problem.reference, [case for _, case in near], in_float64=True)
        for (index, case), truth in zip(near, truths, strict=False):
            with suppress(PackError):  # The reference may fail on an input that is not a real case.
                trials.append((index, _with_expected(problem, case, truth)))
        files = (problem.reference, *problem.solutions("accepted"))
        trial_cases = [case for _, case in trials]
        results = [self._results(file, trial_cases, in_float64=False) for file in files]
        expectations = [(i, Expectation(problem.result, case.expected)) for i, case in trials]
        allowed = auto_tolerance.tolerances(expectations, results, epsilon)
        return [replace(case, tolerance=allowed[index]) for index, case in enumerate(answered)]

    def _results(
        self, file: PackFile, cases: Sequence[Case], series: object = None, *, in_float64: bool
    ) -> list[Value]:
        """Return a solution's result on each case, with None where it raises an exception.

        The list ends early if the child is stopped. Such faults are left for `grade verify`.
        """
        results: list[Value] = []
        if cases:
            program = self._answering_program(file, in_float64=in_float64)
            with suppress(Stopped):
                batch = self._batch(cases, in_float64=in_float64)
                for outcome in program.run(batch, series=series).outcomes():
                    results.append(None if isinstance(outcome, Raised) else outcome.value)
        return results

    def _answering_program(self, file: PackFile, *, in_float64: bool) -> PackProgram:
        """Return a solution, set up to find expected values or to measure tolerances."""
        program = self.program(file, in_double(file.text()) if in_float64 else None)
        setup = replace(program.setup, default_dtype="float64") if in_float64 else program.setup
        if self._problem.epsilon:
            seconds = _AUTO_LIMITS_FACTOR * setup.limits.cpu_seconds
            memory_mib = _AUTO_LIMITS_FACTOR * setup.limits.memory_mib
            setup = replace(setup, limits=Limits(seconds, memory_mib))
        return replace(program, setup=setup)

    def _batch(
        self,
        cases: Sequence[Case],
        *,
        in_float64: bool,
        stored: int = 0,
        max_bytes: int = UNBOUNDED,
    ) -> Batch:
        """Return the calls for these cases, with no limit that depends on an expected result.

        stored, max_bytes: as for `timed_answers`.
        """
        problem = self._problem
        inputs = (
            auto_tolerance.widened(case.input) if in_float64 else case.input for case in cases
        )
        calls: list[Request] = [(problem.positional(each), max_bytes) for each in inputs]
        if problem.random:
            repeats = [seeds.repeats(problem, case, None) for case in cases]
            repeats[:stored] = [each._replace(calls=1) for each in repeats[:stored]]
            pairs = zip(calls, repeats, strict=True)
            calls = [(*call[:2], its_repeats) for call, its_repeats in pairs]
        return Batch.pack(calls, watch_inputs=False)

    def _checked_cases(self, yielded: list[Value], which: Draw, seed: int) -> Iterator[Case]:
        """Yield a case for each item from the generator. Repeated names get -2, -3 and so on."""
        problem, file = self._problem, self._problem.generator
        uses: Counter[str] = Counter()
        for item in yielded:
            match item:
                case (str(group), str(name), dict(inputs)):
                    uses[name] += 1
                    if uses[name] > 1:
                        name += f"-{uses[name]}"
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
        """The fingerprints of the skeleton's and the starter's lines, to which no ban applies."""
        problem = self._problem
        files = problem.skeleton.files if problem.skeleton else {}
        sources = [file.read(CODE_BYTES) for path, file in files.items() if path.endswith(".py")]
        texts = [source.decode("utf-8-sig", "replace") for source in sources]
        return fingerprints(texts + ([problem.starter.text()] if problem.starter.exists() else []))

    @cached_property
    def _staff_files(self) -> dict[str, File]:
        """The staff's files for this problem, over those for the skeleton's other problems."""
        problems = (*self._pack.assignment(self._problem), self._problem)
        return {path: file for each in problems for path, file in each.staff_files.items()}

    @cached_property
    def _solved_modules(self) -> dict[str, File]:
        """The modules that hold the skeleton's other problems, with their references filled in.

        Each runs the skeleton's file and then the references, which replace its stubs.
        """
        skeleton = self._problem.skeleton
        texts: dict[str, str] = {}
        for other in self._pack.assignment(self._problem):
            if skeleton and other.place and other.reference.exists():
                if other.place not in texts:
                    stub = skeleton.files.get(other.place)
                    texts[other.place] = (
                        _exec_line(stub.read(CODE_BYTES), stub.name) if stub else ""
                    )
                texts[other.place] += _exec_line(other.reference.text(), other.reference.name)
        texts.pop(self._problem.place or "", None)
        return {place: File.of(place, text) for place, text in texts.items()}


def _staff_answers(problem: Problem, earlier: Sequence[Problem]) -> Iterator[StaffAnswer]:
    """Yield the earlier problems' references, for the names that this one does not grade."""
    for each in earlier:
        if names := [name for name in each.functions if name not in problem.functions]:
            yield StaffAnswer(names, each.reference.text())


def _generator_workspace(problem: Problem) -> Workspace | None:
    """Return the files that a generator can read: the skeleton's, and the private data.

    The data is laid out twice, so that it lies beside the `__file__` of both the generator and the
    rules, as it does in the pack.
    """
    files = dict(problem.skeleton.files if problem.skeleton else {})
    for folder in ("data", problem.data_folder):
        files |= {f"{folder}/{path}": file for path, file in problem.private_data.items()}
    if not files:
        return None
    place = "_generate.py"
    return Workspace(files | {place: File.of(place, "")}, place, is_script=False)


def _drawing_context(problem: Problem) -> dict[str, Any]:
    """Return what a generator's child needs to make its `DrawingContext`, as JSON.

    A confined child cannot read the pack, so the texts of the files are sent to it.
    """
    stands_alone = problem.reference.exists() and not (problem.skeleton or problem.staff_files)
    files = (problem.manifest, problem.generator, problem.rules, problem.reference, problem.driver)
    return {
        "version": sha256(repr([f.exists() and f.text() for f in files]).encode()).hexdigest(),
        "manifest": problem.manifest.text(),
        "has_rules": problem.rules.exists(),
        "reference": (problem.reference.text(), problem.reference.name) if stands_alone else None,
        "driver": (problem.driver.text(), problem.driver.name) if problem.driver.exists() else None,
    }


def _exec_line(source: str | bytes, name: str) -> str:
    """Return a line of Python that runs a whole file, so that several can make one module."""
    return f"exec(compile({source!r}, {name!r}, 'exec'))\n"


def _driver_of(problem: Problem) -> File | BuiltInDriver | None:
    """Return the code that calls the answer on a case, or None if it is called directly."""
    if problem.call:
        return BuiltInDriver("call", problem.call.settings)
    if not problem.driver.exists():
        return None
    if not re.search(r"^(def\s+|from .* import .*)?\brun\b", problem.driver.text(), re.MULTILINE):
        raise problem.driver.error("defines no function called run")
    return problem.driver.as_file()


def _with_expected(problem: Problem, case: Case, result: Value) -> Case:
    """Return the case with the reference's result as its expected one.

    Raises `PackError` if the result does not have the declared type.
    """
    if any(
        isinstance(leaf, Array) and leaf.data is None and leaf.dtype in DTYPES
        for _, leaf in leaves(result)
    ):
        raise problem.reference.error("returns too large a result", f"On {case.name}.")
    sizes: dict[str, int] = {}
    problem.typed_input(case.input, sizes)
    try:
        expected = typed(problem.result, result, (), sizes)
        form = auto_tolerance.widened(expected) if problem.epsilon else expected
        Expectation(problem.result, form).align(result)
    except (DataError, Mismatch) as error:
        cause = f"returns something other than the declared {problem.result}"
        if problem.epsilon and isinstance(error, Mismatch) and error.kind == "wrong-dtype":
            cause = 'must follow the dtype of its arguments, as "auto" runs it in float64'
        raise problem.reference.error(cause, f"On {case.name}: {error}") from None
    return replace(case, expected=expected)
