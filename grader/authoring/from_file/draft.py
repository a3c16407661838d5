"""Try a problem's files in a folder of their own, until they are settled and proved."""

import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from grader.authoring.attack.surviving_mutants import store_killing_cases
from grader.authoring.cases import regenerate, write
from grader.authoring.from_file import constraints, state, texts
from grader.authoring.from_file.annotations import Unreadable
from grader.authoring.from_file.constraints import Constraint
from grader.authoring.from_file.signature import Signature, read_signature
from grader.authoring.new import refuse_existing
from grader.authoring.verify import SEEDS, Progress, Proof, verify
from grader.drawing.context import Undrawable
from grader.drawing.plans import GROUPS, PLAIN_GROUPS
from grader.judge import Judge
from grader.model.errors import PackError
from grader.model.report import Verdict
from grader.model.values import size, to_json
from grader.pack.cases import Case
from grader.pack.problem import EXAMPLES, Problem
from grader.pack.sizes import Sizes
from grader.runner.interface import Runner

_AUTO, _DOUBLE, _SINGLE = 0.0, 1e-6, 1e-4  # tolerances
_TELLING = 5  # cases
_ROUNDS = 3  # of closing holes
_ABOUT_DTYPES = re.compile(r"dtype|float32|\bDouble\b")
_IN_DOUBLE = "\nimport torch\ntorch.set_default_dtype(torch.float64)\n"
_PEEKING = """\
format = 1
title = "Peek"
function = {}
arguments = [{{ name = "request", type = "str" }}]
result = "str"
groups = [{{ name = "examples" }}]
"""


@dataclass(frozen=True)
class Made:
    files: list[Path]
    constraints: list[str]
    proof: Proof


def make(root: Path, slug: str, text: str, runner: Runner, progress: Progress) -> Made:
    """If it raises, nothing is written."""
    refuse_existing(root, slug)
    with tempfile.TemporaryDirectory() as folder:
        progress("drawing cases")
        draft = settled(Path(folder), slug, text, runner)
        proof = draft.prove(progress)
        files = sorted(path for path in draft.root.rglob("*") if path.is_file())
        written = [root / path.relative_to(draft.root) for path in files]
        for path, target in zip(files, written, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    return Made(written, draft.promises, proof)


def settled(folder: Path, slug: str, text: str, runner: Runner) -> "ProblemDraft":
    """In float64 if the reference bears it, then in float32, and then with a fixed tolerance."""
    ways = []
    for any_float in ("float64", "float32"):
        signature = read_signature(text, slug, any_float)
        is_coarse = re.search(r"float(32|16) \[", json.dumps([signature.inputs, signature.result]))
        ways.append((any_float, _AUTO if is_coarse else _DOUBLE))
    if ways[0][1] == ways[1][1]:
        del ways[1]
    ways.append((ways[-1][0], _SINGLE))
    errors: list[Exception] = []
    for number, (any_float, tolerance) in enumerate(ways):
        signature = read_signature(text, slug, any_float)
        draft = ProblemDraft(folder / str(number), slug, signature, tolerance, runner)
        try:
            if draft.settle():
                return draft
        except (PackError, Unreadable) as error:
            errors.append(error)
            if not _ABOUT_DTYPES.search(f"{error} {getattr(error, 'detail', '')}"):
                break
    raise errors[0]


def _refuse_equal_sizes(problem: Problem, cases: Sequence[Case]) -> None:
    """The drawer keeps what the reference answers, which would hide a reference's wrong axis."""
    bound: list[Sizes] = [{} for _ in cases]
    for case, sizes in zip(cases, bound, strict=True):
        problem.typed_input(case.input, sizes)
    for one, other in combinations(sorted({name for sizes in bound for name in sizes}), 2):
        pairs = [(s[one], s[other]) for s in bound if s.get(one, 1) != 1 != s.get(other, 1)]
        if len(pairs) >= _TELLING and all(a == b for a, b in pairs):
            raise Unreadable(
                f"it fits its annotations only where {one} equals {other}. Mend it or, if that is "
                "meant, give the two one name"
            )


def _unfitness_as_example(case: Case) -> tuple[bool, bool, int]:
    is_trivial = not re.search("[1-9]|true", json.dumps(to_json(case.expected)))
    is_ordinary = case.name.startswith(("ordinary", "left-out", "given"))
    return is_trivial, not is_ordinary, size(case.input)


class ProblemDraft:
    def __init__(
        self, root: Path, slug: str, signature: Signature, tolerance: float, runner: Runner
    ) -> None:
        self.root = root
        self.constraints: list[Constraint] = []
        self._has_no_ties = constraints.leaves_ties_open(signature)
        self._slug = slug
        self._signature = signature
        self._tolerance = tolerance
        self._runner = runner

    @property
    def promises(self) -> list[str]:
        ties = ["floats must differ along each axis of an array"] if self._has_no_ties else []
        return [each.words for each in self.constraints] + ties

    def settle(self) -> bool:
        """Says no if the reference is less exact than the tolerance supposes."""
        signature = self._signature
        self._put("solutions", "reference.py", signature.text)
        if signature.module:
            is_single = "float32" in json.dumps([signature.arguments, signature.result])
            state.declare(signature, "float32" if is_single else "float64", self._peek)
        self._put("problem", "starter.py", texts.starter(signature))
        self._put("testcases", "generate.py", texts.generator(signature, None))
        self._declare(GROUPS, changes_inputs=False)
        drawn = self._first_draw()
        plain = [case for case in drawn if case.group in PLAIN_GROUPS]
        if signature.module:
            state.name_sizes(signature, [case for case in plain if case.group == "random"])
        else:
            _refuse_equal_sizes(self._judge().pack.problem(self._slug), plain)
        needed = list(constraints.observed(plain, self.constraints))
        if constraints.halves(signature):
            oracle = self._judge().load(self._slug).oracle
            needed += constraints.even_sizes([c for s in range(3) for c in oracle.draw("fresh", s)])
        self._constrain(self.constraints + needed)
        self._declare(GROUPS, changes_inputs=False)

        judge = self._judge()
        loaded = judge.load(self._slug)
        drawn = loaded.oracle.draw("stored", loaded.problem.seed)
        suite = loaded.custom(drawn)
        changes_inputs = judge.grade_on(suite, signature.text, diagnose=False).verdict is Verdict.WA
        if self._tolerance == _DOUBLE:
            wide = judge.grade_on(suite, signature.text + _IN_DOUBLE, diagnose=False)
            if any(0.001 < (case.error or 0) < float("inf") for case in wide.cases):
                return False
        shown = (each.case for each in suite.cases if each.case.group not in texts.HIDDEN)
        example = min(shown, key=_unfitness_as_example)
        self._put("testcases", "generate.py", texts.generator(signature, example))
        self._declare([g for g in GROUPS if any(c.group == g for c in drawn)], changes_inputs)

        judge = self._judge()
        write(problem := judge.pack.problem(self._slug), written := regenerate(judge, problem))
        told = texts.statement(signature, self.promises, written.cases[0], self._tolerance, problem)
        self._put("problem", "statement.md", told)
        return True

    def prove(self, progress: Progress) -> Proof:
        for rounds_left in reversed(range(_ROUNDS)):
            judge = self._judge()
            proof = verify(judge, self._slug, range(1, SEEDS + 1), progress)
            if not (rounds_left and proof.attack and proof.attack.holes):
                break
            store_killing_cases(judge.pack.problem(self._slug), proof.attack.holes)
        return proof

    def _first_draw(self) -> list[Case]:
        """Within the guesses, unless they leave the reference nothing to answer."""
        certain = list(constraints.declared(self._signature))
        guesses = list(constraints.guessed(self._signature))
        while True:
            self._constrain(certain + guesses)
            try:
                return self._judge().load(self._slug).oracle.draw("stored", 0)
            except PackError as error:
                if lacking := re.search("No module named (.*)", error.detail):
                    cause = f"imports {lacking[1]}, which is not installed. It must stand alone"
                    raise Unreadable(cause) from None
                if not (why := re.search(rf"{Undrawable.__name__}: (.*)", error.detail)):
                    raise
                if not guesses:
                    raise Unreadable(why[1]) from None
                guesses = []

    def _peek(self, request: str) -> str:
        driver = Path(__file__).with_name("peek.py").read_text(encoding="utf-8")
        path = self._put("problem", "driver.py", driver)
        self._put("problem", "problem.toml", _PEEKING.format(f'"{self._signature.answer.name}"'))
        case = Case("building", EXAMPLES, {"request": request})
        (answered,) = self._judge().load(self._slug).oracle.answer([case])
        path.unlink()
        return str(answered.expected)

    def _constrain(self, found: list[Constraint]) -> None:
        self.constraints = found
        self._put("testcases", "rules.py", texts.rules(self._signature, found, self._has_no_ties))

    def _declare(self, groups: Sequence[str], changes_inputs: bool) -> None:
        text = texts.manifest(self._slug, self._signature, groups, self._tolerance, changes_inputs)
        self._put("problem", "problem.toml", text)

    def _judge(self) -> Judge:
        """A new one, which reads the files as they are now."""
        return Judge(self.root, sandbox="auto", runner=self._runner)

    def _put(self, folder: str, name: str, text: str) -> Path:
        path = self.root / folder / self._slug / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
        return path
