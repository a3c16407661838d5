"""From a save to its verdict under `--watch`, against `python -c "import torch"`."""

import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.common import GRADE, RIGHT, WRONG, compare, import_torch


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "draft.py")
        file.write_bytes(RIGHT.read_bytes())
        command = subprocess.Popen(
            [GRADE, file, "--watch"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

        def wait_for(text: str) -> None:
            next(line for line in command.stdout or () if text in line)

        def save(source: Path, verdict: str) -> float:
            start = time.perf_counter()
            file.write_bytes(source.read_bytes())
            wait_for(verdict)
            taken = time.perf_counter() - start
            wait_for("Watching")
            return taken

        try:
            wait_for("Watching")
            timers = {
                "a right file": partial(save, RIGHT, "Accepted"),
                "a wrong file, its mistake named": partial(save, WRONG, "repeats-overwritten"),
            }
            compare(9, {"import torch": import_torch, **timers})
        finally:
            command.kill()
            command.wait()


if __name__ == "__main__":
    main()
