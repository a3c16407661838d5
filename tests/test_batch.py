"""`grade batch`, through the installed command. Most tests read one shared run."""

import csv
import io
import json
import os
import signal
import struct
import subprocess
import tempfile
import warnings
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hosts import NO_LANDLOCK, ORDINARY_USER, needs_root, needs_sandbox
from support import GRADE, LEAKS, RIGHT, SECRET, WRONG, Tag, grade, notebook, sgns, wait_for

from grader.frontends.batch import entries, lines
from grader.frontends.batch.feedback import Feedback
from grader.frontends.batch.files import read_source
from grader.frontends.batch.run import BatchResult, grade_all

pytestmark = needs_sandbox


def zipped(*members):
    """Each member is a name or a ZipInfo, and its content."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


def member(name, **fields):
    info = zipfile.ZipInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info


def patched(data, offset, layout, value):
    """A zip with one field changed in each entry of its index."""
    start, *index = data.split(b"PK\x01\x02")
    field = struct.pack(layout, value)
    changed = (entry[: offset - 4] + field + entry[offset - 4 + len(field) :] for entry in index)
    return b"PK\x01\x02".join([start, *changed])


def claiming(size, *names):
    return patched(zipped(*((name, "") for name in names)), 24, "<I", size)


def jsonl(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


def rows_in(text):
    return [json.loads(line) for line in text.splitlines()]


def by_id(rows):
    assert len({row["id"] for row in rows}) == len(rows)
    return {row["id"]: row for row in rows}


ONE = zipped(("a.py", RIGHT))
GRADED = {
    "ada_1_11_sgns.py": "AC",
    "ada_1_12_sgns-1.py": "WA",
    "late/bo/My Solution (1).PY": "AC",
    "cy.ipynb": "AC",
    "di.zip/hw/sgns.py": "WA",
    "di.zip/old.zip/a.py": "AC",
    "twice.py": "AC",
    "twice (2).py": "WA",
    "../../climbs.py": "AC",
    "/rooted.py": "AC",
    "windows/ed.py": "AC",
    "zoë\\x1b[2J.py": "AC",
    "cp437.zip/é.py": "AC",
    "squeezes.py": "RTE",
    "empty.py": "CE",
    "huge.py": "CE",
    "crashes.py": "RTE",
    "loops.py": "TLE",
}
SKIPPED = {
    "essay.pdf": "Only .py and .ipynb",
    "link.py": "link",
    "locked.zip/a.py": "encrypted",
    "damaged.zip/a.py": "damaged",
    "bzip2.py": "Deflate",
    "cut.zip": "not a zip",
    "misnamed.zip": "not a zip",
    "ignored.zip": "no file",
    "deep.zip/b.zip/c.zip": "too many others",
    "many.zip": "more than 2,000 files",
    "bomb.zip": "more than 128 MiB",
}


@pytest.fixture(scope="module")
def canvas(tmp_path_factory):
    root = tmp_path_factory.mktemp("canvas")
    di = zipped(("hw/sgns.py", WRONG), ("__MACOSX/hw/._sgns.py", "\0"), ("old.zip", ONE))
    download = zipped(
        ("loops.py", sgns("while True: pass")),
        ("ada_1_11_sgns.py", RIGHT),
        ("ada_1_12_sgns-1.py", WRONG),
        ("late/", ""),
        ("late/bo/My Solution (1).PY", RIGHT),
        ("late/bo/.ipynb_checkpoints/x.ipynb", "{}"),
        ("__MACOSX/._cy.ipynb", "\0"),
        (".DS_Store", "\0"),
        ("cy.ipynb", notebook("!ls", RIGHT)),
        ("di.zip", di),
        ("twice.py", RIGHT),
        ("twice.py", WRONG),
        ("../../climbs.py", RIGHT),
        ("/rooted.py", RIGHT),
        ("windows\\ed.py", RIGHT),
        ("zoë\x1b[2J.py", RIGHT),
        ("cp437.zip", ONE.replace(b"a.py", b"\x82.py")),
        ("squeezes.py", sgns("len(neg_ids.squeeze())\nreturn right(*args)")),
        ("empty.py", ""),
        (member("huge.py", compress_type=zipfile.ZIP_DEFLATED), "#" * (30 << 20)),
        ("crashes.py", sgns("os._exit(0)")),
        ("essay.pdf", "%PDF"),
        (member("link.py", external_attr=0o120777 << 16), "twice.py"),
        ("locked.zip", patched(ONE, 8, "<H", 1)),
        ("damaged.zip", ONE.replace(b"import", b"IMPORT")),
        (member("bzip2.py", compress_type=zipfile.ZIP_BZIP2), RIGHT),
        ("cut.zip", ONE[:-30]),
        ("misnamed.zip", zipped(("é.py", RIGHT)).replace("é".encode(), b"\xff\xff")),
        ("ignored.zip", zipped((".DS_Store", ""))),
        ("deep.zip", zipped(("b.zip", zipped(("c.zip", ONE))))),
        ("many.zip", zipped(*((f"{n}.py", "") for n in range(2001)))),
        ("bomb.zip", claiming(20 << 20, *(f"{n}.ipynb" for n in range(7)))),
    )
    (root / "class.zip").write_bytes(download)
    (root / "a/b").mkdir(parents=True)
    options = "--feedback", "a/b/feedback", "--time-limit", 1, "--jobs", 3
    run = grade("batch", "class.zip", *options, cwd=root)
    assert run.returncode == 0, run.stderr
    return SimpleNamespace(root=root, stderr=run.stderr, rows=by_id(rows_in(run.stdout)))


@pytest.mark.slow
def test_ignored_files_are_skipped_and_every_other_file_has_a_row(canvas):
    verdicts = {name: row["verdict"] for name, row in canvas.rows.items()}
    assert verdicts == GRADED | dict.fromkeys(SKIPPED)
    assert sorted(row["number"] for row in canvas.rows.values()) == [*range(1, len(verdicts) + 1)]


@pytest.mark.parametrize(("name", "reason"), SKIPPED.items())
def test_a_file_without_a_verdict_has_a_reason_and_no_points(canvas, name, reason):
    assert reason in canvas.rows[name]["message"]
    assert canvas.rows[name]["points"] is None


def test_rows_carry_points_and_the_mistake(canvas):
    right, wrong = canvas.rows["twice.py"], canvas.rows["twice (2).py"]
    assert (right["problem"], right["points"], right["max_points"]) == ("sgns-step", 10, 10)
    assert 0 < wrong["points"] == pytest.approx(10 * wrong["score"]) and wrong["score"] < 1
    assert wrong["mistake"] == "repeats-overwritten"
    assert "repeated negatives" in wrong["failing_groups"]
    assert "size limit" in canvas.rows["huge.py"]["message"]


def test_the_summary_ranks_mistakes(canvas):
    assert canvas.stderr.startswith("Seed: ")
    assert f"{list(GRADED.values()).count('AC')}  Accepted" in canvas.stderr
    assert f"{len(SKIPPED)}  No verdict" in canvas.stderr
    assert canvas.stderr.split("Most common mistakes:\n")[1].split()[:2] == [
        "3",
        "repeats-overwritten",
    ]


def test_each_file_has_its_own_feedback_and_nothing_else_is_written(canvas):
    folder = canvas.root / "a/b/feedback"
    pages = {name: folder / row["feedback"] for name, row in canvas.rows.items()}
    written = {path for path in canvas.root.rglob("*") if path.is_file()}
    assert written == {canvas.root / "class.zip", *pages.values()}
    assert len(list(folder.iterdir())) == len(pages)
    assert "Mistake: repeats-overwritten" in pages["twice (2).py"].read_text()
    assert "Accepted" in pages["twice.py"].read_text()
    assert "encrypted" in pages["locked.zip/a.py"].read_text()


def test_a_folder_is_graded_on_a_track_without_following_links(tmp_path, judge):
    folder = tmp_path / "class"
    (folder / "s17").mkdir(parents=True)
    (folder / "s17/work.py").write_text(RIGHT)
    (folder / os.fsdecode(b"caf\xe9.zip")).write_bytes(ONE)
    (folder / "copy.py").symlink_to("s17/work.py")
    (folder / "circle").symlink_to(".")
    os.mkfifo(folder / "pipe.py")
    (tmp_path / "notes.txt").write_text("mine")
    (folder / "feedback").mkdir()
    (folder / "feedback/copy.py.3.txt").symlink_to(tmp_path / "notes.txt")

    run = grade("batch", folder, "--track", "word2vec", "--feedback", folder / "feedback")
    assert run.returncode == 0, run.stderr
    rows = rows_in(run.stdout)
    steps = {step.slug: "CE" for step in judge.pack.track("word2vec")} | {"sgns-step": "AC"}
    for name in ("s17/work.py", "caf\\udce9.zip/a.py"):
        assert {row["problem"]: row["verdict"] for row in rows if row["id"] == name} == steps
    skipped = by_id([row for row in rows if not row["verdict"]])
    assert skipped.keys() == {"copy.py", "circle", "pipe.py"}
    assert skipped["copy.py"]["feedback"] == "copy.py.3.txt"
    assert (tmp_path / "notes.txt").read_text() == "mine"


IGNORED = [".DS_Store", ".git/objects/", ".git/hooks/a.py", "__MACOSX/ann/._a.py", ".gitignore"]
IGNORED += ["ann/a.py~", "ann/._a.py", "ann/.#a.py", "ann/.ipynb_checkpoints/a.py", "ann/venv/b.py"]
OVERLOOKED = {
    "bo/": ["bo/"],
    "cy/": ["cy/.DS_Store", "cy/hw/.ipynb_checkpoints/a.ipynb", "cy/more/"],
    ".di/": [".di/a.py", ".di/b.py"],
    "late/.ed.py": ["late/.ed.py"],
    "late/fay.py~": ["late/fay.py~"],
    "late/gus/": ["late/gus/venv/a.py"],
    "an/": ["an/Thumbs.db"],
}


@pytest.mark.parametrize("form", ["folder", "zip"])
def test_no_student_goes_without_a_row(tmp_path, form):
    names = ["ann/a.py", *IGNORED, *(name for own in OVERLOOKED.values() for name in own)]
    source = tmp_path / "class.zip"
    source.write_bytes(zipped(*((name, "") for name in names)))
    if form == "folder":
        with zipfile.ZipFile(source) as archive:
            archive.extractall(source := tmp_path / "class")
    work, *others = read_source(source)
    assert (work.id, type(work)) == ("ann/a.py", entries.SingleFile)
    assert sorted(entry.id for entry in others) == sorted(OVERLOOKED)
    assert all("rename" in entry.reason or "empty" in entry.reason for entry in others)


def test_a_second_run_leaves_one_page_for_each_student(tmp_path):
    def run(*ids):
        pages = Feedback(tmp_path)
        return {pages.write(BatchResult(n, name, reason="")) for n, name in enumerate(ids, start=1)}

    kept = {"notes.txt", "absent.py.7.txt"}
    for name in (*kept, "cy.py.9.txt"):
        (tmp_path / name).write_text("From before.")
    run("bo.py", "cy.py", "a b", "a_b", "di/", "ed.zip", "s.1", "s")
    latest = run("ann.py", "bo.py", "cy.py", "a b", "a_b", "di/a.py", "ed.zip/a.py", "s.1", "s")
    assert len(latest) == 9
    assert {path.name for path in tmp_path.iterdir()} == latest | kept


def test_neither_odd_data_nor_an_unwritable_page_costs_a_row(tmp_path):
    sources = {"ann": sgns("return [{'shape': 1}]"), "bo": RIGHT, "cy": WRONG}
    (tmp_path / "a.jsonl").write_text(jsonl(*({"id": n, "source": s} for n, s in sources.items())))
    (tmp_path / "pages/bo.2.txt").mkdir(parents=True)
    run = grade("batch", "a.jsonl", "--feedback", "pages", cwd=tmp_path)
    rows = {row["id"]: (row["verdict"], row["feedback"]) for row in rows_in(run.stdout)}
    assert rows == {"ann": ("WA", "ann.1.txt"), "bo": ("AC", None), "cy": ("WA", "cy.3.txt")}
    assert run.returncode == 3 and "No feedback was written for bo" in run.stderr
    assert "[{'shape': 1}]" in (tmp_path / "pages/ann.1.txt").read_text()


def test_the_faulty_line_is_given_only_when_asked_and_its_edit_never(run, tmp_path):
    (tmp_path / "a.jsonl").write_text(jsonl({"id": "cy", "source": WRONG}))
    for options, has_line in (((), False), (("--locate",), True)):
        run("batch", "a.jsonl", "--feedback", "pages", *options)
        page = (tmp_path / "pages/cy.1.txt").read_text()
        assert ("One small change here" in page) == has_line and "index_add_" not in page


FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1"]
NAMES = ["Ann", "ann", "ann", "..", "", "../x", "NUL", "é" * 300, 'a,"b"', "a\nb", "a;=1", "\ud800"]
BAD_LINES = {
    b"{broken": "not one JSON object",
    b"[]": "not a JSON object",
    b"[" * 100_000: "nests too deeply",
    b'{"id": "caf\xe9", "source": ""}': "UTF-8",
    b'{"source": ""}': '"id"',
    b'{"id": "no source"}': '"source"',
    b'{"id": 1, "source": "", "problem": 1}': '"problem"',
    b'{"id": 2, "source": "", "problem": "sgns-stp"}': "Did you mean sgns-step?",
}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    root = tmp_path_factory.mktemp("lines")
    good = jsonl(*({"id": name, "source": RIGHT} for name in (*FORMULAS, *NAMES, -7)))
    written = [*good.encode().splitlines(), b"", *BAD_LINES]
    last = json.dumps({"id": "zoë", "source": f"# \u2028\n{RIGHT}"}, ensure_ascii=False).encode()
    (root / "class.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([*written, last]))
    options = "--format", "csv", "--jobs", 1, "--problem", "sgns-step", "--feedback", "feedback"
    run = grade("batch", "class.jsonl", *options, cwd=root, env={"PYTHONIOENCODING": "ascii"})
    assert run.returncode == 0, run.stderr
    return SimpleNamespace(root=root, rows=list(csv.DictReader(io.StringIO(run.stdout))))


def test_bad_lines_do_not_stop_the_rest(table):
    good = len(FORMULAS) + len(NAMES) + 1
    assert [row["verdict"] for row in table.rows] == ["AC"] * good + [""] * len(BAD_LINES) + ["AC"]
    for row, reason in zip(table.rows[good:-1], BAD_LINES.values(), strict=True):
        assert reason in row["message"]
    assert table.rows[good]["id"] == f"line {good + 2}"


def test_ids_stay_text_in_a_spreadsheet(table):
    ids = [row["id"] for row in table.rows]
    assert ids[: len(FORMULAS)] == ["'" + name.replace("\t", " ") for name in FORMULAS]
    assert {'a,"b"', "a\\nb", "a;'=1", "\\ud800", "zoë", "-7"} <= set(ids)


def test_feedback_names_neither_collide_nor_climb(table):
    names = {row["feedback"] for row in table.rows}
    assert len({name.casefold() for name in names}) == len(table.rows)
    assert names == {path.name for path in (table.root / "feedback").iterdir()}
    assert {path.name for path in table.root.iterdir()} == {"class.jsonl", "feedback"}


def test_a_line_past_the_limit_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 100)
    path = tmp_path / "class.jsonl"
    path.write_text(jsonl({"id": 1, "source": "#" * 500}, {"id": 2, "source": ""}))
    long, short = read_source(path)
    assert (long.id, type(long), short) == (
        "line 1",
        entries.SkippedFile,
        entries.SingleFile(2, ""),
    )


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.slow
def test_only_full_rows_give_a_hidden_case_away(secret_pack, tmp_path, full):
    source, feedback = tmp_path / "class.jsonl", tmp_path / "feedback"
    source.write_text(jsonl(*({"id": name, "source": code} for name, code in LEAKS.items())))
    options = "--pack", secret_pack, "--feedback", feedback, "--seed", 424242
    run = grade("batch", source, *options, *["--full"] * full)
    rows = rows_in(run.stdout)
    assert sorted(row["verdict"] for row in rows) == ["RTE", "WA", "WA"]
    assert [SECRET in json.dumps(row) for row in rows] == [full] * len(LEAKS)
    assert [row.get("report", {}).get("seed") for row in rows] == [424242 if full else None] * 3
    pages = "".join(path.read_text() for path in feedback.iterdir())
    assert pages.count("hidden case") == len(LEAKS)
    assert SECRET not in pages + run.stderr
    assert "424242" in run.stderr and "424242" not in pages


@pytest.mark.slow
def test_neither_a_missing_sandbox_nor_a_judge_error_earns_a_zero(pack, tmp_path):
    (pack / "testcases/sgns-step/cases.json").write_text("{")
    (tmp_path / "class.zip").write_bytes(ONE)
    command = "batch", tmp_path / "class.zip", "--pack", pack, "--feedback", tmp_path / "pages"
    host = [*ORDINARY_USER, *NO_LANDLOCK]
    refused = grade(*command, before=host)
    assert (refused.returncode, refused.stdout) == (3, "")
    assert "--no-sandbox" in refused.stderr

    run = grade(*command, "--no-sandbox", before=host)
    (row,) = rows_in(run.stdout)
    assert (run.returncode, row["verdict"], row["points"], row["score"]) == (3, "JE", None, None)
    assert "not of your code" in (tmp_path / "pages" / row["feedback"]).read_text()


@needs_root
@pytest.mark.slow
def test_without_landlock_a_class_that_any_user_can_read_is_refused():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.py").write_text(RIGHT)
        Path(folder, "b.py").write_text(sgns(f"open('{folder}/a.py')\nreturn right(*args)"))
        os.chmod(folder, 0o755)
        refused = grade("batch", folder, before=NO_LANDLOCK)
        assert (refused.returncode, refused.stdout) == (3, "")
        assert f"chmod go-rwx {folder}" in refused.stderr
        os.chmod(folder, 0o700)
        rows = rows_in(grade("batch", folder, before=NO_LANDLOCK).stdout)
    assert {row["id"]: row["verdict"] for row in rows} == {"a.py": "AC", "b.py": "RTE"}


def test_ctrl_c_keeps_the_finished_rows_and_leaves_no_process(tmp_path):
    sources = [sgns("time.sleep(3000)"), RIGHT, "", sgns("time.sleep(3000)"), RIGHT]
    path, output, tag = tmp_path / "class.jsonl", tmp_path / "rows", Tag()
    path.write_text(jsonl(*({"id": n, "source": code} for n, code in enumerate(sources))))
    screen, terminal = os.openpty()
    with output.open("w") as file, open(screen, "rb", buffering=0) as shown:
        process = subprocess.Popen(
            [GRADE, "batch", path, "--jobs", "2", "--time-limit", "1000"],
            stdout=file,
            stderr=terminal,
            env=os.environ | tag.env | {"TERM": "xterm"},
            # A shell starts a job in the background with SIGINT ignored, and children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        try:
            seen = b""
            while b"2/5" not in seen:  # the progress bar
                assert process.poll() is None
                seen += shown.read(4096)
            assert len(rows_in(output.read_text())) == 2
            assert len(tag.living()) > 2
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
            process.wait()
            os.close(terminal)
    assert {row["id"]: row["verdict"] for row in rows_in(output.read_text())} == {1: "AC", 2: "CE"}
    wait_for(lambda: not tag.living())


def test_values_are_kept_for_whoever_shows_them_and_change_no_row(run, tmp_path):
    (tmp_path / "a.jsonl").write_text(jsonl({"id": "a", "source": WRONG}))
    (plain,), (paged,), (full,) = (
        rows_in(run("batch", "a.jsonl", "--seed", 1, *options).splitlines()[1])  # after the seed
        for options in ([], ["--feedback", "pages"], ["--full"])
    )
    assert plain["mistake"] == "repeats-overwritten"
    assert plain == paged | {"feedback": None}
    assert "neg_ids" in (tmp_path / "pages/a.1.txt").read_text()
    failing = [case for case in full["report"]["cases"] if case["verdict"] == "WA"]
    assert failing and all("actual" in case for case in failing)


def test_little_is_in_flight_and_a_bug_costs_one_row():
    taken, results, ahead = [], [], []

    def source():
        for number in range(200):
            taken.append(number)
            ahead.append(len(taken) - len(results))
            yield entries.SingleFile(number, "")

    broken = SimpleNamespace(grade=lambda *_, **__: 1 / 0, close=lambda: None)
    grade_all(broken, source(), [None], 4, results.append, locate=False, with_values=False)
    assert max(ahead) <= 4
    assert [result.reports[0].verdict for result in results] == ["JE"] * 200


def nested_files():
    own = zipped(*((f"{n}.py", "") for n in range(2000)))
    return zipped(*((f"{n}.zip", own) for n in range(26)))


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.zip", nested_files, "more than 50,000 files"),
        ("a.zip", lambda: claiming(20 << 20, *(f"{n}.py" for n in range(103))), "2,048 MiB"),
        ("a.zip", lambda: zipped(*((f"{n:60000}", "") for n in range(300))), "index is larger"),
        ("a.zip", lambda: ONE[:-30], "not a zip"),
        ("a.jsonl", lambda: b"\n", "nothing to grade"),
        ("a.tar", lambda: b"", "a folder, a .zip file or a .jsonl file"),
    ],
)
@pytest.mark.slow
def test_an_unusable_source_is_refused_before_any_grade(tmp_path, name, make, cause):
    (tmp_path / name).write_bytes(make())
    run = grade("batch", tmp_path / name)
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr and "Seed" not in run.stderr
