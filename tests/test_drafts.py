"""The page's drafts and its record of what is solved. Lost work is the worst fault."""

import codecs
import json
import os
from itertools import count, permutations

import pytest
from support import ROOT

from grader.frontends.practice.drafts import Changed, Drafts, DraftUpdate, NotSaved
from grader.frontends.progress import RECORD, Progress
from grader.pack import Pack

PROBLEM = Pack().problem("sgns-step")
STARTER = PROBLEM.starter.text()
TABS = count()


def save(drafts, text, seen):
    drafts.save(PROBLEM, DraftUpdate(text, seen, f"tab {next(TABS)}"))


@pytest.fixture
def drafts(tmp_path):
    return Drafts(tmp_path)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "sgns-step.py"


def test_the_starter_stands_in_until_it_is_edited(drafts, file, tmp_path):
    draft = drafts.read(PROBLEM)
    assert (draft.text, draft.exists, draft.locked) == (STARTER, False, None)
    save(drafts, STARTER, [STARTER])
    assert not list(tmp_path.iterdir())
    save(drafts, "σ = 1\n", [STARTER])
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text(encoding="utf-8") == "σ = 1\n"


def test_a_change_made_outside_is_overwritten_only_once_it_is_seen(drafts, file):
    file.write_text("theirs\n")
    with pytest.raises(Changed):
        save(drafts, "mine\n", [STARTER])
    assert file.read_text() == "theirs\n"
    save(drafts, "mine\n", ["theirs\n"])
    assert file.read_text() == "mine\n"


@pytest.mark.parametrize("order", list(permutations([1, 2, 3])))
def test_a_tabs_edits_may_arrive_twice_and_in_any_order(drafts, file, order):
    file.write_text("a")
    for serial in order * 2:
        drafts.save(PROBLEM, DraftUpdate("a" + "b" * serial, ["a"], "tab", serial))
    assert file.read_text() == "abbb"


def test_an_edit_delivered_again_neither_clashes_nor_undoes_another_tabs(drafts, file):
    first = DraftUpdate("one", [STARTER], "first", 1)
    drafts.save(PROBLEM, first)
    drafts.save(PROBLEM, DraftUpdate("two", ["one"], "second", 1))
    drafts.save(PROBLEM, first)
    with pytest.raises(Changed):
        drafts.save(PROBLEM, DraftUpdate("one more", ["one"], "first", 2))
    assert file.read_text() == "two"


def test_a_removed_file_is_written_again(drafts, file):
    save(drafts, "mine\n", ["what the file held\n"])
    assert file.read_text() == "mine\n"


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_the_mark_and_the_line_endings_are_kept(drafts, file, mark, ending):
    file.write_bytes(mark + b"a\nb\n".replace(b"\n", ending))
    assert drafts.read(PROBLEM).text == "a\nb\n"
    save(drafts, "a\nb\nc\n", ["a\nb\n"])
    assert file.read_bytes() == mark + b"a\nb\nc\n".replace(b"\n", ending)


def test_the_same_text_is_not_written_again(drafts, file):
    file.write_bytes(b"a\r\nb\n")
    save(drafts, "a\nb\n", ["a\nb\n"])
    assert file.read_bytes() == b"a\r\nb\n"


@pytest.mark.parametrize(
    "data",
    ["# café\n".encode("latin-1"), "a\n".encode("utf-16"), b"a\0\n\0", b"#" * (1 << 20 | 1)],
    ids=["latin-1", "utf-16", "utf-16-unmarked", "too-large"],
)
def test_a_file_that_the_page_cannot_show_truly_is_never_written(drafts, file, data):
    file.write_bytes(data)
    draft = drafts.read(PROBLEM)
    assert draft.locked.startswith("sgns-step.py is ")
    with pytest.raises(Changed):
        save(drafts, "mine", [draft.text])
    assert file.read_bytes() == data


@pytest.mark.parametrize(
    "text", ["\ud83d", "a\0", "#" * (1 << 20 | 1)], ids=["half", "nul", "large"]
)
def test_text_that_could_not_be_read_back_is_refused(drafts, file, text):
    file.write_text("old")
    with pytest.raises(NotSaved):
        save(drafts, text, ["old"])
    assert file.read_text() == "old"


def test_a_folder_in_the_files_place_is_left_alone(drafts, file):
    file.mkdir()
    assert "not an ordinary file" in drafts.read(PROBLEM).locked


def test_a_failed_write_leaves_the_old_file_and_nothing_else(drafts, file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    file.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(NotSaved, match="No space left"):
        save(drafts, "new", ["old"])
    assert {path.name: path.read_text() for path in file.parent.iterdir()} == {file.name: "old"}


def test_two_servers_share_the_record(tmp_path):
    first, second = Progress(tmp_path), Progress(tmp_path)
    assert first.solved() == set() and not list(tmp_path.iterdir())
    first.add("one")
    second.add("two")
    assert first.solved() == {"one", "two"}


@pytest.mark.parametrize(
    ("damage", "left"),
    [(b"", []), (b"\xff{", []), (b"7", []), (b"[[]]", []), (b'["a-1", "b", "c', ["a-1", "b"])],
)
def test_a_damaged_record_is_kept_and_mended(tmp_path, damage, left):
    (tmp_path / RECORD).write_bytes(damage)
    assert f"{RECORD}.damaged-1" in Progress(tmp_path).add("one")
    assert (tmp_path / f"{RECORD}.damaged-1").read_bytes() == damage
    assert Progress(tmp_path).solved() == {"one", *left}
    assert Progress(tmp_path).add("two") is None


def test_a_record_that_cannot_be_written_is_told_of_and_caught_up(tmp_path):
    progress = Progress(tmp_path)
    (tmp_path / RECORD).mkdir()
    assert "cannot be updated" in progress.add("one")
    assert progress.solved() == {"one"}
    (tmp_path / RECORD).rmdir()
    assert progress.add("two") is None
    assert Progress(tmp_path).solved() == {"one", "two"}


def test_the_files_of_the_first_release_open_whole(drafts, tmp_path):
    stored = json.loads((ROOT / "tests/samples/practice-0.1.0.json").read_text(encoding="utf-8"))
    for name, text in stored["folder"].items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert drafts.read(Pack().problem("sgns-loss")).text == stored["folder"]["sgns-loss.py"]
    assert Progress(tmp_path).add("sgns-step") is None
    assert Progress(tmp_path).solved() == {"sgns-loss", "sgns-step"}
