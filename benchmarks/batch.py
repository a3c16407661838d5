"""A class of varied files through `grade batch`, against `python -c "import torch"`.

A quarter of the files are wrong. The right ones are in every style that the problem has, and half
of them round in a way of their own, so that the judge has never seen their replies.
"""

import json
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import click

from benchmarks.common import GRADE, RIGHT, SOLUTIONS, import_torch, run_with_memory, wrong_texts

_OWN_ROUNDING = """
_step = sgns_sgd_step
def sgns_sgd_step(W_in, W_out, center_id, pos_id, neg_ids, lr):
    return _step(W_in, W_out, center_id, pos_id, neg_ids, lr * (1 + {nudge}))
"""
_EXTRAS = (
    "",
    "import math\n\ndef sigmoid(x):\n    return 1 / (1 + math.exp(-x))\n",
    "import torch\nprint('check:', torch.ones(3).sum())\n",
    "if __name__ == '__main__':\n    print(sgns_sgd_step.__name__)\n",
)


def write_class(folder: Path, count: int) -> None:
    """Write the files. Each one's name says whether it is right."""
    rng = random.Random(0)
    rights = [path.read_text() for path in (RIGHT, *sorted(SOLUTIONS.glob("accepted/*.py")))]
    wrongs = list(wrong_texts().values())
    for number in range(count):
        is_right = number % 4 > 0
        cells = [rng.choice(rights if is_right else wrongs), rng.choice(_EXTRAS), f"ID = {number}"]
        if is_right and rng.random() < 0.5:
            cells.append(_OWN_ROUNDING.format(nudge=rng.uniform(-1e-13, 1e-13)))
        stem = f"{number}-{'right' if is_right else 'wrong'}"
        if rng.random() < 0.2:
            written = [{"cell_type": "code", "source": cell} for cell in cells]
            (folder / f"{stem}.ipynb").write_text(json.dumps({"cells": written}))
        else:
            (folder / f"{stem}.py").write_text("\n".join(cells))


def grade_class(command: str, folder: Path, count: int) -> tuple[float, float]:
    """Return the seconds taken, and the command's peak memory in MiB."""
    with tempfile.TemporaryFile() as output:
        measured = run_with_memory(command, "batch", folder, output=output)
        output.seek(0)
        rows = [json.loads(line) for line in output]
    as_meant = [row for row in rows if (row["verdict"] == "AC") == ("right" in row["id"])]
    if len(as_meant) != count:
        sys.exit(f"{count - len(as_meant)} verdicts are wrong or missing.")
    return measured


@click.command()
@click.argument("count", type=int, default=1000)
@click.option("--rounds", default=1, help="How often to grade the class.")
@click.option("--against", metavar="GRADE", help="Another install's command, to time in turns.")
def main(count: int, rounds: int, against: str | None) -> None:
    """Grade a class of COUNT files."""
    imports, runs = [import_torch()], defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        write_class(Path(folder), count)
        for command in [GRADE, *filter(None, [against])] * rounds:
            runs[command].append(grade_class(command, Path(folder), count))
            imports += import_torch(), import_torch()
    base = statistics.median(imports)
    for command, measured in runs.items():
        taken, mib = map(statistics.median, zip(*measured, strict=True))
        print(f"{command}: {taken:.1f} s, {taken / base:.1f}x import torch, {mib:.0f} MiB")


if __name__ == "__main__":
    main()
