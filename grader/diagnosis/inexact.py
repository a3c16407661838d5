"""Names a listed mistake when no form fits the submission as it stands.

That happens if the mistake is made with another constant, or comes with others that no pair covers.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from grader.diagnosis import matching
from grader.diagnosis.runs import Verdicts
from grader.grading.marking import CaseVerdict, PreparedCase
from grader.mutation.quoted import edited
from grader.pack.mistakes import WrongSolution

# A guard or a cap, such as 1e-8 or 1e9, and the others that people choose in its place.
_POWER_OF_TEN = re.compile(r"(?<![\w.])1e(-?)\d+\b")
_EXPONENTS = {"-": (*range(2, 17), 20, 30), "": (*range(2, 11), 12, 20, 30)}
# On how many cases a form must give the very wrong numbers that the submission does. On one, two
# mistakes may well agree, as when both leave a value unchanged.
_LEAST_AGREEING = 2


def with_other_constants(form: WrongSolution) -> Iterator[WrongSolution]:
    """Yield the form with each other power of ten in place of those that its edits bring in."""
    new = (each.text for each in form.edits if not _POWER_OF_TEN.search(each.before))
    if found := _POWER_OF_TEN.search(" ".join(new)):
        for exponent in _EXPONENTS[found[1]]:
            constant = f"1e{found[1]}{exponent}"
            edits = tuple(
                each._replace(text=re.sub(rf"\b{found[0]}\b", constant, each.text))
                for each in form.edits
            )
            yield replace(form, edits=edits, text=edited(edits[0].source, edits))


def among_others(
    cases: Sequence[PreparedCase],
    verdicts: Sequence[CaseVerdict],
    forms: Mapping[WrongSolution, Verdicts],
) -> list[WrongSolution]:
    """Return a form of each mistake that shows through the submission's others, the clearest first.

    A form shows through if the submission fails wherever it does, and on some cases gives the same
    wrong numbers. A mistake is left out if another explains all of those cases too.

    forms: each form's verdicts on the same few cases.
    """
    evidence: defaultdict[str, dict[WrongSolution, set[object]]] = defaultdict(dict)
    for form, found in forms.items():
        if all(verdicts[index].failed for index, marked in found.items() if marked.failed):
            shared = {
                (index, output)
                for index, marked in found.items()
                for output in _same_wrong_outputs(cases[index], verdicts[index], marked)
            }
            if len({index for index, _ in shared}) >= _LEAST_AGREEING:
                evidence[form.mistake][form] = set(shared)
    best = dict(max(own.items(), key=lambda item: len(item[1])) for own in evidence.values())
    distinct = [
        form
        for form, shared in best.items()
        if not any(shared <= others for other, others in best.items() if other is not form)
    ]
    distinct.sort(key=lambda form: -len(best[form]))
    # A second mistake needs evidence that the first does not explain.
    return [f for f in distinct if f is distinct[0] or best[f].isdisjoint(best[distinct[0]])]


def _same_wrong_outputs(
    case: PreparedCase, ours: CaseVerdict, theirs: CaseVerdict
) -> Iterator[int]:
    """Yield the index of each output in which both programs have the same wrong numbers.

    Zeros, NaN and infinities do not count, as too many mistakes lead to them.
    """
    if ours.outputs is None or theirs.outputs is None:
        return
    rows = zip(case.expectation.outputs, ours.outputs, theirs.outputs, strict=False)
    for index, (output, one, other) in enumerate(rows):
        if output.tolerance and output.largest_error(one) > 1 and output.largest_error(other) > 1:
            is_telling = np.isfinite(one).all() and np.any(one)
            if is_telling and np.all(matching.close(one, other, output.tolerance)):
                yield index
