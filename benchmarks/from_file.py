"""How good are the problems that `grade new --from` makes, with no edit?

Each file of tests/references becomes a problem, which then grades the right answers and the slips
of answers.toml. Name some files, without `.py`, to try only those.
"""

import sys
import tempfile
import tomllib
from collections import Counter
from contextlib import closing
from pathlib import Path

from grader import Judge
from grader.authoring.from_file.make import Request, make
from grader.runner.launch import CAN_FORK
from grader.runner.pool import Pool

REFERENCES = Path(__file__).parents[1] / "tests/references"
IMPORTS = "import math\nimport numpy as np\nimport torch\nimport torch.nn.functional as F\n"


def main() -> None:
    answers = tomllib.loads((REFERENCES / "answers.toml").read_text(encoding="utf-8"))
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        with closing(Pool(root, "auto", spawn=not CAN_FORK)) as pool:
            for name in sys.argv[1:] or answers:
                slug, text = name.replace("_", "-"), (REFERENCES / f"{name}.py").read_text("utf-8")
                proof = make(root, Request(slug, text), pool, lambda _: None).proof
                judge = Judge(root, seed=1, runner=pool)
                counts = Counter(problems=1, proved=int(not proof.faults), cases=proof.stored)
                if proof.attack:
                    counts.update(mutants=proof.attack.mutants, killed=proof.attack.killed)
                for right in answers[name]["right"]:
                    report = judge.grade(IMPORTS + right, slug)
                    counts.update(right=1, accepted=int(report.verdict == "AC"))
                    if report.verdict != "AC":
                        print(f"  A right answer is rejected: {report.message}")
                for old, new in answers[name]["slips"]:
                    assert old in text, old
                    report = judge.grade(text.replace(old, new, 1), slug)
                    counts.update(slips=1, caught=int(report.verdict in ("WA", "RTE")))
                    if report.verdict not in ("WA", "RTE"):
                        print(f"  A slip gets {report.verdict}: {old!r} becomes {new!r}")
                print(name, dict(counts), *proof.faults, flush=True)
                total.update(counts)
    print("In all", dict(total))


if __name__ == "__main__":
    main()
