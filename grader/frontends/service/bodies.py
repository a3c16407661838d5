"""The JSON bodies of the service's requests and responses.

The report is not here, because it has a JSON Schema of its own. The docstring of each model, and
the description of each field, are published in the OpenAPI document.
"""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from grader.pack.forbid import Forbid
from grader.pack.problem import Problem


class Submission(BaseModel):
    """The code to grade, as either `source` or `files`, and how to grade it."""

    model_config = ConfigDict(strict=True, extra="forbid")

    source: str | None = Field(None, description="Python source, or the text of a notebook file.")
    files: dict[str, str] | None = Field(None, description="In place of source: text, by path.")
    problem: str | None = Field(None, description="A slug. Found from the source unless given.")
    filename: str | None = Field(None, description="For messages. `.ipynb` marks a notebook.")
    examples: bool = Field(False, description="Run the examples alone.")
    locate: bool = Field(False, description="Look for the faulty line, for up to 3 s of CPU.")
    full: bool = Field(
        False, description="Include the hidden cases, the seed and the edit. Needs the token."
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.source is None) == (self.files is None):
            raise ValueError("give source or files, and not both")
        return self


class ProblemSummary(BaseModel):
    """One entry in the list of problems."""

    slug: str
    title: str
    track: str | None
    step: int
    difficulty: str
    points: float


class ProblemDetail(ProblemSummary):
    """All that a learner may see of a problem. It comes only from the problem's public files."""

    functions: list[str] = Field(description="What a submission must define.")
    statement: str = Field(
        description="Markdown, with LaTeX between dollar signs. Its rules end it."
    )
    forbid: Forbid = Field(description="Those rules as data.")
    starter: str
    hints: list[str]
    cpu_seconds: float = Field(description="The limit for a whole submission.")
    memory_mib: int

    @classmethod
    def of(cls, problem: Problem, time_limit: float | None) -> Self:
        """Describe a problem. `time_limit`, in CPU seconds, replaces its own limit if given."""
        return cls(
            **{name: getattr(problem, name) for name in ProblemSummary.model_fields},
            functions=list(problem.functions),
            statement=problem.statement_with_rules(),
            forbid=problem.forbid,
            starter=problem.starter.text(),
            hints=list(problem.hints),
            cpu_seconds=time_limit or problem.limits.cpu_seconds,
            memory_mib=problem.limits.memory_mib,
        )


class Health(BaseModel):
    """How busy the service is."""

    status: Literal["ok"]
    running: int = Field(description="Submissions being graded.")
    waiting: int = Field(description="Submissions in the queue.")


class Error(BaseModel):
    """Why a request failed."""

    detail: str
