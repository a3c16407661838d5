"""Write a report for a terminal.

It aims to fit on one screen: what is wrong, the smallest example, and what to think about next.
"""

import textwrap
from collections.abc import Sequence
from itertools import islice

from rich.text import Text

from grader.formats import faulty_line
from grader.formats.escaping import escape_controls, one_line
from grader.formats.fallback import with_fallback
from grader.formats.values import MISSING, WrongCell, written, wrong_cells
from grader.grading.compare import tell_apart
from grader.model.report import CaseResult, Evidence, Location, Report, Skipped, Verdict
from grader.model.values import format_path

WIDTH = 100  # in columns. Text is wrapped to this even on a wider terminal.
_LEAST_WIDTH = 40  # in columns. With fewer, indented text would have hardly any space.

# Larger limits would show more, but could push the verdict off the screen.
_MOST_CELLS = 4  # wrong values of one case
_MOST_PRINTED_LINES = 5  # lines of what the code printed
_MOST_SKIPPED = 4  # statements that were skipped while loading
_MOST_PLACES = 4  # faulty lines whose code is shown
_LONGEST_VALUE = 260  # characters of an argument or a whole result
_LONGEST_CELL = 60  # characters of one value in the table of wrong ones

_RESULT_DIGITS = 6  # significant digits of a result. Inputs are shown in full.
_PRINTED_MARGIN = 10  # columns that a printed line leaves free, for its indent and its "| "
_STYLES = {Verdict.AC: "bold green", Verdict.JE: "bold magenta"}


def render(report: Report, width: int = WIDTH, *, every_case: bool = False) -> Text:
    """Return one report as styled text, wrapped to `width` columns.

    every_case: show each case with all that it printed, and not only the smallest failure. This
        suits a run of the examples.
    """
    page = _Page(width)
    page.lines.append(heading(report))
    if report.note:
        page.block(report.note, "yellow")
    for mistake in report.diagnoses:
        page.block(f"Mistake: {mistake.id}", "bold yellow")
        page.add(mistake.message)
    # The message of an error quotes its line already.
    if report.location and report.location.basis != "error":
        page.location(report.location)

    smallest = report.smallest_failure()
    if every_case and any(case.verdict for case in report.cases):
        page.printed(report.printed, "Printed while loading", indent=2, most=None)
        for case in report.cases:
            page.example(case)
    elif smallest and smallest.evidence:
        label = (
            "Smallest failing case" if report.verdict in (Verdict.WA, Verdict.RTE) else "On case"
        )
        page.block(f"{label}: {smallest.name}", "bold")
        page.failure(smallest, smallest.evidence)
        page.printed(smallest.evidence.printed, "It printed", indent=4)
    elif report.verdict is not Verdict.AC:
        page.block(report.message)
        if report.detail:
            page.block(report.detail)
        page.printed(report.printed, "It printed", indent=2)

    if report.later and smallest and smallest.evidence:
        page.block(report.later)
    page.skipped(report.skipped)
    for adjustment in report.adjustments:
        page.block(adjustment.words, "dim")
    if report.file and report.file not in report.note:
        page.block(f"Graded: {report.file}", "dim")

    failing = [group.name for group in report.groups if group.failed]
    if failing and len(report.groups) > 1:
        is_all = len(failing) == len(report.groups)
        page.block(f"Failing groups: {'all of them' if is_all else ', '.join(failing)}")
    if report.partial and report.verdict is Verdict.AC:
        page.block("These are only some of the problem's cases.", "dim")
    if report.isolation == "process" and report.total:
        page.block("Isolation: process. The code ran without the sandbox.", "dim")
    if report.seed is not None:
        page.block(f"Seed: {report.seed}", "dim")
    return Text("\n").join(page.lines)


@with_fallback
def render_all(reports: Sequence[Report], width: int = WIDTH, *, every_case: bool = False) -> Text:
    """Return the reports of a track: each one that is not accepted, then every verdict and a total.

    A single report is shown as `render` shows it. With `every_case`, accepted ones are shown too.
    """
    if len(reports) == 1:
        return render(reports[0], width, every_case=every_case)
    earned = sum(report.score * report.points for report in reports)
    total = Text(f"{earned:.4g} of {sum(report.points for report in reports):g} points", "bold")
    if any(report.partial for report in reports):
        total.append(", on only some of the cases", "not bold")
    in_full = [report for report in reports if every_case or report.verdict is not Verdict.AC]
    pages = [render(report, width, every_case=every_case) for report in in_full]
    notes = [
        Text(one_line(f"{report.title}: {report.note}"), "yellow")
        for report in reports
        if report.note and report not in in_full
    ]
    return Text("\n\n").join([*notes, *pages, Text("\n").join([*map(heading, reports), total])])


def render_location(report: Report, width: int = WIDTH, *, with_title: bool = False) -> Text:
    """Return the faulty line alone, to follow a report that was shown before the line was found."""
    page = _Page(width)
    if report.location and report.location.basis != "error":
        if with_title:
            page.block(one_line(report.title or ""), "bold", indent=0)
        page.location(report.location)
    return Text("\n").join(page.lines)


def heading(report: Report) -> Text:
    """Return a report's first line, such as "Adam: Wrong answer (0 of 45 cases)"."""
    line = Text(f"{one_line(report.title)}: " if report.title else "", "bold")
    line.append(report.verdict.words, _STYLES.get(report.verdict, "bold red"))
    if report.total:
        line.append(f" ({report.passed} of {report.total} cases)", "not bold")
    return line


class _Page:
    """The lines of one report as it is built up. Each method adds to `lines`."""

    def __init__(self, width: int) -> None:
        self.lines: list[Text] = []
        self._width = max(min(width, WIDTH), _LEAST_WIDTH)

    def block(self, text: str, style: str = "", indent: int = 2) -> None:
        """Start a new paragraph with this text."""
        self.lines.append(Text())
        self.add(text, style, indent)

    def add(self, text: str, style: str = "", indent: int = 2, hang: int = 0) -> None:
        """Add text, escaped and wrapped.

        hang: how much further to indent the continuation of a wrapped line.
        """
        for line in escape_controls(text).split("\n"):
            lead = " " * min(indent + hang + len(line) - len(line.lstrip(" ")), self._width // 2)
            wrapped = textwrap.wrap(
                line,
                self._width,
                initial_indent=" " * indent,
                subsequent_indent=lead,
                break_on_hyphens=False,
            )
            self.lines += [Text(part, style) for part in wrapped or [""]]

    def location(self, first: Location) -> None:
        """Add the faulty lines, what to think about there, and the fix if the report has one."""
        self.lines.append(Text())
        places = [first, *first.others]
        for each in places[:_MOST_PLACES]:
            self.lines += faulty_line.marked(each, self._width)
        if rest := places[_MOST_PLACES:]:
            self.add(f"and {'; '.join(each.place for each in rest)}", "bold")
        self.add(first.message)
        said = first.message
        for each in first.others:
            if each.message not in said:
                self.add(f"Line {each.line}: {each.message}")
                said += each.message
        if first.edit:
            self.block("The change:", "bold")
            self.lines += faulty_line.changes(first.edit)

    def example(self, case: CaseResult) -> None:
        """Add one case's verdict, its failure if it failed, and all that it printed."""
        if case.verdict and case.evidence:
            self.block(f"{case.name}: {case.verdict.words}", _STYLES.get(case.verdict, "bold red"))
            if case.failed:
                self.failure(case, case.evidence)
            self.printed(case.evidence.printed, "It printed", indent=4, most=None)

    def failure(self, case: CaseResult, evidence: Evidence) -> None:
        """Add a case's input, and then a table of its wrong values or else its message."""
        values = {name: _shortened(written(value)) for name, value in evidence.input.items()}
        scalars = [name for name, value in evidence.input.items() if isinstance(value, int | float)]
        scalars = scalars if len(scalars) > 1 else []  # Two or more scalars share one line.
        pad = max((len(name) for name in values if name not in scalars), default=0) + 2
        for name, value in values.items():
            if name not in scalars:
                self.add(f"{name:<{pad}}{value}", indent=4, hang=pad + 1)
        if scalars:
            self.add("   ".join(f"{name} {values[name]}" for name in scalars), indent=4)

        cells = list(islice(wrong_cells(evidence), _MOST_CELLS + 1))
        if not cells:
            self.block(case.message, indent=4)
            if case.verdict is Verdict.WA and isinstance(evidence.actual, list):
                label = "one right answer" if evidence.is_one_of_many else "expected"
                pad = len(label) + 2
                for whose, result in ((label, evidence.expected), ("yours", evidence.actual)):
                    shown = _shortened(written(result, _RESULT_DIGITS))
                    self.add(f"{whose:<{pad}}{shown}", indent=4, hang=pad)
            return
        self.lines.append(Text())
        rows = [_columns(cell) for cell in cells[:_MOST_CELLS]]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            line = Text("    ")
            for part, width, style in zip(row, widths, ("", "dim", "green", "red"), strict=True):
                if width:
                    line.append(f"{one_line(part):<{width + 3}}", style)
            line.rstrip()
            self.lines.append(line)
        if len(cells) > _MOST_CELLS:
            more = sum(len(output["cells"]) for output in evidence.wrong) - _MOST_CELLS
            self.add(f"and {more} more", "dim", indent=4)

    def skipped(self, statements: Sequence[Skipped]) -> None:
        """Add the top-level statements that did not run to their end."""
        if statements:
            self.block("Skipped while loading:", "dim")
        # A shell command that was not run is the least likely to matter, so it comes last.
        for each in sorted(statements, key=lambda each: each.cause == "not-run")[:_MOST_SKIPPED]:
            cause = each.message.partition("\n")[0].removeprefix(f"{each.place}: ")
            self.add(f"{each.place}: {_shortened(cause)}", "dim", indent=4, hang=2)
        if len(statements) > _MOST_SKIPPED:
            self.add(f"and {len(statements) - _MOST_SKIPPED} more", "dim", indent=4)

    def printed(
        self, text: str, label: str, indent: int, most: int | None = _MOST_PRINTED_LINES
    ) -> None:
        """Add what the code printed, under a label.

        most: how many lines to show, each cut to fit. None shows everything, uncut.
        """
        if lines := text.rstrip().splitlines():
            self.block(f"{label}:", "dim", indent)
            longest = self._width - _PRINTED_MARGIN
            shown = lines if most is None else [line[:longest] for line in lines[:most]]
            self.lines += [Text(f"{' ' * indent}| {escape_controls(line)}") for line in shown]
            if len(shown) < len(lines):
                self.add(f"and {len(lines) - len(shown)} more lines", "dim", indent)


def _columns(cell: WrongCell) -> tuple[str, str, str, str]:
    """Return a row of the table of wrong values: the place, before, expected and yours."""
    place = format_path(cell.path) + (f"[{', '.join(map(str, cell.place))}]" if cell.place else "")
    if isinstance(cell.expected, float) and isinstance(cell.actual, float):
        expected, actual = tell_apart(cell.expected, cell.actual)
    else:
        expected, actual = _cell_text(cell.expected), _cell_text(cell.actual)
    before = "" if cell.before is MISSING else f"before {_cell_text(cell.before)}"
    return place, before, f"expected {expected}", f"yours {actual}"


def _cell_text(value: object) -> str:
    return written(value, _RESULT_DIGITS)[:_LONGEST_CELL]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]} ..."
