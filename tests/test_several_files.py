"""One person's files: imports between them, a skeleton, its data, and every way to zip them."""

import gzip
import json
import shutil
import subprocess
import sys
import textwrap

import numpy as np
import pytest
import torch
from hosts import needs_sandbox
from support import RIGHT, WRONG, grade, notebook, sgns, write, zipped

from grader.frontends.files import submissions
from grader.model import schemas
from grader.model.submission import Submission

SKELETON = {
    "course/__init__.py": "",
    "course/given.py": "def offset():\n    return 1.0\n",
    "course/layers.py": 'def scale(x):\n    """Twice x."""\n    raise NotImplementedError\n',
    "course/net/__init__.py": "",
    "course/net/model.py": "from ..layers import *\n\ndef predict(x):\n    pass\n",
    "data/table.txt": "1 2\n3 4\n",
}
LAYERS = "def scale(x):\n    return 2 * x\n"
MODEL = """\
import numpy as np
from ..layers import *
from course.given import offset

def predict(x):
    return scale(x) + offset() + float(np.load("data/bias.npy"))
"""
SOLVED = {"course/layers.py": LAYERS, "course/net/model.py": MODEL}


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def problem(slug, step, module, reference, expected):
    case = {"name": "one", "group": "examples", "input": {"x": 3.0}, "expected": expected}
    return {
        f"problem/{slug}/problem.toml": f"""
            format = 1
            title = "{slug}"
            track = "A1"
            step = {step}
            function = "{slug}"
            skeleton = "skeletons/a1"
            module = "{module}"
            protected = ["course/given.py", "data"]
            arguments = [{{ name = "x", type = "float" }}]
            result = "float"
            groups = [{{ name = "examples" }}]
        """,
        f"solutions/{slug}/reference.py": reference,
        f"testcases/{slug}/cases.json": json.dumps({"format": 1, "cases": [case]}),
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("course"), within("skeletons/a1", SKELETON))
    np.save(root / "skeletons/a1/data/bias.npy", 0.5)
    torch.save({"w": torch.ones(2)}, root / "skeletons/a1/data/weights.pt")
    write(root, problem("scale", 1, "course.layers", LAYERS, 6.0))
    return write(root, problem("predict", 2, "course.net.model", MODEL, 7.5))


WHOLE = SKELETON | SOLVED
WAYS = {
    "with the skeleton": WHOLE,
    "without it": SOLVED,
    "in extra folders": within("Ann Lee/hw 1.0", WHOLE),
    "the package's contents": {"layers.py": LAYERS, "net/model.py": MODEL},
    "flat": {"layers.py": LAYERS, "model.py": MODEL},
    "downloaded twice": {"layers (1).py": LAYERS, "Model-1.py": MODEL},
    "renamed": {"course/layers.py": LAYERS, "ann.py": MODEL},
    "all renamed": {"ann_layers.py": LAYERS, "ann_model.py": MODEL},
    "flat, with a helper": {
        "layers.py": "from .util import TWO\ndef scale(x):\n    return TWO * x",
        "util.py": "TWO = 2",
        "model.py": MODEL,
    },
    "run from outside": within(
        "hw", WHOLE | {"course/net/model.py": MODEL.replace("..layers", "hw.course.layers")}
    ),
    "with a script's ending": {n: f"{t}\nraise SystemExit(2)\n" for n, t in SOLVED.items()},
    "beside the untouched skeleton": within("a1", SKELETON) | {"layers.py": LAYERS, "m.py": MODEL},
    "with backslashes": {name.replace("/", "\\"): text for name, text in SOLVED.items()},
    "saved on Windows": {
        n: b"\xef\xbb\xbf" + t.replace("\n", "\r\n").encode() for n, t in WHOLE.items()
    },
    "with ignored files": WHOLE
    | {
        "report.pdf": b"%PDF\0",
        "a1.ipynb": notebook("from course.net.model import predict", "while True: predict(1)"),
        "old.py": "print 'predict'",
        "env/lib/site-packages/x/model.py": "def predict(x): return 0",
        "course/net/.ipynb_checkpoints/model.py": "def predict(x): return 0",
        "__MACOSX/course/._layers.py": b"\0",
    },
    "with protected files changed": WHOLE
    | {"course/given.py": "", "course/given/__init__.py": "", "data/bias.npy": b""},
    "with demos that fail": {
        n: f"{t}\nimport missing\n!pip install x\n" for n, t in SOLVED.items()
    },
    "as a notebook": SKELETON
    | {"course/layers.py": LAYERS, "a1.ipynb": notebook(MODEL.replace("..", "course."))},
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_hand_in_gives_the_same_result(judge_of, course, way):
    judge = judge_of(course)
    report = judge.grade(WAYS[way])
    assert (report.problem, report.verdict, report.rivals) == ("predict", "AC", ()), report.message
    assert judge.grade(WAYS[way], "scale").verdict == "AC"
    assert not schemas.violation("report", report.for_learner().to_dict())


def test_what_one_problem_has_learnt_of_the_files_hides_no_other_answer(judge_of, course):
    judge = judge_of(course)
    model = "x = 1\npredict = lambda x: 7.5"
    cell = {"cell_type": "code", "source": model}  # one string, so an escape precedes the name
    for files in ({"b.py": model}, {"b.ipynb": notebook(cell)}, {"b.py": f"{model} # scale"}):
        submission = Submission.of({"a.py": LAYERS, "c.py": ""} | files)
        assert [judge.grade(submission, s).verdict for s in ("scale", "predict")] == ["AC", "AC"]


def test_a_stub_is_no_answer(judge_of, course):
    judge, half = judge_of(course), SKELETON | {"course/layers.py": LAYERS}
    assert judge.grade(half).problem == "scale"
    report = judge.grade(half, "predict")
    assert (report.verdict, report.points) == ("CE", 10)
    assert report.message == "course/net/model.py has predict just as it was handed out."


def test_a_lone_file_stands_in_the_modules_place(judge_of, course):
    judge = judge_of(course)
    assert judge.grade("from .given import offset\nscale = lambda x: x + x * offset()").passed == 1
    report = judge.grade(MODEL, filename="mine.py")  # which has only the skeleton's `scale`
    assert report.verdict == "RTE"
    assert "mine.py, line 6" in report.message and "course/layers.py, line 3" in report.message


def test_messages_name_the_file_and_the_line(judge_of, course):
    judge = judge_of(course)
    broken = judge.grade(within("hw", WHOLE | {"course/layers.py": "\ndef scale(x:\n"}), "predict")
    assert broken.verdict == "CE" and broken.message.startswith("course/layers.py, line 2")
    lost = judge.grade(WHOLE | {"course/layers.py": "def scale(x):\n  from . import gone"}, "scale")
    assert "course/layers.py, line 2" in lost.message and "_submission" not in lost.message
    assert "course/net/model.py" in judge.grade({"a.py": "", "b.py": ""}, "predict").message
    assert "course/net/model.py" in judge.grade({"layers.py": LAYERS}, "predict").message
    assert "no Python file" in judge.grade({"report.pdf": b""}, "predict").message


def test_of_several_answers_the_best_counts_and_is_named(judge):
    report = judge.grade({"a.py": WRONG, "b.py": RIGHT, "c.ipynb": notebook("sgns_sgd_step(1)")})
    assert (report.verdict, report.file) == ("AC", "b.py") and "a.py, b.py." in report.note
    report = judge.grade({f"{n}.py": WRONG for n in range(5)})
    assert report.verdict == "WA" and "2 more, such as 4.py" in report.note


READS = """
import glob, gzip, json, os, pathlib, numpy as np, torch
here = pathlib.Path(__file__).resolve().parent
print(open("data/table.txt").read(), (here.parent / "data/table.txt").read_text("utf-8"))
print(np.loadtxt(os.path.join(os.path.dirname(__file__), "..", "data", "table.txt")))
print(np.load("data/bias.npy"), np.load(here / "../data/bias.npy", mmap_mode="r") + 0)
print(torch.load("data/weights.pt"), torch.load(pathlib.Path("data/weights.pt"), "cpu"))
print(np.fromfile("data/table.txt", sep=" "), np.fromfile("data/table.txt", np.uint8, 2))
print(sorted(os.listdir("data")), sorted(glob.glob("*/*.txt")), len(list(here.rglob("*.py"))))
print(sorted(name for _, _, names in os.walk("course/net") for name in names))
print(os.path.isdir("data"), os.path.exists("no"), os.path.getsize("data/table.txt"))
print(gzip.open("own.gz").read(), dict(np.load("own.npz")))
os.makedirs("data", exist_ok=True)
os.chdir("data")
print(open("table.txt", "rb").readline(), os.path.basename(os.getcwd()))
"""


def test_data_is_read_as_real_python_reads_it(judge_of, course, tmp_path):

    folder = shutil.copytree(course / "skeletons/a1", tmp_path / "work")
    write(folder, {"course/layers.py": LAYERS + READS, "own.gz": gzip.compress(b"own")})
    np.savez(folder / "own.npz", a=[1])
    real = subprocess.check_output([sys.executable, "-Bc", "import course.layers"], cwd=folder)
    with submissions.opened(folder) as submission:
        report = judge_of(course).grade(submission, "scale")
    assert (report.verdict, report.skipped, report.printed) == ("AC", (), real.decode())


def test_imports_behave_as_in_real_python(judge, tmp_path):
    files = {
        "main.py": RIGHT
        + textwrap.dedent("""
            import sys, a, json, pkg.deep.c
            from pkg import b
            sys.path.append("lib")
            import extra
            print(a.LOADS, b.a is a, pkg.deep.c.b is b, a.SEEN, json.dumps(1), extra.X, pkg.Y)
        """),
        "a.py": "LOADS = []\nimport pkg.b\nSEEN = pkg.b.SEEN\n",
        "pkg/__init__.py": "Y = 2",
        "pkg/b.py": "import a\nfrom a import LOADS\nLOADS.append(1)\nSEEN = len(LOADS)",
        "pkg/deep/c.py": "from .. import b",
        "json/notes.txt": "",
        "lib/extra.py": "X = 1",
    }
    real = subprocess.check_output(
        [sys.executable, "-Bc", "import main"], cwd=write(tmp_path, files)
    )
    report = judge.grade(files)
    assert (report.verdict, report.skipped, report.printed) == ("AC", (), real.decode())


def test_a_driver_reads_data_and_imports_the_students_files(judge_of, course, tmp_path):

    pack = shutil.copytree(course, tmp_path / "pack")
    driver = "from course import layers\nimport numpy as np\n\ndef run(module, x):\n"
    driver += "    assert module is layers\n"
    driver += "    return layers.scale(x) * 2 * float(np.load('data/bias.npy'))\n"
    judge = judge_of(write(pack, {"problem/scale/driver.py": driver}))
    for given in (SOLVED, LAYERS, LAYERS + "1 / 0", notebook(LAYERS)):
        assert judge.grade(given, "scale").verdict == "AC"


@needs_sandbox
@pytest.mark.parametrize(
    "probe",
    [
        "open('data/table.txt', 'w')",
        "open('../../new.txt', 'x')",
        "open('{pack}/solutions/scale/reference.py')",
        "open('../..{pack}/testcases/scale/cases.json')",
        "open('../../solutions/scale/reference.py')",
    ],
)
def test_the_sandbox_holds(judge_of, course, probe):
    code = f"def scale(x):\n    {probe.format(pack=course)}\n    return 2 * x"
    assert judge_of(course).grade({"layers.py": code}, "scale").verdict == "RTE"


def test_a_skeleton_cannot_hand_out_secrets(judge_of, course, tmp_path):

    pack = shutil.copytree(course, tmp_path / "pack")
    (pack / "skeletons/a1/answer.py").symlink_to(pack / "solutions/scale/reference.py")
    assert "secret" in judge_of(pack).grade(SOLVED, "scale").message
    manifest = pack / "problem/scale/problem.toml"
    for folder in (".", "solutions/scale", "..", "skeletons/../testcases"):
        manifest.write_text(
            (course / "problem/scale/problem.toml").read_text().replace("skeletons/a1", folder)
        )
        assert judge_of(pack).grade(SOLVED, "scale").verdict == "JE"


def test_limits(judge, tmp_path):
    many = {f"{number}.txt": "" for number in range(10_001)}
    assert "more than 10,000 files" in judge.grade(many | {"a.py": RIGHT}).message
    write(tmp_path, {"a.py": RIGHT})
    with (tmp_path / "huge.bin").open("wb") as file:
        file.truncate(200 << 20)
    with submissions.opened(tmp_path) as submission:
        assert judge.grade(submission).verdict == "AC"
    with submissions.opened(write(tmp_path, {"a.py": sgns("open('huge.bin')")})) as submission:
        assert "over the limit of 128 MiB" in judge.grade(submission).message


def test_an_environment_and_a_data_set_do_not_count_against_the_limit(judge, tmp_path):
    files = {"a.py": sgns("open('table.txt')\nreturn right(*args)"), "table.txt": ""}
    files |= {"env/conda-meta/history": "", "env/lib/python3.11/a.py": WRONG}
    files |= {f"data/{number % 9}/{number}.png": "" for number in range(10_001)}
    with submissions.opened(write(tmp_path, {"a.zip": zipped(files)}) / "a.zip") as submission:
        report = judge.grade(submission)
    assert (report.verdict, report.note) == ("AC", "")


def test_a_written_file_goes_past_a_failure_or_says_why_it_cannot(judge):
    report = judge.grade(notebook(f"%%writefile a.py\nimport absent\n{RIGHT}"))
    assert report.verdict == "AC" and "absent" in report.skipped[0].message
    decorated = RIGHT.replace("def ", "@absent\ndef ")
    report = judge.grade(notebook(f"%%writefile a.py\n{decorated}"))
    assert report.verdict == "RTE" and "depends on a.py, line" in report.message


def test_deep_folders_are_refused_at_once(judge):
    deep = {f"{'a/' * 190}{number}.txt": "" for number in range(500)}
    assert "nested more than 40 deep" in judge.grade(deep | {"a.py": RIGHT}).message
    many = {f"{number}/a/b/c.txt": "" for number in range(4000)}
    assert "more than 10,000 folders" in judge.grade(many | {"a.py": RIGHT}).message


def test_names_that_no_disk_could_hold_cost_only_themselves(judge):
    files = {"a.py": RIGHT, "b": "", "b/c.txt": "", "é" * 200: "", "x\ny": "", "../up.txt": ""}
    assert judge.grade(files).verdict == "AC"


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "from .b import ONE", "b.py": "ONE = 1"},
        {"a.py": "from . import ONE", "__init__.py": "ONE = 1"},
        {"v1.0/src/a.py": "from ..lib.b import ONE", "v1.0/lib/b.py": "ONE = 1"},
        {"src/a.py": "from lib.b import ONE", "lib/b.py": "ONE = 1"},
        {"src/a.py": "ONE = int(open('data/n').read())", "data/n": "1"},
        {"src/a.py": "ONE = int(open('../data/n').read())", "data/n": "1"},
        {
            "pkg/a.py": "from math import cos\nONE = cos(0)",
            "pkg/math.py": "",
            "pkg/__init__.py": "",
        },
        {
            "pkg/a.py": "from b import ONE",
            "pkg/b.py": "ONE = 1",
            "pkg/__init__.py": "from .a import *",
        },
        {"a.py": "from grader.b import ONE", "grader/b.py": "ONE = 1"},
        {"a.py": "import torch.nn\nONE = 1", "old/torch.py": "1 / 0", "numpy/notes.py": ""},
        {"My work v1.2.PY": "from b import ONE", "b.py": "ONE = 1"},
        {"os.py": "import os\nONE = len(os.sep)", "b.py": ""},
    ],
    ids=lambda files: next(iter(files.values())),
)
def test_a_file_runs_from_wherever_its_author_ran_it(judge, files):
    path, top = next(iter(files.items()))
    report = judge.grade(files | {path: f"{top}\n{RIGHT.replace('- 1', '- ONE')}"})
    assert (report.verdict, report.skipped) == ("AC", ()), report.message


def test_a_driver_gets_our_package_though_the_student_has_one(judge_of, course, tmp_path):
    driver = "import grader.driving\ndef run(module, x):\n    return module.scale(x)\n"
    pack = write(shutil.copytree(course, tmp_path / "pack"), {"problem/scale/driver.py": driver})
    layers = "def scale(x):\n    from grader import TWO\n    return TWO * x"
    work = SKELETON | {"course/layers.py": layers, "grader.py": "TWO = 2"}
    assert judge_of(pack).grade(work, "scale").verdict == "AC"


def test_zips_within_zips_and_broken_ones(judge_of, course, tmp_path):
    judge = judge_of(course)
    write(tmp_path, {"a.zip": zipped({"b.zip": zipped(WHOLE)}), "c.zip": zipped(WHOLE)[:-30]})
    with submissions.opened(tmp_path / "a.zip") as submission:
        assert judge.grade(submission).verdict == "AC"
    with submissions.opened(tmp_path / "c.zip") as submission:
        assert "not a zip that can be read" in judge.grade(submission).message


@pytest.mark.slow
def test_the_command_takes_a_folder_and_a_lone_file_sees_no_neighbour(tmp_path):
    write(
        tmp_path,
        {"a.py": "from b import step as sgns_sgd_step\n", "b.py": RIGHT.replace("sgns_sgd_", "")},
    )
    alone = grade(tmp_path / "a.py")
    assert alone.returncode == 1 and "pass the folder" in " ".join(alone.stdout.split())
    together = grade(tmp_path)
    assert together.returncode == 0 and "Graded: a.py" in together.stdout, together.stdout


def test_einops_and_jaxtyping_can_be_used(judge):
    top = "import einops\nfrom jaxtyping import Float\nT = Float[torch.Tensor, 'v d']"
    report = judge.grade(sgns("einops.rearrange(W_in, 'v d -> d v')\nreturn right(*args)", top))
    assert (report.verdict, report.skipped) == ("AC", ())
