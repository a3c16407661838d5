"""A text file for each learner, all in one folder whatever their ids say."""

import re
from pathlib import Path

from grader.batch.run import Result
from grader.formats import text
from grader.formats.parts import NOT_GRADED
from grader.formats.terminal import inert
from grader.report import Verdict

_UNFIT = re.compile(r"[^\w.@-]+")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # on Windows
_LONGEST_NAME = 200  # bytes


class Feedback:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder

    def write(self, result: Result) -> str:
        """Write the learner's view, and give the file's name."""
        path = self._folder / _name(result)
        path.unlink(missing_ok=True)  # an earlier run's, or a link that leads elsewhere
        with path.open("x", encoding="utf-8") as file:
            file.write(f"{_page(result)}\n")
        return path.name


def _name(result: Result) -> str:
    """The number sets apart ids that are equal, or that only a file system takes for equal."""
    stem = _UNFIT.sub("_", str(result.id)).strip("._-@") or "submission"
    stem = stem.encode()[:_LONGEST_NAME].decode(errors="ignore")
    return f"{'_' if _DEVICE.match(stem) else ''}{stem}.{result.number}.txt"


def _page(result: Result) -> str:
    if not result.reports:
        return f"Not graded. {inert(result.reason)}"
    page = text.render_all([report.for_learner() for report in result.reports]).plain
    is_fault = any(report.verdict is Verdict.JE for report in result.reports)
    return f"{NOT_GRADED}\n\n{page}" if is_fault else page
