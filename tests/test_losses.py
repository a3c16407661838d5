"""The Losses track's references against torch's built-ins, and together in training."""

import math

import pytest
import torch
import torch.nn.functional as F
from support import reference
from torch.testing import assert_close

gelu = reference("gelu", "gelu")
huber_loss = reference("huber", "huber_loss")
smoothed_cross_entropy = reference("label-smoothing", "smoothed_cross_entropy")
focal_loss = reference("focal", "focal_loss")
distillation_loss = reference("distillation", "distillation_loss")
triplet_loss = reference("triplet", "triplet_loss")
info_nce = reference("info-nce", "info_nce")

EXACT = {"atol": 1e-11, "rtol": 1e-11}


def normal(*shape):
    return torch.randn(shape, dtype=torch.float64, requires_grad=True)


def assert_same(ours, theirs, *inputs):
    """Compare two results, and their gradients with respect to the inputs."""
    assert_close(ours, theirs, **EXACT)
    gradients = [torch.autograd.grad(each.sum(), inputs) for each in (ours, theirs)]
    assert_close(*gradients, **EXACT)


@pytest.mark.parametrize("form", ["none", "tanh"])
def test_gelu_is_torch_s(form):
    x = 3 * normal(4, 5, 6)
    assert_same(gelu(x, form == "tanh"), F.gelu(x, approximate=form), x)


@pytest.mark.parametrize("delta", [0.3, 1.0, 2.5])
def test_huber_is_torch_s(delta):
    pred, target = 2 * normal(6, 5), normal(6, 5).detach()
    assert_same(huber_loss(pred, target, delta), F.huber_loss(pred, target, delta=delta), pred)


@pytest.mark.parametrize("smoothing", [0.0, 0.1, 1.0])
def test_label_smoothing_is_torch_s(smoothing):
    logits, targets = 5 * normal(7, 4), torch.randint(4, (7,))
    theirs = F.cross_entropy(logits, targets, label_smoothing=smoothing)
    assert_same(smoothed_cross_entropy(logits, targets, smoothing), theirs, logits)


@pytest.mark.parametrize(("alpha", "gamma"), [(0.25, 2.0), (0.5, 0.0), (0.9, 0.5)])
def test_focal_is_a_weighted_binary_cross_entropy(alpha, gamma):
    logits, targets = 2 * normal(5, 6), torch.randint(2, (5, 6)).double()
    weight = targets.new_tensor([1 - alpha, alpha])[targets.long()]
    entropies = F.binary_cross_entropy_with_logits(logits, targets, weight, reduction="none")
    theirs = (entropies * (targets - logits.sigmoid()).abs() ** gamma).mean()
    assert_same(focal_loss(logits, targets, alpha, gamma), theirs, logits)


@pytest.mark.parametrize("T", [0.5, 2.0, 20.0])
def test_distillation_is_the_divergence_of_torch_s_categoricals(T):
    student, teacher = 3 * normal(5, 4), 3 * normal(5, 4).detach()
    p, q = (torch.distributions.Categorical(logits=each / T) for each in (teacher, student))
    theirs = T**2 * torch.distributions.kl_divergence(p, q).mean()
    assert_same(distillation_loss(student, teacher, T), theirs, student)


@pytest.mark.parametrize("margin", [0.2, 1.0, 10.0])
def test_triplet_is_torch_s_without_its_epsilon(margin):
    vectors = [normal(9, 4) for _ in range(3)]
    theirs = F.triplet_margin_loss(*vectors, margin=margin, eps=0)
    assert_same(triplet_loss(*vectors, margin), theirs, *vectors)


@pytest.mark.parametrize("T", [0.01, 0.1, 3.0])
def test_info_nce_is_the_cross_entropy_of_torch_s_cosines(T):
    queries, keys = normal(5, 3), normal(5, 3)
    scores = F.cosine_similarity(queries[:, None], keys[None], dim=2) / T
    theirs = F.cross_entropy(scores, torch.arange(5))
    assert_same(info_nce(queries, keys, T), theirs, queries, keys)


def network(*widths):
    """Return a perceptron with one hidden layer and GELU, as a function, and its weights."""
    weights = [normal(*widths[:2]), normal(*widths[1:])]
    return lambda x: gelu(x @ weights[0]) @ weights[1] / math.sqrt(widths[1]), weights


def descend(loss, weights, rate, steps=80):
    for _ in range(steps):
        gradients = torch.autograd.grad(loss(), weights)
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.data -= rate * gradient


def test_a_student_learns_a_smoothed_teacher_s_doubt_without_the_labels():
    labels = torch.arange(30) % 3
    x = 2 * F.one_hot(labels) + 0.1 * normal(30, 3).detach()
    teacher, weights = network(3, 32, 3)
    descend(lambda: smoothed_cross_entropy(teacher(x), labels, 0.3), weights, 1.0)
    logits = teacher(x).detach()
    student, weights = network(3, 16, 3)
    descend(lambda: distillation_loss(student(x), logits), weights, 1.0)
    for model in (teacher, student):
        confidence = model(x).softmax(1)[torch.arange(30), labels]
        assert confidence.mean().item() == pytest.approx(1 - 0.3 + 0.3 / 3, abs=0.03)


def test_contrastive_training_meets_the_triplet_margin():
    x = normal(8, 6).detach()
    other_view = x.roll(1, 1)
    (encode_query, first), (encode_key, second) = network(6, 16, 8), network(6, 16, 8)

    def shortfall():
        queries, keys = F.normalize(encode_query(x)), F.normalize(encode_key(other_view))
        return triplet_loss(queries, keys, keys.roll(1, 0), 0.2)

    assert shortfall() > 0.05
    descend(lambda: info_nce(encode_query(x), encode_key(other_view), 0.2), first + second, 2.0)
    assert shortfall() == 0
