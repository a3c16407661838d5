"""The edits, as text: nothing here runs what they make."""

import ast
from pathlib import Path

import pytest

from grader.mutation.scope import Scope
from grader.mutation.source import Source, applied
from grader.mutation.table import mutants, propose

ROOT = Path(__file__).parents[1]
MESSY = '''\
import numpy as np\r
def größe(x, é, eps=1e-5):\r
\t"""Größe."""\r
\tm = x.mean(axis=0); v = ((x - m)  # a - b\r
\t        ** 2).mean(0)\r
\tif é: return -x\r
\treturn é * (x - m) / np.sqrt(v + eps)'''


def edited(text):
    source = Source(text)
    edits = propose([Scope(source, function) for function in source.functions()])
    return [applied(source, edit.changes) for edit in edits]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a - b * c", "(a - b) * c"),
        ("a / b * c", "a / (b * c)"),
        ("a * (b + c)", "a * b"),
        ("a ** b", "(1 - a) ** b"),
        ("np.sqrt(a) + b", "np.sqrt(a + b)"),
        ("c / (a + b).sqrt()", "c / ((a).sqrt() + b)"),
        ("a.sum()", "a.sum(axis=-1, keepdims=True)"),
        ("a.sum(0, keepdims=True)", "a.sum(0)"),
        ("a[b] + c[b]", "a[b + 1] + c[b + 1]"),
    ],
)
def test_an_edit_has_the_brackets_that_it_needs(before, after):
    function = "def f(a, b, c):\n    return {}\n".format
    assert function(after) in edited(function(before))


def test_mutants_of_messy_text_compile_differ_and_keep_the_rest():
    found = list(mutants(MESSY))
    forms = {ast.dump(ast.parse(each.text)) for each in found}
    assert len(forms) == len(found) > 50
    assert ast.dump(ast.parse(MESSY)) not in forms
    assert all('\t"""Größe."""\r\n' in each.text for each in found)
    moved = next(each for each in found if each.text.endswith("/ (np.sqrt(v) + eps)"))
    assert moved.line == 7
    assert moved.description == "line 7: `np.sqrt(v + eps)` becomes `(np.sqrt(v) + eps)`"


def test_nearly_every_edit_of_real_code_parses():
    texts = edited((ROOT / "solutions/softmax-nll/reference.py").read_text())
    broken = 0
    for text in texts:
        try:
            ast.parse(text)
        except SyntaxError:
            broken += 1
    assert broken < len(texts) / 100
