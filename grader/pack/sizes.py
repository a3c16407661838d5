"""Match declared shapes with actual ones, and track what each size's name stands for in a case.

A declared shape is a tuple of sizes, called `dims`. A size is a number, a name, arithmetic on those
(`4 * D`), or `*` for any length. One `...` stands for any number of sizes, and `...batch` for the
same ones wherever it is written.

A *numbered key* stands for a series of a module's tensors: "blocks.{n_layers}.weight" means
"blocks.0.weight", "blocks.1.weight" and so on, for each number below the size `n_layers`.
"""

import re
from fractions import Fraction
from itertools import product
from typing import Any, TypeAlias

Sizes: TypeAlias = dict[str, Any]  # an int for each name, and a tuple for each `...name`

_NAME = r"[A-Za-z_]\w*"
_ATOM = rf"(?:[0-9]+|{_NAME})"
_SIZE = re.compile(rf"\*|\.\.\.(?:{_NAME})?|{_ATOM}(?:\s*[-+*/]\s*{_ATOM})*")
_COUNT = re.compile(rf"\{{({_NAME})\}}")
# The most numbers that one name in braces expands to. The count may come from a learner's own
# input, so it needs a limit. A module with more layers than this cannot be declared.
_MOST_NUMBERED = 1000


class ShapeMismatch(ValueError):
    """A shape does not fit the declared one, or a size cannot be worked out."""

    def __init__(self, cause: str, known: str = "") -> None:
        super().__init__(cause)
        # This clause quotes a size of the case, which may be hidden, so the message leaves it out.
        self.known = known


def check(dims: tuple[str, ...]) -> None:
    """Raise ValueError unless a declared shape is well formed."""
    for dim in dims:
        if not _SIZE.fullmatch(dim):
            raise ValueError(f"{dim!r} is not a size. Write a number, a name, 4 * D, * or ...")
    if sum(dim.startswith("...") for dim in dims) > 1:
        raise ValueError(f"[{', '.join(dims)}] has ... more than once")


def check_single(size: str) -> None:
    """Raise ValueError unless this is the size of one axis, and is not `*`."""
    if not _SIZE.fullmatch(size) or size.startswith(("*", "...")):
        raise ValueError(f"{size!r} is not a size. Write a number, a name or 4 * D")


def names_in(size: str) -> list[str]:
    """Return the names in a size: `d` and `heads` in "d / heads", or `...batch` itself."""
    return re.findall(rf"(?:\.\.\.)?{_NAME}", size)


def bind(dims: tuple[str, ...], shape: tuple[int, ...], known: Sizes) -> None:
    """Match a shape with the declared one, and add what each new name stands for to `known`.

    Raises `ShapeMismatch` if the shape does not fit.
    """
    lengths: list[Any] = list(shape)
    # Gather the lengths that a `...` covers into one tuple, so that `lengths` lines up with `dims`.
    covered = len(shape) - len(dims) + 1
    for at, dim in enumerate(dims):
        if dim.startswith("...") and covered >= 0:
            lengths[at : at + covered] = [shape[at : at + covered]]
    if len(lengths) != len(dims):
        raise ShapeMismatch(f"has {len(shape)} dimensions")
    for dim, length in zip(dims, lengths, strict=True):
        if re.fullmatch(rf"(\.\.\.)?{_NAME}", dim):
            known.setdefault(dim, length)
    for dim, length in zip(dims, lengths, strict=True):
        if dim not in ("*", "...") and length != (wanted := _evaluate(dim, known)):
            clause = "" if dim.isdigit() else f", while {dim} is already {wanted}"
            raise ShapeMismatch(f"does not fit the size {dim}", clause)


def shape_of(dims: tuple[str, ...], known: Sizes) -> tuple[int, ...]:
    """Return a declared shape's lengths. Raises `ShapeMismatch` unless `known` settles them."""
    shape: list[int] = []
    for dim in dims:
        value = _evaluate(dim, known)
        if not isinstance(value, tuple) and (value < 0 or value % 1):
            raise ShapeMismatch(f"{dim} is not a whole number")
        shape += value if isinstance(value, tuple) else [int(value)]
    return tuple(shape)


def _evaluate(dim: str, known: Sizes) -> Any:
    """Return the value of one size: a number, which may be a fraction, or a tuple for `...name`."""
    if dim in known:
        return known[dim]
    if dim == "*" or dim.startswith("..."):
        raise ShapeMismatch(f"nothing before it gives the size {dim}")
    total = Fraction()
    for sign, term in re.findall(r"([-+]?)([^-+]+)", dim):
        part = Fraction(-1 if sign == "-" else 1)
        for operator, atom in re.findall(r"([*/]?)\s*(\w+)", term):
            if not atom.isdigit() and atom not in known:
                raise ShapeMismatch(f"nothing before it gives the size {atom}")
            factor = int(atom) if atom.isdigit() else known[atom]
            if operator == "/" and not factor:
                raise ShapeMismatch(f"{dim} divides by zero")
            part = part / factor if operator == "/" else part * factor
        total += part
    return total


def counts(key: str) -> list[str]:
    """Return the names between braces in a key: `n_layers` in "blocks.{n_layers}.weight"."""
    return _COUNT.findall(key)


def numbered(key: str, known: Sizes) -> list[str]:
    """Return the names that a numbered key stands for: "blocks.0.weight" and so on."""
    ranges = (range(min(known[name], _MOST_NUMBERED)) for name in counts(key))
    return [_COUNT.sub("{}", key).format(*numbers) for numbers in product(*ranges)]


def pattern(key: str) -> str:
    """Return a regular expression for the names that a numbered key stands for."""
    literal_parts = _COUNT.split(key)[::2]  # The items between these are the names in braces.
    return r"\d+".join(map(re.escape, literal_parts))
