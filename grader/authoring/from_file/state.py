"""Work out the table `[class]` of problem.toml, which declares a module's parameters and buffers.

The module is built with many sizes. Each axis of each tensor then gets the simplest formula in the
constructor's int arguments that gives its length in all of them.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement, permutations
from typing import Any

import numpy as np

from grader.authoring.from_file.annotations import Unreadable
from grader.authoring.from_file.signature import DeclaredArgument, Signature
from grader.model.values import Array
from grader.pack.cases import Case
from grader.pack.sizes import ShapeMismatch, numbered, shape_of

State = dict[str, Any]  # one built module's arguments, parameters and buffers, from `peek.run`
Peek = Callable[[str], str]  # sends a request to `peek.run` in a child, and returns the reply

# Values for the constructor's ints. Many divide each other, as a width and a head count must.
_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24)
# How many sets of sizes to try. A constructor may refuse most of them, so with fewer, too few
# modules might be built.
_MAX_CANDIDATES = 400
# How many built modules to fit the shapes to. With fewer, a wrong formula may fit by chance. More
# take longer.
_MODULES_WANTED = 16
_BY_HAND = "Declare this module by hand, as docs/modules.md shows"


def declare(signature: Signature, dtype: str, peek: Peek) -> None:
    """Fill in `signature.module`. Raises `Unreadable` if the module must be declared by hand.

    An option that adds or removes parameters, such as `bias`, is left at its default.

    dtype: that of the parameters and buffers.
    """
    table, name = signature.module or {}, signature.answer.name
    given: list[DeclaredArgument] = table["arguments"]
    ints = [each["name"] for each in given if each["type"] == "int"]
    required = (each for each in given if "default" not in each)
    usual = {each["name"]: _values_to_try(each, signature)[0] for each in required}

    def built(candidates: list[dict[str, Any]]) -> list[State]:
        states, failure = json.loads(peek(json.dumps([name, candidates, _MODULES_WANTED])))
        # To build nothing is an error only in the first call, which tries the sizes.
        if not states and len(candidates) == _MAX_CANDIDATES:
            raise Unreadable(f"{name} could not be built: {failure}", signature.answer)
        return list(states)

    rng = np.random.default_rng(0)
    drawn = (
        {each: int(rng.choice(signature.choices.get(each, _SIZES))) for each in ints}
        for _ in range(_MAX_CANDIDATES)
    )
    states = built([usual | sizes for sizes in drawn])

    # Drop each option that changes what the module holds. The arguments after a dropped one can
    # then only be passed by keyword.
    first, kept, is_keyword = states[0], [], False
    for each in given:
        values = [] if each["name"] in ints else _values_to_try(each, signature)
        others = built([first["arguments"] | {each["name"]: v} for v in values]) if values else []
        if all(_contents(other) == _contents(first) for other in others):
            kept.append(each | ({"keyword": True} if is_keyword else {}))
        elif "default" in each:
            is_keyword = True
            signature.choices.pop(each["name"], None)
        else:
            raise Unreadable(f"the parameters depend on {each['name']}. {_BY_HAND}")

    for part in ("parameters", "buffers"):
        if fitted := _fit_types(states, part, ints, dtype):
            table[part] = fitted
    table |= {key: first[key] for key in ("frozen", "tied") if first[key]}
    if "buffers" in table:
        table["mode"] = "either"
    used = set(re.findall(r"\w+", json.dumps([table.get("parameters"), signature.arguments])))
    for each in kept:
        if each["name"] in used and each["name"] in ints:
            each.pop("default", None)  # It suits a real model, and is far too large for a case.
    table["arguments"] = kept


def name_sizes(signature: Signature, cases: Sequence[Case]) -> None:
    """Rename each size in `forward` that equals a constructor argument in all of these cases.

    For example, `D` becomes `d_model` if the module only runs when the two are equal.
    """
    ints = [a["name"] for a in (signature.module or {})["arguments"] if a["type"] == "int"]
    for argument in signature.arguments:
        in_brackets = str(argument["type"]).partition("[")[2].partition("]")[0]
        dims = re.findall(r"[^][, ]+", in_brackets)
        has_rest = any(dim.startswith("...") for dim in dims)
        arrays = [(c, a) for c in cases if isinstance(a := c.input.get(argument["name"]), Array)]
        for at, dim in enumerate(dims):
            if not dim.isidentifier() or dim in ints or not arrays:
                continue
            # An axis before a `...` is counted from the front, and any other from the back.
            axis = at if has_rest and "..." in "".join(dims[at:]) else at - len(dims)
            for name in ints:
                if all(array.shape[axis] == case.input.get(name) for case, array in arrays):
                    _rename(signature, dim, name)


def _rename(signature: Signature, old: str, new: str) -> None:
    """Rename a size in the types of the signature's arguments and result."""

    def renamed(written: Any) -> Any:
        def within(shape: re.Match[str]) -> str:
            return re.sub(rf"\b{old}\b", new, shape[0])

        return json.loads(re.sub(r'\[[^]["]*\]', within, json.dumps(written)))

    signature.result = renamed(signature.result)
    for each in signature.arguments:
        each["type"] = renamed(each["type"])


def _values_to_try(argument: DeclaredArgument, signature: Signature) -> list[Any]:
    """Return values to build the module with. The list is empty if only the default is known."""
    by_kind: dict[str, list[Any]] = {"int": [5], "float": [0.5, 0.25], "bool": [True, False]}
    kind = str(argument["type"]).removesuffix(" or None")
    values = signature.choices.get(argument["name"]) or by_kind.get(kind, [])
    if not values and "default" not in argument:
        raise Unreadable(f"cannot tell what {argument['name']} may be. {_BY_HAND}")
    return values


def _contents(state: State) -> list[Any]:
    """Return what a module holds, without the arguments that built it."""
    return [value for key, value in state.items() if key != "arguments"]


def _fit_types(states: Sequence[State], part: str, ints: list[str], dtype: str) -> dict[str, str]:
    """Return a type for each tensor, such as "float64 [4 * d, d]", that fits all the states.

    part: "parameters" or "buffers".
    ints: the names of the constructor's int arguments.
    """
    fitted = {}
    for key in dict.fromkeys(_key_pattern(name, states, part, ints) for name in states[0][part]):
        shapes = [
            (state["arguments"], state[part][name])
            for state in states
            for name in numbered(key, state["arguments"])
        ]
        _, first_shape = shapes[0]
        axes = range(len(first_shape))
        dims = [_fit_size(key, [(sizes, shape[a]) for sizes, shape in shapes], ints) for a in axes]
        fitted[key] = f"{dtype} [{', '.join(dims)}]"
    for state in states:
        if state[part].keys() != {n for key in fitted for n in numbered(key, state["arguments"])}:
            raise Unreadable(f"cannot tell how the {part} follow from the sizes. {_BY_HAND}")
    return fitted


def _key_pattern(name: str, states: Sequence[State], part: str, ints: list[str]) -> str:
    """Return a tensor's name, with its layer number replaced by the argument that counts layers.

    For example, "blocks.0.weight" becomes "blocks.{n_layers}.weight". The name is left as it is if
    no argument fits.
    """
    numbers = list(re.finditer(r"(?<=\.)\d+(?=\.|$)", name))
    keys = [f"{name[: n.start()]}{{{count}}}{name[n.end() :]}" for n in numbers for count in ints]
    for key in (*keys, name):
        if all({*numbered(key, each["arguments"])} <= each[part].keys() for each in states):
            return key
    raise Unreadable(f"cannot tell when there is a {name}. {_BY_HAND}")


def _fit_size(key: str, lengths: list[tuple[dict[str, Any], int]], ints: list[str]) -> str:
    """Return the first formula that gives one axis's length in every module.

    key: names the tensor in an error.
    lengths: each module's constructor arguments, and the length of the axis in that module.
    """
    _, first_length = lengths[0]
    for dim in _formulas(ints, first_length):
        with suppress(ShapeMismatch):
            if all(shape_of((dim,), sizes) == (length,) for sizes, length in lengths):
                return dim
    raise Unreadable(f"cannot tell how the shape of {key} follows from the sizes. {_BY_HAND}")


def _formulas(ints: list[str], constant: int) -> Iterator[str]:
    """Yield formulas for a size, the simplest first, beginning with the constant."""
    yield from (str(constant), *ints)
    products = [f"{a} * {b}" for a, b in combinations_with_replacement(ints, 2)]
    sums_and_quotients = [f"{a} {sign} {b}" for a, b in permutations(ints, 2) for sign in "+/"]
    for number in range(1, 9):
        for name in ints:
            yield from (f"{number} * {name}", f"{name} / {number}", f"{name} + {number}")
    yield from (*products, *sums_and_quotients)
    yield from (
        f"{number} * {each}" for number in range(2, 9) for each in (*products, *sums_and_quotients)
    )
    yield from (f"{each} {sign} {name}" for each in products for sign in "*/" for name in ints)
