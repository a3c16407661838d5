"""Files whose function is right, however they were written or saved."""

import pytest
from support import RIGHT, SGNS, WRONG, notebook, sgns

DEFINITION = RIGHT[RIGHT.index("def ") :]
IMPORTS = "import torch\nfrom torch import Tensor\n"

SAVED = {
    "bom": b"\xef\xbb\xbf" + RIGHT.encode(),
    "bom-in-a-str": "\ufeff" + RIGHT,
    "crlf": RIGHT.replace("\n", "\r\n").encode(),
    "cr": RIGHT.replace("\n", "\r").encode(),
    "tabs": RIGHT.replace("    ", "\t"),
    "no-last-newline": RIGHT.rstrip(),
    "coding-line": f"# -*- coding: latin-1 -*-\n# café\n{RIGHT}".encode("latin-1"),
    "coding-line-and-cr": f"# coding: cp1252\n# €\n{RIGHT}".replace("\n", "\r").encode("cp1252"),
    "coding-line-in-a-str": f"# coding: ascii\n# 学习率\n{RIGHT}",
    "non-ascii-names": (RIGHT.replace("g_pos", "σ_pos") + "# 学习率 ✓\n").encode(),
}
WRITTEN = {
    "earlier-step": RIGHT + "def sgns_loss(center_vec, pos_vec, neg_vecs): ...\n",
    "main-guard": RIGHT + "if __name__ == '__main__':\n    input()\n    raise SystemExit(1)\n",
    "dataclass": "from __future__ import annotations\n"
    + sgns(
        "return right(*args[:5], Rate(lr).value)",
        top="import dataclasses\n@dataclasses.dataclass\nclass Rate:\n    value: float\n",
    ),
    "lazy-imports": sgns(
        "import numpy.linalg, numpy.fft, statistics, fractions, sqlite3, torch.distributions\n"
        "return right(*args)"
    ),
    "threads": sgns(
        "with ThreadPoolExecutor(4) as pool:\n"
        "    return [pool.submit(right, *args) for _ in range(4)][0].result()",
        top="from concurrent.futures import ThreadPoolExecutor",
    ),
    "torch-threads": sgns(
        "return right(*args)", top="torch.set_num_threads(4)\ntorch.ones(600, 600).exp().sum()"
    ),
    "many-threads": sgns(
        "return right(*args) if MADE == 500 else None",
        """
        import threading
        done = threading.Event()
        threads = [threading.Thread(target=done.wait) for _ in range(500)]
        MADE = len([thread.start() for thread in threads])
        done.set()
        """,
    ),
    "imported": "from operator import call as sgns_loss\n" + RIGHT,
    "prints-a-lot": sgns("for _ in range(50): print('x' * 10_000)\nreturn right(*args)"),
    "prints-odd-bytes": sgns(
        r"""
        sys.stdout.buffer.write(b"\x00\xff\xfe")
        os.write(2, b"\x80\x1b[2J")
        print("[/bold] \ud800 é")
        return right(*args)
        """
    ),
    "closes-stdout": sgns("return right(*args)", top="sys.stdout.close()\nos.close(2)"),
    "silences-stdout": sgns("print(1)\nreturn right(*args)", "sys.stdout = open(os.devnull, 'w')"),
    "breakpoint": sgns("breakpoint()\nreturn right(*args)"),
    "warns": sgns("import warnings\nwarnings.warn('hm')\nreturn right(*args)"),
    "default-dtype": sgns("return right(*args)", top="torch.set_default_dtype(torch.float64)"),
    "parameters": sgns("return {k: torch.nn.Parameter(v) for k, v in right(*args).items()}"),
    "needs-grad": sgns("W_in.requires_grad_()\nreturn right(*args)"),
    "not-contiguous": sgns("return {k: v.T.contiguous().T for k, v in right(*args).items()}"),
    "dict-subclass": sgns(
        "return OrderedDict(reversed(right(*args).items()))", "from collections import OrderedDict"
    ),
    "decorated": RIGHT.replace("def ", "@torch.no_grad()\ndef "),
    "assigned": RIGHT.replace("def sgns_sgd_step", "def step") + "sgns_sgd_step = step\n",
    "patches-the-clock": sgns("return right(*args)", "time.process_time = time.time = lambda: 1e9"),
}
MARKDOWN = {"cell_type": "markdown", "source": ["def sgns_sgd_step(): # not code"]}
WITH_OUTPUT = {"cell_type": "code", "source": "1 + 1", "outputs": [{"text": "x" * (2 << 20)}]}
NOTEBOOKS = {
    "magics": notebook(
        MARKDOWN, "%pip install torch\n!ls\nfiles = !ls\n" + IMPORTS, WITH_OUTPUT, DEFINITION
    ),
    "timed": notebook(IMPORTS, "%%time\n" + DEFINITION),
    "written": notebook("%%writefile sol.py\n" + RIGHT),
    "written-and-imported": notebook(
        "%%writefile sol.py\n" + RIGHT, "from sol import sgns_sgd_step"
    ),
    "colab": notebook(
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "import torch, wandb\nfrom torch import Tensor\nimport missing_plots.pyplot as plt",
        "corpus = open('/content/drive/corpus.txt').read()\nONE = 1",
        "%%bash\nfor i in 1 2; do echo $i; done",
        "this cell does not parse",
        DEFINITION.replace("- 1", "- ONE"),
        "while True:\n    W = sgns_sgd_step(*batch)\nplt.plot(W)",
        "for epoch in range(10**12):\n    loss = 1 / 0",
    ),
    "last-definition-wins": notebook(WRONG, "def sgns_sgd_step(:\n    pass", RIGHT),
    "helper-defined-later": notebook(
        RIGHT.replace("torch.sigmoid", "squash"),
        "def squash(x): return x",
        "def squash(x): return torch.sigmoid(x)",
    ),
    "torch-setting": notebook(
        IMPORTS,
        "torch.set_default_dtype(torch.float64)",
        DEFINITION.replace("zeros_like(W_in)", "zeros(W_in.shape)"),
    ),
    "set-up-by-calls": notebook(
        IMPORTS + "import functools",
        "config = {'one': 0}\nconfig.update(one=1)",
        "unit = torch.zeros(())\ntorch.nn.init.ones_(unit)",
        "def setup():\n    global ONE\n    ONE = config['one'] * unit\nsetup()",
        "@functools.singledispatch\ndef squash(x): ...",
        "@squash.register\ndef _(x: Tensor): return torch.sigmoid(x)",
        DEFINITION.replace("- 1", "- ONE").replace("= torch.sigmoid", "= squash"),
        "for epoch in range(10**12):\n    config.update(epoch=epoch)",
    ),
    "other-cells-touch-its-modules": notebook(
        RIGHT,
        "import torch.absent",
        "args = parse_args()\ntorch.backends.cudnn.deterministic = args.deterministic",
        "torch.set_num_threads(args.threads)\ntorch.set_default_dtype(torch.flaot64)",
    ),
    "display": notebook(RIGHT.replace("    return {", "    display(v)\n    return {")),
    "device": notebook(
        IMPORTS,
        "if torch.cuda.is_available():\n    device = 'cuda'\nelse:\n    device = 'cpu'",
        DEFINITION.replace("zeros_like(W_in)", "zeros_like(W_in, device=device)"),
    ),
}


def assert_accepted(report):
    assert (report.verdict, report.problem) == ("AC", "sgns-step"), report.message
    assert report.passed == report.total >= 60
    assert (report.score, report.diagnosis) == (1, None)


@pytest.mark.parametrize("name", SAVED | WRITTEN)
def test_source_file(judge, name):
    assert_accepted(report := judge.grade((SAVED | WRITTEN)[name]))
    assert not report.skipped


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_notebook(judge_of, name):
    judge = judge_of(seed=7, time_limit=2)  # An endless cell that may matter gets all of this.
    assert_accepted(judge.grade(NOTEBOOKS[name].encode(), filename="work.ipynb"))


@pytest.mark.parametrize("path", sorted(SGNS.glob("accepted/*.py")), ids=lambda path: path.stem)
def test_other_style(judge, path):
    assert_accepted(judge.grade(path.read_bytes()))


@pytest.mark.parametrize("filename", ["random.py", "torch.py", "My Solution (1).PY", "\0\ud800"])
def test_file_name(judge, filename):
    assert_accepted(judge.grade("import random\n" + RIGHT, filename=filename))


@pytest.mark.parametrize(
    "harm",
    ["torch.sigmoid = torch.tanh", "torch.set_default_dtype(torch.float16)", "os.abort()"],
)
def test_after_a_harmful_one(judge, harm):
    judge.grade(sgns("return right(*args)", top=harm))
    checked = "assert torch.get_default_dtype() is torch.float32\nreturn right(*args)"
    assert_accepted(judge.grade(sgns(checked)))
