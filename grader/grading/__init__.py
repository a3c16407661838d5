"""Prepares a problem's cases, runs a submission on them, and gives each case its verdict.

All of this runs in the judge. Submissions, generators and solutions run in children, which are sent
inputs and send back plain data. Start reading at `run.py`.

Concepts:

- A *case* is an input and its expected result. *Stored* cases come from `cases.json`, and *fresh*
  ones are drawn by the problem's generator. A learner sees the *shown* cases, and never the
  *hidden* ones.
- A *suite* is the cases that a submission is graded on (`suite.py`).
- The *reference* is the problem's own solution. The *oracle* runs it to get the expected results
  (`oracle.py`).
- An *output* is one array or scalar within a result. The *form* of a result is all but its values:
  its types, keys, dtypes and shapes (`compare.py`).
- An error *in tolerances* has been divided by the error that is allowed, so over 1 is wrong.
- To *mark* a result is to check its form, and then put it through `checks/` (`marking.py`).
- In a *random* problem the answer is called many times on each case. Each result is a *draw*.

Before any case runs, `detect_problem.py` finds the problem, and `select_file.py` the file.
"""
