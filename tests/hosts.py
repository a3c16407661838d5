"""Other hosts, made on this one: each is a command that runs its arguments there."""

import json
import os
import subprocess
import sys
from functools import cached_property

import pytest

from grader import Judge, SandboxUnavailable

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
needs_root = pytest.mark.skipif(not IS_ROOT, reason="only root can become another user")


class _NoSandbox:
    """A condition that pytest first asks when a marked test is to run, since asking loads torch."""

    @cached_property
    def _holds(self):
        try:
            Judge(sandbox="require").close()
        except SandboxUnavailable:
            return True
        return False

    def __bool__(self):
        return self._holds


needs_sandbox = pytest.mark.skipif(_NoSandbox(), reason="this host cannot confine submissions")


def filtered(rule):
    program = (
        "import errno, os, resource, sys\n"
        "from pyseccomp import ALLOW, EQ, ERRNO, NE, Arg, SyscallFilter\n"
        f"rules = SyscallFilter(ALLOW)\nrules.add_rule({rule})\nrules.load()\n"
        "os.execvp(sys.argv[1], sys.argv[1:])"
    )
    return [sys.executable, "-c", program]


NO_LANDLOCK = filtered("ERRNO(errno.ENOSYS), 'landlock_create_ruleset'")
NO_MOUNTS = filtered("ERRNO(errno.EPERM), 'unshare'")
NO_ADDRESS_LIMIT = filtered(
    "ERRNO(errno.EINVAL), 'prlimit64', Arg(1, EQ, resource.RLIMIT_AS), Arg(2, NE, 0)"
)
NO_SIGNAL_LIMIT = filtered(
    "ERRNO(errno.EINVAL), 'prlimit64', Arg(1, EQ, resource.RLIMIT_SIGPENDING)"
)
# Root becomes a user without capabilities who owns root's files, and so can still run this Python.
ORDINARY_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"] * IS_ROOT

_SERVE = """
import json, sys
from grader import Judge
with Judge(seed=7, **json.loads(sys.argv[1])) as judge:
    for line in sys.stdin:
        print(json.dumps(judge.grade(json.loads(line)).to_dict()), flush=True)
"""


class JudgeElsewhere:
    """A `Judge` in a process of its own, whose `grade` gives the report as a dict."""

    def __init__(self, host=(), env=None, **options):
        self.process = subprocess.Popen(
            [*host, sys.executable, "-c", _SERVE, json.dumps(options)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | (env or {}),
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def send(self, source):
        print(json.dumps(source), file=self.process.stdin, flush=True)

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def grade(self, source):
        self.send(source)
        return self.receive()
