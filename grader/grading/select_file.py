"""Find which of a person's files answers a problem. A child parses them, but runs none.

A *stub* is a definition that is still just as the skeleton or the starter handed it out, and so is
no answer. A problem's *place* is the path at which it expects the answer, if it names a module.
docs/several-files.md gives the rules of the choice.
"""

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

# These bound the work that one submission can cause. Lower ones would miss more real answers.
MOST_TRIED = 3  # how many files are graded for one problem, if several could be the answer
_MOST_UNKNOWN_FILES = 20  # how many files are examined in case they are renamed modules
_SEARCH_SECONDS = 10  # CPU time for parsing the files that mention a wanted name
_MOST_NAMED = 3  # how many files or functions a message lists

Stubs = set[tuple[str, str]]  # each a name, and the fingerprint that it was handed out with
_stubs: WeakKeyDictionary[Problem, Stubs] = WeakKeyDictionary()
# The names that each file could bind. One person's files are searched for each problem in turn, and
# this saves sending a child the many files that cannot answer the current one.
_may_bind: WeakKeyDictionary[File, frozenset[str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class FileSelection:
    """The files that could answer a problem."""

    paths: Sequence[str]  # equally likely answers
    is_untouched: bool = False  # They hold only the stub that was handed out.
    renamed_modules: Mapping[str, str] = field(default_factory=dict)  # as in `Submission`


class FileSurvey:
    """Asks a child which of the `wanted` names each file defines, and chooses files from that.

    It raises `Stopped` if there is no file to grade, or if the search takes too long.
    """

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
        # Python files come before notebooks, and outer files before deeply nested ones.
        self._paths = sorted(paths, key=lambda path: (not path.endswith(".py"), path.count("/")))
        if not self._paths:
            raise Stopped(Verdict.CE, _explain_no_code(submission, wanted))

    def answered(
        self, problems_with: Callable[[str], Iterator[Problem]], importable: set[str]
    ) -> Uses:
        """Return the wanted names that the files define, each with the names that its code uses.

        Stubs are left out, unless there is nothing else. If no file defines any wanted name, return
        those of `importable` that some file imports.

        problems_with: yields the problems that ask for a name.
        """
        found = {pair for path in self._paths for pair in self._contents(path).defined.items()}
        stubs: Stubs = set()
        for name in {name for name, _ in found}:
            for problem in problems_with(name):
                with suppress(PackError):
                    stubs |= self._stubs_of(problem)
        every = [self._contents(path) for path in self._paths]
        borrowed = {name for each in every for name in each.borrowed} & importable
        names = {name for name, _ in (found - stubs) or found} or borrowed
        return {
            name: [used for each in every for used in each.uses.get(name, ())] for name in names
        }

    def choose(self, problem: Problem) -> FileSelection:
        """Return the files that are most likely to answer the problem.

        A file at the problem's place is preferred, then one of the same name, and then any other.
        Failing a real definition, a stub is chosen, and then a file that imports the answer.
        """
        place, stubs = problem.place, self._stubs_of(problem)
        in_place = [path for path in self._paths if f"/{path}".endswith(f"/{place}")]
        same_name = [p for p in self._paths if place and plain_name(p) == plain_name(place)]

        def count_answers(path: str) -> int:
            """Count the problem's names that the file answers. At the place, imports count too."""
            contents = self._contents(path)
            names = {name for name, _ in contents.defined.items() - stubs}
            names |= set(contents.borrowed if path in in_place else ())
            return len(names.intersection(problem.functions))

        for paths in (in_place, same_name, self._paths):
            if most := max(map(count_answers, paths), default=0):
                return FileSelection([path for path in paths if count_answers(path) == most])
        for path in (*in_place, *same_name, *self._paths):
            if self._contents(path).defined.keys() & problem.functions:
                return FileSelection([path], is_untouched=True)
        functions = set(problem.functions)
        importers = [p for p in self._paths if functions.intersection(self._contents(p).borrowed)]
        if importers:
            return FileSelection(importers)
        # Grading the likeliest file will say what it lacks.
        given = set(map(plain_name, problem.skeleton.files if problem.skeleton else ()))
        unknown = [path for path in self.only_file if plain_name(path) not in given]
        if paths := in_place or same_name or unknown:
            return FileSelection(paths[:1])
        where = f", in {place}" if place else ""
        names = " and ".join(problem.functions)
        raise Stopped(Verdict.CE, f"No file defines {names}. The problem wants that{where}.")

    def renamed_modules(self, others: Sequence[Problem], answer: str) -> dict[str, str]:
        """Find the skeleton's other modules that the student has renamed.

        Return each one's path in the submission, by its place in the skeleton. A file counts if it
        alone defines all that the module's problem asks for.

        others: the problems that share the skeleton, but lie in other modules.
        answer: the path of the file that is being graded.
        """
        skeleton = others[0].skeleton if others else None
        given = set(map(plain_name, skeleton.files if skeleton else ()))
        wanted = [name for each in others for name in each.functions]
        unknown_files = [
            path
            for path in self._submission.code
            if others and path.endswith(".py") and path != answer and plain_name(path) not in given
        ]
        defined = {
            p: self._look_into(p, wanted).defined.keys()
            for p in unknown_files[:_MOST_UNKNOWN_FILES]
        }
        found = {}
        for each in others:
            paths = [path for path in defined if defined[path] >= set(each.functions)]
            if each.place and len(paths) == 1:
                found[each.place] = paths[0]
        return found

    @property
    def only_file(self) -> list[str]:
        """A list of the one file of code, or an empty list if there are several."""
        return self._paths if len(self._paths) == 1 else []

    def _contents(self, path: str) -> Contents:
        if path not in self._known:
            self._known[path] = self._look_into(path)
        return self._known[path]

    def _look_into(self, path: str, wanted: Sequence[str] = ()) -> Contents:
        """Return what a file defines of these names, which default to the survey's own."""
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
        except Stopped:  # If this file is chosen anyway, parsing it will report what is wrong.
            self._seconds += self._session.connection.used.cpu_seconds
            self._session.replace_child()
            return Contents({}, [])
        finally:
            self._seconds += self._session.connection.used.cpu_seconds

    def _stubs_of(self, problem: Problem) -> Stubs:
        """Return the problem's definitions as its skeleton and its starter hand them out."""
        if problem not in _stubs:
            skeleton = problem.skeleton.files if problem.skeleton else {}
            given: list[File] = [skeleton[path] for path in Submission(skeleton).code]
            given += [problem.starter.as_file()] if problem.starter.exists() else []
            surveys = (
                requests.survey(self._session, file, problem.functions, Limits()) for file in given
            )
            _stubs[problem] = {pair for each in surveys for pair in each.defined.items()}
        return _stubs[problem]


def _explain_no_code(submission: Submission, wanted: Sequence[str]) -> str:
    names = [file.name for file in submission.files.values()]
    only = f", only {', '.join(names[:_MOST_NAMED])}" if names else ""
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    what = f" that defines {' and '.join(wanted)}" if len(wanted) <= _MOST_NAMED else ""
    advice = f"Hand in a .py or .ipynb file{what}. Of archives, only a .zip is opened."
    return f"There is no Python file or notebook to grade{only}{more}. {advice}"


def best_of(reports: Sequence[Report], submission: Submission, paths: Sequence[str]) -> Report:
    """Return the best report, with a note on the choice if there were several files.

    paths: all the files that could be the answer, whether or not they were graded.
    """
    best = max(reports, key=_rank)
    if len(paths) < 2:
        return best
    names = [submission.files[path].name for path in paths]
    listed = ", ".join(names[:MOST_TRIED])
    note = (
        f"Several files hold an answer. The one that counts is {best.file}, the best of {listed}."
    )
    if len(names) > MOST_TRIED and best.verdict is not Verdict.AC:
        more = len(names) - MOST_TRIED
        note += f" {more} more, such as {names[-1]}, went untried. Hand in one answer alone."
    return replace(best, note=note, rivals=tuple(paths)).with_note(best.note)


def _rank(report: Report) -> tuple[float, ...]:
    """Return a key that is larger for a better report.

    A file that the judge failed on may have been the right one, so it outranks a wrong one.
    """
    is_right, is_unknown = report.verdict is Verdict.AC, report.verdict is Verdict.JE
    return is_right, is_unknown, report.score, report.passed, report.total
