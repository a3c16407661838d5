"""What one run of `grade class` is about, for the steps that write its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.frontends.course.download import Student
from grader.frontends.course.gradebook import Gradebook
from grader.frontends.course.marking import Task


@dataclass(frozen=True)
class Course:
    """The assignment, its students, and the options that say how to write the results."""

    title: str
    tasks: Sequence[Task]
    manual: Mapping[str, float]  # each manual mark's maximum, by name
    students: Sequence[Student]
    output: Path
    command: str  # the command line that repeats the run
    gradebook: Gradebook | None
    is_scaled: bool  # whether to scale the totals to the gradebook's own maximum
    is_first_run: bool  # whether the output folder had no record

    @property
    def out_of(self) -> float:
        """The assignment's maximum points."""
        return sum(task.points for task in self.tasks) + sum(self.manual.values())
