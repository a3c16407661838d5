"""`grade verify` finds the gaps in weak cases, and none where there are none."""

import json

import pytest
from support import grade

from grader.authoring.attack.surviving_mutants import store_killing_cases
from grader.authoring.attack.trials import Trials, passes
from grader.authoring.cases import regenerate, write
from grader.authoring.verify import verify

X = '{ name = "x", type = "float64 [N]" }'
POSITIVE = [{"x": [1.5, 2.25, 0.5]}, {"x": [3.1, 0.7]}, {"x": [0.3]}]

pytestmark = pytest.mark.slow


@pytest.fixture
def problem_of(tmp_path, judge_of):
    """A pack of one problem, whose example is the first of the inputs."""

    def make(body, inputs, *, arguments=X, result="float64 [N]", keys="", rules="", accepted=""):
        names = ", ".join(inputs[0])
        head = f"import math\nimport torch\ndef f({names}):\n    "
        groups = '[{ name = "examples" }, { name = "more", hidden = true }]'
        yields = (f"('{'more' if i else 'examples'}', 'c{i}', {x})" for i, x in enumerate(inputs))
        files = {
            "problem/p/problem.toml": f'format = 1\ntitle = "P"\nfunction = "f"\n{keys}\n'
            f'arguments = [{arguments}]\nresult = "{result}"\ngroups = {groups}\n',
            "problem/p/starter.py": f"{head}pass\n",
            "solutions/p/reference.py": f"{head}{body}\n",
            "solutions/p/accepted/other.py": f"{head}{accepted or body}\n",
            "testcases/p/rules.py": f"import numpy as np\n{rules}\n",
            "testcases/p/generate.py": f"def stored(rng): return [{', '.join(yields)}]\n"
            "def fresh(rng): return []\n",
        }
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        judge = judge_of(tmp_path)
        write(problem := judge.pack.problem("p"), regenerate(judge, problem))
        example = json.loads(problem.cases.text())["cases"][0]
        values = example["input"] | {"result": example["expected"]}
        lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())
        problem.statement.path.write_text(f"```toml c0\n{lines}```\n")
        return judge

    return make


def attacked(judge):
    proof = verify(judge, "p", [1], lambda _: None)
    assert proof.attack, [fault.in_full() for fault in proof.faults]
    return proof


def survivors(judge):
    return [mutant for gap in attacked(judge).attack.gaps for mutant in gap.mutants]


def test_a_gap_is_printed_ready_to_add_and_adding_it_closes_it(problem_of, judge_of, tmp_path):
    judge = problem_of("return x.abs() * 2", POSITIVE)
    lazy = "def f(x): return x * 2"
    assert judge.grade(lazy, "p").verdict == "AC"
    proof = attacked(judge)
    entry = json.loads("{" + proof.faults[0].detail.partition("\n{")[2])
    assert entry["expected"] == [2 * abs(number) for number in entry["input"]["x"]]
    assert proof.attack.killed < proof.attack.mutants
    assert [f.in_full() for f in attacked(judge).faults] == [f.in_full() for f in proof.faults]

    store_killing_cases(problem := judge.pack.problem("p"), proof.attack.gaps)
    judge = judge_of(tmp_path)
    assert not attacked(judge).faults
    assert not write(problem, regenerate(judge, problem))
    assert judge.grade(lazy, "p").verdict == "WA"


@pytest.mark.parametrize(
    "rules",
    [
        "def validate(inputs): assert (inputs['x'] > 0).all()",
        "def unfairness(inputs): return 'no' if (inputs['x'] <= 0).any() else None",
    ],
)
def test_an_input_that_the_rules_exclude_shows_no_hole(problem_of, rules):
    assert not survivors(problem_of("return x.abs() * 2", POSITIVE, rules=rules))


def test_an_input_on_which_right_solutions_differ_shows_no_hole(problem_of):
    assert not survivors(problem_of("return x.abs() * 2", POSITIVE, accepted="return x * 2"))


def test_an_ignored_argument_and_a_constant_answer_are_found(problem_of):
    def problem_with(inputs):
        return problem_of(
            "return bool((x > k).any())",
            [each | {"k": 0.25} for each in inputs],
            arguments=X + ', { name = "k", type = "float" }',
            result="bool",
        )

    (fault,) = verify(problem_with(POSITIVE), "p", [1], lambda _: None).faults
    assert "a constant passes" in str(fault)
    assert "takes `k` to be 0.25" in "\n".join(survivors(problem_with([*POSITIVE, {"x": [0.1]}])))


def test_an_int_argument_can_size_the_upstream_gradient(problem_of):
    judge = problem_of(
        "return x.sum() * torch.arange(n)",
        [{"x": [1.5], "n": 3}],
        arguments=X + ', { name = "n", type = "int" }',
        result="float64 [n]",
        keys='gradients = ["x"]',
    )
    assert judge.suite("p").cases[0].case.input["dout"].shape == (3,)


def test_a_missing_shift_is_found_by_larger_values(problem_of):
    body = "e = (x - x.max()).exp()\n    return e / e.sum()"
    gaps = attacked(problem_of(body, POSITIVE, accepted="return x.softmax(0)")).attack.gaps
    assert any(abs(gap.case.input["x"].data).max() > 350 for gap in gaps)


def test_rounding_at_a_step_shows_no_hole(problem_of):
    """In floats, 1 / 49 * 49 is just under 1."""
    inputs = [{"x": [1.5, -2.25, 0.5]}, {"x": [3141.1, -0.7, 0.0]}, {"x": [0.3]}]
    judge = problem_of("return (x / 49 * 49).floor()", inputs)
    assert not [mutant for mutant in survivors(judge) if "x / 49 * 49` becomes `x`" in mutant]


def test_mutants_that_loop_crash_or_hog_cost_the_others_nothing(problem_of):
    loaded = problem_of("return x * 2", POSITIVE).load("p")
    bodies = ["while True: pass", "import os; os._exit(3)", "return bytearray(1 << 40)"]
    texts = [f"def f(x):\n    {line}" for body in bodies for line in (body, "return x + x")]
    found = Trials(loaded, loaded.stored).run([*texts, "def f(x): return x", "1 / 0"], passes)
    assert found == [None, True] * 3 + [False, None]


@pytest.mark.parametrize(("tolerance", "is_rejected"), [(1e-10, True), (1e-6, False)])
def test_the_author_is_told_if_a_float32_constant_fails(problem_of, tolerance, is_rejected):
    keys = f"tolerance = {{ atol = {tolerance}, rtol = {tolerance} }}"
    proof = attacked(problem_of("return (x - x.mean()) / math.sqrt(len(x))", POSITIVE, keys=keys))
    rejected = {each.name: each.is_rejected for each in proof.variations}
    assert rejected["a constant in float32"] == is_rejected
    assert not rejected["sums in another order"]


def test_the_command_prints_the_share_and_adds_the_inputs(problem_of, tmp_path):
    problem_of("return x.abs() * 2", POSITIVE)
    (tmp_path / "problem/q").mkdir()
    (tmp_path / "problem/q/problem.toml").write_text("format = 1")
    done = grade("verify", "q", "p", "--add", "--seeds", 1, "--jobs", 2, cwd=tmp_path)
    assert done.returncode == 1 and "Not proved: q, p" in done.stdout
    assert "The cases kill" in done.stdout and "`x.abs()` becomes `x`" in done.stdout
    assert "attack-" in (tmp_path / "testcases/p/cases.json").read_text()
