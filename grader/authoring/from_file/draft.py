"""Write a problem's files into a temporary pack, and improve them by trying them out."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, count
from pathlib import Path
from typing import Any

import numpy as np

from grader.authoring.attack.fairness import answered, undisputed
from grader.authoring.cases import entry_for, layout, regenerate, write
from grader.authoring.from_file import constraints, handouts, texts
from grader.authoring.from_file.errors import Unsuitable
from grader.authoring.from_file.interface import Example, Interface, sizes_of
from grader.authoring.from_file.learning import Learnt
from grader.authoring.from_file.subject import Subject
from grader.drawing.context import Undrawable, upstream_for
from grader.drawing.examples import fitted
from grader.drawing.plans import GROUPS, PLAIN_GROUPS
from grader.grading.suite import LoadedProblem
from grader.judge import Judge
from grader.model.errors import PackError
from grader.model.values import leaves, plain, size, to_json
from grader.mutation.precision import in_double
from grader.pack.cases import Case
from grader.pack.problem import EXAMPLES, Limits
from grader.runner.interface import Runner

FIXED_TOLERANCE = {"atol": 1e-6, "rtol": 1e-6}  # for float64. It allows a constant in float32.
# If computing wholly in float64 moves a result by more than this many tolerances, the reference
# rounds to float32 on the way. A larger limit would miss some that do.
_MAX_DTYPE_EFFECT = 0.001
# Two sizes must be equal in this many cases, and differ in none, to count as always equal. With
# fewer, they could be equal by chance.
_MIN_EQUAL_CASES = 5
_DEFAULT_TO_FLOAT64 = "\nimport torch\ntorch.set_default_dtype(torch.float64)\n"
_TIMES_THE_REFERENCE = 10  # The time limit is at least this many times what the reference takes.
_SECONDS_WHILE_DRAFTING = 120
_MAX_EXAMPLE_ITEMS = 80  # A recorded call up to this size is the one that the statement prints.


class ProblemDraft:
    """A problem's files in a temporary pack, which are rewritten as more is learnt about it.

    root: the temporary pack.
    learnt: the author's examples, if there are any.
    settings: the keys of `problem.toml` that `interface` does not give.
    """

    def __init__(
        self,
        root: Path,
        slug: str,
        interface: Interface,
        subject: Subject,
        learnt: Learnt,
        runner: Runner,
    ) -> None:
        self.root, self.interface = root, interface
        self.constraints = constraints.from_evidence(interface, learnt.stored)
        self.without_ties = constraints.without_ties(interface, [*learnt.stored, *learnt.bases])
        self.settings: dict[str, Any] = {"tolerance": FIXED_TOLERANCE}
        self._slug, self._subject, self._learnt, self._runner = slug, subject, learnt, runner
        self._limits = {"limits": {"cpu_seconds": _SECONDS_WHILE_DRAFTING}}
        self._groups: Sequence[str] = [texts.RECORDED, *GROUPS]

    def new_judge(self) -> Judge:
        """Return a new judge. An earlier one would not see the files that have changed since."""
        return Judge(self.root, sandbox="auto", runner=self._runner)

    def draw(self) -> list[Case]:
        """Write the files as things stand, and draw the stored cases. Raises `Unsuitable`."""
        self._write_sources(None)
        try:
            loaded = self._load()
            return loaded.oracle.draw("stored", loaded.problem.seed)
        except PackError as error:
            if why := re.search(rf"{Undrawable.__name__}: (.*)", error.detail):
                raise Unsuitable(why[1]) from None
            raise

    def add_constraints(self, drawn: Sequence[Case]) -> bool:
        """Add the constraints that these cases show the reference needs. Say if there are any."""
        plain_inputs = [case.input for case in drawn if case.group in PLAIN_GROUPS]
        needed = constraints.observed(self.interface, plain_inputs, self.constraints)
        examples = [each.inputs for each in (*self._learnt.stored, *self._learnt.bases)]
        # An entry that equals another argument, as a label may equal `ignore_index`, is special.
        examples += [case.input for case in drawn if "-meets-" in case.name]
        before, self.constraints = (
            self.constraints,
            constraints.admitting([*self.constraints, *needed], examples),
        )
        return self.constraints != before

    def refuse_equal_sizes(self, drawn: Sequence[Case]) -> None:
        """Raise `Unsuitable` if two sizes that the author named differently are always equal.

        Only inputs that the reference answers are kept. So a reference that mixes up two axes would
        otherwise go unnoticed, with square inputs in every case.
        """
        bound = [sizes_of(self.interface.inputs, c.input) for c in drawn if c.group in PLAIN_GROUPS]
        for one, other in combinations(sorted({name for sizes in bound for name in sizes}), 2):
            # A size of 1 broadcasts, so it proves nothing.
            pairs = [
                (s[one], s[other]) for s in bound if s.get(one, 1) != 1 and s.get(other, 1) != 1
            ]
            if len(pairs) >= _MIN_EQUAL_CASES and all(a == b for a, b in pairs):
                raise Unsuitable(
                    f"it fits its annotations only where {one} equals {other}. Fix it or, if that "
                    "is meant, give the two one name"
                )

    def rounds_to_float32(self, drawn: Sequence[Case]) -> bool:
        """Say whether the reference gives other results when it computes wholly in float64."""
        text = self._subject.text
        if not re.search(r"torch|float32", text):
            return False
        judge = self.new_judge()
        suite = judge.load(self._slug).custom(drawn)
        report = judge.grade_on(suite, in_double(text) + _DEFAULT_TO_FLOAT64, diagnose=False)
        return any(_MAX_DTYPE_EFFECT < (case.error or 0) < math.inf for case in report.cases)

    def finish(self, drawn: Sequence[Case]) -> None:
        """Write the cases, the statement and the starter. `drawn` is from the latest `draw`."""
        interface = self.interface
        self._write_sources(None)
        recorded = self._recorded_cases()
        example = self._example(recorded, drawn)
        self._groups = [g for g in self._groups if any(c.group == g for c in (*recorded, *drawn))]
        # The generator spells out its example, unless that may be too large to read.
        by_hand = [example, *recorded] if self._learnt.stored else []
        self._write_sources(None if by_hand else example)
        entries = [entry_for(case) for case in by_hand]
        if entries:
            self._write("testcases", "cases.json", layout({"format": 1, "cases": entries}))
        judge = self.new_judge()
        problem = judge.pack.problem(self._slug)
        written = regenerate(judge, problem)
        write(problem, written)
        seconds = (
            _TIMES_THE_REFERENCE
            * judge.load(self._slug).oracle.timed_answers(written.cases).cpu_seconds
        )
        self._limits = (
            {"limits": {"cpu_seconds": math.ceil(seconds)}} if seconds > Limits.cpu_seconds else {}
        )
        self._write_sources(None if by_hand else example)
        has_no_ties = bool(self.without_ties)
        statement = handouts.statement(
            interface, problem, self.constraints, written.cases[0], has_no_ties=has_no_ties
        )
        self._write("problem", "statement.md", statement)
        self._write("problem", "starter.py", handouts.starter(interface))

    def _recorded_cases(self) -> list[Case]:
        """Return the examples as cases, but for any that would not be fair."""
        loaded, cases = self._load(), {}
        for example in self._learnt.stored:
            word = re.sub(r"[\W_]+", "-", example.name).strip("-").lower() or "call"
            name = next(n for i in count(1) if (n := f"{word}-{i}") not in cases)
            if inputs := loaded.allowed(self._as_input(example)):
                cases[name] = Case(
                    name, texts.RECORDED if example.is_recorded else "random", inputs
                )
        prepared = answered(loaded, list(cases.values()))
        if self.interface.gradients:  # At a corner, such as ReLU's, several gradients are right.
            prepared = undisputed(loaded, prepared)
        kept = [replace(each.case, tolerance=None) for each in prepared]
        wanted = sum(each.is_recorded for each in self._learnt.stored)
        if lost := wanted - sum(each.group == texts.RECORDED for each in kept):
            self.interface.notes.append(
                f"{lost} of the {wanted} recorded calls are not stored, as their results are of "
                "another type, or their gradients are not unique."
            )
        return kept

    def _as_input(self, example: Example, *, with_weights: bool = True) -> dict[str, Any]:
        """Return an example as the input of a case, with what a module or its gradients need."""
        interface, module = self.interface, self.interface.module
        inputs: dict[str, Any] = {
            name: value
            for name, value in example.inputs.items()
            if name in interface.inputs.fields
            and not (name in example.left_out and name in interface.defaults)
        }
        if "mode" in module:
            inputs["training"] = example.training
        parts = [part for part in ("parameters", "buffers")[not with_weights :] if part in module]
        constructor = {
            n: v for n, v in example.inputs.items() if n in (interface.calling.constructor or ())
        }
        for built in self._subject.build([constructor], 1) if parts else ():
            for part in parts:
                declared = self._load().problem.arguments
                kind: Any = next(each.type for each in declared if each.name == part)
                sizes = sizes_of(interface.inputs, example.inputs) | {
                    n: v for n, v in constructor.items() if type(v) is int
                }
                inputs[part] = {
                    key: replace(
                        fresh, data=fitted(plain(example.state.get(key, fresh)), fresh.shape)
                    )
                    for key, fresh in getattr(built, part).items()
                    if key in kind.spelled_out(sizes).fields
                }
        if interface.gradients and with_weights and (trial := self._subject.call(example.inputs)):
            inputs["dout"] = upstream_for(trial.result, np.random.default_rng(0))
        return inputs

    def _example(self, recorded: Sequence[Case], drawn: Sequence[Case]) -> Case:
        """Return the case for the statement: a small and ordinary one, whose result is not zero."""

        def rank(case: Case) -> tuple[bool, bool, bool, int]:
            is_trivial = not any(
                np.any(leaf)
                for _, leaf in leaves(plain(case.expected))
                if not isinstance(leaf, str)
            )
            is_own = case.group == texts.RECORDED and size(case.input) <= _MAX_EXAMPLE_ITEMS
            is_ordinary = case.name.startswith(("ordinary", "left-out", "given"))
            return is_trivial, not is_own, not is_ordinary, size(case.input)

        shown = [case for case in drawn if case.group not in texts.HIDDEN]
        shown = self._load().oracle.timed_answers(shown).cases if shown else []
        best = min([*(each for each in recorded if each.group == texts.RECORDED), *shown], key=rank)
        return replace(best, name="example-1", group=EXAMPLES)

    def _write_sources(self, example: Case | None) -> None:
        """Write every file that the cases are drawn from."""
        interface, bases = self.interface, self._learnt.bases
        self._write("solutions", "reference.py", self._subject.text)
        if interface.calling.driver:
            self._write("problem", "driver.py", interface.calling.driver)
        manifest = texts.manifest(self._slug, interface, self._groups, self.settings | self._limits)
        self._write("problem", "problem.toml", manifest)
        replays = [e.inputs["calls"] for e in self._learnt.stored if interface.kind == "replay"]
        rules = texts.rules(self.constraints, self.without_ties, replays)
        self._write("testcases", "rules.py", rules)
        self._write(
            "testcases",
            "generate.py",
            texts.generator(interface, example, has_examples=bool(bases)),
        )
        if bases:
            inputs = [to_json(self._as_input(each, with_weights=False)) for each in bases]
            self._write("testcases", texts.EXAMPLES_FILE, layout(inputs) + "\n")

    def _load(self) -> LoadedProblem:
        return self.new_judge().load(self._slug)

    def _write(self, folder: str, name: str, text: str) -> None:
        """Write the file `folder/SLUG/name` in the temporary pack."""
        path = self.root / folder / self._slug / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
