"""Right code from another machine: one with a GPU, with other packages, or with float32 inputs."""

import io

import pytest
import torch
from support import RIGHT, WRONG, notebook, sgns

from grader.formats import html, text
from grader.model import schemas

ON_A_GPU = {
    "method": "W_in.cuda()",
    "to": "W_in.to('cuda:0', torch.float64).to(device='mps').to(0)",
    "device": "d = torch.device('cuda')\nassert W_in.to(d).device == d == torch.device('cuda', 0)",
    "factory": "torch.zeros(2, device='cuda') + W_in.new_ones(2, device='mps', pin_memory=True)",
    "module": "torch.nn.Linear(2, 2, device='cuda').cuda().to('mps')(torch.ones(2).cuda())",
    "type": "W_in.type('torch.cuda.DoubleTensor'), W_in.type(torch.cuda.DoubleTensor)",
    "constructor": "torch.cuda.FloatTensor([1.0])",
    "generator": "g = torch.Generator(device='cuda').manual_seed(1)\n"
    "assert isinstance(g, torch.Generator)\ntorch.rand(2, generator=g, device='cuda')",
    "synchronize": "torch.cuda.synchronize(), torch.mps.synchronize(), torch.cuda.empty_cache()",
    "mps-synchronize": "torch.mps.synchronize()",
    "set-device": "torch.cuda.set_device(0)\nW_in.to(torch.cuda.current_device())",
    "default-device": "torch.set_default_device('cuda')\ntorch.ones(1)",
    "context": "with torch.device('cuda'): torch.ones(1)",
    "device-context": "with torch.cuda.device(0): torch.ones(1).cuda()",
    "pinned": "W_in.pin_memory()",
    "checkpoint": "torch.save(W_in, 'w.pt')\ntorch.load('w.pt', map_location='cuda')",
    "thread": "from concurrent.futures import ThreadPoolExecutor as Pool\n"
    "with Pool(1) as pool: pool.submit(lambda: W_in.cuda()).result()",
    "backward": "class Same(torch.autograd.Function):\n"
    "    forward = staticmethod(lambda _, x: x.clone())\n"
    "    backward = staticmethod(lambda _, g: g.cuda())\n"
    "Same.apply(torch.ones((), requires_grad=True)).backward()",
}


@pytest.mark.parametrize("name", ON_A_GPU)
def test_code_for_a_gpu_runs_on_the_cpu(judge, name):
    report = judge.grade(sgns(f"{ON_A_GPU[name]}\nreturn right(*args)"), examples=True)
    assert (report.verdict, report.adjustments) == ("AC", ("cpu",)), report.message


def test_the_report_says_so(judge):
    view = judge.grade(sgns("return right(W_in.cuda(), *args[1:])")).for_learner()
    assert view.verdict == "AC" and not schemas.violation("report", view.to_dict())
    for shown in (text.render(view).plain, html.render(view), str(view.to_dict())):
        assert "run on the CPU" in shown


def test_set_up_on_a_gpu_counts_wherever_it_lies(judge):
    saved = io.BytesIO()
    torch.save(torch.ones(()), saved, _use_new_zipfile_serialization=False)
    from_a_gpu = saved.getvalue().replace(b"X\x03\x00\x00\x00cpu", b"X\x04\x00\x00\x00cuda")
    set_up, answer = "import torch\nONE = torch.ones(()).cuda()\n", RIGHT.replace("- 1", "- ONE")
    for work in (
        set_up + answer,
        notebook(set_up, answer),
        {"a.py": f"from b import ONE\n{answer}", "b.py": set_up},
        {"a.py": f"import torch\nONE = torch.load('one.pt')\n{answer}", "one.pt": from_a_gpu},
    ):
        report = judge.grade(work)
        assert (report.verdict, report.adjustments, report.skipped) == ("AC", ("cpu",), ())


@pytest.mark.parametrize(
    "top",
    [
        "device = 'cuda' if torch.cuda.is_available() else 'cpu'",
        "try:\n    torch.ones(1).cuda()\nexcept Exception:\n    pass",
        "demo = torch.ones(1).cuda()",
    ],
)
def test_other_code_does_not_pay(judge, top):
    unadjusted = "assert not torch._C._len_torch_function_stack()\nreturn right(*args)"
    report = judge.grade(sgns(unadjusted, top))
    assert (report.verdict, report.adjustments) == ("AC", ())


def test_a_wrong_file_for_a_gpu_gets_its_mistake_and_its_line(judge):
    on_a_gpu = WRONG.replace("W_in[center_id]", "W_in[center_id].cuda()", 1)
    report, plain = (judge.grade(each, locate=True) for each in (on_a_gpu, WRONG))
    assert report.adjustments == ("cpu",)
    assert (report.diagnosis, report.location.line) == (plain.diagnosis, plain.location.line)


def test_a_ban_holds_on_the_cpu_too(judge):
    report = judge.grade("def softmax(x, dim=-1):\n    return x.cuda().softmax(dim)")
    assert (report.diagnosis.id, report.location.line) == ("forbidden-call", 2)


ROPE = """
import einops, torch
def apply_rope(x, positions, base=10000.0):
    half = x.shape[-1] // 2
    angles = torch.outer(positions.float(), base ** -(torch.arange(half).float() / half))
    cos, sin = angles.cos(), SIGN * angles.sin()
    turns = torch.stack([torch.stack([cos, -sin], -1), torch.stack([sin, cos], -1)], -2)
    whole = torch.stack([torch.block_diag(*each) for each in turns])
    pairs = x.unflatten(-1, (half, 2))
    return PRODUCT
"""
PRODUCTS = [
    "(turns @ pairs[..., None]).flatten(-3)",
    "torch.einsum('tij,...tj->...ti', whole, x)",
    "einops.einsum(turns, pairs, 't h i j, ... t h j -> ... t h i').flatten(-2)",
    "torch.stack([torch.nn.functional.linear(x[..., t, :], m) for t, m in enumerate(whole)], -2)",
    "torch.bmm(x.reshape(-1, *x.shape[-2:]).transpose(0, 1), whole.mT)"
    ".transpose(0, 1).reshape_as(x)",
    "torch.matmul(whole.cuda(), x[..., None])[..., 0]",
]


@pytest.mark.parametrize("product", PRODUCTS)
def test_a_float32_table_passes_in_a_product_where_the_problem_allows(judge, product):
    source = ROPE.replace("PRODUCT", product)
    report = judge.grade(source.replace("SIGN", "1"))
    assert report.verdict == "AC" and "mixed-precision" in report.adjustments, report.message
    assert judge.grade(source.replace("SIGN", "-1"), examples=True).verdict == "WA"


def test_elsewhere_torchs_refusal_stands(judge):
    report = judge.grade(sgns("torch.eye(len(W_in)) @ W_in\nreturn right(*args)"))
    assert (report.verdict, report.adjustments) == ("RTE", ())


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("from absent import T\ndef f(x: T['n']) -> T: return x", "f(1)"),
        ("import absent\nPair = tuple[absent.T, int]\ndef f(x: Pair): return x", "f(1)"),
        ("from absent import *\nclass A:\n    x: T = 1\n    def f(self, y: T): ...", "A().f(A.x)"),
        ("import absent as a", "def inner(x: a.T): ...\ny: a.T = 1"),
        ("import absent, math", "math.pi"),
        ("from math import absent, pi", "pi"),
        ("n = [1]; n += [2]; absent; n += [3]\n@absent\ndef f(): ...", "assert n == [1, 2, 3]"),
    ],
)
def test_a_missing_package_costs_only_what_really_uses_it(judge, top, body):
    source = sgns(f"{body}\nreturn right(*args)", top)
    imported = {
        "a.py": "from b import step as sgns_sgd_step",
        "b.py": source.replace("sgns_sgd_", ""),
    }
    for work in (source, notebook(source), imported):
        report = judge.grade(work, examples=True)
        assert report.verdict == "AC", report.message


def test_an_import_within_the_answer_goes_past_what_is_missing_and_explains_the_rest(judge):
    files = {"pkg/__init__.py": "import absent", "pkg/core.py": "import gone\nf = lambda: gone.x"}
    answer = "from pkg.core import f\nUSE\nreturn right(*args)"
    assert judge.grade(files | {"a.py": sgns(answer.replace("USE", "f"))}).verdict == "AC"
    report = judge.grade(files | {"a.py": sgns(answer.replace("USE", "f()"))})
    assert "gone depends on pkg/core.py, line 1, which failed" in report.message
