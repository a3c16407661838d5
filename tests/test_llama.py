"""The Llama track's references against torch's built-ins, and together as a cached decoder."""

import math

import pytest
import torch
import torch.nn.functional as F
from support import ROOT, normal, reference
from torch import nn
from torch.testing import assert_close

RMSNorm = reference("rms-norm", "RMSNorm")
SwiGLU = reference("swiglu", "SwiGLU")
apply_rope = reference("rope", "apply_rope")
GroupedQueryAttention = reference("grouped-query-attention", "GroupedQueryAttention")
cached_attention = reference("kv-cache", "cached_attention")
tiled_attention = reference("tiled-attention", "tiled_attention")

EXACT = {"atol": 1e-12, "rtol": 1e-12}


@pytest.mark.parametrize("scale", [0, 1e-4, 1, 1e9])
def test_rms_norm_is_torch_s(scale):
    layer, x = RMSNorm(5).double(), scale * normal(2, 3, 5)
    nn.init.normal_(layer.weight)
    assert_close(layer(x), F.rms_norm(x, [5], layer.weight, 1e-5), **EXACT)


def test_swiglu_is_torch_s_glu_times_the_gate():
    layer, x = SwiGLU(3, 7).double(), 5 * normal(2, 4, 3)
    both = x @ torch.cat([layer.W_up.weight, layer.W_gate.weight]).T
    assert_close(layer(x), (F.glu(both) * both[..., 7:]) @ layer.W_down.weight.T, **EXACT)


def test_rope_is_the_exponential_of_a_skew_matrix():
    x, positions = normal(2, 4, 6), torch.tensor([63, 0, 7, 7])
    quarter_turn = x.new_tensor([[0, -1], [1, 0]])
    skew = torch.block_diag(*(rate * quarter_turn for rate in (1, 0.1, 0.01)))
    turns = torch.linalg.matrix_exp(positions[:, None, None] * skew)
    assert_close(apply_rope(x, positions, 1000.0), (turns @ x[..., None])[..., 0], **EXACT)


def test_rope_s_scores_depend_on_distance_alone():
    q, k, positions = normal(1, 8).expand(20, 8), normal(1, 8).expand(20, 8), torch.arange(20)
    scores = apply_rope(q, positions) @ apply_rope(k, positions).T
    assert_close(scores[1:, 1:], scores[:-1, :-1], **EXACT)
    assert scores[0].std() > 0.1


@pytest.mark.parametrize("shared", [1, 2, 3, 6])
def test_grouped_query_attention_is_torch_s_multi_head_with_copied_weights(shared):
    layer, x = GroupedQueryAttention(12, 6, shared).double(), 3 * normal(2, 5, 12)
    full = nn.MultiheadAttention(12, 6, bias=False, batch_first=True, dtype=torch.float64)
    rows = [2 * (head * shared // 6) + feature for head in range(6) for feature in range(2)]
    inward = torch.cat([layer.W_q.weight, layer.W_k.weight[rows], layer.W_v.weight[rows]])
    full.load_state_dict({"in_proj_weight": inward, "out_proj.weight": layer.W_o.weight})
    mask = (torch.rand(5, 5) < 0.5).fill_diagonal_(True)
    assert_close(layer(x), full(x, x, x)[0], **EXACT)
    assert_close(layer(x, mask), full(x, x, x, attn_mask=~mask)[0], **EXACT)


@pytest.mark.parametrize("chunks", [[7], [1] * 7, [2, 1, 4]])
def test_cached_chunks_make_torch_s_causal_attention(chunks):
    q, k, v = normal(3, 2, 3, 7, 4)
    outputs, cache = [], None
    for chunk in zip(*(each.split(chunks, 2) for each in (q, k, v)), strict=True):
        out, cache = cached_attention(*chunk, cache)
        outputs.append(out)
    whole = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    assert_close(torch.cat(outputs, 2), whole, **EXACT)


@pytest.mark.parametrize("block_size", [1, 3, 100])
@pytest.mark.parametrize("scale", [1, 500])
def test_tiles_make_torch_s_attention(block_size, scale):
    Q, K, V = scale * normal(2, 5, 4), normal(2, 8, 4), normal(2, 8, 3)
    whole = F.scaled_dot_product_attention(Q, K, V)
    assert_close(tiled_attention(Q, K, V, block_size), whole, **EXACT)


def test_only_the_memory_limit_parts_the_whole_score_matrix_from_tiles(judge):
    thriftiest = (
        "def tiled_attention(Q, K, V, block_size):\n"
        "    scores = (Q / Q.shape[-1] ** 0.5) @ K.mT\n"
        "    scores.sub_(scores.amax(-1, keepdim=True)).exp_()\n"
        "    return scores @ V / scores.sum(-1, keepdim=True)\n"
    )
    report = judge.grade(thriftiest, problem="tiled-attention")
    assert (report.verdict, report.passed) == ("MLE", report.total - 1)
    hungriest = (ROOT / "solutions/tiled-attention/accepted/merged-softmaxes.py").read_text("utf-8")
    demo = "scores = torch.ones(7700, 7700)\n"  # nearly all the memory, which is not the answer's
    assert judge.grade(hungriest + demo, problem="tiled-attention").verdict == "AC"


class Block(nn.Module):
    """Two groups of two query heads, each of width 4."""

    def __init__(self):
        super().__init__()
        self.first_norm, self.second_norm = RMSNorm(16), RMSNorm(16)
        self.attention, self.feed_forward = GroupedQueryAttention(16, 4, 2), SwiGLU(16, 24)

    def forward(self, x, positions, attend):
        layer, normed = self.attention, self.first_norm(x)
        q, k, v = (layer.heads(each(normed)) for each in (layer.W_q, layer.W_k, layer.W_v))
        q, k = apply_rope(q, positions), apply_rope(k, positions)
        x = x + layer.W_o(attend(q, k, v).transpose(1, 2).flatten(2))
        return x + self.feed_forward(self.second_norm(x))


@torch.no_grad()
def test_a_cached_decoder_writes_what_the_uncached_one_does():
    embedding = nn.Embedding(50, 16, dtype=torch.float64)
    head = nn.Sequential(RMSNorm(16), nn.Linear(16, 50)).double()
    blocks = [Block().double() for _ in range(2)]

    def logits(ids, start, attentions):
        x = embedding(ids)
        for block, attend in zip(blocks, attentions, strict=True):
            x = block(x, start + torch.arange(ids.shape[1]), attend)
        return head(x)

    def uncached(q, k, v):
        return F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)

    def with_a_cache():
        cache = None

        def attend(q, k, v):
            nonlocal cache
            out, cache = cached_attention(q, *(t.repeat_interleave(2, 1) for t in (k, v)), cache)
            return out

        return attend

    def write(prompt, *, keeps_count):
        """The prompt is read in two chunks. Each later token is the likeliest."""
        attentions, text = [with_a_cache() for _ in blocks], prompt
        steps = [logits(prompt[:, :2], 0, attentions), logits(prompt[:, 2:], 2, attentions)]
        for position in range(5, 20):
            token = steps[-1][:, -1:].argmax(-1)
            text = torch.cat([text, token], 1)
            steps.append(logits(token, position * keeps_count, attentions))
        return text, torch.cat(steps, 1)

    prompt = torch.randint(50, (3, 5))
    text, cached = write(prompt, keeps_count=True)
    whole = logits(text, 0, [uncached] * 2)
    assert_close(cached, whole, **EXACT)
    assert torch.equal(text[:, 5:], whole[:, 4:-1].argmax(-1))

    # The match is no accident: a decoder that loses its place in the text does not get it.
    text, lost = write(prompt, keeps_count=False)
    assert torch.dist(lost, logits(text, 0, [uncached] * 2), math.inf) > 1e-3
