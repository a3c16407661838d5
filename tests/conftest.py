import json
import shutil
import sys
from contextlib import closing
from functools import partial

import pytest
from click.testing import CliRunner
from hypothesis import settings
from support import ROOT, SECRET, sgns

from grader import Judge
from grader.frontends.cli import command
from grader.runner.launch import CAN_FORK
from grader.runner.pool import Pool

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def torch_seeded_and_on_one_thread():
    """For tests that use it in this process. More threads only spin on tensors so small."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
        torch.default_generator.manual_seed(0)


@pytest.fixture(scope="session")
def runner():
    with closing(Pool(ROOT, "auto", spawn=not CAN_FORK)) as pool:
        yield pool


@pytest.fixture(scope="session")
def judge(runner):
    return Judge(seed=7, runner=runner)


@pytest.fixture(scope="session")
def unconfined_runner():
    with closing(Pool(ROOT, "off", spawn=not CAN_FORK)) as pool:
        yield pool


@pytest.fixture(scope="session")
def unconfined(unconfined_runner):
    return Judge(seed=7, runner=unconfined_runner)


@pytest.fixture
def pack(tmp_path):
    """A pack of one's own: the SGNS Step, with one wrong solution."""
    root = tmp_path / "pack"
    for folder in ("problem", "solutions", "testcases"):
        ignore = shutil.ignore_patterns("wrong", "accepted", "mistakes.toml")
        shutil.copytree(ROOT / folder / "sgns-step", root / folder / "sgns-step", ignore=ignore)
    wrong = "solutions/sgns-step/wrong/repeats-overwritten.py"
    (root / wrong).parent.mkdir()
    shutil.copy(ROOT / wrong, root / wrong)
    return root


@pytest.fixture
def secret_pack(pack):
    """That pack with one more hidden case, whose input holds the digits of SECRET."""
    file = pack / "testcases/sgns-step/cases.json"
    document = json.loads(file.read_text())
    matrices = {"W_in": [[0.0], [float(f"0.{SECRET}")]], "W_out": [[0.0], [0.0]]}
    inputs = matrices | {"center_id": 0, "pos_id": 0, "neg_ids": [0], "lr": 1}
    document["cases"].append(
        {"name": f"case-{SECRET}", "group": "mixed", "input": inputs, "expected": matrices}
    )
    file.write_text(json.dumps(document))
    return pack


@pytest.fixture
def judge_of(runner):
    """Makes a `Judge` of any pack on the shared fork server, which spares an import of torch."""
    return partial(Judge, runner=runner)


@pytest.fixture
def run(runner, monkeypatch, tmp_path):
    """The command in this process, on the shared fork server, in a folder of its own."""
    monkeypatch.setattr("grader.judge.Judge", partial(Judge, runner=runner))
    monkeypatch.delenv("TENSORGRADE_SEED", raising=False)
    monkeypatch.chdir(tmp_path)

    def invoke(*words, status=0):
        result = CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False)
        assert status in (None, result.exit_code), result.output
        return result.output

    return invoke


@pytest.fixture
def first_step(run, tmp_path):
    """Grades the folder `in` on one problem of a copy of the pack."""
    shutil.copytree(ROOT / "docs/example-pack", tmp_path / "pack")
    words = "class in --problem standardize --pack pack --output out"
    return partial(run, *words.split())


@pytest.fixture
def held(tmp_path):
    def source(name):
        """Notes each time that it starts, and keeps a processor busy until it is let go."""
        top = f"""
            with open({str(tmp_path / "started")!r}, "a") as file:
                file.write("{name} ")
            while not os.path.exists({str(tmp_path / "go")!r}):
                pass
            """
        return sgns("return right(*args)", top)

    return source
