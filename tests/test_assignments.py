"""Uploads, private data, required packages, and problems that build on earlier ones."""

import io
import shutil
import zipfile

import pytest
from classifier import FEATURES, LAYERS, LOSS, PACK, PLACES, RINGS, SOLVED, UNSCALED, table
from support import write

from grader import Judge
from grader.model.submission import Submission

CHECKPOINT = RINGS["model.pth"]
SLIPPED = SOLVED | {PLACES["standardize"]: UNSCALED}


@pytest.fixture
def pack(tmp_path):
    return shutil.copytree(PACK, tmp_path / "pack")


def declare(pack, slug, line):
    manifest = pack / f"problem/{slug}/problem.toml"
    manifest.write_text(f"{line}\n{manifest.read_text()}")


@pytest.fixture(scope="module")
def course(runner):
    return Judge(PACK, seed=1, runner=runner)


@pytest.mark.parametrize("path", ["model.pth", "checkpoints/model.pth", "Model (1).pth"])
def test_an_upload_is_found_by_its_name(course, path):
    files = {"hw/model.py": RINGS["model.py"], f"hw/{path}": CHECKPOINT}
    assert course.grade(files).verdict == "AC"


def test_points_rise_in_steps_with_accuracy(course):
    def score(most):
        return course.grade(
            RINGS | {"model.py": RINGS["model.py"].replace("dim=1)", f"dim=1).clamp(max={most})")}
        ).score

    assert [score(0), score(1), score(2)] == [0, 0.4, 1]


def test_only_the_student_supplies_an_upload(judge_of, pack):
    (pack / "skeletons/rings/model.pth").write_bytes(CHECKPOINT)
    judge = judge_of(pack)
    for given in (RINGS["model.py"], {"model.py": RINGS["model.py"]}):
        report = judge.grade(given)
        assert report.verdict == "CE" and "needs your model.pth" in report.message


def test_a_checkpoint_alone_is_run_by_the_skeletons_code(judge_of, pack):
    assert "Unexpected key" in judge_of(pack).grade({"model.pth": CHECKPOINT}, "rings").message
    (pack / "skeletons/rings/model.py").write_text(RINGS["model.py"])
    judge = judge_of(pack)
    assert judge.grade({"model.pth": CHECKPOINT, "notes.py": "x = 1"}, "rings").verdict == "AC"
    assert judge.grade(Submission.of(CHECKPOINT, "model.pth"), "rings").verdict == "AC"


def test_students_get_neither_the_staffs_files_nor_the_private_data(course, run, tmp_path):
    source = "import os\nprint([name for _, _, names in os.walk('..') for name in names])\n"
    printed = course.grade(RINGS | {"model.py": source + RINGS["model.py"]}).printed
    assert "train.csv" in printed and "test.csv" not in printed and "architecture" not in printed
    run("export", "student", "--problem", "rings", "--pack", PACK, "--output", "out")
    names = {path.name for path in (tmp_path / "out").rglob("*")}
    assert "train.csv" in names and not names & {"test.csv", "model.pth", "architecture.py"}


def test_the_private_files_are_part_of_the_digest(judge_of, pack):
    digests = set()
    for path in ("testcases/rings/data/more", "solutions/rings/files/more", "README"):
        digests.add(judge_of(pack).load("rings").digest)
        (pack / path).write_text("1")
    assert len(digests) == 3


def test_a_package_that_the_judge_lacks_costs_no_student_anything(first_step, tmp_path):
    declare(tmp_path / "pack", "standardize", 'requires = ["numpy", "no-such-package"]')
    write(tmp_path / "in", {"ann.py": FEATURES, "bob.pdf": ""})
    assert "requires no-such-package, which the judge's" in first_step(status=3)
    assert [row[3:] for row in table(tmp_path / "out/grades.csv")[1:]] == [["", ""]] * 2


def test_the_exports_install_what_is_required(run, pack, tmp_path):
    declare(pack, "rings", 'requires = ["markdown_it"]')  # Its package is markdown-it-py.
    run("export", "student", "--problem", "rings", "--pack", pack, "--output", "out")
    assert (tmp_path / "out/requirements.txt").read_text().startswith("markdown-it-py==")
    run("export", "gradescope", "--problem", "rings", "--pack", pack, "--output", "a.zip")
    with zipfile.ZipFile(io.BytesIO((tmp_path / "a.zip").read_bytes())) as export:
        assert b"\nmarkdown-it-py==" in export.read("requirements.txt")
        assert export.read("pack/solutions/rings/files/model.pth") == CHECKPOINT


def test_the_page_names_an_earlier_answer_as_the_cause(run, tmp_path):
    both = SLIPPED | {PLACES["classifier-loss"]: LOSS.replace(".mean()", ".sum()")}
    own = SLIPPED | {PLACES["class-scores"]: "def class_scores(x, w, b):\n    return x @ w"}
    for name, files in {"ann": SLIPPED, "bob": both, "cy": own}.items():
        write(tmp_path / "in" / name, files)
    run("class", "in", "--track", "Classifier", "--pack", PACK, "--output", "out")
    assert table(tmp_path / "out/grades.csv")[1][3:] == ["0"] * 4
    ann, bob, cy = (path.read_text() for path in sorted(tmp_path.glob("out/feedback/*")))
    assert ann.count("The cause is your answer to an earlier problem, standardize") == 2
    assert bob.count("The cause is") == bob.count("One cause is") == 1
    assert "cause is" not in cy.partition('id="classifier-loss"')[0]
    said = run("in/ann", "--track", "Classifier", "--pack", PACK, "--no-locate", status=1)
    assert said.count("The cause is") == 2


def test_an_author_can_have_each_problem_graded_on_the_staffs_earlier_answers(judge_of, pack):
    for slug in ("class-scores", "classifier-loss"):
        declare(pack, slug, 'earlier_answers = "staff"')
    judge = judge_of(pack)
    assert [judge.grade(SLIPPED, slug).verdict for slug in PLACES] == ["WA", "AC", "AC"]
    assert judge.grade(LOSS, "classifier-loss").verdict == "AC"
    in_one_file = UNSCALED + LAYERS.replace("from .features import standardize", "")
    report = judge.grade(in_one_file, "class-scores")
    assert report.verdict == "AC" and "staff's answers" in report.note

    report = judge.grade(LAYERS.replace("standardize(x)", "standardize(x[:, :2])"), "class-scores")
    assert report.verdict == "RTE" and "deviation" not in str(report.for_learner().to_dict())

    relying = SOLVED | {
        PLACES["standardize"]: FEATURES.replace("x: Tensor", "x, extra=0"),
        PLACES["class-scores"]: LAYERS.replace("standardize(x)", "standardize(x, extra=1)"),
    }
    assert judge.grade(relying, "class-scores").verdict == "AC"


def test_a_generator_needs_no_fresh_cases(course):
    assert "def fresh" not in course.pack.problem("rings").generator.text()
    assert [each.fresh for each in course.suite("rings").cases] == [False] * 4


def test_the_staffs_answer_never_replaces_the_one_that_is_graded(judge_of, pack):
    for folder in ("problem", "solutions", "testcases"):
        shutil.copytree(pack / folder / "standardize", pack / folder / "again")
    manifest = pack / "problem/again/problem.toml"
    manifest.write_text(manifest.read_text().replace("step = 1", "step = 9"))
    declare(pack, "again", 'earlier_answers = "staff"')
    assert judge_of(pack).grade(UNSCALED, "again").verdict == "WA"
