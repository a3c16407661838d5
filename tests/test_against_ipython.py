"""Notebooks put together at random give the results that real IPython gives them.

To search further: NOTEBOOKS=500 pytest tests/test_against_ipython.py
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from support import notebook, write

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the oracle forks")

START = """
import time, torch, numpy as np
import torch as t
k, cfg, xs = 1, {"a": 2, "b": 3, "inner": {"c": 4}}, [5]
table, array = torch.ones(3), np.ones(3)
class Box:
    n = 6
    def get(self): return self.n
    @classmethod
    def put(cls, n): cls.n = n
box = Box()
def helper(): return 7
def counter():
    count = [0]
    def bump(by=0):
        count[0] += by
        return count[0]
    return bump
bump = counter()
"""
TERMS = [
    *("k", "cfg['a']", "cfg.get('b')", "cfg['inner']['c']", "sum(xs)", "table.sum().item()"),
    *("array.sum().item()", "box.get()", "Box.n", "helper()", "bump()", "late", "globals()['k']"),
    *("torch.tensor(0.1).item()", "captured"),
]
# Each changes what some term gives. N stands for a number.
CHANGES = [
    *("k = N", "k += N", "k, late = N, k", "late = k + N", "del k", "cfg['a'] = N"),
    *("cfg.update(b=N)", "cfg['inner']['c'] += N", "inner = cfg['inner']; inner['c'] = N"),
    *("xs.append(N)", "xs += [N]", "ys = xs; ys.append(N)", "table.mul_(N)", "table[0] = N"),
    *("view = table[1:]; view += N", "array[1:] += N", "np.add(array, N, out=array)"),
    *("box.n = N", "Box.n = N", "Box.put(N)", "setattr(Box, 'get', lambda self: N)", "bump(N)"),
    *("helper = lambda: k + N", "t.set_default_dtype(t.float64)", "exec('k = N', globals())"),
    *("globals()['late'] = N", "xs.extend(x * N for x in range(3))", "k = sum(xs) + helper()"),
    *("cfg['a'] = table.sum().item()", "from math import pi as k", "(k := N)"),
]
WAYS = [
    "CHANGE",
    "for _ in range(2):\n    CHANGE",
    "i = 0\nwhile i < 2:\n    i += 1\n    CHANGE",
    "if __name__ == '__main__':\n    CHANGE",
    "if __name__ != '__main__':\n    CHANGE",
    "if 'get_ipython' in dir(__builtins__) or get_ipython():\n    CHANGE",
    "try:\n    import absent\nexcept ImportError:\n    CHANGE",
    "try:\n    open('absent.txt')\n    k = 0\nfinally:\n    CHANGE",
    "with torch.no_grad():\n    CHANGE\n    1 / 0\n    k = -1",
    "open('absent.txt')\nCHANGE",
    "%time CHANGE",
    "%%time\nCHANGE",
    "\n\n%%capture\nCHANGE",
    "!true\n%config Completer.greedy = False\n? len\nCHANGE",
    ">>> CHANGE",
    "In [3]: CHANGE",
    "    CHANGE",
    "CHANGE\nthis does not parse",
    "import asyncio\nawait asyncio.sleep(0)\nCHANGE",
    "def setup():\n    global k, late, xs, helper\n    CHANGE\nsetup()",
    "def never():\n    global k, late, xs, helper\n    CHANGE",
]
SLOW_WAYS = [
    "for _ in range(1):\n    time.sleep(0.2)\n    CHANGE",
    "for _ in range(1):\n    CHANGE\n    time.sleep(0.2)",
    "def setup():\n    global k, late, xs, helper\n    time.sleep(0.2)\n    CHANGE\nsetup()",
    "if __name__ == '__main__':\n    time.sleep(0.2)\n    CHANGE",
    "ready = time.sleep(0.2) or True\nif ready:\n    CHANGE",
    "ready = False\nready = time.sleep(0.2) or True\nfor _ in range(ready):\n    CHANGE",
    "try:\n    time.sleep(0.2) or 1 / 0\nexcept Exception:\n    CHANGE",
    "for _ in range(1):\n    try:\n        time.sleep(0.2)\n        CHANGE\n    except: pass",
]
OTHERS = [
    *("k + 1\n", "late = _", "late = %time k * 2", "ls = 3\nls -= 1\nlate = ls", "late = !true"),
    *("%%timeit -n1 -r1\nk = 99", "%%bash\necho k=1", "print(noise_distribution([1]))"),
    *("table.cuda()", "import math as late, absent", "raise SystemExit", "def helper(): return k"),
    *("%%writefile mod.py\ndef f(): return 8", "from mod import f as helper", "%reset -f"),
    "def helper(x=k):\n    '''\n    >>> helper()\n    '''\n    return (x\n    % 5)",
    "from __future__ import annotations\ndef helper(x: Absent = 9): return x",
]
FILES = {
    "tools.py": "import sys\nk = 11 + len(sys.argv)\nif __name__ == '__main__':\n    late = 12",
    "more.py": "k += 13",
    "other.ipynb": notebook("k = 14", "%time xs.append(15)"),
    "n.txt": "16",
    "code/n.txt": "17",
    "code/inner.py": "def f(): return 18",
}
WITH_FILES = [
    *("%run tools.py", "%run tools a b", "%run -n tools.py", "%run -i more.py", "%run absent.py"),
    *("%run other.ipynb", "%run code/inner.py\nhelper = f", "name = 'tools'\n%run {name}.py"),
    *("%cd code", "%cd -q code\n%cd -", "%cd absent", "import os\nos.chdir('code')"),
    *("k = int(open('n.txt').read())", "from inner import f as helper", "from tools import k"),
    *("%%writefile n.txt\n19", "%%writefile -a n.txt\n\n", "%%writefile more.py\nk += 20"),
    "torch.save(table * 21, 'saved.pt')\ntable = torch.load('saved.pt')",
    "%env OFFSET=22\nimport os\nk = int(os.environ['OFFSET'])",
]
# Real IPython would never finish these, so only we are given them.
ENDLESS = [
    "while True: pass",
    "for _ in range(10**12):\n    loss = sum(range(k if 'k' in dir() else 1))",
    "time.sleep(1000)",
    "sum(range(10**13))",
    "import os\nos._exit(0)",
    "hog = []\nwhile True: hog.append(bytes(10**8))",
]


def draw(rng):
    def cell(ways):
        change = rng.choice(CHANGES).replace("N", str(rng.randint(2, 9)))
        return rng.choice(ways).replace("CHANGE", change)

    cells = [cell(WAYS) for _ in range(rng.randint(3, 8))]
    cells += [cell(SLOW_WAYS) for _ in range(rng.choice([0, 1, 1, 2]))]
    cells += rng.sample(WITH_FILES, 4)
    cells += rng.sample(OTHERS, 2) + rng.sample(ENDLESS, rng.random() < 0.3)
    terms = rng.sample([t for t in TERMS if t != "late" or rng.random() < 0.3], rng.randint(2, 9))
    total = " + ".join(f"{10**place} * {term}" for place, term in enumerate(terms))
    cells.append(
        f"def noise_distribution(counts, alpha=0.75, captured={rng.choice(['0', 'xs[-1]'])}):\n"
        f"    return counts * 0 + ({total})"
    )
    rng.shuffle(cells)
    return [START, *cells]


def ours(judge, cells):
    whole = [{"cell_type": "code", "source": cell} for cell in cells]
    report = judge.grade(FILES | {"work.ipynb": notebook(*whole)}, examples=True)
    if report.verdict == "WA":
        return report.cases[0].evidence.actual
    if report.cases and report.cases[0].verdict == "RTE":
        return report.cases[0].message.partition(":")[0]
    return "KeyError" if report.verdict in ("CE", "RTE") else report.message  # it is not defined


@pytest.mark.slow
def test_random_notebooks(judge, tmp_path, monkeypatch):
    monkeypatch.setattr("grader.loader.pacing.USUAL_SECONDS", 0.6)  # to wait less for the endless
    seeds = [*range(int(os.getenv("NOTEBOOKS", 20))), 101, 151]
    notebooks = [draw(random.Random(seed)) for seed in seeds]
    counts = judge.suite("noise-distribution").cases[0].case.input["counts"].data.tolist()
    finite = ([cell for cell in cells if cell not in ENDLESS] for cells in notebooks)
    jobs = ([str(write(tmp_path / str(n), FILES)), cells, counts] for n, cells in enumerate(finite))
    (tmp_path / "in").write_text("".join(f"{json.dumps(job)}\n" for job in jobs))
    with (
        (tmp_path / "in").open() as lines,
        subprocess.Popen(
            [sys.executable, Path(__file__).with_name("real_ipython.py")],
            stdin=lines,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=tmp_path,
            env=os.environ | {"IPYTHONDIR": str(tmp_path)},
        ) as ipython,
    ):
        found = [ours(judge, cells) for cells in notebooks]
        wanted = [json.loads(line) for line in ipython.stdout]
    assert sum(isinstance(each, list) for each in wanted) > len(wanted) / 2
    differing = [
        f"{a} for {b}\n" + "\n---\n".join(cells[1:])
        for cells, a, b in zip(notebooks, found, wanted, strict=True)
        if a != b
    ]
    assert not differing, "\n\n=====\n".join(differing)
