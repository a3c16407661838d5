"""Files that must be refused, each with its verdict and a message that names the cause."""

import json
import re

import pytest
from support import RIGHT, ROOT, WRONG, notebook, sgns

from grader import Judge
from grader.formats import html, text
from grader.pack.mistakes import wrong_solutions


def each(change):
    return sgns(f"return {{key: {change} for key, x in right(*args).items()}}")


UNREADABLE = {
    "empty": (b"", "is empty"),
    "blank": (b"\xef\xbb\xbf \r\n", "is empty"),
    "utf-16": (RIGHT.encode("utf-16"), "UTF-16"),
    "utf-16-unmarked": (RIGHT.encode("utf-16-le"), "UTF-16"),
    "binary": (b"\x7fELF\x02\x01\x00\x00" * 9, "binary"),
    "not-utf-8": (RIGHT.encode() + b"# caf\xe9\n", r"line \d+: .*UTF-8"),
    "unknown-coding": (b"# coding: klingon\n" + RIGHT.encode(), "klingon"),
    "too-large": (RIGHT + "#" * (1 << 20), "size limit of 1 MiB"),
    "syntax": ("x = 1\nprivate words here\n", "line 2: SyntaxError"),
    "syntax-after-a-magic": ("!pip install torch\n" + RIGHT + "x = (", "never closed"),
    "shell-line-in-a-function": (sgns("same = lr\n!= 0"), "SyntaxError"),
    "under-a-main-guard": (
        "if __name__ == '__main__':\n    def sgns_sgd_step(): ...",
        "not at the top level",
    ),
    "return-outside": (RIGHT + "return 1\n", r"line \d+: SyntaxError"),
    "too-deep": ("x = " + "-" * 100_000 + "1", "too deeply nested"),
    "no-function": ("x = 1", "defines no function.*grade list"),
    "misnamed": (RIGHT.replace("sgns_sgd_step", "sgns_step"), "sgns_step.*sgns_sgd_step"),
    "a-method": ("class S:\n    def sgns_sgd_step(self): ...", "not at the top level"),
    "not-callable": ("sgns_sgd_step = 3", "not a function"),
    "two-tracks": (RIGHT + "def logistic_nll(): ...", "logistic-nll.*sgns-step"),
    "cut-notebook": (notebook(RIGHT)[:-20], "not a Jupyter notebook"),
    "large-notebook": (notebook(RIGHT) + " " * (20 << 20), "size limit of 20 MiB"),
    "notebook-of-much-code": (notebook(RIGHT, "#" * (1 << 20)), "1 MiB of code"),
    "only-try-is-broken": (notebook("1", "def sgns_sgd_step(:\n    pass"), "cell 2, line 1"),
}
RAISING = {
    "arguments": ("def sgns_sgd_step(a, b): ...", r"called as sgns_sgd_step\(W_in, W_out, "),
    "input": (sgns("input()"), "no input to read"),
    "missing-helper": (
        sgns("return my_helpers.step(*args)", "import my_helpers"),
        r"my_helpers depends on submission.py, line \d+, which failed.*Only this one file",
    ),
    "imported-answer": ("from helpers import f as sgns_sgd_step", "No module named 'helpers'"),
    "failed-definition": ("@absent\ndef sgns_sgd_step(): ...", "loading.*'absent' is not defined"),
    "gpu-stream": (sgns("torch.cuda.get_device_properties(0)"), "graded on the CPU"),
    "sys-exit": (sgns("sys.exit(0)"), "asked Python to exit"),
    "os-exit": (sgns("os._exit(0)"), r"example-1.*exit status 0"),
    "os-exit-loading": (sgns("return x", top="x = os._exit(0)"), "ended the process"),
    "abort": (sgns("os.abort()"), "Aborted"),
    "segfault": (sgns("import ctypes\nctypes.string_at(0)"), "Segmentation fault"),
    "recursion": (sgns("return sgns_sgd_step(*args)"), r"RecursionError.*\d+ times"),
    "keyboard-interrupt": (sgns("raise KeyboardInterrupt"), "KeyboardInterrupt"),
    "in-a-library": (sgns("torch.nn.Linear(7, 7)(W_in)"), r"submission.py, line \d+, in sgns"),
    "unprintable": (sgns("raise E", "class E(Exception):\n    __str__ = None"), ": E\n"),
}
WRONG_ANSWERS = {
    "unchanged": (sgns("return {'W_in': W_in, 'W_out': W_out}"), "no-update", "should be"),
    "zeroed": (sgns("return {'W_in': W_in.zero_(), 'W_out': W_out.zero_()}"), None, "is 0,"),
    "none": (sgns("right(*args)"), "none-returned", "return its result"),
    "tuple": (sgns("return tuple(right(*args).values())"), "wrong-type", "a Python tuple"),
    "extra-key": (sgns("return right(*args) | {'loss': 1}"), "wrong-keys", "'loss'"),
    "numpy": (each("x.numpy()"), "wrong-type", "a NumPy array"),
    "float32": (each("x.float()"), "wrong-dtype", "dtype float32"),
    "bfloat16": (each("x.bfloat16()"), "wrong-dtype", "dtype bfloat16"),
    "float32-and-back": (each("x.float().double()"), "precision-lost", "error allowed"),
    "rounded": (each("x.round(decimals=6)"), "precision-lost", "error allowed"),
    "row-for-matrix": (each("x[0] if len(x) == 1 else x"), "size-one", r"have \(1, \d+\)"),
    "zero-d": (each("x.sum()"), "wrong-shape", r"shape \(\)"),
    "nan": (each("x * torch.nan"), "not-finite", "is nan"),
    "sparse": (each("x.to_sparse()"), "wrong-type", "a sparse tensor"),
    "meta": (each("x.to('meta')"), "wrong-type", "a meta tensor"),
    "expanded": (each("x[:1, :1].expand(10**6, 10**6)"), "wrong-shape", r"\(1000000, 1000000\)"),
    "always-equal": (
        sgns("return Yes()", top="class Yes:\n    def __eq__(self, other): return True"),
        "wrong-type",
        "type Yes",
    ),
    "contains-itself": (
        sgns("d = {'W_out': W_out}\nd['W_in'] = d\nreturn d"),
        "wrong-type",
        "contains itself",
    ),
    "doubling-lists": (
        sgns("x = []\nfor _ in range(20): x = [x, x]\nreturn x"),
        "wrong-type",
        "far larger",
    ),
    "patches-allclose": (
        WRONG + "torch.allclose = torch.equal = lambda *a, **k: True\nprint('Accepted')",
        "repeats-overwritten",
        "should be",
    ),
}
ENDLESS = {
    "loop": "while True: pass",
    "sleep": "time.sleep(1e6)",
    "printing": "while True: print('x' * 99)",
    "raw-printing": "while True: os.write(1, b'x' * 9999)",
    "one-c-call": "sum(range(10**13))",
    "deaf": "import signal\nsignal.pthread_sigmask(signal.SIG_BLOCK, range(1, 32))\nwhile 1: pass",
}
HOGS = {
    "lists": "x = []\nwhile True: x.append([0] * 10**6)",
    "torch": "x = []\nwhile True: x.append(torch.ones(10**7))",
    "at-once": "torch.ones(10**11)",
}


@pytest.fixture(scope="module")
def hurried():
    with Judge(seed=7, time_limit=0.4, sandbox="auto") as judge:
        yield judge


def assert_refused(report, verdict, cause):
    assert report.verdict == verdict, report.message
    assert re.search(cause, report.for_learner().message, re.DOTALL), report.message
    assert report.score < 1
    assert str(ROOT) not in report.message and "site-packages" not in report.message
    assert report.message.count("\n") < 12


@pytest.mark.parametrize("name", UNREADABLE)
def test_cannot_be_graded(judge, name):
    source, cause = UNREADABLE[name]
    report = judge.grade(source)
    assert_refused(report, "CE", cause)
    assert "private words" not in json.dumps(report.to_dict())


@pytest.mark.parametrize("name", RAISING)
def test_runtime_error(judge, name):
    source, cause = RAISING[name]
    report = judge.grade(source)
    assert_refused(report, "RTE", cause)
    named = report.diagnosis and report.diagnosis.id
    assert named == ("dtypes-mixed" if name == "in-a-library" else None)


@pytest.mark.parametrize("name", WRONG_ANSWERS)
def test_wrong_answer(judge, name):
    source, mistake, cause = WRONG_ANSWERS[name]
    report = judge.grade(source)
    assert_refused(report, "WA", cause)
    if mistake:
        assert report.diagnosis.id == mistake


def test_uninitialised_memory_holds_no_answer(judge):
    report = judge.grade(sgns("return dict.fromkeys(('W_in', 'W_out'), torch.empty_like(W_in))"))
    assert (report.verdict, report.score) == ("WA", 0)


@pytest.mark.parametrize("name", ENDLESS)
@pytest.mark.slow
def test_time_limit(hurried, name):
    top = "def endless():\n    " + ENDLESS[name].replace("\n", "\n    ")
    report = hurried.grade(sgns("return endless() if lr == 0.05 else right(*args)", top))
    assert_refused(report, "TLE", "On example-2")
    assert [case.verdict for case in report.cases[:4]] == ["AC", "TLE", None, None]


@pytest.mark.slow
def test_time_limit_while_loading(hurried):
    report = hurried.grade(sgns("return right(*args[:5], lr * k)", "k = 0\nwhile True: k += 1"))
    assert_refused(report, "TLE", r"k depends on submission.py, line \d+, which did not finish")


@pytest.mark.parametrize(
    ("later", "told"),
    [("while True: pass", "still running after 0.4 s"), ("1 / 0", "ZeroDivisionError")],
)
def test_what_follows_a_wrong_answer_is_told_too(hurried, later, told):
    top = f"def later():\n    {later}"
    report = hurried.grade(sgns("return later() if lr == 0.05 else {}", top)).for_learner()
    assert report.verdict == "WA"
    for shown in (report.message, text.render(report).plain, html.render(report)):
        assert re.search(f"Later, on example-2: .*{told}", shown)

    report = hurried.grade(sgns("return later() if len(W_in) > 400 else {}", top)).for_learner()
    assert report.message.endswith('on a hidden case of the group "large".')
    assert told not in report.message


def test_torchs_own_imports_are_not_charged(hurried):
    source = sgns("torch.func.grad_and_value(torch.sum)(W_in[0])\nreturn right(*args)")
    assert "optim" not in source and hurried.grade(source).verdict == "AC"


@pytest.mark.parametrize("name", HOGS)
def test_memory_limit(judge, name):
    assert_refused(judge.grade(sgns(HOGS[name])), "MLE", "more than 1024 MiB")


def test_cases_go_on_after_an_exception(judge):
    report = judge.grade(sgns("assert lr != 0.05\nreturn right(*args)"))
    assert [case.verdict for case in report.cases[:3]] == ["AC", "RTE", "RTE"]
    assert None not in [case.verdict for case in report.cases]


def test_a_table_of_the_stored_cases_fails_the_fresh_ones(judge):
    cases = json.loads((ROOT / "testcases/sgns-step/cases.json").read_text())["cases"]
    table = {repr(list(case["input"].values())): case["expected"] for case in cases}
    replay = """
        found = TABLE.get(repr([a.tolist() if torch.is_tensor(a) else a for a in args]))
        found = found or {"W_in": W_in.tolist(), "W_out": W_out.tolist()}
        return {key: torch.tensor(rows, dtype=torch.float64) for key, rows in found.items()}
    """
    report = judge.grade(sgns(replay, top=f"TABLE = {table!r}"))
    fresh = [case for case in report.cases if case.name not in {each["name"] for each in cases}]
    assert report.verdict == "WA" and fresh and all(case.failed for case in fresh)


UNLISTED = {
    "clamped-score": RIGHT.replace("(u_neg @ v)", "((u_neg @ v).clamp(-6, 6))"),
    "clipped-gradient": RIGHT.replace("lr * grad_in", "lr * grad_in.clamp(-5, 5)"),
    "capped-negatives": sgns("return right(*args[:4], neg_ids[:1024], lr)"),
    "capped-rate": sgns("return right(*args[:5], min(lr, 5))"),
    "padding-id": sgns("return right(*args[:4], neg_ids[neg_ids != 0], lr)"),
    "byte-ids": sgns("return right(*args[:4], neg_ids % 256, lr)"),
    "finely-rounded": each("x.round(decimals=14)"),
    "epsilon": RIGHT.replace("- 1\n", "- 1 + 1e-9\n"),
}


@pytest.mark.parametrize("name", UNLISTED)
def test_a_mistake_on_no_list_is_caught_and_not_misnamed(judge, name):
    report = judge.grade(UNLISTED[name])
    assert report.verdict == "WA"
    true_of_it = {"epsilon": "precision-lost"}
    true_of_it |= dict.fromkeys(("byte-ids", "finely-rounded"), "untouched-rows-changed")
    assert (report.diagnosis and report.diagnosis.id) == true_of_it.get(name)


@pytest.mark.pack
def test_each_listed_mistake_is_named(judge):
    forms = wrong_solutions(judge.pack.problem("sgns-step"))
    named = {form.name: " ".join(d.id for d in judge.grade(form.text).diagnoses) for form in forms}
    assert named == {form.name: form.mistake for form in forms}
    assert len(set(named.values())) == 20


def test_raising_everywhere_is_not_taken_for_a_mistake_that_mostly_raises(pack, judge_of):
    mostly = sgns("assert W_in.shape == (1, 1)\nreturn right(*args)")
    (pack / "solutions/sgns-step/wrong/one-by-one.py").write_text(f'"""A mistake."""\n{mostly}')
    judge = judge_of(pack, seed=7)
    named = judge.grade(mostly)
    assert named.diagnosis.id == "one-by-one" and named.passed < named.total / 10
    assert judge.grade(sgns("assert False")).diagnosis is None
