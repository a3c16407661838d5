"""What users stored with a release, which wrote everything in `released/`."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from hosts import needs_sandbox
from serving import serving

from grader.authoring.cases import regenerate
from grader.model import schemas

RELEASED = Path(__file__).with_name("released")
PACK = RELEASED / "pack"
REPORT = json.loads((RELEASED / "report.json").read_text())


def test_its_pack_grades_as_it_did(judge_of):
    judge = judge_of(PACK, seed=REPORT["seed"])
    wrong = (PACK / "solutions/row-means/wrong/not-divided.py").read_text()
    report = judge.grade(wrong).to_dict()
    for field in ("verdict", "diagnosis", "score", "passed", "total", "groups", "digest"):
        assert report[field] == REPORT[field]
    assert report.keys() >= REPORT.keys()
    assert judge.grade((PACK / "solutions/row-means/accepted/loop.py").read_text()).verdict == "AC"


def test_its_cases_are_kept_byte_for_byte(judge_of):
    judge = judge_of(PACK)
    problem = judge.pack.problem("row-means")
    assert regenerate(judge, problem).text == problem.cases.text()


def test_its_report_fits_the_schema():
    assert schemas.violation("report", REPORT) is None


def test_its_class_keeps_its_seed_its_marks_and_its_edits(run, tmp_path):
    shutil.copytree(RELEASED / "class", tmp_path, dirs_exist_ok=True)
    said = run("class", "in", "--problem", "row-means", "--pack", PACK, "--output", "out")
    assert "No one's points have moved" in said
    assert (tmp_path / "out/grades.csv").read_text().splitlines() == [
        "student,id,late,row-means,total,why",
        "ann,11,no,10,10,",
        "bob,12,yes,7.5,7.5,appeal",
    ]
    assert json.loads((tmp_path / "out/record/run.json").read_text())["seed"] == 7


def test_its_mistakes_are_named(judge_of, tmp_path):
    shutil.copytree(PACK, tmp_path, dirs_exist_ok=True)
    shutil.copy(RELEASED / "mistakes.toml", tmp_path / "solutions/row-means")
    report = judge_of(tmp_path).grade("def row_means(x):\n    return x.amax(1)")
    assert report.diagnosis.id == "largest"


@needs_sandbox
def test_its_database_keeps_its_reports_its_seed_and_its_waiting_work(tmp_path):
    shutil.copytree(PACK, tmp_path / "pack")
    with closing(sqlite3.connect(tmp_path / "tensorgrade.db")) as database:
        database.executescript((RELEASED / "database.sql").read_text())
        ids = database.execute("SELECT id FROM submissions ORDER BY number").fetchall()
    with serving(tmp_path / "pack", "--keep", "36500") as service:
        assert "seed 7," in service.banner
        assert [service.report(id_)["verdict"] for (id_,) in ids] == ["CE", "AC"]
        assert (service.id_of("", {"Idempotency-Key": "key"}, user="ann"),) == ids[0]
