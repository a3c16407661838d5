"""The JSON bodies of the service's requests and responses.

The report is not here, because it has a JSON Schema of its own. The docstring of each model, and
the description of each field, are published in the OpenAPI document.
"""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from grader.frontends.asking import GradeRequest, own_input
from grader.model.values import to_json
from grader.pack.arguments import Argument
from grader.pack.cases import load_cases
from grader.pack.forbid import Forbid
from grader.pack.problem import EXAMPLES, Problem
from grader.pack.types import written_type


class Submission(BaseModel):
    """The code to grade, as either `source` or `files`, and how to grade it."""

    model_config = ConfigDict(strict=True, extra="forbid")

    source: str | None = Field(None, description="Python source, or the text of a notebook file.")
    files: dict[str, str] | None = Field(None, description="In place of source: text, by path.")
    problem: str | None = Field(None, description="A slug. Found from the source unless given.")
    filename: str | None = Field(None, description="For messages. `.ipynb` marks a notebook.")
    examples: bool = Field(False, description="Run the examples alone.")
    input: str | None = Field(
        None,
        description="Arguments as text: run this one case, against the reference. Needs `problem`.",
    )
    locate: bool = Field(False, description="Look for the faulty line, for up to 3 s of CPU.")
    full: bool = Field(
        False, description="Include the hidden cases, the seed and the edit. Needs the token."
    )
    user: str = Field("", description="Any string. Waiting work is taken from each user in turn.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.source is None) == (self.files is None):
            raise ValueError("give source or files, and not both")
        if self.input is not None and (self.problem is None or self.examples):
            raise ValueError("input needs problem, and cannot go with examples")
        return self

    def as_request(self) -> GradeRequest:
        return GradeRequest(**{name: value for name, value in self if name != "user"})


class Receipt(BaseModel):
    """Says that a submission is stored, and will get exactly one report."""

    id: str = Field(description="For `GET /v1/submissions/{id}`. It cannot be guessed.")


class ProblemSummary(BaseModel):
    """One entry in the list of problems."""

    slug: str
    title: str
    track: str | None
    step: int
    difficulty: str
    points: float

    @staticmethod
    def of(problem: Problem) -> "ProblemSummary":
        return ProblemSummary(
            **{name: getattr(problem, name) for name in ProblemSummary.model_fields}
        )


class ArgumentDetail(BaseModel):
    """One input of a case. For a module, these include its constructor's arguments and weights."""

    name: str
    type: str = Field(description="In words, such as `float64 [N, D]`.")
    declared: Any = Field(description="The type as `problem.toml` writes it.")
    required: bool = Field(description="Whether an input must give it.")
    default: Any = Field(description="Its default, or null if it has none.")

    @classmethod
    def of(cls, argument: Argument) -> Self:
        return cls(
            name=argument.name,
            type=str(argument.type),
            declared=written_type(argument.type),
            required=not (argument.has_default or argument.is_drawn),
            default=to_json(argument.default),
        )


class Example(BaseModel):
    """A case that the statement shows. Its values are written as in `cases.json`."""

    name: str
    input: dict[str, Any]
    expected: Any
    text: str = Field(description="Its input as text, for the field `input` of a submission.")


class ProblemDetail(ProblemSummary):
    """All that a learner may see of a problem."""

    functions: list[str] = Field(description="What a submission must define.")
    statement: str = Field(
        description="Markdown, with LaTeX between dollar signs. Its rules end it."
    )
    forbid: Forbid = Field(description="Those rules as data.")
    arguments: list[ArgumentDetail]
    result: str = Field(description="The type of what is compared, in words.")
    examples: list[Example]
    takes_input: bool = Field(description="Whether a submission may have an `input`.")
    starter: str
    hints: list[str]
    cpu_seconds: float = Field(description="The limit for a whole submission.")
    memory_mib: int

    @classmethod
    def with_limit(cls, problem: Problem, time_limit: float | None) -> Self:
        """Describe a problem. `time_limit`, in CPU seconds, replaces its own limit if given."""
        examples = [
            Example(
                name=case.name,
                input=to_json(case.input),
                expected=to_json(case.expected),
                text=own_input.as_toml(to_json(case.input)),
            )
            for case in load_cases(problem)
            if case.group == EXAMPLES
        ]
        return cls(
            **dict(ProblemSummary.of(problem)),
            arguments=list(map(ArgumentDetail.of, problem.arguments)),
            result=str(problem.result),
            examples=examples,
            takes_input=not own_input.unavailable(problem),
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
