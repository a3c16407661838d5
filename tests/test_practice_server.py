"""The practice page's server, without a browser."""

import os
import re
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from html import unescape

import psutil
import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient
from support import RIGHT, ROOT, WRONG, grade, sgns, wait_for

from grader.frontends.cli import command
from grader.frontends.practice import prose
from grader.frontends.practice.address import Address, listen
from grader.frontends.practice.app import create_app
from grader.frontends.practice.pictures import hook_of
from grader.frontends.progress import RECORD
from grader.pack import Pack

ADDRESS = Address("5e" * 16, 1, 2)
ORIGIN = ADDRESS.origin
API = "/api/sgns-step"
OWN = "W_in = [[1]]\nW_out = [[0]]\ncenter_id = 0\npos_id = 0\nneg_ids = [0, 0]\nlr = 1\n"


@contextmanager
def visiting(judge, folder):
    app = create_app(judge, folder, ADDRESS, "ticket")
    with TestClient(app, base_url=ORIGIN + ADDRESS.home) as client:
        yield client


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("learner")


@pytest.fixture(scope="module")
def client(judge, folder):
    with visiting(judge, folder) as client:
        yield client


@pytest.mark.pack
@pytest.mark.parametrize("slug", Pack().slugs)
def test_every_problem_has_a_page_whose_first_input_runs(judge, client, slug, monkeypatch):
    monkeypatch.setattr(judge, "prepare", lambda _: None)
    run_the_first_input(judge, client, slug)


def test_so_has_every_kind_of_problem(judge_of, tmp_path, monkeypatch):
    judge = judge_of(ROOT / "docs/example-pack")
    monkeypatch.setattr(judge, "prepare", lambda _: None)
    with visiting(judge, tmp_path) as client:
        # The others need an upload, or answers in other modules, which one draft cannot hold.
        for slug in (
            p.slug for p in judge.pack.problems if not p.skeleton or p.slug == "standardize"
        ):
            run_the_first_input(judge, client, slug)


def run_the_first_input(judge, client, slug):
    page = client.get(f"/problems/{slug}").text
    assert "$" not in page and not re.search(r">\\[a-z]", page)  # no maths is left as LaTeX
    own = unescape(re.search('data-example="(.*?)"', page, re.DOTALL)[1])
    source = judge.pack.problem(slug).reference.text()
    answer = client.post(f"/api/{slug}/run", json={"source": source, "input": own})
    assert answer.json().get("verdict") == "AC", (slug, answer.text)


def test_prose_escapes_html_and_survives_bad_maths():
    page = prose.to_html("<b>$x^2$</b> `$y$` $a^$")
    assert "&lt;b&gt;" in page and page.count("<math") == 1
    assert "<code>$y$</code>" in page and "<code>a^</code>" in page


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("lr = 1", "lr = [.5", "Line 6"),
        ("lr = 1", "", "lr is missing"),
        ("lr = 1", "lr = 1\nrate = 1", "rate is not one of the arguments"),
        ("[[0]]", "[[0, 0]]", "Its shape is (1, 2), while D is already 1."),
        ("[0, 0]", "[0.5]", "not int64"),
        ("[0, 0]", "[1]", "every id must be from 0 to V - 1"),
        ("lr = 1", "lr = " + "[" * 5000, "Line 6: too many nested"),
    ],
    ids=["syntax", "missing", "unknown", "shape", "dtype", "constraint", "nested"],
)
def test_a_bad_input_is_explained(client, old, new, told):
    answer = client.post(f"{API}/run", json={"source": RIGHT, "input": OWN.replace(old, new)})
    assert answer.status_code == 400 and told in answer.json()["detail"]


def test_an_input_that_would_be_an_unfair_case_runs_with_a_remark(judge, client):
    source = judge.pack.problem("sgns-loss").reference.text()
    own = "[1,2,3], [4,5,6], [[7,8,9]]"
    answer = client.post("/api/sgns-loss/run", json={"source": source, "input": own}).json()
    assert answer["verdict"] == "AC" and "between 20 and 35" in answer["html"]


def test_a_stop_ends_the_grade_and_its_process(client):
    # Its many threads tell its process from the judge's others.
    body = "for _ in range(99): Thread(target=time.sleep, args=[99]).start()\ntime.sleep(99)"
    work = {"source": sgns(body, top="from threading import Thread"), "job": "endless"}

    def running():
        family = psutil.Process().children(recursive=True)
        with suppress(psutil.NoSuchProcess):
            return [p for p in family if p.num_threads() > 99]

    with ThreadPoolExecutor() as threads:
        answer = threads.submit(client.post, f"{API}/submit", json=work)
        wait_for(lambda: answer.done() or running())
        client.post(f"{API}/stop", json=work)
        assert answer.result().status_code == 409
    wait_for(lambda: running() == [], 10)


def test_only_an_accepted_submit_solves_a_problem(client, folder):
    assert client.post(f"{API}/run", json={"source": RIGHT}).json()["verdict"] == "AC"
    assert client.post(f"{API}/submit", json={"source": WRONG}).json()["verdict"] == "WA"
    assert not list(folder.iterdir())
    assert client.get(f"{API}/solutions").status_code == 409
    client.post(f"{API}/submit", json={"source": RIGHT})
    assert "index_add_" in client.get(f"{API}/solutions").json()["html"]
    assert [path.name for path in folder.iterdir()] == [RECORD]


def test_an_unwritable_record_is_told_with_the_verdict(judge, tmp_path):
    (tmp_path / RECORD).mkdir()
    with visiting(judge, tmp_path) as client:
        answer = client.post(f"{API}/submit", json={"source": RIGHT}).json()
    assert answer["verdict"] == "AC" and f"{RECORD} cannot be updated" in answer["remark"]


def test_the_home_page_continues_where_the_last_edit_was(judge, tmp_path):
    def offer():
        return re.search(">((Start|Continue) with .*) ›", client.get("/").text)[1]

    with visiting(judge, tmp_path) as client:
        assert offer() == f"Start with {judge.pack.track('Tensors')[0].title}"
        for when, slug in enumerate(["sgns-step", "sgns-loss"], start=1):
            (tmp_path / f"{slug}.py").touch()
            os.utime(tmp_path / f"{slug}.py", (when, when))
        assert offer() == "Continue with SGNS Loss"
        (tmp_path / RECORD).write_text('["sgns-loss"]')
        assert offer() == f"Continue with {judge.pack.track('Word2Vec')[4].title}"


@pytest.mark.parametrize("start", ["", "/", "/" + "0" * 32, "/5e", "/é", "/open", "/static/%2e%2e"])
def test_nothing_private_is_served_without_the_secret(judge, tmp_path, start):
    draft, edit = tmp_path / "sgns-step.py", {"text": "x", "seen": ["# private"], "writer": ""}
    draft.write_text("# private")
    with visiting(judge, tmp_path) as client:
        paths = ["/", "/problems/sgns-step", f"{API}/draft", f"{API}/solved"]
        answers = [client.get(ORIGIN + start + path) for path in paths]
        answers.append(client.put(f"{ORIGIN}{start}{API}/draft", json=edit))
        answers.append(client.post(f"{ORIGIN}{start}{API}/submit", json={}))
    for answer in answers:
        assert answer.status_code in (403, 404, 405)
        assert ADDRESS.secret not in answer.text and "# private" not in answer.text
    assert draft.read_text() == "# private"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://127.0.0.1:2"}, 200),
        ({"Host": "elsewhere.invalid"}, 403),
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:2.elsewhere.invalid"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers, status):
    assert client.get("/", headers=headers).status_code == status


@pytest.mark.skipif(sys.platform != "linux" or os.getuid(), reason="it acts as another user")
def test_the_browsers_ticket_is_no_use_to_another_user(judge, tmp_path):
    app = create_app(judge, tmp_path, ADDRESS, "ticket")
    for user, status in ((65534, 403), (0, 303), (0, 403)):
        with socket.create_server(("127.0.0.1", 0)) as connection:
            os.fchown(connection.fileno(), user, -1)
            client = TestClient(app, base_url=ORIGIN, client=connection.getsockname())
            assert client.get("/open/ticket", follow_redirects=False).status_code == status


def test_a_restart_keeps_its_address_or_else_takes_the_spare_port(tmp_path):
    file = tmp_path / "kept/address.json"
    listener, first = listen(0, None)
    first.remember(file)
    with listener:
        spare, moved = listen(None, Address.recall(file))
        spare.close()
    assert (moved.secret, moved.port) == (first.secret, first.spare)
    listener, again = listen(None, Address.recall(file))
    listener.close()
    assert again == first


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"secret": "", "port": 1, "spare": 2}'])
def test_a_damaged_address_is_not_used(tmp_path, text):
    (tmp_path / "address.json").write_text(text)
    assert Address.recall(tmp_path / "address.json") is None


@pytest.mark.parametrize("path", ["/problems/sgns", "/nowhere", "/api/..%2Fescape/draft"])
def test_what_is_not_there(client, path):
    assert client.get(path).status_code == 404


def points(frame, name):
    found = [series["data"] for series in frame["option"]["series"] if series.get("name") == name]
    return {mark["name"]: mark["value"] for data in found for mark in data}


@pytest.mark.pack
@pytest.mark.parametrize("track", Pack().tracks(), ids=lambda track: track.name)
def test_each_track_has_a_picture_that_draws_the_learners_result(client, track):
    pictured = [problem for problem in track.problems if hook_of(problem).exists()]
    assert pictured
    for problem in pictured:
        route = f"/api/{problem.slug}/picture"
        alone = client.get(route).json()["frames"]
        beside = client.post(route, json={"source": problem.reference.text()}).json()["frames"]
        assert len(alone) == len(beside) > 0 and alone != beside, problem.slug
        assert "#e08a1e" not in str(alone), problem.slug  # Orange is only for the learner's code.
        for series in beside[0]["option"]["series"]:
            if series.get("name") == "Your code" and series["type"] != "heatmap":
                assert "#e08a1e" in str(series) and "#4c7ef3" not in str(series), problem.slug


def test_the_picture_shows_where_the_code_moved_each_vector(client):
    first, *_, last = client.get(f"{API}/picture").json()["frames"]
    assert points(first, "Before") == points(last, "Before")
    assert points(first, "After") != points(last, "After")
    assert not points(last, "Your code")
    for source, astray in ((RIGHT, []), (WRONG, ["Negative ×2"])):
        frame = client.post(f"{API}/picture", json={"source": source}).json()["frames"][-1]
        yours = points(frame, "Your code")
        assert [name for name, at in points(frame, "After").items() if yours[name] != at] == astray


@pytest.mark.parametrize("body", ["1 / 0", "return W_in"])
def test_the_picture_outlasts_a_bad_result(client, body):
    frame = client.post(f"{API}/picture", json={"source": sgns(body)}).json()["frames"][0]
    assert not frame["has_yours"] and points(frame, "After")


def test_the_picture_says_that_nan_is_left_out(client):
    source = sgns("return dict(W_in=W_in / 0 * 0, W_out=W_out)")
    frame = client.post(f"{API}/picture", json={"source": source}).json()["frames"][0]
    assert frame["has_gaps"] and "Center" not in points(frame, "Your code")


def test_a_faulty_hook_costs_only_the_picture(pack, judge_of, tmp_path):
    hook = pack / "problem/sgns-step/picture.py"
    sound = hook.read_text(encoding="utf-8")
    with visiting(judge_of(pack), tmp_path) as client:
        for fault in (
            "def (",
            "del draw",
            "import os; os._exit(1)",
            "START = 100",
            "def scenes(): return {}",
            "def scenes(): return {'a': {'lr': 1}}",
            "def draw(*_): raise SystemExit",
            "def draw(*_): return None",
            "def draw(*_): return {'series': object()}",
        ):
            hook.write_text(f"{sound}\n{fault}\n", encoding="utf-8")
            answer = client.get(f"{API}/picture")
            assert answer.json()["detail"].startswith("problem/sgns-step/picture.py: "), fault
        assert client.post(f"{API}/run", json={"source": RIGHT}).json()["verdict"] == "AC"


def test_a_students_pack_says_what_it_lacks_and_draws_the_examples(pack, judge_of, tmp_path):
    shutil.rmtree(pack / "solutions")
    (pack / "testcases/sgns-step/generate.py").unlink()
    with visiting(judge_of(pack), tmp_path) as client:
        assert "without the reference solution" in client.get("/problems/sgns-step").text
        answer = client.post(f"{API}/run", json={"source": RIGHT, "input": OWN})
        assert "without the reference solution" in answer.json()["detail"]
        frames = client.post(f"{API}/picture", json={"source": RIGHT}).json()["frames"]
    assert [frame["label"] for frame in frames] == ["example-1", "example-2", "example-3"]
    assert all(points(frame, "Your code") == points(frame, "After") for frame in frames)


def test_a_missing_extra_is_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "nicegui", None)
    result = CliRunner().invoke(command, ["practice"])
    (line,) = result.output.splitlines()
    assert result.exit_code == 3 and '".[practice]"' in line


def test_a_port_in_use_is_wrong_usage():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = grade("practice", "--port", taken.getsockname()[1])
    assert done.returncode == 2 and "Cannot listen on port" in done.stderr
