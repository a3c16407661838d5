"""Build a problem in a temporary pack, verify it there, and copy it into the author's pack."""

import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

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

# The tolerances that a problem may get, each both absolute and relative.
_AUTO_TOLERANCE = 0.0  # stands for "auto"
_FLOAT64_TOLERANCE = 1e-6
_FLOAT32_TOLERANCE = 1e-4  # for a reference that fixes float32 itself, which rules out "auto"
# If making float64 the default dtype moves a result by more than this many tolerances, the
# reference rounds to float32 on the way. A larger limit would miss some that do.
_MAX_DTYPE_EFFECT = 0.001
# Two sizes must be equal in this many cases, and differ in none, to count as always equal. With
# fewer, they could be equal by chance.
_MIN_EQUAL_CASES = 5
# How many times to verify at most, adding cases for the coverage gaps in between. More rounds can
# close more gaps, and take longer.
_VERIFY_ROUNDS = 3
# An error that matches this may go away in another precision.
_ABOUT_DTYPES = re.compile(r"dtype|float32|\bDouble\b")
_DEFAULT_TO_FLOAT64 = "\nimport torch\ntorch.set_default_dtype(torch.float64)\n"
# The problem.toml under which `peek.py` runs as the driver.
_PEEK_MANIFEST = """\
format = 1
title = "Peek"
function = {}
arguments = [{{ name = "request", type = "str" }}]
result = "str"
groups = [{{ name = "examples" }}]
"""


@dataclass(frozen=True)
class CreatedProblem:
    """A problem that `make` has written, and the result of verifying it."""

    files: list[Path]
    constraints: list[str]  # in words
    proof: Proof


class _Precision(NamedTuple):
    any_float: str  # the dtype that jaxtyping's `Float` is taken to mean
    tolerance: float


def make(root: Path, slug: str, text: str, runner: Runner, progress: Progress) -> CreatedProblem:
    """Make a problem from the source `text`, and write it into the pack at `root`.

    If this raises `FileExistsError`, `Unreadable` or `PackError`, nothing is written. A problem
    that only fails verification is written, with its faults in the proof.
    """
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
    return CreatedProblem(written, draft.constraints_in_words, proof)


def settled(folder: Path, slug: str, text: str, runner: Runner) -> "ProblemDraft":
    """Return a draft with its files written under `folder`, in the first precision that works.

    That is float64 if the reference really computes in it, then float32 with the tolerance "auto",
    and then a fixed, wide tolerance. If none works, the first error is raised.
    """
    precisions = []
    for any_float in ("float64", "float32"):
        signature = read_signature(text, slug, any_float)
        is_coarse = re.search(r"float(32|16) \[", json.dumps([signature.inputs, signature.result]))
        precisions.append(
            _Precision(any_float, _AUTO_TOLERANCE if is_coarse else _FLOAT64_TOLERANCE)
        )
    if precisions[0].tolerance == precisions[1].tolerance:
        del precisions[1]  # Either the file has no `Float`, or it names a coarse dtype anyway.
    precisions.append(_Precision(precisions[-1].any_float, _FLOAT32_TOLERANCE))
    errors: list[Exception] = []
    for number, (any_float, tolerance) in enumerate(precisions):
        signature = read_signature(text, slug, any_float)
        draft = ProblemDraft(folder / str(number), slug, signature, tolerance, runner)
        try:
            if draft.write_files():
                return draft
        except (PackError, Unreadable) as error:
            errors.append(error)
            if not _ABOUT_DTYPES.search(f"{error} {getattr(error, 'detail', '')}"):
                break
    raise errors[0]


def _refuse_equal_sizes(problem: Problem, cases: Sequence[Case]) -> None:
    """Raise `Unreadable` if two differently named sizes are equal in all the cases.

    Only inputs that the reference answers are kept. So a reference that mixes up two axes would
    otherwise go unnoticed, with square inputs in every case.
    """
    bound: list[Sizes] = [{} for _ in cases]
    for case, sizes in zip(cases, bound, strict=True):
        problem.typed_input(case.input, sizes)
    for one, other in combinations(sorted({name for sizes in bound for name in sizes}), 2):
        # A size of 1 broadcasts, so it proves nothing.
        pairs = [(s[one], s[other]) for s in bound if s.get(one, 1) != 1 and s.get(other, 1) != 1]
        if len(pairs) >= _MIN_EQUAL_CASES and all(a == b for a, b in pairs):
            raise Unreadable(
                f"it fits its annotations only where {one} equals {other}. Fix it or, if that is "
                "meant, give the two one name"
            )


def _rank_as_example(case: Case) -> tuple[bool, bool, int]:
    """Return a sort key that prefers a non-zero result, then an ordinary case, then a small one."""
    is_trivial = not re.search("[1-9]|true", json.dumps(to_json(case.expected)))
    is_ordinary = case.name.startswith(("ordinary", "left-out", "given"))
    return is_trivial, not is_ordinary, size(case.input)


class ProblemDraft:
    """A problem's files in a temporary pack, which are rewritten as more is learnt about it.

    root: the temporary pack.
    tolerance: both absolute and relative, or 0 for "auto".
    """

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
    def constraints_in_words(self) -> list[str]:
        ties = ["floats must differ along each axis of an array"] if self._has_no_ties else []
        return [each.words for each in self.constraints] + ties

    def write_files(self) -> bool:
        """Write all of the problem's files, and say whether that succeeded.

        Return False if the tolerance is for float64, but the reference rounds to float32 inside.
        """
        signature = self._signature
        self._write("solutions", "reference.py", signature.text)
        if signature.module:
            is_float32 = "float32" in json.dumps([signature.arguments, signature.result])
            state.declare(signature, "float32" if is_float32 else "float64", self._peek)
        self._write("problem", "starter.py", texts.starter(signature))
        self._write("testcases", "generate.py", texts.generator(signature, None))
        self._write_manifest(GROUPS, changes_inputs=False)

        # Draw once, and learn further constraints from the inputs that the reference accepts.
        drawn = self._first_draw()
        plain = [case for case in drawn if case.group in PLAIN_GROUPS]
        if signature.module:
            state.name_sizes(signature, [case for case in plain if case.group == "random"])
        else:
            _refuse_equal_sizes(self._new_judge().pack.problem(self._slug), plain)
        needed = list(constraints.observed(plain, self.constraints))
        if constraints.halves_an_axis(signature):
            oracle = self._new_judge().load(self._slug).oracle
            fresh = [case for seed in range(3) for case in oracle.draw("fresh", seed)]
            needed += constraints.even_sizes(fresh)
        self._write_rules(self.constraints + needed)
        self._write_manifest(GROUPS, changes_inputs=False)

        # Draw again, and grade the reference against itself. The manifest forbids changes to the
        # inputs, so a wrong answer means that the reference makes some.
        judge = self._new_judge()
        loaded = judge.load(self._slug)
        drawn = loaded.oracle.draw("stored", loaded.problem.seed)
        suite = loaded.custom(drawn)
        changes_inputs = judge.grade_on(suite, signature.text, diagnose=False).verdict is Verdict.WA
        if self._tolerance == _FLOAT64_TOLERANCE:
            in_float64 = judge.grade_on(suite, signature.text + _DEFAULT_TO_FLOAT64, diagnose=False)
            if any(
                _MAX_DTYPE_EFFECT < (case.error or 0) < float("inf") for case in in_float64.cases
            ):
                return False

        # Choose the example, and keep only the groups that have cases.
        shown = (each.case for each in suite.cases if each.case.group not in texts.HIDDEN)
        example = min(shown, key=_rank_as_example)
        self._write("testcases", "generate.py", texts.generator(signature, example))
        self._write_manifest(
            [g for g in GROUPS if any(c.group == g for c in drawn)], changes_inputs
        )

        judge = self._new_judge()
        problem = judge.pack.problem(self._slug)
        written = regenerate(judge, problem)
        write(problem, written)
        statement = texts.statement(
            signature, self.constraints_in_words, written.cases[0], self._tolerance, problem
        )
        self._write("problem", "statement.md", statement)
        return True

    def prove(self, progress: Progress) -> Proof:
        """Verify the problem, adding cases for any coverage gaps. Return the last proof."""
        for rounds_left in reversed(range(_VERIFY_ROUNDS)):
            judge = self._new_judge()
            proof = verify(judge, self._slug, range(1, SEEDS + 1), progress)
            if not (rounds_left and proof.attack and proof.attack.gaps):
                break
            store_killing_cases(judge.pack.problem(self._slug), proof.attack.gaps)
        return proof

    def _first_draw(self) -> list[Case]:
        """Draw cases within the guessed constraints, or without them if they leave no input."""
        certain = list(constraints.declared(self._signature))
        guesses = list(constraints.guessed(self._signature))
        while True:
            self._write_rules(certain + guesses)
            try:
                return self._new_judge().load(self._slug).oracle.draw("stored", 0)
            except PackError as error:
                if missing := re.search("No module named (.*)", error.detail):
                    cause = f"imports {missing[1]}, which is not installed. It must stand alone"
                    raise Unreadable(cause) from None
                if not (why := re.search(rf"{Undrawable.__name__}: (.*)", error.detail)):
                    raise
                if not guesses:
                    raise Unreadable(why[1]) from None
                guesses = []

    def _peek(self, request: str) -> str:
        """Run `peek.py` on a request in a child, and return its reply. Overwrites problem.toml."""
        driver = Path(__file__).with_name("peek.py").read_text(encoding="utf-8")
        path = self._write("problem", "driver.py", driver)
        self._write(
            "problem", "problem.toml", _PEEK_MANIFEST.format(f'"{self._signature.answer.name}"')
        )
        case = Case("building", EXAMPLES, {"request": request})
        (answered,) = self._new_judge().load(self._slug).oracle.answer([case])
        path.unlink()
        return str(answered.expected)

    def _write_rules(self, found: list[Constraint]) -> None:
        """Make these the draft's constraints, and write them to `rules.py`."""
        self.constraints = found
        self._write("testcases", "rules.py", texts.rules(self._signature, found, self._has_no_ties))

    def _write_manifest(self, groups: Sequence[str], changes_inputs: bool) -> None:
        text = texts.manifest(self._slug, self._signature, groups, self._tolerance, changes_inputs)
        self._write("problem", "problem.toml", text)

    def _new_judge(self) -> Judge:
        """Return a new judge. An earlier one would not see the files that have changed since."""
        return Judge(self.root, sandbox="auto", runner=self._runner)

    def _write(self, folder: str, name: str, text: str) -> Path:
        """Write the file `folder/SLUG/name` in the temporary pack, and return its path."""
        path = self.root / folder / self._slug / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
        return path
