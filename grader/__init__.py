"""tensorgrade: an online-judge grader for PyTorch.

`Judge.grade` takes a *submission* (one person's files) and a *problem*, and returns a `Report`.
Problems come in a folder called a *pack*. The *judge* is the calling process: it holds the expected
results, and never runs a submission or imports torch. Code runs in a *child*, a separate process
that is sandboxed where the host allows, and that sends back plain data.

Start with `judge.py`. docs/architecture.md describes the layers.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from grader.model.errors import GraderError, PackError, SandboxUnavailable, UnknownProblem

if TYPE_CHECKING:
    from grader.judge import Judge
    from grader.model.report import Report, Verdict

__version__ = "0.1.0"
__all__ = [
    "GraderError",
    "Judge",
    "PackError",
    "Report",
    "SandboxUnavailable",
    "UnknownProblem",
    "Verdict",
]

# Imported on first use, so that the command can start the fork server before it loads NumPy.
_LAZY = {"Judge": "grader.judge", "Report": "grader.model.report", "Verdict": "grader.model.report"}


def __getattr__(name: str) -> object:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def load_ipython_extension(shell: object) -> None:
    """`%load_ext grader` adds the `%%grade` cell magic."""
    from grader.frontends import magic

    magic.load(shell)


def unload_ipython_extension(shell: object) -> None:
    from grader.frontends import magic

    magic.unload(shell)
