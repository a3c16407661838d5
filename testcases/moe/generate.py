"""Inputs for Mixture of Experts. The judge draws the parameters and `dout` that a case lacks."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types
from grader.generating import Case, Inputs, naming, signed

written = naming("d_model", "d_ff", "num_experts", "top_k", "x", "parameters")


def draw(rng: Generator, *shape: int, d_ff: int = 2, experts: int = 3, k: int = 2) -> Inputs:
    return written(shape[-1], d_ff, experts, k, (2 * signed(rng, *shape)).round(1), None)


def routed(slopes: list[float], offsets: list[float]) -> Inputs:
    """Two tokens of one feature, and a router that gives them these lines of scores."""
    router = {"router.weight": [[slope] for slope in slopes], "router.bias": offsets}
    return written(1, 2, len(slopes), 2, [[1], [-2]], router)


def stored(rng: Generator) -> Iterator[Case]:
    parameters: Inputs = {"router.weight": [[1], [0], [-1]], "router.bias": [0, 0, 0]}
    for e, (W1, b1, W2, b2) in enumerate([(1, 2, 1, 0), (1, 0, 10, 0), (-1, 0, 4, 1)]):
        parameters |= {f"experts.{e}.0.weight": [[W1]], f"experts.{e}.0.bias": [b1]}
        parameters |= {f"experts.{e}.2.weight": [[W2]], f"experts.{e}.2.bias": [b2]}
    yield "examples", "example-1", written(1, 1, 3, 2, [[1], [-1]], parameters)

    yield "some experts", "two-of-three", draw(rng, 1, 3, 2, d_ff=3)
    yield "some experts", "three-of-four", draw(rng, 4, 2, experts=4, k=3)
    yield "one expert or all", "one-of-three", draw(rng, 3, 2, k=1)
    yield "one expert or all", "two-of-two", draw(rng, 2, 2, experts=2)
    yield "one expert or all", "one-of-one", draw(rng, 2, 3, experts=1, k=1)
    yield "leading sizes", "one-vector", draw(rng, 2, d_ff=1)
    yield "leading sizes", "two-sequences", draw(rng, 2, 3, 2, d_ff=1)
    yield "leading sizes", "four-axes", draw(rng, 2, 1, 2, 1)
    yield "lopsided routing", "idle-expert", routed([0.5, 0.1, -0.3], [2, -4, 1])
    yield "lopsided routing", "low-scores", routed([1, 0.2, -0.5], [-40, -41, -40])
    yield "lopsided routing", "high-scores", routed([1, 0.2, -0.5], [40, 41, 40])
    yield "lopsided routing", "equal-gates", routed([1, 1, 0], [3, 3, 0])

    yield "random", "twelve-tokens", draw(rng, 12, 2, experts=4)


def fresh(rng: Generator) -> Iterator[Case]:
    # Entries stay within ±1, so that a float32 gate's rounding stays small in a large case.
    yield from fresh_from_types(
        rng, top_k=[2, 3], x=lambda rng, shape: signed(rng, *shape).round(2)
    )
