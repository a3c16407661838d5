"""A report on one screen: what is wrong, the smallest example, and what to think about next."""

import textwrap
from collections.abc import Sequence
from itertools import islice

from rich.text import Text

from grader.formats import faulty_line
from grader.formats.escaping import inert, one_line
from grader.formats.fallback import or_bare
from grader.formats.values import MISSING, WrongCell, written, wrong_cells
from grader.grading.compare import tell_apart
from grader.model.report import CaseResult, Evidence, Location, Report, Skipped, Verdict
from grader.model.values import spell

WIDTH = 100
_MOST_CELLS = 4
_MOST_PRINTED_LINES = 5
_MOST_SKIPPED = 4
_MOST_PLACES = 4
_LONGEST_VALUE = 260
_STYLES = {Verdict.AC: "bold green", Verdict.JE: "bold magenta"}


def render(report: Report, width: int = WIDTH, *, every_case: bool = False) -> Text:
    """`every_case` is for a run of the examples: each one, with all that it printed."""
    page = _Page(width)
    page.lines.append(heading(report))
    for mistake in report.diagnoses:
        page.block(f"Mistake: {mistake.id}", "bold yellow")
        page.add(mistake.message)
    if report.location:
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
    if report.note or report.file:
        page.block(report.note or f"Graded: {report.file}", "dim")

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


@or_bare
def render_all(reports: Sequence[Report], width: int = WIDTH, *, every_case: bool = False) -> Text:
    """A track: each step's verdict, then the whole report of each that is not accepted."""
    if len(reports) == 1:
        return render(reports[0], width, every_case=every_case)
    earned = sum(report.score * report.points for report in reports)
    total = Text(f"{earned:.4g} of {sum(report.points for report in reports):g} points", "bold")
    if any(report.partial for report in reports):
        total.append(", on only some of the cases", "not bold")
    told = [report for report in reports if every_case or report.verdict is not Verdict.AC]
    pages = [render(report, width, every_case=every_case) for report in told]
    return Text("\n\n").join([*pages, Text("\n").join([*map(heading, reports), total])])


def render_location(report: Report, width: int = WIDTH, *, with_title: bool = False) -> Text:
    """The faulty line alone, to follow a report that was shown before it was found."""
    page = _Page(width)
    if report.location:
        if with_title:
            page.block(one_line(report.title or ""), "bold", indent=0)
        page.location(report.location)
    return Text("\n").join(page.lines)


def heading(report: Report) -> Text:
    line = Text(f"{one_line(report.title)}: " if report.title else "", "bold")
    line.append(report.verdict.words, _STYLES.get(report.verdict, "bold red"))
    if report.total:
        line.append(f" ({report.passed} of {report.total} cases)", "not bold")
    return line


class _Page:
    def __init__(self, width: int) -> None:
        self.lines: list[Text] = []
        self._width = max(min(width, WIDTH), 40)

    def block(self, text: str, style: str = "", indent: int = 2) -> None:
        self.lines.append(Text())
        self.add(text, style, indent)

    def add(self, text: str, style: str = "", indent: int = 2, hang: int = 0) -> None:
        for line in inert(text).split("\n"):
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
        self.lines.append(Text())
        places = [first, *first.others]
        for each in places[:_MOST_PLACES]:
            self.lines += faulty_line.marked(each, self._width)
        if rest := places[_MOST_PLACES:]:
            self.add(f"and {'; '.join(each.place for each in rest)}", "bold")
        self.add(first.message)
        told = first.message
        for each in first.others:
            if each.message not in told:
                self.add(f"Line {each.line}: {each.message}")
                told += each.message
        if first.edit:
            self.block("The change:", "bold")
            self.lines += faulty_line.changes(first.edit)

    def example(self, case: CaseResult) -> None:
        if case.verdict and case.evidence:
            self.block(f"{case.name}: {case.verdict.words}", _STYLES.get(case.verdict, "bold red"))
            if case.failed:
                self.failure(case, case.evidence)
            self.printed(case.evidence.printed, "It printed", indent=4, most=None)

    def failure(self, case: CaseResult, evidence: Evidence) -> None:
        values = {name: _shortened(written(value)) for name, value in evidence.input.items()}
        scalars = [name for name, value in evidence.input.items() if isinstance(value, int | float)]
        scalars = scalars if len(scalars) > 1 else []  # several share a line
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
                    self.add(f"{whose:<{pad}}{_shortened(written(result, 6))}", indent=4, hang=pad)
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
        if statements:
            self.block("Skipped while loading:", "dim")
        # A shell command that was not run is the least likely to matter.
        for each in sorted(statements, key=lambda each: each.cause == "not-run")[:_MOST_SKIPPED]:
            cause = each.message.partition("\n")[0].removeprefix(f"{each.place}: ")
            self.add(f"{each.place}: {_shortened(cause)}", "dim", indent=4, hang=2)
        if len(statements) > _MOST_SKIPPED:
            self.add(f"and {len(statements) - _MOST_SKIPPED} more", "dim", indent=4)

    def printed(
        self, text: str, label: str, indent: int, most: int | None = _MOST_PRINTED_LINES
    ) -> None:
        if lines := text.rstrip().splitlines():
            self.block(f"{label}:", "dim", indent)
            shown = lines if most is None else [line[: self._width - 10] for line in lines[:most]]
            self.lines += [Text(f"{' ' * indent}| {inert(line)}") for line in shown]
            if len(shown) < len(lines):
                self.add(f"and {len(lines) - len(shown)} more lines", "dim", indent)


def _columns(cell: WrongCell) -> tuple[str, str, str, str]:
    place = spell(cell.path) + (f"[{', '.join(map(str, cell.place))}]" if cell.place else "")
    if isinstance(cell.expected, float) and isinstance(cell.actual, float):
        expected, actual = tell_apart(cell.expected, cell.actual)
    else:
        expected, actual = (written(value, 6)[:60] for value in (cell.expected, cell.actual))
    before = "" if cell.before is MISSING else f"before {written(cell.before, 6)[:60]}"
    return place, before, f"expected {expected}", f"yours {actual}"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]} ..."
