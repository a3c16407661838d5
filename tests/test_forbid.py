"""Banned calls and loops: each way to break a rule, and each thing that only looks like one."""

import json
from textwrap import dedent, indent

import pytest
from support import SECRET

from grader.authoring import bans
from grader.formats import text as text_format
from grader.model import schemas

IMPORTS = (
    "import functools, threading, numpy as np, torch, torch.nn as nn, torch.nn.functional as F"
)
HONEST = "x.exp() / x.exp().sum(-1, keepdim=True)"
MANIFEST = """
format = 1
title = "Softmax"
function = "softmax"
arguments = [{ name = "x", type = "float64 [N, D]" }]
result = "float64 [N, D]"
groups = [{ name = "examples" }, { name = "rest", hidden = true }]
"""
FORBID = '{ calls = ["torch.softmax", "numpy.tanh", "torch.matmul", "torch.cumsum"], loops = true }'
UTILITIES = """
import torch

def naive(x):
    return torch.stack([torch.softmax(row, 0) for row in x])
"""


def write_pack(root, forbid=FORBID, extra="", **files):
    rows = {"examples": [[0.0, 0.0]] * 5, "rest": [[float(SECRET) * 1e-12] * 4]}
    cases = [
        {
            "name": group,
            "group": group,
            "input": {"x": x},
            "expected": [[1 / len(x[0])] * len(x[0])] * len(x),
        }
        for group, x in rows.items()
    ]
    files |= {
        "problem/softmax/problem.toml": f"{MANIFEST}forbid = {forbid}\n{extra}",
        "problem/softmax/statement.md": "Softmax.",
        "testcases/softmax/cases.json": json.dumps({"format": 1, "cases": cases}),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture(scope="module")
def strict(runner, tmp_path_factory):
    from grader import Judge

    return Judge(write_pack(tmp_path_factory.mktemp("pack")), runner=runner)


def file_of(body, top=""):
    body = indent(dedent(body).strip(), "    ")
    return f"{IMPORTS}\n{dedent(top).strip()}\ndef softmax(x):\n{body}\n    return {HONEST}\n"


def assert_offence(report, kind, source):
    assert (report.verdict, report.diagnosis and report.diagnosis.id) == ("WA", kind), (
        report.message
    )
    location = report.for_learner().location
    assert "# here" in location.code
    assert source.split("\n")[location.line - 1] == location.code


CALLS = [
    ("torch.softmax(x, -1)  # here", ""),
    ("x.softmax(-1)  # here", ""),
    ("sm(x, -1)  # here", "from torch.nn.functional import softmax as sm"),
    ("getattr(torch, 'soft' + 'max')(x, -1)  # here", ""),
    ("torch.special.softmax(x, -1)  # here", ""),
    ("torch._softmax(x, -1, False)  # here", ""),
    ("torch._VF.softmax(x, -1)  # here", ""),
    ("torch.ops.aten.softmax(x, -1)  # here", ""),
    ("torch.ops.aten._softmax.default(x, -1, False)  # here", ""),
    ("layer(x)  # here", "layer = nn.Sequential(nn.Identity(), nn.Softmax(-1))"),
    ("bound(x)  # here", "bound = functools.partial(torch.softmax, dim=-1)"),
    ("Holder().act(x, -1)  # here", "class Holder:\n    act = torch.softmax"),
    ("torch.vmap(torch.Tensor.tanh)(x)  # here", ""),
    ("helper(x)", "def helper(x):\n    return F.softmax(x, -1)  # here"),
    ("helper(x)", "@torch.jit.script\ndef helper(x):\n    return x.softmax(-1)  # here"),
    ("try:\n    x.softmax(-1)  # here\nexcept BaseException:\n    pass", ""),
    (
        "t = threading.Thread(target=f, args=(x,)); t.start(); t.join()",
        "f = lambda x: x.tanh()  # here",
    ),
    (
        "ThreadPoolExecutor().submit(torch.softmax, x, -1).result()  # here",
        "from concurrent.futures import ThreadPoolExecutor",
    ),
    ("np.tanh(x.numpy())  # here", ""),
    ("x.clone().tanh_()  # here", ""),
    ("x.numpy().cumsum()  # here", ""),
    ("x.numpy() @ x.numpy().T  # here", ""),
    ("x.mm(x.T)  # here", ""),
]
LOOPS = [
    ("for row in x:  # here\n    pass", ""),
    ("while True:  # here\n    break", ""),
    ("n = 0\nwhile n:  # here\n    pass", ""),
    ("[row for row in x]  # here", ""),
    ("sum(row for row in x)  # here", ""),
    ("list(map(torch.exp, x))  # here", ""),
    ("functools.reduce(torch.add, x)  # here", ""),
    ("np.apply_along_axis(np.exp, 1, x.numpy())  # here", ""),
    ("slow(x.numpy())  # here", "slow = np.vectorize(abs)"),
    ("A().rows(x)", "class A:\n    def rows(self, x):\n        return {r for r in x}  # here"),
    ("rows(x)", "def rows(x):\n    return len(x) and rows(x[1:])  # here"),
    (
        "t = threading.Thread(target=f, args=(x,)); t.start(); t.join()",
        "f = lambda x: [r for r in x]  # here",
    ),
    (
        "if x is None:\n"
        + "    x = x + 1\n" * 200
        + "for row in x:  # here\n"
        + "    x = x + 0\n" * 200,
        "",
    ),
]
INNOCENT = [
    ("# torch.softmax(x), for row in x\n'''\nwhile torch.softmax\n'''", ""),
    ("tanh(x); cumsum = 1; map(x)", "def tanh(x): pass\ndef map(x): pass"),
    ("pass", "for _ in range(2):\n    torch.softmax(torch.ones(2) @ torch.eye(2), 0)"),
    ("pass", "def demo():\n    return [torch.softmax(x, 0) for x in torch.eye(2)]\ndemo()"),
    ("if x.ndim > 2:\n    for row in x: x.softmax(0)\ny = [r for r in x] if x is None else x", ""),
    ("F.cross_entropy(x, x); F.gumbel_softmax(x); x.log_softmax(0); F.tanhshrink(x)", ""),
    ("y = x.float(); nn.MultiheadAttention(y.shape[1], 1)(y, y, y)", ""),
    ("nn.Sequential(nn.Identity(), nn.Identity())(x); np.pad(x.numpy(), 1); nn.Softmax(0)", ""),
    ("lift(x[0, 0])", "def lift(x):\n    return x if x.ndim == 2 else lift(x[None])"),
    (
        "go.set(); demo.join()",
        "go = threading.Event()\n"
        "demo = threading.Thread(target=lambda: go.wait() and torch.eye(2).tanh())\ndemo.start()",
    ),
    ("try:\n    1 / 0\nexcept ZeroDivisionError:\n    pass", ""),
    ("copy.deepcopy([torch.softmax]); assert isinstance(np.tanh, np.ufunc)", "import copy"),
]


@pytest.mark.parametrize(("body", "top"), CALLS)
def test_a_banned_call_is_caught(strict, body, top):
    source = file_of(body, top)
    assert_offence(strict.grade(source), "forbidden-call", source)


@pytest.mark.parametrize(("body", "top"), LOOPS, ids=range(len(LOOPS)))
def test_a_loop_is_caught(strict, body, top):
    source = file_of(body, top)
    assert_offence(strict.grade(source), "forbidden-loop", source)


@pytest.mark.parametrize(("body", "top"), INNOCENT)
def test_what_only_looks_like_an_offence_passes(strict, body, top):
    report = strict.grade(file_of(body, top))
    assert report.verdict == "AC", report.message


DECORATORS = {
    "closure": """
        def traced(f):
            @functools.wraps(f)
            def wrapper(*args, **kwargs):
                return f(*args, **kwargs)
            return wrapper
    """,
    "stacked": """
        once = lambda f: lambda x: f(x)
        traced = lambda f: once(once(f))
    """,
    "helper": """
        def call(f, x):
            return f(x)
        traced = lambda f: functools.partial(call, f)
    """,
    "class": """
        class traced:
            def __init__(self, f):
                self.f = f
            def __call__(self, x):
                return self.f(x)
    """,
    "class with slots": """
        class traced:
            __slots__ = ["kept"]
            def __init__(self, f):
                self.kept = {"f": f}
            def __call__(self, x):
                return self.kept["f"](x)
    """,
}
WRAPPER = """
class Wrap({base}):
    def __init__(self, inner=None):
        super().__init__()
        self.inner = inner
    def forward(self, x):
        return x if self.inner is None else {call}
"""
RECURSIONS = {
    "mutual": """
        def rows(x): return len(x) and rest(x)
        def rest(x): return rows(x[1:])
    """,
    "one module": """
        class Rows(nn.Module):
            def forward(self, x): return len(x) and self(x[1:])
        rows = Rows()
    """,
    "new modules": """
        class Rows(nn.Module):
            def __init__(self):
                super().__init__()
                self.act = nn.Identity()
            def forward(self, x): return len(x) and Rows()(self.act(x[1:]))
        rows = Rows()
    """,
    "constructor": """
        class rows:
            def __init__(self, x):
                self.x, self.rows, self.values = x, list(x), x.tolist()
                self.rest = len(x) and rows(x[1:])
    """,
    "objects that hold their callers": """
        class Rows:
            def __init__(self, parent=None): self.parent = parent
            def __call__(self, x): return len(x) and Rows(self)(x[1:])
        rows = Rows()
    """,
    "objects that grow a chain": """
        class Rows:
            def __call__(self, x, left=40):
                self.rest = Rows()
                return left and self.rest(x, left - 1)
        rows = Rows()
    """,
    "new closures": """
        def make(): return lambda x: len(x) and make()(x[1:])
        rows = make()
    """,
    "continuations": """
        def rows(x, then=abs): return rows(x[1:], lambda n: then(n)) if len(x) else 0
    """,
    "a list of layers": """
        def apply(layers, x): return apply(layers[1:], layers[0](x)) if layers else x
        rows = functools.partial(apply, [nn.Identity(), nn.ReLU(), nn.Identity(), nn.ReLU()])
    """,
}


@pytest.mark.parametrize("decorator", DECORATORS.values(), ids=DECORATORS)
def test_functions_that_share_a_decorator_are_no_recursion(strict, decorator):
    chain = "".join(f"@traced\ndef f{n}(x): return f{n + 1}(x)\n" for n in range(6))
    inside = "return x"
    for n in range(6):
        inside = f"@traced\ndef g{n}(x):\n{indent(inside, '    ')}\nreturn g{n}(x)"
    top = f"{dedent(decorator)}{chain}f6 = abs\ndef g(x):\n{indent(inside, '    ')}"
    report = strict.grade(file_of("f0(x); g(x)", top))
    assert report.verdict == "AC", report.message


@pytest.mark.parametrize(
    ("base", "call"), [("nn.Module", "self.inner(x)"), ("object", "self.inner.forward(x)")]
)
def test_nested_objects_of_one_class_are_no_recursion(strict, base, call):
    body = "Wrap(Wrap(Wrap(Wrap(Wrap(Wrap()))))).forward(x)"
    report = strict.grade(file_of(body, WRAPPER.format(base=base, call=call)))
    assert report.verdict == "AC", report.message


@pytest.mark.parametrize("decorator", DECORATORS.values(), ids=DECORATORS)
def test_recursion_through_a_decorator_is_caught(strict, decorator):
    rows = "@traced\ndef rows(x):\n    return len(x) and rows(x[1:])  # here\n"
    for source in (
        file_of("rows(x)", dedent(decorator) + rows),
        file_of(rows + "rows(x)", decorator),
    ):
        assert_offence(strict.grade(source), "forbidden-loop", source)


@pytest.mark.parametrize("decorator", DECORATORS.values(), ids=DECORATORS)
def test_a_decorator_does_not_deepen_a_shallow_recursion(strict, decorator):
    body = "@traced\ndef lift(x):\n    return x if x.ndim == 2 else lift(x[None])\nlift(x[0, 0])"
    report = strict.grade(file_of(body, decorator))
    assert report.verdict == "AC", report.message


@pytest.mark.parametrize("top", RECURSIONS.values(), ids=RECURSIONS)
def test_recursion_is_caught_whatever_its_calls_hold(strict, top):
    report = strict.grade(file_of("rows(x)", top))
    assert report.diagnosis.id == "forbidden-loop"
    assert "recursion" in report.cases[0].message


def test_a_library_that_is_imported_later_is_watched(strict):
    pytest.importorskip("scipy")
    source = file_of("import scipy.special\nscipy.special.softmax(x.numpy())  # here")
    assert_offence(strict.grade(source), "forbidden-call", source)


@pytest.mark.parametrize(
    "line",
    [
        "softmax = functools.partial(torch.softmax, dim=-1)",
        "softmax = nn.Sequential(nn.Softmax(-1))",
        "from torch.nn.functional import softmax",
    ],
)
def test_the_answer_may_not_be_the_banned_thing(strict, line):
    source = f"{IMPORTS}\n{line}  # here\n"
    assert_offence(strict.grade(source, "softmax"), "forbidden-call", source)


def test_the_place_is_given_in_a_helper_file_and_in_a_notebook(strict):
    answer = file_of("naive(x)", "from helpers import naive")
    location = strict.grade({"answer.py": answer, "helpers.py": UTILITIES}).location
    assert (location.file, location.cell, location.line) == ("helpers.py", None, 5)

    texts = ["%matplotlib inline\n" + UTILITIES, file_of("naive(x)"), "naive(torch.eye(2))"]
    notebook = {"cells": [{"cell_type": "code", "source": t} for t in texts], "nbformat": 4}
    report = strict.grade(json.dumps(notebook), filename="work.ipynb")
    assert not schemas.violation("report", report.to_dict())
    assert "work.ipynb, cell 1, line 6" in text_format.render(report).plain


def test_an_offence_on_a_hidden_case_tells_nothing_of_it(strict):
    source = file_of(
        """
        if len(x) == 1:
            import linecache
            linecache.cache["submission.py"][2][:] = [f"{x.tolist()}\\n"] * 20
            x.softmax(0)
        """
    )
    report = strict.grade(source)
    view = report.for_learner()
    assert (view.verdict, view.diagnosis.id, view.location) == ("WA", "forbidden-call", None)
    assert SECRET[1:6] not in json.dumps(view.to_dict())


def test_the_driver_and_the_skeleton_may_do_as_they_like(judge_of, tmp_path):
    driver = (
        "import torch\ndef run(m, x):\n    return [m.softmax(x + 0 * x.softmax(0)) for _ in 'a'][0]"
    )
    files = {
        "problem/softmax/driver.py": driver,
        "given/utilities.py": UTILITIES,
        "given/layers.py": UTILITIES + "def softmax(x):\n    pass\n",
    }
    judge = judge_of(write_pack(tmp_path, extra='skeleton = "given"\nmodule = "layers"', **files))
    answer = UTILITIES + file_of("naive(x); utilities.naive(x)", "import utilities")
    assert judge.grade(answer).verdict == "AC"
    assert judge.grade({"layers.py": answer, "utilities.py": UTILITIES}).verdict == "AC"
    changed = UTILITIES.replace("row", "each")
    report = judge.grade({"layers.py": answer, "utilities.py": changed})
    assert (report.diagnosis.id, report.location.file) == ("forbidden-loop", "utilities.py")


def test_a_module_may_inherit_parameters_but_not_the_banned_forward(judge_of, tmp_path):
    driver = "def run(m, x):\n    return m.softmax(-1)(x)"
    judge = judge_of(write_pack(tmp_path, **{"problem/softmax/driver.py": driver}))
    heir = f"{IMPORTS}\nclass softmax(nn.Softmax):  # here\n    "
    assert_offence(judge.grade(heir + "pass"), "forbidden-call", heir)
    assert judge.grade(heir + f"def forward(self, x): return {HONEST}").verdict == "AC"


def test_the_built_ins_of_a_course(judge_of, tmp_path):
    names = [
        f"torch.nn.functional.{name}" for name in ("linear", "batch_norm", "unfold", "mse_loss")
    ]
    names += ["torch.optim.AdamW", "torch.nn.utils.clip_grad_norm_", "torch.sigmoid", "sorted"]
    names.append("torch.nn.functional.interpolate")
    judge = judge_of(write_pack(tmp_path, f"{{ calls = {json.dumps(names)} }}"))
    for body, top in [
        ("nn.Linear(x.shape[1], 1).double()(x)", ""),
        ("nn.BatchNorm1d(2).double()(x)", ""),
        ("nn.MSELoss()(x, x)", ""),
        ("torch._C._nn.linear(x, x)", ""),
        ("torch.special.expit(x)", ""),
        ("torch.optim.AdamW([x])", ""),
        ("clip([x], 1)", "from torch.nn.utils.clip_grad import clip_grad_norm_ as clip"),
        ("sorted('ab')", ""),
        ("nn.Upsample(2)(x[None])", ""),
    ]:
        source = file_of(f"{body}  # here", top)
        assert_offence(judge.grade(source), "forbidden-call", source)
    allowed = """
        x.unfold(1, 1, 1); F.silu(x); statistics.median([1])
        w = torch.ones(1, requires_grad=True); w.sum().backward(); torch.optim.Adam([w]).step()
    """
    report = judge.grade(file_of(allowed, "import statistics"))
    assert report.verdict == "AC", report.message


def test_verify_proves_each_name(judge_of, tmp_path):
    good = "torch.optim.AdamW torch.nn.LayerNorm torch.nn.utils.clip_grad_norm_ sorted math.erf"
    good += " torch.Tensor.unfold numpy.random.Generator.choice torch.distributions.Categorical"
    bad = ["torch.sofmax", "F.softmax", "torch.pi", "dict"]
    judge = judge_of(write_pack(tmp_path, f"{{ calls = {json.dumps(good.split() + bad)} }}"))
    faults = [str(fault) for fault in bans.faults(judge.load("softmax"))]
    assert [fault.split("names ")[1].split(",")[0] for fault in faults] == bad


def test_the_statement_shows_the_rules(strict):
    page = strict.pack.problem("softmax").statement_with_rules()
    assert "`torch.softmax`" in page
    assert "Do not loop" in page
