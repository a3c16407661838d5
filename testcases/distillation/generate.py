"""Inputs for Knowledge Distillation. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("student", "teacher", "temperature")
TEMPERATURES = [0.75, 1.5, 3.0, 4.0]


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[0, 0]], [[2, 0]], None) | {"dout": 1.0}
    yield "examples", "example-2", written([[0, 0], [3, 4]], [[1, 0], [0, 1]], 1.0)

    student, teacher = [[1, 0, -1], [0.5, 2, 0]], [[3, -1, 0], [-2, 1, 1.5]]
    for name, temperature in {"cold": 0.5, "one": 1.0, "warm": 4.0, "hot": 20.0}.items():
        yield "temperatures", name, written(student, teacher, temperature)

    yield "agreement", "same-logits", written(teacher, teacher, 3.0)
    yield "agreement", "one-row-agrees", written([teacher[0], student[1]], teacher, 3.0)
    yield "agreement", "undecided-teacher", written([[2, -1, 0]], [[0, 0, 0]], None)

    yield "unlikely classes", "for-the-teacher", written([[1, 0, 2]], [[2, -45, 0]], 1.0)
    yield "unlikely classes", "for-the-student", written([[2, -45, 0]], [[1, 0, 2]], 1.0)
    yield "unlikely classes", "opposite-views", written([[40, -48]], [[-30, 45]], 0.5)
    yield from from_types(rng, temperature=TEMPERATURES)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, temperature=TEMPERATURES)
