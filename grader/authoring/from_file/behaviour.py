"""Find out what a reference does besides returning a result, and whether it can be graded."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.authoring.from_file.errors import Causes
from grader.authoring.from_file.interface import Interface, conformed
from grader.authoring.from_file.subject import Inputs, Subject, Trial
from grader.mutation.rewriting import call, rewritten
from grader.mutation.scope import called
from grader.pack.data import DataError

_FACTORISATIONS = ("eig", "eigh", "svd", "qr")  # The signs of their vectors are arbitrary.
_OTHER_SEED = (1 << 32) + 1  # torch is seeded with one half, and NumPy with the other.
_ROUNDING = 1e-6  # Two results that differ by less, absolutely and relatively, are the same.


@dataclass
class Behaviour:
    """What the reference was seen to do on some inputs.

    changes: the arguments that it changes in place. In `reshapes`, it changes their type too.
    differentiable: the arguments that it has a gradient for, and "parameters".
    """

    changes: list[str] = field(default_factory=list)
    reshapes: set[str] = field(default_factory=set)
    changed_buffers: set[str] = field(default_factory=set)
    has_train_mode: bool = False
    differentiable: list[str] = field(default_factory=list)


def observe(interface: Interface, subject: Subject, inputs: Sequence[Inputs]) -> Behaviour:
    """Run the reference on these inputs, in each mode that it has, and return what it did."""
    seen, changes, differentiable = Behaviour(), set[str](), set[str]()
    for each in inputs:
        trials = [subject.call(each, training=mode) for mode in _modes(interface)]
        for trial in filter(None, trials):
            seen.changed_buffers.update(trial.changed_buffers)
            changes.update(trial.changed)
            try:
                conformed(interface.inputs, each | trial.changed)
            except DataError:
                seen.reshapes.update(trial.changed)
            seen.has_train_mode |= bool(trials[0] and not trial.is_like(trials[0]))
        if not interface.calling.driver and (tracked := subject.call(each, gradients=True)):
            differentiable.update(tracked.differentiable)
    seen.has_train_mode |= bool(seen.changed_buffers)
    seen.changes = [name for name in interface.inputs.fields if name in changes - seen.reshapes]
    seen.differentiable = [
        n for n in (*interface.inputs.fields, "parameters") if n in differentiable
    ]
    return seen


def remembers(subject: Subject, inputs: Inputs) -> bool:
    """Say whether a module's result depends on its earlier calls, other than through buffers."""
    first, second = subject.call(inputs), subject.call(inputs, earlier_calls=1)
    is_random = _is_unlike(first, subject.call(inputs, seed=_OTHER_SEED))
    return bool(first and not first.changed_buffers and not is_random and _is_unlike(first, second))


def check_soundness(
    interface: Interface, subject: Subject, inputs: Sequence[Inputs], causes: Causes
) -> None:
    """Add a cause if the reference's result is only one of several that are right."""
    text = rewritten(subject.text, _with_other_signs)
    with_other_signs = subject.rewritten(text) if text else None
    for each in inputs:
        for training in _modes(interface):
            trial = subject.call(each, training=training)
            if _is_unlike(trial, subject.call(each, training=training, seed=_OTHER_SEED)):
                causes.add(
                    f"the reference is random{' in train mode' if training else ''}, so a right "
                    "answer need not give the same result. Start from `grade new SLUG`, with "
                    "`random = true` and a check of your own, as docs/rules.md shows"
                )
                return
            if with_other_signs and _is_unlike(
                trial, with_other_signs.call(each, training=training)
            ):
                causes.add(
                    "the result depends on the signs of eigenvectors or the like, which are "
                    "arbitrary. Fix the signs in the reference, or start from `grade new SLUG` "
                    'with `compare = "check"`, as docs/rules.md shows'
                )
                with_other_signs = None


def _modes(interface: Interface) -> tuple[bool, ...]:
    return (False, True) if interface.kind == "module" else (False,)


def _is_unlike(one: Trial | None, other: Trial | None) -> bool:
    return bool(one and other and not one.is_like(other, _ROUNDING))


def _with_other_signs(node: ast.AST) -> ast.AST | None:
    is_factorisation = isinstance(node, ast.Call) and called(node) in _FACTORISATIONS
    return call("_other_signs", node) if isinstance(node, ast.Call) and is_factorisation else None
