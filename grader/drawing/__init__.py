"""Draw test cases from a problem's declared types. A `generate.py` calls the two functions here.

- A *slot* is one array or scalar within an argument (`slots`).
- A *distribution* is one way to draw a slot's value, such as "positive" (`distributions`).
- A *strategy* gives each slot a distribution. `strategy_search` finds one whose inputs the
  problem's rules and reference accept (`context`).
- A *plan* says what one case should test, such as "x has a row of zeros" (`plans`).
- An *example* is an input that the author supplies, which drawn cases may resemble (`examples`).

Drawing runs in the generator's child, never in the judge. Start reading at `drawer.py`, which turns
plans into cases. docs/generators.md is the author's guide.
"""

from collections.abc import Iterator, Sequence

from numpy.random import Generator

from grader.drawing import context, plans
from grader.drawing.drawer import Drawer, Override
from grader.generating import Case, Inputs

__all__ = ["fresh_from_types", "from_types"]


def from_types(
    rng: Generator, examples: Sequence[Inputs] = (), /, **overrides: Override
) -> Iterator[Case]:
    """Yield cases for a generator's `stored`: edge cases, and some random ones.

    examples: inputs that the reference accepts. They settle what the types leave open.
    overrides: how to draw an argument, by its name. Each is a list of choices, or a function of
        `rng` and a shape.
    """
    drawer = Drawer(context.current(), examples, overrides)
    return drawer.cases(plans.for_stored(drawer.slots, drawer.size_names), rng)


def fresh_from_types(
    rng: Generator, examples: Sequence[Inputs] = (), /, **overrides: Override
) -> Iterator[Case]:
    """Yield random cases for a generator's `fresh`. The arguments are as for `from_types`."""
    drawer = Drawer(context.current(), examples, overrides)
    return drawer.cases(plans.for_fresh(), rng)
