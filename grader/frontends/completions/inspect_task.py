"""The task that inspect_ai finds through this package's entry point. See docs/rewards.md."""

from collections import Counter
from functools import cache, partial

import anyio
from inspect_ai import Epochs, Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    Value,
    accuracy,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import TaskState, generate

from grader.frontends.completions.prompts import can_be_prompted, prompt_for
from grader.model.errors import GraderError
from grader.model.report import Verdict
from grader.pack import Pack
from grader.rewards import Reward
from grader.runner.launch import CORES

_MISTAKES_LISTED = 5


@task
def tensorgrade(
    pack: str | None = None,
    track: str | None = None,
    problem: str | None = None,
    k: int = 1,
    sandbox: str = "require",
) -> Task:
    """Score a model on a pack of PyTorch problems, or on one track or problem of it.

    Args:
        pack: a folder of problems, in place of the bundled pack.
        track: only this track.
        problem: only the problem with this slug.
        k: how many answers to ask for. Both pass@1 and pass@k are reported.
        sandbox: as for `Judge`.
    """
    whole = Pack(pack)
    slugs = (
        [problem]
        if problem
        else whole.steps(track)
        if track
        else [each.slug for each in whole.listings]
    )
    samples = [
        Sample(prompt_for(each), id=each.slug, metadata={"track": each.track})
        for each in filter(can_be_prompted, map(whole.problem, slugs))
    ]
    return Task(
        samples,
        solver=generate(),
        scorer=graded(str(whole.root) if pack else None, sandbox),
        epochs=Epochs(k, [f"pass_at_{each}" for each in sorted({1, k})]),
    )


@metric(scores="unreduced")
def mistakes() -> Metric:
    """Count the commonest causes of failure: named mistakes, or else the verdict."""

    def count(scores: list[SampleScore]) -> Value:
        causes = Counter(
            cause for each in scores if (cause := (each.score.metadata or {}).get("cause"))
        )
        return dict(causes.most_common(_MISTAKES_LISTED))

    return count


@scorer(metrics=[accuracy(), stderr(), mistakes()])
def graded(pack: str | None = None, sandbox: str = "require") -> Scorer:
    """Grade each reply in the sandbox. A fault of the judge is an error, and not a wrong answer."""
    # The judge starts on first use, and ends with the process.
    reward = cache(partial(Reward, pack, sandbox=sandbox))
    limiter = cache(partial(anyio.CapacityLimiter, CORES + 1))

    async def score(state: TaskState, target: Target) -> Score:
        slug = str(state.sample_id)
        report = await anyio.to_thread.run_sync(
            reward().report, state.output.completion, slug, limiter=limiter()
        )
        if report.verdict is Verdict.JE:
            raise GraderError(report.message)
        view = report.for_learner()
        cause = f"{slug}: {view.diagnosis.id}" if view.diagnosis else view.verdict.words
        is_right = view.verdict is Verdict.AC
        return Score(
            value=CORRECT if is_right else INCORRECT,
            explanation="\n".join([view.message, *(each.message for each in view.diagnoses)]),
            metadata={"verdict": view.verdict.value, "cause": None if is_right else cause},
        )

    return score
