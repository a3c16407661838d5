"""The `grade` command. Importing torch takes longest, so that starts before anything else."""

import gc
import os
import sys


def main() -> None:
    if __name__ == "__main__" and sys.path[0] == os.getcwd():
        del sys.path[0]  # `python -m` puts the learner's folder first, with its `random.py`
    _open_standard_streams()
    from grader.runner import launch

    try:
        if launch.CAN_FORK and _will_grade(sys.argv[1:]):
            launch.early.append(launch.ServerProcess())
        from grader.frontends.cli import command

        command(prog_name="grade")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        for unused in launch.early:
            unused.stop()
        gc.freeze()  # spares the exit a last collection


def _will_grade(words: list[str]) -> bool:
    has_file = any(word.lower().endswith((".py", ".ipynb", ".zip")) for word in words)
    first = words[0] if words else ""
    return has_file or first in ("batch", "class", "serve", "verify") or os.path.isdir(first)


def _open_standard_streams() -> None:
    """A closed one's number would go to the next socket, which a child would take for a stream."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            mode = "w" if number else "r"
            setattr(sys, name, os.fdopen(number, mode, encoding="utf-8", closefd=False))


if __name__ == "__main__":
    main()
