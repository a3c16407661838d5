"""Inputs for Residual Block. The judge draws the parameters that a case leaves out."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.generating import Case, Inputs, signed

NO_PROJECTION = dict.fromkeys(["shortcut.0.weight", "shortcut.1.weight", "shortcut.1.bias"])


def draw(
    rng: Generator, *shape: int, c_out: int, stride: int = 1, training: bool = False
) -> Inputs:
    x, projects = (3 * signed(rng, *shape)).round(1), stride != 1 or shape[1] != c_out
    buffers = {}
    for norm in ["bn1", "bn2"] + ["shortcut.1"] * projects:
        buffers[f"{norm}.running_mean"] = (signed(rng, c_out) / 2).round(2)
        buffers[f"{norm}.running_var"] = rng.uniform(0.2, 0.8, c_out).round(2)
    # Positive biases keep each ReLU from clearing the whole of a small image.
    biases = {f"bn{n}.bias": rng.uniform(0.1, 0.6, c_out).round(2) for n in (1, 2)}
    dout = signed(rng, len(x), c_out, *x[0, 0, ::stride, ::stride].shape).round(1)
    inputs = {"c_in": shape[1], "c_out": c_out, "x": x, "training": training, "dout": dout}
    inputs |= {"parameters": biases | ({} if projects else NO_PROJECTION), "buffers": buffers}
    return inputs | ({"stride": stride} if projects else {})


def example(row: list[int], dout: list[int], norms: list[str], shortcut: Inputs) -> Inputs:
    parameters = dict(shortcut)
    buffers: Inputs = {}
    for n, bias in ((1, 0), (2, 0.5)):
        parameters[f"conv{n}.weight"] = [[[[0, 0, 0], [0, n, 0], [0, 0, 0]]]]
        parameters |= {f"bn{n}.weight": [1], f"bn{n}.bias": [bias]}
    for norm in norms:
        buffers |= {f"{norm}.running_mean": [0], f"{norm}.running_var": [1]}
    inputs = {"c_in": 1, "c_out": 1, "x": [[[row]]], "dout": [[[dout]]]}
    return inputs | {"parameters": parameters, "buffers": buffers}


def stored(rng: Generator) -> Iterator[Case]:
    inputs = example([1, -2, 3], [1, 1, 1], ["bn1", "bn2"], NO_PROJECTION)
    yield "examples", "example-1", inputs | {"training": False}
    projection = dict(zip(NO_PROJECTION, [[[[[1]]]], [1], [0]], strict=True))
    inputs = example([1, 5, 3], [1, 1], ["bn1", "bn2", "shortcut.1"], projection)
    yield "examples", "example-2", inputs | {"stride": 2, "training": True}

    yield "identity shortcut", "one-channel", draw(rng, 1, 1, 3, 3, c_out=1)
    yield "identity shortcut", "two-channels", draw(rng, 1, 2, 2, 3, c_out=2) | {"stride": 1}

    yield "projection shortcut", "more-channels", draw(rng, 1, 1, 2, 2, c_out=2)
    yield "projection shortcut", "fewer-channels", draw(rng, 1, 2, 2, 3, c_out=1)
    yield "projection shortcut", "stride-alone", draw(rng, 1, 1, 4, 5, c_out=1, stride=2)
    yield "projection shortcut", "both", draw(rng, 1, 1, 3, 4, c_out=2, stride=2)

    yield "training", "identity", draw(rng, 2, 1, 2, 2, c_out=1, training=True)
    yield "training", "projection", draw(rng, 2, 1, 3, 3, c_out=2, stride=2, training=True)

    yield "mixed", "long-stride", draw(rng, 2, 1, 2, 7, c_out=1, stride=3, training=True)
    inputs = draw(rng, 1, 1, 2, 3, c_out=1)
    yield "mixed", "large", inputs | {"x": (33 * inputs["x"]).round()}


def fresh(rng: Generator) -> Iterator[Case]:
    for training in (False, True):
        for more, stride in ((0, 1), (1, 1), (0, 2), (-1, int(rng.integers(2, 4)))):
            c_in = int(rng.integers(2, 4))
            H, W = rng.integers(3, 6, 2).tolist()
            inputs = draw(rng, 2, c_in, H, W, c_out=c_in + more, stride=stride, training=training)
            yield "mixed", "fresh", inputs
