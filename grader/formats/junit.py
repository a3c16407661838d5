"""Write reports as JUnit XML: a suite for each problem, and a test for each group."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.formats import text
from grader.formats.escaping import escape_controls, one_line
from grader.formats.fallback import with_fallback
from grader.formats.parts import NOT_GRADED, Part, parts
from grader.model.report import Report, Verdict

# The attributes that hold a count, and the tag that each one counts.
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


@with_fallback
def render(reports: Sequence[Report]) -> str:
    root = Element("testsuites", name="tensorgrade")
    root.extend([_suite(report) for report in reports])
    for element in (root, *root):
        for count, tag in _COUNTS.items():
            element.set(count, str(len(element.findall(f".//{tag}"))))
    indent(root)
    # The output is pure ASCII, so that it is valid whatever encoding the console has.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}'


def _suite(report: Report) -> Element:
    name = one_line(report.problem or "submission")
    suite = Element("testsuite", name=name, time=f"{report.cpu_seconds:.3f}")
    for part in parts(report):
        time = f"{report.cpu_seconds * part.share:.3f}"
        test = SubElement(suite, "testcase", classname=name, name=one_line(part.name), time=time)
        _add_outcome(test, part, report)
    SubElement(suite, "system-out").text = text.render(report).plain
    return suite


def _add_outcome(test: Element, part: Part, report: Report) -> None:
    """Mark a test as skipped, in error or failed. A test that passed needs no mark."""
    if part.verdict is None:
        SubElement(test, "skipped", message=part.text)
    elif part.verdict is Verdict.JE:
        SubElement(test, "error", type="JE", message=NOT_GRADED).text = part.text
    elif part.verdict is not Verdict.AC:
        # Some viewers show only a failure's message, and GitLab only its text.
        message = part.verdict.words + (f". {report.diagnosis.message}" if report.diagnosis else "")
        failure = SubElement(test, "failure", type=part.verdict.value, message=one_line(message))
        mistakes = "".join(f"Mistake: {each.id}\n{each.message}\n\n" for each in report.diagnoses)
        failure.text = escape_controls(mistakes) + part.text
