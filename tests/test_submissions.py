"""`/v1/submissions`: what the service has accepted gets one report, whatever happens to it."""

import os
import resource
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hosts import needs_sandbox
from serving import OPERATOR, TOKEN, serving
from support import RIGHT, WRONG, Tag, grade, sgns, wait_for

pytestmark = needs_sandbox

HOLDING = ("--jobs", "1", "--no-sandbox", "--time-limit", "100")  # options for the `held` fixture


def started(folder):
    file = folder / "started"
    return file.read_text().split() if file.exists() else []


def test_a_submission_is_stored_privately_and_once(pack, tmp_path):
    def key(text):
        return {"Idempotency-Key": text}

    database = tmp_path / "tensorgrade.db"
    # Children may read whatever lies on Python's import path, but for this.
    with serving(pack, env={"PYTHONPATH": str(tmp_path)}) as service:
        assert service.ask("get", "/v1/submissions/none").status_code == 404
        assert service.grade(RIGHT).json()["verdict"] == "AC"
        assert not database.exists()

        with ThreadPoolExecutor(8) as threads:
            (first,) = set(threads.map(lambda _: service.id_of(WRONG, key("k")), range(8)))
        assert service.report(first)["diagnosis"]["id"] == "repeats-overwritten"
        assert service.progress(first)["status"] == "done"
        assert service.id_of(WRONG, key("k")) == first
        assert service.submit(RIGHT, key("k")).status_code == 422
        others = [service.id_of(WRONG, key("k"), user="other"), service.id_of(WRONG)]
        assert len({first, *others}) == 3 and len(first) == 32
        assert service.ask("get", f"/v1/submissions/{first[:-1]}").status_code == 404
        assert service.submit(RIGHT, problem="none").status_code == 404
        assert service.submit(RIGHT, full=True).status_code == 403

        files = list(tmp_path.glob("tensorgrade.db*"))
        assert {stat.S_IMODE(each.stat().st_mode) for each in files} == {0o600}
        for file in (database, tmp_path / "tensorgrade.db-wal"):
            peeking = sgns(f"open({str(file)!r}, 'rb'); return right(*args)")
            assert file.exists() and service.grade(peeking).json()["verdict"] == "RTE"

        second = grade("serve", "--port", "0", "--pack", pack, "--database", database)
        assert second.returncode == 3 and "another service" in second.stderr


def test_users_take_turns_and_a_full_queue_loses_nothing(pack, tmp_path, held):
    with serving(pack, *HOLDING, "--queue", "6") as service:
        ids = [service.id_of(held("first"))]
        wait_for(lambda: started(tmp_path))
        ids += [service.id_of(held(name), user="a") for name in ("a1", "a2", "a3")]
        assert service.submit(RIGHT, user="a").status_code == 503  # Half of the queue is theirs.
        ids += [service.id_of(held(name), user=name[0]) for name in ("b1", "b2", "c1")]
        assert [service.progress(each)["status"] for each in ids[:2]] == ["running", "queued"]
        assert service.progress(ids[1])["report"] is None
        assert service.metrics()["tensorgrade_queue_length"] == 6
        assert service.submit(RIGHT).status_code == 503
        (tmp_path / "go").touch()
        assert {service.report(each)["verdict"] for each in ids} == {"AC"}
    assert started(tmp_path) == ["first", "a1", "b1", "c1", "a2", "b2", "a3"]


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_a_restart_loses_nothing_and_keeps_the_seed(pack, tmp_path, held, stop):
    tag = Tag()
    env = tag.env | {"TENSORGRADE_TOKEN": TOKEN}
    with serving(pack, *HOLDING, env=env) as service:
        done = service.id_of(WRONG, OPERATOR, full=True)
        report = service.report(done, OPERATOR)
        repeatable = OPERATOR | {"Idempotency-Key": "k"}
        ids = [service.id_of(held("a"), repeatable, full=True)]
        ids += [service.id_of(held(name), OPERATOR, full=True) for name in "bc"]
        wait_for(lambda: started(tmp_path))
        getattr(service.process, stop)()
        assert service.process.wait(60) == (-9 if stop == "kill" else 0)
    wait_for(lambda: not tag.living())
    (tmp_path / "go").touch()

    with serving(pack, *HOLDING, env=env) as service:
        assert service.progress(done, OPERATOR)["report"] == report
        assert service.id_of(held("a"), repeatable, full=True) == ids[0]
        ids.append(service.id_of(RIGHT, OPERATOR, full=True))
        reports = [service.report(each, OPERATOR) for each in ids]
        assert {(each["verdict"], each["seed"]) for each in reports} == {("AC", report["seed"])}
    assert started(tmp_path) == ["a", "a", "b", "c"]

    with serving(pack, *HOLDING) as service:  # With no token, a full report is for nobody.
        assert service.ask("get", f"/v1/submissions/{done}").status_code == 403


@pytest.mark.slow
def test_a_service_that_starts_before_the_last_has_stopped_takes_over(pack, tmp_path, held):
    with serving(pack, *HOLDING) as first:
        first.id_of(held("a"))
        wait_for(lambda: started(tmp_path))
        with serving(pack, *HOLDING) as second:
            assert second.banner.partition("(")[2] == first.banner.partition("(")[2]  # the seed
            assert second.submit(RIGHT).status_code == 503
            first.process.kill()
            wait_for(lambda: started(tmp_path) == ["a", "a"])


@pytest.mark.slow
def test_a_new_seed_is_for_new_submissions_only(pack, tmp_path, held):
    env = {"TENSORGRADE_TOKEN": TOKEN}
    with serving(pack, *HOLDING, env=env | {"TENSORGRADE_SEED": "1"}) as service:
        ids = [service.id_of(held("old"), OPERATOR, full=True)]
    (tmp_path / "go").touch()
    with serving(pack, *HOLDING, env=env | {"TENSORGRADE_SEED": "2"}) as service:
        ids.append(service.id_of(RIGHT, OPERATOR, full=True))
        assert [service.report(each, OPERATOR)["seed"] for each in ids] == [1, 2]


@pytest.mark.slow
def test_killing_every_process_but_the_service_changes_no_verdict(pack, tmp_path, held):
    tag = Tag()
    with serving(pack, *HOLDING, env=tag.env) as service:
        id_ = service.id_of(held("a"))
        wait_for(lambda: started(tmp_path))
        for process in tag.living():
            if process.pid != service.process.pid:
                process.kill()
        (tmp_path / "go").touch()
        assert service.report(id_)["verdict"] == "AC"


def test_a_full_disk_gives_503_and_loses_nothing(pack, tmp_path, held):
    """A limit on the size of the service's files fails its writes, as a full disk does."""

    def limit_files(size):
        limits = (size, resource.RLIM_INFINITY)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, limits)

    with serving(pack, *HOLDING) as service:
        ids = [service.id_of(held(name)) for name in "ab"]
        wait_for(lambda: started(tmp_path))
        limit_files((tmp_path / "tensorgrade.db-wal").stat().st_size)
        refused = service.submit(f"{RIGHT}# {os.urandom(5000).hex()}")
        assert refused.status_code == 503 and str(tmp_path) not in refused.text
        (tmp_path / "go").touch()
        wait_for(lambda: service.metrics()["tensorgrade_verdicts_total AC"] == 2)
        assert service.progress(ids[0])["report"] is None  # It could still be lost.
        limit_files(resource.RLIM_INFINITY)
        ids.append(service.id_of(RIGHT))
        assert {service.report(each)["verdict"] for each in ids} == {"AC"}
    assert started(tmp_path) == ["a", "b"]


@pytest.mark.slow
def test_a_finished_submission_expires_and_a_waiting_one_does_not(pack, tmp_path, held):
    with serving(pack, *HOLDING, "--keep", "0.00001") as service:
        finished, waiting = service.id_of(RIGHT), service.id_of(held("a"))
        wait_for(lambda: service.ask("get", f"/v1/submissions/{finished}").status_code == 404)
        (tmp_path / "go").touch()
        assert service.report(waiting)["verdict"] == "AC"


@pytest.mark.parametrize("kind", ["text", "another program's"])
def test_a_file_that_is_not_ours_is_refused_and_left_alone(pack, tmp_path, run, kind):
    file = tmp_path / "precious"
    if kind == "text":
        shutil.copy(__file__, file)
    else:
        with closing(sqlite3.connect(file)) as database:
            database.execute("CREATE TABLE submissions (score)")
    before = file.read_bytes(), file.stat().st_mode
    said = run("serve", "--port", "0", "--pack", pack, "--database", file, status=3)
    assert "precious" in said and said.count("\n") == 1
    assert (file.read_bytes(), file.stat().st_mode) == before
