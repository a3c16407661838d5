"""`grade new --from FILE --examples TESTS`, and what "proved" promises of the result."""

import json
import tomllib
from pathlib import Path
from tempfile import mkdtemp
from textwrap import dedent

import pytest
from support import grade, write

from grader.authoring.from_file import recording
from grader.authoring.from_file.errors import Unsuitable
from grader.authoring.from_file.make import Request, drafted, make
from grader.authoring.verify import verify
from grader.model.submission import File

IMPORTS = dedent("""
    import math
    import numpy as np
    import torch
    import torch.nn.functional as F
    from jaxtyping import Float, Float64
    from torch import Tensor, nn
""")


def request_for(reference, script, **options):
    files = {"examples.py": File.of("examples.py", IMPORTS + dedent(script))}
    tests = recording.Tests(files, ["examples.py"]) if script else None
    return Request("p", IMPORTS + dedent(reference), tests, **options)


class Made:
    """A problem that has been drafted, and a way to grade answers to it."""

    def __init__(self, draft, judge):
        self.root, self.notes, self._judge = draft.root, draft.interface.notes, judge
        self.reference = (draft.root / "solutions/p/reference.py").read_text()
        self.manifest = tomllib.loads((draft.root / "problem/p/problem.toml").read_text())
        self.types = {each["name"]: each["type"] for each in self.manifest["arguments"]}

    def verdict(self, answer):
        return self._judge.grade(IMPORTS + dedent(answer), "p").verdict

    def catches(self, old, new):
        assert old in self.reference
        return self.verdict(self.reference.replace(old, new, 1)) in ("WA", "RTE")


@pytest.fixture
def made(tmp_path, runner, judge_of):
    def draft(reference, script="", **options):
        request = request_for(reference, script, **options)
        found = drafted(Path(mkdtemp(dir=tmp_path)), request, runner, lambda _: None)
        return Made(found, judge_of(found.root, seed=1))

    return draft


POISSON = "def poisson(k, lam): return lam**k * math.exp(-lam) / math.factorial(k)"


def test_one_call_with_an_int_does_not_make_an_int(made):
    problem = made(POISSON, "poisson(2, 3)")
    assert problem.types == {"k": "int", "lam": "float"}
    by_logs = "def poisson(k, lam): return math.exp(k * math.log(lam) - lam - math.lgamma(k + 1))"
    assert problem.verdict(by_logs) == "AC"
    assert problem.catches("lam**k", "int(lam) ** k")


def test_a_name_does_not_narrow_an_argument(made):
    problem = made(POISSON.replace("(k, lam)", "(k: int, lam: float) -> float", 1))
    assert problem.catches("exp(-lam)", "exp(-min(lam, 1))")


def test_equal_sizes_are_tied_only_where_the_reference_needs_that(made):
    problem = made(
        "def attend(q, k, v): return (q @ k.T).softmax(-1) @ v",
        "attend(torch.rand(4, 4), torch.rand(4, 4), torch.rand(4, 4))",
    )
    assert list(problem.types.values()) == ["float32 [N, D]", "float32 [M, D]", "float32 [M, K]"]
    assert problem.manifest["result"] == "float32 [N, K]"
    assert problem.catches("q @ k.T", "q.abs() @ k.T")


def test_lists_that_zip_would_cut_short_stay_tied(made):
    problem = made("def dot(a, b): return sum(x * y for x, y in zip(a, b))", "dot([1, 2], [3, 4])")
    assert problem.types["a"] == problem.types["b"] == {"list": "float", "length": "N"}
    assert problem.verdict("def dot(a, b): return float(np.dot(a, b))") == "AC"


def test_a_branch_that_the_tests_miss_gets_a_case_and_its_own_type(made):
    reference = """
        def product(a, b):
            if len(a[0]) != len(b):
                return -1
            return [sum(x * y for x, y in zip(row, b)) for row in a]
    """
    problem = made(reference, "product([[1, 2], [3, 4], [5, 6]], [1, 0.5])")
    assert problem.manifest["result"] == {"one_of": ["int", {"list": "float"}]}
    assert problem.catches("return -1", "return []")


@pytest.mark.slow
def test_arguments_that_the_reference_changes_are_compared(made):
    reference = """
        def batch_norm(x, running_mean, momentum=0.1):
            running_mean.lerp_(x.mean(0), momentum)
            return x - x.mean(0)
    """
    problem = made(reference, "batch_norm(torch.rand(5, 3), torch.zeros(3))")
    assert problem.manifest["changes"] == ["running_mean"]
    assert problem.catches("lerp_", "lerp")
    assert problem.catches("momentum=0.1", "momentum=0.01")


@pytest.mark.parametrize("dtype", ["Float", "Float64"])
@pytest.mark.slow
def test_an_answer_that_is_more_exact_than_the_reference_passes(made, dtype):
    reference = f"""
        def rotate(x: {dtype}[Tensor, "T D"]) -> {dtype}[Tensor, "T D"]:
            T, D = x.shape
            rates = 100 ** -(torch.arange(0, D, 2).float() / D)
            angles = 50 * torch.arange(T).float()[:, None] * rates
            a, b, cos, sin = x[:, ::2], x[:, 1::2], angles.cos().to(x), angles.sin().to(x)
            return torch.stack([a * cos - b * sin, a * sin + b * cos], -1).flatten(-2)
    """
    problem = made(reference)
    assert problem.verdict(problem.reference.replace(".float()", ".double()")) == "AC"
    assert problem.catches("100 **", "101 **")


@pytest.mark.slow
def test_a_module_is_run_in_train_mode_with_its_tuples_keywords_and_options(made):
    reference = """
        class Block(nn.Module):
            def __init__(self, channels, kernel=(3, 2), bias=True, **kwargs):
                super().__init__()
                self.conv = nn.Conv2d(channels, 2 * channels, kernel, bias=bias)
                self.norm = nn.BatchNorm2d(2 * channels, momentum=kwargs.get("momentum", 0.1))

            def forward(self, x):
                return self.norm(self.conv(x))
    """
    problem = made(reference, "Block(2, (2, 3), momentum=0.2).eval()(torch.rand(3, 2, 5, 6))")
    table = problem.manifest["class"]
    assert table["parameters"]["conv.weight"].endswith(
        "[2 * channels, channels, kernel_0, kernel_1]"
    )
    assert table["buffers"].keys() == {"norm.running_mean", "norm.running_var"}
    assert problem.verdict(problem.reference) == "AC"
    assert problem.catches("self.norm(", "self.norm.eval()(")
    assert problem.catches('kwargs.get("momentum", 0.1)', "0.1")
    assert problem.catches("bias=bias", "bias=True")


@pytest.mark.slow
def test_gradients_are_offered_and_are_compared_if_the_tests_take_any(made):
    reference = "def smooth(x): return F.avg_pool1d(x.tanh(), 2)"
    offered = made(reference, "smooth(torch.rand(2, 7))")
    assert "gradients" not in offered.manifest and any("--gradients" in n for n in offered.notes)
    taken = made(reference, "smooth(torch.rand(2, 7, requires_grad=True)).sum().backward()")
    assert taken.verdict(taken.reference) == "AC"
    assert taken.catches("x.tanh()", "x.tanh().detach()")


@pytest.mark.slow
def test_an_optimiser_is_replayed(made):
    reference = """
        class Momentum:
            def __init__(self, params, lr=0.1, beta=0.9):
                self.params, self.lr, self.beta = list(params), lr, beta
                self.velocities = [torch.zeros_like(p) for p in self.params]

            @torch.no_grad()
            def step(self):
                for p, v in zip(self.params, self.velocities):
                    p -= self.lr * v.mul_(self.beta).add_(p.grad)
    """
    script = """
        model = nn.Linear(3, 2)
        optimiser = Momentum(model.parameters())
        for _ in range(3):
            model(torch.rand(4, 3)).square().sum().backward()
            optimiser.step()
    """
    problem = made(reference, script)
    built_in = """
        class Momentum(torch.optim.SGD):
            def __init__(self, params, lr=0.1, beta=0.9):
                super().__init__(params, lr=lr, momentum=beta)
    """
    assert problem.verdict(built_in) == "AC"
    assert problem.catches("self.beta)", "0.9)")
    assert problem.catches(".add_(p.grad)", ".add(p.grad)")


@pytest.mark.slow
def test_a_plain_class_gets_its_weights_and_shows_what_the_tests_read(made):
    reference = """
        class Perceptron:
            def __init__(self, size):
                self.w, self.seen = np.random.randn(size), 0

            def train(self, x, y):
                self.w, self.seen = self.w + (y - self.w @ x) * x, self.seen + 1
    """
    script = "p = Perceptron(3)\np.train(np.array([1.0, 2, 3]), 2.0)\nprint(p.w)"
    problem = made(reference, script)
    other = problem.reference.replace("np.random.randn", "np.zeros").replace("seen + 1", "seen")
    assert problem.verdict(other) == "AC"
    assert problem.catches("self.w + (", "self.w - (")


@pytest.mark.slow
def test_a_module_that_remembers_is_replayed(made):
    reference = """
        class Running(nn.Module):
            total = 0

            def forward(self, x):
                self.total = self.total + x
                return 2 * self.total
    """
    problem = made(reference, "m = Running()\nfor _ in range(3): m(torch.rand(3))")
    assert problem.verdict(problem.reference) == "AC"
    assert problem.catches("self.total + x", "x")


PAIR = """
    def scale_forward(x, w):
        return x * w, (x, w)

    def scale_backward(dout, cache):
        x, w = cache
        return dout * w, (dout * x).sum(0)
"""


@pytest.mark.parametrize("is_static", [False, True])
@pytest.mark.slow
def test_a_forward_and_a_backward_pass_share_any_cache(made, is_static):
    reference, prefix = PAIR, "scale_"
    if is_static:
        methods = PAIR.replace("def scale_", "@staticmethod\n    def ")
        reference, prefix = f"class Scale:{methods}", "Scale."
    script = f"""
        out, cache = {prefix}forward(np.random.randn(4, 3), np.random.randn(3))
        {prefix}backward(np.random.randn(4, 3), cache)
    """
    problem = made(reference, script)
    other_cache = problem.reference.replace("(x, w)\n", "(w, x)\n").replace("x, w = c", "w, x = c")
    assert problem.verdict(other_cache) == "AC"
    assert problem.catches(".sum(0)", ".mean(0)")


@pytest.mark.slow
def test_an_autograd_function_has_its_backward_pass_compared(made):
    reference = """
        class Cube(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x: Float[Tensor, "N"]) -> Float[Tensor, "N"]:
                ctx.save_for_backward(x)
                return x**3

            @staticmethod
            def backward(ctx, grad):
                return 3 * ctx.saved_tensors[0] ** 2 * grad
    """
    problem = made(reference)
    assert problem.verdict(problem.reference) == "AC"
    assert problem.catches("3 * ctx", "2 * ctx")


@pytest.mark.slow
def test_a_kernelbench_file_needs_no_tests_and_is_tried_on_both_signs(made):
    reference = """
        class Model(nn.Module):
            def __init__(self, width, shape):
                super().__init__()
                self.bias = nn.Parameter(torch.randn(shape))

            def forward(self, x):
                return x.relu() + self.bias

        batch, width = 4096 * 2, 65536

        def get_inputs(): return [torch.rand(batch, width, 1024)]
        def get_init_inputs(): return [width, (width, 1)]
    """
    problem = made(reference)
    assert problem.types == {"x": "float64 [N, width, D]"}
    assert "get_inputs" not in problem.reference
    assert problem.catches("x.relu()", "x")


DROPOUT = """
    class Dropout(nn.Module):
        def forward(self, x: Float[Tensor, "N"]) -> Float[Tensor, "N"]:
            return F.dropout(x, 0.5, self.training)
"""


@pytest.mark.parametrize(
    ("reference", "script", "causes"),
    [
        (DROPOUT, "", ["random in train mode"]),
        ("def f(a): return np.linalg.eigh(a @ a.T)[1]", "f(np.random.randn(3, 3))", ["signs"]),
        ("def f(g, x, s): return g(x)", "f(abs, 1, {2})", ["a function in g", "a set in s"]),
        (
            "def f(n): return {np.random.rand(n).sum()}, np.random.rand()",
            "f(2)",
            ["random", "a set"],
        ),
        ("def f(x): return x", "import absent\nabsent.go()", ["no call of f .*\n.*absent"]),
    ],
)
@pytest.mark.slow
def test_what_cannot_be_sound_is_refused_with_all_its_causes(made, reference, script, causes):
    with pytest.raises(Unsuitable) as caught:
        made(reference, script)
    assert len(caught.value.causes) == len(causes)
    assert all(map(caught.match, causes))


@pytest.mark.parametrize(
    ("reference", "fault"),
    [
        ("def f(x):\n    if len(x) > 1000:\n        return x\n    return 2 * x", "never runs"),
        ("def f(x): return x.clamp(-1e30, 1e30)", "returns `x` as it is"),
        ("def f(x): return (x - x).exp()", "returns 1 throughout"),
    ],
)
@pytest.mark.slow
def test_a_proof_fails_if_a_branch_never_runs_or_no_work_passes(tmp_path, runner, reference, fault):
    request = request_for(reference, "f(torch.rand(3))", effort=0)
    faults = make(tmp_path, request, runner, lambda _: None).proof.faults
    assert any(fault in str(each) for each in faults)


@pytest.mark.slow
def test_a_branch_can_be_exempt(made, judge_of):
    reference = (
        "def f(x):\n    if len(x) > 1000:  # pragma: no cover\n        x = -x\n    return 2 * x"
    )
    assert not verify(judge_of(made(reference, "f(torch.rand(3))").root), "p", [1], print, 0).faults


COURSE = {
    "staff/solution.py": "def leaky(x, slope=0.1):\n    return x.where(x > 0, slope * x)\n",
    "hw/layers.py": "def leaky(x, slope=0.1):\n    pass\n\ndef other(): pass\n",
    "tests/conftest.py": """
        import pytest, torch

        @pytest.fixture
        def x():
            return torch.tensor(eval(open("tests/data.txt").read()))
    """,
    "tests/data.txt": "[1.0, 2.0, 0.5]",
    "tests/test_layers.py": """
        from hw.layers import leaky, other

        def test_other():
            assert other()

        def test_positive(x):
            open("written-by-the-test", "w").close()
            assert leaky(x).equal(x)
    """,
}


@pytest.mark.slow
def test_a_courses_own_tests_become_cases_and_are_audited(tmp_path):
    write(tmp_path, COURSE)
    arguments = ["--from", "staff/solution.py", "--examples", "tests/test_layers.py"]
    done = grade("new", "leaky", *arguments, "--pack", "pack", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "leaky: running the examples" in done.stderr
    assert "leaky: proved" in done.stdout and "examples fail" not in done.stdout
    assert "Your examples alone (1 call) could kill at most" in done.stdout
    assert "slope" in done.stdout.partition("They miss")[2]
    cases = json.loads((tmp_path / "pack/testcases/leaky/cases.json").read_text())["cases"]
    recorded = {each["name"]: each["input"] for each in cases if each["group"] == "recorded calls"}
    assert recorded == {"test-positive-1": {"x": [1.0, 2.0, 0.5]}}
    assert not (tmp_path / "written-by-the-test").exists()
    assert grade("verify", "--pack", "pack", cwd=tmp_path).returncode == 0


@pytest.mark.slow
def test_one_notebook_can_be_both_the_solution_and_its_tests(tmp_path):
    cells = ["%matplotlib inline\nimport numpy as np", "def twice(x):\n    return 2 * x", "!ls"]
    cells += ["this is not Python", "assert twice(np.ones(2)).sum() == 4"]
    notebook = {"cells": [{"cell_type": "code", "source": each} for each in cells]}
    (tmp_path / "hw.ipynb").write_text(json.dumps(notebook))
    arguments = ["--from", "hw.ipynb", "--examples", "hw.ipynb", "--effort", "0"]
    done = grade("new", "double", *arguments, cwd=tmp_path)
    assert "double: proved" in done.stdout, done.stderr
