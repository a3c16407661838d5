"""The least that a forking grader could do: fork, run 60 small cases unchecked, reap.

Does so once for each line on stdin, and answers with a line.
"""

import gc
import json
import os
import runpy
import sys

import torch

from benchmarks.common import CASES, RIGHT


def main() -> None:
    torch.set_num_threads(1)
    step = runpy.run_path(str(RIGHT))["sgns_sgd_step"]
    inputs = [case["input"] for case in json.loads(CASES.read_text())["cases"][:60]]
    for each in inputs:
        each["neg_ids"] = torch.tensor(each["neg_ids"])
        for name in ("W_in", "W_out"):
            each[name] = torch.tensor(each[name], dtype=torch.float64)
    step(**inputs[0])
    gc.freeze()
    for _ in sys.stdin:
        if not (pid := os.fork()):
            for each in inputs:
                step(**each)
            os._exit(0)
        os.waitpid(pid, 0)
        print(flush=True)


if __name__ == "__main__":
    main()
