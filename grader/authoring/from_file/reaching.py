"""Vary the examples, to find inputs that run the branches which the author's tests leave out.

Such an input becomes a further example. So the types and the constraints, which must admit every
example, leave room for whatever the reference has code for.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from grader.authoring.from_file.definitions import compared_strings
from grader.authoring.from_file.errors import Unsuitable
from grader.authoring.from_file.interface import Example, Interface, conformed, sizes_of, slots_in
from grader.authoring.from_file.resizing import resized
from grader.authoring.from_file.state import any_value
from grader.authoring.from_file.subject import Inputs, Subject, Trial
from grader.drawing.slots import Leaf, rebuilt
from grader.model import variations
from grader.model.values import Path, leaves, plain, replaced, size, walk
from grader.mutation.branches import branches, marked
from grader.mutation.source import Source
from grader.pack.data import DataError, typed
from grader.pack.types import DictType, Tolerance, parse_type

_TRIES = 150  # for each way of varying. More reach more branches, and take longer.
_NEW_SIZES = (0, 1, 1, 2, 3, 4, 5, 7)


class Varier:
    """Makes random changes to examples.

    untied: the input's type, with a name of its own for each site.
    """

    def __init__(self, interface: Interface, untied: DictType, examples: Sequence[Example]) -> None:
        self._interface, self._untied = interface, untied
        self._examples = sorted(examples, key=lambda each: size(each.inputs))
        self._rng = np.random.default_rng(0)

    def varied(self, *steps: Callable[[Inputs], Inputs | None]) -> Iterator[Example]:
        """Yield examples without end, each changed by one or two of these steps."""
        while True:
            example = self._pick(self._examples)
            inputs: Inputs | None = example.inputs
            for _ in range(self._pick((1, 1, 2))):
                with suppress(DataError), np.errstate(all="ignore"):
                    inputs = inputs and self._pick(steps)(inputs)
            training = self._interface.kind == "module" and self._rng.random() < 0.5
            yield Example("found", inputs or example.inputs, is_recorded=False, training=training)

    def other_value(self, inputs: Inputs) -> Inputs:
        """Change one slot's numbers, or give a string that the code looks for or has never seen."""
        declared = self._interface.inputs
        free = [at for at, leaf, _ in slots_in(declared, inputs) if not getattr(leaf, "size", None)]
        chosen = self._pick(free) if free else None

        def change(path: Path, _: Leaf, value: Any) -> Any:
            if path != chosen:
                return value
            if isinstance(value, str):
                known = compared_strings(self._interface.file.tree, str(path[-1]))
                return self._pick([*known, "other", ""])
            if self._rng.random() < 0.2 and np.size(value):
                special = self._pick([variations.zeroed, variations.all_equal])
                return special(self._rng, np.asarray(value))
            return variations.varied(self._rng, value, [-1])

        return conformed(
            declared, rebuilt(change, (), declared, plain(conformed(declared, inputs)), {})
        )

    def other_size(self, inputs: Inputs) -> Inputs | None:
        """Change a named size, wherever it occurs."""
        return self._resized(self._interface.inputs, inputs)

    def larger_sizes(self, inputs: Inputs) -> Inputs | None:
        """Make about half of the named sizes larger."""
        declared = self._interface.inputs
        sizes = {name: n for name, n in sizes_of(declared, inputs).items() if type(n) is int}
        changes = {name: self._pick((n, n, n + 1, n + 2, 2 * n)) for name, n in sizes.items()}
        return resized(declared, inputs, changes, self._rng)

    def other_option(self, inputs: Inputs) -> Inputs:
        """Leave an argument to its default, or give one that is None a value of its annotation."""
        interface = self._interface
        if not interface.defaults:
            return inputs
        name = self._pick(list(interface.defaults))
        annotation = interface.parameters[(name,)].annotation
        if inputs.get(name) is None and annotation:
            with suppress(Unsuitable):
                declared = parse_type(interface.reader.type_of(annotation), Tolerance())
                value = any_value(declared, sizes_of(interface.inputs, inputs), self._rng)
                return inputs | {name: typed(declared, value, (), {})}
        return inputs | {name: interface.defaults[name]}

    def mismatch(self, inputs: Inputs) -> Inputs | None:
        """Change one site alone, or cut one list short."""
        lists = [path for path, part in walk(inputs) if isinstance(part, list)]
        if lists and self._rng.random() < 0.3:
            path = self._pick(lists)
            part = dict(walk(inputs))[path]
            shorter: Inputs = replaced(inputs, path, self._pick([[], part[:1], part[:-1]]))
            return shorter
        return self._resized(self._untied, inputs)

    def _resized(self, declared: DictType, inputs: Inputs) -> Inputs | None:
        names = [name for name, n in sizes_of(declared, inputs).items() if type(n) is int]
        changes = {self._pick(names): self._pick(_NEW_SIZES)} if names else {}
        return resized(declared, inputs, changes, self._rng)

    def _pick(self, choices: Sequence[Any]) -> Any:
        return choices[int(self._rng.integers(len(choices)))]


def further_examples(
    interface: Interface,
    subject: Subject,
    varier: Varier,
    examples: Sequence[Example],
    is_ordinary: Callable[[Inputs], bool],
) -> list[Example]:
    """Return inputs that each run a branch which no example, and no earlier input, has run.

    is_ordinary: says whether an input keeps to the patterns of the examples. Those are tried first,
        so that a pattern is given up only for a branch that needs it.
    """
    left = set(range(len(list(branches(Source(subject.text), interface.names)))))
    watched = subject.rewritten(marked(subject.text, interface.names))
    for example in examples if left else ():
        for training in {False, interface.kind == "module"}:
            if trial := watched.call(example.inputs, training=training):
                left -= {*trial.reached}
    usual = (varier.other_value, varier.other_value, varier.other_size, varier.other_option)
    rounds = (
        (each for each in islice(varier.varied(*usual), 2 * _TRIES) if is_ordinary(each.inputs)),
        islice(varier.varied(*usual), _TRIES),
        islice(varier.varied(varier.mismatch), _TRIES),
    )
    found = []
    for candidates in rounds:
        for example in candidates if left else ():
            trial = watched.call(example.inputs, training=example.training)
            if trial and left.intersection(trial.reached) and has_no_nan(trial):
                left -= {*trial.reached}
                found.append(replace(example, name="reaches-a-branch"))
            if not left:
                break
    return found


def has_no_nan(trial: Trial) -> bool:
    """Say whether a call's results are free of NaN. An infinity may be meant."""
    arrays = (np.asarray(leaf) for _, leaf in leaves(plain(trial.effects)))
    return not any(each.dtype.kind == "f" and np.isnan(each).any() for each in arrays)
