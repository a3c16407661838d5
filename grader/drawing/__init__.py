"""Cases drawn from a problem's declared types, for its generator. docs/generators.md has more."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import context, plans
from grader.drawing.drawer import Drawer, Override
from grader.generating import Case

__all__ = ["fresh_from_types", "from_types"]


def from_types(rng: Generator, /, **overrides: Override) -> Iterator[Case]:
    """For `stored`. An override is an argument's choices, or a function of `rng` and a shape."""
    drawer = Drawer(context.current(), overrides)
    return drawer.cases(plans.for_stored(drawer.slots, drawer.names), rng)


def fresh_from_types(rng: Generator, /, **overrides: Override) -> Iterator[Case]:
    """The same, for `fresh`."""
    drawer = Drawer(context.current(), overrides)
    return drawer.cases(plans.for_fresh(), rng)
