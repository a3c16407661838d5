"""The line that the trace of values gives, and the line of an error."""

import json

import jsonschema
import pytest
from classifier import FEATURES, PACK, SOLVED
from support import ROOT, notebook, write

from grader.formats import text
from grader.locating import faulty_line

ADAM = """\
def adam_step(param, grad, m, v, t, lr=1e-3, beta1=0.9, beta2=0.999, eps=1e-8):
    first = beta1 * m + (1 - beta1) * grad
    second = beta2 * v + grad.abs()
    move = lr * first / (second + eps) * t
    return param - move, first, second
"""
SOFTMAX = """\
import torch

def softmax(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    top = x.amax(dim, keepdim=True)
    powers = (x - top).exp()
    return powers / powers.sum(dim, keepdim=True)
"""


@pytest.fixture
def traced(judge, monkeypatch):
    """Grades with no search for an edit, and gives the location."""
    monkeypatch.setattr(faulty_line, "proved_edit", lambda *_: None)

    def locate(source, slug=None, **options):
        report = judge.grade(source, slug, locate=True, **options)
        assert not report.detail
        return report.location

    return locate


def test_a_file_with_several_faults_is_shown_its_first_wrong_value(judge):
    report = judge.grade(ADAM, locate=True)
    location = report.for_learner().location
    assert (location.basis, location.line, location.edit) == ("value", 3, ())
    shown = text.render_location(report).plain
    assert "first matches a step of a right solution, and second is the first" in " ".join(
        shown.split()
    )
    assert "yours" in shown and "expected" in shown and "--fix" not in shown
    assert "   (case " in shown
    schema = json.loads((ROOT / "grader/model/schemas/report.json").read_text())
    jsonschema.validate(report.to_dict(), schema)


def test_an_expected_value_is_shown_only_for_an_output(traced):
    location = traced(SOFTMAX.replace("(x - top).exp()", "(x - top).sinh() + 2"))
    assert location.line == 5 and "expected" not in location.message


def test_an_annotated_function_gets_a_proved_edit(judge):
    location = judge.grade(SOFTMAX.replace(".sum(dim,", ".sum(0,"), locate=True).location
    assert (location.basis, location.line) == ("edit", 6)


def test_an_honest_step_that_no_solution_takes_is_not_blamed(traced):
    source = SOFTMAX.replace("keepdim=True)\n    powers", "keepdim=True) + 0.37\n    powers")
    assert traced(source.replace(".sum(dim,", ".sum(-1,")).line == 6


def test_values_are_followed_through_a_cache_a_helper_and_a_change_in_place(traced):
    source = """\
import numpy as np

def total(rows):
    return rows.sum(axis=0)

def affine_forward(x, w, b):
    rows = x.reshape(len(x), -1).copy()
    out = rows @ w + b
    rows *= np.pi
    return out, {"rows": rows, "w": w, "shape": x.shape}

def affine_backward(dout, cache):
    dx = (dout @ cache["w"].T).reshape(cache["shape"])
    return dx, cache["rows"].T @ dout, total(dout)
"""
    assert traced(source).line == 9
    location = traced(notebook("x = 1", source), filename="a.ipynb")
    assert (location.cell, location.line) == (2, 9)


def test_a_missing_step_is_blamed_on_the_line_that_returns(traced):
    location = traced(SOFTMAX.replace("powers / powers.sum(dim, keepdim=True)", "powers * 1"))
    assert location.line == 6 and "step may be missing" in location.message


def test_an_extra_axis_is_blamed_where_it_arises(judge):
    source = SOFTMAX.replace("keepdim=True)\n    powers", "keepdim=True)[None]\n    powers")
    source = source.replace(".sum(dim,", ".sum(dim % x.ndim + 1,")
    assert judge.grade(source, locate=True).location.line == 4


def test_a_float_size_is_blamed_where_it_is_made(traced):
    source = SOFTMAX.replace("    top =", "    size = x.numel() / 1\n    range(size)\n    top =")
    location = traced(source)
    assert (location.basis, location.line) == ("value", 4)


def test_a_result_that_the_driver_refuses_is_blamed_on_its_return(traced):
    source = (ROOT / "solutions/affine/reference.py").read_text().rstrip() + "[:2]\n"
    source = source.rpartition("return ")[0] + "return dout, dout\n"
    assert traced(source, "affine").line == source.count("\n")


def test_a_renamed_module_is_searched_as_it_was_graded(judge_of):
    files = {path: text for path, text in SOLVED.items() if path != "tinynet/features.py"}
    files["tinynet/alee_features.py"] = FEATURES.replace("x - mean", "x + mean")
    report = judge_of(PACK).grade(files, "class-scores", locate=True)
    assert (report.location.file, report.location.line) == ("tinynet/alee_features.py", 8)


@pytest.mark.parametrize(
    ("old", "new", "verdict", "line"),
    [
        ("(x - top).exp()", "x.nothing", "RTE", 5),
        ("(x - top).exp()", "(x - top).exp(]", "CE", 5),
        ("top = x.amax(dim, keepdim=True)", "while True: pass", "TLE", 4),
    ],
)
def test_an_error_has_a_location_without_any_search(judge_of, old, new, verdict, line):
    report = judge_of(time_limit=0.3).grade(SOFTMAX.replace(old, new), filename="a.py")
    found = report.for_learner().to_dict()["location"]
    assert report.verdict == verdict
    assert (found["file"], found["line"], found["basis"]) == ("a.py", line, "error")


def test_an_error_on_a_hidden_case_has_no_location(judge):
    largest = max(c.input_size for c in judge.suite("softmax").cases if not c.hidden)
    source = SOFTMAX.replace("    top =", f"    assert x.numel() <= {largest}\n    top =")
    report = judge.grade(source, locate=True)
    assert report.verdict == "RTE" and report.location is None


@pytest.mark.slow
def test_the_command_and_a_students_page_show_a_traced_line(run, tmp_path):
    write(tmp_path, {"in/ann.py": ADAM})
    said = run("in/ann.py", "--fix", status=1)
    assert "Start here." in said and "No small change was found" in said
    run("class", "in", "--problem", "adam", "--output", "out", "--locate")
    assert "Start here." in (tmp_path / "out/feedback/ann.html").read_text()


@pytest.mark.parametrize(
    "powers",
    ["2 + same(x - top).tanh()", "torch.vmap(same)((x - top).tanh()[None])[0] + 2"],
)
def test_a_right_helper_neither_is_blamed_nor_excuses_its_caller(traced, powers):
    source = SOFTMAX.replace("(x - top).exp()", powers) + "def same(x):\n    return x.clone()\n"
    assert traced(source.replace("    return powers", "    print(powers); return powers")).line == 5


def test_a_wrong_output_is_never_called_right(traced):
    location = traced(
        ADAM.replace("beta1 * m + (1 - beta1) * grad", "-beta1 * m - (1 - beta1) * grad")
    )
    assert location.line == 2 and "first is right" not in location.message


def test_an_exception_in_a_helper_keeps_its_own_line(traced):
    source = "def scaled(x):\n    raise KeyError\n" + SOFTMAX.replace("powers / p", "scaled(x) / p")
    assert traced(source).line == 2


@pytest.mark.parametrize("forged", ['"values": [[0, "", None, "", None, []]]', '"reading": 1'])
def test_a_forged_trace_costs_only_the_lead(judge, forged):
    forgery = f"""
    import builtins
    if recorder := getattr(builtins, "_tensorgrade_values_", None):
        recorder.reply = lambda: (type(recorder).reply(recorder)[0] | {{{forged}}}, [])
    top ="""
    source = SOFTMAX.replace("\n    top =", forgery).replace(".sum(dim,", ".sum(0,")
    report = judge.grade(source, locate=True)
    assert report.location.basis == "edit" and not report.detail


def test_a_gradient_of_zeros_is_not_taken_for_an_accumulator(traced):
    source = """\
import torch
from torch import nn

class MixtureOfExperts(nn.Module):
    def __init__(self, d_model, d_ff, num_experts, top_k):
        super().__init__()
        self.k = top_k
        self.router = nn.Linear(d_model, num_experts)
        self.experts = nn.ModuleList(
            nn.Sequential(nn.Linear(d_model, d_ff), nn.ReLU(), nn.Linear(d_ff, d_model))
            for _ in range(num_experts)
        )

    def forward(self, x):
        tokens = x.reshape(-1, x.shape[-1])
        scores, chosen = self.router(tokens).topk(self.k)
        gates = scores.softmax(-1)
        out = torch.zeros_like(tokens)
        for t in range(len(tokens)):
            for j in range(self.k):
                out[t] += gates[t, j] * self.experts[j](tokens[t])
        return out.view_as(x)
"""
    assert traced(source).line == 21
