"""`grade serve`, as a process that is spoken to over loopback."""

import asyncio
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import httpx
import psutil
import pytest
from click.testing import CliRunner
from fastapi import HTTPException
from hosts import needs_sandbox
from jsonschema import Draft202012Validator
from serving import JSON, OPERATOR, TOKEN, serving
from support import LEAKS, RIGHT, ROOT, SECRET, WRONG, Tag, grade, notebook, sgns, wait_for

from grader import Report, SandboxUnavailable, Verdict
from grader.frontends.cli import command
from grader.frontends.loopback import LoopbackOnly, is_loopback
from grader.frontends.service.app import create_app
from grader.frontends.service.backends import LocalBackend
from grader.frontends.service.desk import Desk, Settings
from grader.frontends.service.guards import BODY_BYTES, SHARED_BYTES, BoundedBody
from grader.frontends.service.store import Store
from grader.pack import Pack

UNFINISHED = b"POST /v1/grade HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"

pytestmark = needs_sandbox


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """One problem and one mistake, so that it is soon warm."""
    pack = tmp_path_factory.mktemp("service") / "pack"
    ignore = shutil.ignore_patterns("wrong", "accepted", "mistakes.toml")
    for folder in ("problem", "solutions", "testcases"):
        shutil.copytree(ROOT / folder / "sgns-step", pack / folder / "sgns-step", ignore=ignore)
    (pack / "solutions/sgns-step/wrong").mkdir()
    (pack / "solutions/sgns-step/wrong/repeats-overwritten.py").write_text(WRONG)
    with serving(pack, "--time-limit", "1.5", "--jobs", "3") as service:
        yield service


def test_a_right_file_gets_the_learners_view_from_a_sandbox(service):
    report = service.grade(RIGHT).json()
    assert (report["verdict"], report["problem"]) == ("AC", "sgns-step")
    assert report["isolation"] != "process"
    assert report["seed"] is None
    assert len(report["cases"]) < report["total"]
    assert re.search(r"seed \d+", service.banner)


def test_files_import_each_other(service):
    def ask(**body):
        return service.ask("post", "/v1/grade", json=body)

    files = {"hw/main.py": "from .lib.work import step as sgns_sgd_step"}
    files["hw/lib/work.py"] = RIGHT.replace("sgns_sgd_step", "step")
    report = ask(files=files).json()
    assert (report["verdict"], report["file"]) == ("AC", "main.py")
    report = ask(files=files | {"hw/lib/work.py": "\ndef step(:"}, problem="sgns-step").json()
    assert report["verdict"] == "CE" and "lib/work.py, line 2" in report["message"]
    assert ask(files={}).json()["verdict"] == "CE"
    most = files | {f"hw/{number}.txt": "" for number in range(2998)}
    assert ask(files=most).json()["verdict"] == "AC"
    for body in ({"files": files, "source": RIGHT}, {}, {"files": {"a.py": 1}}, {"files": ["a"]}):
        assert ask(**body).status_code == 422


def test_a_mistake_is_named(service):
    report = service.grade(WRONG, problem="sgns-step").json()
    assert (report["verdict"], report["diagnosis"]["id"]) == ("WA", "repeats-overwritten")


def test_the_faulty_line_is_found_on_request_and_its_edit_withheld(service):
    assert service.grade(WRONG).json()["location"] is None
    location = service.grade(sgns("return right(*args[:5], -lr)"), locate=True).json()["location"]
    assert "-lr" in location["code"] and location["edit"] == []


def test_the_examples_alone(service):
    report = service.grade(RIGHT, examples=True).json()
    assert report["partial"]
    assert {case["group"] for case in report["cases"]} == {"examples"}


def test_a_notebook_may_be_larger_than_a_source_file(service):
    picture = {"cell_type": "markdown", "source": "A" * (3 << 20)}
    assert service.grade(notebook(picture, "%pip install torch", RIGHT)).json()["verdict"] == "AC"
    assert "work.ipynb" in service.grade("{", filename="work.ipynb").json()["message"]
    assert "size limit" in service.grade(RIGHT + "#" * (3 << 20)).json()["message"]


def test_callers_at_once_each_get_their_own_answer(service):
    kinds = {"AC": RIGHT, "WA": WRONG, "RTE": sgns("os.abort()")}
    sent = [("TLE", sgns("while True: pass")), *list(kinds.items()) * 4]
    with ThreadPoolExecutor(8) as threads:
        sources = [f"{source}\nprint({n})" for n, (_, source) in enumerate(sent)]
        reports = [answer.json() for answer in threads.map(service.grade, sources)]
    assert [(r["verdict"], r["printed"].strip()) for r in reports] == [
        (verdict, str(n)) for n, (verdict, _) in enumerate(sent)
    ]
    assert "1.5 s" in reports[0]["message"]


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("", "CE"),
        (RIGHT + "\0", "CE"),
        (RIGHT + "\ud800", "CE"),
        (RIGHT + "# \ud800", "AC"),
        (sgns("print('\\0\\udc80'); raise ValueError('\\ud800\\0')"), "RTE"),
        (sgns("return {'\\ud800': '\\udfff'}"), "WA"),
        (sgns("return {'W_in': W_in * float('nan'), 'W_out': W_out / 0}"), "WA"),
    ],
    ids=["empty", "nul", "surrogate", "in-a-comment", "raised", "returned", "not-finite"],
)
def test_what_utf8_or_json_cannot_hold_gets_a_verdict(service, source, verdict):
    assert service.grade(source, filename="\ud800\0.py").json()["verdict"] == verdict


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 422, "required"),
        (b"{", 422, "JSON"),
        (b"[]", 422, "body"),
        (b"{}", 422, "source"),
        (b'{"source": NaN}', 422, "source"),
        (b'{"source": ["\\ud800"]}', 422, "source"),
        (b'{"source": "", "full": "no"}', 422, "full"),
        (b'{"source": "", "seed": 1}', 422, "seed"),
        (b'{"source": "", "\\ud800": 1}', 422, "body"),
        (b'{"source": "\xff"}', 400, "body"),
        pytest.param(b"[" * 500_000, 400, "body", id="nested"),
        pytest.param(json.dumps(dict.fromkeys(range(6000))), 422, "commas", id="many-fields"),
        pytest.param(json.dumps([{}] * 20_000).encode("utf-16"), 422, "commas", id="many-items"),
        (b'{"source": "", "problem": "sgns"}', 404, "sgns-step"),
        (b'{"source": "", "problem": ""}', 404, "sgns-step"),
        (b'{"source": "", "problem": "\\ud800\\u0000"}', 404, "no problem"),
        (b'{"source": "", "full": true}', 403, "token"),
    ],
)
def test_a_bad_request_is_told_why(service, body, status, words):
    answer = service.ask("post", "/v1/grade", content=body, headers=JSON | OPERATOR)
    assert answer.status_code == status
    assert words in answer.json()["detail"]


def test_commas_and_quotes_within_the_source_are_not_counted(service):
    assert service.grade(RIGHT + "# " + '", \\", \\\\' * 20_000).json()["verdict"] == "AC"


def test_a_form_is_not_json(service):
    assert service.ask("post", "/v1/grade", data={"source": RIGHT}).status_code == 415


def test_a_body_declared_too_large_is_refused_unsent(service):
    with service.posting({"Content-Length": BODY_BYTES + 1}) as connection:
        assert connection.getresponse().status == 413


def test_a_chunked_body_is_refused_before_its_end(service):
    with service.posting({"Transfer-Encoding": "chunked"}) as connection:
        for _ in range((BODY_BYTES >> 20) + 1):
            connection.send(b"100000\r\n" + b" " * 0x100000 + b"\r\n")
        assert connection.getresponse().status == 413


def test_a_stalled_body_is_given_up():
    async def read(scope, receive, send):
        await receive()

    scope = {"type": "http", "headers": []}
    with pytest.raises(HTTPException, match="408"):
        asyncio.run(
            asyncio.wait_for(BoundedBody(read, 0.01)(scope, asyncio.Event().wait, None), 60)
        )


def test_problems_show_what_a_learner_may_see_and_no_more(service):
    (summary,) = service.ask("get", "/v1/problems").json()
    assert summary.keys() == {"slug", "title", "track", "step", "difficulty", "points"}
    problem = service.ask("get", "/v1/problems/sgns-step").json()
    assert len(problem.pop("hints")) == 3
    arguments = {each["name"]: each for each in problem.pop("arguments")}
    assert list(arguments) == ["W_in", "W_out", "center_id", "pos_id", "neg_ids", "lr"]
    assert (arguments["W_in"]["type"], arguments["W_in"]["required"]) == ("float64 [V, D]", True)
    assert "W_out" in problem.pop("result")
    stored = json.loads((ROOT / "testcases/sgns-step/cases.json").read_text())["cases"]
    assert [(each["input"], each["expected"]) for each in problem.pop("examples")] == [
        (each["input"], each["expected"]) for each in stored if each["group"] == "examples"
    ]
    assert problem == summary | {
        "functions": ["sgns_sgd_step"],
        "statement": (ROOT / "problem/sgns-step/statement.md").read_text(),
        "starter": (ROOT / "problem/sgns-step/starter.py").read_text(),
        "forbid": {"calls": [], "loops": False},
        "takes_input": True,
        "cpu_seconds": 1.5,
        "memory_mib": 1024,
    }
    assert service.ask("get", "/v1/problems/sgns").status_code == 404
    assert service.client.get("/v1/problems/..%2Fsolutions%2Fsgns-step").status_code == 404


def test_an_own_input_is_run_against_the_reference(service):
    def run(source, text):
        return service.grade(source, problem="sgns-step", input=text)

    for example in service.ask("get", "/v1/problems/sgns-step").json()["examples"]:
        (case,) = run(RIGHT, example["text"]).json()["cases"]
        assert (case["verdict"], case["input"]) == ("AC", example["input"])

    text = "W_in = [[1.0]]\nW_out = [[0.0]]\ncenter_id = 0\npos_id = 0\nneg_ids = {}\nlr = 1"
    report = run(WRONG, text.format("[0, 0, 0]")).json()
    assert (report["verdict"], report["partial"], report["total"]) == ("WA", True, 1)
    assert report["cases"][0]["expected"]["W_out"] == [[-1.0]]  # 0.5 - 3 * 0.5
    stored = service.id_of(RIGHT, problem="sgns-step", input=text.format("[0]"))
    assert service.report(stored)["verdict"] == "AC"

    for bad, words in {text.format("[7]"): "every id", "W_in = [[": "Line 1", "": "W_in"}.items():
        for refused in (run(RIGHT, bad), service.submit(RIGHT, problem="sgns-step", input=bad)):
            assert refused.status_code == 422 and words in refused.json()["detail"]
    assert service.grade(RIGHT, input=text).status_code == 422  # It names no problem.


def test_the_metrics_count_verdicts_and_times(service):
    before = service.metrics()
    service.grade(RIGHT)
    service.report(service.id_of(WRONG))
    after = service.metrics()
    names = ["verdicts_total AC", "verdicts_total WA", "verdicts_total JE", "wait_seconds_count"]
    names = [f"tensorgrade_{name}" for name in [*names, "grading_seconds_count"]]
    assert [after[name] - before[name] for name in names] == [1, 1, 0, 2, 2]
    assert after["tensorgrade_queue_length"] == 0


def test_sleepers_hold_no_one_up(pack):
    with serving(pack, "--jobs", "1", "--time-limit", "100") as service:
        sleepers = [service.id_of(sgns("time.sleep(1000)"), user=name) for name in "ab"]
        assert service.grade(RIGHT, user="c").json()["verdict"] == "AC"
        assert [service.progress(each)["status"] for each in sleepers] == ["running"] * 2


GENERATED_CLIENT = """
import sys, time
from client import Client
from client.api.default import grade, list_problems, show_problem, show_submission, submit
from client.models import Submission

right, wrong = sys.argv[2:]
client = Client(sys.argv[1], raise_on_unexpected_status=True, httpx_args={"trust_env": False})
(summary,) = list_problems.sync(client=client)
text = show_problem.sync(summary.slug, client=client).examples[0].text
body = Submission(source=right, problem=summary.slug, input_=text)
print(grade.sync(client=client, body=body).verdict)
body = Submission(source=wrong, locate=True)
receipt = submit.sync(client=client, body=body, idempotency_key="generated")
while (progress := show_submission.sync(receipt.id, client=client)).status != "done":
    time.sleep(0.05)
print(progress.report.diagnosis.id, progress.report.location.line)
"""


@pytest.mark.slow
def test_a_client_generated_from_the_document_works(service, tmp_path):
    (tmp_path / "openapi.json").write_text(json.dumps(service.document))
    generate = "generate --path openapi.json --meta none --output-path client --fail-on-warning"
    generator = [sys.executable, "-m", "openapi_python_client", *generate.split()]
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"  # It runs ruff.
    subprocess.run(generator, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    caller = [sys.executable, "-c", GENERATED_CLIENT, str(service.client.base_url), RIGHT, WRONG]
    said = subprocess.check_output(caller, cwd=tmp_path, text=True)
    assert said.split() == ["AC", "repeats-overwritten", "18"]


def test_the_document_describes_a_report_and_no_page_loads_scripts(service):
    described = service.document["paths"]["/v1/grade"]["post"]["responses"]["200"]
    schema = described["content"]["application/json"]["schema"]
    validator = Draft202012Validator(schema | {"components": service.document["components"]})
    assert not validator.is_valid(service.grade(RIGHT).json() | {"passed": -1})
    assert [service.client.get(page).status_code for page in ("/docs", "/redoc")] == [404, 404]


def test_a_foreign_host_or_origin_is_refused(service):
    assert service.grade(RIGHT, {"Host": "example.test"}).status_code == 403
    assert service.grade(RIGHT, {"Origin": "http://example.test"}).status_code == 403
    assert service.grade(RIGHT, {"Origin": f"http://127.0.0.1:{service.port}"}).status_code == 200


@pytest.mark.parametrize(("kind", "scheme"), [("http", "http"), ("websocket", "ws")])
@pytest.mark.parametrize(
    ("hosts", "origins", "allowed"),
    [
        (["127.0.0.1:8000"], [], True),
        (["[::1]:8000"], ["http://[::1]:8000"], True),
        (["LocalHost:80"], ["http://localhost"], True),
        ([], [], False),
        (["localhost", "example.test"], [], False),
        (["example.test:8000"], ["http://example.test:8000"], False),
        (["localhost.example.test"], [], False),
        (["127.0.0.1.example.test"], [], False),
        (["example.test@localhost"], [], False),
        (["localhost:8000"], ["null"], False),
        (["localhost:8000"], [""], False),
        (["localhost:8000"], ["http://localhost:8001"], False),
        (["localhost:8000"], ["http://127.0.0.1:8000"], False),
        (["localhost"], ["https://localhost"], False),
        (["localhost"], ["http://localhost", "http://example.test"], False),
    ],
)
def test_loopback_only(kind, scheme, hosts, origins, allowed):
    seen = []

    async def app(*_):
        seen.append("the app")

    async def send(message):
        seen.append(message.get("status", message["type"]))

    headers = [(b"host", h.encode()) for h in hosts] + [(b"origin", o.encode()) for o in origins]
    asyncio.run(LoopbackOnly(app)({"type": kind, "scheme": scheme, "headers": headers}, None, send))
    refusal = [403, "http.response.body"] if kind == "http" else ["websocket.close"]
    assert seen == (["the app"] if allowed else refusal)


def test_the_token_and_what_stays_hidden(secret_pack):
    with serving(secret_pack, "--seed", "41", env={"TENSORGRADE_TOKEN": TOKEN}) as service:
        assert "seed 41," in service.banner
        for source in LEAKS.values():
            answer = service.grade(source, OPERATOR)
            assert answer.json()["verdict"] in ("WA", "RTE")
            assert SECRET not in f"{answer.headers}{answer.text}"
            full = service.grade(source, OPERATOR, full=True)
            assert SECRET in full.text
            assert full.json()["seed"] == 41
        for path in ("/v1/problems", "/v1/problems/sgns-step"):
            assert SECRET not in service.ask("get", path, headers=OPERATOR).raise_for_status().text
            assert service.ask("get", path).status_code == 401

        for given in (b"", b"Bearer", b"Bearer \xe9", f"Basic {TOKEN}", f"Bearer {TOKEN[:-1]}"):
            answer = service.grade(LEAKS["raises"], {"Authorization": given}, full=True)
            assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
        with service.posting({"Content-Length": 100}) as connection:
            assert connection.getresponse().status == 401  # with the body unread
        assert service.grade(RIGHT, OPERATOR | {"Host": "example.test"}).status_code == 403
        assert service.load() == (0, 0)
        assert service.document["paths"]["/v1/grade"]["post"]["security"] == [{"token": []}]
        assert "security" not in service.document["paths"]["/healthz"]["get"]


def test_a_full_queue_and_then_sigterm(pack, tmp_path, held):
    tag = Tag()
    options = ("--jobs", "1", "--queue", "2", "--no-sandbox")
    with ThreadPoolExecutor() as threads, serving(pack, *options, env=tag.env) as service:
        running = threads.submit(service.grade, held("running"))
        wait_for((tmp_path / "started").exists)
        waiting = threads.submit(service.grade, held("waiting"))
        wait_for(lambda: service.load() == (1, 1))
        body = json.dumps({"source": held("abandoned")}).encode()
        with service.posting({"Content-Length": len(body)}) as connection:
            connection.send(body)
            wait_for(lambda: service.load() == (1, 2))
            refused = service.grade(RIGHT)
        assert refused.status_code == 503
        assert int(refused.headers["Retry-After"]) > 0
        assert service.ask("get", "/v1/problems").status_code == 200

        os.killpg(service.process.pid, signal.SIGTERM)
        wait_for(lambda: not service.is_listening())
        family = tag.living()
        assert len(family) >= 3
        for process in family:  # as systemd does
            process.terminate()
        (tmp_path / "go").touch()
        assert [each.result().json()["verdict"] for each in (running, waiting)] == ["AC", "AC"]
        assert service.process.wait(60) == 0
    assert (tmp_path / "started").read_text().split() == ["running", "waiting"]
    assert not tag.living()


def with_open_files(most):
    return ["sh", "-c", f'ulimit -n {most}; exec "$@"', "sh"]


def with_patience(seconds):
    """The command, with another time for a client to send its headers or read its answer."""
    program = f"""
import grader.__main__, grader.frontends.service.connections
grader.frontends.service.connections.CLIENT_SECONDS = {seconds}
grader.__main__.main()
"""
    return [sys.executable, "-c", program]


def wait_until_dropped(client):
    with suppress(ConnectionError):
        while client.recv(1 << 16):
            pass


@pytest.mark.slow
def test_stalled_connections_take_neither_the_judges_descriptors_nor_a_grades_place(
    pack, tmp_path, held
):
    limited = [*with_open_files(256), *with_patience(600)]
    with (
        ThreadPoolExecutor() as threads,
        serving(pack, "--jobs", "2", "--no-sandbox", launch=limited) as service,
        ExitStack() as stack,
    ):
        oldest = threads.submit(service.grade, held("oldest"))
        wait_for((tmp_path / "started").exists)
        stalls = [b"", UNFINISHED, UNFINISHED + b"Content-Length: 9\r\n\r\n{"] * 100
        clients = [stack.enter_context(service.connect(sent)) for sent in stalls]
        assert service.grade(RIGHT).json()["verdict"] == "AC"
        assert service.grade(WRONG).json()["diagnosis"]["id"] == "repeats-overwritten"
        assert 126 < psutil.Process(service.process.pid).num_fds() < 176  # 144 are reserved.
        for client in clients[:3]:
            wait_until_dropped(client)
        (tmp_path / "go").touch()
        assert oldest.result().json()["verdict"] == "AC"


def test_too_few_descriptors_are_refused_at_start():
    result = grade("serve", "--port", "0", "--jobs", "8", before=with_open_files(128))
    assert result.returncode == 3
    assert "ulimit -n" in result.stderr


@pytest.mark.slow
def test_slow_clients_are_dropped_and_hold_up_no_shutdown(pack, tmp_path, held):
    def never_read():
        client = stack.enter_context(service.connect(b""))
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.sendall(b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1000)
        client.recv(1, socket.MSG_PEEK)
        return client

    def is_open(client):
        ends = psutil.Process(service.process.pid).net_connections()
        return client.getsockname() in [end.raddr for end in ends]

    with (
        ThreadPoolExecutor() as threads,
        serving(pack, "--no-sandbox", launch=with_patience(1)) as service,
        ExitStack() as stack,
    ):
        running = threads.submit(service.grade, held("running"))
        wait_for((tmp_path / "started").exists)
        assert service.load() == (1, 0)
        upload = stack.enter_context(service.connect(UNFINISHED + b"Content-Length: 9\r\n\r\n"))
        refused = UNFINISHED + b"Content-Length: 999999999\r\n\r\n"
        slow = [stack.enter_context(service.connect(sent)) for sent in (b"", UNFINISHED, refused)]
        slow[-1].recv(1)
        slow[-1].sendall(b"more")  # which ends uvicorn's own time for an idle connection
        slow.append(never_read())
        wait_for(lambda: not any(map(is_open, slow)))
        assert is_open(upload)  # a body has longer

        deaf = never_read()
        service.process.terminate()
        wait_for(lambda: not is_open(deaf) and not is_open(upload), seconds=30)
        (tmp_path / "go").touch()
        assert running.result().json()["verdict"] == "AC"
        assert service.process.wait(60) == 0


@pytest.mark.slow
def test_stalled_uploads_share_a_bounded_memory(service):
    def large():
        return service.grade(notebook({"cell_type": "raw", "source": "A" * (19 << 20)}, RIGHT))

    process = psutil.Process(service.process.pid)
    before = process.memory_info().rss
    with ExitStack() as stack:
        for _ in range(3 * SHARED_BYTES // BODY_BYTES):
            upload = stack.enter_context(service.posting({"Content-Length": BODY_BYTES}))
            upload.send(bytes(BODY_BYTES - 1))
        assert upload.getresponse().status == 503
        assert process.memory_info().rss - before < 1.5 * SHARED_BYTES
        assert large().status_code == 503
        assert service.grade(RIGHT).json()["verdict"] == "AC"
    assert wait_for(lambda: large().json().get("verdict")) == "AC"


def test_small_bodies_need_no_shared_room(monkeypatch, pack):
    monkeypatch.setattr("grader.frontends.service.guards.SHARED_BYTES", 0)
    report = Report(verdict=Verdict.CE, message="It is all comment.")
    judge = SimpleNamespace(pack=Pack(pack), grade=lambda *_, **__: report)
    assert [post(judge, "#" * (kib << 10)).status_code for kib in (255, 257)] == [200, 503]


def test_a_faulty_problem_stops_no_other(pack, tmp_path):
    faults = {
        "typo": "problem/typo/problem.toml",
        "unfinished": "solutions/unfinished/reference.py",
    }
    for slug, file in faults.items():
        for folder in ("problem", "solutions", "testcases"):
            shutil.copytree(pack / folder / "sgns-step", pack / folder / slug)
        (pack / file).write_text("= (")
    with open(tmp_path / "log", "w") as log, serving(pack, stderr=log) as service:
        assert service.grade(RIGHT, problem="sgns-step").json()["verdict"] == "AC"
        for slug, file in faults.items():
            assert file not in (tmp_path / "log").read_text()  # it is loaded on first use
            assert service.grade(RIGHT, problem=slug).json()["verdict"] == "JE"
            assert file in (tmp_path / "log").read_text()
        assert "typo" not in service.ask("get", "/v1/problems").text
        assert service.ask("get", "/v1/problems/typo").status_code == 500


def test_a_pack_with_no_sound_problem_is_refused(pack):
    (pack / "problem/sgns-step/problem.toml").write_text("= (")
    status, said = refusal("--port", "0", "--pack", str(pack), "--no-sandbox")
    assert status == 3
    assert "None of the pack's problems" in said


def post(judge, source=""):
    """To the application alone, in this process."""

    async def ask():
        judge.with_seed = lambda _: judge
        unused = Store(judge.pack.root / "unused.db")
        desk = Desk(LocalBackend(judge, 1), unused, Settings(0, 1, 0, 0, 1))
        transport = httpx.ASGITransport(create_app(judge.pack, desk))
        async with httpx.AsyncClient(transport=transport) as client:
            return await client.post("http://localhost/v1/grade", json={"source": source})

    return asyncio.run(ask())


@pytest.mark.parametrize(("fault", "status"), [("JE", 200), ("WA", 200), ("no sandbox", 503)])
def test_a_fault_of_the_host_is_explained_to_the_operator_alone(pack, caplog, fault, status):
    def grade(*_, **__):
        if fault == "no sandbox":
            raise SandboxUnavailable("It has gone.", SECRET)
        return Report(verdict=Verdict(fault), message="It broke.", detail=SECRET)

    answer = post(SimpleNamespace(pack=Pack(pack), grade=grade))
    assert answer.status_code == status
    assert SECRET not in answer.text
    assert SECRET in caplog.text


def refusal(*arguments, token=None):
    result = CliRunner().invoke(command, ["serve", *arguments], env={"TENSORGRADE_TOKEN": token})
    return result.exit_code, result.stderr


@pytest.fixture
def binds(monkeypatch):
    """The addresses that the command asks for. None is really bound."""
    asked = []

    def create_server(address, **_):
        asked.append(address)
        raise OSError("not in a test")

    monkeypatch.setattr(socket, "create_server", create_server)
    return asked


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example.test"])
def test_any_other_address_needs_the_token(binds, host):
    assert not is_loopback(host)
    for token in (None, "", "two words"):
        status, said = refusal("--host", host, token=token)
        assert (status, binds) == (2, [])
        assert "TENSORGRADE_TOKEN" in said
    refusal("--host", host, token=TOKEN)
    assert binds == [(host, 8000)]


def test_a_missing_extra_is_one_line(binds, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    status, said = refusal()
    assert (status, said.count("\n")) == (3, 1)
    assert 'pip install ".[service]"' in said


def test_a_port_in_use_is_one_line(service):
    status, said = refusal("--port", str(service.port))
    assert (status, said.count("\n")) == (3, 1)
    assert f"port {service.port}" in said


def test_the_sandbox_is_required(monkeypatch):
    def judge_without_one(*_, sandbox, **__):
        raise SandboxUnavailable(f"asked for {sandbox}")

    monkeypatch.setattr("grader.judge.Judge", judge_without_one)
    assert refusal("--port", "0") == (3, "Error: asked for require\n")
