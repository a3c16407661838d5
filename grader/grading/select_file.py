"""Find which of a person's files answers a problem. A child looks into them; none runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from grader.grading.name_matching import Uses
from grader.loader import requests
from grader.loader.layout import plain_name
from grader.loader.requests import Contents
from grader.model.errors import PackError
from grader.model.report import Report, Verdict
from grader.model.submission import File, Submission
from grader.pack.problem import Limits, Problem
from grader.runner.errors import Stopped
from grader.runner.session import Session

MOST_TRIED = 3  # files for one problem
_MOST_NAMED = 3  # in a message
_MOST_STRANGERS = 20  # files of unknown names, that may be modules renamed
_SEARCH_SECONDS = 10  # of CPU, to parse the files that mention a wanted name

Stubs = set[tuple[str, str]]  # each a name, and the fingerprint that it was handed out with
_stubs: WeakKeyDictionary[Problem, Stubs] = WeakKeyDictionary()
# One person's files are searched for each problem in turn, and most answer few of them.
_may_bind: WeakKeyDictionary[File, frozenset[str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class FileSelection:
    paths: Sequence[str]  # equally likely answers
    is_untouched: bool = False  # they hold only the stub that was handed out
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # as `Submission` has them


class FileSurvey:
    """What each file defines, of the `wanted` names. Its steps raise `Stopped`."""

    def __init__(
        self, session: Session, submission: Submission, wanted: Sequence[str], limits: Limits
    ) -> None:
        self._session = session
        self._submission = submission
        self._wanted = wanted
        self._limits = limits
        self._seconds = 0.0
        self._known: dict[str, Contents] = {}
        paths = submission.code if submission.answer is None else [submission.answer]
        self._paths = sorted(paths, key=lambda path: (not path.endswith(".py"), path.count("/")))
        if not self._paths:
            raise Stopped(Verdict.CE, _no_code(submission, wanted))

    def answered(
        self, problems_with: Callable[[str], Iterator[Problem]], importable: set[str]
    ) -> Uses:
        """The names that some file defines, without those left as stubs unless all are.

        If there are none, those of `importable` that some file imports.
        """
        found = {pair for path in self._paths for pair in self._contents(path).defined.items()}
        stubs: Stubs = set()
        for name in {name for name, _ in found}:
            for problem in problems_with(name):
                with suppress(PackError):
                    stubs |= self._stubs_of(problem)
        every = [self._contents(path) for path in self._paths]
        borrowed = {name for each in every for name in each.borrowed} & importable
        names = {name for name, _ in found - stubs or found} or borrowed
        return {n: [used for each in every for used in each.uses.get(n, ())] for n in names}

    def choose(self, problem: Problem) -> FileSelection:
        """The file where the answer lives goes before one of its name, and that before any."""
        place, stubs = problem.place, self._stubs_of(problem)
        in_place = [path for path in self._paths if f"/{path}".endswith(f"/{place}")]
        namesakes = [p for p in self._paths if place and plain_name(p) == plain_name(place)]

        def written(path: str) -> int:
            contents = self._contents(path)
            names = {name for name, _ in contents.defined.items() - stubs}
            names |= set(contents.borrowed if path in in_place else ())
            return len(names.intersection(problem.functions))

        for paths in (in_place, namesakes, self._paths):
            if most := max(map(written, paths), default=0):
                return FileSelection([path for path in paths if written(path) == most])
        for path in (*in_place, *namesakes, *self._paths):
            if self._contents(path).defined.keys() & problem.functions:
                return FileSelection([path], is_untouched=True)
        if paths := [
            p for p in self._paths if {*self._contents(p).borrowed} & {*problem.functions}
        ]:
            return FileSelection(paths)
        # Grading the likeliest file will say what it lacks.
        given = set(map(plain_name, problem.skeleton.files if problem.skeleton else ()))
        unknown = [path for path in self.only_file if plain_name(path) not in given]
        if paths := in_place or namesakes or unknown:
            return FileSelection(paths[:1])
        where = f", in {place}" if place else ""
        names = " and ".join(problem.functions)
        raise Stopped(Verdict.CE, f"No file defines {names}. The problem wants that{where}.")

    def stand_ins(self, others: Sequence[Problem], answer: str) -> dict[str, str]:
        """The files that answer the assignment's other problems under names of their own."""
        given = {plain_name(p) for each in others[:1] if each.skeleton for p in each.skeleton.files}
        wanted = [name for each in others for name in each.functions]
        strangers = [
            path
            for path in self._submission.code
            if others and path.endswith(".py") and path != answer and plain_name(path) not in given
        ]
        defined = {
            p: self._look_into(p, wanted).defined.keys() for p in strangers[:_MOST_STRANGERS]
        }
        found = {}
        for each in others:
            paths = [path for path in defined if defined[path] >= set(each.functions)]
            if each.place and len(paths) == 1:
                found[each.place] = paths[0]
        return found

    @property
    def only_file(self) -> list[str]:
        return self._paths if len(self._paths) == 1 else []

    def _contents(self, path: str) -> Contents:
        if path not in self._known:
            self._known[path] = self._look_into(path)
        return self._known[path]

    def _look_into(self, path: str, wanted: Sequence[str] = ()) -> Contents:
        file, wanted = self._submission.files[path], wanted or self._wanted
        if file in _may_bind and _may_bind[file].isdisjoint(wanted):
            return Contents({}, [])
        if self._seconds > _SEARCH_SECONDS:
            cause = "So much code mentions the answer's name that it cannot all be searched."
            raise Stopped(Verdict.CE, f"{cause} Leave out what the problem does not need.")
        try:
            contents = requests.survey(self._session, file, wanted, self._limits)
            if contents.may_bind is not None:
                _may_bind[file] = frozenset(contents.may_bind)
            return contents
        except Stopped:  # it may be the answer, and reading it will say what is wrong
            self._seconds += self._session.connection.used.cpu_seconds
            self._session.replace_child()
            return Contents({}, [])
        finally:
            self._seconds += self._session.connection.used.cpu_seconds

    def _stubs_of(self, problem: Problem) -> Stubs:
        if problem not in _stubs:
            skeleton = problem.skeleton.files if problem.skeleton else {}
            given: list[File] = [skeleton[path] for path in Submission(skeleton).code]
            given += [problem.starter.as_file()] if problem.starter.exists() else []
            surveys = (
                requests.survey(self._session, file, problem.functions, Limits()) for file in given
            )
            _stubs[problem] = {pair for each in surveys for pair in each.defined.items()}
        return _stubs[problem]


def _no_code(submission: Submission, wanted: Sequence[str]) -> str:
    names = [file.name for file in submission.files.values()]
    only = f", only {', '.join(names[:_MOST_NAMED])}" if names else ""
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    what = f" that defines {' and '.join(wanted)}" if len(wanted) <= _MOST_NAMED else ""
    advice = f"Hand in a .py or .ipynb file{what}. Of archives, only a .zip is opened."
    return f"There is no Python file or notebook to grade{only}{more}. {advice}"


def best_of(reports: Sequence[Report], names: Sequence[str]) -> Report:
    """The report that counts, where each of the files `names` could be the answer."""
    best = max(reports, key=_merit)
    if len(names) < 2:
        return best
    listed = ", ".join(names[:MOST_TRIED])
    note = (
        f"Several files hold an answer. The one that counts is {best.file}, the best of {listed}."
    )
    if len(names) > MOST_TRIED and best.verdict is not Verdict.AC:
        more = len(names) - MOST_TRIED
        note += f" {more} more, such as {names[-1]}, went untried. Hand in one answer alone."
    return replace(best, note=note)


def _merit(report: Report) -> tuple[float, ...]:
    """A file that the judge failed on may have been the right one, so it outranks a wrong one."""
    is_right, is_unknown = report.verdict is Verdict.AC, report.verdict is Verdict.JE
    return is_right, is_unknown, report.score, report.passed, report.total
