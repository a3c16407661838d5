"""Models for Beam Search, drawn until the search takes the turn that a case is named for."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from rules import Candidate, finalists, rounds, unfairness

from grader.generating import Case, Floats, Inputs, naming, until_fair

written = naming("table", "start", "max_len", "width", "eos")


class Search:
    """What happens on one input."""

    def __init__(self, inputs: Inputs) -> None:
        self.width, self.rounds = inputs["width"], rounds(inputs)
        self.winner, *self.losers = finalists(inputs, self.rounds)
        self.length = len(self.winner.tokens)
        every = (each for one in self.rounds for each in one)
        self.path = [e for e in every if e.tokens == self.winner.tokens[: len(e.tokens)]]

    def finished_before(self, candidate: Candidate) -> int:
        return sum(e.is_finished and len(e.tokens) < len(candidate.tokens) for e in self.losers)

    def was_last(self) -> bool:
        """The winner barely made some cut."""
        return any(each.place == self.width - 1 for each in self.path[:-1])

    def was_overtaken(self) -> bool:
        """A whole beam was ahead of the winner after it had finished."""
        later = (one[self.width - 1 : self.width] for one in self.rounds[self.length :])
        return any(each.score > self.winner.score for one in later for each in one)

    def needs_a_freed_place(self) -> bool:
        return any(each.place + self.finished_before(each) >= self.width for each in self.path)

    def cuts_a_better_ending(self) -> bool:
        cut = (each for one in self.rounds for each in one[self.width :])
        return any(each.is_finished and each.score > self.winner.score + 0.01 for each in cut)


Turn = Callable[[Search], object]

# For each group, cases as (name, V, max_len, width, what must happen).
TURNS: dict[str, list[tuple[str, int, int, int, Turn]]] = {
    "width of one": [
        ("reaches-eos", 3, 6, 1, lambda s: s.length == 4),
        ("never-ends", 3, 4, 1, lambda s: not s.winner.is_finished),
        ("misses-a-better-ending", 3, 4, 1, Search.cuts_a_better_ending),
    ],
    "better than greedy": [
        ("runner-up-wins", 3, 3, 2, Search.was_last),
        ("runner-up-wins", 4, 5, 2, lambda s: s.was_last() and s.length == 5),
        ("third-wins", 4, 4, 3, Search.was_last),
        ("fourth-wins", 5, 5, 4, Search.was_last),
    ],
    "finished sequences": [
        ("ends-at-once", 3, 4, 2, lambda s: s.length == 2 and s.winner.place == 0),
        ("later-ending-wins", 3, 6, 2, lambda s: s.length < 6 and s.finished_before(s.winner)),
        ("many-end-first", 3, 6, 2, lambda s: s.finished_before(s.winner) >= 2),
        ("overtaken-for-a-while", 3, 6, 2, Search.was_overtaken),
        ("overtaken-for-a-while", 4, 6, 2, Search.was_overtaken),
        ("freed-place-is-needed", 3, 5, 2, Search.needs_a_freed_place),
        ("freed-place-is-needed", 4, 6, 3, Search.needs_a_freed_place),
        ("ending-misses-the-cut", 3, 5, 2, Search.cuts_a_better_ending),
        ("ending-misses-the-cut", 4, 6, 3, Search.cuts_a_better_ending),
    ],
    "length limit": [
        ("start-alone", 3, 1, 2, lambda s: True),
        ("one-round", 3, 2, 2, lambda s: not s.winner.is_finished),
        ("ends-at-the-limit", 3, 4, 2, lambda s: s.length == 4 and s.winner.is_finished),
        (
            "unfinished-wins",
            3,
            4,
            2,
            lambda s: not s.winner.is_finished and s.losers[0].is_finished,
        ),
    ],
    "wide beams": [
        ("as-wide-as-the-vocabulary", 3, 4, 3, Search.was_last),
        ("wider-than-the-vocabulary", 2, 4, 3, lambda s: s.length > 2),
        ("wider-than-the-vocabulary", 3, 6, 4, lambda s: s.length > 3),
        ("nothing-is-cut", 3, 4, 50, lambda s: s.length > 2),
    ],
    "mixed": [
        ("below-the-vocabulary", 4, 7, 5, Search.was_last),
        ("sixth-wins", 7, 6, 6, Search.was_last),
    ],
}


def model(rng: Generator, S: int, V: int, digits: int, eos: int, ending: float = 1) -> Floats:
    """`ending` multiplies the weight of `eos`."""
    weights = np.exp(rng.uniform(0.3, 1.5, (S, 1)) * rng.normal(size=(S, V)))
    weights[:, eos] *= ending
    totals = (weights.cumsum(1) / weights.sum(1, keepdims=True)).round(digits)
    return np.asarray(np.diff(totals, prepend=0).round(digits))


@until_fair(unfairness, tries=50_000)
def taking(rng: Generator, V: int, max_len: int, width: int, turn: Turn) -> Inputs | None:
    start, eos = rng.permutation(V)[:2].tolist()
    inputs = written(model(rng, V + 1, V, 2, eos, 0.6), start, max_len, width, eos)
    return inputs if inputs["table"].all() and turn(Search(inputs)) else None


@until_fair(unfairness)
def draw(rng: Generator, S: int, V: int, max_len: int, width: int, ending: float) -> Inputs:
    start, eos = rng.integers(V, size=2).tolist()
    return written(model(rng, S, V, 6, eos, ending), start, max_len, width, eos)


def stored(rng: Generator) -> Iterator[Case]:
    first = [[0.1, 0.5, 0.4], [0.4, 0.25, 0.35], [0.9, 0.06, 0.04]]
    yield "examples", "example-1", written(first, 0, 3, 2, 0)
    yield "examples", "example-2", written([[0.1, 0.6, 0.3], [0.55, 0.4, 0.05]], 0, 4, 2, 2)
    for group, turns in TURNS.items():
        for name, V, max_len, width, turn in turns:
            yield group, name, taking(rng, V, max_len, width, turn)

    yield "special tokens", "start-is-eos", written([[0.2, 0.8], [0.7, 0.3]], 1, 4, 2, 1)
    yield "special tokens", "start-comes-again", written([[0.1, 0.9], [0.15, 0.85]], 1, 4, 2, 0)
    yield "special tokens", "only-eos", written([[1]], 0, 3, 2, 0)
    impossible = [[0, 0.7, 0.3], [0, 0.4, 0.6], [1, 0, 0]]
    yield "special tokens", "impossible-tokens", written(impossible, 0, 5, 3, 0)
    yield "special tokens", "certain-tokens", written([[0, 1, 0], [0, 0, 1]], 0, 5, 2, 2)
    for _ in range(8):
        yield "mixed", "mixed", mixed(rng)
    yield "mixed", "score-stays-zero", written([[0, 1]], 1, 4, 2, 0)
    yield "mixed", "nearly-certain", written([[1e-4, 0.9999]], 1, 40, 2, 0)
    yield "mixed", "nearly-tied", written([[0.49995, 0.50005]], 0, 2, 1, 0)
    yield "mixed", "last-of-hundreds-wins", last_wins(17)


def last_wins(choices: int) -> Inputs:
    """Two rounds give `choices` squared sequences. Only the least likely can then end, for free."""
    weights = np.linspace(1.1, 1, choices)
    row = np.diff((weights.cumsum() / weights.sum()).round(6), prepend=0).round(6)
    table = [[*row, 0]] * (2 * choices - 2) + [[0] * choices + [1]]
    return written(table, 0, 4, 300, choices)


def mixed(rng: Generator) -> Inputs:
    V, max_len, width = rng.integers([3, 4, 2], [7, 10, 6]).tolist()
    return draw(rng, 7, V, max_len, width, 0.3)


def fresh(rng: Generator) -> Iterator[Case]:
    for _ in range(5):
        yield "mixed", "fresh-mixed", mixed(rng)
    yield "long", "long-sequence", draw(rng, 211, 5, int(rng.integers(130, 150)), 1, 0)
    yield "long", "long-search", draw(rng, 211, 8, 30, 4, 0)
    yield "long", "many-tokens", draw(rng, 23, 270, 4, 3, 1)
    yield "long", "wide-beam", draw(rng, 211, 8, 7, 40, 0.01)
