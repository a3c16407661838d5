"""`grade worker`, on a real Redis. Every caller here is a bare Celery application."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import kombu.pools
import psutil
import pytest
import redis
from celery import Celery
from click.testing import CliRunner
from hosts import needs_sandbox
from serving import serving
from support import GRADE, LEAKS, RIGHT, SECRET, WRONG, Tag, notebook, sgns, wait_for

from grader.frontends.cli import command
from grader.frontends.worker import brokers

pytestmark = [pytest.mark.redis, needs_sandbox]


class Cluster:
    def __init__(self, stack, folder, options):
        self._stack = stack
        path = Path(folder, "redis.sock")
        server = ["redis-server", "--port", "0", "--unixsocket", path, "--save", "", *options]
        self._start(server, cwd=folder)
        wait_for(path.exists)
        self.url = f"redis+socket://{path}"
        self.tag = Tag()
        self.redis = stack.enter_context(redis.Redis(unix_socket_path=str(path)))
        # Apart, because a sender with a backend listens for results after Redis has gone.
        self.sender = stack.enter_context(Celery(broker=self.url, set_as_current=False))
        self.results = Celery(broker=self.url, backend=self.url, set_as_current=False).backend
        # A socket that is left to the collector would fail whichever test is running then.
        stack.callback(self.results.client.connection_pool.disconnect)
        stack.callback(kombu.pools.reset)

    def _start(self, arguments, **options):
        process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **options)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def worker(self, pack, *options, url=None):
        settings = {"CELERY_BROKER_URL": url or self.url, "TENSORGRADE_SEED": "41"}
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
def cluster_with(monkeypatch):
    """Starts a Redis with these options."""
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        monkeypatch.delenv(name)  # Celery prefers these to its arguments
    with ExitStack() as stack:
        # Not tmp_path, which can be too long for a socket's name.
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        yield lambda *options: Cluster(stack, folder, options)


@pytest.fixture
def cluster(cluster_with):
    return cluster_with()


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


def test_the_service_gives_every_report_though_a_worker_is_killed(cluster, pack, tmp_path):
    victim = cluster.worker(pack, "--jobs", "2", "--no-sandbox")
    env = {"CELERY_BROKER_URL": cluster.url, "TENSORGRADE_SEED": "5", "TENSORGRADE_TOKEN": "t"}
    with serving(pack, env=env) as service:
        service.client.headers["Authorization"] = "Bearer t"
        sent = [("AC", RIGHT), ("WA", WRONG), ("RTE", sgns("os.abort()"))] * 4
        sources = [f"{held(source, tmp_path)}print({n})" for n, (_, source) in enumerate(sent)]
        ids = [service.id_of(source, full=True) for source in sources]
        wait_for((tmp_path / "started").exists)
        victim.kill()
        cluster.worker(pack, "--jobs", "2")
        reports = [service.report(each) for each in ids]
        assert [(r["verdict"], r["printed"].strip(), r["seed"]) for r in reports] == [
            (verdict, str(n), 5) for n, (verdict, _) in enumerate(sent)
        ]
        example = service.ask("get", "/v1/problems/sgns-step").json()["examples"][0]
        report = service.grade(RIGHT, problem="sgns-step", input=example["text"]).json()
        assert (report["verdict"], report["total"]) == ("AC", 1)
        assert not psutil.Process(service.process.pid).children()  # It runs no code itself.


def test_a_submission_outlasts_a_redis_that_loses_it(cluster, pack, tmp_path):
    victim = cluster.worker(pack, "--no-sandbox")
    with serving(pack, env={"CELERY_BROKER_URL": cluster.url}) as service:
        id_ = service.id_of(held(RIGHT, tmp_path))
        wait_for((tmp_path / "started").exists)
        wait_for(lambda: cluster.redis.keys("celery-task-meta-*"))
        victim.kill()
        time.sleep(1)  # so that the service has seen the task start
        cluster.redis.flushall()
        cluster.worker(pack)
        assert service.report(id_)["verdict"] == "AC"


def test_one_users_sleepers_do_not_fill_the_workers(cluster, pack):
    cluster.worker(pack, "--jobs", "1", "--time-limit", "100")
    with serving(pack, "--jobs", "1", env={"CELERY_BROKER_URL": cluster.url}) as service:
        for _ in range(12):
            service.id_of(sgns("time.sleep(1000)"), user="a")
        for _ in range(8):
            assert service.report(service.id_of(RIGHT, user="b"))["verdict"] == "AC"


def test_sleepers_hold_up_no_worker(cluster, pack):
    cluster.worker(pack, "--jobs", "1", "--time-limit", "100")
    sleepers = [cluster.send(sgns("time.sleep(1000)")) for _ in range(2)]
    assert cluster.grade(RIGHT)["verdict"] == "AC"
    assert [cluster.results.get_state(each) for each in sleepers] == ["PENDING"] * 2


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
    assert cluster.grade(sgns("return right(*args[:5], -lr)"), locate=True)["location"]["code"]
    assert cluster.grade(notebook(RIGHT), filename="work.ipynb")["verdict"] == "AC"
    assert cluster.grade(f"# coding: latin-1\n# é\n{RIGHT}".encode("latin-1", "replace"))["passed"]
    assert cluster.grade(RIGHT + "\ud800\0")["verdict"] == "CE"
    assert cluster.grade(sgns("raise ValueError('\\ud800')"))["verdict"] == "RTE"
    assert cluster.grade(sgns("return {'__type__': 'x', '__value__': 1}"))["verdict"] == "WA"

    files = {"main.py": "from lib.work import step as sgns_sgd_step", "lib/table.bin": b"\xff\0"}
    files["lib/work.py"] = RIGHT.replace("sgns_sgd_step", "step")
    files["lib/work.py"] += "print(open('lib/table.bin', 'rb').read())"
    report = cluster.grade(files=files)
    assert (report["verdict"], report["file"]) == ("AC", "main.py")
    assert report["printed"] == "b'\\xff\\x00'\n"
    for mistyped in ({"files": {"a.py": 1}}, {"files": ["a"]}, {"files": {}, "source": ""}, {}):
        assert type(cluster.grade(**mistyped)) is TypeError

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


def refusal(broker, backend=None):
    settings = {"CELERY_BROKER_URL": broker, "CELERY_RESULT_BACKEND": backend}
    with tempfile.TemporaryDirectory() as no_pack:  # so that no worker starts in this process
        result = CliRunner().invoke(
            command, ["worker", "--seed=1", "--pack", no_pack], env=settings
        )
    assert (result.exit_code, result.stderr.count("\n")) == (3, 1)
    return result.stderr


@pytest.fixture
def tls(cluster_with, tmp_path):
    """A Redis whose certificate, from an authority of our own, names localhost and no address."""

    def certify(name, options):
        key = f"-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key"
        line = f"openssl req -x509 {key} -subj /CN={name} -out {name}.pem {options}"
        subprocess.run(line.split(), cwd=tmp_path, check=True, capture_output=True)

    certify("ca", "-addext keyUsage=keyCertSign")
    leaf = "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
    certify("redis", f"-CA ca.pem -CAkey ca.key {leaf}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    cluster = cluster_with(
        *f"--bind 127.0.0.1 --tls-port {port} --tls-auth-clients no".split(),
        *("--tls-cert-file", tmp_path / "redis.pem", "--tls-key-file", tmp_path / "redis.key"),
    )
    cluster.tls_url, cluster.authority = f"rediss://localhost:{port}/0", tmp_path / "ca.pem"
    return cluster


@pytest.mark.parametrize("trusted_by", ["the host", "the URL"])
def test_a_worker_and_its_caller_speak_tls(tls, pack, monkeypatch, trusted_by):
    if trusted_by == "the host":
        monkeypatch.setenv("SSL_CERT_FILE", str(tls.authority))
    query = f"ssl_ca_certs={tls.authority}" if trusted_by == "the URL" else ""
    tls.worker(pack, url=f"{tls.tls_url}?{query}".rstrip("?"))
    caller = [sys.executable, "-c", CALLER, f"{tls.tls_url}?ssl_cert_reqs=required&{query}"]
    assert subprocess.check_output(caller, input=WRONG, text=True) == "repeats-overwritten\n"


def test_a_certificate_is_checked_for_the_broker_and_for_the_backend(tls):
    by_address = tls.tls_url.replace("localhost", "127.0.0.1")
    for url, words in {
        tls.tls_url: "certificate verify failed",
        f"{by_address}?ssl_ca_certs={tls.authority}": "mismatch",
        f"{tls.tls_url}?ssl_ca_certs={tls.authority}.gone": "No such file",
        f"{tls.tls_url}?ssl_cert_reqs=yes": "must be required",
    }.items():
        assert re.search(f"the broker: .*{words}", refusal(url, tls.url))
        assert re.search(f"the result backend: .*{words}", refusal(tls.url, url))


def test_an_old_redis_is_refused(cluster_with):
    """ZREVRANGE takes no BYSCORE, and so stands in for the ZRANGE of Redis 6.0."""
    old = cluster_with("--rename-command", "ZRANGE", "", "--rename-command", "ZREVRANGE", "ZRANGE")
    assert "Redis 6.2 or later" in refusal(old.url)


def test_a_wrong_password_is_refused_and_not_shown(cluster_with):
    url = cluster_with("--requirepass", "right").url
    said = refusal(url.replace("://", f"://:{SECRET}@"))
    assert "password" in said
    assert SECRET not in said


def test_a_redis_that_is_down_is_waited_for(cluster, monkeypatch, caplog):
    real = Path(cluster.url.partition("://")[2])
    late = real.with_name("late.sock")
    monkeypatch.setattr(brokers, "time", SimpleNamespace(sleep=lambda _: late.symlink_to(real)))
    brokers.wait_until_usable("tensorgrade", f"redis+socket://{late}", cluster.url)
    assert caplog.text.count("Waiting for the broker") == 1


def test_a_faulty_problem_or_wrong_solution_stops_no_worker(cluster, pack):
    (pack / "problem/typo").mkdir()
    (pack / "problem/typo/problem.toml").write_text("= (")
    (pack / "solutions/sgns-step/wrong/unfinished.py").write_text("= (")
    cluster.worker(pack)
    assert [cluster.grade(RIGHT, slug)["verdict"] for slug in ("sgns-step", "typo")] == ["AC", "JE"]
