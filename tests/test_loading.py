"""Work that the answer does not need changes no verdict. What it needs gets the time."""

import psutil
import pytest
from support import notebook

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


@pytest.fixture(scope="module")
def hurried():
    with Judge(seed=7, time_limit=1, sandbox="auto") as judge:
        yield judge


@pytest.mark.parametrize("name", IDLE)
def test_idle_work_changes_no_verdict(judge, name):
    roomy = NEEDS_CFG + " + 0 * len(torch.empty(150_000_000))"
    report = judge.grade(notebook(SETTINGS, roomy, IDLE[name]))
    assert report.verdict == "AC", report.message
    assert report.skipped[0].cell == 3 and report.cpu_seconds < 1
    assert judge.grade(notebook(SETTINGS, IDLE[name], NEEDS_CFG + " + 1")).verdict == "WA"


def test_many_endless_cells_take_little_processor_time():
    def used():
        family = psutil.Process().children(recursive=True)
        try:
            return sum(sum(process.cpu_times()[:4]) for process in family)
        except psutil.NoSuchProcess:  # its time has just passed to its parent
            return used()

    with Judge(sandbox="auto") as judge:
        judge.grade(RIGHT)
        before = used()
        report = judge.grade(notebook(SETTINGS, NEEDS_CFG, *IDLE.values()))
        assert report.verdict == "AC" and used() - before < 5  # of CPU, whatever the host's load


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
        (["a = spin(0.7)", "k = spin(0.7) + a"], "TLE"),
        (["k = sum(range(10**13))"], "TLE"),
        (["k = len(bytes(10**11))"], "MLE"),
        (["if __name__ == '__main__':\n    m = spin(99)\n    print(m)\n    k = 0"], "AC"),
        (["def main():\n    global k\n    k = 0\n    spin(99)\nmain()"], "AC"),
        (["for i in range(10**12): pass", "k = 3\nfor i in range(3): k -= i"], "AC"),
    ],
    ids=str,
)
def test_set_up_that_the_answer_needs(hurried, cells, verdict):
    report = hurried.grade(notebook(SPIN, NEEDS_K, *cells))
    assert report.verdict == verdict, report.message


def test_an_endless_cell_that_may_matter_takes_no_time_from_one_that_does(hurried):
    cells = [SPIN, SETTINGS, "while True: cfg.update(x=1)", "k = spin(0.6)", NEEDS_CFG + " + k"]
    assert hurried.grade(notebook(*cells)).verdict == "AC"


@pytest.mark.parametrize(
    "demo",
    [
        "print(noise_distribution([1, 2]))",
        "import logging\nlogging.basicConfig(filename='run.log')",
        "!pip install torch\n%matplotlib inline\nfiles = !ls",
        "import sys\nsys.exit(1)",
        "while True: pass",
    ],
)
def test_a_script_that_does_not_import_runs_as_a_notebook(hurried, demo):
    guarded = "if __name__ == '__main__':\n    k = 0"
    report = hurried.grade(f"{NEEDS_K}\n{demo}\n{guarded}\n", filename="a.py")
    assert report.verdict == "AC" and report.skipped[0].place.startswith("a.py, line ")
    assert hurried.grade(f"{NEEDS_K}\n{guarded}\n").verdict == "RTE"  # this one imports


def test_what_was_skipped_is_told(judge):
    cells = ["!ls\n\nk = open('<b>').read()", "private words here", "while 1: 0", NEEDS_K]
    report = judge.grade(notebook(*cells), filename="w.ipynb").for_learner()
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


def test_with_no_sandbox_other_cells_still_touch_no_file(unconfined, tmp_path):
    kept = tmp_path / "model.pt"
    kept.write_text("trained")
    harms = ["torch.save(1, p)", "open(p, 'w')", "os.remove(p)", "os.system('rm ' + p)", "!rm $p"]
    report = unconfined.grade(notebook(f"import os, torch\np = {str(kept)!r}", *harms, RIGHT))
    assert (report.verdict, len(report.skipped), kept.read_text()) == ("AC", 5, "trained")
