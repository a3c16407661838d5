"""The start of a child that is a fresh interpreter. `runner.spawn` is the judge's side."""

import os
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

import psutil

from grader.runner import tempdirs
from grader.runner.protocol import CHILD_MODULE
from grader.runner.spawn import kill_descendants

_POLL_SECONDS = 0.25  # between checks that the judge is alive, so how long a child may outlive it


def main(judge_pid: str, preloaded: str, folder: str) -> None:
    """Serve the judge's requests on the standard streams, until it hangs up or dies."""
    judge = psutil.Process(int(judge_pid))
    threading.Thread(target=_die_with, args=(judge, folder), daemon=True).start()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Move the channel off the standard streams, so that `input` and `print` cannot disturb it.
    requests, replies, output = os.dup(0), os.dup(1), os.dup(2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Importing torch takes a second, so it comes after the thread that watches the judge starts.
    from grader.runner.child import preloading, warmup

    child = import_module(CHILD_MODULE).Child(requests, replies, output)
    warmup.warm_up()
    if preloaded == "True":
        preloading.preload()
    child.serve(lambda: folder or None, is_confined=False)


def _die_with(judge: psutil.Process, folder: str) -> None:
    """Wait for the judge to die, then kill what this child started, clean up, and exit."""
    with suppress(psutil.Error):
        while judge.is_running() and judge.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_POLL_SECONDS)
    kill_descendants(os.getpid())
    if folder:
        tempdirs.remove_tree(os.path.dirname(folder))
    os._exit(1)
