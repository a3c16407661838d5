"""mistakes.toml, two mistakes in one file, and the mistakes that need no author."""

import gc
import json
import shutil
import weakref

import pytest
from support import RIGHT, WRONG, sgns

from grader.diagnosis import runs
from grader.formats import html, text
from grader.frontends.batch.run import BatchResult
from grader.frontends.batch.summary import Summary
from grader.model import schemas
from grader.model.errors import PackError
from grader.pack.mistakes import combined, load_mistakes, wrong_solutions
from grader.pack.problem import load_problem

OWN_CHECKS = "untouched-rows-changed"  # what is left when no built-in mistake fits
SOURCE = '''"""Not x.sum()."""
def f(x, div):
    v = x.sum() / div  # x.sum()
    if v:
        v = v**2 * 0.1 + 1
    return v
'''


@pytest.fixture
def problem_with(pack):
    def write(toml, reference=SOURCE):
        folder = pack / "solutions/sgns-step"
        shutil.rmtree(folder / "wrong", ignore_errors=True)
        (folder / "reference.py").write_text(reference)
        (folder / "mistakes.toml").write_bytes(toml if type(toml) is bytes else toml.encode())
        return load_problem(pack, "sgns-step")

    return write


def mistake(*forms, name="slip"):
    return f'[{name}]\nsays = "Wrong."\nforms = [{", ".join(f"{{ {f} }}" for f in forms)}]\n'


@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        ('replace = "x . sum ()", with = "x.mean()"', "x.sum() /", "x.mean() /"),
        ('replace = "1", with = "2"', "+ 1", "+ 2"),
        ('replace = "*", with = "/"', "2 * 0.1", "2 / 0.1"),
        ('replace = "div", with = "n", all = true', "div", "n"),
        ('replace = "+ 1", with = "\\n+ 1\\nv += 1"', "+ 1", "+ 1\n        v += 1"),
        ('before = "0.1", insert = "a\\nb"', "v:\n", "v:\n        a\n        b\n"),
        (
            'edits = [{ replace = "2", with = "1" }, { replace = "1", with = "2" }]',
            "2 * 0.1 + 1",
            "1 * 0.1 + 2",
        ),
    ],
)
def test_an_edit_matches_whole_tokens_of_code(problem_with, form, old, new):
    (made,) = wrong_solutions(problem_with(mistake(form)))
    assert made.text == SOURCE.replace(old, new) != SOURCE


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        (mistake('replace = "su", with = ""'), "slip, form 1: in reference.py, 'su' matches noth"),
        (mistake('replace = "", with = "x"'), "matches nothing"),
        (mistake('replace = "div", with = ""'), r"matches 2 places \(lines 2, 3\)"),
        (mistake('replace = "1", with = "", of = "accepted/a.py"'), "no such file"),
        (mistake('replace = "1", with = "", of = "../../secret.py"'), r"forms\[0\].of"),
        (mistake('replace = "1"'), "'with'"),
        (mistake('replace = "1", with = "", sayz = ""'), "sayz"),
        (mistake('says = "No edit."'), "nothing is changed"),
        (
            mistake('replace = "1", with = "", edits = [{ replace = "+ 1", with = "" }]'),
            "same code",
        ),
        ("[slip]\n", "'says' is a required"),
        ("[slip\n", "line 1"),
        ('[slip]\nsays = "é"'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(problem_with, toml, cause):
    with pytest.raises(PackError, match=f"mistakes.toml: .*{cause}"):
        wrong_solutions(problem_with(toml))


def test_a_file_saved_on_windows_reads_the_same(problem_with):
    toml = mistake('before = "return", insert = """\na\nb"""') + '[bare]\nsays = """Two\nlines."""'
    clean = load_mistakes(problem_with(toml))
    saved = load_mistakes(problem_with(toml.replace("\n", "\r\n").encode("utf-8-sig")))
    assert saved.says == clean.says == {"slip": "Wrong.", "bare": "Two lines."}
    assert [form.text for form in saved.forms] == [clean.forms[0].text]


@pytest.mark.parametrize(
    ("one", "other", "both"),
    [
        (("x.sum()", "(x.sum() + 1)"), ("x.sum()", "x.max()"), "(x.max() + 1) / div"),
        (("sum() /", "max() /"), ("/ div", "/ 2"), "x.max() / 2"),
        (("sum", "max"), ("sum", "min"), None),
    ],
)
def test_edits_combine_unless_they_change_the_same_code(problem_with, one, other, both):
    forms = (f'replace = "{old}", with = "{new}"' for old, new in (one, other))
    made = combined(*wrong_solutions(problem_with(mistake(*forms))))
    assert (made and made.text) == (both and SOURCE.replace("x.sum() / div", both))


SUMMED_AND_NEGATED = """
import torch
def cbow_forward(context_ids, target_id, W_in, W_out):
    logits = torch.mv(W_out, sum(W_in[word] for word in context_ids))
    return logits[target_id] - logits.logsumexp(0)
"""


def named(report):
    return [each.id for each in report.diagnoses]


def test_two_mistakes_are_both_named_and_shown(judge):
    report = judge.grade(SUMMED_AND_NEGATED).for_learner()
    assert named(report) == ["loss-negated", "context-summed"]
    written = json.loads(json.dumps(report.to_dict()))
    assert written["further_diagnosis"]["id"] == "context-summed"
    assert not schemas.violation("report", written)
    summary = Summary()
    summary.add(BatchResult(number=1, id="a.py", reports=[report]))
    for shown in (text.render(report).plain, html.render(report), summary.render(1)):
        assert "loss-negated" in shown and "context-summed" in shown


def test_a_listed_mistake_with_an_unlisted_one_gets_no_false_name(judge):
    report = judge.grade(SUMMED_AND_NEGATED.replace("return", "logits = logits / 3\n    return"))
    assert (report.verdict, named(report)) == ("WA", [])


def test_the_budget_counts_remembered_runs_too(judge, monkeypatch):
    assert named(judge.grade(WRONG)) == ["repeats-overwritten"]
    monkeypatch.setattr(runs, "MOST_CALLS", 30)
    report = judge.grade(WRONG)
    assert (report.verdict, named(report), report.detail) == ("WA", [], "")


def test_a_pair_that_never_ends_costs_nothing_else(problem_with, judge_of):
    toml = mistake('before = "g_pos =", insert = "lr = -lr"', name="ascent")
    toml += mistake('before = "return", insert = "while lr < 0: pass\\nlr = lr / 2"')
    judge = judge_of(problem_with(toml, RIGHT).root, seed=7)
    report = judge.grade(sgns("return right(*args[:5], -lr / 2)"))
    assert (report.verdict, named(report), report.detail) == ("WA", [], "")


@pytest.mark.parametrize(
    ("changed", "name", "words"),
    [
        ("-out", "result-negated", "`W_out` has the right size and the wrong sign"),
        ("out.T", "result-transposed", "two axes swapped"),
        ("out / 2", "constant-factor", "0.5 times"),
        ("out * len(neg_ids)", "size-factor", "too large by a factor of `neg_ids.shape[0]`"),
        ("out / W_in.shape[1]", "size-factor", "too small by a factor of `W_in.shape[1]`"),
        ("W_out", "input-returned", "the argument `W_out`"),
        ("out * (2 + lr)", OWN_CHECKS, ""),
        ("out * (2 if len(W_in) > 400 else 1)", OWN_CHECKS, ""),  # on hidden cases alone
    ],
)
def test_a_mistake_that_needs_no_author(pack, judge_of, changed, name, words):
    body = f"made = right(*args)\nout = made['W_out']\nreturn made | {{'W_out': {changed}}}"
    report = judge_of(pack, seed=7).grade(sgns(body))
    assert (report.verdict, named(report)) == ("WA", [name])
    assert words in report.diagnosis.message


@pytest.mark.parametrize("end", ["closed", "dropped"])
def test_a_judge_that_named_a_mistake_leaves_no_problem_in_memory(judge_of, pack, end):
    judge = judge_of(pack)
    wrong = (pack / "solutions/sgns-step/wrong/repeats-overwritten.py").read_text()
    assert judge.grade(wrong).diagnosis.id == "repeats-overwritten"
    loaded = weakref.ref(judge.load("sgns-step"))
    problem = weakref.ref(loaded().problem)
    if end == "closed":
        judge.close()
        gc.collect()
        assert loaded() is None
    del judge
    gc.collect()
    assert loaded() is None
    assert problem() is None
