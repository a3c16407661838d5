"""A whole `grade FILE`, against `python -c "import torch"`."""

from functools import partial

from benchmarks.common import GRADE, RIGHT, WRONG, compare, import_torch, run

if __name__ == "__main__":
    compare(
        11,
        {
            "import torch": import_torch,
            "a right file": partial(run, GRADE, RIGHT),
            "a right file, no sandbox": partial(run, GRADE, RIGHT, "--no-sandbox"),
            "a wrong file, its mistake named": partial(run, GRADE, WRONG, status=1),
        },
    )
