"""Runs each notebook on stdin in a real IPython, and prints what its answer then gives."""

import json
import os
import sys

import torch
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


class GoesOn(InteractiveShell):
    """Past each statement that fails."""

    async def run_code(self, *arguments, **options):
        await super().run_code(*arguments, **options)
        return False

    def showtraceback(self, *_, **__): ...


def outcome(shell, cells, counts):
    for cell in cells:
        shell.run_cell(cell, store_history=True)
    try:
        counts = torch.tensor(counts, dtype=torch.float64)
        return shell.user_ns["noise_distribution"](counts).tolist()
    except Exception as error:
        return type(error).__name__


if __name__ == "__main__":
    results, lines = os.fdopen(os.dup(1), "w"), sys.stdin.readlines()
    os.dup2(2, 1)
    kernel = GoesOn.instance(config=Config(HistoryManager={"enabled": False}))
    for line in lines:
        if not os.fork():
            folder, cells, counts = json.loads(line)
            kernel.run_line_magic("cd", f"-q {folder}")
            sys.path[:1] = "", folder  # as in a kernel that an editor has started
            print(json.dumps(outcome(kernel, cells, counts)), file=results, flush=True)
            os._exit(0)
        os.wait()
