"""The Word2Vec references: each against something independent, then all of them together."""

import json
import math
from collections import Counter

import mpmath
import pytest
import torch
import torch.nn.functional as F
from support import ROOT, reference

subsample_keep_probs = reference("subsampling", "subsample_keep_probs")
skipgram_pairs = reference("skipgram-pairs", "skipgram_pairs")
noise_distribution = reference("noise-distribution", "noise_distribution")
sgns_loss = reference("sgns-loss", "sgns_loss")
cbow_forward = reference("cbow-forward", "cbow_forward")
sgns_sgd_step = reference("sgns-step", "sgns_sgd_step")

HUNDREDTH_OF_TOLERANCE = {"atol": 1e-12, "rtol": 1e-12}


def stored_inputs(slug):
    """Each stored case's name and arguments, as plain Python values."""
    cases = json.loads((ROOT / "testcases" / slug / "cases.json").read_text("utf-8"))["cases"]
    assert len(cases) >= 30
    return [(case["name"], case["input"]) for case in cases]


def as_arguments(inputs):
    def convert(name, value):
        dtype = torch.int64 if name.endswith("_ids") else torch.float64
        if isinstance(value, dict):
            return torch.empty(value["shape"], dtype=dtype)
        return torch.tensor(value, dtype=dtype) if isinstance(value, list) else value

    return {name: convert(name, value) for name, value in inputs.items()}


def assert_close(actual, expected, name):
    torch.testing.assert_close(
        actual, expected, **HUNDREDTH_OF_TOLERANCE, msg=lambda text: f"{name}: {text}"
    )


# The statements' formulas as they are written, in numbers that neither overflow nor round to zero.


def exact_keep_probs(counts, t=1e-5):
    total = mpmath.fsum(counts)
    return [min(1, mpmath.sqrt(t / (count / total))) if count else 1 for count in counts]


def exact_noise(counts, alpha=0.75):
    weights = [mpmath.power(count, alpha) for count in counts]
    return [weight / mpmath.fsum(weights) for weight in weights]


def exact_sgns_loss(center_vec, pos_vec, neg_vecs):
    yes = mpmath.sigmoid(mpmath.fdot(pos_vec, center_vec))
    noes = [mpmath.sigmoid(-mpmath.fdot(row, center_vec)) for row in neg_vecs]
    return -mpmath.log(yes * mpmath.fprod(noes))


def exact_cbow_loss(context_ids, target_id, W_in, W_out):
    columns = zip(*(W_in[word] for word in context_ids), strict=True)
    h = [mpmath.fsum(column) / len(context_ids) for column in columns]
    odds = [mpmath.exp(mpmath.fdot(row, h)) for row in W_out]
    return -mpmath.log(odds[target_id] / mpmath.fsum(odds))


@pytest.mark.parametrize(
    ("slug", "function", "exact"),
    [
        ("subsampling", subsample_keep_probs, exact_keep_probs),
        ("noise-distribution", noise_distribution, exact_noise),
        ("sgns-loss", sgns_loss, exact_sgns_loss),
        ("cbow-forward", cbow_forward, exact_cbow_loss),
    ],
)
def test_reference_agrees_with_60_digit_arithmetic(slug, function, exact):
    for name, inputs in stored_inputs(slug):
        with mpmath.workdps(60):
            value = exact(**inputs)
        rounded = list(map(float, value)) if isinstance(value, list) else float(value)
        expected = torch.tensor(rounded, dtype=torch.float64)
        assert_close(function(**as_arguments(inputs)), expected, name)


def test_pairs_are_those_of_the_definition():
    for name, inputs in stored_inputs("skipgram-pairs"):
        arguments = as_arguments(inputs)
        text = list(enumerate(arguments["token_ids"].tolist()))
        expected = [[a, b] for i, a in text for j, b in text if 0 < abs(i - j) <= inputs["window"]]
        pairs = skipgram_pairs(**arguments)
        assert (pairs.dtype, pairs.shape) == (torch.int64, (len(expected), 2)), name
        assert pairs.tolist() == expected, name


def test_sgns_loss_is_binary_cross_entropy():
    for name, inputs in stored_inputs("sgns-loss"):
        arguments = as_arguments(inputs)
        contexts = torch.vstack([arguments["pos_vec"], arguments["neg_vecs"]])
        scores = contexts @ arguments["center_vec"]
        labels = (torch.arange(len(scores)) == 0).double()
        expected = F.binary_cross_entropy_with_logits(scores, labels, reduction="sum")
        assert_close(sgns_loss(**arguments), expected, name)


def test_cbow_is_an_embedding_bag_and_cross_entropy():
    for name, inputs in stored_inputs("cbow-forward"):
        arguments = as_arguments(inputs)
        h = F.embedding_bag(arguments["context_ids"][None], arguments["W_in"], mode="mean")
        scores = F.linear(h, arguments["W_out"])
        expected = F.cross_entropy(scores, torch.tensor([inputs["target_id"]]))
        assert_close(cbow_forward(**arguments), expected, name)


# A corpus in which only shared contexts reveal that two words are alike. Each sentence is about one
# topic, and holds just one of that topic's nouns, so those never occur together. Word 0 is "the".
TOPICS, NOUNS, CUES = 4, 3, 4
V, D, K = 1 + TOPICS * (NOUNS + CUES), 8, 4
NOUN_IDS = torch.arange(1, 1 + TOPICS * NOUNS).view(TOPICS, NOUNS)
CUE_IDS = torch.arange(1 + TOPICS * NOUNS, V).view(TOPICS, CUES)


def sentences(count, generator):
    """Rows of: the, cue, the, noun, the, cue."""
    topics = torch.randint(TOPICS, (count,), generator=generator)

    def pick(words):
        return words[topics, torch.randint(words.shape[1], (count,), generator=generator)]

    the = torch.zeros(count, dtype=torch.int64)
    return torch.stack([the, pick(CUE_IDS), the, pick(NOUN_IDS), the, pick(CUE_IDS)], dim=1)


def nouns_nearest_their_own_kind(W_in):
    """How many nouns have the other nouns of their topic as their nearest words of all."""
    unit = F.normalize(W_in, dim=1)
    nearest = (unit @ unit.T).topk(NOUNS, dim=1).indices  # the word itself is one of them
    return sum(
        set(nearest[noun].tolist()) == set(kind) for kind in NOUN_IDS.tolist() for noun in kind
    )


def random_matrices(generator):
    return 0.1 * torch.randn(2, V, D, dtype=torch.float64, generator=generator)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.slow
def test_skipgram_puts_words_with_shared_contexts_nearest_each_other(seed):
    generator = torch.Generator().manual_seed(seed)
    corpus = sentences(1500, generator)
    counts = torch.bincount(corpus.flatten(), minlength=V).double()

    chances = subsample_keep_probs(counts, t=0.02)[corpus]
    kept = torch.bernoulli(chances, generator=generator).bool()
    left = Counter(corpus[kept].tolist())
    assert left[0] < 0.25 * counts[0], "most of 'the' should be gone"
    assert left[1] == counts[1], "a noun is rare enough to stay"

    pairs = torch.cat(
        [skipgram_pairs(row[keep], 2) for row, keep in zip(corpus, kept, strict=True)]
    )
    pairs = pairs[torch.randperm(len(pairs), generator=generator)]
    noise = noise_distribution(counts).expand(len(pairs), V)
    negatives = torch.multinomial(noise, K, replacement=True, generator=generator)
    examples = list(zip(pairs.tolist(), negatives, strict=True))
    held_out, training = examples[:400], examples[400:]

    def held_out_loss(W_in, W_out):
        losses = [
            sgns_loss(W_in[center], W_out[pos], W_out[neg]) for (center, pos), neg in held_out
        ]
        return torch.stack(losses).mean()

    W_in, W_out = random_matrices(generator)
    untrained = held_out_loss(W_in, W_out)
    assert nouns_nearest_their_own_kind(W_in) < 3
    for step, ((center, pos), neg) in enumerate(training):
        lr = 0.1 * (1 - step / len(training))
        moved = sgns_sgd_step(W_in, W_out, center, pos, neg, lr)
        W_in, W_out = moved["W_in"], moved["W_out"]

    assert held_out_loss(W_in, W_out) < 0.65 * untrained
    assert nouns_nearest_their_own_kind(W_in) == TOPICS * NOUNS


@pytest.mark.slow
def test_cbow_puts_words_with_shared_contexts_nearest_each_other():
    generator = torch.Generator().manual_seed(0)
    corpus = sentences(2700, generator)[:, 1::2]  # without "the"
    W_in, W_out = (matrix.clone().requires_grad_() for matrix in random_matrices(generator))
    assert nouns_nearest_their_own_kind(W_in) < 3

    def total_loss(sentence):
        """Each of the three words is the target in turn, with the other two as its context."""
        rows = skipgram_pairs(sentence, 2).view(3, 2, 2)
        return sum(cbow_forward(row[:, 1], int(row[0, 0]), W_in, W_out) for row in rows)

    held_out, training = corpus[:200], corpus[200:]
    for step, sentence in enumerate(training):
        gradients = torch.autograd.grad(total_loss(sentence), (W_in, W_out))
        with torch.no_grad():
            for matrix, gradient in zip((W_in, W_out), gradients, strict=True):
                matrix -= 0.2 * (1 - step / len(training)) * gradient

    # A context tells the topic and no more, so the best guess is uniform over its nouns or cues.
    entropy = math.log(NOUNS) + 2 * math.log(CUES)
    with torch.no_grad():
        loss = sum(map(total_loss, held_out)).item() / len(held_out)
    assert loss == pytest.approx(entropy, rel=0.05)
    assert nouns_nearest_their_own_kind(W_in) == TOPICS * NOUNS
