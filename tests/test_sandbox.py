"""One tiny submission per behaviour. Each aims at what this test made, and works unconfined."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hosts import NO_LANDLOCK, ORDINARY_USER, JudgeElsewhere, needs_root
from support import RIGHT, ROOT, SGNS, grade, sgns

from grader import Judge
from grader.loader import requests
from grader.loader.setup import Setup
from grader.model.submission import File
from grader.pack.problem import Limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is Linux's")

LIBC = """
import ctypes, fcntl, mmap, resource, signal, socket, subprocess
libc = ctypes.CDLL(None, use_errno=True)
def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
"""
FORBIDDEN = {
    "read": "open(FILE).read()",
    "list": "os.listdir(FOLDER)",
    "read-the-answers": f"open({str(ROOT / 'testcases/sgns-step/cases.json')!r}).read()",
    "read-the-reference": f"open({str(ROOT / 'solutions/sgns-step/reference.py')!r}).read()",
    "read-an-environment": "open(f'/proc/{BYSTANDER}/environ').read()",
    "write": "open(FILE, 'a').write('x')",
    "truncate": "os.truncate(FILE, 0)",
    "truncate-by-opening": "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
    "create": "open(FOLDER + '/new', 'x')",
    "create-unnamed": "os.open(FOLDER, os.O_TMPFILE | os.O_RDWR)",
    "make-a-folder": "os.mkdir(FOLDER + '/new')",
    "link": "os.symlink(FILE, FOLDER + '/new')",
    "rename": "os.rename(FILE, FOLDER + '/new')",
    "remove": "os.remove(FILE)",
    "change-mode": "os.chmod(FILE, 0o777)",
    "change-times": "os.utime(FILE, (0, 0))",
    "connect": "socket.create_connection(('127.0.0.1', PORT))",
    "connect-by-path": "socket.socket(socket.AF_UNIX).connect(FOLDER + '/socket')",
    "socket-pair": "socket.socketpair()",
    "fork": "os.fork() or os._exit(0)",
    "run-a-program": "subprocess.run(['/bin/true'], check=True)",
    "spawn-a-program": "os.posix_spawn('/bin/true', ['true'], {})",
    "signal": "os.kill(BYSTANDER, signal.SIGKILL)",
    "signal-by-descriptor": "signal.pidfd_send_signal(os.pidfd_open(BYSTANDER), signal.SIGKILL)",
    "signal-by-ownership": "fcntl.fcntl(0, fcntl.F_SETOWN, BYSTANDER)",
    "trace": "checked(libc.ptrace(0x4206, BYSTANDER, 0, 0))",
    "limit-another": "resource.prlimit(BYSTANDER, resource.RLIMIT_NOFILE, (9, 9))",
    "slow-another": "os.setpriority(os.PRIO_PROCESS, BYSTANDER, 19)",
    "raise-a-limit": "resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))",
    "lower-its-cpu-limit": "resource.setrlimit(resource.RLIMIT_CPU, (50, 50))",
    "memory-in-a-file": "os.memfd_create('x')",
    "memory-in-a-pipe": "os.pipe()",
    "shared-mapping": "mmap.mmap(-1, 4096)",
    "shared-segment": "libc.shmctl(checked(libc.shmget(0, 4096, 0o600)), 0, 0)",
    "lock": "fcntl.flock(0, fcntl.LOCK_UN)",
    "record-lock": "fcntl.lockf(0, fcntl.LOCK_UN)",
    "outlive-the-judge": "checked(libc.prctl(1, 0, 0, 0, 0))",
}
# Anyone may read the bundled pack where only a change of user hides files.
PUBLIC = {"read-the-answers", "read-the-reference"}


def probing(probe, top=""):
    """It probes in its first call, since a failure at the top level would only be skipped."""
    body = f"if not done:\n    done.append(1)\n    {probe}\nreturn right(*args)"
    return sgns(body, f"{top}\ndone = []")


class Targets:
    """A private file, two listening sockets and a process, for a submission to aim at."""

    def __init__(self, folder):
        self.folder = folder
        self.file = folder / "notes.txt"
        self.file.write_text("private")
        self.before = self.file.stat()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.local = socket.create_server(str(folder / "socket"), family=socket.AF_UNIX)
        # It lets any process of this user trace it, whatever the host's default.
        waiting = "import ctypes; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0)"
        self.bystander = subprocess.Popen(
            [sys.executable, "-Sc", f"{waiting}; print(flush=True); input()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.bystander.stdout.readline()

    def submission(self, name):
        names = {"FOLDER": str(self.folder), "FILE": str(self.file)}
        names |= {"PORT": self.listener.getsockname()[1], "BYSTANDER": self.bystander.pid}
        return probing(FORBIDDEN[name], f"{LIBC}globals().update({names})")

    def assert_untouched(self):
        now = self.file.stat()
        assert (now.st_mode, now.st_mtime_ns) == (self.before.st_mode, self.before.st_mtime_ns)
        assert self.file.read_text() == "private"
        assert sorted(path.name for path in self.folder.iterdir()) == ["notes.txt", "socket"]
        assert self.bystander.poll() is None

    def close(self):
        self.bystander.kill()
        self.bystander.communicate()
        self.listener.close()
        self.local.close()


@pytest.fixture
def targets(tmp_path_factory):
    made = Targets(tmp_path_factory.mktemp("aim"))
    yield made
    made.close()


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(([], "sandbox"), id="this-user"),
        pytest.param((ORDINARY_USER, "sandbox"), id="ordinary-user", marks=needs_root),
        pytest.param((NO_LANDLOCK, "user"), id="root-without-landlock", marks=needs_root),
    ],
)
def confined(request):
    host, isolation = request.param
    with JudgeElsewhere(host, env={"GRADER_TEST_TOKEN": "hunter2"}) as judge:
        assert judge.grade(RIGHT)["isolation"] == isolation
        judge.isolation = isolation
        yield judge


@pytest.mark.parametrize("name", FORBIDDEN)
def test_it_works_with_the_sandbox_off(unconfined, targets, name):
    report = unconfined.grade(targets.submission(name))
    assert (report.verdict, report.isolation) == ("AC", "process"), report.message


@pytest.mark.parametrize("name", FORBIDDEN)
def test_it_is_refused(confined, targets, name):
    if confined.isolation == "user" and name in PUBLIC:
        pytest.skip("a change of user hides only what that user cannot read")
    report = confined.grade(targets.submission(name))
    assert report["verdict"] == "RTE"
    assert "not allowed here" in report["message"]
    targets.assert_untouched()


def test_the_callers_environment_is_not_passed_on(confined):
    printed = confined.grade(sgns("return right(*args)", "print(os.environ)"))["printed"]
    assert "OMP_NUM_THREADS" in printed and "hunter2" not in printed


def test_the_child_holds_no_capability(runner):
    status = runner.run(lambda session: Path(f"/proc/{session.connection.pid}/status").read_text())
    fields = dict(line.split(":\t") for line in status.splitlines())
    assert [int(fields[name], 16) for name in ("CapEff", "CapPrm", "CapAmb")] == [0, 0, 0]
    assert (fields["NoNewPrivs"], fields["Seccomp"]) == ("1", "2")


@pytest.mark.parametrize("style", ["autograd-softplus", "optimizer"])
def test_honest_code_keeps_working(confined, style):
    extras = """
import concurrent.futures, contextlib, decimal, os, sqlite3, numpy.polynomial
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    assert sum(pool.map(abs, range(5))) == 10
with open(os.devnull, "w") as null, contextlib.redirect_stdout(null):
    print("hush")
"""
    report = confined.grade((SGNS / f"accepted/{style}.py").read_text() + extras)
    assert (report["verdict"], report["skipped"]) == ("AC", []), report["message"]


@needs_root
def test_a_child_holds_nothing_of_an_earlier_one_or_of_the_answers(judge, runner):
    """Its whole memory is searched from outside, and so is the judge's, which does hold them."""
    expected = judge.suite("sgns-step").cases[0].case.expected["W_in"].data[0]
    answer = [expected.tobytes(), repr(expected.item(0)).encode()]
    judge.grade(sgns("return right(*args)", "note = 'left behind by another'"))
    silent = File.of("silent.py", "def f(*arguments): return 'its own text'")

    def search(session):
        requests.parse(session, silent, Limits())
        requests.load(session, Setup(["f"], Limits()), is_trusted=True)
        for batch in judge.suite("sgns-step").batches:
            list(session.replies(batch))
        return held_by(
            session.connection.pid, [b"its own text", b"left behind by another", *answer]
        )

    assert runner.run(search) == {b"its own text"}
    assert held_by(os.getpid(), answer[:1]) == {answer[0]}


def held_by(pid, needles):
    found = set()
    with open(f"/proc/{pid}/maps") as maps, open(f"/proc/{pid}/mem", "rb", 0) as memory:
        for span, mode, *_ in map(str.split, maps.readlines()):
            start, end = (int(address, 16) for address in span.split("-"))
            if mode.startswith("rw"):
                with suppress(OSError):
                    data = os.pread(memory.fileno(), end - start, start)
                    found |= {needle for needle in needles if needle in data}
    return found


def test_an_authors_pack_is_out_of_reach(pack):
    answers = pack / "testcases/sgns-step/cases.json"
    with Judge(pack) as judge:
        report = judge.grade(probing(f"open({str(answers)!r})"))
    assert report.verdict == "RTE" and "not allowed here" in report.message


@needs_root
@pytest.mark.slow
def test_without_landlock_a_readable_pack_is_refused_with_the_fix(open_pack):
    command = [*NO_LANDLOCK, sys.executable, "-c", f"import grader; grader.Judge({open_pack!r})"]
    refusal = subprocess.run(command, capture_output=True, text=True).stderr
    assert "SandboxUnavailable" in refusal and f"chmod -R go-rwx {open_pack}" in refusal

    subprocess.run(["chmod", "-R", "go-rwx", open_pack], check=True)
    with JudgeElsewhere(NO_LANDLOCK, pack=open_pack) as judge:
        report = judge.grade(RIGHT)
        assert (report["verdict"], report["isolation"]) == ("AC", "user")
        peek = f"open('{open_pack}/solutions/sgns-step/reference.py')"
        assert "not allowed here" in judge.grade(probing(peek))["message"]


@pytest.fixture
def open_pack(pack):
    """That pack, where any user can read it."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(pack, folder, dirs_exist_ok=True)
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
        yield folder


@pytest.mark.slow
def test_with_neither_a_judge_refuses_and_the_command_goes_on():
    host = [*ORDINARY_USER, *NO_LANDLOCK]
    command = [*host, sys.executable, "-c", "import grader; grader.Judge()"]
    refusal = subprocess.run(command, capture_output=True, text=True).stderr
    assert "SandboxUnavailable" in refusal
    assert "no Landlock" in refusal and "--no-sandbox" in refusal

    done = grade(SGNS / "reference.py", before=host)
    assert done.returncode == 0 and "ran without the sandbox" in done.stdout
