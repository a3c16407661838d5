"""Find the problem that a submission answers, and the file that answers it."""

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
    """slug: the problem, if the caller has named it. Each step raises `Stopped`."""

    def __init__(self, pack: Pack, slug: str | None) -> None:
        self._pack = pack
        self._listings = [pack.listing(slug)] if slug else pack.listings
        self._wanted = list(dict.fromkeys(n for each in self._listings for n in each.functions))
        # A file that imports a name such as `softmax` means to use it, not to hand it in.
        rare = (each for each in self._listings if not each.is_common_helper)
        self._importable = {name for each in rare for name in each.functions}
        if not self._listings:
            raise PackError("problem", "holds no problem")

    def choose(self, session: Session, submission: Submission, limits: Limits) -> FileSelection:
        if submission.refusal:
            raise Stopped(Verdict.CE, submission.refusal)
        if submission.is_lone:
            return FileSelection(list(submission.files))
        survey = FileSurvey(session, submission, self._wanted, limits)
        if len(self._listings) > 1:
            found = self._one_of(survey.answered(self._problems_with, self._importable))
            if not found and not survey.only_file:
                cause = "No file defines what any problem asks for. Name one with --problem."
                raise Stopped(Verdict.CE, cause)
            if not found:
                return FileSelection(survey.only_file)
            self._listings = [found]
        problem = self._pack.problem(self._listings[0].slug)
        choice = survey.choose(problem)
        others = [each for each in self._pack.assignment(problem) if each.place != problem.place]
        return replace(choice, stand_ins=survey.stand_ins(others, choice.paths[0]))

    def read(self, session: Session, submission: Submission, limits: Limits) -> Outline:
        file = submission.files[submission.answer or ""]
        return requests.parse(session, file, limits, self._wanted)

    @property
    def known(self) -> Problem | None:
        """The problem, if there is only one that it can be."""
        return self._pack.problem(self._listings[0].slug) if len(self._listings) == 1 else None

    def problem_of(self, outline: Outline) -> Problem:
        bound = {*outline.defined, *outline.borrowed}
        offered = {*outline.defined, *self._importable.intersection(outline.borrowed)}
        found = self._one_of(outline.defined) or self._one_of(dict.fromkeys(offered, ()))
        if found and (doubt := name_matching.explain_misspelt(found, self._listings, outline.seen)):
            raise Stopped(Verdict.CE, doubt)
        if not found:
            for each in self._listings:
                if not each.functions:
                    self._pack.problem(each.slug)  # raises: the file may answer this faulty one
        listing = found or (self._listings[0] if len(self._listings) == 1 else None)
        wanted = self._wanted
        if listing:
            wanted = [n for n in listing.functions if n not in bound and n not in outline.mentioned]
            if not wanted:
                return self._pack.problem(listing.slug)
        others = [name for name in outline.seen if name not in outline.defined]
        raise Stopped(
            Verdict.CE, name_matching.explain_missing(wanted, others, needs_all=bool(listing))
        )

    def _one_of(self, defined: name_matching.Uses) -> Listing | None:
        found = name_matching.candidates(self._listings, defined)
        if len(found) > 1:
            raise Stopped(Verdict.CE, name_matching.explain_several(found))
        return found[0] if found else None

    def _problems_with(self, name: str) -> Iterator[Problem]:
        for listing in self._listings:
            if name in listing.functions:
                with suppress(PackError):
                    yield self._pack.problem(listing.slug)
