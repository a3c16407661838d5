"""Whatever dies, and whatever the host lacks, the verdict is right and no process is left."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from hosts import NO_ADDRESS_LIMIT, NO_LANDLOCK, NO_SIGNAL_LIMIT, JudgeElsewhere, needs_root
from support import GRADE, RIGHT, SGNS, WRONG, Tag, notebook, sgns, wait_for

from grader import Judge
from grader.runner.pool import Pool

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's processes"),
]

HOG = sgns("x = []\nwhile len(x) < 50: x.append(torch.ones(2 * 10**7))\ntime.sleep(60)")
# A thread is a sign, seen from outside, that the submission has begun.
BEGIN = "import threading\nthreading.Thread(target=time.sleep, args=[99], daemon=True).start()\n"


def held_until(gate):
    """A right answer that begins, and then waits for this path to exist."""
    wait = f"while not os.path.exists({str(gate)!r}): time.sleep(0.01)"
    return sgns("return right(*args)", BEGIN + wait)


def begun(processes):
    for process in processes:
        try:
            if "grader.runner.fork_server" in str(process.cmdline()) and process.num_threads() > 1:
                return process
        except psutil.NoSuchProcess:
            pass
    return None


def test_a_grade_outlives_the_fork_server(tmp_path):
    with JudgeElsewhere() as judge:
        judge.grade(RIGHT)
        (server,) = psutil.Process(judge.process.pid).children()
        judge.send(held_until(tmp_path / "go"))
        child = wait_for(lambda: begun(server.children()))
        server.kill()
        wait_for(lambda: not _lives(child))
        (tmp_path / "go").touch()
        assert judge.receive()["verdict"] == "AC"

        (idle,) = psutil.Process(judge.process.pid).children()
        idle.kill()
        assert judge.grade(WRONG)["diagnosis"]["id"] == "repeats-overwritten"


@pytest.mark.parametrize(("kills", "verdict"), [(1, "AC"), (3, "JE")])
def test_a_child_killed_from_outside_is_tried_again(judge, tmp_path, kills, verdict):
    with ThreadPoolExecutor() as threads:
        report = threads.submit(judge.grade, held_until(tmp_path / "go"))
        for _ in range(kills):
            child = wait_for(lambda: begun(psutil.Process().children(recursive=True)))
            child.kill()
            wait_for(lambda child=child: not _lives(child))
        (tmp_path / "go").touch()
    assert report.result().verdict == verdict


def test_threads_that_wait_for_a_busy_processor_are_not_asleep():
    work = """
        def spin():
            end = time.thread_time() + 0.2
            while time.thread_time() < end: pass
        from concurrent.futures import ThreadPoolExecutor
        pool, done = ThreadPoolExecutor(1), []
    """
    source = sgns("done or done.append(pool.submit(spin).result())\nreturn right(*args)", work)
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    with JudgeElsewhere(pinned, sandbox="auto", time_limit=0.4) as judge:
        judge.grade(RIGHT)
        # In sessions of their own, as each child is, or the scheduler may take them for one.
        command = [*pinned, "sh", "-c", "while :; do :; done"]
        loops = [subprocess.Popen(command, start_new_session=True) for _ in range(8)]
        try:
            assert judge.grade(source)["verdict"] == "AC"
        finally:
            for loop in loops:
                loop.kill()
                loop.wait()


@needs_root
def test_a_host_like_gvisor_with_nowhere_to_write():
    read_only = (
        'for d in /tmp /var/tmp "$PWD"; do mount -o bind,ro "$d" "$d"; done; cd /tmp; exec "$@"'
    )
    host = ["unshare", "--mount", "sh", "-ec", read_only, "sh", *NO_LANDLOCK, *NO_SIGNAL_LIMIT]
    with JudgeElsewhere(host) as judge:
        report = judge.grade((SGNS / "accepted/optimizer.py").read_text())
    assert (report["verdict"], report["isolation"]) == ("AC", "user"), report["message"]


def test_a_service_managers_sigterm_is_not_the_learners_crash(judge, tmp_path):
    with ThreadPoolExecutor() as threads:
        report = threads.submit(judge.grade, held_until(tmp_path / "go"))
        wait_for(lambda: begun(psutil.Process().children(recursive=True))).terminate()
        (tmp_path / "go").touch()
    assert report.result().verdict == "AC"


@pytest.mark.parametrize(
    ("ending", "options"),
    [(signal.SIGINT, []), (signal.SIGKILL, []), (signal.SIGKILL, ["--no-sandbox"])],
    ids=["ctrl-c", "killed", "killed-unconfined"],
)
def test_nothing_outlives_the_command(tmp_path, ending, options):
    stray = "import subprocess\nsubprocess.Popen(['sleep', '60'], start_new_session=True)\n"
    (tmp_path / "a.py").write_text(sgns("time.sleep(60)", stray * bool(options) + BEGIN))
    tag = Tag()
    command = subprocess.Popen(
        [GRADE, tmp_path / "a.py", *options],
        env=os.environ | tag.env,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    family = psutil.Process(command.pid)
    wait_for(lambda: begun(family.children(recursive=True)))
    started = family.children(recursive=True)
    os.killpg(command.pid, ending)
    assert b"Traceback" not in command.communicate()[1]
    assert command.returncode == (130 if ending == signal.SIGINT else -ending)
    wait_for(lambda: not tag.living() and not any(map(_lives, started)), seconds=10)


def _lives(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_what_an_unconfined_submission_starts_ends_with_it(unconfined):
    daemon = """
        reading, writing = os.pipe()
        if not os.fork():
            os.setsid()
            if not os.fork():
                os.write(writing, b"%d" % os.getpid())
                time.sleep(60)
            os._exit(0)
        print(int(os.read(reading, 20)))
    """
    report = unconfined.grade(sgns("return right(*args)", daemon))
    assert report.verdict == "AC"
    wait_for(lambda: not psutil.pid_exists(int(report.printed)), seconds=10)


def test_a_host_that_refuses_an_address_space_limit():
    with JudgeElsewhere(NO_ADDRESS_LIMIT, sandbox="auto") as judge:
        unlimited = "import resource\nassert resource.getrlimit(resource.RLIMIT_AS)[0] == -1"
        assert judge.grade(sgns(f"{unlimited}\nreturn right(*args)"))["verdict"] == "AC"
        assert judge.grade(HOG)["verdict"] == "MLE"


def test_spawned_children(pack):
    (pack / "testcases/sgns-step/generate.py").unlink()  # each child costs an import of torch
    sources = [
        notebook(RIGHT, "while True: pass"),
        WRONG,
        sgns("os._exit(0)"),
        sgns("while True: print(1)"),
    ]
    before = set(psutil.Process().children())
    with closing(Pool(pack, "auto", spawn=True)) as spawning:
        judge = Judge(pack, time_limit=2, runner=spawning)
        reports = [judge.grade(source) for source in sources]
        reports.append(Judge(pack, runner=spawning).grade(HOG))  # filling memory takes time
    assert [report.verdict for report in reports] == ["AC", "WA", "RTE", "TLE", "MLE"]
    assert reports[0].isolation == "process"
    assert reports[1].diagnosis.id == "repeats-overwritten"
    assert set(psutil.Process().children()) <= before


def test_threads_share_a_judge_on_a_loaded_host(judge):
    kinds = {RIGHT: "AC", WRONG: "WA", sgns("os.abort()"): "RTE", "def (": "CE"}
    sources = list(kinds) * 12
    with ThreadPoolExecutor(24) as threads:
        verdicts = [report.verdict for report in threads.map(judge.grade, sources)]
    assert verdicts == [kinds[source] for source in sources]


def test_a_closed_judge_gives_a_judge_error():
    judge = Judge(sandbox="off")
    judge.close()
    assert judge.grade(RIGHT).verdict == "JE"


def test_an_unconfined_childs_own_child_interrupts_nothing_as_it_ends(unconfined):
    probe = """
        import ctypes, subprocess
        subprocess.Popen(["sleep", "0.01"])
        raise ValueError(ctypes.CDLL(None).usleep(50_000))
    """
    report = unconfined.grade(sgns(probe), examples=True)
    assert {case.message.splitlines()[0] for case in report.cases} == {"ValueError: 0"}
