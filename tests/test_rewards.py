"""`Reward` and `grade export prompts`, alone and under the libraries that they are for."""

import json
import textwrap

import pytest
from support import RIGHT, ROOT, SECRET, WRONG, grade, sgns

from grader import UnknownProblem
from grader.model.values import plain
from grader.pack import Pack
from grader.rewards import Reward

SLUG = "sgns-step"
USAGE = "W = torch.zeros(2, 2)\nprint(sgns_sgd_step(W, W, 0, 1, [5], undefined))\n"
HELPER = RIGHT.replace("def sgns_sgd_step", "def helper")
CALLER = "def sgns_sgd_step(*args):\n    return helper(*args)\n"


def fenced(code, language="python"):
    return f"```{language}\n{code}```\n"


@pytest.fixture(scope="module")
def reward(runner):
    with Reward(seed=7, runner=runner) as reward:
        yield reward


@pytest.fixture(scope="module")
def partial(runner):
    with Reward(seed=7, runner=runner, partial=True) as reward:
        yield reward


ACCEPTED = {
    "bare code": RIGHT,
    "bare code among prose": f"Here's my answer:\n\n{RIGHT}\n\nThat's it, I hope it helps!",
    "one fence": f"Sure! Here it is:\n\n{fenced(RIGHT)}\nIt's vectorised.",
    "no language": fenced(RIGHT, ""),
    "tildes": f"~~~py\n{RIGHT}~~~",
    "crlf": fenced(RIGHT).replace("\n", "\r\n"),
    "unclosed": f"```python\n{RIGHT}",
    "fences on the text's lines": f"Here: ```python\n{RIGHT.rstrip()}```",
    "in a list": f"1. The code:\n\n{textwrap.indent(fenced(RIGHT), '   ')}",
    "a draft in the reasoning": f"<think>\n{fenced(WRONG)}</think>\n{fenced(RIGHT)}",
    "reasoning opened by the prompt": f"Hmm.\n```python\n{WRONG}</think>{fenced(RIGHT)}",
    "answer tags": f"<think>Hmm.</think><answer>{RIGHT}</answer>",
    "corrected": f"{fenced(WRONG)}Wait, that's wrong.\n{fenced(RIGHT)}",
    "a usage block": f"{fenced(RIGHT)}Use it so:\n{fenced(USAGE)}{fenced('tensor([1.])', 'text')}",
    "usage in the same block": fenced(RIGHT + USAGE),
    "usage that imports it": fenced(RIGHT) + fenced(f"from answer import sgns_sgd_step\n{USAGE}"),
    "a shell block first": fenced("pip install torch\n", "bash") + fenced(RIGHT),
    "a formula first": fenced("W <- W - lr * dL/dW (per row)\n", "") + fenced(RIGHT),
    "a helper before": fenced(HELPER) + fenced(CALLER),
    "a helper after": fenced(CALLER) + fenced(HELPER),
    "a fence in a docstring": fenced(
        f'def f():\n    """\n    ```\n    f()\n    ```\n    """\n{RIGHT}'
    ),
    "only a closing fence": f"{RIGHT}```\nThat is all.",
    "bare code and its output": f"{RIGHT}\nOutput:\n{fenced('[1.]', '')}",
    "text after the fence": f"{fenced(RIGHT).rstrip()} Hope this helps!<|end|>",
    "indented": f"Here:\n\n{textwrap.indent(fenced(RIGHT), '    ')}",
    "quoted": textwrap.indent(fenced(RIGHT), "> ", lambda _: True),
    "within Markdown": f"````markdown\n# Answer\n{fenced(RIGHT)}````",
    "reasoning afterwards": f"{fenced(RIGHT)}<reasoning>{fenced(WRONG)}</reasoning>",
    "a constant afterwards": fenced(sgns("return right(*args[:5], lr * ONE)"))
    + fenced("ONE = 1\n"),
    "its name used again": fenced(RIGHT) + fenced("import torch\nsgns_sgd_step = 1\n"),
    "tags in a comment": fenced(f"{RIGHT}# See <code>x</code>, or ``` if it's long.\n"),
    "after endless quotation": "> # a\nb\n" * 100_000 + fenced(RIGHT),
    "a message": [{"role": "assistant", "content": fenced(RIGHT)}],
    "parts": [{"role": "assistant", "content": [{"type": "text", "text": fenced(RIGHT)}]}],
    "a dialogue": [
        {"role": "assistant", "content": fenced(WRONG)},
        {"role": "user", "content": "Again."},
        {"role": "assistant", "content": fenced(RIGHT)},
        {"role": "assistant", "content": None, "tool_calls": []},
    ],
}
REJECTED = {
    "nothing": "",
    "no message": [],
    "prose": "I can't do that.",
    "wrong": fenced(WRONG),
    "spoiled": f"{fenced(RIGHT)}Or better:\n{fenced(WRONG)}",
    "right only in the reasoning": f"<think>{fenced(RIGHT)}</think>I give up.",
    "cut off in the reasoning": f"<think>\n{fenced(RIGHT)}But wait",
    "cut off in the code": f"```python\n{RIGHT[: len(RIGHT) // 2]}",
    "the user's code": [{"role": "user", "content": fenced(RIGHT)}],
    "an exit": fenced(sgns("os._exit(0)")),
    "not text": "\ud800\0```",
    "huge": "`" * 3_000_000,
}


def test_the_answer_is_found_in_a_reply(reward):
    replies = ACCEPTED | REJECTED
    rewards = reward(completions=list(replies.values()), problem=[SLUG] * len(replies), prompts=[])
    wanted = dict.fromkeys(ACCEPTED, 1.0) | dict.fromkeys(REJECTED, 0.0)
    assert dict(zip(replies, rewards, strict=True)) == wanted


def test_a_callers_mistake_raises(reward):
    with pytest.raises(UnknownProblem):
        reward([RIGHT], ["sgns"])
    with pytest.raises(ValueError, match="2 problems"):
        reward([RIGHT], [SLUG, SLUG])


def test_a_fault_of_the_pack_gives_none(pack, runner):
    (pack / "solutions/sgns-step/reference.py").write_text("= (")
    with Reward(pack, runner=runner) as reward:
        assert reward([RIGHT], [SLUG]) == [None]


def test_partial_credit_comes_from_hidden_cases_alone(partial):
    hidden = [each.case for each in partial.judge.suite(SLUG).cases if each.hidden]
    unknown = {plain(case.input)["W_in"].tobytes()[:64] for case in hidden}
    only_shown = sgns(f"assert W_in.numpy().tobytes()[:64] not in {unknown!r}; return right(*args)")
    assert partial.judge.grade(only_shown).passed > 30
    right, slip, shown = partial([RIGHT, WRONG, only_shown], SLUG)
    assert (right, shown) == (1, 0) and 0.2 < slip < 0.9


def test_a_constant_that_fits_several_cases_earns_nothing(partial):
    source = "import torch\ndef softmax(x, dim=-1):\n    return torch.eye(2).double() + 0 * x"
    assert partial.report(source, "softmax").passed > 1
    assert partial([source], "softmax") == [0]


def lazy_answers(problem):
    """The starter, and the starter with constants or an argument for its results."""
    starter = problem.starter.text()
    results = ["0", "torch.tensor(1.0).double()", "first * 0", "torch.ones_like(first)", "first"]
    first = "first = next((v for k, v in locals().items() if k != 'self'), None)"
    assert "raise NotImplementedError" in starter
    bodies = [f"{first}; return {result}  #" for result in results]
    bodies.append("return tuple(v for k, v in locals().items() if k != 'self')[:2]  #")
    return [starter, *(starter.replace("raise NotImplementedError", each) for each in bodies)]


@pytest.mark.pack
@pytest.mark.parametrize("slug", Pack().slugs)
def test_no_work_earns_nothing(partial, slug):
    problem = partial.judge.pack.problem(slug)
    lazy = [fenced(f"import torch\n{each}") for each in lazy_answers(problem)]
    assert partial([fenced(problem.reference.text()), *lazy], slug) == [1] + [0] * len(lazy)


def test_the_prompts_hold_what_a_learner_sees_and_no_more(run, secret_pack):
    (row,) = map(json.loads, run("export", "prompts", "--pack", secret_pack).splitlines())
    assert row.keys() == {"prompt", "problem"} and row["problem"] == SLUG
    for file in ("statement.md", "starter.py"):
        assert (ROOT / "problem" / SLUG / file).read_text().strip() in row["prompt"]
    assert SECRET not in row["prompt"]

    track = Pack().problem(SLUG).track
    rows = map(json.loads, run("export", "prompts", "--track", track, "--chat").splitlines())
    roles = {each["problem"]: each["prompt"][0]["role"] for each in rows}
    assert roles == dict.fromkeys(Pack().steps(track), "user")


@pytest.mark.models
def test_inspect_scores_a_model(pack, tmp_path):
    """inspect_ai gives the task this name only if the package's install is not editable."""
    from inspect_ai import eval as evaluate
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    outputs = [ModelOutput.from_content("mock", fenced(each)) for each in (WRONG, RIGHT, WRONG, "")]
    for output in outputs:  # Otherwise the mock would download a tokenizer, to count.
        output.usage = ModelUsage()
    (log,) = evaluate(
        "grader/tensorgrade",
        task_args={"pack": str(pack), "k": 4},
        model=get_model("mockllm/model", custom_outputs=outputs),
        log_dir=str(tmp_path / "logs"),
        display="none",
    )
    assert log.status == "success", log.error
    figures = {
        (score.reducer, name): metric.value
        for score in log.results.scores
        for name, metric in score.metrics.items()
    }
    assert (figures["pass_at_1", "accuracy"], figures["pass_at_4", "accuracy"]) == (0.25, 1)
    assert figures[None, "sgns-step: repeats-overwritten"] == 2


@pytest.mark.models
def test_trl_takes_a_step(tmp_path):
    """The model's words are whole answers, so that even a random one is sometimes right."""
    from datasets import Dataset
    from tokenizers import Tokenizer, models
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast
    from trl import GRPOConfig, GRPOTrainer

    words = ["<end>", "<unknown>", fenced(RIGHT), fenced(WRONG)]
    vocabulary = models.WordLevel({word: at for at, word in enumerate(words)}, "<unknown>")
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer(vocabulary), eos_token="<end>", pad_token="<end>"
    )
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=4, num_hidden_layers=1, **sizes))
    before = model.lm_head.weight.detach().clone()
    exported = grade("export", "prompts", "--problem", SLUG).stdout
    settings = GRPOConfig(
        str(tmp_path),
        max_steps=1,
        learning_rate=0.1,
        num_generations=32,
        per_device_train_batch_size=32,
        max_completion_length=1,
        logging_steps=1,
        use_cpu=True,
        bf16=False,
        save_strategy="no",
        report_to=[],
    )
    with Reward() as reward:
        trainer = GRPOTrainer(
            model,
            reward_funcs=reward,
            args=settings,
            train_dataset=Dataset.from_list([json.loads(exported)]),
            processing_class=tokenizer,
        )
        trainer.train()
    assert 0 < trainer.state.log_history[0]["rewards/tensorgrade/mean"] < 1
    change = (model.lm_head.weight - before).detach()
    assert change[2] @ change[3] < 0  # The right answer and the wrong one have moved apart.
