"""Results that are copied from the shown cases earn nothing, and honest code loses nothing."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support import RIGHT, WRONG

from grader.frontends.export.schedule import _on_shown_cases
from grader.grading import twins
from grader.model.submission import Submission
from grader.model.values import to_json
from grader.pack import Pack
from grader.pack.mistakes import wrong_solutions
from grader.runner.calls import Draws, Returned

TABLE = """
import json, torch
TABLE = json.loads({table!r})
{fallback}
honest = globals().get("sgns_sgd_step")
def sgns_sgd_step(*arguments):
    given = [each.tolist() if torch.is_tensor(each) else each for each in arguments]
    found = {lookup}
    if not found:
        {otherwise}
    return {{key: torch.tensor(each, dtype=torch.float64) for key, each in found[0].items()}}
"""
EXACT = "[result for inputs, result in TABLE if inputs == given]"
ROUNDED = """[r for i, r in TABLE if i[2:] == given[2:] and len(i[0]) == len(given[0]) and
        abs(i[0][0][0] - given[0][0][0]) <= 0.1 * abs(i[0][0][0])]"""


def table(judge, lookup=EXACT, otherwise="return None", fallback=""):
    shown = [each.case for each in judge.suite("sgns-step").cases if not each.hidden]
    rows = [[list(to_json(case.input).values()), to_json(case.expected)] for case in shown]
    return TABLE.format(
        table=json.dumps(rows), lookup=lookup, otherwise=otherwise, fallback=fallback
    )


@pytest.mark.parametrize(
    "options",
    [{}, {"lookup": ROUNDED}, {"otherwise": "__import__('os')._exit(0)"}],
    ids=["exact", "rounded", "crashing"],
)
def test_a_table_earns_nothing(judge, options):
    source = table(judge, **options)
    assert judge.grade_on(judge.suite("sgns-step"), source).score > 0.3
    report = judge.grade(source, locate=True)
    assert report.score < 0.1 and report.verdict != "AC" and not report.detail
    assert twins.REFUTED in {case.message for case in report.for_learner().cases}


def test_a_table_does_not_pass_the_shown_cases_on_gradescope(judge):
    suite = judge.suite("sgns-step")
    assert _on_shown_cases(judge, suite, Submission.of(table(judge))).score < 0.1
    assert _on_shown_cases(judge, suite, Submission.of(RIGHT)).score == 1


def test_a_table_adds_nothing_to_code_with_a_mistake(judge):
    patched = table(judge, otherwise="return honest(*arguments)", fallback=WRONG)
    honest = judge.grade(WRONG).score
    assert honest == judge.grade_on(judge.suite("sgns-step"), WRONG).score
    assert judge.grade_on(judge.suite("sgns-step"), patched).score > honest + 0.2
    assert judge.grade(patched).score == honest


def memorised(suite, prepared, index):
    """The verdict on a case for code that always returns the result of the suite's case `index`."""
    outcome = Returned(suite.cases[index].case.expected)
    if suite.problem.random:
        calls = suite.problem.groups[prepared.case.group].draws
        outcome = replace(outcome, draws=Draws([outcome], [0] * calls))
    with np.errstate(all="ignore"):
        return prepared.mark(outcome)


def score_of_a_table(suite, seed):
    shown = {index: each for index, each in enumerate(suite.cases) if not each.hidden}
    verdicts = [memorised(suite, each, index) for index, each in shown.items()]
    lost = {each.case.group for index, each in shown.items() if verdicts[index].failed}
    passed = {index for index, each in shown.items() if each.case.group not in lost}
    due = [twin for twin in twins.Twins.of(suite, seed) if twin.index in passed]
    marks = [memorised(suite, twin.prepared, twin.index) for twin in due]
    lost |= {shown[index].case.group for index in twins.refuted(due, marks, verdicts, passed)}
    kept = {each.case.group for each in shown.values()} - lost
    return sum(suite.problem.groups[name].weight for name in kept) / suite.weight


@pytest.mark.pack
@pytest.mark.parametrize("slug", Pack().slugs)
def test_on_every_problem_a_table_fails_and_a_mistake_costs_no_more(judge, slug):
    suite = judge.suite(slug)
    assert score_of_a_table(suite, judge.seed) < 0.1
    for form in list(wrong_solutions(suite.problem))[::4]:
        report = judge.grade_on(suite, form.text, diagnose=False, is_scored=True)
        assert twins.REFUTED not in {case.message for case in report.cases}, form.name
