"""Find out by experiment which sizes of an input must change together, and shrink large examples.

Sites that are equal in every example start as one *group*. A group is *free* if the reference runs
when it alone is changed, and makes use of the change. It is split where both parts are free, since
sizes may be equal by accident. One that is not free follows a formula in the others, or is fixed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations, islice
from typing import Any

import numpy as np

from grader.authoring.cases import nearly_equal
from grader.authoring.from_file.inference import Site
from grader.authoring.from_file.interface import Example, Interface, sizes_of, with_sizes
from grader.authoring.from_file.resizing import follows, formulas, resized
from grader.authoring.from_file.subject import Inputs, Subject, Trial
from grader.drawing.slots import slot_name
from grader.model.values import size
from grader.pack.sizes import ShapeMismatch, Sizes, names_in, shape_of
from grader.pack.types import DictType

Group = tuple[str, ...]  # the names of some sites, in the order of the type

# Each of these limits a number of experiments. More would untie more sizes, and take longer.
_MAX_SPLITS = 40  # ways to split one group
_MAX_FORMULAS = 12  # for one group, of those that fit the examples
_MAX_SHRINKING_STEPS = 60  # for one example
_EXAMPLES_TRIED = 2
_FILLINGS = 4  # of the entries that are added to an array, to see whether they matter
_LETTERS = "NDMKLPQRSTUVW"  # the names for sizes that have no other


class Ties:
    """The groups of one interface's sites.

    interface: its input's type has a name for each site.
    """

    def __init__(
        self,
        interface: Interface,
        sites: Mapping[str, Site],
        subject: Subject,
        examples: Sequence[Example],
    ) -> None:
        self._interface, self._sites, self._subject = interface, sites, subject
        self._declared = interface.inputs
        self._groups = _equal_sites(list(sites.values()))
        self._formulas: dict[Group, str] = {}  # in terms of the first site of each other group
        self._fixed: dict[Group, int] = {}
        self._bases = [each.inputs for each in examples]

    def find(self, examples: Sequence[Example]) -> None:
        """Split the groups, and find those that follow a formula or are fixed."""
        self._bases = sorted((each.inputs for each in examples), key=size)
        started = [part for group in self._groups for part in self._grown_from_one(group)]
        self._groups = [part for group in started for part in self._split(group)]
        self._groups.sort(key=lambda group: list(self._sites).index(group[0]))
        stuck = [group for group in self._groups if not self._is_free(group, is_whole=True)]
        for group in reversed(stuck):
            is_a_length = not all(self._sites[name].is_int for name in group)
            if is_a_length and (formula := self._formula_for(group)):
                self._formulas[group] = formula
        for group in (each for each in stuck if each not in self._formulas):
            values = {self._value(group, each.inputs) for each in examples} - {None}
            if len(values) == 1 and not (self._formulas and self._is_free(group, is_whole=True)):
                self._fixed[group] = values.pop()

    def shrunk(self, example: Example, most: int) -> Example:
        """Return the example, made smaller until it holds at most this many numbers, if it can be.

        A module's weights are counted too. The largest size is halved first, so sizes stay unequal.
        """
        inputs = example.inputs
        trial = self._subject.call(inputs)
        total = size(inputs) + (trial.weights if trial else 0)
        for _ in range(_MAX_SHRINKING_STEPS):
            for changes in self._smaller_sizes(inputs) if total > most else ():
                found = self._tried(inputs, changes)
                if found and (smaller := size(found[0]) + found[1].weights) < total:
                    inputs, total = found[0], smaller
                    break
            else:
                break
        return replace(example, inputs=inputs)

    def named(self) -> DictType:
        """Return the input's type, with one size for all the sites of each group."""
        taken = {each.name for each in self._interface.parameters.values()}
        letters = (
            each for each in chain(_LETTERS, (f"N{n}" for n in range(1000))) if each not in taken
        )
        in_formulas = {name for each in self._formulas.values() for name in names_in(each)}
        names: dict[str, str | None] = {}
        for group in (each for each in self._groups if each not in self._formulas):
            sites = [self._sites[each] for each in group]
            ints = [each for each in sites if each.is_int]
            name: str | None
            if group[0].startswith("..."):
                name = f"...{next(letters)}" if len(group) > 1 else None
            elif len(ints) == len(group) == 1 and group[0] not in in_formulas:
                # A lone int is no size. But an item of a shape, such as (C, 1, 1), may be fixed.
                is_fixed_item = group in self._fixed and isinstance(ints[0].path[-1], int)
                name = str(self._fixed[group]) if is_fixed_item else None
            elif group in self._fixed:
                name = str(self._fixed[group])
            else:
                own = (self._name_of(each) for each in (*ints, *sites))
                name = next((n for n in own if n and n not in names.values()), None) or next(
                    letters
                )
            names |= dict.fromkeys(group, name)
        for group, formula in self._formulas.items():
            words = (names.get(word) or word for word in formula.split())
            names |= dict.fromkeys(group, " ".join(words))
        declared = with_sizes(names.get, self._declared)
        assert isinstance(declared, DictType)
        return declared

    def _name_of(self, site: Site) -> str | None:
        """Return the name that the author has for a site: an int's own, or one in an annotation."""
        if site.is_int:
            is_own = len(site.path) > 1 and site.path in self._interface.parameters
            name = slot_name(site.path[-1:] if is_own else site.path)
            return name if name.isidentifier() else None
        parameter = self._interface.parameters.get(site.path)
        dims = self._interface.reader.dims_of(parameter.annotation) if parameter else ()
        is_known = (
            site.axis and -site.axis <= len(dims) and all(d[0] != "." for d in dims[site.axis :])
        )
        return (
            dims[site.axis] if site.axis and is_known and dims[site.axis].isidentifier() else None
        )

    def _value(self, group: Group, inputs: Inputs) -> Any:
        sizes = sizes_of(self._declared, inputs)
        return next((sizes[name] for name in group if name in sizes), None)

    def _tried(
        self, inputs: Inputs, changes: Mapping[Group, int], filling: int = 0
    ) -> tuple[Inputs, Trial] | None:
        """Give some groups new sizes, and call the reference. Return None if that fails."""
        sizes: Sizes = {name: new for group, new in changes.items() for name in group}
        known = (
            {g[0]: self._value(g, inputs) for g in self._groups} | sizes if self._formulas else {}
        )
        try:
            for group, formula in self._formulas.items():
                if known[group[0]] is not None:
                    sizes |= dict.fromkeys(group, *shape_of((formula,), known))
        except ShapeMismatch:
            return None
        changed = resized(self._declared, inputs, sizes, np.random.default_rng(filling))
        trial = self._subject.call(changed) if changed else None
        return (changed, trial) if changed and trial else None

    def _bases_for(self, group: Group, least: int) -> Iterator[tuple[Inputs, int, list[int]]]:
        """Yield small examples that have the group, with its size there and larger ones to try.

        least: the smallest size that will do. A size of 1 proves little, as it broadcasts.
        """
        bound = ((inputs, sizes_of(self._declared, inputs)) for inputs in self._bases)
        having = [(i, sizes) for i, sizes in bound if any(sizes.get(n, -1) >= least for n in group)]
        having.sort(key=lambda each: -sum(name in each[1] for name in group))
        for inputs, sizes in having[:_EXAMPLES_TRIED]:
            old = next(sizes[name] for name in group if name in sizes)
            # A new size that equals another could fit by accident.
            larger = [n for n in (old + 1, old + 2, 2 * old, 3 * old) if n not in sizes.values()]
            yield inputs, old, list(dict.fromkeys([*larger[:1], *larger[-2:]])) or [5 * old]

    def _grown_from_one(self, group: Group) -> list[Group]:
        """Return a group as it is, unless its size is never above 1.

        If some of such a group can grow together, a grown example is kept for later experiments.
        The rest become groups of their own.
        """
        if group[0].startswith("...") or any(self._bases_for(group, 2)):
            return [group]
        axes = tuple(name for name in group if not self._sites[name].is_int)
        leading = tuple({self._sites[name].path: name for name in reversed(axes)}.values())[::-1]
        for part in dict.fromkeys(filter(None, (group, axes, leading))):
            for inputs, _, larger in self._bases_for(part, 1):
                if found := self._tried(inputs, {part: larger[0]}):
                    self._bases.insert(0, found[0])
                    return [part, *((name,) for name in group if name not in part)]
        return [(name,) for name in group]

    def _split(self, group: Group) -> list[Group]:
        """Return the smallest free parts of a group."""
        if group[0].startswith("..."):
            return [group]
        parts = (each for n in range(1, len(group) // 2 + 1) for each in combinations(group, n))
        for part in islice(parts, _MAX_SPLITS):
            rest = tuple(name for name in group if name not in part)
            are_named_alike = {*map(self._annotated_name, part)} & {
                *map(self._annotated_name, rest)
            }
            if not are_named_alike - {None} and self._is_free(part) and self._is_free(rest):
                return self._split(part) + self._split(rest)
        return [group]

    def _annotated_name(self, name: str) -> str | None:
        return self._name_of(self._sites[name])

    def _is_free(self, group: Group, *, is_whole: bool = False) -> bool:
        """Say whether the reference makes use of a change to these sites alone.

        Merely to run is not enough: `zip` runs on lists of any two lengths.

        is_whole: they are a whole group, for which it is enough that the reference runs when they
            shrink. It then cannot rely on their size, though it may not use every entry.
        """
        if group[0].startswith("..."):
            return True
        are_ints = all(self._sites[name].is_int for name in group)
        for inputs, old, larger in self._bases_for(group, 1 if is_whole else 2):
            # A small input may leave no room for a larger kernel or stride.
            for new in (*larger, old - 1) if are_ints and old > 1 else larger:
                if (found := self._tried(inputs, {group: new})) and self._matters(
                    inputs, group, new, found
                ):
                    return True
            if (
                is_whole
                and old > 2
                and any(self._tried(inputs, {group: n}) for n in {old - 1, old // 2})
            ):
                return True
        return False

    def _matters(self, inputs: Inputs, group: Group, new: int, grown: tuple[Inputs, Trial]) -> bool:
        """Say whether the result depends on what was added to an input by making a group larger."""
        grown_inputs, trial = grown
        before = self._subject.call(inputs)
        if not before or size(before.effects) != size(trial.effects):
            return True
        for filling in range(1, _FILLINGS):
            if other := self._tried(inputs, {group: new}, filling):
                if nearly_equal(other[0], grown_inputs):  # An int grew, or a list repeats itself.
                    return not trial.is_like(before)
                if not trial.is_like(other[1]):
                    return True
        return False

    def _formula_for(self, group: Group) -> str | None:
        """Return a formula in earlier groups that this one can follow, if any is found."""
        earlier = self._groups[: self._groups.index(group)]
        operands = {each[0]: each for each in earlier if not each[0].startswith("...")}
        bound = (
            {g[0]: self._value(g, inputs) for g in (*earlier, group)} for inputs in self._bases
        )
        seen = [
            ({name: n for name, n in sizes.items() if type(n) is int}, sizes[group[0]])
            for sizes in bound
            if sizes[group[0]] is not None
        ]
        fitting = (f for f in formulas(list(operands)) if f not in operands and follows(f, seen))
        for formula in islice(fitting, _MAX_FORMULAS):
            # It holds if each operand may double or halve along with the group, but not without it.
            if any(self._moves_with(operands[name], group) for name in names_in(formula)):
                continue
            self._formulas[group] = formula
            holds = all(self._moves_with(operands[name], group) for name in names_in(formula))
            del self._formulas[group]
            if holds:
                return formula
        return None

    def _moves_with(self, operand: Group, group: Group) -> bool:
        inputs, *_ = next(self._bases_for(group, 0))
        old = self._value(operand, inputs)
        return any(self._tried(inputs, {operand: new}) for new in (2 * old, old // 2) if new)

    def _smaller_sizes(self, inputs: Inputs) -> Iterator[dict[Group, int]]:
        """Yield ways to shrink an input: one group, the largest first, and then two at once."""
        groups = (g for g in self._groups if g not in self._formulas and g not in self._fixed)
        values = {group: self._value(group, inputs) for group in groups}
        large = sorted(
            (g for g, n in values.items() if type(n) is int and n > 2), key=lambda g: -values[g]
        )
        for group in large:
            old = values[group]
            for new in dict.fromkeys((old // 8, old // 2, old * 3 // 4, old - 1)):
                if new >= (8 if new == old // 8 else 2) and (old <= 8 or new < old - 1):
                    yield {group: new}
        for pair in combinations(large, 2):
            yield {group: values[group] // 2 for group in pair}


def _equal_sites(sites: Sequence[Site]) -> list[Group]:
    """Group the sites that are equal in all the examples that have them both."""
    groups: list[tuple[list[str], dict[int, Any]]] = []
    for site in sites:
        for names, values in groups:
            shared = values.keys() & site.values.keys()
            if shared and all(values[index] == site.values[index] for index in shared):
                names.append(site.name)
                values.update(site.values)
                break
        else:
            groups.append(([site.name], dict(site.values)))
    return [tuple(names) for names, _ in groups]
