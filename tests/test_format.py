"""The pack format carries every type, default, tolerance and driver that it promises."""

import random

import numpy as np
import pytest
import torch
from support import sgns

from grader.authoring.cases import regenerate, write

MANIFEST = """
format = 1
title = "Everything"
function = "f"
may_change_inputs = false
arguments = [
    { name = "x", type = "float32 [N, 2]" },
    { name = "tags", type = { map = { list = "str" } } },
    { name = "mask", type = "numpy bool [N]" },
    { name = "scale", type = "float", default = 2 },
]
groups = [{ name = "examples" }]

[result.dict]
same = "float32 [N, 2]"
count = "int64 []"
tags = { map = { list = "str" } }
pair = { tuple = ["int", "bool"] }
mask = "numpy bool [N]"
floor = "float64 []"
loose = { type = "float", atol = 0.1, rtol = 0 }
noise = { list = "float" }
"""
GENERATOR = """
import numpy as np
def stored(rng):
    yield "examples", "full", {"x": [[0.1, 2]], "tags": {"é": ["a"]}, "mask": [True], "scale": 3}
    yield "examples", "empty", {"x": np.zeros((0, 2)), "tags": {}, "mask": np.zeros(0, bool)}
def fresh(rng):
    return []
"""
RIGHT = """
import random, numpy as np, torch
def f(x, tags, mask, scale=2.0):
    return {
        "same": x,
        "count": torch.tensor(2**60 + len(x)),
        "tags": tags,
        "pair": (len(x), bool(mask.any())),
        "mask": ~mask,
        "floor": torch.tensor(-torch.inf, dtype=torch.float64),
        "loose": scale,
        "noise": [torch.rand(()).item(), np.random.rand(), random.random()],
    }
"""


@pytest.fixture
def full_suite(tmp_path, judge_of):
    files = {
        "problem/all/problem.toml": MANIFEST,
        "testcases/all/generate.py": GENERATOR,
        "solutions/all/reference.py": RIGHT,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    judge = judge_of(tmp_path)
    problem = judge.pack.problem("all")
    write(problem, regenerate(judge, problem))
    return judge


def test_how_values_are_written(full_suite):
    written = full_suite.pack.problem("all").cases.text()
    assert '{"shape": [0, 2]}' in written and '"-inf"' in written and "[[0.1, 2.0]]" in written


@pytest.mark.parametrize(
    ("old", "new", "passed", "mistake"),
    [
        ("", "", 2, None),
        ('"loose": scale', '"loose": scale + 0.05', 2, None),
        ("(len(x), bool(mask.any()))", "(np.int64(len(x)), mask.any())", 2, None),
        ('"loose": scale', '"loose": scale + 0.2', 0, None),
        ("scale=2.0", "scale=1.0", 1, None),
        ("2**60", "2**60 + 1", 0, None),
        ("-torch.inf", "-1e308", 0, None),
        ("-torch.inf", "torch.inf", 0, None),
        ('"tags": tags', '"tags": {"b": []}', 0, "wrong-keys"),
        ('"same": x', '"same": x.flatten()', 0, "wrong-shape"),
        ("(len(x), bool(mask.any()))", "[len(x), bool(mask.any())]", 0, "wrong-type"),
        ("~mask", "torch.tensor(~mask)", 0, "wrong-type"),
        ("~mask", "np.logical_not(mask, out=mask)", 1, "inputs-changed"),
    ],
)
def test_verdict(full_suite, old, new, passed, mistake):
    assert old in RIGHT
    report = full_suite.grade(RIGHT.replace(old, new) if old else RIGHT)
    assert (report.passed, report.diagnosis and report.diagnosis.id) == (passed, mistake)
    assert report.verdict == ("AC" if passed == 2 else "WA")


@pytest.mark.parametrize("draws", [0, 310])
def test_each_case_starts_from_the_same_random_state(judge, draws):
    source = f"""
        noise = random.gauss(0, 1), np.random.randn(), torch.rand(()).item()
        [(random.random(), np.random.rand()) for _ in range({draws})]
        raise ValueError(noise)
    """
    report = judge.grade(sgns(source, top="import random, numpy as np\nrandom.seed(5)"))
    torch_first = torch.rand((), generator=torch.Generator().manual_seed(0)).item()
    first = random.Random(0).gauss(0, 1), np.random.RandomState(0).randn(), torch_first
    assert {case.message.splitlines()[0] for case in report.cases} == {f"ValueError: {first}"}


def add_mistake(judge, name, source):
    path = judge.pack.root / f"solutions/all/wrong/{name}.py"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'"""A mistake."""\n{source}')


def test_results_of_one_wrong_shape_are_told_apart_by_their_values(full_suite):
    flat, other = (RIGHT.replace('"same": x', f'"same": {x}.flatten()') for x in ("x", "(-x)"))
    add_mistake(full_suite, "flattened", flat)
    assert full_suite.grade(flat).diagnosis.id == "flattened"
    assert full_suite.grade(other).diagnosis.id == "wrong-shape"
