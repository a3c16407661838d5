"""A text file for each learner, all in one folder whatever their ids say."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from grader.formats import text
from grader.formats.escaping import inert
from grader.formats.fallback import or_bare
from grader.formats.parts import NOT_GRADED
from grader.frontends.batch.run import BatchResult
from grader.model.files import LONGEST_STEM, safe_stem, write_new
from grader.model.report import Report, Verdict

_PAGE = re.compile(r"(.+)\.[1-9]\d*\.txt")
_NO_VERDICT = "Not graded."


class Feedback:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._written: dict[str, Path] = {}  # by folded name
        # A late arrival changes the numbers of those after it, so a new page seldom has the name
        # of the one that it replaces.
        self._earlier: defaultdict[str, list[Path]] = defaultdict(list)
        for path in folder.iterdir():
            if (page := _PAGE.fullmatch(path.name)) and not path.is_dir():
                self._earlier[page[1]].append(path)

    def write(self, result: BatchResult) -> str:
        """Write the learner's view in place of any earlier run's, and give the file's name."""
        name = str(result.id)
        for old in self._earlier.pop(safe_stem(name), ()):
            self._remove(old)
        # The folder or zip that it lies in may have had nothing to grade last time.
        for slash in re.finditer("/", name[:LONGEST_STEM]):
            for old in self._earlier.get(safe_stem(name[: slash.start()]), ()):
                if old.is_file() and old.read_bytes().startswith(_NO_VERDICT.encode()):
                    self._remove(old)

        # The number sets apart ids that are equal, or that only a file system takes for equal.
        path = self._folder / f"{safe_stem(name)}.{result.number}.txt"
        page = _page(result.reports) if result.reports else f"{_NO_VERDICT} {inert(result.reason)}"
        path.unlink(missing_ok=True)  # it may be a link that leads elsewhere
        write_new(path, f"{page}\n")
        self._written[path.name.casefold()] = path
        return path.name

    def _remove(self, old: Path) -> None:
        twin = self._written.get(old.name.casefold())  # the same file, where case is ignored
        if not (twin and old.exists() and old.samefile(twin)):
            old.unlink(missing_ok=True)


@or_bare
def _page(reports: Sequence[Report]) -> str:
    page = text.render_all([report.for_learner() for report in reports]).plain
    is_fault = any(report.verdict is Verdict.JE for report in reports)
    return f"{NOT_GRADED}\n\n{page}" if is_fault else page
