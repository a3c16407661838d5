"""The Optimisers track's references against torch's own, and all of them training a network."""

import copy
import json
import math
import runpy

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from support import ROOT, reference
from torch import nn
from torch.optim import lr_scheduler


def stored(slug):
    """Each case's name, input and answer. `grade verify` holds the reference to those answers."""
    cases = json.loads((ROOT / "testcases" / slug / "cases.json").read_text("utf-8"))["cases"]
    assert cases
    return [(case["name"], case["input"], case["expected"]) for case in cases]


def tensor(values):
    return None if values is None else torch.tensor(values, dtype=torch.float64)


def with_grad(values, grad):
    param = nn.Parameter(tensor(values))
    param.grad = tensor(grad)
    return param


def assert_close(name, actual, expected, rtol=1e-10, atol=1e-10):
    torch.testing.assert_close(
        actual, tensor(expected), rtol=rtol, atol=atol, msg=lambda text: f"{name}: {text}"
    )


def test_momentum_is_torch_s_sgd():
    for name, given, expected in stored("momentum"):
        p, momentum = with_grad(given["param"], given["grad"]), given["momentum"]
        # At exactly 0, torch keeps no velocity and refuses nesterov.
        sgd = torch.optim.SGD(
            [p], given["lr"], momentum or 1e-300, nesterov=given.get("nesterov", False)
        )
        sgd.state[p]["momentum_buffer"] = tensor(given["velocity"])
        sgd.step()
        assert_close(name, p.data, expected["param"])
        assert_close(name, sgd.state[p]["momentum_buffer"], expected["velocity"])


def test_rmsprop_is_torch_s_with_the_same_defaults():
    for name, given, expected in stored("rmsprop"):
        p = with_grad(given.pop("param"), given.pop("grad"))
        state = {"step": tensor(0), "square_avg": tensor(given.pop("square_avg"))}
        rmsprop = torch.optim.RMSprop([p], **given)
        rmsprop.state[p] = state
        rmsprop.step()
        assert_close(name, p.data, expected["param"])
        assert_close(name, state["square_avg"], expected["square_avg"])


def test_adam_is_torch_s():
    for name, given, expected in stored("adam"):
        p = with_grad(given.pop("param"), given.pop("grad"))
        m, v, before = tensor(given.pop("m")), tensor(given.pop("v")), tensor(given.pop("t") - 1)
        betas = given.pop("beta1", 0.9), given.pop("beta2", 0.999)
        adam = torch.optim.Adam([p], betas=betas, **given)
        adam.state[p] = {"step": before, "exp_avg": m, "exp_avg_sq": v}
        adam.step()
        for key, actual in {"param": p.data, "m": m, "v": v}.items():
            assert_close(name, actual, expected[key])


def test_adamw_is_torch_s_under_torch_s_scheduler():
    for name, given, expected in stored("adamw"):
        params = [nn.Parameter(tensor(values)) for values in given["params"]]
        groups = [g | {"params": [params[i] for i in g["params"]]} for g in given.get("groups", [])]
        adamw = torch.optim.AdamW(groups or params, **given["settings"])
        factors = dict(enumerate(given.get("schedule", [])))
        scheduler = lr_scheduler.LambdaLR(adamw, lambda step, known=factors: known.get(step, 1))
        for grads, after in zip(given["grads"], expected, strict=True):
            for _ in range(given.get("repeats", 1)):
                for p, grad in zip(params, grads, strict=True):
                    p.grad = tensor(grad)
                for p, curvature in zip(params, given.get("curvature", []), strict=False):
                    (tensor(curvature) * p**2 / 2).sum().backward()
                adamw.step()
            scheduler.step()
            for p, values in zip(params, after, strict=True):
                assert_close(name, p.data, values)


def test_clipping_is_torch_s():
    for name, given, expected in stored("clip-gradients"):
        params = list(map(with_grad, given["params"], given["grads"]))
        nn.utils.clip_grad_norm_(params, given["max_norm"])
        # At the limit itself torch's factor is a hair under 1, which the statement allows.
        rtol = 1e-7 if name == "at-the-limit" else 1e-12
        for p, grad in zip(params, expected["grads"], strict=True):
            assert_close(name, p.grad, grad, rtol, atol=0)
        assert expected["params"] == given["params"], name


def test_the_schedule_is_a_ramp_and_then_torch_s_cosine_annealing():
    short = [case for case in stored("cosine-schedule") if case[1]["total_steps"] <= 100]
    assert len(short) > 20
    for name, given, expected in short:
        high, warmup, total = given["max_lr"], given["warmup_steps"], given["total_steps"]
        sgd = torch.optim.SGD([nn.Parameter(tensor(0))], lr=high)
        annealing = lr_scheduler.CosineAnnealingLR(sgd, total - warmup, given["min_lr"])
        rates = np.linspace(0, high, warmup, endpoint=False).tolist()
        while len(rates) <= total:
            rates += annealing.get_last_lr()
            sgd.step()
            annealing.step()
        actual = tensor([rates[min(step, total)] for step in given["steps"]])
        assert_close(name, actual, expected, atol=1e-15)


def test_accumulation_is_a_step_on_one_large_batch():
    for name, given, expected in stored("accumulation"):
        weight, bias = (nn.Parameter(tensor(given[key])) for key in ("weight", "bias"))
        sgd = torch.optim.SGD([weight, bias], given["lr"], given.get("momentum", 0))
        loss_fn = {"mse": F.mse_loss, "cross_entropy": F.cross_entropy}[given.get("loss", "mse")]
        for _ in range(given.get("calls", 1)):
            sgd.zero_grad()
            loss_fn(F.linear(tensor(given["X"]), weight, bias), tensor(given["Y"])).backward()
            sgd.step()
        assert_close(name, weight.data, expected["weight"])
        assert_close(name, bias.data, expected["bias"])
        assert expected["fits_in_memory"], name


def quadrants(rows):
    """Points labelled by whether their two signs agree. No straight line separates them."""
    x = torch.randn(rows, 2, dtype=torch.float64)
    return x, (x.prod(dim=1) > 0).long()


def network():
    return nn.Sequential(nn.Linear(2, 16), nn.Tanh(), nn.Linear(16, 2)).double()


def accuracy_on_new_points(model):
    x, y = quadrants(500)
    return (model(x).argmax(dim=1) == y).double().mean()


def test_a_network_learns_with_adamw_clipping_the_schedule_and_accumulation():
    clip = reference("clip-gradients", "clip_grad_norm")
    schedule = reference("cosine-schedule", "cosine_schedule")
    accumulated_step = reference("accumulation", "accumulated_step")
    (x, y), model, limit = quadrants(200), network(), 0.1
    twin = copy.deepcopy(model)  # trained by torch's own parts, on one batch
    ours = reference("adamw", "AdamW")(model.parameters())
    ours.register_step_pre_hook(lambda *_: clip(model.parameters(), limit))
    theirs = torch.optim.AdamW(twin.parameters())
    batches = list(zip(x.split(90), y.split(90), strict=True))

    assert accuracy_on_new_points(model) < 0.7
    norms = []
    for step in range(80):
        ours.param_groups[0]["lr"] = theirs.param_groups[0]["lr"] = schedule(step, 0.1, 0.01, 8, 80)
        accumulated_step(model, ours, F.cross_entropy, batches)
        theirs.zero_grad()
        F.cross_entropy(twin(x), y).backward()
        norms.append(nn.utils.clip_grad_norm_(twin.parameters(), limit))
        theirs.step()
    assert min(norms) < limit < max(norms)
    assert accuracy_on_new_points(model) > 0.93
    torch.testing.assert_close(model.state_dict(), twin.state_dict(), rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize(
    ("slug", "states", "settings"),
    [
        ("momentum", 1, lambda t: (0.3, 0.9, True)),
        ("rmsprop", 1, lambda t: (0.03, 0.9)),
        ("adam", 2, lambda t: (t, 0.1)),
    ],
)
def test_a_network_learns_with_each_single_step(slug, states, settings):
    step = reference(slug, f"{slug}_step")
    (x, y), model = quadrants(200), network()
    kept = {p: [torch.zeros_like(p)] * states for p in model.parameters()}
    for t in range(1, 101):
        grads = torch.autograd.grad(F.cross_entropy(model(x), y), list(kept))
        for p, grad in zip(kept, grads, strict=True):
            p.data, *kept[p] = step(p.data, grad, *kept[p], *settings(t))
    assert accuracy_on_new_points(model) > 0.9


def drawn(slug, function, label, arguments):
    """The named series of a scene, with the reference's result standing for the learner's too."""
    picture = runpy.run_path(str(ROOT / "problem" / slug / "picture.py"))
    run = runpy.run_path(str(ROOT / "problem" / slug / "driver.py"))["run"]
    answer = type("Answer", (), {function: staticmethod(reference(slug, function))})
    scene = picture["scenes"]()[label]
    result = run(answer, *arguments(scene).values())
    series = picture["draw"](arguments(scene), result, result)["series"]
    named = {each["name"]: each["data"] for each in series if "name" in each}
    assert named["Your code"] == named["Expected"]
    return named["Expected"]


def test_the_pictured_path_ends_at_the_lowest_point_unless_it_decays():
    def arguments(scene):
        return {
            "params": list(tensor(scene["params"])),
            "grads": [list(row) for row in tensor(scene["grads"])],
            "settings": scene["settings"],
            "groups": None,
            "schedule": None,
            "curvature": list(tensor(scene["curvature"])),
        }

    free, decayed = (drawn("adamw", "AdamW", label, arguments) for label in ("0.00", "0.50"))
    assert free[0] == [-1.5, -0.8]
    assert math.dist(free[-1], (2, 1)) < 0.05
    assert math.hypot(*decayed[-1]) < math.hypot(2, 1) - 0.4


def test_the_pictured_schedule_peaks_where_the_warm_up_ends():
    def arguments(scene):
        return {k: scene[k] for k in ("steps", "max_lr", "min_lr", "warmup_steps", "total_steps")}

    points = drawn("cosine-schedule", "cosine_schedule", "15", arguments)
    assert max(points, key=lambda point: point[1]) == (15, 1)
    assert points[-1] == (60, 0.2)
