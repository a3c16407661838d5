"""The `grade` command. Importing torch takes longest, so that starts before anything else."""

import gc
import os
import sys


def main() -> None:
    if __name__ == "__main__" and sys.path[0] == os.getcwd():
        del sys.path[0]  # `python -m` puts the learner's folder first, with its `random.py`
    from grader.runner import launch

    try:
        if launch.CAN_FORK and any(a.lower().endswith((".py", ".ipynb")) for a in sys.argv[1:]):
            launch.early.append(launch.ServerProcess())
        from grader.cli import command

        command(prog_name="grade")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        for unused in launch.early:
            unused.stop()
        gc.freeze()  # spares the exit a last collection


if __name__ == "__main__":
    main()
