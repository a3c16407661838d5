"""Find the problem that a submission answers, and the file that answers it."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from grader.grading import name_matching
from grader.grading.select_file import FileSelection, FileSurvey
from grader.loader import requests
from grader.loader.requests import Outline
from grader.model.errors import PackError
from grader.model.report import Verdict
from grader.model.submission import Submission
from grader.pack import Pack
from grader.pack.listing import Listing
from grader.pack.problem import Limits, Problem
from grader.runner.errors import Stopped
from grader.runner.session import Session


class ProblemDetector:
    """Works out which problem and which file to grade, for one submission.

    Call `choose`, `read` and `problem_of`, in that order. Each raises `Stopped` if the submission
    cannot be graded, with a message for the learner.

    slug: the problem, if the caller has named it. Otherwise it may be any in the pack.
    """

    def __init__(self, pack: Pack, slug: str | None) -> None:
        self._pack = pack
        self._listings = [pack.listing(slug)] if slug else pack.listings
        names = (name for listing in self._listings for name in listing.functions)
        self._wanted = list(dict.fromkeys(names))
        # A file that imports a name such as `softmax` means to use it, not to hand it in.
        # Any other problem's name counts as an answer even if it is only imported.
        distinctive = (each for each in self._listings if not each.is_common_helper)
        self._importable = {name for each in distinctive for name in each.functions}
        self._answered: list[Listing] = []  # all the problems whose names the files define
        if not self._listings:
            raise PackError("problem", "holds no problem")

    def choose(self, session: Session, submission: Submission, limits: Limits) -> FileSelection:
        """Return the files that could be the answer.

        For a folder or a zip this usually settles the problem too, since the choice depends on it.
        """
        if submission.refusal:
            raise Stopped(Verdict.CE, submission.refusal)
        if submission.is_lone:
            return FileSelection(list(submission.files))
        survey = FileSurvey(session, submission, self._wanted, limits)
        if len(self._listings) > 1:
            found = self._single_candidate(survey.answered(self._problems_with, self._importable))
            if not found and not survey.only_file:
                cause = "No file defines what any problem asks for. Name one with --problem."
                raise Stopped(Verdict.CE, cause)
            if not found:
                return FileSelection(survey.only_file)
            self._listings = [found]
        problem = self._pack.problem(self._listings[0].slug)
        choice = survey.choose(problem)
        others = [each for each in self._pack.assignment(problem) if each.place != problem.place]
        return replace(choice, renamed_modules=survey.renamed_modules(others, choice.paths[0]))

    def read(self, session: Session, submission: Submission, limits: Limits) -> Outline:
        """Have the child parse the chosen file, and return what it defines."""
        file = submission.files[submission.answer or ""]
        return requests.parse(session, file, limits, self._wanted)

    @property
    def known(self) -> Problem | None:
        """The problem, if there is only one that it can be."""
        return self._pack.problem(self._listings[0].slug) if len(self._listings) == 1 else None

    def problem_of(self, outline: Outline) -> Problem:
        """Return the problem that a parsed file answers. Raises `Stopped` if it lacks a name."""
        bound = {*outline.defined, *outline.borrowed}
        # Imported names are considered only if the file's own definitions answer no problem.
        with_imports = {*outline.defined, *self._importable.intersection(outline.borrowed)}
        found = self._single_candidate(outline.defined) or self._single_candidate(
            dict.fromkeys(with_imports, ())
        )
        if found and (doubt := name_matching.explain_misspelt(found, self._listings, outline.seen)):
            raise Stopped(Verdict.CE, doubt)
        if not found:
            # The file may answer a problem whose names cannot be read. That is the pack's fault and
            # not the learner's, so load such a problem to raise its `PackError`.
            for each in self._listings:
                if not each.functions:
                    self._pack.problem(each.slug)
        listing = found or (self._listings[0] if len(self._listings) == 1 else None)
        wanted = self._wanted
        if listing:
            # A name that is merely mentioned may yet be bound when the file runs.
            wanted = [n for n in listing.functions if n not in bound and n not in outline.mentioned]
            if not wanted:
                return self._pack.problem(listing.slug)
        others = [name for name in outline.seen if name not in outline.defined]
        answers = {name for each in self._pack.listings for name in each.functions}
        cause = name_matching.explain_missing(wanted, others, answers, needs_all=bool(listing))
        raise Stopped(Verdict.CE, cause)

    def note_on_others(self, problem: Problem) -> str:
        """Return a remark if earlier steps of the problem's track are answered too, or else ""."""
        others = [
            p.slug for p in self._answered if p.track == problem.track and p.slug != problem.slug
        ]
        if not problem.track or not others:
            return ""
        advice = f"To grade them all, add --track {shlex.quote(problem.track)}."
        return f"This also answers {', '.join(others)}. {advice}"

    def _single_candidate(self, defined: name_matching.Uses) -> Listing | None:
        """Return the problem that these names answer, if any. Raises `Stopped` for several."""
        found = name_matching.candidates(self._listings, defined)
        if len(self._listings) > 1:
            self._answered = [
                p for p in self._listings if defined.keys() >= set(p.functions) and p.functions
            ]
        if len(found) > 1:
            raise Stopped(Verdict.CE, name_matching.explain_several(found))
        return found[0] if found else None

    def _problems_with(self, name: str) -> Iterator[Problem]:
        """Yield each valid problem that asks for a function or class of this name."""
        for listing in self._listings:
            if name in listing.functions:
                with suppress(PackError):
                    yield self._pack.problem(listing.slug)
