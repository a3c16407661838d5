"""Work that the answer does not need changes no verdict. What it needs gets the time."""

import pytest
from support import grade, notebook, write

from grader import Judge
from grader.formats import html, text

RIGHT = "def noise_distribution(counts, alpha=0.75):\n    w = counts**alpha\n    return w / w.sum()"
NEEDS_K = RIGHT + " + k"
NEEDS_CFG = RIGHT + " + cfg['offset']"
SPIN = """
import time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
    return 0
"""
IDLE = {
    "loop": "while True: pass",
    "sleep": "import time\ntime.sleep(1000)",
    "c-call": "sum(range(10**13))",
    "catches-all": "while True:\n    try: sum(range(1000))\n    except BaseException: pass",
    "hog": "x = []\nwhile True: x.append([0] * 10**7)",
    "hog-at-once": "x = torch.ones(10**11)",
    "hogs-by-degrees": "\n".join(f"x{n} = torch.empty(25_000_000)" for n in range(12)),
    "exit": "exit()",
    "os-exit": "import os\nos._exit(3)",
    "crash": "import ctypes\nctypes.string_at(0)",
    "input": "input()",
    "thread": "from threading import Thread\ndef f():\n    while 1: 0\nThread(target=f).start()",
    "calls-the-answer": "for i in range(10**12):\n    loss = noise_distribution(torch.ones(3))",
    "shares-the-settings": "for cfg['epoch'] in range(10**12):\n    lr = cfg['lr'] * 0.1",
    "optimizer": "p = torch.ones(1, requires_grad=True)\nopt = torch.optim.SGD([p], lr=1)\n"
    "while True: opt.step()",
    "main": "def main():\n    while True: pass\nif __name__ == '__main__':\n    main()",
}
SETTINGS = "import torch\ncfg = {'offset': 0, 'lr': 1}"


@pytest.fixture
def hurried(judge_of, monkeypatch):
    """A judge that gives a statement 0.2 s, or the problem's whole 1 s, to spare the waiting."""
    monkeypatch.setattr("grader.loader.pacing.USUAL_SECONDS", 0.2)
    monkeypatch.setattr("grader.loader.pacing.HURRIED_SECONDS", 0.1)
    return judge_of(seed=7, time_limit=1)


@pytest.mark.parametrize("name", IDLE)
@pytest.mark.slow
def test_idle_work_changes_no_verdict(hurried, name):
    roomy = NEEDS_CFG + " + 0 * len(torch.empty(150_000_000))"
    report = hurried.grade(notebook(SETTINGS, roomy, IDLE[name]))
    assert report.verdict == "AC", report.message
    assert report.skipped[0].cell == 3 and report.cpu_seconds < 1
    assert hurried.grade(notebook(SETTINGS, IDLE[name], NEEDS_CFG + " + 1")).verdict == "WA"


@pytest.mark.slow
@pytest.mark.parametrize("loop", ["while True: pass", "while True: cfg.get(0)", "time.sleep(999)"])
def test_ten_endless_cells_get_under_25_seconds_in_all(judge, loop):
    told = []
    cells = [SPIN, SETTINGS, NEEDS_CFG + " + k", *[loop] * 10, "k = spin(2.5)"]
    report = judge.grade(notebook(*cells), on_slow=told.append)
    assert report.verdict == "AC" and [each.cell for each in report.skipped] == [*range(4, 14)]
    allowed = [float(each.partition("up to ")[2].split()[0]) for each in told]
    assert len(allowed) == 11 and 12 <= sum(allowed[:10]) <= 16 and allowed[10] == 10


@pytest.mark.slow
def test_no_statement_under_two_seconds_is_cut_however_it_reaches_the_answer(judge):
    answer = f"import os\n{RIGHT} + 3 - len(os.environ['STEPS'])"
    step = "spin(1.6), os.environ.update(STEPS=os.environ.get('STEPS', '') + '.')"
    report = judge.grade(notebook(SPIN, answer, "while True: pass", step, step, step))
    assert (report.verdict, [each.cell for each in report.skipped]) == ("AC", [3])


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        (["k = spin(0.7)"], "AC"),
        (["k = 1", "k = spin(0.3)"], "AC"),
        (["k = 0", "k = spin(0.3) + 1"], "WA"),
        (["a = spin(0.2)", "b = spin(0.2) + a", "k = b"], "AC"),
        (["a = spin(0.9)", "b = spin(0.9)", "k = spin(0.5)"], "AC"),
        (["k = spin(99)", "k = 0"], "AC"),
        (["k = 0", "k = spin(99)"], "TLE"),
        (["k = 0", "a = spin(99)", "k = a"], "TLE"),
        (["a = spin(0.7)", "k = spin(0.7) + a"], "AC"),
        (["k = 1", "ready = spin(0.4)", "if not ready:\n    k = 0"], "AC"),
        (["k = 1", "def setup():\n    global k\n    k = spin(0.4)", "setup()"], "AC"),
        (["k = sum(range(10**13))"], "TLE"),
        (["k = len(bytes(10**11))"], "MLE"),
        (["if __name__ == '__main__':\n    m = spin(99)\n    print(m)\n    k = 0"], "AC"),
        (["def main():\n    global k\n    k = 0\n    spin(99)\nmain()"], "AC"),
        (["for i in range(10**12): pass", "k = 3\nfor i in range(3): k -= i"], "AC"),
    ],
    ids=str,
)
@pytest.mark.slow
def test_set_up_that_the_answer_needs(hurried, cells, verdict):
    report = hurried.grade(notebook(SPIN, NEEDS_K, *cells))
    assert report.verdict == verdict, report.message


@pytest.mark.parametrize(
    "cells",
    [
        ["def fit():\n    spin(0.4)\n    table[:] = 0", "fit()"],
        ["view = table[:]", "view.fill(spin(0.4))"],
        ["value = spin(0.4)", "table.fill(value)"],
        ["class Fitter:\n    def fit(self): table.fill(spin(0.4))", "f = Fitter()", "f.fit()"],
        [
            "from threading import Thread\nt = Thread(target=lambda: table.fill(spin(0.1)))",
            "t.start()",
            "t.join()",
        ],
    ],
    ids=str,
)
def test_a_slow_statement_that_names_the_answers_data_gets_the_whole_time(hurried, cells):
    shared = "import numpy as np, torch\ntable = np.ones(1)\nk = torch.from_numpy(table)"
    report = hurried.grade(notebook(SPIN, shared, NEEDS_K, *cells))
    assert (report.verdict, report.skipped) == ("AC", ()), report.message


def test_a_constant_or_the_answer_itself_is_not_shared_data(hurried):
    told = []
    constants = "import torch\nk = 0\ndevice = torch.device('cuda' if 0 else 'cpu')\nseen = []"
    loop = "while True: noise_distribution(torch.ones(3).to(device) + k)"
    answer = NEEDS_K + " + 0 * torch.ones(1, device=device) * len(seen)"
    assert hurried.grade(notebook(constants, answer, loop), on_slow=told.append).verdict == "AC"
    assert told == [f"submission.ipynb, cell 3, line 1 is slow, and gets up to 0.2 s: {loop}"]


@pytest.mark.slow
def test_an_imported_file_is_held_to_the_same_rule(hurried):
    helper = f"{SPIN}\nwhile True: pass\ntable = [spin(0.4)]"
    for answer in (
        {"a.py": f"import b\n{RIGHT} + b.table[0]"},
        {"a.ipynb": notebook("%run b", RIGHT + " + table[0]")},
    ):
        report = hurried.grade(answer | {"b.py": helper})
        assert report.verdict == "AC" and [each.file for each in report.skipped] == ["b.py"]


@pytest.mark.slow
def test_a_waiting_learner_is_told_what_is_slow(tmp_path):
    write(tmp_path, {"w.ipynb": notebook(RIGHT, "while True: pass  # \x1b[2J")})
    done = grade(tmp_path / "w.ipynb")
    assert done.returncode == 0 and "\x1b" not in done.stderr
    assert "w.ipynb, cell 2, line 1 is slow, and gets up to 2 s: while True" in done.stderr


def test_the_search_for_a_line_does_not_wait_again_for_an_endless_cell(hurried):
    report = hurried.grade(notebook("while 1: 0", RIGHT.replace("sum", "mean")), locate=True)
    assert (report.location.cell, report.location.line) == (2, 3)


@pytest.mark.parametrize(
    "script",
    [
        f"get_ipython().run_cell_magic('time', '', {RIGHT!r})",
        f"get_ipython().run_line_magic('time', 'k = 0')\nget_ipython().system('ls')\n{NEEDS_K}",
        f"get_ipython().magic('matplotlib inline')\nget_ipython().magic('env K=0')\n{RIGHT}",
        f"get_ipython().run_cell_magic('writefile', 'm.py', 'k = 0')\nfrom m import k\n{NEEDS_K}",
    ],
)
def test_a_notebook_exported_as_a_script(judge, script):
    report = judge.grade(script, filename="work.py")
    assert report.verdict == "AC" and all(each.cause != "failed" for each in report.skipped)


def test_a_cell_that_only_colabs_ipython_could_read(judge):
    report = judge.grade(notebook({"cell_type": "code", "source": " k = 1\nk -= 1"}, NEEDS_K))
    assert (report.verdict, report.skipped) == ("AC", ())


def test_an_endless_cell_that_may_matter_takes_no_time_from_one_that_does(hurried):
    cells = [SPIN, SETTINGS, "while True: cfg.update(x=1)", "k = spin(0.6)", NEEDS_CFG + " + k"]
    assert hurried.grade(notebook(*cells)).verdict == "AC"


@pytest.mark.parametrize(
    "demo",
    [
        "print(noise_distribution([1, 2]))",
        "import logging\nlogging.basicConfig(filename='/absent/run.log')",
        "!pip install torch\n%matplotlib inline\nfiles = !ls",
        "import sys\nsys.exit(1)",
        "while True: pass",
    ],
)
@pytest.mark.slow
def test_a_script_that_does_not_import_runs_as_a_notebook(hurried, demo):
    guarded = "if __name__ == '__main__':\n    k = 0"
    report = hurried.grade(f"{NEEDS_K}\n{demo}\n{guarded}\n", filename="a.py")
    assert report.verdict == "AC" and report.skipped[0].place.startswith("a.py, line ")
    assert hurried.grade(f"{NEEDS_K}\n{guarded}\n").verdict == "RTE"  # this one imports


def test_what_was_skipped_is_told(hurried):
    cells = ["!ls\n\nk = open('<b>').read()", "private words here", "while 1: 0", NEEDS_K]
    report = hurried.grade(notebook(*cells), filename="w.ipynb").for_learner()
    skipped = [(s["cell"], s["line"], s["cause"]) for s in report.to_dict()["skipped"]]
    assert skipped == [(1, 1, "not-run"), (1, 3, "failed"), (2, 1, "failed"), (3, 1, "cut-short")]
    assert "k depends on w.ipynb, cell 1, line 3, which failed:\nFileNotFound" in report.message
    for shown in (text.render(report).plain, html.render(report)):
        assert "w.ipynb, cell 3, line 1" in shown and "private words" not in shown
    assert "'<b>'" not in html.render(report)


@pytest.mark.parametrize(
    "cell",
    ["def setup():\n    global k\n    k = 1 / 0\nsetup()", "k = 0\nk +", "import absent as k"],
)
def test_a_name_error_points_to_its_cause(judge, cell):
    assert "k depends on submission.ipynb, cell 1" in judge.grade(notebook(cell, NEEDS_K)).message


def test_it_looks_like_a_kernel(judge):
    cell = """
        from IPython import get_ipython as imported
        assert imported() is get_ipython() and "IPKernelApp" in get_ipython().config
        assert type(get_ipython()).__name__ == "ZMQInteractiveShell" and __IPYTHON__
        %env OFFSET=0
        import os
        k = int(os.environ["OFFSET"]) * (imported() is None)
    """
    report = judge.grade(notebook(cell, NEEDS_K))
    assert report.verdict == "AC" and all(each.cause != "failed" for each in report.skipped)


def test_with_no_sandbox_the_top_level_touches_no_file_of_its_owners(unconfined, tmp_path):
    kept = tmp_path / "model.pt"
    kept.write_text("trained")
    harms = [
        *("torch.save(1, p)", "torch.jit.save(torch.jit.script(torch.nn.ReLU()), p)"),
        *("torch.jit.trace(torch.exp, torch.ones(1)).save(p)", "open(p, 'w')", "os.remove(p)"),
        *("sqlite3.connect(p + '.db')", "shutil.rmtree(os.path.dirname(p))"),
    ]
    top = f"import os, shutil, sqlite3, torch\np = {str(kept)!r}\ntorch.save(1, 'own.pt')"
    report = unconfined.grade(notebook(top, *harms, "os.system('rm ' + p)", "!rm $p", RIGHT))
    assert (report.verdict, [each.cell for each in report.skipped]) == ("AC", [*range(2, 11)])
    for harm in set(harms) - {"sqlite3.connect(p + '.db')"}:  # A script may make a new file.
        assert unconfined.grade(f"{top}\n{harm}\n{RIGHT}", examples=True).verdict == "AC"
    assert (list(tmp_path.iterdir()), kept.read_text()) == ([kept], "trained")


@pytest.mark.parametrize(
    "cells",
    [
        ["while True: model.append(model.pop())", "save(model)"],
        ["while True: pass", "if __name__ == '__main__':\n    done = save(model)"],
        ["def train():\n    try:\n        while True: pass\n    finally: save(model)", "train()"],
        ["while True: cfg['lr'] += 0", "save(cfg)"],
        ["while True: len(model)", "table = model", "save(table)"],
    ],
    ids=str,
)
@pytest.mark.usefixtures("hurried")
@pytest.mark.slow
def test_with_no_sandbox_only_what_the_answer_needs_follows_a_cut(
    unconfined_runner, tmp_path, cells
):
    """This `save` is written in C, as that of h5py is, so nothing can refuse it."""
    kept = tmp_path / "model.bin"
    kept.write_text("trained")
    top = "import ctypes\nmodel = [1]\ntable = [1]\n"
    top += f"def save(_): ctypes.CDLL(None).creat({bytes(kept)}, 0)"
    needed = "import os\nos.environ['ONE'] = '1'\nk = int(os.environ['ONE']) - 1"
    answer = f"{NEEDS_CFG} + k + table[0] - 1"
    judge = Judge(seed=7, time_limit=0.5, runner=unconfined_runner)
    report = judge.grade(notebook(SETTINGS, top, *cells, needed, answer))
    assert (report.verdict, kept.read_text()) == ("AC", "trained"), report.message
