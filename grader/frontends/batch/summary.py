"""Summarise a batch for the teacher: the count of each verdict, and the most common mistakes."""

import textwrap
from collections import Counter, defaultdict

from grader.formats.escaping import one_line
from grader.frontends.batch.run import BatchResult
from grader.model.report import Verdict

_MOST_MISTAKES = 8  # to list, so that the summary stays short
_INDENT = " " * 9  # puts an explanation under its mistake's name, past the column of counts
_EXPLANATION_WIDTH = 90  # characters, so that an indented line fits in 100 columns


class Summary:
    """Running totals of a batch's results."""

    def __init__(self) -> None:
        self.files = 0
        self.skipped = 0
        self.verdicts: Counter[Verdict] = Counter()
        # For each problem and mistake id, how often each explanation was given. A mistake can
        # have several forms, each with its own explanation.
        self._mistakes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def add(self, result: BatchResult) -> None:
        """Count one item's result."""
        self.files += 1
        if not result.reports:
            self.skipped += 1
        for report in result.reports:
            self.verdicts[report.verdict] += 1
            for mistake in report.diagnoses:
                self._mistakes[report.problem or "", mistake.id][mistake.message] += 1

    def render(self, total: int) -> str:
        """Return the summary as text.

        total: the number of items in the batch. Fewer have been counted if the run was interrupted.
        """
        counts = [(self.verdicts[verdict], verdict.words) for verdict in Verdict]
        counts.append((self.skipped, "No verdict: the row says why"))
        done = f"{self.files:,} of {total:,}" if self.files < total else f"{total:,}"
        noun = "file" if total == 1 else "files"
        lines = [f"{done} {noun}:"]
        lines += [f"{count:>7,}  {words}" for count, words in counts if count]
        if self._mistakes:
            lines += ["", "Most common mistakes:"]
        # The most frequent come first, and ties go by problem and id.
        ranked = sorted(self._mistakes.items(), key=lambda item: (-item[1].total(), item[0]))
        for (problem, mistake), forms in ranked[:_MOST_MISTAKES]:
            lines.append(one_line(f"{forms.total():>7,}  {mistake} ({problem})"))
            usual = max(sorted(forms), key=forms.__getitem__)
            explanation = one_line(f"For example: {usual}" if len(forms) > 1 else usual)
            lines += [_INDENT + line for line in textwrap.wrap(explanation, _EXPLANATION_WIDTH)]
        return "\n".join(lines)
