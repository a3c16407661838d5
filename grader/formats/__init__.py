"""Turn reports into the forms that people and course platforms read.

`text.py` writes for a terminal, and `html.py` for a browser or a notebook. `gradescope.py`,
`prairielearn.py` and `junit.py` write for platforms, which list a score for each *part* of a report
(`parts.py`). `statement.py` makes a statement's maths readable in a terminal.

A format shows all that it is given, so the caller must first take `Report.for_learner()` if the
reader is a learner. Any text in a report may come from the submission, so it must be escaped
(`escaping.py`).

All of this runs in the judge's process, and none in a child. Start reading at `text.py`.
"""
