"""The Tensors track's references against torch's built-ins, and together as a classifier."""

import pytest
import torch
import torch.nn.functional as F
from support import normal, reference
from torch.testing import assert_close

one_hot = reference("one-hot", "one_hot")
zscore = reference("zscore", "zscore")
cosine_matrix = reference("cosine-similarity", "cosine_matrix")
squared_distances = reference("distances", "squared_distances")
masked_mean = reference("masked-mean", "masked_mean")
segment_sum = reference("segment-sum", "segment_sum")
attention_mask = reference("padding-mask", "attention_mask")
covariance = reference("covariance", "covariance")

EXACT = {"atol": 1e-12, "rtol": 1e-12}


@pytest.mark.parametrize("shape", [(1,), (5,), (2, 3, 4)])
def test_one_hot_is_torch_s(shape):
    ids = torch.randint(4, shape)
    assert_close(one_hot(ids, 6), F.one_hot(ids, 6))


def test_zscore_is_batch_norm_without_weights():
    x = 3 * normal(7, 4) + 2
    x[:, 0] = 2
    assert_close(zscore(x), F.batch_norm(x, None, None, training=True), **EXACT)
    assert_close(zscore(x, 0.5), F.batch_norm(x, None, None, training=True, eps=0.5), **EXACT)


def test_cosine_matrix_is_torch_s():
    a, b = normal(3, 5), normal(4, 5)
    assert_close(cosine_matrix(a, b), F.cosine_similarity(a[:, None], b[None], dim=-1), **EXACT)


def test_squared_distances_are_torch_s():
    a, b = normal(3, 5), normal(4, 5)
    assert_close(squared_distances(a, b), torch.cdist(a, b).square(), **EXACT)


def test_masked_mean_is_the_mean_of_each_slice():
    x, lengths = normal(4, 5, 3), [5, 1, 3, 2]
    expected = torch.stack([rows[:n].mean(0) for rows, n in zip(x, lengths, strict=True)])
    assert_close(masked_mean(x, torch.tensor(lengths)), expected, **EXACT)


def test_segment_sum_is_the_sum_of_each_selection():
    x, ids = normal(6, 3), torch.tensor([3, 0, 3, 1, 0, 3])
    expected = torch.stack([x[ids == segment].sum(0) for segment in range(5)])
    assert_close(segment_sum(x, ids, 5), expected, **EXACT)


def test_attention_mask_follows_its_two_rules():
    lengths, positions = [4, 1, 2], range(4)
    expected = [[[j <= i and j < n for j in positions] for i in positions] for n in lengths]
    assert_close(attention_mask(torch.tensor(lengths), 4), torch.tensor(expected))


@pytest.mark.parametrize("shape", [(2, 3), (9, 4), (5, 1)])
def test_covariance_is_torch_s(shape):
    x = normal(*shape) + 3
    assert_close(covariance(x), torch.atleast_2d(torch.cov(x.T)), **EXACT)


def test_the_mask_makes_padded_attention_match_each_sentence_alone():
    x, lengths = normal(3, 5, 4), torch.tensor([5, 2, 3])
    attended = F.scaled_dot_product_attention(x, x, x, attention_mask(lengths, 5))
    for pooled, rows, n in zip(masked_mean(attended, lengths), x, lengths, strict=True):
        real = rows[None, :n]
        alone = F.scaled_dot_product_attention(real, real, real, is_causal=True)
        assert_close(pooled, alone[0].mean(0), **EXACT)


def test_together_they_classify_padded_sentences_by_the_nearest_centroid():
    # Each of three topics has four words of its own. The padding is words of any topic.
    topics, lengths = torch.arange(60) % 3, torch.randint(8, 13, (60,))
    own = 4 * topics[:, None] + torch.randint(4, (60, 30))
    words = torch.where(torch.arange(30) < lengths[:, None], own, torch.randint(12, (60, 30)))
    features = zscore(masked_mean(one_hot(words, 12).double(), lengths), 1e-10)
    assert_close(covariance(features).diagonal(), features.new_full((12,), 60 / 59))

    train, held_out = features[:30], features[30:]
    centroids = segment_sum(train, topics[:30], 3) / one_hot(topics[:30], 3).sum(0)[:, None]
    assert squared_distances(held_out, centroids).argmin(1).equal(topics[30:])
    assert cosine_matrix(held_out, centroids).argmax(1).equal(topics[30:])
