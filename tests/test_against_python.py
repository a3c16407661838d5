"""Folders put together at random give the results that plain Python gives them.

To search further: FOLDERS=1000 pytest tests/test_against_python.py
"""

import gzip
import io
import os
import random
import sqlite3
import subprocess
import sys

import numpy as np
import pytest
from support import write, zipped

HEAD = (
    "import importlib, os, pathlib, sys\nimport numpy as np\nHERE = pathlib.Path(__file__).parent\n"
)
# The grader has loaded these. Plain Python finds only the last two before a student's own.
TAKEN = ["resource", "secrets", "grader", "queue", "psutil", "signal", "sympy", "time", "stat"]


def array(number):
    np.save(buffer := io.BytesIO(), np.array([number]))
    return buffer.getvalue()


def database(number):
    connection = sqlite3.connect(":memory:")
    connection.executescript(f"create table t(x); insert into t values ({number})")
    data = connection.serialize()
    connection.close()
    return data


def modules(m, n):
    """Each way is some files, and code that leaves a number in `v`. m: a name, n: a number."""
    plain = f"N = {n}"
    return [
        ({f"{m}.py": plain}, f"import {m}\nv = getattr({m}, 'N', 0)"),
        ({f"{m}/__init__.py": plain}, f"v = getattr(importlib.import_module('{m}'), 'N', 0)"),
        ({f"{m}/__init__.py": plain, f"{m}.py": "N = 1"}, f"from {m} import N as v"),
        ({f"{m}/__init__.py": "from .a import *", f"{m}/a.py": plain}, f"from {m} import N as v"),
        (
            {f"{m}/__init__.py": "", f"{m}/a.py": plain, f"{m}/b/c.py": "from ..a import N"},
            f"from {m}.b import c\nv = c.N",
        ),
        (
            {f"lib_{m}/{m}.py": plain},
            f"sys.path.insert(0, str(HERE / 'lib_{m}'))\nimport {m}\nv = getattr({m}, 'N', 0)",
        ),
        ({f"lib_{m}/json.py": plain}, "import json\nv = len(json.dumps([1]))"),
        (
            {f"{m}.zip": zipped({f"z{m}.py": plain})},
            f"sys.path.append('{m}.zip')\nfrom z{m} import N as v",
        ),
        (
            {f"a{m}.py": f"L = [{n}]\nimport b{m}", f"b{m}.py": f"import a{m}\na{m}.L.append(1)"},
            f"import a{m}, b{m}\nv = sum(a{m}.L) + (b{m}.a{m} is a{m})",
        ),
        (
            {f"fast{m}.py": "import absent\nN = 1", f"slow{m}.py": plain},
            f"try:\n    from fast{m} import N as v\nexcept ImportError:\n"
            f"    from slow{m} import N as v",
        ),
        (
            {f"p{m}/__init__.py": "", f"p{m}/n.txt": str(n)},
            f"from importlib.resources import files\n"
            f"v = int((files('p{m}') / 'n.txt').read_text())",
        ),
        (
            {f"p{m}/one.py": plain, f"p{m}/two.py": ""},
            f"import pkgutil, p{m}\nv = len(list(pkgutil.iter_modules(p{m}.__path__)))",
        ),
        ({f"r{m}.py": plain}, f"import runpy\nv = runpy.run_path('r{m}.py')['N']"),
        ({f"r{m}.py": plain}, f"import r{m}\nr{m}.N = 1\nv = importlib.reload(r{m}).N"),
        (
            {f"c{m}.py": f"class A:\n    n = {n}"},
            f"import pickle, c{m}\nv = pickle.loads(pickle.dumps(c{m}.A())).n + len(c{m}.__name__)",
        ),
        (
            {},
            f"open('w{m}.py', 'w').write('{plain}')\nimportlib.invalidate_caches()\n"
            f"from w{m} import N as v",
        ),
    ]


def data(m, n):
    text, binary = {f"d{m}/n.txt": str(n)}, {f"d{m}/n.npy": array(n)}
    return [
        (text, f"v = int(open('d{m}/n.txt').read())"),
        (text, f"v = int((HERE.resolve() / 'd{m}' / 'n.txt').read_text())"),
        (text, f"v = int(os.read(os.open('d{m}/n.txt', os.O_RDONLY), 9))"),
        (text, f"os.chdir('d{m}')\nv = int(open(os.path.abspath('n.txt')).read())\nos.chdir('..')"),
        (text, f"v = np.fromfile(open('d{m}/n.txt', 'rb'), np.uint8)[0]"),
        (text, f"v = sum(len(names) for _, _, names in os.walk('d{m}'))"),
        (text, f"os.rename('d{m}/n.txt', 'd{m}/o')\nv = len(os.listdir('d{m}')[0])"),
        (binary, f"v = np.load('d{m}/n.npy', mmap_mode='r')[0]"),
        ({f"{m}.gz": gzip.compress(b"%d" % n)}, f"v = np.loadtxt('{m}.gz')"),
        (
            {f"{m}.db": database(n)},
            f"import sqlite3\n"
            f"v = sqlite3.connect('{m}.db').execute('select x from t').fetchone()[0]",
        ),
        ({}, f"os.makedirs('o{m}/x')\nnp.save('o{m}/x/a', {n})\nv = np.load('o{m}/x/a.npy')"),
        ({}, f"v = int(open('absent{m}').read())"),
    ]


def draw(rng):
    """Return the files of one folder, by their paths."""
    files, top, body = {}, [HEAD, "found = []"], []
    names = [*rng.sample(TAKEN, 2), "first", "second"]
    rng.shuffle(names)
    for name in names:
        ways = modules if name in TAKEN or rng.random() < 0.3 else data
        more, code = rng.choice(ways(name, rng.randint(2, 9)))
        files |= more
        block = "".join(f"    {line}\n" for line in code.split("\n"))
        recorded = f"try:\n{block}    found.append(float(v))\n"
        recorded += "except (OSError, ImportError):\n    found.append(-1.0)"
        rng.choice([top, body]).append(recorded)
    first_call = "".join(f"        {line}\n" for each in body for line in each.split("\n"))
    files["main.py"] = "\n".join(top) + (
        "\ndef noise_distribution(counts, alpha=0.75):\n"
        f"    if len(found) < {len(names)}:\n{first_call}        pass\n"
        "    return counts * 0 + sum(100**n * v for n, v in enumerate(found))\n"
    )
    return files


def in_plain_python(folder):
    program = "import main; print(float(main.noise_distribution(0)))"
    return float(subprocess.check_output([sys.executable, "-Bc", program], cwd=folder))


@pytest.mark.slow
def test_random_folders(judge, tmp_path):
    folders = [draw(random.Random(seed)) for seed in range(int(os.getenv("FOLDERS", 40)))]
    wanted = [in_plain_python(write(tmp_path / str(n), files)) for n, files in enumerate(folders)]
    differing = []
    for seed, (files, result) in enumerate(zip(folders, wanted, strict=True)):
        wrapped = {f"{'ann/hw 1.0/' * (seed % 2)}{path}": file for path, file in files.items()}
        report = judge.grade(wrapped, "noise-distribution", examples=True)
        is_wrong = report.verdict == "WA" and not report.skipped
        found = report.cases[0].evidence.actual[0] if is_wrong else report.message
        if found != result:
            differing.append(f"{seed}: {found} for {result}\n{list(files)}\n{files['main.py']}")
    assert len(set(wanted)) > len(wanted) / 2
    assert not differing, "\n=====\n".join(differing)
