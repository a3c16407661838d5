"""A child's own folder: what it may write there, who else can see that, and when it goes."""

import gc
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from hosts import (
    NO_LANDLOCK,
    NO_MOUNTS,
    ORDINARY_USER,
    JudgeElsewhere,
    filtered,
    needs_root,
    needs_sandbox,
)
from support import RIGHT, notebook, sgns, wait_for

from grader import Judge
from grader.model.submission import Submission

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is Linux's"),
]

TOOLS = (
    "import ctypes, mmap, shutil, sqlite3, tempfile, threading, numpy as np\ndone, kept = [], []"
)
MIB = "bytes(1 << 20)"


def once(code):
    """A right answer that runs this code in its first call."""
    top = "def probe():\n    " + code.strip().replace("\n", "\n    ")
    return sgns("done or (done.append(1), probe())\nreturn right(*args)", f"{TOOLS}\n{top}")


@pytest.fixture(scope="module")
def shared_temporary():
    """A folder like /tmp, in which the tests can see all that a judge leaves."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o1777)
        yield Path(folder)


@pytest.fixture
def temporary(shared_temporary):
    with tempfile.TemporaryDirectory(dir=shared_temporary) as folder:
        os.chmod(folder, 0o1777)
        yield Path(folder)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((ORDINARY_USER, "sandbox"), id="landlock"),
        pytest.param((NO_LANDLOCK, "user"), id="root-without-landlock", marks=needs_root),
    ],
)
def confined(request, shared_temporary):
    host, isolation = request.param
    folder = Path(tempfile.mkdtemp(dir=shared_temporary))
    folder.chmod(0o1777)
    with JudgeElsewhere(host, env={"TMPDIR": str(folder)}) as judge:
        assert judge.grade(RIGHT)["isolation"] == isolation
        judge.temporary = folder
        yield judge
    assert not list(folder.iterdir())


def files_in(folder):
    return [Path(top, name) for top, _, names in os.walk(folder) for name in names]


ALLOWED = {
    "large": "open('a', 'wb').write(bytes(60 << 20))",
    "many": "for n in range(3000): open(f'{tempfile.gettempdir()}/{n}', 'w').write('x')",
    "again-and-again": f"for _ in range(40):\n    with tempfile.TemporaryFile() as f:\n"
    f"        f.write({MIB} * 5)",
    "folders-that-come-and-go": "for _ in range(1500):\n"
    "    with tempfile.TemporaryDirectory() as d: open(d + '/a', 'w').close()",
    "moved": "torch.save(torch.ones(2), p := tempfile.mktemp())\nshutil.move(p, 'w.pt')\n"
    "assert torch.load('w.pt', mmap=True).sum() == 2",
    "mapped": "m = np.memmap('m', 'f8', 'w+', shape=9)\nm[:] = 1\nm.flush()\n"
    "assert np.fromfile(open('m')).sum() == 9",
    "sqlite": "db = sqlite3.connect('a.db')\ndb.execute('create table t(x)')\n"
    "db.execute('insert into t values (7)')\ndb.commit()\n"
    "assert sqlite3.connect('a.db').execute('select x from t').fetchall() == [(7,)]",
    "home": "os.makedirs(os.path.expanduser('~/.cache/x'))",
    "own-source": "assert 'own-source' in open(__file__).read()",
    "affinity": "os.sched_setaffinity(0, {0})",
}
TOO_MUCH = {
    "one-file": "open('a', 'wb').write(bytes(70 << 20))",
    "large-files": f"for n in range(70): open(str(n), 'wb').write({MIB})",
    "empty-files": "for n in range(17_000): open(str(n), 'w').close()",
    "folders": "for n in range(17_000): os.mkdir(str(n))",
    "sparse-files": "for n in 'ab': open(n, 'wb').truncate(40 << 20)",
    "removed-but-open": f"for _ in range(9):\n    kept.append(tempfile.TemporaryFile())\n"
    f"    kept[-1].write({MIB} * 9)",
    "removed-but-mapped": "for _ in range(9):\n    with tempfile.NamedTemporaryFile() as f:\n"
    f"        f.write({MIB} * 9)\n        kept.append(torch.from_file(f.name, True, 1))",
    "nested-past-any-path": "for _ in range(3000): os.mkdir('deep'); os.chdir('deep')",
    "in-an-unreadable-folder": "os.mkdir('a', 0o300)\n"
    f"for n in range(70): open(f'a/{{n}}', 'wb').write({MIB})",
    "in-a-folder-that-keeps-moving": "os.mkdir('0')\nd = os.open('0', os.O_RDONLY)\n"
    "for n in range(10**6):\n    os.rename(str(n), str(n + 1))\n"
    "    if n < 70_000 and n % 1000 == 0:\n"
    f"        os.write(os.open(str(n), os.O_CREAT | os.O_WRONLY, dir_fd=d), {MIB})",
}


@needs_sandbox
@pytest.mark.parametrize("name", ALLOWED)
def test_honest_use_is_allowed(confined, name):
    report = confined.grade(once(ALLOWED[name]))
    assert report["verdict"] == "AC", report["message"]
    wait_for(lambda: not files_in(confined.temporary), seconds=5)


@needs_sandbox
@pytest.mark.parametrize("name", TOO_MUCH)
def test_the_limit_holds_however_it_is_passed(confined, name):
    report = confined.grade(once(TOO_MUCH[name]))
    assert report["verdict"] == "RTE" and "64 MiB of files" in report["message"], report["message"]
    wait_for(lambda: not files_in(confined.temporary), seconds=5)


@needs_sandbox
def test_a_cell_that_writes_too_much_costs_only_itself(confined):
    hog = f"for n in range(66): open(str(n), 'wb').write({MIB})"
    report = confined.grade(notebook(hog, *["x = 1"] * 50, RIGHT))
    assert report["verdict"] == "AC"
    assert [(s["cell"], s["message"]) for s in report["skipped"]] == [(1, "It wrote too much.")]


@needs_sandbox
def test_nothing_that_a_run_writes_reaches_the_next(confined):
    marks = "['mark', tempfile.gettempdir() + '/mark', os.path.expanduser('~/mark2')]"
    writer = once(f"for p in {marks}: open(p, 'w').close()\nos.remove('data.txt')")
    reader = once(f"assert not any(map(os.path.exists, {marks})) and open('data.txt').read()")
    for source in (writer, reader):
        assert confined.grade({"a.py": source, "data.txt": "x"})["verdict"] == "AC"


HOSTS = [
    pytest.param(ORDINARY_USER, id="landlock"),
    pytest.param(NO_LANDLOCK, id="root-without-landlock", marks=needs_root),
    pytest.param([*NO_LANDLOCK, *NO_MOUNTS], id="root-in-a-container", marks=needs_root),
]
AT_ONCE = """
import json, sys, threading, time
from pathlib import Path
from grader import Judge
temporary, waiter, prober = sys.argv[1:]
with Judge(time_limit=100) as judge:
    work = {"a.py": waiter, "secret.txt": "mine"}
    threading.Thread(target=judge.grade, args=[work], daemon=True).start()
    while not (found := list(Path(temporary).glob("*/*/work/secret.txt"))):
        time.sleep(0.02)
    root = found[0].parents[2]
    known = {"THEIRS": str(found[0]), "ROOT": str(root), "STORED": str(next(root.glob("store/*")))}
    report = judge.grade({"a.py": f"globals().update({known})\\n{prober}", "own.txt": "own"})
    print(report.verdict, report.printed, report.message, flush=True)
"""
PROBER = """
def works(action):
    try:
        return bool(action())
    except OSError:
        return False
"""


@needs_sandbox
@pytest.mark.parametrize("host", HOSTS)
def test_two_runs_at_once_are_kept_apart(host, temporary):
    probes = {
        "own": "open('own.txt').read()",
        "list": "set(os.listdir(ROOT)) - {'work', 'tmp'}",
        "store": "open(STORED)",
        "beside": "open(THEIRS + '.new', 'w')",
        "shared": "open(os.path.dirname(ROOT) + '/new', 'w')",
        "handed-in": "open('own.txt', 'a')",
    }
    if NO_MOUNTS[-1] not in host:  # There, only a secret name leads to the folder.
        probes["read"] = "open(THEIRS)"
    tried = ", ".join(f"{name!r} * works(lambda: {code})" for name, code in probes.items())
    prober = sgns("return right(*args)", f"{PROBER}\nprint(*filter(None, [{tried}]))")
    command = [*host, sys.executable, "-c", AT_ONCE, temporary, once("time.sleep(99)"), prober]
    environment = os.environ | {"TMPDIR": str(temporary)}
    said = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)
    assert said.stdout.startswith("AC own\n"), said


@needs_root
def test_root_in_a_container_reads_real_files_and_writes_none():
    with JudgeElsewhere([*NO_LANDLOCK, *NO_MOUNTS]) as judge:
        written = notebook(f"%%writefile sol.py\n{RIGHT}", "from sol import sgns_sgd_step")
        assert judge.grade(written)["verdict"] == "AC"
        report = judge.grade(once("open('new', 'w')"))
    assert report["isolation"] == "user" and "not allowed here" in report["message"]


def started_writing(temporary, **options):
    judge = JudgeElsewhere(env={"TMPDIR": str(temporary)}, **options)
    judge.send({"a.py": once("open('mark', 'w').close()\ntime.sleep(99)"), "data.txt": "x"})
    wait_for(lambda: list(temporary.glob("*/*/work/mark")))
    return judge


@needs_sandbox
@pytest.mark.parametrize("options", [{}, {"spawn": True, "sandbox": "off"}], ids=str)
def test_nothing_is_left_when_the_judge_is_killed(temporary, options):
    with started_writing(temporary, **options) as judge:
        judge.process.kill()
    wait_for(lambda: not list(temporary.iterdir()), seconds=20)


@needs_sandbox
def test_the_next_judge_clears_up_after_one_that_died_whole_and_spares_a_living_one(temporary):
    with started_writing(temporary) as judge:
        family = [psutil.Process(judge.process.pid)]
        family += family[0].children(recursive=True)
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for process in family:
                process.send_signal(number)
    assert files_in(temporary)
    with JudgeElsewhere(env={"TMPDIR": str(temporary)}) as living:
        living.grade(RIGHT)
        (its_own,) = temporary.iterdir()
        assert not list(temporary.glob("*/*/work/mark"))
        with JudgeElsewhere(env={"TMPDIR": str(temporary)}) as another:
            another.grade(RIGHT)
        assert list(temporary.iterdir()) == [its_own]

        subprocess.run(["rm", "-r", its_own], check=True)  # as a host's cleaner might
        assert living.grade({"a.py": RIGHT, "b.py": ""})["verdict"] == "AC"
    assert not list(temporary.iterdir())


def test_a_persons_files_are_written_once_and_go_with_their_submission(judge, runner):
    def stored():
        return [f for f in files_in(runner.host.folder) if f.stat().st_size == 123_456]

    inode = sgns("return right(*args)", "print(os.stat('data.bin').st_ino)")
    gc.disable()  # They must not wait for the collector.
    try:
        submission = Submission.of({"a.py": inode, "data.bin": bytes(123_456)})
        printed = {judge.grade(submission).printed for _ in range(3)}
        assert printed == {f"{file.stat().st_ino}\n" for file in stored()} and len(printed) == 1
        del submission
        assert not stored()
    finally:
        gc.enable()


def test_with_no_sandbox_a_changed_file_does_not_reach_the_next_grade(unconfined):
    change = "assert open('n').read() == '1'\nos.chmod('n', 0o666)\nopen('n', 'w').write('2')"
    submission = Submission.of({"a.py": once(change), "n": "1"})
    assert [unconfined.grade(submission).verdict for _ in range(2)] == ["AC", "AC"]


@needs_root
def test_a_host_with_nowhere_to_write_grades_lone_files():
    folders = '/tmp /var/tmp /dev/shm "$PWD"'
    read_only = f'for d in {folders}; do mount -o bind,ro "$d" "$d"; done; cd /tmp; exec "$@"'
    with JudgeElsewhere(["unshare", "--mount", "sh", "-ec", read_only, "sh"]) as judge:
        assert judge.grade(RIGHT)["verdict"] == "AC"
        assert judge.grade(notebook(f"%%writefile a.py\n{RIGHT}"))["verdict"] == "AC"
        several = judge.grade({"a.py": RIGHT, "b.py": ""})
    assert several["verdict"] == "JE" and "no temporary folder" in several["message"]


@needs_root
@pytest.mark.parametrize("call", ["landlock_create_ruleset", "landlock_add_rule"])
def test_a_passing_failure_never_lowers_the_isolation(call):
    program = "import grader; print(grader.Judge(sandbox='auto').isolation)"
    host = filtered(f"ERRNO(errno.EMFILE), {call!r}")
    done = subprocess.run([*host, sys.executable, "-c", program], capture_output=True, text=True)
    assert not done.stdout and "Too many open files" in done.stderr


@needs_sandbox
def test_code_within_the_memory_limit_is_never_stopped():
    source = sgns("torch.ones(63 << 18)\nreturn right(*args)")
    with Judge(memory_limit=64) as judge:
        assert {judge.grade(source, examples=True).verdict for _ in range(25)} == {"AC"}
        assert judge.grade(source.replace("63 <<", "90 <<"), examples=True).verdict == "MLE"
