"""`grade new --from`, and cases drawn from types. benchmarks/from_file.py tries every reference."""

import json
import tomllib

import numpy as np
import pytest
from support import ROOT, write

from grader.authoring.cases import regenerate
from grader.authoring.from_file import constraints, texts
from grader.authoring.from_file.annotations import Unreadable
from grader.authoring.from_file.draft import settled
from grader.authoring.from_file.signature import decoded, read_signature
from grader.model.values import plain

REFERENCES = ROOT / "tests/references"
ANSWERS = tomllib.loads((REFERENCES / "answers.toml").read_text())
IMPORTS = "import math\nimport numpy as np\nimport torch\nimport torch.nn.functional as F\n"
VECTOR = 'Float[Tensor, "N"]'
HEAD = "import torch\nfrom jaxtyping import Float\nfrom torch import Tensor\n"


def function(arguments, result="float", body="return 1.0"):
    return f'{HEAD}def f({arguments}) -> {result}:\n    """Words."""\n    {body}\n'


@pytest.mark.parametrize(
    ("written", "declared"),
    [
        ('x: Float32[torch.Tensor, "*b #N 4*N _"]', {"type": "float32 [...b, N, 4*N, *]"}),
        ("x: \"Int[np.ndarray, '... D D//2 H*K']\"", {"type": "numpy int64 [..., D, D/2, H_K]"}),
        ('x: Bool[Tensor, ""] = None', {"type": "bool [] or None", "default": "None"}),
        ("x: int | float | None", {"type": "float or None"}),
        ("x: Optional[list[int]]", {"type": {"or_none": {"list": "int"}}}),
        ("x: tuple[int, int] = (1, -2)", {"type": {"tuple": ["int", "int"]}, "default": [1, -2]}),
        ("*, x=-math.inf", {"type": "float", "default": -np.inf, "keyword": True}),
    ],
)
def test_annotations_become_types(written, declared):
    assert read_signature(function(written), "p").arguments == [{"name": "x"} | declared]


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (function("x"), "x has no annotation", 4),
        (function("x: Tensor"), "cannot read the type Tensor", 4),
        (function("x: int | str"), "must be one type", 4),
        (function("*rest: int"), r"cannot take \*rest", 4),
        (function("x: float = g()"), "must be a literal", 4),
        (function("x: int", "None"), "needs a result", 4),
        ("A = list[A]\n" + function("x: A"), "defined by itself", 1),
        ("def f(x: int) -> int: return x", "needs a docstring", 1),
        ("def f(): pass\ndef g(): pass", "defines f, g", None),
        ("class A(Function):\n    def forward(c): pass", "nn.Module", 1),
        ("x = (", "is not Python", 1),
        ("", "defines no function", None),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line(text, cause, line):
    with pytest.raises(Unreadable, match=cause) as caught:
        read_signature(text, "p")
    assert caught.value.line == line


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_read(tmp_path, encoding):
    text = function("größe: int")
    (tmp_path / "f.py").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert decoded(tmp_path / "f.py") == text


@pytest.mark.parametrize("written", [r'"""$\theta$"""', r'r"""$\theta$"""', r'"""$\\theta$"""'])
def test_latex_survives_however_the_docstring_spells_it(written):
    text = function("x: int").replace('"""Words."""', written)
    assert read_signature(text, "f").docstring == r"$\theta$"


def test_a_starter_gives_nothing_away():
    starter = texts.starter(read_signature((REFERENCES / "masked_mean.py").read_text(), "p"))
    assert "def pooled(" in starter and "first `lengths` vectors" in starter
    assert not any(secret in starter for secret in ("_mask", "padding", "sum(", "print"))
    one_line = texts.starter(read_signature('"Words."\ndef f(x: int) -> int: return x * 7', "f"))
    assert one_line == "def f(x: int) -> int:\n    raise NotImplementedError\n"


def test_guesses_allow_the_defaults_and_refuse_what_nobody_meant():
    arguments = "n: int, low: float, high: float, p: float, dim=-1, momentum=0.0, top_p=1.0"
    signature = read_signature(function(arguments), "f")
    rules = {}
    exec(texts.rules(signature, list(constraints.guessed(signature)), False), rules)
    usual = {"n": 1, "low": -2.0, "high": -1.0, "p": 0.5, "dim": -1, "momentum": 0.0, "top_p": 1.0}
    rules["validate"](usual)
    for name, value in {"n": 0, "low": 3.0, "p": 1.5, "momentum": -0.1, "top_p": 2.0}.items():
        with pytest.raises(AssertionError, match=name):
            rules["validate"](usual | {name: value})


@pytest.mark.parametrize("name", ["batch_norm", "clip", "positions", "softmax", "whiten"])
@pytest.mark.slow
def test_drawn_cases_alone_tell_right_answers_from_slips(name, tmp_path, runner, judge_of):
    text = (REFERENCES / f"{name}.py").read_text()
    judge = judge_of(settled(tmp_path, "p", text, runner).root, seed=1)
    for right in ANSWERS[name]["right"]:
        assert judge.grade(IMPORTS + right, "p").verdict == "AC"
    for old, new in ANSWERS[name]["slips"]:
        assert judge.grade(text.replace(old, new, 1), "p").verdict in ("WA", "RTE"), new


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return x.sum(1) * torch.rand(len(x))", "random = true"),
        ("return x.sum(0)", "only where D equals N"),
        ("return x + y", "raises NameError at line 6"),
    ],
)
def test_a_reference_that_makes_no_fair_problem_is_refused(tmp_path, runner, body, cause):
    text = function('x: Float[Tensor, "N D"]', VECTOR, body)
    with pytest.raises(Unreadable, match=cause):
        settled(tmp_path, "p", text, runner)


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
