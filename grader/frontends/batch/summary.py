"""What a teacher wants to know at the end: the verdicts, and the most common mistakes."""

import textwrap
from collections import Counter, defaultdict

from grader.formats.escaping import one_line
from grader.frontends.batch.run import BatchResult
from grader.model.report import Verdict

_MOST_MISTAKES = 8


class Summary:
    def __init__(self) -> None:
        self.files = 0
        self.skipped = 0
        self.verdicts: Counter[Verdict] = Counter()
        # By problem and id. Each form of a mistake has its own explanation.
        self._mistakes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def add(self, result: BatchResult) -> None:
        self.files += 1
        self.skipped += not result.reports
        for report in result.reports:
            self.verdicts[report.verdict] += 1
            for mistake in report.diagnoses:
                self._mistakes[report.problem or "", mistake.id][mistake.message] += 1

    def render(self, total: int) -> str:
        counts = [(self.verdicts[verdict], verdict.words) for verdict in Verdict]
        counts.append((self.skipped, "No verdict: the row says why"))
        done = f"{self.files:,} of {total:,}" if self.files < total else f"{total:,}"
        lines = [f"{done} file{'s' * (total != 1)}:"]
        lines += [f"{count:>7,}  {words}" for count, words in counts if count]
        if self._mistakes:
            lines += ["", "Most common mistakes:"]
        ranked = sorted(self._mistakes.items(), key=lambda item: (-item[1].total(), item[0]))
        for (problem, mistake), forms in ranked[:_MOST_MISTAKES]:
            lines.append(one_line(f"{forms.total():>7,}  {mistake} ({problem})"))
            usual = max(sorted(forms), key=forms.__getitem__)
            explanation = one_line(f"For example: {usual}" if len(forms) > 1 else usual)
            lines += [" " * 9 + line for line in textwrap.wrap(explanation, 90)]
        return "\n".join(lines)
