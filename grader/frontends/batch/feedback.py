"""Write a text file of feedback for each item of a batch, into the folder given as `--feedback`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from grader.formats import text
from grader.formats.escaping import escape_controls
from grader.formats.fallback import with_fallback
from grader.formats.parts import NOT_GRADED
from grader.frontends.batch.run import BatchResult
from grader.model.files import LONGEST_STEM, safe_stem, write_new
from grader.model.report import Report, Verdict

_PAGE = re.compile(r"(.+)\.[1-9]\d*\.txt")  # a feedback file's name. Group 1 is its stem
_NO_VERDICT = "Not graded."


class Feedback:
    """A folder of feedback files, each named `STEM.NUMBER.txt`.

    The stem is the item's id, made safe as a file name, so no id can lead outside the folder. The
    number is the item's position in the batch.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._written: dict[str, Path] = {}  # this run's files, by case-folded name
        # The files of earlier runs, by stem. Adding an item to the batch changes the numbers of
        # those after it, so an old file cannot be found by its full name.
        self._earlier: defaultdict[str, list[Path]] = defaultdict(list)
        for path in folder.iterdir():
            if (page := _PAGE.fullmatch(path.name)) and not path.is_dir():
                self._earlier[page[1]].append(path)

    def write(self, result: BatchResult) -> str:
        """Write the learner's view in place of any earlier run's, and return the file's name."""
        name = str(result.id)
        for old in self._earlier.pop(safe_stem(name), ()):
            self._remove(old)
        # If the item's folder or zip had nothing to grade in an earlier run, it got a "Not graded"
        # file of its own, which is out of date.
        for slash in re.finditer("/", name[:LONGEST_STEM]):
            for old in self._earlier.get(safe_stem(name[: slash.start()]), ()):
                if old.is_file() and old.read_bytes().startswith(_NO_VERDICT.encode()):
                    self._remove(old)

        # The number keeps names distinct if two ids are equal, or differ only in case.
        path = self._folder / f"{safe_stem(name)}.{result.number}.txt"
        page = (
            _page(result.reports)
            if result.reports
            else f"{_NO_VERDICT} {escape_controls(result.reason)}"
        )
        path.unlink(missing_ok=True)  # It may be a link, which must not be written through.
        write_new(path, f"{page}\n")
        self._written[path.name.casefold()] = path
        return path.name

    def _remove(self, old: Path) -> None:
        """Delete a file of an earlier run, unless this run has just written to the same file."""
        # On a file system that ignores case, two different names can be the same file.
        written = self._written.get(old.name.casefold())
        if not (written and old.exists() and old.samefile(written)):
            old.unlink(missing_ok=True)


@with_fallback
def _page(reports: Sequence[Report]) -> str:
    """Return the text of a feedback file, which holds only what a learner may see."""
    page = text.render_all([report.for_learner() for report in reports]).plain
    has_judge_error = any(report.verdict is Verdict.JE for report in reports)
    return f"{NOT_GRADED}\n\n{page}" if has_judge_error else page
