"""Which works share a child."""

import os
import signal
from contextlib import closing

import psutil
import pytest
from support import ROOT

from grader.loader import requests
from grader.model.submission import File
from grader.pack.problem import Limits
from grader.runner.launch import CAN_FORK
from grader.runner.pool import Pool

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="spawned, all the pack's code is one series")


def pid_of(session):
    requests.parse(session, File.of("answer.py", "x = 1"), Limits())
    return session.connection.pid


def test_a_series_keeps_its_child_to_itself(runner):
    one, other = object(), object()
    kept = runner.run_pack_code(pid_of, one)
    strangers = [runner.run(pid_of), runner.run_pack_code(pid_of), runner.run_pack_code(pid_of)]
    assert len({kept, *strangers, runner.run_pack_code(pid_of, other)}) == 5
    assert runner.run_pack_code(pid_of, one) == kept


def test_a_series_goes_on_in_a_new_child_after_a_fault_or_a_kill(runner):
    series = object()
    first = runner.run_pack_code(pid_of, series)
    with pytest.raises(ZeroDivisionError):
        runner.run_pack_code(lambda _: 1 / 0, series)
    second = runner.run_pack_code(pid_of, series)
    os.kill(second, signal.SIGKILL)
    assert len({first, second, runner.run_pack_code(pid_of, series)}) == 3


def test_only_the_latest_series_keep_a_child_and_none_outlives_the_pool():
    def started(session):
        return psutil.Process(pid_of(session))

    with closing(Pool(ROOT, "auto", spawn=False)) as pool:
        children = [pool.run_pack_code(started, object()) for _ in range(7)]
        assert not psutil.wait_procs(children[:3], timeout=20)[1]
        assert all(child.is_running() for child in children[3:])
    assert not psutil.wait_procs(children, timeout=20)[1]
