"""The `grade` command. Importing torch takes longest, so that starts before anything else."""

import gc
import os
import sys


def main() -> None:
    """Start the fork server if it is likely to be needed, and then run the command line."""
    if __name__ == "__main__" and sys.path[0] == os.getcwd():
        # `python -m` puts the learner's folder first, where a `random.py` would hide Python's.
        del sys.path[0]
    _open_standard_streams()
    from grader.runner import launch

    try:
        if launch.CAN_FORK and _will_grade(sys.argv[1:]):
            launch.early.append(launch.ServerProcess())
        from grader.frontends.cli import command

        command(prog_name="grade")
    except KeyboardInterrupt:
        sys.exit(130)  # Shells use 128 plus the number of the signal, which is SIGINT.
    finally:
        for unused in launch.early:
            unused.stop()
        gc.freeze()  # This saves the time of a last garbage collection at exit.


def _will_grade(words: list[str]) -> bool:
    """Guess from the arguments whether the command will run code. A wrong guess costs only time."""
    has_file = any(word.lower().endswith((".py", ".ipynb", ".zip")) for word in words)
    first = words[0] if words else ""
    if first == "serve":
        return not os.environ.get("CELERY_BROKER_URL")  # With it, workers run the code.
    return has_file or first in ("batch", "class", "verify") or os.path.isdir(first)


def _open_standard_streams() -> None:
    """Open the null device in place of any standard stream that is closed.

    Otherwise the next socket would get its number, and a child would take that socket for a stream.
    """
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            mode = "w" if number else "r"
            setattr(sys, name, os.fdopen(number, mode, encoding="utf-8", closefd=False))


if __name__ == "__main__":
    main()
