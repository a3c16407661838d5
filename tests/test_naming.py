"""Mistakes that are named though no wrong solution of the pack fits them."""

import pytest
from classifier import PACK, SOLVED
from support import ROOT

from grader.formats import html


def softmax(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    body += "    return (x - x.logsumexp(dim, True)).exp()"
    return f"import torch\ndef softmax(x, dim=-1):\n{body}"


def names(report):
    return [each.id for each in report.diagnoses]


@pytest.mark.parametrize(
    ("line", "mistake"),
    [
        ("xrange(2)", "python-2"),
        ("range(x.numel() / 2)", "float-for-int"),
        ("y += 1", "unset-variable"),
        ("trch.ones(1)", "undefined-name"),
        ("torch.zero(1)", "no-such-function"),
        ("x.exp.sum()", "method-not-called"),
        ("a, b = 1, 2, 3", "unpacked-wrongly"),
        ("bool(torch.ones(2))", "array-as-condition"),
        ("torch.ones(1, 1) @ torch.ones(1, 1).long()", "dtypes-mixed"),
        (
            "torch.zeros(1).scatter_add(0, torch.tensor([0]), torch.ones(1).double())",
            "dtypes-mixed",
        ),
        ("__import__('math').erf(torch.ones(2))", "array-as-number"),
    ],
)
def test_an_exception_names_its_mistake(judge, line, mistake):
    assert names(judge.grade(softmax(line)))[0] == mistake


@pytest.mark.parametrize(
    ("line", "mistake", "words"),
    [
        ("torch.einsum('ab->a', x)", "fixed-rank", "whenever `x` has 1 or 3"),
        ("assert dim", "zero-unhandled", "whenever `dim` is 0"),
    ],
)
def test_the_cases_that_fail_name_a_mistake(judge, line, mistake, words):
    diagnosis = judge.grade(softmax(line)).diagnosis
    assert diagnosis.id == mistake and words in diagnosis.message


def test_failures_at_random_name_nothing(judge):
    source = softmax("assert int(x.flatten()[0].abs().clamp(max=1e6) * 977) % 2")
    report = judge.grade(source)
    assert 0 < report.passed < report.total and not names(report)


@pytest.mark.parametrize("guard", ["1e-7", "1e-12"])
def test_a_listed_mistake_is_named_whatever_its_constant(judge, guard):
    source = f"""
import numpy as np
def softmax_loss(x, y):
    chances = np.exp(x - x.max(1)[:, None])
    chances /= chances.sum(1)[:, None]
    hot = np.eye(x.shape[1])[y]
    return -np.log((chances * hot).sum(1) + {guard}).mean(), (chances - hot) / len(y)
"""
    assert names(judge.grade(source)) == ["loss-capped"]


def test_a_listed_mistake_is_named_beside_one_that_is_not(judge):
    source = softmax("assert x.ndim < 4").replace("logsumexp(dim,", "logsumexp(-1,")
    assert names(judge.grade(source)) == ["dim-ignored"]


@pytest.mark.parametrize(
    "body", ["pass", "raise NotImplementedError()", "out = None\n    return out", '"""To do."""']
)
def test_an_unfinished_function_is_called_that(judge, body):
    report = judge.grade(f"def softmax(x, dim=-1):\n    {body}\n", locate=True)
    assert "softmax is unfinished" in report.for_learner().note and not names(report)
    assert not report.location or report.location.basis == "error"


def test_a_function_that_only_forgets_to_return_is_not_unfinished(judge):
    report = judge.grade("def softmax(x, dim=-1):\n    x.exp() / x.exp().sum(dim)")
    assert names(report) == ["none-returned"] and not report.note


def test_another_problems_answer_is_no_misspelling(judge):
    source = (ROOT / "solutions/softmax-loss/reference.py").read_text()
    assert judge.grade(source, "svm-loss").message.endswith("It has no svm_loss yet.")


def test_python_2_is_called_that(judge):
    report = judge.grade(softmax("print 'shape', x.shape"))
    assert report.verdict == "CE" and "This is Python 2" in report.message


def test_a_folder_is_told_which_other_problems_it_answers(judge_of):
    report = judge_of(PACK).grade(SOLVED)
    assert report.problem == "classifier-loss"
    assert "standardize, class-scores" in report.note and "--track Classifier" in report.note


def test_the_page_shows_only_what_happened(judge):
    banned = judge.grade("import torch\ndef softmax(x, dim=-1):\n    return torch.softmax(x, dim)")
    assert names(banned) == ["forbidden-call"] and "It returned" not in html.render(banned)
    misshapen = judge.grade(softmax().replace(".exp()", ".exp()[None]"))
    assert list(misshapen.smallest_failure().evidence.actual) == ["out"]


def test_a_function_that_only_indexes_is_finished(judge):
    source = """
def word_embedding_forward(x, W):
    out, cache = None, None
    pass
    out = W[x]
    return out, (x, W)

def word_embedding_backward(dout, cache):
    return cache[1] * 0
"""
    report = judge.grade(source)
    assert report.verdict == "WA" and not report.note
