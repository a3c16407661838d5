"""`grade new --from`, and cases drawn from types. benchmarks/from_file.py tries every reference."""

import json
import tomllib

import numpy as np
import pytest
from support import ROOT, write

from grader.authoring.cases import regenerate
from grader.authoring.from_file import constraints, handouts, texts
from grader.authoring.from_file.annotated import read_annotations
from grader.authoring.from_file.definitions import AuthorFile
from grader.authoring.from_file.errors import Unsuitable
from grader.authoring.from_file.make import Request, drafted
from grader.authoring.from_file.source import needed_for, text_of
from grader.model.submission import File
from grader.model.values import plain

REFERENCES = ROOT / "tests/references"
ANSWERS = tomllib.loads((REFERENCES / "answers.toml").read_text())
IMPORTS = "import math\nimport numpy as np\nimport torch\nimport torch.nn.functional as F\n"
VECTOR = 'Float[Tensor, "N"]'
HEAD = "import torch\nfrom jaxtyping import Float\nfrom torch import Tensor\n"


def function(arguments, result="float", body="return 1.0"):
    return f'{HEAD}def f({arguments}) -> {result}:\n    """Words."""\n    {body}\n'


def interface_of(text, slug="p"):
    file = AuthorFile(text)
    return read_annotations(file, file.candidates(slug, ()), "float64")


def pack_from(text, folder, runner):
    return drafted(folder, Request("p", text), runner, lambda _: None).root


@pytest.mark.parametrize(
    ("written", "declared"),
    [
        ('x: Float32[torch.Tensor, "*b #N 4*N _"]', {"type": "float32 [...b, N, 4*N, *]"}),
        ("x: \"Int[np.ndarray, '... D D//2 H*K']\"", {"type": "numpy int64 [..., D, D/2, H_K]"}),
        ('x: Bool[Tensor, ""] = None', {"type": "bool [] or None", "default": "None"}),
        ("x: int | float | None", {"type": "float or None"}),
        ("x: Optional[list[int]]", {"type": {"or_none": {"list": "int"}}}),
        ("x: tuple[int, int] = (1, -2)", {"type": {"tuple": ["int", "int"]}, "default": [1, -2]}),
        ("x: tuple[float, ...]", {"type": {"tuple_of": "float"}}),
        ("*, x=-math.inf", {"type": "float", "default": -np.inf, "keyword": True}),
        ("act=torch.relu, x=2", {"type": "int", "default": 2, "keyword": True}),
    ],
)
def test_annotations_become_types(written, declared):
    manifest = tomllib.loads(texts.manifest("p", interface_of(function(written)), [], {}))
    assert manifest["arguments"] == [{"name": "x"} | declared]


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (function("x"), "x has no annotation", 4),
        (function("x: Tensor"), "cannot read the type Tensor", 4),
        (function("x: int | str"), "must be one type", 4),
        (function("*rest: int"), "takes no named arguments", 4),
        ("A = list[A]\n" + function("x: A"), "defined by itself", 5),
        ("def f(): pass\ndef g(): pass", "defines f, g", None),
        ("class A:\n    def forward(c): pass", "--examples", 1),
        ("x = (", "is not Python", 1),
        ("", "defines no function", None),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line(text, cause, line):
    with pytest.raises(Unsuitable, match=cause) as caught:
        interface_of(text)
    assert caught.value.line == line


def test_every_cause_is_given_at_once():
    with pytest.raises(Unsuitable) as caught:
        interface_of("def f(\n    x,\n    y: set,\n):\n    return x")
    assert [each.line for each in caught.value.causes] == [2, 3, 1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_read(encoding):
    text = function("größe: int")
    assert text_of(File.of("f.py", text.replace("\n", "\r\n").encode(encoding))) == text


@pytest.mark.parametrize("written", [r'"""$\theta$"""', r'r"""$\theta$"""', r'"""$\\theta$"""'])
def test_latex_survives_however_the_docstring_spells_it(written):
    text = function("x: int").replace('"""Words."""', written)
    assert handouts.description(interface_of(text)) == r"$\theta$"


def test_a_starter_gives_nothing_away():
    starter = handouts.starter(interface_of((REFERENCES / "masked_mean.py").read_text()))
    assert "def pooled(" in starter and "first `lengths` vectors" in starter
    assert not any(secret in starter for secret in ("_mask", "padding", "sum(", "print"))
    one_line = handouts.starter(interface_of('"Words."\ndef f(x: int) -> int: return x * 7'))
    assert one_line == "def f(x: int) -> int:\n    raise NotImplementedError\n"


def test_a_starter_leaves_out_only_what_nbgrader_marks():
    body = "y = x + 1\n    ### BEGIN SOLUTION\n    return 7 * y\n    ### END SOLUTION\n"
    starter = handouts.starter(interface_of(f"def f(x: int) -> int:\n    {body}print(f(1))\n"))
    blank = "y = x + 1\n    # YOUR CODE HERE\n    raise NotImplementedError\n"
    assert starter == f"def f(x: int) -> int:\n    {blank}"


def test_the_reference_is_what_the_answer_needs():
    kept = "import math\n\nTABLE = {}\nTABLE['a'] = math.e\n\n\ndef f(x):\n    return TABLE[x]\n"
    demo = "import plotting\nx = 'a'\nplotting.show(f(x))\ndef g(): return f(x)\n"
    assert needed_for(kept + demo, ["f"]) == kept


def test_constraints_come_from_the_code_and_the_defaults_and_not_from_names():
    arguments = "n: int, lam: float, low: float, high: float, p: float, dim=-1, eps=1e-5, decay=0.0"
    interface = interface_of(function(arguments, body="return 1 - p"))
    rules = {}
    exec(texts.rules(constraints.from_evidence(interface, []), [], []), rules)
    usual = {
        "n": 1,
        "lam": 7.0,
        "low": 2.0,
        "high": -1.0,
        "p": 0.5,
        "dim": -1,
        "eps": 3.0,
        "decay": 0,
    }
    rules["validate"](usual)
    for name, value in {"n": 0, "p": 1.5, "eps": 0.0, "decay": -0.1}.items():
        with pytest.raises(AssertionError, match=name):
            rules["validate"](usual | {name: value})


@pytest.mark.parametrize(
    "name",
    ["accuracy", "batch_norm", "clip", "masked_mean", "mlp", "positions", "softmax", "whiten"],
)
@pytest.mark.slow
def test_drawn_cases_alone_tell_right_answers_from_slips(name, tmp_path, runner, judge_of):
    text = (REFERENCES / f"{name}.py").read_text()
    judge = judge_of(pack_from(text, tmp_path, runner), seed=1)
    for right in ANSWERS[name]["right"]:
        report = judge.grade(IMPORTS + right, "p")
        assert report.verdict == "AC", report.message
    for old, new in ANSWERS[name]["slips"]:
        assert judge.grade(text.replace(old, new, 1), "p").verdict in ("WA", "RTE"), new


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return x.sum(1) * torch.rand(len(x))", "random = true"),
        ("return x.sum(0)", "only where D equals N"),
        ("return x + y", r"raises NameError at `return x \+ y`"),
    ],
)
def test_a_reference_that_makes_no_fair_problem_is_refused(tmp_path, runner, body, cause):
    text = function('x: Float[Tensor, "N D"]', VECTOR, body)
    with pytest.raises(Unsuitable, match=cause):
        pack_from(text, tmp_path, runner)


def test_drawn_cases_follow_the_rules_and_avoid_corners(tmp_path, judge_of):
    found = {"name": "attack-0", "group": "random", "input": {"x": [900.0], "a": 1.0}}
    files = {
        "problem/p/problem.toml": """
            format = 1
            title = "P"
            function = "f"
            arguments = [{ name = "x", type = "float64 [N]" }, { name = "a", type = "float" }]
            result = "float64 [N]"
            gradients = ["x"]
            groups = [
                { name = "examples" }, { name = "zeros and ties" }, { name = "magnitudes" },
                { name = "random" },
            ]""",
        "solutions/p/reference.py": "def f(x, a): return a * x.relu()",
        "testcases/p/rules.py": "def validate(inputs): assert abs(inputs['x']).max() < 500",
        "testcases/p/generate.py": "from grader.drawing import from_types\n"
        "def stored(rng): return from_types(rng, a=[2, 3])",
        "testcases/p/cases.json": json.dumps({"format": 1, "cases": [found]}),
    }
    judge = judge_of(write(tmp_path, files))
    written = regenerate(judge, judge.pack.problem("p"))
    inputs = [plain(case.input) for case in written.cases]
    sizes = np.abs(np.concatenate([each["x"] for each in inputs]))
    assert 0 < sizes.min() < 1e-7 and 100 < sizes.max() < 500
    assert {each["a"] for each in inputs} == {2, 3}
    assert written.dropped == ["attack-0"]


DOUBLING = {
    "problem/p/problem.toml": """
        format = 1
        title = "P"
        function = "f"
        arguments = [{ name = "x", type = "float64 [N]" }]
        result = "float64 [N]"
        groups = [{ name = "examples" }, { name = "random", hidden = true }]""",
    "problem/p/statement.md": "Double it.",
    "solutions/p/reference.py": "def f(x): return 2 * x",
    "testcases/p/cases.json": json.dumps(
        {
            "format": 1,
            "cases": [{"name": "one", "group": "examples", "input": {"x": [1]}, "expected": [2]}],
        }
    ),
}


@pytest.mark.parametrize(
    "importing",
    [
        "from grader import (\n    drawing,\n)",
        "from grader import \\\n    drawing",
        "from  grader  import  drawing",
        "import importlib\ndrawing = importlib.import_module('.drawing', 'grader')",
    ],
)
def test_a_generator_may_import_drawing_in_any_way(judge_of, tmp_path, importing):
    generator = f"{importing}\ndef fresh(rng): return drawing.fresh_from_types(rng)"
    judge = judge_of(write(tmp_path, DOUBLING | {"testcases/p/generate.py": generator}))
    report = judge.grade("def f(x): return x + x", "p")
    assert report.verdict == "AC", report.message
    assert report.total > 1


def test_a_generator_that_draws_its_own_cases_needs_no_reference(judge_of, tmp_path):
    files = DOUBLING | {"testcases/p/generate.py": "def fresh(rng): return []"}
    del files["solutions/p/reference.py"]
    assert judge_of(write(tmp_path, files)).grade("def f(x): return x + x", "p").verdict == "AC"
