"""Find the arguments that the examples give as ints, but that are meant to be any number.

People write `lam=3` or `[1, 2, 3]` because that is short. The evidence that a number need not be
whole is that the reference's result follows it smoothly, as it does not for a count or a label.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from grader.authoring.from_file.interface import Example, Interface, conformed, retyped, slots_in
from grader.authoring.from_file.subject import Inputs, Subject
from grader.drawing.slots import Leaf, rebuilt
from grader.model.values import Path, plain
from grader.pack.types import ArrayType, DictType, ScalarType, Tolerance, Type

_STEP = 0.3  # The result must change when a number moves by up to this.
_TINY_STEP = 1e-7  # It must not jump when a number moves by up to this.
_JUMP = 1e-3  # A change that is larger than this, absolutely and relatively, is a jump.
# A scalar that has been this many different ints, and never a float, is meant to be an int.
_ENOUGH_INTS = 5
_ENOUGH_LABELS = 4  # An array of this many entries that are only ever -1, 0 or 1 holds labels.
_EXAMPLES_TRIED = 4


def widen_ints(
    interface: Interface, subject: Subject, examples: Sequence[Example]
) -> list[Example]:
    """Return the examples with floats for each such argument, or [] if there is none."""
    seen: dict[Path, list[Any]] = {}
    for example in examples:
        for path, leaf, value in slots_in(interface.inputs, example.inputs):
            if _is_int(leaf):
                seen.setdefault(path, []).append(value)
    candidates = [path for path, values in seen.items() if _may_be_float(interface, path, values)]
    widened = []
    # An array of ints may truncate floats that are stored in it, so one change can allow others.
    for path in 2 * candidates:
        if path not in widened and _is_smooth(interface, subject, examples, path):
            widened.append(path)
            interface.retype(partial(_as_float, path))
    for path in (each for each in widened if np.ndim(seen[each][0]) == 0):
        parameter = interface.parameters.get(path)
        if parameter and not parameter.annotation:
            interface.notes.append(
                f"The examples pass only ints for {parameter.name}, but the reference takes any "
                f"number, so the cases do too. If that is wrong, write `{parameter.name}: int`."
            )
    if not widened:
        return []
    return [replace(each, inputs=conformed(interface.inputs, each.inputs)) for each in examples]


def _is_int(declared: Type) -> bool:
    if isinstance(declared, ScalarType):
        return declared.name == "int" and not declared.size
    return isinstance(declared, ArrayType) and declared.dtype in ("int64", "int32")


def _may_be_float(interface: Interface, path: Path, values: Sequence[Any]) -> bool:
    owners = (interface.parameters.get(path[:end]) for end in range(len(path), 0, -1))
    owner = next(filter(None, owners), None)
    if owner and interface.reader.says_int(owner.annotation):
        return False
    numbers = np.concatenate([np.ravel(each) for each in values])
    if all(np.ndim(each) == 0 for each in values):
        is_annotated = bool(owner and owner.annotation)
        return is_annotated or len(set(numbers)) < _ENOUGH_INTS or path not in interface.parameters
    are_labels = {*numbers} in ({0, 1}, {-1, 1}) and len(numbers) >= _ENOUGH_LABELS
    return not are_labels


def _as_float(wanted: Path, path: Path, declared: Type) -> Type:
    if path != wanted or not _is_int(declared):
        return declared
    if isinstance(declared, ArrayType):
        return replace(declared, dtype="float32" if declared.kind == "tensor" else "float64")
    return ScalarType("float", Tolerance())


def _is_smooth(
    interface: Interface, subject: Subject, examples: Sequence[Example], path: Path
) -> bool:
    """Say whether, on some example, the result follows the numbers at this path with no jump."""
    declared = retyped(partial(_as_float, path), (), interface.inputs)
    assert isinstance(declared, DictType)

    def moved(inputs: Inputs, step: float) -> Inputs:
        rng = np.random.default_rng(0)

        def move(at: Path, _: Leaf, value: Any) -> Any:
            return value + step * rng.uniform(0.5, 1, np.shape(value)) if at == path else value

        return conformed(
            declared, rebuilt(move, (), declared, plain(conformed(declared, inputs)), {})
        )

    moves = False
    having = (
        e for e in examples if any(at == path for at, *_ in slots_in(interface.inputs, e.inputs))
    )
    for example in list(having)[:_EXAMPLES_TRIED]:
        before, same, far = (subject.call(moved(example.inputs, s)) for s in (0, _TINY_STEP, _STEP))
        if not before or not same:
            return False
        # A jump at one example is allowed, since a test may aim at a special value such as zero.
        moves |= (
            bool(far) and before.is_like(same, _JUMP) and not (far and before.is_like(far, 1e-9))
        )
    return moves
