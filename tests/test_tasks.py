"""`grade worker`, on a real Redis. Every caller here is a bare Celery application."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
import redis
from celery import Celery
from click.testing import CliRunner
from support import GRADE, LEAKS, RIGHT, SECRET, WRONG, Tag, notebook, sgns, wait_for

from grader.cli import command

pytestmark = pytest.mark.redis


class Cluster:
    def __init__(self, stack, folder):
        self._stack = stack
        path = Path(folder, "redis.sock")
        self._start(["redis-server", "--port", "0", "--unixsocket", path, "--save", ""], cwd=folder)
        wait_for(path.exists)
        self.url = f"redis+socket://{path}"
        self.tag = Tag()
        self.redis = stack.enter_context(redis.Redis(unix_socket_path=str(path)))
        # Apart, because a sender with a backend listens for results after Redis has gone.
        self.sender = stack.enter_context(Celery(broker=self.url, set_as_current=False))
        self.results = Celery(broker=self.url, backend=self.url, set_as_current=False).backend

    def _start(self, arguments, **options):
        process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **options)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def worker(self, pack, *options):
        settings = {"CELERY_BROKER_URL": self.url, "TENSORGRADE_SEED": "41"}
        arguments = [GRADE, "worker", "--pack", pack, *options]
        env = os.environ | settings | self.tag.env
        process = self._start(arguments, env=env, start_new_session=True)
        process.banner = process.stdout.readline()
        assert "seed 41," in process.banner
        return process

    def send(self, *arguments, serializer="json", **options):
        task = self.sender.send_task(
            "tensorgrade.grade", arguments, options, queue="tensorgrade", serializer=serializer
        )
        return task.id

    def outcome(self, task):
        wait_for(lambda: self.results.get_state(task) != "PENDING")
        return self.results.get_result(task)

    def grade(self, *arguments, **options):
        return self.outcome(self.send(*arguments, **options))


@pytest.fixture
def cluster(monkeypatch):
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        monkeypatch.delenv(name)  # Celery prefers these to its arguments
    with ExitStack() as stack:
        # Not tmp_path, which can be too long for a socket's name.
        yield Cluster(stack, stack.enter_context(tempfile.TemporaryDirectory()))


def held(source, folder):
    """On an unconfined worker, this leaves a mark and waits to be let go. A sandbox forbids it."""
    return f"""{source}
import os, time
try:
    open({str(folder / "started")!r}, "w").close()
    while not os.path.exists({str(folder / "go")!r}):
        time.sleep(0.02)
except OSError:
    time.sleep(0.1)
"""


def test_every_submission_gets_its_result_though_a_worker_is_killed(cluster, pack, tmp_path):
    options = ("--jobs", "2", "--visibility-timeout", "5")
    victim = cluster.worker(pack, *options, "--no-sandbox")
    survivor = cluster.worker(pack, *options)
    sent = [("AC", RIGHT), ("WA", WRONG), ("RTE", sgns("os.abort()"))] * 8
    tasks = [cluster.send(f"{held(s, tmp_path)}print({n})") for n, (_, s) in enumerate(sent)]
    wait_for((tmp_path / "started").exists)
    victim.kill()

    reports = [cluster.outcome(task) for task in tasks]
    assert [(r["verdict"], r["printed"].strip()) for r in reports] == [
        (verdict, str(n)) for n, (verdict, _) in enumerate(sent)
    ]
    assert all(report["isolation"] != "process" for report in reports)
    survivor.terminate()
    assert survivor.wait(60) == 0
    wait_for(lambda: not cluster.tag.living())


def test_sigterm_lets_a_running_grade_finish(cluster, pack, tmp_path):
    worker = cluster.worker(pack, "--no-sandbox", "--time-limit", "100")
    assert int(re.search(r"visibility timeout (\d+) s", worker.banner)[1]) > 300  # of wall time
    task = cluster.send(held(RIGHT, tmp_path))
    wait_for((tmp_path / "started").exists)
    os.killpg(worker.pid, signal.SIGTERM)
    assert any("shutdown" in line for line in worker.stdout)
    (tmp_path / "go").touch()
    assert cluster.outcome(task)["verdict"] == "AC"
    assert worker.wait(60) == 0


def test_a_second_ctrl_c_leaves_its_task_to_the_next_worker(cluster, pack, tmp_path):
    worker = cluster.worker(pack, "--no-sandbox")
    task = cluster.send(held(RIGHT, tmp_path))
    wait_for((tmp_path / "started").exists)
    worker.send_signal(signal.SIGINT)
    assert any("shutdown" in line for line in worker.stdout)

    def has_quit():
        worker.send_signal(signal.SIGINT)
        return worker.poll()

    assert wait_for(has_quit) == 130
    cluster.worker(pack, "--visibility-timeout", "2")
    assert cluster.outcome(task)["verdict"] == "AC"


def test_what_stays_hidden(cluster, secret_pack):
    cluster.worker(secret_pack)
    for source in LEAKS.values():
        report = cluster.grade(source)
        assert report["verdict"] in ("WA", "RTE")
        assert report["seed"] is None
    stored = [cluster.redis.get(key) for key in cluster.redis.keys("celery-task-meta-*")]
    assert len(stored) == len(LEAKS)
    assert not any(SECRET.encode() in result for result in stored)
    for source in LEAKS.values():
        full = cluster.grade(source, full=True)
        assert SECRET in json.dumps(full)
        assert full["seed"] == 41


CALLER = """
import sys
sys.modules.update(grader=None, torch=None, numpy=None)
from celery import Celery

app = Celery(broker=sys.argv[1], backend=sys.argv[1])
task = app.send_task("tensorgrade.grade", [sys.stdin.read()], queue="tensorgrade")
print(task.get(timeout=60)["diagnosis"]["id"])
"""


def test_what_a_caller_may_send(cluster, pack):
    cluster.worker(pack, "--jobs", "1")
    caller = [sys.executable, "-c", CALLER, cluster.url]
    assert subprocess.check_output(caller, input=WRONG, text=True) == "repeats-overwritten\n"

    assert cluster.grade(RIGHT, "sgns-step", examples=True)["partial"]
    assert cluster.grade(notebook(RIGHT), filename="work.ipynb")["verdict"] == "AC"
    assert cluster.grade(f"# coding: latin-1\n# é\n{RIGHT}".encode("latin-1", "replace"))["passed"]
    assert cluster.grade(RIGHT + "\ud800\0")["verdict"] == "CE"
    assert cluster.grade(sgns("raise ValueError('\\ud800')"))["verdict"] == "RTE"
    assert cluster.grade(sgns("return {'__type__': 'x', '__value__': 1}"))["verdict"] == "WA"

    unknown = cluster.grade(RIGHT, "sgns")
    assert type(unknown) is ValueError
    assert "sgns-step" in str(unknown)
    assert type(cluster.grade(7)) is TypeError
    assert type(cluster.grade(RIGHT, full="no")) is TypeError

    pickled = cluster.send(RIGHT, serializer="pickle")
    assert cluster.grade(RIGHT)["verdict"] == "AC"  # one job, so the pickle has had its turn
    assert cluster.results.get_state(pickled) != "SUCCESS"


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"TENSORGRADE_SEED": None}, 2, "TENSORGRADE_SEED"),
        ({"TENSORGRADE_SEED": "many"}, 2, "TENSORGRADE_SEED"),
        ({"CELERY_BROKER_URL": None}, 2, "CELERY_BROKER_URL"),
        ({"CELERY_BROKER_URL": "memory://"}, 2, "CELERY_RESULT_BACKEND"),
        ({}, 3, 'pip install ".[celery]"'),
    ],
)
def test_a_worker_says_what_it_lacks(monkeypatch, tmp_path, change, status, words):
    monkeypatch.setitem(sys.modules, "celery", None)
    settings = {
        "TENSORGRADE_SEED": "1",
        "CELERY_BROKER_URL": f"redis+socket://{tmp_path}/none",
        "CELERY_RESULT_BACKEND": None,
    }
    result = CliRunner().invoke(command, ["worker"], env=settings | change)
    assert result.exit_code == status
    assert words in result.stderr
