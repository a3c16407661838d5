"""Take an author's file through each step, from reading it to a proved problem in their pack."""

import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.authoring.attack.surviving_mutants import store_killing_cases
from grader.authoring.from_file import behaviour, constraints, handouts, texts
from grader.authoring.from_file.annotated import read_annotations
from grader.authoring.from_file.definitions import AuthorFile
from grader.authoring.from_file.draft import ProblemDraft
from grader.authoring.from_file.errors import Causes, Unsuitable
from grader.authoring.from_file.from_calls import from_calls
from grader.authoring.from_file.interface import Example, Interface
from grader.authoring.from_file.learning import Learnt, learn
from grader.authoring.from_file.recording import Recording, Tests, record
from grader.authoring.from_file.source import needed_for
from grader.authoring.from_file.state import ModuleState, name_sizes
from grader.authoring.from_file.subject import Inputs, Subject
from grader.authoring.new import refuse_existing
from grader.authoring.verify import SEEDS, Progress, Proof, verify
from grader.drawing.plans import PLAIN_GROUPS
from grader.grading.auto_tolerance import widened
from grader.model.errors import PackError
from grader.model.values import Array, leaves
from grader.pack.types import OrNone, coarsest_rounding, is_float_tensor
from grader.pack.types import leaves as type_leaves
from grader.runner.interface import Runner

# How many times to verify at most, adding cases for the coverage gaps in between. More rounds can
# close more gaps, and take longer.
_VERIFY_ROUNDS = 3
_INPUTS_OBSERVED = 24  # More could show rarer behaviour, and take longer.
# An error that matches this may go away in another precision.
_ABOUT_DTYPES = re.compile(r"dtype|float32|\bDouble\b|result is not")


@dataclass(frozen=True)
class Request:
    """What the author asks `grade new --from` for.

    text: the file that holds the reference.
    tests: those to learn from. Without any, the reference must be annotated.
    answers: the names of the functions or the class to set, if the author has chosen.
    gradients: whether to compare gradients. With None, they are if the tests take any.
    effort: as for `verify`.
    """

    slug: str
    text: str
    tests: Tests | None = None
    answers: Sequence[str] = ()
    gradients: bool | None = None
    effort: int = 1


@dataclass(frozen=True)
class CreatedProblem:
    """A problem that `make` has written, and the result of verifying it.

    constraints: each in words, with its evidence.
    notes: whatever else the author should know or do.
    """

    files: list[Path]
    proof: Proof
    constraints: list[str]
    notes: list[str] = field(default_factory=list)


class _RoundsToFloat32(Exception):
    """The problem is better made in float32, since its reference rounds to that."""


def make(root: Path, request: Request, runner: Runner, progress: Progress) -> CreatedProblem:
    """Make a problem, and write it into the pack at `root`.

    If this raises `FileExistsError`, `Unsuitable` or `PackError`, nothing is written. A problem
    that only fails verification is written, with its faults in the proof.
    """
    refuse_existing(root, request.slug)
    with tempfile.TemporaryDirectory() as folder:
        draft = drafted(Path(folder), request, runner, progress)
        proof = _prove(draft, request, progress)
        files = sorted(path for path in draft.root.rglob("*") if path.is_file())
        written = [root / path.relative_to(draft.root) for path in files]
        for path, target in zip(files, written, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    stated = (each for each in draft.constraints if each.pattern not in constraints.GENERAL)
    words = [f"{each.words}, {each.evidence}" for each in stated]
    words += [
        f"{path[-1]} has no ties, as the reference picks by order" for path in draft.without_ties
    ]
    return CreatedProblem(written, proof, words, draft.interface.notes)


def drafted(folder: Path, request: Request, runner: Runner, progress: Progress) -> ProblemDraft:
    """Return a draft with all its files written under `folder`, though not yet verified.

    Where the author leaves the precision open, it is float64 if the reference really computes in
    that, and otherwise float32.
    """
    file = AuthorFile(request.text)
    candidates, recording = file.candidates(request.slug, request.answers), None
    try:
        if request.tests or file.is_kernelbench:
            progress("running the examples")
            recording = record(runner, file, candidates, request.tests)
        attempt = _Attempt(request, file, candidates, recording, runner, progress)
        try:
            return attempt.draft(folder / "float64", "float64")
        except (_RoundsToFloat32, PackError, Unsuitable) as error:
            about = f"{error} {getattr(error, 'detail', '')}"
            if not (
                attempt.is_open
                and (isinstance(error, _RoundsToFloat32) or _ABOUT_DTYPES.search(about))
            ):
                raise
        return attempt.draft(folder / "float32", "float32")
    except PackError as error:
        if missing := re.search("No module named (.*)", error.detail):
            cause = (
                f"imports {missing[1]}, which is not installed. Put its helpers in the same file"
            )
            raise Unsuitable(cause) from None
        raise


@dataclass
class _Attempt:
    """Drafts a problem in one precision.

    is_open: whether the last attempt could be made again in float32.
    """

    request: Request
    file: AuthorFile
    candidates: Sequence[str]
    recording: Recording | None
    runner: Runner
    progress: Progress
    is_open: bool = False

    def draft(self, root: Path, any_float: str) -> ProblemDraft:
        """Return a finished draft. `any_float` is the dtype to use where the author's is open."""
        causes = Causes()
        interface, subject, learnt = self._interface(any_float, causes)
        is_coarse = bool(coarsest_rounding(interface.inputs, interface.result))
        state = None
        with causes.collected():
            if interface.kind == "module":
                example = learnt.bases[0].inputs if learnt.bases else None
                state = ModuleState(
                    interface, subject, example, "float32" if is_coarse else "float64"
                )
                state.declare_parameters()
        causes.raise_any()
        _always_pass_sizes(interface)
        if interface.kind == "function" and self.file.lineage(interface.names[0]):
            # An autograd function's backward pass is half of the answer.
            fields = interface.inputs.fields
            interface.gradients = [name for name in fields if is_float_tensor(fields[name])]
        draft = ProblemDraft(root, self.request.slug, interface, subject, learnt, self.runner)
        self.progress("drawing cases")
        inputs = [each.inputs for each in learnt.stored] or self._drawn_inputs(draft, subject)
        self._compare_what_it_does(
            draft, behaviour.observe(interface, subject, inputs[:_INPUTS_OBSERVED]), state
        )
        if self.is_open and self.recording and not is_coarse:
            draft.settings["mixed_precision"] = True  # Answers were written for float32 until now.
        if is_coarse:
            draft.settings["tolerance"] = "auto"
        drawn = draft.draw()
        if not is_coarse and draft.rounds_to_float32(drawn):
            if self.is_open:
                raise _RoundsToFloat32
            draft.settings |= {"tolerance": "auto", "mixed_precision": True}
            drawn = draft.draw()
        if draft.add_constraints(drawn):
            drawn = draft.draw()
        draft.finish(drawn)
        if not handouts.description(interface):
            interface.notes.append(
                "There is no docstring, so statement.md does not yet say what to compute."
            )
        return draft

    def _interface(self, any_float: str, causes: Causes) -> tuple[Interface, Subject, Learnt]:
        """Learn the answer's types, from the recorded calls or else from its annotations."""
        if not self.recording:
            interface = read_annotations(self.file, self.candidates, any_float)
            other = read_annotations(self.file, self.candidates, "float32")
            self.is_open = (interface.inputs, interface.result) != (other.inputs, other.result)
            return interface, self._subject(interface), Learnt([], [])
        interface, examples = from_calls(self.file, self.recording, any_float, replays=False)
        subject = self._subject(interface)
        if interface.kind == "module" and behaviour.remembers(subject, examples[0].inputs):
            interface, examples = from_calls(self.file, self.recording, any_float, replays=True)
            subject = self._subject(interface)
        # The judge converts a module to any dtype, so one that was tested in float32 can be graded
        # in float64, which leaves far less to rounding.
        self.is_open = False
        if interface.kind == "module" and any_float == "float64" and _has_float32(examples):
            doubled = [replace(each, inputs=widened(each.inputs)) for each in examples]
            if (trial := subject.call(doubled[0].inputs)) and not _has_float32(
                [Example("", {"": trial.result})]
            ):
                examples, self.is_open = doubled, True
        behaviour.check_soundness(
            interface, subject, [each.inputs for each in examples[:_INPUTS_OBSERVED]], causes
        )
        learnt = Learnt([], [])
        with causes.collected():
            learnt = learn(interface, subject, examples, self.progress)
        if not learnt.stored:
            causes.raise_any()
        callers = {each.name for each in examples}
        if failures := [f for f in self.recording.failures if any(name in f for name in callers)]:
            interface.notes.append(f"{len(failures)} of the examples fail, such as {failures[0]}")
        return interface, subject, learnt

    def _subject(self, interface: Interface) -> Subject:
        return Subject(self.runner, needed_for(self.file.text, interface.names), interface.calling)

    def _drawn_inputs(self, draft: ProblemDraft, subject: Subject) -> list[Inputs]:
        """Draw from the annotations alone, and return inputs that stand in for examples."""
        interface, causes = draft.interface, Causes()
        drawn = draft.draw()
        if interface.kind == "module":
            name_sizes(interface, [each.input for each in drawn if each.group == "random"])
        else:
            with causes.collected():
                draft.refuse_equal_sizes(drawn)
        draft.add_constraints(drawn)
        ordinary = (each for each in drawn if each.group in ("options", *PLAIN_GROUPS))
        inputs = [
            {k: v for k, v in each.input.items() if k in interface.inputs.fields}
            for each in ordinary
        ]
        inputs = inputs[::-1][:_INPUTS_OBSERVED]
        behaviour.check_soundness(interface, subject, inputs, causes)
        if interface.kind == "module" and behaviour.remembers(subject, inputs[0]):
            causes.add(
                "its result depends on earlier calls. Give tests that make some, with --examples"
            )
        causes.raise_any()
        limited = {each.path for each in draft.constraints}
        for name, declared in interface.inputs.fields.items():
            if (
                str(declared) == "float"
                and (name,) not in limited
                and name not in " ".join(constraints.guards(interface))
            ):
                interface.notes.append(
                    f"Cases give {name} either sign. To limit it, add an `assert` to the reference."
                )
        return inputs

    def _compare_what_it_does(
        self, draft: ProblemDraft, seen: behaviour.Behaviour, state: ModuleState | None
    ) -> None:
        """Have the problem compare the modes, buffers, arguments and gradients that were seen."""
        interface = draft.interface
        if state:
            state.declare_buffers(seen.changed_buffers)
            _always_pass_sizes(interface)
            if seen.has_train_mode or re.search(r"\.training\b", self.file.text):
                interface.module["mode"] = "either"
        if interface.calling.driver:
            return
        interface.changes = seen.changes
        draft.settings["may_change_inputs"] = bool(seen.changes or seen.reshapes)
        for name in seen.changes:
            interface.notes.append(
                f"The reference changes {name} in place, so an answer must too. If that is not "
                "meant, have the reference work on a copy."
            )
        for name in sorted(seen.reshapes):
            interface.notes.append(
                f"The reference adds to {name} in place, which is not compared. Return it too."
            )
        wanted = self.request.gradients or bool(interface.gradients)
        if self.request.gradients is None and self.recording:
            wanted |= any(each.is_differentiated for each in self.recording.calls)
        differentiable = [each for each in seen.differentiable if each not in seen.changes]
        if wanted and differentiable:
            interface.gradients = differentiable
        elif self.request.gradients:
            raise Unsuitable("no gradient flows from its result to an argument or a parameter")
        elif differentiable and self.request.gradients is None:
            interface.notes.append(
                f"With --gradients, those of {', '.join(differentiable)} would be compared too."
            )


def _has_float32(examples: Sequence[Example]) -> bool:
    values = (leaf for each in examples for _, leaf in leaves(each.inputs))
    return any(isinstance(leaf, Array) and leaf.dtype == "float32" for leaf in values)


def _always_pass_sizes(interface: Interface) -> None:
    """Drop the default of each argument that is a size. It suits a real model, and not a case."""
    used = set(
        re.findall(
            r"\w+", json.dumps([interface.module, *map(str, interface.inputs.fields.values())])
        )
    )
    for name, declared in interface.inputs.fields.items():
        if any(getattr(leaf, "size", None) for leaf in type_leaves(declared)) or (
            str(declared) == "int" and name in used
        ):
            interface.defaults.pop(name, None)
            if isinstance(declared, OrNone):
                interface.inputs.fields[name] = declared.item


def _prove(draft: ProblemDraft, request: Request, progress: Progress) -> Proof:
    """Verify the problem, adding cases for any coverage gaps. Return the last proof."""
    for rounds_left in reversed(range(_VERIFY_ROUNDS)):
        judge = draft.new_judge()
        proof = verify(
            judge, request.slug, range(1, SEEDS + 1), progress, request.effort, texts.RECORDED
        )
        if not (rounds_left and proof.attack and proof.attack.gaps):
            break
        store_killing_cases(judge.pack.problem(request.slug), proof.attack.gaps)
    return proof
