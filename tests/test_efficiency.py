"""The Efficiency track's references against independent code, and together as a small model."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from scipy.signal import lfilter
from support import normal, reference
from torch.testing import assert_close

sliding_window_attention = reference("sliding-window", "sliding_window_attention")
linear_attention = reference("linear-attention", "linear_attention")
selective_scan = reference("selective-scan", "selective_scan")
MixtureOfExperts = reference("moe", "MixtureOfExperts")
quantize_int8 = reference("int8", "quantize_int8")

EXACT = {"atol": 1e-12, "rtol": 1e-12}


@pytest.mark.parametrize("window", [1, 3, 6, 50])
def test_a_sliding_window_is_torch_s_attention_over_the_latest_keys(window):
    Q, K, V = normal(2, 6, 4), normal(2, 6, 4), normal(2, 6, 3)
    out = sliding_window_attention(Q, K, V, window)
    for i in range(6):
        keys, values = (each[:, : i + 1][:, -window:] for each in (K, V))
        assert_close(out[:, [i]], F.scaled_dot_product_attention(Q[:, [i]], keys, values), **EXACT)


def test_linear_attention_is_torch_s_causal_attention_on_the_logarithms_of_its_weights():
    Q, K, V = normal(2, 6, 4), normal(2, 6, 4), normal(2, 6, 3)
    q, k = (torch.where(each > 0, each + 1, each.exp()) for each in (Q, K))
    bias = (q @ k.mT).tril().log()
    expected = F.scaled_dot_product_attention(0 * Q, K, V, attn_mask=bias)
    assert_close(linear_attention(Q, K, V), expected, **EXACT)


def test_a_scan_that_selects_nothing_is_a_bank_of_scipy_s_filters():
    x, steps, A, B, C = normal(9, 2), normal(2).abs(), -normal(2, 3).exp(), normal(3), normal(3)
    y = selective_scan(x[None], steps.expand(1, 9, 2), A, B.expand(1, 9, 3), C.expand(1, 9, 3))
    for d, step in enumerate(steps.tolist()):
        states = [lfilter([step], [1, -np.exp(step * rate)], x[:, d]) for rate in A[d].tolist()]
        assert_close(y[0, :, d], (B * C) @ torch.tensor(np.array(states)), **EXACT)


def test_a_scan_without_decay_makes_both_sums_of_linear_attention():
    Q, K, V = normal(3, 2, 7, 4)
    x = F.pad(V, (0, 1), value=1)
    sums = selective_scan(x, torch.ones_like(x), x.new_zeros(5, 4), F.elu(K) + 1, F.elu(Q) + 1)
    assert_close(sums[..., :-1] / sums[..., -1:], linear_attention(Q, K, V), **EXACT)


@pytest.mark.parametrize("top_k", [1, 2, 4])
def test_a_mixture_is_the_weighted_mean_of_each_token_s_best_experts(top_k):
    layer, x = MixtureOfExperts(3, 5, 4, top_k).double(), normal(6, 3)
    for token, out in zip(x, layer(x), strict=True):
        odds = layer.router(token).exp().tolist()
        best = sorted(range(4), key=odds.__getitem__)[-top_k:]
        total = sum(odds[e] * layer.experts[e](token) for e in best)
        assert_close(out, total / sum(odds[e] for e in best), **EXACT)


def test_int8_restores_what_torch_s_fake_quantisation_does():
    w = torch.cat([normal(4, 9) * 10 ** normal(4, 1), torch.zeros(1, 9)])
    q, scale = quantize_int8(w)
    zeros = torch.zeros(5, dtype=torch.int32)
    expected = torch.fake_quantize_per_channel_affine(w.float(), scale.float(), zeros, 0, -127, 127)
    assert_close((q * scale[:, None]).float(), expected)
    assert q.abs().amax(1).tolist() == [127, 127, 127, 127, 0]
    assert scale[-1] == 1


def test_a_hybrid_model_is_causal_and_survives_quantisation():
    mixture, A = MixtureOfExperts(8, 16, 4, 2).double(), -normal(8, 8).exp()
    projections = normal(3, 1, 8, 8) / 8

    def model(x):
        x = x + sliding_window_attention(*(x @ projections), 3)
        x = x + linear_attention(*(x @ projections))
        steps, B, C = x @ projections
        x = x + selective_scan(x, F.softplus(steps), A, B, C)
        return x + mixture(x)

    x = normal(2, 10, 8)
    out = model(x)
    assert_close(model(x[:, :6]), out[:, :6], **EXACT)

    for weight in mixture.experts.parameters():
        if weight.ndim == 2:
            q, scale = quantize_int8(weight.data)
            weight.data = q * scale[:, None]
    assert 0 < (model(x) - out).norm() < 0.005 * out.norm()
