"""Whatever a learner returns is shown as it is, and no fault in showing it costs the verdict."""

import ast
import json
import math
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import WRONG, sgns

from grader.formats import gradescope, html, junit, prairielearn, text
from grader.formats.fallback import NOT_SHOWN
from grader.formats.values import written
from grader.frontends.batch import rows
from grader.frontends.batch.feedback import Feedback
from grader.frontends.batch.run import BatchResult
from grader.grading.marking import MOST_SHOWN
from grader.model import schemas
from grader.model.values import Array, Opaque, to_json
from grader.runner.calls import Returned

WORDS = st.sampled_from(["inf", "-inf", "nan", "<b>", "<3 items>", "", "\x1b[2J"]) | st.text(
    max_size=3
)
KEYS = st.sampled_from(["shape", "omitted", "literal", "W_in", "W_out"])
LOOKALIKES = st.sampled_from(
    [{"shape": [2]}, {"shape": [], "omitted": True}, {"omitted": "x"}, {"literal": "inf"}]
)
PLAIN = st.none() | st.booleans() | st.integers(-1, 1 << 70) | WORDS | LOOKALIKES
SHAPES = st.sampled_from([(), (0,), (0, 2), (3, 1), (2, 2, 2), (500,)])
ARRAYS = st.builds(
    lambda shape, fill: Array("tensor", "float64", shape, np.full(shape, fill)), SHAPES, st.floats()
)
OURS = ARRAYS | st.floats() | st.builds(Opaque, WORDS) | st.just([0] * 500)


def nested(leaves):
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
        max_leaves=8,
    )


def in_every_form(report):
    """Each form's text, once it is known to carry the verdict."""
    result = BatchResult(1, "ann", [report])
    forms = {
        "text": text.render_all([report]).plain,
        "examples": text.render_all([report], every_case=True).plain,
        "html": html.render(report),
        "every case": html.render(report, every_case=True),
        "junit": junit.render([report]),
        "gradescope": gradescope.render([report]),
        "prairielearn": prairielearn.render([report]),
    }
    assert all("Wrong answer" in page for page in forms.values())
    assert int(ElementTree.fromstring(forms["junit"].encode()).get("failures")) > 0
    assert json.loads(forms["gradescope"])["score"] == pytest.approx(report.score * report.points)
    assert json.loads(forms["prairielearn"])["score"] == pytest.approx(report.score)
    forms["row"] = rows.render(result, None, rows.json_line, full=True)
    row = json.loads(forms["row"])
    assert (row["verdict"], row["score"]) == ("WA", pytest.approx(report.score, abs=1e-6))
    assert schemas.violation("report", row["report"]) is None
    return forms


@pytest.fixture(scope="module")
def wrong(judge):
    return judge.grade(WRONG).for_learner()


@given(nested(PLAIN))
@example([{"shape": 1}])
@example({"literal": {"literal": {"shape": [1]}}})
@settings(max_examples=300)
def test_plain_data_reads_back_as_itself(value):
    reported = json.loads(json.dumps(to_json(value, MOST_SHOWN)))
    assert ast.literal_eval(written(reported)) == value


def test_our_notation_is_still_read():
    large = Array("tensor", "float64", (30, 30), np.zeros((30, 30)))
    assert to_json(large, MOST_SHOWN) == {"shape": [30, 30], "omitted": True}
    value = [large, -math.inf, Opaque("a set"), Array("tensor", "bool", (0,), np.zeros(0, bool))]
    assert written(to_json(value, 400)) == "[<shape (30, 30)>, -inf, <a set>, <empty, shape (0,)>]"


@pytest.mark.parametrize("slug", ["sgns-step", "skipgram-pairs"])
@given(data=st.data())
@settings(max_examples=60)
def test_any_result_is_shown_in_full_in_every_form(judge, wrong, slug, data):
    prepared = judge.suite(slug, examples=True).cases[0]

    def with_a_part_replaced(value):
        if isinstance(value, dict | list | tuple) and value and data.draw(st.integers(0, 3)):
            parts = dict(value) if isinstance(value, dict) else list(value)
            key = data.draw(
                st.sampled_from(list(parts if isinstance(value, dict) else range(len(parts))))
            )
            parts[key] = with_a_part_replaced(parts[key])
            return type(value)(parts)
        return data.draw(nested(PLAIN | OURS))

    with np.errstate(all="ignore"):
        mark = prepared.mark(Returned(with_a_part_replaced(prepared.case.expected)))
        evidence = prepared.evidence(mark, "")
    case = replace(wrong.smallest_failure(), message=mark.message, evidence=evidence)
    forms = in_every_form(replace(wrong, cases=(case,)))
    assert not [form for form, page in forms.items() if "The verdict stands" in page]


def test_a_dict_with_a_shape_key_is_shown_as_it_was_returned(judge):
    returned = "[{'shape': 1}, {'shape': [2]}, 'inf', '<x>']"
    forms = in_every_form(judge.grade(sgns(f"return {returned}"), examples=True).for_learner())
    assert returned in forms["text"]


def test_a_fault_in_showing_leaves_the_bare_verdict(wrong, tmp_path, caplog):
    case = wrong.smallest_failure()
    spoilt = replace(wrong, cases=(replace(case, evidence=replace(case.evidence, answered="{")),))
    forms = in_every_form(spoilt)
    assert all("The verdict stands" in page for page in forms.values())
    # Gradescope's summary and its tests are guarded apart.
    assert len(caplog.records) == len(forms) + 1 and "JSONDecodeError" in caplog.text

    page = (tmp_path / Feedback(tmp_path).write(BatchResult(1, "ann", [spoilt, wrong]))).read_text()
    assert page.count(NOT_SHOWN) == 1 and "Mistake: repeats-overwritten" in page
