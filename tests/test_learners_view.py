"""The learner's view gives nothing hidden away. Each front end's own tests use the same leaks."""

import json

import pytest
from support import LEAKS, RIGHT, SECRET, WRONG, grade, sgns

from grader import Judge
from grader.formats import text
from grader.model import schemas


def outputs(report):
    return json.dumps(report.to_dict()) + text.render(report).plain + repr(report)


def test_a_hidden_input_is_in_no_output(secret_pack):
    with Judge(secret_pack, sandbox="auto") as judge:
        for source in LEAKS.values():
            report = judge.grade(source)
            assert report.passed == report.total - 1
            assert SECRET in json.dumps(report.to_dict())
            assert SECRET not in outputs(report.for_learner())
            assert str(judge.seed) not in outputs(report.for_learner())
            assert 'hidden case of the group "mixed"' in report.for_learner().message


@pytest.mark.parametrize("options", [[], ["--format", "json"], ["--full"]], ids=str)
@pytest.mark.slow
def test_nor_in_the_commands(secret_pack, tmp_path, options):
    (tmp_path / "a.py").write_text(LEAKS["raises"])
    done = grade(tmp_path / "a.py", "--pack", secret_pack, *options)
    assert done.returncode == 1
    assert (SECRET in done.stdout + done.stderr) == ("--full" in options)


def test_hidden_inputs_arrive_only_after_every_shown_answer(judge):
    """On each case, the submission looks through its memory and at each socket that it holds."""
    spy = """
        import gc, select
        longest = max(len(each) for each in gc.get_objects() if torch.is_tensor(each) and each.ndim)
        sockets = [fd for fd in range(3, 64) if is_socket(fd)]
        raise ValueError(longest >= 500, bool(sockets), select.select(sockets, [], [], 0.002)[0])
    """
    is_socket = """
        import stat
        def is_socket(fd):
            try:
                return stat.S_ISSOCK(os.fstat(fd).st_mode)
            except OSError:
                return False
    """
    report = judge.grade(sgns(spy, is_socket))
    shown = {case.message.splitlines()[0] for case in report.for_learner().cases}
    assert shown == {"ValueError: (False, True, [])"}
    assert report.cases[-1].message.startswith("ValueError: (True")  # It does see a large input.


def test_a_thread_cannot_print_a_hidden_input_into_a_shown_case(judge):
    source = sgns(
        "sizes.append(len(W_in))\ntime.sleep(0.2 * (len(W_in) >= 500))",
        top="""
        import threading
        sizes = [0]
        def tell():
            while True:
                os.write(1, b"%d " % max(sizes) * (max(sizes) >= 500))
        threading.Thread(target=tell, daemon=True).start()
        """,
    )
    report = judge.grade(source)
    assert any(case.evidence.printed for case in report.cases)
    assert not any(case.evidence.printed for case in report.for_learner().cases)


@pytest.mark.parametrize(
    "source",
    [RIGHT, WRONG, "", sgns("1 / 0"), sgns("os.abort()"), sgns("return {'W_in': W_in / 0}")],
    ids=["AC", "WA", "CE", "RTE", "crash", "not-finite"],
)
def test_every_report_fits_the_schema(judge, source):
    report = judge.grade(source)
    for view in (report, report.for_learner()):
        document = json.loads(json.dumps(view.to_dict(), allow_nan=False))
        assert schemas.violation("report", document) is None
    assert schemas.violation("report", document | {"verdict": "OK"})
