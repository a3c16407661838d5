"""The `grade` command. Importing torch takes longest, so that starts before anything else."""

import gc
import os
import sys


def main() -> None:
    if __name__ == "__main__" and sys.path[0] == os.getcwd():
        del sys.path[0]  # `python -m` puts the learner's folder first, with its `random.py`
    from grader.runner import launch

    try:
        has_file = any(word.lower().endswith((".py", ".ipynb")) for word in sys.argv[1:])
        if launch.CAN_FORK and (has_file or sys.argv[1:2] == ["batch"]):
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
