"""What an export tells its autograder. It is a file, as any user can read a command line."""

from dataclasses import dataclass

FILE = "settings.json"
_OURS_MIB = 448  # the judge, the fork servers and Gradescope's harness, with some to spare


@dataclass(frozen=True)
class Settings:
    problems: list[str]
    seed: int
    memory_limit: int
    time_limit: float | None
    timeout: float  # Gradescope's, in seconds
    withhold: str | None = None  # Gradescope's visibility for the hidden groups


def room_for_submission(container_mb: int) -> int:
    """In MiB. A hog must meet our limit, and get its MLE, before the container's ends the run."""
    return container_mb - _OURS_MIB
