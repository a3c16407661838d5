"""Learn the types of an answer's arguments and result from examples, by experiment."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from grader.authoring.from_file import constraints
from grader.authoring.from_file.errors import Unsuitable
from grader.authoring.from_file.floats import widen_ints
from grader.authoring.from_file.inference import TypeInference
from grader.authoring.from_file.interface import (
    NONE,
    Example,
    Interface,
    conformed,
    sizes_of,
    with_sizes,
)
from grader.authoring.from_file.reaching import Varier, further_examples, has_no_nan
from grader.authoring.from_file.resizing import follows
from grader.authoring.from_file.subject import Subject
from grader.authoring.from_file.ties import Ties
from grader.model.values import size, to_json
from grader.pack.data import DataError, typed
from grader.pack.types import DictType, OrNone, Type

_MAX_EXAMPLES = 30  # More would make each grade slower, and add little to the drawn cases.
# A recorded call is shrunk to this many numbers, counting a module's weights, before it is stored.
_MAX_STORED_NUMBERS = 2000
_MAX_NUMBERS = 300_000  # One that cannot be shrunk to this is left out.
_MAX_BASE_NUMBERS = 150  # The examples that drawn cases start from are shrunk towards this.
_MAX_BASES = 10
_RESULTS_SAMPLED = 24  # further calls, from which the result's type is learnt
_MIN_CAPACITY = 8  # An ignored int that is at least this in the examples may be a capacity.
_CAPACITY = 100  # Such an int is drawn as this, which exceeds any drawn size.
_MIN_DISTINCT_SIZES = 3  # A result's size must take this many values before it is given a name.


@dataclass(frozen=True)
class Learnt:
    """The examples, as the types that were learnt from them have them.

    stored: those to keep as cases.
    bases: smaller ones, from which further cases are drawn.
    """

    stored: list[Example]
    bases: list[Example]


def learn(
    interface: Interface,
    subject: Subject,
    examples: Sequence[Example],
    progress: Callable[[str], None],
) -> Learnt:
    """Fill in the interface's types. Raises `Unsuitable` if the examples do not give any."""
    progress("learning the types")
    examples = _usable(subject, _most_varied(examples))
    ties, untied, examples = _learn_inputs(interface, subject, examples)
    if widened := widen_ints(interface, subject, examples):
        ties, untied, examples = _learn_inputs(interface, subject, widened)
    progress("looking for inputs that reach every branch")
    known = constraints.from_evidence(interface, examples)
    found = further_examples(
        interface,
        subject,
        Varier(interface, untied, examples),
        examples,
        lambda inputs: all(each.admits(inputs) for each in known),
    )
    if found:
        ties, untied, examples = _learn_inputs(interface, subject, [*examples, *found])
    bases = [ties.shrunk(each, _MAX_BASE_NUMBERS) for each in _most_varied(examples, _MAX_BASES)]
    _learn_result(interface, subject, Varier(interface, untied, bases), examples)
    _settle_defaults(interface)
    interface.find_choices(examples)
    _keep_ignored_ints_large(interface, subject, examples)
    return Learnt(examples, bases)


def _most_varied(examples: Sequence[Example], most: int = _MAX_EXAMPLES) -> list[Example]:
    """Return distinct examples, in their order. If there are too many, each form is kept first."""
    distinct: dict[str, Example] = {}
    for each in examples:
        distinct.setdefault(json.dumps([to_json(each.inputs, _MAX_NUMBERS), each.training]), each)
    uses: Counter[str] = Counter()
    ranks: list[tuple[int, int, int]] = []
    for each in distinct.values():
        form = _form_of(each)
        ranks.append((uses[form], uses[each.name], len(ranks)))
        uses.update([form, each.name])
    chosen = {index for *_, index in sorted(ranks)[:most]}
    return [each for index, each in enumerate(distinct.values()) if index in chosen]


def _form_of(example: Example) -> str:
    """Return a text that is the same for examples whose values differ only in numbers and sizes."""

    def form(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: form(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return sorted({str(form(item)) for item in value})
        return value if isinstance(value, str | bool) else len(
            getattr(value, "shape", ())
        ), value is None

    return str([form(example.inputs), example.is_recorded])


def _usable(subject: Subject, examples: Sequence[Example]) -> list[Example]:
    """Return the examples that the reference answers when they are run again."""
    trials = (subject.call(each.inputs) for each in examples)
    usable = [
        each for each, trial in zip(examples, trials, strict=True) if trial and has_no_nan(trial)
    ]
    if not usable:
        cause = subject.failure.strip().rpartition("\n")[2] or "It returns NaN"
        raise Unsuitable(f"the reference fails on each example, when that is run alone. {cause}")
    return usable


def _learn_inputs(
    interface: Interface, subject: Subject, examples: Sequence[Example]
) -> tuple[Ties, DictType, list[Example]]:
    """Set the type of the input. Return its ties, the type without them, and the examples."""
    inference = TypeInference(interface.file.tree)
    untied = interface.inputs = inference.of_inputs([each.inputs for each in examples])
    examples = [replace(each, inputs=conformed(untied, each.inputs)) for each in examples]
    ties = Ties(interface, inference.sites, subject, examples)
    # Shrinking comes first to make the experiments quick, and again to use what they found.
    examples = [ties.shrunk(each, _MAX_STORED_NUMBERS) for each in _usable(subject, examples)]
    ties.find(examples)
    examples = [ties.shrunk(each, _MAX_STORED_NUMBERS) for each in examples]
    if not (examples := [each for each in examples if size(each.inputs) <= _MAX_NUMBERS]):
        raise Unsuitable(f"each example holds over {_MAX_NUMBERS:,} numbers. Add a smaller one")
    interface.inputs = ties.named()
    return ties, untied, examples


def _learn_result(
    interface: Interface, subject: Subject, varier: Varier, examples: Sequence[Example]
) -> None:
    """Set the result's type. Its sizes get the names of the input's sizes that they follow."""
    larger = islice(varier.varied(varier.larger_sizes), _RESULTS_SAMPLED)
    others = islice(varier.varied(varier.other_option, varier.other_value), _RESULTS_SAMPLED)
    known = constraints.from_evidence(interface, examples)
    results, sizes = [], []
    for each in (*examples, *larger, *others):
        try:
            bound = sizes_of(interface.inputs, each.inputs)
        except DataError:
            continue
        is_valid = all(constraint.admits(each.inputs) for constraint in known)
        if is_valid and (trial := subject.call(each.inputs)) and has_no_nan(trial):
            results.append(trial.result)
            sizes.append({name: n for name, n in bound.items() if type(n) is int})
    inference = TypeInference(interface.file.tree)
    untied = inference.of(("result",), list(enumerate(results)))

    def name_for(name: str) -> str | None:
        site = inference.sites.get(name)
        if not site or site.axis is None or len({*site.values.values()}) < _MIN_DISTINCT_SIZES:
            return None
        seen = [(sizes[index], length) for index, length in site.values.items()]
        return next((each for each in seen[0][0] if follows(each, seen)), None)

    interface.result = with_sizes(name_for, untied)


def _keep_ignored_ints_large(
    interface: Interface, subject: Subject, examples: Sequence[Example]
) -> None:
    """Draw a large value for each int that the reference ignores, unless it is small.

    It may be a capacity, such as a longest sequence, on which a right answer is free to rely.
    """
    for name, declared in interface.inputs.fields.items():
        values: list[Any] = [each.inputs[name] for each in examples]
        if str(declared) != "int" or min(values) < _MIN_CAPACITY:
            continue
        pairs = (
            (subject.call(each.inputs), subject.call(each.inputs | {name: other}))
            for each, value in zip(examples, values, strict=True)
            for other in (1, 2 * value)
        )
        if all(a and b and a.is_like(b) and a.weights == b.weights for a, b in pairs):
            interface.drawn_as[(name,)] = [max(*values, _CAPACITY)]
            interface.notes.append(f"The reference ignores {name}, so drawn cases keep it large.")


def _settle_defaults(interface: Interface) -> None:
    """Make each default fit its type, and drop the arguments that are only ever None."""
    for name, default in list(interface.defaults.items()):
        declared: Type | None = interface.inputs.fields.get(name)
        if declared is None or declared == NONE:
            interface.drop(name)
        elif default is None and not isinstance(declared, OrNone):
            interface.inputs.fields[name] = OrNone(declared)
        else:
            try:
                interface.defaults[name] = typed(declared, default, (), {})
            except DataError:
                del interface.defaults[name]
