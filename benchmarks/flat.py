"""The memory and open files of one judge and its fork server, over 1,000 grades."""

import sys

import psutil

from benchmarks.common import RIGHT, WRONG
from grader import Judge

CRASH = "import os\ndef sgns_sgd_step(*arguments): os.abort()"
ALLOWED_GROWTH_MIB = 8


def main() -> None:
    sources = [RIGHT.read_text(), WRONG.read_text(), CRASH, "def ("]
    readings = []
    with Judge() as judge:
        judge.prepare("sgns-step")
        processes = [psutil.Process(), *psutil.Process().children()]
        for count in range(1, 1001):
            judge.grade(f"{sources[count % len(sources)]}\n# {count}")
            if count % 100 == 0:
                mib = sum(process.memory_info().rss for process in processes) / 2**20
                files = sum(process.num_fds() for process in processes)
                readings.append((mib, files))
                print(f"{count:5} grades {mib:7.1f} MiB {files:3} open files")
    (first_mib, first_files), (mib, files) = readings[0], readings[-1]
    # A child that is starting or ending holds up to three sockets in the server.
    if mib - first_mib > ALLOWED_GROWTH_MIB or files - first_files > 4:
        sys.exit("It grew.")


if __name__ == "__main__":
    main()
