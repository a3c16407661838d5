"""Bring an interpreter to the state that every child starts from."""

import gc
import os
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import numpy.random
import torch
import torch.nn.functional as F

from grader.runner.child.main import HOMES

_STACK_BYTES = 1 << 20  # per thread; it is small because it counts towards the memory limit


def warm_up() -> None:
    """Set up threads, folders and the import path, and do torch's one-time work in advance."""
    torch.set_num_threads(1)
    # Ignore requests for more threads. They would gain nothing under a limit on CPU time, and some
    # builds of torch need files to start them.
    vars(torch).update(
        dict.fromkeys(("set_num_threads", "set_num_interop_threads"), lambda _: None)
    )
    threading.stack_size(_STACK_BYTES)
    scratch = tempfile.tempdir = _scratch_folder()
    os.chdir(scratch)
    os.environ.update(dict.fromkeys((*HOMES, "TORCHINDUCTOR_CACHE_DIR"), scratch))
    sys.path[:] = installation()
    sys.argv[:] = ["submission.py"]
    sys.dont_write_bytecode = True
    _use_common_operations()
    gc.freeze()  # A child's garbage collector would otherwise touch, and so copy, every page.


def _scratch_folder() -> str:
    """Return a temporary folder. Libraries ask for one as they load, even if they never write."""
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:  # No folder can be written to.
        return os.path.abspath(os.sep)


def _use_common_operations() -> None:
    """Run common operations once, since each sets itself up on its first use.

    Never call `backward()` here: a process that has run it breaks its forked children.
    """
    x, ids = torch.from_numpy(np.ones((2, 2))).clone(), torch.tensor([0, 1])
    for name in ("abs", "detach", "exp", "log", "mean", "neg", "sqrt", "squeeze", "sum", "tolist"):
        getattr(x, name)()
    for function in (torch.zeros_like, torch.exp, torch.sigmoid, F.softplus, F.logsigmoid):
        function(x)
    x[0] = torch.dot(x[0], x[1]) * x[0] @ x + 1 / x[0, 0].item() - x[1]
    x[ids] += torch.where(x > 0, x / 2, x.T @ x).logsumexp(0).unsqueeze(0)
    x[0] -= 0.5 * torch.outer(x[0], x[1]).sum(0)
    x.index_add_(0, torch.cat([ids]), torch.stack(list(x)), alpha=-1.0)


def installation() -> list[str]:
    """Return the entries of `sys.path` that hold Python and its packages, not someone's project."""
    standard = Path(os.__file__).parent
    homes = {Path(str(module.__file__)).parents[1] for module in (np, torch)}
    return [
        str(folder)
        for folder in map(Path, dict.fromkeys(sys.path))
        if folder in homes
        or folder.is_relative_to(standard)
        or folder.name in ("site-packages", "dist-packages", "lib-dynload", "DLLs")
    ]
