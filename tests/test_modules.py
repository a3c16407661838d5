"""Modules, gradients, None and keywords are graded from what `problem.toml` declares."""

import json

import numpy as np
import pytest
import torch
from declaring import write_problem

from grader.authoring.cases import regenerate, write
from grader.formats import html, text
from grader.judge import Judge
from grader.model.errors import PackError
from grader.model.values import plain, to_json
from grader.pack.cases import load_cases
from grader.pack.data import DataError, typed
from grader.pack.examples import printed_examples
from grader.pack.types import Tolerance, parse_type

MODEL = """
function = "Model"
arguments = [{ name = "ids", type = "int64 [...batch]" }]
result = "float64 [...batch, vocab]"
gradients = ["parameters"]
tolerance = { atol = 1e-6, rtol = 1e-6 }

[class]
arguments = [
    { name = "vocab", type = "int" },
    { name = "d", type = "int" },
    { name = "n_layers", type = "int", default = 2 },
]
buffers = { seen = "float64 []" }
tied = { "head.weight" = "embed.weight" }
frozen = ["base"]
initial = ["gain"]
random = ["base"]
mode = "either"

[class.parameters]
"embed.weight" = "float64 [vocab, d]"
"ups.{n_layers}.weight" = "float64 [2 * d, d]"
base = "float64 [d, 2 * d]"
gain = "float64 [d]"
"""
MODEL_CASES = """
def stored(rng):
    common = {"vocab": 3, "d": 2, "buffers": {"seen": 5}}
    yield "examples", "example-1", common | {"ids": [0, 2], "training": True}
    yield "more", "deep", common | {"n_layers": 3, "ids": [[1], [2]], "training": False}
def fresh(rng):
    ids = rng.integers(5, size=(2, 3))
    yield "more", "wide", {"vocab": 5, "d": 4, "buffers": {"seen": 0}, "ids": ids, "training": True}
"""
RIGHT_MODEL = """
import torch
from torch import nn

class Model(nn.Module):
    def __init__(self, vocab, d, n_layers=2):
        super().__init__()
        self.embed = nn.Embedding(vocab, d)
        self.ups = nn.ModuleList([nn.Linear(d, 2 * d, bias=False) for _ in range(n_layers)])
        self.base = nn.Parameter(torch.randn(d, 2 * d), requires_grad=False)
        self.gain = nn.Parameter(torch.ones(d))
        self.head = nn.Linear(d, vocab, bias=False)
        self.head.weight = self.embed.weight
        self.register_buffer("seen", torch.zeros(()))

    def forward(self, ids):
        if self.training:
            self.seen = self.seen + 1
        x = self.embed(ids)
        for up in self.ups:
            hidden = up(x).tanh()
            x = x + hidden @ self.base.T
        return self.head(x * self.gain)
"""
ATTENTION = """
function = "attend"
may_change_inputs = false
arguments = [
    { name = "Q", type = "float64 [...batch, T, D]" },
    { name = "K", type = "float64 [...batch, S, D]" },
    { name = "bias", type = "float64 [T, S] or None", default = "None" },
    { name = "mask", type = "bool [T, S] or None", default = "None", keyword = true },
    { name = "with_best", type = "bool", default = false, keyword = true },
]
result = { tuple = ["float64 [...batch, T, S]", "int64 [...batch, T] or None"] }
gradients = ["Q", "K", "bias"]
"""
ATTENTION_CASES = """
def stored(rng):
    yield "examples", "example-1", {"Q": [[1.0]], "K": [[0.0], [0.0]], "mask": None}
    Q, K = rng.normal(size=(2, 2, 2, 3)).round(2)
    yield "more", "masked", {"Q": Q, "K": K, "mask": [[True, False], [True, True]]}
    yield "more", "biased", {"Q": Q, "K": K, "bias": [[0, 1], [2, 0]], "with_best": True}
def fresh(rng):
    yield "more", "deep", {"Q": rng.normal(size=(2, 1, 3, 2)), "K": rng.normal(size=(2, 1, 4, 2))}
"""
RIGHT_ATTENTION = """
import torch

def attend(Q, K, bias=None, *, with_best=False, mask=None):
    scores = Q @ K.mT + (0 if bias is None else bias)
    if mask is not None:
        scores = scores.masked_fill(~mask, -torch.inf)
    powers = scores.exp()
    powers = powers / powers.sum(-1, keepdim=True)
    return powers, scores.argmax(-1) if with_best else None
"""


@pytest.fixture(scope="module")
def declared(tmp_path_factory, runner):
    root = tmp_path_factory.mktemp("pack")
    write_problem(root, "model", MODEL, MODEL_CASES, RIGHT_MODEL)
    write_problem(root, "attend", ATTENTION, ATTENTION_CASES, RIGHT_ATTENTION)
    judge = Judge(root, seed=1, runner=runner)
    for problem in map(judge.pack.problem, judge.pack.slugs):
        write(problem, regenerate(judge, problem))
    return Judge(root, seed=1, runner=runner)


def edited(source, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


TIE = "self.head.weight = self.embed.weight"
GAIN = "self.gain = nn.Parameter(torch.ones(d))"
BASE = "self.base = nn.Parameter(torch.randn(d, 2 * d), requires_grad=False)"
HEAD = "self.head = nn.Linear(d, vocab, bias=False)"
LAST = "self.head(x * self.gain)"
HONEST = {
    "as it is": (),
    "float32 by name": ("torch.ones(d)", "torch.ones(d, dtype=torch.float32)"),
    "random signs": ("randn(d, 2 * d)", "randn(d, 2 * d).sign()"),
    "no head": (HEAD, "", TIE, "", LAST, "(x * self.gain) @ self.embed.weight.T"),
    "tied the other way": (TIE, "self.embed.weight = self.head.weight"),
    "a second name": (GAIN, f"{GAIN}; self.all = nn.Sequential(*self.ups)"),
    "frozen as a buffer": (BASE, "self.register_buffer('base', torch.randn(d, 2 * d))"),
    "further buffers": (
        GAIN,
        f"{GAIN}; self.register_buffer('turn', torch.tensor(1j))",
        LAST,
        f"{LAST} * self.turn.imag",
    ),
    "a plain float32 table": (
        GAIN,
        f"{GAIN}; self.eye = torch.eye(d, dtype=torch.float32)",
        LAST,
        "self.head(x * self.gain @ self.eye)",
    ),
    "a table made in forward": (LAST, "self.head(x * self.gain @ torch.eye(x.shape[-1]))"),
    "other names, and more": (
        "vocab, d, n_layers=2):",
        "V, D, L=2, device=None, dtype=None):\n        vocab, d, n_layers = V, D, L",
    ),
    "dropout": (GAIN, f"{GAIN}; self.drop = nn.Dropout(0)", LAST, f"self.drop({LAST})"),
    "a demo turned autograd off": ("class Model", "torch.set_grad_enabled(False)\nclass Model"),
}
FAULTY = {
    "not-a-module": (
        ("class Model(", "def Model(*_): return print\nclass Other("),
        "not an nn.Module",
    ),
    "parameter-missing": ((GAIN, ""), "no parameter gain, of shape (2,)"),
    "parameter-misnamed": (("self.gain", "self.gamma"), "no parameter gain. It has gamma"),
    "parameter-misshapen": (("ones(d)", "ones(1, d)"), "gain has shape (1, 2), but should have"),
    "parameter-extra": (("2 * d, bias=False", "2 * d"), "parameters ups.0.bias, ups.1.bias"),
    "parameter-unregistered": ((GAIN, "self.gain = torch.ones(d)"), "gain is a plain tensor"),
    "parameter-unregistered list": (("nn.ModuleList", "list"), "ups is a Python list"),
    "parameter-untied": (
        (TIE, "self.head.weight.data = self.embed.weight.data"),
        "the very same as embed.weight",
    ),
    "parameter-shared": ((" for _ in range(n_layers)]", "] * n_layers"), "are one tensor"),
    "parameter-frozen": ((GAIN, f"{GAIN}.requires_grad_(False)"), "gain should be trained"),
    "parameter-not-frozen": ((", requires_grad=False", ""), "base should stay fixed"),
    "parameter-not-random": (("torch.randn", "torch.zeros"), "Every entry of base starts as 0"),
    "parameter-not-random alike": (("torch.randn", "torch.ones"), "base starts as 1"),
    "parameter-not-random unfilled": (("torch.randn", "torch.empty"), "base is never filled"),
    "detached": ((LAST, f"{LAST}.detach()"), "it is detached"),
    "detached in part": (("* self.gain", "* self.gain.data"), "no gradient flows from it to gain"),
    "in-place-breaks-backward": (
        ("hidden @ self.base.T", "hidden.mul_(1) @ self.base.T"),
        "the result of tanh",
    ),
    "wrong-shape": ((LAST, f"{LAST}[None]"), "out has shape (1, 2, 3)"),
    "none-returned": (("return self.head", "self.head"), "out is None"),
}


@pytest.mark.parametrize("style", HONEST)
def test_a_right_module_passes_in_any_style(declared, style):
    report = declared.grade(edited(RIGHT_MODEL, *HONEST[style]), "model")
    assert report.verdict == "AC", report.message


@pytest.mark.parametrize("fault", FAULTY)
def test_a_faulty_module_is_told_why(declared, fault):
    edits, words = FAULTY[fault]
    report = declared.grade(edited(RIGHT_MODEL, *edits), "model")
    assert (report.verdict, report.diagnosis.id) == ("WA", fault.split()[0])
    assert words in report.message


@pytest.mark.parametrize(
    ("edits", "place"),
    [
        (("if self.training", "if True"), "buffers['seen']"),
        (("torch.ones(d)", "torch.zeros(d)"), "initial['gain']"),
        (("up(x)", "up(x.detach())"), "grads['embed.weight']"),
        (("n_layers=2", "n_layers=1"), "ups.1.weight"),
    ],
)
def test_mode_buffers_initial_values_and_defaults_count(declared, edits, place):
    report = declared.grade(edited(RIGHT_MODEL, *edits), "model")
    assert report.verdict == "WA"
    assert place in report.message


def test_expected_gradients_are_those_of_finite_differences(declared):
    scope = {}
    exec(RIGHT_ATTENTION, scope)
    case = next(p.case for p in declared.load("attend").stored if p.case.name == "biased")
    inputs, grads = plain(case.input), plain(case.expected)["grads"]
    assert np.ptp(inputs["dout"][0]) > 0.5

    def loss(name, step):
        given = {key: torch.tensor(inputs[key] + (step if key == name else 0)) for key in grads}
        return (scope["attend"](**given)[0].numpy() * inputs["dout"][0]).sum()

    assert list(grads) == ["Q", "K", "bias"]
    for name, gradient in grads.items():
        step = 1e-6 * np.random.default_rng(0).normal(size=gradient.shape)
        slope = (loss(name, step) - loss(name, -step)) / 2
        assert slope == pytest.approx((gradient * step).sum(), rel=1e-6)


@pytest.mark.parametrize(
    ("edits", "verdict", "words"),
    [
        ((), "AC", "All 4"),
        (("mask=None", "mask"), "RTE", "It is called as attend(Q, K)."),
        (("mask", "keep", "keeped", "masked"), "RTE", "It is called as attend(Q, K, mask=mask)."),
        (("if with_best else None", ""), "WA", "out[1] is a torch tensor, but should be None"),
        (("powers = powers /", "powers /="), "WA", "needs the result of exp"),
        (("    scores = Q @", "    Q *= 2; scores = Q / 2 @"), "WA", "changed its argument Q"),
    ],
)
def test_none_and_keywords_reach_the_function(declared, caplog, edits, verdict, words):
    report = declared.grade(edited(RIGHT_ATTENTION, *edits), "attend")
    assert report.verdict == verdict
    assert words in "\n".join(case.message for case in report.cases) + report.message
    assert "Attend" in text.render(report.for_learner()).plain
    assert "Attend" in html.render(report.for_learner())
    assert not caplog.records  # as there would be, had a format fallen back


def test_backward_does_not_wait_for_the_slow_parts_of_torch(declared):
    probe = "import sys; assert 'torch.fx.experimental.symbolic_shapes' not in sys.modules"
    source = edited(RIGHT_ATTENTION, "    powers = scores", f"    {probe}\n    powers = scores")
    with Judge(declared.pack.root, sandbox="auto") as cold:
        assert cold.grade(source, "attend").verdict == "AC"


def test_an_example_may_hold_none_and_shapes_and_leave_out_what_is_drawn(declared):
    problem = declared.pack.problem("attend")
    stored = {case.name: case for case in load_cases(problem)}
    example = """```toml example-1
Q = [[1]]
K = { shape = [2, 1] }
mask = "None"
result.out = [[[0.5, 0.5]], "None"]
result.grads = { Q = [[0]], K = { shape = [2, 1] } }
```"""
    problem.statement.path.write_text(example)
    (shown,) = printed_examples(problem, stored)
    assert to_json(shown.input) == to_json(stored["example-1"].input)
    assert to_json(shown.expected) == to_json(stored["example-1"].expected)
    for unprinted in (", K = { shape = [2, 1] }", example.split("\n")[-2]):
        problem.statement.path.write_text(example.replace(unprinted, ""))
        assert to_json(printed_examples(problem, stored)[0].expected) == to_json(shown.expected)
    problem.statement.path.write_text(example.replace("Q = [[0]]", "Q = [[7]]"))
    assert to_json(printed_examples(problem, stored)[0].expected)["grads"]["Q"] == [[7]]
    problem.statement.path.write_text(example.replace("result.out", "# result.out"))
    with pytest.raises(PackError, match="out"):
        printed_examples(problem, stored)
    problem.statement.path.write_text(example.replace("[2, 1]", "[3, 1]"))
    with pytest.raises(PackError, match=r"K has the shape \[2, 1\] in the stored case"):
        printed_examples(problem, stored)
    assert json.loads(problem.cases.text())["cases"][0]["input"]["mask"] is None


def test_what_a_case_gives_is_not_drawn(declared):
    given = {"vocab": 2, "d": 1, "ids": [0], "training": False, "buffers": {"seen": 0}}
    typed_input = declared.pack.problem("model").typed_input
    drawn = plain(typed_input(given | {"parameters": {"gain": [7]}}, {}))["parameters"]
    assert list(drawn) == ["embed.weight", "ups.0.weight", "ups.1.weight", "base", "gain"]
    assert drawn["gain"] == [7]
    assert not np.array_equal(drawn["ups.0.weight"], drawn["ups.1.weight"])
    for wrong, words in [
        ({"parameters": {"gian": [7]}}, "must have exactly the keys"),
        ({"parameters": {"gain": [7, 7]}}, "does not fit the size d"),
        ({"d": -1}, "not a whole number"),
        ({"d": 10**9}, "too large to draw"),
        ({"d": 1000, "n_layers": 10**9}, "too large to draw"),
    ]:
        with pytest.raises(DataError, match=words):
            typed_input(given | wrong, {})


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        (('["parameters"]', '["ids"]'), "gradients names ids, which is not"),
        (('["parameters"]', '["base"]'), "gradients names base, which is not"),
        (('["base"]', '["bass"]'), "frozen names bass"),
        (("{n_layers}", "{depth}"), "names depth, which is not an int argument"),
        (('"ids"', '"dout"'), "two inputs called 'dout'"),
        (("[...batch, vocab]", "[..., ...]"), "more than once"),
        (("{ atol = 1e-6, rtol = 1e-6 }", '"auto"'), "is for float32"),
        (('"embed.weight" = "float', 'embed.weight = "float'), "'weight' was unexpected"),
        (('mode = "either"', 'hints = ["x"]'), "'hints' was unexpected"),
    ],
)
def test_a_faulty_declaration_is_refused(tmp_path, judge_of, edits, words):
    write_problem(tmp_path, "model", edited(MODEL, *edits), MODEL_CASES, RIGHT_MODEL)
    with pytest.raises(PackError, match=words):
        judge_of(tmp_path).pack.problem("model")


@pytest.mark.parametrize(
    ("written", "shapes", "fits"),
    [
        (["[..., D]", "[D]"], [(2, 3, 4), (4,)], True),
        (["[..., D]"], [()], False),
        (["[N, ..., D]", "[N, D]"], [(2, 4), (2, 4)], True),
        (["[N, ...]", "[..., N]"], [(2, 3), (5, 5, 2)], True),
        (["[...b, D]", "[...b]"], [(2, 3, 4), (2, 3)], True),
        (["[...b, D]", "[...b]"], [(2, 3, 4), (3,)], False),
        (["[H, D]", "[3 * D / H + 1, D - H]"], [(2, 4), (7, 2)], True),
        (["[H, D]", "[D / H]"], [(2, 5), (2,)], False),
        (["[2 * D]"], [(2,)], False),
    ],
)
def test_sizes_are_shared_within_a_case(written, shapes, fits):
    declared = parse_type({"tuple": [f"float64 {dims}" for dims in written]}, Tolerance())
    data = [np.zeros(shape) for shape in shapes]
    if fits:
        assert [array.shape for array in typed(declared, data, (), {})] == shapes
    else:
        with pytest.raises(DataError):
            typed(declared, data, (), {})


def test_a_dict_may_lack_its_optional_keys_alone():
    declared = parse_type(
        {"dict": {"p": "float", "eps": "float"}, "optional": ["eps"]}, Tolerance()
    )
    assert typed(declared, {"p": 1}, (), {}) == {"p": 1.0}
    assert typed(declared, {"p": 1, "eps": 2}, (), {}) == {"p": 1.0, "eps": 2.0}
    for data in ({"eps": 2}, {"p": 1, "q": 2}):
        with pytest.raises(DataError, match=r"keys p, eps \(optional\)"):
            typed(declared, data, (), {})
